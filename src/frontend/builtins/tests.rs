//! Each built-in function has a case in the tables of `tests/frontend`.

use std::path::Path;

use super::{Candidate, Candidates, family, functions, subgroup};
use crate::Stage;
use crate::frontend::keywords::{Word, keyword};
use crate::frontend::language::Language;
use crate::frontend::parse::literal;
use crate::nir::{Scalar, Type};
use crate::target::{ExtensionSet, Version};

/// A row of a table that is one call.
struct TestedCall {
    name: String,
    /// The type of each argument that is a literal or a constructor.
    arguments: Vec<Option<Type>>,
}

impl TestedCall {
    fn parse(line: &str) -> Option<Self> {
        let (expression, _) = line.split_once(" => ")?;
        let (name, list) = expression.strip_suffix(')')?.split_once('(')?;
        let mut depth = 0;
        let is_separator = |character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ',' && depth == 0
        };
        let arguments = list.split_terminator(is_separator).map(|argument| type_of(argument.trim())).collect();
        Some(Self { name: name.into(), arguments })
    }

    fn fits_exactly(&self, candidate: &Candidate) -> bool {
        let mut pairs = self.arguments.iter().zip(&candidate.formals);
        self.arguments.len() == candidate.formals.len() && pairs.all(|(ty, formal)| ty.is_none_or(|ty| ty == formal.ty))
    }
}

fn type_of(argument: &str) -> Option<Type> {
    let first_word = argument.trim_start_matches('-').split('(').next()?;
    match (first_word, keyword(first_word).map(|keyword| keyword.word)) {
        (_, Some(Word::Type(ty))) => Some(ty),
        ("true" | "false", _) => Some(Type::BOOL),
        ("INF" | "NAN", _) => Some(Type::FLOAT),
        ("INF_D" | "NAN_D", _) => Some(Type::scalar(Scalar::Double)),
        _ if first_word.starts_with(|first: char| first.is_ascii_digit()) => {
            Some(Type::scalar(literal::parse(first_word)?.scalar))
        }
        _ => None,
    }
}

fn tested_calls() -> Vec<TestedCall> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frontend/tables");
    let mut calls = Vec::new();
    for table in ["functions.txt", "effects.txt", "instructions.txt"] {
        let text = std::fs::read_to_string(folder.join(table)).unwrap();
        calls.extend(text.lines().filter_map(TestedCall::parse));
    }
    calls
}

#[test]
fn each_row_has_a_case_for_each_of_its_component_types() {
    let all = ExtensionSet::ALL;
    let language = Language { stage: Stage::Fragment, version: Version::desktop(460), enabled: all, quiet: all };
    let calls = tested_calls();
    let mut missing = Vec::new();
    // Neither half of a critical section can stand alone in a case.
    for row in functions::ROWS.iter().filter(|row| !row.name.ends_with("InterlockARB")) {
        for scalar in row.scalars {
            let instance = super::Row { scalars: std::slice::from_ref(scalar), ..*row };
            let selects_it = |call: &TestedCall| {
                // Only the arguments before the first variable are needed to give the size.
                let known: Vec<Type> = call.arguments.iter().map_while(|&ty| ty).collect();
                let mut candidates = Candidates::new();
                instance.candidates(&known, &language, &mut candidates);
                candidates.iter().any(|candidate| call.fits_exactly(candidate))
            };
            if !calls.iter().filter(|call| call.name == row.name).any(selects_it) {
                missing.push(format!("{} of {scalar:?}, taking {:?}", row.name, row.parameters));
            }
        }
    }
    assert!(missing.is_empty(), "no case calls:\n{}", missing.join("\n"));
}

/// A subgroup function does the same for each component type.
#[test]
fn each_subgroup_function_has_a_case() {
    let calls = tested_calls();
    let names = subgroup::ROWS.iter().map(|row| row.name);
    let missing: Vec<_> = names.filter(|&name| calls.iter().all(|call| call.name != name)).collect();
    assert!(missing.is_empty(), "no case calls {missing:?}");
}

/// These have no table. Their names are put together from the strings in the source.
#[test]
fn each_part_of_a_texture_or_image_name_has_a_case() {
    let calls = tested_calls();
    let mut missing = Vec::new();
    for (source, prefix) in [(include_str!("texture.rs"), ""), (include_str!("image.rs"), "image")] {
        let strings = source.split('"').skip(1).step_by(2);
        for part in strings.filter(|text| text.chars().all(char::is_alphanumeric)) {
            let whole = format!("{prefix}{part}");
            let is_tested = match family(&whole) {
                Some(_) => calls.iter().any(|call| call.name == whole),
                None => calls.iter().any(|call| call.name.contains(part)),
            };
            if !is_tested {
                missing.push(whole);
            }
        }
    }
    assert!(missing.is_empty(), "no case calls {missing:?}");
}
