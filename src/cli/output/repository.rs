//! Paths and ranges as code-hosting sites take them.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use glslink::diagnostics::Location;

/// The checkout that a real path lies in.
fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

fn from_checkout(file: &Path) -> Option<PathBuf> {
    let real = file.canonicalize().ok()?;
    let current = Path::new(".").canonicalize().ok()?;
    // A submodule's files are named from the checkout in which the command runs.
    let checkout =
        checkout_of(&current).filter(|checkout| real.starts_with(checkout)).or_else(|| checkout_of(&real))?;
    Some(real.strip_prefix(checkout).ok()?.into())
}

/// A place's file from the root of its repository, or else as it was named.
pub fn path(at: &Location) -> String {
    static PATHS: LazyLock<Mutex<HashMap<String, String>>> = LazyLock::new(Mutex::default);
    let name = at.source().name();
    let find = || {
        from_checkout(name.as_ref()).map_or(name.into(), |path| path.display().to_string()).replace(MAIN_SEPARATOR, "/")
    };
    PATHS.lock().unwrap_or_else(PoisonError::into_inner).entry(name.into()).or_insert_with(find).clone()
}

/// The place just after a place.
pub fn end(at: &Location) -> Location {
    let end = at.range().end;
    Location::new(at.source(), end..end)
}
