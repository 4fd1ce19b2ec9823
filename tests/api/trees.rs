//! Folders of shaders, and `glslink.toml`.

use pretty_assertions::assert_eq;

use crate::support::{Run, glslink};

const VERTEX: &str = "#version 330\nvoid main() { gl_Position = vec4(0.0); }\n";
const FRAGMENT: &str = "#version 330\nvoid main() {}\n";

fn short(files: &[(&str, &str)]) -> Run {
    glslink(files, &["check", "--format", "short"])
}

fn programs(files: &[(&str, &str)]) -> Vec<String> {
    let lines = glslink(files, &["check", "--format", "json", "."]).json();
    lines
        .iter()
        .map(|line| format!("{}: {}", line["program"].as_str().unwrap(), line["status"].as_str().unwrap()))
        .collect()
}

#[test]
fn the_tree_of_the_first_release_opens() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tree-0.1/");
    let lines = glslink(&[], &["check", "--format", "json", root]).json();
    let text = |line: &serde_json::Value, key: &str| line[key].as_str().unwrap().replace(root, "");
    assert_eq!(lines.iter().find(|line| line["diagnostics"] != serde_json::json!([])), None);
    let on_phone = lines.iter().filter(|line| line["target"] == "phone");
    let listed: Vec<_> = on_phone.map(|line| format!("{} {}", text(line, "variant"), text(line, "program"))).collect();
    let expected = [
        "high screen.vs screen.fs",
        "high screen.vs sky.fs",
        "high screen.vs post/blur.frag",
        "high screen.vs post/ssao.frag",
        "high both.glsl",
        "low screen.vs screen.fs",
        "low screen.vs sky.fs",
        "low screen.vs post/blur.frag",
        "low both.glsl",
    ];
    assert_eq!((listed, lines.len()), (expected.map(String::from).to_vec(), 18));
}

#[test]
fn files_of_one_folder_and_stem_pair_up() {
    let compute = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}\n";
    let files = [
        ("à b/x.VSH", VERTEX),
        ("à b/x.frag.GLSL", FRAGMENT),
        ("à b/x.csh", compute),
        ("x.fs", FRAGMENT),
        ("x.txt", "?"),
    ];
    assert_eq!(programs(&files), ["x.fs: ok", "à b/x.VSH à b/x.frag.GLSL: ok", "à b/x.csh: ok"]);
}

#[test]
fn a_glob_ignores_the_case_of_extensions_and_the_way_its_file_is_saved() {
    let config = "\u{feff}# déjà\r\n[[programs]]\r\nfiles = ['src\\*.vert', './src/*.frag']\r\n";
    assert_eq!(
        programs(&[("glslink.toml", config), ("src/a.VERT", VERTEX), ("src/a.Frag", FRAGMENT)]),
        ["src/a.VERT src/a.Frag: ok"]
    );
}

#[test]
fn an_error_in_a_header_is_printed_once_with_its_programs_and_includes() {
    let user = "#version 330\n#include \"lib/outer.glsl\"\nvoid main() {}\n";
    let files = [
        ("a.frag", user),
        ("b.frag", user),
        ("lib/outer.glsl", "#include \"../inner.glsl\"\n"),
        ("inner.glsl", "\r\n\t/* é */ float x = y;\r\n"),
    ];
    assert_eq!(short(&files).stdout, "inner.glsl:2:20: error[undeclared]: there is no variable named `y`\n");
    let run = glslink(&files, &["check"]);
    assert_eq!(
        (run.status, run.stdout.matches("error[").count(), run.stdout.matches("included here").count()),
        (1, 1, 2)
    );
    assert!(run.stdout.contains("this breaks 2 programs") && run.stdout.contains("b.frag (core)"), "{}", run.stdout);
    assert!(run.stdout.ends_with("2 programs: 0 ok, 2 failed, 0 warnings\n"), "{}", run.stdout);
}

#[test]
fn the_version_may_stand_in_an_include() {
    let shader = "#define BEFORE\n#include \"version.glsl\"\n#if __VERSION__ != 300\n#error\n#endif\nvoid main() {}\n";
    let lines = glslink(
        &[("a.vert", shader), ("a.frag", shader), ("version.glsl", "#version 300 es\n")],
        &["check", "--format", "json"],
    )
    .json();
    assert_eq!((lines[0]["status"].as_str(), lines[0]["target"].as_str()), (Some("ok"), Some("es")));
}

#[test]
fn missing_and_circular_includes_are_located() {
    let skipped = "#if 0\n#include \"absent.glsl\"\n#endif\n#include \"gone.glsl\"\n";
    assert_eq!(short(&[("a.frag", skipped)]).stdout, "a.frag:4:10: error[include]: cannot find `gone.glsl` in `.`\n");
    let circular = short(&[("a.frag", "#include \"b.glsl\"\n"), ("b.glsl", "\n#include \"b.glsl\"\n")]);
    assert_eq!(circular.stdout, "b.glsl:2:10: error[include-cycle]: `b.glsl` includes itself\n");
}

#[test]
fn faults_in_the_configuration_are_located() {
    for (config, place, message) in [
        ("[source]\nversoin = '330'\n", "2:1", "unknown field `versoin`"),
        ("[source]\nversion = '331'\n", "2:11", "`331` is not a version"),
        ("[[programs]]\nfiles = ['*.frag', '*.vs']\n", "2:20", "no file matches `*.vs`"),
        ("[source]\nprelude = ['gone.glsl']\n", "2:12", "there is no file `gone.glsl`"),
        ("targets = ['gl99']\n", "1:12", "there is no target `gl99`"),
        ("deny = ['unused-unifrom']\n", "1:", "did you mean `unused-uniform`?"),
    ] {
        let run = short(&[("glslink.toml", config), ("a.frag", FRAGMENT)]);
        let wanted = ["error[configuration]", &format!("glslink.toml:{place}"), message];
        assert!(run.status == 2 && wanted.iter().all(|part| run.stderr.contains(part)), "{}", run.stderr);
    }
}

#[test]
fn an_output_that_another_program_reads_is_not_unused() {
    let vertex = "#version 330\nout float v;\nvoid main() { v = 1.0; gl_Position = vec4(0.0); }\n";
    let reader = "#version 330\nin float v; out vec4 c;\nvoid main() { c = vec4(v); }\n";
    let config = ("glslink.toml", "[[programs]]\nvertex = 'a.vert'\nfragment = '*.frag'\n");
    assert!(short(&[config, ("a.vert", vertex), ("b.frag", FRAGMENT)]).stdout.contains("warning[unused-output]"));
    assert_eq!(short(&[config, ("a.vert", vertex), ("b.frag", FRAGMENT), ("c.frag", reader)]).stdout, "");
}

#[test]
fn init_writes_a_file_that_check_reads() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.VS"), VERTEX).unwrap();
    std::fs::write(folder.path().join("a.fs.glsl"), "#version 330\n#moj_import <b.glsl>\n").unwrap();
    std::fs::write(folder.path().join("b.glsl"), "void main() {}\n").unwrap();
    let root = folder.path().to_str().unwrap();
    assert_eq!(glslink(&[], &["init", root]).status, 0);
    assert_eq!(glslink(&[], &["check", root]).stdout, "1 program: 1 ok, 0 failed, 0 warnings\n");
    assert_eq!(glslink(&[], &["init", root]).status, 2, "an existing file is left alone");
}
