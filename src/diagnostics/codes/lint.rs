//! Codes for what works on one GPU and fails on another.

codes! {
    UNDEFINED_VALUE "undefined-value", "GLSL 4.60, 5.8",
        "A variable, or a component of one, is undefined until something writes it. Some drivers give zero, and \
         others whatever a register held.",
        "[fragment shader]\n#version 330\nuniform int taps;\nout float colour;\n\
         void main() { float sum; for (int i = 0; i < taps; i++) sum += 0.1; colour = sum; }\n";
    MAYBE_UNDEFINED_VALUE "maybe-undefined-value", "GLSL 4.60, 5.8",
        "A variable or an output that only some paths write is undefined on the others.",
        "# With --warn maybe-undefined-value\n[fragment shader]\n#version 330\nuniform bool lit;\nout float colour;\n\
         void main() { float light; if (lit) light = 1.0; colour = light; }\n";
    UNDEFINED_OUTPUT "undefined-output", "GLSL 4.60, 4.3.6",
        "A component of an output is undefined if nothing writes it, and again after each `EmitVertex`.",
        "[vertex shader]\n#version 330\nin vec3 corner;\nvoid main() { gl_Position.xyz = corner; }\n";
    PARTIAL_COLOR "partial-color", "OpenGL 4.6, 15.2.3",
        "The last channels of a colour have no value. That matters if the framebuffer has them, or blending reads them.",
        "# With --warn partial-color\n[fragment shader]\n#version 330\nout vec4 colour;\n\
         void main() { colour.rgb = vec3(0.5); }\n";
    POINT_SIZE_NEVER_WRITTEN "point-size-never-written", "GLSL ES 3.00, 7.1",
        "In OpenGL ES the size of a point is undefined unless the shader writes `gl_PointSize`.",
        "[vertex shader]\n#version 100\nvoid main() { gl_Position = vec4(0.0); }\n\
         [fragment shader]\n#version 100\nvoid main() { gl_FragColor = gl_PointCoord.xyxy; }\n";
    UNDEFINED_OPERATION "undefined-operation", "GLSL 4.60, 5.9 and 8",
        "These have no defined result: division by zero, `%` of a negative number, a shift or an index out of range, \
         a number that does not fit its conversion, `smoothstep` and `clamp` with reversed bounds, and `pow`, `sqrt`, \
         `log` and their kin outside their domains.",
        "[fragment shader]\n#version 330\nout float colour;\n\
         void main() { colour = smoothstep(1.0, 0.0, gl_FragCoord.z); }\n";
    MAYBE_UNDEFINED_OPERATION "maybe-undefined-operation", "GLSL 4.60, 5.9 and 8",
        "As `undefined-operation`, for an operand whose known range holds good values too.",
        "# With --warn maybe-undefined-operation\n[fragment shader]\n#version 330\nuniform float time;\n\
         out float colour;\nvoid main() { colour = pow(sin(time), 2.0); }\n";
    DIVERGENT_DERIVATIVE "divergent-derivative", "GLSL 4.60, 8.14.1",
        "A derivative needs the neighbouring fragments, so it is undefined in control flow that differs among them.",
        "# With --warn divergent-derivative\n[fragment shader]\n#version 330\nout float colour;\n\
         void main() { colour = 0.0; if (gl_FragCoord.x > 9.0) colour = dFdx(gl_FragCoord.z); }\n";
    DIVERGENT_SAMPLE "divergent-sample", "GLSL 4.60, 8.9",
        "A sample that works out its own level of detail takes derivatives, which are undefined in control flow that \
         differs among fragments. It matters only if the texture has mipmaps or is filtered anisotropically.",
        "# With --warn divergent-sample\n[fragment shader]\n#version 330\nuniform sampler2D image;\nout vec4 colour;\n\
         void main() { colour = gl_FragCoord.x > 9.0 ? texture(image, gl_FragCoord.xy) : vec4(0.0); }\n";
    DERIVATIVE_AFTER_DISCARD "derivative-after-discard", "GLSL 4.60, 6.4",
        "Derivatives, also those of a sample, are undefined after a `discard` that only some fragments take.",
        "# With --warn derivative-after-discard\n[fragment shader]\n#version 330\nout float colour;\n\
         void main() { if (gl_FragCoord.x > 9.0) discard; colour = dFdx(gl_FragCoord.z); }\n";
    DIVERGENT_BARRIER "divergent-barrier", "GLSL 4.60, 8.16",
        "All invocations of a work group must reach a `barrier`, or none. Otherwise a device may hang.",
        "# With --warn divergent-barrier\n[compute shader]\n#version 430\nlayout(local_size_x = 8) in;\n\
         void main() { if (gl_LocalInvocationID.x > 3u) return; barrier(); }\n";
    MEDIUMP_OVERFLOW "mediump-overflow", "GLSL ES 1.00, 4.5.2",
        "`mediump` need hold no more than 16,384. Desktop GPUs use 32 bits for it all the same, and phones do not.",
        "# With --separable\n[fragment shader]\n#version 100\nuniform mediump float seed;\n\
         void main() { gl_FragColor = vec4(fract(seed * 91357.25)); }\n";
    OPTIONAL_HIGHP "optional-highp", "GLSL ES 1.00, 4.5.4",
        "A GLSL ES 1.00 fragment shader has `highp` only where `GL_FRAGMENT_PRECISION_HIGH` is defined.",
        "# With --warn optional-highp\n[fragment shader]\n#version 100\nprecision highp float;\nvoid main() {}\n";
    DEPRECATED "deprecated", "GLSL 1.30, 1.2.1",
        "`attribute`, `varying`, `gl_FragColor`, `gl_FragData` and `texture2D` with its kin are deprecated. Most drivers \
         take them in a core profile before GLSL 4.20, but macOS does not, so they are errors on the target `macos`.",
        "[fragment shader]\n#version 330\nvoid main() { gl_FragColor = vec4(1.0); }\n";
    SHARED_TEXTURE_UNIT "shared-texture-unit", "OpenGL 4.6, 7.11",
        "A draw fails if samplers of two types read one texture unit.",
        "[fragment shader]\n#version 420\nlayout(binding = 1) uniform sampler2D ground;\n\
         layout(binding = 1) uniform samplerCube sky;\nout vec4 colour;\n\
         void main() { colour = texture(ground, vec2(0.5)) + texture(sky, vec3(1.0)); }\n";
    OUTPUTS_WITHOUT_LOCATIONS "outputs-without-locations", "OpenGL 4.6, 15.2.3",
        "Drivers differ in the order that they give fragment outputs without locations, unless the application binds them.",
        "# With --warn outputs-without-locations\n[fragment shader]\n#version 330\nout vec4 albedo, normal;\n\
         void main() { albedo = normal = vec4(1.0); }\n";
    UNREACHED_UNDEFINED_CALL "unreached-undefined-call", "GLSL 4.60, 6.1",
        "Some drivers refuse a call of a function that has no body, even in a function that nothing calls.",
        "# With --warn unreached-undefined-call\n[fragment shader]\n#version 330\nfloat scene();\n\
         float shade() { return scene(); }\nvoid main() {}\n";
    LINT_INCOMPLETE "lint-incomplete", "docs/warnings.md",
        "The search for undefined values, undefined operations and divergence has limits, and a shader passed one.",
        "# With --warn lint-incomplete\n[fragment shader]\n#version 330\n#define A(x) do { do { x } while (false); } while (false);\n\
         #define B(x) A(A(A(A(A(x)))))\nvoid main() { B(B(B(B(B(;))))) }\n";
}

/// Those of which fewer than nine in ten reports on real shaders were true, or that have too few reports to tell.
pub(super) const OFF_BY_DEFAULT: &[super::Code] = &[
    DERIVATIVE_AFTER_DISCARD,
    DIVERGENT_BARRIER,
    DIVERGENT_DERIVATIVE,
    DIVERGENT_SAMPLE,
    LINT_INCOMPLETE,
    MAYBE_UNDEFINED_OPERATION,
    MAYBE_UNDEFINED_VALUE,
    OPTIONAL_HIGHP,
    OUTPUTS_WITHOUT_LOCATIONS,
    PARTIAL_COLOR,
    UNREACHED_UNDEFINED_CALL,
];
