//! What the paths on the command line stand for, and that nothing passes unread.

use pretty_assertions::assert_eq;

use crate::support::Folder;

const MAIN: &str = "void main() {}\n";
const BAD: &str = "void main() { oops; }\n";
const USER: &str = "#include \"h.glsl\"\nvoid main() { f(); }\n";

fn project() -> Folder {
    Folder::with(&[
        ("s/glslink.toml", "source.include-dirs = ['lib']\n[[programs]]\nfiles = ['*.frag', 'post/*']"),
        ("s/lib/h.glsl", "#include \"inner.frag\"\n"),
        ("s/lib/inner.frag", "void f() {}"),
        ("s/post/a.frag", USER),
        ("s/b.frag", USER),
        ("s/c.frag", BAD),
    ])
}

#[test]
fn what_is_named_gets_the_configuration_above_it() {
    let folder = project();
    assert_eq!(folder.verdicts(&["s/post"]), ["s/post/a.frag: ok"]);
    assert_eq!(folder.verdicts(&["s/post/a.frag"]), ["s/post/a.frag: ok"]);
    assert_eq!(folder.run_in("s/post", &["check", "--format", "json"]).verdicts(), ["a.frag: ok"]);
    assert_eq!(folder.verdicts(&["--no-config", "s/post"]), ["s/post/a.frag: s/post/a.frag:1"]);
    assert_eq!(folder.verdicts(&["--no-config", "s/b.frag"]), ["s/b.frag: s/b.frag:1"]);
}

#[test]
fn a_folder_without_a_configuration_respects_those_below_it() {
    assert_eq!(project().verdicts(&[]), ["s/b.frag: ok", "s/c.frag: s/c.frag:1", "s/post/a.frag: ok"]);
}

#[test]
fn a_header_and_its_folder_stand_for_the_programs_that_read_it() {
    for paths in [&["s/lib/h.glsl"][..], &["s/lib/inner.frag"], &["s/lib"], &["s/lib", "s/post"]] {
        assert_eq!(project().verdicts(paths), ["s/b.frag: ok", "s/post/a.frag: ok"], "{paths:?}");
    }
}

#[test]
fn affected_checks_each_program_that_reads_a_file_or_misses_it() {
    let folder = project();
    assert_eq!(
        folder.verdicts(&["--affected", "s/b.frag", "s/c.frag", "README.md"]),
        ["s/b.frag: ok", "s/c.frag: s/c.frag:1"]
    );
    assert_eq!(folder.verdicts(&["s", "--affected", "s/glslink.toml"]).len(), 3);
    assert_eq!(folder.run(&["check", "--affected", "README.md"]).stdout, "0 programs: 0 ok, 0 failed, 0 warnings\n");
    std::fs::remove_file(folder.0.path().join("s/lib/inner.frag")).unwrap();
    let expected = ["s/b.frag: s/lib/h.glsl:1", "s/post/a.frag: s/lib/h.glsl:1"];
    assert_eq!(folder.verdicts(&["--affected", "s/lib/inner.frag"]), expected);
}

#[test]
fn affected_follows_the_includes_of_every_setting() {
    let shader = "#ifdef FOG\n#include \"fog.h\"\n#endif\nvoid main() {}";
    let folder = Folder::with(&[
        ("glslink.toml", "options.FOG = [false, true]"),
        ("a.frag", shader),
        ("fog.h", "x"),
        ("b.frag", MAIN),
    ]);
    assert_eq!(folder.verdicts(&["--sweep", "--affected", "fog.h"])[0], "a.frag: ok");
    assert_eq!(folder.run(&["check", "--sweep", "--affected", "fog.h"]).status, 1);
}

#[test]
fn a_file_that_no_program_takes_is_named_unless_it_is_included_or_excluded() {
    let folder = Folder::with(&[
        ("glslink.toml", "[[programs]]\nfiles = ['*.frag']\nexclude = ['old.glsl']"),
        ("a.frag", "#if 0\n#include \"skipped.glsl\"\n#endif\nvoid main() {}"),
        ("skipped.glsl", ""),
        ("old.glsl", ""),
        ("Game.cs", "class Game {}"),
        ("sky_vs.glsl", MAIN),
        ("sky.vert", MAIN),
    ]);
    let run = folder.run(&["check", "--format", "short"]);
    assert_eq!(run.stdout, "sky.vert:1:1: warning[unchecked-file]: no program takes `sky.vert`, `sky_vs.glsl`\n");
    assert_eq!((run.status, folder.run(&["check", "--deny", "unchecked-file"]).status), (0, 1));
}

#[test]
fn a_folder_without_a_program_names_the_shaders_that_it_has() {
    let run = Folder::with(&[("sky_vs.glsl", MAIN)]).run(&["check"]);
    assert!(run.status == 2 && run.stderr.contains("`sky_vs.glsl`, but `glslink init`"), "{}", run.stderr);
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_is_unreadable_input() {
    for name in ["a.vert", "post", "glslink.toml"] {
        let folder = Folder::with(&[("a.frag", MAIN)]);
        std::os::unix::fs::symlink("gone", folder.0.path().join(name)).unwrap();
        let run = folder.run(&["check"]);
        assert!(run.status == 2 && run.stderr.contains(&format!("cannot read {name}")), "{}", run.stderr);
    }
}

#[cfg(unix)]
#[test]
fn links_resolve_as_the_system_resolves_them() {
    let shader = "#include \"../lib/h.glsl\"\n#include \"../../engine/same/h.glsl\"\nvoid main() { f(); }";
    let folder = Folder::with(&[
        ("engine/lib/h.glsl", "#pragma once\nvoid f() {}"),
        ("engine/shaders/a.frag", shader),
        ("game/lib/h.glsl", "wrong"),
    ]);
    for (target, link) in [("../engine/shaders", "game/shaders"), ("lib", "engine/same"), (".", "game/again")] {
        std::os::unix::fs::symlink(target, folder.0.path().join(link)).unwrap();
    }
    assert_eq!(folder.verdicts(&["game"]), ["game/shaders/a.frag: ok"]);
}

#[test]
fn annotations_name_files_from_the_repository_and_have_ends() {
    let folder = Folder::with(&[(".git/HEAD", ""), ("shaders/a.frag", BAD)]);
    let print = |format| folder.run_in("shaders", &["check", "--format", format]).stdout;
    assert!(print("github").starts_with("::error file=shaders/a.frag,line=1,col=15,endLine=1,endColumn=18,"));
    let log: serde_json::Value = serde_json::from_str(&print("sarif")).unwrap();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["endColumn"]),
        (&"shaders/a.frag".into(), &19.into())
    );
}

#[test]
fn the_way_a_file_is_saved_is_named_as_the_cause() {
    let folder = Folder::with(&[("a.frag", "#include \"h\"\nvoid main() {}")]);
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        folder.write("h", Vec::from_iter("\u{feff}float x;".encode_utf16().flat_map(to_bytes)));
        assert_eq!(
            folder.run(&["check", "--format", "short"]).stdout,
            "h:1:1: error[syntax]: the file is saved as UTF-16\n"
        );
    }
    folder.write("h", b"// \x8b\x40\x94\x5c\nfloat x;\n");
    let said = folder.run(&["check"]).stdout;
    assert!(said.contains("[continued-comment]") && said.contains("last byte of its last character"), "{said}");
}

#[test]
fn a_long_line_is_shown_in_part_and_without_control_characters() {
    let shader = format!("{}void main() {{ oops; }} // \u{9b}31m{}", "/**/".repeat(1000), "x".repeat(4000));
    let said = Folder::with(&[("a.frag", &shader)]).run(&["check"]).stdout;
    assert!(
        said.contains("a.frag:1:4015") && said.contains("oops") && !said.contains('\u{9b}') && said.len() < 2000,
        "{said}"
    );
}

#[test]
fn output_files_stay_inside_their_folder() {
    let folder = Folder::with(&[("..frag", MAIN)]);
    assert_eq!(folder.run(&["link", "..frag", "--stage", "frag", "--emit", "ir", "-o", "out"]).status, 0);
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 2);
    assert_eq!(folder.0.path().join("out").read_dir().unwrap().count(), 1);
}
