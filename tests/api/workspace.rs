//! The library's trees, over files that are not on the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glslink::Status;
use glslink::tree::{FileKind, FileSource, Settings, Workspace};

/// Files in memory. A folder named `locked` cannot be listed.
pub struct Memory(BTreeMap<PathBuf, String>);

impl Memory {
    pub fn workspace(files: &[(&str, &str)], settings: Settings) -> Workspace {
        let files = files.iter().map(|&(name, text)| (Path::new("/").join(name), text.into()));
        Workspace::new(Arc::new(Self(files.collect())), settings)
    }
}

impl FileSource for Memory {
    fn read(&self, file: &Path) -> Result<Vec<u8>> {
        Ok(self.0.get(&self.real_path(file)?).ok_or(ErrorKind::NotFound)?.clone().into())
    }

    fn kind(&self, path: &Path) -> Result<FileKind> {
        let real = self.real_path(path)?;
        let found = self.0.keys().find(|file| file.starts_with(&real)).ok_or(ErrorKind::NotFound)?;
        Ok(if *found == real { FileKind::File } else { FileKind::Folder })
    }

    fn list(&self, folder: &Path) -> Result<Vec<OsString>> {
        let real = self.real_path(folder)?;
        let names = self.0.keys().filter_map(|file| Some(file.strip_prefix(&real).ok()?.iter().next()?.to_owned()));
        if real.ends_with("locked") {
            Err(Error::other("locked"))
        } else {
            Ok(BTreeSet::from_iter(names).into_iter().collect())
        }
    }
}

#[test]
fn a_build_holds_what_an_editor_needs_to_analyze_a_rewritten_file() {
    let shader = "#include \"../h\"\nvoid main() { gl_FragColor = @tint; }";
    let config = "source.replace = [{ pattern = '@', with = '' }]";
    let files = [("glslink.toml", config), ("post/a.frag", shader), ("h", "uniform vec4 tint;")];
    let programs = Memory::workspace(&files, Settings::default()).reading(&["h".into()], &[]).unwrap();
    assert_eq!(programs[0].files(), [Path::new("post/a.frag")]);
    let build = programs[0].build().unwrap();
    assert_eq!(build.check().status, Status::Ok);

    let (stage, source, preamble) = &build.shaders()[0];
    let (_, analysis) = glslink::analyze(*stage, source, build.target(), preamble);
    let tint = analysis.declaration_at("post/a.frag", shader.find("tint").unwrap()).unwrap();
    assert_eq!(analysis.declarations[tint].location.as_ref().unwrap().source().name(), "h");
}

#[test]
fn a_folder_that_cannot_be_listed_is_reported_and_stops_no_other() {
    let mut workspace = Memory::workspace(&[("a.frag", ""), ("locked/b.frag", "")], Settings::default());
    assert_eq!(workspace.in_folder(".".as_ref()).unwrap().len(), 1);
    assert_eq!(Vec::from_iter(workspace.unreadable().iter().map(ToString::to_string)), ["cannot read locked: locked"]);
}

#[test]
fn variants_with_the_same_tokens_share_one_compilation() {
    let config =
        "variants.a.defines = { X = 1 }\nvariants.b.defines = { X = 1, UNUSED = 2 }\nvariants.c.defines = { X = 2 }";
    let files = [("glslink.toml", config), ("a.frag", "void main() { gl_FragDepth = X; }")];
    let programs = Memory::workspace(&files, Settings::default()).in_folder(".".as_ref()).unwrap();
    // The note on a macro points into a source that each run of the preprocessor makes anew.
    let notes: Vec<_> =
        programs.iter().map(|it| it.build().unwrap().check().diagnostics[0].related[0].location.clone()).collect();
    let is_same = |a: usize, b: usize| std::ptr::eq(notes[a].source().text(), notes[b].source().text());
    assert!(is_same(0, 1) && !is_same(0, 2));
}

#[test]
fn a_macro_matters_however_the_shader_comes_to_name_it() {
    for (shared, shader) in [
        ("{}", "#include \"h\""),
        ("{ ALIAS = 'LATE' }", "#if ALIAS\n?\n#endif"),
        ("{}", "#define JOIN(a, b) a##b\n#if JOIN(LA, TE)\n?\n#endif"),
        ("{}", "#if LA\\\nTE\n?\n#endif"),
    ] {
        let config = format!("source.defines = {shared}\nvariants.a = {{}}\nvariants.b.defines.LATE = 1");
        let shader = format!("#version 460\n{shader}\nvoid main() {{}}");
        let files = [("glslink.toml", &*config), ("a.frag", &shader), ("h", "#ifdef LATE\n?\n#endif")];
        let programs = Memory::workspace(&files, Settings::default()).in_folder(".".as_ref()).unwrap();
        let statuses = Vec::from_iter(programs.iter().map(|program| program.build().unwrap().check().status));
        assert_eq!(statuses, [Status::Ok, Status::CompileError], "{shader}");
    }
}
