//! Sorts a folder's shaders into `[[programs]]` tables.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use toml::Value;

use crate::tree::listing::NAME;
use crate::tree::stage_name::{self, Marked};
use crate::tree::{find, shadertoy};
use crate::{Source, Stage};

/// The directives that start a stage's part of a file, as in `#type vertex`.
const SECTIONS: [&str; 3] = ["type", "shader", "stage"];

pub struct File {
    /// From the root, with `/` between folders.
    pub path: String,
    pub source: Source,
}

/// The name and the rest of each directive.
pub fn directives(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| {
        let directive = line.trim().strip_prefix('#')?.trim_start();
        let end = directive.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let (name, rest) = directive.split_at(end.unwrap_or(directive.len()));
        Some((name, rest.trim()))
    })
}

impl File {
    fn has_main(&self) -> bool {
        shadertoy::defines_main(self.source.text())
    }

    /// The macros in its conditions that are named after stages, such as `VERTEX_SHADER`.
    fn stage_macros(&self) -> BTreeMap<Stage, &str> {
        let conditions = directives(self.source.text()).filter(|(name, _)| name.starts_with("if") || *name == "elif");
        let names = conditions.flat_map(|(_, rest)| rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '_'));
        let stage_of = |name: &str| {
            const FILLERS: [&str; 10] =
                ["", "shader", "stage", "type", "program", "is", "compile", "compiling", "build", "in"];
            let lowercase = name.to_lowercase();
            let words: Vec<&str> = lowercase.split('_').filter(|word| !FILLERS.contains(word)).collect();
            stage_name::of_marker(&words.join("_"))
        };
        names.filter_map(|name| Some((stage_of(name)?, name))).collect()
    }

    /// The lines such as `#type vertex`, each as its directive and its word.
    fn sections(&self) -> BTreeMap<Stage, (&str, &str)> {
        let lines = directives(self.source.text()).filter(|(name, _)| SECTIONS.contains(name));
        lines.filter_map(|(name, word)| Some((stage_name::of_marker(word)?, (name, word)))).collect()
    }

    /// Then a word such as `geom` in its name is about something else.
    fn holds_both_stages(&self) -> bool {
        let macros = self.stage_macros();
        let by_macros = macros.contains_key(&Stage::Vertex) && macros.contains_key(&Stage::Fragment);
        (by_macros || self.sections().len() > 1) && self.has_main()
    }

    fn stage_by_contents(&self) -> Option<Stage> {
        const SIGNS: [(&str, Stage); 6] = [
            ("local_size_x", Stage::Compute),
            ("EmitVertex", Stage::Geometry),
            ("gl_TessCoord", Stage::TessEvaluation),
            ("gl_TessLevel", Stage::TessControl),
            ("gl_Position", Stage::Vertex),
            ("gl_Frag", Stage::Fragment),
        ];
        SIGNS.iter().find(|(sign, _)| self.source.text().contains(sign)).map(|&(_, stage)| stage)
    }
}

/// The first of some names, for a sentence.
pub fn joined<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const MOST_SHOWN: usize = 20;
    let names = Vec::from_iter(names);
    let shown = Vec::from_iter(names.iter().take(MOST_SHOWN).map(T::as_ref)).join(", ");
    if names.len() > MOST_SHOWN { format!("{shown} and {} more", names.len() - MOST_SHOWN) } else { shown }
}

/// The keys of one table, a line each.
type Table = Vec<String>;

fn list<'a>(paths: impl IntoIterator<Item = &'a str>) -> String {
    let quoted: Vec<String> = paths.into_iter().map(|path| Value::from(path).to_string()).collect();
    let line = format!("[{}]", quoted.join(", "));
    if line.len() <= 100 { line } else { format!("[\n    {},\n]", quoted.join(",\n    ")) }
}

#[derive(Default)]
pub struct Layout<'a> {
    pub tables: Vec<Table>,
    pub is_shadertoy: bool,
    /// The files that are in some table.
    pub placed: Vec<&'a File>,
    /// The macros that select stages.
    pub stage_macros: BTreeSet<String>,
    pub notes: Vec<String>,
}

/// Files whose names differ only in the name proper and in the word for the stage.
#[derive(Default)]
struct Family<'a> {
    markers: BTreeMap<Stage, BTreeSet<&'a str>>,
    files: Vec<&'a File>,
    /// The files that the patterns match, but that others include or that hold several stages.
    headers: Vec<&'a str>,
}

/// The pattern of a file's family, before and after the word for the stage.
fn pattern_around(path: &str, Marked { before, after, .. }: &Marked<'_>) -> (String, String) {
    let separator =
        |letter: Option<char>| letter.filter(|it| "_.-".contains(*it)).map(String::from).unwrap_or_default();
    let (name, extension) =
        after.rsplit_once('.').map_or((*after, String::new()), |(name, it)| (name, format!(".{it}")));
    match (before.is_empty(), name.is_empty()) {
        (true, true) if path.contains('/') => (format!("**/{NAME}/"), extension),
        (true, true) => (String::new(), extension),
        (true, false) => ("**/".into(), format!("{}{NAME}{extension}", separator(name.chars().next()))),
        (false, _) => (format!("**/{NAME}{}", separator(before.chars().next_back())), extension),
    }
}

impl<'a> Layout<'a> {
    pub fn new(shaders: &'a [File], included: &HashSet<String>) -> Self {
        let mut layout = Self::default();
        let is_toy = |file: &File| shadertoy::defines_main_image(file.source.text());
        if shaders.iter().any(is_toy) && shaders.iter().all(|file| !file.has_main()) {
            return Self { is_shadertoy: true, placed: shaders.iter().filter(|file| is_toy(file)).collect(), ..layout };
        }
        let is_header = |file: &File| included.contains(&file.path) && !file.has_main();
        let tells_no_stage = |file: &File| is_header(file) || file.holds_both_stages();
        let (by_extension, rest): (Vec<_>, Vec<_>) =
            shaders.iter().partition(|it| stage_name::of_file(it.path.as_ref()).is_some());
        layout.add_by_extension(&by_extension, &is_header);
        let (marked, rest): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|it| stage_name::marked(it.path.as_ref()).is_some());
        layout.add_by_marker(&marked, &tells_no_stage);
        let rest = marked.into_iter().filter(|file| file.holds_both_stages()).chain(rest);
        let unplaced = layout.add_by_contents(rest.filter(|file| !included.contains(&file.path)));

        let (with_main, without): (Vec<&File>, Vec<&File>) = unplaced.into_iter().partition(|file| file.has_main());
        if layout.tables.is_empty() && with_main.is_empty() && !without.is_empty() {
            return Self::of_library(shaders);
        }
        layout.note("The stages of these files could not be told, so they are in no program", &with_main);
        layout.note(
            "These files have no `main`, and nothing includes them; the engine may use them as preludes",
            &without,
        );
        layout
    }

    /// A folder without any `main`.
    fn of_library(shaders: &'a [File]) -> Self {
        let extensions = shaders.iter().filter_map(|file| file.path.rsplit_once('.'));
        let globs: BTreeSet<String> =
            extensions.map(|(_, extension)| format!("**/*.{}", extension.to_lowercase())).collect();
        Self {
            tables: vec![vec![format!("headers = {}", list(globs.iter().map(String::as_str)))]],
            placed: shaders.iter().collect(),
            notes: vec!["No file has a `main`, so each is checked alone, as a header.".into()],
            ..Self::default()
        }
    }

    fn note(&mut self, sentence: &str, files: &[&File]) {
        if !files.is_empty() {
            self.notes.push(format!("{sentence}: {}.", joined(files.iter().map(|file| &file.path))));
        }
    }

    fn add_by_extension(&mut self, all: &[&'a File], is_header: &dyn Fn(&File) -> bool) {
        let (headers, files): (Vec<&File>, Vec<&File>) = all.iter().partition(|file| is_header(file));
        if files.is_empty() {
            return;
        }
        let glob = |file: &&File| {
            let stem = stage_name::of_file(file.path.as_ref()).map_or(0, |(_, stem)| stem.as_os_str().len());
            format!("**/*{}", file.path.get(stem..).unwrap_or_default().to_lowercase())
        };
        let globs: BTreeSet<String> = files.iter().map(glob).collect();
        let mut table = vec!["# Files of one folder and stem form a program.".into()];
        table.push(format!("files = {}", list(globs.iter().map(String::as_str))));
        let programs = find::by_stem(files.iter().map(|file| file.path.clone().into()));
        let alone = |stage| {
            programs
                .iter()
                .filter_map(move |it| Some(&it.first().filter(|only| it.len() == 1 && only.stage == stage)?.path))
        };
        let lone_vertices: Vec<_> = alone(Stage::Vertex).filter_map(|path| path.to_str()).collect();
        self.finish_table(
            table,
            headers.iter().map(|file| file.path.as_str()).collect(),
            &lone_vertices,
            alone(Stage::Fragment).count(),
        );
        self.placed.extend(files);
    }

    fn finish_table(&mut self, mut table: Table, headers: Vec<&str>, lone_vertices: &[&str], lone_fragments: usize) {
        if !headers.is_empty() {
            table.push(format!("exclude = {}", list(headers)));
        }
        match lone_vertices {
            _ if lone_fragments == 0 => {}
            &[only] => {
                table.push(format!("default-vertex = {}", Value::from(only)));
                self.notes.push(format!(
                    "Fragment files without a vertex file: {lone_fragments}. They are paired with {only}."
                ));
            }
            _ => {
                table.push(
                    "# The partner of a fragment file that has none.\n# default-vertex = \"default.vert\"".into(),
                );
                self.notes.push(format!(
                    "Fragment files without a vertex file: {lone_fragments}. Name their partner as `default-vertex`."
                ));
            }
        }
        self.tables.push(table);
    }

    fn add_by_marker(&mut self, files: &[&'a File], is_header: &dyn Fn(&File) -> bool) {
        let mut families = BTreeMap::<(String, String), Family<'a>>::new();
        for &file in files {
            let Some(marked) = stage_name::marked(Path::new(&file.path)) else { continue };
            let family = families.entry(pattern_around(&file.path, &marked)).or_default();
            if is_header(file) {
                family.headers.push(&file.path);
            } else {
                family.markers.entry(marked.stage).or_default().insert(marked.marker);
                family.files.push(file);
            }
        }
        for ((before, after), family) in families.into_iter().filter(|(_, family)| !family.files.is_empty()) {
            let mut table = Table::new();
            for (&stage, markers) in &family.markers {
                let choices = Vec::from_iter(markers.iter().copied()).join(",");
                let marker = if markers.len() > 1 { format!("{{{choices}}}") } else { choices };
                table.push(format!("{} = {}", stage_name::key(stage), Value::from(format!("{before}{marker}{after}"))));
            }
            let mut programs = BTreeMap::<_, Vec<(Stage, &str)>>::new();
            for file in &family.files {
                let Some(Marked { stage, before, after, .. }) = stage_name::marked(Path::new(&file.path)) else {
                    continue;
                };
                programs.entry((Path::new(&file.path).parent(), before, after)).or_default().push((stage, &file.path));
            }
            let alone = |stage| {
                programs
                    .values()
                    .filter_map(move |it| matches!(it[..], [(only, _)] if only == stage).then_some(it[0].1))
            };
            self.finish_table(
                table,
                family.headers,
                &Vec::from_iter(alone(Stage::Vertex)),
                alone(Stage::Fragment).count(),
            );
            self.placed.extend(family.files);
        }
    }

    /// Places the files whose names tell no stage, and gives those that remain.
    fn add_by_contents(&mut self, files: impl Iterator<Item = &'a File>) -> Vec<&'a File> {
        let mut by_keys = BTreeMap::<Table, Vec<&str>>::new();
        let mut unplaced = Vec::new();
        for file in files {
            match Self::keys_of_stages(file).filter(|_| file.has_main()) {
                Some(keys) => by_keys.entry(keys).or_default().push(&file.path),
                None => match file.stage_by_contents().filter(|_| file.has_main()) {
                    Some(stage) => {
                        self.tables.push(vec![format!("{} = {}", stage_name::key(stage), Value::from(&*file.path))])
                    }
                    None => {
                        unplaced.push(file);
                        continue;
                    }
                },
            }
            self.stage_macros.extend(file.stage_macros().into_values().map(String::from));
            self.placed.push(file);
        }
        for (keys, paths) in by_keys {
            self.tables.push(
                [vec!["# Each file holds several stages.".into(), format!("files = {}", list(paths))], keys].concat(),
            );
        }
        unplaced
    }

    /// The keys that split a file which holds several stages.
    fn keys_of_stages(file: &File) -> Option<Table> {
        let sections = file.sections();
        let mut macros: BTreeMap<Stage, String> =
            file.stage_macros().into_iter().map(|(stage, name)| (stage, name.into())).collect();
        let mut keys = Table::new();
        if sections.len() > 1 {
            macros = sections.keys().map(|&stage| (stage, stage.name().to_uppercase() + "_STAGE")).collect();
            let last = sections.values().map(|(_, word)| word.as_ptr()).max();
            for (&stage, (directive, word)) in &sections {
                let mut rules = format!(r"{{ pattern = '(?s)\A.*?#{directive}\s+{word}', with = '' }}");
                if Some(word.as_ptr()) != last {
                    rules += &format!(r", {{ pattern = '(?s)#{directive}\s.*', with = '' }}");
                }
                keys.push(format!("source.{}.replace = [{rules}]", stage_name::key(stage)));
            }
        } else if macros.contains_key(&Stage::Vertex) || macros.contains_key(&Stage::Fragment) {
            // One of the two may be told by `#else`.
            macros.entry(Stage::Vertex).or_insert("VERTEX".into());
            macros.entry(Stage::Fragment).or_insert("FRAGMENT".into());
        } else {
            return None;
        }
        // A compute shader links with nothing else.
        macros.remove(&Stage::Compute);
        let pairs: Vec<String> =
            macros.iter().map(|(&stage, name)| format!("{} = \"{name}\"", stage_name::key(stage))).collect();
        keys.insert(0, format!("stage-macros = {{ {} }}", pairs.join(", ")));
        Some(keys)
    }
}
