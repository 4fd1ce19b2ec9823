//! Passes over whole varying variables, in a producer and its consumer.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::nir::io::IoLayout;
use crate::nir::{
    AccessKinds, Contents, Contract, Function, Lowered, Mode, Modes, Op, PassResult, Properties, Rewrite, Shader, Slot,
    Type, Types, Value, VarId, Variable,
};

/// A variable is compared by no more slots than this; a larger one that stays fails the linker's limits.
const MAX_SLOTS: u32 = 1024;

pub(super) const fn on_variables(name: &'static str) -> Contract {
    let needs = Properties::INLINED.union(Properties::IO_PLACED).union(Properties::NO_COPIES);
    Contract::new(name).needs(needs).needs_unlowered(Lowered::of(AccessKinds::LOAD_STORE, Modes::IO))
}

impl IoLayout<'_> {
    /// Each slot that a variable takes, with a bit for each of its components there.
    pub(crate) fn footprint(&self, variable: &Variable) -> impl Iterator<Item = (Slot, u8)> + use<> {
        let ty = variable.vertex_type(self.types);
        let first = variable.first_slot();
        let column = self.types.innermost(ty).numeric();
        let words = column.map_or(4, |column| column.rows * (1 + u8::from(column.scalar.is_64_bit())));
        let start = ((1u8 << words.min(4)) - 1) << variable.placement.component & 0xf;
        // A `dvec3` fills one slot and half of the next, unless it is an attribute.
        let rest = if words > 4 && !self.is_attribute(variable) { (1 << (words - 4)) - 1 } else { start };
        let slots = self.slots(variable, ty).min(MAX_SLOTS);
        (0..slots).map(move |offset| (first.advanced(offset), if offset % 2 == 0 { start } else { rest }))
    }
}

/// A set of components of slots.
#[derive(Default)]
pub(crate) struct Components(FxHashMap<Slot, u8>);

impl Components {
    pub fn add(&mut self, shader: &Shader, id: VarId) {
        for (slot, mask) in shader.io_layout().footprint(&shader.variables[id]) {
            *self.0.entry(slot).or_default() |= mask;
        }
    }

    /// Those of the variables that the accepted accesses of a mode name.
    pub fn accessed(shader: &Shader, mode: Mode, accepts: impl Fn(&Shader, Value) -> bool) -> Self {
        let function = shader.main();
        let mut components = Self::default();
        let mut seen = FxHashSet::default();
        for &access in function.body() {
            if matches!(function.op(access), Op::Load | Op::Store(_) | Op::Interpolate(_))
                && function.deref_mode(function.operand(access, 0)) == Some(mode)
                && let Some(id) = function.deref_variable(function.operand(access, 0))
                && accepts(shader, access)
                && seen.insert(id)
            {
                components.add(shader, id);
            }
        }
        components
    }

    pub fn overlap(&self, layout: IoLayout<'_>, variable: &Variable) -> bool {
        !self.0.is_empty()
            && layout.footprint(variable).any(|(slot, mask)| self.0.get(&slot).is_some_and(|it| it & mask != 0))
    }
}

/// Turns the varyings that the other stage does not use into globals. One that no code names simply goes.
///
/// Built-ins stay, and so do always-active variables and the outputs that a control shader reads back.
pub fn remove_unused_varyings(producer: &mut Shader, consumer: &mut Shader) -> PassResult {
    const CONTRACT: Contract = on_variables("remove_unused_varyings");
    let read = Components::accessed(consumer, Mode::Input, |_, _| true);
    let read_back = Components::accessed(producer, Mode::Output, |shader, it| shader.main().op(it) == Op::Load);
    let written = Components::accessed(producer, Mode::Output, |_, _| true);
    let outputs = CONTRACT.run(producer, |shader| Ok(demote_unless(shader, Mode::Output, &[&read, &read_back])))?;
    Ok(CONTRACT.run(consumer, |shader| Ok(demote_unless(shader, Mode::Input, &[&written])))? | outputs)
}

fn demote_unless(shader: &mut Shader, mode: Mode, used: &[&Components]) -> bool {
    let stays = |variable: &Variable| {
        let is_used = || used.iter().any(|components| components.overlap(shader.io_layout(), variable));
        variable.builtin.is_some() || variable.placement.always_active || is_used()
    };
    let dead: Vec<VarId> = shader.variables.of_mode(mode).filter(|(_, it)| !stays(it)).map(|(id, _)| id).collect();
    if dead.is_empty() {
        return false;
    }
    let used = shader.variable_uses();
    let (dead, unused): (Vec<VarId>, Vec<VarId>) = dead.into_iter().partition(|&id| used[id]);
    shader.variables.remove_all(unused);
    if dead.is_empty() {
        return false;
    }
    for &id in &dead {
        let variable = &mut shader.variables[id];
        variable.mode = Mode::Global;
        variable.per_vertex = false;
    }
    let variables = &shader.variables;
    let function = &mut shader.functions[0];
    function.reroot_derefs(|_, id| {
        dead.binary_search(&id).is_ok().then(|| (Op::DerefVar(id, variables[id].ty), Mode::Global))
    });
    function.rewrite(|function, value| match function.op(value) {
        Op::Interpolate(_) if function.deref_mode(function.operand(value, 0)) == Some(Mode::Global) => {
            Rewrite::Replace(function.load(function.operand(value, 0)))
        }
        _ => Rewrite::Keep,
    });
    true
}

/// Gives each element and matrix column of a varying a variable of its own, in both stages.
///
/// It leaves what either stage indexes dynamically, and structures, built-ins and always-active variables.
pub fn lower_io_arrays_to_elements(producer: &mut Shader, consumer: &mut Shader) -> PassResult {
    const CONTRACT: Contract = on_variables("lower_io_arrays_to_elements");
    let mut pinned = indexed(producer, Mode::Output);
    for (slot, mask) in indexed(consumer, Mode::Input).0 {
        *pinned.0.entry(slot).or_default() |= mask;
    }
    for (shader, mode) in [(&*producer, Mode::Output), (&*consumer, Mode::Input)] {
        for (id, variable) in shader.variables.of_mode(mode) {
            if variable.placement.always_active {
                pinned.add(shader, id);
            }
        }
    }
    let mut changed = false;
    for (shader, mode) in [(producer, Mode::Output), (consumer, Mode::Input)] {
        changed |= CONTRACT.run(shader, |shader| {
            Ok(split_aggregates(shader, |layout, variable| {
                let is_candidate =
                    variable.mode == mode && variable.builtin.is_none() && is_plain_array(layout, variable);
                is_candidate && !pinned.overlap(layout, variable)
            }))
        })?;
    }
    Ok(changed)
}

/// The same for all the inputs and outputs of one shader, built-in and always-active ones too.
///
/// Run `lower_indirect_derefs` first: a variable that is indexed dynamically stays.
pub fn lower_io_arrays_to_elements_no_indirects(shader: &mut Shader) -> PassResult {
    split_directly_indexed(shader, on_variables("lower_io_arrays_to_elements_no_indirects"), is_plain_array)
}

/// Flattens every aggregate input and output, structures too, into a variable for each scalar or vector.
///
/// Run `lower_indirect_derefs` first: a variable that is indexed dynamically stays.
pub fn lower_io_types(shader: &mut Shader) -> PassResult {
    split_directly_indexed(shader, on_variables("lower_io_types"), is_aggregate)
}

fn split_directly_indexed(
    shader: &mut Shader,
    contract: Contract,
    chosen: fn(IoLayout<'_>, &Variable) -> bool,
) -> PassResult {
    contract.run(shader, |shader| {
        let pinned = [Mode::Input, Mode::Output].map(|mode| (mode, indexed(shader, mode)));
        Ok(split_aggregates(shader, |layout, variable| {
            pinned.iter().any(|(mode, pinned)| variable.mode == *mode && !pinned.overlap(layout, variable))
                && chosen(layout, variable)
        }))
    })
}

fn is_aggregate(layout: IoLayout<'_>, variable: &Variable) -> bool {
    variable.vertex_type(layout.types).value_type().is_none() && !variable.is_compact()
}

fn is_plain_array(layout: IoLayout<'_>, variable: &Variable) -> bool {
    is_aggregate(layout, variable) && !layout.types.contains(variable.ty, Contents::STRUCT)
}

/// The components of the variables that have a dynamic index other than the vertex's.
fn indexed(shader: &Shader, mode: Mode) -> Components {
    Components::accessed(shader, mode, |shader, access| {
        shader.io_layout().accessed(shader.main(), access).is_some_and(|address| !address.dynamic.is_empty())
    })
}

impl Shader {
    /// Adds an input or output like `model`, with `ty` for each vertex, at this place.
    pub(crate) fn add_io_like(
        &mut self,
        model: &Variable,
        name: String,
        ty: Type,
        (slot, component): (Slot, u8),
    ) -> VarId {
        let vertices = self.types.as_array(model.ty).filter(|_| model.per_vertex);
        let ty = vertices.map_or(ty, |(_, vertices)| self.types.array(ty, vertices));
        let mut variable = Variable { name: name.into(), ty, ..model.clone() };
        variable.placement.slot = Some(slot);
        variable.placement.component = component;
        self.variables.add(variable)
    }

    /// Appends to `function` the deref of an input or output, or of its part for one vertex.
    pub(crate) fn deref_io(&self, function: &mut Function, id: VarId, vertex: Option<Value>) -> Value {
        let whole = function.deref_var(&self.variables, id);
        if !self.variables[id].per_vertex {
            return whole;
        }
        // Stored IR may give one slot to variables with and without vertices.
        let vertex = vertex.unwrap_or_else(|| function.uint(0));
        function.deref_array(&self.types, whole, vertex)
    }

    /// Rewrites the entry point, while the visit may add variables and types. It must not use the shader's own code.
    pub(crate) fn rewrite_main(&mut self, mut visit: impl FnMut(&mut Self, &mut Function, Value) -> Rewrite) -> bool {
        let mut function = std::mem::take(&mut self.functions[0]);
        let changed = function.rewrite(|function, value| visit(self, function, value));
        self.functions[0] = function;
        changed
    }

    /// Removes variables that nothing accesses any more, and the derefs of them that are left.
    pub(crate) fn remove_with_derefs(&mut self, ids: impl IntoIterator<Item = VarId>) {
        self.variables.remove_all(ids);
        self.rewrite_main(|shader, function, value| {
            let variable = function.deref_mode(value).and_then(|_| function.deref_variable(value));
            if variable.is_some_and(|id| shader.variables.get(id).is_none()) { Rewrite::Remove } else { Rewrite::Keep }
        });
    }
}

/// What GLSL calls the part of `whole` that a deref names, such as `lights[1].color`. It leaves out the vertex.
fn leaf_name(types: &Types, function: &Function, whole: &Variable, deref: Value) -> String {
    let mut name = whole.name.to_string();
    for &step in &function.deref_path(deref)[1 + usize::from(whole.per_vertex)..] {
        if let Some(member) = function.deref_member(types, step) {
            name += &format!(".{}", member.name);
        } else if let Some(index) = function.constant_index(function.operand(step, 1)) {
            name += &format!("[{index}]");
        }
    }
    name
}

/// Replaces the chosen variables by one for each scalar or vector in them that is accessed.
fn split_aggregates(shader: &mut Shader, chosen: impl Fn(IoLayout<'_>, &Variable) -> bool) -> bool {
    let layout = shader.io_layout();
    let split: Vec<VarId> = shader.variables.iter().filter(|(_, it)| chosen(layout, it)).map(|(id, _)| id).collect();
    if split.is_empty() {
        return false;
    }
    let mut leaves = FxHashMap::default();
    shader.rewrite_main(|shader, function, access| {
        let address = shader.io_layout().accessed(function, access);
        let Some(address) = address.filter(|it| split.binary_search(&it.variable).is_ok()) else {
            return Rewrite::Keep;
        };
        let deref = function.operand(access, 0);
        let leaf = *leaves.entry((address.variable, address.word)).or_insert_with(|| {
            let whole = shader.variables[address.variable].clone();
            let name = leaf_name(&shader.types, function, &whole, deref);
            let place = (whole.first_slot().advanced(address.word / 4), whole.placement.component);
            shader.add_io_like(&whole, name, function.deref_type(deref), place)
        });
        function.operands_mut(access)[0] = shader.deref_io(function, leaf, address.vertex);
        Rewrite::Keep
    });
    shader.remove_with_derefs(split);
    true
}
