//! The values of the state that variants list: what the application set, OpenGL's initial values, and what follows.

use rustc_hash::FxHashMap;

use crate::nir::{State, StateValue};

type Vec4 = [f32; 4];
/// Four columns.
type Matrix = [Vec4; 4];

/// OpenGL's fixed-function state. A driver sets the plain values; inverses, transposes and products are derived.
#[derive(Clone, Debug, Default)]
pub struct FixedState {
    values: FxHashMap<StateValue, Vec4>,
}

impl FixedState {
    /// Sets one vec4. Positions, directions and planes are in eye coordinates.
    pub fn set(&mut self, value: impl Into<StateValue>, to: [f32; 4]) {
        self.values.insert(value.into(), to);
    }

    /// Sets the model-view matrix, the projection matrix or one texture unit's, by columns.
    pub fn set_matrix(&mut self, state: State, element: u8, columns: [[f32; 4]; 4]) {
        (0..).zip(columns).for_each(|(column, to)| self.set(StateValue::new(state, element, column), to));
    }

    /// Describes the draw framebuffer. It is `flipped` if it holds its top row first.
    pub fn set_framebuffer(&mut self, height: u32, samples: u32, flipped: bool) {
        let height = height as f32;
        self.set(State::WindowTransform, if flipped { [-1.0, height, 1.0, 0.0] } else { [1.0, 0.0, -1.0, height] });
        self.set(State::NumSamples, [f32::from_bits(samples.max(1)), 0.0, 0.0, 0.0]);
    }

    /// Sets the draw's first instance, which `gl_InstanceID` does not count.
    pub fn set_base_instance(&mut self, first: u32) {
        self.set(State::BaseInstance, [f32::from_bits(first), 0.0, 0.0, 0.0]);
    }

    /// The contents of the state buffer of a stage that lists these values.
    pub fn bytes(&self, listed: &[StateValue]) -> Vec<u8> {
        listed.iter().flat_map(|&value| self.get(value)).flat_map(f32::to_le_bytes).collect()
    }

    /// One vec4.
    pub fn get(&self, value: StateValue) -> [f32; 4] {
        self.values.get(&value).copied().or_else(|| self.derived(value)).unwrap_or_else(|| initial(value))
    }

    fn matrix(&self, state: State, element: u8) -> Matrix {
        [0, 1, 2, 3].map(|column| self.get(StateValue::new(state, element, column)))
    }

    fn derived(&self, StateValue { state, element, column }: StateValue) -> Option<Vec4> {
        use State::*;
        let of = |state| self.get(StateValue::new(state, element, 0));
        let product = |light: Vec4, material: State| {
            let material = self.get(material.into());
            [light[0] * material[0], light[1] * material[1], light[2] * material[2], material[3]]
        };
        let scene = |emission: State, ambient: State, diffuse: State| {
            let (emission, lit) = (of(emission), product(of(LightModelAmbient), ambient));
            [emission[0] + lit[0], emission[1] + lit[1], emission[2] + lit[2], of(diffuse)[3]]
        };
        let column = usize::from(column % 4);
        let inverse_of = |state| inverse(self.matrix(state, element))[column];
        let transpose_of = |state| self.matrix(state, element).map(|other| other[column]);
        Some(match state {
            ModelViewProjection => {
                let (projection, vector) = (self.matrix(Projection, 0), self.matrix(ModelView, 0)[column]);
                std::array::from_fn(|row| (0..4).map(|at| projection[at][row] * vector[at]).sum())
            }
            ModelViewInverse => inverse_of(ModelView),
            ProjectionInverse => inverse_of(Projection),
            ModelViewProjectionInverse => inverse_of(ModelViewProjection),
            TextureMatrixInverse => inverse_of(TextureMatrix),
            ModelViewTranspose => transpose_of(ModelView),
            ProjectionTranspose => transpose_of(Projection),
            ModelViewProjectionTranspose => transpose_of(ModelViewProjection),
            TextureMatrixTranspose => transpose_of(TextureMatrix),
            ModelViewInverseTranspose | NormalMatrix => transpose_of(ModelViewInverse),
            ProjectionInverseTranspose => transpose_of(ProjectionInverse),
            ModelViewProjectionInverseTranspose => transpose_of(ModelViewProjectionInverse),
            TextureMatrixInverseTranspose => transpose_of(TextureMatrixInverse),
            NormalScale => [length(self.matrix(NormalMatrix, 0)[2]).recip(); 4],
            LightHalfVector => {
                let [x, y, z, _] = normalized(of(LightPosition));
                normalized([x, y, z + 1.0, 1.0])
            }
            FrontSceneColor => scene(FrontEmission, FrontAmbient, FrontDiffuse),
            BackSceneColor => scene(BackEmission, BackAmbient, BackDiffuse),
            FrontAmbientProduct => product(of(LightAmbient), FrontAmbient),
            FrontDiffuseProduct => product(of(LightDiffuse), FrontDiffuse),
            FrontSpecularProduct => product(of(LightSpecular), FrontSpecular),
            BackAmbientProduct => product(of(LightAmbient), BackAmbient),
            BackDiffuseProduct => product(of(LightDiffuse), BackDiffuse),
            BackSpecularProduct => product(of(LightSpecular), BackSpecular),
            _ => return None,
        })
    }
}

fn initial(StateValue { state, element, column }: StateValue) -> Vec4 {
    use State::*;
    let axis = |lane: u8| [0, 1, 2, 3].map(|at| f32::from(at == lane));
    match state {
        ModelView | Projection | TextureMatrix => axis(column),
        EyePlaneS | ObjectPlaneS | PointAttenuation | LightAttenuation => axis(0),
        EyePlaneT | ObjectPlaneT => axis(1),
        LightPosition => axis(2),
        LightDiffuse | LightSpecular if element == 0 => [1.0; 4],
        FrontEmission | BackEmission | FrontSpecular | BackSpecular | LightAmbient | LightDiffuse | LightSpecular
        | RasterTexCoord => axis(3),
        FrontAmbient | BackAmbient | LightModelAmbient => [0.2, 0.2, 0.2, 1.0],
        FrontDiffuse | BackDiffuse => [0.8, 0.8, 0.8, 1.0],
        LightSpot => [0.0, 0.0, -1.0, -1.0],
        LightSpotCutoff => [180.0; 4],
        DepthRange => [0.0, 1.0, 1.0, 0.0],
        NumSamples => [f32::from_bits(1), 0.0, 0.0, 0.0],
        PointSize | Fog => [1.0, 0.0, 1.0, 1.0],
        WindowTransform => [1.0, 0.0, -1.0, 0.0],
        PixelScale | DefaultOuterLevels | DefaultInnerLevels => [1.0; 4],
        _ => [0.0; 4],
    }
}

fn length([x, y, z, _]: Vec4) -> f32 {
    (x * x + y * y + z * z).sqrt()
}

fn normalized(vector @ [x, y, z, w]: Vec4) -> Vec4 {
    let scale = length(vector).max(f32::MIN_POSITIVE).recip();
    [x * scale, y * scale, z * scale, w]
}

/// The inverse by cofactors.
fn inverse(matrix: Matrix) -> Matrix {
    let cofactor = |column: usize, row: usize| {
        let at = |c: usize, r: usize| f64::from(matrix[c + usize::from(c >= column)][r + usize::from(r >= row)]);
        let term =
            |c: usize| at(c, 0) * (at((c + 1) % 3, 1) * at((c + 2) % 3, 2) - at((c + 2) % 3, 1) * at((c + 1) % 3, 2));
        (term(0) + term(1) + term(2)) * if (column + row).is_multiple_of(2) { 1.0 } else { -1.0 }
    };
    let determinant: f64 = (0..4).map(|column| f64::from(matrix[column][0]) * cofactor(column, 0)).sum();
    std::array::from_fn(|column| std::array::from_fn(|row| (cofactor(row, column) / determinant) as f32))
}
