//! What each name means, and what is known of each variable.

mod binding;
mod members;
mod scopes;

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashSet;

pub use self::binding::{Binding, BindingId, ReadOnly, Role, Storage};
use self::members::Members;
use self::scopes::Scopes;
use super::context::{Context, Described};
use super::webgl;
use crate::diagnostics::Span;
use crate::frontend::analysis::{DeclarationKind, Key};
use crate::frontend::check::yuv;
use crate::frontend::keywords::{self, Word};
use crate::frontend::preprocess::Unit;
use crate::frontend::report::{Checked, Reported, suggest};
use crate::frontend::token::{Kind, Symbol, TokenRange};
use crate::frontend::{builtins, limits};
use crate::nir::{SideTable, Type};

/// What a name stands for.
#[derive(Clone, Copy, Debug)]
pub enum Entity {
    Variable(BindingId),
    Type(Type),
    Function,
    BlockName,
    /// Its declaration failed. The number says where that spells the name.
    Poisoned(Reported, u32),
}

pub struct Names {
    pub scopes: Scopes,
    pub members: Members,
    bindings: SideTable<BindingId, Binding>,
    /// The names in statements with a syntax error, any of which the statement may have declared.
    doubtful: FxHashSet<Symbol>,
    /// The names in global declarations that gave no tree, or in faulty prototypes. They may have more overloads.
    distrusted: FxHashSet<Symbol>,
}

impl Index<BindingId> for Names {
    type Output = Binding;

    #[inline]
    fn index(&self, id: BindingId) -> &Binding {
        &self.bindings[id]
    }
}

impl IndexMut<BindingId> for Names {
    #[inline]
    fn index_mut(&mut self, id: BindingId) -> &mut Binding {
        &mut self.bindings[id]
    }
}

impl Names {
    pub fn new(unit: &Unit) -> Self {
        Self {
            scopes: Scopes::new(unit.symbols.iter().len(), &unit.language),
            members: Members::default(),
            bindings: SideTable::with_capacity((unit.tokens.len() / 10).min(4096) + 8),
            doubtful: FxHashSet::default(),
            distrusted: FxHashSet::default(),
        }
    }

    pub fn bind(&mut self, binding: Binding) -> BindingId {
        self.bindings.push(binding)
    }

    pub fn bindings(&self) -> &[Binding] {
        self.bindings.values()
    }

    /// The id that the next binding will get.
    pub fn next_binding(&self) -> BindingId {
        BindingId(self.bindings.bound() as u32)
    }

    /// The bindings from one on.
    pub fn bindings_since(&self, first: BindingId) -> impl Iterator<Item = BindingId> + use<> {
        (first.0..self.next_binding().0).map(BindingId)
    }

    /// Gives a name a meaning in the innermost scope.
    pub fn declare(&mut self, cx: &mut Context<'_>, name: TokenRange, entity: Entity) -> Checked<()> {
        check_name(cx, name)?;
        match self.scopes.innermost(cx.symbol(name)) {
            None | Some((Entity::Poisoned(..), _)) => {}
            // GLSL 1.10 keeps functions and variables apart.
            Some((Entity::Function, _)) if cx.version().number == 110 && matches!(entity, Entity::Variable(_)) => {}
            Some((_, earlier)) => return Err(redeclared(cx, name, earlier)),
        }
        self.scopes.set(cx.symbol(name), entity, cx.span(name));
        Ok(())
    }

    pub fn declare_variable(
        &mut self,
        cx: &mut Context<'_>,
        name: TokenRange,
        id: BindingId,
        kind: DeclarationKind,
    ) -> Checked<()> {
        self.declare(cx, name, Entity::Variable(id))?;
        cx.record_declaration(name, Described { kind, ..self.describe(id) });
        Ok(())
    }

    #[inline]
    pub fn describe(&self, id: BindingId) -> Described {
        Described::typed(Key::Variable(id.0), DeclarationKind::Variable, self[id].ty, self[id].precision)
    }

    /// Silences the uses of a name whose declaration failed.
    pub fn poison(&mut self, cx: &mut Context<'_>, name: TokenRange, kind: DeclarationKind, reported: Reported) {
        let spelled_at = cx.token(name).spelled_at;
        if self.scopes.innermost(cx.symbol(name)).is_none() {
            self.scopes.set(cx.symbol(name), Entity::Poisoned(reported, spelled_at), cx.span(name));
            cx.record_declaration(name, Described::untyped(Key::Spelled(spelled_at), kind));
        }
    }

    /// Notes the names in a statement that has a syntax error.
    pub fn doubt(&mut self, cx: &Context<'_>, tokens: TokenRange) {
        self.doubtful.extend(names_in(cx, tokens));
    }

    /// Notes the names in a global declaration that could not be understood.
    pub fn distrust(&mut self, cx: &Context<'_>, tokens: TokenRange) {
        self.doubt(cx, tokens);
        self.distrusted.extend(names_in(cx, tokens));
    }

    /// Whether an earlier error may have cost a name its declaration.
    pub fn is_doubtful(&self, cx: &Context<'_>, name: TokenRange) -> bool {
        self.doubtful.contains(&cx.symbol(name)) || cx.may_lack_declarations(name)
    }

    /// Whether an earlier error may have cost the function of this name an overload.
    pub fn may_lack_overloads(&self, cx: &Context<'_>, name: TokenRange) -> bool {
        self.distrusted.contains(&cx.symbol(name)) || cx.may_lack_declarations(name)
    }

    /// Reports a name that means nothing. `what` is the kind of thing that was wanted.
    #[cold]
    pub fn undeclared(&mut self, cx: &mut Context<'_>, name: TokenRange, what: &str) -> Reported {
        if self.is_doubtful(cx, name) {
            return cx.reporter.suppress();
        }
        let text = cx.name(name);
        let keyword = keywords::keyword(text).map(|keyword| keyword.feature).filter(|&feature| !cx.has(feature));
        let reported = match keyword.or_else(|| builtins::missing_feature(text, &cx.language)) {
            Some(feature) => cx.unavailable(feature, name, &format_args!("`{text}`")),
            None => {
                let reported = error!(cx, UNDECLARED, name, "there is no {what} named `{text}`");
                let known = self.declared_names(cx.unit).chain(builtins::names().map(|name| -> &str { name }));
                cx.reporter.help(|| builtins::why_absent(text, &cx.language).or_else(|| suggest(text, known)));
                reported
            }
        };
        let poisoned = Entity::Poisoned(reported, cx.token(name).spelled_at);
        self.scopes.set_global(cx.symbol(name), poisoned, cx.span(name));
        reported
    }

    fn declared_names<'u>(&self, unit: &'u Unit) -> impl Iterator<Item = &'u str> {
        let is_declared = |symbol| !matches!(self.scopes.get(symbol), None | Some(Entity::Poisoned(..)));
        unit.symbols.iter().filter(move |&(symbol, _)| is_declared(symbol)).map(|(_, name)| name.as_str())
    }
}

fn names_in(cx: &Context<'_>, tokens: TokenRange) -> impl Iterator<Item = Symbol> {
    let words = cx.unit.tokens.iter().take(tokens.end as usize).skip(tokens.start as usize);
    let symbols = words.filter(|token| token.kind == Kind::Word).map(|token| token.symbol);
    symbols.filter(|symbol| cx.syntax.words[symbol.index()] == Word::Name)
}

/// Checks a name that the shader introduces.
pub fn check_name(cx: &mut Context<'_>, name: TokenRange) -> Checked<()> {
    let text = cx.name(name);
    if text.starts_with("gl_") {
        bail!(cx, RESERVED_NAME, name, "`{text}` has the reserved prefix `gl_`");
    }
    yuv::check_name(cx, name)?;
    let limit = limits::ES_IDENTIFIER;
    // Desktop GLSL lets a driver refuse longer names. WebGL's preprocessor has refused them already.
    let is_limited = (cx.is_es() || cx.target.is_strict()) && !cx.target.is_webgl();
    if is_limited && text.len() > limit {
        bail!(cx, TOO_COMPLEX, name, "the name is longer than {limit} characters");
    }
    webgl::check_name(cx, name)
}

pub fn redeclared(cx: &mut Context<'_>, name: TokenRange, earlier: Span) -> Reported {
    let reported = error!(cx, REDECLARED, name, "`{}` is already declared in this scope", cx.name(name));
    cx.reporter.note(earlier, "first declared here");
    reported
}
