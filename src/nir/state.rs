//! The OpenGL state that a lowered shader reads, one vec4 at a time.

use serde::{Deserialize, Serialize};

macro_rules! states {
    (declared { $($variant:ident $uniform:literal $members:literal;)* } internal { $($extra:ident $doc:literal;)* }) => {
        /// A kind of state. Members of a built-in structure that share a vec4 share a variant.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum State {
            $(#[doc = concat!("`", $uniform, "` ", $members)] $variant,)*
            $(#[doc = $doc] $extra,)*
        }

        impl State {
            #[cfg_attr(target_os = "unknown", allow(dead_code, reason = "it serves only the C interface"))]
            pub(crate) const ALL: &[State] = &[$(Self::$variant,)* $(Self::$extra,)*];

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($variant),)*
                    $(Self::$extra => stringify!($extra),)*
                }
            }
        }

        /// Each state that GLSL declares: its uniform, and the member that starts at each lane.
        const DECLARED: &[(State, &str, &str)] = &[$((State::$variant, $uniform, $members)),*];
    };
}

states! {
    declared {
        ModelView "gl_ModelViewMatrix" "";
        ModelViewInverse "gl_ModelViewMatrixInverse" "";
        ModelViewTranspose "gl_ModelViewMatrixTranspose" "";
        ModelViewInverseTranspose "gl_ModelViewMatrixInverseTranspose" "";
        Projection "gl_ProjectionMatrix" "";
        ProjectionInverse "gl_ProjectionMatrixInverse" "";
        ProjectionTranspose "gl_ProjectionMatrixTranspose" "";
        ProjectionInverseTranspose "gl_ProjectionMatrixInverseTranspose" "";
        ModelViewProjection "gl_ModelViewProjectionMatrix" "";
        ModelViewProjectionInverse "gl_ModelViewProjectionMatrixInverse" "";
        ModelViewProjectionTranspose "gl_ModelViewProjectionMatrixTranspose" "";
        ModelViewProjectionInverseTranspose "gl_ModelViewProjectionMatrixInverseTranspose" "";
        TextureMatrix "gl_TextureMatrix" "";
        TextureMatrixInverse "gl_TextureMatrixInverse" "";
        TextureMatrixTranspose "gl_TextureMatrixTranspose" "";
        TextureMatrixInverseTranspose "gl_TextureMatrixInverseTranspose" "";
        NormalMatrix "gl_NormalMatrix" "";
        NormalScale "gl_NormalScale" "";
        DepthRange "gl_DepthRange" "near far diff";
        NumSamples "gl_NumSamples" "";
        ClipPlane "gl_ClipPlane" "";
        PointSize "gl_Point" "size sizeMin sizeMax fadeThresholdSize";
        PointAttenuation "gl_Point" "distanceConstantAttenuation distanceLinearAttenuation distanceQuadraticAttenuation";
        FrontEmission "gl_FrontMaterial" "emission";
        FrontAmbient "gl_FrontMaterial" "ambient";
        FrontDiffuse "gl_FrontMaterial" "diffuse";
        FrontSpecular "gl_FrontMaterial" "specular";
        FrontShininess "gl_FrontMaterial" "shininess";
        BackEmission "gl_BackMaterial" "emission";
        BackAmbient "gl_BackMaterial" "ambient";
        BackDiffuse "gl_BackMaterial" "diffuse";
        BackSpecular "gl_BackMaterial" "specular";
        BackShininess "gl_BackMaterial" "shininess";
        LightAmbient "gl_LightSource" "ambient";
        LightDiffuse "gl_LightSource" "diffuse";
        LightSpecular "gl_LightSource" "specular";
        LightPosition "gl_LightSource" "position";
        LightHalfVector "gl_LightSource" "halfVector";
        LightSpot "gl_LightSource" "spotDirection - - spotCosCutoff";
        LightSpotCutoff "gl_LightSource" "spotCutoff";
        LightAttenuation "gl_LightSource" "constantAttenuation linearAttenuation quadraticAttenuation spotExponent";
        LightModelAmbient "gl_LightModel" "ambient";
        FrontSceneColor "gl_FrontLightModelProduct" "sceneColor";
        BackSceneColor "gl_BackLightModelProduct" "sceneColor";
        FrontAmbientProduct "gl_FrontLightProduct" "ambient";
        FrontDiffuseProduct "gl_FrontLightProduct" "diffuse";
        FrontSpecularProduct "gl_FrontLightProduct" "specular";
        BackAmbientProduct "gl_BackLightProduct" "ambient";
        BackDiffuseProduct "gl_BackLightProduct" "diffuse";
        BackSpecularProduct "gl_BackLightProduct" "specular";
        TextureEnvColor "gl_TextureEnvColor" "";
        EyePlaneS "gl_EyePlaneS" "";
        EyePlaneT "gl_EyePlaneT" "";
        EyePlaneR "gl_EyePlaneR" "";
        EyePlaneQ "gl_EyePlaneQ" "";
        ObjectPlaneS "gl_ObjectPlaneS" "";
        ObjectPlaneT "gl_ObjectPlaneT" "";
        ObjectPlaneR "gl_ObjectPlaneR" "";
        ObjectPlaneQ "gl_ObjectPlaneQ" "";
        FogColor "gl_Fog" "color";
        Fog "gl_Fog" "density start end scale";
    }
    internal {
        AlphaReference "The alpha test's reference value.";
        WindowTransform "The scale and offset from a row to y: for a lower-left origin, then for an upper-left one.";
        PixelScale "What `glDrawPixels` multiplies colours by.";
        PixelBias "What `glDrawPixels` then adds.";
        RasterTexCoord "The raster position's first texture coordinate.";
        DefaultOuterLevels "`GL_PATCH_DEFAULT_OUTER_LEVEL`";
        DefaultInnerLevels "`GL_PATCH_DEFAULT_INNER_LEVEL`";
        BaseInstance "The draw's first instance, for a back end that cannot ask the device.";
    }
}

impl State {
    /// The state that holds a built-in uniform, or a member of one, and the lane at which that starts.
    pub(crate) fn find(uniform: &str, member: Option<&str>) -> Option<(Self, u8)> {
        DECLARED.iter().filter(|&&(_, name, _)| name == uniform).find_map(|&(state, _, members)| {
            let lane = match member {
                Some(member) => members.split(' ').position(|name| name == member)?,
                None if members.is_empty() => 0,
                None => return None,
            };
            Some((state, lane as u8))
        })
    }
}

/// One vec4 of state. All hold floats, except that [`State::NumSamples`] and [`State::BaseInstance`] are integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StateValue {
    /// The kind of state.
    pub state: State,
    /// Which light, plane or texture unit.
    pub element: u8,
    /// Which column of a matrix.
    pub column: u8,
}

impl StateValue {
    /// One column of one element of a state.
    pub fn new(state: State, element: u8, column: u8) -> Self {
        Self { state, element, column }
    }
}

impl From<State> for StateValue {
    fn from(state: State) -> Self {
        Self::new(state, 0, 0)
    }
}
