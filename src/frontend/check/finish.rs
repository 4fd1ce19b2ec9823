//! The checks that need the whole shader object, and its completion.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::functions::{Entry, Prototype};
use super::{Checker, fetch, handles, yuv};
use crate::Stage;
use crate::diagnostics::codes;
use crate::frontend::language as feature;
use crate::frontend::lint;
use crate::frontend::report::Reporter;
use crate::nir::interface::{Declaration, Object};
use crate::nir::{Builtin, Function, Mode, Op, Shader, SideTable, Type, Variables};

/// The name of the function that initialises the globals. No GLSL function can have it.
pub const INITIALIZER: &str = "gl_initialize";

impl Checker<'_> {
    pub(super) fn finish(self) -> Option<Object> {
        let Self { mut cx, names, mut globals, mut functions, code, .. } = self;
        cx.reporter.move_to(cx.unit.tokens.len());
        globals.record_usage(&names);
        check_recursion(cx.reporter, functions.entries.values());
        if cx.language.stage == Stage::Fragment {
            check_colour_outputs(cx.reporter, &globals.interface.declarations);
            yuv::check_outputs(cx.reporter, &globals.interface.declarations);
            fetch::check_fetches(&mut cx, &globals.interface.declarations, &globals.layout);
            globals.critical_section.check_ended(cx.reporter);
        }
        let is_own = |name: &str| functions.entries.values().iter().any(|entry| entry.signature.name == name);
        lint::check_spelling(cx.unit, cx.target, is_own, cx.reporter);
        if cx.reporter.has_errors() {
            return None;
        }

        let prototype = Prototype { formals: [].into(), result: Type::VOID, precise: false, precision: None };
        let initializer = functions.add(Function::new(INITIALIZER), prototype, cx.unit.start);
        let body = std::mem::take(&mut functions.current);
        functions.define(initializer, code, body);

        let mut ir = Shader::new(cx.language.stage);
        ir.layout = globals.layout;
        ir.types = cx.types;
        ir.variables = globals.variables;
        let mut interface = globals.interface;
        interface.initializer = initializer;
        interface.sources = std::mem::take(&mut cx.reporter.sources);
        let count = functions.entries.bound();
        ir.functions.reserve_exact(count);
        interface.functions.reserve_exact(count);
        let mut all_sites = SideTable::with_capacity(if cx.unit.is_linted() { count } else { 0 });
        for Entry { signature, mut code, sites, .. } in functions.entries.into_values() {
            if globals.has_resized {
                retype_roots(&mut code, &ir.variables);
            }
            ir.functions.push(code);
            interface.functions.push(signature);
            if cx.unit.is_linted() {
                all_sites.push(sites.unwrap_or_default());
            }
        }
        let mut object = Object { ir, interface };
        if cx.unit.is_linted() {
            object.interface.lints = lint::follow_main(cx.unit, cx.target, &object, &all_sites, cx.reporter);
        }
        if cx.language.has(feature::BINDLESS) {
            handles::retype(&mut object);
        }
        Some(object)
    }
}

fn check_recursion(reporter: &mut Reporter, functions: &[Entry]) {
    let calls = || {
        let callers = functions.iter().zip(0..);
        callers.flat_map(|(caller, from)| caller.signature.calls.iter().map(move |&(to, _)| (from, to.0)))
    };
    // A cycle needs a call that does not go back to an earlier function.
    if calls().all(|(from, to)| to < from) {
        return;
    }
    for mut cycle in kosaraju_scc(&DiGraph::<(), ()>::from_edges(calls())) {
        cycle.sort_unstable();
        let caller = &functions[cycle[0].index()].signature;
        let is_in_cycle = |index| cycle.binary_search(&NodeIndex::new(index)).is_ok();
        if let Some(&(_, call)) = caller.calls.iter().find(|(callee, _)| is_in_cycle(callee.index())) {
            reporter.error(codes::RECURSION, call, format!("this call leads back to `{}`", caller.name));
        }
    }
}

/// The ways to write colours, of which a fragment shader may use only one.
#[derive(PartialEq, Eq)]
enum ColourOutputs {
    FragColor,
    FragData,
    Declared,
}

fn check_colour_outputs(reporter: &mut Reporter, declarations: &[Declaration]) {
    let mut written = declarations.iter().filter(|it| it.mode == Mode::Output).filter_map(|output| {
        let way = match output.builtin {
            Some(Builtin::FragColor | Builtin::SecondaryFragColor) => ColourOutputs::FragColor,
            Some(Builtin::FragData | Builtin::SecondaryFragData) => ColourOutputs::FragData,
            Some(_) => return None,
            None => ColourOutputs::Declared,
        };
        Some((way, &output.name, output.usage.written?))
    });
    if let Some((first_way, first, first_write)) = written.next()
        && let Some((_, second, write)) = written.find(|(way, ..)| *way != first_way)
    {
        reporter.error(codes::MIXED_OUTPUTS, write, format!("the shader writes both `{first}` and `{second}`"));
        reporter.note(first_write, format!("`{first}` is written here"));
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
