//! Lists the built-ins that a dialect has, for an editor to offer.

use super::{Candidates, Family, Length, Shape, constants, family, functions, subgroup, variables};
use crate::Stage;
use crate::frontend::keywords::{TEXTURE_SHAPES, combinations};
use crate::frontend::language::Language;
use crate::nir::{Scalar, Type, Types};

/// More names than there are functions. `family` knows which of them exist.
fn possible_functions() -> Vec<String> {
    const QUERIES: &str = "QueryLod QueryLOD QueryLevels Samples Gather GatherOffset GatherOffsets 4";
    const IMAGES: &str = "Load Store Size Samples";
    const ATOMICS: &str = "Add Min Max And Or Xor Exchange CompSwap";
    let shapes = format!("- {TEXTURE_SHAPES}");
    let mut names: Vec<String> = functions::ROWS.iter().chain(subgroup::ROWS).map(|row| row.name.into()).collect();
    names.dedup();
    names.extend(combinations(&["texture shadow", &shapes, "- Array", "- Proj", "- Lod Grad", "- Offset ARB EXT"]));
    names.extend(combinations(&["textureSize texelFetch", &shapes, "- Array", "- Offset"]));
    names.extend(combinations(&["texture", QUERIES]));
    names.extend(combinations(&["image", IMAGES]));
    names.extend(combinations(&["imageAtomic", ATOMICS]));
    names.extend(combinations(&["rgb_2_yuv yuv_2_rgb"]));
    names
}

/// The names of the functions. `known_types` are the dialect's built-in types.
pub fn functions(language: &Language, known_types: &[Type]) -> Vec<String> {
    let mut types = Types::default();
    let mut names = possible_functions();
    names.retain(|name| !overloads(name, language, known_types, &mut types).is_empty());
    names
}

/// The overloads of a function. One may be listed several times.
pub fn overloads(name: &str, language: &Language, known_types: &[Type], types: &mut Types) -> Candidates {
    let mut found = Candidates::new();
    match family(name).filter(|family| family.is_available(language)) {
        None => {}
        Some(Family::Table(rows)) => {
            for row in rows {
                row.all_instances(language, &mut found);
            }
        }
        Some(family @ Family::Yuv(_)) => family.candidates(&[], language, types, &mut found),
        // The type of the sampler or image decides the other parameters.
        Some(family) => {
            for &first in known_types {
                family.candidates(&[first], language, types, &mut found);
            }
        }
    }
    found.retain(|candidate| candidate.obstacle.is_none());
    found.sort_by_key(|candidate| candidate.formals.len());
    found
}

/// The variables and constants, each with the name of its type.
pub fn variables(language: &Language) -> Vec<(&'static str, String)> {
    let types = Types::default();
    let mut all = Vec::new();
    for row in variables::names().filter_map(|name| variables::variable(name, language)) {
        let element = match row.shape {
            Shape::Plain(ty) => types.display(ty).to_string(),
            Shape::Struct(name, _) => name.into(),
        };
        let brackets = if matches!(row.length, Length::Scalar) { "" } else { "[]" };
        all.push((row.name, element + brackets));
    }
    for (name, lanes) in constants::all(language) {
        all.push((name, types.display(Type::vector(Scalar::Int, lanes)).to_string()));
    }
    let made_on_demand: &[(&str, &str)] = match language.stage {
        Stage::TessControl => &[("gl_in", "gl_PerVertex[]"), ("gl_out", "gl_PerVertex[]")],
        Stage::TessEvaluation | Stage::Geometry => &[("gl_in", "gl_PerVertex[]")],
        Stage::Compute => &[("gl_WorkGroupSize", "uvec3")],
        _ => &[],
    };
    all.extend(made_on_demand.iter().map(|&(name, ty)| (name, ty.to_owned())));
    all
}
