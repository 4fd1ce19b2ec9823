//! Serves `glDrawPixels` by drawing a textured rectangle with the application's fragment shader.

use super::{VEC4, lanes_from, load_builtin};
use crate::nir::lower::load_state;
use crate::nir::{
    AccessKinds, Alu, Builtin, Contract, Dim, Function, Kind, Lowered, Mode, Modes, Op, PassResult, Properties,
    Rewrite, Scalar, Shader, Slot, State, Tex, TexOp, TexSources, Texture, Type, Value, ValueType, Variable,
};

/// The samplers that a variant may add: the pixels, and the colour maps.
pub const PIXEL_SAMPLERS: [&str; 2] = ["gl_Pixels", "gl_PixelMaps"];
const TEXTURE: Texture = Texture { dim: Dim::D2, arrayed: false, shadow: false, texel: Scalar::Float };

/// The pixel transfer operations that are in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DrawPixels {
    /// Whether to apply [`State::PixelScale`] and [`State::PixelBias`].
    pub scale_and_bias: bool,
    /// Whether to look colours up in the sampler `gl_PixelMaps`: red and blue along s, green and alpha along t.
    pub maps: bool,
}

/// Replaces the primary colour with a texel of the new sampler `gl_Pixels`, at the first texture coordinate. The
/// shader's own reads of that coordinate get [`State::RasterTexCoord`].
///
/// With `clamp`, which is `GL_CLAMP_FRAGMENT_COLOR`, the colour is clamped before the shader sees it.
pub fn lower_drawpixels(shader: &mut Shader, options: DrawPixels, clamp: bool) -> PassResult {
    let lowered = Lowered::of(AccessKinds::LOAD_STORE, Modes::IO).and(AccessKinds::TEXTURE, Modes::UNIFORM);
    Contract::new("lower_drawpixels").needs(Properties::INLINED).needs_lowered(lowered).run(shader, |shader| {
        let [pixels, maps] = PIXEL_SAMPLERS;
        let pixels = add_sampler(shader, pixels);
        let maps = options.maps.then(|| add_sampler(shader, maps));
        let Shader { functions, state, .. } = shader;
        // At the start, where derivatives are defined. The walk below does not see this load of the coordinate.
        let main = &mut functions[0];
        let body = std::mem::take(&mut main.body);
        let coordinate = load_builtin(main, Builtin::TexCoord, VEC4.with_lanes(2));
        let mut color = sample(main, pixels, coordinate);
        if options.scale_and_bias {
            let [scale, bias] = [State::PixelScale, State::PixelBias].map(|value| load_state(main, state, value));
            color = main.alu(Alu::FFma, &[color, scale, bias]);
        }
        if let Some(maps) = maps {
            color = map_color(main, maps, color);
        }
        if clamp {
            color = main.alu(Alu::FSat, &[color]);
        }
        let prologue = std::mem::replace(&mut main.body, body);
        main.rewrite(|function, value| {
            let (Op::LoadInput(io) | Op::InterpolateInput(_, io)) = function.op(value) else { return Rewrite::Keep };
            let whole = match io.slot {
                Slot::Builtin(Builtin::FrontColor, _) => color,
                Slot::Builtin(Builtin::TexCoord, 0) if io.slots == 1 => {
                    load_state(function, state, State::RasterTexCoord)
                }
                _ => return Rewrite::Keep,
            };
            Rewrite::Replace(lanes_from(function, whole, io.component, function.ty(value).lanes))
        });
        main.body.splice(..0, prologue);
        Ok(true)
    })
}

/// Declares a sampler after all of the shader's own, and returns its index.
fn add_sampler(shader: &mut Shader, name: &str) -> u16 {
    let types = &shader.types;
    let samplers =
        shader.variables.of_mode(Mode::Uniform).filter(|(_, it)| types.innermost(it.ty).as_sampler().is_some());
    let free = samplers.map(|(_, it)| it.placement.sampler.saturating_add(types.elements(it.ty))).max().unwrap_or(0);
    let mut variable = Variable::new(name, Type::sampler(TEXTURE), Mode::Uniform);
    variable.placement.sampler = free;
    shader.variables.add(variable);
    free as u16
}

/// Looks each component up in its map. OpenGL takes the nearest entry, with the first at 0 and the last at 1, which
/// is not the texel that a sampler would take.
fn map_color(function: &mut Function, maps: u16, color: Value) -> Value {
    let ivec2 = ValueType::INT.with_lanes(2);
    let zero = function.uint(0);
    let query = tex(maps, TexOp::Size, TexSources::SAMPLER | TexSources::LOD);
    let size = function.emit(query, ivec2, &[zero, zero]);
    let one = function.integer_of(ivec2, 1);
    let last = function.alu(Alu::ISub, &[size, one]);
    let last = function.convert(Alu::IToF, Kind::Float32, last);

    let clamped = function.alu(Alu::FSat, &[color]);
    let texels = [0, 2].map(|first| {
        let pair = lanes_from(function, clamped, first, 2);
        let half = function.float_of(VEC4.with_lanes(2), 0.5);
        let position = function.alu(Alu::FFma, &[pair, last, half]);
        let entry = function.convert(Alu::FToI, ivec2.kind, position);
        let fetch = tex(maps, TexOp::Fetch, TexSources::SAMPLER | TexSources::COORDINATE | TexSources::LOD);
        function.emit(fetch, VEC4, &[zero, entry, zero])
    });
    function.vector_from(4, |function, lane| function.lane(texels[usize::from(lane / 2)], lane))
}

fn sample(function: &mut Function, base: u16, coordinate: Value) -> Value {
    let zero = function.uint(0);
    function.emit(tex(base, TexOp::Sample, TexSources::SAMPLER | TexSources::COORDINATE), VEC4, &[zero, coordinate])
}

fn tex(base: u16, op: TexOp, sources: TexSources) -> Op {
    Op::Tex(Tex { op, texture: TEXTURE, sources, component: 0, base })
}
