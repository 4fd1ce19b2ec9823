//! Built-in variables, constants and types, which come into being at their first use.

use smol_str::SmolStr;

use super::{BlockHeader, Declared, Globals, is_per_vertex};
use crate::Stage;
use crate::diagnostics::codes;
use crate::frontend::builtins::{self, Length, Predeclared, Shape};
use crate::frontend::check::context::Context;
use crate::frontend::check::names::{Binding, BindingId, Entity, Names, ReadOnly, Role, Storage};
use crate::frontend::check::yuv;
use crate::frontend::language as feature;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::{Builtin, Field, Interpolation, Mode, Precision, Qualifiers, Scalar, Struct, Type};

impl Globals {
    /// What a name means. A built-in comes into being here.
    #[inline(always)]
    pub fn lookup(&mut self, cx: &mut Context<'_>, names: &mut Names, name: TokenRange) -> Option<Entity> {
        names.scopes.get(cx.symbol(name)).or_else(|| self.predeclare(cx, names, name))
    }

    #[inline(never)]
    fn predeclare(&mut self, cx: &mut Context<'_>, names: &mut Names, name: TokenRange) -> Option<Entity> {
        let text = cx.name(name);
        let entity = match text.as_str() {
            "uint" if cx.has(feature::GPU_SHADER4) => {
                let message = "`GL_EXT_gpu_shader4` calls this type `unsigned int`".into();
                cx.leniency(codes::UINT_KEYWORD, name, message);
                Entity::Type(Type::UINT)
            }
            _ if yuv::is_keyword(cx, name) => yuv::predeclare(cx, names, name),
            _ if !text.starts_with("gl_") => return None,
            "gl_in" => Entity::Variable(self.vertex_block(cx, names, Mode::Input, name)?),
            "gl_out" => Entity::Variable(self.vertex_block(cx, names, Mode::Output, name)?),
            "gl_WorkGroupSize" => bind_constant(cx, names, Scalar::Uint, &self.layout.local_size?, name),
            _ if let Some(binding) = self.builtin_variable(cx, names, text, name) => Entity::Variable(binding),
            _ => match builtins::constant(text, &cx.language, cx.target) {
                Some(values) => bind_constant(cx, names, Scalar::Int, &values, name),
                None => Entity::Type(shape_type(cx, builtins::structure(text, &cx.language)?)),
            },
        };
        names.scopes.set_global(cx.symbol(name), entity, cx.span(name));
        Some(entity)
    }

    /// The binding of a built-in variable that is used at a token.
    pub fn builtin_variable(
        &mut self,
        cx: &mut Context<'_>,
        names: &mut Names,
        text: &str,
        at: TokenRange,
    ) -> Option<BindingId> {
        if let Some(&(_, binding)) = self.builtins.iter().find(|(known, _)| *known == text) {
            return Some(binding);
        }
        let row = builtins::variable(text, &cx.language)?;
        let is_member = builtins::per_vertex_member(row.name).is_some() && row.mode == Mode::Output;
        if is_member && self.has_own_per_vertex_output {
            return None;
        }
        let ty = builtin_type(cx, row);
        let is_integer_input = row.mode == Mode::Input && cx.stage() == Stage::Fragment && ty == Type::INT;
        let qualifiers = Qualifiers {
            interpolation: is_integer_input.then_some(Interpolation::Flat),
            patch: matches!(
                row.builtin,
                Some(Builtin::TessLevelOuter | Builtin::TessLevelInner | Builtin::BoundingBox)
            ),
            fetch: row.name == "gl_LastFragData",
            ..Qualifiers::default()
        };
        let declared = Declared { name: at, ty, mode: row.mode, qualifiers };
        let id = self.add_named(cx, names, &declared, SmolStr::new_static(row.name), row.builtin);
        self.builtins.push((row.name, id));

        let binding = &mut names[id];
        binding.precision = row.builtin.and_then(|builtin| builtins::precision(builtin, cx.version()));
        if qualifiers.fetch {
            binding.read_only = Some(ReadOnly::Input);
        }
        self.declaration_mut(binding)?.explicit = false;
        Some(id)
    }

    /// `gl_in` or `gl_out`, where the shader has not redeclared it.
    fn vertex_block(
        &mut self,
        cx: &mut Context<'_>,
        names: &mut Names,
        mode: Mode,
        name: TokenRange,
    ) -> Option<BindingId> {
        if !is_per_vertex(cx.stage(), mode, false) {
            return None;
        }
        let language = cx.language;
        let qualifiers = Qualifiers::default();
        let field = |row: &Predeclared| Field { name: row.name.into(), ty: builtin_type(cx, row), qualifiers };
        let fields: Vec<Field> = builtins::per_vertex_members(&language).map(field).collect();
        let member_names = vec![name; fields.len()];
        let structure = cx.types.structure(Struct { name: "gl_PerVertex".into(), fields, redeclaration: 0 });
        let ty = cx.types.array(structure, None);
        let header = BlockHeader { name, mode, qualifiers };
        let binding = self.add_block(cx, names, &header, Some(name), ty, &member_names);

        let block = self.interface.blocks.last_mut()?;
        block.explicit = false;
        for member in &mut self.interface.declarations[block.members.clone()] {
            member.explicit = false;
        }
        self.size_by_vertices(cx, names, binding, (mode, false), name).ok()?;
        Some(binding)
    }
}

fn bind_constant(cx: &Context<'_>, names: &mut Names, scalar: Scalar, values: &[u32], name: TokenRange) -> Entity {
    let ty = Type::vector(scalar, values.len() as u8);
    let storage = Storage::Constant(values.iter().map(|&value| value.into()).collect());
    // The limits on work groups, which are the vectors, need more than `mediump`.
    let precision = if values.len() == 1 { Precision::Medium } else { Precision::High };
    let precision = cx.is_es().then_some(precision);
    Entity::Variable(names.bind(Binding { precision, ..Binding::new(ty, storage, cx.span(name), Role::Local) }))
}

fn shape_type(cx: &mut Context<'_>, shape: Shape) -> Type {
    match shape {
        Shape::Plain(ty) => ty,
        Shape::Struct(name, members) => {
            let qualifiers = Qualifiers { precision: cx.is_es().then_some(Precision::High), ..Qualifiers::default() };
            let fields = members.iter().map(|&(name, ty)| Field { name: name.into(), ty, qualifiers }).collect();
            cx.types.structure(Struct { name: name.into(), fields, redeclaration: 0 })
        }
    }
}

pub fn builtin_type(cx: &mut Context<'_>, row: &Predeclared) -> Type {
    let element = shape_type(cx, row.shape);
    let has_one_colour = cx.is_es() && !cx.has(builtins::ES_DRAW_BUFFERS) && cx.target.is_strict();
    let length = match row.length {
        Length::Scalar => return element,
        Length::Fixed(length) => Some(length),
        Length::Limit(_) if row.name == "gl_FragData" && has_one_colour => Some(1),
        Length::Limit(limit) => Some(cx.target.limit(limit).max(1) as u32),
        Length::UpTo(_) => None,
    };
    cx.types.array(element, length)
}

/// Checks a length that a declaration or an index gives to an array, if that is a built-in which the shader sizes.
pub fn check_builtin_length(cx: &mut Context<'_>, name: &str, length: u32, at: TokenRange) -> Checked<()> {
    match builtins::per_vertex_member(name).map(|row| row.length) {
        Some(Length::UpTo(limit)) => cx.check_at_most(length, limit, at, &format!("the size of `{name}`")),
        _ => Ok(()),
    }
}
