//! One external declaration. Its head goes to the grammar unless it is plain, and the rest to the descent parser.
//!
//! The grammar cannot recover. Where it stops at the start of a line and a `;` would fit, the head is read again with
//! one supplied. After any other error, the declaration is skipped.

use glsl_lang::ast::{
    self, CompoundStatement, DeclarationData, ExternalDeclarationData, FunctionDefinitionData, Initializer,
};
use smallvec::SmallVec;

use super::descent::Parser;
use super::error::Problem;
use super::grammar::Rejection;
use super::roles::Input;
use super::{Item, Parsed, Parsers, Refusal, Syntax, SyntaxError, spanned};
use crate::diagnostics::SourceMap;
use crate::frontend::keywords::Word;
use crate::frontend::limits;
use crate::frontend::token::Kind;

/// A declaration up to its `;` or its body.
struct Head {
    /// It ends in a `;`, and has a number in the place of each initialiser.
    inputs: SmallVec<[Input; 16]>,
    initializers: Vec<Initializer>,
    has_body: bool,
}

impl Syntax<'_> {
    /// Parses the declaration that starts at a token, and nests at most `room` deep.
    pub fn parse(
        &self,
        start: usize,
        room: u32,
        parsers: &mut Parsers,
        sources: &SourceMap,
    ) -> Result<Parsed, Refusal> {
        let Parsers { grammar, spares } = parsers;
        let mut parser = Parser::new(self, sources, spares, start, room);
        if let Some(item) = parser.plain_item() {
            return parser.finish(item);
        }
        let mut missing_semicolons = Vec::new();
        loop {
            let mut parser = Parser::new(self, sources, spares, start, room);
            let mut head = parser.head(&missing_semicolons);
            let outcome = if parser.has_refused() { Ok(None) } else { grammar.parse(&mut head.inputs) };
            let item = match outcome {
                Ok(Some(ast::Node { content: ExternalDeclarationData::Declaration(declaration), .. })) => {
                    parser.complete(declaration, head)
                }
                Ok(_) => {
                    parser.discard_all(head.initializers);
                    Item::Empty
                }
                Err(rejection) => {
                    parser.discard_all(head.initializers);
                    if let Some(token) = parser.missing_semicolon(&rejection)
                        && token > missing_semicolons.last().copied().unwrap_or(start)
                        && missing_semicolons.len() < limits::DIAGNOSTICS
                    {
                        missing_semicolons.push(token);
                        continue;
                    }
                    parser.skip_declaration(start, &rejection)
                }
            };
            return parser.finish(item);
        }
    }
}

impl Parser<'_> {
    /// Reads a head, with a `;` supplied before each of the `missing_semicolons`.
    fn head(&mut self, mut missing_semicolons: &[usize]) -> Head {
        let mut head = Head { inputs: SmallVec::new(), initializers: Vec::new(), has_body: false };
        let mut brackets = Brackets::default();
        while let Some(input) = Input::at(self.syntax, self.next) {
            let semicolon = Input::supplied(Kind::Semicolon, self.next, self.next);
            let follows_parenthesis = head.inputs.last().is_some_and(|last| last.kind == Kind::RightParen);
            let is_outside_braces = brackets.braces == 0;
            if missing_semicolons.first() == Some(&self.next) {
                missing_semicolons = &missing_semicolons[1..];
                head.inputs.push(semicolon);
                head.has_body = is_outside_braces && follows_parenthesis && self.closers_ahead(self.next) > 0;
                let missing = if head.has_body { Kind::LeftBrace } else { Kind::Semicolon };
                self.record(SyntaxError { token: self.next, problem: Problem::Expected(missing) });
                if is_outside_braces {
                    break;
                }
                continue;
            }
            if input.kind == Kind::LeftBrace && is_outside_braces && (follows_parenthesis || brackets.others > 0) {
                head.inputs.push(semicolon);
                head.has_body = true;
                break;
            }
            head.inputs.push(input);
            self.next = input.end;
            if !self.has_room_for(brackets.step(input.kind)) {
                break;
            }
            if input.kind == Kind::Semicolon && is_outside_braces {
                break;
            }
            if input.kind == Kind::Assign && is_outside_braces && brackets.others == 0 {
                head.initializers.push(self.initializer());
                head.inputs.push(Input::supplied(Kind::Number, input.end, self.next));
                if self.peek() != Some(Kind::Comma) || self.is_recovering() {
                    let end = self.next;
                    self.end_statement();
                    head.inputs.push(Input::supplied(Kind::Semicolon, end, self.next));
                    break;
                }
            }
        }
        head
    }

    /// Puts the initialisers into the grammar's tree, or adds the body to a prototype.
    fn complete(&mut self, mut declaration: ast::Declaration, head: Head) -> Item {
        if let DeclarationData::InitDeclaratorList(list) = &mut declaration.content {
            let list = &mut list.content;
            let later = list.tail.iter_mut().map(|declarator| &mut declarator.content.initializer);
            let places = std::iter::once(&mut list.head.content.initializer).chain(later).flatten();
            for (place, initializer) in places.zip(head.initializers) {
                *place = initializer;
            }
        }
        if !head.has_body {
            return Item::Declaration(Box::new(declaration));
        }
        let start = head.inputs[0].start;
        let DeclarationData::FunctionPrototype(prototype) = declaration.content else {
            self.error(Problem::Unexpected);
            return self.skip_function(start);
        };
        self.definition(start, prototype)
    }

    /// Adds the body that comes next to a prototype that began at `start`.
    #[inline(always)]
    pub(super) fn definition(&mut self, start: usize, prototype: ast::FunctionPrototype) -> Item {
        let statement: CompoundStatement = self.function_body(start);
        Item::Function(Box::new(spanned(FunctionDefinitionData { prototype, statement }, start..self.next)))
    }

    /// The token before which a `;` was left out, if that is why the grammar stopped.
    fn missing_semicolon(&self, rejection: &Rejection) -> Option<usize> {
        let token = rejection.token.filter(|_| rejection.wants(";"))?;
        let starts_line = self.starts_line(token) && self.syntax.word(token).is_some_and(|word| word != Word::Reserved);
        (starts_line || self.syntax.kind(token) == Some(Kind::RightBrace)).then_some(token)
    }

    /// Records the grammar's error, and moves to where the next declaration starts.
    fn skip_declaration(&mut self, start: usize, rejection: &Rejection) -> Item {
        let stumbled = rejection.token.unwrap_or(self.next);
        self.rewind(stumbled);
        self.error(rejection.problem());
        self.next = start;
        let mut brackets = Brackets::default();
        while let Some(kind) = self.peek() {
            let is_past_error = self.next >= stumbled && self.next > start;
            let follows_parenthesis = self.next > start && self.syntax.kind(self.next - 1) == Some(Kind::RightParen);
            if is_past_error && self.starts_line(self.next) && self.starts_function(self.next) {
                break;
            }
            if kind == Kind::LeftBrace && brackets.braces == 0 && (follows_parenthesis || brackets.others > 0) {
                return self.skip_function(start);
            }
            brackets.step(kind);
            self.next += 1;
            let names_instance = self.peek_word() == Some(Word::Name) && !self.starts_declaration();
            let ends_block = kind == Kind::RightBrace && !names_instance && self.peek() != Some(Kind::Semicolon);
            if self.next > stumbled && brackets.braces == 0 && (kind == Kind::Semicolon || ends_block) {
                break;
            }
        }
        Item::Unreadable(start..self.next)
    }

    /// Reads the body of a function whose prototype is unreadable, for its syntax errors alone.
    fn skip_function(&mut self, start: usize) -> Item {
        let prototype = start..self.next;
        let body = self.function_body(start);
        self.discard(body);
        Item::Unreadable(prototype)
    }
}

/// The open brackets of a head.
#[derive(Default)]
struct Brackets {
    braces: u32,
    /// Parentheses and square brackets.
    others: u32,
    /// The brackets and operators of the current declarator. Each may add a level to its tree.
    operators: u32,
}

impl Brackets {
    /// Takes in a token, and gives an upper bound on the depth of the tree there.
    fn step(&mut self, kind: Kind) -> u32 {
        match kind {
            Kind::Word | Kind::Number => {}
            Kind::LeftBrace => self.braces += 1,
            Kind::RightBrace => self.braces = self.braces.saturating_sub(1),
            Kind::RightParen | Kind::RightBracket => self.others = self.others.saturating_sub(1),
            Kind::Semicolon | Kind::Comma if self.others == 0 => self.operators = 0,
            Kind::Comma if self.others == 1 => {}
            Kind::LeftParen | Kind::LeftBracket => {
                self.others += 1;
                self.operators += 1;
            }
            _ => self.operators += 1,
        }
        self.braces + self.operators
    }
}
