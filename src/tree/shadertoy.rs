//! The `shadertoy` preset: a file that defines `mainImage`, between the site's inputs and a `main` that calls it.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::target::Version;
use crate::{Header, Preamble, Source, Stage};

const NAME: &str = "<shadertoy>";

const INPUTS: &str = "\
precision highp float;
precision highp int;
precision highp sampler3D;
#define HW_PERFORMANCE 1
uniform vec3 iResolution;
uniform float iTime;
uniform float iTimeDelta;
uniform float iFrameRate;
uniform int iFrame;
uniform float iChannelTime[4];
uniform vec3 iChannelResolution[4];
uniform vec4 iMouse;
uniform vec4 iDate;
uniform float iSampleRate;
";

const MAIN: &str = "\
out vec4 shadertoy_color;
void main() {
    mainImage(shadertoy_color, gl_FragCoord.xy);
}
";

const VERTEX: &str = "in vec2 corner;\nvoid main() { gl_Position = vec4(corner, 0.0, 1.0); }\n";

pub fn defines_main_image(text: &str) -> bool {
    static DEFINITION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:void|#define)\s+mainImage\s*\(").expect("a valid expression"));
    text.contains("mainImage") && DEFINITION.is_match(text)
}

pub fn defines_main(text: &str) -> bool {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"void\s+main\s*\(").expect("a valid expression"));
    DEFINITION.is_match(text)
}

/// Whether a file has a `mainImage`, and no way to get a `main` that calls it.
pub fn is_lone(text: &str) -> bool {
    defines_main_image(text) && !defines_main(text) && !text.contains("#include")
}

/// Wraps the fragment shaders of a program, and gives it a vertex shader if it has none.
pub fn complete(shaders: &mut Vec<(Stage, Source, Preamble)>) {
    static PRELUDE: LazyLock<Header> = LazyLock::new(|| {
        let channel =
            |n| format!("#ifndef CHANNEL{n}\n#define CHANNEL{n} sampler2D\n#endif\nuniform CHANNEL{n} iChannel{n};\n");
        let text = INPUTS.to_owned() + &(0..4).map(channel).collect::<String>();
        Header::new(&Source::new(NAME, text.replace("CHANNEL", "SHADERTOY_CHANNEL")))
    });
    static EPILOGUE: LazyLock<Header> = LazyLock::new(|| Header::new(&Source::new(NAME, MAIN)));

    for (stage, _, preamble) in shaders.iter_mut() {
        preamble.version.get_or_insert(Version::es(300));
        if *stage == Stage::Fragment {
            preamble.preludes.insert(0, PRELUDE.clone());
            preamble.epilogues.push(EPILOGUE.clone());
        }
    }
    if let [(Stage::Fragment, source, preamble), ..] = &shaders[..] {
        let version = crate::frontend::find_version(source, preamble).or(preamble.version);
        let text = if version.is_some_and(|it| it.at_least(130, 300)) {
            VERTEX.into()
        } else {
            VERTEX.replacen("in", "attribute", 1)
        };
        shaders.push((Stage::Vertex, Source::new(NAME, text), Preamble { version, ..Preamble::default() }));
    }
}
