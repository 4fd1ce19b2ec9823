//! A module follows Vulkan's rules, and what the driver says of its device.

use ::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, GlslStd450Op as Glsl, Op};
use glslink::Stage;
use glslink::spirv::{BindingKind, Options, Vulkan};

use super::{Code, fragment, stage_with, text};

fn for_vulkan(vulkan: Vulkan) -> Options {
    let mut options = Options::default();
    options.vulkan = vulkan;
    options
}

#[test]
fn each_version_gets_its_own_spirv() {
    let source = "#version 450\nbuffer B { int n; }; void main() { n = gl_InstanceID; }";
    let written = [Vulkan::V1_0, Vulkan::V1_1, Vulkan::V1_2].map(|vulkan| {
        let code = stage_with(Stage::Vertex, source, for_vulkan(vulkan));
        (code.module.words[1], code.decorated(Decoration::BufferBlock).len(), code.count(Op::Extension))
    });
    assert_eq!(written, [(0x10000, 1, 1), (0x10300, 0, 0), (0x10500, 0, 0)]);
}

#[test]
fn only_floats_of_a_lower_precision_are_relaxed() {
    let source = "#version 300 es\nin mediump float m; in highp float h; flat in lowp int i; out highp vec4 color;
        void main() { color = vec4(m * m, h + h, float(i - 5), 0); }";
    let code = stage_with(Stage::Fragment, source, Options::default());
    let relaxed: Vec<u32> = code.decorated(Decoration::RelaxedPrecision).into_iter().map(|(id, _)| id).collect();
    let is_relaxed = |op| relaxed.contains(&code.all(op).next().unwrap()[1]);
    assert_eq!([Op::FMul, Op::FAdd, Op::ISub, Op::ConvertSToF].map(is_relaxed), [true, false, false, false]);
    let variables = code.all(Op::Variable).map(|operands| operands[1]).filter(|id| relaxed.contains(id));
    assert_eq!(variables.map(|id| code.name(id)).collect::<Vec<_>>(), ["m"]);
}

#[test]
fn a_default_block_moves_to_storage_only_past_a_stated_range() {
    let source = "#version 450\nuniform float t[5000]; uniform int i; out float c; void main() { c = t[i]; }";
    let kinds = [None, Some(80_016), Some(65_536)].map(|range| {
        let mut options = Options::default();
        options.max_uniform_buffer_range = range;
        let binding = &stage_with(Stage::Fragment, source, options).module.map.bindings[0];
        assert_eq!(binding.size, Some(80_016));
        binding.kind
    });
    assert_eq!(kinds, [BindingKind::Uniforms, BindingKind::Uniforms, BindingKind::StorageUniforms]);
}

#[test]
fn depth_is_clamped() {
    let code = fragment("in float depth; void main() { gl_FragDepth = depth; }");
    assert_eq!(code.calls(Glsl::FClamp), 1);
}

#[test]
fn indexed_texel_buffers_have_their_own_capabilities() {
    let source = "#version 450\nuniform samplerBuffer s[2]; layout(r32f) uniform imageBuffer m[2]; uniform int i;
        out vec4 c; void main() { c = texelFetch(s[i], 0) + imageLoad(m[i], 0); }";
    let code = stage_with(Stage::Fragment, source, for_vulkan(Vulkan::V1_1));
    assert!(code.needs(Capability::UniformTexelBufferArrayDynamicIndexing));
    assert!(code.needs(Capability::StorageTexelBufferArrayDynamicIndexing));
    assert!(!code.needs(Capability::SampledImageArrayDynamicIndexing));
    assert_eq!(code.all(Op::Extension).map(text).collect::<Vec<_>>(), ["SPV_EXT_descriptor_indexing"]);
}

#[test]
fn precise_asks_for_the_float_controls_that_the_device_has() {
    let preserved = |qualifier: &str, float32, float64| {
        let source =
            format!("#version 450\nin vec4 p; void main() {{ {qualifier} vec4 v = p * 0.0; gl_Position = v + p; }}");
        let mut options = Options::default();
        options.preserve_float32 = float32;
        options.preserve_float64 = float64;
        let code: Code = stage_with(Stage::Vertex, &source, options);
        let modes = code.all(Op::ExecutionMode).filter(|it| it[1] == ExecutionMode::SignedZeroInfNanPreserve as u32);
        modes.map(|operands| operands[2]).collect::<Vec<_>>()
    };
    assert_eq!(preserved("precise", true, true), [32]);
    assert!(preserved("precise", false, true).is_empty());
    assert!(preserved("", true, true).is_empty());
}

#[test]
fn halving_the_depth_keeps_a_position_invariant() {
    let uncontracted = |declaration: &str| {
        let source = format!("#version 450\nin vec4 p; {declaration} void main() {{ gl_Position = p * p; }}");
        stage_with(Stage::Vertex, &source, Options::default()).decorated(Decoration::NoContraction).len()
    };
    assert_eq!(["", "invariant gl_Position;"].map(uncontracted), [0, 3]);
}

#[test]
fn a_sample_id_that_is_optimised_away_is_still_read() {
    let code = fragment("void main() { color = vec4(gl_SampleID * 0); }");
    let [(variable, meaning)] = code.decorated(Decoration::BuiltIn)[..] else { panic!("expected one built-in") };
    assert_eq!(meaning, [BuiltIn::SampleId as u32]);
    assert!(code.all(Op::Load).any(|operands| operands[2] == variable));
}
