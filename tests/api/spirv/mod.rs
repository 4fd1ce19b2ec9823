//! What the SPIR-V back end writes. `tests/draws.rs` shows that it is valid, and that it computes the right results.

mod code;
mod device;
mod layout;
mod varyings;

use std::sync::Arc;

use ::spirv::{Capability, Decoration, GlslStd450Op, Op};
use glslink::linker::{LinkOptions, LinkedProgram};
use glslink::spirv::{Backend, Layout, Module, Options};
use glslink::st::{self, Key, Variant, Variants};
use glslink::{Preamble, Source, Stage};

fn link_with(sources: &[(Stage, &str)], options: &LinkOptions) -> LinkedProgram {
    let preamble = Preamble::default();
    let target = glslink::implied_target(&Source::new("", sources[0].1), &preamble);
    let compile = |&(stage, text): &(Stage, &str)| glslink::compile(stage, &Source::new("", text), &target, &preamble);
    let compiled: Vec<_> = sources.iter().map(compile).collect();
    let outcome = glslink::link(&compiled.iter().collect::<Vec<_>>(), &target, options);
    outcome.program.unwrap_or_else(|| panic!("{:?}", outcome.diagnostics))
}

fn link(sources: &[(Stage, &str)]) -> LinkedProgram {
    link_with(sources, &LinkOptions::default())
}

fn separable(stage: Stage, text: &str) -> LinkedProgram {
    let mut options = LinkOptions::default();
    options.separable = true;
    link_with(&[(stage, text)], &options)
}

fn portable() -> Options {
    let mut options = Options::default();
    options.layout = Layout::Portable;
    options
}

fn variant(program: &LinkedProgram, options: Options, key: &Key) -> Result<Arc<Variant<Module>>, st::Error> {
    Variants::of(program, Backend::default().with_options(options))?.get(key)
}

fn modules(program: &LinkedProgram, options: Options) -> Vec<Code> {
    variant(program, options, &Key::default()).unwrap().stages().iter().map(|(_, module)| Code::of(module)).collect()
}

/// The module of a program that has one stage.
fn stage_with(stage: Stage, text: &str, options: Options) -> Code {
    modules(&separable(stage, text), options).remove(0)
}

/// The module of a fragment shader that has the output `color`.
fn fragment(text: &str) -> Code {
    stage_with(Stage::Fragment, &format!("#version 450\nout vec4 color;\n{text}"), Options::default())
}

/// A module, taken apart.
struct Code {
    module: Module,
    instructions: Vec<(Op, Vec<u32>)>,
}

impl Code {
    fn of(module: &Module) -> Self {
        let mut instructions = Vec::new();
        let mut rest = &module.words[5..];
        while let Some(&first) = rest.first() {
            let (words, later) = rest.split_at((first >> 16) as usize);
            instructions.push((Op::from_u32(first & 0xffff).unwrap(), words[1..].to_vec()));
            rest = later;
        }
        Self { module: module.clone(), instructions }
    }

    /// The operands of each instruction with this opcode.
    fn all(&self, op: Op) -> impl Iterator<Item = &[u32]> {
        self.instructions.iter().filter(move |(own, _)| *own == op).map(|(_, operands)| &operands[..])
    }

    fn count(&self, op: Op) -> usize {
        self.all(op).count()
    }

    fn calls(&self, function: GlslStd450Op) -> usize {
        self.all(Op::ExtInst).filter(|operands| operands[3] == function as u32).count()
    }

    fn needs(&self, capability: Capability) -> bool {
        self.all(Op::Capability).any(|operands| operands == [capability as u32])
    }

    /// Each id that has a decoration, with the decoration's operands.
    fn decorated(&self, decoration: Decoration) -> Vec<(u32, &[u32])> {
        let wanted = self.all(Op::Decorate).filter(|operands| operands[1] == decoration as u32);
        wanted.map(|operands| (operands[0], &operands[2..])).collect()
    }

    fn name(&self, id: u32) -> String {
        text(&self.all(Op::Name).find(|operands| operands[0] == id).unwrap()[1..])
    }

    /// The names and offsets of a block's members, if the module declares it.
    fn members(&self, block: &str) -> Option<Vec<(String, u32)>> {
        let ty = self.all(Op::Name).find(|operands| text(&operands[1..]) == block)?[0];
        let names = self.all(Op::MemberName).filter(|operands| operands[0] == ty).map(|operands| text(&operands[2..]));
        let is_offset = |operands: &&[u32]| operands[0] == ty && operands[2] == Decoration::Offset as u32;
        Some(names.zip(self.all(Op::MemberDecorate).filter(is_offset).map(|operands| operands[3])).collect())
    }
}

fn text(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8(bytes.collect()).unwrap()
}
