//! Statements. Each kind has a function of its own, as a node is large and so is the frame that holds several.

use glsl_lang::ast::{
    CaseLabelData, CompoundStatementData, Condition, ConditionData, Expr, ExprStatementData, ForInitStatementData,
    ForRestStatementData, IterationStatementData, JumpStatementData, Node, NodeContent, SelectionRestStatementData,
    SelectionStatementData, Statement, StatementData, SwitchStatementData,
};
use smallvec::SmallVec;

use super::Parser;
use crate::frontend::keywords::{Control, Word};
use crate::frontend::parse::error::Problem;
use crate::frontend::token::Kind;

/// One `if` of a chain of `else if`.
struct Arm {
    start: usize,
    condition: Box<Expr>,
    body_start: usize,
    body: Box<Statement>,
}

type Arms = SmallVec<[Arm; 4]>;

/// A statement with the span of its content.
#[inline(always)]
fn wrapped<T: NodeContent>(node: Node<T>, kind: impl FnOnce(Node<T>) -> StatementData) -> Statement {
    Node { span: node.span, content: kind(node) }
}

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Statement {
        self.begin_statement();
        match self.peek_control() {
            Some(Control::If) => self.selection(),
            Some(Control::Switch) => self.wrap(Self::switch, StatementData::Switch),
            Some(Control::Case | Control::Default) => self.wrap(Self::label, StatementData::CaseLabel),
            Some(Control::While) => self.wrap(Self::while_loop, StatementData::Iteration),
            Some(Control::Do) => self.wrap(Self::do_loop, StatementData::Iteration),
            Some(Control::For) => self.wrap(Self::for_loop, StatementData::Iteration),
            Some(Control::Break) => self.jump(|_| JumpStatementData::Break),
            Some(Control::Continue) => self.jump(|_| JumpStatementData::Continue),
            // The tree has no node for `demote`, so the checker tells the two apart by their token.
            Some(Control::Discard | Control::Demote) => self.jump(|_| JumpStatementData::Discard),
            Some(Control::Return) => self.jump(Self::returned),
            _ if self.peek() == Some(Kind::LeftBrace) => self.compound(false),
            _ => self.simple_statement(),
        }
    }

    fn simple_statement(&mut self) -> Statement {
        let start = self.next;
        if !self.starts_declaration() {
            return self.wrap(Self::expression_statement, StatementData::Expression);
        }
        if self.starts_plain_variable() {
            return self.plain_variable(|declaration| wrapped(declaration, StatementData::Declaration));
        }
        match self.declaration() {
            Some(declaration) => wrapped(declaration, StatementData::Declaration),
            None => self.since(start, ExprStatementData(None)).map_spanned(StatementData::Expression),
        }
    }

    #[inline(always)]
    fn wrap<T: NodeContent>(
        &mut self,
        read: impl FnOnce(&mut Self) -> T,
        kind: impl FnOnce(Node<T>) -> StatementData,
    ) -> Statement {
        wrapped(self.node(read), kind)
    }

    fn inner_statement(&mut self) -> Box<Statement> {
        Box::new(self.nested(Self::statement))
    }

    fn peek_control(&self) -> Option<Control> {
        match self.peek_word()? {
            Word::Control(control) => Some(control),
            _ => None,
        }
    }

    /// Takes a keyword, and the expression in the parentheses after it.
    fn keyword_and_operand(&mut self) -> Box<Expr> {
        self.next += 1;
        self.enclosed(Kind::LeftParen, Kind::RightParen)
    }

    /// The expression, if there is one, before `closer`.
    fn optional(&mut self, closer: Kind) -> Option<Box<Expr>> {
        (self.peek() != Some(closer)).then(|| self.sequence())
    }

    fn compound(&mut self, may_precede_else: bool) -> Statement {
        let read = |this: &mut Self| CompoundStatementData { statement_list: this.block(may_precede_else) };
        self.nested(|this| this.wrap(read, StatementData::Compound))
    }

    #[inline(always)]
    fn expression_statement(&mut self) -> ExprStatementData {
        let expression = self.optional(Kind::Semicolon);
        self.end_statement();
        ExprStatementData(expression.map(|boxed| self.spares.unbox(boxed)))
    }

    /// An `if`, with every `else if` after it.
    fn selection(&mut self) -> Statement {
        let mut arms = Arms::new();
        let mut otherwise = None;
        loop {
            arms.push(self.arm());
            self.extend_chain(arms.len());
            if self.peek_control() != Some(Control::Else) {
                break;
            }
            self.next += 1;
            if self.peek_control() != Some(Control::If) {
                otherwise = Some(self.inner_statement());
                break;
            }
            self.begin_statement();
        }
        self.nest_arms(arms, otherwise)
    }

    fn arm(&mut self) -> Arm {
        let start = self.next;
        let condition = self.keyword_and_operand();
        let body_start = self.next;
        let body = match self.peek() {
            Some(Kind::LeftBrace) => Box::new(self.compound(true)),
            _ => self.inner_statement(),
        };
        Arm { start, condition, body_start, body }
    }

    /// Makes each arm the `else` of the one before.
    fn nest_arms(&self, mut arms: Arms, mut otherwise: Option<Box<Statement>>) -> Statement {
        loop {
            let Arm { start, condition, body_start, body } = arms.pop().expect("a selection has an arm");
            let rest = match otherwise {
                Some(otherwise) => SelectionRestStatementData::Else(body, otherwise),
                None => SelectionRestStatementData::Statement(body),
            };
            let selection =
                self.since(start, SelectionStatementData { cond: condition, rest: self.since(body_start, rest) });
            if arms.is_empty() {
                return wrapped(selection, StatementData::Selection);
            }
            otherwise = Some(Box::new(wrapped(selection, StatementData::Selection)));
        }
    }

    fn switch(&mut self) -> SwitchStatementData {
        let head = self.keyword_and_operand();
        SwitchStatementData { head, body: self.nested(|this| this.block(false)) }
    }

    fn label(&mut self) -> CaseLabelData {
        let is_case = self.peek_control() == Some(Control::Case);
        self.next += 1;
        let label = if is_case { CaseLabelData::Case(self.sequence()) } else { CaseLabelData::Def };
        self.expect(Kind::Colon);
        label
    }

    fn condition(&mut self) -> Condition {
        self.node(|this| match this.starts_declaration() {
            true => this.condition_variable(),
            false => ConditionData::Expr(*this.sequence()),
        })
    }

    fn condition_variable(&mut self) -> ConditionData {
        let start = self.next;
        let qualifier = self.qualifiers();
        let Some(ty) = self.qualified_type(start, qualifier) else {
            return ConditionData::Expr(*self.missing(Problem::ExpectedType));
        };
        let Some(name) = self.identifier() else {
            self.discard(ty);
            return ConditionData::Expr(*self.missing(Problem::ExpectedName));
        };
        self.expect(Kind::Assign);
        ConditionData::Assignment(Box::new(ty), name, self.initializer())
    }

    fn while_loop(&mut self) -> IterationStatementData {
        self.next += 1;
        self.expect(Kind::LeftParen);
        let condition = self.condition();
        self.close(Kind::RightParen);
        IterationStatementData::While(condition, self.inner_statement())
    }

    fn do_loop(&mut self) -> IterationStatementData {
        self.next += 1;
        let body = self.inner_statement();
        self.begin_statement();
        let condition = match self.peek_control() {
            Some(Control::While) => self.keyword_and_operand(),
            _ => self.missing(Problem::Unexpected),
        };
        self.end_statement();
        IterationStatementData::DoWhile(body, condition)
    }

    fn for_loop(&mut self) -> IterationStatementData {
        self.next += 1;
        self.expect(Kind::LeftParen);
        let start = self.node(Self::for_start);
        let rest = self.node(Self::for_rest);
        self.close(Kind::RightParen);
        IterationStatementData::For(start, rest, self.inner_statement())
    }

    fn for_start(&mut self) -> ForInitStatementData {
        if !self.starts_declaration() {
            return ForInitStatementData::Expression(self.expression_statement().0);
        }
        match self.declaration() {
            Some(declaration) => ForInitStatementData::Declaration(Box::new(declaration)),
            None => ForInitStatementData::Expression(None),
        }
    }

    fn for_rest(&mut self) -> ForRestStatementData {
        let condition = (self.peek() != Some(Kind::Semicolon)).then(|| self.condition());
        self.expect(Kind::Semicolon);
        ForRestStatementData { condition, post_expr: self.optional(Kind::RightParen) }
    }

    /// A keyword, what `rest` reads, and a `;`.
    fn jump(&mut self, rest: fn(&mut Self) -> JumpStatementData) -> Statement {
        let read = |this: &mut Self| {
            this.next += 1;
            let jump = rest(this);
            this.end_statement();
            jump
        };
        self.wrap(read, StatementData::Jump)
    }

    fn returned(&mut self) -> JumpStatementData {
        JumpStatementData::Return(self.optional(Kind::Semicolon))
    }
}
