//! The indices that a stage's blocks, samplers and images take once they are placed.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Mode, Op, Placement, Properties, Shader, Types, VarId, Variable};

/// The resources that are numbered together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Table {
    UniformBlocks,
    StorageBlocks,
    Samplers,
    Images,
}

impl Table {
    /// A structure that holds samplers has none: its members become variables of their own, within its range.
    fn of(types: &Types, variable: &Variable) -> Option<Self> {
        let element = types.innermost(variable.ty);
        match variable.mode {
            Mode::Ubo => Some(Self::UniformBlocks),
            Mode::Ssbo => Some(Self::StorageBlocks),
            Mode::Uniform if element.as_sampler().is_some() => Some(Self::Samplers),
            Mode::Uniform if element.as_image().is_some() => Some(Self::Images),
            _ => None,
        }
    }

    fn first_index(self, placement: &mut Placement) -> &mut u32 {
        match self {
            Self::UniformBlocks | Self::StorageBlocks => &mut placement.buffer,
            Self::Samplers => &mut placement.sampler,
            Self::Images => &mut placement.image,
        }
    }
}

struct Claim {
    table: Table,
    indices: Range<u32>,
    variable: VarId,
}

impl Shader {
    /// What each resource takes, in order of table and first index. The variables' types must exist.
    fn claims(&self) -> Vec<Claim> {
        let mut claims = Vec::new();
        if !self.properties.contains(Properties::UNIFORMS_PLACED) {
            return claims;
        }
        for (id, variable) in self.variables.iter() {
            let Some(table) = Table::of(&self.types, variable) else { continue };
            let mut placement = variable.placement;
            let first = *table.first_index(&mut placement);
            let end = first.saturating_add(self.types.elements(variable.ty));
            claims.push(Claim { table, indices: first..end, variable: id });
        }
        claims.sort_by_key(|claim| (claim.table, claim.indices.start));
        claims
    }

    /// A resource that takes an index which another has too.
    pub(super) fn resource_at_taken_index(&self) -> Option<VarId> {
        let claims = self.claims();
        let collides = |pair: &&[Claim]| pair[0].table == pair[1].table && pair[0].indices.end > pair[1].indices.start;
        claims.windows(2).find(collides).map(|pair| pair[1].variable)
    }

    /// Migrates version 1 of the stored forms, in which an inactive resource has index 0.
    ///
    /// Each such resource that is in another's way moves past the end of its table. Once the derefs are lowered,
    /// nothing tells which block the code reads. The largest then stays, since it covers every offset of the others.
    pub(super) fn move_inactive_resources(&mut self) {
        let is_well_typed = self.variables.iter().all(|(_, variable)| self.types.knows(variable.ty));
        if !is_well_typed || self.resource_at_taken_index().is_none() {
            return;
        }
        // The code is not validated yet, so its ids must index nothing.
        let ops = self.functions.iter().flat_map(|function| function.body().iter().map(|&value| function.op(value)));
        let named = ops.filter_map(|op| if let Op::DerefVar(id, _) = op { Some(id) } else { None }).collect();
        for table in self.claims().chunk_by(|a, b| a.table == b.table) {
            self.clear_index_zero(table, &named);
        }
    }

    fn clear_index_zero(&mut self, claims: &[Claim], named: &FxHashSet<VarId>) {
        let (at_zero, later) = claims.split_at(claims.partition_point(|claim| claim.indices.start == 0));
        let is_named = |claim: &Claim| named.contains(&claim.variable);
        let fits = |claim: &&Claim| later.first().is_none_or(|next| claim.indices.end <= next.indices.start);
        let size = |claim: &Claim| self.types.components(self.types.innermost(self.variables[claim.variable].ty));
        let rank = |claim: &&Claim| (is_named(claim), size(claim), Reverse(claim.variable));
        let stays = at_zero.iter().filter(fits).max_by_key(rank).map(|claim| claim.variable);

        let Some(mut free) = claims.iter().map(|claim| claim.indices.end).max() else { return };
        for claim in at_zero {
            if !is_named(claim) && Some(claim.variable) != stays {
                *claim.table.first_index(&mut self.variables[claim.variable].placement) = free;
                free = free.saturating_add(claim.indices.end);
            }
        }
    }
}
