//! SPIR-V for the programs in use.

use super::arguments::{on, sized};
use crate::Stage;
use crate::capi::current::{Handle, refuse};
use crate::capi::enums::stage;
use crate::capi::fetched::spirv::{Fetched, Modules};
use crate::capi::pointers::Out;
use crate::capi::structs::binding_map::{BindingMap, Module};
use crate::capi::structs::key::StateKey;
use crate::capi::structs::spirv_options::SpirvOptions;
use crate::st::GlResult;

/// One stage of the variant of the programs in use, if it has that stage.
#[inline]
fn fetch<'a>(handle: &'a mut Handle, key: &StateKey, stage: Stage) -> GlResult<Option<&'a Fetched>> {
    match handle.modules.fetch(&handle.context, key, stage)? {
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
        handle.modules = Modules::new(options.to_back_end()?);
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
