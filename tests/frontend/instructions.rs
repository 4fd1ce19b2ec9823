//! The built-in functions that have no value to work out become the right instruction, with the right operands.
//!
//! A row expects `type: instruction`. Each is compiled alone, and is held against the IR as it is before any pass.

use std::sync::{Arc, Mutex};

use glslink::linker::LinkOptions;
use glslink::nir::{Constant, Function, Observer, Op, Shader, Tex, TexOp, Value};
use glslink::{Preamble, Source, Stage};

use crate::assert_no_faults;
use crate::table::{self, Case, Row};

#[test]
fn built_in_functions_become_their_instructions() {
    let mut faults = Vec::new();
    for case in table::cases(include_str!("tables/instructions.txt")) {
        for row in &case.rows {
            if let Err(why) = check_row(&case, row) {
                faults.push(format!("{}: {}: {why}", case.name, row.expression));
            }
        }
    }
    assert_no_faults(&faults);
}

fn check_row(case: &Case<'_>, row: &Row<'_>) -> Result<(), String> {
    let stage = case.stage.expect("a case of instructions names its stage");
    let (ty, expected) = row.expected.split_once(": ").expect("a type comes before the instruction");
    let lower_as = |ty: &str| {
        let variable = if ty == "void" { String::new() } else { format!("{ty} result = ") };
        lower(stage, &format!("{}void main() {{ {variable}{}; }}", case.declarations, row.expression))
    };

    let shader = lower_as(ty)?;
    let main = source_main(&shader);
    let last = main.body().iter().copied().rfind(|&value| main.op(value).has_effects()).ok_or("it has no effect")?;
    let actual = match main.op(last) {
        Op::Store(_) => show(&shader, main.operand(last, 1)),
        _ => show(&shader, last),
    };
    if actual != expected {
        return Err(format!("it is {actual}, not {expected}"));
    }

    // Of the implicit conversions, only the one from signed to unsigned leaves no instruction behind.
    let signed = ty.replace("uint", "int").replace("uvec", "ivec");
    if signed != ty && lower_as(&signed).is_ok() {
        return Err(format!("its type is {signed}, not {ty}"));
    }
    Ok(())
}

/// The IR that the front end makes of a shader.
fn lower(stage: Stage, text: &str) -> Result<Shader, String> {
    let source = Source::new("case", text);
    let target = glslink::implied_target(&source, &Preamble::default());
    let compiled = glslink::compile(stage, &source, &target, &Preamble::default());

    let merged = Arc::new(Mutex::new(None));
    let seen = Arc::clone(&merged);
    let mut options = LinkOptions::default();
    options.separable = true;
    options.observer = Some(Observer::new(move |pass, shader| {
        if pass == "merge" {
            *seen.lock().unwrap() = Some(shader.clone());
        }
    }));
    let outcome = glslink::link(&[&compiled], &target, &options);
    match outcome.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) => Err(error.to_string()),
        None => Ok(merged.lock().unwrap().take().expect("the linker shows the merged stage")),
    }
}

/// The source's `main`, which the entry point calls once the globals are initialised.
fn source_main(shader: &Shader) -> &Function {
    shader.functions.iter().rfind(|function| function.name == "main").unwrap()
}

/// A value as a tree of instructions, whose leaves are constants and the names of variables.
fn show(shader: &Shader, value: Value) -> String {
    let main = source_main(shader);
    if let Some(constant) = main.constant(value) {
        return show_constant(constant);
    }
    let operands: Vec<String> = main.operands(value).iter().map(|&operand| show(shader, operand)).collect();
    let name = match main.op(value) {
        Op::DerefVar(variable, _) => return shader.variables[variable].name.to_string(),
        Op::Load => return operands[0].clone(),
        Op::Swizzle(lanes) => {
            let lanes = &lanes[..main.ty(value).lanes.into()];
            let letters: String = lanes.iter().map(|&lane| ['x', 'y', 'z', 'w'][usize::from(lane)]).collect();
            return format!("{}.{letters}", operands[0]);
        }
        Op::Tex(tex) => return show_texture(tex, &operands),
        Op::Image(image) => format!("{:?}", image.op),
        Op::Alu(alu) => alu.name().into(),
        op => format!("{op:?}"),
    };
    if operands.is_empty() { name } else { format!("{name}[{}]", operands.join(", ")) }
}

fn show_texture(tex: Tex, operands: &[String]) -> String {
    let mut parts = vec![operands[0].clone()];
    for ((source, _), operand) in tex.sources.iter_names().zip(operands).skip(1) {
        parts.push(format!("{} {operand}", source.to_lowercase()));
    }
    if tex.op == TexOp::Gather {
        parts.push(format!("component {}", tex.component));
    }
    format!("{:?}[{}]", tex.op, parts.join(", "))
}

/// `3`, `3.0` or `(1.0, 2.0)`.
fn show_constant(constant: &Constant) -> String {
    constant.to_string().trim_start_matches(&constant.ty.to_string()).into()
}
