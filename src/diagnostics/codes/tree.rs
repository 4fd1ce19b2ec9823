//! Codes for the files that describe shaders, rather than for shaders.

codes! {
    CONFIGURATION "configuration", "docs/trees.md",
        "`glslink.toml` and target files take only known keys, and each path and glob must match a file.",
        "# In a folder, as glslink.toml\n[[programs]]\nfile = [\"*.vert\"]\n";
}
