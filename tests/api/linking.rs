//! Properties of linking as a whole.

use glslink::diagnostics::Code;
use glslink::linker::{Interface, LinkOptions};
use glslink::nir::{Mode, Op};
use glslink::st::{IrDriver, Options, Variants};
use glslink::target::Limit;
use glslink::{Outcome, Preamble, Source, Stage, Status, Target};
use pretty_assertions::assert_eq;

use crate::support::glslink;

type Job = fn(&[&glslink::CompiledShader], &Target, &LinkOptions) -> Outcome;

fn run(job: Job, target: &Target, options: &LinkOptions, [vertex, fragment]: [&str; 2]) -> Outcome {
    let compile = |stage, text: &str| glslink::compile(stage, &Source::new("test", text), target, &Preamble::default());
    job(&[&compile(Stage::Vertex, vertex), &compile(Stage::Fragment, fragment)], target, options)
}

const ARRAYS: [&str; 2] = [
    "#version 330\nin vec4 color[2]; out vec4 v; void main() { gl_Position = color[0]; v = color[1]; }",
    "#version 330\nin vec4 v; out vec4 color[2]; void main() { color[0] = v; color[1] = v.wzyx; }",
];

#[test]
fn resources_are_listed_before_io_variables_go() {
    let target = Target::named("core").unwrap();
    let link = |lower_io| {
        let mut options = LinkOptions::default();
        options.lower_io = lower_io;
        run(glslink::link, &target, &options, ARRAYS).program.unwrap()
    };
    assert_eq!(link(false).resources, link(true).resources);
    for program in [link(false), link(true)] {
        assert_eq!(program.resources[Interface::ProgramInput][0].name, "color[0]");
        assert_eq!(program.resources[Interface::ProgramOutput][0].name, "color[0]");
        for stage in Variants::of(&program, IrDriver::new(Options::default())).unwrap().stages() {
            let (shader, is_io) = (stage.ir(), |mode| matches!(mode, Mode::Input | Mode::Output));
            assert!(!shader.variables.iter().any(|(_, variable)| is_io(variable.mode)));
            assert!(!shader.main().body().iter().any(|&value| shader.main().deref_mode(value).is_some_and(is_io)));
            assert!(shader.main().body().iter().any(|&value| matches!(shader.main().op(value), Op::StoreOutput(..))));
        }
    }
}

/// Each limit passes from too small for what is active, through too small only for what is declared, to ample.
#[test]
fn check_and_link_agree_at_every_limit() {
    let shaders = [
        "#version 430\nin vec4 a, b, dead; uniform mat4 m, idle; out vec2 u, v, w, x;\n\
         void main() { gl_Position = m * a; u = sin(a.xy); v = cos(b.xy); w = exp(b.zw); x = (idle * dead).xy; }",
        "#version 430\nin vec2 u, v, w, x; uniform sampler2D s, t, unread; uniform vec4 k[3]; out vec4 o;\n\
         void main() { vec4 lost = texture(unread, x); o = texture(s, u) * texture(t, v) * k[1] + sin(w.xyxy); }",
    ];
    use Limit::*;
    for limit in [
        VertexAttribs,
        VertexUniformComponents,
        FragmentUniformComponents,
        FragmentInputComponents,
        TextureImageUnits,
        UniformLocations,
    ] {
        let statuses = (0..=32).map(|value| {
            let mut target = Target::named("core").unwrap();
            target.set_limit(limit, value);
            let [checked, linked] = [glslink::check, glslink::link].map(|job| {
                let outcome = run(job, &target, &LinkOptions::default(), shaders);
                (outcome.status, outcome.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>())
            });
            assert_eq!(checked, linked, "{limit:?} = {value}");
            linked.0
        });
        let statuses: Vec<_> = statuses.collect();
        assert_eq!((statuses[0], statuses[32]), (Status::LinkError, Status::Ok), "{limit:?}");
    }
}

#[test]
fn check_and_link_agree_on_every_example() {
    let has_example = |code: &Code| code.is_from_linking() && code.name() != "internal-error";
    for code in Code::all().filter(has_example) {
        let [checked, linked] = ["check", "link"].map(|command| {
            glslink(&[("a.shader_test", code.example())], &[command, "--format", "json", "a.shader_test"])
                .json()
                .remove(0)
        });
        assert_eq!(checked["diagnostics"], linked["diagnostics"], "{code}");
    }
}

#[test]
fn separable_programs_agree_on_slots_whatever_the_order_of_declaration() {
    let (target, mut options) = (Target::named("core").unwrap(), LinkOptions::default());
    options.separable = true;
    let slots = |stage, mode, text: &str| {
        let shader = glslink::compile(stage, &Source::new("test", text), &target, &Preamble::default());
        let program = glslink::link(&[&shader], &target, &options).program.unwrap();
        let ports =
            program.stages[0].shader.variables.of_mode(mode).map(|(_, it)| (it.name.clone(), it.placement.slot));
        ports.collect::<std::collections::BTreeMap<_, _>>()
    };
    let vertex = "#version 430\nout vec2 b[2], unused; layout(location = 1) out vec4 c; out vec3 a;\n\
                  void main() { a = vec3(1); b[0] = b[1] = vec2(2); c = vec4(3); }";
    let fragment = "#version 430\nin vec3 a; in vec2 unused, b[2]; layout(location = 1) in vec4 c; out vec4 o;\n\
                    void main() { o = c + vec4(a, b[0] + b[1]); }";
    assert_eq!(slots(Stage::Vertex, Mode::Output, vertex), slots(Stage::Fragment, Mode::Input, fragment));
}
