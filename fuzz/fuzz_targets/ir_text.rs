//! Whatever text parses as IR must print as text that parses to the same.
#![no_main]

use glslink::nir::Shader;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(shader) = text.parse::<Shader>() {
        let printed = shader.to_string();
        assert_eq!(printed.parse::<Shader>().expect("printed IR parses").to_string(), printed);
    }
});
