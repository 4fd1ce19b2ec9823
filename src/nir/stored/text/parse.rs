//! Reads the text form, and validates what it read.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::values::{read_constant, read_value_type};
use super::{LANES, apply_variable_fields, precision_keyword};
use crate::Stage;
use crate::nir::stored::cursor::{Cursor, Parsed};
use crate::nir::stored::notation::{Fields, Spelled, Term};
use crate::nir::stored::schema::ACCESS_KINDS;
use crate::nir::{
    Alu, Field, FuncId, Function, LocalId, Mode, Modes, Op, Precision, Shader, SideTable, Struct, Type, Types, Value,
    ValueType, VarId, Variable, validate,
};

/// Why text is not a valid shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map_or_else(String::new, |line| format!("line {line}: ")))]
#[non_exhaustive]
pub struct ParseError {
    /// The line, counted from 1, unless the fault is in the whole.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

fn at_line(line: usize) -> impl Fn(String) -> ParseError {
    move |message| ParseError { line: Some(line), message }
}

const BYTE_ORDER_MARK: char = '\u{feff}';

impl FromStr for Shader {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        let mut lines = (1..).zip(text.lines().map(Cursor)).filter(|(_, line)| !line.clone().is_at_end());
        let (number, mut first) = lines.next().unwrap_or((1, Cursor("")));
        let mut parser = Parser::new(read_heading(&mut first).map_err(at_line(number))?, text);
        for (number, mut line) in lines {
            parser.line(&mut line, number).map_err(at_line(number))?;
            line.expect_end().map_err(at_line(number))?;
        }
        for mut phi in std::mem::take(&mut parser.pending_phis) {
            parser.finish_phi(&mut phi).map_err(at_line(phi.line_number))?;
        }
        let mut shader = parser.shader;
        // Text states no version, so any may be of the first.
        shader.move_inactive_resources();
        validate(&shader).map_err(|invalid| ParseError { line: None, message: invalid.to_string() })?;
        Ok(shader)
    }
}

/// Reads the shaders of a text that holds one or more, each from its `shader` line.
pub fn parse_stages(text: &str) -> Result<Vec<Shader>, ParseError> {
    let lines: Vec<&str> = text.trim_start_matches(BYTE_ORDER_MARK).lines().collect();
    let headings = (0..lines.len()).filter(|&index| Cursor(lines[index]).peek_word() == Some("shader"));
    let ends = headings.skip(1).chain([lines.len()]);
    let mut shaders = Vec::new();
    let mut start = 0;
    for end in ends {
        let in_whole_text = |error: ParseError| ParseError { line: error.line.map(|line| line + start), ..error };
        shaders.push(lines[start..end].join("\n").parse().map_err(in_whole_text)?);
        start = end;
    }
    Ok(shaders)
}

/// Reads the `shader` line.
fn read_heading(line: &mut Cursor<'_>) -> Parsed<Shader> {
    line.expect("shader")?;
    let word = line.word()?;
    let stage = Stage::ALL.iter().find(|stage| stage.name() == word).ok_or(format!("`{word}` is not a stage"))?;
    let layout = stated(line)?.into_record()?;
    line.expect_end()?;
    Ok(Shader { layout, ..Shader::new(*stage) })
}

/// Reads the fields in parentheses, if there are any.
fn stated(line: &mut Cursor<'_>) -> Parsed<Fields> {
    if line.rest().starts_with('(') { Term::read_parenthesized(line)?.into_fields() } else { Ok(Fields::default()) }
}

fn read_precision(line: &mut Cursor<'_>) -> Option<Precision> {
    [Precision::Low, Precision::Medium, Precision::High].into_iter().find(|&it| line.eat_word(precision_keyword(it)))
}

/// A label without the number that made it unique.
fn name_of(label: &str) -> &str {
    label.rsplit_once('#').map_or(label, |(name, _)| name)
}

/// What the labels with one sigil stand for.
struct Labels<T> {
    sigil: &'static str,
    items: FxHashMap<String, T>,
}

impl<T: Copy> Labels<T> {
    fn new(sigil: &'static str) -> Self {
        Self { sigil, items: FxHashMap::default() }
    }

    fn define(&mut self, label: String, item: T) -> Parsed<()> {
        if self.items.contains_key(&label) {
            return Err(format!("`{}` is defined twice", label.escape_debug()));
        }
        self.items.insert(label, item);
        Ok(())
    }

    fn read_use(&self, line: &mut Cursor<'_>) -> Parsed<T> {
        let label = line.label(self.sigil)?;
        self.items
            .get(&label)
            .copied()
            .ok_or_else(|| format!("`{}{}` is not defined", self.sigil, label.escape_debug()))
    }
}

/// A phi whose sources are read last, because they may be defined after it.
struct PendingPhi<'a> {
    line_number: usize,
    function: FuncId,
    phi: Value,
    sources: Cursor<'a>,
}

struct Parser<'a> {
    shader: Shader,
    built_in_types: Labels<Type>,
    named_types: Labels<Type>,
    variables: Labels<VarId>,
    functions: Labels<FuncId>,
    values: SideTable<FuncId, Labels<Value>>,
    /// The function whose lines are being read.
    current: Option<FuncId>,
    /// The locals of that function.
    locals: Labels<LocalId>,
    pending_phis: Vec<PendingPhi<'a>>,
}

/// The labels of all the functions, since a call may come before its callee.
fn function_labels(text: &str) -> Labels<FuncId> {
    let mut labels = Labels::new("@");
    let headings = text.lines().map(Cursor).filter_map(|mut line| line.eat_word("function").then_some(line));
    for (id, mut heading) in (0..).map(FuncId).zip(headings) {
        // A heading that is malformed is reported when its turn comes.
        if let Ok(label) = heading.label("@") {
            labels.items.insert(label, id);
        }
    }
    labels
}

impl<'a> Parser<'a> {
    fn new(shader: Shader, text: &str) -> Self {
        let mut built_in_types = Labels::new("");
        for ty in Type::built_in() {
            built_in_types.items.entry(super::built_in_type_name(&shader.types, ty)).or_insert(ty);
        }
        Self {
            shader,
            built_in_types,
            named_types: Labels::new("^"),
            variables: Labels::new("@"),
            functions: function_labels(text),
            values: SideTable::default(),
            current: None,
            locals: Labels::new("$"),
            pending_phis: Vec::new(),
        }
    }

    fn line(&mut self, line: &mut Cursor<'a>, number: usize) -> Parsed<()> {
        if let Some(function) = self.current
            && !matches!(line.peek_word(), Some("function" | "local"))
        {
            return self.instruction(function, line, number);
        }
        match line.word()? {
            "properties" => self.shader.properties = Spelled::from_term(Term::read_parenthesized(line)?)?,
            "lowered" => self.lowered(line)?,
            "info" => self.shader.info = stated(line)?.into_record()?,
            "xfb" => self.shader.xfb = stated(line)?.into_record()?,
            "state" => self.shader.state.push(stated(line)?.into_record()?),
            "struct" | "subroutine" => self.named_type(line)?,
            "function" => self.function(line)?,
            "local" => self.local(line)?,
            word => {
                let mode = Mode::from_term(Term::word(word)).map_err(|_| format!("`{word}` starts no declaration"))?;
                self.variable(mode, line)?;
            }
        }
        Ok(())
    }

    fn lowered(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        while !line.is_at_end() {
            let word = line.word()?.to_lowercase();
            let &(kind, _) = ACCESS_KINDS.iter().find(|&&(_, own)| own == word).ok_or("unknown kind of access")?;
            line.expect("(")?;
            while !line.eat(")") {
                let modes = match line.word()?.to_lowercase().as_str() {
                    "io" => Modes::IO,
                    word => Mode::from_term(Term::word(word))?.into(),
                };
                self.shader.lowered = self.shader.lowered.and(kind, modes);
            }
        }
        Ok(())
    }

    fn named_type(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let label = line.label("^")?;
        let name = name_of(&label).into();
        let ty = if line.eat("{") {
            let fields = line.list("}", |line| self.field(line))?;
            // Two structures that look alike must stay two types.
            let redeclaration = self.named_types.items.len() as u32;
            self.shader.types.structure(Struct { name, fields, redeclaration })
        } else {
            self.shader.types.subroutine(name)
        };
        self.named_types.define(label, ty)
    }

    fn field(&mut self, line: &mut Cursor<'_>) -> Parsed<Field> {
        Ok(Field { ty: self.ty(line)?, name: line.name()?.into(), qualifiers: stated(line)?.into_record()? })
    }

    fn ty(&mut self, line: &mut Cursor<'_>) -> Parsed<Type> {
        let labels = if line.rest().starts_with('^') { &self.named_types } else { &self.built_in_types };
        let mut ty = labels.read_use(line)?;
        let mut lengths = Vec::new();
        while line.eat("[") {
            lengths.push(line.list("]", Cursor::number)?.pop());
        }
        for length in lengths.into_iter().rev() {
            ty = self.shader.types.array(ty, length);
        }
        if !self.shader.types.knows(ty) {
            return Err(format!("a type must hold something, and nest at most {} deep", Types::MAX_DEPTH));
        }
        Ok(ty)
    }

    fn variable(&mut self, mode: Mode, line: &mut Cursor<'_>) -> Parsed<()> {
        let ty = self.ty(line)?;
        let label = line.label("@")?;
        let mut variable = Variable::new(name_of(&label), ty, mode);
        apply_variable_fields(&mut variable, stated(line)?)?;
        let id = self.shader.variables.add(variable);
        self.variables.define(label, id)
    }

    fn function(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let mut function = Function::new(name_of(&line.label("@")?));
        line.expect("(")?;
        let params = line.list(")", read_value_type)?;
        let mut values = Labels::new("%");
        for (position, &ty) in (0..).zip(&params) {
            values.define(format!("p{position}"), function.emit(Op::Param(position), ty, &[]))?;
        }
        function.params = params;
        self.shader.functions.push(function);
        self.current = Some(self.values.push(values));
        self.locals = Labels::new("$");
        Ok(())
    }

    fn local(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let ty = self.ty(line)?;
        let label = line.label("$")?;
        let function = self.shader.functions.last_mut().ok_or("a local belongs to a function")?;
        let id = function.add_local(name_of(&label), ty);
        let local = &mut function.locals[id.index()];
        local.precise = line.eat_word("precise");
        local.precision = read_precision(line);
        self.locals.define(label, id)
    }

    fn operand(&mut self, function: FuncId, line: &mut Cursor<'_>) -> Parsed<Value> {
        if line.rest().starts_with('%') {
            self.values[function].read_use(line)
        } else {
            read_constant(&mut self.shader.functions[function.index()], line)
        }
    }

    /// Reads `%label: type = exact precision opcode operands`, of which only the opcode is always there.
    fn instruction(&mut self, id: FuncId, line: &mut Cursor<'a>, line_number: usize) -> Parsed<()> {
        let mut label = None;
        let mut ty = ValueType::VOID;
        if line.eat("%") {
            label = Some(line.name()?);
            if line.eat(":") {
                ty = read_value_type(line)?;
            }
            line.expect("=")?;
        }
        let exact = line.eat_word("exact");
        let precision = read_precision(line);
        let mut op = self.opcode(line)?;
        let phi_sources = (op == Op::Phi).then(|| line.take_rest());
        let operands = line.list("", |line| self.operand(id, line))?;
        if op.deref_type().is_some() {
            (op, ty) = self.complete_deref(id, op, &operands).ok_or("the deref does not fit its parent")?;
        }

        let function = &mut self.shader.functions[id.index()];
        let value = function.emit(op, ty, &operands);
        function.set_exact(value, exact);
        function.set_precision(value, precision);
        if function.precision(value) != precision {
            return Err("only an instruction that computes numbers or booleans has a precision".into());
        }
        if let Some(sources) = phi_sources {
            self.pending_phis.push(PendingPhi { line_number, function: id, phi: value, sources });
        }
        match label {
            Some(label) => self.values[id].define(label, value),
            None => Ok(()),
        }
    }

    fn finish_phi(&mut self, pending: &mut PendingPhi<'_>) -> Parsed<()> {
        let sources = pending.sources.list("", |line| {
            let edge = self.operand(pending.function, line)?;
            line.expect(":")?;
            Ok((edge, self.operand(pending.function, line)?))
        })?;
        self.shader.functions[pending.function.index()].set_phi_sources(pending.phi, sources);
        Ok(())
    }

    /// An opcode and its payload. A deref's type, unless it is a cast's, is left for [`Self::complete_deref`].
    fn opcode(&mut self, line: &mut Cursor<'_>) -> Parsed<Op> {
        let name = line.word()?;
        if let Some(&alu) = Alu::ALL.iter().find(|alu| alu.name() == name) {
            return Ok(Op::Alu(alu));
        }
        let mut rest = line.clone();
        let has_parentheses = rest.eat("(");
        let op = match name {
            "deref_var" => Op::DerefVar(self.variables.read_use(&mut rest)?, Type::VOID),
            "deref_local" => Op::DerefLocal(self.locals.read_use(&mut rest)?, Type::VOID),
            "deref_array" => Op::DerefArray(Type::VOID),
            "deref_wildcard" => Op::DerefWildcard(Type::VOID),
            "deref_field" => Op::DerefField(rest.number()?, Type::VOID),
            "deref_cast" => Op::DerefCast(self.ty(&mut rest)?),
            "call" => Op::Call(self.functions.read_use(&mut rest)?),
            "call_subroutine" => Op::CallSubroutine(self.ty(&mut rest)?),
            "swizzle" => Op::Swizzle(swizzle_lanes(rest.word()?)?),
            _ => return Op::from_term(Term::read_variant(name, line)?),
        };
        if has_parentheses {
            rest.expect(")")?;
        }
        *line = rest;
        Ok(op)
    }

    /// A deref with the type of the place that it names, and the type of its result.
    fn complete_deref(&self, function: FuncId, op: Op, operands: &[Value]) -> Option<(Op, ValueType)> {
        let function = &self.shader.functions[function.index()];
        match op {
            Op::DerefVar(id, _) => {
                let variable = &self.shader.variables[id];
                return Some((Op::DerefVar(id, variable.ty), ValueType::deref(variable.mode)));
            }
            Op::DerefLocal(id, _) => {
                return Some((Op::DerefLocal(id, function.locals[id.index()].ty), ValueType::deref(Mode::Local)));
            }
            _ => {}
        }
        let types = &self.shader.types;
        let parent = *operands.first()?;
        let parent_type = function.op(parent).deref_type();
        let op = match op {
            Op::DerefArray(_) => Op::DerefArray(types.element(parent_type?)?.0),
            Op::DerefWildcard(_) => Op::DerefWildcard(types.element(parent_type?)?.0),
            Op::DerefField(at, _) => Op::DerefField(at, types.as_struct(parent_type?)?.fields.get(at as usize)?.ty),
            cast => cast,
        };
        Some((op, function.ty(parent)))
    }
}

fn swizzle_lanes(word: &str) -> Parsed<[u8; 4]> {
    let mut lanes = [0; 4];
    for (lane, letter) in lanes.iter_mut().zip(word.chars()) {
        *lane = LANES.find(letter).ok_or_else(|| format!("`{word}` is not a swizzle"))? as u8;
    }
    Ok(lanes)
}
