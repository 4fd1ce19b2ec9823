//! Share groups: the objects that several contexts have in common, and how a change reaches each of them.
//!
//! The group holds the one true [`Objects`] behind a lock. Each context holds a [`View`], its own copy of them, in which
//! sources and code are shared by reference. Queries, uniform uploads and draws touch only the view, so they take no
//! lock, and no other thread can free what a driver is reading.
//!
//! ```text
//! context A                    group                           context B
//! link_program(7) ──────────▶  program 7 changes, and is
//!                              stale for every member ──────▶  synchronize() copies program 7
//! set_uniform(7, …)            (stays in A's view)
//! flush() ──────────────────▶  program 7 has new values ────▶  synchronize() takes the words that changed
//! ```
//!
//! OpenGL promises no more: a change is certain to show in another context only after a flush or a fence.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::named_strings::NamedStrings;
use super::pool::Pool;
use super::program::ProgramState;
use super::{Context, GlError, GlResult, Program, ShaderObject, lock};

/// The shaders, programs and named strings that some contexts share. A clone is the same group.
#[derive(Clone, Default)]
pub struct ShareGroup(Arc<Group>);

#[derive(Default)]
struct Group {
    objects: Mutex<Objects>,
    pool: Pool,
}

impl fmt::Debug for ShareGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShareGroup").finish_non_exhaustive()
    }
}

impl ShareGroup {
    pub(super) fn objects(&self) -> MutexGuard<'_, Objects> {
        lock(&self.0.objects)
    }

    pub(super) fn pool(&self) -> &Pool {
        &self.0.pool
    }
}

#[derive(Default)]
pub(super) struct Objects {
    /// Shaders and programs share one series of names.
    last_name: u32,
    shaders: FxHashMap<u32, ShaderObject>,
    programs: FxHashMap<u32, SharedProgram>,
    pub named_strings: Arc<NamedStrings>,
    members: Vec<Member>,
}

#[derive(Default)]
struct SharedProgram {
    state: ProgramState,
    /// How often it is current, in a pipeline or capturing, in all contexts.
    uses: u32,
    /// How many transform feedback objects are active with it.
    captures: u32,
}

/// What the group knows of one context's view.
struct Member {
    /// The objects that have changed since the view last copied them.
    stale: FxHashSet<u32>,
    /// The last name that had been given out then.
    last_known: u32,
    /// Whether anything is stale. The view reads it without the lock.
    has_news: Arc<AtomicBool>,
}

impl Member {
    fn is(&self, view: &View) -> bool {
        Arc::ptr_eq(&self.has_news, &view.has_news)
    }

    fn mark(&mut self, name: u32) {
        self.stale.insert(name);
        self.has_news.fetch_or(true, Ordering::Relaxed);
    }
}

/// The error for a name that is not of the kind of object that was wanted.
pub(super) fn wrong_name(is_other_kind: bool) -> GlError {
    if is_other_kind { GlError::InvalidOperation } else { GlError::InvalidValue }
}

impl Objects {
    pub fn fresh_name(&mut self) -> u32 {
        self.last_name += 1;
        self.last_name
    }

    pub fn add_shader(&mut self, shader: ShaderObject) -> u32 {
        let name = self.fresh_name();
        self.shaders.insert(name, shader);
        self.mark(name);
        name
    }

    pub fn add_program(&mut self, state: ProgramState) -> u32 {
        let name = self.fresh_name();
        self.programs.insert(name, SharedProgram { state, ..SharedProgram::default() });
        self.mark(name);
        name
    }

    pub fn shader(&self, name: u32) -> GlResult<&ShaderObject> {
        self.shaders.get(&name).ok_or_else(|| wrong_name(self.programs.contains_key(&name)))
    }

    pub fn shader_mut(&mut self, name: u32) -> GlResult<&mut ShaderObject> {
        self.shader(name)?;
        self.mark(name);
        self.shaders.get_mut(&name).ok_or(GlError::InvalidValue)
    }

    pub fn program(&self, name: u32) -> GlResult<&ProgramState> {
        self.programs.get(&name).map(|it| &it.state).ok_or_else(|| wrong_name(self.shaders.contains_key(&name)))
    }

    pub fn program_mut(&mut self, name: u32) -> GlResult<&mut ProgramState> {
        self.program(name)?;
        self.mark(name);
        self.programs.get_mut(&name).map(|it| &mut it.state).ok_or(GlError::InvalidValue)
    }

    fn mark(&mut self, name: u32) {
        for member in &mut self.members {
            member.mark(name);
        }
    }

    /// A view that never saw the object need not hear of it, so an idle context collects no names of dead ones.
    fn mark_removed(&mut self, name: u32) {
        for member in &mut self.members {
            if name <= member.last_known {
                member.mark(name);
            } else {
                member.stale.remove(&name);
            }
        }
    }

    /// Counts the uses when some places, which held the programs `from`, get one program or none and then hold `to`.
    /// It fails if another context has just deleted that program.
    pub fn move_uses(&mut self, from: &[u32], to: &[u32]) -> GlResult {
        for (_, name) in from.iter().zip(to).filter(|&(old, &new)| new != *old && new != 0) {
            self.programs.get_mut(name).ok_or(GlError::InvalidValue)?.uses += 1;
        }
        for (&name, _) in from.iter().zip(to).filter(|(old, new)| old != new) {
            self.release(name);
        }
        Ok(())
    }

    /// Ends one use of a program.
    pub fn release(&mut self, name: u32) {
        let Some(program) = self.programs.get_mut(&name) else { return };
        program.uses -= 1;
        if program.state.delete_pending {
            self.collect_program(name);
        }
    }

    pub fn begin_capture(&mut self, name: u32) -> GlResult {
        let program = self.programs.get_mut(&name).ok_or(GlError::InvalidOperation)?;
        program.uses += 1;
        program.captures += 1;
        Ok(())
    }

    pub fn end_capture(&mut self, name: u32) {
        self.programs.entry(name).and_modify(|program| program.captures -= 1);
        self.release(name);
    }

    pub fn is_capturing(&self, name: u32) -> bool {
        self.programs.get(&name).is_some_and(|program| program.captures > 0)
    }

    /// Removes a program that is deleted and no longer used.
    pub fn collect_program(&mut self, name: u32) {
        if self.programs.get(&name).is_some_and(|program| program.state.delete_pending && program.uses == 0) {
            for shader in self.programs.remove(&name).into_iter().flat_map(|program| program.state.shaders) {
                self.shaders.entry(shader).and_modify(|shader| shader.attachments -= 1);
                self.collect_shader(shader);
            }
            self.mark_removed(name);
        }
    }

    /// Removes a shader that is deleted and no longer attached.
    pub fn collect_shader(&mut self, name: u32) {
        if self.shaders.get(&name).is_some_and(|shader| shader.is_delete_pending() && shader.attachments == 0) {
            self.shaders.remove(&name);
            self.mark_removed(name);
        }
    }

    /// Adds a member, and returns its view.
    pub fn join(&mut self) -> View {
        let mut view = View::default();
        let stale = self.shaders.keys().chain(self.programs.keys()).copied().collect();
        self.members.push(Member { stale, last_known: 0, has_news: view.has_news.clone() });
        self.refresh(&mut view);
        view
    }

    pub fn leave(&mut self, view: &View) {
        self.members.retain(|member| !member.is(view));
    }

    /// Copies into a view what is stale in it.
    fn refresh(&mut self, view: &mut View) {
        let Some(member) = self.members.iter_mut().find(|member| member.is(view)) else { return };
        member.has_news.fetch_and(false, Ordering::Relaxed);
        member.last_known = self.last_name;
        for name in std::mem::take(&mut member.stale) {
            if let Some(shader) = self.shaders.get(&name) {
                view.shaders.insert(name, shader.duplicate());
            } else if let Some(program) = self.programs.get(&name) {
                view.programs.entry(name).or_default().update(&program.state);
            } else {
                view.shaders.remove(&name);
                view.programs.swap_remove(&name);
                view.unpublished.remove(&name);
            }
        }
        view.revision += 1;
    }

    /// Takes the uniform values and bindings that were set in a fresh view.
    fn publish(&mut self, view: &mut View) {
        for name in std::mem::take(&mut view.unpublished) {
            let Some(own) = view.programs.get_mut(&name).and_then(Program::settled_executable_mut) else { continue };
            let Some((shared, values)) = self.programs.get_mut(&name).zip(own.publish()) else { continue };
            shared.state.values = Some(values);
            for member in self.members.iter_mut().filter(|member| !member.is(view)) {
                member.mark(name);
            }
        }
    }
}

/// One context's copy of its group's objects.
#[derive(Debug, Default)]
pub(super) struct View {
    pub shaders: FxHashMap<u32, ShaderObject>,
    pub programs: IndexMap<u32, Program, FxBuildHasher>,
    /// Where the program of the last upload was, which spares most uploads the hashing.
    pub last_uploaded: usize,
    /// The programs whose values have changed here since the last flush.
    pub unpublished: FxHashSet<u32>,
    /// Counts the changes that could make a valid draw invalid, other than binding a program or a pipeline.
    pub revision: u64,
    has_news: Arc<AtomicBool>,
}

impl View {
    #[inline]
    fn has_news(&self) -> bool {
        self.has_news.load(Ordering::Relaxed)
    }
}

impl Context {
    /// The group that this context is in.
    pub fn share_group(&self) -> &ShareGroup {
        &self.group
    }

    /// Takes in what the group's other contexts have changed. If they have changed nothing, it costs one load.
    ///
    /// Call it before each entry point, as the C interface does. Queries take `&self`, and so cannot do it themselves.
    #[inline]
    pub fn synchronize(&mut self) {
        if self.view.has_news() {
            self.refresh();
        }
    }

    #[cold]
    fn refresh(&mut self) {
        self.group.objects().refresh(&mut self.view);
    }

    /// Offers the uniform values and block bindings that were set here to the group's other contexts. Call it at
    /// `glFlush`, `glFinish` and `glFenceSync`, and when the context stops being current.
    pub fn flush(&mut self) {
        if !self.view.unpublished.is_empty() {
            let mut objects = self.group.objects();
            objects.refresh(&mut self.view);
            objects.publish(&mut self.view);
        }
    }

    /// Changes the group's objects. Nothing in `change` may wait for a compile or a link.
    pub(super) fn change<T>(&mut self, change: impl FnOnce(&mut Objects) -> T) -> T {
        let mut objects = self.group.objects();
        let result = change(&mut objects);
        if self.view.has_news() {
            objects.refresh(&mut self.view);
        }
        result
    }
}
