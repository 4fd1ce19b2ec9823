//! Assembles a module's words, section by section.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel, Op, StorageClass};

pub(super) type Id = u32;
pub(super) type Words = SmallVec<[u32; 8]>;

const GLSL_SET: Id = 1;
const MAIN: Id = 2;
const VERSION_1_5: u32 = 0x0001_0500;

#[derive(Default)]
pub(super) struct Section {
    pub words: Vec<u32>,
    /// Whether an instruction had more words than its first can count.
    overflowed: bool,
}

impl Section {
    pub fn push(&mut self, op: Op, parts: &[&[u32]]) {
        let count = 1 + parts.iter().map(|part| part.len()).sum::<usize>();
        self.overflowed |= count > u16::MAX.into();
        self.words.push((count as u32) << 16 | op as u32);
        parts.iter().for_each(|part| self.words.extend_from_slice(part));
    }
}

fn literal(text: &str) -> Words {
    let bytes = &text.as_bytes()[..text.floor_char_boundary(1024)];
    let word = |start: usize| u32::from_le_bytes([0, 1, 2, 3].map(|at| bytes.get(start + at).copied().unwrap_or(0)));
    (0..=bytes.len()).step_by(4).map(word).collect()
}

#[derive(Default)]
pub(super) struct Writer {
    ids: Id,
    capabilities: BTreeSet<Capability>,
    extensions: BTreeSet<&'static str>,
    interface: Vec<Id>,
    modes: Section,
    names: Section,
    decorations: Section,
    globals: Section,
    locals: Section,
    /// The entry point's body, after its variables.
    pub code: Section,
    /// The function that discards, once it is called.
    discard: Option<Id>,
    /// The types and constants, by their opcode and operands.
    interned: FxHashMap<Words, Id>,
}

impl Writer {
    pub fn id(&mut self) -> Id {
        self.ids += 1;
        MAIN + self.ids
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability);
        self.extensions.extend(match capability {
            Capability::ShaderClockKHR => Some("SPV_KHR_shader_clock"),
            Capability::StencilExportEXT => Some("SPV_EXT_shader_stencil_export"),
            Capability::SampleMaskPostDepthCoverage => Some("SPV_KHR_post_depth_coverage"),
            _ => None,
        });
    }

    pub fn mode(&mut self, mode: ExecutionMode, operands: &[u32]) {
        self.modes.push(Op::ExecutionMode, &[&[MAIN, mode as u32], operands]);
    }

    pub fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.names.push(Op::Name, &[&[id], &literal(name)]);
        }
    }

    pub fn name_member(&mut self, structure: Id, member: u32, name: &str) {
        self.names.push(Op::MemberName, &[&[structure, member], &literal(name)]);
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.push(Op::Decorate, &[&[id, decoration as u32], operands]);
    }

    pub fn decorate_member(&mut self, structure: Id, member: u32, decoration: Decoration, operands: &[u32]) {
        self.decorations.push(Op::MemberDecorate, &[&[structure, member, decoration as u32], operands]);
    }

    /// A type that is distinct from all others, so that it can be decorated.
    pub fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push(op, &[&[id], operands]);
        id
    }

    /// The type with these operands.
    pub fn ty(&mut self, op: Op, operands: &[u32]) -> Id {
        self.intern(op, &[], operands)
    }

    /// The constant with these operands.
    pub fn constant(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.intern(op, &[ty], operands)
    }

    fn intern(&mut self, op: Op, ty: &[Id], operands: &[u32]) -> Id {
        let key: Words = [op as u32].iter().chain(ty).chain(operands).copied().collect();
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.id();
        self.globals.push(op, &[ty, &[id], operands]);
        self.interned.insert(key, id);
        id
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.ty(Op::TypePointer, &[class as u32, pointee])
    }

    pub fn variable(&mut self, name: &str, class: StorageClass, ty: Id, initializer: Option<Id>) -> Id {
        let (pointer, id) = (self.pointer(class, ty), self.id());
        let is_local = class == StorageClass::Function;
        let section = if is_local { &mut self.locals } else { &mut self.globals };
        section.push(Op::Variable, &[&[pointer, id, class as u32], initializer.as_slice()]);
        self.interface.extend((!is_local).then_some(id));
        self.name(id, name);
        id
    }

    /// Appends an instruction that has a result.
    pub fn op(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.push(op, &[&[ty, id], operands]);
        id
    }

    /// Appends an instruction that has none.
    pub fn void(&mut self, op: Op, operands: &[u32]) {
        self.code.push(op, &[operands]);
    }

    /// Appends an instruction of `GLSL.std.450`.
    pub fn glsl(&mut self, op: spirv::GlslStd450Op, ty: Id, operands: &[Id]) -> Id {
        let id = self.id();
        self.code.push(Op::ExtInst, &[&[ty, id, GLSL_SET, op as u32], operands]);
        id
    }

    /// A pointer to a part of a variable.
    pub fn access(&mut self, class: StorageClass, pointee: Id, base: Id, indices: &[Id]) -> Id {
        if indices.is_empty() {
            return base;
        }
        let (pointer, id) = (self.pointer(class, pointee), self.id());
        self.code.push(Op::AccessChain, &[&[pointer, id, base], indices]);
        id
    }

    pub fn load(&mut self, class: StorageClass, ty: Id, base: Id, indices: &[Id]) -> Id {
        let pointer = self.access(class, ty, base, indices);
        self.op(Op::Load, ty, &[pointer])
    }

    /// Discards through a call: `OpKill` itself would end the block, and may not stand in a loop's step.
    pub fn discard(&mut self) {
        let (void, function) = (self.ty(Op::TypeVoid, &[]), self.discard.unwrap_or_else(|| self.id()));
        self.discard = Some(function);
        self.op(Op::FunctionCall, void, &[function]);
    }

    /// The module, unless an instruction was too long. The code continues the block `entry`.
    pub fn finish(mut self, model: ExecutionModel, entry: Id) -> Option<Vec<u32>> {
        let void = self.ty(Op::TypeVoid, &[]);
        let signature = self.ty(Op::TypeFunction, &[void]);
        self.name(MAIN, "main");
        self.require(Capability::Shader);
        self.globals.push(Op::Function, &[&[void, MAIN, 0, signature]]);
        self.globals.push(Op::Label, &[&[entry]]);
        self.void(Op::Return, &[]);
        self.void(Op::FunctionEnd, &[]);
        if let Some(function) = self.discard {
            let block = self.id();
            self.name(function, "discard_fragment");
            self.void(Op::Function, &[void, function, 0, signature]);
            self.void(Op::Label, &[block]);
            self.void(Op::Kill, &[]);
            self.void(Op::FunctionEnd, &[]);
        }

        let mut head = Section { words: vec![spirv::MAGIC_NUMBER, VERSION_1_5, 0, self.id(), 0], overflowed: false };
        self.capabilities.iter().for_each(|&capability| head.push(Op::Capability, &[&[capability as u32]]));
        self.extensions.iter().for_each(|name| head.push(Op::Extension, &[&literal(name)]));
        head.push(Op::ExtInstImport, &[&[GLSL_SET], &literal("GLSL.std.450")]);
        head.push(Op::MemoryModel, &[&[AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32]]);
        head.push(Op::EntryPoint, &[&[model as u32, MAIN], &literal("main"), &self.interface]);
        let sections = [head, self.modes, self.names, self.decorations, self.globals, self.locals, self.code];
        let fits = sections.iter().all(|section| !section.overflowed);
        fits.then(|| sections.map(|section| section.words).concat())
    }
}
