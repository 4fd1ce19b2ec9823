//! Lists the keywords and built-ins that a dialect has, for an editor to offer.

use super::{Candidates, Family, Length, Shape, constants, family, functions, subgroup, variables};
use crate::Stage;
use crate::frontend::keywords::{Control, Keyword, Word, Words, classify, keyword};
use crate::frontend::language::Language;
use crate::nir::{Scalar, Type, Types};

const TEXTURE_SHAPES: &str = "1D 2D 3D Cube 2DRect 2DMS Buffer ExternalOES";

/// The built-in types that a dialect has.
pub fn types(language: &Language) -> Vec<(String, Type)> {
    const SINGLE: &str = "void bool int uint float double int64_t uint64_t atomic_uint __samplerExternal2DY2YEXT";
    let mut names = combinations(&[SINGLE]);
    names.extend(combinations(&["- b i u d i64 u64", "vec", "2 3 4"]));
    names.extend(combinations(&["- d", "mat", "2 3 4", "- x2 x3 x4"]));
    names.extend(combinations(&["- i u", "sampler image", TEXTURE_SHAPES, "- Array", "- Shadow"]));
    let typed = |name: String| match keyword(&name)? {
        Keyword { word: Word::Type(ty), feature, .. } if language.has(feature) => Some((name, ty)),
        _ => None,
    };
    names.into_iter().filter_map(typed).collect()
}

/// The other keywords that a dialect has in its stage.
pub fn words(language: &Language) -> Vec<String> {
    const OTHERS: &str =
        "if else for while do switch case default break continue return discard demote struct precision true false";
    let mut words = combinations(&[OTHERS]);
    words.extend(Words::all().iter().map(Words::spelling));
    words.retain(|word| match classify(word, language) {
        Word::Name | Word::Reserved => false,
        Word::Control(Control::Discard | Control::Demote) => language.stage == Stage::Fragment,
        Word::Qualifier(Words::ATTRIBUTE) => language.stage == Stage::Vertex,
        Word::Qualifier(Words::SHARED) => language.stage == Stage::Compute,
        Word::Qualifier(Words::PATCH) => matches!(language.stage, Stage::TessControl | Stage::TessEvaluation),
        _ => true,
    });
    words
}

/// Each name that is made of one word from each part, in turn. `-` stands for no word.
fn combinations(parts: &[&str]) -> Vec<String> {
    let mut names = vec![String::new()];
    for part in parts {
        let words = || part.split(' ').map(|word| word.trim_start_matches('-'));
        names = names.iter().flat_map(|start| words().map(move |word| format!("{start}{word}"))).collect();
    }
    names
}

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
