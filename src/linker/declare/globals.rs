//! Merges each object's declarations into the program's [`Symbols`], and reports those that disagree.

use super::conflicts::{block_difference, global_mismatch};
use super::stage::{DeclaredObject, TypeImporter};
use super::symbols::{Block, BlockId, Global, GlobalId, Name, Scope, Symbols, Uses, noun};
use crate::diagnostics::codes;
use crate::linker::compare::Mismatch;
use crate::linker::reporter::{Reporter, SourceSpan};
use crate::nir::interface::{self, Declaration, Initializer, Object};
use crate::nir::layout::Rules;
use crate::nir::{Access, Contents, Mode, Packing, Qualifiers, Type};
use crate::{Stage, Target};

const ELSEWHERE: &str = "in another shader";

/// Adds one object's declarations.
pub(super) fn declare<'a>(
    symbols: &mut Symbols<'a>,
    object: &'a Object,
    target: &Target,
    reporter: &Reporter,
) -> DeclaredObject<'a> {
    let interface = &object.interface;
    let mut declarer = Declarer { symbols, importer: TypeImporter::new(object), object, target, reporter };
    let blocks: Vec<_> = interface.blocks.iter().map(|block| declarer.declare_block(block)).collect();
    let mut globals = Vec::with_capacity(interface.declarations.len());
    for (index, declaration) in interface.declarations.iter().enumerate() {
        globals.push(match declaration.block {
            Some(block) => {
                let position = index - interface.blocks[block].members.start;
                declarer.declare_member(declaration, blocks[block], position)
            }
            None => declarer.declare_named(declaration, None),
        });
    }
    DeclaredObject { object, globals, importer: declarer.importer }
}

struct Declarer<'a, 'b> {
    symbols: &'b mut Symbols<'a>,
    importer: TypeImporter<'a>,
    object: &'a Object,
    target: &'b Target,
    reporter: &'b Reporter,
}

/// What became of one declaration of a block.
#[derive(Clone, Copy)]
enum BlockMatch {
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
        self.importer.import(&mut self.symbols.types, ty)
    }

    fn scope(&self, mode: Mode, ty: Type) -> Scope {
        let is_subroutine = self.symbols.types.contains(ty, Contents::SUBROUTINE);
        match mode {
            Mode::Uniform | Mode::Ubo | Mode::Ssbo if !is_subroutine => Scope::Program,
            _ => Scope::Stage(self.stage()),
        }
    }

    fn declare_block(&mut self, declared: &'a interface::Block) -> BlockMatch {
        let block = self.new_block(declared);
        let name = Name { scope: block.scope, mode: Some(block.mode), text: block.name };
        let Some(&id) = self.symbols.block_names.get(&name) else {
            let id = self.symbols.blocks.push(block);
            self.symbols.block_names.insert(name, id);
            self.symbols.blocks[id].uses.add(self.object, &declared.usage);
            return BlockMatch::First(id);
        };
        self.symbols.blocks[id].uses.add(self.object, &declared.usage);
        self.merge_block(id, &block)
    }

    fn new_block(&mut self, declared: &'a interface::Block) -> Block<'a> {
        let ty = self.import(declared.ty);
        let mode = declared.mode;
        let has_vertices = match self.stage() {
            Stage::TessControl => matches!(mode, Mode::Input | Mode::Output),
            Stage::TessEvaluation | Stage::Geometry => mode == Mode::Input,
            _ => false,
        };
        let members = &self.object.interface.declarations[declared.members.clone()];
        let is_patch = declared.qualifiers.patch || members.iter().any(|member| member.qualifiers.patch);
        Block {
            name: &declared.name,
            instance: declared.instance.as_ref(),
            scope: self.scope(mode, ty),
            mode,
            ty,
            qualifiers: declared.qualifiers,
            explicit: declared.explicit,
            span: SourceSpan::new(self.object, declared.span),
            members: Vec::new(),
            rules: self.layout_rules(declared.qualifiers.packing),
            uses: Uses::default(),
            per_vertex: has_vertices && !is_patch && self.symbols.types.as_array(ty).is_some(),
            broken: false,
        }
    }

    /// The layout of `shared` and `packed` blocks is the implementation's choice. Mesa and NVIDIA both choose `std430`;
    /// a strict target assumes the larger `std140`, which other drivers do.
    fn layout_rules(&self, packing: Option<Packing>) -> Rules {
        match packing {
            Some(Packing::Std140) => Rules::STD140,
            Some(Packing::Std430) => Rules::STD430,
            _ if self.target.is_strict() => Rules::STD140,
            _ => Rules::STD430,
        }
    }

    fn merge_block(&mut self, id: BlockId, new: &Block<'a>) -> BlockMatch {
        let difference = block_difference(self.symbols, new, &self.symbols.blocks[id]);
        let was_unsized = self.symbols.is_unsized(self.symbols.blocks[id].ty);
        let old = &mut self.symbols.blocks[id];
        if let Some(difference) = difference {
            if !old.broken {
                let message = difference.describe(&format!("{} block", noun(new.mode)), new.name, ELSEWHERE);
                self.reporter.conflict(new.span, old.span, codes::BLOCK_MISMATCH, message);
            }
            old.broken = true;
            return BlockMatch::Mismatched(id);
        }
        if was_unsized {
            old.ty = new.ty;
        }
        adopt_layout(&mut old.qualifiers, &new.qualifiers);
        BlockMatch::Again(id)
    }

    fn declare_member(&mut self, declaration: &'a Declaration, block: BlockMatch, position: usize) -> GlobalId {
        match block {
            BlockMatch::First(block) => {
                let id = if self.symbols.blocks[block].instance.is_none() {
                    self.declare_named(declaration, Some(block))
                } else {
                    let member = self.new_global(declaration, Some(block));
                    self.add(member, declaration)
                };
                // An earlier object may have used this built-in outside any block.
                self.symbols.globals[id].block.get_or_insert(block);
                self.symbols.blocks[block].members.push(id);
                id
            }
            BlockMatch::Again(block) => {
                let id = self.symbols.blocks[block].members[position];
                let new = self.new_global(declaration, Some(block));
                self.merge(id, &new, declaration);
                id
            }
            BlockMatch::Mismatched(block) => {
                let member = Global { broken: true, ..self.new_global(declaration, Some(block)) };
                self.add(member, declaration)
            }
        }
    }

    fn new_global(&mut self, declaration: &'a Declaration, block: Option<BlockId>) -> Global<'a> {
        let ty = self.import(declaration.ty);
        let variable = declaration.variable.and_then(|id| self.object.ir.variables.get(id));
        let in_per_vertex_block = block.is_some_and(|id| self.symbols.blocks[id].per_vertex);
        Global {
            name: &declaration.name,
            scope: self.scope(declaration.mode, ty),
            mode: declaration.mode,
            ty,
            qualifiers: declaration.qualifiers,
            builtin: declaration.builtin,
            explicit: declaration.explicit,
            span: SourceSpan::new(self.object, declaration.span),
            block,
            initializer: &declaration.initializer,
            uses: Uses::default(),
            declared_in: self.stage().into(),
            per_vertex: in_per_vertex_block || variable.is_some_and(|variable| variable.per_vertex),
            inherited_location: None,
            broken: false,
        }
    }

    fn add(&mut self, mut global: Global<'a>, declaration: &Declaration) -> GlobalId {
        global.uses.add(self.object, &declaration.usage);
        self.symbols.globals.push(global)
    }

    /// Declares something that a bare name reaches.
    fn declare_named(&mut self, declaration: &'a Declaration, block: Option<BlockId>) -> GlobalId {
        let new = self.new_global(declaration, block);
        let name = Name { scope: new.scope, mode: new.builtin.map(|_| new.mode), text: new.name };
        if let Some(&id) = self.symbols.global_names.get(&name) {
            self.merge(id, &new, declaration);
            return id;
        }
        self.check_other_scope(&new);
        let id = self.add(new, declaration);
        self.symbols.global_names.insert(name, id);
        id
    }

    /// A uniform's name must not mean something else in another object of the same stage.
    fn check_other_scope(&self, new: &Global) {
        let other_scope = match new.scope {
            Scope::Program => Scope::Stage(self.stage()),
            Scope::Stage(_) => Scope::Program,
        };
        let Some(id) = self.symbols.named(other_scope, new.name) else { return };
        let old = &self.symbols.globals[id];
        if old.declared_in.contains(self.stage())
            && let Some(Mismatch { code, difference }) =
                global_mismatch(self.symbols, self.target, self.object, new, old, false)
        {
            self.reporter.conflict(new.span, old.span, code, difference.describe("global", new.name, ELSEWHERE));
        }
    }

    fn merge(&mut self, id: GlobalId, new: &Global<'a>, declaration: &Declaration) {
        let symbols = &*self.symbols;
        let old = &symbols.globals[id];
        let both_use = old.uses.any() && declaration.usage.first().is_some();
        let mismatch =
            if old.broken { None } else { global_mismatch(symbols, self.target, self.object, new, old, both_use) };
        if let Some(Mismatch { code, difference }) = &mismatch {
            let message = difference.describe(noun(new.mode), &symbols.full_name(new), ELSEWHERE);
            self.reporter.conflict(new.span, old.span, *code, message);
        }
        // An implicit built-in has a default size at most, which a redeclaration overrides.
        let needs_type = symbols.is_unsized(old.ty) || !old.explicit;
        let takes_type = mismatch.is_none() && needs_type && !symbols.is_unsized(new.ty);

        let old = &mut self.symbols.globals[id];
        old.broken |= mismatch.is_some();
        old.declared_in |= new.declared_in;
        old.uses.add(self.object, &declaration.usage);
        if takes_type {
            old.ty = new.ty;
        }
        if new.explicit && !old.explicit {
            old.explicit = true;
            old.span = new.span;
            old.qualifiers = new.qualifiers;
        }
        if *old.initializer == Initializer::None {
            old.initializer = new.initializer;
        }
        adopt_layout(&mut old.qualifiers, &new.qualifiers);
    }
}

/// Takes what only the newer declaration states.
fn adopt_layout(merged: &mut Qualifiers, new: &Qualifiers) {
    merged.location = merged.location.or(new.location);
    merged.component = merged.component.or(new.component);
    merged.index = merged.index.or(new.index);
    merged.binding = merged.binding.or(new.binding);
    if merged.xfb_offset.is_none() && new.xfb_offset.is_some() {
        merged.xfb_offset = new.xfb_offset;
        merged.xfb_buffer = new.xfb_buffer;
    }
    merged.invariant |= new.invariant;
    merged.precise |= new.precise;
    // One type serves every stage, so it promises only what all of them do.
    let promises = Access::READONLY | Access::WRITEONLY | Access::RESTRICT;
    merged.access = (merged.access & new.access) | ((merged.access | new.access) - promises);
}
