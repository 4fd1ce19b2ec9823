//! The optimiser merges the loads in two arms through a phi of derefs where that is sound, and only there.

use glslink::nir::{Op, PassError, Shader};
use glslink::{Stage, passes, st};

use crate::meaning::{behaviour, check, sections};
use crate::{Linked, link};

const DECLARATIONS: &str = "#version 430
    uniform float edge;
    uniform int i, j;
    layout(std140) uniform U { vec4 near[4]; vec4 far[4]; vec4 one; vec4 two; } u;
    layout(std140) uniform Other { vec4 near[4]; } other;
    layout(std140) uniform Many { vec4 near[4]; vec4 far[4]; } many[3];
    layout(std140) uniform M { layout(row_major) mat4 rows[2]; layout(row_major) mat3x4 narrow; mat4 columns; } m;
    layout(std430) buffer B {
        vec4 low[4]; vec4 high[4]; readonly vec4 fixed_[4]; coherent vec4 seen[4]; volatile vec4 moving[4];
    } b;
    out vec4 color;
";

/// A program whose colour is `x`, after an `if` with these arms.
fn program(first_arm: &str, second_arm: &str) -> Linked {
    let vertex = "#version 430\nvoid main() { gl_Position = vec4(1); }".into();
    let fragment = format!(
        "{DECLARATIONS} void main() {{
            vec4 x, y = vec4(0);
            if (edge < 0.5) {{ {first_arm} }} else {{ {second_arm} }}
            color = x + y;
        }}"
    );
    link(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)]).unwrap()
}

fn deref_phis(shader: &Shader) -> usize {
    let main = shader.main();
    main.body().iter().filter(|&&value| main.op(value) == Op::Phi && main.deref_mode(value).is_some()).count()
}

fn run(names: &[&str], stages: &mut [Shader]) -> Result<(), PassError> {
    for name in names {
        passes::find(name).unwrap().run(stages)?;
    }
    Ok(())
}

/// Arms that merge, each pair with the number of deref phis that it gives.
const MERGED: [(&str, &str, usize); 9] = [
    ("x = u.near[i];", "x = u.far[j];", 1),
    ("x = u.near[i];", "x = u.one;", 1),
    ("x = b.low[0];", "x = b.high[1];", 1),
    ("x = b.low[i].wzyx * edge;", "x = b.high[j].wzyx * edge;", 1),
    ("x = b.low[i]; y = u.near[i];", "x = b.high[j]; y = u.far[j];", 2),
    ("b.high[i] = vec4(2); x = b.low[i];", "x = b.high[j];", 1),
    ("x = b.low[i];", "if (edge < 0.75) x = b.high[j]; else x = b.low[j];", 2),
    ("x = many[1].near[i];", "x = many[1].far[j];", 1),
    ("x = m.rows[0][i];", "x = m.rows[1][j];", 1),
];

#[test]
fn arms_that_differ_only_in_their_element_merge_and_mean_the_same() {
    for (first, second, phis) in MERGED {
        let Linked { merged, mut linked, .. } = program(first, second);
        assert_eq!(deref_phis(&linked[1]), phis, "{first} / {second}\n{}", linked[1]);
        let expected = behaviour(&merged);
        for names in [&[][..], &["optimize"], &["rematerialize_derefs"], &["from_ssa"]] {
            run(names, &mut linked).unwrap();
            let compared = check(&expected, &linked).unwrap_or_else(|fault| panic!("{first}, {names:?}: {fault}"));
            assert!(compared >= 4);
        }
    }
}

#[test]
fn lowering_the_phis_puts_the_loads_back_and_means_the_same() {
    for (first, second, _) in MERGED {
        let Linked { merged, mut linked, .. } = program(first, second);
        run(&["lower_deref_phis"], &mut linked).unwrap();
        assert_eq!(deref_phis(&linked[1]), 0, "{first} / {second}\n{}", linked[1]);
        let compared = check(&behaviour(&merged), &linked).unwrap_or_else(|fault| panic!("{first}: {fault}"));
        assert!(compared >= 4);
    }
}

#[test]
fn a_merged_load_names_its_buffer_by_a_constant() {
    for (first, second, _) in MERGED {
        let fragment = program(first, second).linked.remove(1);
        let finalized = st::finalize(fragment, &st::IrDriver::default()).unwrap();
        let main = finalized.ir().main();
        let loads = main.body().iter().filter(|&&value| matches!(main.op(value), Op::LoadMemory(_)));
        let buffers: Vec<_> = loads.map(|&load| main.constant_index(main.operand(load, 0))).collect();
        assert!(!buffers.is_empty() && !buffers.contains(&None), "{}", finalized.ir());
    }
}

#[test]
fn other_arms_stay_apart() {
    for (reason, first, second) in [
        ("two blocks", "x = u.near[i];", "x = other.near[j];"),
        ("two blocks of an array", "x = many[0].near[i];", "x = many[1].near[j];"),
        ("two block indices", "x = many[i].near[0];", "x = many[j].near[0];"),
        ("two modes", "x = u.near[i];", "x = b.low[j];"),
        ("a row and a column", "x = m.rows[0][i];", "x = m.columns[j];"),
        ("two row strides", "x = m.rows[0][i];", "x = m.narrow[j];"),
        ("other qualifiers", "x = b.low[i];", "x = b.fixed_[j];"),
        ("coherent", "x = b.seen[i];", "x = b.seen[j];"),
        ("volatile", "x = b.moving[i];", "x = b.moving[j];"),
        ("a store", "x = b.low[i]; b.low[j] = vec4(1);", "x = b.high[j];"),
        ("a store in a branch", "x = b.low[i]; if (j > 0) b.low[j] = vec4(1);", "x = b.high[j];"),
        ("a barrier", "x = b.low[i];", "x = b.high[j]; memoryBarrier();"),
        ("a second use", "x = b.low[i]; y = x * x;", "x = b.high[j];"),
        ("other arithmetic", "x = b.low[i] * 2.0;", "x = b.high[j] * 3.0;"),
        ("constant offsets of uniforms", "x = u.one; y = u.near[i];", "x = u.two;"),
    ] {
        let fragment = program(first, second).linked.remove(1);
        assert_eq!(deref_phis(&fragment), 0, "{reason}\n{fragment}");
    }
}

#[test]
fn the_drawn_case_has_a_phi_for_each_of_its_choices() {
    let sources = sections(include_str!("../draws/deref_phi.shader_test"));
    let sources: Vec<_> = sources.into_iter().map(|(stage, text)| (stage, format!("#version 430\n{text}"))).collect();
    assert_eq!(deref_phis(&link(&sources).unwrap().linked[0]), 5);
}

#[test]
fn buffers_cannot_be_lowered_once_their_derefs_are_in_registers() {
    let mut stages = program("x = u.near[i];", "x = u.far[j];").linked;
    let result = run(&["from_ssa", "gl_nir_lower_buffers"], &mut stages);
    assert!(matches!(result, Err(PassError::OutOfOrder { pass: "gl_nir_lower_buffers", .. })), "{result:?}");
}
