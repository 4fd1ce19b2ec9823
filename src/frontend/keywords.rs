//! The keywords, the reserved words and the names of the built-in types, by dialect.

use super::language::{self as feature, ALWAYS, DESKTOP, Feature, INTEGERS, Language, NEVER, only_with, since};
use crate::nir::{Dim, Scalar, Texture, Type};
use crate::target::Extension::{self, *};
use crate::target::Version;

bitflags::bitflags! {
    /// The qualifiers that are one word.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Words: u32 {
        const CONST = 1;
        const IN = 1 << 1;
        const OUT = 1 << 2;
        const INOUT = 1 << 3;
        const ATTRIBUTE = 1 << 4;
        const VARYING = 1 << 5;
        const UNIFORM = 1 << 6;
        const BUFFER = 1 << 7;
        const SHARED = 1 << 8;
        const CENTROID = 1 << 9;
        const SAMPLE = 1 << 10;
        const PATCH = 1 << 11;
        const SMOOTH = 1 << 12;
        const FLAT = 1 << 13;
        const NOPERSPECTIVE = 1 << 14;
        const INVARIANT = 1 << 15;
        const PRECISE = 1 << 16;
        const COHERENT = 1 << 17;
        const VOLATILE = 1 << 18;
        const RESTRICT = 1 << 19;
        const READONLY = 1 << 20;
        const WRITEONLY = 1 << 21;
        const LOWP = 1 << 22;
        const MEDIUMP = 1 << 23;
        const HIGHP = 1 << 24;
        const SUBROUTINE = 1 << 25;
        const LAYOUT = 1 << 26;
    }
}

impl Words {
    const fn through(first: Self, last: Self) -> Self {
        Self::from_bits_retain(last.bits() * 2 - first.bits())
    }

    pub const STORAGE: Self = Self::through(Self::CONST, Self::SHARED);
    pub const DIRECTION: Self = Self::through(Self::IN, Self::INOUT);
    pub const AUXILIARY: Self = Self::through(Self::CENTROID, Self::PATCH);
    pub const INTERPOLATION: Self = Self::through(Self::SMOOTH, Self::NOPERSPECTIVE);
    pub const MEMORY: Self = Self::through(Self::COHERENT, Self::WRITEONLY);
    pub const PRECISION: Self = Self::through(Self::LOWP, Self::HIGHP);

    /// The spelling of the first word in the set.
    pub fn spelling(self) -> String {
        self.iter_names().next().map(|(name, _)| name.to_lowercase()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Return,
    Discard,
    Demote,
    Struct,
    Precision,
}

/// What a word is in one dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Name,
    Reserved,
    Type(Type),
    Qualifier(Words),
    Control(Control),
    Boolean(bool),
    /// The first half of `unsigned int`.
    Unsigned,
}

pub struct Keyword {
    pub word: Word,
    pub feature: Feature,
    /// The desktop and ES versions from which it cannot be a name, even where it is no keyword.
    reserved: (u16, u16),
}

const FREE: (u16, u16) = (NEVER, NEVER);
const TAKEN: (u16, u16) = (110, 100);

const MEMORY: Feature = since(420, 310, &[ARB_shader_image_load_store, ARB_shader_storage_buffer_object]);
const NOPERSPECTIVE: Feature = since(130, NEVER, &[EXT_gpu_shader4, NV_shader_noperspective_interpolation]);
const LAYOUT: Feature = since(
    140,
    300,
    &[
        AMD_conservative_depth,
        ARB_bindless_texture,
        ARB_compute_shader,
        ARB_conservative_depth,
        ARB_explicit_attrib_location,
        ARB_explicit_uniform_location,
        ARB_fragment_coord_conventions,
        ARB_fragment_shader_interlock,
        ARB_post_depth_coverage,
        ARB_separate_shader_objects,
        ARB_shader_atomic_counters,
        ARB_shader_image_load_store,
        ARB_shading_language_420pack,
        ARB_tessellation_shader,
        ARB_uniform_buffer_object,
        EXT_separate_shader_objects,
        EXT_shader_framebuffer_fetch_non_coherent,
        OVR_multiview,
        OVR_multiview2,
    ],
);
pub const RECTANGLES: Feature = since(140, NEVER, &[ARB_texture_rectangle]);

pub const YUV_TEXTURE: Texture = Texture { dim: Dim::ExternalYuv, arrayed: false, shadow: false, texel: Scalar::Float };

/// Whether it is the type of the colour standards in `EXT_YUV_target`, or one of its values.
pub fn is_yuv_word(text: &str) -> bool {
    matches!(text, "yuvCscStandardEXT" | "itu_601" | "itu_601_full_range" | "itu_709")
}

pub fn classify(text: &str, language: &Language) -> Word {
    let Version { es, number, .. } = language.version;
    if !text.starts_with(|first: char| first.is_ascii_lowercase() || first == '_') {
        return Word::Name;
    }
    match keyword(text) {
        Some(_) if language.lacks_deprecated() && matches!(text, "attribute" | "varying") => Word::Reserved,
        None if text == "row_major" && !es && number == 130 && !language.has(feature::UNIFORM_BLOCKS) => Word::Reserved,
        Some(_) if es && number >= 300 && text == "packed" => Word::Name,
        Some(keyword) if language.has(keyword.feature) => keyword.word,
        // The checker reports the leniency.
        Some(keyword) if !es && matches!(text, "sampler2DRect" | "sampler2DRectShadow") => keyword.word,
        Some(Keyword { reserved: (desktop, es), .. }) if language.version.at_least(desktop, es) => Word::Reserved,
        _ => Word::Name,
    }
}

pub fn keyword(text: &str) -> Option<Keyword> {
    let qualifier = Word::Qualifier;
    let control = |control| (Word::Control(control), ALWAYS, TAKEN);
    let reserved = |from| (Word::Reserved, only_with(&[]), from);
    // A match on bytes becomes a decision tree, where one on strings would try each in turn.
    let (word, feature, reserved) = match text.as_bytes() {
        b"if" => control(Control::If),
        b"else" => control(Control::Else),
        b"for" => control(Control::For),
        b"while" => control(Control::While),
        b"do" => control(Control::Do),
        b"break" => control(Control::Break),
        b"continue" => control(Control::Continue),
        b"return" => control(Control::Return),
        b"discard" => control(Control::Discard),
        b"demote" => (Word::Control(Control::Demote), feature::DEMOTE, FREE),
        b"struct" => control(Control::Struct),
        b"switch" => (Word::Control(Control::Switch), feature::V130, TAKEN),
        b"default" => (Word::Control(Control::Default), feature::V130, TAKEN),
        b"case" => (Word::Control(Control::Case), feature::V130, FREE),
        b"precision" => (Word::Control(Control::Precision), since(130, 100, &[]), (120, 100)),
        b"true" => (Word::Boolean(true), ALWAYS, TAKEN),
        b"false" => (Word::Boolean(false), ALWAYS, TAKEN),
        b"const" => (qualifier(Words::CONST), ALWAYS, TAKEN),
        b"in" => (qualifier(Words::IN), ALWAYS, TAKEN),
        b"out" => (qualifier(Words::OUT), ALWAYS, TAKEN),
        b"inout" => (qualifier(Words::INOUT), ALWAYS, TAKEN),
        b"attribute" => (qualifier(Words::ATTRIBUTE), ALWAYS, TAKEN),
        b"varying" => (qualifier(Words::VARYING), ALWAYS, TAKEN),
        b"uniform" => (qualifier(Words::UNIFORM), ALWAYS, TAKEN),
        b"buffer" => (qualifier(Words::BUFFER), feature::STORAGE_BLOCKS, FREE),
        b"shared" => (qualifier(Words::SHARED), feature::COMPUTE, FREE),
        b"centroid" => (qualifier(Words::CENTROID), since(120, 300, &[EXT_gpu_shader4]), FREE),
        b"sample" => (qualifier(Words::SAMPLE), feature::SAMPLE_INTERPOLATION, (NEVER, 300)),
        b"patch" => (qualifier(Words::PATCH), feature::TESSELLATION, (NEVER, 300)),
        b"smooth" => (qualifier(Words::SMOOTH), feature::V130, FREE),
        b"flat" => (qualifier(Words::FLAT), INTEGERS, (130, 100)),
        b"noperspective" => (qualifier(Words::NOPERSPECTIVE), NOPERSPECTIVE, (130, 300)),
        b"invariant" => (qualifier(Words::INVARIANT), since(120, 100, &[]), FREE),
        b"precise" => (qualifier(Words::PRECISE), feature::GPU_SHADER5, (NEVER, 310)),
        b"coherent" => (qualifier(Words::COHERENT), MEMORY, (420, 300)),
        b"volatile" => (qualifier(Words::VOLATILE), MEMORY, TAKEN),
        b"restrict" => (qualifier(Words::RESTRICT), MEMORY, (420, 300)),
        b"readonly" => (qualifier(Words::READONLY), MEMORY, (420, 300)),
        b"writeonly" => (qualifier(Words::WRITEONLY), MEMORY, (420, 300)),
        b"lowp" => (qualifier(Words::LOWP), since(130, 100, &[]), (120, 100)),
        b"mediump" => (qualifier(Words::MEDIUMP), since(130, 100, &[]), (120, 100)),
        b"highp" => (qualifier(Words::HIGHP), since(130, 100, &[]), (120, 100)),
        b"subroutine" => (qualifier(Words::SUBROUTINE), feature::SUBROUTINES, (NEVER, 300)),
        b"layout" => (qualifier(Words::LAYOUT), LAYOUT, FREE),
        b"void" => (Word::Type(Type::VOID), ALWAYS, TAKEN),
        b"atomic_uint" => (Word::Type(Type::ATOMIC_UINT), feature::ATOMIC_COUNTERS, (420, 300)),
        b"__samplerExternal2DY2YEXT" => (Word::Type(Type::sampler(YUV_TEXTURE)), feature::YUV_TARGET, FREE),
        // The parser takes these for names, which the checker predeclares.
        _ if is_yuv_word(text) => (Word::Name, feature::YUV_TARGET, FREE),
        b"unsigned" => (Word::Unsigned, feature::GPU_SHADER4, TAKEN),
        b"asm" | b"class" | b"union" | b"enum" | b"typedef" | b"template" | b"this" | b"packed" | b"goto"
        | b"inline" | b"noinline" | b"public" | b"static" | b"extern" | b"external" | b"interface" | b"long"
        | b"short" | b"half" | b"fixed" | b"input" | b"output" | b"hvec2" | b"hvec3" | b"hvec4" | b"fvec2"
        | b"fvec3" | b"fvec4" | b"sampler3DRect" | b"sizeof" | b"cast" | b"namespace" | b"using" => reserved(TAKEN),
        b"superp" => reserved((130, 100)),
        b"common" | b"partition" | b"active" | b"filter" => reserved((130, 300)),
        b"image1DShadow" | b"image2DShadow" | b"image1DArrayShadow" | b"image2DArrayShadow" => reserved((130, NEVER)),
        b"resource" => reserved((420, 300)),
        _ => return numeric_type(text).or_else(|| opaque_type(text)),
    };
    Some(Keyword { word, feature, reserved })
}

fn numeric_type(text: &str) -> Option<Keyword> {
    let scalar_of = |prefix: &[u8]| {
        Some(match prefix {
            b"" => Scalar::Float,
            b"b" => Scalar::Bool,
            b"i" => Scalar::Int,
            b"u" => Scalar::Uint,
            b"d" => Scalar::Double,
            b"i64" => Scalar::Int64,
            b"u64" => Scalar::Uint64,
            _ => return None,
        })
    };
    let (scalar, columns, rows) = match text.as_bytes() {
        b"float" => (Scalar::Float, b'1', b'1'),
        b"int" => (Scalar::Int, b'1', b'1'),
        b"bool" => (Scalar::Bool, b'1', b'1'),
        b"uint" => (Scalar::Uint, b'1', b'1'),
        b"double" => (Scalar::Double, b'1', b'1'),
        b"int64_t" => (Scalar::Int64, b'1', b'1'),
        b"uint64_t" => (Scalar::Uint64, b'1', b'1'),
        &[ref prefix @ .., b'v', b'e', b'c', lanes @ b'2'..=b'4'] => (scalar_of(prefix)?, b'1', lanes),
        &[ref prefix @ .., b'm', b'a', b't', size @ b'2'..=b'4'] => (scalar_of(prefix)?, size, size),
        &[ref prefix @ .., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
            (scalar_of(prefix)?, columns, rows)
        }
        _ => return None,
    };
    let (feature, reserved) = match scalar {
        _ if columns != b'1' && !scalar.is_float() => return None,
        Scalar::Float if text.contains('x') => (feature::V120, FREE),
        Scalar::Uint if rows == b'1' => (feature::V130, FREE),
        Scalar::Uint => (INTEGERS, FREE),
        Scalar::Double => (feature::DOUBLES, if columns == b'1' { TAKEN } else { (NEVER, 310) }),
        Scalar::Int64 | Scalar::Uint64 => (feature::INT64, FREE),
        _ => (ALWAYS, TAKEN),
    };
    Some(Keyword { word: Word::Type(Type::matrix(scalar, columns - b'0', rows - b'0')), feature, reserved })
}

/// Reads a shape such as `2DArray` from the start of a name, and gives the rest.
pub fn texture_shape(text: &str) -> Option<(Dim, bool, &str)> {
    const DIMS: [(&str, Dim); 8] = [
        ("1D", Dim::D1),
        ("2DRect", Dim::Rect),
        ("2DMS", Dim::Multisample),
        ("2D", Dim::D2),
        ("3D", Dim::D3),
        ("Cube", Dim::Cube),
        ("Buffer", Dim::Buffer),
        ("ExternalOES", Dim::External),
    ];
    let (dim, rest) = DIMS.iter().find_map(|&(name, dim)| Some((dim, text.strip_prefix(name)?)))?;
    let layered =
        rest.strip_prefix("Array").filter(|_| matches!(dim, Dim::D1 | Dim::D2 | Dim::Cube | Dim::Multisample));
    Some((dim, layered.is_some(), layered.unwrap_or(rest)))
}

fn opaque_type(text: &str) -> Option<Keyword> {
    let (texel, rest) = match text.as_bytes() {
        [b'i', b's' | b'i', ..] => (Scalar::Int, &text[1..]),
        [b'u', ..] => (Scalar::Uint, &text[1..]),
        _ => (Scalar::Float, text),
    };
    let image = rest.strip_prefix("image");
    let (dim, arrayed, suffix) = texture_shape(image.or(rest.strip_prefix("sampler"))?)?;
    let texture = Texture { dim, arrayed, shadow: suffix == "Shadow", texel };
    let plain = image.is_none() && texel == Scalar::Float;
    let exists = match suffix {
        "" => plain || dim != Dim::External,
        "Shadow" => plain && matches!(dim, Dim::D1 | Dim::D2 | Dim::Cube | Dim::Rect),
        _ => false,
    };
    let (ty, (feature, reserved)) = match image {
        Some(_) => (Type::image(texture), image_availability(texture)),
        None => (Type::sampler(texture), sampler_availability(texture)),
    };
    exists.then_some(Keyword { word: Word::Type(ty), feature, reserved })
}

fn sampler_availability(Texture { dim, arrayed, shadow, texel }: Texture) -> (Feature, (u16, u16)) {
    const CUBE_ARRAYS: Feature =
        since(400, 320, &[ARB_texture_cube_map_array, EXT_texture_cube_map_array, OES_texture_cube_map_array]);
    let float = texel == Scalar::Float;
    match (dim, arrayed) {
        (Dim::D1, false) if float => (DESKTOP, TAKEN),
        (Dim::D2, false) if shadow => (since(110, 300, &[EXT_shadow_samplers]), TAKEN),
        (Dim::D2 | Dim::Cube, false) if float && !shadow => (ALWAYS, TAKEN),
        (Dim::D3, _) if float => (since(110, 300, &[OES_texture_3D]), TAKEN),
        (Dim::D1, true) if float => (since(130, NEVER, &[EXT_texture_array, EXT_gpu_shader4]), (130, 300)),
        (Dim::D2, true) if float => (since(130, 300, &[EXT_texture_array, EXT_gpu_shader4]), FREE),
        (Dim::D1, _) => (since(130, NEVER, &[EXT_gpu_shader4]), (130, 300)),
        (Dim::Cube, true) => (CUBE_ARRAYS, (400, 310)),
        (Dim::Rect, _) if float => (RECTANGLES, TAKEN),
        (Dim::Rect, _) => (since(140, NEVER, &[EXT_gpu_shader4]), (140, 300)),
        (Dim::Buffer, _) => (since(140, 320, &[EXT_gpu_shader4, EXT_texture_buffer, OES_texture_buffer]), (130, 300)),
        (Dim::Multisample, false) => (since(150, 310, &[ARB_texture_multisample]), (150, 300)),
        (Dim::Multisample, true) => {
            (since(150, 320, &[ARB_texture_multisample, OES_texture_storage_multisample_2d_array]), (150, 300))
        }
        (Dim::External, _) => (only_with(&[OES_EGL_image_external, OES_EGL_image_external_essl3]), FREE),
        _ => (INTEGERS, FREE),
    }
}

fn image_availability(Texture { dim, arrayed, .. }: Texture) -> (Feature, (u16, u16)) {
    const BASE: Extension = ARB_shader_image_load_store;
    let feature = match (dim, arrayed) {
        (Dim::Cube, true) => since(420, 320, &[BASE, EXT_texture_cube_map_array, OES_texture_cube_map_array]),
        (Dim::Buffer, _) => since(420, 320, &[BASE, EXT_texture_buffer, OES_texture_buffer]),
        (Dim::D2 | Dim::D3 | Dim::Cube, _) => feature::IMAGES,
        _ => since(420, NEVER, &[BASE]),
    };
    (feature, (130, 300))
}
