//! Each extension brings what its specification says, and only to a shader that enables it.

use glslink::target::Extension;
use glslink::{Diagnostic, Preamble, Source, Stage, Target};

use crate::assert_no_faults;
use crate::table::stage_named;

/// One line of the table.
struct Row {
    extension: Extension,
    stage: Stage,
    /// The `#version`, and the directives of other extensions that the code needs.
    directives: String,
    /// A target that has those other extensions.
    target: Target,
    /// `None` if the extension brings only its macro.
    code: Option<&'static str>,
}

fn rows() -> Vec<Row> {
    let lines = include_str!("tables/extensions.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with("//")).map(row).collect()
}

fn row(line: &'static str) -> Row {
    let extension_named = |name: &str| Extension::named(&format!("GL_{name}")).expect(line);
    let columns: Vec<_> = line.splitn(3, " | ").map(str::trim).collect();
    let [name, setting, code] = columns[..] else { panic!("`{line}` needs three columns") };

    let (setting, target_name) = split_off(setting, " on ");
    let (setting, other) = split_off(setting, " with ");
    let (stage, version) = setting.split_once(' ').expect(line);
    let mut directives = format!("#version {version}\n");
    let mut target = match target_name {
        Some(name) => Target::named(name).expect(line),
        None => glslink::implied_target(&Source::new("row", &directives), &Preamble::default()),
    };
    if let Some(other) = other.map(extension_named) {
        directives += &format!("#extension {} : require\n", other.name());
        target.set_extension(other, true);
    }
    let code = Some(code).filter(|&code| code != "only its macro");
    Row { extension: extension_named(name), stage: stage_named(stage).expect(line), directives, target, code }
}

fn split_off<'a>(text: &'a str, separator: &str) -> (&'a str, Option<&'a str>) {
    text.split_once(separator).map_or((text, None), |(before, after)| (before, Some(after)))
}

impl Row {
    /// What compiling `text` says, on a target that has the extension or lacks it.
    fn compile(&self, is_supported: bool, text: &str) -> Vec<Diagnostic> {
        let mut target = self.target.clone();
        target.set_extension(self.extension, is_supported);
        let source = Source::new(self.extension.name(), format!("{}{text}\n", self.directives));
        glslink::compile(self.stage, &source, &target, &Preamble::default()).diagnostics().to_vec()
    }
}

#[test]
fn each_extension_has_a_row() {
    let rows = rows();
    let missing = Extension::ALL.iter().filter(|&&extension| rows.iter().all(|row| row.extension != extension));
    let faults: Vec<_> = missing.map(|extension| format!("{} has no row", extension.name())).collect();
    assert_no_faults(&faults);
}

#[test]
fn what_an_extension_brings_is_accepted_only_with_it() {
    let mut faults = Vec::new();
    for row in rows() {
        let Some(code) = row.code else { continue };
        let name = row.extension.name();
        for diagnostic in row.compile(true, &format!("#extension {name} : require\n{code}")) {
            faults.push(diagnostic.to_string());
        }
        if !row.compile(true, code).iter().any(Diagnostic::is_error) {
            faults.push(format!("`{code}` is accepted without {name}"));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn an_extension_and_its_macro_are_there_only_if_the_target_has_them() {
    let mut faults = Vec::new();
    for row in rows() {
        let name = row.extension.name();
        let text = format!("#if !defined({name}) || {name} != 1\n#error\n#endif\n#extension {name} : require");
        let codes =
            |is_supported| -> Vec<_> { row.compile(is_supported, &text).iter().map(|it| it.code.name()).collect() };
        let (with, without) = (codes(true), codes(false));
        if !with.is_empty() || without != ["error-directive", "unsupported-extension"] {
            faults.push(format!("{name} gives {with:?} where the target has it, and {without:?} where not"));
        }
    }
    assert_no_faults(&faults);
}
