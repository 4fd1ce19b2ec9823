//! The stages that OpenGL supplies where a program has none. They are built as lowered IR, from what the next reads.
//!
//! They do what fixed function does with lighting, fog, texturing and coordinate generation switched off.

use std::sync::Arc;

use super::{Finalized, Key};
use crate::Stage;
use crate::nir::lower::{self, VEC4, float_io, load_builtin, load_state, store_output};
use crate::nir::{
    AccessKinds, Alu, Builtin, Function, Io, Lowered, Modes, Op, PassError, Properties, Shader, Slot, SlotUse, State,
    StateValue, Value, ValueType,
};

/// Adds the missing fragment, control and vertex stages.
pub(super) fn complete(stages: &mut Vec<Finalized>, key: &Key) -> Result<(), PassError> {
    if key.draw_pixels.is_some() {
        // Pixels go straight to the rasterizer.
        stages.retain(|stage| stage.stage() >= Stage::Fragment);
    }
    let position = |stages: &[Finalized], stage| stages.iter().position(|it| it.stage() == stage);
    if position(stages, Stage::Fragment).is_none() {
        stages.push(generate(Stage::Fragment, fragment)?);
    }
    if let (None, Some(at)) = (position(stages, Stage::TessControl), position(stages, Stage::TessEvaluation)) {
        let control = generate(Stage::TessControl, |shader| control(shader, &stages[at].ir, key.patch_vertices))?;
        stages.insert(at, control);
    }
    if position(stages, Stage::Vertex).is_none() {
        let vertex = generate(Stage::Vertex, |shader| vertex(shader, &stages[0].ir.info.inputs, key))?;
        stages.insert(0, vertex);
    }
    Ok(())
}

/// The same for stages whose IO is lowered, but which are not finalized.
pub(crate) fn complete_shaders(shaders: Vec<Shader>, key: &Key) -> Result<Vec<Shader>, PassError> {
    let mut stages = shaders.into_iter().map(|shader| Finalized::new(shader, Arc::default())).collect();
    complete(&mut stages, key)?;
    Ok(stages.into_iter().map(|stage| stage.ir).collect())
}

fn generate(stage: Stage, build: impl FnOnce(&mut Shader)) -> Result<Finalized, PassError> {
    let mut shader = Shader::new(stage);
    shader.functions.push(Function::new("main"));
    shader.lowered = Lowered::of(AccessKinds::all(), !(Modes::LOCAL | Modes::GLOBAL | Modes::CONSTANT));
    shader.properties = Properties::all() - Properties::WPOS_CENTERED - Properties::WPOS_TRANSFORMED;
    build(&mut shader);
    lower::gather_info(&mut shader)?;
    Ok(Finalized::new(shader, Arc::default()))
}

fn store_builtin(function: &mut Function, builtin: Builtin, value: Value) {
    store_output(function, float_io(Slot::Builtin(builtin, 0)), value);
}

fn fragment(shader: &mut Shader) {
    let main = &mut shader.functions[0];
    let color = load_builtin(main, Builtin::FrontColor, VEC4);
    store_builtin(main, Builtin::FragColor, color);
}

/// Passes each vertex through, and writes the default levels.
fn control(shader: &mut Shader, evaluation: &Shader, vertices: u8) {
    shader.layout.vertices = Some(vertices.max(1).into());
    shader.info.input_distances = evaluation.info.input_distances;
    shader.info.output_distances = evaluation.info.input_distances;
    let main = &mut shader.functions[0];
    let (vertex, zero) = (main.emit(Op::SystemValue(Builtin::InvocationID), ValueType::INT, &[]), main.uint(0));
    for input in evaluation.info.inputs.iter().filter(|input| input.per_vertex) {
        for (component, scalar) in (0..).zip(input.scalars) {
            let Some(scalar) = scalar.filter(|scalar| !scalar.is_64_bit() || component % 2 == 0) else { continue };
            let io = Io { component, scalar, ..float_io(input.slot) };
            let value = main.emit(Op::LoadInput(io), ValueType::new(scalar.kind(), 1), &[zero, vertex]);
            main.emit_void(Op::StoreOutput(1, io), &[value, zero, vertex]);
        }
    }
    let outer = load_state(main, &mut shader.state, State::DefaultOuterLevels);
    store_builtin(main, Builtin::TessLevelOuter, outer);
    let inner = load_state(main, &mut shader.state, State::DefaultInnerLevels);
    let inner = main.truncate(inner, 2);
    store_builtin(main, Builtin::TessLevelInner, inner);
}

fn vertex(shader: &mut Shader, wanted: &[SlotUse], key: &Key) {
    use Builtin::*;
    let Shader { functions, state, .. } = shader;
    let main = &mut functions[0];
    let mut transform = |main: &mut Function, matrix: State, element: u8, attribute: Builtin| {
        let vector = load_builtin(main, attribute, VEC4);
        // No matrix applies to pixels, though the fragment shader may read them.
        if key.draw_pixels.is_some() {
            return vector;
        }
        let [x, y, z, w] = [0, 1, 2, 3].map(|lane| {
            let column = load_state(main, state, StateValue::new(matrix, element, lane));
            let factor = main.swizzle(vector, &[lane; 4]);
            main.alu(Alu::FMul, &[column, factor])
        });
        [y, z, w].into_iter().fold(x, |sum, term| main.alu(Alu::FAdd, &[sum, term]))
    };
    let position = transform(main, State::ModelViewProjection, 0, Vertex);
    store_builtin(main, Position, position);
    if key.clipping().is_some_and(|planes| planes != 0) {
        let eye = transform(main, State::ModelView, 0, Vertex);
        store_builtin(main, ClipVertex, eye);
    }
    let coordinate = key.draw_pixels.map(|_| Slot::Builtin(TexCoord, 0));
    for slot in wanted.iter().map(|input| input.slot).chain(coordinate) {
        let (value, back) = match slot {
            Slot::Builtin(FrontColor, _) => (load_builtin(main, Color, VEC4), Some(BackColor)),
            Slot::Builtin(FrontSecondaryColor, _) => {
                (load_builtin(main, SecondaryColor, VEC4), Some(BackSecondaryColor))
            }
            Slot::Builtin(FogFragCoord, _) => (load_builtin(main, FogCoord, ValueType::FLOAT), None),
            Slot::Builtin(TexCoord, unit @ 0..8) => {
                let attribute = Builtin::ALL[MultiTexCoord0 as usize + usize::from(unit)];
                (transform(main, State::TextureMatrix, unit, attribute), None)
            }
            _ => continue,
        };
        store_output(main, float_io(slot), value);
        back.filter(|_| key.two_sided_color).into_iter().for_each(|back| store_builtin(main, back, value));
    }
}
