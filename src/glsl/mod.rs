//! The GLSL back end: writes a linked program as GLSL 3.30 to 4.60 or GLSL ES 3.00 to 3.20.
//!
//! The text is a drop-in replacement for the source. Uniforms, blocks, attributes and colour outputs keep their names
//! and types, and a [`Map`] lists what the driver must supply because the version lacks it.
//!
//! ```
//! use glslink::{Preamble, Source, Stage, Target, glsl, st};
//!
//! let target = Target::named("compat").unwrap();
//! let compile = |stage, text| glslink::compile(stage, &Source::new("old", text), &target, &Preamble::default());
//! let vertex = compile(Stage::Vertex, "void main() { gl_Position = ftransform(); }");
//! let fragment = compile(Stage::Fragment, "uniform vec4 tint; void main() { gl_FragColor = tint; }");
//! let program = glslink::link(&[&vertex, &fragment], &target, &Default::default()).program.unwrap();
//!
//! let options = glsl::Options::new("300 es".parse().unwrap());
//! let translation = glsl::translate(&program, &st::Key::default(), &options).unwrap();
//! assert!(translation.shaders[1].text.contains("glslink_FragColor = tint;"));
//! assert_eq!(translation.map.state[0].name, "glslink_ModelViewProjectionMatrix");
//! ```

// `lower` brings each stage's IR to what the version can say. `interface` declares its globals, and `body` writes its
// code. Both write into a `Unit`, which holds the `Dialect` and so learns which extensions the text needs.

mod body;
mod dialect;
mod error;
mod expression;
mod interface;
mod literal;
mod lower;
mod map;
mod minify;
mod names;
mod unit;

pub use error::Error;
pub use map::{Attribute, InitialValue, Map, Renamed, Setting, StateUniform, SubroutineUniform};

use self::dialect::Dialect;
use self::interface::Interface;
use self::names::Names;
use self::unit::Unit;
use crate::Stage;
use crate::linker::LinkedProgram;
use crate::st::Key;
use crate::target::{Extension, ExtensionSet, Version};

/// Which GLSL to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// The version: 3.30 or later in either profile, or ES 3.00 or later.
    pub version: Version,
    /// Whether to use short names and leave out blanks.
    pub minify: bool,
}

impl Options {
    /// Text that people can read, in this version.
    pub fn new(version: Version) -> Self {
        Self { version, minify: false }
    }

    /// Whether the back end can write this version.
    pub fn supports(version: Version) -> bool {
        let known = if version.es { Version::ES } else { Version::DESKTOP };
        known.contains(&version.number) && version.at_least(330, 300)
    }
}

/// A whole program as GLSL.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Translation {
    /// The stages, in pipeline order.
    pub shaders: Vec<Shader>,
    /// What the driver must supply.
    pub map: Map,
}

/// One stage as GLSL.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shader {
    /// The stage.
    pub stage: Stage,
    /// The source, from its `#version` on.
    pub text: String,
    /// The extensions that the text requires.
    pub extensions: Vec<Extension>,
}

/// Writes a program with the state of `key` built in.
///
/// Link with [`keep_names`](crate::linker::LinkOptions::keep_names) to see the names of the source's locals.
pub fn translate(program: &LinkedProgram, key: &Key, options: &Options) -> Result<Translation, Error> {
    if !Options::supports(options.version) {
        return Err(Error::Version(options.version));
    }
    if let Some(linked) = program.stages.iter().find(|linked| linked.shader.layout.bindless) {
        return Err(Error::bindless(linked.shader.stage, "main"));
    }
    let stages = lower::lower_program(program, key, options.version)?;

    // An extension may bring a keyword that is one of the program's names, and the text decides which it needs.
    let mut names = Names::new(options, ExtensionSet::default());
    let translation = write_program(program, &stages, key, options, &mut names)?;
    let extensions: Vec<_> = translation.shaders.iter().flat_map(|shader| shader.extensions.iter().copied()).collect();
    let mut stricter = Names::new(options, ExtensionSet::of(&extensions));
    if names.kept_names().all(|name| stricter.can_keep(name)) {
        return Ok(translation);
    }
    write_program(program, &stages, key, options, &mut stricter)
}

fn write_program(
    program: &LinkedProgram,
    stages: &[crate::nir::Shader],
    key: &Key,
    options: &Options,
    names: &mut Names,
) -> Result<Translation, Error> {
    let mut interface = Interface::new(program, stages, key, options.version, names);
    let mut shaders = Vec::with_capacity(stages.len());
    for (position, shader) in stages.iter().enumerate() {
        let dialect = Dialect::new(shader.stage, options.version, program.extensions);
        let mut unit = Unit::new(shader, dialect, names);
        let globals = interface.declare(&mut unit, position);
        let body = body::write(&mut unit, &globals);
        let mut shader = unit.finish(&body)?;
        if options.minify {
            shader.text = minify::minify(&shader.text);
        }
        shaders.push(shader);
    }
    Ok(Translation { shaders, map: interface.into_map(names) })
}
