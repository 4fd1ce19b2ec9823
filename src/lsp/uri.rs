//! Paths as `file:` URIs.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

/// `None` for a buffer that is no file, such as one that has never been saved.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.as_str().strip_prefix("file://")?).decode_utf8().ok()?;
    let path = match rest.strip_prefix('/') {
        Some(drive) if cfg!(windows) => PathBuf::from(drive),
        Some(_) => PathBuf::from(&*rest),
        None => PathBuf::from(format!("//{rest}")),
    };
    Some(path.components().collect())
}

pub fn from_path(path: &Path) -> Uri {
    let mut text = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        let plain = text.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "").replace('\\', "/");
        text = plain.strip_prefix("//").map_or_else(|| format!("/{plain}"), String::from);
    }
    format!("file://{}", utf8_percent_encode(&text, ESCAPED)).parse().expect("all but plain letters are escaped")
}
