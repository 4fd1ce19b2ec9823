//! Program binaries.
//!
//! A binary is a signature, a version, a checksum of the rest, the program's [`Sources`], the [`Details`] of each
//! shader, and then the linked program with a key of the build and target that made it. Any other build or target
//! ignores that last part and links the sources again, so only the layout up to there is a promise. To change it, add a
//! version and keep reading the earlier ones. Version 1 has no details.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cache::Key;
use super::compilation::{Compilation, Input};
use super::link::{Outcome, Recipe};
use super::named_strings::{Includes, NamedStrings};
use super::pool::Task;
use super::shaders::source_of;
use super::{Context, GlError, GlResult};
use crate::Stage;
use crate::linker::{FeedbackMode, LinkOptions, LinkedProgram};

/// The one format that `glGetProgramBinary` gives and `glProgramBinary` takes.
pub const PROGRAM_BINARY_FORMAT: u32 = u32::from_be_bytes(*b"GLNK");

const SIGNATURE: &[u8] = b"glslinkP";
const VERSION: u32 = 2;

/// Spelled out in plain types, so that no change elsewhere can alter its encoding.
#[derive(Serialize, Deserialize)]
struct Sources {
    /// Each shader's position in the pipeline, and its text.
    shaders: Vec<(u8, String)>,
    attribute_bindings: BTreeMap<String, u32>,
    frag_data_bindings: BTreeMap<String, (u32, u32)>,
    feedback_varyings: Vec<String>,
    separate_feedback: bool,
    separable: bool,
}

/// What compiling one shader read besides its text.
#[derive(Default, Serialize, Deserialize)]
struct Details {
    string_starts: Vec<u64>,
    search_paths: Vec<String>,
    /// The named strings that it includes, each with its location.
    included: Vec<(String, Vec<u8>)>,
}

impl Details {
    fn of(input: &Input) -> Self {
        let string_starts = input.source.string_starts().iter().map(|&start| start as u64).collect();
        let Some(includes) = &input.includes else { return Self { string_starts, ..Self::default() } };
        // Only compiling tells which strings are included, and a warm cache may have spared that.
        input.compiled();
        Self { string_starts, search_paths: includes.search_paths.clone(), included: includes.included() }
    }

    fn into_input(self, stage: Stage, text: String, context: &Context) -> Option<Input> {
        let starts = self.string_starts.into_iter().map(|start| start.try_into().ok());
        let starts = starts.collect::<Option<Vec<usize>>>().filter(|starts| starts.is_sorted())?;
        let includes = (!self.included.is_empty()).then(|| {
            let mut strings = NamedStrings::default();
            for (location, bytes) in self.included {
                strings.insert(location, &bytes);
            }
            Includes::new(Arc::new(strings), self.search_paths)
        });
        Some(Input::new(stage, source_of(stage, text, starts), &context.target, includes))
    }
}

impl Sources {
    fn of(Recipe { shaders, options }: &Recipe) -> Self {
        let LinkOptions { attribute_bindings, frag_data_bindings, feedback_varyings, feedback_mode, separable, .. } =
            options.clone();
        Self {
            shaders: shaders
                .iter()
                .map(|shader| (shader.input.stage as u8, shader.input.source.text().into()))
                .collect(),
            attribute_bindings,
            frag_data_bindings,
            feedback_varyings,
            separate_feedback: feedback_mode == FeedbackMode::Separate,
            separable,
        }
    }

    fn into_recipe(self, details: Vec<Details>, context: &Context) -> Option<Recipe> {
        let Self { shaders, attribute_bindings, frag_data_bindings, feedback_varyings, separate_feedback, separable } =
            self;
        let mut details = details.into_iter();
        let compilation = |(stage, text): (u8, String)| {
            let stage = *Stage::ALL.get(usize::from(stage))?;
            let input = details.next().unwrap_or_default().into_input(stage, text, context)?;
            Some(Compilation::new(input, None))
        };
        let feedback_mode = if separate_feedback { FeedbackMode::Separate } else { FeedbackMode::Interleaved };
        let options = LinkOptions {
            attribute_bindings,
            frag_data_bindings,
            feedback_varyings,
            feedback_mode,
            separable,
            ..LinkOptions::default()
        };
        Some(Recipe {
            shaders: shaders.into_iter().map(compilation).collect::<Option<_>>()?,
            options: context.with_own_options(options),
        })
    }
}

impl Context {
    /// `glGetProgramBinary`. Every later release of glslink opens it.
    pub fn program_binary(&self, program: u32) -> GlResult<Vec<u8>> {
        let executable = self.executable(program)?;
        let recipe = &executable.code.recipe;
        let details: Vec<_> = recipe.shaders.iter().map(|shader| Details::of(&shader.input)).collect();
        let parts = (Sources::of(recipe), details, recipe.maker(), &**executable.linked());
        let body = postcard::to_stdvec(&parts).map_err(|_| GlError::OutOfMemory)?;
        Ok([SIGNATURE, &VERSION.to_le_bytes(), blake3::hash(&body).as_bytes(), &body].concat())
    }

    /// `glProgramBinary`. A binary that cannot be used fails the link; it is no error.
    pub fn load_program_binary(&mut self, name: u32, binary: &[u8]) -> GlResult {
        self.check_linkable(name)?;
        let outcome = match self.open(binary) {
            Err(fault) => Outcome::failure(format!("error: the program binary {fault}\n")),
            Ok((recipe, rest)) => match recipe.linked_in(rest) {
                Some(linked) => Outcome::success(linked, recipe, String::new()),
                None => self.linker().link(recipe),
            },
        };
        if let Some(code) = &outcome.code {
            self.set_separable(name, code.linked.is_separable())?;
        }
        let link = Task::new(move || outcome);
        link.wait();
        self.install(name, link)
    }

    /// The recipe, and the bytes after it.
    fn open<'a>(&self, binary: &'a [u8]) -> Result<(Recipe, &'a [u8]), &'static str> {
        const DAMAGED: &str = "is damaged";
        let (version, rest) =
            binary.strip_prefix(SIGNATURE).ok_or("is not one of glslink's")?.split_first_chunk().ok_or(DAMAGED)?;
        let version = u32::from_le_bytes(*version);
        if version > VERSION {
            return Err("comes from a later release of glslink");
        }
        let (_, body) =
            rest.split_first_chunk::<32>().filter(|(sum, body)| blake3::hash(body) == **sum).ok_or(DAMAGED)?;
        let (sources, rest) = postcard::take_from_bytes::<Sources>(body).map_err(|_| DAMAGED)?;
        let (details, rest) = match version {
            1 => (Vec::new(), rest),
            _ => postcard::take_from_bytes(rest).map_err(|_| DAMAGED)?,
        };
        Ok((sources.into_recipe(details, self).ok_or(DAMAGED)?, rest))
    }
}

impl Recipe {
    /// Covers all that decides the linked program besides the sources.
    fn maker(&self) -> Key {
        Key::of(&(self.shaders.iter().map(|shader| &shader.input.target).collect::<Vec<_>>(), &self.options))
    }

    /// The linked program in the last part of a binary, if this build and target made it.
    fn linked_in(&self, bytes: &[u8]) -> Option<LinkedProgram> {
        let (_, linked) = postcard::take_from_bytes::<Key>(bytes).ok().filter(|(maker, _)| *maker == self.maker())?;
        postcard::from_bytes(linked).ok().filter(LinkedProgram::is_consistent)
    }
}
