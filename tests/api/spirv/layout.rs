//! In the portable layout, a resource has one binding and one declaration.

use std::collections::BTreeMap;

use ::spirv::{Capability, Decoration};
use glslink::Stage;
use glslink::linker::LinkedProgram;
use glslink::nir::State;
use glslink::nir::lower::{Comparison, DrawPixels};
use glslink::spirv::{Backend, Options};
use glslink::st::{Key, PointSize, Variants};

use super::{Code, link, modules, portable, separable, stage_with, variant};

const VERTEX: &str = "#version 130\nuniform float scale; uniform vec4 both[2]; uniform sampler2D maps[3];
    void main() { gl_Position = gl_ProjectionMatrix * textureLod(maps[2], gl_Vertex.xy, scale) + both[gl_VertexID];
        gl_FrontColor = gl_Color; }";
const FRAGMENT: &str = "#version 130\nuniform vec4 both[2]; uniform vec2 at; uniform sampler2D maps[3], other;
    void main() { gl_FragColor = texture(maps[0], at) + texture(other, gl_FragCoord.xy) * both[1] * gl_Fog.color * gl_Color; }";

fn keys() -> [Key; 3] {
    let mut busy = Key::default();
    busy.alpha_test = Comparison::Less;
    busy.clip_planes = Some(0b1000_0001);
    busy.point_size = Some(PointSize::State);
    busy.flip = true;
    busy.generate_stages = true;
    let mut pixels = busy.clone();
    let mut transfer = DrawPixels::default();
    transfer.scale_and_bias = true;
    transfer.maps = true;
    pixels.draw_pixels = Some(transfer);
    [Key::default(), busy, pixels]
}

/// The binding of each resource, which must be the same wherever it is used, as must a block's members.
fn bindings_in_all_variants(program: &LinkedProgram) -> BTreeMap<String, u32> {
    let mut seen = BTreeMap::new();
    for key in keys() {
        for (_, module) in variant(program, portable(), &key).unwrap().stages() {
            let code = Code::of(module);
            assert_eq!(code.decorated(Decoration::Binding).len(), module.map.bindings.len());
            for binding in &module.map.bindings {
                let declared = (binding.binding, binding.size, code.members(&binding.name), module.map.state.clone());
                assert_eq!(seen.entry(binding.name.clone()).or_insert_with(|| declared.clone()), &declared);
            }
        }
    }
    seen.into_iter().map(|(name, (binding, ..))| (name, binding)).collect()
}

#[test]
fn stages_and_variants_agree() {
    let bindings = bindings_in_all_variants(&link(&[(Stage::Vertex, VERTEX), (Stage::Fragment, FRAGMENT)]));
    let expected = [("uniforms", 0), ("state", 1), ("maps", 2), ("other", 5), ("gl_Pixels", 6), ("gl_PixelMaps", 7)];
    assert_eq!(bindings, expected.map(|(name, binding)| (name.to_owned(), binding)).into());
}

#[test]
fn generated_stages_agree_too() {
    let fragment = "void main() { gl_FragColor = gl_TexCoord[7] * gl_Fog.color; }";
    assert!(bindings_in_all_variants(&link(&[(Stage::Fragment, fragment)])).contains_key("state"));
}

#[test]
fn the_default_layout_keeps_its_numbers() {
    let stages = modules(&link(&[(Stage::Vertex, VERTEX), (Stage::Fragment, FRAGMENT)]), Options::default());
    let numbers = |code: &Code| code.module.map.bindings.iter().map(|it| it.binding).collect::<Vec<_>>();
    assert_eq!(stages.iter().map(numbers).collect::<Vec<_>>(), [vec![0, 5, 10], vec![4, 9, 14, 19]]);
}

#[test]
fn separable_programs_share_no_default_block() {
    let vertex = separable(Stage::Vertex, "#version 450\nuniform vec4 v; void main() { gl_Position = v; }");
    let fragment = separable(Stage::Fragment, "#version 450\nuniform vec4 v; out vec4 c; void main() { c = v; }");
    let stages = [vertex, fragment].map(|mut program| program.stages.remove(0).shader);
    let variant =
        Variants::new(stages, Backend::default().with_options(portable())).unwrap().get(&Key::default()).unwrap();
    let bindings = variant.stages().iter().map(|(_, module)| &module.map.bindings[0]);
    assert_eq!(
        bindings.map(|it| (it.name.as_str(), it.binding)).collect::<Vec<_>>(),
        [("uniforms", 0), ("uniforms_1", 1)]
    );
}

fn members(block: &str, read: &str) -> Vec<(String, u32)> {
    let source = format!("#version 450\n{block}; uniform int i; out float c; void main() {{ c = {read}; }}");
    stage_with(Stage::Fragment, &source, portable()).members("B").unwrap()
}

fn named<const N: usize>(members: [(&str, u32); N]) -> [(String, u32); N] {
    members.map(|(name, offset)| (name.to_owned(), offset))
}

#[test]
fn gaps_are_padded() {
    let found = members("layout(std140) uniform B { vec3 a; layout(offset = 52) float b; }", "b");
    assert_eq!(found, named([("a", 0), ("padding_12", 12), ("padding_16", 16), ("padding_48", 48), ("b", 52)]));
}

#[test]
fn a_member_that_a_uniform_buffer_cannot_declare_becomes_rows() {
    let found = members("uniform B { vec4 a; float b; float tight[4]; float e; vec4 d; }", "tight[i]");
    assert_eq!(found, named([("a", 0), ("b", 16), ("d", 48)]));
}

#[test]
fn a_storage_block_has_its_members_even_where_loads_were_merged() {
    let found = members("layout(std430) buffer B { float a[2]; vec2 b; float rest[]; }", "i > 0 ? rest[i] : a[-i]");
    assert_eq!(found, named([("a", 0), ("b", 8), ("rest", 16)]));
}

#[test]
fn an_index_that_may_be_out_of_range_stays_in_its_member() {
    let source = "#version 450\nuniform B { vec2 before; vec4 a[3]; }; in int i;
        void main() { int at = i > 0 ? 2 : -1; if (i > 5) gl_Position = a[at] * a[i]; }";
    assert_eq!(stage_with(Stage::Vertex, source, portable()).decorated(Decoration::Binding).len(), 1);
}

#[test]
fn a_block_with_too_many_members_ends_in_rows() {
    let declarations: String = (0..16384).map(|k| format!("float m{k}; ")).collect();
    let found = members(&format!("uniform B {{ {declarations} }}"), "m0 + m16383");
    assert_eq!((found.len(), found.last()), (16381, Some(&("m16380".to_owned(), 65520))));
}

#[test]
fn the_base_instance_comes_from_the_state() {
    let code =
        stage_with(Stage::Vertex, "#version 450\nvoid main() { gl_Position = vec4(gl_InstanceID); }", portable());
    assert!(!code.needs(Capability::DrawParameters));
    assert!(code.module.map.state.contains(&State::BaseInstance.into()));
    assert_eq!(code.module.map.bindings[0].name, "state");
}
