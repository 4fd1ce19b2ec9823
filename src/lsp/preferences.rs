//! The editor's settings for the server.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use glslink::tree::{Disk, Settings, Warnings, find_target};
use serde::Deserialize;
use serde_json::Value;

/// A folder may bring such settings with it, so none of them allows a `filter`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written {
    variant: Option<String>,
    options: BTreeMap<String, Value>,
    targets: Vec<String>,
    warn: Vec<Warnings>,
    dim_skipped: Option<bool>,
}

pub struct Preferences {
    pub settings: Settings,
    /// The variant to have in view. All are checked.
    pub variant: Option<String>,
    pub dims_skipped: bool,
}

impl Preferences {
    pub fn new(allow_filter: bool) -> Self {
        let mut settings = Settings::default();
        settings.allow_filter = allow_filter;
        Self { settings, variant: None, dims_skipped: true }
    }

    /// These, with the settings of an object in place of the earlier ones.
    pub fn with(&self, object: &Value) -> Result<Self> {
        let written = Written::deserialize(object)?;
        let mut new = Self::new(self.settings.allow_filter);
        new.variant = written.variant;
        new.dims_skipped = written.dim_skipped != Some(false);
        new.settings.warn = written.warn.into_iter().flat_map(|warnings| warnings.0).collect();
        for name in &written.targets {
            new.settings.targets.push(find_target(Arc::new(Disk), name)?);
        }
        for (name, value) in written.options {
            new.set_option(name, value.as_str().map_or_else(|| value.to_string(), String::from));
        }
        Ok(new)
    }

    pub fn set_option(&mut self, name: String, value: String) {
        self.settings.options.retain(|(other, _)| *other != name);
        self.settings.options.push((name, value));
    }
}
