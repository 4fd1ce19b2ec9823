//! Shader trees: a folder, and a `glslink.toml` that says how an engine puts its files together.

mod config;
mod files;
mod find;
pub mod init;
mod listing;
pub mod stage_name;
pub mod targets;
pub mod toml_file;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glslink::diagnostics::Code;
use glslink::{Preamble, Stage, Target};

pub use self::config::code_named;
use self::config::{Config, Defines, Variant};
pub use self::files::{Files, Includes, read_source};
use self::listing::Listing;
pub use self::listing::walk;
use self::toml_file::TomlFile;

pub const FILE_NAME: &str = "glslink.toml";

/// One shader object of a program.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShaderFile {
    pub stage: Stage,
    pub path: PathBuf,
    /// The macro that selects this stage in a file that holds several.
    pub stage_macro: Option<String>,
}

/// What the programs of one variant share.
pub struct Setting {
    pub variant: Option<String>,
    pub preamble: Preamble,
    pub files: Arc<Files>,
    pub deny: Vec<Code>,
    pub allow: Vec<Code>,
}

/// A program in one variant.
pub struct Member {
    pub shaders: Vec<ShaderFile>,
    pub setting: Arc<Setting>,
}

pub struct Tree {
    pub members: Vec<Member>,
    pub targets: Vec<Target>,
}

impl Tree {
    /// Reads the tree in a folder. `include_dirs` are searched after its own.
    pub fn open(root: &Path, include_dirs: &[PathBuf]) -> Result<Self> {
        let path = files::tidy(&root.join(FILE_NAME));
        let file = if path.exists() { TomlFile::read(&path)? } else { TomlFile::empty(&path) };
        let config: Config = file.parse()?;
        let mut listing = Listing::new(root, &file);
        let programs = find::programs(&config.programs, &mut listing)?;
        ensure!(!programs.is_empty(), "{} holds no stage file, such as a .vert or a .frag", root.display());

        let folders = config.source.include_dirs.iter().map(|folder| listing.folder(folder));
        let folders = folders.chain(include_dirs.iter().cloned().map(Ok)).collect::<Result<_>>()?;
        let files = Arc::new(Files::default());
        let includes =
            Arc::new(Includes { files: files.clone(), folders, directives: config.source.include_directives.clone() });

        let (plain, mut members) = (Variant::default(), Vec::new());
        let named = config.variants.iter().map(|(name, variant)| (Some(name.clone()), variant));
        for (name, variant) in named.chain(config.variants.is_empty().then_some((None, &plain))) {
            let mut preamble = preamble(&config, variant, &listing, &files)?;
            preamble.includer = Some(includes.clone());
            let (deny, allow) =
                (config.deny.iter().map(|it| it.0).collect(), config.allow.iter().map(|it| it.0).collect());
            let setting = Arc::new(Setting { variant: name, preamble, files: files.clone(), deny, allow });
            let excluded = listing.matching_any(&variant.exclude)?;
            let kept = programs.iter().filter(|shaders| !shaders.iter().any(|shader| excluded.contains(&shader.path)));
            members.extend(kept.map(|shaders| Member { shaders: shaders.clone(), setting: setting.clone() }));
        }
        let target = |name: &toml::Spanned<String>| {
            targets::find(name.get_ref(), root).map_err(|why| file.locate(why, name.span()))
        };
        Ok(Self { members, targets: config.targets.iter().map(target).collect::<Result<_>>()? })
    }
}

fn preamble(config: &Config, variant: &Variant, listing: &Listing<'_>, files: &Files) -> Result<Preamble> {
    let mut defines: Defines = config.source.defines.clone();
    defines.extend(variant.defines.clone());
    let mut preamble = Preamble::default();
    preamble.version = variant.version.or(config.source.version).map(|version| version.0);
    preamble.defines = defines.into_iter().filter_map(|(name, value)| Some((name, value.0?))).collect();
    preamble.overrides = variant.overrides.iter().map(|(name, value)| (name.clone(), value.0.clone())).collect();
    for path in variant.prelude.as_ref().unwrap_or(&config.source.prelude) {
        preamble.preludes.push(files.header(&listing.file(path)?).context("cannot read a prelude")?);
    }
    Ok(preamble)
}
