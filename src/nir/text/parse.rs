//! Reads the text form, and validates what it read.

use std::str::FromStr;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::cursor::{Cursor, Parsed};
use super::notation::{self, COMMON, tree};
use super::{Attributes, KINDS, LANES, MODES, named};
use crate::Stage;
use crate::nir::{
    AccessKinds, Alu, Constant, Field, FuncId, Function, Kind, LocalId, Mode, Modes, Op, Shader, Struct, Type, Types,
    Value, ValueType, VarId, Variable, validate,
};

/// Why text is not a valid shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct ParseError {
    /// The line, counted from 1, unless the fault is in the whole.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl FromStr for Shader {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim_start_matches('\u{feff}');
        let mut lines = (1..).zip(text.lines().map(Cursor)).filter(|(_, line)| !Cursor(line.0).rest().is_empty());
        let at = |line| move |message| ParseError { line: Some(line), message };
        let (number, mut first) = lines.next().unwrap_or((1, Cursor("")));
        let mut parser = Parser::new(&mut first, text).map_err(at(number))?;
        for (number, mut line) in lines {
            parser.line(&mut line, number).and_then(|()| end(&mut line)).map_err(at(number))?;
        }
        for (number, function, phi, mut sources) in std::mem::take(&mut parser.phis) {
            parser.finish_phi(function, phi, &mut sources).map_err(at(number))?;
        }
        parser.shader.move_inactive_resources();
        validate(&parser.shader).map_err(|invalid| ParseError { line: None, message: invalid.to_string() })?;
        Ok(parser.shader)
    }
}

/// Reads the shaders of a text that holds one or more, each from its `shader` line.
pub fn parse_stages(text: &str) -> Result<Vec<Shader>, ParseError> {
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let starts = (0..lines.len()).filter(|&index| Cursor(lines[index]).word() == Ok("shader")).skip(1);
    let parse = |first: &mut usize, end| {
        let before = std::mem::replace(first, end);
        let shader = lines[before..end].join("\n").parse::<Shader>();
        Some(shader.map_err(|error| ParseError { line: error.line.map(|line| line + before), ..error }))
    };
    starts.chain([lines.len()]).scan(0, parse).collect()
}

fn end(line: &mut Cursor<'_>) -> Parsed<()> {
    if line.rest().is_empty() { Ok(()) } else { Err(line.expected("the end of the line")) }
}

/// Reads the fields in parentheses, if there are any.
fn stated<T: Serialize + DeserializeOwned + Default>(line: &mut Cursor<'_>) -> Parsed<T> {
    if line.eat("(") {
        notation::build(&notation::read_arguments(line, 0)?, &tree(&T::default()))
    } else {
        Ok(T::default())
    }
}

fn payload<T: Serialize + DeserializeOwned>(line: &mut Cursor<'_>) -> Parsed<T> {
    line.expect("(")?;
    notation::build(&notation::read_arguments(line, 0)?, &COMMON)
}

/// A name without the number that made it unique.
fn plain(label: &str) -> &str {
    label.rsplit_once('#').map_or(label, |(name, _)| name)
}

fn find<T: Copy>(table: &FxHashMap<String, T>, sigil: &str, line: &mut Cursor<'_>) -> Parsed<T> {
    line.expect(sigil)?;
    let label = line.name()?;
    table.get(&label).copied().ok_or_else(|| format!("`{sigil}{}` is not defined", label.escape_debug()))
}

fn define<T>(table: &mut FxHashMap<String, T>, label: String, item: T) -> Parsed<()> {
    let message = format!("`{}` is defined twice", label.escape_debug());
    table.insert(label, item).map_or(Ok(()), |_| Err(message))
}

fn value_type(line: &mut Cursor<'_>) -> Parsed<ValueType> {
    let (is_deref, word) = (line.eat("&"), line.word()?);
    let (kind, lanes) = word.split_once('x').unwrap_or((word, "1"));
    let data = named(&KINDS, kind).zip(lanes.parse().ok().filter(|lanes| (1..=4).contains(lanes)));
    let ty =
        if is_deref { named(&MODES, word).map(ValueType::deref) } else { data.map(|it| ValueType::new(it.0, it.1)) };
    ty.ok_or_else(|| format!("`{word}` is not a value's type"))
}

fn lane_bits(kind: Kind, word: &str) -> Parsed<u64> {
    let bits = match (word.strip_prefix("0x"), kind) {
        (_, Kind::Void | Kind::Deref(_)) => None,
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
        (_, Kind::Bool) => word.parse::<bool>().ok().map(u64::from),
        (_, Kind::Float32) => word.parse::<f32>().ok().map(|number| number.to_bits().into()),
        (_, Kind::Float64) => word.parse::<f64>().ok().map(f64::to_bits),
        _ => word.parse::<i128>().ok().map(|number| number as u64),
    };
    bits.map(|bits| kind.integer_bits(bits)).ok_or_else(|| format!("`{word}` is not a constant of this type"))
}

fn constant(function: &mut Function, line: &mut Cursor<'_>) -> Parsed<Value> {
    let (ty, words) = match Cursor(line.0).word() {
        Ok("true" | "false") => (ValueType::BOOL, vec![line.word()?]),
        Ok(word) if !word.starts_with(char::is_alphabetic) => {
            (if word.contains(['.', 'e']) { ValueType::FLOAT } else { ValueType::INT }, vec![line.word()?])
        }
        _ => (value_type(line)?, line.expect("(").and_then(|()| line.list(")", Cursor::word))?),
    };
    if words == ["undef"] {
        return Ok(function.undef(ty));
    } else if words.len() != usize::from(ty.lanes) {
        return Err(format!("a constant of type {ty} has {} lanes", ty.lanes));
    }
    let bits = words.iter().map(|word| lane_bits(ty.kind, word)).collect::<Parsed<Vec<_>>>()?;
    Ok(function.intern(Constant::from_fn(ty, |lane| bits[lane])))
}

struct Parser<'a> {
    shader: Shader,
    built_in_types: FxHashMap<String, Type>,
    types: FxHashMap<String, Type>,
    variables: FxHashMap<String, VarId>,
    functions: FxHashMap<String, FuncId>,
    locals: FxHashMap<String, LocalId>,
    /// The values of each function.
    values: Vec<FxHashMap<String, Value>>,
    /// The phis, whose sources are read last: the line's number, the function, the phi and the rest of the line.
    phis: Vec<(usize, usize, Value, Cursor<'a>)>,
}

impl<'a> Parser<'a> {
    fn new(first: &mut Cursor<'_>, text: &str) -> Parsed<Self> {
        first.expect("shader")?;
        let word = first.word()?;
        let stage = Stage::ALL.iter().find(|stage| stage.name() == word).ok_or(format!("`{word}` is not a stage"))?;
        let shader = Shader { layout: stated(first)?, ..Shader::new(*stage) };
        end(first)?;
        let names =
            text.lines().map(Cursor).filter_map(|mut it| (it.eat("function") && it.eat("@")).then(|| it.name()));
        let functions = names.map(Result::unwrap_or_default).zip((0..).map(FuncId)).collect();
        let built_in_types = Type::built_in().rev().map(|ty| (shader.types.display(ty).to_string(), ty)).collect();
        let (types, variables, locals, values, phis) = Default::default();
        Ok(Self { shader, built_in_types, types, variables, functions, locals, values, phis })
    }

    fn line(&mut self, line: &mut Cursor<'a>, number: usize) -> Parsed<()> {
        let keyword = Cursor(line.0).word().unwrap_or_default();
        if !self.shader.functions.is_empty() && !matches!(keyword, "function" | "local") {
            return self.instruction(line, number);
        }
        match line.word()? {
            "properties" => self.shader.properties = payload(line)?,
            "lowered" => self.lowered(line)?,
            "info" => self.shader.info = stated(line)?,
            "xfb" => self.shader.xfb = stated(line)?,
            "state" => self.shader.state.push(payload(line)?),
            "struct" | "subroutine" => self.named_type(line)?,
            "function" => self.function(line)?,
            "local" => self.local(line)?,
            mode => self.variable(named(&MODES, mode).ok_or(format!("`{mode}` starts no declaration"))?, line)?,
        }
        Ok(())
    }

    fn lowered(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        while !line.rest().is_empty() {
            let kind = AccessKinds::from_name(&line.word()?.to_uppercase()).ok_or("unknown kind of access")?;
            line.expect("(")?;
            while !line.eat(")") {
                let modes = Modes::from_name(&line.word()?.to_uppercase()).ok_or("unknown mode")?;
                self.shader.lowered = self.shader.lowered.and(kind, modes);
            }
        }
        Ok(())
    }

    fn named_type(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        line.expect("^")?;
        let label = line.name()?;
        let ty = if line.eat("{") {
            let field = |line: &mut Cursor<'_>| {
                Ok(Field { ty: self.ty(line)?, name: line.name()?.into(), qualifiers: stated(line)? })
            };
            let fields = line.list("}", field)?;
            let redeclaration = self.types.len() as u32;
            self.shader.types.structure(Struct { name: plain(&label).into(), fields, redeclaration })
        } else {
            self.shader.types.subroutine(plain(&label).into())
        };
        define(&mut self.types, label, ty)
    }

    fn ty(&mut self, line: &mut Cursor<'_>) -> Parsed<Type> {
        let is_named = line.rest().starts_with('^');
        let mut ty = if is_named { find(&self.types, "^", line)? } else { find(&self.built_in_types, "", line)? };
        let mut lengths = Vec::new();
        while line.eat("[") {
            lengths.push(line.list("]", Cursor::number)?.pop());
        }
        for length in lengths.into_iter().rev() {
            ty = self.shader.types.array(ty, length);
        }
        let fault = || format!("a type must hold something, and nest at most {} deep", Types::MAX_DEPTH);
        self.shader.types.knows(ty).then_some(ty).ok_or_else(fault)
    }

    fn variable(&mut self, mode: Mode, line: &mut Cursor<'_>) -> Parsed<()> {
        let (ty, label) = (self.ty(line)?, line.expect("@").and_then(|()| line.name())?);
        let Attributes { builtin, per_vertex, qualifiers, at: placement, initializer } = stated(line)?;
        let bare = Variable::new(plain(&label), ty, mode);
        let id =
            self.shader.variables.add(Variable { builtin, per_vertex, qualifiers, placement, initializer, ..bare });
        define(&mut self.variables, label, id)
    }

    fn function(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let mut function = Function::new(plain(&line.expect("@").and_then(|()| line.name())?));
        function.params = line.expect("(").and_then(|()| line.list(")", value_type))?;
        let params = function.params.clone().into_iter().zip(0..);
        self.values.push(params.map(|(ty, at)| (format!("p{at}"), function.emit(Op::Param(at), ty, &[]))).collect());
        self.locals.clear();
        self.shader.functions.push(function);
        Ok(())
    }

    fn local(&mut self, line: &mut Cursor<'_>) -> Parsed<()> {
        let (ty, label) = (self.ty(line)?, line.expect("$").and_then(|()| line.name())?);
        let function = self.shader.functions.last_mut().ok_or("a local belongs to a function")?;
        let id = function.add_local(plain(&label), ty);
        function.locals[id.index()].precise = line.eat("precise");
        define(&mut self.locals, label, id)
    }

    fn operand(&mut self, function: usize, line: &mut Cursor<'_>) -> Parsed<Value> {
        if line.rest().starts_with('%') {
            find(&self.values[function], "%", line)
        } else {
            constant(&mut self.shader.functions[function], line)
        }
    }

    fn instruction(&mut self, line: &mut Cursor<'a>, number: usize) -> Parsed<()> {
        let (index, mut label, mut ty) = (self.values.len() - 1, None, ValueType::VOID);
        if line.eat("%") {
            label = Some(line.name()?);
            ty = if line.eat(":") { value_type(line)? } else { ty };
            line.expect("=")?;
        }
        let (exact, mut op) = (line.eat("exact "), self.opcode(line)?);
        let sources = (op == Op::Phi).then(|| Cursor(std::mem::take(&mut line.0)));
        let operands = line.list("", |line| self.operand(index, line))?;
        if op.deref_type().is_some() {
            (op, ty) = self.complete_deref(op, &operands).ok_or("the deref does not fit its parent")?;
        }
        let function = &mut self.shader.functions[index];
        let value = function.emit(op, ty, &operands);
        function.set_exact(value, exact);
        self.phis.extend(sources.map(|sources| (number, index, value, sources)));
        label.map_or(Ok(()), |label| define(&mut self.values[index], label, value))
    }

    fn finish_phi(&mut self, function: usize, phi: Value, line: &mut Cursor<'_>) -> Parsed<()> {
        let sources = line.list("", |line| {
            let edge = self.operand(function, line)?;
            line.expect(":")?;
            Ok([edge, self.operand(function, line)?])
        })?;
        self.shader.functions[function].set_operands(phi, sources.as_flattened());
        Ok(())
    }

    /// An opcode and its payload. A deref's type, unless it is a cast's, is left for [`Self::complete_deref`].
    fn opcode(&mut self, line: &mut Cursor<'_>) -> Parsed<Op> {
        let name = line.word()?;
        let has_payload = line.eat("(");
        let op = match name {
            "deref_var" => Op::DerefVar(find(&self.variables, "@", line)?, Type::VOID),
            "deref_local" => Op::DerefLocal(find(&self.locals, "$", line)?, Type::VOID),
            "deref_array" => Op::DerefArray(Type::VOID),
            "deref_wildcard" => Op::DerefWildcard(Type::VOID),
            "deref_field" => Op::DerefField(line.number()?, Type::VOID),
            "deref_cast" => Op::DerefCast(self.ty(line)?),
            "call" => Op::Call(find(&self.functions, "@", line)?),
            "call_subroutine" => Op::CallSubroutine(self.ty(line)?),
            "swizzle" => {
                let mut lanes =
                    line.word()?.chars().map(|letter| LANES.find(letter).map_or(u8::MAX, |lane| lane as u8));
                Op::Swizzle(std::array::from_fn(|_| lanes.next().unwrap_or(0)))
            }
            _ => return other_opcode(name, has_payload.then_some(line)),
        };
        if has_payload { line.expect(")").map(|()| op) } else { Ok(op) }
    }

    fn complete_deref(&self, op: Op, operands: &[Value]) -> Option<(Op, ValueType)> {
        let (function, types) = (self.shader.functions.last()?, &self.shader.types);
        let parent = || function.op(*operands.first()?).deref_type();
        let op = match op {
            Op::DerefVar(id, _) => {
                let variable = &self.shader.variables[id];
                return Some((Op::DerefVar(id, variable.ty), ValueType::deref(variable.mode)));
            }
            Op::DerefLocal(id, _) => {
                return Some((Op::DerefLocal(id, function.locals[id.index()].ty), ValueType::deref(Mode::Local)));
            }
            Op::DerefArray(_) => Op::DerefArray(types.element(parent()?)?.0),
            Op::DerefWildcard(_) => Op::DerefWildcard(types.element(parent()?)?.0),
            Op::DerefField(at, _) => Op::DerefField(at, types.as_struct(parent()?)?.fields.get(at as usize)?.ty),
            cast => cast,
        };
        Some((op, function.ty(*operands.first()?)))
    }
}

fn other_opcode(name: &str, payload: Option<&mut Cursor<'_>>) -> Parsed<Op> {
    if let Some(&alu) = Alu::ALL.iter().find(|alu| alu.name() == name && payload.is_none()) {
        return Ok(Op::Alu(alu));
    }
    let capitalised = |word: &str| word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default();
    let variant: String = name.split('_').map(capitalised).collect();
    let stated = match payload {
        Some(line) => json!({ &variant: notation::read_arguments(line, 0)? }),
        None => json!(variant),
    };
    notation::build(&stated, &COMMON).map_err(|message| {
        if message.starts_with(&format!("unknown variant `{variant}`")) {
            format!("`{name}` is not an opcode")
        } else {
            message
        }
    })
}
