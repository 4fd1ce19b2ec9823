//! A shader's global variables and blocks: their IR, and the interface that the linker reads.

mod blocks;
mod predeclared;
mod sizes;

use smol_str::SmolStr;

pub use self::blocks::BlockHeader;
pub use self::predeclared::{builtin_type, check_builtin_length};
use self::sizes::VertexArrays;
use super::context::Context;
use super::interlock::CriticalSection;
use super::names::{Binding, BindingId, Names, ReadOnly, Role, Storage};
use crate::Stage;
use crate::diagnostics::SourceMap;
use crate::frontend::preprocess::Unit;
use crate::frontend::token::TokenRange;
use crate::nir::interface::{Declaration, Initializer, Interface, LayoutSpans, Usage};
use crate::nir::{BlendSupport, Builtin, FuncId, Mode, Qualifiers, StageLayout, Type, VarId, Variable, Variables};

pub struct Globals {
    pub variables: Variables,
    pub layout: StageLayout,
    /// Its sources and functions are added when the shader is finished.
    pub interface: Interface,
    /// Whether a variable's type changed after derefs of it may have been made.
    pub has_resized: bool,
    /// Whether the shader has redeclared its `gl_PerVertex` output.
    pub has_own_per_vertex_output: bool,
    pub critical_section: CriticalSection,
    /// The built-in variables that the shader has named.
    builtins: Vec<(&'static str, BindingId)>,
    vertex_arrays: VertexArrays,
}

/// A variable whose type and qualifiers are settled.
#[derive(Clone, Copy)]
pub struct Declared {
    pub name: TokenRange,
    pub ty: Type,
    pub mode: Mode,
    pub qualifiers: Qualifiers,
}

impl Globals {
    pub fn new(unit: &Unit) -> Self {
        let mut version = unit.language.version;
        version.compatibility = unit.language.is_compatibility();
        let interface = Interface {
            sources: SourceMap::default(),
            start: unit.start,
            version,
            extensions: unit.language.enabled,
            declarations: Vec::with_capacity((unit.symbols.iter().len() / 4).min(64)),
            blocks: Vec::new(),
            functions: Vec::new(),
            initializer: FuncId(0),
            layout_spans: LayoutSpans::default(),
            invariant_all: unit.invariant_all,
            has_xfb_qualifiers: false,
            blend_support: BlendSupport::default(),
            stream_uses: Vec::new(),
            lints: None,
            handle_defaults: Vec::new(),
        };
        Self {
            variables: Variables::default(),
            layout: StageLayout::default(),
            interface,
            has_resized: false,
            has_own_per_vertex_output: false,
            critical_section: CriticalSection::default(),
            builtins: Vec::new(),
            vertex_arrays: VertexArrays::default(),
        }
    }

    /// The interface's record of a global or a block's member.
    pub fn declaration(&self, binding: &Binding) -> Option<&Declaration> {
        match binding.role {
            Role::Declaration(index) => Some(&self.interface.declarations[index]),
            _ => None,
        }
    }

    pub fn declaration_mut(&mut self, binding: &Binding) -> Option<&mut Declaration> {
        match binding.role {
            Role::Declaration(index) => Some(&mut self.interface.declarations[index]),
            _ => None,
        }
    }

    /// Adds a variable to the IR and the interface, and binds it.
    pub fn add_variable(&mut self, cx: &Context<'_>, names: &mut Names, declared: &Declared) -> BindingId {
        self.add_named(cx, names, declared, cx.name(declared.name).clone(), None)
    }

    fn add_named(
        &mut self,
        cx: &Context<'_>,
        names: &mut Names,
        declared: &Declared,
        name: SmolStr,
        builtin: Option<Builtin>,
    ) -> BindingId {
        let &Declared { ty, mode, qualifiers, .. } = declared;
        // The built-ins that have an element for each vertex are members of `gl_in` and `gl_out`.
        let per_vertex = !name.starts_with("gl_") && is_per_vertex(cx.stage(), mode, qualifiers.patch);
        let variable = Variable { qualifiers, builtin, per_vertex, ..Variable::new(name.clone(), ty, mode) };
        let variable = self.variables.add(variable);
        let role = self.record(Declaration { builtin, ..declaration(cx, declared, name, Some(variable)) });
        names.bind(Binding {
            read_only: read_only_reason(cx.stage(), mode, per_vertex),
            access: qualifiers.access,
            precision: qualifiers.precision,
            ..Binding::new(ty, Storage::Global(variable), cx.span(declared.name), role)
        })
    }

    /// Adds a `const` to the interface. It needs no variable.
    pub fn add_constant(&mut self, cx: &Context<'_>, declared: &Declared, initializer: Initializer) -> Role {
        self.record(Declaration { initializer, ..declaration(cx, declared, cx.name(declared.name).clone(), None) })
    }

    fn record(&mut self, declaration: Declaration) -> Role {
        self.interface.declarations.push(declaration);
        Role::Declaration(self.interface.declarations.len() - 1)
    }

    pub fn set_initializer(&mut self, binding: &Binding, initializer: Initializer) {
        let Role::Declaration(index) = binding.role else { return };
        let declaration = &mut self.interface.declarations[index];
        if let (Mode::Uniform, Some(variable), Initializer::Constant(scalars)) =
            (declaration.mode, declaration.variable, &initializer)
        {
            self.variables[variable].initializer = Some(scalars.clone());
        }
        declaration.initializer = initializer;
    }

    pub fn set_qualifiers(&mut self, binding: &Binding, qualifiers: Qualifiers) {
        let Role::Declaration(index) = binding.role else { return };
        let declaration = &mut self.interface.declarations[index];
        declaration.qualifiers = qualifiers;
        if let Some(variable) = declaration.variable.filter(|_| !is_buffer(declaration.mode)) {
            self.variables[variable].qualifiers = qualifiers;
        }
    }

    /// Copies the final types and the uses of the bindings into the interface.
    pub fn record_usage(&mut self, names: &Names) {
        let Interface { declarations, blocks, .. } = &mut self.interface;
        for binding in names.bindings() {
            match binding.role {
                Role::Block(index) => {
                    blocks[index].ty = binding.ty;
                    blocks[index].usage = binding.usage;
                }
                Role::Declaration(index) => {
                    let declaration = &mut declarations[index];
                    declaration.ty = binding.ty;
                    declaration.usage = binding.usage;
                    if let Some(block) = declaration.block {
                        let usage = &mut blocks[block].usage;
                        usage.read = usage.read.or(binding.usage.read);
                        usage.written = usage.written.or(binding.usage.written);
                    }
                }
                Role::Local | Role::Uninitialized { .. } => {}
            }
        }
    }
}

fn declaration(cx: &Context<'_>, declared: &Declared, name: SmolStr, variable: Option<VarId>) -> Declaration {
    Declaration {
        name,
        ty: declared.ty,
        mode: declared.mode,
        qualifiers: declared.qualifiers,
        builtin: None,
        span: cx.span(declared.name),
        explicit: true,
        block: None,
        variable,
        initializer: Initializer::None,
        usage: Usage::default(),
    }
}

pub fn is_buffer(mode: Mode) -> bool {
    matches!(mode, Mode::Ubo | Mode::Ssbo)
}

/// Whether a stage's variables of this mode are arrays with an element for each vertex.
pub fn is_per_vertex(stage: Stage, mode: Mode, patch: bool) -> bool {
    let has_vertices = match mode {
        Mode::Input => matches!(stage, Stage::TessControl | Stage::TessEvaluation | Stage::Geometry),
        Mode::Output => stage == Stage::TessControl,
        _ => false,
    };
    has_vertices && !patch
}

fn read_only_reason(stage: Stage, mode: Mode, per_vertex: bool) -> Option<ReadOnly> {
    match mode {
        Mode::Input | Mode::SystemValue => Some(ReadOnly::Input),
        Mode::Uniform | Mode::Ubo => Some(ReadOnly::Uniform),
        Mode::Output if per_vertex && stage == Stage::TessControl => Some(ReadOnly::OtherVertex),
        _ => None,
    }
}
