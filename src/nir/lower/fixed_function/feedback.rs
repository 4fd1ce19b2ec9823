//! Keeps transform feedback as OpenGL has it, whatever else happens to the outputs.

use indexmap::IndexSet;

use super::{contract, float_io, store_output};
use crate::Stage;
use crate::nir::{Builtin, Function, Io, Op, PassResult, Rewrite, Shader, Slot, XfbOutput};

/// The generic slot after all that are written or captured.
fn free_slot(shader: &Shader) -> Slot {
    let written = shader.info.outputs.iter().map(|output| output.slot);
    let captured = shader.xfb.outputs.iter().map(|output| output.slot);
    let last = written.chain(captured).filter(|slot| matches!(slot, Slot::Generic(_))).max();
    last.map_or(Slot::Generic(0), |last| last.advanced(1))
}

/// Makes transform feedback capture copies of the position, the point size and the distances, in new generic slots,
/// so that it sees them as the shader wrote them whatever the other passes do for the rasterizer.
pub fn lower_captured_builtins(shader: &mut Shader) -> PassResult {
    contract("lower_captured_builtins").run(shader, |shader| {
        use Builtin::{ClipDistance, PointSize, Position};
        let captured = shader.xfb.outputs.iter().map(|output| output.slot);
        let originals: IndexSet<Slot> =
            captured.filter(|slot| matches!(slot.builtin(), Some(Position | PointSize | ClipDistance))).collect();
        if originals.is_empty() {
            return Ok(false);
        }
        let free = free_slot(shader);
        let copy_of = |slot| originals.get_index_of(&slot).map(|position| free.advanced(position as u32));
        shader.xfb.move_outputs(|slot, component| (copy_of(slot).unwrap_or(slot), component));
        shader.functions[0].rewrite(|function, value| {
            if let Op::StoreOutput(mask, io) = function.op(value)
                && let Some(slot) = copy_of(io.slot)
            {
                let copy = function.emit_copy_of(value);
                function.set_op(copy, Op::StoreOutput(mask, Io { slot, ..io }));
            }
            Rewrite::Keep
        });
        Ok(true)
    })
}

/// Writes a zero to each feedback buffer that captures only unwritten outputs.
///
/// Their values are undefined, but the buffer must still advance and fill up. A back end that finds its buffers
/// through the outputs would leave it out.
pub fn lower_unwritten_captures(shader: &mut Shader) -> PassResult {
    contract("lower_unwritten_captures").run(shader, |shader| {
        let mut changed = false;
        while let Some(position) = unwritten_buffer(shader) {
            // A built-in would mean something to the rasterizer.
            if shader.xfb.outputs[position].slot.builtin().is_some() {
                shader.xfb.outputs[position].slot = free_slot(shader);
            }
            let output = shader.xfb.outputs[position];
            write_zero(shader, output);
            changed = true;
        }
        Ok(changed)
    })
}

/// The position of the first capture of a buffer that gets vertices, but no stored component.
fn unwritten_buffer(shader: &Shader) -> Option<usize> {
    if shader.xfb.outputs.is_empty() {
        return None;
    }
    let main = shader.main();
    let mut written = IndexSet::new();
    let mut streams = IndexSet::new();
    if shader.stage != Stage::Geometry {
        streams.insert(0);
    }
    for &value in main.body() {
        match main.op(value) {
            Op::StoreOutput(mask, io) => {
                // A dynamic index may reach any of its slots.
                for offset in 0..io.slots {
                    let store = Op::StoreOutput(mask, Io { slot: io.slot.advanced(offset.into()), ..io });
                    written.extend(shader.xfb.captured(store).map(|output| output.buffer));
                }
            }
            Op::EmitVertex(stream) => _ = streams.insert(stream),
            _ => {}
        }
    }
    let lacks_store = |output: &XfbOutput| streams.contains(&output.stream) && !written.contains(&output.buffer);
    shader.xfb.outputs.iter().position(|output| output.count > 0 && lacks_store(output))
}

/// Stores zero in the first component of a capture, for each vertex of its stream.
fn write_zero(shader: &mut Shader, output: XfbOutput) {
    let store = |function: &mut Function| {
        let zero = function.float(0.0);
        store_output(function, Io { component: output.component, index: output.stream, ..float_io(output.slot) }, zero);
    };
    let main = &mut shader.functions[0];
    if shader.stage != Stage::Geometry {
        store(main);
        return;
    }
    main.rewrite(|function, value| {
        if function.op(value) == Op::EmitVertex(output.stream) {
            store(function);
        }
        Rewrite::Keep
    });
}
