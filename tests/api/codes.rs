//! Every code's example gives that code.

use glslink::diagnostics::Code;

use crate::support::glslink;

#[test]
fn each_example_gives_its_code() {
    let gives = |code: &Code| {
        let (heading, rest) = code.example().split_once('\n').unwrap();
        if let Some(name) = heading.strip_prefix("# In a folder, as ") {
            let run = glslink(&[(name, rest)], &["check"]);
            return (run.stdout + &run.stderr).contains(&format!("error[{code}]"));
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
fn each_name_is_used_once() {
    let mut names: Vec<_> = Code::all().map(Code::name).collect();
    names.sort_unstable();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}
