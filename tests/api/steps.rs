//! `glslink opt --list`, `--print-after` and `--time-passes` agree with what the pipeline runs.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use glslink::linker::LinkOptions;
use glslink::nir::lower::{Comparison, DrawPixels, Form};
use glslink::nir::{BlendEquation, Observer};
use glslink::st::{self, Driver, IrDriver, Key, PointSize, Triangulated, Variants};
use glslink::{Preamble, Source, Stage, Target, spirv};

use crate::support::glslink;

/// With `FRAGMENT`, it gives every step of the pipeline something to do.
const VERTEX: &str = "#version 330 compatibility
in vec4 at;
uniform int count;
out vec4 near, far, spare;
out float scale;
void main() {
    vec4 sum = at;
    for (int i = 0; i < count; i++) sum *= at;
    gl_Position = sum;
    near = at;
    far = at * at;
    spare = sum;
    float steps[2] = float[](1.0, 3.0);
    gl_PointSize = steps[count];
    scale = 2.0;
}";

const FRAGMENT: &str = "#version 330 compatibility
layout(origin_upper_left) in vec4 gl_FragCoord;
in vec4 near, far;
in float scale;
uniform sampler2D image;
void main() { gl_FragColor = (near + far) * texture(image, gl_FragCoord.xy * scale); }";

const FILES: [(&str, &str); 2] = [("a.vert", VERTEX), ("a.frag", FRAGMENT)];

type Names = BTreeSet<String>;

fn listed() -> Names {
    let list = glslink(&[], &["opt", "--list"]).stdout;
    list.lines().map(|line| line.split_once(' ').unwrap().0.to_owned()).collect()
}

fn print_after(name: &str, options: &[&str]) -> String {
    let command = ["link", "a.vert", "a.frag", "--feedback", "gl_Position", "--format", "json", "--print-after", name];
    let run = glslink(&FILES, &[&command, options].concat());
    assert_eq!(run.status, 0, "{}", run.stdout);
    run.json()[0]["print_after"].as_str().unwrap().to_owned()
}

fn shows_ir(name: &str, text: &str) -> bool {
    text.starts_with(&format!("// after {name}\nshader "))
}

/// The steps that the library reports when it links, and builds variants with every part of the key and every form.
fn steps_that_run() -> Names {
    let seen = Arc::new(Mutex::new(Names::new()));
    let mut link_options = LinkOptions::default();
    link_options.feedback_varyings.push("gl_Position".into());
    link_options.observer = Some(Observer::new({
        let seen = Arc::clone(&seen);
        move |step, _| _ = seen.lock().unwrap().insert(step.into())
    }));
    let target = Target::named("compat").unwrap();
    let compile = |stage, text| glslink::compile(stage, &Source::new("a", text), &target, &Preamble::default());
    let shaders = [&compile(Stage::Vertex, VERTEX), &compile(Stage::Fragment, FRAGMENT)];
    let program = glslink::link(&shaders, &target, &link_options).program.unwrap();

    let mut options: st::Options = spirv::Backend::default().options();
    options.form = Form::all();
    options.integer_pixel_centers = true;
    let mut variants = Variants::of(&program, IrDriver::new(options)).unwrap();

    let mut key = Key::default();
    key.alpha_test = Comparison::Less;
    key.clamp_vertex_color = true;
    key.two_sided_color = true;
    key.flat_shading = true;
    key.clip_planes = Some(1);
    key.point_size = Some(PointSize::State);
    key.sample_shading = true;
    key.triangulated = Some(Triangulated::Quads);
    key.draw_buffers = 2;
    key.without_indices = true;
    key.blend_equation = Some(BlendEquation::Multiply);
    variants.get(&key).unwrap();

    // These exclude parts of the first key.
    key.single_sampled = true;
    key.triangulated = Some(Triangulated::Polygon);
    key.draw_pixels = Some(DrawPixels::default());
    variants.get(&key).unwrap();

    seen.lock().unwrap().clone()
}

#[test]
fn every_step_that_runs_is_listed() {
    let listed = listed();
    let run = steps_that_run();
    assert!(run.contains("merge") && run.contains("from_ssa"), "{run:?}");
    assert_eq!(run.difference(&listed).collect::<Vec<_>>(), Vec::<&String>::new());
}

#[test]
fn each_listed_name_is_shown_or_gets_a_true_reason() {
    let run = steps_that_run();
    for name in &listed() {
        let text = print_after(name, &[]);
        if shows_ir(name, &text) {
            continue;
        }
        let reason = text.strip_prefix(&format!("// `{name}` did not run: ")).unwrap_or_else(|| panic!("{text}"));
        let quoted: Vec<&str> = reason.split('`').skip(1).step_by(2).collect();
        assert!(!quoted.is_empty(), "{text}");
        for advice in quoted {
            if advice.starts_with("--") {
                let options: Vec<&str> = advice.split(' ').collect();
                assert!(shows_ir(name, &print_after(name, &options)), "{text}");
            } else if advice == "glslink opt" {
                assert!(glslink::passes::find(name).is_some(), "{text}");
                assert_eq!(run.contains(name), reason.contains("variant"), "{text}");
            } else {
                assert!(!run.contains(name), "{text}");
                assert!(shows_ir(advice, &print_after(advice, &[])), "{text}");
            }
        }
    }
}

#[test]
fn a_step_that_the_program_does_not_need_differs_from_a_wrong_name() {
    let link = |name| glslink(&FILES, &["link", "a.frag", "--print-after", name]).stdout;
    assert!(link("xfb_info").contains("// `xfb_info` did not run on this program\n"));
    assert!(link("inlined").contains("// no pass is named \"inlined\"; `glslink opt --list` names them\n"));
}

/// The rows of `--time-passes`: each step and how often it ran.
fn timed_steps(table: &str) -> Vec<(String, usize)> {
    let lines: Vec<&str> = table.lines().collect();
    let [heading, rows @ .., total] = &lines[..] else { panic!("{table}") };
    assert!(heading.ends_with("runs  step") && total.ends_with(" total"), "{table}");
    let row = |line: &&str| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let [_milliseconds, _percent, runs, step @ ..] = &words[..] else { panic!("{line}") };
        (step.join(" "), runs.parse().unwrap())
    };
    rows.iter().map(row).collect()
}

#[test]
fn time_passes_counts_every_program_and_changes_no_output() {
    let files = [FILES[0], FILES[1], ("b.vert", VERTEX), ("b.frag", FRAGMENT)];
    let plain = glslink(&files, &["link", "--emit=spirv"]);
    let timed = glslink(&files, &["link", "--emit=spirv", "--time-passes"]);
    assert_eq!(plain.stderr, "");
    assert_eq!((timed.status, &timed.stdout), (0, &plain.stdout));

    let steps = timed_steps(&timed.stderr);
    for (step, runs) in [("(front end)", 4), ("inline", 4), ("lower_clip_halfz", 2), ("(SPIR-V back end)", 2)] {
        assert!(steps.contains(&(step.into(), runs)), "{step}: {}", timed.stderr);
    }
    let listed = listed();
    assert!(steps.iter().all(|(step, _)| step.starts_with('(') || listed.contains(step)), "{}", timed.stderr);
}

#[test]
fn opt_times_its_passes() {
    let shader = "shader vertex\nfunction @main()\n  %0: f32 = fadd 1.0, 2.0\n";
    let run = glslink(&[("a.ir", shader)], &["opt", "a.ir", "--passes", "dce,simplify,dce", "--time-passes"]);
    let steps = timed_steps(&run.stderr);
    assert!(steps.contains(&("dce".into(), 2)) && steps.contains(&("simplify".into(), 1)), "{}", run.stderr);
}
