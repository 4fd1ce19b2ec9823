//! GLSL for a program.

use std::ffi::c_char;

use super::key::StateKey;
use super::owned::Owner;
use super::translation::Translation;
use super::variant_cache::ByKey;
use super::{on, sized, text};
use crate::capi::current::{Handle, refuse};
use crate::glsl::{self, Options};
use crate::st::GlError::InvalidValue;
use crate::st::{Executable, GlResult, Key, ProgramCache, require};

/// Names are short, and blanks are left out.
pub const GLSLINK_GLSL_MINIFY: u32 = 1;
/// What is linked from now on keeps the names of its locals. That costs time, and bypasses the disk cache of links.
pub const GLSLINK_GLSL_KEEP_NAMES: u32 = 1 << 1;

/// The translations that a context has fetched. A failure is kept too, so that it costs only the first draw.
#[derive(Default)]
pub(super) struct Translations {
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

fn fetch(handle: &mut Handle, program: u32, key: &StateKey) -> GlResult<*const Translation> {
    let Translations { options, programs } = &mut handle.back_ends.glsl;
    let message = &mut handle.message;
    let executable = handle.context.program(program)?.executable_in_use();
    let executable = executable.ok_or_else(|| refuse(message, "the program is not linked"))?;
    let options = options.ok_or_else(|| refuse(message, "glslink_set_glsl_options has named no version"))?;
    let fetched = programs.of_program(executable.linked(), ByKey::default);
    match fetched.get_or_insert_with(key, |key| translate(executable, key, &options))? {
        Ok(fetched) => Ok(&raw const fetched.translation),
        Err(reason) => Err(refuse(message, reason)),
    }
}

/// Says which GLSL to write: "330" to "460", the same with " compatibility", "300 es", "310 es" or "320 es". `flags` has
/// any of the GLSLINK_GLSL_ bits. All translations that were fetched before become invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_glsl_options(context: *mut Handle, version: *const c_char, flags: u32) -> bool {
    // SAFETY: the header's rule for strings.
    let version = unsafe { text(version) };
    let set = |handle: &mut Handle| {
        let version = version?.parse().ok().filter(|&version| Options::supports(version)).ok_or(InvalidValue)?;
        require(flags & !(GLSLINK_GLSL_MINIFY | GLSLINK_GLSL_KEEP_NAMES) == 0, InvalidValue)?;
        let mut options = Options::new(version);
        options.minify = flags & GLSLINK_GLSL_MINIFY != 0;
        handle.context.set_keep_names(flags & GLSLINK_GLSL_KEEP_NAMES != 0);
        handle.back_ends.glsl = Translations { options: Some(options), programs: ProgramCache::default() };
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, set) }.is_some()
}

/// Returns a program as GLSL with the state of a key built in, or NULL. It need not be in use. A translation is made once
/// and kept. A NULL key is the one that changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_fetch_glsl(
    context: *mut Handle,
    key: *const StateKey,
    program: u32,
) -> *const Translation {
    // SAFETY: the header's rule for structures with a size.
    let key = unsafe { sized(key) };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, |handle| fetch(handle, program, &key)) }.unwrap_or(std::ptr::null())
}
