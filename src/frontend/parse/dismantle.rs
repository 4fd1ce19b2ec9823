//! Takes a tree apart without recursion.
//!
//! A chain such as `a + b + c` is as deep as it is long, and dropping it as it stands would need a stack to match.

use glsl_lang::ast::{Expr, ExprStatementData, Statement, StatementData};
use glsl_lang::visitor::{HostMut, Visit, VisitorMut};

use super::MISSING;

/// Drops every expression and statement under `root`, and leaves a leaf in the place of each.
pub fn dismantle(root: &mut impl HostMut) {
    let mut parts = Parts { expressions: Vec::new(), statements: Vec::new(), is_at_root: false };
    root.visit_mut(&mut parts);
    loop {
        parts.is_at_root = true;
        if let Some(mut expression) = parts.expressions.pop() {
            expression.visit_mut(&mut parts);
        } else if let Some(mut statement) = parts.statements.pop() {
            statement.visit_mut(&mut parts);
        } else {
            return;
        }
    }
}

/// Detaches the children of the node that it visits.
struct Parts {
    expressions: Vec<Expr>,
    statements: Vec<Statement>,
    is_at_root: bool,
}

impl VisitorMut for Parts {
    fn visit_expr(&mut self, expression: &mut Expr) -> Visit {
        if std::mem::take(&mut self.is_at_root) {
            return Visit::Children;
        }
        self.expressions.push(std::mem::replace(expression, MISSING.into()));
        Visit::Parent
    }

    fn visit_statement(&mut self, statement: &mut Statement) -> Visit {
        if std::mem::take(&mut self.is_at_root) {
            return Visit::Children;
        }
        let empty = StatementData::Expression(ExprStatementData(None).into());
        self.statements.push(std::mem::replace(statement, empty.into()));
        Visit::Parent
    }
}
