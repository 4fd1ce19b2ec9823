//! Compiles, links and finalizes any program, and emits its SPIR-V and GLSL. The IR is validated after each pass.
#![no_main]

#[path = "../../src/conformance/case.rs"]
mod case;
mod words;

use glslink::st::{Key, LowerIo, Variants};
use glslink::target::{Api, Version};
use glslink::{Linting, Preamble, Target, glsl, spirv};

const VOCABULARY: &str = concat!(
    include_str!("../../tests/glsl/compile/builtins.test"),
    include_str!("../../tests/glsl/compile/declarations.test"),
    include_str!("../../tests/glsl/link/resources.test"),
    include_str!("../../tests/glsl/link/varyings.test"),
);

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    words::mutate(data, size, max_size, seed, VOCABULARY)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let case = case::Case::shader_test("input", text);
    let (target, mut preamble) = (Target::generous(case.api.unwrap_or(Api::Compatibility)), Preamble::default());
    preamble.lints = Linting::Thorough;
    preamble.version = case.version;
    let compile = |(stage, source): &(_, _)| glslink::compile(*stage, source, &target, &preamble);
    let shaders: Vec<_> = case.shaders.iter().map(compile).collect();
    let outcome = glslink::link(&shaders.iter().collect::<Vec<_>>(), &target, &case.options);
    outcome.diagnostics.iter().for_each(|found| drop(found.to_string()));
    let Some(program) = outcome.program else { return };
    if let Ok(mut variants) = Variants::of(&program, spirv::Backend::new(LowerIo::Finalize)) {
        drop(variants.get(&Key::default()));
    }
    for version in [Version::desktop(460), Version::es(300)] {
        drop(glsl::translate(&program, &Key::default(), &glsl::Options::new(version)));
    }
});
