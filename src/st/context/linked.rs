//! A linked program as a context holds it. One from the cache answers queries before its code is decoded.
//!
//! An entry starts with a [`Head`], which is what an application asks at start-up. The rest is most of the bytes, and
//! validating it is most of the work, but only a draw needs it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::Stage;
use crate::linker::{LinkedProgram, Resources, Stages, UniformValues};
use crate::nir::StageLayout;

#[derive(Debug)]
pub(super) enum Linked {
    Whole(Arc<LinkedProgram>),
    Stored(Box<Stored>),
}

#[derive(Debug)]
pub(super) struct Stored {
    head: Head<'static>,
    entry: Vec<u8>,
    /// Where the head ends in the entry.
    head_end: usize,
    whole: OnceLock<Arc<LinkedProgram>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Head<'a> {
    layouts: Vec<(Stage, StageLayout)>,
    resources: Cow<'a, Resources>,
    uniforms: Cow<'a, UniformValues>,
    inactive_locations: Cow<'a, [Range<u32>]>,
    separable: bool,
}

/// A cache entry for a program and its log.
pub(super) fn encode(program: &LinkedProgram, log: &str) -> postcard::Result<Vec<u8>> {
    let LinkedProgram { stages, limits, version, varyings, blend_support, extensions, outer_varyings, .. } = program;
    let head = Head {
        layouts: stages.iter().map(|stage| (stage.shader.stage, stage.shader.layout)).collect(),
        resources: Cow::Borrowed(&program.resources),
        uniforms: Cow::Borrowed(&program.uniforms),
        inactive_locations: Cow::Borrowed(&program.inactive_locations),
        separable: program.separable,
    };
    postcard::to_stdvec(&((head, log), (stages, limits, version, varyings, blend_support, extensions, outer_varyings)))
}

/// The program and the log of a cache entry, if its head is sound.
pub(super) fn decode(entry: Vec<u8>) -> Option<(Linked, String)> {
    let ((head, log), rest) = postcard::take_from_bytes::<(Head<'static>, String)>(&entry).ok()?;
    let head_end = entry.len() - rest.len();
    let is_sound = head.resources.are_consistent_with(&head.uniforms);
    is_sound.then(|| (Linked::Stored(Box::new(Stored { head, entry, head_end, whole: OnceLock::new() })), log))
}

impl Stored {
    fn decode_rest(&self) -> Option<LinkedProgram> {
        let rest = postcard::from_bytes(&self.entry[self.head_end..]).ok()?;
        let (stages, limits, version, varyings, blend_support, extensions, outer_varyings) = rest;
        let program = LinkedProgram {
            stages,
            limits,
            version,
            varyings,
            blend_support,
            extensions,
            outer_varyings,
            ..self.without_code()
        };
        program.is_consistent().then_some(program)
    }

    fn without_code(&self) -> LinkedProgram {
        LinkedProgram {
            resources: self.head.resources.clone().into_owned(),
            uniforms: self.head.uniforms.clone().into_owned(),
            inactive_locations: self.head.inactive_locations.to_vec(),
            separable: self.head.separable,
            ..LinkedProgram::empty()
        }
    }

    /// The queries have been answered from the head, so only a program that agrees with it will do.
    ///
    /// The checksum has ruled out damage. Only a forged entry fails to decode, and only one whose sources give another
    /// program is left with no stage to draw with.
    fn whole(&self, link_again: impl FnOnce() -> Option<LinkedProgram>) -> LinkedProgram {
        let agrees = |it: &LinkedProgram| it.resources == *self.head.resources && it.uniforms == *self.head.uniforms;
        self.decode_rest().or_else(|| link_again().filter(agrees)).unwrap_or_else(|| self.without_code())
    }
}

impl Linked {
    #[inline]
    pub fn whole(&self, link_again: impl FnOnce() -> Option<LinkedProgram>) -> &Arc<LinkedProgram> {
        match self {
            Self::Whole(program) => program,
            Self::Stored(stored) => stored.whole.get_or_init(|| Arc::new(stored.whole(link_again))),
        }
    }

    #[inline]
    pub fn resources(&self) -> &Resources {
        match self {
            Self::Whole(program) => &program.resources,
            Self::Stored(stored) => &stored.head.resources,
        }
    }

    /// The uniforms' first values.
    #[inline]
    pub fn uniforms(&self) -> &UniformValues {
        match self {
            Self::Whole(program) => &program.uniforms,
            Self::Stored(stored) => &stored.head.uniforms,
        }
    }

    pub fn inactive_locations(&self) -> &[Range<u32>] {
        match self {
            Self::Whole(program) => &program.inactive_locations,
            Self::Stored(stored) => &stored.head.inactive_locations,
        }
    }

    pub fn is_separable(&self) -> bool {
        match self {
            Self::Whole(program) => program.separable,
            Self::Stored(stored) => stored.head.separable,
        }
    }

    /// The layout of a stage, if the program has the stage.
    #[inline]
    pub fn layout(&self, stage: Stage) -> Option<&StageLayout> {
        match self {
            Self::Whole(program) => program.stage(stage).map(|linked| &linked.shader.layout),
            Self::Stored(stored) => stored.head.layouts.iter().find(|(own, _)| *own == stage).map(|(_, layout)| layout),
        }
    }

    pub fn stages(&self) -> Stages {
        let mut stages = Stages::default();
        for &stage in Stage::ALL.iter().filter(|&&stage| self.layout(stage).is_some()) {
            stages |= stage.into();
        }
        stages
    }
}
