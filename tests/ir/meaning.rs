//! The interpreter finds the same outputs before and after passes.

use std::path::{Path, PathBuf};

use glslink::nir::interpret::Effects;
use glslink::nir::lower::Form;
use glslink::nir::{Op, PassError, Shader};
use glslink::{Stage, passes, st};

use crate::world::{Random, compare, draw};
use crate::{Linked, file_cases, generated, link, seeds};

/// The passes whose result reads the same world: all but those that lay out resources or add fixed function.
const NEUTRAL: &str = "lower_returns inline optimize lower_global_vars_to_local lower_outputs_to_temporaries
    opt_elide_copies split_var_copies lower_var_copies lower_vars_to_ssa propagate_invariant simplify opt_dead_cf opt_undef
    opt_peephole_select opt_copy_prop_vars opt_merge_loads unroll_loops
    dce remove_dead_variables lower_indirect_derefs
    lower_io_arrays_to_elements remove_unused_varyings lower_io_arrays_to_elements_no_indirects lower_io_types
    lower_io_to_scalar_early lower_clip_cull_distance_arrays lower_io lower_io_passes lower_io_to_scalar gather_info
    lower_phis_to_scalar lower_locals_to_regs rematerialize_derefs from_ssa clone serialize";

/// What the stages do in each of a few worlds, where that is defined.
pub fn behaviour(stages: &[Shader]) -> Vec<(u64, Effects)> {
    (0..3).filter_map(|world| Some((world, draw(stages, world).ok()?))).collect()
}

/// Gives the number of components that were compared.
pub fn check(expected: &[(u64, Effects)], stages: &[Shader]) -> Result<usize, String> {
    expected.iter().map(|(world, effects)| compare(effects, &draw(stages, *world))).sum()
}

/// Compares the front end's IR with the linked stages, and with those after lowering IO.
fn check_pipeline(Linked { merged, mut linked, .. }: Linked) -> Result<usize, String> {
    let expected = behaviour(&merged);
    check(&expected, &linked).map_err(|fault| format!("after linking, {fault}"))?;
    passes::find("lower_io_passes").unwrap().run(&mut linked).unwrap();
    check(&expected, &linked).map_err(|fault| format!("after lowering IO, {fault}"))
}

#[test]
fn the_pipeline_keeps_the_outputs() {
    let check = |seed| {
        let (program, text) = generated(seed);
        check_pipeline(program).unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{text}"))
    };
    assert!(seeds().map(check).sum::<usize>() > 30 * seeds().count());
}

#[test]
fn passes_in_any_order_keep_the_outputs() {
    // The generated programs have no buffers, so `deref_phis.rs` tests that pass.
    let names: Vec<&str> = NEUTRAL.split_whitespace().filter(|&name| name != "opt_merge_loads").collect();
    let mut changed_something = vec![false; names.len()];
    for seed in seeds() {
        let (Linked { merged: mut stages, .. }, text) = generated(seed);
        let (expected, mut random, mut done) = (behaviour(&stages), Random(seed), Vec::new());
        // The list is in about the pipeline's order, so a walk that mostly goes forward meets most contracts.
        let order = (0..names.len()).flat_map(|next| [next, random.below(next + 1)]).collect::<Vec<_>>();
        for index in order {
            if random.below(if names[index] == "optimize" { 2 } else { 4 }) == 0 {
                continue;
            }
            done.push(names[index]);
            match passes::find(names[index]).unwrap().run(&mut stages) {
                Ok(false) | Err(PassError::OutOfOrder { .. }) => continue,
                result => changed_something[index] |= result.unwrap(),
            }
            check(&expected, &stages).unwrap_or_else(|fault| panic!("seed {seed}, after {done:?}: {fault}\n{text}"));
        }
    }
    let idle: Vec<_> =
        names.iter().zip(changed_something).filter(|(_, changed)| !changed).map(|(&name, _)| name).collect();
    assert_eq!(idle, ["lower_clip_cull_distance_arrays", "gather_info", "clone", "serialize"]);
}

#[test]
fn the_file_tests_keep_their_outputs() {
    let mut compared = 0;
    for (mut stages, names) in file_cases() {
        if names.iter().all(|name| NEUTRAL.split_whitespace().any(|it| it == name && !name.contains("clip_cull"))) {
            let expected = behaviour(&stages);
            names.iter().for_each(|name| _ = passes::find(name).unwrap().run(&mut stages).unwrap());
            compared += check(&expected, &stages).unwrap_or_else(|fault| panic!("{names:?}: {fault}\n{}", stages[0]));
        }
    }
    assert!(compared > 100);
}

#[test]
fn gathered_info_does_not_depend_on_lowering() {
    for seed in seeds() {
        let mut stages = generated(seed).0.linked;
        let [before, after] = [["simplify", "gather_info"], ["lower_io", "gather_info"]].map(|names| {
            names.iter().for_each(|name| _ = passes::find(name).unwrap().run(&mut stages).unwrap());
            stages.iter().map(|stage| stage.info.clone()).collect::<Vec<_>>()
        });
        pretty_assertions::assert_eq!(before, after, "seed {seed}");
    }
}

#[test]
fn a_driver_gets_the_form_that_it_asks_for() {
    let finalized = |seed, form| -> Vec<Shader> {
        let mut options = st::Options::default();
        options.form = form;
        let mut variants = st::Variants::new(generated(seed).0.linked, st::IrDriver::new(options)).unwrap();
        variants.get(&st::Key::default()).unwrap().stages().iter().map(|(stage, ())| stage.ir().clone()).collect()
    };
    for seed in seeds().take(20) {
        let (plain, formed) = (finalized(seed, Form::empty()), finalized(seed, Form::all()));
        check(&behaviour(&plain), &formed).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        for main in formed.iter().map(Shader::main) {
            assert!(main.locals.is_empty());
            assert!(main.body().iter().all(|&value| match main.op(value) {
                Op::LoadInput(io) => io.slots == 1 && main.ty(value).lanes == 1,
                op => op != Op::Phi,
            }));
        }
    }
}

fn shader_tests(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| shader_tests(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|&it| it == "shader_test").map(|_| path.into()).into_iter().collect(),
    }
}

pub fn sections(text: &str) -> Vec<(Stage, String)> {
    let text = format!("\n{text}");
    let section = |section: &str| {
        let (name, source) = section.split_once(']')?;
        let stage = Stage::ALL.iter().find(|stage| name == format!("{stage} shader"))?;
        Some((*stage, source.trim_start().to_owned()))
    };
    text.split("\n[").filter_map(section).collect()
}

/// Takes its programs from the folder `GLSLINK_PROGRAMS`, or else from `programs/` beside this file.
#[test]
fn real_programs_draw_the_same_with_the_optimisers_on_and_off() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir/programs");
    let (mut faults, mut same, mut undefined, mut skipped) = (Vec::new(), 0, 0, 0);
    for path in shader_tests(&std::env::var_os("GLSLINK_PROGRAMS").map_or(own, PathBuf::from)) {
        let sources = sections(&String::from_utf8_lossy(&std::fs::read(&path).unwrap()));
        // The interpreter runs one invocation, which is too few for a patch.
        let is_drawable = !sources.is_empty() && sources.iter().all(|(stage, _)| *stage != Stage::TessControl);
        let outcome =
            std::panic::catch_unwind(|| is_drawable.then(|| link(&sources).ok()).flatten().map(check_pipeline));
        match outcome.unwrap_or(Some(Err("it panicked".into()))) {
            None => skipped += 1,
            Some(Ok(0)) => undefined += 1,
            Some(Ok(_)) => same += 1,
            Some(Err(fault)) => faults.push(format!("{}: {fault}", path.display())),
        }
    }
    println!("{same} the same, {} differ, {undefined} with no defined output, {skipped} skipped", faults.len());
    assert!(faults.is_empty() && same > 0, "{}", faults.join("\n"));
}
