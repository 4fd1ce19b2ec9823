//! Turns derefs of samplers, images and atomic counters into the stage's indices.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::format_smolstr;

use super::{clamp_index, offset_by};
use crate::nir::{
    Access, AccessKinds, Alu, AtomicOp, Contents, Contract, CounterOp, Function, ImageAccess, Lowered, Memory, Mode,
    Modes, Op, Operands, PassResult, Properties, Rewrite, Shader, Space, Tex, Type, TypeKind, Types, Value, ValueType,
    VarId, Variable, Variables,
};

const PLACED: Properties = Properties::INLINED.union(Properties::UNIFORMS_PLACED);

/// Gives each texture instruction its sampler's index in the stage, and a clamped offset from it.
pub fn lower_samplers(shader: &mut Shader) -> PassResult {
    lower("gl_nir_lower_samplers", shader, AccessKinds::TEXTURE, Contents::SAMPLER, |function, value, handle| {
        let Op::Tex(tex) = function.op(value) else { return Rewrite::Keep };
        function.set_op(
            value,
            Op::Tex(Tex { base: handle.variable.placement.sampler.saturating_add(handle.first) as u16, ..tex }),
        );
        function.operands_mut(value)[0] = handle.offset;
        Rewrite::Keep
    })
}

/// Gives each image instruction its image's index in the stage, a clamped offset from it, and its qualifiers.
pub fn lower_images(shader: &mut Shader) -> PassResult {
    lower("gl_nir_lower_images", shader, AccessKinds::IMAGE, Contents::IMAGE, |function, value, handle| {
        let Op::Image(image) = function.op(value) else { return Rewrite::Keep };
        let Variable { qualifiers, placement, .. } = handle.variable;
        let base = placement.image.saturating_add(handle.first) as u16;
        let lowered = ImageAccess { base, format: qualifiers.format, access: qualifiers.access, ..image };
        function.set_op(value, Op::Image(lowered));
        function.operands_mut(value)[0] = handle.offset;
        Rewrite::Keep
    })
}

/// Turns atomic counter operations into accesses to their buffers.
pub fn lower_atomics(shader: &mut Shader) -> PassResult {
    lower("gl_nir_lower_atomics", shader, AccessKinds::ATOMIC_COUNTER, Contents::ATOMIC, |function, value, handle| {
        let Op::Counter(op) = function.op(value) else { return Rewrite::Keep };
        let base = handle.variable.placement.buffer as u16;
        let memory = Memory { space: Space::Counter, access: Access::COHERENT, base, count: 1 };
        // A counter that states no offset is at the start of its buffer.
        let start = function.uint(handle.variable.qualifiers.offset.unwrap_or(0));
        let mut operands = Operands::from_slice(&[function.uint(0), offset_by(function, start, handle.offset, 4)]);
        let (lowered, step) = match op {
            CounterOp::Read => (Op::LoadMemory(memory), None),
            CounterOp::Increment => (Op::MemoryAtomic(AtomicOp::Add, memory), Some(function.uint(1))),
            CounterOp::Decrement => (Op::MemoryAtomic(AtomicOp::Add, memory), Some(function.uint(u32::MAX))),
            CounterOp::Atomic(atomic) => (Op::MemoryAtomic(atomic, memory), None),
        };
        operands.extend(function.operands(value)[1..].iter().copied().chain(step));
        let old = function.emit(lowered, ValueType::INT, &operands);
        let new = step.filter(|_| op == CounterOp::Decrement).map(|step| function.alu(Alu::IAdd, &[old, step]));
        Rewrite::Replace(new.unwrap_or(old))
    })
}

/// Gives each sampler and image inside a structure a variable of its own: `s[i].t[j]` becomes `s.t[i][j]`.
pub fn lower_samplers_as_deref(shader: &mut Shader) -> PassResult {
    let unlowered = Lowered::of(AccessKinds::TEXTURE | AccessKinds::IMAGE, Modes::UNIFORM);
    Contract::new("gl_nir_lower_samplers_as_deref").needs(PLACED).needs_unlowered(unlowered).run(shader, |shader| {
        let Shader { types, variables, functions, .. } = shader;
        let nested = |ty| types.contains(ty, Contents::STRUCT) && types.contains(ty, Contents::OPAQUE);
        if !variables.of_mode(Mode::Uniform).any(|(_, variable)| nested(variable.ty)) {
            return Ok(false);
        }
        let mut lifted: FxHashMap<(VarId, bool, u32), VarId> = FxHashMap::default();
        Ok(functions[0].rewrite(|function, value| {
            let Some(kind) = used_kind(function.op(value)).filter(|&kind| kind != Contents::ATOMIC) else {
                return Rewrite::Keep;
            };
            let Some(path) = Path::of(function, types, function.operand(value, 0), kind) else { return Rewrite::Keep };
            if types.as_struct(types.innermost(variables[path.variable].ty)).is_some() {
                let entry = lifted.entry((path.variable, kind == Contents::IMAGE, path.first));
                let variable = *entry.or_insert_with(|| lift(function, types, variables, &path));
                let root = function.deref_var(variables, variable);
                let deref = path.indices.iter().fold(root, |at, &(index, _)| function.deref_array(types, at, index));
                function.operands_mut(value)[0] = deref;
            }
            Rewrite::Keep
        }))
    })
}

/// Adds the variable for one member path.
fn lift(function: &Function, types: &mut Types, variables: &mut Variables, path: &Path) -> VarId {
    let mut variable = Variable { initializer: None, ..variables[path.variable].clone() };
    for member in path.steps.iter().filter_map(|&step| function.deref_member(types, step)) {
        variable.name = format_smolstr!("{}.{}", variable.name, member.name);
    }
    let leaf = function.deref_type(path.steps[path.steps.len() - 1]);
    variable.ty = path.indices.iter().rev().fold(leaf, |element, &(_, length)| types.array(element, Some(length)));
    let placement = &mut variable.placement;
    let index = if leaf.as_sampler().is_some() { &mut placement.sampler } else { &mut placement.image };
    *index = index.saturating_add(path.first);
    variables.add(variable)
}

/// The kind of opaque deref that an instruction takes first.
fn used_kind(op: Op) -> Option<Contents> {
    match op {
        Op::Tex(_) => Some(Contents::SAMPLER),
        Op::Image(_) => Some(Contents::IMAGE),
        Op::Counter(_) => Some(Contents::ATOMIC),
        _ => None,
    }
}

/// An opaque deref, taken apart.
struct Path {
    variable: VarId,
    steps: Operands,
    /// How many handles of its kind the variable's earlier member paths take.
    first: u32,
    /// Each array index, outermost first, with the array's length.
    indices: SmallVec<[(Value, u32); 2]>,
}

impl Path {
    fn of(function: &Function, types: &Types, deref: Value, kind: Contents) -> Option<Self> {
        let steps = function.deref_path(deref);
        let mut first = 0;
        // The product of the array dimensions so far.
        let mut copies = 1;
        let mut indices = SmallVec::new();
        for step in steps.windows(2) {
            match (types.kind(function.deref_type(step[0])), function.op(step[1])) {
                (TypeKind::Struct(structure), Op::DerefField(index, _)) => {
                    let earlier = &structure.fields[..index as usize];
                    first += copies * earlier.iter().map(|field| handles(types, field.ty, kind)).sum::<u32>();
                }
                (TypeKind::Array(_, length), _) => {
                    copies *= length.unwrap_or(1);
                    indices.push((function.operand(step[1], 1), length.unwrap_or(1)));
                }
                _ => return None,
            }
        }
        Some(Self { variable: function.deref_variable(deref)?, steps, first, indices })
    }

    /// The position among the handles of the member path.
    fn offset(&self, function: &mut Function) -> Value {
        let mut offset = function.uint(0);
        let mut stride = 1;
        for &(index, length) in self.indices.iter().rev() {
            offset = offset_by(function, offset, index, stride);
            stride *= length;
        }
        clamp_index(function, offset, stride)
    }
}

fn handles(types: &Types, ty: Type, kind: Contents) -> u32 {
    match types.kind(ty) {
        _ if !types.contains(ty, kind) => 0,
        TypeKind::Array(element, length) => handles(types, element, kind) * length.unwrap_or(1),
        TypeKind::Struct(structure) => structure.fields.iter().map(|field| handles(types, field.ty, kind)).sum(),
        _ => 1,
    }
}

/// Which handle of a variable an instruction uses.
struct Handle<'a> {
    variable: &'a Variable,
    first: u32,
    offset: Value,
}

fn lower(
    name: &'static str,
    shader: &mut Shader,
    access: AccessKinds,
    kind: Contents,
    mut lower_use: impl FnMut(&mut Function, Value, Handle<'_>) -> Rewrite,
) -> PassResult {
    Contract::new(name).needs(PLACED).lowers(Lowered::of(access, Modes::UNIFORM)).run(shader, |shader| {
        let Shader { types, variables, functions, .. } = shader;
        if !variables.of_mode(Mode::Uniform).any(|(_, variable)| types.contains(variable.ty, kind)) {
            return Ok(false);
        }
        Ok(functions[0].rewrite(|function, value| {
            let op = function.op(value);
            // The deref of a structure may serve its other members; `lower_uniforms` removes it.
            if op.deref_type().is_some_and(|ty| types.contains(ty, kind) && !types.contains(ty, Contents::STRUCT)) {
                return Rewrite::Remove;
            }
            if used_kind(op) != Some(kind) {
                return Rewrite::Keep;
            }
            let Some(path) = Path::of(function, types, function.operand(value, 0), kind) else { return Rewrite::Keep };
            let handle =
                Handle { variable: &variables[path.variable], first: path.first, offset: path.offset(function) };
            lower_use(function, value, handle)
        }))
    })
}
