//! Writes the text form. Values are numbered afresh, so equal shaders print alike whatever their history.
//!
//! It also prints IR that is invalid, since that is when a person most wants to see it.

use std::fmt::{self, Formatter};

use rustc_hash::FxHashMap;

use super::{LANES, precision_keyword, variable_fields};
use crate::nir::side_table::Id;
use crate::nir::stored::notation::{Fields, Record, Spelled, join};
use crate::nir::stored::quoting::quote;
use crate::nir::stored::schema::ACCESS_KINDS;
use crate::nir::{
    FuncId, Function, LocalId, Lowered, Mode, Op, Shader, SideTable, Type, TypeKind, Value, ValueType, VarId,
};

/// Deeper code is not indented further, which keeps the text's size linear.
const MAX_INDENT: usize = 24;

impl fmt::Display for Shader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let printer = Printer::new(self);
        printer.header(f)?;
        printer.named_types(f)?;
        printer.variables(f)?;
        for (function, label) in self.functions.iter().zip(printer.function_labels.values()) {
            printer.function(f, function, label)?;
        }
        Ok(())
    }
}

impl Op {
    /// The opcode's name in the text form.
    pub fn name(self) -> String {
        match self {
            Self::Alu(alu) => alu.name().into(),
            _ => self.spelling().into(),
        }
    }
}

/// Turns names into labels, which are unique: a name that is repeated or empty gains `#` and a number.
#[derive(Default)]
struct Labeller<'a> {
    counts: FxHashMap<&'a str, u32>,
}

impl<'a> Labeller<'a> {
    fn label(&mut self, name: &'a str) -> String {
        let earlier = *self.counts.entry(name).and_modify(|count| *count += 1).or_insert(0);
        let is_enough = earlier == 0 && !name.is_empty() && !name.contains('#');
        if is_enough { quote(name) } else { quote(&format!("{name}#{earlier}")) }
    }

    fn table<K: Id>(names: impl Iterator<Item = &'a str>) -> SideTable<K, String> {
        let mut labeller = Self::default();
        names.map(|name| labeller.label(name)).collect()
    }
}

/// An id that names nothing prints as `?`.
fn label_or_mark(label: Option<&String>) -> &str {
    label.map_or("?", String::as_str)
}

/// A space and the fields in parentheses, if there are any.
fn stated(fields: &Fields) -> String {
    if fields.is_empty() { String::new() } else { format!(" ({fields})") }
}

struct Printer<'a> {
    shader: &'a Shader,
    /// Of the structures and subroutine types.
    type_labels: FxHashMap<Type, String>,
    variable_labels: FxHashMap<VarId, String>,
    function_labels: SideTable<FuncId, String>,
}

/// What a function's locals and values are called.
struct FunctionLabels {
    locals: SideTable<LocalId, String>,
    numbers: SideTable<Value, Option<u32>>,
}

impl<'a> Printer<'a> {
    fn new(shader: &'a Shader) -> Self {
        let mut types = Labeller::default();
        let type_label = |ty| match shader.types.kind(ty) {
            TypeKind::Struct(structure) => Some((ty, types.label(&structure.name))),
            TypeKind::Subroutine(name) => Some((ty, types.label(name))),
            _ => None,
        };
        let mut variables = Labeller::default();
        Self {
            shader,
            type_labels: shader.types.aggregates().filter_map(type_label).collect(),
            variable_labels: shader.variables.iter().map(|(id, it)| (id, variables.label(&it.name))).collect(),
            function_labels: Labeller::table(shader.functions.iter().map(|function| function.name.as_str())),
        }
    }

    fn header(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shader = self.shader;
        writeln!(f, "shader {}{}", shader.stage.name(), stated(&shader.layout.to_fields()))?;
        if !shader.properties.is_empty() {
            writeln!(f, "properties ({})", shader.properties.to_term())?;
        }
        if shader.lowered != Lowered::NOTHING {
            write_lowered(f, shader.lowered)?;
        }
        for (keyword, fields) in [("info", shader.info.to_fields()), ("xfb", shader.xfb.to_fields())] {
            if !fields.is_empty() {
                writeln!(f, "{keyword} ({fields})")?;
            }
        }
        for state in &shader.state {
            writeln!(f, "state ({})", state.to_fields())?;
        }
        Ok(())
    }

    fn named_types(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for ty in self.shader.types.aggregates() {
            match self.shader.types.kind(ty) {
                TypeKind::Struct(structure) => {
                    let members = structure.fields.iter().map(|field| {
                        format!("{} {}{}", self.ty(field.ty), quote(&field.name), stated(&field.qualifiers.to_fields()))
                    });
                    writeln!(f, "struct {} {{ {} }}", self.ty(ty), join(members))?;
                }
                TypeKind::Subroutine(_) => writeln!(f, "subroutine {}", self.ty(ty))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn ty(&self, ty: Type) -> String {
        let types = &self.shader.types;
        match self.type_labels.get(&types.innermost(ty)) {
            Some(label) => format!("^{label}{}", types.display_dimensions(ty)),
            None => super::built_in_type_name(types, ty),
        }
    }

    fn variables(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, variable) in self.shader.variables.iter() {
            let label = &self.variable_labels[&id];
            let fields = stated(&variable_fields(variable));
            writeln!(f, "{} {} @{label}{fields}", variable.mode.spelling(), self.ty(variable.ty))?;
        }
        Ok(())
    }

    fn function(&self, f: &mut Formatter<'_>, function: &Function, label: &str) -> fmt::Result {
        writeln!(f, "\nfunction @{label}({})", join(&function.params))?;
        let labels = FunctionLabels {
            locals: Labeller::table(function.locals.iter().map(|local| local.name.as_str())),
            numbers: number_values(function),
        };
        for (local, label) in function.locals.iter().zip(labels.locals.values()) {
            write!(f, "  local {} ${label}", self.ty(local.ty))?;
            if local.precise {
                f.write_str(" precise")?;
            }
            if let Some(precision) = local.precision {
                write!(f, " {}", precision_keyword(precision))?;
            }
            writeln!(f)?;
        }
        let mut indent = 1usize;
        for value in printed_instructions(function) {
            let op = function.op(value);
            if op.ends_region() {
                indent = indent.saturating_sub(1);
            }
            write!(f, "{:1$}", "", 2 * indent.min(MAX_INDENT))?;
            self.instruction(f, function, &labels, value)?;
            if op.starts_region() {
                indent += 1;
            }
        }
        Ok(())
    }

    fn instruction(
        &self,
        f: &mut Formatter<'_>,
        function: &Function,
        labels: &FunctionLabels,
        value: Value,
    ) -> fmt::Result {
        let op = function.op(value);
        let ty = function.ty(value);
        match labels.numbers[value] {
            Some(number) if ty == ValueType::VOID || op.deref_type().is_some() => write!(f, "%{number} = ")?,
            Some(number) => write!(f, "%{number}: {ty} = ")?,
            None => {}
        }
        if function.is_exact(value) {
            f.write_str("exact ")?;
        }
        if let Some(precision) = function.precision(value) {
            write!(f, "{} ", precision_keyword(precision))?;
        }
        f.write_str(&self.opcode(op, ty, labels))?;

        let operand = |value| labels.operand(function, value);
        let operands = if function.is_phi(value) {
            join(function.phi_sources(value).map(|(edge, source)| format!("{}: {}", operand(edge), operand(source))))
        } else {
            join(function.operands(value).iter().copied().map(operand))
        };
        if !operands.is_empty() {
            write!(f, " {operands}")?;
        }
        let captured = join(self.shader.xfb.captured(op).map(|output| format!("{}+{}", output.buffer, output.offset)));
        if !captured.is_empty() {
            write!(f, "  // captured at buffer+offset {captured}")?;
        }
        writeln!(f)
    }

    fn opcode(&self, op: Op, ty: ValueType, labels: &FunctionLabels) -> String {
        let name = op.spelling();
        match op {
            Op::Alu(alu) => alu.name().into(),
            Op::DerefVar(id, _) => format!("{name} @{}", label_or_mark(self.variable_labels.get(&id))),
            Op::DerefLocal(id, _) => format!("{name} ${}", label_or_mark(labels.locals.get(id))),
            Op::Call(id) => format!("{name}(@{})", label_or_mark(self.function_labels.get(id))),
            Op::DerefField(index, _) => format!("{name}({index})"),
            Op::DerefCast(ty) | Op::CallSubroutine(ty) => format!("{name}({})", self.ty(ty)),
            Op::Swizzle(lanes) => {
                let letters = lanes.iter().take(ty.lanes.into()).filter_map(|&lane| LANES.chars().nth(lane.into()));
                format!("{name}({})", letters.collect::<String>())
            }
            _ => op.to_term().to_string(),
        }
    }
}

impl FunctionLabels {
    fn operand(&self, function: &Function, value: Value) -> String {
        if let Some(constant) = function.constant(value) {
            return constant.to_string();
        }
        match (function.op(value), self.numbers[value]) {
            (Op::Undef, _) => format!("{}(undef)", function.ty(value)),
            (Op::Param(index), _) => format!("%p{index}"),
            (_, Some(number)) => format!("%{number}"),
            (_, None) => "%?".into(),
        }
    }
}

fn write_lowered(f: &mut Formatter<'_>, lowered: Lowered) -> fmt::Result {
    f.write_str("lowered")?;
    for (kind, word) in ACCESS_KINDS {
        let modes = lowered.modes_of(kind);
        if !modes.is_empty() {
            let words: Vec<&str> = Mode::ALL.into_iter().filter(|&mode| modes.has(mode)).map(Mode::spelling).collect();
            write!(f, " {word}({})", words.join(" "))?;
        }
    }
    writeln!(f)
}

/// The body without its parameters, which the function's own line declares.
fn printed_instructions(function: &Function) -> impl Iterator<Item = Value> {
    function.body().iter().copied().filter(|&value| !matches!(function.op(value), Op::Param(_)))
}

/// Numbers the instructions that have a result, and the edges that a phi names.
fn number_values(function: &Function) -> SideTable<Value, Option<u32>> {
    let mut is_named_edge = function.value_table(false);
    for phi in function.phis() {
        for (edge, _) in function.phi_sources(phi) {
            is_named_edge[edge] = true;
        }
    }
    let needs_number = |&value: &Value| function.ty(value) != ValueType::VOID || is_named_edge[value];
    let mut numbers = function.value_table(None);
    for (number, value) in (0..).zip(printed_instructions(function).filter(needs_number)) {
        numbers[value] = Some(number);
    }
    numbers
}
