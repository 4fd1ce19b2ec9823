//! Summarises which slots and features the code uses, from derefs and lowered intrinsics alike.

use crate::Stage;
use crate::nir::io::{Address, IoLayout};
use crate::nir::opt::liveness;
use crate::nir::{
    AccessKinds, Barrier, Builtin, Contract, Function, Info, Io, Kind, Lowered, Mode, Modes, Op, PassResult,
    Properties, Sampling, Shader, SlotUse, Space, TexOp, TexSources, Uses, Value, Variable,
};

/// Recomputes [`Shader::info`]. A dynamic index marks all of its variable, and only lanes that are needed count.
///
/// All is reset but the sizes of the distance arrays and the need for sample shading, which the source decides.
pub fn gather_info(shader: &mut Shader) -> PassResult {
    Contract::new("gather_info").needs(Properties::INLINED | Properties::NO_COPIES).run(shader, |shader| {
        shader.note_sample_shading();
        let Info { input_distances, output_distances, uses, .. } = shader.info;
        let mut info = Info { input_distances, output_distances, uses: uses & Uses::SAMPLE_SHADING, ..Info::default() };
        let function = shader.main();
        // Lowering has already narrowed each load to the lanes that are needed.
        let is_lowered = shader.lowered.contains(Lowered::of(AccessKinds::LOAD_STORE, Modes::IO));
        let live = if is_lowered { function.value_table(u8::MAX) } else { liveness(function) };
        for &value in function.body().iter().filter(|&&value| live[value] != 0) {
            info.note_kind(function.ty(value).kind);
            if !matches!(function.op(value), Op::Alu(_) | Op::Swizzle(_) | Op::Vector | Op::Phi) {
                info.note_slots(shader.io_layout(), function, value, live[value]);
                info.note_features(shader, function, value);
            }
        }
        // An operand that stands in no body is a constant or undefined, and few functions have a wide one.
        if !is_lowered || function.shared_kinds().any(|kind| kind.bits() == 64) {
            for &value in function.body().iter().filter(|&&value| live[value] != 0) {
                for &operand in function.operands(value) {
                    info.note_kind(function.ty(operand).kind);
                }
            }
        }
        for table in [&mut info.inputs, &mut info.outputs, &mut info.outputs_read] {
            table.sort_unstable_by_key(|entry| (entry.slot, entry.index));
        }
        info.system_values.sort_unstable();
        info.system_values.dedup();
        shader.info = info;
        Ok(false)
    })
}

impl Shader {
    /// Notes whether the source asks for sample shading. It does so by a declaration, even one that is never read.
    pub(crate) fn note_sample_shading(&mut self) {
        let asks = |variable: &Variable| {
            variable.mode == Mode::Input && variable.qualifiers.sampling == Sampling::Sample
                || variable.builtin.is_some_and(is_per_sample)
        };
        if self.stage == Stage::Fragment && self.variables.iter().any(|(_, variable)| asks(variable)) {
            self.info.uses |= Uses::SAMPLE_SHADING;
        }
    }
}

fn is_per_sample(builtin: Builtin) -> bool {
    matches!(builtin, Builtin::SampleID | Builtin::SamplePosition)
}

fn mark(table: &mut Vec<SlotUse>, io: Io, lanes: u8, per_vertex: bool) {
    let Io { index, interpolation, sampling, .. } = io;
    let lane_words = 1 + usize::from(io.scalar.is_64_bit());
    for slot in (0..io.slots.into()).map(|offset| io.slot.advanced(offset)) {
        let position = table.iter().position(|entry| (entry.slot, entry.index) == (slot, index)).unwrap_or_else(|| {
            table.push(SlotUse {
                slot,
                index,
                scalars: [None; 4],
                per_vertex,
                indirect: false,
                interpolation,
                sampling,
            });
            table.len() - 1
        });
        table[position].indirect |= io.slots > 1;
        for (word, scalar) in table[position].scalars.iter_mut().skip(io.component.into()).enumerate() {
            if lanes >> (word / lane_words) & 1 != 0 {
                *scalar = Some(io.scalar);
            }
        }
    }
}

impl Info {
    fn note_slots(&mut self, layout: IoLayout<'_>, function: &Function, value: Value, live_lanes: u8) {
        let op = function.op(value);
        let operands = function.operands(value).len();
        let loaded = function.ty(value).full_mask();
        match op {
            Op::LoadInput(io) => mark(&mut self.inputs, io, loaded, operands > 1),
            Op::InterpolateInput(_, io) => mark(&mut self.inputs, io, loaded, false),
            Op::LoadOutput(io) => mark(&mut self.outputs_read, io, loaded, operands > 1),
            Op::StoreOutput(mask, io) => mark(&mut self.outputs, io, mask, operands > 2),
            _ => {
                if let Some(address) = layout.accessed(function, value) {
                    self.note_deref(layout, op, &address, live_lanes);
                }
            }
        }
    }

    fn note_deref(&mut self, layout: IoLayout<'_>, op: Op, address: &Address, live_lanes: u8) {
        let variable = &layout.variables[address.variable];
        let (table, mask) = match op {
            Op::Store(mask) => (&mut self.outputs, mask),
            _ if variable.mode == Mode::Output => (&mut self.outputs_read, live_lanes),
            _ => (&mut self.inputs, live_lanes),
        };
        let pieces: Vec<_> = if address.dynamic.is_empty() || variable.has_uneven_slots(layout.types) {
            address.reachable_words().into_iter().flat_map(|word| layout.pieces(address, word, mask)).collect()
        } else {
            layout.dynamic_pieces(address, mask).into_vec()
        };
        for piece in pieces {
            mark(table, piece.io, (1 << piece.lanes) - 1, address.vertex.is_some());
        }
    }

    fn note_features(&mut self, shader: &Shader, function: &Function, value: Value) {
        let op = function.op(value);
        let mode = || function.deref_mode(function.operand(value, 0));
        match op {
            Op::SystemValue(builtin) => self.system_values.push(builtin),
            Op::DerefVar(id, _) if shader.variables[id].mode == Mode::SystemValue => {
                self.system_values.extend(shader.variables[id].builtin);
            }
            Op::EmitVertex(stream) => self.streams |= 1u8.unbounded_shl(stream.into()),
            _ => {}
        }
        let writes_if = |writes: bool| if writes { Uses::WRITES_MEMORY } else { Uses::empty() };
        self.uses |= match op {
            Op::Discard | Op::Demote => Uses::DISCARD,
            Op::SystemValue(builtin) if is_per_sample(builtin) => Uses::SAMPLE_SHADING,
            Op::LoadInput(io) if io.sampling == Sampling::Sample => Uses::SAMPLE_SHADING,
            Op::Derivative(..) => Uses::DERIVATIVES,
            Op::Tex(tex) => {
                let has_level = tex.sources.intersects(TexSources::LOD | TexSources::DDX);
                let computes_level = tex.op == TexOp::QueryLod || tex.op == TexOp::Sample && !has_level;
                if computes_level && shader.stage == Stage::Fragment {
                    Uses::TEXTURES | Uses::DERIVATIVES
                } else {
                    Uses::TEXTURES
                }
            }
            Op::Image(_) => Uses::IMAGES | writes_if(op.has_effects()),
            Op::Counter(_) => writes_if(op.has_effects()),
            Op::Store(_) | Op::Atomic(_) => writes_if(mode() == Some(Mode::Ssbo)),
            Op::StoreMemory(_, memory) | Op::MemoryAtomic(_, memory) => writes_if(memory.space != Space::Shared),
            Op::Barrier(Barrier::Control) => Uses::CONTROL_BARRIER,
            Op::EndPrimitive(_) => Uses::END_PRIMITIVE,
            _ => Uses::empty(),
        };
    }

    fn note_kind(&mut self, kind: Kind) {
        match kind {
            Kind::Float64 => self.uses |= Uses::FLOAT64,
            Kind::Int64 => self.uses |= Uses::INT64,
            _ => {}
        }
    }
}
