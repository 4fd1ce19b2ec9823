//! Builds each stage's IR from its objects. Only reachable functions are copied, and only the variables they name.

use rustc_hash::FxHashMap;

use crate::linker::declare::{DeclaredObject, DeclaredStage, GlobalId, Node, NodeId, ObjectId, Scope, TypeImporter};
use crate::linker::ids::entries;
use crate::linker::reporter::PendingWarning;
use crate::linker::rules::Checked;
use crate::nir::side_table::Id;
use crate::nir::{
    Alu, Builtin, FuncId, Function, Mode, Op, Operands, Properties, Rewrite, Scalar, Shader, SideTable, Type, Types,
    Value, VarId, Variable,
};

/// A stage's IR, and the variable that each global got in it. A pass may since have removed that variable.
pub struct MergedStage {
    pub shader: Shader,
    pub variables: FxHashMap<GlobalId, VarId>,
    /// For each function that is called and never defined, the variable that its stand-in body writes.
    pub call_marks: Vec<(PendingWarning, VarId)>,
}

/// All the stages get the same table of types, which extends that of the symbols.
pub(super) fn merge_stages(checked: &Checked) -> Vec<MergedStage> {
    let declared = &checked.declared;
    let mut types = declared.symbols.types.clone();
    let mut stages: Vec<_> =
        declared.stages().iter().map(|stage| Merger::new(checked, stage, &mut types).merge()).collect();
    let copies = std::iter::repeat_n(types, stages.len());
    for (MergedStage { shader, .. }, types) in stages.iter_mut().zip(copies) {
        shader.types = types;
        // The passes on varyings need this. Attributes and colours, which they leave alone, are placed later.
        shader.properties |= Properties::IO_PLACED;
        shader.observer = declared.options.observer.clone();
        shader.show("merge");
        if let Some(feedback) = &checked.feedback
            && feedback.stage == shader.stage
        {
            shader.xfb = feedback.to_xfb(&declared.symbols, checked.slots());
            shader.show("xfb_info");
        }
    }
    stages
}

/// What one of an object's variables stands for.
#[derive(Clone, Copy)]
enum Origin {
    /// Something that has no declaration, such as a constant table.
    Private,
    /// A global; for a uniform or storage block, its first member.
    Declared(GlobalId),
    /// It has become this variable of the stage.
    Copied(VarId),
}

/// From one object's ids to the stage's.
struct ObjectMap<'a> {
    importer: TypeImporter<'a>,
    origins: SideTable<VarId, Origin>,
}

impl<'a> ObjectMap<'a> {
    fn new(declared: &DeclaredObject<'a>) -> Self {
        let mut origins = declared.object.ir.variables.table(Origin::Private);
        // Backwards, so that a block's variable ends up with its first member.
        for (declaration, &global) in declared.object.interface.declarations.iter().zip(&declared.globals).rev() {
            if let Some(variable) = declaration.variable {
                origins[variable] = Origin::Declared(global);
            }
        }
        Self { importer: declared.importer.clone(), origins }
    }
}

struct Merger<'a, 'b> {
    checked: &'a Checked<'a>,
    stage: &'a DeclaredStage<'a>,
    types: &'b mut Types,
    objects: SideTable<ObjectId, ObjectMap<'a>>,
    /// The new id of each function that is reachable.
    function_ids: SideTable<NodeId, Option<FuncId>>,
    shader: Shader,
    variables: FxHashMap<GlobalId, VarId>,
}

impl<'a, 'b> Merger<'a, 'b> {
    fn new(checked: &'a Checked<'a>, stage: &'a DeclaredStage<'a>, types: &'b mut Types) -> Self {
        let mut function_ids = SideTable::filled(stage.calls.functions.nodes.bound(), None);
        // The entry point comes first.
        for (&node, index) in stage.calls.reachable.iter().zip(1..) {
            function_ids[node] = Some(FuncId::from_index(index));
        }
        let mut shader = Shader::new(stage.stage);
        shader.layout = stage.layout;
        let objects = stage.objects.values().iter().map(ObjectMap::new).collect();
        Self { checked, stage, types, objects, function_ids, shader, variables: FxHashMap::default() }
    }

    fn merge(mut self) -> MergedStage {
        let calls = &self.stage.calls;
        self.shader.functions.push(Function::new("entry"));
        for &node in &calls.reachable {
            let function = self.copy_function(&calls.functions.nodes[node]);
            self.shader.functions.push(function);
        }
        if self.checked.feedback.is_some() {
            self.add_captured_outputs();
        }
        let mut entry = Function::new("entry");
        if self.checked.declared.options.keep_names {
            entry.keep_names();
        }
        if self.checked.declared.target.zeroes_variables() {
            let builtins = self.zeroed_builtins();
            self.shader.zero_variables(self.types, builtins, &mut entry);
        }
        let call_marks = self.mark_undefined_functions();
        for &root in &calls.roots {
            entry.emit_void(self.call_of(root), &[]);
        }
        self.shader.functions[0] = entry;
        MergedStage { shader: self.shader, variables: self.variables, call_marks }
    }

    /// The built-in outputs that start at zero. A shader that only reads `gl_FragDepth` keeps the rasterizer's depth.
    fn zeroed_builtins(&self) -> &'static [Builtin] {
        use Builtin::{FragColor, FragData, FragDepth, Position};
        let declared = &self.checked.declared;
        let depth = declared.symbols.builtin(self.stage.stage, Mode::Output, FragDepth);
        if !declared.target.is_webgl() {
            &[FragColor]
        } else if depth.is_some_and(|depth| depth.uses.written.is_some()) {
            &[Position, FragColor, FragData, FragDepth]
        } else {
            &[Position, FragColor, FragData]
        }
    }

    /// Makes each undefined function write a variable of its own. Others may read shared memory at any time, so no
    /// pass can remove the write unless it removes the call.
    fn mark_undefined_functions(&mut self) -> Vec<(PendingWarning, VarId)> {
        let mut marks = Vec::new();
        for undefined in &self.stage.calls.undefined {
            let mark = self.shader.variables.add(Variable::new("gl_called", Type::UINT, Mode::Shared));
            let id = self.function_ids[undefined.prototype].expect("an undefined function is reachable");
            let function = &mut self.shader.functions[id.index()];
            let deref = function.deref_var(&self.shader.variables, mark);
            let one = function.uint(1);
            function.store(deref, one);
            marks.push((undefined.warning, mark));
        }
        marks
    }

    fn call_of(&self, callee: NodeId) -> Op {
        Op::Call(self.function_ids[callee].expect("what reachable code calls is reachable"))
    }

    fn import(&mut self, object: ObjectId, ty: Type) -> Type {
        self.objects[object].importer.import(self.types, ty)
    }

    /// A captured output needs a variable even if no code names it.
    fn add_captured_outputs(&mut self) {
        for (object, declared) in entries(&self.stage.objects) {
            for (id, _) in declared.object.ir.variables.iter() {
                if let Origin::Declared(global) = self.objects[object].origins[id]
                    && self.checked.is_captured(global)
                {
                    self.variable(object, id);
                }
            }
        }
    }

    /// The stage's variable for one of an object's, which is added on first use.
    fn variable(&mut self, object: ObjectId, id: VarId) -> VarId {
        let original = &self.stage.objects[object].object.ir.variables[id];
        let copied = match self.objects[object].origins[id] {
            Origin::Copied(copied) => return copied,
            Origin::Private => {
                let variable = Variable { ty: self.import(object, original.ty), ..original.clone() };
                self.shader.variables.add(variable)
            }
            Origin::Declared(global) => match self.variables.get(&global) {
                Some(&from_another_object) => from_another_object,
                None => {
                    let variable = self.declared_variable(global, original);
                    let copied = self.shader.variables.add(variable);
                    self.variables.insert(global, copied);
                    copied
                }
            },
        };
        self.objects[object].origins[id] = Origin::Copied(copied);
        copied
    }

    /// An object's variable, with what all the declarations together say of it.
    fn declared_variable(&mut self, id: GlobalId, original: &Variable) -> Variable {
        let symbols = &self.checked.declared.symbols;
        let global = &symbols.globals[id];
        let mut variable =
            Variable { ty: global.ty, placement: self.checked.slots().placement(id), ..original.clone() };
        if let Some(block) = symbols.block_of(global) {
            if block.scope == Scope::Program {
                variable.ty = block.ty;
                variable.qualifiers.binding = block.qualifiers.binding;
                variable.qualifiers.packing = Some(block.rules.packing);
                return variable;
            }
            // A member of an input or output block is a variable of its own, inside the block's dimensions.
            for length in symbols.dimensions(block.ty).into_iter().rev() {
                variable.ty = self.types.array(variable.ty, length);
            }
        }
        variable.qualifiers = global.qualifiers;
        variable.qualifiers.access = original.qualifiers.access;
        variable.qualifiers.bindless |= original.qualifiers.bindless;
        variable.qualifiers.invariant |= global.mode == Mode::Output && self.stage.invariant_all();
        if global.mode == Mode::Uniform {
            variable.initializer = global.initial_scalars().cloned();
        }
        variable
    }

    fn copy_function(&mut self, node: &Node) -> Function {
        let mut function = node.code.clone();
        for local in &mut function.locals {
            local.ty = self.import(node.object_id, local.ty);
        }
        let mut needs_lowering = false;
        for &value in node.code.body() {
            needs_lowering |= match function.op(value) {
                Op::Call(callee) => !self.stage.calls.functions.prototype(node, callee).signature.defined,
                Op::ArrayLength | Op::CallSubroutine(_) => true,
                _ => false,
            };
            if let Some(op) = self.relinked(node, &function, value) {
                function.set_op(value, op);
            }
        }
        if needs_lowering {
            function.rewrite(|function, value| self.lower(node, function, value));
        }
        function
    }

    /// An instruction with the program's ids. Derefs take their types from their parents, which may have been sized.
    fn relinked(&mut self, node: &Node, function: &Function, value: Value) -> Option<Op> {
        let parent = || function.deref_type(function.operand(value, 0));
        let element = || self.types.element(parent()).map(|(element, _)| element);
        Some(match function.op(value) {
            Op::DerefArray(_) => Op::DerefArray(element()?),
            Op::DerefWildcard(_) => Op::DerefWildcard(element()?),
            Op::DerefVar(id, _) => {
                let id = self.variable(node.object_id, id);
                Op::DerefVar(id, self.shader.variables[id].ty)
            }
            Op::DerefLocal(local, _) => Op::DerefLocal(local, function.locals[local.index()].ty),
            Op::DerefField(field, _) => {
                Op::DerefField(field, self.types.as_struct(parent())?.fields[field as usize].ty)
            }
            Op::DerefCast(ty) => Op::DerefCast(self.import(node.object_id, ty)),
            Op::CallSubroutine(ty) => Op::CallSubroutine(self.import(node.object_id, ty)),
            Op::Call(callee) => self.call_of(self.stage.calls.functions.callee(node, callee)?.id),
            _ => return None,
        })
    }

    /// Lowers what only the whole stage can answer.
    fn lower(&self, node: &Node, function: &mut Function, value: Value) -> Rewrite {
        let functions = &self.stage.calls.functions;
        match function.op(value) {
            Op::Call(_) => {
                if let Op::Call(callee) = node.code.op(value)
                    && let Some(definition) = functions.callee(node, callee)
                {
                    convert_arguments(function, value, functions.prototype(node, callee), definition);
                }
                Rewrite::Keep
            }
            Op::ArrayLength => match self.types.as_array(function.deref_type(function.operand(value, 0))) {
                Some((_, Some(length))) => Rewrite::Replace(function.uint(length)),
                _ => Rewrite::Keep,
            },
            Op::CallSubroutine(ty) => {
                let selector = function.operand(value, 0);
                let arguments = Operands::from_slice(&function.operands(value)[1..]);
                for subroutine in functions.implementations(ty) {
                    let index = function.uint(subroutine.index);
                    let is_chosen = function.alu(Alu::IEq, &[selector, index]);
                    function.if_then(is_chosen, |function| {
                        function.emit_void(self.call_of(subroutine.node), &arguments);
                    });
                }
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        }
    }
}

/// Converts the arguments of a call of `prototype` for `definition`, which may be another overload.
fn convert_arguments(function: &mut Function, call: Value, prototype: &Node, definition: &Node) {
    // The declared parameters are the last operands. Others, such as the place for a result, come before them.
    let first = function.operands(call).len() - prototype.signature.parameters.len();
    let parameters = prototype.signature.parameters.iter().zip(&definition.signature.parameters);
    for ((from, to), position) in parameters.zip(first..) {
        let (Some(from), Some(to)) = (from.ty.numeric(), to.ty.numeric()) else { continue };
        if from.scalar.kind() == to.scalar.kind() {
            continue;
        }
        let op = match from.scalar {
            Scalar::Int => Alu::IToF,
            Scalar::Uint => Alu::UToF,
            _ => Alu::FToF,
        };
        let converted = function.convert(op, to.scalar.kind(), function.operand(call, position));
        function.operands_mut(call)[position] = converted;
    }
}
