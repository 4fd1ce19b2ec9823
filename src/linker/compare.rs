//! Whether two declarations agree, and if not, how they differ. This is not equality of type ids: what must match
//! depends on the interface.

use crate::diagnostics::Code;
use crate::nir::{Contents, Interpolation, Packing, Precision, Qualifiers, Sampling, Struct, Type, TypeKind, Types};

/// What must match inside structures besides the members' names and types.
#[derive(Clone, Copy)]
pub(super) struct Strictness {
    pub struct_names: bool,
    pub precision: bool,
}

/// How one declaration differs from the other: "is `vec3` here and `vec4` there" has the two halves.
pub(super) struct Difference {
    /// The member that differs, such as `.light.range`; empty for the whole.
    pub path: String,
    pub here: String,
    pub there: String,
}

/// A difference, with the code of the rule that it breaks.
pub(super) struct Mismatch {
    pub code: Code,
    pub difference: Difference,
}

impl Difference {
    pub fn new(here: impl Into<String>, there: impl Into<String>) -> Self {
        Self { path: String::new(), here: here.into(), there: there.into() }
    }

    pub fn with_code(self, code: Code) -> Mismatch {
        Mismatch { code, difference: self }
    }

    fn inside(mut self, member: &str) -> Self {
        self.path.insert_str(0, &format!(".{member}"));
        self
    }

    /// The sentence for a variable, where `there` is such as "in the vertex shader".
    pub fn describe(&self, noun: &str, name: &str, there: &str) -> String {
        format!("{noun} `{name}{}` is {} here, but {} {there}", self.path, self.here, self.there)
    }
}

pub(super) fn type_difference(types: &Types, here: Type, there: Type, strictness: Strictness) -> Option<Difference> {
    if here == there {
        return None;
    }
    let whole = || Difference::new(format!("`{}`", types.display(here)), format!("`{}`", types.display(there)));
    match (types.kind(here), types.kind(there)) {
        (TypeKind::Array(a, length), TypeKind::Array(b, other)) if length == other => {
            let inner = type_difference(types, a, b, strictness)?;
            Some(if types.as_struct(types.innermost(a)).is_some() { inner } else { whole() })
        }
        (TypeKind::Struct(a), TypeKind::Struct(b)) if a.name == b.name || !strictness.struct_names => {
            struct_difference(types, a, b, strictness)
        }
        _ => Some(whole()),
    }
}

fn struct_difference(types: &Types, here: &Struct, there: &Struct, strictness: Strictness) -> Option<Difference> {
    let names = |structure: &Struct| structure.fields.iter().map(|field| field.name.clone()).collect::<Vec<_>>();
    if let Some(difference) = member_list_difference(&names(here), &names(there)) {
        return Some(difference);
    }
    for (a, b) in here.fields.iter().zip(&there.fields) {
        if let Some(difference) = type_difference(types, a.ty, b.ty, strictness) {
            return Some(difference.inside(&a.name));
        }
        if strictness.precision
            && let Some(difference) = precision(&a.qualifiers, &b.qualifiers)
        {
            return Some(difference.inside(&a.name));
        }
    }
    None
}

/// The first position at which two lists of members have different names.
pub(super) fn member_list_difference<N: PartialEq + std::fmt::Display>(here: &[N], there: &[N]) -> Option<Difference> {
    let position = (0..here.len().max(there.len())).find(|&at| here.get(at) != there.get(at))?;
    let describe = |names: &[N]| match names.get(position) {
        Some(name) => format!("declared with `{name}` as member {}", position + 1),
        None => format!("declared with only {} member{}", names.len(), if names.len() == 1 { "" } else { "s" }),
    };
    Some(Difference::new(describe(here), describe(there)))
}

/// As [`type_difference`], except that an unsized array matches any length.
pub(super) fn open_type_difference(types: &Types, here: Type, there: Type, rule: Strictness) -> Option<Difference> {
    let whole = type_difference(types, here, there, rule)?;
    match (types.as_array(here), types.as_array(there)) {
        (Some((a, length)), Some((b, other))) if length.is_none() || other.is_none() => {
            type_difference(types, a, b, rule).map(|_| whole)
        }
        _ => Some(whole),
    }
}

fn differ<T: PartialEq + Copy>(here: T, there: T, describe: impl Fn(T) -> String) -> Option<Difference> {
    (here != there).then(|| Difference::new(describe(here), describe(there)))
}

pub(super) fn flag(keyword: &str, here: bool, there: bool) -> Option<Difference> {
    differ(here, there, |set| format!("{}`{keyword}`", if set { "" } else { "not " }))
}

/// A layout qualifier that both must state alike, or neither.
pub(super) fn layout(name: &str, here: Option<u32>, there: Option<u32>) -> Option<Difference> {
    differ(here, there, |value| value.map_or(format!("without `{name}`"), |value| format!("`{name} = {value}`")))
}

/// A layout qualifier that one declaration may leave to the other.
pub(super) fn stated_layout(name: &str, here: Option<u32>, there: Option<u32>) -> Option<Difference> {
    if here.is_some() && there.is_some() { layout(name, here, there) } else { None }
}

pub(super) fn precision(here: &Qualifiers, there: &Qualifiers) -> Option<Difference> {
    differ(here.precision?, there.precision?, |precision| {
        match precision {
            Precision::Low => "`lowp`",
            Precision::Medium => "`mediump`",
            Precision::High => "`highp`",
        }
        .into()
    })
}

/// Desktop GLSL compares the qualifiers as written, but in GLSL ES none is the same as `smooth`.
pub(super) fn interpolation(here: &Qualifiers, there: &Qualifiers, none_is_smooth: bool) -> Option<Difference> {
    let default = none_is_smooth.then_some(Interpolation::Smooth);
    differ(here.interpolation.or(default), there.interpolation.or(default), |interpolation| {
        match interpolation {
            None => "without an interpolation qualifier",
            Some(Interpolation::Smooth) => "`smooth`",
            Some(Interpolation::Flat) => "`flat`",
            Some(Interpolation::NoPerspective) => "`noperspective`",
        }
        .into()
    })
}

pub(super) fn centroid(here: &Qualifiers, there: &Qualifiers) -> Option<Difference> {
    flag("centroid", here.sampling == Sampling::Centroid, there.sampling == Sampling::Centroid)
}

pub(super) fn sample(here: &Qualifiers, there: &Qualifiers) -> Option<Difference> {
    flag("sample", here.sampling == Sampling::Sample, there.sampling == Sampling::Sample)
}

pub(super) fn format(here: &Qualifiers, there: &Qualifiers) -> Option<Difference> {
    differ(here.format, there.format, |format| format.map_or("without a format".into(), |f| format!("`{}`", f.name())))
}

pub(super) fn access(here: &Qualifiers, there: &Qualifiers) -> Option<Difference> {
    let (name, differing) = (here.access ^ there.access).iter_names().next()?;
    flag(&name.to_lowercase(), here.access.contains(differing), there.access.contains(differing))
}

pub(super) fn packing(here: &Qualifiers, there: &Qualifiers) -> Option<Difference> {
    differ(here.packing.unwrap_or(Packing::Shared), there.packing.unwrap_or(Packing::Shared), |packing| {
        match packing {
            Packing::Shared => "`shared`",
            Packing::Packed => "`packed`",
            Packing::Std140 => "`std140`",
            Packing::Std430 => "`std430`",
        }
        .into()
    })
}

/// What decides where a member of a uniform or storage block lies.
pub(super) fn member_layout(types: &Types, ty: Type, here: &Qualifiers, there: &Qualifiers) -> Option<Difference> {
    let has_matrix = types.contains(ty, Contents::MATRIX);
    let order = if has_matrix { flag("row_major", here.row_major, there.row_major) } else { None };
    order.or_else(|| layout("offset", here.offset, there.offset)).or_else(|| layout("align", here.align, there.align))
}
