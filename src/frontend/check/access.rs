//! Selecting a part of a value: indexing, members, swizzles and `length()`.

use glsl_lang::ast::{self, ExprData};

use super::operand::{Form, Operand, Place, choose};
use super::scope::{ReadOnly, Role, Storage};
use super::{At, Checker, at};
use crate::Stage;
use crate::frontend::language::{self as feature, NEVER, since};
use crate::frontend::report::{Checked, suggest};
use crate::nir::{Contents, Mode, Numeric, Op, Type, TypeKind, Value, ValueType};
use crate::target::Extension;

/// The lanes that a swizzle such as `xzy` names.
fn swizzle_lanes(name: &str) -> Option<([u8; 4], u8)> {
    let first = *name.as_bytes().first().filter(|_| name.len() <= 4)?;
    let set = [b"xyzw", b"rgba", b"stpq"].into_iter().find(|set| set.contains(&first))?;
    let mut lanes = [0; 4];
    for (lane, letter) in lanes.iter_mut().zip(name.bytes()) {
        *lane = set.iter().position(|&known| known == letter)? as u8;
    }
    Some((lanes, name.len() as u8))
}

impl Checker<'_> {
    /// The member, element or column at a position that is in range.
    pub(super) fn part(&mut self, base: &Operand, index: u32) -> Operand {
        let types = &self.ir.types;
        let fields = types.as_struct(base.ty).map(|structure| structure.fields.as_slice());
        let ty = fields.map_or_else(
            || types.element(base.ty).map_or(base.ty, |(element, _)| element),
            |all| all[index as usize].ty,
        );
        let form = match &base.form {
            Form::Table(bits, offset) => {
                let skipped = match fields {
                    Some(all) => all[..index as usize].iter().map(|field| types.components(field.ty)).sum(),
                    None => index * types.components(ty),
                };
                return Operand {
                    constant: base.constant,
                    ..self.constant_operand(ty, bits, offset + skipped as usize, base.at)
                };
            }
            Form::Values(columns) => Form::Values([columns[index as usize]; 4]),
            &Form::Place(place) => {
                let deref = match fields {
                    Some(_) => self.code.deref_field(types, place.deref, index),
                    None => self.code.deref_element(types, place.deref, index),
                };
                Form::Place(Place { deref, whole: false, ..place })
            }
            other => other.clone(),
        };
        Operand { ty, form, ..*base }
    }

    /// Loads a numeric part of an aggregate whose read has been recorded.
    pub(super) fn loaded(&mut self, operand: Operand) -> Operand {
        match (&operand.form, operand.ty.numeric()) {
            (&Form::Place(place), Some(shape)) => Operand { form: Form::Values(self.load(place, shape)), ..operand },
            _ => operand,
        }
    }

    /// The value that a place had at an earlier position of the body.
    pub(super) fn snapshot(&mut self, operand: Operand, position: usize) -> Operand {
        if self.ir.types.contains(operand.ty, Contents::OPAQUE | Contents::UNSIZED | Contents::SUBROUTINE) {
            return operand;
        }
        self.insert_at(position, |this| match operand.ty.numeric() {
            Some(_) => this.loaded(operand),
            None => Operand::place(operand.ty, this.copy_to_temporary(&operand), operand.at),
        })
    }

    pub(super) fn index(&mut self, base: &ast::Expr, index: &ast::Expr, here: At) -> Checked<Operand> {
        let is_own_vertex = matches!(index.content, ExprData::Variable(_)) && self.name(at(index)) == "gl_InvocationID";
        let (base, index) = (self.expression(base), self.value(index));
        let (mut base, index) = (base?, index?);
        let Some((element, length)) = self.ir.types.element(base.ty) else {
            bail!(self, INDEX, base.at, "{} cannot be indexed", self.show(base.ty));
        };
        let is_integer = matches!(index.ty, Type::INT | Type::UINT);
        ensure!(is_integer, self, INDEX, index.at, "an index must be an integer, not {}", self.show(index.ty));
        let known = self.known_integer(&index);
        if let Some(position) =
            known.filter(|&position| position < 0 || position >= length.unwrap_or(i32::MAX as u32).into())
        {
            bail!(self, INDEX, index.at, "the index {position} is outside {}", self.show(base.ty));
        }
        self.note_index(&base, known.map(|position| position as u32), index.at)?;
        if let Form::Place(Place { read_only, whole: true, .. }) | Form::Instance { read_only, .. } = &mut base.form {
            read_only.take_if(|reason| is_own_vertex && *reason == ReadOnly::OtherVertex);
        }
        let is_vector = base.ty.value_type().is_some();
        let selected = match (known, &mut base.form) {
            (_, Form::Instance { indices, .. }) => {
                indices.push(index.first());
                Operand { ty: element, ..base }
            }
            (Some(lane), _) if is_vector => self.select_lanes(base, [lane as u8; 4], 1),
            (Some(position), _) => self.part(&base, position as u32),
            (None, _) => self.dynamic_element(base, element, index.first()),
        };
        Ok(Operand { at: here, ..selected })
    }

    fn dynamic_element(&mut self, base: Operand, element: Type, index: Value) -> Operand {
        let code = &mut self.code;
        let form = match (&base.form, base.ty.numeric()) {
            (&Form::Values([vector, ..]), Some(Numeric { columns: 1, rows, .. })) => {
                Form::Values([choose(code, index, rows, |code, lane| code.lane(vector, lane)); 4])
            }
            (Form::Values(columns), Some(shape)) => {
                Form::Values([choose(code, index, shape.columns, |_, column| columns[usize::from(column)]); 4])
            }
            (&Form::Place(place), Some(Numeric { columns: 1, .. })) => {
                Form::Place(Place { lane: Some(index), whole: false, ..place })
            }
            (form, _) => {
                let place = if let &Form::Place(place) = form { place } else { Place::temporary(self.address(&base)) };
                Form::Place(Place {
                    deref: self.code.deref_array(&self.ir.types, place.deref, index),
                    whole: false,
                    ..place
                })
            }
        };
        Operand { ty: element, form, constant: false, at: base.at }
    }

    /// Records an index into an array, and checks that one which is not constant is allowed there.
    fn note_index(&mut self, base: &Operand, known: Option<u32>, at: At) -> Checked<()> {
        let Some((_, length)) = self.ir.types.as_array(base.ty) else { return Ok(()) };
        let (binding, whole, mode) = match &base.form {
            Form::Place(place) => {
                (place.binding.map(|index| index as usize), place.whole, self.code.deref_mode(place.deref))
            }
            Form::Instance { binding, indices, .. } => (Some(*binding), indices.is_empty(), None),
            _ => (None, false, None),
        };
        if let Some(binding) = binding.filter(|_| whole) {
            let span = self.span(at);
            let usage = &mut self.bindings[binding].usage;
            match known {
                Some(index) if usage.max_index.is_some_and(|(largest, _)| largest >= index) => {}
                Some(index) => {
                    usage.max_index = Some((index, span));
                    self.check_builtin_length(binding, index + 1, at)?;
                }
                None => _ = usage.dynamic_index.get_or_insert(span),
            }
        }
        if known.is_some() {
            return Ok(());
        }
        let sized_by_linker =
            whole && binding.is_some_and(|index| self.bindings[index].read_only == Some(ReadOnly::OtherVertex));
        let is_block = binding.is_some_and(|index| matches!(self.bindings[index].role, Role::Block(_)));
        let has_length = length.is_some() || sized_by_linker || mode == Some(Mode::Ssbo) && !is_block;
        ensure!(has_length, self, UNSIZED_ARRAY, at, "an array without a size takes only constant indices");
        let element = self.ir.types.innermost(base.ty);
        let (needed, what) = match mode {
            Some(Mode::Ubo) if is_block => (feature::GPU_SHADER5, "uniform blocks"),
            Some(Mode::Ssbo) if is_block => (since(400, NEVER, &[Extension::ARB_gpu_shader5]), "storage blocks"),
            _ if element.as_sampler().is_some() && self.has(feature::V130) => (feature::GPU_SHADER5, "samplers"),
            _ if element.as_image().is_some() => (feature::DESKTOP, "images"),
            Some(Mode::Output)
                if self.language.stage == Stage::Fragment && self.target.is_strict() && self.has(feature::V130) =>
            {
                (feature::DESKTOP, "fragment outputs")
            }
            _ => return self.check_webgl_index(mode, element, at),
        };
        self.require(needed, at, format_args!("indices into arrays of {what} that are not constant"))
    }

    pub(super) fn field(&mut self, base: &ast::Expr, name: At, here: At) -> Checked<Operand> {
        let base = self.expression(base)?;
        let text = self.name(name);
        let selected = match self.ir.types.kind(base.ty) {
            TypeKind::Numeric(shape @ Numeric { columns: 1, .. }) => self.swizzle(base, shape, name)?,
            TypeKind::Struct(structure) => match self.member_position(base.ty, name) {
                Some(index) => self.member(base, index, name),
                None => {
                    let help = suggest(text, structure.fields.iter().map(|field| field.name.as_str()));
                    let reported = error!(self, NO_SUCH_MEMBER, name, "{} has no member `{text}`", self.show(base.ty));
                    self.report.help(|| help);
                    return Err(reported);
                }
            },
            _ => bail!(self, NO_SUCH_MEMBER, name, "{} has no members", self.show(base.ty)),
        };
        Ok(Operand { at: here, ..selected })
    }

    pub(super) fn member(&mut self, base: Operand, index: usize, name: At) -> Operand {
        match base.form {
            Form::Instance { binding, indices, read_only } => {
                let member = binding + 1 + index;
                let Storage::Global(variable) = self.bindings[member].storage else {
                    unreachable!("a member has a variable")
                };
                let root = self.code.deref_var(&self.ir.variables, variable);
                let deref =
                    indices.iter().fold(root, |parent, &index| self.code.deref_array(&self.ir.types, parent, index));
                let place = Place { binding: Some(member as u32), whole: true, read_only, ..Place::temporary(deref) };
                Operand::place(self.bindings[member].ty, place, name)
            }
            _ => {
                let mut selected = self.part(&base, index as u32);
                if let Form::Place(Place { binding: Some(binding), whole, .. }) = &mut selected.form
                    && matches!(self.bindings[*binding as usize].role, Role::Block(_))
                {
                    (*binding, *whole) = (*binding + 1 + index as u32, true);
                }
                selected
            }
        }
    }

    fn swizzle(&mut self, base: Operand, shape: Numeric, name: At) -> Checked<Operand> {
        if shape.rows == 1 {
            self.require(feature::PACK_420, name, "swizzles of scalars")?;
        }
        match swizzle_lanes(self.name(name)) {
            Some((lanes, count)) if lanes.iter().all(|&lane| lane < shape.rows) => {
                Ok(self.select_lanes(base, lanes, count))
            }
            _ => bail!(self, SWIZZLE, name, "`{}` is not a swizzle of {}", self.name(name), self.show(base.ty)),
        }
    }

    fn select_lanes(&mut self, base: Operand, lanes: [u8; 4], count: u8) -> Operand {
        let ty = base.ty.numeric().map_or(base.ty, |shape| Type::vector(shape.scalar, count));
        let chosen = &lanes[..count.into()];
        let form = match base.form {
            Form::Place(Place { lane: Some(_), .. }) if count == 1 => base.form,
            Form::Place(place @ Place { lane: None, .. }) => {
                let repeats = (1..chosen.len()).any(|position| chosen[..position].contains(&chosen[position]));
                let lanes = place.swizzle.map_or(lanes, |(inner, _)| lanes.map(|lane| inner[usize::from(lane)]));
                let read_only = place.read_only.or(repeats.then_some(ReadOnly::RepeatedLane));
                Form::Place(Place { swizzle: Some((lanes, count)), whole: false, read_only, ..place })
            }
            _ => {
                let vector = self.read(base.clone()).unwrap_or_else(|_| self.loaded(base.clone())).first();
                Form::Values([self.code.swizzle(vector, chosen); 4])
            }
        };
        Operand { ty, form, ..base }
    }

    pub(super) fn length(&mut self, base: &ast::Expr, name: At, here: At) -> Checked<Operand> {
        self.require(feature::V120, name, "methods")?;
        ensure!(self.name(name) == "length", self, NO_SUCH_MEMBER, name, "the only method is `length`");
        let effects = self.effects;
        let base = self.expression(base)?;
        if base.ty.numeric().is_some() {
            self.require(feature::PACK_420_OR_ES31, name, "`length` of a vector or matrix")?;
        }
        let (value, constant) = match (self.ir.types.element(base.ty), &base.form) {
            (None, _) => bail!(self, NO_SUCH_MEMBER, name, "{} has no length", self.show(base.ty)),
            (Some((_, Some(length))), _) => (self.code.uint(length), self.effects == effects || !self.is_es()),
            (_, &Form::Place(place)) if self.has(feature::STORAGE_BLOCKS) => {
                if let Some(binding) = place.binding {
                    let span = self.span(base.at);
                    self.bindings[binding as usize].usage.read.get_or_insert(span);
                }
                (self.code.emit(Op::ArrayLength, ValueType::INT, &[place.deref]), false)
            }
            _ => bail!(self, UNSIZED_ARRAY, base.at, "the array has no size yet"),
        };
        Ok(Operand::value(Type::INT, value, constant, here))
    }
}
