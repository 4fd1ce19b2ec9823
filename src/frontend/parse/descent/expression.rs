//! Expressions, by precedence climbing.

use glsl_lang::ast::{
    AssignmentOp, AssignmentOpData, BinaryOpData, Expr, ExprData, FunIdentifierData, TypeSpecifier, UnaryOpData,
};
use smallvec::SmallVec;

use super::Parser;
use crate::frontend::keywords::Word;
use crate::frontend::parse::error::Problem;
use crate::frontend::token::Kind;

/// An operator that groups to the right, with all but its last operand.
enum Link {
    Assignment(Box<Expr>, AssignmentOp),
    Conditional(Box<Expr>, Box<Expr>),
}

impl Parser<'_> {
    /// An expression in which `,` is an operator.
    pub(super) fn sequence(&mut self) -> Expr {
        let start = self.next;
        let mut tree = self.assignment();
        let mut links = 0;
        while self.take(Kind::Comma) {
            let second = self.assignment();
            tree = self.since(start, ExprData::Comma(Box::new(tree), Box::new(second)));
            links += 1;
            self.extend_chain(links);
        }
        tree
    }

    /// An expression that ends at a `,`.
    pub(super) fn assignment(&mut self) -> Expr {
        self.right_chain(true)
    }

    /// An expression that also ends at an assignment's operator.
    pub(super) fn conditional(&mut self) -> Expr {
        self.right_chain(false)
    }

    /// Assignments and `?:`, as in `a = b ? c : d ? e : f`.
    #[inline]
    fn right_chain(&mut self, may_assign: bool) -> Expr {
        let mut links = SmallVec::<[_; 1]>::new();
        let mut tree = loop {
            let start = self.next;
            let first = self.unary();
            if let Some(operator) = self.peek().and_then(assignment_operator)
                && (may_assign || !links.is_empty())
            {
                links.push((start, Link::Assignment(Box::new(first), self.leaf(operator))));
            } else {
                let operand = self.binary(start, first, 0);
                if !self.take(Kind::Question) {
                    break operand;
                }
                let yes = self.nested(Self::sequence);
                self.expect(Kind::Colon);
                links.push((start, Link::Conditional(Box::new(operand), Box::new(yes))));
            }
            self.extend_chain(links.len());
        };
        while let Some((start, link)) = links.pop() {
            let content = match link {
                Link::Assignment(target, operator) => ExprData::Assignment(target, operator, Box::new(tree)),
                Link::Conditional(condition, yes) => ExprData::Ternary(condition, yes, Box::new(tree)),
            };
            tree = self.since(start, content);
        }
        tree
    }

    /// Extends `left`, which began at `start`, by the operators that bind more tightly than `floor`.
    fn binary(&mut self, start: usize, mut left: Expr, floor: u8) -> Expr {
        let mut links = 0;
        while let Some((operator, binding)) = self.peek().and_then(binary_operator)
            && binding > floor
        {
            let operator = self.leaf(operator);
            let right = self.nested(|this| {
                let start = this.next;
                let first = this.unary();
                this.binary(start, first, binding)
            });
            left = self.since(start, ExprData::Binary(operator, Box::new(left), Box::new(right)));
            links += 1;
            self.extend_chain(links);
        }
        left
    }

    fn unary(&mut self) -> Expr {
        let start = self.next;
        let Some(operator) = self.peek().and_then(unary_operator) else { return self.postfix() };
        let operator = self.leaf(operator);
        let operand = self.nested(Self::unary);
        self.since(start, ExprData::Unary(operator, Box::new(operand)))
    }

    fn postfix(&mut self) -> Expr {
        let start = self.next;
        let mut base = self.primary();
        let mut links = 0;
        loop {
            let content = match self.peek() {
                Some(Kind::LeftParen) => self.call(start, FunIdentifierData::Expr(Box::new(base))),
                Some(Kind::LeftBracket) if self.kind_at(self.next + 1) == Some(Kind::RightBracket) => {
                    match self.array_type(start, base) {
                        Ok(ty) => self.constructor(start, ty),
                        Err(base) => self.index(base),
                    }
                }
                Some(Kind::LeftBracket) => self.index(base),
                Some(Kind::Dot) => self.member(base),
                Some(Kind::Increment) => {
                    self.next += 1;
                    ExprData::PostInc(Box::new(base))
                }
                Some(Kind::Decrement) => {
                    self.next += 1;
                    ExprData::PostDec(Box::new(base))
                }
                _ => return base,
            };
            base = self.since(start, content);
            links += 1;
            self.extend_chain(links);
        }
    }

    fn index(&mut self, base: Expr) -> ExprData {
        ExprData::Bracket(Box::new(base), Box::new(self.enclosed(Kind::LeftBracket, Kind::RightBracket)))
    }

    fn member(&mut self, base: Expr) -> ExprData {
        self.next += 1;
        match self.identifier() {
            Some(name) => ExprData::Dot(Box::new(base), name),
            // The base stays in the tree, since an editor wants its type while the member is being typed.
            None => ExprData::Comma(Box::new(base), Box::new(self.missing(Problem::ExpectedName))),
        }
    }

    fn primary(&mut self) -> Expr {
        if let Some(name) = self.identifier() {
            return name.map_spanned(ExprData::Variable);
        }
        match (self.peek(), self.peek_word()) {
            (Some(Kind::Number), _) => self.leaf(ExprData::IntConst(0)),
            (Some(Kind::LeftParen), _) => self.enclosed(Kind::LeftParen, Kind::RightParen),
            (_, Some(Word::Boolean(value))) => self.leaf(ExprData::BoolConst(value)),
            _ => self.constructor_or_missing(),
        }
    }

    pub(super) fn enclosed(&mut self, opener: Kind, closer: Kind) -> Expr {
        self.expect(opener);
        let inner = self.nested(Self::sequence);
        self.close(closer);
        inner
    }

    fn constructor_or_missing(&mut self) -> Expr {
        let start = self.next;
        // A line that starts with a declaration belongs to the next statement.
        let is_declaration = self.starts_line(start) && self.word_at(start + 1) == Some(Word::Name);
        match (!is_declaration).then(|| self.type_specifier()).flatten() {
            Some(ty) => {
                let call = self.constructor(start, ty);
                self.since(start, call)
            }
            None => self.missing(Problem::ExpectedExpression),
        }
    }

    fn constructor(&mut self, start: usize, ty: TypeSpecifier) -> ExprData {
        self.call(start, FunIdentifierData::TypeSpecifier(Box::new(ty)))
    }

    /// The call of what began at `start` and ends at the next token.
    fn call(&mut self, start: usize, callee: FunIdentifierData) -> ExprData {
        let callee = self.since(start, callee);
        let mut arguments = Vec::new();
        if !self.take(Kind::LeftParen) {
            arguments.push(self.missing(Problem::Expected(Kind::LeftParen)));
            return ExprData::FunCall(callee, arguments);
        }
        self.take_void_list();
        if !self.take(Kind::RightParen) {
            arguments.push(self.nested(Self::assignment));
            while self.take(Kind::Comma) {
                arguments.push(self.nested(Self::assignment));
            }
            self.close(Kind::RightParen);
        }
        ExprData::FunCall(callee, arguments)
    }

    /// Takes the `void` of `f(void)`.
    fn take_void_list(&mut self) {
        let is_void = self.peek_word() == Some(Word::Type(crate::nir::Type::VOID));
        if is_void && self.kind_at(self.next + 1) == Some(Kind::RightParen) {
            self.next += 1;
        }
    }
}

#[inline]
fn unary_operator(kind: Kind) -> Option<UnaryOpData> {
    Some(match kind {
        Kind::Plus => UnaryOpData::Add,
        Kind::Minus => UnaryOpData::Minus,
        Kind::Bang => UnaryOpData::Not,
        Kind::Tilde => UnaryOpData::Complement,
        Kind::Increment => UnaryOpData::Inc,
        Kind::Decrement => UnaryOpData::Dec,
        _ => return None,
    })
}

/// The operator, and how tightly it binds.
#[inline]
fn binary_operator(kind: Kind) -> Option<(BinaryOpData, u8)> {
    Some(match kind {
        Kind::OrOr => (BinaryOpData::Or, 1),
        Kind::XorXor => (BinaryOpData::Xor, 2),
        Kind::AndAnd => (BinaryOpData::And, 3),
        Kind::Bar => (BinaryOpData::BitOr, 4),
        Kind::Caret => (BinaryOpData::BitXor, 5),
        Kind::Ampersand => (BinaryOpData::BitAnd, 6),
        Kind::EqualEqual => (BinaryOpData::Equal, 7),
        Kind::NotEqual => (BinaryOpData::NonEqual, 7),
        Kind::Less => (BinaryOpData::Lt, 8),
        Kind::Greater => (BinaryOpData::Gt, 8),
        Kind::LessEqual => (BinaryOpData::Lte, 8),
        Kind::GreaterEqual => (BinaryOpData::Gte, 8),
        Kind::ShiftLeft => (BinaryOpData::LShift, 9),
        Kind::ShiftRight => (BinaryOpData::RShift, 9),
        Kind::Plus => (BinaryOpData::Add, 10),
        Kind::Minus => (BinaryOpData::Sub, 10),
        Kind::Star => (BinaryOpData::Mult, 11),
        Kind::Slash => (BinaryOpData::Div, 11),
        Kind::Percent => (BinaryOpData::Mod, 11),
        _ => return None,
    })
}

#[inline]
fn assignment_operator(kind: Kind) -> Option<AssignmentOpData> {
    Some(match kind {
        Kind::Assign => AssignmentOpData::Equal,
        Kind::StarAssign => AssignmentOpData::Mult,
        Kind::SlashAssign => AssignmentOpData::Div,
        Kind::PercentAssign => AssignmentOpData::Mod,
        Kind::PlusAssign => AssignmentOpData::Add,
        Kind::MinusAssign => AssignmentOpData::Sub,
        Kind::ShiftLeftAssign => AssignmentOpData::LShift,
        Kind::ShiftRightAssign => AssignmentOpData::RShift,
        Kind::AndAssign => AssignmentOpData::And,
        Kind::XorAssign => AssignmentOpData::Xor,
        Kind::OrAssign => AssignmentOpData::Or,
        _ => return None,
    })
}
