//! The sizes past which the front end refuses a shader. Each is far above what real shaders need.

/// Bytes of source in one shader object, includes and all.
pub const SOURCE_BYTES: usize = 64 << 20;
/// Tokens after macro expansion.
pub const TOKENS: usize = 4 << 20;
/// Tokens that macro expansion may handle on the way, since macros can do much work and leave nothing.
pub const EXPANSION_WORK: usize = 16 << 20;
/// Nesting of includes, of macro calls in arguments, and of `#if` expressions.
pub const PREPROCESSOR_NESTING: usize = 200;
/// Nesting in one declaration, and likewise the length of a chain of operators or of `else if`.
pub const SYNTAX_DEPTH: u32 = 50_000;
/// Nesting of arrays and structures.
pub const TYPE_DEPTH: u32 = 64;
/// Members of a structure, with those of the structures in it.
pub const STRUCT_MEMBERS: u32 = 1 << 16;
/// Scalars in a variable or value that is not in a buffer.
pub const COMPONENTS: u32 = crate::nir::Types::MAX_COMPONENTS;
/// Scalars that all of an object's constant aggregates and comparisons of aggregates may spell out.
pub const EXPANDED_COMPONENTS: u64 = 1 << 22;
/// Overloads of one function name.
pub const OVERLOADS: usize = 1024;
/// Characters in a GLSL ES identifier, as its specification says.
pub const ES_IDENTIFIER: usize = 1024;
/// Errors, and likewise warnings, reported for one object.
pub const DIAGNOSTICS: usize = 100;
