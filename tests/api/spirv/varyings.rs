//! A location is one vector, of the same type on both sides.

use ::spirv::{Decoration, Op};
use glslink::Stage;
use glslink::spirv::Options;

use super::{Code, link, modules, stage_with};

/// The name, location and lanes of each variable that has a location.
fn located(code: &Code) -> Vec<(String, u32, u32)> {
    let describe = |(id, location): (u32, &[u32])| {
        let pointer = code.all(Op::Variable).find(|operands| operands[1] == id).unwrap()[0];
        let ty = code.all(Op::TypePointer).find(|operands| operands[0] == pointer).unwrap()[2];
        let lanes = code.all(Op::TypeVector).find(|operands| operands[0] == ty).map_or(1, |operands| operands[2]);
        (code.name(id), location[0], lanes)
    };
    code.decorated(Decoration::Location).into_iter().map(describe).collect()
}

fn pipeline(outputs: &str) -> Vec<Code> {
    let vertex = format!("#version 450\nin vec4 p; {outputs} void main() {{ uv = p.xy; fog = p.w; }}");
    let fragment = "#version 450\nnoperspective in vec2 uv; noperspective in float fog; out vec4 color;
        void main() { color = vec4(uv, fog, 1) * gl_FragCoord; }";
    modules(&link(&[(Stage::Vertex, &vertex), (Stage::Fragment, fragment)]), Options::default())
}

#[test]
fn packed_varyings_are_one_named_vector_that_is_stored_once() {
    let stages = pipeline("out vec2 uv; out float fog;");
    let packed = ("uv_fog".to_owned(), 0, 3);
    assert_eq!((&located(&stages[0])[1], &located(&stages[1])[0]), (&packed, &packed));
    assert_eq!((stages[0].count(Op::Store), stages[0].count(Op::AccessChain)), (1, 0));
    for code in &stages {
        assert!(code.decorated(Decoration::Component).is_empty());
        assert_eq!(code.decorated(Decoration::NoPerspective).len(), 1);
    }
}

#[test]
fn both_sides_split_a_location_of_which_a_part_is_captured() {
    let stages = pipeline("layout(xfb_offset = 0) out vec2 uv; out float fog;");
    assert_eq!(located(&stages[0])[1..], located(&stages[1])[..2]);
    assert_eq!(stages[0].decorated(Decoration::XfbBuffer).len(), 1);
}

#[test]
fn stages_that_do_not_know_each_other_use_four_lanes() {
    let vertex = "#version 450\nlayout(location = 2) out vec3 v; void main() { v = vec3(1); }";
    let fragment = "#version 450\nlayout(location = 2) in vec3 v; out float c; void main() { c = v.x; }";
    for (stage, source) in [(Stage::Vertex, vertex), (Stage::Fragment, fragment)] {
        assert_eq!(located(&stage_with(stage, source, Options::default()))[0], ("v".to_owned(), 2, 4));
    }
}
