//! The options of `[options]`, the setting that the user chooses, and the settings that are possible.

use indexmap::IndexSet;

use super::config::Config;
use super::error::{Error, Result};
use super::options::{Form, Setting, TreeOption, option_named};
use super::settings::Settings;
use super::toml_file::TomlFile;
use crate::frontend::explore::{Set, Sets};

/// Adds those of `[options]` after a preset's.
pub fn add_options(options: &mut Vec<TreeOption>, config: &Config, file: &TomlFile) -> Result<()> {
    let of_preset: IndexSet<String> = options.iter().map(|option| option.name.clone()).collect();
    for (name, values) in &config.options {
        let is_word = name.get_ref().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_word || !name.get_ref().starts_with(|first: char| !first.is_ascii_digit()) {
            return Err(file.error("an option's name is that of a macro", name.span()));
        } else if values.is_empty() {
            return Err(file.error("an option needs at least one value", name.span()));
        } else if of_preset.contains(name.get_ref()) {
            return Err(file.error("the shaders declare this option already", name.span()));
        }
        let values: IndexSet<_> = values.iter().map(|value| value.0.clone()).collect();
        options.push(TreeOption {
            name: name.get_ref().clone(),
            values: values.into_iter().collect(),
            form: Form::Override,
            lines: Vec::new(),
            is_swept: true,
        });
    }
    Ok(())
}

/// Gives the setting to check, and those that a sweep may try. An option that the user sets is no longer swept.
pub fn choose_setting(
    options: &mut [TreeOption],
    config: &Config,
    file: &TomlFile,
    settings: &Settings,
    sets: &mut Sets,
) -> Result<(Setting, Set)> {
    let mut setting = vec![0; options.len()];
    // The workspace refuses a name that none of its trees has.
    for (name, value) in &settings.options {
        if let Ok(index) = option_named(options, name) {
            setting[index] = options[index].value_named(value).map_err(Error::Request)?;
            options[index].is_swept = false;
        }
    }

    let mut possible = Set::ALL;
    for entry in &config.impossible {
        let mut impossible = Set::ALL;
        for (name, value) in entry.get_ref() {
            let index = option_named(options, name.get_ref()).map_err(|why| file.error(why, name.span()))?;
            let wanted =
                options[index].value_named(&value.0.to_string()).map_err(|why| file.error(why, name.span()))?;
            let with_value = sets.with_values(index, options[index].values.len(), |value| value == wanted);
            impossible = sets.and(impossible, with_value);
        }
        if sets.decide(impossible, |option| Some(setting[option])) == Some(true) {
            let what = if settings.options.is_empty() { "the default setting" } else { "the setting of `--set`" };
            return Err(file.error(format!("this makes {what} impossible"), entry.span()));
        }
        possible = sets.without(possible, impossible);
        if sets.is_exhausted() {
            return Err(file.error("there are too many impossible settings to keep track of", entry.span()));
        }
    }
    Ok((setting, possible))
}
