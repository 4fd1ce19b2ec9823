//! Loads inputs and stores outputs, a whole vector at a time.
//!
//! The IR accesses the components of each varying that was packed into a slot. Here one load serves all that read a
//! vector, and the stores to one wait until their block ends, or something could see them.

use spirv::{Capability, GlslStd450Op as Glsl, Op as Spv, StorageClass};

use super::code::Translator;
use super::declared::{IoComponent, IoVector, PendingStore};
use super::error::not_finalized;
use super::lanes::{Lane, Lanes};
use super::types::words_in;
use super::writer::{Id, Words};
use crate::nir::{Builtin, InterpolateAt, Interpolation, Io, Kind, Mode, Op, Scalar, Value, ValueType};
use crate::st::Error;

impl IoVector {
    fn value_type(&self) -> ValueType {
        ValueType::new(self.scalar.kind(), self.lanes)
    }
}

impl Translator<'_> {
    /// The word that is `skipped` after an access's first, unless it has no variable.
    fn component(&self, mode: Mode, io: Io, skipped: u8) -> Option<IoComponent> {
        self.io_components.get(&(mode, io.slot, io.index, io.component + skipped)).copied()
    }

    fn vertex(&mut self, vector: IoVector, operand: Option<&Value>) -> Option<Id> {
        operand.filter(|_| vector.per_vertex).map(|&vertex| self.id(vertex))
    }

    /// A pointer to a vector or to one of its lanes, and the type that it points to.
    fn io_pointer(&mut self, vector: IoVector, vertex: Option<Id>, lane: Option<u32>) -> (Id, Id) {
        let constants = vector.element.into_iter().chain(lane);
        let indices: Words = vertex.into_iter().chain(constants.map(|index| self.w.uint(index))).collect();
        let ty = self.w.stored_vector_type(vector.scalar, if lane.is_some() { 1 } else { vector.lanes });
        (self.w.access(vector.class, ty, vector.variable, &indices), ty)
    }

    pub fn load_io(&mut self, io: Io, load: Value) -> Result<Lanes, Error> {
        let (op, ty) = (self.f.op(load), self.f.ty(load));
        if io.slots > 1 {
            return Err(not_finalized(op));
        }
        let mode = if matches!(op, Op::LoadOutput(_)) { Mode::Output } else { Mode::Input };
        let width = words_in(ty.kind);
        // Words of another kind than the IR wants are converted as words, and then joined.
        let word_kind = if width == 1 && ty.kind != Kind::Bool { ty.kind } else { Kind::Int32 };
        let mut words = Lanes::new();
        let mut loaded: Option<(IoVector, Id)> = None;
        for skipped in 0..ty.lanes * width {
            let Some(IoComponent { vector, lane }) = self.component(mode, io, skipped) else {
                words.push(Lane::Undefined);
                continue;
            };
            let source = match loaded {
                Some((known, source)) if known == vector => source,
                _ => self.read(vector, io, load, word_kind),
            };
            loaded = Some((vector, source));
            words.push(Lane::Of { source, lanes: vector.lanes, lane });
        }
        Ok(self.w.join_words(ty.kind, word_kind, &words))
    }

    /// Loads or interpolates a whole vector, as lanes of `kind`.
    fn read(&mut self, vector: IoVector, io: Io, load: Value, kind: Kind) -> Id {
        let vertex = self.vertex(vector, self.f.operands(load).get(1));
        let (pointer, stored) = self.io_pointer(vector, vertex, None);
        let varies = vector.scalar == Scalar::Float && io.interpolation != Some(Interpolation::Flat);
        let loaded = match self.f.op(load) {
            Op::InterpolateInput(at, _) if varies => {
                let op = match at {
                    InterpolateAt::Centroid => Glsl::InterpolateAtCentroid,
                    InterpolateAt::Sample => Glsl::InterpolateAtSample,
                    InterpolateAt::Offset => Glsl::InterpolateAtOffset,
                };
                self.w.require(Capability::InterpolationFunction);
                let mut operands = self.operands(load);
                operands[0] = pointer;
                if at == InterpolateAt::Sample {
                    // SPIRV-Cross does not convert it, and GLSL takes only an `int`.
                    let signed = self.w.stored_type(Scalar::Int);
                    operands[1] = self.w.pure(Spv::Bitcast, signed, &operands[1..]);
                }
                self.w.glsl(op, stored, &operands)
            }
            _ if vector.class == StorageClass::Input => self.w.pure(Spv::Load, stored, &[pointer]),
            _ => self.w.op(Spv::Load, stored, &[pointer]),
        };
        let held = self.w.value_type(ValueType::new(kind, vector.lanes));
        self.w.bitcast(loaded, stored, held)
    }

    pub fn store_output(&mut self, io: Io, mask: u8, store: Value) -> Result<(), Error> {
        if io.slots > 1 {
            return Err(not_finalized(self.f.op(store)));
        }
        let value = self.f.operand(store, 0);
        let ty = self.f.ty(value);
        for lane in (0..ty.lanes).filter(|lane| mask >> lane & 1 != 0) {
            let first = lane * words_in(ty.kind);
            let Some(IoComponent { vector, .. }) = self.component(Mode::Output, io, first) else { continue };
            let mut source = self.lane(value, lane);
            if io.slot.builtin() == Some(Builtin::FragDepth) {
                source = self.clamp_depth(source);
            }
            for (skipped, word) in (first..).zip(self.w.split_words(ty.kind, vector.scalar.kind(), source)) {
                if let Some(IoComponent { vector, lane }) = self.component(Mode::Output, io, skipped) {
                    let vertex = self.vertex(vector, self.f.operands(store).get(2));
                    self.pending_store(vector, vertex).lanes[usize::from(lane)] = Some(word);
                }
            }
        }
        Ok(())
    }

    /// OpenGL clamps a fragment's depth between 0 and 1. In Vulkan, one outside that range is undefined.
    fn clamp_depth(&mut self, depth: Lane) -> Lane {
        let ty = self.w.value_type(ValueType::FLOAT);
        let [zero, one] = [0.0, 1.0].map(|bound| Lane::Constant(Kind::Float32.float_bits(bound)));
        let operands = [depth, zero, one].map(|lane| self.w.gather(Kind::Float32, &[lane]));
        Lane::scalar(self.w.glsl(Glsl::FClamp, ty, &operands))
    }

    fn pending_store(&mut self, vector: IoVector, vertex: Option<Id>) -> &mut PendingStore {
        // Two indices may name one vertex, so the stores must keep their order.
        if self.pending_stores.iter().any(|store| store.vector == vector && store.vertex != vertex) {
            self.flush_outputs();
        }
        let position = self.pending_stores.iter().position(|store| store.vector == vector).unwrap_or_else(|| {
            self.pending_stores.push(PendingStore { vector, vertex, lanes: [None; 4] });
            self.pending_stores.len() - 1
        });
        &mut self.pending_stores[position]
    }

    /// Writes the stores that have waited.
    pub fn flush_outputs(&mut self) {
        for PendingStore { vector, vertex, lanes } in std::mem::take(&mut self.pending_stores) {
            let lanes = &lanes[..vector.lanes.into()];
            if (0..).zip(lanes).all(|(position, lane)| lane.is_some() || vector.used >> position & 1 == 0) {
                let whole: Lanes = lanes.iter().map(|lane| lane.unwrap_or(Lane::Undefined)).collect();
                self.write(vector, vertex, None, &whole);
                continue;
            }
            // The other lanes are stored elsewhere, and in a control shader perhaps by another invocation.
            for (position, lane) in (0..).zip(lanes) {
                if let Some(lane) = *lane {
                    self.write(vector, vertex, Some(position), &[lane]);
                }
            }
        }
    }

    fn write(&mut self, vector: IoVector, vertex: Option<Id>, lane: Option<u32>, lanes: &[Lane]) {
        let ty = vector.value_type().with_lanes(lanes.len() as u8);
        let value = self.w.gather(ty.kind, lanes);
        let (pointer, stored) = self.io_pointer(vector, vertex, lane);
        let held = self.w.value_type(ty);
        let value = self.w.bitcast(value, held, stored);
        self.w.void(Spv::Store, &[pointer, value]);
    }
}
