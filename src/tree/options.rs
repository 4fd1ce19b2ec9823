//! The options of a tree, and their settings.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use crate::frontend::explore::{OPTION_PRAGMA, Variable};

/// One value of an option.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OptionValue {
    /// Whether the macro is defined.
    Switch(bool),
    /// What the macro stands for.
    Text(String),
}

impl OptionValue {
    /// The macro's replacement, or `None` to leave it undefined.
    pub(super) fn replacement(&self) -> Option<String> {
        match self {
            Self::Switch(is_on) => is_on.then(|| "1".into()),
            Self::Text(text) => Some(text.clone()),
        }
    }
}

/// As `--set` takes it.
impl fmt::Display for OptionValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Switch(is_on) => is_on.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// For each option, the index of its value. The default is 0.
pub type Setting = Vec<usize>;

/// A range of a file, and the text to put there.
pub type Edit = (Range<usize>, String);

/// How an option's value gets into the shaders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// As a macro that wins over the source's own.
    Override,
    /// By a change to the `#define` lines that declare it.
    Define,
    /// By a change to the `const` lines that declare it.
    Constant,
}

/// A line that declares an option.
pub struct Line {
    pub file: PathBuf,
    pub whole: Range<usize>,
    /// A `#define` of a switch has none.
    pub value: Option<Range<usize>>,
}

pub struct TreeOption {
    pub name: String,
    /// The default is the first.
    pub values: Vec<OptionValue>,
    pub form: Form,
    pub lines: Vec<Line>,
    /// Whether a sweep varies it.
    pub is_swept: bool,
}

impl TreeOption {
    pub fn edit(&self, line: &Line, value: usize) -> Edit {
        match (&line.value, &self.values[value]) {
            (Some(range), value) => (range.clone(), value.to_string()),
            (None, OptionValue::Switch(false)) => (line.whole.clone(), String::new()),
            (None, _) => (line.whole.clone(), format!("#define {}", self.name)),
        }
    }

    /// The edit that makes a line stand for all values of the option with this index.
    pub fn open_edit(line: &Line, index: usize) -> Edit {
        (line.whole.clone(), format!("#pragma {OPTION_PRAGMA} {index}"))
    }

    pub fn variable(&self) -> Variable {
        let replacement = |value: &OptionValue| match (self.form, value) {
            (Form::Define, OptionValue::Switch(true)) => Some(String::new()),
            (Form::Constant, _) => Some(value.to_string()),
            _ => value.replacement(),
        };
        Variable { name: self.name.clone(), values: self.values.iter().map(replacement).collect() }
    }

    /// The index of the value that is written like this, or a message that lists the values.
    pub fn value_named(&self, written: &str) -> Result<usize, String> {
        const MOST_SHOWN: usize = 12;
        let texts: Vec<String> = self.values.iter().map(OptionValue::to_string).collect();
        let same_number = |text: &String| text.parse::<f64>().is_ok_and(|number| written.parse() == Ok(number));
        let found = texts.iter().position(|text| text == written).or_else(|| texts.iter().position(same_number));
        found.ok_or_else(|| {
            let more = if texts.len() > MOST_SHOWN { " and more" } else { "" };
            let shown = texts[..texts.len().min(MOST_SHOWN)].join(", ");
            format!("`{}` has no value `{written}`; its values are {shown}{more}", self.name)
        })
    }
}

/// The index of the option with this name, or a message that offers the nearest.
pub fn option_named(options: &[TreeOption], name: &str) -> Result<usize, String> {
    options.iter().position(|option| option.name == name).ok_or_else(|| {
        let names = options.iter().map(|option| (option.name.as_str(), &option.name));
        match crate::diagnostics::nearest(name, names) {
            Some(near) => format!("there is no option `{name}`; did you mean `{near}`?"),
            None => format!("there is no option `{name}`"),
        }
    })
}
