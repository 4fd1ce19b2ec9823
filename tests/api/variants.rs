//! Finalizing, variants and the SPIR-V back end, as a driver uses them.

use std::cell::Cell;
use std::sync::Arc;

use glslink::linker::{Interface, LinkOptions, LinkedProgram};
use glslink::nir::lower::Comparison;
use glslink::nir::{Mode, Modes, Shader, State, StateValue, Uses};
use glslink::spirv::{Backend, BindingKind};
use glslink::st::{self, Driver, Finalized, FixedState, IrDriver, Key, LowerIo, Options, Variants};
use glslink::{Preamble, Source, Stage, Target};

const VERTEX: &str = "#version 130\nin vec4 position; uniform mat4 model; out vec4 tint;
    void main() { gl_Position = gl_ProjectionMatrix * model * position; tint = position; }";
const FRAGMENT: &str = "#version 130\nin vec4 tint; uniform sampler2D maps[2]; out vec4 color[2];
    void main() { color[0] = tint; color[1] = texture(maps[1], gl_FragCoord.xy); }";

fn link(sources: &[(Stage, &str)], lower_io: LowerIo) -> LinkedProgram {
    let (target, mut options) = (Target::named("compat").unwrap(), LinkOptions::default());
    options.lower_io = lower_io == LowerIo::Linker;
    let compile =
        |&(stage, text): &(Stage, &str)| glslink::compile(stage, &Source::new("", text), &target, &Preamble::default());
    let compiled: Vec<_> = sources.iter().map(compile).collect();
    let outcome = glslink::link(&compiled.iter().collect::<Vec<_>>(), &target, &options);
    outcome.program.unwrap_or_else(|| panic!("{:?}", outcome.diagnostics))
}

fn program(lower_io: LowerIo) -> LinkedProgram {
    link(&[(Stage::Vertex, VERTEX), (Stage::Fragment, FRAGMENT)], lower_io)
}

fn options(lower_io: LowerIo) -> Options {
    let mut options = Options::default();
    options.lower_io = lower_io;
    options
}

#[test]
fn the_resource_list_names_an_output_that_the_finalized_code_has_no_variable_for() {
    for lower_io in [LowerIo::Linker, LowerIo::Finalize, LowerIo::Driver] {
        let program = program(lower_io);
        assert_eq!(program.resources[Interface::ProgramOutput][0].name, "color[0]");
        let variants = Variants::of(&program, IrDriver::new(options(lower_io))).unwrap();
        for ir in variants.stages().iter().map(Finalized::ir) {
            assert!(ir.variables.iter().all(|(_, variable)| !Modes::IO.has(variable.mode)), "{lower_io:?}\n{ir}");
            let mut derefs = ir.main().body().iter().filter_map(|&value| ir.main().deref_mode(value));
            assert!(derefs.all(|mode| mode == Mode::Local), "{lower_io:?}\n{ir}");
        }
        let outputs = variants.stages()[1].outputs();
        assert_eq!((outputs.slots(), outputs.components()), (2, 8));
    }
}

#[test]
fn depth_clip_control_leaves_the_position_alone() {
    let arithmetic = |backend| {
        let program =
            link(&[(Stage::Vertex, "#version 130\nin vec4 p; void main() { gl_Position = p; }")], LowerIo::Finalize);
        Variants::of(&program, backend).unwrap().get(&Key::default()).unwrap().stages()[0]
            .0
            .ir()
            .to_string()
            .contains("fadd")
    };
    assert!(arithmetic(Backend::default()));
    assert!(!arithmetic(Backend::default().with_depth_clip_control()));
}

/// Counts the shaders that it is asked for, and does nothing in its hook.
struct Counting<'a>(&'a Cell<u32>, LowerIo);

impl Driver for Counting<'_> {
    type Shader = ();

    fn options(&self) -> Options {
        options(self.1)
    }

    fn finalize(&self, _: &mut Shader) -> Result<(), st::Error> {
        Ok(())
    }

    fn create_shader(&self, _: &Finalized) -> Result<(), st::Error> {
        self.0.update(|count| count + 1);
        Ok(())
    }
}

#[test]
fn a_variant_is_built_once_and_lists_the_state_that_it_needs() {
    let (created, mut key) = (Cell::new(0), Key::default());
    let mut variants = Variants::of(&program(LowerIo::Finalize), Counting(&created, LowerIo::Finalize)).unwrap();
    let plain = variants.get(&key).unwrap();
    (key.alpha_test, key.flip) = (Comparison::Greater, true);
    let tested = variants.get(&key).unwrap();
    assert!(Arc::ptr_eq(&plain, &variants.get(&Key::default()).unwrap()));
    assert_eq!(created.get(), 4);
    let (plain, tested) = (plain.stages()[1].0.ir(), tested.stages()[1].0.ir());
    assert_eq!((&plain.state[..], plain.info.uses.contains(Uses::DISCARD)), (&[][..], false));
    assert_eq!(tested.state, [State::WindowTransform.into(), State::AlphaReference.into()]);
    assert!(tested.info.uses.contains(Uses::DISCARD));
}

#[test]
fn a_driver_that_promises_to_lower_io_must() {
    let created = Cell::new(0);
    let refused = Variants::of(&program(LowerIo::Driver), Counting(&created, LowerIo::Driver));
    assert!(matches!(refused, Err(st::Error::Driver(_))));
}

#[test]
fn drawing_pixels_gets_a_vertex_stage_and_a_sampler() {
    let program = link(&[(Stage::Fragment, "void main() { gl_FragColor = gl_Color; }")], LowerIo::Finalize);
    let mut key = Key::default();
    (key.generate_stages, key.draw_pixels) = (true, Some(Default::default()));
    let variant = Variants::of(&program, Backend::default()).unwrap().get(&key).unwrap();
    let [(_, vertex), (_, fragment)] = variant.stages() else { panic!("expected two stages") };
    assert_eq!(fragment.map.bindings[0].name, "gl_Pixels");
    assert_eq!(fragment.map.inputs[0].name, "gl_TexCoord");
    assert!(vertex.map.outputs.contains(&fragment.map.inputs[0]), "{:?}", vertex.map);
}

#[test]
fn modules_keep_names_and_map_their_bindings_apart() {
    let program = program(LowerIo::Finalize);
    let variant = Variants::of(&program, Backend::default()).unwrap().get(&Key::default()).unwrap();
    let [(_, vertex), (_, fragment)] = variant.stages() else { panic!("expected two stages") };
    for (module, name) in [(vertex, "model"), (vertex, "position"), (fragment, "maps"), (fragment, "color")] {
        assert!(String::from_utf8_lossy(&module.bytes()).contains(name), "{name}");
    }
    let model =
        &program.resources[Interface::Uniform][program.resources.index_of(Interface::Uniform, "model").unwrap()];
    assert_eq!((vertex.map.uniforms[0].name.as_str(), Some(vertex.map.uniforms[0].offset)), ("model", model.offset));
    assert_eq!(vertex.map.state, [0, 1, 2, 3].map(|column| StateValue::new(State::Projection, 0, column)));
    let maps = &fragment.map.bindings[0];
    assert_eq!((maps.kind, maps.count), (BindingKind::Sampler, 2));
    assert!(vertex.map.bindings.iter().all(|other| other.binding != maps.binding));
}

#[test]
fn matrices_and_products_are_derived_from_the_state_that_is_set() {
    let mut state = FixedState::default();
    let columns = [[0.0, 2.0, 0.0, 0.0], [-4.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [8.0, 0.0, 0.0, 1.0]];
    state.set_matrix(State::ModelView, 0, columns);
    let column = |matrix, column| state.get(StateValue::new(matrix, 0, column));
    assert_eq!(column(State::ModelViewProjection, 3), columns[3]);
    assert_eq!(column(State::ModelViewTranspose, 0), [0.0, -4.0, 0.0, 8.0]);
    assert_eq!(column(State::ModelViewInverse, 3), [0.0, 2.0, 0.0, 1.0]);
    assert_eq!(column(State::NormalMatrix, 0)[..3], [0.0, 0.5, 0.0]);
    assert_eq!(column(State::FrontDiffuseProduct, 0), [0.8, 0.8, 0.8, 1.0]);
}

#[test]
fn only_the_last_stage_before_the_rasterizer_captures() {
    let vertex = "#version 440\nlayout(xfb_offset = 0) out float early; void main() { early = 1.0; }";
    let geometry = "#version 440\nlayout(points) in; layout(points, max_vertices = 1) out;
        layout(xfb_offset = 0) out float late; void main() { late = 2.0; EmitVertex(); }";
    let first = link(&[(Stage::Vertex, vertex)], LowerIo::Finalize);
    let second = link(&[(Stage::Vertex, vertex), (Stage::Geometry, geometry)], LowerIo::Finalize);
    let captures = |shaders: &[&Shader]| {
        let mut variants = Variants::new(shaders.iter().copied().cloned(), IrDriver::default()).unwrap();
        let variant = variants.get(&Key::default()).unwrap();
        variant.stages().iter().map(|(stage, ())| stage.ir().xfb.outputs.len()).collect::<Vec<_>>()
    };
    assert_eq!(captures(&[&first.stages[0].shader]), [1]);
    assert_eq!(captures(&[&first.stages[0].shader, &second.stages[1].shader]), [0, 1]);
}

#[test]
fn a_sampler_array_is_split_only_when_its_elements_need_different_code() {
    let fragment = "#version 400\nuniform sampler2D maps[2]; uniform int which; out vec4 color;
        void main() { color = texture(maps[which], gl_FragCoord.xy); }";
    let program = link(&[(Stage::Fragment, fragment)], LowerIo::Finalize);
    let mut variants = Variants::of(&program, IrDriver::default()).unwrap();
    let lookups = |yuv| {
        let mut key = Key::default();
        key.textures_mut(Stage::Fragment).yuv = yuv;
        variants.get(&key).unwrap().stages()[0].0.ir().to_string().matches("= tex(").count()
    };
    assert_eq!([0b00, 0b01, 0b10, 0b11].map(lookups), [1, 2, 2, 1]);
}
