//! The grammar is the oracle of the descent parser: both must accept the same bodies, and build the same tree.

use glsl_lang::ast::ExternalDeclarationData;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::roles::Input;
use super::{Item, Parsers, Syntax};
use crate::frontend::{Preamble, preprocess};
use crate::target::Api;
use crate::{Source, Stage, Target};

const BINARY: &str = "|| ^^ && | ^ & == != < > <= >= << >> + - * / %";
const ASSIGNING: &str = "= *= /= %= += -= <<= >>= &= ^= |=";
const STRAYS: &str = "( ) [ ] { } , ; : ? . = + ++ x S 1 vec2 const layout unsigned int struct if else while for case";

fn one_of(words: &'static str) -> impl Strategy<Value = &'static str> {
    select(words.split(' ').collect::<Vec<_>>())
}

/// Fills each `@` of one of the forms with a part.
fn filled(forms: &'static [&str], part: BoxedStrategy<String>) -> impl Strategy<Value = String> {
    (select(forms), [part.clone(), part.clone(), part])
        .prop_map(|(form, parts)| parts.iter().fold(form.to_owned(), |text, part| text.replacen('@', part, 1)))
}

fn expression() -> BoxedStrategy<String> {
    const FORMS: &[&str] = &[
        "( @ , @ )",
        "@ ? @ : @",
        "- @",
        "! @",
        "~ @",
        "+ @",
        "++ @",
        "-- @",
        "( @ ) ++",
        "x -- ",
        "x [ @ ]",
        "( @ ) . y",
        "x . y ( )",
        "f ( @ , @ )",
        "vec2 ( @ )",
        "vec2 [ 2 ] ( @ )",
        "S [ ] ( @ ) [ @ ]",
        "S [ 2 ] [ ] ( @ )",
        "( x ? y = @ : y = @ )",
    ];
    let tree = one_of("x 1 true").prop_map(String::from).prop_recursive(4, 16, 3, |inner| {
        prop_oneof![
            filled(FORMS, inner.clone()),
            (inner.clone(), one_of(BINARY), inner.clone()).prop_map(|(a, sign, b)| format!("{a} {sign} {b}")),
            (one_of(ASSIGNING), inner).prop_map(|(sign, value)| format!("( x {sign} {value} )")),
        ]
    });
    tree.boxed()
}

fn statement() -> BoxedStrategy<String> {
    const SIMPLE: &[&str] = &[
        ";",
        "x = y = @ ;",
        "x , @ ;",
        "S s ;",
        "const highp vec2 a = @ , b [ @ ] , c = @ ;",
        "S [ 2 ] [ ] a [ @ ] ;",
        "vec2 ( @ ) . x ;",
        "S a = { @ , { @ , } } ;",
        "struct S { highp vec2 a , b [ @ ] ; S c ; } s ;",
        "precision highp vec2 ;",
        "precise x , y ;",
        "S f ( const vec2 a [ 1 ] , S ) ;",
        "layout ( shared , x = 1 ) uniform B { vec2 a ; } b [ 1 ] ;",
        "layout ( x ) in ;",
        "subroutine ( S , T ) vec2 f ( ) ;",
        "return ;",
        "return @ ;",
        "break ;",
        "continue ;",
        "discard ;",
        "case @ :",
        "default :",
    ];
    const NESTING: &[&str] = &[
        "{ }",
        "{ @ @ }",
        "if ( x ) @",
        "if ( x ) @ else @",
        "switch ( x ) { @ @ }",
        "while ( ( x ) ) @",
        "while ( bool b = x ) @",
        "if ( x ) @ else if ( y ) @ else @",
        "do @ while ( x ) ;",
        "for ( ; ; ) @",
        "for ( int i = 1 ; x ; x , y ) @",
        "for ( x ; ; x ) @",
    ];
    filled(SIMPLE, expression()).prop_recursive(3, 8, 3, |inner| filled(NESTING, inner)).boxed()
}

fn in_main(body: &str) -> String {
    format!("void main ( ) {{ {body} }}")
}

fn plain_global() -> impl Strategy<Value = String> {
    const FORMS: &[&str] = &[
        "uniform highp vec2 a ;",
        "in vec2 a , b [ 2 ] , c [ N ] ;",
        "S a [ 2 ] = @ ;",
        "const S a = @ , b [ @ ] , c = @ ;",
        "S f ( const in vec2 a , S b ) ;",
        "highp vec2 f ( void ) { return @ ; }",
        "S f ( out S a ) { }",
    ];
    filled(FORMS, expression())
}

fn declaration() -> impl Strategy<Value = String> {
    prop_oneof![3 => statement().prop_map(|body| in_main(&body)), 1 => plain_global()]
}

/// The trees that our parser and the grammar alone make of a global declaration, where they find no error.
fn trees(declaration: &str) -> [Option<String>; 2] {
    let source = Source::new("test", format!("#version 450\n{declaration}"));
    let target = Target::generous(Api::Core);
    let (unit, reporter) = preprocess::run(Stage::Fragment, &source, &target, &Preamble::default(), None);
    let syntax = Syntax::new(&unit);
    let mut parsers = Parsers::new();

    // Equality of nodes ignores their spans, so the trees are compared as text.
    let Ok(mut parsed) = syntax.parse(0, 100, &mut parsers, &reporter.sources) else { panic!("the body is shallow") };
    let descended = match &parsed.item {
        _ if !parsed.errors.is_empty() || parsed.end != unit.tokens.len() => None,
        Item::Function(function) => Some(format!("{function:?}")),
        Item::Declaration(declaration) => Some(format!("{declaration:?}")),
        Item::Empty | Item::Unreadable(_) => None,
    };
    let mut inputs: Vec<Input> =
        std::iter::successors(Input::at(&syntax, 0), |last| Input::at(&syntax, last.end)).collect();
    let reduced = match parsers.grammar.parse(&mut inputs).ok().flatten().map(|node| node.content) {
        Some(ExternalDeclarationData::FunctionDefinition(function)) => Some(format!("{function:?}")),
        Some(ExternalDeclarationData::Declaration(declaration)) => Some(format!("{declaration:?}")),
        _ => None,
    };
    // The next case is built in what this one leaves.
    parsers.salvage(&mut parsed);
    parsers.finish();
    [descended, reduced]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn everyday_code_gets_the_grammars_tree(text in declaration()) {
        let [descent, grammar] = trees(&text);
        prop_assert!(descent.is_some());
        prop_assert_eq!(descent, grammar);
    }

    #[test]
    fn damaged_code_gets_the_grammars_verdict(body in statement(), at: Index, stray in one_of(STRAYS)) {
        let tokens: Vec<&str> = body.split_whitespace().collect();
        let (before, after) = tokens.split_at(at.index(tokens.len()));
        for parts in [[before, &[stray], after], [before, &[stray], &after[1..]], [before, &[], &after[1..]]] {
            let damaged = parts.concat().join(" ");
            let [descent, grammar] = trees(&in_main(&damaged));
            prop_assert_eq!(descent, grammar, "{}", damaged);
        }
    }
}
