//! `glslink explain`

use std::io::Write;

use anyhow::Result;
use glslink::diagnostics::Code;
use glslink::tree::code_named;

use super::exit::Exit;

pub fn run(name: Option<&str>) -> Result<Exit> {
    let mut stdout = std::io::stdout().lock();
    let Some(name) = name else {
        Code::all().try_for_each(|code| writeln!(stdout, "{:32} {}", code.name(), code.rule()))?;
        return Ok(Exit::Success);
    };
    let code = code_named(name).map_err(anyhow::Error::msg)?;
    writeln!(stdout, "{code}\n\n{}\n\nSpecification: {}\n\nAn example:\n", code.rule(), code.section())?;
    code.example().lines().try_for_each(|line| writeln!(stdout, "    {line}"))?;
    Ok(Exit::Success)
}
