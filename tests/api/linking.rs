//! Properties of linking as a whole.

use glslink::diagnostics::Code;
use glslink::linker::{Interface, LinkOptions, Resources};
use glslink::nir::lower::Form;
use glslink::nir::{Alu, Mode, Modes, Op, Precision, Shader};
use glslink::st::{Context, IrDriver, Key, LowerIo, Options, Variants};
use glslink::target::Limit;
use glslink::{Outcome, Preamble, Source, Stage, Status, Target};
use pretty_assertions::assert_eq;

use crate::support::glslink;

type Job = fn(&[&glslink::CompiledShader], &Target, &LinkOptions) -> Outcome;

fn run(job: Job, target: &Target, options: &LinkOptions, [vertex, fragment]: [&str; 2]) -> Outcome {
    let compile = |stage, text: &str| glslink::compile(stage, &Source::new("test", text), target, &Preamble::default());
    job(&[&compile(Stage::Vertex, vertex), &compile(Stage::Fragment, fragment)], target, options)
}

const ARRAYS: [&str; 2] = [
    "#version 330\nin vec4 color[2]; out vec4 v; void main() { gl_Position = color[0]; v = color[1]; }",
    "#version 330\nin vec4 v; out vec4 color[2]; void main() { color[0] = v; color[1] = v.wzyx; }",
];

#[test]
fn resources_are_listed_before_io_variables_go() {
    let target = Target::named("core").unwrap();
    let link = |lower_io| {
        let mut options = LinkOptions::default();
        options.lower_io = lower_io;
        run(glslink::link, &target, &options, ARRAYS).program.unwrap()
    };
    assert_eq!(link(false).resources, link(true).resources);
    for program in [link(false), link(true)] {
        assert_eq!(program.resources[Interface::ProgramInput][0].name, "color[0]");
        assert_eq!(program.resources[Interface::ProgramOutput][0].name, "color[0]");
        for stage in Variants::of(&program, IrDriver::new(Options::default())).unwrap().stages() {
            let (shader, is_io) = (stage.ir(), |mode| matches!(mode, Mode::Input | Mode::Output));
            assert!(!shader.variables.iter().any(|(_, variable)| is_io(variable.mode)));
            assert!(!shader.main().body().iter().any(|&value| shader.main().deref_mode(value).is_some_and(is_io)));
            assert!(shader.main().body().iter().any(|&value| matches!(shader.main().op(value), Op::StoreOutput(..))));
        }
    }
}

/// It has something for each form to remove: indexed and aggregate IO, vectors, an indexed local, and a vector phi.
const UNFORMED: [&str; 2] = [
    "#version 450\nstruct S { vec2 a, b; }; in vec4 p[2]; uniform int i; out vec4 v[3]; out S s;\n\
     void main() { gl_Position = p[i]; v[i] = p[0]; s = S(p[1].xy, p[1].zw); gl_CullDistance[0] = p[0].x; }",
    "#version 450\nstruct S { vec2 a, b; }; in vec4 v[3]; in S s; uniform int i; out vec4 o[2];\n\
     void main() { vec4 t[2] = vec4[](v[i], sin(s.a.xyxy)); vec4 sum = t[i];\n\
     for (int n = 0; n < i; n++) { t[n] += s.b.xyxy; sum *= t[0]; } o[i] = sum; }",
];

/// Links with `linker_form`, and finalizes for a driver that wants `form`.
fn formed(lower_io: LowerIo, linker_form: Form, form: Form) -> (Resources, Vec<Shader>) {
    let mut link_options = LinkOptions::default();
    link_options.lower_io = lower_io == LowerIo::Linker;
    link_options.form = linker_form;
    let program = run(glslink::link, &Target::named("core").unwrap(), &link_options, UNFORMED).program.unwrap();
    let mut options = Options::default();
    options.lower_io = lower_io;
    options.form = form;
    let variant = Variants::of(&program, IrDriver::new(options)).unwrap().get(&Key::default()).unwrap();
    (program.resources, variant.stages().iter().map(|(stage, ())| stage.ir().clone()).collect())
}

/// Whether code has what one form promises.
fn has_form(shader: &Shader, form: Form) -> bool {
    let main = shader.main();
    let mut since_marker = Vec::new();
    main.body().iter().all(|&value| {
        let op = main.op(value);
        if op.is_marker() {
            since_marker.clear();
        }
        since_marker.push(value);
        let is_near = |operand| main.deref_mode(operand).is_none() || since_marker.contains(&operand);
        match (form, op) {
            (Form::DIRECT_IO, Op::LoadInput(io) | Op::StoreOutput(_, io)) => io.slots == 1,
            (Form::SCALAR_IO, Op::LoadInput(_)) | (Form::SCALAR_PHIS, Op::Phi) => main.ty(value).lanes == 1,
            (Form::SCALAR_IO, Op::StoreOutput(mask, _)) => mask == 1,
            (Form::DIRECT_LOCALS, Op::DerefArray(_)) => main.constant(main.operand(value, 1)).is_some(),
            (Form::LOCAL_DEREFS, _) => main.operands(value).iter().copied().all(is_near),
            (Form::REGISTERS, _) => !matches!(op, Op::Phi | Op::DerefLocal(..)),
            _ => true,
        }
    })
}

#[test]
fn each_form_is_given_wherever_io_is_lowered() {
    let (resources, plain) = formed(LowerIo::Finalize, Form::empty(), Form::empty());
    for form in Form::all() {
        assert!(!plain.iter().all(|shader| has_form(shader, form)), "the program does not test {form:?}");
        // The last is a linker that was not told of the form.
        let settings = [
            (LowerIo::Finalize, form),
            (LowerIo::Driver, form),
            (LowerIo::Linker, form),
            (LowerIo::Linker, Form::empty()),
        ];
        for (lower_io, linker_form) in settings {
            let (listed, stages) = formed(lower_io, linker_form, form);
            assert_eq!(listed, resources, "{form:?} under {lower_io:?}");
            for shader in stages {
                assert!(has_form(&shader, form), "{form:?} under {lower_io:?}\n{shader}");
            }
        }
    }
}

#[test]
fn a_context_gives_its_form_to_the_linker_and_relinks_a_binary_of_another_form() {
    let context = |form| {
        let mut gl = Context::new(Target::named("core").unwrap());
        gl.set_lower_io(true);
        gl.set_form(form);
        gl
    };
    let has_io_array = |gl: &Context, program| {
        let shader = &gl.executable(program).unwrap().linked().stages[0].shader;
        shader.variables.iter().any(|(_, it)| Modes::IO.has(it.mode) && shader.types.as_array(it.ty).is_some())
    };
    let mut plain = context(Form::empty());
    let program = plain.create_shader_program(Stage::Fragment, UNFORMED[1]).unwrap();
    assert!(has_io_array(&plain, program));

    let mut direct = context(Form::DIRECT_IO);
    let loaded = direct.create_program();
    direct.load_program_binary(loaded, &plain.program_binary(program).unwrap()).unwrap();
    assert!(!has_io_array(&direct, loaded));
}

#[test]
fn code_that_moves_between_stages_keeps_its_precision() {
    // The sine moves forward, and the sum moves back.
    let text = "shader vertex
        properties (INLINED|NO_COPIES|IO_PLACED)
        uniform float @angle
        input vec2 @position (at=(slot=Generic(0)))
        output vec3 @v (at=(slot=Generic(0)))
        function @main()
          %0 = deref_var @angle
          %1: f32 = load %0
          %2: f32 = fsin %1
          %3 = deref_var @position
          %4: f32x2 = load %3
          %x: f32 = swizzle(x) %4
          %y: f32 = swizzle(y) %4
          %5: f32x3 = vector %x, %y, %2
          %6 = deref_var @v
          store(7) %6, %5
        shader fragment
        properties (INLINED|NO_COPIES|IO_PLACED)
        input vec3 @v (at=(slot=Generic(0)))
        output float @o (at=(slot=Generic(0)))
        function @main()
          %0 = deref_var @v
          %1: f32x3 = load %0
          %x: f32 = swizzle(x) %1
          %y: f32 = swizzle(y) %1
          %z: f32 = swizzle(z) %1
          %2: f32 = fadd %x, %y
          %3: f32 = fpow %2, %z
          %4 = deref_var @o
          store(1) %4, %3";
    let find = |shader: &Shader, alu| {
        let main = shader.main();
        main.body().iter().copied().find(|&value| main.op(value) == Op::Alu(alu)).unwrap_or_else(|| panic!("{shader}"))
    };
    let mut stages = glslink::nir::parse_stages(text).unwrap();
    let sine = find(&stages[0], Alu::FSin);
    stages[0].functions[0].set_precision(sine, Some(Precision::Low));
    let sum = find(&stages[1], Alu::FAdd);
    stages[1].functions[0].set_precision(sum, Some(Precision::Medium));

    glslink::passes::find("opt_varyings").unwrap().run(&mut stages).unwrap();
    let [vertex, fragment] = &stages[..] else { panic!("two stages") };
    assert_eq!(fragment.main().precision(find(fragment, Alu::FSin)), Some(Precision::Low));
    assert_eq!(vertex.main().precision(find(vertex, Alu::FAdd)), Some(Precision::Medium));
    let inputs: Vec<_> = fragment.variables.of_mode(Mode::Input).map(|(_, it)| it.qualifiers.precision).collect();
    assert_eq!(inputs, [Some(Precision::Medium)]);
}

/// Each limit passes from too small for what is active, through too small only for what is declared, to ample.
#[test]
fn check_and_link_agree_at_every_limit() {
    let shaders = [
        "#version 430\nin vec4 a, b, dead; uniform mat4 m, idle; out vec2 u, v, w, x;\n\
         void main() { gl_Position = m * a; u = sin(a.xy); v = cos(b.xy); w = exp(b.zw); x = (idle * dead).xy; }",
        "#version 430\nin vec2 u, v, w, x; uniform sampler2D s, t, unread; uniform vec4 k[3]; out vec4 o;\n\
         void main() { vec4 lost = texture(unread, x); o = texture(s, u) * texture(t, v) * k[1] + sin(w.xyxy); }",
    ];
    use Limit::*;
    for limit in [
        VertexAttribs,
        VertexUniformComponents,
        FragmentUniformComponents,
        FragmentInputComponents,
        TextureImageUnits,
        UniformLocations,
    ] {
        let statuses = (0..=32).map(|value| {
            let mut target = Target::named("core").unwrap();
            target.set_limit(limit, value);
            let [checked, linked] = [glslink::check, glslink::link].map(|job| {
                let outcome = run(job, &target, &LinkOptions::default(), shaders);
                (outcome.status, outcome.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>())
            });
            assert_eq!(checked, linked, "{limit:?} = {value}");
            linked.0
        });
        let statuses: Vec<_> = statuses.collect();
        assert_eq!((statuses[0], statuses[32]), (Status::LinkError, Status::Ok), "{limit:?}");
    }
}

#[test]
fn check_and_link_agree_on_every_example() {
    let has_example =
        |code: &Code| code.is_from_linking() && !matches!(code.name(), "internal-error" | "inexpressible");
    for code in Code::all().filter(has_example) {
        let [checked, linked] = ["check", "link"].map(|command| {
            glslink(&[("a.shader_test", code.example())], &[command, "--format", "json", "a.shader_test"])
                .json()
                .remove(0)
        });
        assert_eq!(checked["diagnostics"], linked["diagnostics"], "{code}");
    }
}

#[test]
fn separable_programs_agree_on_slots_whatever_the_order_of_declaration() {
    let (target, mut options) = (Target::named("core").unwrap(), LinkOptions::default());
    options.separable = true;
    let slots = |stage, mode, text: &str| {
        let shader = glslink::compile(stage, &Source::new("test", text), &target, &Preamble::default());
        let program = glslink::link(&[&shader], &target, &options).program.unwrap();
        let ports =
            program.stages[0].shader.variables.of_mode(mode).map(|(_, it)| (it.name.clone(), it.placement.slot));
        ports.collect::<std::collections::BTreeMap<_, _>>()
    };
    let vertex = "#version 430\nout vec2 b[2], unused; layout(location = 1) out vec4 c; out vec3 a;\n\
                  void main() { a = vec3(1); b[0] = b[1] = vec2(2); c = vec4(3); }";
    let fragment = "#version 430\nin vec3 a; in vec2 unused, b[2]; layout(location = 1) in vec4 c; out vec4 o;\n\
                    void main() { o = c + vec4(a, b[0] + b[1]); }";
    assert_eq!(slots(Stage::Vertex, Mode::Output, vertex), slots(Stage::Fragment, Mode::Input, fragment));
}
