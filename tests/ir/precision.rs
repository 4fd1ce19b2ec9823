//! Passes keep the precision of what they copy, move and replace. `tests/glsl/ir/precision.test` has the single rules.

use glslink::nir::{Kind, Op, Precision, Shader};
use glslink::passes;

use crate::{generated, seeds};

fn make_all_mediump(shader: &mut Shader) {
    let medium = Some(Precision::Medium);
    for (_, variable) in shader.variables.iter_mut() {
        variable.qualifiers.precision = medium;
    }
    for function in &mut shader.functions {
        for local in &mut function.locals {
            local.precision = medium;
        }
        for value in function.body().to_vec() {
            function.set_precision(value, medium);
        }
    }
}

#[test]
fn arithmetic_that_is_all_mediump_stays_so() {
    const PASSES: [&str; 7] = [
        "inline",
        "optimize",
        "lower_indirect_derefs",
        "lower_io_passes",
        "lower_io_to_scalar",
        "from_ssa",
        "serialize",
    ];
    let mut seen = 0;
    for seed in seeds().take(20) {
        let mut stages = generated(seed).0.merged;
        stages.iter_mut().for_each(make_all_mediump);
        for name in PASSES {
            passes::find(name).unwrap().run(&mut stages).unwrap();
        }
        for shader in &stages {
            let main = shader.main();
            // Integers are left out, because lowering adds addresses at full precision. So is a select, which may
            // stand for the phi of a structure's member, and those have no precision here.
            for &value in main.body().iter().filter(|&&value| main.ty(value).kind == Kind::Float32) {
                if matches!(main.op(value), Op::Alu(_) | Op::Tex(_)) && main.op(value).name() != "select" {
                    assert_eq!(main.precision(value), Some(Precision::Medium), "seed {seed}\n{shader}");
                    seen += 1;
                }
            }
        }
    }
    assert!(seen > 100);
}
