//! A preprocessed shader as text.

use std::fmt;

use super::Unit;
use crate::diagnostics::SourceMap;
use crate::frontend::token::Flags;
use crate::target::Version;

pub struct Text<'a> {
    pub unit: &'a Unit,
    /// With these, a comment gives the file and line wherever the tokens move to another file.
    pub sources: Option<&'a SourceMap>,
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.unit;
        let profile = match unit.language.version {
            Version { es: true, number: 300.., .. } => " es",
            Version { compatibility: true, number: 150.., .. } => " compatibility",
            _ => "",
        };
        write!(f, "#version {}{profile}", unit.language.version.number)?;
        for extension in unit.language.enabled.iter() {
            write!(f, "\n#extension {} : enable", extension.name())?;
        }
        if unit.invariant_all {
            f.write_str("\n#pragma STDGL invariant(all)")?;
        }
        let mut previous_end = None;
        let mut marked = 0..0;
        for token in &unit.tokens {
            if let Some(sources) = self.sources.filter(|_| !marked.contains(&token.span.start)) {
                marked = sources.extent(token.span);
                let at = sources.locate(token.span);
                let name = at.source().name().replace(char::is_control, "\u{fffd}");
                write!(f, "\n// {name}:{}", at.line())?;
                previous_end = None;
            }
            let gap = match previous_end {
                Some(end) if end == token.spelled_at && !token.flags.contains(Flags::AFTER_SPACE) => "",
                Some(_) if !token.flags.contains(Flags::STARTS_LINE) => " ",
                _ => "\n",
            };
            let spelling = unit.symbols.spelling(token);
            write!(f, "{gap}{spelling}")?;
            previous_end = Some(token.spelled_at + spelling.len() as u32);
        }
        writeln!(f)
    }
}
