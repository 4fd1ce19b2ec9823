//! SPIR-V for the programs in use.

use std::ffi::{CString, c_char};
use std::sync::Arc;

use super::binding_map::{BindingMap, OwnedMap};
use super::key::StateKey;
use super::spirv_options::{Configured, SpirvOptions};
use super::variant_cache::ByKey;
use super::{on, sized};
use crate::Stage;
use crate::capi::current::{Handle, c_string, refuse};
use crate::capi::enums::stage;
use crate::capi::pointers::Out;
use crate::linker::LinkedProgram;
use crate::nir::Shader;
use crate::spirv;
use crate::st::{Error, GlResult, Key, ProgramCache, Variant, Variants};

/// One stage of a variant. It stays valid until one of the programs that were in use is linked again or deleted.
#[repr(C)]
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
    variant: Arc<Variant<spirv::Module>>,
    /// Its position among the variant's stages.
    position: usize,
    json: CString,
    map: OwnedMap,
}

fn shaders(stages: &[(Stage, &Arc<LinkedProgram>)]) -> Vec<Shader> {
    stages.iter().filter_map(|&(stage, program)| Some(program.stage(stage)?.shader.clone())).collect()
}

fn build(variants: &mut Result<Variants<Configured>, Error>, key: &Key) -> Result<Stages, Error> {
    let variant = variants.as_mut().map_err(|error| error.clone())?.get(key)?;
    let mut stages = Stages::default();
    for (position, (finalized, module)) in variant.stages().iter().enumerate() {
        let json = serde_json::to_string(&module.map).map_err(|error| Error::Driver(error.to_string()))?;
        let map = OwnedMap::new(&module.map);
        let fetched = Fetched { variant: variant.clone(), position, json: c_string(&json), map };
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
        module.write(match fetch(handle, &key, stage(shader_type)?)? {
            Some(fetched) => {
                let (_, spirv::Module { words, .. }) = &fetched.variant.stages()[fetched.position];
                Module { words: words.as_ptr(), word_count: words.len(), binding_map: fetched.json.as_ptr() }
            }
            None => Module { words: std::ptr::null(), word_count: 0, binding_map: std::ptr::null() },
        });
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, fetch) }.is_some()
}

/// Fetches the binding map of that module as structures. If the variant has no such stage, its lists are empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslink_fetch_binding_map(
    context: *mut Handle,
    key: *const StateKey,
    shader_type: u32,
    map: *mut BindingMap,
) -> bool {
    // SAFETY: the header's rules for structures with a size, and for outputs.
    let (key, map) = unsafe { (sized(key), Out::new(map)) };
    let fetch = |handle: &mut Handle| {
        let fetched = fetch(handle, &key, stage(shader_type)?)?;
        map.write(fetched.map_or_else(|| OwnedMap::default().view(), |fetched| fetched.map.view()));
        Ok(())
    };
    // SAFETY: the header's rule for contexts.
    unsafe { on(context, fetch) }.is_some()
}
