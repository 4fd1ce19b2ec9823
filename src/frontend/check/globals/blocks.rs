//! Adds interface blocks. A uniform or storage block is one variable; each member of an input or output block is its own.

use smol_str::format_smolstr;

use super::{Declared, Globals, declaration, is_buffer, is_per_vertex, read_only_reason};
use crate::frontend::builtins;
use crate::frontend::check::context::Context;
use crate::frontend::check::names::{Binding, BindingId, Names, Role, Storage};
use crate::frontend::token::TokenRange;
use crate::nir::interface::{Block, Declaration, Usage};
use crate::nir::{Mode, Qualifiers, Type, Types, Variable};

/// What stands before a block's members, and what they inherit.
#[derive(Clone, Copy)]
pub struct BlockHeader {
    pub name: TokenRange,
    pub mode: Mode,
    pub qualifiers: Qualifiers,
}

impl Globals {
    /// Whether a binding is the last member of a block.
    pub fn is_last_member(&self, binding: &Binding) -> bool {
        let Role::Declaration(index) = binding.role else { return false };
        let block = self.interface.declarations[index].block;
        block.is_some_and(|block| self.interface.blocks[block].members.end == index + 1)
    }

    /// Adds a block whose type is `ty`, with the instance's dimensions. Gives the instance's binding.
    pub fn add_block(
        &mut self,
        cx: &mut Context<'_>,
        names: &mut Names,
        header: &BlockHeader,
        instance: Option<TokenRange>,
        ty: Type,
        member_names: &[TokenRange],
    ) -> BindingId {
        let &BlockHeader { mode, qualifiers, .. } = header;
        let structure = cx.types.as_struct(cx.types.innermost(ty)).expect("a block has members").clone();
        let index = self.interface.blocks.len();
        let first_member = self.interface.declarations.len();
        let span = cx.span(header.name);
        let per_vertex = is_per_vertex(cx.stage(), mode, qualifiers.patch);
        let read_only = read_only_reason(cx.stage(), mode, per_vertex);

        let whole = is_buffer(mode)
            .then(|| self.variables.add(Variable { qualifiers, ..Variable::new(structure.name.clone(), ty, mode) }));
        let storage = whole.map_or(Storage::Instance, Storage::Global);
        let binding = names.bind(Binding { read_only, ..Binding::new(ty, storage, span, Role::Block(index)) });

        for ((field, &name), position) in structure.fields.into_iter().zip(member_names).zip(0..) {
            let qualifiers = field.qualifiers;
            let builtin = builtins::redeclarable_member(&field.name, &cx.language).and_then(|row| row.builtin);
            let (variable, storage) = match whole {
                Some(block) => (block, Storage::Member(block, position)),
                None => {
                    let full_name = match instance {
                        Some(_) => format_smolstr!("{}.{}", structure.name, field.name),
                        None => field.name.clone(),
                    };
                    let own = Variable::new(full_name, inside_dimensions(&mut cx.types, ty, field.ty), mode);
                    let per_vertex = per_vertex && !qualifiers.patch;
                    let own = self.variables.add(Variable { qualifiers, builtin, per_vertex, ..own });
                    (own, Storage::Global(own))
                }
            };
            let declared = Declared { name, ty: field.ty, mode, qualifiers };
            let member = declaration(cx, &declared, field.name, Some(variable));
            let role = self.record(Declaration { builtin, block: Some(index), ..member });
            names.bind(Binding {
                read_only,
                access: qualifiers.access,
                precision: qualifiers.precision.or(builtin.and_then(|it| builtins::precision(it, cx.version()))),
                ..Binding::new(field.ty, storage, cx.span(name), role)
            });
        }

        self.interface.blocks.push(Block {
            name: structure.name,
            instance: instance.map(|at| cx.name(at).clone()),
            ty,
            mode,
            qualifiers,
            span,
            explicit: true,
            members: first_member..first_member + member_names.len(),
            usage: Usage::default(),
        });
        binding
    }
}

/// `member` inside the array dimensions of `block`.
fn inside_dimensions(types: &mut Types, block: Type, member: Type) -> Type {
    let Some((element, length)) = types.as_array(block) else { return member };
    let element = inside_dimensions(types, element, member);
    types.array(element, length)
}
