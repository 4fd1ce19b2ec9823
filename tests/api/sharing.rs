//! Share groups, compiling in the background, and what a driver keeps for each program.

use std::rc::Rc;
use std::sync::Arc;

use glslink::linker::Interface;
use glslink::st::{Context, Draw, GlError, Object, ProgramCache};
use glslink::{Stage, Target};
use pretty_assertions::assert_eq;

use crate::support::{attach, context};

const FRAGMENT: &str = "#version 430
    layout(location = 0) uniform int n[3]; uniform Block { int i; }; out float o;
    layout(location = 3) uniform sampler2D plane; layout(location = 4, binding = 1) uniform samplerCube cube;
    subroutine float F(); subroutine uniform F f;
    layout(index = 0) subroutine(F) float zero() { return 0.0; }
    layout(index = 1) subroutine(F) float one() { return 1.0; }
    void main() { o = n[i] * f() + texture(plane, vec2(0)).x + texture(cube, vec3(1)).x; }";

/// Two contexts of one group, and a program that is current in both.
fn two_contexts() -> (Context, Context, u32) {
    let mut first = context("core");
    let program = attach(&mut first, &[(Stage::Fragment, FRAGMENT)]);
    first.link_program(program).unwrap();
    first.use_program(program).unwrap();
    let mut second = Context::in_group(Target::named("core").unwrap(), first.share_group());
    second.use_program(program).unwrap();
    (first, second, program)
}

fn numbers(gl: &Context, program: u32) -> [i32; 3] {
    [0, 1, 2].map(|location| gl.uniform(program, location).unwrap()[0])
}

#[test]
fn a_context_can_move_to_another_thread_and_be_read_from_several() {
    let (first, second, program) = two_contexts();
    let read = std::thread::scope(|scope| {
        [scope.spawn(|| numbers(&first, program)), scope.spawn(move || numbers(&second, program))]
            .map(|it| it.join().unwrap())
    });
    assert_eq!(read, [[0; 3]; 2]);
}

#[test]
fn values_arrive_with_a_flush_and_undo_no_other_contexts() {
    let (mut first, mut second, program) = two_contexts();
    second.take_changes(program).unwrap();
    first.set_uniform(program, 1, 1, &[5]).unwrap();
    second.synchronize();
    assert_eq!(numbers(&second, program), [0, 0, 0]);
    first.flush();
    second.synchronize();
    assert_eq!((numbers(&second, program), second.take_changes(program).unwrap().bytes), ([0, 5, 0], 16..20));

    first.set_uniform(program, 0, 1, &[1]).unwrap();
    first.set_uniform(program, 2, 1, &[3]).unwrap();
    second.set_uniform(program, 1, 1, &[2]).unwrap();
    second.flush();
    first.flush();
    second.synchronize();
    let third = Context::in_group(Target::named("core").unwrap(), first.share_group());
    assert_eq!([&first, &second, &third].map(|gl| numbers(gl, program)), [[1, 2, 3]; 3]);
}

#[test]
fn units_and_bindings_are_shared_and_subroutines_are_not() {
    let (mut first, mut second, program) = two_contexts();
    assert_eq!(second.check_draw(Draw::Triangles), Ok(()));
    first.set_subroutines(Stage::Fragment, &[1]).unwrap();
    first.set_uniform(program, 3, 1, &[1]).unwrap();
    first.set_block_binding(program, Interface::UniformBlock, 0, 7).unwrap();
    first.set_label(Object::Program(program), b"sky").unwrap();
    drop(first);
    second.synchronize();
    assert_eq!(second.subroutine(Stage::Fragment, 0), Ok(0));
    assert_eq!(second.executable(program).unwrap().binding(Interface::UniformBlock, 0), Some(7));
    assert_eq!(second.label(Object::Program(program)), Ok(&b"sky"[..]));
    assert!(second.check_draw(Draw::Triangles).unwrap_err().contains("texture unit 1"));
}

#[test]
fn a_deleted_program_lasts_until_no_context_uses_it() {
    let (mut first, second, program) = two_contexts();
    let shader = first.program(program).unwrap().attached_shaders()[0];
    first.delete_shader(shader).unwrap();
    first.delete_program(program).unwrap();
    first.use_program(0).unwrap();
    assert!(first.program(program).unwrap().is_delete_pending());
    drop(second);
    first.synchronize();
    assert_eq!([first.program(program).err(), first.shader(shader).err()], [Some(GlError::InvalidValue); 2]);
}

#[test]
fn a_link_in_one_context_reaches_the_other_unless_it_fails() {
    let (mut first, mut second, program) = two_contexts();
    let code = |gl: &Context| gl.stage_executable(Stage::Fragment).unwrap().linked().clone();
    let old = code(&second);
    second.set_uniform(program, 0, 1, &[9]).unwrap();
    first.link_program(program).unwrap();
    assert!(Arc::ptr_eq(&code(&second), &old));
    // The value belongs to the code that is gone.
    second.flush();
    first.synchronize();
    assert!(Arc::ptr_eq(&code(&second), &code(&first)) && !Arc::ptr_eq(&code(&second), &old));
    assert_eq!([numbers(&first, program), numbers(&second, program)], [[0; 3]; 2]);

    let uncompiled = first.create_shader(Stage::Vertex);
    first.attach_shader(program, uncompiled).unwrap();
    first.link_program(program).unwrap();
    second.synchronize();
    assert!(!second.program(program).unwrap().is_linked() && Arc::ptr_eq(&code(&second), &code(&first)));
}

#[test]
fn feedback_in_one_context_stops_a_link_in_another() {
    let (mut first, mut second, _) = two_contexts();
    let text = "#version 440\nlayout(xfb_offset = 0) out float v; void main() { v = 1.0; }";
    let program = first.create_shader_program(Stage::Vertex, text).unwrap();
    let binary = first.program_binary(program).unwrap();
    first.use_program(program).unwrap();
    first.begin_feedback().unwrap();
    assert_eq!(
        [second.link_program(program), second.load_program_binary(program, &binary)],
        [Err(GlError::InvalidOperation); 2]
    );
    drop(first);
    assert_eq!(second.load_program_binary(program, &binary), Ok(()));
}

#[test]
fn a_link_in_the_background_reads_the_state_of_its_call() {
    let mut gl = context("core");
    gl.set_compiler_threads(2);
    let mut programs = Vec::new();
    for _ in 0..8 {
        let program = attach(&mut gl, &[(Stage::Fragment, FRAGMENT)]);
        let shader = gl.program(program).unwrap().attached_shaders()[0];
        gl.link_program(program).unwrap();
        gl.shader_source(shader, "not a shader").unwrap();
        gl.compile_shader(shader).unwrap();
        programs.push((program, shader));
    }
    for (program, shader) in programs {
        let program = gl.program(program).unwrap();
        assert!(program.is_linked() && program.is_complete() && !gl.shader(shader).unwrap().is_compiled());
    }
}

#[test]
fn a_program_cache_keeps_the_living_and_drops_the_dead() {
    let mut gl = context("core");
    let mut cache = ProgramCache::default();
    let counted = Rc::new(());
    let mut draw = |gl: &mut Context, program: u32| {
        gl.use_program(program).unwrap();
        cache.get_or_insert_with(gl, Stage::Fragment, |_| (program, counted.clone())).0
    };
    let create = |gl: &mut Context| gl.create_shader_program(Stage::Fragment, "void main() {}").unwrap();
    let kept = create(&mut gl);
    for _ in 0..100 {
        let passing = create(&mut gl);
        assert_eq!([draw(&mut gl, passing), draw(&mut gl, kept)], [passing, kept]);
        gl.delete_program(passing).unwrap();
    }
    assert!(Rc::strong_count(&counted) < 20);
    assert_eq!(cache.get_or_insert_with(&gl, Stage::Vertex, |_| unreachable!()).0, kept);
}
