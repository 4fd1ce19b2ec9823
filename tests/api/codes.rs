//! Every code's example gives that code.

use glslink::diagnostics::Code;

use crate::support::glslink;

#[test]
fn each_example_gives_its_code() {
    let gives = |code: &Code| {
        let run = glslink(&[("a.shader_test", code.example())], &["check", "--format", "json", "a.shader_test"]);
        assert!(matches!(run.status, 0 | 1), "{code}: {}", run.stderr);
        run.json()[0]["diagnostics"].as_array().unwrap().iter().any(|found| found["code"] == code.name())
    };
    assert_eq!(Code::all().filter(|code| !gives(code)).collect::<Vec<_>>(), []);
}

#[test]
fn each_name_is_used_once() {
    let mut names: Vec<_> = Code::all().map(Code::name).collect();
    names.sort_unstable();
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}
