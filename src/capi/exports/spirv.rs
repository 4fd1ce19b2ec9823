//! SPIR-V for the programs in use.

use std::ffi::c_char;
use std::sync::Arc;

use super::binding_map::BindingMap;
use super::key::StateKey;
use super::owned::Owner;
use super::spirv_options::{Configured, SpirvOptions};
use super::variant_cache::ByKey;
use super::{on, sized};
use crate::Stage;
use crate::capi::current::{Handle, refuse};
use crate::capi::enums::stage;
use crate::capi::pointers::Out;
use crate::linker::LinkedProgram;
use crate::nir::Shader;
use crate::spirv;
use crate::st::{Error, GlResult, Key, ProgramCache, Variant, Variants};

/// One stage of a variant. It stays valid until one of the programs that were in use is linked again or deleted.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Module {
    /// The SPIR-V; NULL if the variant has no such stage.
    pub words: *const u32,
    /// The number of words.
    pub word_count: usize,
    /// Where each resource went, and the state values that the stage needs, as JSON.
    pub binding_map: *const c_char,
}

/// The modules that a context has fetched. A failure is kept too, so that it costs only the first draw.
#[derive(Default)]
pub(super) struct Modules {
    back_end: Configured,
    pipelines: ProgramCache<Pipeline>,
}

struct Pipeline {
    variants: Result<Variants<Configured>, Error>,
    fetched: ByKey<Result<Stages, Error>>,
}

type Stages = [Option<Box<Fetched>>; Stage::ALL.len()];

/// One stage of a variant, as C reads it.
struct Fetched {
    module: Module,
    map: BindingMap,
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

/// One stage of the variant of the programs in use, if it has that stage.
#[inline]
fn fetch<'a>(handle: &'a mut Handle, key: &StateKey, stage: Stage) -> GlResult<Option<&'a Fetched>> {
    let Modules { back_end, pipelines } = &mut handle.back_ends.spirv;
    let Pipeline { variants, fetched } = pipelines.get_or_insert_with(&handle.context, stage, |programs| {
        let each_program = programs.chunk_by(|(_, first), (_, second)| Arc::ptr_eq(first, second));
        let variants = Variants::of_programs(each_program.map(shaders), *back_end);
        Pipeline { variants, fetched: ByKey::default() }
    });
    match fetched.get_or_insert_with(key, |key| build(variants, key))? {
        Ok(stages) => Ok(stages[stage as usize].as_deref()),
        Err(error) => Err(refuse(&mut handle.message, &error.to_string())),
    }
}

/// Says what the SPIR-V is for; NULL is the default. All modules that were fetched before become invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_set_spirv_options(context: *mut Handle, options: *const SpirvOptions) -> bool {
    // SAFETY: the header's rule for structures with a size.
    let options = unsafe { sized(options) };
    let set = |handle: &mut Handle| {
        handle.back_ends.spirv = Modules { back_end: options.to_back_end()?, pipelines: ProgramCache::default() };
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, set) }.is_some()
}

/// Fetches one stage, such as GL_VERTEX_SHADER, of the variant of the programs in use. A variant is built once and
/// kept. A NULL key is the one that changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_fetch_module(
    context: *mut Handle,
    key: *const StateKey,
    shader_type: u32,
    module: *mut Module,
) -> bool {
    // SAFETY: the header's rules for structures with a size, and for outputs.
    let (key, module) = unsafe { (sized(key), Out::new(module)) };
    let fetch = |handle: &mut Handle| {
        const NONE: Module = Module { words: std::ptr::null(), word_count: 0, binding_map: std::ptr::null() };
        module.write(fetch(handle, &key, stage(shader_type)?)?.map_or(NONE, |fetched| fetched.module));
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, fetch) }.is_some()
}

/// Returns the binding map of that module as structures. Returns NULL without an error if the variant has no such stage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_fetch_binding_map(
    context: *mut Handle,
    key: *const StateKey,
    shader_type: u32,
) -> *const BindingMap {
    // SAFETY: the header's rule for structures with a size.
    let key = unsafe { sized(key) };
    let fetch =
        |handle: &mut Handle| Ok(fetch(handle, &key, stage(shader_type)?)?.map(|fetched| &raw const fetched.map));
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, fetch) }.flatten().unwrap_or(std::ptr::null())
}
