//! Reads a program in piglit's `.shader_test` format.
//!
//! Besides piglit's own requirements, `[require]` may hold `FEEDBACK INTERLEAVED name...` or `FEEDBACK SEPARATE
//! name...`, which name the varyings that transform feedback captures.

use glslink::linker::{FeedbackMode, LinkOptions};
use glslink::target::{Api, Version};
use glslink::{Source, Stage};

const STAGE_SECTIONS: [(&str, Stage); 6] = [
    ("vertex shader", Stage::Vertex),
    ("tessellation control shader", Stage::TessControl),
    ("tessellation evaluation shader", Stage::TessEvaluation),
    ("geometry shader", Stage::Geometry),
    ("fragment shader", Stage::Fragment),
    ("compute shader", Stage::Compute),
];

const PASSTHROUGH: &str = "#if __VERSION__ >= 130\nin vec4 piglit_vertex;\n#else\nattribute vec4 piglit_vertex;\n#endif\n\
                           void main() { gl_Position = piglit_vertex; }\n";

/// One program, and what it asks of the implementation.
#[derive(Default)]
pub struct Case {
    /// The API that the requirements pick, if the case has any.
    pub api: Option<Api>,
    /// The version of a shader that has no `#version`.
    pub version: Option<Version>,
    pub shaders: Vec<(Stage, Source)>,
    pub options: LinkOptions,
    /// The other sections, such as `require` and `test`, each with its heading. The text before the first has none.
    pub sections: Vec<(String, Source)>,
}

impl Case {
    /// Reads a `.shader_test`. Each source knows the line of the file at which it starts.
    pub fn shader_test(name: &str, text: &str) -> Self {
        let mut case = Self::default();
        for (heading, first_line, body) in sections(text) {
            let source = Source::section(name, body, first_line);
            match STAGE_SECTIONS.iter().find(|(known, _)| *known == heading) {
                Some(&(_, stage)) => case.shaders.push((stage, source)),
                None if heading == "vertex shader passthrough" => {
                    case.shaders.push((Stage::Vertex, Source::section(name, PASSTHROUGH, first_line - 1)));
                }
                None => {
                    if heading == "require" {
                        case.require(body);
                    }
                    case.sections.push((heading.into(), source));
                }
            }
        }
        case
    }

    fn require(&mut self, body: &str) {
        let (mut profile, mut gl, mut glsl) = ("", 0, None);
        for line in body.lines().map(str::trim) {
            if let Some((language, rest)) = line.split_once(">=") {
                match language.trim_end().strip_prefix("GL").map(str::trim_start) {
                    Some(api @ ("" | "ES" | "CORE" | "COMPAT")) if gl == 0 => (profile, gl) = (api, hundredths(rest)),
                    Some("SL" | "SL ES") if glsl.is_none() => glsl = Some(hundredths(rest)),
                    _ => {}
                }
            } else if let Some((mode, names)) = line.strip_prefix("FEEDBACK ").and_then(|rest| rest.split_once(' ')) {
                self.options.feedback_mode =
                    if mode == "SEPARATE" { FeedbackMode::Separate } else { FeedbackMode::Interleaved };
                self.options.feedback_varyings = names.split_whitespace().map(String::from).collect();
            }
            self.options.separable |= line == "SEPARABLE PROGRAM ENABLED";
        }
        let number = glsl.unwrap_or(if profile == "ES" { 100 } else { 110 });
        self.version = Some(version_of(number));
        self.api = Some(match profile {
            "ES" => Api::Es,
            "COMPAT" => Api::Compatibility,
            _ if number >= 140 || gl >= 310 => Api::Core,
            _ => Api::Compatibility,
        });
    }
}

/// The version of a number that says by itself whether it is GLSL ES.
fn version_of(number: u16) -> Version {
    if matches!(number, 100 | 300 | 310 | 320) { Version::es(number) } else { Version::desktop(number) }
}

/// 330 for ` 3.3` or ` 3.30 es`; 0 for what is no number.
fn hundredths(text: &str) -> u16 {
    let number = text.trim_start().split(|letter: char| !letter.is_ascii_digit() && letter != '.').next();
    number.and_then(|number| number.parse::<f64>().ok()).map_or(0, |number| (number * 100.0).round() as u16)
}

/// Each section's heading, the number of the first line under it, and its text.
fn sections(text: &str) -> Vec<(&str, u32, &str)> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let (mut sections, mut heading, mut first_line, mut start) = (Vec::new(), "", 1, 0);
    for bracket in memchr::memchr_iter(b'[', text.as_bytes()).filter(|&at| at == 0 || text.as_bytes()[at - 1] == b'\n')
    {
        let line = text[bracket..].split_inclusive('\n').next().unwrap_or_default();
        if let Some((next, _)) = line[1..].split_once(']') {
            let body = &text[start..bracket];
            sections.push((heading, first_line, body));
            let lines = memchr::memchr_iter(b'\n', body.as_bytes()).count() as u32;
            (heading, first_line, start) = (next, first_line + lines + 1, bracket + line.len());
        }
    }
    sections.push((heading, first_line, &text[start..]));
    sections
}
