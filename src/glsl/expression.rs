//! An expression's text, with what is needed to build on it.

use std::fmt::Display;

use crate::nir::{Precision, Scalar, Type};

/// How tightly an expression's outermost operator binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
    /// A call, a constructor or a subscript.
    Postfix,
    /// A name, a literal, or a member of a variable.
    Primary,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub text: String,
    pub ty: Type,
    pub precedence: Precedence,
    /// The precision that GLSL ES gives it. Literals and booleans have none.
    pub precision: Option<Precision>,
    operator: Option<Operator>,
    /// What it is the `!` of.
    opposite: Option<Box<Expression>>,
}

/// An expression's outermost binary operator.
#[derive(Clone, Copy, Debug)]
struct Operator {
    spelling: &'static str,
    /// The length of the text before the blank that precedes it.
    left_length: usize,
    /// Whether an operand may be NaN, so that `!(a < b)` is not `a >= b`.
    is_float: bool,
}

fn precedence_of(operator: &str) -> Precedence {
    match operator {
        "||" => Precedence::Or,
        "&&" => Precedence::And,
        "|" => Precedence::BitOr,
        "^" => Precedence::BitXor,
        "&" => Precedence::BitAnd,
        "==" | "!=" => Precedence::Equality,
        "<" | "<=" | ">" | ">=" => Precedence::Relation,
        "<<" | ">>" => Precedence::Shift,
        "+" | "-" => Precedence::Sum,
        _ => Precedence::Product,
    }
}

/// The precision of a result that follows its operands.
pub fn highest_precision<'a>(ty: Type, operands: impl IntoIterator<Item = &'a Expression>) -> Option<Precision> {
    let is_boolean = ty.numeric().is_some_and(|numeric| numeric.scalar == Scalar::Bool);
    operands.into_iter().filter_map(|operand| operand.precision).max().filter(|_| !is_boolean)
}

impl Expression {
    pub fn new(text: impl Into<String>, ty: Type, precedence: Precedence, precision: Option<Precision>) -> Self {
        Self { text: text.into(), ty, precedence, precision, operator: None, opposite: None }
    }

    /// A variable. One that states no precision is `highp`.
    pub fn variable(name: impl Into<String>, ty: Type, precision: Option<Precision>) -> Self {
        let is_boolean = ty.numeric().is_some_and(|numeric| numeric.scalar == Scalar::Bool);
        let precision = (!is_boolean).then_some(precision.unwrap_or(Precision::High));
        Self::new(name, ty, Precedence::Primary, precision)
    }

    /// A call or a constructor, whose precision follows its arguments.
    pub fn call(name: impl Display, arguments: &[Expression], ty: Type) -> Self {
        let mut text = format!("{name}(");
        for (position, argument) in arguments.iter().enumerate() {
            if position > 0 {
                text.push_str(", ");
            }
            text.push_str(&argument.text);
        }
        text.push(')');
        Self::new(text, ty, Precedence::Postfix, highest_precision(ty, arguments))
    }

    pub fn prefix(operator: char, operand: &Expression) -> Self {
        let text = format!("{operator}{}", operand.at_least(Precedence::Postfix));
        Self::new(text, operand.ty, Precedence::Prefix, operand.precision)
    }

    pub fn binary(left: &Expression, operator: &'static str, right: &Expression, ty: Type) -> Self {
        use Precedence::*;
        let precedence = precedence_of(operator);
        // Few people know how the operators on bits rank, so their operands get brackets.
        let least = match precedence {
            BitOr | BitXor | BitAnd | Shift | Product => Prefix,
            Or | And => Equality,
            Equality | Relation => Sum,
            _ => Product,
        };
        let chains = left.precedence == precedence && !matches!(precedence, Equality | Relation);
        let mut text = left.at_least(if chains { precedence } else { least }).to_string();
        let left_length = text.len();
        text.push_str(&format!(" {operator} {}", right.at_least(least)));
        let precision = if precedence == Shift { left.precision } else { highest_precision(ty, [left, right]) };
        let operator = Operator { spelling: operator, left_length, is_float: left.scalar().is_float() };
        Self { operator: Some(operator), ..Self::new(text, ty, precedence, precision) }
    }

    /// The two sides of a binary operator, and that operator.
    fn sides(&self) -> Option<(&str, Operator, &str)> {
        let operator = self.operator?;
        let (left, rest) = self.text.split_at(operator.left_length);
        Some((left, operator, &rest[operator.spelling.len() + 2..]))
    }

    /// The opposite condition.
    pub fn negated(&self) -> Self {
        if let Some(opposite) = &self.opposite {
            return Self::clone(opposite);
        }
        let flipped = self.sides().and_then(|(left, operator, right)| {
            let spelling = match (operator.spelling, operator.is_float) {
                ("==", _) => "!=",
                ("!=", _) => "==",
                ("<", false) => ">=",
                (">=", false) => "<",
                (">", false) => "<=",
                ("<=", false) => ">",
                _ => return None,
            };
            let text = format!("{left} {spelling} {right}");
            Some(Self { text, operator: Some(Operator { spelling, ..operator }), ..self.clone() })
        });
        flipped.unwrap_or_else(|| Self { opposite: Some(Box::new(self.clone())), ..Self::prefix('!', self) })
    }

    pub fn conditional(condition: &Expression, yes: &Expression, no: &Expression) -> Self {
        let least = Precedence::Or;
        let text = format!("{} ? {} : {}", condition.at_least(least), yes.at_least(least), no.text);
        Self::new(text, yes.ty, Precedence::Conditional, highest_precision(yes.ty, [yes, no]))
    }

    /// A member, a swizzle or a subscript of this.
    pub fn suffixed(&self, suffix: impl Display, ty: Type) -> Self {
        let text = format!("{}{suffix}", self.at_least(Precedence::Postfix));
        let precedence = self.precedence.max(Precedence::Postfix);
        Self::new(text, ty, precedence, highest_precision(ty, [self]))
    }

    #[must_use]
    pub fn with_precision(self, precision: Option<Precision>) -> Self {
        Self { precision, ..self }
    }

    /// The text, in brackets if it binds less tightly than this.
    pub fn at_least(&self, precedence: Precedence) -> impl Display {
        let (open, close) = if self.precedence < precedence { ("(", ")") } else { ("", "") };
        std::fmt::from_fn(move |f| write!(f, "{open}{}{close}", self.text))
    }

    /// The type of each component of a scalar, vector or matrix.
    pub fn scalar(&self) -> Scalar {
        self.ty.numeric().expect("a value's expression is numeric").scalar
    }

    pub fn lanes(&self) -> u8 {
        self.ty.numeric().expect("a value's expression is numeric").rows
    }

    /// `destination = self`, or a shorter form such as `sum += x` and `i++`.
    pub fn assigned_to(&self, destination: &str) -> String {
        if let Some((left, Operator { spelling: operator, .. }, right)) = self.sides()
            && matches!(operator, "+" | "-" | "*" | "/" | "&" | "|" | "^" | "<<" | ">>")
        {
            match (operator, right) {
                ("+" | "-", "1" | "1u") if left == destination => return format!("{left}{operator}{operator}"),
                _ if left == destination => return format!("{left} {operator}= {right}"),
                ("+", _) if right == destination => return format!("{right} += {left}"),
                _ => {}
            }
        }
        format!("{destination} = {}", self.text)
    }
}

/// `.xy` and the like.
pub fn swizzle(lanes: &[u8]) -> String {
    std::iter::once('.').chain(lanes.iter().map(|&lane| ['x', 'y', 'z', 'w'][usize::from(lane)])).collect()
}
