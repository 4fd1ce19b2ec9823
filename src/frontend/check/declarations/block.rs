//! Interface blocks: their qualifiers, their members and their instances.

use glsl_lang::ast;

use super::layout::{LayoutId, check_bindings};
use super::qualifier::QualifierList;
use super::structure::MemberList;
use super::{Declarations, handle, varying};
use crate::Stage;
use crate::frontend::analysis::{DeclarationKind, Key};
use crate::frontend::check::context::{Context, Described};
use crate::frontend::check::globals::{BlockHeader, Declared, is_buffer, is_per_vertex};
use crate::frontend::check::names::{self, BindingId, Entity};
use crate::frontend::check::{handles, type_rules, webgl, yuv};
use crate::frontend::keywords::Words;
use crate::frontend::language as feature;
use crate::frontend::parse::at;
use crate::frontend::report::Checked;
use crate::frontend::token::TokenRange;
use crate::nir::layout::{Rules, align_up};
use crate::nir::{Contents, Field, Mode, Packing, Qualifiers, Type};
use crate::target::Limit;

impl Declarations<'_, '_> {
    pub(super) fn block(&mut self, node: &ast::Block) -> Checked<()> {
        let Err(reported) = self.declare_block(node) else { return Ok(()) };
        match &node.identifier {
            Some(instance) => self.names.poison(self.cx, at(&instance.ident), DeclarationKind::Variable, reported),
            None => {
                for member in node.fields.iter().flat_map(|line| &line.identifiers) {
                    self.names.poison(self.cx, at(&member.ident), DeclarationKind::Member, reported);
                }
            }
        }
        Err(reported)
    }

    fn declare_block(&mut self, node: &ast::Block) -> Checked<()> {
        let header = self.block_header(&node.qualifier, at(&node.name))?;
        let instance = node.identifier.as_ref().map(|instance| at(&instance.ident));
        if let Some(instance) = instance {
            self.cx.require(feature::since(150, 300, &[]), instance, "instance names of blocks")?;
        }
        let mut members = self.member_lines(&node.fields, |this, line, all| this.block_line(line, &header, all))?;
        let member_names: Vec<TokenRange> = members.iter().map(|&(_, name)| name).collect();
        let is_builtin = self.cx.name(header.name) == "gl_PerVertex" && !is_buffer(header.mode);
        if is_builtin {
            self.redeclare_per_vertex(&header, instance, &members)?;
        } else {
            self.declare_block_name(&header)?;
            member_names.iter().try_for_each(|&name| names::check_name(self.cx, name))?;
        }
        match is_buffer(header.mode) {
            true => check_buffer_members(self.cx, &header, &members)?,
            false => place_varying_members(self.cx, &header, &mut members)?,
        }

        let structure = self.names.members.define(self.cx, Some(header.name), members, header.name)?;
        self.cx.record_alias(Key::Type(structure), Key::Spelled(self.cx.token(header.name).spelled_at));
        self.cx.record_extent(Key::Type(structure), at(node));
        let dimensions = node.identifier.as_ref().and_then(|instance| instance.array_spec.as_ref());
        let ty = self.expressions().with_dimensions(structure, dimensions)?;
        let last_name = instance.unwrap_or(header.name);
        check_instance_type(self.cx, &header, ty, last_name)?;

        let id = self.globals.add_block(self.cx, self.names, &header, instance, ty, &member_names);
        if let Some(instance) = instance {
            self.make_visible(instance, id, is_builtin)?;
            self.cx.record_declaration(instance, self.names.describe(id));
        } else {
            for (name, position) in member_names.into_iter().zip(0..) {
                self.make_visible(name, id.member(position), is_builtin)?;
                let (variable, member) = (Key::Variable(id.member(position).0), Key::Member(structure, position));
                self.cx.record_global_member(name, variable, member);
            }
        }
        self.globals.size_by_vertices(self.cx, self.names, id, (header.mode, header.qualifiers.patch), last_name)
    }

    fn make_visible(&mut self, name: TokenRange, id: BindingId, is_builtin: bool) -> Checked<()> {
        if is_builtin {
            self.names.scopes.set(self.cx.symbol(name), Entity::Variable(id), self.cx.span(name));
            return Ok(());
        }
        self.names.declare(self.cx, name, Entity::Variable(id))
    }

    fn block_header(&mut self, node: &ast::TypeQualifier, name: TokenRange) -> Checked<BlockHeader> {
        let list = self.qualifier_list(node)?;
        if !self.names.scopes.is_global() {
            bail!(self.cx, BLOCK, name, "a block must be global");
        }
        let mode = block_mode(self.cx, &list, name)?;
        let mut qualifiers = Qualifiers::default();
        if is_buffer(mode) {
            qualifiers = *self.defaults.blocks(mode);
            qualifiers.packing.get_or_insert(webgl::default_packing(self.cx));
            qualifiers.access = list.access();
        }
        varying::apply_words(self.cx, &list, mode, &mut qualifiers)?;
        self.inherit_output_defaults(mode, &mut qualifiers);
        for entry in &list.layout {
            match entry.id {
                LayoutId::Component(_) => return Err(entry.misplaced(self.cx, "a block")),
                _ if !is_buffer(mode) => varying::apply_layout(self.cx, entry, mode, &mut qualifiers)?,
                LayoutId::Packing(packing) if has_packing(mode, packing) => qualifiers.packing = Some(packing),
                LayoutId::RowMajor(row_major) => qualifiers.row_major = row_major,
                LayoutId::Align(align) => qualifiers.align = Some(align),
                LayoutId::Binding(binding) => qualifiers.binding = Some(binding),
                _ if mode == Mode::Ubo => return Err(entry.misplaced(self.cx, "a uniform block")),
                _ => return Err(entry.misplaced(self.cx, "a storage block")),
            }
        }
        self.apply_xfb_stride(&list, &qualifiers)?;
        Ok(BlockHeader { name, mode, qualifiers })
    }

    /// A block's name must differ from every global's, and from that of each other block of its interface.
    fn declare_block_name(&mut self, header: &BlockHeader) -> Checked<()> {
        let name = header.name;
        let mut blocks = self.globals.interface.blocks.iter();
        if !matches!(self.names.scopes.get(self.cx.symbol(name)), Some(Entity::BlockName)) {
            self.names.declare(self.cx, name, Entity::BlockName)?;
        } else if let Some(twin) = blocks.find(|block| block.mode == header.mode && block.name == *self.cx.name(name)) {
            return Err(names::redeclared(self.cx, name, twin.span));
        }
        let key = Key::Spelled(self.cx.token(name).spelled_at);
        self.cx.record_declaration(name, Described::untyped(key, DeclarationKind::Block));
        Ok(())
    }

    fn block_line(
        &mut self,
        line: &ast::StructFieldSpecifier,
        header: &BlockHeader,
        members: &mut MemberList,
    ) -> Checked<()> {
        let list = self.qualifiers(line.qualifier.as_ref(), &line.ty)?;
        let base = self.member_base_type(line, false)?;
        yuv::check_holds_no_standard(self.cx, base, at(&line.ty))?;
        if handles::is_opaque(self.cx, base) || self.cx.types.contains(base, Contents::SUBROUTINE) {
            bail!(self.cx, OPAQUE, at(&line.ty), "a block cannot hold {}", self.cx.show(base));
        }
        let mut of_image = Qualifiers::default();
        let list = handle::take_image_qualifiers(self.cx, &list, base, &mut of_image)?;
        let mut qualifiers = member_qualifiers(self.cx, &list, header)?;
        qualifiers.access |= of_image.access;
        qualifiers.format = of_image.format;
        handle::check_member(self.cx, base, &qualifiers, at(&line.ty))?;
        self.apply_xfb_stride(&list, &qualifiers)?;
        let is_builtin = line.identifiers.iter().all(|member| self.cx.name(at(member)).starts_with("gl_"));
        qualifiers.precision =
            if is_builtin { list.precision() } else { self.precision_of(&list, base, at(&line.ty))? };
        for declarator in &line.identifiers {
            let name = at(&declarator.ident);
            let ty = self.expressions().with_dimensions(base, declarator.array_spec.as_ref())?;
            type_rules::check_inner_sizes(self.cx, ty, name)?;
            members.push((Field { name: self.cx.name(name).clone(), ty, qualifiers }, name));
        }
        Ok(())
    }
}

/// Whether blocks of a mode can be packed in this way.
pub fn has_packing(mode: Mode, packing: Packing) -> bool {
    packing != Packing::Std430 || mode == Mode::Ssbo
}

fn block_mode(cx: &mut Context<'_>, list: &QualifierList, name: TokenRange) -> Checked<Mode> {
    let storage = list.words & Words::STORAGE;
    let (mode, needed, extra) = match (storage, cx.stage()) {
        (Words::UNIFORM, _) => (Mode::Ubo, feature::UNIFORM_BLOCKS, Words::empty()),
        (Words::BUFFER, _) => (Mode::Ssbo, feature::STORAGE_BLOCKS, Words::MEMORY),
        (Words::IN, Stage::Vertex | Stage::Compute) | (Words::OUT, Stage::Fragment | Stage::Compute) => {
            bail!(cx, BLOCK, name, "a {} shader cannot have an `{}` block", cx.stage(), storage.spelling());
        }
        (Words::IN, _) => (Mode::Input, feature::IO_BLOCKS, Words::PATCH),
        (Words::OUT, _) => (Mode::Output, feature::IO_BLOCKS, Words::PATCH),
        _ => bail!(cx, BLOCK, name, "a block must be `in`, `out`, `uniform` or `buffer`"),
    };
    cx.require(needed, name, format_args!("`{}` blocks", storage.spelling()))?;
    list.allow_only(cx, Words::STORAGE | Words::LAYOUT | extra, "a block")?;
    Ok(mode)
}

fn member_qualifiers(cx: &mut Context<'_>, list: &QualifierList, header: &BlockHeader) -> Checked<Qualifiers> {
    let &BlockHeader { mode, qualifiers: block, .. } = header;
    let of_varyings = Words::INTERPOLATION | Words::AUXILIARY | Words::INVARIANT;
    let of_mode = match mode {
        Mode::Ubo => Words::UNIFORM,
        Mode::Ssbo => Words::BUFFER | Words::MEMORY,
        Mode::Input => Words::IN | of_varyings,
        _ => Words::OUT | of_varyings,
    };
    list.allow_only(cx, of_mode | Words::LAYOUT | Words::PRECISION | Words::PRECISE, "a member of this block")?;
    let mut qualifiers = Qualifiers {
        location: None,
        binding: None,
        xfb_offset: None,
        packing: None,
        precise: list.words.contains(Words::PRECISE),
        access: block.access | list.access(),
        ..block
    };
    varying::apply_words(cx, list, mode, &mut qualifiers)?;
    for entry in &list.layout {
        match entry.id {
            LayoutId::Stream(stream) if stream != block.stream => {
                bail!(cx, LAYOUT, entry.at, "a member must be in its block's stream")
            }
            LayoutId::XfbBuffer(buffer) if buffer != varying::xfb_buffer(&block) => {
                bail!(cx, LAYOUT, entry.at, "a member must be in its block's `xfb_buffer`")
            }
            _ if !is_buffer(mode) => varying::apply_layout(cx, entry, mode, &mut qualifiers)?,
            LayoutId::RowMajor(row_major) => qualifiers.row_major = row_major,
            LayoutId::Align(align) => qualifiers.align = Some(align),
            LayoutId::Offset(offset) => {
                cx.require(feature::ENHANCED_LAYOUTS, entry.at, "offsets of block members")?;
                qualifiers.offset = Some(offset);
            }
            _ => return Err(entry.misplaced(cx, "a member of a uniform or storage block")),
        }
    }
    Ok(qualifiers)
}

fn is_placed(field: &Field) -> bool {
    field.qualifiers.offset.is_some() || field.qualifiers.align.is_some()
}

fn check_buffer_members(cx: &mut Context<'_>, header: &BlockHeader, members: &MemberList) -> Checked<()> {
    let packing = header.qualifiers.packing.expect("a uniform or storage block has a packing");
    let is_any_placed = members.iter().any(|(field, _)| is_placed(field));
    let mut end = 0;
    for (index, (field, name)) in members.iter().enumerate() {
        let is_sized_by_buffer = header.mode == Mode::Ssbo && index + 1 == members.len();
        if cx.is_es() && !is_sized_by_buffer {
            type_rules::check_sized(cx, field.ty, *name)?;
        }
        if is_any_placed {
            end = place_buffer_member(cx, packing, field, end, *name)?;
        }
    }
    Ok(())
}

/// Checks a member's `offset` and `align`, given where the member before it ends. Gives its own end.
fn place_buffer_member(
    cx: &mut Context<'_>,
    packing: Packing,
    field: &Field,
    end: u32,
    at: TokenRange,
) -> Checked<u32> {
    let Qualifiers { offset, align, row_major, .. } = field.qualifiers;
    if is_placed(field) && !matches!(packing, Packing::Std140 | Packing::Std430) {
        bail!(cx, LAYOUT, at, "`offset` and `align` need a `std140` or `std430` block");
    }
    if let Some(align) = align.filter(|align| !align.is_power_of_two()) {
        bail!(cx, LAYOUT, at, "`align` must be a power of two, not {align}");
    }
    let stored = cx.types.with_handles(field.ty);
    let extent = cx.types.extent(stored, Rules { packing, row_major });
    let alignment = extent.alignment;
    let start = match offset {
        Some(offset) if !offset.is_multiple_of(alignment) => {
            bail!(cx, LAYOUT, at, "the offset {offset} is not a multiple of the alignment, {alignment}")
        }
        Some(offset) if offset < end => {
            bail!(cx, LAYOUT, at, "the offset {offset} is before the end of the previous member, {end}")
        }
        Some(offset) => offset,
        None => end,
    };
    Ok(align_up(start, align.map_or(alignment, |align| align.max(alignment))).saturating_add(extent.size))
}

/// Checks the members of an input or output block, and spreads its `xfb_offset` over them.
fn place_varying_members(cx: &mut Context<'_>, header: &BlockHeader, members: &mut MemberList) -> Checked<()> {
    let block = &header.qualifiers;
    let located = members.iter().filter(|(field, _)| field.qualifiers.location.is_some()).count();
    if block.location.is_none() && located != 0 && located != members.len() {
        bail!(cx, LAYOUT, header.name, "in a block without a location, all members or none must have one");
    }
    let mut next_offset = block.xfb_offset;
    for &mut (Field { ty, ref mut qualifiers, ref name }, at) in members {
        let ty = cx.types.with_handles(ty);
        if let (Some(first), Some(next)) = (block.xfb_offset, next_offset) {
            varying::check_xfb_offset(cx, first, ty, at)?;
            let own = *qualifiers.xfb_offset.get_or_insert(align_up(next, varying::xfb_alignment(&cx.types, ty)));
            next_offset = Some(own.saturating_add(cx.types.words(ty).saturating_mul(4)));
        }
        if cx.is_es() && !name.starts_with("gl_") {
            type_rules::check_sized(cx, ty, at)?;
        }
        varying::check(cx, &Declared { name: at, ty, mode: header.mode, qualifiers: *qualifiers }, Some(block))?;
    }
    Ok(())
}

/// Checks the dimensions of a block's instance, and the bindings that its elements take.
fn check_instance_type(cx: &mut Context<'_>, header: &BlockHeader, ty: Type, at: TokenRange) -> Checked<()> {
    let &BlockHeader { mode, qualifiers, .. } = header;
    let per_vertex = is_per_vertex(cx.stage(), mode, qualifiers.patch);
    let rank = type_rules::dimensions(&cx.types, ty).count();
    type_rules::check_inner_sizes(cx, ty, at)?;
    let may_lack_size = per_vertex || !cx.is_es() && mode == Mode::Input;
    if !may_lack_size && matches!(cx.types.as_array(ty), Some((_, None))) {
        bail!(cx, UNSIZED_ARRAY, at, "the array of blocks needs a size");
    }
    if rank > 1 && cx.name(at).starts_with("gl_") {
        bail!(cx, BUILTIN_REDECLARATION, at, "`{}` has one dimension", cx.name(at));
    }
    if rank > 1 {
        cx.require(feature::DESKTOP, at, "arrays of arrays of blocks")?;
    }
    let fields = &cx.types.as_struct(cx.types.innermost(ty)).expect("a block has members").fields;
    if rank > usize::from(per_vertex) && fields.iter().any(|field| field.qualifiers.location.is_some()) {
        bail!(cx, LAYOUT, at, "members of an array of blocks cannot have locations");
    }
    let limit = if mode == Mode::Ubo { Limit::UniformBufferBindings } else { Limit::ShaderStorageBufferBindings };
    match qualifiers.binding {
        Some(binding) => check_bindings(cx, binding, type_rules::element_count(&cx.types, ty), limit, at),
        None if is_buffer(mode) => Ok(()),
        None => type_rules::check_size(cx, ty, at),
    }
}
