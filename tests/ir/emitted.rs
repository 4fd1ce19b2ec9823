//! What the GLSL back end writes does what its source does.

use glslink::st::Key;
use glslink::{Stage, glsl};

use crate::meaning::{behaviour, check};
use crate::{Linked, generated, link, seeds};

fn translated(original: &Linked, version: &str, minify: bool) -> Result<Vec<(Stage, String)>, glsl::Error> {
    let mut options = glsl::Options::new(version.parse().unwrap());
    options.minify = minify;
    let translation = glsl::translate(&original.program, &Key::default(), &options)?;
    Ok(translation.shaders.into_iter().map(|shader| (shader.stage, shader.text)).collect())
}

#[test]
fn emitted_glsl_keeps_the_outputs() {
    let mut compared = 0;
    for seed in seeds() {
        let (original, source) = generated(seed);
        let stages = translated(&original, if seed % 2 == 0 { "330" } else { "460" }, seed % 3 == 0).unwrap();
        let text: String = stages.iter().map(|(_, text)| text.as_str()).collect();
        let result = link(&stages).and_then(|again| check(&behaviour(&original.merged), &again.merged));
        compared += result.unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{source}\n{text}"));
    }
    assert!(compared > 30 * seeds().count());
}

#[test]
fn any_depth_of_nesting_is_written_in_proportion() {
    let size = |arms: usize| {
        let arm = |number| format!("if (texture(t, vec2({number})).x > 0.5) c = texture(t, vec2({number}, 1)); else ");
        let chain: String = (0..arms).map(arm).collect();
        let source = format!("#version 330\nuniform sampler2D t; out vec4 c; void main() {{ {chain} discard; }}");
        let original = link(&[(Stage::Fragment, source)]).unwrap();
        let small_stack = std::thread::Builder::new().stack_size(256 << 10);
        let written = small_stack.spawn(move || translated(&original, "330", false).unwrap());
        written.unwrap().join().unwrap()[0].1.len()
    };
    assert!(size(3000) < 11 * size(300));
}
