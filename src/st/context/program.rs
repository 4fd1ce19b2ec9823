//! A program object: the part that a share group holds, and the part that each context adds.

use std::sync::{Arc, OnceLock};

use super::Executable;
use super::executable::Published;
use super::link::Link;
use crate::linker::{FeedbackMode, LinkOptions};

/// A program object, as one context sees it. A query of what linking found waits for it.
#[derive(Debug, Default)]
pub struct Program {
    pub(super) state: ProgramState,
    /// What the last link made. It is set when it is first needed.
    latest: OnceLock<Option<Executable>>,
    /// The last successful link's before that. If the last one fails, this serves the draws of a program in use.
    earlier: Option<Executable>,
}

/// What all contexts of a share group agree on.
#[derive(Clone, Debug, Default)]
pub(super) struct ProgramState {
    pub shaders: Vec<u32>,
    pub options: LinkOptions,
    pub link: Option<Link>,
    /// The values that a context has flushed since that link.
    pub values: Option<Arc<Published>>,
    /// The log of the last validation since that link, which is empty if it succeeded.
    pub validation: Option<String>,
    pub retrievable: RetrievableHint,
    pub delete_pending: bool,
    pub label: Vec<u8>,
}

/// The hint takes effect with a successful link.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RetrievableHint {
    pub before_last_link: bool,
    pub at_last_link: bool,
    pub for_next_link: bool,
}

impl Program {
    /// `glGetAttachedShaders`
    pub fn attached_shaders(&self) -> &[u32] {
        &self.state.shaders
    }

    /// The state that the next link will read.
    pub fn options(&self) -> &LinkOptions {
        &self.state.options
    }

    /// What the last link made, if it succeeded.
    #[inline]
    pub fn executable(&self) -> Option<&Executable> {
        let instantiate = || {
            let mut executable = Executable::new(self.state.link.as_ref()?.wait().code.clone()?);
            if let Some(values) = &self.state.values {
                executable.adopt(values);
            }
            Some(executable)
        };
        self.latest.get_or_init(instantiate).as_ref()
    }

    /// What draws run while the program is in use: the last successful link's, even if a later one failed.
    #[inline]
    pub fn executable_in_use(&self) -> Option<&Executable> {
        self.executable().or(self.earlier.as_ref())
    }

    /// `GL_LINK_STATUS`
    pub fn is_linked(&self) -> bool {
        self.state.link.as_ref().is_some_and(|link| link.wait().code.is_some())
    }

    /// `GL_COMPLETION_STATUS_KHR`: whether no query would wait.
    pub fn is_complete(&self) -> bool {
        self.state.link.as_ref().is_none_or(|link| link.is_complete())
    }

    /// `GL_VALIDATE_STATUS`
    pub fn is_validated(&self) -> bool {
        self.state.validation.as_ref().is_some_and(String::is_empty)
    }

    /// `GL_PROGRAM_BINARY_RETRIEVABLE_HINT`, as of the last successful link. A binary can be retrieved whatever the hint.
    pub fn is_retrievable(&self) -> bool {
        let RetrievableHint { before_last_link, at_last_link, .. } = self.state.retrievable;
        // Only a link that changes the hint is waited for.
        if at_last_link != before_last_link && self.is_linked() { at_last_link } else { before_last_link }
    }

    /// `GL_TRANSFORM_FEEDBACK_BUFFER_MODE`: the one that the program was linked with, or else the next link's.
    pub fn feedback_mode(&self) -> FeedbackMode {
        self.executable().map_or(self.options(), |executable| &executable.code.recipe.options).feedback_mode
    }

    /// `GL_DELETE_STATUS`
    pub fn is_delete_pending(&self) -> bool {
        self.state.delete_pending
    }

    /// `glGetProgramInfoLog`: what the last link or validation said.
    pub fn info_log(&self) -> &str {
        let of_link = || self.state.link.as_ref().map_or("", |link| &link.wait().log);
        self.state.validation.as_deref().unwrap_or_else(of_link)
    }

    #[inline]
    pub(super) fn executable_mut(&mut self) -> Option<&mut Executable> {
        if self.latest.get().is_none() {
            self.settle();
        }
        self.settled_executable_mut()
    }

    /// The same without waiting: none if nothing has needed the last link yet.
    #[inline]
    pub(super) fn settled_executable_mut(&mut self) -> Option<&mut Executable> {
        self.latest.get_mut()?.as_mut()
    }

    #[inline]
    pub(super) fn executable_in_use_mut(&mut self) -> Option<&mut Executable> {
        self.settle();
        self.latest.get_mut()?.as_mut().or(self.earlier.as_mut())
    }

    /// Waits for the last link, and frees the executable that it replaces.
    pub(super) fn settle(&mut self) {
        if self.executable().is_some() && self.earlier.is_some() {
            self.earlier = None;
        }
    }

    /// Takes over the group's state. It never waits.
    pub(super) fn update(&mut self, state: &ProgramState) {
        if self.state.link.as_ref().map(Arc::as_ptr) != state.link.as_ref().map(Arc::as_ptr) {
            if let Some(replaced) = self.latest.take().flatten() {
                self.earlier = Some(replaced);
            }
        } else if let (Some(Some(executable)), Some(values)) = (self.latest.get_mut(), &state.values) {
            executable.adopt(values);
        }
        self.state.clone_from(state);
    }
}
