//! Fixed-function state as C names it. A new kind takes the next number.

use crate::nir::{State, StateValue};
use crate::st::GlError::{InvalidEnum, InvalidValue};
use crate::st::GlResult;

/// One vec4 of state. All hold floats, except that GLSLINK_STATE_NUM_SAMPLES and GLSLINK_STATE_BASE_INSTANCE are integers.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct StateEntry {
    /// One of the GLSLINK_STATE_ numbers.
    pub state: u32,
    /// Which light, plane or texture unit.
    pub element: u32,
    /// Which column of a matrix.
    pub column: u32,
}

impl From<&StateValue> for StateEntry {
    fn from(value: &StateValue) -> Self {
        Self { state: number_of(value.state), element: value.element.into(), column: value.column.into() }
    }
}

impl StateEntry {
    pub(in crate::capi) fn to_value(self) -> GlResult<StateValue> {
        let state = State::ALL.iter().copied().find(|&state| number_of(state) == self.state).ok_or(InvalidEnum)?;
        match (self.element.try_into(), self.column) {
            (Ok(element), column @ 0..4) => Ok(StateValue::new(state, element, column as u8)),
            _ => Err(InvalidValue),
        }
    }
}

/// gl_ModelViewMatrix
pub const GLSLINK_STATE_MODEL_VIEW: u32 = 0;
/// gl_ModelViewMatrixInverse
pub const GLSLINK_STATE_MODEL_VIEW_INVERSE: u32 = 1;
/// gl_ModelViewMatrixTranspose
pub const GLSLINK_STATE_MODEL_VIEW_TRANSPOSE: u32 = 2;
/// gl_ModelViewMatrixInverseTranspose
pub const GLSLINK_STATE_MODEL_VIEW_INVERSE_TRANSPOSE: u32 = 3;
/// gl_ProjectionMatrix
pub const GLSLINK_STATE_PROJECTION: u32 = 4;
/// gl_ProjectionMatrixInverse
pub const GLSLINK_STATE_PROJECTION_INVERSE: u32 = 5;
/// gl_ProjectionMatrixTranspose
pub const GLSLINK_STATE_PROJECTION_TRANSPOSE: u32 = 6;
/// gl_ProjectionMatrixInverseTranspose
pub const GLSLINK_STATE_PROJECTION_INVERSE_TRANSPOSE: u32 = 7;
/// gl_ModelViewProjectionMatrix
pub const GLSLINK_STATE_MODEL_VIEW_PROJECTION: u32 = 8;
/// gl_ModelViewProjectionMatrixInverse
pub const GLSLINK_STATE_MODEL_VIEW_PROJECTION_INVERSE: u32 = 9;
/// gl_ModelViewProjectionMatrixTranspose
pub const GLSLINK_STATE_MODEL_VIEW_PROJECTION_TRANSPOSE: u32 = 10;
/// gl_ModelViewProjectionMatrixInverseTranspose
pub const GLSLINK_STATE_MODEL_VIEW_PROJECTION_INVERSE_TRANSPOSE: u32 = 11;
/// gl_TextureMatrix
pub const GLSLINK_STATE_TEXTURE_MATRIX: u32 = 12;
/// gl_TextureMatrixInverse
pub const GLSLINK_STATE_TEXTURE_MATRIX_INVERSE: u32 = 13;
/// gl_TextureMatrixTranspose
pub const GLSLINK_STATE_TEXTURE_MATRIX_TRANSPOSE: u32 = 14;
/// gl_TextureMatrixInverseTranspose
pub const GLSLINK_STATE_TEXTURE_MATRIX_INVERSE_TRANSPOSE: u32 = 15;
/// gl_NormalMatrix
pub const GLSLINK_STATE_NORMAL_MATRIX: u32 = 16;
/// gl_NormalScale
pub const GLSLINK_STATE_NORMAL_SCALE: u32 = 17;
/// gl_DepthRange: near, far, diff
pub const GLSLINK_STATE_DEPTH_RANGE: u32 = 18;
/// gl_NumSamples
pub const GLSLINK_STATE_NUM_SAMPLES: u32 = 19;
/// gl_ClipPlane
pub const GLSLINK_STATE_CLIP_PLANE: u32 = 20;
/// gl_Point: size, sizeMin, sizeMax, fadeThresholdSize
pub const GLSLINK_STATE_POINT_SIZE: u32 = 21;
/// gl_Point: distanceConstantAttenuation, distanceLinearAttenuation, distanceQuadraticAttenuation
pub const GLSLINK_STATE_POINT_ATTENUATION: u32 = 22;
/// gl_FrontMaterial.emission
pub const GLSLINK_STATE_FRONT_EMISSION: u32 = 23;
/// gl_FrontMaterial.ambient
pub const GLSLINK_STATE_FRONT_AMBIENT: u32 = 24;
/// gl_FrontMaterial.diffuse
pub const GLSLINK_STATE_FRONT_DIFFUSE: u32 = 25;
/// gl_FrontMaterial.specular
pub const GLSLINK_STATE_FRONT_SPECULAR: u32 = 26;
/// gl_FrontMaterial.shininess
pub const GLSLINK_STATE_FRONT_SHININESS: u32 = 27;
/// gl_BackMaterial.emission
pub const GLSLINK_STATE_BACK_EMISSION: u32 = 28;
/// gl_BackMaterial.ambient
pub const GLSLINK_STATE_BACK_AMBIENT: u32 = 29;
/// gl_BackMaterial.diffuse
pub const GLSLINK_STATE_BACK_DIFFUSE: u32 = 30;
/// gl_BackMaterial.specular
pub const GLSLINK_STATE_BACK_SPECULAR: u32 = 31;
/// gl_BackMaterial.shininess
pub const GLSLINK_STATE_BACK_SHININESS: u32 = 32;
/// gl_LightSource.ambient
pub const GLSLINK_STATE_LIGHT_AMBIENT: u32 = 33;
/// gl_LightSource.diffuse
pub const GLSLINK_STATE_LIGHT_DIFFUSE: u32 = 34;
/// gl_LightSource.specular
pub const GLSLINK_STATE_LIGHT_SPECULAR: u32 = 35;
/// gl_LightSource.position
pub const GLSLINK_STATE_LIGHT_POSITION: u32 = 36;
/// gl_LightSource.halfVector
pub const GLSLINK_STATE_LIGHT_HALF_VECTOR: u32 = 37;
/// gl_LightSource: spotDirection, spotCosCutoff
pub const GLSLINK_STATE_LIGHT_SPOT: u32 = 38;
/// gl_LightSource.spotCutoff
pub const GLSLINK_STATE_LIGHT_SPOT_CUTOFF: u32 = 39;
/// gl_LightSource: constantAttenuation, linearAttenuation, quadraticAttenuation, spotExponent
pub const GLSLINK_STATE_LIGHT_ATTENUATION: u32 = 40;
/// gl_LightModel.ambient
pub const GLSLINK_STATE_LIGHT_MODEL_AMBIENT: u32 = 41;
/// gl_FrontLightModelProduct.sceneColor
pub const GLSLINK_STATE_FRONT_SCENE_COLOR: u32 = 42;
/// gl_BackLightModelProduct.sceneColor
pub const GLSLINK_STATE_BACK_SCENE_COLOR: u32 = 43;
/// gl_FrontLightProduct.ambient
pub const GLSLINK_STATE_FRONT_AMBIENT_PRODUCT: u32 = 44;
/// gl_FrontLightProduct.diffuse
pub const GLSLINK_STATE_FRONT_DIFFUSE_PRODUCT: u32 = 45;
/// gl_FrontLightProduct.specular
pub const GLSLINK_STATE_FRONT_SPECULAR_PRODUCT: u32 = 46;
/// gl_BackLightProduct.ambient
pub const GLSLINK_STATE_BACK_AMBIENT_PRODUCT: u32 = 47;
/// gl_BackLightProduct.diffuse
pub const GLSLINK_STATE_BACK_DIFFUSE_PRODUCT: u32 = 48;
/// gl_BackLightProduct.specular
pub const GLSLINK_STATE_BACK_SPECULAR_PRODUCT: u32 = 49;
/// gl_TextureEnvColor
pub const GLSLINK_STATE_TEXTURE_ENV_COLOR: u32 = 50;
/// gl_EyePlaneS
pub const GLSLINK_STATE_EYE_PLANE_S: u32 = 51;
/// gl_EyePlaneT
pub const GLSLINK_STATE_EYE_PLANE_T: u32 = 52;
/// gl_EyePlaneR
pub const GLSLINK_STATE_EYE_PLANE_R: u32 = 53;
/// gl_EyePlaneQ
pub const GLSLINK_STATE_EYE_PLANE_Q: u32 = 54;
/// gl_ObjectPlaneS
pub const GLSLINK_STATE_OBJECT_PLANE_S: u32 = 55;
/// gl_ObjectPlaneT
pub const GLSLINK_STATE_OBJECT_PLANE_T: u32 = 56;
/// gl_ObjectPlaneR
pub const GLSLINK_STATE_OBJECT_PLANE_R: u32 = 57;
/// gl_ObjectPlaneQ
pub const GLSLINK_STATE_OBJECT_PLANE_Q: u32 = 58;
/// gl_Fog.color
pub const GLSLINK_STATE_FOG_COLOR: u32 = 59;
/// gl_Fog: density, start, end, scale
pub const GLSLINK_STATE_FOG: u32 = 60;
/// The alpha test's reference value.
pub const GLSLINK_STATE_ALPHA_REFERENCE: u32 = 61;
/// The scale and offset from a row to y: for a lower-left origin, then for an upper-left one.
pub const GLSLINK_STATE_WINDOW_TRANSFORM: u32 = 62;
/// What glDrawPixels multiplies colours by.
pub const GLSLINK_STATE_PIXEL_SCALE: u32 = 63;
/// What glDrawPixels then adds.
pub const GLSLINK_STATE_PIXEL_BIAS: u32 = 64;
/// The raster position's first texture coordinate.
pub const GLSLINK_STATE_RASTER_TEX_COORD: u32 = 65;
/// GL_PATCH_DEFAULT_OUTER_LEVEL
pub const GLSLINK_STATE_DEFAULT_OUTER_LEVELS: u32 = 66;
/// GL_PATCH_DEFAULT_INNER_LEVEL
pub const GLSLINK_STATE_DEFAULT_INNER_LEVELS: u32 = 67;
/// The draw's first instance, as an integer, where the module cannot ask the device.
pub const GLSLINK_STATE_BASE_INSTANCE: u32 = 68;

fn number_of(state: State) -> u32 {
    match state {
        State::ModelView => GLSLINK_STATE_MODEL_VIEW,
        State::ModelViewInverse => GLSLINK_STATE_MODEL_VIEW_INVERSE,
        State::ModelViewTranspose => GLSLINK_STATE_MODEL_VIEW_TRANSPOSE,
        State::ModelViewInverseTranspose => GLSLINK_STATE_MODEL_VIEW_INVERSE_TRANSPOSE,
        State::Projection => GLSLINK_STATE_PROJECTION,
        State::ProjectionInverse => GLSLINK_STATE_PROJECTION_INVERSE,
        State::ProjectionTranspose => GLSLINK_STATE_PROJECTION_TRANSPOSE,
        State::ProjectionInverseTranspose => GLSLINK_STATE_PROJECTION_INVERSE_TRANSPOSE,
        State::ModelViewProjection => GLSLINK_STATE_MODEL_VIEW_PROJECTION,
        State::ModelViewProjectionInverse => GLSLINK_STATE_MODEL_VIEW_PROJECTION_INVERSE,
        State::ModelViewProjectionTranspose => GLSLINK_STATE_MODEL_VIEW_PROJECTION_TRANSPOSE,
        State::ModelViewProjectionInverseTranspose => GLSLINK_STATE_MODEL_VIEW_PROJECTION_INVERSE_TRANSPOSE,
        State::TextureMatrix => GLSLINK_STATE_TEXTURE_MATRIX,
        State::TextureMatrixInverse => GLSLINK_STATE_TEXTURE_MATRIX_INVERSE,
        State::TextureMatrixTranspose => GLSLINK_STATE_TEXTURE_MATRIX_TRANSPOSE,
        State::TextureMatrixInverseTranspose => GLSLINK_STATE_TEXTURE_MATRIX_INVERSE_TRANSPOSE,
        State::NormalMatrix => GLSLINK_STATE_NORMAL_MATRIX,
        State::NormalScale => GLSLINK_STATE_NORMAL_SCALE,
        State::DepthRange => GLSLINK_STATE_DEPTH_RANGE,
        State::NumSamples => GLSLINK_STATE_NUM_SAMPLES,
        State::ClipPlane => GLSLINK_STATE_CLIP_PLANE,
        State::PointSize => GLSLINK_STATE_POINT_SIZE,
        State::PointAttenuation => GLSLINK_STATE_POINT_ATTENUATION,
        State::FrontEmission => GLSLINK_STATE_FRONT_EMISSION,
        State::FrontAmbient => GLSLINK_STATE_FRONT_AMBIENT,
        State::FrontDiffuse => GLSLINK_STATE_FRONT_DIFFUSE,
        State::FrontSpecular => GLSLINK_STATE_FRONT_SPECULAR,
        State::FrontShininess => GLSLINK_STATE_FRONT_SHININESS,
        State::BackEmission => GLSLINK_STATE_BACK_EMISSION,
        State::BackAmbient => GLSLINK_STATE_BACK_AMBIENT,
        State::BackDiffuse => GLSLINK_STATE_BACK_DIFFUSE,
        State::BackSpecular => GLSLINK_STATE_BACK_SPECULAR,
        State::BackShininess => GLSLINK_STATE_BACK_SHININESS,
        State::LightAmbient => GLSLINK_STATE_LIGHT_AMBIENT,
        State::LightDiffuse => GLSLINK_STATE_LIGHT_DIFFUSE,
        State::LightSpecular => GLSLINK_STATE_LIGHT_SPECULAR,
        State::LightPosition => GLSLINK_STATE_LIGHT_POSITION,
        State::LightHalfVector => GLSLINK_STATE_LIGHT_HALF_VECTOR,
        State::LightSpot => GLSLINK_STATE_LIGHT_SPOT,
        State::LightSpotCutoff => GLSLINK_STATE_LIGHT_SPOT_CUTOFF,
        State::LightAttenuation => GLSLINK_STATE_LIGHT_ATTENUATION,
        State::LightModelAmbient => GLSLINK_STATE_LIGHT_MODEL_AMBIENT,
        State::FrontSceneColor => GLSLINK_STATE_FRONT_SCENE_COLOR,
        State::BackSceneColor => GLSLINK_STATE_BACK_SCENE_COLOR,
        State::FrontAmbientProduct => GLSLINK_STATE_FRONT_AMBIENT_PRODUCT,
        State::FrontDiffuseProduct => GLSLINK_STATE_FRONT_DIFFUSE_PRODUCT,
        State::FrontSpecularProduct => GLSLINK_STATE_FRONT_SPECULAR_PRODUCT,
        State::BackAmbientProduct => GLSLINK_STATE_BACK_AMBIENT_PRODUCT,
        State::BackDiffuseProduct => GLSLINK_STATE_BACK_DIFFUSE_PRODUCT,
        State::BackSpecularProduct => GLSLINK_STATE_BACK_SPECULAR_PRODUCT,
        State::TextureEnvColor => GLSLINK_STATE_TEXTURE_ENV_COLOR,
        State::EyePlaneS => GLSLINK_STATE_EYE_PLANE_S,
        State::EyePlaneT => GLSLINK_STATE_EYE_PLANE_T,
        State::EyePlaneR => GLSLINK_STATE_EYE_PLANE_R,
        State::EyePlaneQ => GLSLINK_STATE_EYE_PLANE_Q,
        State::ObjectPlaneS => GLSLINK_STATE_OBJECT_PLANE_S,
        State::ObjectPlaneT => GLSLINK_STATE_OBJECT_PLANE_T,
        State::ObjectPlaneR => GLSLINK_STATE_OBJECT_PLANE_R,
        State::ObjectPlaneQ => GLSLINK_STATE_OBJECT_PLANE_Q,
        State::FogColor => GLSLINK_STATE_FOG_COLOR,
        State::Fog => GLSLINK_STATE_FOG,
        State::AlphaReference => GLSLINK_STATE_ALPHA_REFERENCE,
        State::WindowTransform => GLSLINK_STATE_WINDOW_TRANSFORM,
        State::PixelScale => GLSLINK_STATE_PIXEL_SCALE,
        State::PixelBias => GLSLINK_STATE_PIXEL_BIAS,
        State::RasterTexCoord => GLSLINK_STATE_RASTER_TEX_COORD,
        State::DefaultOuterLevels => GLSLINK_STATE_DEFAULT_OUTER_LEVELS,
        State::DefaultInnerLevels => GLSLINK_STATE_DEFAULT_INNER_LEVELS,
        State::BaseInstance => GLSLINK_STATE_BASE_INSTANCE,
    }
}
