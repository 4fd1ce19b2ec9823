//! What two objects' declarations of one global or block must agree on.

use smol_str::SmolStr;

use super::symbols::{Block, Global, Scope, Symbols, noun};
use crate::Target;
use crate::diagnostics::{Code, codes};
use crate::linker::compare::{self, Difference, Mismatch, Strictness};
use crate::nir::Mode;
use crate::nir::interface::{Initializer, Object};
use crate::target::Version;

pub(super) fn block_difference(symbols: &Symbols, new: &Block, old: &Block) -> Option<Difference> {
    let types = &symbols.types;
    let field_names = |block: &Block| -> Vec<&SmolStr> {
        let structure = types.as_struct(types.innermost(block.ty));
        structure.iter().flat_map(|structure| &structure.fields).map(|field| &field.name).collect()
    };
    let here = &new.qualifiers;
    let there = &old.qualifiers;
    compare::member_list_difference(&field_names(new), &field_names(old))
        .or_else(|| instance_difference(symbols, new, old))
        .or_else(|| compare::packing(here, there))
        .or_else(|| compare::flag("row_major", here.row_major, there.row_major))
        .or_else(|| compare::stated_layout("binding", here.binding, there.binding))
        .or_else(|| compare::stated_layout("location", here.location, there.location))
}

fn instance_difference(symbols: &Symbols, new: &Block, old: &Block) -> Option<Difference> {
    let new_lengths = symbols.dimensions(new.ty);
    let old_lengths = symbols.dimensions(old.ty);
    let same_shape = new_lengths.len() == old_lengths.len()
        && new_lengths.iter().zip(&old_lengths).all(|(a, b)| a == b || a.is_none() || b.is_none());
    let same_name = match new.scope {
        // Only the stage's own code sees the instance name of a uniform or storage block.
        Scope::Program => new.instance.is_some() == old.instance.is_some(),
        Scope::Stage(_) => new.instance == old.instance,
    };
    if same_shape && same_name {
        return None;
    }
    Some(Difference::new(describe_instance(symbols, new), describe_instance(symbols, old)))
}

fn describe_instance(symbols: &Symbols, block: &Block) -> String {
    let Some(name) = block.instance else { return "declared without an instance name".into() };
    let brackets = |length: Option<u32>| length.map_or("[]".into(), |length| format!("[{length}]"));
    let dimensions: String = symbols.dimensions(block.ty).into_iter().map(brackets).collect();
    format!("declared as `{name}{dimensions}`")
}

/// How the declaration in `object` disagrees with those before it. `both_use` is whether both sides use the global.
pub(super) fn global_mismatch(
    symbols: &Symbols,
    target: &Target,
    object: &Object,
    new: &Global,
    old: &Global,
    both_use: bool,
) -> Option<Mismatch> {
    if !new.explicit || !old.explicit {
        return None;
    }
    if let Some(difference) = storage_difference(symbols, new, old) {
        return Some(difference.with_code(codes::STORAGE_MISMATCH));
    }
    let code = |own: Code| if new.block.is_some() { codes::BLOCK_MISMATCH } else { own };

    let version = object.interface.version;
    let precision_matters = must_match_in_precision(target, version, new.mode, both_use);
    let strictness = Strictness { struct_names: true, precision: precision_matters };
    // An unsized member of a storage block takes its size from the buffer, so it matches no sized one of another stage.
    let types = if new.mode == Mode::Ssbo && !old.declared_in.contains(object.ir.stage) {
        compare::type_difference(&symbols.types, new.ty, old.ty, strictness)
    } else {
        compare::open_type_difference(&symbols.types, new.ty, old.ty, strictness)
    };
    if let Some(difference) = types {
        return Some(difference.with_code(code(codes::GLOBAL_TYPE_MISMATCH)));
    }
    if precision_matters && let Some(difference) = compare::precision(&new.qualifiers, &old.qualifiers) {
        return Some(difference.with_code(code(codes::PRECISION_MISMATCH)));
    }
    if let Some(difference) = qualifier_difference(symbols, target, version, new, old) {
        return Some(difference.with_code(code(codes::GLOBAL_QUALIFIER_MISMATCH)));
    }
    Some(initializer_difference(new, old)?.with_code(code(codes::INITIALIZER_MISMATCH)))
}

fn must_match_in_precision(target: &Target, version: Version, mode: Mode, both_use: bool) -> bool {
    match mode {
        _ if !version.es => false,
        // GLSL ES 1.00 programs in the wild rely on a default precision not mattering where a uniform is not used.
        Mode::Uniform => version.number > 100 || both_use || target.is_strict(),
        // GLSL ES 3.10 dropped this rule, and drivers follow it in 3.00 too.
        Mode::Ubo => version.number == 300 && target.is_strict(),
        _ => false,
    }
}

fn storage_difference(symbols: &Symbols, new: &Global, old: &Global) -> Option<Difference> {
    let is_private = |mode| matches!(mode, Mode::Global | Mode::Constant);
    let same_mode = new.mode == old.mode || (is_private(new.mode) && is_private(old.mode));
    if same_mode && (new.block == old.block || new.is_built_in()) {
        return None;
    }
    let describe = |global: &Global, other: &Global| match symbols.block_of(global) {
        Some(block) => format!("a member of {} block `{}`", noun(global.mode), block.name),
        None if matches!(global.mode, Mode::Input | Mode::Output) => format!("an {}", noun(global.mode)),
        None if other.block.is_some() => format!("a {} outside any block", noun(global.mode)),
        None => format!("a {}", noun(global.mode)),
    };
    Some(Difference::new(describe(new, old), describe(old, new)))
}

fn qualifier_difference(
    symbols: &Symbols,
    target: &Target,
    version: Version,
    new: &Global,
    old: &Global,
) -> Option<Difference> {
    let here = &new.qualifiers;
    let there = &old.qualifiers;
    match new.mode {
        Mode::Ubo | Mode::Ssbo => compare::member_layout(&symbols.types, new.ty, here, there)
            // WebGL compares the order of matrices even where a member has none.
            .or_else(|| compare::flag("row_major", here.row_major, there.row_major).filter(|_| target.is_webgl()))
            .or_else(|| compare::access(here, there).filter(|_| !version.es || target.is_strict())),
        Mode::Input | Mode::Output => io_qualifier_difference(new, old),
        _ => compare::stated_layout("location", here.location, there.location)
            .or_else(|| compare::stated_layout("binding", here.binding, there.binding))
            .or_else(|| compare::stated_layout("offset", here.offset, there.offset))
            .or_else(|| compare::format(here, there))
            .or_else(|| compare::access(here, there).filter(|_| version.es && target.is_strict())),
    }
}

fn io_qualifier_difference(new: &Global, old: &Global) -> Option<Difference> {
    let here = &new.qualifiers;
    let there = &old.qualifiers;
    let is_member = new.block.is_some();
    let compare_locations = if is_member { compare::layout } else { compare::stated_layout };
    let component = |global: &Global| global.stated_location().map(|stated| stated.component);
    compare::interpolation(here, there, !new.is_built_in() && !is_member)
        .or_else(|| compare::centroid(here, there))
        .or_else(|| compare::sample(here, there))
        .or_else(|| compare::flag("patch", here.patch, there.patch))
        .or_else(|| if new.is_built_in() { None } else { compare::flag("invariant", here.invariant, there.invariant) })
        .or_else(|| compare_locations("location", here.location, there.location))
        .or_else(|| compare::stated_layout("component", component(new), component(old)))
        .or_else(|| compare::stated_layout("index", here.index, there.index))
        .or_else(|| compare::stated_layout("xfb_offset", here.xfb_offset, there.xfb_offset))
        .or_else(|| compare::layout("stream", Some(here.stream), Some(there.stream)))
}

fn initializer_difference(new: &Global, old: &Global) -> Option<Difference> {
    match (new.initializer, old.initializer) {
        (Initializer::None, _) | (_, Initializer::None) => None,
        (Initializer::Constant(here), Initializer::Constant(there)) => {
            (here != there).then(|| Difference::new("initialised to one value", "to another"))
        }
        (Initializer::Computed, _) => Some(Difference::new("initialised at run time", "also initialised")),
        _ => Some(Difference::new("initialised", "also initialised at run time")),
    }
}
