//! The directives that choose the dialect: `#version`, `#extension` and `#pragma`.

use super::Preprocessor;
use crate::Stage;
use crate::diagnostics::{Diagnostic, Span, codes};
use crate::frontend::language::implied_by;
use crate::frontend::report::{Checked, suggest};
use crate::frontend::token::{Kind, Token};
use crate::target::{Api, Extension, ExtensionSet, Version};

/// What other compilers want before `#include`.
const INCLUDE_EXTENSIONS: [&str; 2] = ["GL_ARB_shading_language_include", "GL_GOOGLE_include_directive"];

impl Preprocessor<'_> {
    /// Settles the version, and puts the preamble before whatever comes next.
    pub(super) fn start(&mut self) {
        self.started = true;
        let version = &mut self.unit.language.version;
        // 1.40 has no profiles: the context decides.
        version.compatibility |= *version == Version::desktop(140) && self.target.api() == Api::Compatibility;
        if !self.saw_version && self.hoisted.is_none() && !self.is_as_in_c() {
            let _ = self.check_supported(self.unit.language.version, self.unit.start);
        }
        self.define_from_preamble();
        for prelude in self.preamble.preludes.iter().rev() {
            self.open_file(prelude, None);
        }
    }

    fn check_supported(&mut self, version: Version, span: Span) -> Checked<()> {
        let name = self.target.name();
        let message = if !self.target.versions().any(|known| (known.number, known.es) == (version.number, version.es)) {
            format!("the target `{name}` does not have {version}")
        } else if version.compatibility && version.number >= 150 && self.target.api() != Api::Compatibility {
            format!("the target `{name}` does not have the compatibility profile")
        } else {
            return Ok(());
        };
        self.stopped = true;
        let reported = self.reporter.error(codes::VERSION, span, message);
        let versions: Vec<String> = self.target.versions().map(|known| known.number.to_string()).collect();
        self.reporter.help(|| Some(format!("its versions are {}", versions.join(", "))));
        Err(reported)
    }

    pub(super) fn version(&mut self, hash: &Token, name: &Token, mut rest: &[Token]) -> Checked<()> {
        if self.preamble.forced_version.is_some() {
            return Ok(());
        }
        self.unit.states_version = self.reporter.sources.extent(self.unit.start).contains(&hash.span.start);
        let is_first = !std::mem::replace(&mut self.saw_version, true);
        let is_included = !self.waiting.is_empty();
        if !is_first || self.started && !is_included && !self.is_as_in_c() {
            self.stopped = true;
            return Err(self.reporter.error(codes::VERSION, name, "`#version` must come once, before anything else"));
        }
        let was_stopped = std::mem::replace(&mut self.stopped, true);
        let number = self.expect(Kind::Number, "a version number", name, &mut rest)?;
        self.expect_end(rest.get(1..).unwrap_or_default())?;
        let named = Version::named(self.spelling(number), rest.first().map(|profile| self.spelling(profile)));
        let stated = named.map_err(|why| self.reporter.error(codes::VERSION, number, why))?;
        let version = self.target.workarounds().version_for(stated);
        if self.is_as_in_c() {
            // No directive of a loader's depends on the version, so one run is enough wherever it stands.
            self.stopped = was_stopped;
            self.unit.language.version = version;
            return Ok(());
        }
        if self.started && self.hoisted.is_none() {
            self.hoisted = Some(version);
            return Ok(());
        }
        self.stopped = was_stopped;
        self.check_supported(version, number.span)?;
        if version.es && version.number >= 300 && !is_included && !self.file.is_on_first_line(hash.span.start) {
            let message = format!("in {version}, `#version` must be on the first line");
            self.reporter.add(Diagnostic::leniency(self.target.is_strict(), codes::VERSION_NOT_FIRST, message), name);
        }
        if !self.started {
            self.unit.language.version = version;
            self.start();
        }
        Ok(())
    }

    pub(super) fn offers(&self, extension: Extension) -> bool {
        let needs_compatibility = matches!(extension, Extension::ARB_compatibility | Extension::EXT_gpu_shader4);
        // Drivers offer it in every version.
        let is_too_early = extension == Extension::ARB_gpu_shader_int64 && self.unit.language.version.number < 400;
        self.target.supports(extension)
            && extension.exists_in(self.unit.language.version)
            && !(is_too_early && self.target.is_strict())
            && (!needs_compatibility || self.target.api() == Api::Compatibility)
    }

    pub(super) fn extension(&mut self, directive: &Token, rest: &[Token]) -> Checked<()> {
        let outcome = self.set_behaviour(directive, rest);
        if outcome.is_err() {
            // Each use of the extension would be one more error.
            self.distrust_rest();
        } else if let Some(code) = self.unit.tokens.first().map(|token| token.span)
            && !self.preamble.hoist_extensions
            && !rest.last().is_some_and(|behaviour| self.may_come_late(behaviour))
        {
            let is_error = !self.target.workarounds().late_extension;
            let late = Diagnostic::leniency(is_error, codes::LATE_EXTENSION, "`#extension` must come before all code");
            self.reporter.add(late, directive);
            self.reporter.note(code, "the code starts here");
        }
        outcome
    }

    fn set_behaviour(&mut self, directive: &Token, mut rest: &[Token]) -> Checked<()> {
        const BEHAVIOURS: &str = "`require`, `enable`, `warn` or `disable`";
        let name = self.expect(Kind::Word, "an extension's name", directive, &mut rest)?;
        let colon = self.expect(Kind::Colon, "`:`", name, &mut rest)?;
        let behaviour = self.expect(Kind::Word, BEHAVIOURS, colon, &mut rest)?;
        self.expect_end(rest)?;
        let (required, enabled, quiet) = match self.spelling(behaviour) {
            "require" => (true, true, true),
            "enable" => (false, true, true),
            "warn" => (false, true, false),
            "disable" => (false, false, false),
            _ => return Err(self.malformed(behaviour, BEHAVIOURS)),
        };
        let text = self.unit.symbols.text(name.symbol).clone();
        let chosen = match Extension::named(&text).filter(|&extension| self.offers(extension)) {
            Some(extension) => ExtensionSet::of(&[&[extension], implied_by(extension)].concat()),
            // As in glslang, Google's directive also lets `#line` name a file.
            None if self.includer().is_some() && text == "GL_GOOGLE_include_directive" => {
                ExtensionSet::of(&[Extension::GOOGLE_cpp_style_line_directive])
            }
            None if self.includer().is_some() && INCLUDE_EXTENSIONS.contains(&text.as_str()) => return Ok(()),
            None if text != "all" => return self.unsupported_extension(name, required),
            None if quiet => return Err(self.malformed(behaviour, "`warn` or `disable` for `all`")),
            None => ExtensionSet::ALL,
        };
        for extension in chosen.iter() {
            let offered = self.offers(extension);
            self.unit.language.enabled.set(extension, enabled && offered);
            self.unit.language.quiet.set(extension, quiet && offered);
            self.unit.disabled.set(extension, !enabled);
        }
        Ok(())
    }

    fn unsupported_extension(&mut self, token: &Token, required: bool) -> Checked<()> {
        let name = self.unit.symbols.text(token.symbol);
        let version = self.unit.language.version;
        let message = format!("the target `{}` does not have `{name}` in {version}", self.target.name());
        self.reporter.add(Diagnostic::leniency(required, codes::UNSUPPORTED_EXTENSION, message), token);
        let known = Extension::ALL.iter().filter(|extension| extension.exists_in(version));
        let optional = Extension::named(name).filter(|&it| it.exists_in(version) && !self.target.supports(it));
        self.reporter.help(|| {
            if let Some(asked) = optional.and_then(|extension| self.target.browser_extension_for(extension)) {
                Some(format!("if your page asks for it with `getExtension`, add `+{asked}` to the target's name"))
            } else if optional.is_some() {
                Some("if your devices have it, add it to `extensions` in a target file; see `glslink targets`".into())
            } else {
                suggest(name, known.map(|extension| extension.name()))
            }
        });
        if required { Err(self.reporter.suppress()) } else { Ok(()) }
    }

    pub(super) fn pragma(&mut self, name: &Token, rest: &[Token]) -> Checked<()> {
        let words: Vec<&str> = rest.iter().take(6).map(|token| self.unit.symbols.spelling(token)).collect();
        if words == ["once"] {
            self.read_once.insert(self.file.identity().into());
        }
        if let ["debug" | "optimize", "(", "on" | "off", ")"] = words[..] {
            let (counted, depth) = &mut self.braces;
            for token in &self.unit.tokens[*counted..] {
                *depth += i32::from(token.kind == Kind::LeftBrace) - i32::from(token.kind == Kind::RightBrace);
            }
            *counted = self.unit.tokens.len();
            if *depth > 0 {
                return Err(self.reporter.error(
                    codes::DIRECTIVE,
                    name,
                    format!("`#pragma {}` must stand outside functions", words[0]),
                ));
            }
        }
        let language = &self.unit.language;
        if words == ["STDGL", "invariant", "(", "all", ")"] && language.version.at_least(120, 100) {
            // Only GLSL ES 1.00 and GLSL 4.60 let a fragment shader have it.
            if language.stage == Stage::Fragment && !matches!(language.version.number, 100 | 460) {
                let message = "a fragment shader cannot make all its outputs invariant";
                return Err(self.reporter.error(codes::INVARIANT, name, message));
            }
            self.unit.invariant_all = true;
        }
        Ok(())
    }
}
