//! The time of each phase on the example program.

use divan::Bencher;
use glslink::linker::{LinkOptions, LinkedProgram};
use glslink::st::{IrDriver, Key, LowerIo, Options, Variants};
use glslink::target::Api;
use glslink::{CompiledShader, Preamble, Source, Stage, Target, spirv};

fn main() {
    divan::main();
}

fn sources() -> [(Stage, Source); 2] {
    [
        (Stage::Vertex, Source::new("lit.vert", include_str!("../examples/shaders/lit.vert"))),
        (Stage::Fragment, Source::new("lit.frag", include_str!("../examples/shaders/lit.frag"))),
    ]
}

fn compiled(sources: &[(Stage, Source); 2], target: &Target) -> [CompiledShader; 2] {
    sources.each_ref().map(|(stage, source)| glslink::compile(*stage, source, target, &Preamble::default()))
}

fn linked() -> LinkedProgram {
    let target = Target::generous(Api::Core);
    let outcome = glslink::link(&compiled(&sources(), &target).each_ref(), &target, &LinkOptions::default());
    outcome.program.expect("the example links")
}

#[divan::bench]
fn compile(bencher: Bencher) {
    let (sources, target) = (sources(), Target::generous(Api::Core));
    bencher.bench(|| compiled(&sources, &target));
}

#[divan::bench(args = ["check", "link"])]
fn linker(bencher: Bencher, command: &str) {
    let (target, run) = (Target::generous(Api::Core), if command == "check" { glslink::check } else { glslink::link });
    let shaders = compiled(&sources(), &target);
    bencher.bench_local(|| run(&shaders.each_ref(), &target, &LinkOptions::default()));
}

#[divan::bench]
fn finalize(bencher: Bencher) {
    let program = linked();
    bencher.bench_local(|| Variants::of(&program, IrDriver::new(Options::default())).expect("it finalizes"));
}

#[divan::bench]
fn spirv(bencher: Bencher) {
    let program = linked();
    let finalized = || Variants::of(&program, spirv::Backend::new(LowerIo::Finalize)).expect("it finalizes");
    bencher.with_inputs(finalized).bench_local_refs(|variants| variants.get(&Key::default()).expect("it emits"));
}
