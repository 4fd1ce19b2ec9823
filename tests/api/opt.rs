//! `glslink opt`'s options. The passes themselves have file tests.

use crate::support::glslink;

const SHADER: &str = "shader vertex\n\nfunction @main()\n  %0: f32 = fadd 1.0, 2.0\n";

#[test]
fn it_reads_the_binary_form_that_it_writes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.irb").display().to_string();
    assert_eq!(glslink(&[("a.ir", SHADER)], &["opt", "a.ir", "--binary", &path]).status, 0);
    assert_eq!(glslink(&[], &["opt", &path]).stdout, SHADER);

    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
    let damaged = glslink(&[], &["opt", &path]);
    assert_eq!(damaged.status, 2);
    assert!(damaged.stderr.ends_with("the binary form is damaged\n"), "{}", damaged.stderr);
}

#[test]
fn it_lists_the_passes_and_refuses_others() {
    let list = glslink(&[], &["opt", "--list"]).stdout;
    let listed: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    let steps = ["merge", "xfb_info", "program_resource_list"];
    let varying_steps = ["propagate_varyings", "hoist_varyings", "remove_dead_varyings", "pack_varyings"];
    let passes = glslink::passes::ALL.iter().map(|pass| pass.name());
    assert_eq!(listed, passes.chain(steps).chain(varying_steps).collect::<Vec<_>>());
    for step in varying_steps {
        assert!(glslink(&[], &["opt", "a.ir", "--passes", step]).stderr.contains("a part of `opt_varyings`"));
    }
    for step in steps {
        let files = [("a.vert", "#version 330\nout float v; void main() { v = 1.0; }")];
        let shown = glslink(&files, &["link", "--feedback", "v", "--print-after", step, "a.vert"]).stdout;
        assert!(shown.contains(&format!("// after {step}\n")), "{shown}");
        assert!(glslink(&[], &["opt", "a.ir", "--passes", step]).stderr.contains("needs the GLSL source"));
    }

    let unknown = glslink(&[("a.ir", SHADER)], &["opt", "a.ir", "--passes", "dce,nothing"]);
    assert_eq!(unknown.status, 2);
    assert!(unknown.stderr.contains("glslink opt --list"), "{}", unknown.stderr);
}

#[test]
fn a_pass_out_of_order_is_a_failure() {
    let run = glslink(&[("a.ir", SHADER)], &["opt", "a.ir", "--passes", "lower_io"]);
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
}
