//! Analyses any shader, and asks all that an editor does at each `@`, which stands for the cursor.
#![no_main]

mod words;

use glslink::{Preamble, Source, Stage};

const VOCABULARY: &str = concat!(
    include_str!("../../tests/glsl/compile/builtins.test"),
    include_str!("../../tests/glsl/compile/declarations.test"),
);

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    words::mutate(data, size, max_size, seed, VOCABULARY)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::new("input", text.replace('@', ""));
    let preamble = Preamble::default();
    let target = glslink::implied_target(&source, &preamble);
    let (_, analysis) = glslink::analyze(Stage::Fragment, &source, &target, &preamble);
    for (index, declaration) in analysis.declarations.iter().enumerate() {
        drop(declaration.summary());
        drop(analysis.unchecked_uses(index, &[]));
    }
    for (earlier, (position, _)) in text.match_indices('@').enumerate().take(2) {
        let offset = position - earlier;
        drop(analysis.expression_at("input", offset).map(|expression| expression.summary()));
        drop(analysis.suggestions_at("input", offset));
        drop(analysis.call_at("input", offset));
    }
});
