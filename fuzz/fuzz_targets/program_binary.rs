//! Loads any program binary. The checksum is made right, to get past it.
#![no_main]

use glslink::Target;
use glslink::st::Context;
use glslink::target::Api;

const RELEASED: &[u8] = include_bytes!("../../tests/fixtures/program-0.1.0.bin");
/// The signature and version, and then the checksum.
const HEADER: (usize, usize) = (12, 32);

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Some(body) = file.get(HEADER.0 + HEADER.1..) else { return };
    let mut context = Context::new(Target::generous(Api::Compatibility));
    let program = context.create_program();
    let sealed = [&RELEASED[..HEADER.0], blake3::hash(body).as_bytes(), body].concat();
    context.load_program_binary(program, &sealed).expect("a bad binary fails the link, not the call");
});
