//! The intermediate representation: typed SSA with structured control flow and deref instructions.
//!
//! This layer uses no other, apart from the leaf modules. [`Function`] states the rules of control flow and
//! scope, [`Op`] the operands of each instruction, and [`Contract`] what a pass may assume.

mod alu;
mod blend;
mod builder;
mod builtin;
mod constants;
mod deref;
mod function;
mod indices;
mod info;
pub(crate) mod interface;
pub mod interpret;
pub(crate) mod io;
pub(crate) mod layout;
pub mod lower;
mod op;
pub mod opt;
mod pass;
mod phi;
mod qualifiers;
mod regions;
mod rewrite;
mod shader;
pub(crate) mod side_table;
mod stage_layout;
mod state;
mod stored;
mod types;
mod validate;
mod value;
mod value_names;
mod variable;
mod zero;

pub use alu::Alu;
pub(crate) use alu::Shape;
pub use blend::{BlendEquation, BlendSupport};
pub use builtin::Builtin;
pub(crate) use function::Operands;
pub use function::{FuncId, Function, Local, LocalId};
pub use info::{Distances, Info, SlotUse, Uses, Xfb, XfbOutput};
pub use op::{
    AtomicOp, Axis, Barrier, CounterOp, Grain, ImageAccess, ImageOp, InterpolateAt, Invocations, Io, Memory, Op,
    Reduction, Register, Space, SubgroupOp, Tex, TexOp, TexSources,
};
pub use pass::{AccessKinds, Contract, Lowered, Modes, Observer, PassError, PassResult, Properties};
pub(crate) use phi::{PhiSource, PhiSources};
pub use qualifiers::{Access, ImageFormat, Interpolation, Packing, Precision, Qualifiers, Sampling};
pub(crate) use regions::{OpenConstructs, Regions};
pub use rewrite::Rewrite;
pub use shader::Shader;
pub(crate) use side_table::SideTable;
pub use stage_layout::{DepthLayout, Interlock, Primitive, Spacing, StageLayout, Winding};
pub use state::{State, StateValue};
pub use stored::{ParseError, ReadError, parse_stages};
pub(crate) use types::Contents;
pub use types::{Dim, Field, Numeric, Scalar, Struct, Texture, Type, TypeKind, Types};
pub use validate::{Invalid, validate};
pub use value::{Constant, Kind, Value, ValueType};
pub use variable::{Mode, Placement, Slot, VarId, Variable, Variables};

/// Compiles the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/ir.md")]
struct Manual;
