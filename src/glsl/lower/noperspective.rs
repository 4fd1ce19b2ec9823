//! GLSL ES has no `noperspective`. But a smooth varying is divided by w, interpolated on the screen, and multiplied by
//! w again. So the producer multiplies by w, and the fragment shader divides, and only the interpolation is left.

use crate::Stage;
use crate::nir::lower::{self, VEC4, float_io, with_final_value};
use crate::nir::{
    Alu, Builtin, Contract, Interpolation, Io, Op, PassResult, Rewrite, Sampling, Shader, Slot, SlotUse, Type, opt,
};

/// Lowers the slots that it can. The others keep their qualifier, which the version then refuses.
pub fn lower_noperspective(producer: &mut Shader, fragment: &mut Shader) -> PassResult {
    let inputs = fragment.info.inputs.iter().filter(|input| can_lower(input, producer, fragment));
    let inputs: Vec<SlotUse> = inputs.copied().collect();
    let slots: Vec<Slot> = inputs.iter().map(|input| input.slot).collect();
    if fragment.stage != Stage::Fragment || slots.is_empty() {
        return Ok(false);
    }
    Contract::new("lower_noperspective").run(producer, |producer| {
        multiply_outputs(producer, &inputs);
        Ok(true)
    })?;
    Contract::new("lower_noperspective").run(fragment, |fragment| Ok(divide_inputs(fragment, &slots)))?;
    for shader in [producer, fragment] {
        opt::optimize(shader)?;
        lower::gather_info(shader)?;
    }
    Ok(true)
}

/// `gl_FragCoord` gives w only at the pixel's centre, and feedback must capture the value as it was written.
fn can_lower(input: &SlotUse, producer: &Shader, fragment: &Shader) -> bool {
    input.interpolation == Some(Interpolation::NoPerspective)
        && input.sampling == Sampling::Center
        && !fragment.main().has(|op| matches!(op, Op::InterpolateInput(_, io) if io.slot == input.slot))
        && producer.xfb.outputs.iter().all(|captured| captured.slot != input.slot)
}

fn multiply_outputs(producer: &mut Shader, inputs: &[SlotUse]) {
    let first_new_id = producer.main().id_bound();
    let position = producer.functions[0].add_local("", Type::VEC4);
    let is_position = |io: Io| io.slot.builtin() == Some(Builtin::Position);
    with_final_value(producer, is_position, |function, _, value| {
        let deref = function.deref_local(position);
        function.store(deref, value);
    });
    for input in inputs {
        let slot = input.slot;
        with_final_value(
            producer,
            |io| io.slot == slot,
            |function, _, value| {
                let deref = function.deref_local(position);
                let position = function.load(deref);
                let w = function.swizzle(position, &[3; 4]);
                let scaled = function.alu(Alu::FMul, &[value, w]);
                let used = function.truncate(scaled, 8 - input.mask().leading_zeros() as u8);
                let offset = function.uint(0);
                function.emit_void(Op::StoreOutput(input.mask(), float_io(slot)), &[used, offset]);
            },
        );
    }
    producer.functions[0].rewrite(|function, value| match function.op(value) {
        Op::StoreOutput(_, io) if value.index() < first_new_id && inputs.iter().any(|it| it.slot == io.slot) => {
            Rewrite::Remove
        }
        _ => Rewrite::Keep,
    });
}

fn divide_inputs(fragment: &mut Shader, slots: &[Slot]) -> bool {
    fragment.functions[0].rewrite(|function, value| match function.op(value) {
        Op::LoadInput(io) if slots.contains(&io.slot) => {
            let smooth = function.emit_copy_of(value);
            function.set_op(smooth, Op::LoadInput(Io { interpolation: Some(Interpolation::Smooth), ..io }));
            let coordinate = function.emit(Op::SystemValue(Builtin::FragCoord), VEC4, &[]);
            let reciprocal = function.swizzle(coordinate, &[3; 4][..function.ty(value).lanes.into()]);
            Rewrite::Replace(function.alu(Alu::FMul, &[smooth, reciprocal]))
        }
        _ => Rewrite::Keep,
    })
}
