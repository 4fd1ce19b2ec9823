//! The instructions whose text is not one operator on their operands: constructors, coordinates and matrix products.
//!
//! The schedule and the writer both ask here, so they agree on what an instruction's text mentions.

use smallvec::{SmallVec, smallvec};

use crate::nir::{Alu, Function, Kind, Op, Tex, TexOp, TexSources, Value};

/// One lane of a constructor.
#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    Of(Value, u8),
    Float(f32),
}

pub type Lanes = SmallVec<[Lane; 4]>;

/// A value's lanes, seen through its swizzle.
pub fn lanes_of(function: &Function, value: Value) -> Lanes {
    let lanes = 0..function.ty(value).lanes;
    match function.op(value) {
        Op::Swizzle(picked) => {
            lanes.map(|lane| Lane::Of(function.operand(value, 0), picked[usize::from(lane)])).collect()
        }
        _ => lanes.map(|lane| Lane::Of(value, lane)).collect(),
    }
}

pub fn vector_lanes(function: &Function, vector: Value) -> Lanes {
    function.operands(vector).iter().flat_map(|&scalar| lanes_of(function, scalar)).collect()
}

/// The sources that GLSL passes in a lookup's coordinate.
pub fn packed_sources(tex: Tex) -> TexSources {
    let holds_comparator = tex.op == TexOp::Sample && tex.texture.coordinate_lanes() < 4;
    let comparator = if holds_comparator { TexSources::COMPARATOR } else { TexSources::empty() };
    tex.sources & (TexSources::COORDINATE | TexSources::PROJECTOR | comparator)
}

pub fn coordinate_lanes(function: &Function, lookup: Value, tex: Tex) -> Lanes {
    let mut lanes = Lanes::new();
    for source in [TexSources::COORDINATE, TexSources::COMPARATOR, TexSources::PROJECTOR] {
        let Some(position) = tex.position(source).filter(|_| packed_sources(tex).contains(source)) else { continue };
        // The comparator is never before the third lane.
        if source == TexSources::COMPARATOR && lanes.len() == 1 {
            lanes.push(Lane::Float(0.0));
        }
        lanes.extend(lanes_of(function, function.operand(lookup, position)));
    }
    lanes
}

/// A matrix in memory times a vector, which the front end spelled out by columns.
pub struct Product {
    pub matrix: Value,
    pub vector: Lanes,
    pub is_matrix_first: bool,
}

/// The deref of the matrix whose column a value is, and which column.
fn column(function: &Function, value: Value) -> Option<(Value, usize)> {
    let deref =
        *function.operands(value).first().filter(|_| function.op(value) == Op::Load && function.is_pure(value))?;
    let matrix = function.deref_parent(deref).filter(|_| matches!(function.op(deref), Op::DerefArray(_)))?;
    function.deref_type(matrix).numeric().filter(|numeric| numeric.columns > 1)?;
    Some((matrix, function.constant_index(function.operand(deref, 1))? as usize))
}

fn columns(function: &Function, matrix: Value) -> usize {
    function.deref_type(matrix).numeric().map_or(1, |numeric| numeric.columns.into())
}

/// The one number in all of a value's lanes.
fn uniform_lane(function: &Function, value: Value) -> Option<Lane> {
    if let Some(constant) = function.constant(value) {
        return constant.lanes().iter().all(|&bits| bits == constant.bits[0]).then_some(Lane::Of(value, 0));
    }
    let lanes = lanes_of(function, value);
    lanes.iter().all(|&lane| lane == lanes[0]).then_some(lanes[0])
}

pub fn product(function: &Function, value: Value) -> Option<Product> {
    // A device may add the columns in any order.
    if function.is_exact(value) || function.ty(value).lanes == 1 {
        return None;
    }
    match function.op(value) {
        Op::Alu(Alu::FAdd) => matrix_times_vector(function, value),
        Op::Vector => vector_times_matrix(function, value),
        _ => None,
    }
}

fn matrix_times_vector(function: &Function, sum: Value) -> Option<Product> {
    let mut terms: SmallVec<[Value; 5]> = smallvec![sum];
    while let Some(position) = terms.iter().position(|&term| function.op(term) == Op::Alu(Alu::FAdd)) {
        let inner = terms.swap_remove(position);
        terms.extend_from_slice(function.operands(inner));
        if terms.len() > 4 {
            return None;
        }
    }
    let mut matrix = None;
    let mut weights = [None; 4];
    for &term in &terms {
        let weighted = |a, b| column(function, a).zip(uniform_lane(function, b));
        let ((own, index), weight) = match (function.op(term), function.operands(term)) {
            (Op::Alu(Alu::FMul), &[a, b]) => weighted(a, b).or_else(|| weighted(b, a))?,
            _ => (column(function, term)?, Lane::Float(1.0)),
        };
        if *matrix.get_or_insert(own) != own {
            return None;
        }
        *weights.get_mut(index)? = Some(weight);
    }
    let matrix = matrix.filter(|&matrix| columns(function, matrix) == terms.len())?;
    let vector = weights[..terms.len()].iter().copied().collect::<Option<Lanes>>()?;
    Some(Product { matrix, vector, is_matrix_first: true })
}

fn vector_times_matrix(function: &Function, vector: Value) -> Option<Product> {
    let mut factors = None;
    for (index, &dot) in function.operands(vector).iter().enumerate() {
        let (Op::Alu(Alu::FDot), &[a, b]) = (function.op(dot), function.operands(dot)) else { return None };
        let with_row = |row, other| column(function, other).filter(|it| it.1 == index).map(|(matrix, _)| (row, matrix));
        let own = with_row(a, b).or_else(|| with_row(b, a)).filter(|_| !function.is_exact(dot))?;
        if *factors.get_or_insert(own) != own {
            return None;
        }
    }
    let (row, matrix) = factors.filter(|&(_, matrix)| columns(function, matrix) == function.operands(vector).len())?;
    Some(Product { matrix, vector: lanes_of(function, row), is_matrix_first: false })
}

/// The IR takes two steps for `packDouble2x32` and for `unpackDouble2x32`, through a
/// 64-bit integer that the version may lack. Gives the first step.
pub fn through_int64(function: &Function, value: Value) -> Option<Value> {
    let inner = *function.operands(value).first()?;
    let is_pair = match (function.op(value), function.op(inner)) {
        (Op::Alu(Alu::Bitcast), Op::Alu(Alu::Pack64)) => true,
        (Op::Alu(Alu::Unpack64), Op::Alu(Alu::Bitcast)) => {
            function.ty(function.operand(inner, 0)).kind == Kind::Float64
        }
        _ => false,
    };
    is_pair.then_some(inner)
}

/// Visits each value that an instruction's text mentions. The flag says that a condition may skip it.
pub fn each_mention(function: &Function, value: Value, mut visit: impl FnMut(Value, bool)) {
    let mut visit_lanes = |lanes: &[Lane]| {
        let source = |lane: &Lane| if let Lane::Of(source, _) = lane { Some(*source) } else { None };
        for run in lanes.chunk_by(|a, b| source(a) == source(b)) {
            if let Some(source) = source(&run[0]) {
                visit(source, false);
            }
        }
    };
    let operands = function.operands(value);
    if let Some(Product { matrix, vector, .. }) = product(function, value) {
        visit_lanes(&vector);
        return visit(matrix, false);
    }
    if let Some(inner) = through_int64(function, value) {
        return visit(function.operand(inner, 0), false);
    }
    match function.op(value) {
        Op::Vector => visit_lanes(&vector_lanes(function, value)),
        Op::Tex(tex) => {
            visit_lanes(&coordinate_lanes(function, value, tex));
            for position in (tex.sources - packed_sources(tex)).iter().filter_map(|source| tex.position(source)) {
                visit(operands[position], false);
            }
        }
        op => {
            let may_skip = match op {
                Op::Alu(Alu::Select) => true,
                Op::Alu(Alu::And | Alu::Or) => function.ty(value).kind == Kind::Bool,
                _ => false,
            };
            for (position, &operand) in operands.iter().enumerate() {
                visit(operand, may_skip && position > 0);
            }
        }
    }
}
