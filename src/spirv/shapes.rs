//! How a buffer is declared: its members with their offsets and strides, apart from any shader's table of types.

use smol_str::{SmolStr, format_smolstr};

use super::limits;
use crate::nir::layout::{Rules, align_up};
use crate::nir::{Numeric, Scalar, State, StateValue, Type, TypeKind, Types};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Vector(Scalar, u8),
    Matrix {
        numeric: Numeric,
        stride: u32,
        row_major: bool,
    },
    Array {
        element: Box<Shape>,
        length: Option<u32>,
        stride: u32,
    },
    /// Its members are sorted by offset.
    Struct {
        name: SmolStr,
        members: Vec<Member>,
    },
    /// This many rows of four words, which may hold anything.
    Rows(u32),
    /// Any number of words, likewise.
    Words,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Member {
    pub name: SmolStr,
    pub shape: Shape,
    pub offset: u32,
    pub size: u32,
    pub alignment: u32,
}

impl Shape {
    /// `None` for a type that takes no room, as a sampler does not.
    fn of(types: &Types, ty: Type, rules: Rules) -> Option<Self> {
        Some(match types.kind(ty) {
            TypeKind::Numeric(Numeric { scalar, rows, columns: 1 }) => Self::Vector(scalar, rows),
            TypeKind::Numeric(numeric) => {
                Self::Matrix { numeric, stride: rules.matrix_stride(numeric), row_major: rules.row_major }
            }
            TypeKind::Array(element, length) => {
                let stride = types.array_stride(element, rules);
                Self::Array { element: Self::of(types, element, rules)?.into(), length, stride }
            }
            TypeKind::Struct(structure) => {
                let members = Some(members_of(types, ty, rules)).filter(|members| !members.is_empty())?;
                Self::Struct { name: structure.name.clone(), members: padded(members, earliest_in_hlsl) }
            }
            TypeKind::Subroutine(_) => Self::Vector(Scalar::Uint, 1),
            _ => return None,
        })
    }

    /// Whether it and all its parts pass a test.
    fn all(&self, test: &impl Fn(&Self) -> bool) -> bool {
        let parts_pass = match self {
            Self::Array { element, .. } => element.all(test),
            Self::Struct { members, .. } => members.iter().all(|member| member.shape.all(test)),
            _ => true,
        };
        parts_pass && test(self)
    }

    /// Whether declaring it would need a capability, even if nothing reads it.
    pub fn has_64_bit_part(&self) -> bool {
        !self.all(&|part| match *part {
            Self::Vector(scalar, _) | Self::Matrix { numeric: Numeric { scalar, .. }, .. } => !scalar.is_64_bit(),
            _ => true,
        })
    }

    /// Whether no structure in it has more members than SPIR-V allows.
    pub fn is_within_limits(&self) -> bool {
        self.all(&|part| !matches!(part, Self::Struct { members, .. } if members.len() > limits::MEMBERS.most))
    }
}

impl Member {
    /// `None` if it takes no room.
    pub fn of(types: &Types, name: &SmolStr, ty: Type, offset: u32, rules: Rules) -> Option<Self> {
        let extent = types.extent(ty, rules);
        let shape = Shape::of(types, ty, rules)?;
        Some(Self { name: name.clone(), shape, offset, size: extent.size, alignment: extent.alignment })
    }

    pub fn rows(name: SmolStr, offset: u32, size: u32) -> Self {
        Self { name, shape: Shape::Rows(size / 16), offset, size, alignment: 16 }
    }

    pub fn words() -> Self {
        Self { name: "words".into(), shape: Shape::Words, offset: 0, size: 4, alignment: 4 }
    }

    fn end(&self) -> u32 {
        self.offset.saturating_add(self.size)
    }

    fn fills_rows(&self) -> bool {
        matches!(self.shape, Shape::Vector(..)) || self.offset.is_multiple_of(16) && self.size.is_multiple_of(16)
    }

    /// Whether a uniform buffer may declare it. That takes the rules of `std140`, which a `std430` member may break.
    pub fn suits_uniform_buffer(&self) -> bool {
        let suits = |part: &Shape| match part {
            Shape::Matrix { stride, .. } | Shape::Array { stride, .. } => stride.is_multiple_of(16),
            Shape::Struct { members, .. } => members.iter().all(Self::fills_rows),
            _ => true,
        };
        self.fills_rows() && self.shape.all(&suits) && self.shape.is_within_limits()
    }
}

/// The members of a structure or block that take room.
pub(super) fn members_of(types: &Types, ty: Type, rules: Rules) -> Vec<Member> {
    let Some(structure) = types.as_struct(ty) else { return Vec::new() };
    let placed = structure.fields.iter().zip(types.member_extents(structure, rules));
    placed
        .filter_map(|(field, (offset, _))| Member::of(types, &field.name, field.ty, offset, rules.inside(field)))
        .collect()
}

/// Pads until each member stands where its alignment alone would put it, since GLSL ES cannot state an offset.
pub(super) fn without_gaps(members: Vec<Member>) -> Vec<Member> {
    padded(members, |end, member| align_up(end, member.alignment))
}

/// Inside a structure HLSL cannot state an offset either, and it aligns a vector only to its scalars.
fn earliest_in_hlsl(end: u32, member: &Member) -> u32 {
    if matches!(member.shape, Shape::Vector(..)) { end } else { align_up(end, member.alignment) }
}

/// `earliest` says where a member would stand if it followed a given end.
fn padded(members: Vec<Member>, earliest: fn(u32, &Member) -> u32) -> Vec<Member> {
    let mut padded: Vec<Member> = Vec::with_capacity(members.len());
    for member in members {
        let mut end = padded.last().map_or(0, Member::end);
        while earliest(end, &member) < member.offset {
            let name = format_smolstr!("padding_{end}");
            let whole_rows = (member.offset - end) / 16;
            let padding = if end.is_multiple_of(16) && whole_rows > 0 {
                Member::rows(name, end, 16 * whole_rows)
            } else {
                Member { name, shape: Shape::Vector(Scalar::Uint, 1), offset: end, size: 4, alignment: 4 }
            };
            end = padding.end();
            padded.push(padding);
        }
        padded.push(member);
    }
    padded
}

/// Members that cover the same bytes as these, without gaps, and that a uniform buffer may declare. A member that does
/// not suit one becomes rows of words, together with those that share its rows. So do all that pass SPIR-V's limit.
pub(super) fn for_uniform_buffer(members: Vec<Member>) -> Vec<Member> {
    let mut suited: Vec<Member> = Vec::with_capacity(members.len());
    for member in members {
        let shares_row = suited.last().is_some_and(|last| last.end() > member.offset);
        if shares_row || !member.suits_uniform_buffer() {
            push_as_rows(&mut suited, member);
        } else {
            suited.push(member);
        }
    }
    let mut suited = without_gaps(suited);
    if suited.len() > limits::MEMBERS.most {
        let end = suited.last().map_or(0, Member::end);
        suited.truncate(limits::MEMBERS.most - 1);
        let start = suited.last().map_or(0, Member::end);
        push_as_rows(&mut suited, Member::rows("words".into(), start, end - start));
    }
    suited
}

fn push_as_rows(members: &mut Vec<Member>, member: Member) {
    let end = align_up(member.end(), 16);
    let mut start = member.offset / 16 * 16;
    let mut name = member.name;
    while let Some(earlier) = members.pop_if(|last| last.end() > start) {
        start = earlier.offset / 16 * 16;
        name = earlier.name;
    }
    members.push(Member::rows(name, start, end - start));
}

/// The members of the state buffer. Neighbours of one kind make one member, so that an index can run over them.
pub(super) fn state_members(values: &[StateValue]) -> Vec<Member> {
    let mut members: Vec<Member> = Vec::new();
    for run in values.chunk_by(|a, b| a.state == b.state) {
        let offset = members.last().map_or(0, Member::end);
        let state = run[0].state;
        let is_first = values[..offset as usize / 16].iter().all(|earlier| earlier.state != state);
        let name = if is_first { state.name().into() } else { format_smolstr!("{}_{offset}", state.name()) };
        members.push(Member { name, shape: state_shape(run), offset, size: 16 * run.len() as u32, alignment: 16 });
    }
    members
}

fn state_shape(run: &[StateValue]) -> Shape {
    let state = run[0].state;
    let columns = run.iter().map(|value| value.column).max().unwrap_or(0) + 1;
    let is_matrix = |values: &[StateValue]| values.iter().map(|value| value.column).eq(0..columns);
    let (element, rows) = if columns > 1 && run.chunks(columns.into()).all(is_matrix) {
        let numeric =
            Numeric { scalar: Scalar::Float, rows: if state == State::NormalMatrix { 3 } else { 4 }, columns };
        (Shape::Matrix { numeric, stride: 16, row_major: false }, u32::from(columns))
    } else {
        let is_integer = matches!(state, State::NumSamples | State::BaseInstance);
        (Shape::Vector(if is_integer { Scalar::Uint } else { Scalar::Float }, 4), 1)
    };
    match run.len() as u32 / rows {
        1 => element,
        length => Shape::Array { element: element.into(), length: Some(length), stride: 16 * rows },
    }
}
