//! Which files of a pack form programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::properties::Properties;
use crate::Stage;
use crate::tree::find::{ShaderFile, Shaders};
use crate::tree::listing::Listing;

const EXTENSIONS: [(&str, Stage); 6] = [
    ("vsh", Stage::Vertex),
    ("tcs", Stage::TessControl),
    ("tes", Stage::TessEvaluation),
    ("gsh", Stage::Geometry),
    ("fsh", Stage::Fragment),
    ("csh", Stage::Compute),
];

/// The passes that may have a number from 1 to 99.
const NUMBERED: [&str; 6] = ["setup", "begin", "shadowcomp", "prepare", "deferred", "composite"];
const SHADOWS: &str = "solid cutout water entities lightning block";
const GBUFFERS: &str = "basic line textured textured_lit skybasic skytextured clouds terrain terrain_solid \
    terrain_cutout damagedblock block block_translucent beaconbeam item entities entities_translucent entities_glowing \
    lightning particles particles_translucent armor_glint spidereyes hand hand_water weather water";

/// Whether a stem is that of a pass, which may also have compute shaders.
fn is_pass(stem: &str) -> bool {
    let is_number =
        |text: &str| text.is_empty() || text.parse().is_ok_and(|n: u8| (1..100).contains(&n) && n.to_string() == text);
    matches!(stem, "final" | "shadow") || NUMBERED.iter().any(|pass| stem.strip_prefix(pass).is_some_and(is_number))
}

fn is_known(stem: &str, stage: Stage) -> bool {
    let is_among = |prefix, names: &str| {
        stem.strip_prefix(prefix).is_some_and(|it| names.split_whitespace().any(|name| name == it))
    };
    if stage == Stage::Compute {
        let lettered = stem.rsplit_once('_').filter(|(_, letter)| matches!(letter.as_bytes(), [b'a'..=b'z']));
        return is_pass(lettered.map_or(stem, |(pass, _)| pass));
    }
    is_pass(stem) || is_among("shadow_", SHADOWS) || is_among("gbuffers_", GBUFFERS)
}

#[derive(Default)]
pub struct Layout {
    /// Each program, with the name that `shaders.properties` knows it by.
    pub programs: Vec<(String, Shaders)>,
    /// Also the stage files that the loader reads and does not use. They too declare options.
    pub all_files: Vec<PathBuf>,
}

pub fn find(listing: &mut Listing<'_>, dimensions: &Properties) -> Layout {
    let mut folders: BTreeMap<&str, &str> = dimensions.with_prefix("dimension.").collect();
    if folders.is_empty() {
        folders = BTreeMap::from([("world0", "*"), ("world-1", ""), ("world1", "")]);
        folders.retain(|folder, _| listing.files.is_folder(&listing.root.join(folder)));
    }
    let is_root_used = !folders.values().flat_map(|ids| ids.split_whitespace()).any(|id| matches!(id, "*" | "*:*"));
    let mut layout = Layout::default();
    layout.add_folder(listing, "", is_root_used);
    for folder in folders.into_keys() {
        layout.add_folder(listing, folder, true);
    }
    layout
}

impl Layout {
    fn add_folder(&mut self, listing: &mut Listing<'_>, folder: &str, is_used: bool) {
        let path = listing.files.name(&listing.root.join(folder));
        let walk = listing.files.walk(&path, 1, &|_| true);
        listing.unreadable.extend(walk.unreadable);
        let mut programs = BTreeMap::<(&str, bool), Shaders>::new();
        for name in &walk.files {
            let Some((stem, stage)) = stem_and_stage(name) else { continue };
            let file = listing.files.name(&path.join(name));
            if is_known(stem, stage) {
                programs.entry((stem, stage == Stage::Compute)).or_default().push(ShaderFile::new(stage, file.clone()));
            }
            if is_known(stem, stage) || stem.starts_with("dh_") {
                self.all_files.push(file);
            }
        }
        for ((stem, _), mut shaders) in programs {
            shaders.sort();
            if is_used && shaders.iter().any(|shader| matches!(shader.stage, Stage::Fragment | Stage::Compute)) {
                self.programs.push((if folder.is_empty() { stem.into() } else { format!("{folder}/{stem}") }, shaders));
            }
        }
    }
}

fn stem_and_stage(name: &Path) -> Option<(&str, Stage)> {
    let (stem, extension) = name.to_str()?.rsplit_once('.')?;
    EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension)).map(|&(_, stage)| (stem, stage))
}
