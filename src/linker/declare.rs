//! Merges each object's declarations into the program's [`Symbols`], and reports those that disagree.

use super::compare::{self, Difference, Strictness};
use super::report::{Place, Report};
use super::symbols::{Block, BlockId, Global, GlobalId, Part, Scope, Symbols, Uses, noun};
use crate::Stage;
use crate::diagnostics::{Code, codes};
use crate::nir::interface::{self, Declaration, Initializer, Object};
use crate::nir::layout::Rules;
use crate::nir::{Contents, Mode, Placement, Qualifiers, Type};

/// Adds one object's declarations.
pub(super) fn declare<'a>(symbols: &mut Symbols<'a>, object: &'a Object, report: &Report) -> Part<'a> {
    let mut declarer = Declarer { symbols, part: Part::new(object), object, report };
    let blocks: Vec<_> = object.interface.blocks.iter().map(|block| declarer.block(block)).collect();
    for (index, declaration) in object.interface.declarations.iter().enumerate() {
        let id = match declaration.block {
            Some(block) => {
                declarer.member(declaration, blocks[block], index - object.interface.blocks[block].members.start)
            }
            None => declarer.global(declaration, None),
        };
        declarer.part.globals.push(id);
    }
    declarer.part
}

struct Declarer<'a, 'b> {
    symbols: &'b mut Symbols<'a>,
    part: Part<'a>,
    object: &'a Object,
    report: &'b Report,
}

/// What became of one declaration of a block.
#[derive(Clone, Copy)]
enum Merged {
    First(BlockId),
    /// It has the same members as an earlier one.
    Again(BlockId),
    /// It does not, and that has been reported.
    Mismatched(BlockId),
}

impl<'a> Declarer<'a, '_> {
    fn stage(&self) -> Stage {
        self.object.ir.stage
    }

    fn import(&mut self, ty: Type) -> Type {
        self.part.import(&mut self.symbols.types, ty)
    }

    fn scope(&self, mode: Mode, ty: Type) -> Scope {
        let is_subroutine = self.symbols.types.contains(ty, Contents::SUBROUTINE);
        (is_subroutine || !matches!(mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo)).then_some(self.stage())
    }

    fn block(&mut self, declared: &'a interface::Block) -> Merged {
        let ty = self.import(declared.ty);
        let (mode, scope) = (declared.mode, self.scope(declared.mode, ty));
        let members = &self.object.interface.declarations[declared.members.clone()];
        let arrayed = match self.stage() {
            Stage::TessControl => matches!(mode, Mode::Input | Mode::Output),
            Stage::TessEvaluation | Stage::Geometry => mode == Mode::Input,
            _ => false,
        };
        let patch = declared.qualifiers.patch || members.iter().any(|member| member.qualifiers.patch);
        let block = Block {
            name: &declared.name,
            instance: declared.instance.as_ref(),
            scope,
            mode,
            ty,
            qualifiers: declared.qualifiers,
            explicit: declared.explicit,
            place: Place::new(self.object, declared.span),
            members: Vec::new(),
            rules: Rules::STD140,
            uses: Uses::default(),
            per_vertex: arrayed && !patch && self.symbols.types.as_array(ty).is_some(),
            broken: false,
        };
        let fresh = self.symbols.blocks.len();
        let id = *self.symbols.block_names.entry((scope, mode, &declared.name)).or_insert(fresh);
        let merged = if id == fresh {
            self.symbols.blocks.push(block);
            Merged::First(id)
        } else {
            self.merge_block(id, &block)
        };
        self.symbols.blocks[id].uses.add(self.object, &declared.usage);
        merged
    }

    fn merge_block(&mut self, id: BlockId, new: &Block<'a>) -> Merged {
        let difference = self.block_difference(new, &self.symbols.blocks[id]);
        let unsized_before = self.symbols.dimensions(self.symbols.blocks[id].ty).first() == Some(&None);
        let old = &mut self.symbols.blocks[id];
        if let Some(difference) = difference {
            if !std::mem::replace(&mut old.broken, true) {
                let message = difference.describe(&format!("{} block", noun(new.mode)), new.name, ELSEWHERE);
                self.report.conflict(new.place, old.place, codes::BLOCK_MISMATCH, message);
            }
            return Merged::Mismatched(id);
        }
        if unsized_before {
            old.ty = new.ty;
        }
        adopt_layout(&mut old.qualifiers, &new.qualifiers);
        Merged::Again(id)
    }

    fn block_difference(&self, new: &Block, old: &Block) -> Option<Difference> {
        let types = &self.symbols.types;
        let names = |block: &Block| -> Vec<_> {
            let members = types.as_struct(types.innermost(block.ty));
            members.iter().flat_map(|members| &members.fields).map(|field| &field.name).collect()
        };
        let instance = |block: &Block| match block.instance {
            Some(name) => {
                let lengths = self.symbols.dimensions(block.ty).into_iter();
                let lengths = lengths.map(|length| length.map_or("[]".into(), |length| format!("[{length}]")));
                format!("declared as `{name}{}`", lengths.collect::<String>())
            }
            None => "declared without an instance name".into(),
        };
        let (lengths, others) = (self.symbols.dimensions(new.ty), self.symbols.dimensions(old.ty));
        let same_shape = lengths.len() == others.len()
            && lengths.iter().zip(&others).all(|(a, b)| a == b || a.is_none() || b.is_none());
        // Only the stage's own code sees the instance name of a uniform or storage block.
        let same_name = if new.scope.is_none() {
            new.instance.is_some() == old.instance.is_some()
        } else {
            new.instance == old.instance
        };
        let (here, there) = (&new.qualifiers, &old.qualifiers);
        compare::member_list_difference(&names(new), &names(old))
            .or_else(|| (!same_shape || !same_name).then(|| Difference::new(instance(new), instance(old))))
            .or_else(|| compare::packing(here, there))
            .or_else(|| compare::flag("row_major", here.row_major, there.row_major))
            .or_else(|| compare::stated_layout("binding", here.binding, there.binding))
            .or_else(|| compare::stated_layout("location", here.location, there.location))
    }

    fn member(&mut self, declaration: &'a Declaration, merged: Merged, position: usize) -> GlobalId {
        let (Merged::First(block) | Merged::Again(block) | Merged::Mismatched(block)) = merged;
        match merged {
            Merged::First(_) => {
                let id = if self.symbols.blocks[block].instance.is_none() {
                    self.global(declaration, Some(block))
                } else {
                    let global = self.build(declaration, Some(block));
                    self.push(global, declaration)
                };
                self.symbols.globals[id].block.get_or_insert(block);
                self.symbols.blocks[block].members.push(id);
                id
            }
            Merged::Again(_) => {
                let (id, new) = (self.symbols.blocks[block].members[position], self.build(declaration, Some(block)));
                self.merge(id, &new, declaration);
                id
            }
            Merged::Mismatched(_) => {
                let global = Global { broken: true, ..self.build(declaration, Some(block)) };
                self.push(global, declaration)
            }
        }
    }

    fn build(&mut self, declaration: &'a Declaration, block: Option<BlockId>) -> Global<'a> {
        let ty = self.import(declaration.ty);
        let variable = declaration.variable.and_then(|id| self.object.ir.variables.get(id));
        let in_arrayed_block = block.is_some_and(|id| self.symbols.blocks[id].per_vertex);
        Global {
            name: &declaration.name,
            scope: self.scope(declaration.mode, ty),
            mode: declaration.mode,
            ty,
            qualifiers: declaration.qualifiers,
            builtin: declaration.builtin,
            explicit: declaration.explicit,
            place: Place::new(self.object, declaration.span),
            block,
            initializer: &declaration.initializer,
            uses: Uses::default(),
            declared_in: self.stage().into(),
            per_vertex: in_arrayed_block || variable.is_some_and(|variable| variable.per_vertex),
            location: None,
            placement: Placement::default(),
            broken: false,
        }
    }

    fn push(&mut self, mut global: Global<'a>, declaration: &Declaration) -> GlobalId {
        global.uses.add(self.object, &declaration.usage);
        self.symbols.globals.push(global);
        self.symbols.globals.len() - 1
    }

    /// Declares something that a bare name reaches.
    fn global(&mut self, declaration: &'a Declaration, block: Option<BlockId>) -> GlobalId {
        let new = self.build(declaration, block);
        let key = (new.scope, new.builtin.map(|_| new.mode), new.name.as_str());
        if let Some(&id) = self.symbols.global_names.get(&key) {
            self.merge(id, &new, declaration);
            return id;
        }
        // A uniform's name must not mean something else in another object of the same stage.
        let other_scope = if new.scope.is_none() { Some(self.stage()) } else { None };
        if let Some(old) = self.symbols.named(other_scope, new.name).map(|id| &self.symbols.globals[id])
            && old.declared_in.contains(self.stage())
            && let Some((code, difference)) = self.difference(&new, old, false)
        {
            self.report.conflict(new.place, old.place, code, difference.describe("global", new.name, ELSEWHERE));
        }
        self.symbols.global_names.insert(key, self.symbols.globals.len());
        self.push(new, declaration)
    }

    fn merge(&mut self, id: GlobalId, new: &Global<'a>, declaration: &Declaration) {
        let old = &self.symbols.globals[id];
        let both_use = old.uses.first().is_some() && declaration.usage.first().is_some();
        let difference = if old.broken { None } else { self.difference(new, old, both_use) };
        if let Some((code, difference)) = &difference {
            let message = difference.describe(noun(new.mode), &self.symbols.full_name(new), ELSEWHERE);
            self.report.conflict(new.place, old.place, *code, message);
        }
        let is_sized = |ty| self.symbols.types.as_array(ty).is_none_or(|(_, length)| length.is_some());
        // An implicit built-in has a default size at most, which a redeclaration overrides.
        let takes_type = difference.is_none() && is_sized(new.ty) && (!is_sized(old.ty) || !old.explicit);
        let old = &mut self.symbols.globals[id];
        old.broken |= difference.is_some();
        old.declared_in |= new.declared_in;
        old.uses.add(self.object, &declaration.usage);
        if takes_type {
            old.ty = new.ty;
        }
        if new.explicit && !old.explicit {
            (old.explicit, old.place, old.qualifiers) = (true, new.place, new.qualifiers);
        }
        if *old.initializer == Initializer::None {
            old.initializer = new.initializer;
        }
        adopt_layout(&mut old.qualifiers, &new.qualifiers);
    }

    fn difference(&self, new: &Global, old: &Global, both_use: bool) -> Option<(Code, Difference)> {
        if !new.explicit || !old.explicit {
            return None;
        }
        let version = self.object.interface.version;
        let in_block = new.block.is_some();
        // GLSL ES 1.00 programs in the wild rely on a default precision not mattering where a uniform is not used.
        let precision_matters = version.es && new.mode == Mode::Uniform && (version.number > 100 || both_use);
        let strictness = Strictness { struct_names: true, precision: precision_matters };
        let tagged = |code, difference: Option<Difference>| {
            difference.map(|difference| (if in_block { codes::BLOCK_MISMATCH } else { code }, difference))
        };
        let precision = || compare::precision(&new.qualifiers, &old.qualifiers).filter(|_| precision_matters);
        // An unsized member of a storage block takes its size from the buffer, and so matches no sized one of another stage.
        let is_closed = new.mode == Mode::Ssbo && !old.declared_in.contains(self.stage());
        let compare_types = if is_closed { compare::type_difference } else { compare::open_type_difference };
        let types = || compare_types(&self.symbols.types, new.ty, old.ty, strictness);
        (self.storage_difference(new, old).map(|difference| (codes::STORAGE_MISMATCH, difference)))
            .or_else(|| tagged(codes::GLOBAL_TYPE_MISMATCH, types()))
            .or_else(|| tagged(codes::PRECISION_MISMATCH, precision()))
            .or_else(|| tagged(codes::GLOBAL_QUALIFIER_MISMATCH, self.qualifier_difference(new, old)))
            .or_else(|| tagged(codes::INITIALIZER_MISMATCH, self.initializer_difference(new, old)))
    }

    fn storage_difference(&self, new: &Global, old: &Global) -> Option<Difference> {
        let describe = |global: &Global, other: &Global| match global.block.map(|id| self.symbols.blocks[id].name) {
            Some(block) => format!("a member of {} block `{block}`", noun(global.mode)),
            None if matches!(global.mode, Mode::Input | Mode::Output) => format!("an {}", noun(global.mode)),
            None if other.block.is_some() => format!("a {} outside any block", noun(global.mode)),
            None => format!("a {}", noun(global.mode)),
        };
        let is_private = |mode| matches!(mode, Mode::Global | Mode::Constant);
        let same_mode = new.mode == old.mode || (is_private(new.mode) && is_private(old.mode));
        let same = same_mode && (new.block == old.block || new.is_built_in());
        (!same).then(|| Difference::new(describe(new, old), describe(old, new)))
    }

    fn qualifier_difference(&self, new: &Global, old: &Global) -> Option<Difference> {
        let (here, there) = (&new.qualifiers, &old.qualifiers);
        match new.mode {
            Mode::Ubo | Mode::Ssbo => compare::member_layout(&self.symbols.types, new.ty, here, there)
                .or_else(|| compare::access(here, there).filter(|_| !self.object.interface.version.es)),
            Mode::Input | Mode::Output => {
                compare::interpolation(here, there, !new.is_built_in() && new.block.is_none())
                    .or_else(|| compare::centroid(here, there))
                    .or_else(|| compare::sample(here, there))
                    .or_else(|| compare::flag("patch", here.patch, there.patch))
                    .or_else(|| {
                        compare::flag("invariant", here.invariant, there.invariant).filter(|_| !new.is_built_in())
                    })
                    .or_else(|| new.block.and_then(|_| compare::layout("location", here.location, there.location)))
                    .or_else(|| compare::stated_layout("location", here.location, there.location))
                    .or_else(|| {
                        let component = |of: &Qualifiers| of.location.map(|_| of.component.unwrap_or(0));
                        compare::stated_layout("component", component(here), component(there))
                    })
                    .or_else(|| compare::stated_layout("index", here.index, there.index))
                    .or_else(|| compare::stated_layout("xfb_offset", here.xfb_offset, there.xfb_offset))
                    .or_else(|| compare::layout("stream", Some(here.stream), Some(there.stream)))
            }
            _ => compare::stated_layout("location", here.location, there.location)
                .or_else(|| compare::stated_layout("binding", here.binding, there.binding))
                .or_else(|| compare::stated_layout("offset", here.offset, there.offset))
                .or_else(|| compare::format(here, there)),
        }
    }

    fn initializer_difference(&self, new: &Global, old: &Global) -> Option<Difference> {
        match (new.initializer, old.initializer) {
            (Initializer::None, _) | (_, Initializer::None) => None,
            (Initializer::Constant(here), Initializer::Constant(there)) => {
                (here != there).then(|| Difference::new("initialised to one value", "to another"))
            }
            (Initializer::Computed, _) => Some(Difference::new("initialised at run time", "also initialised")),
            _ => Some(Difference::new("initialised", "also initialised at run time")),
        }
    }
}

const ELSEWHERE: &str = "in another shader";

/// Takes what only the newer declaration states.
fn adopt_layout(merged: &mut Qualifiers, new: &Qualifiers) {
    merged.location = merged.location.or(new.location);
    merged.component = merged.component.or(new.component);
    merged.index = merged.index.or(new.index);
    merged.binding = merged.binding.or(new.binding);
    if merged.xfb_offset.is_none() && new.xfb_offset.is_some() {
        (merged.xfb_offset, merged.xfb_buffer) = (new.xfb_offset, new.xfb_buffer);
    }
    merged.invariant |= new.invariant;
    merged.precise |= new.precise;
    // One type serves every stage, so it promises only what all of them do.
    let promises = crate::nir::Access::READONLY | crate::nir::Access::WRITEONLY | crate::nir::Access::RESTRICT;
    merged.access = (merged.access & new.access) | ((merged.access | new.access) - promises);
}
