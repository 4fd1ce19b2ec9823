//! Work that may run in the background, and the threads that run it.
//!
//! Whoever first needs a [`Task`]'s result does the work, be it a worker or the application's thread, and everyone else
//! waits for that. So a query never waits behind other tasks in the queue, and no thread at all is needed.

use std::collections::VecDeque;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::lock;

/// A result that is worked out once.
#[derive(Debug)]
pub(super) struct Task<T> {
    result: LazyLock<T, Box<dyn FnOnce() -> T + Send>>,
    has_panicked: AtomicBool,
}

impl<T> Task<T> {
    pub fn new(work: impl FnOnce() -> T + Send + 'static) -> Arc<Self> {
        Arc::new(Self { result: LazyLock::new(Box::new(work)), has_panicked: AtomicBool::new(false) })
    }

    pub fn wait(&self) -> &T {
        &self.result
    }

    /// Whether [`Task::wait`] would end at once.
    pub fn is_complete(&self) -> bool {
        LazyLock::get(&self.result).is_some() || self.has_panicked.load(Ordering::Relaxed)
    }
}

trait Job: Send + Sync {
    fn run(&self);
}

impl<T: Send + Sync> Job for Task<T> {
    /// A panic must not end the worker. Whoever waits for the result meets it again.
    fn run(&self) {
        if catch_unwind(AssertUnwindSafe(|| _ = self.wait())).is_err() {
            self.has_panicked.store(true, Ordering::Relaxed);
        }
    }
}

/// Threads that start as work arrives. Dropping the pool finishes the work and joins them, so that the library can then
/// be unloaded.
#[derive(Default)]
pub(super) struct Pool(Arc<Queue>);

#[derive(Default)]
struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Arc<dyn Job>>,
    workers: Vec<JoinHandle<()>>,
    running: usize,
    /// How many jobs may run at once.
    limit: usize,
    cores: Option<usize>,
    is_closing: bool,
}

impl Pool {
    /// Runs a task on one of at most `threads` workers. Without any, it runs here and now.
    pub fn run<T: Send + Sync + 'static>(&self, task: &Arc<Task<T>>, threads: u32) {
        if threads == 0 || !self.enqueue(task.clone(), threads as usize) {
            task.wait();
        }
    }

    /// Returns false if the system starts no thread.
    fn enqueue(&self, job: Arc<dyn Job>, threads: usize) -> bool {
        let mut state = lock(&self.0.state);
        let cores = *state.cores.get_or_insert_with(|| std::thread::available_parallelism().map_or(1, NonZero::get));
        state.limit = threads.min(cores);
        let wanted = state.limit.min(state.running + state.jobs.len() + 1);
        if state.workers.len() < wanted {
            let queue = self.0.clone();
            let worker = std::thread::Builder::new().name("glslink".into()).spawn(move || queue.work());
            state.workers.extend(worker.ok());
        }
        if state.workers.is_empty() {
            return false;
        }
        state.jobs.push_back(job);
        drop(state);
        self.0.changed.notify_one();
        true
    }
}

impl Queue {
    fn work(&self) {
        let mut state = lock(&self.state);
        loop {
            if state.running < state.limit
                && let Some(job) = state.jobs.pop_front()
            {
                state.running += 1;
                drop(state);
                job.run();
                drop(job);
                state = lock(&self.state);
                state.running -= 1;
            } else if state.is_closing {
                return;
            } else {
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut state = lock(&self.0.state);
        state.is_closing = true;
        let workers = std::mem::take(&mut state.workers);
        drop(state);
        self.0.changed.notify_all();
        for worker in workers {
            _ = worker.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_result_does_not_wait_behind_other_work() {
        let pool = Pool::default();
        let (release, released) = mpsc::channel();
        let blocked = Task::new(move || released.recv().is_ok());
        let queued = Task::new(|| 7);
        pool.run(&blocked, 1);
        pool.run(&queued, 1);
        assert!(!blocked.is_complete() && !queued.is_complete());
        assert_eq!(*queued.wait(), 7);
        release.send(()).unwrap();
        drop(pool);
        assert!(blocked.is_complete());
    }

    #[test]
    fn a_panic_completes_its_task_and_spares_the_worker() {
        let pool = Pool::default();
        let faulty = Task::<()>::new(|| panic!("on purpose"));
        let next = Task::new(|| ());
        pool.run(&faulty, 1);
        pool.run(&next, 1);
        drop(pool);
        assert!(faulty.is_complete() && next.is_complete());
    }
}
