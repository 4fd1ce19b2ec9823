//! Assembles a module's words, section by section.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel, Op, StorageClass};

use super::limits::{self, Limit};
use super::options::Vulkan;
use super::section::Section;

pub(super) type Id = u32;
pub(super) type Words = SmallVec<[u32; 8]>;

const GLSL_SET: Id = 1;
const MAIN: Id = 2;

fn literal(text: &str) -> Words {
    let bytes = &text.as_bytes()[..text.floor_char_boundary(1024)];
    let word = |start: usize| u32::from_le_bytes([0, 1, 2, 3].map(|at| bytes.get(start + at).copied().unwrap_or(0)));
    (0..=bytes.len()).step_by(4).map(word).collect()
}

/// Which column of a matrix an id is.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Column {
    pub matrix: Id,
    pub columns: u8,
    pub index: u8,
}

/// What is known of an id.
#[derive(Clone, Copy, Default)]
struct Facts {
    /// Where its instruction starts, if that is in the code.
    position: Option<u32>,
    is_relaxed: bool,
    is_exact: bool,
}

#[derive(Default)]
pub(super) struct Writer {
    pub vulkan: Vulkan,
    /// By id.
    facts: Vec<Facts>,
    capabilities: BTreeSet<Capability>,
    interface: Vec<Id>,
    global_variables: usize,
    modes: Section,
    names: Section,
    decorations: Section,
    globals: Section,
    locals: Section,
    /// The entry point's body, after its variables.
    pub code: Section,
    /// The results that stay even if no instruction is seen to use them.
    kept: Vec<Id>,
    /// The function that discards, once it is called.
    discard: Option<Id>,
    /// The types and constants, by their opcode and operands.
    interned: FxHashMap<Words, Id>,
    /// The pure instructions of the open regions, likewise, and their keys in order.
    available: FxHashMap<Words, Id>,
    scope: Vec<Words>,
    /// The ids that are columns of a whole matrix.
    pub columns: FxHashMap<Id, Column>,
    /// The first of SPIR-V's limits that the module has passed.
    excess: Option<Limit>,
}

impl Writer {
    pub fn new(vulkan: Vulkan) -> Self {
        Self { vulkan, facts: vec![Facts::default(); MAIN as usize + 1], ..Self::default() }
    }

    pub fn id(&mut self) -> Id {
        self.facts.push(Facts::default());
        self.facts.len() as Id - 1
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability);
    }

    /// Makes [`Self::finish`] refuse the module if `count` is past a limit.
    pub fn check(&mut self, limit: Limit, count: usize) {
        if count > limit.most {
            self.excess.get_or_insert(limit);
        }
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

    /// A constant that the pipeline may change, and so equals no other.
    pub fn specialization_constant(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push(op, &[&[ty, id], operands]);
        id
    }

    fn intern(&mut self, op: Op, ty: &[Id], operands: &[u32]) -> Id {
        let key = key(op, ty, operands);
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.id();
        self.globals.push_removable(id, op, &[ty, &[id], operands]);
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
        // Before SPIR-V 1.4 an entry point lists only its inputs and outputs.
        if matches!(class, StorageClass::Input | StorageClass::Output) || !is_local && self.vulkan >= Vulkan::V1_2 {
            self.interface.push(id);
        }
        if !is_local {
            self.global_variables += 1;
            self.check(limits::GLOBAL_VARIABLES, self.global_variables);
        }
        self.name(id, name);
        id
    }

    /// Appends an instruction that has a result. It goes again unless something uses that, or it is [kept](Self::keep).
    pub fn op(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.facts[id as usize].position = Some(self.code.words.len() as u32);
        self.code.push_removable(id, op, &[&[ty, id], operands]);
        id
    }

    /// The same for an instruction that depends on its operands alone, unless an open region already has it.
    pub fn pure(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let key = key(op, &[ty], operands);
        if let Some(&id) = self.available.get(&key) {
            return id;
        }
        let id = self.op(op, ty, operands);
        self.scope.push(key.clone());
        self.available.insert(key, id);
        id
    }

    /// Marks the start of a region, for [`Self::close_region`].
    pub fn open_region(&self) -> usize {
        self.scope.len()
    }

    /// Forgets the pure instructions of a region, which do not dominate what follows it.
    pub fn close_region(&mut self, start: usize) {
        for key in self.scope.drain(start..) {
            self.available.remove(&key);
        }
    }

    pub fn keep(&mut self, id: Id) -> Id {
        self.kept.push(id);
        id
    }

    /// The operands of the instruction that gives `id`, if it has this opcode.
    pub fn operands_if(&self, id: Id, op: Op) -> Option<&[u32]> {
        let words = &self.code.words[self.facts[id as usize].position? as usize..];
        (words[0] & 0xffff == op as u32).then(|| &words[3..(words[0] >> 16) as usize])
    }

    /// Gives an instruction of the code `RelaxedPrecision`.
    pub fn relax(&mut self, id: Id) {
        let facts = &mut self.facts[id as usize];
        facts.is_relaxed = facts.position.is_some();
    }

    pub fn is_relaxed(&self, id: Id) -> bool {
        self.facts[id as usize].is_relaxed
    }

    /// Gives an instruction of the code `NoContraction`.
    pub fn make_exact(&mut self, id: Id) {
        self.facts[id as usize].is_exact = true;
    }

    pub fn is_exact(&self, id: Id) -> bool {
        self.facts[id as usize].is_exact
    }

    /// Appends an instruction that has no result.
    pub fn void(&mut self, op: Op, operands: &[u32]) {
        self.code.push(op, &[operands]);
    }

    /// Appends an instruction of `GLSL.std.450`.
    pub fn glsl(&mut self, op: spirv::GlslStd450Op, ty: Id, operands: &[Id]) -> Id {
        let mut all = Words::from_slice(&[GLSL_SET, op as u32]);
        all.extend_from_slice(operands);
        self.op(Op::ExtInst, ty, &all)
    }

    /// A pointer to a part of a variable.
    pub fn access(&mut self, class: StorageClass, pointee: Id, base: Id, indices: &[Id]) -> Id {
        if indices.is_empty() {
            return base;
        }
        self.check(limits::INDICES, indices.len());
        let pointer = self.pointer(class, pointee);
        let mut operands = Words::from_slice(&[base]);
        operands.extend_from_slice(indices);
        self.pure(Op::AccessChain, pointer, &operands)
    }

    pub fn load(&mut self, class: StorageClass, ty: Id, base: Id, indices: &[Id]) -> Id {
        let pointer = self.access(class, ty, base, indices);
        self.op(Op::Load, ty, &[pointer])
    }

    /// The same from memory that never changes.
    pub fn load_once(&mut self, class: StorageClass, ty: Id, base: Id, indices: &[Id]) -> Id {
        let pointer = self.access(class, ty, base, indices);
        self.pure(Op::Load, ty, &[pointer])
    }

    /// Discards through a call, where `OpKill` itself may not stand, or would leave code that nothing reaches.
    pub fn call_discard(&mut self) {
        let void = self.ty(Op::TypeVoid, &[]);
        let function = self.discard.unwrap_or_else(|| self.id());
        self.discard = Some(function);
        let call = self.op(Op::FunctionCall, void, &[function]);
        self.keep(call);
    }

    /// The module, or the limit that it passes. The code continues the block `entry`.
    pub fn finish(mut self, model: ExecutionModel, entry: Id) -> Result<Vec<u32>, Limit> {
        self.close_functions(entry);
        self.remove_unused();
        self.check(limits::IDS, self.facts.len());
        self.check(limits::LOCAL_VARIABLES, self.locals.instructions());
        let head = self.head(model);
        let sections = [head, self.modes, self.names, self.decorations, self.globals, self.locals, self.code];
        let too_long = sections.iter().any(Section::has_overflowed).then_some(limits::WORDS);
        match self.excess.or(too_long) {
            Some(limit) => Err(limit),
            None => Ok(sections.map(|section| section.words).concat()),
        }
    }

    fn close_functions(&mut self, entry: Id) {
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
    }

    /// Removes what instruction selection looked through, and decorates what stays.
    fn remove_unused(&mut self) {
        let mut used = vec![false; self.facts.len()];
        for &id in &self.kept {
            used[id as usize] = true;
        }
        for section in [&mut self.code, &mut self.locals, &mut self.globals] {
            section.sweep(&mut used);
        }
        for id in (0..).zip(used).filter_map(|(id, is_used)| is_used.then_some(id)) {
            if self.is_relaxed(id) {
                self.decorate(id, Decoration::RelaxedPrecision, &[]);
            }
            if self.is_exact(id) {
                self.decorate(id, Decoration::NoContraction, &[]);
            }
        }
    }

    fn head(&self, model: ExecutionModel) -> Section {
        let mut head = Section::default();
        head.words.extend([spirv::MAGIC_NUMBER, self.vulkan.spirv_version(), 0, self.facts.len() as u32, 0]);
        for &capability in &self.capabilities {
            head.push(Op::Capability, &[&[capability as u32]]);
        }
        let extensions: BTreeSet<_> = self.capabilities.iter().filter_map(|&it| self.vulkan.extension(it)).collect();
        for name in extensions {
            head.push(Op::Extension, &[&literal(name)]);
        }
        head.push(Op::ExtInstImport, &[&[GLSL_SET], &literal("GLSL.std.450")]);
        head.push(Op::MemoryModel, &[&[AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32]]);
        head.push(Op::EntryPoint, &[&[model as u32, MAIN], &literal("main"), &self.interface]);
        head
    }
}

fn key(op: Op, ty: &[Id], operands: &[u32]) -> Words {
    let mut key = Words::from_slice(&[op as u32]);
    key.extend_from_slice(ty);
    key.extend_from_slice(operands);
    key
}
