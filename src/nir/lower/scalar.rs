//! Passes for a back end whose instructions work on one lane.

use rustc_hash::FxHashMap;

use super::varyings::on_variables;
use crate::Stage;
use crate::nir::function::Operands;
use crate::nir::{
    AccessKinds, Contract, Function, Io, Lowered, Mode, Modes, Op, PassResult, PhiSources, Rewrite, Shader, Type,
    Types, Value, VarId, Variable,
};

/// Splits each lowered load and store of an input or output into one for each lane.
pub fn lower_io_to_scalar(shader: &mut Shader) -> PassResult {
    let contract = Contract::new("lower_io_to_scalar").needs_lowered(Lowered::of(AccessKinds::LOAD_STORE, Modes::IO));
    contract.run(shader, |shader| Ok(shader.each_function(|function, _| function.rewrite(split_lowered))))
}

fn split_lowered(function: &mut Function, access: Value) -> Rewrite {
    let op = function.op(access);
    let ty = function.ty(access);
    let at = |io: Io, lane: u8| Io { component: io.component + lane * (1 + u8::from(io.scalar.is_64_bit())), ..io };
    let load = |lane| match op {
        Op::LoadInput(io) => Op::LoadInput(at(io, lane)),
        Op::LoadOutput(io) => Op::LoadOutput(at(io, lane)),
        Op::InterpolateInput(place, io) => Op::InterpolateInput(place, at(io, lane)),
        _ => unreachable!("a lowered load"),
    };
    let mut operands = Operands::from_slice(function.operands(access));
    match op {
        Op::StoreOutput(mask, io) if function.ty(operands[0]).lanes > 1 => {
            for lane in (0..4).filter(|lane| mask >> lane & 1 != 0) {
                operands[0] = function.lane(function.operand(access, 0), lane);
                function.emit_void(Op::StoreOutput(1, at(io, lane)), &operands);
            }
            Rewrite::Remove
        }
        Op::LoadInput(_) | Op::LoadOutput(_) | Op::InterpolateInput(..) if ty.lanes > 1 => {
            Rewrite::Replace(function.vector_from(ty.lanes, |function, lane| {
                let scalar = function.emit(load(lane), ty.with_lanes(1), &operands);
                function.set_precision(scalar, function.precision(access));
                scalar
            }))
        }
        _ => Rewrite::Keep,
    }
}

/// Gives each lane of a varying vector, or of an array of them, a variable of its own.
///
/// It leaves per-patch, 64-bit, built-in and always-active variables, matrices and structures.
pub fn lower_io_to_scalar_early(shader: &mut Shader) -> PassResult {
    on_variables("lower_io_to_scalar_early").run(shader, |shader| {
        let split: Vec<VarId> =
            shader.variables.iter().filter(|(_, it)| is_splittable(shader, it)).map(|(id, _)| id).collect();
        let mut scalars = FxHashMap::default();
        shader.rewrite_main(|shader, function, access| {
            let variable = shader.io_layout().accessed(function, access).map(|address| address.variable);
            let Some(id) = variable.filter(|id| split.binary_search(id).is_ok()) else { return Rewrite::Keep };
            let mut lane_access = |function: &mut Function, lane| {
                let scalar = *scalars.entry((id, lane)).or_insert_with(|| add_lane(shader, id, lane));
                access_lane(shader, function, access, scalar, lane)
            };
            let Op::Store(mask) = function.op(access) else {
                return Rewrite::Replace(function.vector_from(function.ty(access).lanes, lane_access));
            };
            for lane in (0..4).filter(|lane| mask >> lane & 1 != 0) {
                lane_access(function, lane);
            }
            Rewrite::Remove
        });
        shader.remove_with_derefs(split.iter().copied());
        Ok(!split.is_empty())
    })
}

fn is_splittable(shader: &Shader, variable: &Variable) -> bool {
    let is_varying = match variable.mode {
        Mode::Input => shader.stage != Stage::Vertex,
        mode => mode == Mode::Output && shader.stage != Stage::Fragment,
    };
    let vector = shader.types.innermost(variable.ty).value_type();
    let is_fixed = variable.builtin.is_some() || variable.qualifiers.patch || variable.placement.always_active;
    is_varying
        && !is_fixed
        && vector.is_some_and(|ty| ty.kind.bits() == 32 && (2..=4 - variable.placement.component).contains(&ty.lanes))
}

fn add_lane(shader: &mut Shader, id: VarId, lane: u8) -> VarId {
    fn scalars(types: &mut Types, ty: Type) -> Type {
        let Some((element, length)) = types.as_array(ty) else {
            return ty.numeric().map_or(ty, |it| Type::scalar(it.scalar));
        };
        let element = scalars(types, element);
        types.array(element, length)
    }
    let whole = shader.variables[id].clone();
    let name = format!("{}.{}", whole.name, ["x", "y", "z", "w"][usize::from(lane)]);
    let vertex_type = whole.vertex_type(&shader.types);
    let ty = scalars(&mut shader.types, vertex_type);
    shader.add_io_like(&whole, name, ty, (whole.first_slot(), whole.placement.component + lane))
}

fn access_lane(shader: &Shader, function: &mut Function, access: Value, scalar: VarId, lane: u8) -> Value {
    let mut operands = Operands::from_slice(function.operands(access));
    let path = function.deref_path(operands[0]);
    let root = function.deref_var(&shader.variables, scalar);
    operands[0] = path[1..]
        .iter()
        .fold(root, |parent, &step| function.deref_array(&shader.types, parent, function.operand(step, 1)));
    if let Op::Store(_) = function.op(access) {
        operands[1] = function.lane(operands[1], lane);
        return function.emit_void(Op::Store(1), &operands);
    }
    let loaded = function.emit(function.op(access), function.ty(access).with_lanes(1), &operands);
    function.set_precision(loaded, function.precision(access));
    loaded
}

/// Splits each vector phi that has a source which a scalar back end computes lane by lane anyway.
pub fn lower_phis_to_scalar(shader: &mut Shader) -> PassResult {
    Contract::new("lower_phis_to_scalar")
        .run(shader, |shader| Ok(shader.each_function(|function, _| split_phis(function))))
}

fn splittable_phis(function: &Function) -> Vec<Value> {
    // A phi that is yet to be decided counts as split, so that a cycle is not left whole for its own sake.
    let mut stays_whole = function.value_table(false);
    let mut splittable = Vec::new();
    for phi in function.phis().filter(|&phi| function.ty(phi).lanes > 1) {
        let has_scalar_source = function.phi_sources(phi).any(|(_, source)| match function.op(source) {
            Op::Phi => !stays_whole[source],
            Op::Load => function.is_pure(source),
            Op::Const(_) | Op::Vector | Op::Swizzle(_) | Op::Alu(_) | Op::LoadInput(_) | Op::LoadMemory(_) => true,
            _ => false,
        });
        if has_scalar_source {
            splittable.push(phi);
        } else {
            stays_whole[phi] = true;
        }
    }
    splittable
}

/// A lane that must be taken out of a vector just before an edge, as the source of a scalar phi.
struct Extract {
    scalar_phi: Value,
    source_number: usize,
    vector: Value,
    lane: u8,
}

fn split_phis(function: &mut Function) -> bool {
    if splittable_phis(function).is_empty() {
        return false;
    }
    super::from_ssa::detach_steps(function);
    let mut split = splittable_phis(function);
    split.sort_unstable();
    let mut extracts_by_edge: FxHashMap<Value, Vec<Extract>> = FxHashMap::default();
    for &phi in &split {
        let ty = function.ty(phi);
        let sources: PhiSources = function.phi_sources(phi).collect();
        let mut scalar_phis = Operands::new();
        for lane in 0..ty.lanes {
            // It has the vector's sources until their lanes have been extracted.
            let scalar_phi = function.create(Op::Phi, ty.with_lanes(1), &[]);
            function.set_phi_sources(scalar_phi, sources.iter().copied());
            function.set_precision(scalar_phi, function.precision(phi));
            scalar_phis.push(scalar_phi);
            for (source_number, &(edge, vector)) in sources.iter().enumerate() {
                extracts_by_edge.entry(edge).or_default().push(Extract { scalar_phi, source_number, vector, lane });
            }
        }
        // The old phi becomes the vector of the new ones, so its users need no change.
        function.set_op(phi, Op::Vector);
        function.set_operands(phi, &scalar_phis);
    }
    // Those vectors wait for the last of the phis that they stand among.
    let mut vectors = Vec::new();
    for value in std::mem::take(&mut function.body) {
        if split.binary_search(&value).is_ok() {
            function.body.extend(Operands::from_slice(function.operands(value)));
            vectors.push(value);
            continue;
        }
        if !function.is_phi(value) {
            function.body.append(&mut vectors);
        }
        for Extract { scalar_phi, source_number, vector, lane } in extracts_by_edge.remove(&value).into_iter().flatten()
        {
            let scalar = function.lane(vector, lane);
            function.set_nth_phi_source(scalar_phi, source_number, scalar);
        }
        function.body.push(value);
    }
    function.body.append(&mut vectors);
    true
}
