//! What happens to colours as they leave a stage.

use super::{contract, stores, with_final_value};
use crate::Stage;
use crate::nir::lower::load_state;
use crate::nir::{Alu, Builtin, Io, Op, PassResult, Rewrite, Scalar, Shader, Slot, State, Uses};

/// How a value is compared with a reference, in the order of OpenGL's and Vulkan's enumerants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// Nothing passes.
    Never,
    /// `<`
    Less,
    /// `==`
    Equal,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `!=`
    NotEqual,
    /// `>=`
    GreaterEqual,
    /// Everything passes.
    #[default]
    Always,
}

/// Discards the fragments whose first colour's final alpha fails against [`State::AlphaReference`].
pub fn lower_alpha_test(shader: &mut Shader, comparison: Comparison) -> PassResult {
    contract("lower_alpha_test").run(shader, |shader| {
        let integer = stores(shader, |io| is_first_color(io) && io.scalar != Scalar::Float);
        if shader.stage != Stage::Fragment || comparison == Comparison::Always || integer {
            return Ok(false);
        }
        with_final_value(shader, is_first_color, |function, state, color| {
            let reference = load_state(function, state, State::AlphaReference);
            let (alpha, reference) = (function.lane(color, 3), function.lane(reference, 0));
            let passes = match comparison {
                Comparison::Never | Comparison::Always => function.bool(comparison == Comparison::Always),
                Comparison::Less => function.alu(Alu::FLt, &[alpha, reference]),
                Comparison::Equal => function.alu(Alu::FEq, &[alpha, reference]),
                Comparison::LessEqual => function.alu(Alu::FGe, &[reference, alpha]),
                Comparison::Greater => function.alu(Alu::FLt, &[reference, alpha]),
                Comparison::NotEqual => function.alu(Alu::FNe, &[alpha, reference]),
                Comparison::GreaterEqual => function.alu(Alu::FGe, &[alpha, reference]),
            };
            // The opposite operator would let NaN through.
            let fails = function.alu(Alu::Not, &[passes]);
            function.if_then(fails, |function| _ = function.emit_void(Op::Discard, &[]));
        });
        shader.info.uses |= Uses::DISCARD;
        Ok(true)
    })
}

/// Clamps the floating-point colours that a stage writes between 0 and 1.
pub fn lower_clamp_color_outputs(shader: &mut Shader) -> PassResult {
    contract("lower_clamp_color_outputs").run(shader, |shader| {
        use Builtin::*;
        let fragment = shader.stage == Stage::Fragment;
        let is_color = |io: Io| match io.slot.builtin() {
            Some(FrontColor | FrontSecondaryColor | BackColor | BackSecondaryColor) => true,
            Some(FragColor | FragData | SecondaryFragColor | SecondaryFragData) | None => fragment,
            Some(_) => false,
        };
        Ok(shader.functions[0].rewrite(|function, value| {
            if matches!(function.op(value), Op::StoreOutput(_, io) if io.scalar == Scalar::Float && is_color(io)) {
                let clamped = function.alu(Alu::FSat, &[function.operand(value, 0)]);
                function.operands_mut(value)[0] = clamped;
            }
            Rewrite::Keep
        }))
    })
}

/// Writes `gl_FragColor` to each of the first `buffers` draw buffers.
pub fn lower_fragcolor(shader: &mut Shader, buffers: u8) -> PassResult {
    contract("lower_fragcolor").run(shader, |shader| {
        Ok(shader.functions[0].rewrite(|function, value| match function.op(value) {
            Op::StoreOutput(mask, io) if io.slot.builtin() == Some(Builtin::FragColor) => {
                for buffer in 0..buffers {
                    let copy = function.emit_copy_of(value);
                    function.set_op(copy, Op::StoreOutput(mask, Io { slot: Slot::Generic(buffer.into()), ..io }));
                }
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        }))
    })
}

pub(super) fn is_first_color(io: Io) -> bool {
    io.index == 0 && matches!(io.slot, Slot::Generic(0) | Slot::Builtin(Builtin::FragColor | Builtin::FragData, 0))
}
