//! `glslink test`, on cases that need no Vulkan device.

use crate::support::glslink;

const PASSES: &str = "[fragment shader]\nvoid main() {}\n[test]\nclear color 0 1 0 1\nclear\nprobe all rgb 0 1 0\n";
const FAILS: &str = "[fragment shader]\nvoid main() {}\n[test]\nclear color 0 1 0 1\nclear\nprobe rgb 3 4 1 1 0\n";
const SKIPS: &str = "[fragment shader]\nvoid main() {}\n[test]\nlevitate <&>\n";
const FILES: [(&str, &str); 3] = [("t/a.shader_test", PASSES), ("t/b.shader_test", FAILS), ("t/c.SHADER_TEST", SKIPS)];

/// The result and the reason of one case.
fn outcome(name: &str, text: &str, options: &[&str]) -> (String, String) {
    let line = &glslink(&[(name, text)], &[&["test", "--format", "json", name], options].concat()).json()[0];
    let [result, reason] = ["result", "reason"].map(|key| line[key].as_str().unwrap_or_default().to_owned());
    (result, reason)
}

#[test]
fn a_run_names_each_failure_and_skip_in_order() {
    let run = glslink(&FILES, &["test", "t", "-j3"]);
    let expected = "FAIL t/b.shader_test: line 6, `probe rgb 3 4 1 1 0`: \
                    at (3, 4) expected [1.000, 1.000, 0.000], found [0.000, 1.000, 0.000]\n\
                    skip t/c.SHADER_TEST: line 4, `levitate <&>`: the runner has no such command\n\
                    1 passed, 1 failed, 1 skipped\n";
    assert_eq!((run.status, run.stdout.replace('\\', "/").as_str()), (1, expected));
}

#[test]
fn only_a_change_from_the_baseline_fails() {
    let status =
        |known| glslink(&[&FILES[..], &[("known", known)]].concat(), &["test", "t", "--baseline", "known"]).status;
    assert_eq!(status("# why\r\n./t/b.shader_test,Fail\r\n"), 0);
    assert_eq!(status("t/b.shader_test\nt/a.shader_test\n"), 1);
    assert_eq!(status(""), 1);
}

#[test]
fn shards_divide_the_cases_by_name() {
    let names = |paths: &[&str], shard| {
        let run = glslink(&FILES, &[&["test", "--format", "json", "--shard", shard], paths].concat());
        run.json().iter().map(|line| line["program"].as_str().unwrap().replace('\\', "/")).collect::<Vec<_>>()
    };
    let parts = ["1/2", "2/2"].map(|shard| names(&["t"], shard));
    let mut all = parts.concat();
    all.sort();
    assert_eq!(all, FILES.map(|(name, _)| name));
    assert_eq!(names(&[FILES[2].0], "1/2").len(), usize::from(parts[0].iter().any(|name| name == FILES[2].0)));
    assert_eq!(glslink(&FILES, &["test", "t", "--shard", "0/2"]).status, 2);
}

#[test]
fn reports_are_written_with_their_text_escaped() {
    let folder = tempfile::tempdir().unwrap();
    let (report, frames) = (folder.path().join("junit.xml"), folder.path().join("frames"));
    glslink(&FILES, &["test", "t", "--junit", report.to_str().unwrap(), "--save-failures", frames.to_str().unwrap()]);
    let xml = std::fs::read_to_string(report).unwrap();
    assert!(xml.contains(r#"tests="3" failures="1" skipped="1""#) && xml.contains("levitate &lt;&amp;&gt;"), "{xml}");
    assert!(std::fs::read(frames.join("t@b.shader_test.png")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(
        glslink(&FILES, &["test", FILES[0].0, "--format", "piglit"]).stdout,
        "PIGLIT: {\"result\": \"pass\" }\n"
    );
}

#[test]
fn a_case_is_held_to_its_own_expectation() {
    let unlinked = "[fragment shader]\nvoid f();\nvoid main() { f(); }\n[test]\n";
    assert_eq!(outcome("a.shader_test", &format!("{unlinked}link error\n"), &[]).0, "pass");
    assert!(outcome("a.shader_test", unlinked, &[]).1.starts_with("link-error: a.shader_test:3:"));
    assert_eq!(outcome("a.shader_test", &format!("{PASSES}link error\n"), &[]).1, "it links, but should not");
    let config = |result| {
        format!(
            "// [config]\n// expect_result: {result}\n// glsl_version: 1.50compatibility\n// [end config]\nint x = 1.0;"
        )
    };
    assert_eq!(outcome("a.vert", &config("fail"), &[]).0, "pass");
    assert_eq!(outcome("a.vert", &config("pass"), &[]).0, "fail");
}

#[test]
fn what_cannot_run_is_a_skip_with_its_reason() {
    for requirement in ["GL_MAX_VERTEX_ATTRIBS >= 999", "!GL_ARB_gpu_shader5", "GLSL < 1.30"] {
        let case = format!("[require]\n{requirement}\n{PASSES}");
        assert_eq!(outcome("a.shader_test", &case, &[]), ("skip".into(), format!("it requires {requirement}")));
    }
}

#[test]
fn a_format_that_the_runner_would_get_wrong_is_a_skip() {
    for format in ["GL_COMPRESSED_RGB_S3TC_DXT1_EXT", "GL_RGBA7", "GL_R8F", "GL_DEPTH_COMPONENT", "GL_"] {
        let (result, reason) = outcome("a.shader_test", &format!("{PASSES}texture rgbw 0 (2, 2) {format}"), &[]);
        assert!(result == "skip" && reason.ends_with(&format!("no format {format}")), "{format}: {reason}");
    }
    for format in ["GL_LUMINANCE8", "GL_SRGB8_ALPHA8"] {
        let case = format!("{PASSES}texture rgbw 0 (2, 2) {format}\nfb tex 2d 0");
        let (result, reason) = outcome("a.shader_test", &case, &[]);
        assert!(result == "skip" && reason.ends_with("cannot draw to this format"), "{format}: {reason}");
    }
}

#[test]
fn the_probes_of_buffers_and_integers_can_fail() {
    let setup = "xfb buffer object 1 8\ntexture integer 0 (1, 1) (0, 16777217) GL_R32I\nfb tex 2d 0\n";
    let result = |probe: &str| outcome("a.shader_test", &format!("{PASSES}{setup}{probe}"), &[]).0;
    let pairs = [
        ("probe xfb buffer float 1 1 0.005", "probe xfb buffer float 1 1 0.02"),
        ("probe xfb buffer double 1 0 0", "probe xfb buffer double 1 1 0"),
        ("probe xfb buffer int 1 0 0", "probe xfb buffer int 1 0 1"),
        (
            "relative probe rect rgba int (0, 0, 1, 1) (16777217, 0, 0, 1)",
            "relative probe rect rgba int (0, 0, 1, 1) (16777216, 0, 0, 1)",
        ),
    ];
    for (right, wrong) in pairs {
        assert_eq!([right, wrong].map(result), ["pass", "fail"], "{right}");
    }
}

#[test]
fn a_device_that_is_named_must_exist() {
    let (result, reason) = outcome("a.shader_test", &format!("{PASSES}draw rect 0 0 1 1"), &["--device", "no such"]);
    assert!(result == "fail" && reason.contains("Vulkan"), "{result}: {reason}");
}

#[test]
fn a_wrong_command_fails_its_case_and_no_more() {
    let wrong = [
        "probe rgb 999 0 0 0 0",
        "probe rect rgba (1, 1, 4294967295, 1) (0, 1, 0, 1)",
        "clear color 1",
        "uniform vec2 nowhere 1 1",
        "ssbo 0 subdata int 4 1",
        "enable GL_CLIP_PLANE9",
        "fb tex 2d 5",
        "fb tex 2d -1",
        "fb ms GL_RGBA8 4 4",
        "blit depth linear",
        "alphafunc GL_SOMETIMES 0.5",
        "texcoord 8 (0, 0, 0, 1)",
        "texture integer 0 (1, 1) (0, 0) GL_RGBA8",
        "pixel map (0, 0, 0)",
        "draw pixels 3 0 0",
        "xfb buffer object 4 16",
        "xfb draw arrays GL_POINTS 0 1",
        "probe xfb buffer float 0 4294967295 1",
        "verify query_object GL_PRIMITIVES_GENERATED 0",
    ];
    for command in wrong {
        let (result, reason) = outcome("a.shader_test", &format!("{PASSES}{command}"), &[]);
        assert!(result == "fail" && reason.starts_with("line 7"), "{command}: {reason}");
    }
}

#[test]
#[cfg(unix)]
fn a_case_that_hangs_does_not_stop_the_next() {
    // Opening a pipe that nothing writes to never ends.
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("hang.shader_test");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let run = glslink(&FILES, &["test", "-j1", "--timeout=3", pipe.to_str().unwrap(), FILES[0].0]);
    assert!(run.stdout.ends_with("it did not end within 3 seconds\n1 passed, 1 failed, 0 skipped\n"), "{}", run.stdout);
}

#[test]
fn a_probe_that_warns_cannot_fail_or_nest() {
    let result = |prefix: &str| outcome("a.shader_test", &format!("{PASSES}probe {prefix} all rgb 1 0 0\n"), &[]).0;
    assert_eq!(["", "warn", &"warn ".repeat(100_000)].map(result), ["fail", "pass", "skip"]);
}
