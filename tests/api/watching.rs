//! `check --watch` follows all that a run read or looked for.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::support::Folder;

struct Watcher {
    child: Child,
    lines: Receiver<String>,
}

impl Watcher {
    fn start(folder: &Folder, arguments: &[&str]) -> Self {
        let mut child =
            folder.command("", &[&["check", "--watch"], arguments].concat()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    /// The limit only keeps a failing test from hanging.
    fn wait_for(&self, words: &str) {
        while !self.lines.recv_timeout(Duration::from_secs(60)).expect(words).contains(words) {}
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn it_sees_missing_includes_new_files_and_targets_outside_the_folder() {
    let folder = Folder::with(&[
        ("s/glslink.toml", "targets = ['../device.toml']\n[[programs]]\nfiles = ['../src/*.frag']"),
        ("device.toml", "base = 'compat'"),
        ("src/a.frag", "#include \"../lib/deep/h.glsl\"\n"),
    ]);
    let watcher = Watcher::start(&folder, &["s"]);
    watcher.wait_for("0 ok, 1 failed");
    folder.write("lib/deep/h.glsl", "void main() {}");
    watcher.wait_for("all is well again");
    folder.write("src/b.frag", "void main() {}");
    watcher.wait_for("2 ok, 0 failed");
    folder.write("device.toml", "base = 'gl33'");
    watcher.wait_for("0 ok, 2 failed");
}
