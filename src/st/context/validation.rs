//! Whether a draw could use the programs in use: the rules of section 11.1.3.11 of OpenGL 4.6 and OpenGL ES 3.2.

use super::{Context, Executable, GlResult, samplers};
use crate::Stage;
use crate::linker::{Interface, LinkedProgram, LinkedStage};
use crate::nir::{Primitive, StageLayout, Type};
use crate::target::Limit;

/// What a call asks of the programs in use: to draw a kind of primitive, or to compute. A strip, loop or fan counts as
/// the primitives that it is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Draw {
    /// `GL_POINTS`
    Points,
    /// `GL_LINES`
    Lines,
    /// `GL_LINES_ADJACENCY`
    LinesAdjacency,
    /// `GL_TRIANGLES`
    Triangles,
    /// `GL_TRIANGLES_ADJACENCY`
    TrianglesAdjacency,
    /// `GL_QUADS` or `GL_POLYGON`
    Quads,
    /// `GL_PATCHES`
    Patches,
    /// `glDispatchCompute`
    Compute,
}

impl Draw {
    /// The input that a geometry shader needs to take it.
    fn geometry_input(self) -> Option<Primitive> {
        match self {
            Self::Points => Some(Primitive::Points),
            Self::Lines => Some(Primitive::Lines),
            Self::LinesAdjacency => Some(Primitive::LinesAdjacency),
            Self::Triangles => Some(Primitive::Triangles),
            Self::TrianglesAdjacency => Some(Primitive::TrianglesAdjacency),
            Self::Quads | Self::Patches | Self::Compute => None,
        }
    }

    /// What the tessellator makes for an evaluation shader.
    fn after_tessellation(layout: &StageLayout) -> Self {
        match layout.input {
            _ if layout.point_mode => Self::Points,
            Some(Primitive::Isolines) => Self::Lines,
            _ => Self::Triangles,
        }
    }
}

/// The name of each stage's program, or 0.
type StagePrograms = [u32; Stage::ALL.len()];

fn log_of(fault: Option<&str>) -> String {
    fault.map_or(String::new(), |fault| format!("error: {fault}\n"))
}

impl Context {
    /// Says why a draw or dispatch must fail with `GL_INVALID_OPERATION`, if it must. Besides what
    /// [`Context::draw_fault`] finds, the primitive must suit the stages. If nothing has changed, this is one comparison.
    #[inline]
    pub fn check_draw(&mut self, draw: Draw) -> Result<(), String> {
        let now = Some((draw, self.view.revision));
        if self.valid_draw != now {
            self.check_programs()?;
            self.check_primitive(draw)?;
            self.valid_draw = now;
        }
        Ok(())
    }

    /// A pipeline remembers that it was valid, so that to switch between pipelines costs no validation.
    fn check_programs(&mut self) -> Result<(), String> {
        let now = Some(self.view.revision);
        let pipeline = self.pipelines.get(&self.current_pipeline).filter(|_| self.current_program == 0);
        if pipeline.is_some_and(|pipeline| pipeline.valid_at == now) {
            return Ok(());
        }
        if let Some(fault) = self.draw_fault() {
            return Err(fault);
        }
        if self.current_program == 0 {
            self.pipelines.entry(self.current_pipeline).and_modify(|pipeline| pipeline.valid_at = now);
        }
        Ok(())
    }

    fn check_primitive(&self, draw: Draw) -> Result<(), &'static str> {
        let layout = |stage| self.stage_executable(stage)?.layout(stage);
        if draw == Draw::Compute {
            return layout(Stage::Compute).map(drop).ok_or("no compute shader is in use");
        }
        let primitives = match (draw, layout(Stage::TessEvaluation)) {
            (Draw::Patches, Some(evaluation)) => Draw::after_tessellation(evaluation),
            (Draw::Patches, None) => return Err("patches need a tessellation evaluation shader"),
            (_, Some(_)) => return Err("a tessellation evaluation shader takes only patches"),
            (_, None) => draw,
        };
        match layout(Stage::Geometry) {
            Some(geometry) if geometry.input != primitives.geometry_input() => {
                Err("the geometry shader takes another kind of primitive")
            }
            _ => Ok(()),
        }
    }

    /// Why every draw or dispatch must fail with the programs that are now in use, if it must.
    pub fn draw_fault(&self) -> Option<String> {
        match self.view.programs.get(&self.current_program) {
            Some(program) => program.executable_in_use()?.sampler_conflict().map(String::from),
            None => self.check_pipeline(&self.pipelines.get(&self.current_pipeline)?.programs).err(),
        }
    }

    /// `glValidateProgram`
    pub fn validate_program(&mut self, name: u32) -> GlResult {
        self.synchronize();
        let executable = self.program(name)?.executable();
        let log = log_of(executable.map_or(Some("the program is not linked"), Executable::sampler_conflict));
        self.change_program(name, Ok(()), |program| program.validation = Some(log))
    }

    /// `glValidateProgramPipeline`
    pub fn validate_pipeline(&mut self, name: u32) -> GlResult {
        let programs = self.pipeline_mut(name)?.programs;
        let fault = self.check_pipeline(&programs).err();
        let pipeline = self.pipeline_mut(name)?;
        pipeline.validated = fault.is_none();
        pipeline.log = log_of(fault.as_deref());
        Ok(())
    }

    fn check_pipeline(&self, programs: &StagePrograms) -> Result<(), String> {
        let used = self.programs_in_order(programs)?;
        let has = |stage| used.iter().any(|(_, executable)| executable.code.stages.contains(stage));
        if used.is_empty() {
            return Err("the pipeline has no program".into());
        }
        if !has(Stage::Vertex) && [Stage::TessControl, Stage::TessEvaluation, Stage::Geometry].into_iter().any(has) {
            return Err("the pipeline has no vertex shader".into());
        }
        if self.is_es() && has(Stage::TessControl) != has(Stage::TessEvaluation) {
            return Err("the pipeline has one tessellation stage without the other".into());
        }
        let graphics: Vec<_> =
            used.iter().copied().filter(|(_, it)| !it.code.stages.contains(Stage::Compute)).collect();
        // Only OpenGL ES requires the interfaces between programs to match exactly.
        if self.is_es() {
            check_interfaces(&graphics)?;
        }
        // The linker has checked a program on its own.
        if graphics.len() > 1 {
            self.check_combined_limits(&graphics)?;
        }
        samplers::conflict(used.iter().map(|&(_, executable)| executable)).map_or(Ok(()), Err)
    }

    /// Each program of a pipeline once, if each is there as a whole.
    fn programs_in_order(&self, programs: &StagePrograms) -> Result<Vec<(u32, &Executable)>, String> {
        let mut used: Vec<(u32, &Executable)> = Vec::new();
        for &name in programs {
            let Some(executable) = self.executable_in_use(name) else { continue };
            if !executable.is_separable() {
                return Err(format!("program {name} was linked again without being separable"));
            }
            if let Some(stage) = executable.code.stages.iter().find(|&stage| programs[stage as usize] != name) {
                return Err(format!("program {name} is in the pipeline, but its {stage} shader is not"));
            }
            match used.iter().position(|&(earlier, _)| earlier == name) {
                None => used.push((name, executable)),
                Some(position) if position + 1 == used.len() => {}
                Some(_) => return Err(format!("another program's stage lies between two of program {name}")),
            }
        }
        Ok(used)
    }

    fn check_combined_limits(&self, programs: &[(u32, &Executable)]) -> Result<(), String> {
        for &(limit, what, count) in COMBINED_LIMITS {
            let stages =
                programs.iter().flat_map(|(_, it)| it.linked().stages.iter().map(|stage| (it.linked(), stage)));
            let used: usize = stages.map(|(linked, stage)| count(linked, stage)).sum();
            let allowed = self.limit(limit);
            // As in the linker, colours alone are not held against the limit on output resources.
            let has_outputs_only = limit == Limit::CombinedShaderOutputResources
                && programs.iter().flat_map(|(_, it)| &it.linked().stages).all(|stage| writable(stage) == 0);
            if used > allowed as usize && !has_outputs_only {
                return Err(format!("the pipeline's programs use {used} {what}, but {} is {allowed}", limit.name()));
            }
        }
        Ok(())
    }
}

fn check_interfaces(programs: &[(u32, &Executable)]) -> Result<(), String> {
    for [(first, producer), (second, consumer)] in programs.array_windows() {
        if let Some(name) = producer.linked().first_mismatch(consumer.linked()) {
            return Err(format!("varying `{name}` does not match between programs {first} and {second}"));
        }
    }
    Ok(())
}

/// How much of a limit one stage of a program uses.
type Count = fn(&LinkedProgram, &LinkedStage) -> usize;

const COMBINED_LIMITS: &[(Limit, &str, Count)] = &[
    (Limit::CombinedTextureImageUnits, "samplers", |_, stage| stage.tables.samplers.len()),
    (Limit::CombinedImageUniforms, "images", |_, stage| stage.tables.images.len()),
    (Limit::CombinedUniformBlocks, "uniform blocks", |_, stage| stage.tables.uniform_blocks.len()),
    (Limit::CombinedShaderStorageBlocks, "storage blocks", |_, stage| stage.tables.storage_blocks.len()),
    (Limit::CombinedAtomicCounterBuffers, "counter buffers", |_, stage| stage.tables.counter_buffers.len()),
    (Limit::CombinedAtomicCounters, "atomic counters", counters),
    (Limit::CombinedShaderOutputResources, "images, storage blocks and fragment outputs", |linked, stage| {
        writable(stage) + colours(linked, stage)
    }),
];

fn counters(linked: &LinkedProgram, stage: &LinkedStage) -> usize {
    let uniforms = linked.resources[Interface::Uniform].iter();
    let counters = uniforms.filter(|it| it.ty == Type::ATOMIC_UINT && it.referenced_by.contains(stage.shader.stage));
    counters.map(|counter| counter.array_size as usize).sum()
}

fn writable(stage: &LinkedStage) -> usize {
    stage.tables.images.len() + stage.tables.storage_blocks.len()
}

fn colours(linked: &LinkedProgram, stage: &LinkedStage) -> usize {
    let outputs = linked.resources[Interface::ProgramOutput].iter();
    let colours = outputs.filter(|output| stage.shader.stage == Stage::Fragment && output.location.is_some());
    colours.map(|colour| colour.array_size as usize).sum()
}
