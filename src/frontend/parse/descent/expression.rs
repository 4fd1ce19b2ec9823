//! Expressions, by precedence climbing. Each rule gives its tree in a box, which is where nearly every tree ends up.

use glsl_lang::ast::{
    AssignmentOp, AssignmentOpData, BinaryOpData, Expr, ExprData, FunIdentifier, FunIdentifierData, TypeSpecifier,
    UnaryOpData,
};

use super::{Parser, name_at};
use crate::frontend::keywords::Word;
use crate::frontend::parse::error::Problem;
use crate::frontend::parse::spanned;
use crate::frontend::token::Kind;

/// An operator that groups to the right, with its first token and all but its last operand.
enum Link {
    Assignment(usize, Box<Expr>, AssignmentOp),
    Conditional(usize, Box<Expr>, Box<Expr>),
}

/// What comes next in a chain of such operators.
enum Step {
    Link(Link),
    Last(Box<Expr>),
}

impl Parser<'_> {
    /// A tree for the tokens from `start` up to the next one. The box comes first, so the node is built in its place.
    #[inline(always)]
    fn tree(&mut self, start: usize, content: impl FnOnce() -> ExprData) -> Box<Expr> {
        let mut tree = self.spares.empty_box();
        // What a spare box holds owns nothing, and so needs no call to drop it.
        std::mem::forget(std::mem::replace(&mut *tree, self.since(start, content())));
        tree
    }

    /// An expression in which `,` is an operator.
    pub(super) fn sequence(&mut self) -> Box<Expr> {
        let start = self.next;
        let mut tree = self.assignment();
        let mut links = 0;
        while self.take(Kind::Comma) {
            let second = self.assignment();
            tree = self.tree(start, || ExprData::Comma(tree, second));
            links += 1;
            self.extend_chain(links);
        }
        tree
    }

    /// An expression that ends at a `,`.
    pub(super) fn assignment(&mut self) -> Box<Expr> {
        self.right_chain(true)
    }

    /// An expression that also ends at an assignment's operator.
    pub(super) fn conditional(&mut self) -> Box<Expr> {
        self.right_chain(false)
    }

    /// Assignments and `?:`, as in `a = b ? c : d ? e : f`.
    fn right_chain(&mut self, may_assign: bool) -> Box<Expr> {
        match self.step(may_assign) {
            Step::Link(first) => self.rest_of_chain(first),
            Step::Last(operand) => operand,
        }
    }

    #[inline(never)]
    fn rest_of_chain(&mut self, first: Link) -> Box<Expr> {
        let mut later = Vec::new();
        let mut tree = loop {
            match self.step(true) {
                Step::Link(link) => later.push(link),
                Step::Last(operand) => break operand,
            }
            self.extend_chain(1 + later.len());
        };
        while let Some(link) = later.pop() {
            tree = self.close_link(link, tree);
        }
        self.close_link(first, tree)
    }

    #[inline(always)]
    fn step(&mut self, may_assign: bool) -> Step {
        let start = self.next;
        let first = self.unary();
        if let Some(operator) = self.peek().and_then(assignment_operator)
            && may_assign
        {
            return Step::Link(Link::Assignment(start, first, self.leaf(operator)));
        }
        let operand = self.binary(start, first, 0);
        if !self.take(Kind::Question) {
            return Step::Last(operand);
        }
        let yes = self.nested(Self::sequence);
        self.expect(Kind::Colon);
        Step::Link(Link::Conditional(start, operand, yes))
    }

    #[inline]
    fn close_link(&mut self, link: Link, last: Box<Expr>) -> Box<Expr> {
        match link {
            Link::Assignment(start, target, sign) => self.tree(start, || ExprData::Assignment(target, sign, last)),
            Link::Conditional(start, test, yes) => self.tree(start, || ExprData::Ternary(test, yes, last)),
        }
    }

    /// Extends `left`, which began at `start`, by the operators that bind more tightly than `floor`.
    #[inline(always)]
    fn binary(&mut self, start: usize, left: Box<Expr>, floor: u8) -> Box<Expr> {
        if self.operator_above(floor).is_some() { self.binary_chain(start, left, floor) } else { left }
    }

    #[inline]
    fn operator_above(&self, floor: u8) -> Option<(BinaryOpData, u8)> {
        binary_operator(self.peek()?).filter(|&(_, binding)| binding > floor)
    }

    fn binary_chain(&mut self, start: usize, mut left: Box<Expr>, floor: u8) -> Box<Expr> {
        let mut links = 0;
        while let Some((operator, binding)) = self.operator_above(floor) {
            let sign = self.next;
            self.next += 1;
            let right = self.nested(|this| {
                let first = this.unary();
                this.binary(sign + 1, first, binding)
            });
            left = self.tree(start, || ExprData::Binary(spanned(operator, sign..sign + 1), left, right));
            links += 1;
            self.extend_chain(links);
        }
        left
    }

    fn unary(&mut self) -> Box<Expr> {
        let start = self.next;
        let primary = match self.peek() {
            Some(Kind::Word) if self.peek_word() == Some(Word::Name) => {
                self.next += 1;
                self.tree(start, || ExprData::Variable(name_at(start)))
            }
            Some(Kind::Number) => {
                self.next += 1;
                self.tree(start, || ExprData::IntConst(0))
            }
            Some(Kind::LeftParen) => self.enclosed(Kind::LeftParen, Kind::RightParen),
            kind => match kind.and_then(unary_operator) {
                Some(operator) => return self.prefixed(operator),
                None => self.other_primary(),
            },
        };
        match self.peek() {
            Some(Kind::LeftParen | Kind::LeftBracket | Kind::Dot | Kind::Increment | Kind::Decrement) => {
                self.postfix(start, primary)
            }
            _ => primary,
        }
    }

    #[inline(never)]
    fn prefixed(&mut self, operator: UnaryOpData) -> Box<Expr> {
        let start = self.next;
        let operator = self.leaf(operator);
        let operand = self.nested(Self::unary);
        self.tree(start, || ExprData::Unary(operator, operand))
    }

    #[inline(never)]
    fn postfix(&mut self, start: usize, mut base: Box<Expr>) -> Box<Expr> {
        let mut links = 0;
        loop {
            base = match self.peek() {
                Some(Kind::LeftParen) => self.call(start, FunIdentifierData::Expr(base)),
                Some(Kind::LeftBracket) => self.index(start, base),
                Some(Kind::Dot) => self.member(start, base),
                Some(Kind::Increment) => {
                    self.next += 1;
                    self.tree(start, || ExprData::PostInc(base))
                }
                Some(Kind::Decrement) => {
                    self.next += 1;
                    self.tree(start, || ExprData::PostDec(base))
                }
                _ => return base,
            };
            links += 1;
            self.extend_chain(links);
        }
    }

    /// An element, or else the constructor of an array without a size.
    fn index(&mut self, start: usize, mut base: Box<Expr>) -> Box<Expr> {
        if self.kind_at(self.next + 1) == Some(Kind::RightBracket) {
            match self.array_type(start, base) {
                Ok(ty) => return self.constructor(start, ty),
                Err(expression) => base = expression,
            }
        }
        let index = self.enclosed(Kind::LeftBracket, Kind::RightBracket);
        self.tree(start, || ExprData::Bracket(base, index))
    }

    fn member(&mut self, start: usize, base: Box<Expr>) -> Box<Expr> {
        self.next += 1;
        if self.peek_word() != Some(Word::Name) {
            // The base stays in the tree, since an editor wants its type while the member is being typed.
            let missing = self.missing(Problem::ExpectedName);
            return self.tree(start, || ExprData::Comma(base, missing));
        }
        let name = self.next;
        self.next += 1;
        self.tree(start, || ExprData::Dot(base, name_at(name)))
    }

    pub(super) fn enclosed(&mut self, opener: Kind, closer: Kind) -> Box<Expr> {
        self.expect(opener);
        let inner = self.nested(Self::sequence);
        self.close(closer);
        inner
    }

    /// A boolean, a constructor, or nothing.
    #[inline(never)]
    fn other_primary(&mut self) -> Box<Expr> {
        let start = self.next;
        if let Some(Word::Boolean(value)) = self.peek_word() {
            self.next += 1;
            return self.tree(start, || ExprData::BoolConst(value));
        }
        // A line that starts with a declaration belongs to the next statement.
        let is_declaration = self.starts_line(start) && self.word_at(start + 1) == Some(Word::Name);
        match (!is_declaration).then(|| self.type_specifier()).flatten() {
            Some(ty) => self.constructor(start, ty),
            None => self.missing(Problem::ExpectedExpression),
        }
    }

    #[inline]
    fn constructor(&mut self, start: usize, ty: TypeSpecifier) -> Box<Expr> {
        self.call(start, FunIdentifierData::TypeSpecifier(Box::new(ty)))
    }

    /// The call of what began at `start` and ends at the next token.
    fn call(&mut self, start: usize, callee: FunIdentifierData) -> Box<Expr> {
        let callee: FunIdentifier = self.since(start, callee);
        let arguments = self.arguments();
        self.tree(start, || ExprData::FunCall(callee, arguments))
    }

    fn arguments(&mut self) -> Vec<Expr> {
        let mut arguments = self.spares.argument_list();
        if !self.take(Kind::LeftParen) {
            arguments.push(*self.missing(Problem::Expected(Kind::LeftParen)));
            return arguments;
        }
        self.take_void_list();
        if !self.take(Kind::RightParen) {
            loop {
                let argument = self.nested(Self::assignment);
                arguments.push(self.spares.unbox(argument));
                if !self.take(Kind::Comma) {
                    break;
                }
            }
            self.close(Kind::RightParen);
        }
        arguments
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
