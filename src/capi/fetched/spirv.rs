//! The SPIR-V of each variant of each set of programs.

use std::sync::Arc;

use super::by_key::ByKey;
use crate::capi::structs::binding_map::{BindingMap, Module};
use crate::capi::structs::key::StateKey;
use crate::capi::structs::owned::Owner;
use crate::capi::structs::spirv_options::Configured;
use crate::linker::LinkedProgram;
use crate::nir::Shader;
use crate::st::{Context, Error, GlResult, Key, ProgramCache, Variant, Variants};
use crate::{Stage, spirv};

/// The modules that a context has fetched. A failure is kept too, so that it costs only the first draw.
#[derive(Default)]
pub(in crate::capi) struct Modules {
    back_end: Configured,
    pipelines: ProgramCache<Pipeline>,
}

struct Pipeline {
    variants: Result<Variants<Configured>, Error>,
    fetched: ByKey<Result<Stages, Error>>,
}

type Stages = [Option<Box<Fetched>>; Stage::ALL.len()];

/// One stage of a variant, as C reads it.
pub(in crate::capi) struct Fetched {
    pub module: Module,
    pub map: BindingMap,
    /// These two keep what the others point to.
    _variant: Arc<Variant<spirv::Module>>,
    _owner: Owner,
}

fn shaders(stages: &[(Stage, &Arc<LinkedProgram>)]) -> Vec<Shader> {
    stages.iter().filter_map(|&(stage, program)| Some(program.stage(stage)?.shader.clone())).collect()
}

fn build(variants: &mut Result<Variants<Configured>, Error>, key: &Key) -> Result<Stages, Error> {
    let variant = variants.as_mut().map_err(|error| error.clone())?.get(key)?;
    let mut stages = Stages::default();
    for (finalized, spirv::Module { words, map, .. }) in variant.stages() {
        let json = serde_json::to_string(map).map_err(|error| Error::Driver(error.to_string()))?;
        let mut owner = Owner::default();
        let module = Module { words: words.as_ptr(), word_count: words.len(), binding_map: owner.text(&json) };
        let map = BindingMap::new(map, &mut owner);
        let fetched = Fetched { module, map, _variant: variant.clone(), _owner: owner };
        stages[finalized.stage() as usize] = Some(Box::new(fetched));
    }
    Ok(stages)
}

impl Modules {
    pub fn new(back_end: Configured) -> Self {
        Self { back_end, pipelines: ProgramCache::default() }
    }

    /// The stages of the variant of the programs that run together with `stage`, or why it cannot be built.
    #[inline]
    pub fn fetch(&mut self, context: &Context, key: &StateKey, stage: Stage) -> GlResult<&Result<Stages, Error>> {
        let Pipeline { variants, fetched } = self.pipelines.get_or_insert_with(context, stage, |programs| {
            let each_program = programs.chunk_by(|(_, first), (_, second)| Arc::ptr_eq(first, second));
            let variants = Variants::of_programs(each_program.map(shaders), self.back_end);
            Pipeline { variants, fetched: ByKey::default() }
        });
        fetched.get_or_insert_with(key, |key| build(variants, key))
    }
}
