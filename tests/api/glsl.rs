//! The GLSL back end through the library: keys, and the programs that the command cannot make.

use glslink::linker::{LinkOptions, LinkedProgram};
use glslink::nir::lower::{Comparison, DrawPixels};
use glslink::nir::{BlendEquation, State, StateValue};
use glslink::st::{Key, PointSize};
use glslink::target::Extension;
use glslink::{Preamble, Source, Stage, Status, Target, glsl};

const VERTEX: &str = "void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_Color; gl_BackColor = gl_Color.wzyx; }";
const FRAGMENT: &str = "void main() { gl_FragColor = gl_Color; }";

fn link(sources: &[(Stage, &str)], options: &LinkOptions) -> LinkedProgram {
    let target = Target::named("compat").unwrap();
    let compile = |&(stage, text)| glslink::compile(stage, &Source::new("case", text), &target, &Preamble::default());
    let shaders: Vec<_> = sources.iter().map(compile).collect();
    let outcome = glslink::link(&shaders.iter().collect::<Vec<_>>(), &target, options);
    outcome.program.unwrap_or_else(|| panic!("{:?}", outcome.diagnostics))
}

/// Translates a program, and links the result.
fn translate(program: &LinkedProgram, key: &Key, version: &str) -> glsl::Translation {
    let options = glsl::Options::new(version.parse().unwrap());
    let translation = glsl::translate(program, key, &options).unwrap();
    let target = Target::for_version(options.version);
    let compile = |shader: &glsl::Shader| {
        glslink::compile(shader.stage, &Source::new("emitted", &shader.text), &target, &Preamble::default())
    };
    let shaders: Vec<_> = translation.shaders.iter().map(compile).collect();
    let outcome = glslink::check(&shaders.iter().collect::<Vec<_>>(), &target, &LinkOptions::default());
    assert_eq!(outcome.status, Status::Ok, "{:?}\n{translation:#?}", outcome.diagnostics);
    translation
}

fn with_key(fragment: &str, version: &str, change: impl FnOnce(&mut Key)) -> glsl::Translation {
    let mut key = Key::default();
    change(&mut key);
    translate(&link(&[(Stage::Vertex, VERTEX), (Stage::Fragment, fragment)], &LinkOptions::default()), &key, version)
}

#[track_caller]
fn assert_holds(shader: &glsl::Shader, wanted: &str) {
    assert!(shader.text.contains(wanted), "no `{wanted}` in\n{}", shader.text);
}

#[test]
fn the_alpha_test_discards_by_a_listed_uniform() {
    let translation = with_key(FRAGMENT, "300 es", |key| key.alpha_test = Comparison::Greater);
    assert_holds(&translation.shaders[1], "if (!(glslink_AlphaReference_0_0.x < FrontColor.w)) {\n        discard;");
    let [uniform] = &translation.map.state[..] else { panic!("{:?}", translation.map) };
    assert_eq!(
        (uniform.name.as_str(), &uniform.values[..]),
        ("glslink_AlphaReference_0_0", &[State::AlphaReference.into()][..])
    );
}

#[test]
fn a_blend_equation_fetches_the_colour_before_the_shader_writes_it() {
    let declared = "#version 330 compatibility\nout vec4 color; void main() { color = gl_Color; }";
    for (fragment, name) in [(FRAGMENT, "glslink_FragColor"), (declared, "color")] {
        let translation = with_key(fragment, "300 es", |key| key.blend_equation = Some(BlendEquation::Screen));
        let fragment = &translation.shaders[1];
        assert_eq!(fragment.extensions, [Extension::EXT_shader_framebuffer_fetch]);
        assert_holds(fragment, &format!("inout vec4 {name};"));
        assert_holds(fragment, &format!("void main() {{\n    vec4 t1 = {name};"));
    }
}

#[test]
fn clip_planes_become_distances() {
    let translation = with_key(FRAGMENT, "300 es", |key| key.clip_planes = Some(0b10));
    assert_eq!(translation.shaders[0].extensions, [Extension::EXT_clip_cull_distance]);
    assert_holds(&translation.shaders[0], "gl_ClipDistance[0] = 0.0;");
    assert_holds(&translation.shaders[0], "gl_ClipDistance[1] = dot(glslink_Vertex, glslink_ClipPlane_1_0);");
    assert_eq!(translation.map.state[0].values, [StateValue::new(State::ClipPlane, 1, 0)]);
}

#[test]
fn two_sided_colour_reads_both_sides_in_either_profile() {
    for version in ["300 es", "330 compatibility"] {
        let translation = with_key(FRAGMENT, version, |key| key.two_sided_color = true);
        assert_holds(&translation.shaders[1], "= gl_FrontFacing ? FrontColor : BackColor;");
    }
}

#[test]
fn flat_shading_qualifies_both_sides() {
    let es = with_key(FRAGMENT, "300 es", |key| key.flat_shading = true);
    assert_holds(&es.shaders[0], "flat out vec4 FrontColor;");
    assert_holds(&es.shaders[1], "flat in vec4 FrontColor;");
    let old = with_key(FRAGMENT, "330 compatibility", |key| key.flat_shading = true);
    assert_holds(&old.shaders[0], "flat out vec4 gl_BackColor;");
    assert_holds(&old.shaders[1], "flat in vec4 gl_Color;");
}

#[test]
fn a_colour_reaches_each_draw_buffer() {
    let translation = with_key(FRAGMENT, "300 es", |key| key.draw_buffers = 2);
    assert_holds(&translation.shaders[1], "out vec4 glslink_FragData[2];");
    assert_holds(&translation.shaders[1], "glslink_FragData[1] = FrontColor;");
}

#[test]
fn window_coordinates_are_transformed_only_for_a_flip() {
    let fragment = "#version 120\nvoid main() { gl_FragColor = vec4(gl_FragCoord.xy, gl_PointCoord); }";
    assert_holds(&with_key(fragment, "300 es", |_| ()).shaders[1], "= vec4(gl_FragCoord.xy, gl_PointCoord);");
    let flipped = with_key(fragment, "300 es", |key| key.flip = true);
    assert_eq!(flipped.map.state[0].values, [State::WindowTransform.into()]);
    assert_holds(&flipped.shaders[1], "gl_FragCoord.y * glslink_WindowTransform_0_0.x + glslink_WindowTransform_0_0.y");
}

#[test]
fn missing_stages_are_generated() {
    let program = link(&[(Stage::Fragment, "void main() { gl_FragColor = gl_TexCoord[1]; }")], &LinkOptions::default());
    let mut key = Key::default();
    key.generate_stages = true;
    key.point_size = Some(PointSize::State);
    let translation = translate(&program, &key, "300 es");
    let attributes: Vec<_> = translation.map.attributes.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(attributes, ["glslink_Vertex", "glslink_MultiTexCoord1"]);
    assert_holds(&translation.shaders[0], "gl_PointSize = glslink_PointSize_0_0.x;");
}

#[test]
fn pixels_are_drawn_from_a_sampler_of_their_own() {
    let program = link(&[(Stage::Fragment, FRAGMENT)], &LinkOptions::default());
    let mut key = Key::default();
    key.generate_stages = true;
    key.draw_pixels = Some(DrawPixels::default());
    assert_holds(&translate(&program, &key, "330").shaders[1], "texture(glslink_Pixels, TexCoord0.xy)");
}

#[test]
fn a_program_whose_io_the_linker_lowered_gives_the_same_text() {
    let vertex = "attribute mat2 m; varying vec2 v; void main() { v = m[1]; gl_Position = vec4(m[0], v); }";
    let fragment = "varying vec2 v; void main() { gl_FragColor = v.xyxy; }";
    let [early, late] = [true, false].map(|lower_io| {
        let mut options = LinkOptions::default();
        options.lower_io = lower_io;
        translate(&link(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)], &options), &Key::default(), "330")
    });
    assert_eq!(early, late);
}

#[test]
fn an_old_version_is_refused() {
    let program = link(&[(Stage::Fragment, FRAGMENT)], &LinkOptions::default());
    let version = "150".parse().unwrap();
    assert_eq!(
        glsl::translate(&program, &Key::default(), &glsl::Options::new(version)),
        Err(glsl::Error::Version(version))
    );
}
