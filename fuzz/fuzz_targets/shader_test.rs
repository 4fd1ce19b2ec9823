//! Splits any bytes into the sections of a case, each of which must know its line.
#![no_main]

#[path = "../../src/conformance/case.rs"]
mod case;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for (stage, source) in case::Case::shader_test("input", &text).shaders {
        assert!(source.first_line() as usize <= text.lines().count() + 1);
        let target = glslink::implied_target(&source, &Default::default());
        glslink::preprocess(stage, &source, &target, &Default::default());
    }
});
