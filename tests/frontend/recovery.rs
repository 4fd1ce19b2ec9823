//! Seeded damage never panics the front end.

use glslink::{Preamble, Source, Stage, Target};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const SHADER: &str = "
uniform sampler2D map ; \n struct S { vec3 c ; float r [ 2 ] ; } ; \n const float k [ ] = { 1.0 , 2.0 } , m = 3.0 ; \n
layout ( std140 ) uniform B { S s ; } b ; \n out vec4 o ; \n float f ( in S s , out float y ) ; \n
float g ( float x ) { \n if ( x > 0.0 ) { return x ; } else if ( x < m ) return - x ; \n return k [ 1 ] ; \n } \n
void main ( ) { \n float y , z [ 2 ] = float [ ] ( 1.0 , 2.0 ) ; \n for ( int i = 0 ; i < z . length ( ) ; i ++ ) { \n
switch ( i ) { case 0 : y = g ( z [ i ] ) ; continue ; default : break ; } \n } \n
do { y += b . s . r [ 0 ] > 1.0 && y < 2.0 ? 1 : 2.0 ; } while ( y < 9.0 ) ; \n o = texture ( map , vec2 ( y ) ) . wzyx ; \n }";

const STRAYS: &str =
    "( ) [ ] { } , ; : ? . = + ++ x S 1 $ vec2 const layout struct if else while case return void \n#bad\n";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damage_gives_located_errors_or_a_program(
        edits in prop::collection::vec((any::<Index>(), 0..3usize, select(STRAYS.split(' ').collect::<Vec<_>>())), 1..4),
    ) {
        let mut words: Vec<&str> = SHADER.split(' ').collect();
        for (at, removed, stray) in edits {
            let at = at.index(words.len());
            words.splice(at..words.len().min(at + removed), (removed != 1).then_some(stray));
        }
        let source = Source::new("damaged", format!("#version 450\n{}", words.join(" ")));
        let target = Target::named("core").unwrap();
        let (shader, _) = glslink::analyze(Stage::Fragment, &source, &target, &Preamble::default());
        prop_assert_eq!(shader.is_ok(), !shader.diagnostics().iter().any(|found| found.is_error()));
        prop_assert!(shader.diagnostics().iter().all(|found| found.location.is_some()));
        // A debug build validates the IR of whatever was accepted.
        glslink::link(&[&shader], &target, &Default::default());
    }
}
