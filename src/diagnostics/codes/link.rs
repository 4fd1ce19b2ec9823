//! Codes that linking gives.

/// A `.shader_test` of one language version, from section headings and their text.
macro_rules! program {
    ($version:literal $($section:literal $text:literal)*) => {
        concat!("[require]\n", $version, "\n", $("[", $section, " shader]\n", $text, "\n",)*)
    };
}

codes! {
    VERSION_MISMATCH "version-mismatch", "GLSL ES 3.20, 1.5",
        "A GLSL ES shader links only with shaders of the same version.",
        program!("GL ES >= 3.0" "vertex" "#version 300 es\nvoid main() {}" "fragment" "#version 100\nvoid main() {}");
    STAGE_COMBINATION "stage-combination", "OpenGL 4.6, 7.3; OpenGL ES 3.2, 7.3",
        "A compute shader stands alone. Unless the program is separable, tessellation and geometry shaders need a \
         vertex shader, a control shader needs an evaluation shader, and OpenGL ES needs a vertex and a fragment \
         shader. It also takes only one shader for each stage.",
        program!("GL ES >= 3.0\nGLSL ES >= 3.00" "vertex" "void main() {}");
    MISSING_MAIN "missing-main", "GLSL 4.60, 6.1",
        "Exactly one shader of each stage must define `main`.",
        "[vertex shader]\nvoid run() { gl_Position = vec4(0.0); }\n";
    FUNCTION_NEVER_DEFINED "function-never-defined", "GLSL 4.60, 6.1",
        "A function that is called must be defined by a shader of the same stage, and each subroutine uniform needs a \
         function of its type.",
        "[fragment shader]\nvec4 shade();\nvoid main() { gl_FragColor = shade(); }\n";
    DEAD_UNDEFINED_CALL "dead-undefined-call", "GLSL 4.60, 6.1",
        "A function that is called must be defined. Drivers let it pass where the call folds away, so there it is an error \
         only on strict targets.",
        "[fragment shader]\nvec4 debug();\nvoid main() { if (false) gl_FragColor = debug(); }\n";
    FUNCTION_DEFINED_TWICE "function-defined-twice", "GLSL 4.60, 4.2; GLSL ES 1.00, 4.2.7",
        "Only one shader of a stage may define a function of a given name and parameter types.",
        "[fragment shader]\nvoid main() {}\n[fragment shader]\nvoid main() {}\n";
    PROTOTYPE_MISMATCH "prototype-mismatch", "GLSL 4.60, 6.1",
        "A prototype must have the return type and parameter qualifiers of the function's definition.",
        "[fragment shader]\nfloat depth();\nvoid main() { depth(); }\n[fragment shader]\nint depth() { return 1; }\n";
    RECURSIVE_LINK "recursion-across-shaders", "GLSL 4.60, 6.1.1",
        "No function may call itself, even through other shaders or subroutine uniforms, and even if the call never runs.",
        "[fragment shader]\nvoid b();\nvoid a() { b(); }\nvoid main() { a(); }\n[fragment shader]\nvoid a();\nvoid b() { a(); }\n";
    SUBROUTINE_CONFLICT "subroutine-conflict", "GLSL 4.60, 6.1.2 and 4.4.4",
        "Each subroutine of a stage has a name that no other function has, and an index of its own.",
        program!("GLSL >= 4.30"
            "fragment" "subroutine void Step();\nlayout(index = 1) subroutine(Step) void a() {}\nvoid main() {}"
            "fragment" "subroutine void Step();\nlayout(index = 1) subroutine(Step) void b() {}");
    STAGE_LAYOUT_MISSING "stage-layout-missing", "GLSL 4.60, 4.4.1 and 4.4.2",
        "Some shader of the stage must declare a geometry shader's primitives and `max_vertices`, a control shader's \
         `vertices`, an evaluation shader's primitive mode, or a compute shader's local size.",
        program!("GLSL >= 4.30" "compute" "void main() {}");
    STAGE_LAYOUT_MISMATCH "stage-layout-mismatch", "GLSL 4.60, 4.4.1 and 4.4.2",
        "All the shaders of a stage that declare a part of its layout must declare it alike.",
        program!("GLSL >= 4.30" "compute" "layout(local_size_x = 8) in;\nvoid main() {}" "compute" "layout(local_size_x = 4) in;");
    VERTEX_STREAM "vertex-stream", "GLSL 4.60, 8.13",
        "A stream other than 0 must exist, needs `points` output, and reaches only transform feedback.",
        program!("GLSL >= 4.00" "vertex" "void main() {}"
            "geometry" "layout(points) in;\nlayout(line_strip, max_vertices = 2) out;\nvoid main() { EmitStreamVertex(1); }");
    GLOBAL_TYPE_MISMATCH "global-type-mismatch", "GLSL 4.60, 4.2",
        "All declarations of a global in one stage, and of a uniform in the whole program, must have the same type.",
        program!("GLSL >= 1.50" "vertex" "uniform vec4 tint;\nvoid main() {}" "fragment" "uniform vec3 tint;\nvoid main() {}");
    GLOBAL_QUALIFIER_MISMATCH "global-qualifier-mismatch", "GLSL 4.60, 4.3.5, 4.4 and 4.5",
        "Declarations of one global must not state different layout, interpolation or invariance qualifiers.",
        program!("GLSL >= 4.30" "vertex" "layout(location = 0) uniform vec4 tint;\nvoid main() {}"
            "fragment" "layout(location = 1) uniform vec4 tint;\nvoid main() {}");
    STORAGE_MISMATCH "storage-mismatch", "GLSL 4.60, 4.2 and 4.3.9; WebGL 1.0, \"Uniform and attribute name collisions\"",
        "A global name has one storage qualifier, and is in the same block or in none wherever it is declared. In \
         WebGL an attribute that is used cannot have the name of a uniform.",
        program!("GLSL >= 1.50" "vertex" "uniform Look { vec4 tint; };\nvoid main() {}" "fragment" "uniform vec4 tint;\nvoid main() {}");
    PRECISION_MISMATCH "precision-mismatch", "GLSL ES 3.20, 9.2",
        "A uniform must have the same precision in every stage. The default precision of `int` differs between stages.",
        program!("GL ES >= 3.0\nGLSL ES >= 3.00" "vertex" "uniform int mode;\nvoid main() {}" "fragment" "uniform int mode;\nvoid main() {}");
    INITIALIZER_MISMATCH "initializer-mismatch", "GLSL 4.60, 4.2",
        "If several declarations of a global have initialisers, all must be constant and of one value.",
        program!("GLSL >= 1.50" "vertex" "uniform float gain = 1.0;\nvoid main() {}" "fragment" "uniform float gain = 2.0;\nvoid main() {}");
    BLOCK_MISMATCH "block-mismatch", "GLSL 4.60, 4.3.9",
        "Blocks of one name and interface must have the same members, in order, with the same types and layout, and the \
         same array size.",
        program!("GLSL >= 1.50" "vertex" "uniform Look { vec4 tint; } a;\nvoid main() {}" "fragment" "uniform Look { vec3 tint; } a;\nvoid main() {}");
    ARRAY_SIZE_MISMATCH "array-size-mismatch", "GLSL 4.60, 4.2, 4.4.1 and 4.4.2",
        "An array's size must suit every constant index in every shader. An array over vertices must have the size that \
         the stage's layout gives it.",
        program!("GLSL >= 1.50" "vertex" "uniform vec4 lights[2];\nvoid main() {}"
            "fragment" "uniform vec4 lights[];\nout vec4 colour;\nvoid main() { colour = lights[2]; }");
    BUILTIN_REDECLARATION_MISMATCH "builtin-redeclaration-mismatch", "GLSL 4.60, 4.4.1, 4.4.2 and 7.5; OpenGL 4.6, 7.4.1",
        "If one shader redeclares `gl_PerVertex`, `gl_FragCoord` or `gl_FragDepth`, all that share it must do so alike. A \
         separable program must redeclare `gl_PerVertex`.",
        program!("GLSL >= 1.50" "fragment" "layout(origin_upper_left) in vec4 gl_FragCoord;\nvoid main() {}"
            "fragment" "float row() { return gl_FragCoord.y; }");
    POSITION_NEVER_WRITTEN "position-never-written", "GLSL 1.30, 7.1",
        "Before GLSL 1.40 a vertex shader must write `gl_Position`.",
        "[vertex shader]\nvoid main() {}\n";
    EXCLUSIVE_OUTPUTS "exclusive-outputs", "GLSL 1.30, 7.1 and 7.2",
        "A stage may write only one of `gl_FragColor`, `gl_FragData` and its own outputs, and not both `gl_ClipVertex` and \
         clip or cull distances.",
        "[fragment shader]\nvoid main() { gl_FragColor = vec4(1.0); }\n[fragment shader]\nvoid other() { gl_FragData[0] = vec4(1.0); }\n";
    MISSING_OUTPUT "missing-output", "GLSL 4.60, 4.3.4",
        "An input that the source reads needs an output of the same name, or of the same location, in the stage before.",
        program!("GLSL >= 4.20" "vertex" "void main() {}" "fragment" "in vec4 shade;\nout vec4 colour;\nvoid main() { colour = shade; }");
    VARYING_NEVER_DECLARED "varying-never-declared", "GLSL 4.10, 4.3.4",
        "An input that the source reads needs an output in the stage before. Drivers let this pass in GLSL 1.30 to 4.10, \
         where the input is undefined, and before that if the read never runs.",
        program!("GLSL >= 3.30" "vertex" "void main() {}" "fragment" "in vec4 shade;\nout vec4 colour;\nvoid main() { colour = shade; }");
    VARYING_NEVER_WRITTEN "varying-never-written", "GLSL 1.20, 4.3.6",
        "An input whose output is never written is undefined. Up to GLSL 1.20 reading one is an error, which drivers \
         let pass if the read never runs.",
        program!("GLSL >= 3.30" "vertex" "out vec4 shade;\nvoid main() {}"
            "fragment" "in vec4 shade;\nout vec4 colour;\nvoid main() { colour = shade; }");
    VARYING_TYPE_MISMATCH "varying-type-mismatch", "GLSL 4.60, 4.3.4",
        "An output and its input must have the same type, apart from a dimension that selects a vertex.",
        program!("GLSL >= 3.30" "vertex" "out vec3 uv;\nvoid main() {}" "fragment" "in vec2 uv;\nvoid main() {}");
    VARYING_QUALIFIER_MISMATCH "varying-qualifier-mismatch", "GLSL 4.60, 4.3.4 and 4.4.1",
        "An output and its input must agree on `patch`, a block's members on their locations, and before GLSL 4.30 both on \
         `sample`.",
        program!("GLSL >= 4.00" "vertex" "out vec2 uv;\nvoid main() {}" "fragment" "sample in vec2 uv;\nvoid main() {}");
    INTERPOLATION_MISMATCH "interpolation-mismatch", "GLSL 4.30, 4.5",
        "Before GLSL 4.40, and in GLSL ES, an output and its input must have the same interpolation qualifier.",
        program!("GLSL >= 3.30" "vertex" "flat out vec2 uv;\nvoid main() {}" "fragment" "in vec2 uv;\nvoid main() {}");
    INVARIANCE_MISMATCH "invariance-mismatch", "GLSL 4.10, 4.6.1; GLSL ES 1.00, 4.6.4",
        "Before GLSL 4.20 and GLSL ES 3.00, an output and its input must both be `invariant`, or neither.",
        program!("GLSL >= 3.30" "vertex" "invariant out vec2 uv;\nvoid main() {}" "fragment" "in vec2 uv;\nvoid main() {}");
    LOCATION_OVERLAP "location-overlap", "GLSL 4.60, 4.4.1, 4.4.3 and 4.4.7",
        "Uniforms cannot share a location, nor atomic counters an offset. Inputs or outputs can share a location only in \
         different components, and if their component types and interpolation agree.",
        program!("GLSL >= 4.30" "vertex" "layout(location = 0) uniform vec4 a[2];\nvoid main() {}"
            "fragment" "layout(location = 1) uniform vec4 b;\nvoid main() {}");
    OUTPUT_LOCATION_MISSING "output-location-missing", "GLSL ES 3.00, 4.3.8.2",
        "A GLSL ES fragment shader with more than one output must give each a location.",
        program!("GL ES >= 3.0\nGLSL ES >= 3.00" "vertex" "void main() {}"
            "fragment" "out lowp vec4 a, b;\nvoid main() { a = b = vec4(1.0); }");
    UNIFORM_NAME_TOO_LONG "uniform-name-too-long", "WebGL 1.0, \"Maximum Uniform and Attribute Location Lengths\"",
        "`getUniformLocation` takes names of at most 256 characters in WebGL 1, and 1024 in WebGL 2. A member with a longer \
         name, counted from the uniform's own, cannot be set.",
        concat!("# With --target webgl1\n", program!("GL ES >= 2.0"
            "vertex" "#define N a_very_long_name_that_comes_back_once_more_at_each_level_of_the_structures_that_follow_it\n\
                struct A { vec4 N; };\nstruct B { A N; };\nuniform B N;\nvoid main() { gl_Position = N.N.N; }"
            "fragment" "void main() {}"));
    FEEDBACK_VARYING "feedback-varying", "OpenGL 4.6, 11.1.2.1",
        "Each name given for transform feedback must be an output of the last stage before the rasterizer, or an element or \
         member of one, and may be captured once.",
        program!("GLSL >= 3.30\nFEEDBACK INTERLEAVED speed" "vertex" "out vec3 velocity;\nvoid main() {}");
    FEEDBACK_LAYOUT "feedback-layout", "GLSL 4.60, 4.4.2",
        "The outputs that go to one feedback buffer must be of one stream, must not overlap, and must fit its stride.",
        program!("GLSL >= 4.40" "vertex" "layout(xfb_offset = 0) out vec4 a;\nvoid main() {}" "vertex" "layout(xfb_offset = 8) out vec4 b;");
    LIMIT_EXCEEDED "limit-exceeded", "OpenGL 4.6, 7.3 and 23",
        "The active resources must fit the target's limits. `glslink reflect` shows how much of each a program uses.",
        program!("GLSL >= 3.30" "vertex" "in mat4 a, b, c, d, e;\nvoid main() { gl_Position = (a * b * c * d * e)[0]; }");
    TOTAL_OUTPUT_COMPONENTS "total-output-components", "OpenGL 4.6, 11.3.4.5 and 11.2.1.2",
        "All the vertices that a geometry or control shader can write must together fit the target's limit. Some drivers do \
         not check this.",
        program!("GLSL >= 3.30" "vertex" "void main() {}"
            "geometry" "layout(points) in;\nlayout(points, max_vertices = 1024) out;\nvoid main() { gl_Position = vec4(0.0); }");
    PROGRAM_TOO_LARGE "program-too-large", "OpenGL 4.6, 7.3",
        "A stage must fit glslink's budget of instructions once all its calls are inlined, and the back end must be able to express it.",
        program!("GLSL >= 3.30" "vertex" "#define TWICE(x) x x\n#define LEVEL(f, g) void f() { TWICE(TWICE(TWICE(TWICE(TWICE(g();))))) }\n\
            void a() { gl_Position.x += 1.0; }\nLEVEL(b, a) LEVEL(c, b) LEVEL(d, c) LEVEL(e, d) LEVEL(f, e) LEVEL(main, f)");
    INEXPRESSIBLE "inexpressible", "None",
        "The program is valid, but `link --emit glsl` cannot write it in the version that was asked for, even with \
         extensions. Ask for a later version, or do without what the message names.",
        "# Only a back end gives this code, as for `uniform double d;` with `--glsl-version \"320 es\"`.\n";
    INTERNAL_ERROR "internal-error", "None",
        "One of glslink's own passes was given code that it cannot work on. That is a fault in glslink and not in the \
         program, so please report it, with the program and the command.",
        "# No program should get this code, so there is no example.\n";
    UNUSED_OUTPUT "unused-output", "GLSL 4.60, 4.3.6",
        "An output that the next stage never reads is allowed, but is wasted work or a misspelled name.",
        program!("GLSL >= 3.30" "vertex" "out vec2 uv;\nvoid main() { uv = vec2(0.0); }" "fragment" "void main() {}");
    UNUSED_UNIFORM "unused-uniform", "OpenGL 4.6, 7.6",
        "A uniform that no stage uses is allowed, but has no location, so setting it does nothing.",
        program!("GLSL >= 3.30" "vertex" "uniform float time;\nvoid main() {}");
}
