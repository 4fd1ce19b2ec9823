//! Guesses at the uses of a name in text that the checker never saw.

use rustc_hash::FxHashSet;

use super::{Analysis, DeclarationKind};
use crate::diagnostics::{Location, Source};
use crate::frontend::lex::{Lexeme, Lexer};
use crate::frontend::token::{Flags, Kind};

/// A word that may name a declaration.
struct Mention {
    location: Location,
    follows_dot: bool,
}

/// The places where a name stands as code. A path, a macro's parameter and a layout qualifier's id are not code.
fn mentions(source: &Source, name: &str) -> Vec<Mention> {
    let spelling = |token: &Lexeme| &source.text()[token.start as usize..token.end as usize];
    let tokens: Vec<Lexeme> = Lexer::new(source.text()).collect();
    let mut found = Vec::new();
    for line in tokens.chunk_by(|_, next| !next.flags.contains(Flags::STARTS_LINE)) {
        let code = match line {
            [hash, directive, rest @ ..] if hash.kind == Kind::Hash => match spelling(directive) {
                "define" if parameters(rest).any(|parameter| spelling(parameter) == name) => continue,
                "define" | "undef" | "if" | "ifdef" | "ifndef" | "elif" => rest,
                _ => continue,
            },
            _ => line,
        };
        let mut is_in_layout = false;
        for (position, token) in code.iter().enumerate() {
            is_in_layout = spelling(token) == "layout" || is_in_layout && token.kind != Kind::RightParen;
            let previous = code[..position].last().map(|previous| previous.kind);
            let is_layout_id = is_in_layout && matches!(previous, Some(Kind::LeftParen | Kind::Comma));
            if spelling(token) == name && !is_layout_id {
                let location = Location::new(source, token.start as usize..token.end as usize);
                found.push(Mention { location, follows_dot: previous == Some(Kind::Dot) });
            }
        }
    }
    found
}

/// The parameters of a macro, given what follows `#define`.
fn parameters(definition: &[Lexeme]) -> impl Iterator<Item = &Lexeme> {
    let list = match definition {
        [_, open, list @ ..] if open.kind == Kind::LeftParen && !open.flags.contains(Flags::AFTER_SPACE) => list,
        _ => &[],
    };
    list.iter().take_while(|token| token.kind != Kind::RightParen)
}

impl Analysis {
    /// The places that may also name a declaration, though nothing was resolved there: in `#if` branches that are not
    /// taken, in macros that are not used, and in statements with errors. This goes by spelling and scope, and so may err.
    ///
    /// `unread` are further files to search, such as those that only a skipped branch includes. A call may be of any
    /// overload, and so counts for each.
    pub fn unchecked_uses(&self, declaration: usize, unread: &[Source]) -> Vec<Location> {
        let wanted = &self.declarations[declaration];
        let has_name = |index: usize| self.declarations[index].name == wanted.name;
        let declared =
            self.declarations.iter().filter(|it| it.name == wanted.name).filter_map(|it| it.location.as_ref());
        let used = self.references.iter().filter(|it| has_name(it.declaration)).map(|it| &it.location);
        let resolved: FxHashSet<(&str, usize)> =
            declared.chain(used).map(|at| (at.source().name(), at.range().start)).collect();

        let is_use = |Mention { location, follows_dot }: &Mention| {
            let place @ (source, offset) = (location.source().name(), location.range().start);
            match wanted.kind {
                _ if resolved.contains(&place) => false,
                DeclarationKind::Macro => true,
                kind if *follows_dot => kind == DeclarationKind::Member,
                kind => match self.visibility.at(source, offset, has_name).first() {
                    Some(&visible) if kind == DeclarationKind::Function => self.declarations[visible].kind == kind,
                    Some(&visible) => visible == declaration,
                    // It may be the declaration in another branch.
                    None => !wanted.is_local && kind != DeclarationKind::Member || wanted.mode.is_some(),
                },
            }
        };
        let mut seen = FxHashSet::default();
        let sources = self
            .sources()
            .chain(unread)
            .filter(|source| seen.insert(source.name()) && source.text().contains(&*wanted.name));
        sources.flat_map(|source| mentions(source, &wanted.name)).filter(is_use).map(|it| it.location).collect()
    }
}
