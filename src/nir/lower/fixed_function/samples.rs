//! What multisampling, or the lack of it, changes in a fragment shader.

use super::inputs::change_inputs;
use super::{VEC4, contract};
use crate::Stage;
use crate::nir::{Builtin, InterpolateAt, Interpolation, Io, Op, PassResult, Rewrite, Sampling, Shader, Uses};

/// Runs the shader for each sample, and interpolates every input there.
pub fn lower_sample_shading(shader: &mut Shader) -> PassResult {
    let changed = change_inputs("lower_sample_shading", shader, |io| {
        let interpolated = io.scalar.is_float() && io.interpolation != Some(Interpolation::Flat);
        (interpolated && io.sampling != Sampling::Sample).then_some(Io { sampling: Sampling::Sample, ..io })
    })?;
    // A shader without such inputs still sees the difference, in `gl_FragCoord` and `gl_SampleMaskIn`.
    if shader.stage == Stage::Fragment {
        shader.info.uses |= Uses::SAMPLE_SHADING;
    }
    Ok(changed)
}

/// Does what OpenGL does without multisampling: `gl_SampleMask` has no effect, and every sample is at the centre.
pub fn lower_single_sampled(shader: &mut Shader) -> PassResult {
    contract("lower_single_sampled").run(shader, |shader| {
        let mut moved = false;
        let removed = shader.functions[0].rewrite(|function, value| match function.op(value) {
            Op::StoreOutput(_, io) if io.slot.builtin() == Some(Builtin::SampleMask) => Rewrite::Remove,
            Op::InterpolateInput(InterpolateAt::Sample, io) => {
                let centre = function.float_of(VEC4.with_lanes(2), 0.0);
                function.set_op(value, Op::InterpolateInput(InterpolateAt::Offset, io));
                function.operands_mut(value)[1] = centre;
                moved = true;
                Rewrite::Keep
            }
            _ => Rewrite::Keep,
        });
        Ok(removed || moved)
    })
}
