//! The call that a place is in, and the signatures that it may have.

use std::ops::Range;

use rustc_hash::FxHashSet;
use smol_str::{SmolStr, ToSmolStr};

use super::cursor::Cursor;
use super::{Analysis, DeclarationKind};
use crate::frontend::builtins::{catalog, show_parameter};
use crate::frontend::token::Kind;
use crate::nir::Type;

/// A call of a function, a macro or a structure's constructor. It need not be finished.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// What is called.
    pub name: SmolStr,
    /// Its overloads in this stage and version. Those that fit the arguments best come first. There is at least one.
    pub signatures: Vec<Signature>,
    /// The position of the argument that the place is in, from 0.
    pub argument: usize,
}

/// One overload.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Signature {
    /// The type of the result. A macro has none.
    pub result: Option<SmolStr>,
    /// Each parameter, such as `out vec3 normal`. Those of a built-in function have no names.
    pub parameters: Vec<String>,
}

impl Signature {
    /// Orders signatures from the best fit to the worst, given the arguments' types where those are known.
    fn misfit(&self, arguments: &[Option<&str>]) -> (bool, usize) {
        let differs = |(parameter, argument): &(&String, &Option<&str>)| {
            argument.is_some_and(|ty| !parameter.split(' ').any(|word| word == ty))
        };
        (self.parameters.len() < arguments.len(), self.parameters.iter().zip(arguments).filter(differs).count())
    }
}

/// The tokens of each argument after a `(`, up to its `)` or the end of the statement.
fn arguments(cursor: &Cursor<'_>, open: usize) -> Vec<Range<usize>> {
    let mut arguments = Vec::new();
    let mut start = open + 1;
    let mut end = start;
    let mut depth = 0;
    while let Some(token) = cursor.tokens.get(end) {
        match token.kind {
            Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace => break,
            Kind::RightParen if depth == 0 => break,
            Kind::LeftParen => depth += 1,
            Kind::RightParen => depth -= 1,
            Kind::Comma if depth == 0 => {
                arguments.push(start..end);
                start = end + 1;
            }
            _ => {}
        }
        end += 1;
    }
    arguments.push(start..end);
    arguments
}

impl Analysis {
    /// The innermost call whose parentheses hold a byte offset in a source. Constructors of built-in types do not count.
    pub fn call_at(&self, source: &str, offset: usize) -> Option<Call> {
        const MOST_NESTED: usize = 64;
        let cursor = Cursor::new(self, source, offset)?;
        let enclosing =
            std::iter::successors(cursor.open_parenthesis(cursor.before), |&open| cursor.open_parenthesis(open));
        let (open, name, mut signatures) = enclosing.take(MOST_NESTED).find_map(|open| {
            let name = cursor.spelling(open.checked_sub(1)?);
            let signatures = self.signatures_of(name, source, cursor.offset);
            (!signatures.is_empty()).then_some((open, name, signatures))
        })?;

        let arguments = arguments(&cursor, open);
        let argument = arguments.iter().skip(1).take_while(|tokens| tokens.start <= cursor.before).count();
        let most = signatures.iter().map(|signature| signature.parameters.len()).fold(0, usize::max);
        let type_of = |tokens: &Range<usize>| Some(cursor.expression_in(tokens.clone())?.type_name.as_str());
        let types: Vec<Option<&str>> = arguments.iter().take(most).map(type_of).collect();
        signatures.sort_by_key(|signature| signature.misfit(&types));
        Some(Call { name: name.into(), signatures, argument })
    }

    fn signatures_of(&self, name: &str, source: &str, offset: usize) -> Vec<Signature> {
        let mut signatures = Vec::new();
        let visible = self.visibility.at(source, offset, |index| self.declarations[index].name == name);
        for &index in visible.iter().rev() {
            let declaration = &self.declarations[index];
            let parameters = match declaration.kind {
                DeclarationKind::Type => {
                    let members = self.declarations.iter().filter(|member| member.parent == Some(index));
                    Some(members.map(|member| member.summary()).collect())
                }
                _ => declaration.parameters.clone(),
            };
            signatures
                .extend(parameters.map(|parameters| Signature { result: declaration.type_name.clone(), parameters }));
        }

        let known_types: Vec<Type> = catalog::types(&self.language).into_iter().map(|(_, ty)| ty).collect();
        let mut types = self.types.clone();
        for overload in catalog::overloads(name, &self.language, &known_types, &mut types) {
            signatures.push(Signature {
                result: Some(types.display(overload.result).to_smolstr()),
                parameters: overload.parameters().map(|parameter| show_parameter(&types, parameter)).collect(),
            });
        }
        let mut seen = FxHashSet::default();
        signatures.retain(|signature| seen.insert(signature.clone()));
        signatures
    }
}
