//! The built-in functions, variables and constants, as tables. Nothing here is built until a shader names it.

pub mod catalog;
mod constants;
mod formula;
mod functions;
mod image;
pub mod matrix;
mod precision;
mod signature;
mod subgroup;
#[cfg(test)]
mod tests;
mod texture;
mod variables;
pub mod yuv;

use smallvec::SmallVec;

pub use self::constants::constant;
pub use self::precision::{CallPrecisions, call_precisions, precision};
use self::signature::Row;
use self::texture::Sampling;
pub use self::variables::{
    ES_DRAW_BUFFERS, Length, Predeclared, Shape, per_vertex_member, per_vertex_members, redeclarable_member, spellings,
    structure, variable, why_absent,
};
use super::language::{Feature, Language, YUV_TARGET};
use crate::nir::interface::{Direction, Parameter};
use crate::nir::{
    self, Access, Alu, Function, ImageOp, Invocations, Op, Reduction, Scalar, TexSources, Type, Types, Value, ValueType,
};

/// A scalar or vector in the first entry, or the columns of a matrix.
pub type Columns = [Value; 4];

/// The choice among a floating-point, a signed and an unsigned form.
pub fn by_scalar<T: Copy>(scalar: Scalar, [float, signed, unsigned]: [T; 3]) -> T {
    match scalar {
        Scalar::Float | Scalar::Double => float,
        Scalar::Int | Scalar::Int64 => signed,
        _ => unsigned,
    }
}

/// A parameter's direction and type, such as `out vec3`.
pub fn show_parameter(types: &Types, Parameter { ty, direction }: Parameter) -> String {
    let direction = match direction {
        Direction::In => "",
        Direction::Out => "out ",
        Direction::InOut => "inout ",
    };
    format!("{direction}{}", types.display(ty))
}

/// How an argument reaches a built-in function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Value,
    /// A value that must be a constant expression.
    Constant,
    /// A constant that names a geometry stream.
    Stream,
    /// A constant that is a power of two.
    ClusterSize,
    Out,
    /// The deref of a sampler, counter or image, which may have only these memory qualifiers.
    Opaque(Access),
    /// The deref of a buffer or shared variable.
    Memory,
    /// The deref of an input.
    Interpolant,
}

#[derive(Clone, Copy, Debug)]
pub struct Formal {
    pub ty: Type,
    pub passing: Passing,
    /// What it is to a texture instruction.
    source: TexSources,
}

impl Formal {
    const fn new(ty: Type, passing: Passing) -> Self {
        Self { ty, passing, source: TexSources::empty() }
    }

    pub fn is_texel_offset(&self) -> bool {
        self.source == TexSources::OFFSET
    }
}

/// Why a shader cannot use an overload.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    Feature(Feature),
    Stage,
    /// Later versions took it away.
    Removed,
    /// It came in 1.30, but drivers have it everywhere.
    IntegerOverload,
}

/// The first of these features that the dialect lacks.
fn lacking(language: &Language, features: &[Feature]) -> Option<Obstacle> {
    features.iter().find(|&&feature| !language.has(feature)).map(|&feature| Obstacle::Feature(feature))
}

#[derive(Clone, Copy, Debug)]
enum Emit {
    /// One instruction on the arguments, scalars spread to the result's lanes: for floats, signed and unsigned.
    Alu([Alu; 3]),
    /// One instruction on the arguments as they are.
    Instruction(Op),
    Reduce(Reduction, Invocations),
    /// A reduction whose second argument is the size of its clusters.
    ReduceCluster(Reduction),
    Value(fn(&mut Call<'_>) -> Value),
    Matrix(fn(&mut Call<'_>) -> Columns),
    Texture(Sampling),
    Image(ImageOp),
}

/// One overload, with its types filled in.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub formals: SmallVec<[Formal; 6]>,
    pub result: Type,
    pub obstacle: Option<Obstacle>,
    /// Whether constant arguments give a constant expression.
    pub folds: bool,
    emit: Emit,
}

pub type Candidates = SmallVec<[Candidate; 4]>;

impl Candidate {
    pub fn takes_exactly(&self, arguments: &[Type]) -> bool {
        self.formals.len() == arguments.len() && self.formals.iter().zip(arguments).all(|(formal, &ty)| formal.ty == ty)
    }

    pub fn parameters(&self) -> impl ExactSizeIterator<Item = Parameter> {
        self.formals.iter().map(|formal| {
            let direction = match formal.passing {
                Passing::Out => Direction::Out,
                Passing::Memory | Passing::Interpolant => Direction::InOut,
                _ => Direction::In,
            };
            Parameter { ty: formal.ty, direction }
        })
    }
}

/// The overloads of one name.
#[derive(Clone, Copy, Debug)]
pub enum Family {
    Table(&'static [Row]),
    Texture(Sampling),
    Image(image::Operation),
    Yuv(yuv::Conversion),
}

pub fn family(name: &str) -> Option<Family> {
    let table = if name.starts_with("subgroup") { subgroup::ROWS } else { functions::ROWS };
    let is_named = |row: &Row| row.name.as_bytes().first() == name.as_bytes().first() && row.name == name;
    let rows = &table[table.iter().position(is_named).unwrap_or(table.len())..];
    match rows.iter().take_while(|row| is_named(row)).count() {
        0 if let Some(sampling) = Sampling::named(name) => Some(Family::Texture(sampling)),
        0 if let Some(operation) = image::Operation::named(name) => Some(Family::Image(operation)),
        0 => yuv::Conversion::named(name).map(Family::Yuv),
        count => Some(Family::Table(&rows[..count])),
    }
}

impl Family {
    /// Adds the overloads whose shapes suit these arguments, whether or not the dialect has them.
    pub fn candidates(self, arguments: &[Type], language: &Language, types: &mut Types, found: &mut Candidates) {
        match self {
            Self::Table(rows) => rows.iter().for_each(|row| row.candidates(arguments, language, found)),
            Self::Texture(sampling) => sampling.candidates(arguments, language, types, found),
            Self::Image(operation) => found.extend(operation.candidate(arguments, language)),
            Self::Yuv(conversion) => found.push(conversion.candidate(language, types)),
        }
    }

    /// The first overload in a table that takes exactly these types, if the dialect has it. That settles most calls,
    /// and no other candidate need be built.
    #[inline]
    pub fn exact_row(self, arguments: &[Type], language: &Language) -> Option<Candidate> {
        let Self::Table(rows) = self else { return None };
        rows.iter().find_map(|row| row.exact_instance(arguments, language)).filter(|it| it.obstacle.is_none())
    }

    /// Whether the dialect has any overload.
    pub fn is_available(self, language: &Language) -> bool {
        self.obstacle(language).is_none()
    }

    fn obstacle(self, language: &Language) -> Option<Obstacle> {
        match self {
            Self::Table(rows) if rows.iter().any(|row| row.obstacle(language).is_none()) => None,
            Self::Table(rows) => rows[0].obstacle(language),
            Self::Texture(sampling) => sampling.obstacle(language),
            Self::Image(operation) => lacking(language, &[operation.feature]),
            Self::Yuv(_) => lacking(language, &[YUV_TARGET]),
        }
    }
}

/// Names to suggest for a misspelt one.
pub fn names() -> impl Iterator<Item = &'static str> {
    let others = [
        "texture",
        "texture2D",
        "textureCube",
        "textureLod",
        "textureProj",
        "textureSize",
        "texelFetch",
        "imageLoad",
        "imageStore",
    ];
    functions::ROWS.iter().chain(subgroup::ROWS).map(|row| row.name).chain(variables::names()).chain(others)
}

/// The feature that would bring a built-in of this name.
pub fn missing_feature(name: &str, language: &Language) -> Option<Feature> {
    match family(name).and_then(|family| family.obstacle(language)) {
        Some(Obstacle::Feature(feature)) => Some(feature),
        _ => variables::missing_feature(name, language).or_else(|| constants::missing_feature(name, language)),
    }
}

/// One call being lowered.
pub struct Call<'a> {
    code: &'a mut Function,
    candidate: &'a Candidate,
    arguments: &'a [Columns],
    /// The values of the `out` parameters, in order.
    pub outputs: SmallVec<[Value; 2]>,
}

impl<'a> Call<'a> {
    pub fn new(code: &'a mut Function, candidate: &'a Candidate, arguments: &'a [Columns]) -> Self {
        Self { code, candidate, arguments, outputs: SmallVec::new() }
    }

    pub fn emit(&mut self) -> Columns {
        let value = match self.candidate.emit {
            Emit::Alu(opcodes) => {
                let is_lanewise = !matches!(opcodes[0].shape(), nir::Shape::Fixed(..));
                let mut operands = SmallVec::<[Value; 4]>::new();
                for index in 0..self.arguments.len() {
                    operands.push(if is_lanewise { self.spread(index) } else { self.argument(index) });
                }
                let ty = self.candidate.result.value_type().unwrap_or(self.code.ty(operands[0]));
                self.code.alu_as(by_scalar(self.scalar(), opcodes), ty, &operands)
            }
            Emit::Instruction(op) => self.instruction(op),
            Emit::Reduce(reduction, invocations) => subgroup::reduce(self, reduction, invocations),
            Emit::ReduceCluster(reduction) => subgroup::reduce_cluster(self, reduction),
            Emit::Value(emit) => emit(self),
            Emit::Matrix(emit) => return emit(self),
            Emit::Texture(sampling) => sampling.emit(self),
            Emit::Image(op) => image::emit(op, self),
        };
        [value; 4]
    }

    fn argument(&self, index: usize) -> Value {
        self.arguments[index][0]
    }

    /// An argument, spread to the lanes of the result if it is a scalar.
    fn spread(&mut self, index: usize) -> Value {
        self.code.splat(self.argument(index), self.candidate.result.numeric().map_or(1, |result| result.rows))
    }

    /// The component type of the first parameter.
    fn scalar(&self) -> Scalar {
        self.candidate.formals[0].ty.numeric().map_or(Scalar::Uint, |shape| shape.scalar)
    }

    fn alu(&mut self, op: Alu, operands: &[Value]) -> Value {
        self.code.alu(op, operands)
    }

    /// `number` with the type of `like`.
    fn number(&mut self, like: Value, number: f64) -> Value {
        self.code.float_of(self.code.ty(like), number)
    }

    /// An instruction whose operands are the arguments, and whose result is the call's.
    fn instruction(&mut self, op: Op) -> Value {
        let operands: SmallVec<[Value; 4]> = self.arguments.iter().map(|columns| columns[0]).collect();
        self.code.emit(op, self.candidate.result.value_type().unwrap_or(ValueType::VOID), &operands)
    }
}
