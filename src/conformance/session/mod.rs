//! Runs a `[test]` section. A session keeps the OpenGL state that its commands set; how that state changes the
//! shaders is the state tracker's business, and reaches it as a key and state values.

mod bindings;
mod draw;
mod feedback;
mod framebuffer;
mod pixels;
mod primitives;
mod probe;
mod queries;
mod state;
mod textures;
mod uniforms;
mod vertices;

use std::collections::HashMap;

use glslink::linker::Interface;
use glslink::nir::Dim;
use glslink::spirv::Backend;
use glslink::st::{Context, Executable, FixedState, Key, Variants};
use glslink::target::Api;
use glslink::{Source, Stage};

use super::case::Case;
use super::format::Format;
use super::image::{Color, Image};
use super::runner::LazyGpu;
use super::vulkan::{Memory, Raster};
use super::{Run, Stop, words};
use framebuffer::Framebuffer;
use pixels::Pixels;
use state::AlphaTest;
use textures::TextureObject;
use vertices::Attributes;

/// The window's position among the images.
const WINDOW: usize = 0;

pub struct Session<'a> {
    gl: Context,
    case: &'a Case,
    programs: Vec<u32>,
    /// The program whose uniforms are set.
    active: u32,
    gpu: &'a mut LazyGpu,
    /// Those of the graphics stages, and those of the compute stage.
    variants: [Option<Variants<Backend>>; 2],
    key: Key,
    fixed: FixedState,
    raster: Raster,
    program_point_size: bool,
    depth_test: bool,
    alpha_test: AlphaTest,
    pixels: Pixels,

    memory: Memory,
    draw_framebuffer: Framebuffer,
    read_target: usize,
    window_depth: Option<usize>,
    /// The buffer at each binding point of each interface of buffers.
    buffers: HashMap<(Interface, u32), usize>,
    /// Each unit's textures, one for each target. The last was bound last.
    textures: HashMap<u32, Vec<TextureObject>>,
    active_unit: u32,
    image_units: HashMap<u32, usize>,
    /// The attributes of `[vertex data]`.
    arrays: Attributes,
    /// The attributes' values where no array gives them.
    current: Attributes,

    clear_color: Color,
    clear_depth: Option<f32>,
    tolerance: Color,
    /// Which block of an array a `uniform` command writes.
    block_element: u32,
}

fn unknown_command() -> Stop {
    Stop::Skip("the runner has no such command".into())
}

impl<'a> Session<'a> {
    pub fn new(
        gl: Context,
        programs: Vec<u32>,
        case: &'a Case,
        vertex_data: &str,
        [width, height]: [u32; 2],
        gpu: &'a mut LazyGpu,
    ) -> Run<Self> {
        let mut key = Key::default();
        key.generate_stages = true;
        key.without_indices = true;
        key.clamp_vertex_color = gl.target().api() == Api::Compatibility;
        key.clip_planes = Some(0);
        let window = Image::new(Format::RGBA8, Dim::D2, [width, height, 1], 1, |_| [0.0; 4])?;
        let mut session = Self {
            case,
            active: programs.last().copied().unwrap_or_default(),
            programs,
            gpu,
            variants: [None, None],
            key,
            fixed: FixedState::default(),
            raster: Raster::default(),
            program_point_size: gl.target().api() == Api::Es,
            depth_test: false,
            alpha_test: AlphaTest::default(),
            pixels: Pixels::default(),
            memory: Memory { images: vec![window], ..Memory::default() },
            draw_framebuffer: Framebuffer::of(WINDOW),
            read_target: WINDOW,
            window_depth: None,
            buffers: HashMap::new(),
            textures: HashMap::new(),
            active_unit: 0,
            image_units: HashMap::new(),
            arrays: Attributes::read(vertex_data, gl.stage_executable(Stage::Vertex))?,
            current: Attributes::initial(),
            clear_color: [0.0; 4],
            clear_depth: None,
            tolerance: [0.01; 4],
            block_element: 0,
            gl,
        };
        session.bind_uniform_blocks()?;
        Ok(session)
    }

    /// Runs the commands, up to the first that fails or is unknown.
    pub fn run(&mut self, script: &Source) -> Run {
        for (line, number) in script.text().lines().zip(script.first_line()..) {
            let locate = |reason| format!("line {number}, `{}`: {reason}", line.trim());
            self.command(&words::split(line)).map_err(|stop| match stop {
                Stop::Fail(reason) => Stop::Fail(locate(reason)),
                Stop::Skip(reason) => Stop::Skip(locate(reason)),
            })?;
        }
        Ok(())
    }

    /// What probes read.
    pub fn frame(&self) -> &Image {
        &self.memory.images[self.read_target]
    }

    fn command(&mut self, words: &[&str]) -> Run {
        match *words {
            // Linking was checked before, every job ends with a full barrier, and blocks are found by name.
            [] | ["link", "success" | "error", ..] | ["memory", "barrier", _] | ["hint", ..] | ["block", ..] => Ok(()),
            ["fbfetch" | "blend", "barrier"] => Ok(()),
            ["uniform", ty, name, ref values @ ..] => self.uniform(words::numeric(ty)?, name, values),
            ["subuniform", stage, uniform, function] => self.subroutine(queries::stage(stage)?, uniform, function),
            ["ubo", "array", "index", index] => words::count(index).map(|index| self.block_element = index),
            ["ssbo" | "atomic", ..] => self.buffer_command(words),
            ["xfb", ref rest @ ..] => self.feedback_command(rest),
            ["verify", "query_object", target, expected] => self.verify_query_object(target, expected),
            ["active" | "verify" | "program", ..] => self.query(words),
            ["texture", ref rest @ ..] => self.texture(rest),
            ["texparameter", _, ref rest @ ..] => self.texture_parameter(rest),
            ["image", "texture", unit, format] => self.bind_image(words::count(unit)?, Format::named(format)?),
            ["fb", ref rest @ ..] => self.framebuffer(rest),
            ["blit", buffer, filter] => self.blit(buffer, filter),
            ["pixel", ref rest @ ..] => self.pixel_transfer(rest),
            ["clear", ref rest @ ..] => self.clear(rest),
            ["draw", ref rest @ ..] => self.draw(rest),
            ["compute", ref groups @ ..] if groups.len() == 3 => self.dispatch(words::counts(groups)?, None),
            ["compute", "group", "size", ref counts @ ..] => {
                let [x, y, z, width, height, depth] = words::counts(counts)?;
                self.dispatch([x, y, z], Some([width, height, depth]))
            }
            ["tolerance", ref values @ ..] => words::floats(values).map(|values| self.tolerance = values),
            ["probe", ref rest @ ..] => self.probe(rest),
            ["relative", "probe", ref rest @ ..] => self.relative_probe(rest),
            _ => self.set_state(words),
        }
    }

    fn draw_target(&self) -> &Image {
        &self.memory.images[self.draw_framebuffer.first]
    }

    /// The viewport, which stays the window's size whatever is drawn to.
    fn viewport(&self) -> [u32; 2] {
        self.memory.images[WINDOW].size(0)
    }

    fn executable(&self) -> Run<&Executable> {
        Ok(self.gl.executable(self.active)?)
    }

    fn add_image(&mut self, image: Image) -> usize {
        self.memory.images.push(image);
        self.memory.images.len() - 1
    }
}
