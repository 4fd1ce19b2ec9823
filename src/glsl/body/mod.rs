//! Writes `main`: SSA form back as nested expressions and structured statements.
//!
//! ```text
//! loop                                     float sum = 0.0;
//!   %i = phi 0, %next                      for (int i = 0; i < count; i++) {
//!   %sum = phi 0.0, %added          =>         sum += weights[i] * scale;
//!   if ige %i, %count  break               }
//!   ...
//! ```
//!
//! Three analyses come first. `shape` gives each phi a variable, `schedule` decides which values need one, and `signs`
//! chooses between `int` and `uint`. One forward walk then builds each value's text from that of its operands, and
//! `lines` lays the statements out. Nothing recurses, so any depth of nesting can be written.

mod arithmetic;
mod control;
mod forms;
mod lines;
mod memory;
mod schedule;
mod shape;
mod signs;
mod subgroup;
mod textures;
mod values;
mod writer;

use self::schedule::Placement;
use self::writer::Writer;
use super::interface::Globals;
use super::unit::Unit;
use crate::nir::{Op, Value};

/// The statements of `main`.
pub fn write(unit: &mut Unit, globals: &Globals) -> String {
    let function = unit.shader.main();
    let mut writer = Writer::new(unit, globals);
    writer.declare_locals();
    writer.force_sample_shading();
    for &value in function.body() {
        let op = function.op(value);
        if op.is_marker() || op.is_jump() {
            writer.control(value, op);
        } else if writer.schedule[value] != Placement::Skipped {
            instruction(&mut writer, value, op);
        }
    }
    lines::lay_out(writer.lines)
}

fn instruction(writer: &mut Writer, value: Value, op: Op) {
    let function = writer.function;
    match op {
        Op::Phi => writer.phi(value),
        Op::Swizzle(lanes) => writer.swizzle(value, &lanes[..function.ty(value).lanes.into()]),
        Op::Vector => writer.vector(value),
        Op::Alu(alu) => writer.arithmetic(value, alu),
        Op::Tex(tex) => writer.texture(value, tex),
        Op::Image(image) => writer.image(value, image),
        _ if op.deref_type().is_some() => writer.deref(value, op),
        _ => writer.access(value, op),
    }
}
