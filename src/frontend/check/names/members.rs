//! Defines structures and blocks, and finds their members by name.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::redeclared;
use crate::frontend::analysis::{DeclarationKind, Key};
use crate::frontend::check::context::{Context, Described};
use crate::frontend::check::type_rules;
use crate::frontend::limits;
use crate::frontend::report::Checked;
use crate::frontend::token::{Symbol, TokenRange};
use crate::nir::{Field, Struct, Type};

/// A structure's first members are found by a search, and any further ones through a table.
const SEARCHED: usize = 32;

#[derive(Default)]
pub struct Members {
    /// The members of each structure, with those of the structures in it.
    counts: FxHashMap<Type, u32>,
    positions: FxHashMap<(Type, Symbol), u32>,
}

impl Members {
    /// The type of a structure or block with these members, each with its name's token.
    pub fn define(
        &mut self,
        cx: &mut Context<'_>,
        name: Option<TokenRange>,
        members: Vec<(Field, TokenRange)>,
        at: TokenRange,
    ) -> Checked<Type> {
        let count = self.count(cx, &members, at)?;
        let (fields, names): (Vec<Field>, Vec<TokenRange>) = members.into_iter().unzip();
        // The IR knows a structure without a name by its empty one.
        let name = name.map_or(SmolStr::new_static(""), |name| cx.name(name).clone());
        let mut structure = Struct { name, fields, redeclaration: 0 };
        let mut ty = cx.types.structure(structure.clone());
        // Each definition is a type of its own, even one that repeats another.
        if self.counts.contains_key(&ty) {
            structure.redeclaration = self.counts.len() as u32;
            ty = cx.types.structure(structure.clone());
        }
        self.counts.insert(ty, count);
        for ((field, name), position) in structure.fields.iter().zip(names).zip(0..) {
            if position as usize >= SEARCHED {
                self.positions.insert((ty, cx.symbol(name)), position);
            }
            cx.record_declaration(name, describe(ty, position, field));
        }
        type_rules::check_depth(cx, ty, at)?;
        Ok(ty)
    }

    /// Checks the members' names and their number, and gives that number with the nested ones.
    fn count(&self, cx: &mut Context<'_>, members: &[(Field, TokenRange)], at: TokenRange) -> Checked<u32> {
        if members.is_empty() {
            bail!(cx, STRUCTURE, at, "there must be at least one member");
        }
        let mut seen = FxHashMap::default();
        let mut count = 0u32;
        for &(Field { ty, .. }, name) in members {
            if let Some(earlier) = seen.insert(cx.symbol(name), name) {
                return Err(redeclared(cx, name, cx.span(earlier)));
            }
            let nested = self.counts.get(&cx.types.innermost(ty));
            count = count.saturating_add(nested.copied().unwrap_or(1));
        }
        let limit = limits::STRUCT_MEMBERS;
        if count > limit {
            bail!(cx, TOO_COMPLEX, at, "there are more than the limit of {limit} members, nested ones included");
        }
        Ok(count)
    }

    /// The position of the member that a token names.
    pub fn find(&self, cx: &mut Context<'_>, ty: Type, name: TokenRange) -> Option<u32> {
        let fields = &cx.types.as_struct(ty)?.fields;
        let position = match fields.iter().take(SEARCHED).position(|field| field.name == *cx.name(name)) {
            Some(position) => position as u32,
            None => *self.positions.get(&(ty, cx.symbol(name)))?,
        };
        cx.record_reference(name, describe(ty, position, &fields[position as usize]));
        Some(position)
    }
}

fn describe(structure: Type, position: u32, field: &Field) -> Described {
    Described::typed(Key::Member(structure, position), DeclarationKind::Member, field.ty, field.qualifiers.precision)
}
