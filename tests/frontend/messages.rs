//! Each message, help and note in the front end's source is expected by a case.
//!
//! The cases are those of `tests/glsl`, and the shaders below, which are too large to write out. A text that stands
//! in the source several times needs as many cases.

use std::path::Path;
use std::sync::Arc;

use glslink::{Header, Includer, Preamble, Source, Stage};
use regex_lite::Regex;
use walkdir::WalkDir;

use crate::assert_no_faults;
use crate::source_text::{self, Text};

/// The text that needs no case, and why.
const EXEMPT: [(&str, &str); 7] = [
    ("drivers read bytes, so save it as UTF-8", "the file is not UTF-8"),
    ("\n// {name}:{}", "`-E` writes it into its output"),
    ("the last byte of its last character is that of a backslash; save the file as UTF-8", "the file is not UTF-8"),
    ("#version {}{profile}", "`preprocess` writes it into its output"),
    ("\n#extension {} : enable", "`preprocess` writes it into its output"),
    ("\n#pragma STDGL invariant(all)", "`preprocess` writes it into its output"),
    ("there is no room for code that nests this deep: {why}", "the system must refuse to start a thread"),
];

/// Writes a shader.
type Generator = fn() -> String;

/// The first error of each, and the shader.
const LARGE_SHADERS: &[(&str, Generator)] = &[
    ("error[too-complex]: this nests or chains deeper than the limit of 50000", || {
        format!("int n = {}1;", "~".repeat(50_001))
    }),
    ("error[too-complex]: the expression nests deeper than the limit of 200", || {
        format!("#if {}1\n#endif", "!".repeat(202))
    }),
    ("error[too-complex]: macro calls nest deeper than the limit of 200", || {
        format!("#define F(a) a\n{}1{}", "F(".repeat(202), ")".repeat(202))
    }),
    ("error[too-complex]: includes nest deeper than the limit of 200", || "#include \"deeper\"".into()),
    ("error[too-complex]: the macro has more than the limit of 1024 parameters", || {
        format!("#define F({}last)", each(1024, |n| format!("p{n}, ")))
    }),
    ("error[too-complex]: the name has more than the limit of 1024 overloads", || {
        each(1025, |n| format!("void f(float a[{}]);\n", n + 1))
    }),
    ("error[syntax]: the file is saved as UTF-16", || "v\0o\0i\0d\0".into()),
    ("error[too-complex]: the name is longer than 1024 characters", || {
        format!("#version 300 es\nint {};", "n".repeat(1025))
    }),
    ("error[too-complex]: the source is longer than the limit of 67108864 bytes", || {
        format!("//{}", " ".repeat(64 << 20))
    }),
    ("error[too-complex]: the shader expands to more than the limit of 4194304 tokens", || {
        format!("#define A {}\n{}", ";".repeat(2048), "A ".repeat(2049))
    }),
    ("error[too-complex]: macro expansion handles more than the limit of 16777216 tokens", || {
        format!("#define DROP(a)\n#define A DROP({})\n{}", ";".repeat(4096), "A ".repeat(4096))
    }),
];

fn each(count: usize, piece: fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// Gives files without end, each of which includes a new one.
struct EndlessIncludes;

impl Includer for EndlessIncludes {
    fn include(&self, path: &str, from: &Source) -> Result<Header, String> {
        Ok(Header::new(&Source::new(format!("{}/{path}", from.name()), from.text())))
    }
}

#[test]
fn large_shaders_get_their_messages() {
    let mut preamble = Preamble::default();
    preamble.version = Some(glslink::target::Version::desktop(460));
    preamble.includer = Some(Arc::new(EndlessIncludes));
    let target = glslink::Target::named("core").unwrap();
    for (expected, generate) in LARGE_SHADERS {
        let shader = glslink::compile(Stage::Vertex, &Source::new("large", generate()), &target, &preamble);
        let first = shader.diagnostics().first().map(|it| format!("{}[{}]: {}", it.severity, it.code, it.message));
        assert_eq!(first.as_deref(), Some(*expected));
    }
}

#[test]
fn each_message_has_a_case() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut texts = source_text::below(&root.join("src/frontend"));
    // These report nothing. Their text is GLSL for an editor to show.
    texts.retain(|text| !["analysis", "builtins/catalog.rs"].iter().any(|it| Path::new(&text.file).starts_with(it)));
    let mut expected = expected_lines(&root.join("tests/glsl"));
    expected.extend(LARGE_SHADERS.iter().map(|(line, _)| line.to_string()));

    let mut faults = Vec::new();
    for text in texts.iter().filter(|text| EXEMPT.iter().all(|(exempt, _)| text.format != *exempt)) {
        let uses = texts.iter().filter(|other| (&other.format, other.code) == (&text.format, text.code)).count();
        let cases = count_matches(text, &expected);
        if cases < uses {
            faults.push(format!("{}: {:?} has {cases} cases, and needs {uses}", text.file, text.format));
        }
    }
    // This also fails if the search stops finding text.
    for (exempt, _) in EXEMPT.iter().filter(|(exempt, _)| texts.iter().all(|text| text.format != *exempt)) {
        faults.push(format!("{exempt:?} is exempt, but is not in the source"));
    }
    assert_no_faults(&faults);
}

/// The diagnostics, notes and helps that the file tests expect.
fn expected_lines(folder: &Path) -> Vec<String> {
    let is_said = Regex::new(r"^\s*(\d+:\d+|help): ").unwrap();
    let mut lines = Vec::new();
    for entry in WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "test") {
            let text = std::fs::read_to_string(path).unwrap();
            let expectations = text.split("\n=== ").filter_map(|case| Some(case.split_once("\n---")?.1));
            lines.extend(expectations.flat_map(str::lines).filter(|line| is_said.is_match(line)).map(String::from));
        }
    }
    lines
}

/// The number of lines that are a whole message with its code, or that hold any other text.
fn count_matches(text: &Text, lines: &[String]) -> usize {
    let format = text.format.replace("{{", "\u{1}").replace("}}", "\u{2}");
    let restore = |piece: &str| piece.replace('\u{1}', "{").replace('\u{2}', "}");
    let pieces: Vec<String> = Regex::new(r"\{[^}]*\}").unwrap().split(&format).map(restore).collect();
    let pattern = pieces.iter().map(|piece| regex_lite::escape(piece)).collect::<Vec<_>>().join(".*");
    let pattern = match text.code {
        Some(code) => format!(r"\[{code}\]: {pattern}$"),
        None => pattern,
    };
    let pattern = Regex::new(&pattern).unwrap();
    // Searching for the pieces is much the faster, and rules out nearly all lines.
    let likely = lines.iter().filter(|line| pieces.iter().all(|piece| line.contains(piece)));
    likely.filter(|line| pattern.is_match(line)).count()
}
