//! Whatever bytes read as IR must print, be written back, and stay valid through passes. The checksum is made right.
#![no_main]

mod passes;

use glslink::nir::Shader;

const VERSION_1: &[u8] = include_bytes!("../../tests/ir/fixtures/version-1.irb");
const VERSION_2: &[u8] = include_bytes!("../../tests/ir/fixtures/version-2.irb");
/// The signature and version, and then the checksum.
const HEADER: (usize, usize) = (12, 8);

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Some((header, payload)) = file.split_at_checked(HEADER.0 + HEADER.1) else { return };
    let released = if header[8] == 1 { VERSION_1 } else { VERSION_2 };
    let sealed = [&released[..HEADER.0], &blake3::hash(payload).as_bytes()[..HEADER.1], payload].concat();
    assert!(file != released || sealed == released, "the header has changed");
    if let Ok(shader) = Shader::from_bytes(&sealed) {
        assert_eq!(Shader::from_bytes(&shader.to_bytes()).expect("written IR reads").to_string(), shader.to_string());
        passes::run(header.last_chunk().expect("a checksum"), vec![shader]);
    }
});
