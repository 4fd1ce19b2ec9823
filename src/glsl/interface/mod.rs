//! Declares each stage's globals, and tells the code what they are called.

mod blocks;
mod builtins;
mod colors;
mod declared;
mod feedback;
mod layout;
mod places;
mod state;
mod uniforms;
mod varyings;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

pub use layout::fetched_builtins;
pub use places::{IoVector, Places};

use self::feedback::Capture;
use self::varyings::Varying;
use super::expression::Expression;
use super::lower::keeps_legacy_varyings;
use super::names::{Names, split_root};
use super::unit::Unit;
use super::{Map, Renamed};
use crate::Stage;
use crate::frontend::language::DESKTOP;
use crate::linker::{self, LinkedProgram};
use crate::nir::{Mode, Shader, SideTable, VarId, Variable};
use crate::st::Key;
use crate::target::Version;

/// What one stage's code may name.
pub struct Globals {
    /// Each variable that derefs can start at. A block without an instance name has no text.
    pub variables: SideTable<VarId, Option<Expression>>,
    pub inputs: Places,
    pub outputs: Places,
    /// By the stage's index.
    pub samplers: FxHashMap<u32, Expression>,
    pub images: FxHashMap<u32, Expression>,
    /// A uniform for each entry of [`Shader::state`].
    pub state: Vec<Expression>,
}

/// What the stages must agree on.
pub struct Interface<'a> {
    program: &'a LinkedProgram,
    stages: &'a [Shader],
    keeps_legacy_varyings: bool,
    /// Whether the key has the shader blend by an advanced equation, so that the device need not.
    blends_itself: bool,
    /// The varyings after each stage.
    varyings: Vec<Vec<Varying>>,
    /// What transform feedback captures of the last stage before the rasterizer.
    captures: Vec<Capture<'a>>,
    map: Map,
    /// The uniforms and blocks that the map already tells of.
    mapped: FxHashSet<SmolStr>,
}

/// The interfaces whose names the application uses.
const VISIBLE: [linker::Interface; 6] = {
    use linker::Interface::*;
    [Uniform, UniformBlock, BufferVariable, ShaderStorageBlock, ProgramInput, ProgramOutput]
};

impl<'a> Interface<'a> {
    pub fn new(
        program: &'a LinkedProgram,
        stages: &'a [Shader],
        key: &Key,
        version: Version,
        names: &mut Names,
    ) -> Self {
        let mut interface = Self {
            program,
            stages,
            keeps_legacy_varyings: keeps_legacy_varyings(key, version),
            blends_itself: key.blend_equation.is_some(),
            varyings: Vec::new(),
            captures: Vec::new(),
            map: Map::default(),
            mapped: FxHashSet::default(),
        };
        for (position, shader) in stages.iter().enumerate() {
            interface.keep_names(position, shader, names);
        }
        interface.captures = feedback::plan(&interface, version, names);
        interface.map.feedback_varyings = feedback::names_for_api(&interface.captures, version);
        for (position, producer) in stages.iter().enumerate() {
            let planned = varyings::plan(producer, stages.get(position + 1), interface.keeps_legacy_varyings, names);
            interface.varyings.push(planned);
        }
        interface
    }

    fn keep_names(&self, position: usize, shader: &Shader, names: &mut Names) {
        for (_, variable) in shader.variables.iter() {
            match variable.mode {
                Mode::Uniform => _ = names.keep(split_root(&variable.name).0),
                Mode::Ubo | Mode::Ssbo => blocks::keep_names(self.program, shader, variable, names),
                _ if self.is_declared(position, variable) => {
                    _ = names.keep(&declared::name(self.program, shader, variable))
                }
                _ => {}
            }
        }
    }

    /// Whether an input or output is seen from outside the program, and so keeps its declaration.
    fn is_declared(&self, position: usize, variable: &Variable) -> bool {
        let is_last = position + 1 == self.stages.len();
        variable.builtin.is_none()
            && match variable.mode {
                Mode::Input => position == 0,
                Mode::Output => is_last && (self.program.separable || self.stages[position].stage == Stage::Fragment),
                _ => false,
            }
    }

    /// Writes the declarations of the stage at a position in the pipeline.
    pub fn declare(&mut self, unit: &mut Unit, position: usize) -> Globals {
        let shader = unit.shader;
        let mut globals = Globals {
            variables: shader.variables.table(None),
            inputs: Places::default(),
            outputs: Places::default(),
            samplers: FxHashMap::default(),
            images: FxHashMap::default(),
            state: Vec::new(),
        };
        layout::declare_stage(unit);
        if self.blends_itself {
            layout::require_whole_color(unit);
        } else {
            layout::declare_blend_support(unit, self.program.blend_support);
        }
        layout::redeclare_fetched_builtins(unit);
        let follows_vertex = position.checked_sub(1).is_some_and(|before| self.stages[before].stage == Stage::Vertex);
        if shader.stage == Stage::TessEvaluation && follows_vertex {
            unit.dialect.require(DESKTOP, "main", "tessellation without a control shader");
        }
        self.declare_variables(unit, &mut globals);
        self.name_opaque_uniforms(unit, &mut globals);
        globals.state = self.declare_key_state(unit);
        self.declare_io(unit, position, Mode::Input, &mut globals.inputs);
        self.declare_io(unit, position, Mode::Output, &mut globals.outputs);
        globals
    }

    fn declare_io(&mut self, unit: &mut Unit, position: usize, mode: Mode, places: &mut Places) {
        let shader = unit.shader;
        self.declare_builtins(unit, position, mode, places);
        for (id, _) in shader.variables.of_mode(mode).filter(|(_, variable)| self.is_declared(position, variable)) {
            declared::declare(self.program, unit, id, places);
        }
        match (mode, position.checked_sub(1)) {
            (Mode::Input, Some(before)) => varyings::declare(unit, &self.varyings[before], mode, places),
            (Mode::Input, None) => varyings::declare_outer_inputs(unit, self.keeps_legacy_varyings, places),
            _ if shader.stage == Stage::Fragment => colors::declare(unit, places),
            _ => {
                varyings::declare(unit, &self.varyings[position], mode, places);
                if feedback::capturing_stage(self.stages) == Some(shader.stage) {
                    feedback::declare(unit, &self.captures, places);
                }
            }
        }
    }

    pub fn into_map(mut self, names: &Names) -> Map {
        for resource in VISIBLE.iter().flat_map(|&interface| &self.program.resources[interface]) {
            let visible = names.visible_path(&resource.name);
            if visible != resource.name && !resource.name.starts_with("gl_") {
                self.map.renamed.push(Renamed { from: resource.name.to_string(), to: visible });
            }
        }
        self.map
    }
}

/// `layout(a, b) `, or nothing.
fn layout_qualifier(entries: &[String]) -> String {
    if entries.is_empty() { String::new() } else { format!("layout({}) ", entries.join(", ")) }
}
