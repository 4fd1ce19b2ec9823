//! Keeps the allocations of trees that have been checked, for the next ones.
//!
//! glsl-lang puts each operand in a box. A function's boxes are all freed at once, which is more than an allocator's own
//! cache holds, so each would take its slow path twice. A thread keeps a bounded number from one shader to the next.

use std::cell::Cell;

use glsl_lang::ast::{
    Declaration, DeclarationData, Expr, ExprData, FunIdentifierData, InitializerData, IterationStatementData,
    JumpStatementData, SelectionRestStatementData, Statement, StatementData,
};

use super::{Item, MISSING};

/// What a thread keeps between shaders comes to less than 1 MB.
const KEPT_BOXES: usize = 4096;
const KEPT_LISTS: usize = 256;
const KEPT_ARGUMENTS: usize = 4;
const KEPT_STATEMENTS: usize = 1024;

thread_local! {
    static KEPT: Cell<Option<Box<Spares>>> = const { Cell::new(None) };
}

#[derive(Default)]
pub struct Spares {
    /// Each holds a leaf, which owns nothing.
    #[expect(clippy::vec_box, reason = "the boxes are what is kept")]
    boxes: Vec<Box<Expr>>,
    /// These lists are all empty.
    argument_lists: Vec<Vec<Expr>>,
    statement_lists: Vec<Vec<Statement>>,
}

impl Spares {
    /// Takes those that this thread has kept.
    pub fn take() -> Box<Self> {
        // A destructor may compile a shader after the thread's own storage has gone.
        KEPT.try_with(Cell::take).ok().flatten().unwrap_or_default()
    }

    /// Leaves some for the next shader.
    pub fn keep(mut self: Box<Self>) {
        self.boxes.truncate(KEPT_BOXES);
        self.boxes.shrink_to(KEPT_BOXES);
        self.argument_lists.truncate(KEPT_LISTS);
        self.argument_lists.shrink_to(KEPT_LISTS);
        let mut statements = 0;
        self.statement_lists.retain(|list| {
            statements += list.capacity().max(1);
            statements <= KEPT_STATEMENTS
        });
        self.statement_lists.shrink_to(KEPT_STATEMENTS);
        _ = KEPT.try_with(|kept| kept.set(Some(self)));
    }

    /// A box that holds a leaf.
    #[inline]
    pub fn empty_box(&mut self) -> Box<Expr> {
        self.boxes.pop().unwrap_or_else(new_box)
    }

    #[inline]
    pub fn unbox(&mut self, mut boxed: Box<Expr>) -> Expr {
        let expression = Expr { content: std::mem::replace(&mut boxed.content, MISSING), span: boxed.span };
        self.boxes.push(boxed);
        expression
    }

    #[inline]
    pub fn argument_list(&mut self) -> Vec<Expr> {
        self.argument_lists.pop().unwrap_or_default()
    }

    #[inline]
    pub fn statement_list(&mut self) -> Vec<Statement> {
        self.statement_lists.pop().unwrap_or_default()
    }

    /// Takes what is worth keeping out of a tree. Like dropping it, this recurses as deep as the tree is.
    pub fn salvage(&mut self, item: &mut Item) {
        match item {
            Item::Declaration(declaration) => self.declaration(declaration),
            Item::Function(function) => self.statements(&mut function.statement.statement_list),
            Item::Empty | Item::Unreadable(_) => {}
        }
    }

    fn statements(&mut self, list: &mut Vec<Statement>) {
        for statement in list.iter_mut() {
            self.statement(statement);
        }
        list.clear();
        self.statement_lists.push(std::mem::take(list));
    }

    fn statement(&mut self, statement: &mut Statement) {
        match &mut statement.content {
            StatementData::Declaration(declaration) => self.declaration(declaration),
            StatementData::Expression(statement) => {
                if let Some(expression) = &mut statement.0 {
                    self.operands(expression);
                }
            }
            StatementData::Selection(selection) => {
                self.operands(&mut selection.cond);
                match &mut selection.rest.content {
                    SelectionRestStatementData::Statement(arm) => self.statement(arm),
                    SelectionRestStatementData::Else(arm, otherwise) => {
                        self.statement(arm);
                        self.statement(otherwise);
                    }
                }
            }
            StatementData::Switch(switch) => self.statements(&mut switch.body),
            StatementData::Iteration(iteration) => match &mut iteration.content {
                IterationStatementData::While(_, body)
                | IterationStatementData::DoWhile(body, _)
                | IterationStatementData::For(_, _, body) => self.statement(body),
            },
            StatementData::Jump(jump) => {
                if let JumpStatementData::Return(Some(value)) = &mut jump.content {
                    self.operands(value);
                }
            }
            StatementData::Compound(compound) => self.statements(&mut compound.statement_list),
            StatementData::CaseLabel(_) => {}
        }
    }

    fn declaration(&mut self, declaration: &mut Declaration) {
        if let DeclarationData::InitDeclaratorList(list) = &mut declaration.content
            && let Some(InitializerData::Simple(value)) = list.head.initializer.take().map(|it| it.content)
        {
            self.boxed(value);
        }
    }

    #[inline]
    fn boxed(&mut self, mut boxed: Box<Expr>) {
        self.operands(&mut boxed);
        self.boxes.push(boxed);
    }

    /// Leaves a leaf in the expression's place.
    #[inline(always)]
    fn operands(&mut self, expression: &mut Expr) {
        if !matches!(expression.content, ExprData::Variable(_) | ExprData::IntConst(_)) {
            self.take_apart(expression);
        }
    }

    fn take_apart(&mut self, expression: &mut Expr) {
        match std::mem::replace(&mut expression.content, MISSING) {
            ExprData::Unary(_, only) | ExprData::Dot(only, _) | ExprData::PostInc(only) | ExprData::PostDec(only) => {
                self.boxed(only);
            }
            ExprData::Binary(_, first, second)
            | ExprData::Assignment(first, _, second)
            | ExprData::Bracket(first, second)
            | ExprData::Comma(first, second) => {
                self.boxed(first);
                self.boxed(second);
            }
            ExprData::Ternary(condition, yes, no) => {
                self.boxed(condition);
                self.boxed(yes);
                self.boxed(no);
            }
            ExprData::FunCall(callee, arguments) => {
                if let FunIdentifierData::Expr(callee) = callee.content {
                    self.boxed(callee);
                }
                self.arguments(arguments);
            }
            _ => {}
        }
    }

    fn arguments(&mut self, mut list: Vec<Expr>) {
        for argument in &mut list {
            self.operands(argument);
        }
        list.clear();
        if list.capacity() <= KEPT_ARGUMENTS {
            self.argument_lists.push(list);
        }
    }
}

#[cold]
fn new_box() -> Box<Expr> {
    Box::new(MISSING.into())
}
