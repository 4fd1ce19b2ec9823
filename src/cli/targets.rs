//! `glslink targets`

use std::io::Write;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glslink::Target;
use glslink::target::{Extension, Limit};
use glslink::tree::{Disk, find_target};

/// Lists the built-in targets, or prints one in the form of a target file.
pub fn show(name: Option<&str>) -> Result<()> {
    let mut out = std::io::stdout().lock();
    let Some(name) = name else {
        for target in Target::all() {
            let kind = if target.is_strict() {
                "minimum limits, no extensions, strict"
            } else {
                "generous limits, all extensions, lenient"
            };
            let versions: Vec<_> =
                target.versions().map(|it| format!("{}{}", it.number, if it.es { "es" } else { "" })).collect();
            writeln!(out, "{:7} {kind:41} {}", target.name(), versions.join(" "))?;
        }
        writeln!(out, "\nThe browsers' extensions follow a `+`, as in `webgl1+EXT_frag_depth` or `webgl2+all`:")?;
        for target in Target::all() {
            for extension in target.browser_extensions() {
                writeln!(out, "{}+{extension}", target.name())?;
            }
        }
        return Ok(());
    };
    let target = find_target(Arc::new(Disk), name)?;
    ensure!(Target::named(name).is_some(), "{name} is a target file already");
    writeln!(out, "base = \"{name}\"\nextensions = [")?;
    Extension::ALL
        .iter()
        .filter(|&&it| target.supports(it))
        .try_for_each(|it| writeln!(out, "    \"{}\",", it.name()))?;
    writeln!(out, "]\n\n[limits]")?;
    Ok(Limit::ALL.iter().try_for_each(|&limit| writeln!(out, "{} = {}", limit.name(), target.limit(limit)))?)
}
