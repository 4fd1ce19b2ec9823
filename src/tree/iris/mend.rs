//! What the loader changes in a preprocessed shader before the driver sees it.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::Stage;
use crate::frontend::{Flags, Kind, Loader, Symbol, Token, Unit};
use crate::target::Version;

/// The old names of functions, each after the function that it becomes.
const OLD_FUNCTIONS: [(&str, &[&str]); 6] = [
    ("texture", &["texture2D", "texture3D"]),
    ("textureLod", &["texture2DLod", "texture3DLod"]),
    ("textureProj", &["texture2DProj", "texture3DProj"]),
    ("textureGrad", &["texture2DGrad", "texture2DGradARB", "texture3DGrad"]),
    ("texelFetch", &["texelFetch2D", "texelFetch3D"]),
    ("textureSize", &["textureSize2D"]),
];

/// A storage qualifier, a type and a name.
type Declaration = [&'static str; 3];

const ENTITY: [Declaration; 3] =
    [["uniform", "int", "entityId"], ["uniform", "int", "blockEntityId"], ["uniform", "int", "currentRenderedItemId"]];

const CORE_ATTRIBUTES: [Declaration; 6] = [
    ["in", "vec3", "vaPosition"],
    ["in", "vec3", "vaNormal"],
    ["in", "vec4", "vaColor"],
    ["in", "vec2", "vaUV0"],
    ["in", "ivec2", "vaUV1"],
    ["in", "ivec2", "vaUV2"],
];

const CORE_UNIFORMS: [Declaration; 5] = [
    ["uniform", "vec3", "chunkOffset"],
    ["uniform", "mat3", "normalMatrix"],
    ["uniform", "mat4", "textureMatrix"],
    ["uniform", "mat4", "modelViewMatrix"],
    ["uniform", "mat4", "projectionMatrix"],
];

/// The starts of the names of the programs that draw entities or block entities.
const ENTITY_PROGRAMS: [&str; 6] =
    ["gbuffers_entities", "gbuffers_block", "gbuffers_hand", "gbuffers_spidereyes", "shadow_entities", "shadow_block"];

pub struct Mender {
    draws_entities: bool,
    draws_lines: bool,
}

impl Mender {
    pub fn of_program(stem: &str) -> Self {
        let draws_entities = stem == "shadow" || ENTITY_PROGRAMS.iter().any(|start| stem.starts_with(start));
        Self { draws_entities, draws_lines: stem == "gbuffers_line" }
    }
}

impl Loader for Mender {
    fn mend(&self, unit: &mut Unit) {
        let stated = unit.language.version;
        let number = if stated.es { 330 } else { stated.number.max(330) };
        unit.language.version = Version { compatibility: true, ..Version::desktop(number) };

        let functions = functions(&unit.tokens);
        unit.removed_functions = unused_functions(unit, &functions);
        rename_old_words(unit);

        let mut supplied = Vec::new();
        if self.draws_entities {
            supplied.extend(ENTITY);
        }
        if self.draws_lines || stated.number >= 150 && !stated.compatibility {
            supplied.extend(CORE_UNIFORMS);
            supplied.extend(CORE_ATTRIBUTES.into_iter().filter(|_| unit.language.stage == Stage::Vertex));
        }
        let declarations = missing_declarations(unit, &functions, &supplied);

        let mut dropped: FxHashSet<usize> = stray_semicolons(&unit.tokens, &functions).collect();
        if let Some(keyword) = unit.symbols.find("const") {
            for function in &functions {
                dropped.extend(false_constants(&unit.tokens, function, keyword));
            }
        }
        if !dropped.is_empty() || !declarations.is_empty() {
            let kept = unit.tokens.iter().enumerate().filter(|(index, _)| !dropped.contains(index));
            unit.tokens = declarations.into_iter().chain(kept.map(|(_, &token)| token)).collect();
        }
    }
}

/// The tokens of a function's definition.
struct Function {
    name: usize,
    /// From `{` to `}`.
    body: Range<usize>,
}

fn functions(tokens: &[Token]) -> Vec<Function> {
    let mut functions = Vec::new();
    let mut depth = 0usize;
    let mut last_callee = None;
    let mut open = None;
    for (index, token) in tokens.iter().enumerate() {
        let before = index.checked_sub(1);
        match token.kind {
            Kind::LeftParen | Kind::LeftBrace | Kind::LeftBracket => {
                if depth == 0 && token.kind == Kind::LeftParen {
                    last_callee = before;
                } else if depth == 0 && token.kind == Kind::LeftBrace {
                    let follows_parameters = before.is_some_and(|at| tokens[at].kind == Kind::RightParen);
                    open = last_callee.filter(|_| follows_parameters).map(|name| (name, index));
                }
                depth += 1;
            }
            Kind::RightParen | Kind::RightBrace | Kind::RightBracket => {
                depth = depth.saturating_sub(1);
                if let Some((name, start)) = open.take_if(|_| depth == 0) {
                    functions.push(Function { name, body: start..index + 1 });
                }
            }
            _ => {}
        }
    }
    functions
}

/// The functions whose names occur only once. Those that only these call stay, since the loader makes one pass.
fn unused_functions(unit: &Unit, functions: &[Function]) -> FxHashSet<Symbol> {
    let mut counts = vec![0u32; unit.symbols.iter().len()];
    for token in &unit.tokens {
        counts[token.symbol.index()] += 1;
    }
    let names = functions.iter().map(|function| unit.tokens[function.name].symbol);
    names.filter(|&name| counts[name.index()] == 1 && unit.symbols.text(name) != "main").collect()
}

/// When a word gets its new name.
#[derive(Clone, Copy)]
enum Rename {
    Always(Symbol),
    InCalls(Symbol),
    /// Where it is neither called nor a qualifier.
    AsVariable(Symbol),
}

fn rename_old_words(unit: &mut Unit) {
    let Unit { tokens, symbols, language, .. } = unit;
    let mut renames = vec![None; symbols.iter().len()];
    let mut add = |old: &str, new: &str, rename: fn(Symbol) -> Rename| {
        if let Some(old) = symbols.find(old).filter(|old| old.index() < renames.len()) {
            renames[old.index()] = Some(rename(symbols.intern(new)));
        }
    };
    add("attribute", "in", Rename::Always);
    add("varying", if language.stage == Stage::Fragment { "in" } else { "out" }, Rename::Always);
    add("texture", "iris_texture", Rename::AsVariable);
    add("sample", "iris_sample", Rename::AsVariable);
    for (new, old_names) in OLD_FUNCTIONS {
        for old in old_names {
            add(old, new, Rename::InCalls);
        }
    }

    // A pack's own function of an old name keeps that name.
    for function in functions(tokens) {
        renames[tokens[function.name].symbol.index()].take_if(|rename| matches!(rename, Rename::InCalls(_)));
    }
    for index in 0..tokens.len() {
        let next = tokens.get(index + 1).map(|next| next.kind);
        let token = &mut tokens[index];
        token.symbol = match (renames[token.symbol.index()], next) {
            (Some(Rename::Always(new)), _) | (Some(Rename::InCalls(new)), Some(Kind::LeftParen)) => new,
            (Some(Rename::AsVariable(_)), Some(Kind::LeftParen | Kind::Word)) => continue,
            (Some(Rename::AsVariable(new)), _) => new,
            _ => continue,
        };
    }
}

/// Declares those of the supplied names that occur only inside functions, at the place of their first use.
fn missing_declarations(unit: &mut Unit, functions: &[Function], supplied: &[Declaration]) -> Vec<Token> {
    let is_in_function = |index: usize| {
        let later = functions.partition_point(|function| function.name < index);
        functions[..later].last().is_some_and(|function| index < function.body.end)
    };
    let mut declarations = Vec::new();
    for words in supplied {
        let Some(name) = unit.symbols.find(words[2]) else { continue };
        let uses: Vec<usize> = (0..unit.tokens.len()).filter(|&index| unit.tokens[index].symbol == name).collect();
        if let Some(&first) = uses.first().filter(|_| uses.iter().all(|&index| is_in_function(index))) {
            let place = Token { flags: Flags::AFTER_SPACE, ..unit.tokens[first] };
            declarations.extend(words.map(|word| Token { symbol: unit.symbols.intern(word), ..place }));
            declarations.push(Token { kind: Kind::Semicolon, symbol: Symbol::default(), ..place });
        }
    }
    declarations
}

/// The indices of the `;`s that end nothing and stand outside functions.
fn stray_semicolons(tokens: &[Token], functions: &[Function]) -> impl Iterator<Item = usize> {
    let starts = std::iter::once(0).chain(functions.iter().map(|function| function.body.end));
    let ends = functions.iter().map(|function| function.name).chain([tokens.len()]);
    starts.zip(ends).flat_map(move |(start, end)| {
        let is_semicolon = move |index: usize| tokens[index].kind == Kind::Semicolon;
        (start..end).filter(move |&index| is_semicolon(index) && (index == start || is_semicolon(index - 1)))
    })
}

/// The indices of the `const`s of the locals that are made from a `const` parameter, or from another such local.
fn false_constants(tokens: &[Token], function: &Function, keyword: Symbol) -> Vec<usize> {
    let parameters = tokens[function.name + 2..function.body.start].split(|token| token.kind == Kind::Comma);
    let constant_parameters = parameters.filter(|parameter| parameter.iter().any(|token| token.symbol == keyword));
    let mut variable: FxHashSet<Symbol> = constant_parameters.filter_map(declared_name).collect();
    let mut found = Vec::new();
    for index in function.body.clone() {
        if variable.is_empty() || tokens[index].symbol != keyword {
            continue;
        }
        let statement =
            tokens[index..function.body.end].split(|it| it.kind == Kind::Semicolon).next().unwrap_or_default();
        if statement.iter().any(|token| variable.contains(&token.symbol)) {
            found.push(index);
            let before_assignments = statement.split(|token| token.kind == Kind::Assign).rev().skip(1);
            variable.extend(before_assignments.filter_map(declared_name));
        }
    }
    found
}

/// The last word that is not in brackets.
fn declared_name(tokens: &[Token]) -> Option<Symbol> {
    let mut depth = 0;
    let is_name = |token: &&Token| {
        depth += i32::from(token.kind == Kind::RightBracket) - i32::from(token.kind == Kind::LeftBracket);
        depth == 0 && token.kind == Kind::Word
    };
    tokens.iter().rev().find(is_name).map(|token| token.symbol)
}
