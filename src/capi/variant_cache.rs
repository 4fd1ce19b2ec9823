//! Keeps the modules that C has fetched, for as long as their programs live.

use std::collections::hash_map::Entry;
use std::ffi::{CStr, CString};
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use crate::Stage;
use crate::linker::LinkedProgram;
use crate::spirv::{Backend, Module};
use crate::st::GlError::{InvalidOperation, OutOfMemory};
use crate::st::{Context, GlResult, Key, LowerIo, Variant, Variants};

#[derive(Default)]
pub(super) struct VariantCache {
    combinations: Vec<Combination>,
}

/// The variants of the programs that were in use together.
struct Combination {
    programs: Vec<(Stage, Weak<LinkedProgram>)>,
    variants: Variants<Backend>,
    fetched: FxHashMap<(Key, Stage), FetchedStage>,
}

/// One stage of a variant, as C reads it.
pub(super) struct FetchedStage {
    variant: Arc<Variant<Module>>,
    /// Its position among the variant's stages.
    position: usize,
    binding_map: CString,
}

impl FetchedStage {
    pub fn words(&self) -> &[u32] {
        let (_, module) = &self.variant.stages()[self.position];
        &module.words
    }

    /// The binding map, as JSON.
    pub fn binding_map(&self) -> &CStr {
        &self.binding_map
    }
}

impl VariantCache {
    /// One stage of the variant of the programs in use, if it has that stage.
    pub fn fetch(&mut self, context: &Context, key: Key, stage: Stage) -> GlResult<Option<&FetchedStage>> {
        let combination = self.combination(&programs_in_use(context, stage))?;
        let vacant = match combination.fetched.entry((key, stage)) {
            Entry::Occupied(known) => return Ok(Some(known.into_mut())),
            Entry::Vacant(vacant) => vacant,
        };
        let (key, _) = vacant.key();
        let variant = combination.variants.get(key).map_err(|_| InvalidOperation)?;
        let Some(position) = variant.stages().iter().position(|(finalized, _)| finalized.stage() == stage) else {
            return Ok(None);
        };
        let (_, module) = &variant.stages()[position];
        let json = serde_json::to_vec(&module.map).map_err(|_| OutOfMemory)?;
        let binding_map = CString::new(json).map_err(|_| OutOfMemory)?;
        Ok(Some(vacant.insert(FetchedStage { variant, position, binding_map })))
    }

    /// The entry of these programs, which is made on first use.
    fn combination(&mut self, programs: &[(Stage, &Arc<LinkedProgram>)]) -> GlResult<&mut Combination> {
        self.combinations.retain(Combination::is_alive);
        if let Some(position) = self.combinations.iter().position(|known| known.is_of(programs)) {
            return Ok(&mut self.combinations[position]);
        }
        let linked_stages = programs.iter().filter_map(|&(stage, program)| program.stage(stage));
        let shaders = linked_stages.map(|linked| linked.shader.clone());
        Ok(self.combinations.push_mut(Combination {
            programs: programs.iter().map(|&(stage, program)| (stage, Arc::downgrade(program))).collect(),
            variants: Variants::new(shaders, Backend::new(LowerIo::Finalize)).map_err(|_| InvalidOperation)?,
            fetched: FxHashMap::default(),
        }))
    }
}

impl Combination {
    /// Whether none of its programs has been deleted or linked again.
    fn is_alive(&self) -> bool {
        self.programs.iter().all(|(_, program)| program.strong_count() > 0)
    }

    fn is_of(&self, programs: &[(Stage, &Arc<LinkedProgram>)]) -> bool {
        let own = self.programs.iter().map(|(stage, program)| (*stage, program.as_ptr()));
        own.eq(programs.iter().map(|&(stage, program)| (stage, Arc::as_ptr(program))))
    }
}

/// The program of each stage that runs together with `wanted`: the graphics stages, or the compute stage alone.
fn programs_in_use(context: &Context, wanted: Stage) -> Vec<(Stage, &Arc<LinkedProgram>)> {
    let mut programs = Vec::new();
    for &stage in Stage::ALL {
        if (stage == Stage::Compute) == (wanted == Stage::Compute)
            && let Some(executable) = context.stage_executable(stage)
        {
            programs.push((stage, executable.linked()));
        }
    }
    programs
}
