//! Reads the tables of values and of instructions.
//!
//! ```text
//! Anything before the first case is a comment.
//!
//! === the name of a case                  a case; `=== name | frag` also gives its stage
//! int twice(int n) { return 2 * n; }      declarations, which its rows may use
//! twice(4) => 8                           a row: an expression, and what it must give
//! ```

use glslink::Stage;

pub struct Case<'a> {
    pub name: &'a str,
    pub stage: Option<Stage>,
    pub declarations: String,
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub expression: &'a str,
    pub expected: &'a str,
}

pub fn cases(table: &str) -> Vec<Case<'_>> {
    let cases: Vec<_> = table.split("\n=== ").skip(1).map(case).collect();
    assert!(!cases.is_empty(), "the table has no case");
    cases
}

fn case(text: &str) -> Case<'_> {
    let mut lines = text.lines();
    let heading = lines.next().unwrap();
    let (name, stage) = match heading.split_once(" | ") {
        Some((name, stage)) => (name, Some(stage_named(stage).expect("a stage follows the bar"))),
        None => (heading, None),
    };
    let mut declarations = String::new();
    let mut rows = Vec::new();
    for line in lines {
        match line.split_once(" => ") {
            Some((expression, expected)) => rows.push(Row { expression, expected }),
            None => declarations += &format!("{line}\n"),
        }
    }
    assert!(!rows.is_empty(), "`{name}` has no row");
    Case { name, stage, declarations, rows }
}

/// The stage of a file extension, such as `frag`.
pub fn stage_named(word: &str) -> Option<Stage> {
    Stage::ALL.iter().copied().find(|stage| stage.extension() == word)
}
