//! Branches and loops, and the assignments that stand for phis.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::lines::{Cases, Condition, Line};
use super::schedule::Placement;
use super::shape::{Assignment, Declared};
use super::writer::{Open, Writer};
use crate::glsl::expression::{Expression, Precedence};
use crate::glsl::names::is_word_letter;
use crate::nir::{Alu, Kind, Op, Type, Value};

impl Writer<'_, '_> {
    pub fn control(&mut self, marker: Value, op: Op) {
        if op.starts_construct() {
            self.declare_phis(marker);
        } else {
            self.take_edge(marker);
        }
        match op {
            Op::If => {
                let condition = self.condition(self.function.operand(marker, 0));
                self.start(marker, Line::If(Box::new(condition)));
            }
            Op::Else => self.start_else(),
            Op::EndIf => self.end_if(),
            // Its head is known only at its end.
            Op::Loop => self.start(marker, Line::Gone),
            Op::Continuing => self.innermost().step = Some(self.lines.len()),
            Op::EndLoop => self.end_loop(),
            Op::Break => self.lines.push(Line::Break),
            Op::Continue => self.lines.push(Line::Statement("continue".into())),
            _ => self.lines.push(Line::Statement("return".into())),
        }
    }

    fn start(&mut self, marker: Value, line: Line) {
        self.open.push(Open { marker, start: self.lines.len(), step: None, has_ended: false });
        self.lines.push(line);
    }

    fn innermost(&mut self) -> &mut Open {
        self.open.last_mut().expect("markers nest")
    }

    pub fn phi(&mut self, phi: Value) {
        let holder = self.shape.alias(phi).unwrap_or(self.shape.owner(phi));
        self.values[phi] = Some(self.selection(holder));
    }

    fn declare_phis(&mut self, construct: Value) {
        for Declared { phi, initial } in Rc::clone(&self.shape).declared(construct) {
            if self.function.deref_mode(phi).is_some() {
                return self.refuse_instruction(phi);
            }
            let ty = self.signs.ty(self.function, phi);
            let precision = self.function.precision(phi);
            let initial = initial.map(|initial| self.operand_as(initial, self.signs.scalar(self.function, phi)));
            let name = self.name_for(phi);
            let typed = self.unit.typed(ty, precision, &name);
            self.lines.push(Line::Statement(match initial {
                Some(initial) => format!("{typed} = {}", initial.text),
                None => typed,
            }));
            self.values[phi] = Some(Expression::variable(name, ty, precision).into());
        }
    }

    /// Makes an edge's assignments as if all at once: a value that reads an earlier destination is saved first.
    fn take_edge(&mut self, edge: Value) {
        let mut assignments = Vec::new();
        let mut assigned = FxHashSet::default();
        for Assignment { phi, source } in Rc::clone(&self.shape).assignments(edge) {
            let Some(destination) = self.values[self.shape.owner(phi)].clone() else { continue };
            let mut value = self.operand_as(source, destination.source.scalar());
            if value.text.split(|letter| !is_word_letter(letter)).any(|word| assigned.contains(word)) {
                value = self.temporary(&value, destination.source.precision);
            }
            assigned.insert(destination.source.text.clone());
            assignments.push((destination.source, value));
        }
        for (destination, value) in assignments {
            self.assign(&destination.text, &value);
        }
    }

    fn condition(&mut self, condition: Value) -> Condition {
        Condition { expression: self.operand(condition), cases: self.cases(condition) }
    }

    /// The labels of `n == 1 || n == 2` and the like.
    fn cases(&mut self, condition: Value) -> Option<Cases> {
        let function = self.function;
        let mut selector = None;
        let mut constants = Vec::new();
        let mut pending = vec![condition];
        while let Some(test) = pending.pop() {
            match (function.op(test), function.operands(test)) {
                _ if self.schedule[test] != Placement::Inlined => return None,
                (Op::Alu(Alu::Or), &[a, b]) => pending.extend([b, a]),
                (Op::Alu(Alu::IEq), &[a, b]) => {
                    let (tested, constant) = if function.constant(a).is_some() { (b, a) } else { (a, b) };
                    function.constant(constant).filter(|it| it.ty.kind == Kind::Int32)?;
                    if *selector.get_or_insert(tested) != tested {
                        return None;
                    }
                    constants.push(constant);
                }
                _ => return None,
            }
        }
        let selector = self.operand(selector.filter(|&it| self.schedule[it] != Placement::Inlined)?);
        let labels = constants.into_iter().map(|constant| self.operand_as(constant, selector.scalar()).text).collect();
        (selector.precedence == Precedence::Primary).then_some(Cases { selector: selector.text, labels })
    }

    fn start_else(&mut self) {
        let is_empty = self.innermost().start + 1 == self.lines.len();
        let marker = self.innermost().marker;
        if self.shape.first_arm_jumps(marker) {
            self.lines.push(Line::End(""));
            self.innermost().has_ended = true;
        } else if is_empty && let Some(Line::If(condition)) = self.lines.last_mut() {
            **condition = Condition { expression: condition.expression.negated(), cases: None };
        } else {
            self.lines.push(Line::Else);
        }
    }

    fn end_if(&mut self) {
        let open = self.open.pop().expect("markers nest");
        if open.has_ended {
            return;
        }
        self.lines.pop_if(|line| matches!(line, Line::Else));
        if open.start + 1 == self.lines.len() {
            self.lines.pop();
        } else {
            self.lines.push(Line::End(""));
        }
    }

    fn end_loop(&mut self) {
        let Open { marker, start, step, .. } = self.open.pop().expect("markers nest");
        let step = step.expect("every loop has a step");
        let shape = self.shape.of_loop(marker);
        if shape.runs_once {
            self.lines.truncate(step - 1);
            return self.wrap_breaks(start);
        }
        let is_simple = self.lines[step..].iter().all(|line| matches!(line, Line::Expression(_)));
        let head = if is_simple {
            let step = self.lines.drain(step..).filter_map(into_text).collect::<Vec<_>>().join(", ");
            let condition = self.take_condition(start);
            let counter = (shape.has_counter && !step.is_empty()).then(|| self.take_line(start - 1)).flatten();
            loop_head(counter, condition, &step)
        } else if shape.has_continue {
            self.move_step_to_start(start, step)
        } else {
            // With no `continue`, the step is just the end of the body.
            loop_head(None, self.take_condition(start), "")
        };
        self.lines[start] = Line::Loop(head);
        self.lines.push(Line::End(""));
    }

    fn take_line(&mut self, position: usize) -> Option<String> {
        into_text(std::mem::replace(&mut self.lines[position], Line::Gone))
    }

    /// Removes the `if (done) break;` with which a loop starts, and gives the opposite condition.
    fn take_condition(&mut self, start: usize) -> Option<String> {
        let lines = self.lines.get_mut(start + 1..start + 4)?;
        let [Line::If(done), Line::Break, Line::End(_)] = lines else { return None };
        let condition = done.expression.negated().text;
        lines.fill_with(|| Line::Gone);
        Some(condition)
    }

    /// A `continue` must reach a step that no `for` can hold. So that runs at the start of all iterations but the first.
    fn move_step_to_start(&mut self, start: usize, step: usize) -> String {
        let flag = self.unit.names.fresh("repeating");
        let expression = Expression::variable(flag.as_str(), Type::BOOL, None);
        self.lines.insert(step, Line::If(Box::new(Condition { expression, cases: None })));
        self.lines.push(Line::End(""));
        self.lines[start + 1..].rotate_left(step - start - 1);
        format!("for (bool {flag} = false;; {flag} = true)")
    }

    /// Ends a loop that runs once. It starts as late as it can, since a control shader's `barrier` may stand in none.
    fn wrap_breaks(&mut self, start: usize) {
        let mut statement = start + 1;
        // For each open construct, whether it is a loop.
        let mut open = Vec::new();
        let mut loops = 0;
        for position in start + 1..self.lines.len() {
            if open.is_empty() {
                statement = position;
            }
            match &self.lines[position] {
                Line::If(_) => open.push(false),
                Line::Loop(_) => {
                    open.push(true);
                    loops += 1;
                }
                Line::End(_) => loops -= usize::from(open.pop() == Some(true)),
                Line::Break if loops == 0 => {
                    self.lines[start..statement].rotate_left(1);
                    self.lines[statement - 1] = Line::Loop("do".into());
                    self.lines.push(Line::End(" while (false);"));
                    return;
                }
                _ => {}
            }
        }
    }
}

fn into_text(line: Line) -> Option<String> {
    match line {
        Line::Expression(text) | Line::Statement(text) => Some(text),
        _ => None,
    }
}

fn loop_head(counter: Option<String>, condition: Option<String>, step: &str) -> String {
    match (condition, step) {
        (Some(condition), "") => format!("while ({condition})"),
        (None, "") => "while (true)".into(),
        (Some(condition), _) => format!("for ({}; {condition}; {step})", counter.unwrap_or_default()),
        (None, _) => format!("for ({};; {step})", counter.unwrap_or_default()),
    }
}
