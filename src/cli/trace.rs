//! Follows one program through the pipeline, for `--print-after` and `--time-passes`.
//!
//! The library tells an observer when a step has ended. A step's time is therefore the time since the step before it
//! ended, and a pass that runs other passes is charged only for what it does after the last of them.

use std::cmp::Reverse;
use std::fmt::Write as _;
use std::io::Write as _;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use glslink::nir::{Observer, Shader};
use indexmap::IndexMap;

use super::steps;

/// The time of each step, summed over all the programs of a run.
#[derive(Clone, Default)]
pub struct Timings(Arc<Mutex<IndexMap<String, Timing>>>);

#[derive(Default)]
struct Timing {
    time: Duration,
    runs: usize,
}

impl Timings {
    fn add(&self, step: &str, time: Duration) {
        let mut steps = lock(&self.0);
        let timing = steps.entry(step.into()).or_default();
        timing.time += time;
        timing.runs += 1;
    }

    /// Prints a table to standard error, with the slowest step first.
    pub fn print(&self) -> std::io::Result<()> {
        let mut steps = lock(&self.0);
        steps.sort_by_key(|_, timing| Reverse(timing.time));
        let total: Duration = steps.values().map(|timing| timing.time).sum();
        let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;

        let mut out = std::io::stderr().lock();
        writeln!(out, "{:>10} {:>6} {:>7}  step", "ms", "%", "runs")?;
        for (step, Timing { time, runs }) in steps.iter() {
            let percent = if total.is_zero() { 0.0 } else { 100.0 * time.div_duration_f64(total) };
            writeln!(out, "{:10.3} {percent:6.1} {runs:7}  {step}", milliseconds(*time))?;
        }
        writeln!(out, "{:10.3} {:6} {:7}  total", milliseconds(total), "", "")
    }
}

/// What is recorded of one program. Where neither option is given it holds nothing, and reads no clock.
pub struct Trace(Option<Arc<Mutex<Recorder>>>);

struct Recorder {
    print_after: Option<String>,
    printed: String,
    timings: Option<Timings>,
    step_start: Instant,
}

impl Trace {
    /// Starts the first step.
    pub fn start(print_after: Option<&str>, timings: Option<&Timings>) -> Self {
        if print_after.is_none() && timings.is_none() {
            return Self(None);
        }
        let recorder = Recorder {
            print_after: print_after.map(String::from),
            printed: String::new(),
            timings: timings.cloned(),
            step_start: Instant::now(),
        };
        Self(Some(Arc::new(Mutex::new(recorder))))
    }

    /// What the library reports its steps to.
    pub fn observer(&self) -> Option<Observer> {
        let recorder = Arc::clone(self.0.as_ref()?);
        Some(Observer::new(move |step, shader| lock(&recorder).end_step(step, Some(shader))))
    }

    /// Ends a step that the library does not report.
    pub fn end_step(&self, step: &str) {
        if let Some(recorder) = &self.0 {
            lock(recorder).end_step(step, None);
        }
    }

    /// The IR that `--print-after` asks for, or else a comment that says why there is none.
    pub fn into_printed(self) -> Option<String> {
        let mut recorder = lock(self.0.as_ref()?);
        let pass = recorder.print_after.take()?;
        if recorder.printed.is_empty() {
            return Some(format!("// {}\n", steps::why_not_shown(&pass)));
        }
        Some(std::mem::take(&mut recorder.printed))
    }
}

impl Recorder {
    fn end_step(&mut self, step: &str, shader: Option<&Shader>) {
        if let Some(timings) = &self.timings {
            timings.add(step, self.step_start.elapsed());
        }
        if let Some(shader) = shader
            && self.print_after.as_deref() == Some(step)
        {
            _ = writeln!(self.printed, "// after {step}\n{shader}");
        }
        // Last, so that recording counts for no step.
        self.step_start = Instant::now();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
