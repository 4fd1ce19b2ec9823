//! Codes that compiling one shader gives.

codes! {
    SYNTAX "syntax", "GLSL 4.60, 9",
        "The tokens must follow the grammar of the shader's version.",
        "[fragment shader]\nvoid main() { float x = ; }\n";
}
