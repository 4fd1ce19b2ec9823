//! Codes that compiling one shader gives.

codes! {
    SYNTAX "syntax", "GLSL 4.60, 9",
        "The tokens must follow the grammar.",
        "[fragment shader]\n#version 330\nvoid main() { float x = ; }\n";
    BYTE_ORDER_MARK "byte-order-mark", "GLSL 4.60, 3.1",
        "A byte-order mark is outside the character set of GLSL, and drivers refuse it.",
        "[fragment shader]\n\u{feff}#version 330\nvoid main() {}\n";
    TOO_COMPLEX "too-complex", "docs/limits.md",
        "A shader must stay within the limits of size and nesting that keep compiling quick.",
        "[fragment shader]\n#version 330\nfloat big[100000000];\nvoid main() {}\n";
    DIRECTIVE "directive", "GLSL 4.60, 3.3",
        "A directive must be a known one, in its proper form.",
        "[fragment shader]\n#version 330\n#if 1 +\n#endif\nvoid main() {}\n";
    ERROR_DIRECTIVE "error-directive", "GLSL 4.60, 3.3",
        "`#error` fails the shader.",
        "[fragment shader]\n#version 330\n#error no quality level is set\nvoid main() {}\n";
    UNBALANCED_CONDITIONAL "unbalanced-conditional", "GLSL 4.60, 3.3",
        "Each `#if` needs an `#endif` in the same file, with at most one `#else`, which comes last.",
        "[fragment shader]\n#version 330\n#ifdef FOG\nvoid main() {}\n";
    MACRO_REDEFINED "macro-redefined", "GLSL 4.60, 3.3",
        "A macro can be defined again only with the same parameters and replacement.",
        "[fragment shader]\n#version 330\n#define N 1\n#define N 2\nvoid main() {}\n";
    MACRO_ARGUMENTS "macro-arguments", "GLSL 4.60, 3.3",
        "A macro takes as many arguments as it has parameters, and `##` must make one token.",
        "[fragment shader]\n#version 330\n#define TWICE(x) (2.0 * x)\nvoid main() { TWICE(1.0, 2.0); }\n";
    UNDEFINED_MACRO "undefined-macro", "GLSL ES 3.20, 3.4",
        "In GLSL ES, a name in `#if` does not default to 0.",
        "[require]\nGL ES >= 3.0\n[fragment shader]\n#version 300 es\n#if FOG\n#endif\nvoid main() {}\n";
    INCLUDE "include", "docs/trees.md",
        "An include needs a folder of shaders or `-I`, and a file that can be found there.",
        "[fragment shader]\n#version 330\n#include \"missing.glsl\"\nvoid main() {}\n";
    VERSION "version", "GLSL 4.60, 3.3",
        "`#version` comes first and once, and names a version and profile that the target has.",
        "[fragment shader]\n#version 335\nvoid main() {}\n";
    UNSUPPORTED_EXTENSION "unsupported-extension", "GLSL 4.60, 3.3",
        "An extension that the target lacks is an error with `require`, and otherwise a warning.",
        "[fragment shader]\n#version 330\n#extension GL_ARB_gpu_shader6 : require\nvoid main() {}\n";
    LATE_EXTENSION "late-extension", "GLSL 4.60, 3.3",
        "`#extension` must come before everything but other directives.",
        "[fragment shader]\n#version 330\nfloat x;\n#extension GL_ARB_gpu_shader5 : enable\nvoid main() {}\n";
    EXTENSION_USED "extension-used", "GLSL 4.60, 3.3",
        "The behaviour `warn` asks for a warning where the extension is used.",
        "[fragment shader]\n#version 330\n#extension GL_ARB_gpu_shader_fp64 : warn\nvoid main() { 1.0lf; }\n";
    UNAVAILABLE "unavailable", "GLSL 4.60, 3.3",
        "A shader can use only what its version and its enabled extensions have.",
        "[fragment shader]\n#version 120\nvoid main() { int x = 5 % 2; }\n";
    WRONG_STAGE "wrong-stage", "GLSL 4.60, 4.3, 6.4 and 8",
        "Some statements, qualifiers and functions belong to certain stages.",
        "[vertex shader]\n#version 330\nvoid main() { discard; }\n";
    RESERVED_NAME "reserved-name", "GLSL 4.60, 3.6 and 3.7",
        "Reserved words, names that start with `gl_`, and macros that start with `GL_` cannot be declared.",
        "[fragment shader]\n#version 330\nfloat half;\nvoid main() {}\n";
    LITERAL "literal", "GLSL 4.60, 4.1.3 and 4.1.4",
        "A number must be well formed, and an integer must fit its type.",
        "[fragment shader]\n#version 330\nint x = 09;\nvoid main() {}\n";
    UNDECLARED "undeclared", "GLSL 4.60, 4.2",
        "A name must be declared before it is used, as the kind of thing that it is used as.",
        "[fragment shader]\n#version 330\nvoid main() { float shade = 1.0; shad = 0.5; }\n";
    REDECLARED "redeclared", "GLSL 4.60, 4.2 and 6.1",
        "A scope declares a name once. Declarations of one function must agree, and only one has a body.",
        "[fragment shader]\n#version 330\nfloat x;\nint x;\nvoid main() {}\n";
    BUILTIN_REDECLARATION "builtin-redeclaration", "GLSL 4.60, 3.7, 4.4.1, 4.4.2 and 7.5",
        "Only some built-ins can be redeclared, with their own type and storage, and some only before their first \
         use.",
        "[fragment shader]\n#version 330\nin vec3 gl_FragCoord;\nvoid main() {}\n";
    INVALID_TYPE "invalid-type", "GLSL 4.60, 4.1.1",
        "`void` is only the result of a function, or an empty list of parameters.",
        "[fragment shader]\n#version 330\nvoid x;\nvoid main() {}\n";
    TYPE_MISMATCH "type-mismatch", "GLSL 4.60, 4.1.10 and 5.8",
        "A value must have the type that its place wants, or convert to it implicitly.",
        "[fragment shader]\n#version 330\nvoid main() { vec3 v = vec4(1.0); }\n";
    OPERAND_TYPE "operand-type", "GLSL 4.60, 5.9",
        "Each operator takes only certain types and sizes.",
        "[fragment shader]\n#version 330\nvoid main() { vec2(1.0) + vec3(1.0); }\n";
    NOT_CONSTANT "not-constant", "GLSL 4.60, 4.3.3",
        "Array sizes, case labels, texel offsets and some initialisers must be constant expressions.",
        "[fragment shader]\n#version 330\nuniform int n;\nfloat a[n];\nvoid main() {}\n";
    NOT_ASSIGNABLE "not-assignable", "GLSL 4.60, 5.8",
        "Only a variable that can be written, or a part of one, can be assigned to.",
        "[fragment shader]\n#version 330\nuniform float u;\nvoid main() { u = 1.0; }\n";
    INDEX "index", "GLSL 4.60, 4.1.9, 5.5 and 5.6",
        "An index is an integer, and a constant one must be inside its array, matrix or vector.",
        "[fragment shader]\n#version 330\nvoid main() { vec2 v = vec2(0.0); v[2]; }\n";
    SWIZZLE "swizzle", "GLSL 4.60, 5.5",
        "A swizzle has one to four letters of one set, each naming a component that exists.",
        "[fragment shader]\n#version 330\nvoid main() { vec2(0.0).xyz; }\n";
    NO_SUCH_MEMBER "no-such-member", "GLSL 4.60, 5.7",
        "`.` selects a member that the structure or block has, or the method `length`.",
        "[fragment shader]\n#version 330\nstruct Light { float power; };\nuniform Light light;\n\
         void main() { light.powr; }\n";
    ARRAY_SIZE "array-size", "GLSL 4.60, 4.1.9",
        "An array's size is above 0, and above every index already used.",
        "[fragment shader]\n#version 330\nfloat a[0];\nvoid main() {}\n";
    UNSIZED_ARRAY "unsized-array", "GLSL 4.60, 4.1.9",
        "An array without a size can only be indexed by constants, and is not allowed everywhere.",
        "[fragment shader]\n#version 330\nuniform float a[];\nuniform int i;\nvoid main() { a[i]; }\n";
    CONSTRUCTOR "constructor", "GLSL 4.60, 5.4 and 4.1.11",
        "A constructor or initialiser list needs enough values for its type, and none to spare.",
        "[fragment shader]\n#version 330\nvoid main() { vec4(1.0, 2.0); }\n";
    INITIALIZER "initializer", "GLSL 4.60, 4.3 and 4.3.2",
        "A `const` variable needs an initialiser. An input, output or shared variable cannot have one.",
        "[fragment shader]\n#version 330\nconst float x;\nvoid main() {}\n";
    STRUCTURE "structure", "GLSL 4.60, 4.1.8",
        "A structure or block has at least one member, and defines no structure inside it.",
        "[fragment shader]\n#version 330\nstruct Empty {};\nvoid main() {}\n";
    OPAQUE "opaque", "GLSL 4.60, 4.1.7",
        "Samplers, images and counters are only uniforms and `in` parameters, which are indexed or passed on.",
        "[fragment shader]\n#version 330\nvoid main() { sampler2D s; }\n";
    QUALIFIER "qualifier", "GLSL 4.60, 4.3 and 4.12",
        "A qualifier must suit what it qualifies, and not repeat or contradict another.",
        "[fragment shader]\n#version 330\nflat uniform float u;\nvoid main() {}\n";
    PRECISION "precision", "GLSL ES 3.20, 4.7",
        "In GLSL ES each float, integer and opaque declaration needs a precision, stated or default. Other types \
         take none.",
        "[require]\nGL ES >= 3.0\n[fragment shader]\n#version 300 es\nin vec2 uv;\nvoid main() {}\n";
    INVARIANT "invariant", "GLSL 4.60, 4.8 and 4.9",
        "Only what passes between stages can be `invariant`. `invariant x;` and `precise x;` come before any use.",
        "[fragment shader]\n#version 330\ninvariant uniform float u;\nvoid main() {}\n";
    MEMORY_ACCESS "memory-access", "GLSL 4.60, 4.10",
        "What is `writeonly` cannot be read, and a call cannot drop a memory qualifier other than `restrict`.",
        "[fragment shader]\n#version 430\nwriteonly uniform image2D picture;\n\
         void main() { imageLoad(picture, ivec2(0)); }\n";
    VARYING_TYPE "varying-type", "GLSL 4.60, 4.3.4 and 4.3.6",
        "Inputs and outputs cannot be booleans, and each stage rules out more types.",
        "[fragment shader]\n#version 330\nout mat4 colour;\nvoid main() {}\n";
    NOT_FLAT "not-flat", "GLSL 4.60, 4.3.4",
        "A fragment input that holds integers or doubles must be `flat`.",
        "[fragment shader]\n#version 330\nin int id;\nvoid main() {}\n";
    VERTEX_ARRAY "vertex-array", "GLSL 4.60, 4.3.4, 4.3.6, 4.4.1 and 4.4.2",
        "Per-vertex inputs and outputs are arrays, whose size is the number of vertices.",
        "[geometry shader]\n#version 330\nlayout(triangles) in;\nin vec3 normal[2];\nvoid main() {}\n";
    BLOCK "block", "GLSL 4.60, 4.3.9",
        "A block is a global `in`, `out`, `uniform` or `buffer`, but never a vertex input or a fragment output.",
        "[fragment shader]\n#version 330\nout Colours { vec4 colour; };\nvoid main() {}\n";
    LAYOUT "layout", "GLSL 4.60, 4.4",
        "A layout qualifier must exist, suit its declaration and have a legal value.",
        "[fragment shader]\n#version 330\nlayout(std140) in vec4 colour;\nvoid main() {}\n";
    LAYOUT_CONFLICT "layout-conflict", "GLSL 4.60, 4.4",
        "A shader may state its stage's layout again, but not differently.",
        "[geometry shader]\n#version 330\nlayout(points) in;\nlayout(lines) in;\nvoid main() {}\n";
    LAYOUT_LIMIT "layout-limit", "GLSL 4.60, 4.4 and 7.3",
        "Bindings, locations, streams and sizes must be within the target's limits.",
        "[compute shader]\n#version 430\nlayout(local_size_x = 100000) in;\nvoid main() {}\n";
    FUNCTION_DECLARATION "function-declaration", "GLSL 4.60, 4.2 and 6.1",
        "Functions are declared at global scope, and `main` takes and returns nothing.",
        "[fragment shader]\n#version 330\nint main() { return 0; }\n";
    NO_MATCHING_OVERLOAD "no-matching-overload", "GLSL 4.60, 6.1",
        "Some overload must take the arguments, after any implicit conversions.",
        "[fragment shader]\n#version 330\nvoid main() { dot(vec2(1.0), vec3(1.0)); }\n";
    AMBIGUOUS_CALL "ambiguous-call", "GLSL 4.60, 6.1",
        "Where no overload fits exactly, one must fit better than all the others.",
        "[fragment shader]\n#version 330\nvoid f(float a, int b) {}\nvoid f(int a, float b) {}\n\
         void main() { f(1, 1); }\n";
    BUILTIN_ARGUMENT "builtin-argument", "GLSL 4.60, 8.11 and 8.14.2",
        "Atomic functions need buffer or shared memory, and interpolation functions an input.",
        "[fragment shader]\n#version 430\nvoid main() { int n = 0; atomicAdd(n, 1); }\n";
    RECURSION "recursion", "GLSL 4.60, 6.1.1",
        "No function may call itself, directly or through others.",
        "[fragment shader]\n#version 330\nvoid f() { f(); }\nvoid main() {}\n";
    RETURN "return", "GLSL 4.60, 6.1 and 6.4",
        "`return` gives a value exactly when its function has a result, and such a function needs one.",
        "[fragment shader]\n#version 330\nfloat f() { return; }\nvoid main() {}\n";
    MISPLACED_JUMP "misplaced-jump", "GLSL 4.60, 6.4",
        "`break` needs a loop or `switch` around it, and `continue` a loop.",
        "[fragment shader]\n#version 330\nvoid main() { break; }\n";
    SWITCH "switch", "GLSL 4.60, 6.2",
        "A `switch` selects on an integer. Its body starts with a label, ends with a statement, and has no label \
         twice.",
        "[fragment shader]\n#version 330\nuniform int n;\nvoid main() { switch (n) { case 1: case 1: break; } }\n";
    BARRIER "barrier", "GLSL 4.60, 8.16",
        "A tessellation control shader calls `barrier` only in `main`, outside control flow and before any `return`.",
        "[tessellation control shader]\n#version 400\nlayout(vertices = 3) out;\n\
         void main() { if (gl_InvocationID == 0) barrier(); }\n";
    INTERLOCK "interlock", "ARB_fragment_shader_interlock, 8.13.3",
        "A critical section begins once and then ends once, in `main`, outside control flow and before any `return`.",
        "[fragment shader]\n#version 450\n#extension GL_ARB_fragment_shader_interlock : require\n\
         void main() { beginInvocationInterlockARB(); }\n";
    SUBROUTINE "subroutine", "GLSL 4.60, 6.1.2",
        "A subroutine has the signature of each of its types, and only subroutine uniforms have such a type.",
        "[fragment shader]\n#version 400\nsubroutine float Shade();\n\
         subroutine(Shade) int dark() { return 0; }\nvoid main() {}\n";
    MIXED_OUTPUTS "mixed-outputs", "GLSL 4.60, 7.1.7",
        "A shader writes `gl_FragColor`, `gl_FragData` or outputs of its own, but only one of the three.",
        "[fragment shader]\n#version 130\nout vec4 colour;\n\
         void main() { colour = vec4(1.0); gl_FragColor = colour; }\n";
    UNINITIALIZED "uninitialized", "GLSL 4.60, 4.3",
        "A local variable is undefined until something writes it.",
        "[fragment shader]\n#version 330\nout vec4 colour;\nvoid main() { float x; colour = vec4(x); }\n";
    MISSING_RETURN "missing-return", "GLSL ES 1.00, 6.1",
        "A function that ends without `return` gives an undefined value.",
        "[fragment shader]\n#version 330\nfloat f(bool b) { if (b) return 1.0; }\nvoid main() {}\n";
    FLOAT_SUFFIX "float-suffix", "GLSL 1.10, 4.1.4",
        "The suffix `f` came in GLSL 1.20. Drivers let it pass, so it is an error only on strict targets.",
        "[fragment shader]\n#version 110\nvoid main() { gl_FragColor = vec4(1.0f); }\n";
    STRAY_SEMICOLON "stray-semicolon", "GLSL 4.60, 9",
        "A `;` alone at global scope came in GLSL 4.60. Drivers let it pass, so it is an error only on strict \
         targets.",
        "[fragment shader]\n#version 110\nvoid main() {};\n";
    INTEGER_OVERLOAD "integer-overload", "GLSL 1.20, 8.3",
        "The integer forms of `abs`, `sign`, `min`, `max` and `clamp` came in GLSL 1.30. Drivers let it pass, so \
         it is an error only on strict targets.",
        "[fragment shader]\n#version 110\nvoid main() { int n = min(1, 2); }\n";
    LINE_CONTINUATION "line-continuation", "GLSL 4.20, 3.2",
        "A backslash joins lines only from GLSL 4.20 and GLSL ES 3.00. Drivers let it pass, so it is an error only \
         on strict targets.",
        "[fragment shader]\n#version 330\n#define ONE \\\n  1\nvoid main() {}\n";
    CONTINUED_COMMENT "continued-comment", "GLSL 4.60, 3.4",
        "A backslash at the end of a `//` comment makes the next line a part of the comment. In Shift-JIS, Big5 and GBK, \
         the second byte of a character can be that of a backslash.",
        "[fragment shader]\n#version 420\n// C:\\shaders\\\nfloat lost;\nvoid main() {}\n";
    VERSION_NOT_FIRST "version-not-first", "GLSL ES 3.20, 3.3",
        "From GLSL ES 3.00, not even a comment or a blank line may come before `#version`. Drivers let it pass, so \
         it is an error only on strict targets.",
        "[require]\nGL ES >= 3.0\n[fragment shader]\n// Fog.\n#version 300 es\nvoid main() {}\n";
    RECTANGLE_WITHOUT_EXTENSION "rectangle-without-extension", "GLSL 1.20, 3.6",
        "Before GLSL 1.40, `sampler2DRect` needs `GL_ARB_texture_rectangle`. Drivers let it pass, so it is an \
         error only on strict targets.",
        "[fragment shader]\n#version 120\nuniform sampler2DRect picture;\nvoid main() {}\n";
    UINT_KEYWORD "uint-keyword", "GLSL 1.30, 3.6",
        "`uint` came in GLSL 1.30, and `GL_EXT_gpu_shader4` has only `unsigned int`. Drivers let it pass under that \
         extension, so it is an error only on strict targets.",
        "[fragment shader]\n#version 120\n#extension GL_EXT_gpu_shader4 : require\nuint n;\nvoid main() {}\n";
    GLOBAL_INITIALIZER "global-initializer", "WebGL 1.0, \"GLSL ES Global Variable Initialization\"",
        "WebGL lets the initialiser of a global in GLSL ES 1.00 read uniforms and other globals. OpenGL ES and GLSL ES \
         3.00 do not.",
        "# With --target webgl1\n[require]\nGL ES >= 2.0\n[vertex shader]\nuniform float time;\n\
         float twice = 2.0 * time;\nvoid main() {}\n";
    INCLUDE_CYCLE "include-cycle", "docs/trees.md",
        "A file must not include itself, directly or through others, unless a guard ends the cycle.",
        "# In a folder, as a.frag\n#include \"a.frag\"\n";
    WEBGL "webgl", "WebGL 1.0, 4.3 and 6; WebGL 2.0, \"Differences Between WebGL and OpenGL ES 3.0\"",
        "WebGL restricts names, the length of tokens, `defined` and the nesting of structures; in GLSL ES 1.00 loops and \
         indices; and in WebGL 2 the layout of blocks, texel offsets, `gl_FragData`, `?:` and `,`.",
        "# With --target webgl1\n[require]\nGL ES >= 2.0\n[fragment shader]\nvoid main() { while (false) {} }\n";
}
