//! Brings a program's IR to what a version of GLSL can say.
//!
//! IO, samplers and images are lowered as for any driver, so the passes of a [`Key`] apply as they are. Uniforms and
//! blocks stay variables, and so do the IO variables, for their names and qualifiers.

mod integers;
mod noperspective;
mod textures;
mod unused;

pub use textures::flattened;
pub use unused::initial_scalars;

use super::dialect::is_native;
use crate::Stage;
use crate::frontend::language as feature;
use crate::linker::LinkedProgram;
use crate::nir::lower::{self, Indirect, TexOptions};
use crate::nir::{
    AccessKinds, Alu, Builtin, Contents, Lowered, Mode, Modes, Op, PassError, PassResult, Properties, Rewrite, Scalar,
    Shader, SlotUse, opt,
};
use crate::st::{self, Key, generated, variant};
use crate::target::Version;

pub fn lower_program(program: &LinkedProgram, key: &Key, version: Version) -> Result<Vec<Shader>, PassError> {
    let mut stages = Vec::with_capacity(program.stages.len());
    for stage in &program.stages {
        stages.push(lower_accesses(stage.shader.clone())?);
    }
    if key.generate_stages && program.stage(Stage::Compute).is_none() {
        stages = generated::complete_shaders(stages, key)?;
    }
    let rasterized = stages.iter().map(|shader| shader.stage).filter(|&stage| stage < Stage::Fragment).max();
    for position in 0..stages.len() {
        let (earlier, later) = stages.split_at_mut(position);
        let shader = &mut later[0];
        let mut changed = apply_key(shader, key, version, rasterized)?;
        if let Some(producer) = earlier.last() {
            changed |= lower::lower_unwritten_inputs(shader, &supplied_inputs(producer, shader, key, version))?;
        }
        if changed {
            opt::optimize(shader)?;
        }
        lower::gather_info(shader)?;
    }
    if version.es
        && let [.., producer, last] = &mut stages[..]
    {
        noperspective::lower_noperspective(producer, last)?;
    }
    for shader in &mut stages {
        lower_for_version(shader, version)?;
    }
    unused::declare_unused(program, &mut stages);
    Ok(stages)
}

fn lower_accesses(mut shader: Shader) -> Result<Shader, PassError> {
    if !shader.properties.contains(Properties::NO_COPIES) {
        lower::lower_all_copies(&mut shader)?;
    }
    let is_lowered = |shader: &Shader, modes| shader.lowered.contains(Lowered::of(AccessKinds::LOAD_STORE, modes));
    if !is_lowered(&shader, Modes::SYSTEM_VALUE) {
        shader.note_sample_shading();
        // Without a local size, the global invocation id stays a value of its own.
        let local_size = shader.layout.local_size.take();
        lower::lower_system_values(&mut shader)?;
        shader.layout.local_size = local_size;
    }
    if !is_lowered(&shader, Modes::IO) {
        lower::lower_io_passes(&mut shader)?;
    }
    lower::lower_samplers_as_deref(&mut shader)?;
    lower::lower_samplers(&mut shader)?;
    lower::lower_images(&mut shader)?;
    Ok(shader)
}

fn apply_key(shader: &mut Shader, key: &Key, version: Version, rasterized: Option<Stage>) -> PassResult {
    let options = st::Options {
        indirect: Indirect::SLOTS | forbidden_choices(shader, version),
        tex: TexOptions { rectangles: version.es, ..TexOptions::default() },
        has_depth_modes: version.compatibility,
        ..st::Options::default()
    };
    let mut changed = variant::lower_for_driver(shader, key, &options)?;
    if shader.stage == Stage::Fragment {
        changed |= lower_fragment(shader, key, version, &options)?;
        if rasterized.is_none_or(|stage| stage == Stage::Vertex) {
            changed |= variant::lower_primitive_id(shader, key)?;
        }
    } else if Some(shader.stage) == rasterized && shader.stage != Stage::TessControl {
        changed |= variant::lower_last_vertex_stage(shader, key, &options)?;
    }
    Ok(changed)
}

/// The samplers and images that cannot be chosen at run time. Of the others, only plain arrays keep their index.
fn forbidden_choices(shader: &Shader, version: Version) -> Indirect {
    let types = &shader.types;
    let has_nested = |kind: Contents| {
        shader.variables.of_mode(Mode::Uniform).any(|(_, uniform)| {
            let element = types.as_array(uniform.ty).map_or(uniform.ty, |(element, _)| element);
            types.contains(element, kind) && types.contains(element, Contents::STRUCT | Contents::ARRAY)
        })
    };
    let is_old = !is_native(version, feature::GPU_SHADER5);
    let mut forbidden = Indirect::empty();
    forbidden.set(Indirect::SAMPLERS, is_old || has_nested(Contents::SAMPLER));
    forbidden.set(Indirect::IMAGES, is_old || version.es || has_nested(Contents::IMAGE));
    forbidden
}

/// The device already has OpenGL's window coordinates. So they are transformed only for a flip, and on ES, which
/// cannot state another origin or centre.
fn lower_fragment(shader: &mut Shader, key: &Key, version: Version, options: &st::Options) -> PassResult {
    let has_conventions = shader.layout.origin_upper_left || shader.layout.pixel_center_integer;
    let reads_position = shader.info.system_values.contains(&Builtin::FragCoord);
    let transforms = key.flip || version.es && has_conventions && reads_position;
    if transforms {
        mirror_point_coordinate(shader);
    } else {
        shader.properties |= Properties::WPOS_TRANSFORMED;
    }
    let changed = variant::lower_fragment(shader, key, options)?;
    if transforms || !reads_position {
        shader.layout.origin_upper_left = false;
        shader.layout.pixel_center_integer = false;
    }
    Ok(changed)
}

/// The window transform expects a point's coordinate to grow with the rows, and OpenGL's runs against them.
fn mirror_point_coordinate(shader: &mut Shader) {
    shader.functions[0].rewrite(|function, value| {
        if function.op(value) != Op::SystemValue(Builtin::PointCoord) {
            return Rewrite::Keep;
        }
        let coordinate = function.emit_copy_of(value);
        let x = function.lane(coordinate, 0);
        let operands = [function.float(1.0), function.lane(coordinate, 1)];
        let y = function.alu(Alu::FSub, &operands);
        Rewrite::Replace(function.vector(&[x, y]))
    });
}

/// Whether the stages pass colours and texture coordinates through the compatibility profile's own variables.
pub fn keeps_legacy_varyings(key: &Key, version: Version) -> bool {
    // A fragment shader cannot read those from the back, or at a sample.
    version.compatibility && !key.two_sided_color && !key.sample_shading
}

pub fn is_legacy_varying(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(
        builtin,
        FrontColor | FrontSecondaryColor | BackColor | BackSecondaryColor | TexCoord | FogFragCoord | ClipVertex
    )
}

/// What a stage may read: the outputs of the one before, and the built-ins that the device sees to.
fn supplied_inputs(producer: &Shader, consumer: &Shader, key: &Key, version: Version) -> Vec<SlotUse> {
    let is_native = |builtin| keeps_legacy_varyings(key, version) || !is_legacy_varying(builtin);
    let built_in = consumer.info.inputs.iter().filter(|input| input.slot.builtin().is_some_and(is_native));
    let whole = built_in.map(|&input| SlotUse { scalars: [Some(Scalar::Float); 4], ..input });
    producer.info.outputs.iter().copied().chain(whole).collect()
}

fn lower_for_version(shader: &mut Shader, version: Version) -> Result<(), PassError> {
    let mut blocks = Modes::empty();
    blocks.set(Modes::UBO, !is_native(version, feature::GPU_SHADER5));
    blocks.set(Modes::SSBO, !is_native(version, feature::GPU_SHADER5) || version.es);

    let mut changed = lower::lower_deref_phis(shader, Modes::all())?;
    changed |= lower::lower_indirect_blocks(shader, blocks)?;
    if version.es {
        changed |= textures::lower_to_two_dimensions(shader)?;
    }
    if !version.at_least(400, 310) {
        changed |= integers::lower_integer_functions(shader)?;
    }
    // The whole optimiser would merge loads again.
    if changed {
        opt::simplify(shader)?;
    }
    if opt::dce(shader)? || changed {
        lower::gather_info(shader)?;
    }
    Ok(())
}
