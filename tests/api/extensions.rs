//! What extensions need of a device's target, of the back ends and of the stored forms.

use glslink::linker::{LinkOptions, LinkedProgram};
use glslink::nir::Shader;
use glslink::target::Extension;
use glslink::{Preamble, Source, Stage, Target, spirv, st};

/// The errors of a vertex shader on a device that has these extensions.
fn errors_on(extensions: &[Extension], body: &str) -> Vec<String> {
    let mut target = Target::named("es30").unwrap();
    for &extension in extensions {
        target.set_extension(extension, true);
    }
    let text = format!(
        "#version 300 es\n#extension GL_OVR_multiview : require\nlayout(num_views = 2) in;\n\
         uniform mat4 eyes[2]; uniform int n; in vec4 at; out vec4 seen;\n\
         vec4 from(uint view) {{ return eyes[view] * at; }}\nvoid main() {{ {body} }}"
    );
    let compile = |stage, text| glslink::compile(stage, &Source::new("case", text), &target, &Preamble::default());
    let shaders = [compile(Stage::Vertex, text.as_str()), compile(Stage::Fragment, "#version 300 es\nvoid main() {}")];
    let outcome = glslink::check(&[&shaders[0], &shaders[1]], &target, &LinkOptions::default());
    outcome.diagnostics.iter().filter(|it| it.is_error()).map(|it| it.message.clone()).collect()
}

#[test]
fn without_multiview2_only_the_position_depends_on_the_view() {
    let independent = [
        "gl_Position = from(gl_ViewID_OVR); seen = from(0u);",
        "vec4 v = from(gl_ViewID_OVR); gl_Position = v; v = at; seen = v;",
        "if (gl_ViewID_OVR == 0u) gl_Position = at; seen = at;",
    ];
    for body in independent {
        assert_eq!(errors_on(&[Extension::OVR_multiview], body), [""; 0], "{body}");
    }
    let dependent = [
        "seen = from(gl_ViewID_OVR);",
        "gl_Position = from(gl_ViewID_OVR); seen = gl_Position;",
        "seen = -at; if (gl_ViewID_OVR == 0u) seen = at;",
        "vec4 v = at; for (int i = 0; i < n; i++) { v *= 2.0; if (uint(i) == gl_ViewID_OVR) break; } seen = v;",
        "vec4 both[2] = vec4[](at, at); both[gl_ViewID_OVR] = -at; seen = both[n];",
    ];
    for body in dependent {
        assert_eq!(errors_on(&[Extension::OVR_multiview], body), ["`seen` depends on `gl_ViewID_OVR`"], "{body}");
        assert_eq!(errors_on(&[Extension::OVR_multiview, Extension::OVR_multiview2], body), [""; 0], "{body}");
    }
}

fn link_fragment(version: &str, extensions: &str, code: &str) -> LinkedProgram {
    let directives: String = extensions.split(' ').map(|name| format!("#extension GL_{name} : require\n")).collect();
    let source = Source::new("case", format!("#version {version}\n{directives}{code}"));
    let target = glslink::implied_target(&source, &Preamble::default());
    let shader = glslink::compile(Stage::Fragment, &source, &target, &Preamble::default());
    let mut options = LinkOptions::default();
    options.separable = true;
    let outcome = glslink::link(&[&shader], &target, &options);
    outcome.program.unwrap_or_else(|| panic!("{:?}", outcome.diagnostics))
}

fn with_handles() -> LinkedProgram {
    let code = "uniform sampler2D bound; uniform Block { sampler2D maps[2]; writeonly image2D target; };
        flat in samplerCube sky; uniform int n;
        void main() { imageStore(target, ivec2(uvec2(bound)), texture(maps[n], vec2(0)) + texture(sky, vec3(1))); }";
    link_fragment("450", "ARB_bindless_texture", code)
}

fn with_depth_fetch() -> LinkedProgram {
    let code = "uniform __samplerExternal2DY2YEXT video; layout(yuv) out lowp vec4 color;
        void main() { color = texture(video, vec2(gl_LastFragDepthARM)); }";
    link_fragment("300 es", "EXT_YUV_target ARM_shader_framebuffer_fetch_depth_stencil", code)
}

fn spirv_refusal(program: &LinkedProgram) -> String {
    let variants = st::Variants::of(program, spirv::Backend::default());
    variants.and_then(|mut variants| variants.get(&st::Key::default())).expect_err("a refusal").to_string()
}

#[test]
fn the_spirv_back_end_says_what_it_cannot_follow() {
    assert_eq!(
        spirv_refusal(&with_handles()),
        "the fragment shader uses bindless handles, which no back end can follow"
    );
    assert_eq!(
        spirv_refusal(&with_depth_fetch()),
        "the SPIR-V back end has no input attachment for `gl_LastFragDepthARM`"
    );
}

#[test]
fn the_stored_forms_hold_what_extensions_bring() {
    let extensions = "KHR_shader_subgroup_clustered EXT_demote_to_helper_invocation ARB_fragment_shader_interlock \
        EXT_shader_framebuffer_fetch_non_coherent";
    let code = "layout(sample_interlock_ordered) in; layout(noncoherent) inout vec4 color;
        void main() {
            beginInvocationInterlockARB();
            if (subgroupElect()) demote;
            endInvocationInterlockARB();
            color = subgroupClusteredMax(color, 4u) + float(helperInvocationEXT());
        }";
    let cases = [
        (
            link_fragment("450", extensions, code),
            &["reduce(Max, Cluster(4))", "interlock=SampleOrdered", "noncoherent"][..],
        ),
        (with_handles(), &["handle_samplerCube", "handle_image2D", "= handle %", "bindless=true"]),
        (with_depth_fetch(), &["__samplerExternal2DY2YEXT", "yuv=true", "LastFragDepth"]),
    ];
    for (program, words) in cases {
        let shader = &program.stages[0].shader;
        let text = shader.to_string();
        for word in words {
            assert!(text.contains(word), "no `{word}` in\n{text}");
        }
        assert_eq!(text.parse::<Shader>().unwrap().to_string(), text);
        assert_eq!(Shader::from_bytes(&shader.to_bytes()).unwrap().to_string(), text);
    }
}
