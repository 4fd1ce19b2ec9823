//! Opens and sweeps a small tree with any `glslink.toml`.
#![no_main]

use std::sync::Arc;

use glslink::tree::{self, Disk, Settings, Workspace};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A path that leaves the folder would have the run walk this machine's other files.
    let leaves = |pair: &[u8]| pair == b".." || pair[1] == b'/' && matches!(pair[0], b'"' | b'\'' | b'\n');
    if bytes.contains(&b'\\') || bytes.windows(2).any(leaves) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for name in ["screen.vs", "screen.fs", "old.fs", "both.glsl", "post/ssao.frag", "lib/es.glsl", "lib/desktop.glsl"] {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, "")).unwrap();
    }
    std::fs::write(folder.path().join(tree::FILE_NAME), bytes).unwrap();
    let mut workspace = Workspace::new(Arc::new(Disk), Settings::default());
    for program in workspace.in_folder(folder.path()).into_iter().flatten().take(8) {
        drop(tree::sweep(&program));
    }
    drop(workspace.warnings());
});
