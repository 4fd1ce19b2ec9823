//! Interface blocks. A uniform or storage block is one variable; each member of an input or output block is its own.

use glsl_lang::ast;
use smol_str::format_smolstr;

use super::layout::LayoutId;
use super::qualifier::Written;
use super::scope::{Binding, Meaning, Role, Storage};
use super::{At, Checker, at};
use crate::Stage;
use crate::frontend::builtins;
use crate::frontend::keywords::Words;
use crate::frontend::language as feature;
use crate::frontend::report::Checked;
use crate::nir::interface::{Block, Declaration, Initializer, Usage};
use crate::nir::layout::{Rules, align_up};
use crate::nir::{Contents, Field, Mode, Packing, Qualifiers, Type, Variable};
use crate::target::Limit;

/// What a block's members inherit from it.
pub struct Heading {
    pub name: At,
    pub mode: Mode,
    pub qualifiers: Qualifiers,
}

fn is_buffer(mode: Mode) -> bool {
    matches!(mode, Mode::Ubo | Mode::Ssbo)
}

impl Checker<'_> {
    pub(super) fn block(&mut self, node: &ast::Block) -> Checked<()> {
        self.declare_block(node).inspect_err(|&reported| match &node.identifier {
            Some(instance) => self.poison(at(&instance.ident), reported),
            None => node
                .fields
                .iter()
                .flat_map(|line| &line.identifiers)
                .for_each(|member| self.poison(at(&member.ident), reported)),
        })
    }

    fn declare_block(&mut self, node: &ast::Block) -> Checked<()> {
        let (name, instance) = (at(&node.name), node.identifier.as_ref().map(|instance| at(&instance.ident)));
        let heading = self.heading(&node.qualifier, name)?;
        if let Some(instance) = instance {
            self.require(feature::since(150, 300, &[]), instance, "instance names of blocks")?;
        }
        let is_builtin = self.name(name) == "gl_PerVertex" && !is_buffer(heading.mode);
        let mut members = Vec::new();
        for line in &node.fields {
            self.member_line(line, &heading, &mut members)?;
        }
        if is_builtin {
            self.check_per_vertex(&heading, instance, &members)?;
        } else {
            self.declare_block_name(&heading)?;
            members.iter().try_for_each(|&(_, name)| self.check_name(name))?;
        }
        match heading.mode {
            Mode::Ubo | Mode::Ssbo => self.check_buffer_members(&heading, &members)?,
            _ => self.place_varying_members(&heading, &mut members)?,
        }
        let names: Vec<At> = members.iter().map(|&(_, name)| name).collect();
        let structure = self.aggregate(Some(name), members, name)?;
        let ty = self
            .with_dimensions(structure, node.identifier.as_ref().and_then(|instance| instance.array_spec.as_ref()))?;
        self.check_block_array(&heading, ty, instance.unwrap_or(name))?;
        let binding = self.add_block(&heading, instance, ty, &names);
        let visible = instance
            .map_or_else(|| names.into_iter().zip(binding + 1..).collect(), |instance| vec![(instance, binding)]);
        for (name, binding) in visible {
            match is_builtin {
                true => self.scopes.set(self.symbol(name), Meaning::Variable(binding), self.span(name)),
                false => self.declare(name, Meaning::Variable(binding))?,
            }
        }
        self.size_by_vertices(binding, heading.mode, heading.qualifiers.patch, instance.unwrap_or(name))
    }

    fn heading(&mut self, node: &ast::TypeQualifier, name: At) -> Checked<Heading> {
        let (written, stage) = (self.qualifiers(Some(node))?, self.language.stage);
        ensure!(self.scopes.is_global(), self, BLOCK, name, "a block must be global");
        let (mode, needed, extra) = match (written.words & Words::STORAGE, stage) {
            (Words::UNIFORM, _) => (Mode::Ubo, feature::UNIFORM_BLOCKS, Words::empty()),
            (Words::BUFFER, _) => (Mode::Ssbo, feature::STORAGE_BLOCKS, Words::MEMORY),
            (word @ Words::IN, Stage::Vertex | Stage::Compute)
            | (word @ Words::OUT, Stage::Fragment | Stage::Compute) => {
                bail!(self, BLOCK, name, "a {stage} shader cannot have an `{}` block", word.spelling());
            }
            (Words::IN, _) => (Mode::Input, feature::IO_BLOCKS, Words::PATCH),
            (Words::OUT, _) => (Mode::Output, feature::IO_BLOCKS, Words::PATCH),
            _ => bail!(self, BLOCK, name, "a block must be `in`, `out`, `uniform` or `buffer`"),
        };
        self.require(needed, name, format_args!("`{}` blocks", (written.words & Words::STORAGE).spelling()))?;
        self.allow_only(&written, Words::STORAGE | Words::LAYOUT | extra, "a block")?;
        let mut qualifiers = Qualifiers::default();
        if is_buffer(mode) {
            qualifiers = self.defaults.blocks[usize::from(mode == Mode::Ssbo)];
            qualifiers.packing.get_or_insert(Packing::Shared);
            qualifiers.access = self.access_of(&written, Type::VOID, true)?;
        }
        self.apply_varying_words(&written, mode, &mut qualifiers)?;
        self.inherit_output_defaults(mode, &mut qualifiers);
        for entry in &written.layout {
            match entry.id {
                LayoutId::Component(_) => return Err(self.misplaced_layout(entry, "a block")),
                _ if !is_buffer(mode) => self.apply_varying_layout(entry, mode, &mut qualifiers)?,
                LayoutId::Packing(packing) if packing != Packing::Std430 || mode == Mode::Ssbo => {
                    qualifiers.packing = Some(packing)
                }
                LayoutId::RowMajor(row_major) => qualifiers.row_major = row_major,
                LayoutId::Align(align) => qualifiers.align = Some(align),
                LayoutId::Binding(binding) => qualifiers.binding = Some(binding),
                _ => {
                    return Err(self.misplaced_layout(
                        entry,
                        if mode == Mode::Ubo { "a uniform block" } else { "a storage block" },
                    ));
                }
            }
        }
        self.apply_xfb_stride(&written, &qualifiers)?;
        Ok(Heading { name, mode, qualifiers })
    }

    /// A block's name must differ from every global's, and from that of each other block of its interface.
    fn declare_block_name(&mut self, &Heading { name, mode, .. }: &Heading) -> Checked<()> {
        if !matches!(self.scopes.get(self.symbol(name)), Some(Meaning::BlockName)) {
            return self.declare(name, Meaning::BlockName);
        }
        let twin = self.interface.blocks.iter().find(|block| block.mode == mode && block.name == *self.name(name));
        twin.map(|block| block.span).map_or(Ok(()), |earlier| Err(self.redeclared(name, earlier)))
    }

    fn member_line(
        &mut self,
        line: &ast::StructFieldSpecifier,
        heading: &Heading,
        members: &mut Vec<(Field, At)>,
    ) -> Checked<()> {
        let written = self.qualifiers(line.qualifier.as_ref())?;
        let base = self.member_base_type(line, false)?;
        let opaque = self.ir.types.contains(base, Contents::OPAQUE | Contents::SUBROUTINE);
        ensure!(!opaque, self, OPAQUE, at(&line.ty), "a block cannot hold {}", self.show(base));
        let mut qualifiers = self.member_qualifiers(&written, heading)?;
        let is_builtin = line.identifiers.iter().all(|member| self.name(at(member)).starts_with("gl_"));
        qualifiers.precision =
            if is_builtin { written.precision() } else { self.precision_of(&written, base, at(&line.ty))? };
        for declarator in &line.identifiers {
            let (name, ty) = (at(&declarator.ident), self.with_dimensions(base, declarator.array_spec.as_ref())?);
            self.check_inner_sizes(ty, name)?;
            members.push((Field { name: self.name(name).clone(), ty, qualifiers }, name));
        }
        Ok(())
    }

    fn member_qualifiers(&mut self, written: &Written, heading: &Heading) -> Checked<Qualifiers> {
        let (mode, block) = (heading.mode, &heading.qualifiers);
        let varying = Words::INTERPOLATION | Words::AUXILIARY | Words::INVARIANT;
        let own = match mode {
            Mode::Ubo => Words::UNIFORM,
            Mode::Ssbo => Words::BUFFER | Words::MEMORY,
            Mode::Input => Words::IN | varying,
            _ => Words::OUT | varying,
        };
        self.allow_only(written, own | Words::LAYOUT | Words::PRECISION | Words::PRECISE, "a member of this block")?;
        let precise = written.words.contains(Words::PRECISE);
        let mut qualifiers =
            Qualifiers { location: None, binding: None, xfb_offset: None, packing: None, precise, ..*block };
        qualifiers.access |= self.access_of(written, Type::VOID, true)?;
        self.apply_varying_words(written, mode, &mut qualifiers)?;
        for entry in &written.layout {
            match entry.id {
                LayoutId::Stream(stream) if stream != block.stream => {
                    bail!(self, LAYOUT, entry.at, "a member must be in its block's stream")
                }
                LayoutId::XfbBuffer(buffer) if buffer != block.xfb_buffer.unwrap_or(0) => {
                    bail!(self, LAYOUT, entry.at, "a member must be in its block's `xfb_buffer`");
                }
                _ if !is_buffer(mode) => self.apply_varying_layout(entry, mode, &mut qualifiers)?,
                LayoutId::RowMajor(row_major) => qualifiers.row_major = row_major,
                LayoutId::Align(align) => qualifiers.align = Some(align),
                LayoutId::Offset(offset) => {
                    self.require(feature::ENHANCED_LAYOUTS, entry.at, "offsets of block members")?;
                    qualifiers.offset = Some(offset);
                }
                _ => return Err(self.misplaced_layout(entry, "a member of a uniform or storage block")),
            }
        }
        self.apply_xfb_stride(written, &qualifiers).map(|()| qualifiers)
    }

    fn check_buffer_members(&mut self, heading: &Heading, members: &[(Field, At)]) -> Checked<()> {
        let packing = heading.qualifiers.packing.unwrap_or(Packing::Shared);
        let is_explicit = members.iter().any(|(field, _)| field.qualifiers.offset.or(field.qualifiers.align).is_some());
        let mut end = 0u32;
        for (index, &(ref field, name)) in members.iter().enumerate() {
            let may_be_open = heading.mode == Mode::Ssbo && index + 1 == members.len() || !self.is_es();
            ensure!(
                may_be_open || !self.ir.types.contains(field.ty, Contents::UNSIZED),
                self,
                UNSIZED_ARRAY,
                name,
                "the array needs a size"
            );
            if !is_explicit {
                continue;
            }
            let Qualifiers { offset, align, .. } = field.qualifiers;
            let is_standard = matches!(packing, Packing::Std140 | Packing::Std430) || offset.or(align).is_none();
            ensure!(is_standard, self, LAYOUT, name, "`offset` and `align` need a `std140` or `std430` block");
            let align = align.unwrap_or(1);
            ensure!(align.is_power_of_two(), self, LAYOUT, name, "`align` must be a power of two, not {align}");
            let extent = self.ir.types.extent(field.ty, Rules { packing, row_major: field.qualifiers.row_major });
            if let Some(offset) = offset {
                let alignment = extent.alignment;
                ensure!(
                    offset % alignment == 0,
                    self,
                    LAYOUT,
                    name,
                    "the offset {offset} is not a multiple of the alignment, {alignment}"
                );
                ensure!(
                    offset >= end,
                    self,
                    LAYOUT,
                    name,
                    "the offset {offset} is before the end of the previous member, {end}"
                );
            }
            end = align_up(offset.unwrap_or(end), extent.alignment.max(align)).saturating_add(extent.size);
        }
        Ok(())
    }

    /// Checks the members of an input or output block, and spreads its `xfb_offset` over them.
    fn place_varying_members(&mut self, heading: &Heading, members: &mut [(Field, At)]) -> Checked<()> {
        let block = &heading.qualifiers;
        let located = members.iter().filter(|(field, _)| field.qualifiers.location.is_some()).count();
        let is_consistent = block.location.is_some() || located == 0 || located == members.len();
        ensure!(
            is_consistent,
            self,
            LAYOUT,
            heading.name,
            "in a block without a location, all members or none must have one"
        );
        let mut next_offset = block.xfb_offset;
        for &mut (Field { ty, ref mut qualifiers, ref name }, at) in members {
            if let Some(offset) = block.xfb_offset {
                self.check_xfb_offset(offset, ty, at)?;
                let own =
                    *qualifiers.xfb_offset.get_or_insert(align_up(next_offset.unwrap_or(0), self.xfb_alignment(ty)));
                next_offset = Some(own.saturating_add(self.ir.types.words(ty).saturating_mul(4)));
            }
            let needs_size = self.is_es() && !name.starts_with("gl_");
            ensure!(
                !(needs_size && self.ir.types.contains(ty, Contents::UNSIZED)),
                self,
                UNSIZED_ARRAY,
                at,
                "the array needs a size"
            );
            self.check_varying(ty, heading.mode, qualifiers, at, true)?;
            self.check_component(ty, qualifiers, block.location.or(qualifiers.location).is_some(), at)?;
        }
        Ok(())
    }

    fn check_block_array(&mut self, &Heading { mode, ref qualifiers, .. }: &Heading, ty: Type, at: At) -> Checked<()> {
        let per_vertex = self.is_per_vertex(mode, qualifiers.patch);
        let types = &self.ir.types;
        let lengths: Vec<_> = std::iter::successors(types.as_array(ty), |&(element, _)| types.as_array(element))
            .map(|(_, n)| n)
            .collect();
        let has_member_locations = types
            .as_struct(types.innermost(ty))
            .is_some_and(|all| all.fields.iter().any(|field| field.qualifiers.location.is_some()));
        ensure!(
            lengths.iter().skip(1).all(Option::is_some),
            self,
            UNSIZED_ARRAY,
            at,
            "only the outermost dimension can lack a size"
        );
        let may_be_open = per_vertex || !self.is_es() && mode != Mode::Output;
        ensure!(
            may_be_open || lengths.first() != Some(&None),
            self,
            UNSIZED_ARRAY,
            at,
            "the array of blocks needs a size"
        );
        if lengths.len() > 1 {
            ensure!(
                !self.name(at).starts_with("gl_"),
                self,
                BUILTIN_REDECLARATION,
                at,
                "`{}` has one dimension",
                self.name(at)
            );
            self.require(feature::DESKTOP, at, "arrays of arrays of blocks")?;
        }
        let is_repeated = lengths.len() > usize::from(per_vertex);
        ensure!(
            !(is_repeated && has_member_locations),
            self,
            LAYOUT,
            at,
            "members of an array of blocks cannot have locations"
        );
        let limit = if mode == Mode::Ubo { Limit::UniformBufferBindings } else { Limit::ShaderStorageBufferBindings };
        match qualifiers.binding {
            Some(binding) => self.check_bindings(binding, self.element_count(ty), limit, at),
            None if is_buffer(mode) => Ok(()),
            None => self.check_size(ty, at),
        }
    }

    /// `member` inside the array dimensions of `block`.
    fn inside_dimensions(&mut self, block: Type, member: Type) -> Type {
        let Some((element, length)) = self.ir.types.as_array(block) else { return member };
        let element = self.inside_dimensions(element, member);
        self.ir.types.array(element, length)
    }

    /// Adds a block to the IR and the interface. Returns the instance's binding, which its members' bindings follow.
    pub(super) fn add_block(
        &mut self,
        &Heading { name: at, mode, qualifiers }: &Heading,
        instance: Option<At>,
        ty: Type,
        names: &[At],
    ) -> usize {
        let Some(structure) = self.ir.types.as_struct(self.ir.types.innermost(ty)).cloned() else {
            unreachable!("a block has members")
        };
        let (index, first, span) = (self.interface.blocks.len(), self.interface.declarations.len(), self.span(at));
        let per_vertex = self.is_per_vertex(mode, qualifiers.patch);
        let read_only = self.read_only_reason(mode, per_vertex);
        let whole = is_buffer(mode)
            .then(|| self.ir.variables.add(Variable { qualifiers, ..Variable::new(structure.name.clone(), ty, mode) }));
        let storage = whole.map_or(Storage::Instance, Storage::Global);
        let binding = self.bind(Binding { read_only, ..Binding::new(ty, storage, span, Role::Block(index)) });
        for ((field, &name), position) in structure.fields.into_iter().zip(names).zip(0..) {
            let Field { ty: member_type, qualifiers, .. } = field;
            let builtin = builtins::redeclarable_member(&field.name, &self.language).and_then(|member| member.builtin);
            let variable = whole.unwrap_or_else(|| {
                let name =
                    instance.map_or(field.name.clone(), |_| format_smolstr!("{}.{}", structure.name, field.name));
                let variable = Variable::new(name, self.inside_dimensions(ty, member_type), mode);
                self.ir.variables.add(Variable {
                    qualifiers,
                    builtin,
                    per_vertex: per_vertex && !qualifiers.patch,
                    ..variable
                })
            });
            let storage = whole.map_or(Storage::Global(variable), |block| Storage::Member(block, position));
            let (span, role) = (self.span(name), Role::Declaration(self.interface.declarations.len()));
            self.bind(Binding {
                read_only,
                access: qualifiers.access,
                ..Binding::new(member_type, storage, span, role)
            });
            self.interface.declarations.push(Declaration {
                name: field.name,
                ty: member_type,
                mode,
                qualifiers,
                builtin,
                span,
                explicit: true,
                block: Some(index),
                variable: Some(variable),
                initializer: Initializer::None,
                usage: Usage::default(),
            });
        }
        let (name, instance, members) =
            (structure.name, instance.map(|at| self.name(at).clone()), first..first + names.len());
        self.interface.blocks.push(Block {
            name,
            instance,
            ty,
            mode,
            qualifiers,
            span,
            explicit: true,
            members,
            usage: Usage::default(),
        });
        binding
    }
}
