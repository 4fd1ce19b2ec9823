//! The text and binary forms give back the shader that they were given, and refuse damage.

use glslink::nir::{PassError, ReadError, Shader};
use glslink::{passes, st};
use pretty_assertions::assert_eq;

use crate::world::Random;
use crate::{file_cases, generated, seeds};

/// Shaders at every point of the pipeline.
fn samples() -> impl Iterator<Item = Shader> {
    let programs = seeds().take(30).flat_map(|seed| {
        let program = generated(seed).0;
        let finalize = |shader: &Shader| st::finalize(shader.clone(), &st::IrDriver::default()).unwrap().ir().clone();
        let finalized = program.linked.iter().map(finalize).collect();
        [program.merged, program.linked, finalized].concat()
    });
    programs.chain(file_cases().into_iter().flat_map(|(stages, _)| stages))
}

#[test]
fn every_form_round_trips() {
    for shader in samples() {
        let (text, bytes) = (shader.to_string(), shader.to_bytes());
        let parsed: Shader = text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
        let read = Shader::from_bytes(&bytes).unwrap();
        for copy in [&parsed, &read, &shader.clone()] {
            assert_eq!(copy.to_string(), text);
            assert_eq!((copy.lowered, copy.properties, &copy.info), (shader.lowered, shader.properties, &shader.info));
        }
        assert!(read.to_bytes() == bytes);
    }
}

#[test]
fn the_files_of_the_first_release_still_open() {
    let from_text: Shader = include_str!("fixtures/version-1.ir").parse().unwrap();
    let from_bytes = Shader::from_bytes(include_bytes!("fixtures/version-1.irb")).unwrap();
    assert_eq!(from_bytes.to_string(), from_text.to_string());
}

/// These two name every opcode, built-in, state, format and flag, so no number in the schema can change unnoticed.
#[test]
fn each_version_opens_whole() {
    let version_1 = (&include_bytes!("fixtures/version-1-whole.irb")[..], include_str!("fixtures/version-1-whole.ir"));
    let version_2 = (&include_bytes!("fixtures/version-2.irb")[..], include_str!("fixtures/version-2.ir"));
    for (version, (bytes, text)) in [(1, version_1), (2, version_2)] {
        assert_eq!(bytes[8], version);
        let text = text.replace("\r\n", "\n");
        assert_eq!(Shader::from_bytes(bytes).unwrap().to_string(), text);
        assert_eq!(text.parse::<Shader>().unwrap().to_string(), text);
    }
}

#[test]
fn the_latest_version_is_written_as_its_fixture_has_it() {
    let bytes = include_bytes!("fixtures/version-2.irb");
    assert!(Shader::from_bytes(bytes).unwrap().to_bytes() == bytes);
}

fn seal(bytes: &mut [u8]) {
    let checksum = blake3::hash(&bytes[20..]);
    bytes[12..20].copy_from_slice(&checksum.as_bytes()[..8]);
}

#[test]
fn a_first_version_file_with_any_byte_changed_under_a_right_checksum_does_not_panic() {
    let original = include_bytes!("fixtures/version-1.irb");
    let mut refused = 0;
    for position in 20..original.len() {
        let mut bytes = original.to_vec();
        bytes[position] = [0x7f, 0xff, 0][position % 3];
        seal(&mut bytes);
        refused += usize::from(Shader::from_bytes(&bytes).is_err());
    }
    assert!(refused > original.len() / 2);
}

#[test]
fn bytes_after_the_shader_are_an_error() {
    let mut bytes = [&include_bytes!("fixtures/version-2.irb")[..], &[0]].concat();
    seal(&mut bytes);
    assert_eq!(Shader::from_bytes(&bytes).err(), Some(ReadError::Damaged));
}

#[test]
fn only_the_first_version_may_have_two_resources_at_one_index() {
    let text =
        "shader vertex\nproperties (UNIFORMS_PLACED)\nuniform sampler2D @a\nuniform sampler2D @b\nfunction @main()";
    let mut shader: Shader = text.parse().unwrap();
    let samplers: Vec<u32> = shader.variables.iter().map(|(_, variable)| variable.placement.sampler).collect();
    assert_eq!(samplers, [0, 1]);
    for (_, variable) in shader.variables.iter_mut() {
        variable.placement.sampler = 0;
    }
    assert!(matches!(Shader::from_bytes(&shader.to_bytes()), Err(ReadError::Invalid(_))));
}

#[test]
fn changed_or_missing_bytes_are_an_error() {
    let bytes = include_bytes!("fixtures/version-1.irb");
    for position in 0..bytes.len() {
        let mut changed = bytes.to_vec();
        changed[position] ^= 0x10;
        assert!(Shader::from_bytes(&changed).is_err() && Shader::from_bytes(&bytes[..position]).is_err());
    }
    let later = [&bytes[..8], &[9], &bytes[9..]].concat();
    assert_eq!(Shader::from_bytes(&later).err(), Some(ReadError::Version(9)));
}

/// Whatever the validator lets in, the passes must take.
fn survives_the_passes(shader: Shader, random: &mut Random) {
    let mut stages = [shader];
    for pass in passes::ALL.iter().filter(|_| random.below(3) == 0) {
        let result = pass.run(&mut stages);
        assert!(matches!(result, Ok(_) | Err(PassError::OutOfOrder { .. } | PassError::TooLarge { .. })));
    }
    assert_eq!(glslink::nir::validate(&stages[0]), Ok(()));
}

#[test]
fn damage_under_a_right_checksum_is_an_error_or_a_valid_shader() {
    let (mut random, mut refused) = (Random(1), 0);
    for shader in file_cases().into_iter().flat_map(|(stages, _)| stages) {
        for _ in seeds().step_by(4) {
            let mut bytes = shader.to_bytes();
            let position = 20 + random.below(bytes.len() - 20);
            bytes[position] = random.pick(&[0, 1, 2, 3, 127, bytes[position].wrapping_add(1)]);
            seal(&mut bytes);
            Shader::from_bytes(&bytes).map_or_else(|_| refused += 1, |shader| survives_the_passes(shader, &mut random));
        }
    }
    assert!(refused > 100);
}

#[test]
fn edited_text_is_an_error_or_a_valid_shader() {
    let (mut random, mut refused) = (Random(2), 0);
    for text in file_cases().into_iter().flat_map(|(stages, _)| stages).map(|shader| shader.to_string()) {
        for _ in seeds().step_by(4) {
            let separator = random.pick(&[' ', '\n']);
            let mut parts: Vec<&str> = text.split_inclusive(separator).collect();
            let position = random.below(parts.len());
            parts[position] = if random.below(3) == 0 { "" } else { random.pick(&parts) };
            parts.concat().parse().map_or_else(|_| refused += 1, |shader| survives_the_passes(shader, &mut random));
        }
    }
    assert!(refused > 100);
}

#[test]
fn text_may_have_any_line_ends() {
    let text = include_str!("fixtures/version-1.ir").replace("\r\n", "\n");
    let saved = format!("\u{feff}// caf\u{e9}\n{}", text.replace("  ", "\t")).replace('\n', "\r\n");
    assert_eq!(saved.parse::<Shader>().unwrap().to_string(), text.parse::<Shader>().unwrap().to_string());
}
