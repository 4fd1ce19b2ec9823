//! Every code's example gives that code.

use glslink::diagnostics::Code;

use crate::support::glslink;

#[test]
fn each_example_gives_its_code() {
    let gives = |code: &Code| {
        let (heading, rest) = code.example().split_once('\n').unwrap();
        if let Some(name) = heading.strip_prefix("# In a folder, as ") {
            let run = glslink(&[(name, rest), ("z.frag", "void main() {}")], &["check"]);
            return (run.stdout + &run.stderr).contains(&format!("[{code}]"));
        }
        let flags = heading.strip_prefix("# With ").into_iter().flat_map(str::split_whitespace);
        let arguments: Vec<_> = ["check", "--format", "json", "a.shader_test"].into_iter().chain(flags).collect();
        let run = glslink(&[("a.shader_test", code.example())], &arguments);
        assert!(matches!(run.status, 0 | 1), "{code}: {}", run.stderr);
        run.json()[0]["diagnostics"].as_array().unwrap().iter().any(|found| found["code"] == code.name())
    };
    // No program gives an internal error; the linker's unit tests cause one.
    let with_examples = Code::all().filter(|code| !matches!(code.name(), "internal-error" | "inexpressible"));
    assert_eq!(with_examples.filter(|code| !gives(code)).collect::<Vec<_>>(), []);
}

#[test]
fn each_warning_of_the_file_tests_can_be_allowed() {
    let mut expectations = String::new();
    for entry in walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/glsl")) {
        expectations.extend(std::fs::read_to_string(entry.unwrap().path()));
    }
    let warnings = Code::all().map(Code::name).filter(|name| expectations.contains(&format!("warning[{name}]")));
    let allowed = Vec::from_iter(warnings).join(",");
    assert!(allowed.contains("uninitialized"));
    let run = glslink(&[("a.frag", "void main() {}")], &["check", "--format", "short", "--allow", &allowed]);
    assert_eq!((run.stdout.as_str(), run.status), ("", 0), "add the code to src/tree/without_effect.rs");
}

#[test]
fn each_name_is_used_once() {
    let mut names: Vec<_> = Code::all().map(Code::name).collect();
    names.sort_unstable();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}
