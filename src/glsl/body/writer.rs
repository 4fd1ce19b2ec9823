//! The state of the walk that writes `main`, and how it keeps a value.

use std::rc::Rc;

use smallvec::SmallVec;

use super::lines::Line;
use super::schedule::{Placement, is_exact_arithmetic, schedule};
use super::shape::Shape;
use super::signs::Signs;
use crate::frontend::language as feature;
use crate::glsl::expression::Expression;
use crate::glsl::interface::Globals;
use crate::glsl::unit::Unit;
use crate::nir::{Function, LocalId, Mode, Op, Precision, SideTable, Value};

/// A longer expression gets a variable, which also bounds the nesting and the cost of copying text.
const LONGEST_EXPRESSION: usize = 90;

/// Some lanes of an expression. They stay apart from it, so that a swizzle of a swizzle is one.
#[derive(Clone)]
pub struct Selection {
    pub source: Rc<Expression>,
    /// None for a deref.
    pub lanes: SmallVec<[u8; 4]>,
}

impl From<Expression> for Selection {
    fn from(expression: Expression) -> Self {
        let lanes = expression.ty.value_type().into_iter().flat_map(|ty| 0..ty.lanes).collect();
        Self { source: Rc::new(expression), lanes }
    }
}

/// An `if` or a loop that the walk is in.
pub struct Open {
    pub marker: Value,
    /// Its first line.
    pub start: usize,
    /// The line at which a loop's step starts.
    pub step: Option<usize>,
    /// Whether an `if` has ended early, because its first arm jumps.
    pub has_ended: bool,
}

pub struct Writer<'a, 'b> {
    pub unit: &'a mut Unit<'b>,
    pub globals: &'a Globals,
    pub function: &'b Function,
    pub shape: Rc<Shape>,
    pub schedule: SideTable<Value, Placement>,
    pub signs: Signs,
    /// Whether exact arithmetic is stored in `precise` variables.
    keeps_exactness: bool,
    /// Whether anything is `mediump` or `lowp`.
    pub has_reduced_precision: bool,
    pub locals: SideTable<LocalId, Option<Expression>>,
    pub values: SideTable<Value, Option<Selection>>,
    pub lines: Vec<Line>,
    pub open: Vec<Open>,
}

/// `invariant` also makes arithmetic exact, and that qualifier is kept. So only without it is `precise` a must.
fn keeps_exactness(unit: &mut Unit) -> bool {
    let function = unit.shader.main();
    let mut outputs = unit.shader.variables.of_mode(Mode::Output);
    let is_invariant = outputs.any(|(_, output)| output.qualifiers.invariant);
    if !is_invariant && function.body().iter().any(|&value| is_exact_arithmetic(function, value)) {
        unit.dialect.require_word("precise", "main");
        return true;
    }
    unit.dialect.has(feature::GPU_SHADER5)
}

impl<'a, 'b> Writer<'a, 'b> {
    pub fn new(unit: &'a mut Unit<'b>, globals: &'a Globals) -> Self {
        let function = unit.shader.main();
        let shape = Shape::of(function);
        let keeps_exactness = keeps_exactness(unit);
        let is_reduced = |&value: &Value| function.precision(value).is_some_and(|it| it < Precision::High);
        Self {
            unit,
            globals,
            function,
            schedule: schedule(function, &shape, keeps_exactness),
            shape: Rc::new(shape),
            signs: Signs::of(function),
            keeps_exactness,
            has_reduced_precision: function.body().iter().any(is_reduced),
            locals: function.local_table(None),
            values: function.value_table(None),
            lines: Vec::new(),
            open: Vec::new(),
        }
    }

    /// Declares the locals that are still in memory, which are those with a dynamic index.
    pub fn declare_locals(&mut self) {
        for &value in self.function.body() {
            if let Op::DerefLocal(id, ty) = self.function.op(value)
                && self.locals[id].is_none()
            {
                let local = &self.function.locals[id.index()];
                let name = self.unit.names.fresh(&local.name);
                let declaration = self.unit.typed(ty, local.precision, &name);
                self.lines.push(Line::Statement(declaration));
                self.locals[id] = Some(Expression::variable(name.as_str(), ty, local.precision));
            }
        }
    }

    pub fn name_for(&mut self, value: Value) -> String {
        self.unit.names.fresh(self.function.value_name(value).map_or("", |name| name)).into()
    }

    /// Declares a variable that holds an expression, and gives that variable.
    pub fn temporary(&mut self, expression: &Expression, precision: Option<Precision>) -> Expression {
        let name = self.unit.names.fresh("");
        self.initialize("", &name, expression, precision)
    }

    fn initialize(
        &mut self,
        qualifier: &str,
        name: &str,
        value: &Expression,
        precision: Option<Precision>,
    ) -> Expression {
        let typed = self.unit.typed(value.ty, precision, name);
        self.lines.push(Line::Statement(format!("{qualifier}{typed} = {}", value.text)));
        Expression::variable(name, value.ty, precision)
    }

    /// Gives a value its text, in the place that the schedule chose.
    pub fn define(&mut self, value: Value, selection: impl Into<Selection>) {
        let selection = selection.into();
        let stays_text = match self.schedule[value] {
            Placement::Repeated => true,
            Placement::Inlined => selection.source.text.len() <= LONGEST_EXPRESSION,
            _ => false,
        };
        if stays_text {
            self.values[value] = Some(selection);
            return;
        }
        let expression = self.expression_of(&selection);
        if self.schedule[value] == Placement::Effect {
            self.lines.push(Line::Expression(expression.text));
            return;
        }
        let name = self.name_for(value);
        let is_precise = self.keeps_exactness && is_exact_arithmetic(self.function, value);
        // A variable needs no more bits than its initialiser has.
        let precision = self.function.precision(value).into_iter().chain(expression.precision).min();
        let variable = self.initialize(if is_precise { "precise " } else { "" }, &name, &expression, precision);
        self.values[value] = Some(variable.into());
    }

    pub fn assign(&mut self, destination: &str, value: &Expression) {
        self.lines.push(Line::Expression(value.assigned_to(destination)));
    }

    /// For IR that no linked program has.
    pub fn refuse_instruction(&mut self, value: Value) {
        self.unit.dialect.refuse("main", format_args!("form for the instruction {:?}", self.function.op(value)));
        let ty = self.function.op(value).deref_type().unwrap_or(self.signs.ty(self.function, value));
        self.values[value] = Some(Expression::variable("", ty, None).into());
    }
}
