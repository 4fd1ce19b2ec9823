//! What a shader object's source declares and statically uses.
//!
//! Link rules are about the source, and optimisation erases it. So the linker matches and reports from this
//! record, which never changes, and asks the IR only what is active. Its types are those of the object's IR.

use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{BlendSupport, Builtin, Contents, FuncId, Mode, Qualifiers, Shader, Type, VarId};
use crate::diagnostics::{Diagnostic, SourceMap, Span};
use crate::target::{ExtensionSet, Version};

/// A shader object that compiled.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub ir: Shader,
    pub interface: Interface,
}

#[derive(Clone, Debug)]
pub(crate) struct Interface {
    pub sources: SourceMap,
    /// The start of the object's own text, for a fault that has no better place.
    pub start: Span,
    pub version: Version,
    /// The extensions that the source enables.
    pub extensions: ExtensionSet,
    /// The globals and block members in order of declaration. A built-in appears once it is used or redeclared.
    pub declarations: Vec<Declaration>,
    pub blocks: Vec<Block>,
    /// One for each function of the IR, by its id.
    pub functions: Vec<Signature>,
    /// The function that runs the initialisers of the globals, in order. It must be called before `main`.
    pub initializer: FuncId,
    pub layout_spans: LayoutSpans,
    /// Whether the source has `#pragma STDGL invariant(all)`. The outputs are not marked one by one.
    pub invariant_all: bool,
    /// Whether any `xfb_` qualifier appears.
    pub has_xfb_qualifiers: bool,
    pub blend_support: BlendSupport,
    /// Each call of `EmitStreamVertex` or `EndStreamPrimitive`, with its stream.
    pub stream_uses: Vec<(i32, Span)>,
    /// What following `main` showed, if that was asked for and the object has it.
    pub lints: Option<Lints>,
    /// Each declaration such as `layout(bindless_sampler) uniform;`.
    pub handle_defaults: Vec<(HandleLayout, Span)>,
}

/// `bindless_sampler`, `bound_sampler`, `bindless_image` or `bound_image`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HandleLayout {
    pub is_bindless: bool,
    pub of_images: bool,
}

impl HandleLayout {
    pub fn qualifier(self) -> &'static str {
        match (self.is_bindless, self.of_images) {
            (true, false) => "bindless_sampler",
            (false, false) => "bound_sampler",
            (true, true) => "bindless_image",
            (false, true) => "bound_image",
        }
    }

    /// The kind of type that it applies to.
    pub fn contents(self) -> Contents {
        if self.of_images { Contents::IMAGE } else { Contents::SAMPLER }
    }
}

/// Where each part of the IR's `StageLayout` was first stated.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LayoutSpans {
    pub input: Option<Span>,
    pub output: Option<Span>,
    pub vertices: Option<Span>,
    pub invocations: Option<Span>,
    pub spacing: Option<Span>,
    pub winding: Option<Span>,
    /// Of a fixed size, or of `local_size_variable`.
    pub local_size: Option<Span>,
    pub views: Option<Span>,
    pub interlock: Option<Span>,
    pub xfb_strides: [Option<Span>; 4],
}

/// A global variable, a global constant or a block's member.
#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    /// The name as written; a member's own name.
    pub name: SmolStr,
    /// The type as written; a member's lacks its block's dimensions. An implicitly sized array is unsized.
    pub ty: Type,
    /// A `const` is [`Mode::Constant`].
    pub mode: Mode,
    pub qualifiers: Qualifiers,
    pub builtin: Option<Builtin>,
    /// The name in the declaration; for a built-in that is not redeclared, its first use.
    pub span: Span,
    /// Whether the source has a declaration of it. Only a built-in can lack one.
    pub explicit: bool,
    /// The index of its block in [`Interface::blocks`].
    pub block: Option<usize>,
    /// Its variable in the IR. A `const` has none, and members of a uniform or storage block share the block's.
    pub variable: Option<VarId>,
    pub initializer: Initializer,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Initializer {
    None,
    /// The scalars, in order.
    Constant(Arc<[u64]>),
    Computed,
}

/// The first static uses, in any function, reachable or not.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub read: Option<Span>,
    pub written: Option<Span>,
    /// The largest constant index into the outermost dimension.
    pub max_index: Option<(u32, Span)>,
    /// An index into the outermost dimension that is not a constant expression.
    pub dynamic_index: Option<Span>,
}

impl Usage {
    pub fn first(&self) -> Option<Span> {
        self.read.or(self.written)
    }
}

/// An interface block. `gl_PerVertex` appears when it is redeclared, or once `gl_in` or `gl_out` is used.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub name: SmolStr,
    pub instance: Option<SmolStr>,
    /// The structure of its members, inside the instance's array dimensions.
    pub ty: Type,
    pub mode: Mode,
    pub qualifiers: Qualifiers,
    pub span: Span,
    /// Whether the source has a declaration of it.
    pub explicit: bool,
    /// Its members in [`Interface::declarations`], one for each field.
    pub members: Range<usize>,
    /// The uses of any member; the indices are those into the instance.
    pub usage: Usage,
}

/// A function that the object declares or defines.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub name: SmolStr,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// The name in the definition, or else in the prototype.
    pub span: Span,
    /// Whether this object has the body. If not, the IR's function is empty.
    pub defined: bool,
    /// The first call of each function that it calls.
    pub calls: Vec<(FuncId, Span)>,
    /// The subroutine types that it calls through.
    pub subroutine_calls: Vec<(Type, Span)>,
    /// The subroutine types that it implements.
    pub subroutine_types: Vec<Type>,
    /// Its `layout(index = ...)`.
    pub subroutine_index: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub ty: Type,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug)]
pub(crate) struct Lints {
    pub found: Vec<Lint>,
    pub used_inputs: Vec<UsedInput>,
}

/// A component of an input that has an effect.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UsedInput {
    pub component: Component,
    pub read: Span,
    /// Whether it is read outside all branches.
    pub is_always_read: bool,
}

/// A warning that may or may not hold in a given program.
#[derive(Clone, Debug)]
pub(crate) struct Lint {
    pub diagnostic: Diagnostic,
    pub concern: Concern,
}

#[derive(Clone, Debug)]
pub(crate) enum Concern {
    /// It holds in any program.
    Own,
    /// A global has no value, unless another object's initialiser gives it one.
    Global,
    /// These outputs have no value, which matters if the next stage uses them. A global may be the cause.
    Varyings { is_global: bool, outputs: Vec<Component> },
}

/// One scalar of an input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Component {
    pub variable: VarId,
    /// Which of a vertex's scalars, vectors and columns.
    pub cell: u32,
    pub lane: u8,
}
