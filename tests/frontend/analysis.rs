//! What an editor learns of a shader, and the precision that reaches the IR.

use std::sync::Arc;

use glslink::analysis::{Analysis, Declaration, DeclarationKind};
use glslink::diagnostics::Location;
use glslink::nir::{Alu, Op, Precision};
use glslink::{Header, Includer, Preamble, Source, Stage, Target};
use pretty_assertions::assert_eq;

const HEADER: &str = "\
struct Light { mediump vec3 colour; };
uniform Light light;
#define TINTED(c) (c * light.colour)
";

struct OneHeader;

impl Includer for OneHeader {
    fn include(&self, path: &str, _: &Source) -> Result<Header, String> {
        Ok(Header::new(&Source::new(path, HEADER)))
    }
}

struct Analyzed {
    text: &'static str,
    analysis: Analysis,
}

fn show(location: &Location) -> String {
    format!("{}:{}:{}", location.source().name(), location.line(), location.column())
}

impl Analyzed {
    fn new(text: &'static str, compiles: bool) -> Self {
        let mut preamble = Preamble::default();
        preamble.includer = Some(Arc::new(OneHeader));
        let source = Source::new("main", text);
        let target = glslink::implied_target(&source, &preamble);
        let (shader, analysis) = glslink::analyze(Stage::Fragment, &source, &target, &preamble);
        assert_eq!(shader.is_ok(), compiles, "{:?}", shader.diagnostics());
        Self { text, analysis }
    }

    /// What the name at the start of the last `needle` means.
    fn index(&self, needle: &str) -> usize {
        self.analysis.declaration_at("main", self.text.rfind(needle).unwrap()).unwrap()
    }

    fn declaration(&self, needle: &str) -> &Declaration {
        &self.analysis.declarations[self.index(needle)]
    }

    fn declared_at(&self, needle: &str) -> Option<String> {
        self.declaration(needle).location.as_ref().map(show)
    }

    fn references(&self, declaration: usize) -> Vec<String> {
        let own = self.analysis.references.iter().filter(|it| it.declaration == declaration);
        own.map(|it| {
            show(&it.location) + &it.expansion.as_ref().map_or(String::new(), |at| format!(" by {}", show(at)))
        })
        .collect()
    }

    /// The type and precision of the smallest expression at the start of the last `needle`.
    fn expression(&self, needle: &str) -> (&str, Option<Precision>) {
        let expression = self.analysis.expression_at("main", self.text.rfind(needle).unwrap()).unwrap();
        (&expression.type_name, expression.precision)
    }
}

#[test]
fn a_name_leads_to_the_declaration_that_is_in_scope() {
    let shader = Analyzed::new(
        "#version 330
uniform Settings { float gain; };
float level(int n);
float level(float gain) { { float gain = 2.0; return gain + 1.0; } }
float level(int n) { return float(n); }
void main() { gl_FragDepth = level(1) * level(gain) * sqrt(2.0); }",
        true,
    );
    assert_eq!(shader.declared_at("gain + 1.0").unwrap(), "main:4:35");
    assert_eq!(shader.declaration("gain) {").kind, DeclarationKind::Parameter);
    assert_eq!(shader.declared_at("gain) *").unwrap(), "main:2:26");
    assert_eq!(shader.declaration("gain) *").kind, DeclarationKind::Member);
    assert_eq!(shader.declared_at("level(gain").unwrap(), "main:4:7");
    assert_eq!(shader.declared_at("level(1").unwrap(), "main:5:7");
    assert_eq!(shader.references(shader.index("level(1")), ["main:3:7", "main:6:30"]);
    assert_eq!(shader.declared_at("sqrt"), None);
    assert_eq!(shader.declaration("gl_FragDepth").type_name.as_deref(), Some("float"));
}

#[test]
fn references_go_through_macros_and_includes() {
    let shader = Analyzed::new(
        "#version 330
#include \"light.glsl\"
#ifdef TINTED
out vec3 result;
#endif
void main() { result = TINTED(result) + light.colour; }",
        true,
    );
    assert_eq!(shader.declared_at("colour").unwrap(), "light.glsl:1:29");
    assert_eq!(shader.references(shader.index("colour")), ["light.glsl:3:30 by main:6:24", "main:6:47"]);
    assert_eq!(shader.declared_at("TINTED").unwrap(), "light.glsl:3:9");
    assert_eq!(shader.references(shader.index("TINTED")), ["main:3:8", "main:6:24"]);
    assert_eq!(shader.references(shader.index("result")), ["main:6:15", "main:6:31"]);
    assert_eq!(shader.expression("TINTED").0, "vec3");
}

#[test]
fn errors_leave_the_rest_known() {
    let shader = Analyzed::new(
        "#version 330
uniform vec5 faulty;
struct S { mat2 m; } s;
void main() {
    vec2 half_typed = s.m[0].;
    unknown(half_typed.x, faulty);
    gl_FragDepth = (half_typed.y",
        false,
    );
    assert_eq!(shader.expression("[0]").0, "vec2");
    assert_eq!(shader.references(shader.index("half_typed")), ["main:6:13", "main:7:21"]);
    assert_eq!(shader.declared_at("faulty").unwrap(), "main:2:14");
    assert_eq!(shader.declaration("faulty").type_name, None);
}

#[test]
fn expressions_have_the_precision_that_glsl_es_gives_them() {
    let shader = Analyzed::new(
        "#version 310 es
precision mediump float;
uniform lowp sampler2D map;
uniform struct { highp int n; } s;
in highp vec2 uv;
in float m;
lowp float dim(highp float x) { return x; }
void main() {
    m * 2.0; m / uv.x; texture(map, uv); textureSize(map, 0); dim(uv.y); 1 << s.n; vec2(m, 1); bitCount(s.n);
    m < 1.0; gl_PointCoord; m > 0.0 ? m : uv.y;
}",
        true,
    );
    let [low, medium, high] = [Precision::Low, Precision::Medium, Precision::High].map(Some);
    assert_eq!(shader.expression("2.0"), ("float", None));
    assert_eq!(shader.expression("* 2.0"), ("float", medium));
    assert_eq!(shader.expression("/ uv"), ("float", high));
    assert_eq!(shader.expression("texture("), ("vec4", low));
    assert_eq!(shader.expression("textureSize"), ("ivec2", high));
    assert_eq!(shader.expression("dim("), ("float", low));
    assert_eq!(shader.expression("<<"), ("int", None));
    assert_eq!(shader.expression("vec2("), ("vec2", medium));
    assert_eq!(shader.expression("bitCount"), ("int", low));
    assert_eq!(shader.expression("< 1.0"), ("bool", None));
    assert_eq!(shader.expression("gl_PointCoord"), ("vec2", medium));
    assert_eq!(shader.expression("? m"), ("float", high));
    assert_eq!(shader.declaration("m : ").precision, medium);
}

#[test]
fn precision_reaches_the_linked_ir() {
    let target = Target::named("es").unwrap();
    let compile = |stage, text| glslink::compile(stage, &Source::new("a", text), &target, &Preamble::default());
    let vertex = compile(Stage::Vertex, "#version 300 es\nvoid main() { gl_Position = vec4(0); }");
    let fragment = compile(
        Stage::Fragment,
        "#version 300 es
        precision mediump float;
        uniform lowp float a; uniform float b; uniform highp float c; out vec4 colour;
        float halved(float x) { return cos(x); }
        void main() { colour = vec4(sin(a), halved(a), b / c, 1); }",
    );
    let program = glslink::link(&[&vertex, &fragment], &target, &Default::default()).program.unwrap();
    let main = program.stages[1].shader.main();
    let precision_of = |alu| main.precision(*main.body().iter().find(|&&it| main.op(it) == Op::Alu(alu)).unwrap());
    assert_eq!(precision_of(Alu::FSin), Some(Precision::Low));
    assert_eq!(precision_of(Alu::FCos), Some(Precision::Medium));
    assert_eq!(precision_of(Alu::FDiv), Some(Precision::High));
}
