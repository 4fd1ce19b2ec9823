//! Codes for the files that describe shaders, rather than for shaders.

codes! {
    CONFIGURATION "configuration", "docs/trees.md",
        "`glslink.toml` and target files take only known keys, and each path and glob must match a file.",
        "# In a folder, as glslink.toml\n[[programs]]\nfile = [\"*.vert\"]\n";
    UNCHECKED_FILE "unchecked-file", "docs/trees.md",
        "A shader file that is in no program, and that no other file includes, is not checked.",
        "# In a folder, as sky.glsl\nvoid main() {}\n";
    NO_EFFECT "no-effect", "docs/trees.md",
        "A key of `glslink.toml`, or a flag, can change nothing. It may be misspelled, or have outlived its use.",
        "# In a folder, as glslink.toml\nallow = [\"undeclared\"]\n";
}
