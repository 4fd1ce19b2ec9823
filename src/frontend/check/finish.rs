//! The checks that need the whole shader object, and its completion.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Checker;
use super::function::Prototype;
use super::scope::Role;
use crate::Stage;
use crate::diagnostics::codes;
use crate::nir::interface::{Declaration, Object};
use crate::nir::{Builtin, FuncId, Function, Mode, Op, Variables};

/// The name of the function that initialises the globals. No GLSL function can have it.
pub const INITIALIZER: &str = "gl_initialize";

impl Checker<'_> {
    pub(super) fn finish(mut self) -> Option<Object> {
        self.record_usage();
        self.check_recursion();
        if self.language.stage == Stage::Fragment {
            self.check_colour_outputs();
        }
        if self.report.has_errors() {
            return None;
        }
        self.interface.initializer = FuncId(self.ir.functions.len() as u32);
        let initializer = std::mem::take(&mut self.code);
        self.add_function(initializer, Prototype::default(), self.unit.start);
        let signature = self.interface.functions.last_mut()?;
        signature.defined = true;
        (signature.calls, signature.subroutine_calls) =
            (Vec::from_iter(self.body.calls), Vec::from_iter(self.body.subroutine_calls));
        if self.resized {
            let variables = &self.ir.variables;
            self.ir.functions.iter_mut().for_each(|function| retype_roots(function, variables));
        }
        self.interface.sources = std::mem::take(&mut self.report.sources);
        Some(Object { ir: self.ir, interface: self.interface })
    }

    fn record_usage(&mut self) {
        let (declarations, blocks) = (&mut self.interface.declarations, &mut self.interface.blocks);
        for binding in &self.bindings {
            match binding.role {
                Role::Block(index) => (blocks[index].ty, blocks[index].usage) = (binding.ty, binding.usage),
                Role::Declaration(index) => {
                    let declaration = &mut declarations[index];
                    (declaration.ty, declaration.usage) = (binding.ty, binding.usage);
                    if let Some(usage) = declaration.block.map(|block| &mut blocks[block].usage) {
                        (usage.read, usage.written) =
                            (usage.read.or(binding.usage.read), usage.written.or(binding.usage.written));
                    }
                }
                Role::Local | Role::Uninitialized { .. } => {}
            }
        }
    }

    fn check_recursion(&mut self) {
        let functions = &self.interface.functions;
        let edges = || {
            functions.iter().zip(0..).flat_map(|(caller, from)| caller.calls.iter().map(move |&(to, _)| (from, to.0)))
        };
        // A cycle needs a call that does not go back to an earlier function.
        if edges().all(|(from, to)| to < from) {
            return;
        }
        for mut cycle in kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges())) {
            cycle.sort_unstable();
            let caller = &functions[cycle[0].index()];
            if let Some(&(_, call)) =
                caller.calls.iter().find(|(callee, _)| cycle.binary_search(&NodeIndex::new(callee.index())).is_ok())
            {
                self.report.error(codes::RECURSION, call, format!("this call leads back to `{}`", caller.name));
            }
        }
    }

    /// A shader may write `gl_FragColor`, `gl_FragData` or outputs of its own, but only one of the three.
    fn check_colour_outputs(&mut self) {
        let family = |output: &Declaration| match output.builtin {
            Some(Builtin::FragColor | Builtin::SecondaryFragColor) => Some(0),
            Some(Builtin::FragData | Builtin::SecondaryFragData) => Some(1),
            other => other.is_none().then_some(2),
        };
        let outputs = self.interface.declarations.iter().filter(|declaration| declaration.mode == Mode::Output);
        let mut written = outputs.filter_map(|output| Some((family(output)?, &output.name, output.usage.written?)));
        if let Some((first_family, first, first_write)) = written.next()
            && let Some((_, second, write)) = written.find(|&(family, ..)| family != first_family)
        {
            self.report.error(codes::MIXED_OUTPUTS, write, format!("the shader writes both `{first}` and `{second}`"));
            self.report.note(first_write, format!("`{first}` is written here"));
        }
    }
}

/// Gives the derefs of arrays that got their size late the sized type.
fn retype_roots(function: &mut Function, variables: &Variables) {
    for position in 0..function.body().len() {
        let value = function.body()[position];
        match function.op(value) {
            Op::DerefVar(id, _) => function.set_op(value, Op::DerefVar(id, variables[id].ty)),
            Op::DerefLocal(id, _) => function.set_op(value, Op::DerefLocal(id, function.locals[id.index()].ty)),
            _ => {}
        }
    }
}
