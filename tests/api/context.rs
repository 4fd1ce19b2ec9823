//! What `tests/c/script.c` cannot see through OpenGL: storage, tables, binaries and the cache.

use std::path::Path;

use glslink::Stage;
use glslink::linker::Interface;
use glslink::st::{Context, DiskCache, GlError};
use glslink::target::Limit;
use pretty_assertions::assert_eq;

use crate::support::{attach, context};

const VERTEX: &str = "#version 430\nin vec4 at; out vec2 uv; void main() { gl_Position = at; uv = at.xy; }";
const FRAGMENT: &str = "#version 430\nin vec2 uv; layout(location = 0) uniform float k[2] = float[](1.0, 2.0);\n\
                        out vec4 o; void main() { o = uv.xyxy * k[0] + k[1]; }";

fn link(gl: &mut Context, fragment: &str) -> u32 {
    let program = attach(gl, &[(Stage::Vertex, VERTEX), (Stage::Fragment, fragment)]);
    gl.bind_attribute(program, "at", 5).unwrap();
    gl.link_program(program).unwrap();
    program
}

/// Checks the program of `VERTEX` and `FRAGMENT`.
fn assert_usable(gl: &Context, program: u32) {
    assert_eq!(gl.program(program).unwrap().info_log(), "");
    assert_eq!(gl.executable(program).unwrap().linked().resources.location(Interface::ProgramInput, "at"), Some(5));
    assert_eq!(gl.uniform::<f32>(program, 1), Ok(vec![2.0]));
}

#[test]
fn only_what_changes_is_dirty() {
    let mut gl = context("core");
    let program = link(&mut gl, FRAGMENT);
    assert_eq!(gl.take_changes(program).unwrap().bytes, 0..32);
    gl.set_uniform(program, 0, 1, &[1.0_f32, 3.0]).unwrap();
    assert_eq!(gl.take_changes(program).unwrap().bytes, 16..20);
    assert_eq!(gl.executable(program).unwrap().values().block[16..20], 3.0_f32.to_le_bytes());
    assert!(gl.take_changes(program).unwrap().bytes.is_empty());
}

/// Each shape is set whole and in part, plain and transposed, at a low location and at one past the table of runs.
#[test]
fn every_shape_of_uniform_reads_back() {
    let mut gl = context("core");
    for (columns, rows, first) in (1..=4).flat_map(|c| (1..=4).flat_map(move |r| [(c, r, 0), (c, r, 2000)])) {
        let (ty, scalar) = match (columns, rows) {
            (1, 1) => ("float".into(), ""),
            (1, _) => (format!("vec{rows}"), "[0]"),
            (_, 1) => continue,
            _ => (format!("mat{columns}x{rows}"), "[0][0]"),
        };
        let text = format!(
            "#version 430\nlayout(location = {first}) uniform {ty} u[3]; uniform float after; uniform int i;
             out float o; void main() {{ o = u[i]{scalar} + after; }}"
        );
        let program = gl.create_shader_program(Stage::Fragment, text).unwrap();
        let size = usize::from(columns * rows);
        let values: Vec<f32> = (1..=4 * size).map(|number| number as f32).collect();
        let element = |index: usize| values[index * size..][..size].to_vec();

        // The values past the array's end are dropped.
        gl.set_uniform_matrix(program, first + 1, [columns, rows], false, &values).unwrap();
        gl.set_uniform_matrix(program, first, [columns, rows], true, &element(3)).unwrap();
        let transposed =
            (0..size).map(|at| element(3)[at % usize::from(rows) * usize::from(columns) + at / usize::from(rows)]);
        let read = |location| gl.uniform::<f32>(program, location).unwrap();
        assert_eq!([first, first + 1, first + 2].map(read), [transposed.collect(), element(0), element(1)], "{ty}");
        let after = gl.executable(program).unwrap().uniform_location("after").unwrap();
        assert_eq!(read(after as i32), [0.0], "{ty}");

        gl.set_uniform_matrix(program, first + 1, [columns, rows], false, &values[2 * size..]).unwrap();
        assert_eq!(gl.uniform(program, first + 2), Ok(element(3)), "{ty}");
    }
}

#[test]
fn the_hash_table_of_locations_agrees_with_the_resource_list() {
    let mut gl = context("core");
    let text =
        "#version 430\nstruct S { float a[2], b; }; uniform S s[2]; uniform float grid[2][3], one; uniform int i;
                out float o; void main() { o = s[i].a[i] + s[i].b + grid[i][i] + one; }";
    let program = gl.create_shader_program(Stage::Fragment, text).unwrap();
    let executable = gl.executable(program).unwrap();
    let known = "one s[1].a s[1].a[1] s[0].b grid[1] grid[1][0] grid[0][2]".split(' ').map(|name| (name, true));
    let unknown = "one[0] s s[1] s[0].b[0] grid grid[0][3] grid[0][01] grid[2]".split(' ').map(|name| (name, false));
    for (name, exists) in known.chain(unknown) {
        let listed = executable.linked().resources.location(Interface::Uniform, name);
        assert_eq!((executable.uniform_location(name), listed.is_some()), (listed, exists), "{name}");
    }
}

#[test]
fn a_failed_relink_keeps_the_code_in_use() {
    let mut gl = context("core");
    let program = link(&mut gl, FRAGMENT);
    gl.use_program(program).unwrap();
    gl.target_mut().set_limit(Limit::FragmentUniformComponents, 1);
    gl.link_program(program).unwrap();
    assert!(gl.program(program).unwrap().info_log().contains("limit-exceeded"));
    assert_eq!(gl.executable(program).err(), Some(GlError::InvalidOperation));
    assert!(gl.stage_executable(Stage::Fragment).is_some());
}

#[test]
fn samplers_in_structures_are_indexed_by_member() {
    let mut gl = context("core");
    let fragment = "#version 430\nstruct S { sampler2D a; sampler2D b[2]; }; uniform S s[2]; uniform int i; out vec4 o;\n\
                    void main() { o = texture(s[i].a, vec2(0)) + texture(s[i].b[i], vec2(0)); }";
    let program = link(&mut gl, fragment);
    for (name, unit) in ["s[0].a", "s[1].a", "s[0].b[0]", "s[0].b[1]", "s[1].b[0]", "s[1].b[1]"].iter().zip(1..) {
        let location = gl.executable(program).unwrap().linked().resources.location(Interface::Uniform, name);
        gl.set_uniform(program, location.unwrap() as i32, 1, &[unit]).unwrap();
    }
    assert_eq!(gl.executable(program).unwrap().sampler_units(Stage::Fragment), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn an_es_pipeline_needs_interfaces_that_match_exactly() {
    let mut gl = context("es");
    let vertex = gl.create_shader_program(Stage::Vertex, "#version 310 es\nout lowp vec2 uv; void main() {}").unwrap();
    let pipeline = gl.generate_pipeline();
    gl.use_program_stages(pipeline, &[Stage::Vertex], vertex).unwrap();
    for (input, valid) in [("lowp vec2 uv", true), ("highp vec2 uv", false), ("lowp vec2 st", false)] {
        let fragment =
            gl.create_shader_program(Stage::Fragment, format!("#version 310 es\nin {input}; void main() {{}}"));
        gl.use_program_stages(pipeline, &[Stage::Fragment], fragment.unwrap()).unwrap();
        gl.validate_pipeline(pipeline).unwrap();
        assert_eq!(gl.pipeline(pipeline).unwrap().is_validated(), valid, "{input}");
    }
}

#[test]
fn a_binary_opens_here_and_on_another_target() {
    let mut gl = context("core");
    let program = link(&mut gl, FRAGMENT);
    let binary = gl.program_binary(program).unwrap();
    for mut other in [context("core"), context("compat")] {
        let copy = other.create_program();
        other.load_program_binary(copy, &binary).unwrap();
        assert_usable(&other, copy);
    }
}

/// The fixture was written by release 0.1.0. Never write it again.
#[test]
fn a_binary_of_the_first_release_opens() {
    let mut gl = context("core");
    let program = gl.create_program();
    gl.load_program_binary(program, include_bytes!("../fixtures/program-0.1.0.bin")).unwrap();
    assert_usable(&gl, program);
}

/// Its fragment shader is two source strings, and includes a named string. Never write it again.
#[test]
fn a_binary_of_version_2_opens() {
    let mut gl = context("core");
    let program = gl.create_program();
    gl.load_program_binary(program, include_bytes!("../fixtures/program-version-2.bin")).unwrap();
    assert_usable(&gl, program);
}

#[test]
fn no_damaged_binary_links() {
    let mut gl = context("core");
    let program = link(&mut gl, FRAGMENT);
    let binary = gl.program_binary(program).unwrap();
    for position in 0..binary.len() {
        let mut flipped = binary.clone();
        flipped[position] ^= 0x10;
        for damaged in [&flipped[..], &binary[..position]] {
            gl.load_program_binary(program, damaged).unwrap();
            assert!(!gl.program(program).unwrap().is_linked(), "at byte {position}");
        }
    }
}

#[test]
fn a_forged_binary_is_safe_to_use() {
    const BODY: usize = 44;
    let mut gl = context("core");
    let program = link(&mut gl, FRAGMENT);
    let binary = gl.program_binary(program).unwrap();
    let name = binary.windows(4).position(|bytes| bytes == b"k[0]").and_then(|source| {
        binary[source..].windows(5).position(|bytes| bytes == b"\x04k[0]").map(|resource| source + resource)
    });
    // The numbers after the uniform's name are its type, size, location and offset.
    for position in (name.unwrap() + 5..).take(16) {
        let mut forged = binary.clone();
        forged[position] = 0x7f;
        let checksum = blake3::hash(&forged[BODY..]);
        forged[BODY - 32..BODY].copy_from_slice(checksum.as_bytes());
        gl.load_program_binary(program, &forged).unwrap();
        let uniform = &gl.executable(program).unwrap().linked().resources[Interface::Uniform][0];
        let Some(last) = uniform.location.map(|first| first + uniform.array_size - 1) else { continue };
        assert_ne!(gl.uniform::<f32>(program, last as i32), Ok(vec![]), "at byte {position}");
    }
}

#[test]
fn a_context_links_with_its_own_options() {
    let mut gl = context("core");
    let mut instructions = |optimize, lower_io| {
        gl.set_optimize(optimize);
        gl.set_lower_io(lower_io);
        let program = link(&mut gl, &FRAGMENT.replace("k[1];", "k[1] * (k[0] - k[0] * 0.0);"));
        let code = gl.executable(program).unwrap().linked().stages[1].shader.to_string();
        assert_eq!(code.contains("load_input"), lower_io, "{code}");
        code.lines().count()
    };
    assert!(instructions(true, false) < instructions(false, false));
    assert!(instructions(true, true) > 0);
}

fn cached(folder: &Path, capacity: u64) -> Context {
    let mut gl = context("core");
    gl.set_cache(Some(DiskCache::open(folder, capacity).unwrap()));
    gl
}

/// Each file of a folder, with when it was written.
fn entries(folder: &Path) -> Vec<(std::path::PathBuf, std::time::SystemTime)> {
    let entry = |entry: std::fs::DirEntry| (entry.path(), entry.metadata().unwrap().modified().unwrap());
    let mut entries: Vec<_> = folder.read_dir().unwrap().flatten().map(entry).collect();
    entries.sort();
    entries
}

#[test]
fn a_warm_cache_is_read_and_a_damaged_one_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let link_again = || {
        let mut gl = cached(folder.path(), 1 << 20);
        let program = link(&mut gl, FRAGMENT);
        assert_usable(&gl, program);
        entries(folder.path())
    };
    let cold = link_again();
    assert_eq!((cold.len(), &link_again()), (3, &cold));
    cold.iter().for_each(|(path, _)| std::fs::write(path, [7; 64]).unwrap());
    assert!(link_again().iter().all(|(path, _)| std::fs::read(path).unwrap() != [7; 64]));
}

#[test]
fn a_hit_gives_the_same_program_even_if_its_code_is_forged() {
    let folder = tempfile::tempdir().unwrap();
    let program = || {
        let mut gl = cached(folder.path(), 1 << 20);
        let name = link(&mut gl, FRAGMENT);
        let executable = gl.executable(name).unwrap();
        assert_eq!(executable.resources().location(Interface::ProgramInput, "at"), Some(5));
        serde_json::to_string(&**executable.linked()).unwrap()
    };
    let cold = program();
    assert_eq!(program(), cold);

    // The code is at the end of the largest entry, before the checksum.
    let (path, _) = entries(folder.path()).into_iter().max_by_key(|(path, _)| path.metadata().unwrap().len()).unwrap();
    let mut entry = std::fs::read(&path).unwrap();
    entry.truncate(entry.len() - 32 - 20);
    let key = blake3::Hash::from_hex(path.file_stem().unwrap().as_encoded_bytes()).unwrap();
    entry.extend(blake3::keyed_hash(key.as_bytes(), &entry).as_bytes());
    std::fs::write(&path, &entry).unwrap();
    assert_eq!(program(), cold);
    assert_eq!(std::fs::read(&path).unwrap(), entry, "the entry was a hit");
}

#[test]
fn the_key_covers_bindings_and_the_target() {
    let folder = tempfile::tempdir().unwrap();
    let mut gl = cached(folder.path(), 1 << 20);
    let program = link(&mut gl, FRAGMENT);
    gl.bind_attribute(program, "at", 6).unwrap();
    gl.link_program(program).unwrap();
    assert_eq!(gl.executable(program).unwrap().linked().resources.location(Interface::ProgramInput, "at"), Some(6));
    gl.target_mut().set_limit(Limit::FragmentUniformComponents, 1);
    gl.link_program(program).unwrap();
    assert!(!gl.program(program).unwrap().is_linked());
}

#[test]
fn a_shared_cache_stays_small_and_spares_other_files() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    let fill = || {
        let mut gl = cached(folder.path(), 8 * 4096);
        for number in 0..20 {
            let program = link(&mut gl, &format!("{FRAGMENT}// {number}"));
            assert_usable(&gl, program);
        }
    };
    std::thread::scope(|scope| _ = [scope.spawn(fill), scope.spawn(fill)]);
    // Each writer may be one entry ahead of the other's measurement.
    assert!(entries(folder.path()).len() <= 8 + 2 + 1);
    assert_eq!(std::fs::read(folder.path().join("notes.txt")).unwrap(), b"mine");
}
