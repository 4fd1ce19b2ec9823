//! The GLSL of each variant of each program.

use super::by_key::ByKey;
use crate::capi::structs::key::StateKey;
use crate::capi::structs::owned::Owner;
use crate::capi::structs::translation::Translation;
use crate::glsl::{self, Options};
use crate::st::{Executable, GlResult, Key, ProgramCache};

/// The translations that a context has fetched. A failure is kept too, so that it costs only the first draw.
#[derive(Default)]
pub(in crate::capi) struct Translations {
    options: Option<Options>,
    programs: ProgramCache<ByKey<Result<Box<Fetched>, String>>>,
}

struct Fetched {
    translation: Translation,
    /// Keeps what that points to.
    _owner: Owner,
}

fn translate(executable: &Executable, key: &Key, options: &Options) -> Result<Box<Fetched>, String> {
    let translation =
        glsl::translate(executable.linked(), key, options).map_err(|error| describe(&error, executable))?;
    let mut owner = Owner::default();
    let translation = Translation::new(executable.linked(), &translation, &mut owner);
    Ok(Box::new(Fetched { translation, _owner: owner }))
}

/// The error with its place in the source, as in an info log.
fn describe(error: &glsl::Error, executable: &Executable) -> String {
    let mut analyses = error.stage().into_iter().flat_map(|stage| executable.analyses(stage));
    match analyses.find_map(|analysis| error.locate(&analysis)) {
        Some(place) => format!("{}:{}:{}: {error}", place.source().name(), place.line(), place.column()),
        None => error.to_string(),
    }
}

impl Translations {
    pub fn new(options: Options) -> Self {
        Self { options: Some(options), programs: ProgramCache::default() }
    }

    /// A program's translation, or why there is none.
    pub fn fetch(&mut self, executable: &Executable, key: &StateKey) -> GlResult<Result<&Translation, &str>> {
        let Some(options) = self.options else { return Ok(Err("glslink_set_glsl_options has named no version")) };
        let variants = self.programs.of_program(executable.linked(), ByKey::default);
        let fetched = variants.get_or_insert_with(key, |key| translate(executable, key, &options))?;
        Ok(fetched.as_ref().map(|fetched| &fetched.translation).map_err(String::as_str))
    }
}
