//! Writes the text form. Values are numbered afresh, so equal shaders print alike whatever their history.

use std::fmt::{self, Formatter};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::notation::{self, COMMON, join, quote, tree};
use super::{Attributes, KINDS, LANES, MODES, word_for};
use crate::nir::{Constant, Function, Kind, Lowered, Op, Shader, Type, TypeKind, Value, ValueType, Variable};

/// Deeper code is not indented further, which keeps the text's size linear.
const MAX_INDENT: usize = 24;

impl fmt::Display for Shader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let printer = Printer::new(self);
        printer.header(f)?;
        printer.types(f)?;
        for (id, variable) in self.variables.iter() {
            printer.variable(f, &printer.variables[id.index()], variable)?;
        }
        self.functions
            .iter()
            .zip(&printer.functions)
            .try_for_each(|(function, name)| printer.function(f, name, function))
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.kind, self.lanes) {
            (Kind::Deref(mode), _) => write!(f, "&{}", word_for(&MODES, mode)),
            (kind, 1) => f.write_str(word_for(&KINDS, kind)),
            (kind, lanes) => write!(f, "{}x{lanes}", word_for(&KINDS, kind)),
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lane = |lane: usize| match self.ty.kind {
            Kind::Bool => (self.bits[lane] != 0).to_string(),
            kind if !kind.is_float() => self.signed(lane).to_string(),
            _ if !self.float(lane).is_finite() => format!("{:#x}", self.bits[lane]),
            Kind::Float32 => format!("{:?}", self.float(lane) as f32),
            _ => format!("{:?}", self.float(lane)),
        };
        let lanes = join((0..self.lanes().len()).map(lane));
        let is_plain = self.ty.lanes == 1 && self.ty.kind.bits() <= 32 && !lanes.starts_with("0x");
        if is_plain { f.write_str(&lanes) } else { write!(f, "{}({lanes})", self.ty) }
    }
}

impl Op {
    /// The opcode's name in the text form.
    pub fn name(self) -> String {
        if let Self::Alu(alu) = self {
            return alu.name().into();
        }
        let mut name = String::new();
        for letter in format!("{self:?}").chars().take_while(char::is_ascii_alphabetic) {
            name.extend((letter.is_ascii_uppercase() && !name.is_empty()).then_some('_'));
            name.push(letter.to_ascii_lowercase());
        }
        name
    }
}

/// Makes names unique by adding `#` and a number.
fn labels<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen: FxHashMap<&str, u32> = FxHashMap::default();
    let label = |name| match seen.entry(name).and_modify(|count| *count += 1).or_insert(0) {
        0 if !name.is_empty() && !name.contains('#') => quote(name),
        count => quote(&format!("{name}#{count}")),
    };
    names.map(label).collect()
}

/// The fields of `item` that are not the default, in parentheses.
fn stated<T: Serialize + Default>(item: &T) -> String {
    let fields = notation::arguments(&tree(item), &tree(&T::default()));
    if fields.is_empty() { fields } else { format!(" ({fields})") }
}

struct Printer<'a> {
    shader: &'a Shader,
    /// The structures and subroutine types.
    named: Vec<Type>,
    type_names: FxHashMap<Type, String>,
    variables: Vec<String>,
    functions: Vec<String>,
}

impl<'a> Printer<'a> {
    fn new(shader: &'a Shader) -> Self {
        let name = |ty| match shader.types.kind(ty) {
            TypeKind::Struct(structure) => Some((ty, structure.name.as_str())),
            TypeKind::Subroutine(name) => Some((ty, name)),
            _ => None,
        };
        let (named, names): (Vec<Type>, Vec<&str>) = shader.types.aggregates().filter_map(name).unzip();
        let type_names = named.iter().copied().zip(labels(names.into_iter())).collect();
        let mut variables = vec![String::new(); shader.variables.id_bound()];
        let names = labels(shader.variables.iter().map(|(_, variable)| variable.name.as_str()));
        shader.variables.iter().zip(names).for_each(|((id, _), name)| variables[id.index()] = name);
        let functions = labels(shader.functions.iter().map(|function| function.name.as_str()));
        Self { shader, named, type_names, variables, functions }
    }

    fn header(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shader = self.shader;
        writeln!(f, "shader {}{}", shader.stage.name(), stated(&shader.layout))?;
        if !shader.properties.is_empty() {
            writeln!(f, "properties ({})", notation::arguments(&tree(&shader.properties), &COMMON))?;
        }
        if shader.lowered != Lowered::NOTHING {
            writeln!(f, "lowered {}", shader.lowered)?;
        }
        for (keyword, fields) in [("info", stated(&shader.info)), ("xfb", stated(&shader.xfb))] {
            if !fields.is_empty() {
                writeln!(f, "{keyword}{fields}")?;
            }
        }
        shader.state.iter().try_for_each(|state| writeln!(f, "state ({})", notation::arguments(&tree(state), &COMMON)))
    }

    fn types(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.named.iter().try_for_each(|&ty| match self.shader.types.as_struct(ty) {
            Some(structure) => {
                let fields = structure.fields.iter();
                let fields =
                    fields.map(|it| format!("{} {}{}", self.ty(it.ty), quote(&it.name), stated(&it.qualifiers)));
                writeln!(f, "struct {} {{ {} }}", self.ty(ty), join(fields))
            }
            None => writeln!(f, "subroutine {}", self.ty(ty)),
        })
    }

    fn ty(&self, ty: Type) -> String {
        let (types, innermost) = (&self.shader.types, self.shader.types.innermost(ty));
        let written = types.display(ty).to_string();
        match self.type_names.get(&innermost) {
            Some(name) => format!("^{name}{}", &written[types.display(innermost).to_string().len()..]),
            None => written,
        }
    }

    fn variable(&self, f: &mut Formatter<'_>, name: &str, variable: &Variable) -> fmt::Result {
        let Variable { builtin, per_vertex, qualifiers, placement: at, initializer, .. } = variable.clone();
        let attributes = stated(&Attributes { builtin, per_vertex, qualifiers, at, initializer });
        writeln!(f, "{} {} @{name}{attributes}", word_for(&MODES, variable.mode), self.ty(variable.ty))
    }

    fn function(&self, f: &mut Formatter<'_>, name: &str, function: &Function) -> fmt::Result {
        writeln!(f, "\nfunction @{name}({})", join(function.params.iter().map(ToString::to_string)))?;
        let locals = labels(function.locals.iter().map(|local| local.name.as_str()));
        for (local, name) in function.locals.iter().zip(&locals) {
            writeln!(f, "  local {} ${name}{}", self.ty(local.ty), if local.precise { " precise" } else { "" })?;
        }
        let (numbers, mut depth) = (number_values(function), 1usize);
        for &value in function.body().iter().filter(|&&value| !matches!(function.op(value), Op::Param(_))) {
            let (op, ty) = (function.op(value), function.ty(value));
            depth = depth.saturating_sub((op.is_marker() && !matches!(op, Op::If | Op::Loop)).into());
            write!(f, "{:1$}", "", 2 * depth.min(MAX_INDENT))?;
            depth += usize::from(op.is_marker() && !matches!(op, Op::EndIf | Op::EndLoop));
            match numbers[value.index()] {
                Some(number) if ty == ValueType::VOID || op.deref_type().is_some() => write!(f, "%{number} = ")?,
                Some(number) => write!(f, "%{number}: {ty} = ")?,
                None => {}
            }
            let exact = if function.is_exact(value) { "exact " } else { "" };
            let operands = function.operands(value).iter().map(|&it| operand(function, &numbers, it));
            let operands = match operands.collect::<Vec<_>>() {
                sources if op == Op::Phi => join(sources.chunks(2).map(|source| source.join(": "))),
                operands => join(operands),
            };
            f.write_str(format!("{exact}{} {operands}", self.opcode(op, ty, &locals)).trim_end())?;
            let captured = join(self.shader.xfb.captured(op).map(|it| format!("{}+{}", it.buffer, it.offset)));
            writeln!(f, "{}{captured}", if captured.is_empty() { "" } else { "  // captured at buffer+offset " })?;
        }
        Ok(())
    }

    fn opcode(&self, op: Op, ty: ValueType, locals: &[String]) -> String {
        let name = op.name();
        let pick = |labels: &[String], index: usize| labels.get(index).cloned().unwrap_or_default();
        match op {
            Op::Alu(_) | Op::DerefArray(_) | Op::DerefWildcard(_) => name,
            Op::DerefVar(id, _) => format!("{name} @{}", pick(&self.variables, id.index())),
            Op::DerefLocal(id, _) => format!("{name} ${}", pick(locals, id.index())),
            Op::Call(id) => format!("{name}(@{})", pick(&self.functions, id.index())),
            Op::DerefField(index, _) => format!("{name}({index})"),
            Op::DerefCast(ty) | Op::CallSubroutine(ty) => format!("{name}({})", self.ty(ty)),
            Op::Swizzle(lanes) => {
                let letters = lanes.iter().take(ty.lanes.into()).filter_map(|&lane| LANES.chars().nth(lane.into()));
                format!("{name}({})", letters.collect::<String>())
            }
            _ => match tree(&op).as_object().and_then(notation::as_variant) {
                Some((_, payload)) => format!("{name}({})", notation::arguments(payload, &COMMON)),
                None => name,
            },
        }
    }
}

/// Numbers the instructions that have a result, and the edges that a phi names.
fn number_values(function: &Function) -> Vec<Option<u32>> {
    let (mut numbers, mut next) = (vec![None; function.id_bound()], 0..);
    for &phi in function.body().iter().filter(|&&value| function.op(value) == Op::Phi) {
        function.phi_sources(phi).for_each(|(edge, _)| numbers[edge.index()] = Some(0));
    }
    for &value in function.body().iter().filter(|&&value| !matches!(function.op(value), Op::Param(_))) {
        if function.ty(value) != ValueType::VOID || numbers[value.index()].is_some() {
            numbers[value.index()] = next.next();
        }
    }
    numbers
}

fn operand(function: &Function, numbers: &[Option<u32>], value: Value) -> String {
    match (function.op(value), function.constant(value), numbers[value.index()]) {
        (Op::Undef, ..) => format!("{}(undef)", function.ty(value)),
        (Op::Param(index), ..) => format!("%p{index}"),
        (_, Some(constant), _) => constant.to_string(),
        (.., Some(number)) => format!("%{number}"),
        _ => "%?".into(),
    }
}
