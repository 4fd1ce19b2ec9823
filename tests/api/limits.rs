//! Deep and runaway shaders, through the library, on a small stack.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use glslink::linker::LinkOptions;
use glslink::nir::Observer;
use glslink::st::{IrDriver, Options, Variants};
use glslink::{Linting, Preamble, Source, Stage, Target};

fn shader(globals: &str, body: &str) -> Source {
    let head = "#version 430\nuniform float u; uniform int k; out vec4 o;";
    Source::new("deep", format!("{head}\n{globals}\nvoid main() {{ float x = u;\n{body}\no = vec4(x); }}"))
}

/// The code of the first error, after compiling, linking and finalizing with 1 MB of stack.
fn first_error(globals: String, body: String) -> Option<&'static str> {
    let work = move || {
        let target = Target::named("core").unwrap();
        let mut preamble = Preamble::default();
        preamble.lints = Linting::Thorough;
        let shader = glslink::compile(Stage::Fragment, &shader(&globals, &body), &target, &preamble);
        let outcome = glslink::link(&[&shader], &target, &LinkOptions::default());
        outcome.program.inspect(|program| drop(Variants::of(program, IrDriver::new(Options::default())).unwrap()));
        outcome.diagnostics.iter().find(|found| found.is_error()).map(|found| found.code.name())
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn deep_code_below_the_limit_links() {
    // The smaller depths straddle the point at which the front end moves to a stack of its own.
    for depth in [20, 30, 61, 62, 63, 90, 2000] {
        for body in [
            format!("x = u{};", " + x".repeat(depth)),
            format!("x = {}u{};", "sin(".repeat(depth), ")".repeat(depth)),
            format!("x = {}u{};", "float(".repeat(depth), ")".repeat(depth)),
            format!("x = {}u{};", "(u + ".repeat(depth / 2), ")".repeat(depth / 2)),
            format!("x = {}u{};", "k == 1 ? ".repeat(depth), " : x".repeat(depth)),
            format!("int a[1] = int[](0); x = {}0{};", "a[".repeat(depth), "]".repeat(depth)),
            format!("{}x = 1.0;{}", "{".repeat(depth), "}".repeat(depth)),
            format!("{}x = 1.0;", "for (; x < u;) ".repeat(depth.min(200))),
            format!("{}x = 1.0;{}", "switch (k) { default: ".repeat(depth.min(200)), "}".repeat(depth.min(200))),
            lines(depth, |index| format!("if (k == {index}) x = sin(x); else")) + ";",
            format!("x = {} u;", lines(depth, |index| format!("k == {index} ? x :"))),
        ] {
            assert_eq!(first_error(String::new(), body), None);
        }
    }
}

#[test]
fn code_grows_only_as_fast_as_the_shader() {
    const SIZE: usize = 300;
    let table = format!("float[]({}0.0)", lines(SIZE - 1, |n| format!("{n}.5,")));
    let calls = |call: &str| lines(SIZE, |n| call.replace('#', &n.to_string()));
    let pick = format!("float pick(float a[{SIZE}], int i) {{ return a[i]; }}");
    let structure = format!("struct S {{ {} }};", calls("float m#;"));
    for (globals, body) in [
        (pick.clone(), format!("float a[{SIZE}]; a[k] = u; {}", calls("x += pick(a, k + #);"))),
        (format!("float f(int i) {{ float t[] = {table}; return t[i]; }}"), calls("x += f(k + #);")),
        (
            format!("float f(int i) {{ float t[{SIZE}]; {} return t[i]; }}", calls("t[#] = #.5;")),
            calls("x += f(k + #);"),
        ),
        (
            structure + &calls("void f#(inout S s) { s.m# = sin(s.m0); }"),
            format!("S s; s.m0 = u; {}", calls("f#(s); x += s.m#;")),
        ),
        (calls("float v# = 0.0;"), calls("if (k == #) v# = sin(u + #.0); else") + ";" + &calls("x = x * u + v#;")),
    ] {
        let target = Target::named("core").unwrap();
        let compiled = glslink::compile(Stage::Fragment, &shader(&globals, &body), &target, &Preamble::default());
        let mut options = LinkOptions::default();
        let largest = Arc::new(AtomicUsize::new(0));
        let seen = largest.clone();
        options.observer =
            Some(Observer::new(move |_, shader| _ = seen.fetch_max(shader.main().body().len(), Relaxed)));
        assert!(glslink::link(&[&compiled], &target, &options).program.is_some());
        assert!((SIZE..40 * SIZE).contains(&largest.load(Relaxed)), "{largest:?} for {body:.60}");
    }
}

#[test]
fn runaway_input_is_refused() {
    let doubling = |first: &str, next: fn(usize) -> String| first.to_owned() + &lines(40, next);
    for (globals, body) in [
        (String::new(), format!("x = {}u;", "- ".repeat(60_000))),
        (format!("#if {}1\n#endif", "(".repeat(1000)), String::new()),
        ("#define F(a) a".into(), format!("x = {}u{};", "F(".repeat(1000), ")".repeat(1000))),
        (doubling("struct S0 { float a; };\n", |n| format!("struct S{} {{ S{n} a, b; }};", n + 1)), String::new()),
        (format!("float a{};", "[1]".repeat(100)), String::new()),
        (String::new(), "float a[2000000000];".into()),
    ] {
        assert_eq!(first_error(globals, body), Some("too-complex"));
    }
    let calls = doubling("float f0(float a) { return sin(a); }\n", |n| {
        format!("float f{}(float a) {{ return f{n}(f{n}(a)); }}", n + 1)
    });
    assert_eq!(first_error(calls, "x = f40(x);".into()), Some("program-too-large"));
}

#[test]
fn the_lints_follow_a_path_that_depends_on_thousands_of_tests() {
    let returns = lines(3000, |index| format!("if (sin(x + {index}.0) > 0.5) return;"));
    assert_eq!(first_error(String::new(), format!("{returns} x = sqrt(-1.0);")), None);
}
