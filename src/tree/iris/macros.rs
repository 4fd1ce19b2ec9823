//! The macros that the loader defines.

use crate::Target;
use crate::target::Extension;

const VALUES: [(&str, &str); 8] = [
    ("MC_VERSION", "12101"),
    ("IRIS_VERSION", "10800"),
    ("MC_GL_VERSION", "460"),
    ("MC_GLSL_VERSION", "460"),
    ("IRIS_TAG_SUPPORT", "2"),
    ("MC_HAND_DEPTH", "0.125"),
    ("MC_RENDER_QUALITY", "1.0"),
    ("MC_SHADOW_QUALITY", "1.0"),
];

const DEFINED: &str = "IS_IRIS MC_OS_LINUX MC_NORMAL_MAP MC_SPECULAR_MAP MC_GL_VENDOR_OTHER MC_GL_RENDERER_OTHER \
    IRIS_HAS_TRANSLUCENCY_SORTING";

/// Families of names, each numbered from 0.
const NUMBERED: [(&str, &str); 2] = [
    (
        "MC_RENDER_STAGE_",
        "NONE SKY SUNSET CUSTOM_SKY SUN MOON STARS VOID TERRAIN_SOLID TERRAIN_CUTOUT_MIPPED TERRAIN_CUTOUT ENTITIES \
         BLOCK_ENTITIES DESTROY OUTLINE DEBUG HAND_SOLID TERRAIN_TRANSLUCENT TRIPWIRE PARTICLES CLOUDS RAIN_SNOW \
         WORLD_BORDER HAND_TRANSLUCENT",
    ),
    (
        "DH_BLOCK_",
        "UNKNOWN LEAVES STONE WOOD METAL DIRT LAVA DEEPSLATE SNOW SAND TERRACOTTA NETHER_STONE WATER GRASS AIR ILLUMINATED",
    ),
];

/// A feature that came after the version of the loader that is followed here.
const LATER_FEATURE: &str = "FADE_VARIABLE";

pub fn of_loader(target: &Target, features: &[String]) -> Vec<(String, String)> {
    let mut macros: Vec<(String, String)> = VALUES.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    for (prefix, names) in NUMBERED {
        let numbered = names.split_whitespace().enumerate();
        macros.extend(numbered.map(|(number, name)| (format!("{prefix}{name}"), number.to_string())));
    }
    let extensions = Extension::ALL.iter().filter(|&&extension| target.supports(extension));
    let extensions = extensions.map(|extension| format!("MC_{}", extension.name()));
    let features = features.iter().filter(|name| *name != LATER_FEATURE).map(|name| format!("IRIS_FEATURE_{name}"));
    let defined = DEFINED.split_whitespace().map(String::from).chain(extensions).chain(features);
    macros.extend(defined.map(|name| (name, String::new())));
    macros
}
