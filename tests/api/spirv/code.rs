//! The code is small, and within SPIR-V's limits.

use ::spirv::{GlslStd450Op as Glsl, Op};
use glslink::Stage;
use glslink::spirv::Options;
use glslink::st::{Error, Key};

use super::{fragment, separable, variant};
use crate::support::glslink;

#[test]
fn products_of_matrices_are_whole() {
    let code =
        fragment("uniform mat4 a, b[9]; uniform int i; in vec3 p; void main() { color = a * b[i] * vec4(p, 1) * a; }");
    let products = [Op::MatrixTimesMatrix, Op::MatrixTimesVector, Op::VectorTimesMatrix].map(|op| code.count(op));
    assert_eq!(products, [1, 1, 1]);
    assert_eq!([Op::FAdd, Op::Dot, Op::IMul].map(|op| code.count(op)), [0; 3]);
}

#[test]
fn built_in_functions_are_whole() {
    for (expression, function) in [
        ("normalize(p)", Glsl::Normalize),
        ("cross(p, q)", Glsl::Cross),
        ("vec3(length(p))", Glsl::Length),
        ("vec3(distance(p, q))", Glsl::Distance),
        ("clamp(p, -1.0, 2.0)", Glsl::FClamp),
        ("step(p, q)", Glsl::Step),
    ] {
        let code = fragment(&format!("in vec3 p, q; void main() {{ color = vec4({expression}, 1); }}"));
        assert_eq!((code.calls(function), code.count(Op::ExtInst)), (1, 1), "{expression}");
    }
}

#[test]
fn a_clamp_needs_bounds_that_are_known_to_be_in_order() {
    for expression in ["min(max(p, 2.0), 1.0)", "min(max(p, q), 1.0)"] {
        let code = fragment(&format!("in vec4 p, q; void main() {{ color = {expression}; }}"));
        assert_eq!(code.calls(Glsl::FClamp), 0, "{expression}");
    }
}

#[test]
fn precise_arithmetic_keeps_its_steps() {
    let code = fragment("uniform mat4 m; in vec4 p; void main() { precise vec4 v = normalize(m * p); color = v; }");
    assert_eq!((code.count(Op::MatrixTimesVector), code.calls(Glsl::Normalize), code.count(Op::FAdd)), (0, 0, 3));
}

#[test]
fn lanes_move_in_one_instruction() {
    let code = fragment("in vec4 p, q; void main() { color = p; color.yw = q.xz; }");
    assert_eq!([Op::VectorShuffle, Op::CompositeExtract, Op::CompositeConstruct].map(|op| code.count(op)), [1, 0, 0]);
}

#[test]
fn a_loop_is_unrolled_only_if_that_helps() {
    let loops = |declarations: &str, term: &str| {
        let body = format!("for (int i = 0; i < 8; i++) color += sin({term} * color) * cos(color);");
        fragment(&format!("{declarations} void main() {{ color = gl_FragCoord; {body} }}")).count(Op::LoopMerge)
    };
    assert_eq!(loops("", "float(i)"), 1);
    assert_eq!(loops("uniform float u[8];", "u[i]"), 1);
    assert_eq!(loops("uniform B { float b[20]; };", "b[i]"), 1);
    assert_eq!(loops("const float c[8] = float[](1, 2, 3, 4, 5, 6, 7, 9);", "c[i]"), 1);
    // It leaves elements inactive, chooses a sampler or a slot, or decides a branch.
    assert_eq!(loops("uniform float u[20];", "u[i]"), 0);
    assert_eq!(loops("uniform sampler2D s[8];", "texture(s[i], color.xy)"), 0);
    assert_eq!(loops("in float v[8];", "v[i]"), 0);
    assert_eq!(loops("uniform float u;", "(i > 9 ? u : 2.0)"), 0);
}

#[test]
fn a_local_of_constants_is_a_table_unless_it_changes() {
    let stores = |change: &str| {
        let body = format!("float w[3]; w[0] = 0.25; w[1] = 0.5; w[2] = 2.0; {change} color = vec4(w[i]);");
        fragment(&format!("uniform int i; void main() {{ {body} }}")).count(Op::Store)
    };
    assert_eq!(stores(""), 1);
    assert_eq!(["if (i > 0) w[1] = 3.0;", "w[i / 2] = 0.5;"].map(stores), [5, 5]);
}

#[test]
fn a_switch_is_a_switch() {
    let cases = "case 1: color = texture(s, color.xy); break; case 2: case 5: color = dFdx(color); break;";
    let code = fragment(&format!(
        "uniform int n; uniform sampler2D s; void main() {{ color = gl_FragCoord; switch (n) {{ {cases} }} }}"
    ));
    assert_eq!([Op::Switch, Op::IEqual, Op::BranchConditional, Op::Phi].map(|op| code.count(op)), [1, 0, 0, 1]);
}

#[test]
fn a_long_chain_of_else_if_does_not_nest() {
    for (test, ifs) in [("n == #", 0), ("n < #", 1500)] {
        let link = |k: u32| format!("if ({}) color = texture(s, vec2({k})); else ", test.replace('#', &k.to_string()));
        let chain: String = (0..1500).map(link).collect();
        let code = fragment(&format!("uniform int n; uniform sampler2D s; void main() {{ {chain} color = vec4(0); }}"));
        assert_eq!([Op::Switch, Op::BranchConditional, Op::Phi].map(|op| code.count(op)), [1, ifs, 1]);
    }
}

fn nested(depth: usize) -> String {
    let ifs: String = (0..depth).map(|k| format!("if (n > {k}) {{ color += texture(s, color.xy); ")).collect();
    let declarations = "#version 450\nuniform int n; uniform sampler2D s; out vec4 color;";
    format!("{declarations} void main() {{ color = vec4(0); {ifs} {} }}", "}".repeat(depth))
}

#[test]
fn what_passes_a_limit_is_refused() {
    let refusal = |text: &str| variant(&separable(Stage::Fragment, text), Options::default(), &Key::default()).err();
    assert_eq!(refusal(&nested(1023)), None);
    assert!(matches!(refusal(&nested(1024)), Some(Error::Limit { stage: Stage::Fragment, most: 1023, .. })));

    let members: String = (0..16383).map(|k| format!("float m{k}; ")).collect();
    let wide = format!(
        "#version 450\nstruct S {{ {members} float a[2]; }}; uniform int i; out float color;
        void main() {{ S s; s.a[i] = 1.0; color = s.a[i / 2]; }}"
    );
    assert!(matches!(refusal(&wide), Some(Error::Limit { most: 16383, .. })));
}

#[test]
fn a_refusal_names_the_file_of_its_stage() {
    let files = [("a.vert", "#version 450\nvoid main() { gl_Position = vec4(1); }"), ("a.frag", &nested(1024))];
    let run = glslink(&files, &["link", "a.vert", "a.frag", "--emit=spirv", "--format=short"]);
    assert_eq!(run.status, 1);
    assert!(run.stdout.starts_with("a.frag:1") && run.stdout.contains("1023 levels"), "{}", run.stdout);
}
