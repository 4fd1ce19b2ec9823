//! Reads a pack's files line by line, as the loader does before it preprocesses: comments and `#if`s do not count.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use crate::diagnostics::{Location, codes};
use crate::tree::files::Files;
use crate::tree::includes::Search;
use crate::tree::options::{Form, Line, OptionValue, TreeOption};
use crate::{Diagnostic, Source};

/// The `const` variables that the loader reads, and that may therefore be options. `#` stands for a digit.
const CONSTANTS: &str = "shadowMapResolution shadowDistance voxelDistance shadowDistanceRenderMul \
    entityShadowDistanceMul shadowIntervalSize generateShadowMipmap generateShadowColorMipmap shadowHardwareFiltering \
    shadowHardwareFiltering# shadowtexMipmap shadowtex#Mipmap shadowtexNearest shadowtex#Nearest shadow#MinMagNearest \
    shadowcolor#Mipmap shadowColor#Mipmap shadowcolor#Nearest shadowColor#Nearest shadowcolor#MinMagNearest \
    shadowColor#MinMagNearest wetnessHalflife drynessHalflife eyeBrightnessHalflife centerDepthHalflife \
    sunPathRotation ambientOcclusionLevel superSamplingLevel noiseTextureResolution";

const MOST_NESTING: usize = 200;

pub struct Scanned {
    pub options: Vec<TreeOption>,
    pub include_errors: HashMap<PathBuf, Diagnostic>,
}

/// An option as one line declares it.
struct Declared<'a> {
    name: &'a str,
    form: Form,
    /// The default's text. A `#define` of a switch has none.
    value: Option<&'a str>,
    values: Vec<OptionValue>,
}

struct Scanner<'a> {
    files: &'a Files,
    search: Search,
    /// For each file that has been read, the first include that fails in it or below it.
    errors: HashMap<PathBuf, Option<Diagnostic>>,
    open: IndexSet<PathBuf>,
    /// `None` once two lines disagree about the default.
    options: IndexMap<String, Option<TreeOption>>,
    /// The names that an `#ifdef` or an `#ifndef` tests.
    tested: HashSet<String>,
}

pub fn run(files: &Files, root: &Path, stage_files: &[PathBuf]) -> Scanned {
    let mut scanner = Scanner {
        files,
        search: Search { root: Some(root.into()), ..Search::default() },
        errors: HashMap::new(),
        open: IndexSet::new(),
        options: IndexMap::new(),
        tested: HashSet::new(),
    };
    let mut include_errors = HashMap::new();
    for path in stage_files {
        include_errors.extend(scanner.file(path).map(|error| (path.clone(), error)));
    }
    let is_untested = |it: &TreeOption| it.lines[0].value.is_none() && !scanner.tested.contains(&it.name);
    let options = scanner.options.into_values().flatten().filter(|option| !is_untested(option)).collect();
    Scanned { options, include_errors }
}

/// Where a part of a source's text stands in it.
fn range_of(part: &str, source: &Source) -> Range<usize> {
    let start = part.as_ptr().addr() - source.text().as_ptr().addr();
    start..start + part.len()
}

impl Scanner<'_> {
    fn file(&mut self, path: &Path) -> Option<Diagnostic> {
        if let Some(known) = self.errors.get(path) {
            return known.clone();
        }
        // A file that cannot be read is reported when its program is built.
        let source = self.files.text(path).ok()?;
        self.open.insert(path.into());
        let mut error = None;
        for line in source.text().lines().map(str::trim) {
            if let Some(written) = line.strip_prefix("#include") {
                let found = self.include(written.trim(), path, &source);
                error = error.or(found);
            } else if let Some(name) = line.strip_prefix("#ifdef").or(line.strip_prefix("#ifndef")) {
                self.tested.insert(name.trim().into());
            } else if let Some(declared) = define_option(line).or_else(|| const_option(line)) {
                let value = declared.value.map(|value| range_of(value, &source));
                self.add(declared, Line { file: path.into(), whole: range_of(line, &source), value });
            }
        }
        self.open.pop();
        self.errors.insert(path.into(), error.clone());
        error
    }

    fn include(&mut self, written: &str, from: &Path, source: &Source) -> Option<Diagnostic> {
        let name = written.strip_prefix('"').map_or(written, |rest| rest.split('"').next().unwrap_or(rest));
        let (code, message) = match self.search.find(self.files, name, from, |_| {}) {
            Err(why) => (codes::INCLUDE, why),
            Ok(path) if self.open.contains(&path) => {
                (codes::INCLUDE_CYCLE, format!("`{}` includes itself", path.display()))
            }
            Ok(_) if self.open.len() >= MOST_NESTING => {
                (codes::TOO_COMPLEX, format!("includes nest deeper than the limit of {MOST_NESTING}"))
            }
            Ok(path) => return self.file(&path),
        };
        let error = Diagnostic::error(code, message).at(Location::new(source, range_of(written, source)));
        Some(error.with_help("Iris pastes every include before it reads any `#if` or comment"))
    }

    fn add(&mut self, Declared { name, form, values, .. }: Declared<'_>, line: Line) {
        let Some(known) = self.options.get_mut(name) else {
            let option = TreeOption { name: name.into(), values, form, lines: vec![line], is_swept: true };
            self.options.insert(name.into(), Some(option));
            return;
        };
        match known {
            Some(option) if option.values[0] == values[0] && option.form == form => option.lines.push(line),
            _ => *known = None,
        }
    }
}

fn split_word(text: &str) -> Option<(&str, &str)> {
    let length = text.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(text.len());
    (length > 0).then(|| (&text[..length], text[length..].trim_start()))
}

/// Splits off a word or a number.
fn split_value(text: &str) -> Option<(&str, &str)> {
    let length = text.find(|it: char| !it.is_ascii_alphanumeric() && !"_.-".contains(it)).unwrap_or(text.len());
    (length > 0).then(|| (&text[..length], text[length..].trim_start()))
}

fn after_keyword<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    text.strip_prefix(keyword).filter(|rest| rest.starts_with(char::is_whitespace)).map(str::trim_start)
}

fn switch(is_on: bool) -> Vec<OptionValue> {
    vec![OptionValue::Switch(is_on), OptionValue::Switch(!is_on)]
}

/// The default, and then the other values of a comment such as `// [1 2 4]`.
fn choices(default: &str, comment: &str) -> Option<Vec<OptionValue>> {
    let (listed, _) = comment.strip_prefix("//")?.split_once('[')?.1.split_once(']')?;
    let values: IndexSet<&str> = std::iter::once(default).chain(listed.split_whitespace()).collect();
    Some(values.into_iter().map(|value| OptionValue::Text(value.into())).collect())
}

/// `#define X`, `//#define X` or `#define X 2 // [1 2 4]`.
fn define_option(line: &str) -> Option<Declared<'_>> {
    let is_on = !line.starts_with("//");
    let (name, rest) = split_word(after_keyword(line.trim_start_matches('/').trim_start(), "#define")?)?;
    if rest.is_empty() || rest.starts_with("//") {
        return Some(Declared { name, form: Form::Define, value: None, values: switch(is_on) });
    }
    let (value, comment) = split_value(rest).filter(|_| is_on)?;
    Some(Declared { name, form: Form::Define, value: Some(value), values: choices(value, comment)? })
}

/// `const int shadowMapResolution = 2048; // [1024 2048]` or `const bool shadowtexNearest = true;`.
fn const_option(line: &str) -> Option<Declared<'_>> {
    let (ty, rest) = split_word(after_keyword(line, "const")?)?;
    let (name, rest) = split_word(rest)?;
    let (value, rest) = split_value(rest.strip_prefix('=')?.trim_start())?;
    let comment = rest.strip_prefix(';')?.trim_start();
    let values = match ty {
        "bool" => switch(value.parse().ok()?),
        "int" | "float" => choices(value, comment)?,
        _ => return None,
    };
    let pattern = name.replace(|it: char| it.is_ascii_digit(), "#");
    let is_known = CONSTANTS.split_whitespace().any(|known| known == pattern);
    is_known.then_some(Declared { name, form: Form::Constant, value: Some(value), values })
}
