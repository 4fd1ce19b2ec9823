//! A driver in Rust: a back end of its own behind glslink's context and variants.
//!
//! Run it with `cargo run --example driver`.

use glslink::linker::Interface;
use glslink::nir::Op;
use glslink::nir::lower::Comparison;
use glslink::st::{self, Context, Driver, Finalized, Key, Variants};
use glslink::{Stage, Target};

/// A back end that only counts. A real one would select machine instructions.
struct Counter;

#[derive(Debug)]
struct Counts {
    loads: usize,
    discards: usize,
}

impl Driver for Counter {
    type Shader = Counts;

    fn options(&self) -> st::Options {
        st::Options::default()
    }

    fn create_shader(&self, stage: &Finalized) -> Result<Counts, st::Error> {
        let code = stage.ir().main();
        let count = |wanted: fn(Op) -> bool| code.body().iter().filter(|&&value| wanted(code.op(value))).count();
        Ok(Counts { loads: count(|op| matches!(op, Op::LoadMemory(_))), discards: count(|op| op == Op::Discard) })
    }
}

const SHADERS: [(Stage, &str); 2] = [
    (Stage::Vertex, "#version 330\n in vec4 at; void main() { gl_Position = at; }"),
    (Stage::Fragment, "#version 330\n uniform vec4 tint; out vec4 colour; void main() { colour = tint; }"),
];

/// Returns a line for each stage of two variants.
fn run() -> anyhow::Result<Vec<String>> {
    // What the application does.
    let mut gl = Context::new(Target::named("core").expect("a built-in target"));
    let program = gl.create_program();
    for (stage, text) in SHADERS {
        let shader = gl.create_shader(stage);
        gl.shader_source(shader, text)?;
        gl.compile_shader(shader)?;
        gl.attach_shader(program, shader)?;
    }
    gl.link_program(program)?;
    anyhow::ensure!(gl.program(program)?.is_linked(), "{}", gl.program(program)?.info_log());
    gl.use_program(program)?;
    let tint = gl.executable(program)?.linked().resources.location(Interface::Uniform, "tint");
    gl.set_uniform(program, tint.map_or(-1, |location| location as i32), 4, &[1.0_f32, 0.5, 0.0, 1.0])?;

    // What the driver does: finalize once a link, and at each draw pick a variant and upload what changed.
    let mut variants = Variants::of(gl.executable(program)?.linked(), Counter)?;
    let (mut lines, mut key) = (Vec::new(), Key::default());
    for alpha_test in [Comparison::Always, Comparison::Greater] {
        key.alpha_test = alpha_test;
        lines.push(format!("upload bytes {:?}", gl.take_changes(program)?.bytes));
        for (stage, Counts { loads, discards }) in variants.get(&key)?.stages() {
            lines.push(format!("{}: {loads} loads, {discards} discards", stage.stage()));
        }
    }
    Ok(lines)
}

fn main() -> anyhow::Result<()> {
    run().map(|lines| println!("{}", lines.join("\n")))
}

#[test]
fn the_alpha_test_adds_a_discard() {
    let (vertex, plain, tested) =
        ("vertex: 0 loads, 0 discards", "fragment: 1 loads, 0 discards", "fragment: 2 loads, 1 discards");
    assert_eq!(run().unwrap(), ["upload bytes 0..16", vertex, plain, "upload bytes 0..0", vertex, tested]);
}
