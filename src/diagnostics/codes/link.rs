//! Codes that linking gives.

codes! {
    MISSING_MAIN "missing-main", "GLSL 4.60, 6.1",
        "Exactly one shader of each stage must define `main`.",
        "[vertex shader]\nvoid run() { gl_Position = vec4(0.0); }\n";
}
