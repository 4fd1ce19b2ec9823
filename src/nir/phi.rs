//! Builds, reads and changes phis. Only this file knows that their operands are `[edge, value, edge, value, ...]`.

use smallvec::SmallVec;

use super::{Function, Op, Value, ValueType};

/// An edge, and the value that a phi takes when control arrives along it.
pub(crate) type PhiSource = (Value, Value);

/// An owned list of a phi's sources, for use while the function changes.
pub(crate) type PhiSources = SmallVec<[PhiSource; 8]>;

#[inline(always)]
fn operands_of(sources: impl IntoIterator<Item = PhiSource>) -> SmallVec<[Value; 16]> {
    let mut operands = SmallVec::new();
    for (edge, value) in sources {
        operands.push(edge);
        operands.push(value);
    }
    operands
}

impl Function {
    /// A phi's edges, each with its value.
    pub fn phi_sources(&self, phi: Value) -> impl Iterator<Item = (Value, Value)> {
        self.operands(phi).chunks_exact(2).map(|source| (source[0], source[1]))
    }

    #[inline]
    pub(crate) fn is_phi(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Phi)
    }

    /// All the phis of the body, in order.
    pub(crate) fn phis(&self) -> impl Iterator<Item = Value> {
        self.body.iter().copied().filter(|&value| self.is_phi(value))
    }

    /// The phis with which `instructions` starts.
    #[inline]
    pub(crate) fn leading_phis<'a>(&self, instructions: &'a [Value]) -> &'a [Value] {
        let count = instructions.iter().take_while(|&&value| self.is_phi(value)).count();
        &instructions[..count]
    }

    /// The number of a phi's edges.
    pub(crate) fn phi_source_count(&self, phi: Value) -> usize {
        self.operands(phi).len() / 2
    }

    /// Whether each of a phi's edges has a value. Only IR that is not yet validated can fail this.
    pub(crate) fn phi_is_paired(&self, phi: Value) -> bool {
        self.operands(phi).len().is_multiple_of(2)
    }

    /// A phi's value on an edge, if it has that edge.
    #[inline]
    pub(crate) fn phi_source(&self, phi: Value, edge: Value) -> Option<Value> {
        self.phi_sources(phi).find(|&(own_edge, _)| own_edge == edge).map(|(_, value)| value)
    }

    /// Changes a phi's value on one of its edges.
    pub(crate) fn set_phi_source(&mut self, phi: Value, edge: Value, value: Value) {
        let source = self.operands_mut(phi).chunks_exact_mut(2).find(|source| source[0] == edge);
        source.expect("an edge of this phi")[1] = value;
    }

    /// The same by the source's position in [`Self::phi_sources`], which needs no search.
    pub(crate) fn set_nth_phi_source(&mut self, phi: Value, position: usize, value: Value) {
        self.operands_mut(phi)[2 * position + 1] = value;
    }

    /// Replaces all of a phi's sources.
    #[inline]
    pub(crate) fn set_phi_sources(&mut self, phi: Value, sources: impl IntoIterator<Item = PhiSource>) {
        self.set_operands(phi, &operands_of(sources));
    }

    /// Appends a phi. One whose sources come later, as in a loop, can start with none.
    #[inline]
    pub(crate) fn emit_phi(&mut self, ty: ValueType, sources: impl IntoIterator<Item = PhiSource>) -> Value {
        self.emit(Op::Phi, ty, &operands_of(sources))
    }
}
