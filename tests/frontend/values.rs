//! Expressions and programs give the values in the tables.
//!
//! Each case becomes a vertex shader that stores its rows' values in a buffer, in order. It is linked and interpreted
//! twice: as it is written, so that it folds, and with a uniform in place of each literal of its rows, so that it
//! cannot. A row's type must be exactly that of its expected value. A row that expects `void` is only carried out.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use glslink::linker::{LinkOptions, LinkedProgram};
use glslink::nir::interpret::{Component, Effects, World, interpret};
use glslink::nir::{Constant, Op, Scalar, ValueType};
use glslink::st::Key;
use glslink::target::Api;
use glslink::{Preamble, Source, Stage, Target, glsl};
use regex_lite::{Captures, Regex};

use crate::assert_no_faults;
use crate::numbers::{Expected, Number};
use crate::table::{self, Case};

const HEADER: &str = "#version 460 compatibility
#extension GL_AMD_shader_trinary_minmax : require
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_gpu_shader4 : require
#define INF uintBitsToFloat(0x7f800000u)
#define NAN uintBitsToFloat(0x7fc00000u)
#define INF_D packDouble2x32(uvec2(0u, 0x7ff00000u))
#define NAN_D packDouble2x32(uvec2(0u, 0x7ff80000u))
";

static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(\d\w*(\.\w+)?|true|false|(INF|NAN)(_D)?)\b").unwrap());

/// How the expressions of a case get their operands.
#[derive(Clone, Copy, Debug)]
enum Operands {
    /// Literals, in the initialisers of global constants, which the front end has to fold.
    Constant,
    /// Literals, in `main`.
    Literal,
    Uniform,
    /// Uniforms, and the shader goes through the GLSL back end for this version.
    Translated(&'static str),
}

#[test]
fn built_in_functions_fold() {
    check_table(include_str!("tables/functions.txt"), Operands::Constant);
}

#[test]
fn built_in_functions_run() {
    check_table(include_str!("tables/functions.txt"), Operands::Uniform);
}

#[test]
fn operators_and_constructors_fold() {
    check_table(include_str!("tables/operators.txt"), Operands::Constant);
}

#[test]
fn operators_and_constructors_run() {
    check_table(include_str!("tables/operators.txt"), Operands::Uniform);
}

#[test]
fn built_in_functions_have_their_effects() {
    check_table(include_str!("tables/effects.txt"), Operands::Literal);
    check_table(include_str!("tables/effects.txt"), Operands::Uniform);
}

#[test]
fn programs_give_their_results() {
    check_table(include_str!("tables/programs.txt"), Operands::Literal);
    check_table(include_str!("tables/programs.txt"), Operands::Uniform);
}

/// 3.30 lacks most of the functions on bits, so there the back end spells them out.
#[test]
fn emitted_glsl_gives_the_same_values() {
    for version in ["330 compatibility", "460 compatibility"] {
        check_table(include_str!("tables/functions.txt"), Operands::Translated(version));
        check_table(include_str!("tables/operators.txt"), Operands::Translated(version));
        check_table(include_str!("tables/programs.txt"), Operands::Translated(version));
    }
}

fn check_table(table: &str, operands: Operands) {
    let faults: Vec<_> = table::cases(table).iter().flat_map(|case| check_case(case, operands)).collect();
    assert_no_faults(&faults);
}

fn check_case(case: &Case<'_>, operands: Operands) -> Vec<String> {
    let mut shader = TestShader::default();
    let mut results = Vec::new();
    for row in &case.rows {
        if row.expected == "void" {
            shader.add_statement(row.expression, operands);
        } else {
            let expected = Expected::parse(row.expected);
            shader.add_result(row.expression, &expected, operands);
            results.push((row, expected));
        }
    }
    let effects = match shader.run(&case.declarations, operands) {
        Ok(effects) => effects,
        Err(why) => return vec![format!("{} ({operands:?}): {why}", case.name)],
    };

    let mut stored = (0..).map(|index| effects.memory.get(&("Results".into(), index)).copied());
    let mut faults = Vec::new();
    for (row, Expected { components, .. }) in results {
        let pairs: Vec<(Number, Option<u64>)> = components.into_iter().zip(&mut stored).collect();
        if !pairs.iter().all(|&(expected, bits)| bits.is_some_and(|bits| expected.is(bits))) {
            let show = |&(expected, bits): &(Number, Option<u64>)| {
                bits.map_or("undefined".into(), |bits| Number { bits, ..expected }.to_string())
            };
            let actual = pairs.iter().map(show).collect::<Vec<_>>().join(", ");
            faults
                .push(format!("{} ({operands:?}): {} gives {actual}, not {}", case.name, row.expression, row.expected));
        }
    }
    faults
}

/// The shader that is being written for a case.
#[derive(Default)]
struct TestShader {
    /// The value of `uniform0`, `uniform1` and so on.
    uniforms: Vec<Number>,
    globals: String,
    /// The declarations of the buffer's members.
    results: Vec<String>,
    /// The functions that check types.
    prototypes: BTreeSet<String>,
    definitions: BTreeSet<String>,
    main: String,
}

impl TestShader {
    fn add_statement(&mut self, expression: &str, operands: Operands) {
        let expression = self.with_operands(expression, operands);
        self.main += &format!("{expression};\n");
    }

    fn add_result(&mut self, expression: &str, expected: &Expected<'_>, operands: Operands) {
        let ty = expected.type_name;
        let name = format!("result{}", self.results.len());
        self.results.push(format!("{ty} {name};"));

        let mut expression = self.with_operands(expression, operands);
        if let Operands::Constant = operands {
            self.globals += &format!("const {ty} constant_{name} = ({expression});\n");
            expression = format!("constant_{name}");
        }

        // An assignment would convert a wrong type in silence. Here it picks an overload that has no body.
        for other in expected.types_of_its_shape() {
            self.prototypes.insert(format!("{ty} exactly_{ty}({other} value);\n"));
        }
        self.definitions.insert(format!("{ty} exactly_{ty}({ty} value) {{ return value; }}\n"));
        self.main += &format!("{name} = exactly_{ty}(({expression}));\n");
    }

    fn with_operands(&mut self, expression: &str, operands: Operands) -> String {
        let (Operands::Uniform | Operands::Translated(_)) = operands else { return expression.into() };
        let replaced = LITERAL.replace_all(expression, |literal: &Captures<'_>| {
            let number = Number::literal(&literal[0]);
            let name = format!("uniform{}", self.uniforms.len());
            self.globals += &format!("uniform {} {name};\n", number.type_name());
            self.uniforms.push(number);
            name
        });
        replaced.into_owned()
    }

    fn text(&self, declarations: &str) -> String {
        let Self { globals, main, .. } = self;
        let results = self.results.join(" ");
        let functions: String = self.prototypes.iter().chain(&self.definitions).map(String::as_str).collect();
        format!("{HEADER}{declarations}buffer Results {{ {results} }};\n{globals}{functions}void main() {{\n{main}}}\n")
    }

    fn run(&self, declarations: &str, operands: Operands) -> Result<Effects, String> {
        let mut program = link(&self.text(declarations))?;
        if let Operands::Translated(version) = operands {
            let options = glsl::Options::new(version.parse()?);
            let translation =
                glsl::translate(&program, &Key::default(), &options).map_err(|error| error.to_string())?;
            program = link(&translation.shaders[0].text)?;
        }
        interpret(&program.stages[0].shader, self).map_err(|stopped| stopped.to_string())
    }
}

fn link(text: &str) -> Result<LinkedProgram, String> {
    let target = Target::generous(Api::Compatibility);
    let shader = glslink::compile(Stage::Vertex, &Source::new("case", text), &target, &Preamble::default());
    let outcome = glslink::link(&[&shader], &target, &LinkOptions::default());
    let log: String = outcome.diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect();
    outcome.program.ok_or(log + text)
}

impl World for TestShader {
    /// The only input is `gl_Vertex`, which is (1, 10, 100, 1000).
    fn input(&self, at: Component, _: Scalar, _: bool) -> Option<u32> {
        Some(10f32.powi(at.component.into()).to_bits())
    }

    /// The built-in matrix holds 0 to 15, by columns.
    fn memory(&self, place: &str, index: u32, _: Scalar) -> u64 {
        match place.strip_prefix("uniform") {
            Some(number) => self.uniforms[number.parse::<usize>().unwrap()].bits,
            None if place == "gl_ModelViewProjectionMatrix" => (index as f32).to_bits().into(),
            None => panic!("a case reads `{place}` before it writes it"),
        }
    }

    fn external(&self, op: Op, _: &str, _: &[Constant], _: ValueType) -> Constant {
        panic!("{op:?} has no value; its case belongs in the table of instructions")
    }
}
