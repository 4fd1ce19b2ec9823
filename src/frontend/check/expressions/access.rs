//! Selecting a part of a value: indexing, members, swizzles and `length()`.

use glsl_lang::ast::{self, ExprData};

use super::memory::choose;
use super::operand::{Operand, Place, Repr, Swizzle};
use super::{Expressions, mixed};
use crate::Stage;
use crate::frontend::check::globals::check_builtin_length;
use crate::frontend::check::names::{BindingId, ReadOnly, Role, Storage};
use crate::frontend::check::{handles, webgl, yuv};
use crate::frontend::language::{self as feature, NEVER, since};
use crate::frontend::lint::Operation;
use crate::frontend::parse::at;
use crate::frontend::report::{Checked, Reported, suggest};
use crate::frontend::token::TokenRange;
use crate::nir::{Mode, Numeric, Op, Type, Value, ValueType};
use crate::target::Extension;

/// What is known of an array that is being indexed.
struct IndexedArray {
    /// The variable that it is a part of.
    binding: Option<BindingId>,
    is_whole: bool,
    mode: Option<Mode>,
}

impl Expressions<'_, '_> {
    /// The member, element or column at a position that is in range.
    pub(super) fn part(&mut self, base: &Operand, position: u32) -> Operand {
        let types = &self.cx.types;
        let fields = types.as_struct(base.ty).map(|structure| structure.fields.as_slice());
        let (ty, precision) = match fields.map(|all| &all[position as usize]) {
            Some(field) => (field.ty, field.qualifiers.precision),
            None => (types.element(base.ty).expect("an aggregate or a matrix").0, base.precision),
        };
        let repr = match (&base.repr, fields) {
            (Repr::Table(scalars), _) => {
                let skipped = match fields {
                    Some(all) => all[..position as usize].iter().map(|field| types.components(field.ty)).sum(),
                    None => position * types.components(ty),
                };
                let scalars = scalars.skipping(skipped);
                match ty.numeric() {
                    Some(shape) => Repr::of_numbers(self.code, shape, self.evaluation.pools.scalars(scalars)),
                    None => Repr::Table(scalars),
                }
            }
            (Repr::Values(columns), _) => Repr::Values([columns[position as usize]; 4]),
            (Repr::Place(place), Some(_)) => {
                Repr::Place(place.part(self.code.deref_field(types, place.deref, position)))
            }
            (Repr::Place(place), None) => {
                Repr::Place(place.part(self.code.deref_element(types, place.deref, position)))
            }
            (&Repr::Mixed { handles, data }, Some(_)) => {
                mixed::member(self.code, types, base.ty, handles, data, position)
            }
            (&Repr::Mixed { handles, data }, None) => {
                let index = self.code.uint(position);
                mixed::element(self.code, types, handles, data, index)
            }
            (Repr::Void | Repr::Instance { .. }, _) => unreachable!("a block's members are variables of their own"),
        };
        Operand { ty, repr, precision, constant: base.constant, at: base.at }
    }

    pub(super) fn index(&mut self, base: Checked<Operand>, index: &ast::Expr, here: TokenRange) -> Checked<Operand> {
        let is_own_vertex =
            matches!(index.content, ExprData::Variable(_)) && self.cx.name(at(index)) == "gl_InvocationID";
        let index = self.value(index)?;
        let mut base = base?;
        let (element, known) = self.check_index(&base, &index)?;
        if let Repr::Place(Place { read_only, is_whole: true, .. }) | Repr::Instance { read_only, .. } = &mut base.repr
            && is_own_vertex
            && *read_only == Some(ReadOnly::OtherVertex)
        {
            *read_only = None;
        }
        let is_vector = base.ty.value_type().is_some();
        let selected = match (known, &mut base.repr) {
            (_, Repr::Instance { indices, .. }) => {
                *indices = self.evaluation.pools.add_index(*indices, index.first());
                Operand { ty: element, ..base }
            }
            (Some(lane), _) if is_vector => self.swizzled(base, Swizzle::one(lane as u8))?,
            (Some(position), _) => self.part(&base, position),
            (None, _) => self.dynamic_element(base, element, index.first()),
        };
        Ok(Operand { at: here, ..selected })
    }

    /// Gives the type of the element, and the index if that is a constant expression.
    fn check_index(&mut self, base: &Operand, index: &Operand) -> Checked<(Type, Option<u32>)> {
        let Some((element, length)) = self.cx.types.element(base.ty) else {
            bail!(self.cx, INDEX, base.at, "{} cannot be indexed", self.cx.show(base.ty));
        };
        if !matches!(index.ty, Type::INT | Type::UINT) {
            bail!(self.cx, INDEX, index.at, "an index must be an integer, not {}", self.cx.show(index.ty));
        }
        let known = index.known_integer(self.code);
        let bounds = 0..length.map_or(i32::MAX.into(), i64::from);
        if let Some(position) = known.filter(|position| !bounds.contains(position)) {
            bail!(self.cx, INDEX, index.at, "the index {position} is outside {}", self.cx.show(base.ty));
        }
        let known = known.map(|position| position as u32);
        if let (None, Some(length)) = (known, length) {
            self.code.note_operation(Operation::Index(length), [index.first(); 2], index.ty == Type::UINT, index.at);
        }
        if self.cx.types.as_array(base.ty).is_some() {
            let array = self.indexed_array(base);
            if let Some(id) = array.binding.filter(|_| array.is_whole) {
                self.note_index(id, known, index.at)?;
            }
            if known.is_none() {
                self.check_dynamic_index(base.ty, &array, index.at)?;
            }
        }
        if known.is_none() && self.cx.target.is_webgl() {
            self.check_index_in_webgl(base, element, index.at)?;
        }
        Ok((element, known))
    }

    fn check_index_in_webgl(&mut self, base: &Operand, element: Type, at: TokenRange) -> Checked<()> {
        let array = self.indexed_array(base);
        let declaration = array.binding.and_then(|id| self.globals.declaration(&self.names[id]));
        if array.is_whole && declaration.is_some_and(|it| it.name == "gl_FragData") {
            webgl::check_frag_data_index(self.cx, at)?;
        }
        webgl::check_index(self.cx, self.names, array.mode, element, at)
    }

    fn indexed_array(&self, base: &Operand) -> IndexedArray {
        let (binding, is_whole, deref) = match &base.repr {
            Repr::Place(place) => (place.binding, place.is_whole, Some(place.deref)),
            Repr::Mixed { handles, data } => (data.binding, data.is_whole, Some(*handles)),
            Repr::Instance { binding, indices, .. } => (Some(*binding), indices.is_empty(), None),
            _ => (None, false, None),
        };
        IndexedArray { binding, is_whole, mode: deref.and_then(|deref| self.code.deref_mode(deref)) }
    }

    /// Records an index into the outermost dimension of a variable.
    fn note_index(&mut self, id: BindingId, known: Option<u32>, at: TokenRange) -> Checked<()> {
        let span = self.cx.span(at);
        let binding = &mut self.names[id];
        let Some(index) = known else {
            binding.usage.dynamic_index.get_or_insert(span);
            return Ok(());
        };
        if binding.usage.max_index.is_some_and(|(largest, _)| largest >= index) {
            return Ok(());
        }
        binding.usage.max_index = Some((index, span));
        match self.globals.declaration(binding) {
            Some(declaration) => check_builtin_length(self.cx, &declaration.name, index + 1, at),
            None => Ok(()),
        }
    }

    /// Checks that an array takes an index which is not a constant expression.
    fn check_dynamic_index(&mut self, ty: Type, array: &IndexedArray, at: TokenRange) -> Checked<()> {
        let cx = &mut *self.cx;
        let binding = array.binding.map(|id| &self.names[id]);
        let is_block = binding.is_some_and(|binding| matches!(binding.role, Role::Block(_)));
        let is_sized_by_linker =
            array.is_whole && binding.is_some_and(|it| it.read_only == Some(ReadOnly::OtherVertex));
        // Under the extension, it is the linker that refuses any other member.
        let may_end_block =
            !cx.version().at_least(430, 310) || binding.is_none_or(|it| self.globals.is_last_member(it));
        let is_sized_by_buffer = array.mode == Some(Mode::Ssbo) && !is_block && may_end_block;
        if matches!(cx.types.as_array(ty), Some((_, None))) && !is_sized_by_linker && !is_sized_by_buffer {
            bail!(cx, UNSIZED_ARRAY, at, "an array without a size takes only constant indices");
        }
        let element = cx.types.innermost(ty);
        let (needed, what) = match array.mode {
            Some(Mode::Ubo) if is_block => (feature::GPU_SHADER5, "uniform blocks"),
            Some(Mode::Ssbo) if is_block => (since(400, NEVER, &[Extension::ARB_gpu_shader5]), "storage blocks"),
            _ if handles::has_handles(cx, element) => return Ok(()),
            _ if element.as_sampler().is_some() && cx.has(feature::V130) => (feature::GPU_SHADER5, "samplers"),
            _ if element.as_image().is_some() => (feature::DESKTOP, "images"),
            Some(Mode::Output) if cx.stage() == Stage::Fragment && cx.target.is_strict() && cx.has(feature::V130) => {
                (feature::DESKTOP, "fragment outputs")
            }
            _ => return Ok(()),
        };
        cx.require(needed, at, format_args!("indices into arrays of {what} that are not constant"))
    }

    fn dynamic_element(&mut self, base: Operand, element: Type, index: Value) -> Operand {
        let repr = match (&base.repr, base.ty.numeric()) {
            (&Repr::Values([vector, ..]), Some(Numeric { columns: 1, rows, .. })) => {
                Repr::Values([choose(self.code, index, rows, |code, lane| code.lane(vector, lane)); 4])
            }
            (Repr::Values(columns), Some(shape)) => {
                Repr::Values([choose(self.code, index, shape.columns, |_, column| columns[usize::from(column)]); 4])
            }
            (&Repr::Place(place), Some(Numeric { columns: 1, .. })) => {
                Repr::Place(Place { lane: Some(index), is_whole: false, ..place })
            }
            (&Repr::Mixed { handles, data }, _) => mixed::element(self.code, &self.cx.types, handles, data, index),
            _ => {
                let place = base.place().unwrap_or_else(|| Place::temporary(self.address(&base)));
                Repr::Place(place.part(self.code.deref_array(&self.cx.types, place.deref, index)))
            }
        };
        Operand { ty: element, repr, constant: false, ..base }
    }

    pub(super) fn field(&mut self, base: Operand, name: TokenRange, here: TokenRange) -> Checked<Operand> {
        yuv::check_is_no_standard(self.cx, base.ty, name)?;
        let selected = match (base.ty.numeric(), self.cx.types.as_struct(base.ty)) {
            (Some(shape @ Numeric { columns: 1, .. }), _) => self.swizzle(base, shape, name)?,
            (_, Some(_)) => match self.names.members.find(self.cx, base.ty, name) {
                Some(position) => self.member(base, position),
                None => return Err(self.no_such_member(base.ty, name)),
            },
            _ => bail!(self.cx, NO_SUCH_MEMBER, name, "{} has no members", self.cx.show(base.ty)),
        };
        Ok(Operand { at: here, ..selected })
    }

    #[cold]
    fn no_such_member(&mut self, ty: Type, name: TokenRange) -> Reported {
        let cx = &mut *self.cx;
        if self.names.is_doubtful(cx, name) {
            return cx.reporter.suppress();
        }
        let text = cx.name(name);
        let reported = error!(cx, NO_SUCH_MEMBER, name, "{} has no member `{text}`", cx.show(ty));
        cx.reporter.help(|| suggest(text, cx.types.as_struct(ty)?.fields.iter().map(|field| field.name.as_str())));
        reported
    }

    pub(super) fn member(&mut self, base: Operand, position: u32) -> Operand {
        let Repr::Instance { binding, indices, read_only } = base.repr else {
            let mut selected = self.part(&base, position);
            if let Repr::Place(Place { binding: Some(binding), is_whole, .. }) = &mut selected.repr
                && matches!(self.names[*binding].role, Role::Block(_))
            {
                *binding = binding.member(position);
                *is_whole = true;
            }
            return selected;
        };
        let id = binding.member(position);
        let member = &self.names[id];
        let Storage::Global(variable) = member.storage else { unreachable!("a member has a variable") };
        let mut deref = self.code.deref_var(&self.globals.variables, variable);
        for index in self.evaluation.pools.indices(indices) {
            deref = self.code.deref_array(&self.cx.types, deref, index);
        }
        let place = Place { binding: Some(id), is_whole: true, read_only, ..Place::temporary(deref) };
        Operand { precision: member.precision, ..Operand::in_place(member.ty, place, base.at) }
    }

    fn swizzle(&mut self, base: Operand, shape: Numeric, name: TokenRange) -> Checked<Operand> {
        if shape.rows == 1 {
            self.cx.require(feature::PACK_420, name, "swizzles of scalars")?;
        }
        let text = self.cx.name(name);
        match Swizzle::named(text) {
            Some(swizzle) if swizzle.lanes().iter().all(|&lane| lane < shape.rows) => self.swizzled(base, swizzle),
            _ => bail!(self.cx, SWIZZLE, name, "`{text}` is not a swizzle of {}", self.cx.show(base.ty)),
        }
    }

    fn swizzled(&mut self, base: Operand, swizzle: Swizzle) -> Checked<Operand> {
        let count = swizzle.lanes().len() as u8;
        let ty = Type::vector(base.ty.numeric().expect("only a vector has lanes").scalar, count);
        let repr = match base.repr {
            Repr::Place(Place { lane: Some(_), .. }) if count == 1 => base.repr,
            Repr::Place(place @ Place { lane: None, .. }) => {
                let read_only = place.read_only.or(swizzle.repeats_a_lane().then_some(ReadOnly::RepeatedLane));
                let swizzle = place.swizzle.map_or(swizzle, |inner| swizzle.after(inner));
                Repr::Place(Place { swizzle: Some(swizzle), is_whole: false, read_only, ..place })
            }
            _ => {
                let vector = self.read(base)?.first();
                Repr::Values(
                    [self.code.with_precision(base.precision, |code| code.swizzle(vector, swizzle.lanes())); 4],
                )
            }
        };
        Ok(Operand { ty, repr, ..base })
    }

    /// `base.length()`. `has_effects` says whether evaluating the base had any.
    pub(super) fn length(
        &mut self,
        base: Operand,
        has_effects: bool,
        name: TokenRange,
        here: TokenRange,
    ) -> Checked<Operand> {
        let cx = &mut *self.cx;
        cx.require(feature::V120, name, "methods")?;
        if cx.name(name) != "length" {
            bail!(cx, NO_SUCH_MEMBER, name, "the only method is `length`");
        }
        if base.ty.numeric().is_some() {
            cx.require(feature::PACK_420, name, "`length` of a vector or matrix")?;
        }
        match (cx.types.element(base.ty), base.place()) {
            (None, _) => bail!(cx, NO_SUCH_MEMBER, name, "{} has no length", cx.show(base.ty)),
            (Some((_, Some(length))), _) => {
                let constant = !(has_effects && cx.is_es());
                Ok(Operand { constant, ..Operand::computed(Type::INT, self.code.uint(length), here) })
            }
            (_, Some(place)) if cx.has(feature::STORAGE_BLOCKS) => {
                if let Some(id) = place.binding {
                    self.names[id].usage.read.get_or_insert(cx.span(base.at));
                }
                Ok(Operand::computed(Type::INT, self.code.emit(Op::ArrayLength, ValueType::INT, &[place.deref]), here))
            }
            _ => bail!(cx, UNSIZED_ARRAY, base.at, "the array has no size yet"),
        }
    }
}
