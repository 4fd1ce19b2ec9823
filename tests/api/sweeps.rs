//! `check --sweep` and `--set`.

use std::collections::BTreeSet;

use glslink::tree::{self, Settings};
use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Folder;
use crate::workspace::Memory;

const SWITCHES: &str = "[options]\nA = [false, true]\nB = [false, true]\nC = [false, true]\n";

fn folder(config: &str, shader: &str) -> Folder {
    Folder::with(&[("glslink.toml", config), ("a.frag", &format!("{shader}\nvoid main() {{}}"))])
}

/// The lines other than the default's.
fn faults(config: &str, shader: &str) -> Vec<String> {
    let mut lines = folder(config, shader).verdicts(&["--sweep"]).split_off(1);
    lines.sort();
    lines.iter().map(|line| line.replace("a.frag ", "").replace("a.frag:", "")).collect()
}

fn settings_checked(config: &str, shader: &str) -> usize {
    let mut workspace = Memory::workspace(&[("glslink.toml", config), ("a.frag", shader)], Settings::default());
    let sweep = tree::sweep(&workspace.in_folder(".".as_ref()).unwrap()[0]).unwrap();
    assert!(sweep.faults.is_empty());
    sweep.settings
}

#[test]
fn a_group_is_reached_through_macros_and_a_pair_of_groups_is_tried() {
    let nested = "#ifdef A\n#define D 2\n#endif\n#if D > 1 && !(defined B || !defined C)\nint x = y;\n#endif";
    assert_eq!(faults(SWITCHES, nested), ["A=true C=true: 5"]);
    assert_eq!(faults(SWITCHES, "#ifdef A\nint x;\n#endif\n#ifdef C\nint x;\n#endif"), ["A=true C=true: 5"]);
}

#[test]
fn one_change_is_reported_where_one_is_enough() {
    let shader = "#if !(defined A && defined B) && !defined C\nconst int n = 1;\n#endif\nint x = n;";
    assert_eq!(faults(SWITCHES, shader), ["C=true: 4"]);
}

#[test]
fn a_failure_hides_no_other() {
    let shader = "#ifdef A\n#include \"gone\"\n#endif\n#ifdef B\nvoid f();\nvoid g() { f(); }\n#ifdef C\nint x = y;\n#endif\n#endif";
    assert_eq!(faults(SWITCHES, shader), ["A=true: 2", "B=true C=true: 8"]);
    let in_default = "#ifndef A\n#include \"gone\"\n#endif\n#ifdef B\nint x = y;\n#endif";
    assert_eq!(faults(SWITCHES, in_default), ["A=true B=true: 5"]);
}

#[test]
fn an_impossible_setting_is_never_made() {
    let config = format!("impossible = [{{ A = true, B = false }}, {{ C = true }}]\n{SWITCHES}");
    assert_eq!(faults(&config, "#ifdef A\nint x = y;\n#endif\n#ifdef C\n?\n#endif"), ["A=true B=true: 2"]);
    assert!(folder(&config, "").run(&["check", "--set", "A"]).stderr.contains("impossible"));
}

#[test]
fn each_number_is_tried_only_where_the_number_matters() {
    let config = format!("options.N = {:?}", Vec::from_iter(1..=50));
    assert_eq!(settings_checked(&config, "void main() { const int n = N; gl_FragDepth = float(n); }"), 1);
    for shader in [
        "uniform float a[N == 37 ? 0 : 1];",
        "#define M (N - 37)\n#define ABS (M * M)\nconst int one = 1, size = ABS; uniform float a[size];",
        "#define ARRAY(size) uniform float a[size];\nARRAY(N == 37 ? 0 : 1)",
        "#version 330\nvoid f(int i) { switch (i) { case 37: case N: break; } }",
        "#version 440\nlayout(location = N == 37 ? -1 : 0) out vec4 c;",
        "#if 1 / (N - 37)\n#endif",
    ] {
        let found = faults(&config, shader);
        assert!(found.len() == 1 && found[0].starts_with("N=37: "), "{shader}: {found:?}");
    }
    assert_eq!(faults("options.N = [1, 2, 2.5, 'n', 'm']", "int x = N;"), ["N=2.5: 1", "N=m: 1", "N=n: 1"]);
}

#[test]
fn a_hundred_switches_take_few_settings() {
    let config: String = (0..100).map(|n| format!("options.S{n} = [false, true]\n")).collect();
    let shader: String = (0..100).map(|n| format!("#ifdef S{n}\nint s{n};\n#endif\n")).collect();
    assert!((6..25).contains(&settings_checked(&config, &(shader + "void main() {}"))));
}

#[test]
fn the_report_gives_the_flags_that_repeat_a_fault_and_what_was_not_reached() {
    let folder = folder("options.Q = [1, 'a + b']\noptions.A = [false, true]", "#ifdef A\nint x = Q;\n#elif 0\n#endif");
    let said = folder.run(&["check", "--sweep"]).stdout;
    for words in [
        "named `a` (with --set A=true --set 'Q=a + b')",
        "  a.frag:3\n",
        "reach 1 of 2 #if groups",
        "1 program: 0 ok, 1 failed",
    ] {
        assert!(said.contains(words), "{words}: {said}");
    }
    assert_eq!(folder.verdicts(&["--set", "Q=a + b", "--set", "A"]), ["a.frag A=true Q=a + b: a.frag:2 a.frag:2"]);
    assert_eq!(folder.verdicts(&["--sweep", "--set", "A=false"]), ["a.frag: ok"]);
    assert!(folder.run(&["check", "--set", "Q=2"]).stderr.contains("its values are 1, a + b"));
    assert!(folder.run(&["check", "--set", "R"]).stderr.contains("there is no option `R`"));
}

fn condition() -> impl Strategy<Value = String> {
    let atom = prop::sample::select(&["defined A", "defined B", "defined C", "Q > 1", "Q == 0", "defined D"][..]);
    atom.prop_map(String::from).prop_recursive(2, 4, 2, |inner| {
        let operator = prop::sample::select(&["&&", "||", "&& !", "!="][..]);
        (inner.clone(), operator, inner).prop_map(|(a, operator, b)| format!("({a}) {operator} ({b})"))
    })
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() })]

    /// Each of these faults needs one group, or two. So a sweep must find just what all 24 settings do.
    #[test]
    fn a_sweep_finds_what_trying_every_setting_finds(conditions in prop::collection::vec(condition(), 7)) {
        let bodies = ["#define D", "int a;", "int a;", "int b;", "int c = b;", "#undef D", "int d = e;"];
        let groups: String = conditions.iter().zip(bodies).map(|(test, body)| format!("#if {test}\n{body}\n#endif\n")).collect();
        let config = format!("{SWITCHES}Q = [1, 0, 2]");
        let shader = groups + "void main() {}";
        let program = |options: Vec<(String, String)>| {
            let mut settings = Settings::default();
            settings.options = options;
            Memory::workspace(&[("glslink.toml", &config), ("a.frag", &shader)], settings).in_folder(".".as_ref()).unwrap().remove(0)
        };
        let lines = |options| -> BTreeSet<u32> {
            let outcome = program(options).build().unwrap().check();
            outcome.diagnostics.iter().map(|found| found.location.as_ref().unwrap().line()).collect()
        };

        let mut everywhere = BTreeSet::new();
        for number in 0..24 {
            let switches = ["A", "B", "C"].iter().zip(0..).map(|(name, bit)| (name.to_string(), (number >> bit & 1 == 1).to_string()));
            everywhere.extend(lines(switches.chain([("Q".into(), (number / 8).to_string())]).collect()));
        }
        let mut found = lines(Vec::new());
        for fault in tree::sweep(&program(Vec::new())).unwrap().faults {
            let line = fault.diagnostic.location.unwrap().line();
            prop_assert!(found.insert(line), "reported twice");
            prop_assert!(lines(fault.options.into_iter().map(|(name, value)| (name, value.to_string())).collect()).contains(&line));
        }
        prop_assert_eq!(found, everywhere);
    }
}
