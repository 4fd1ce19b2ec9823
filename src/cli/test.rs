//! `glslink test`: chooses the cases, runs them on workers, and reports.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use indicatif::ProgressBar;
use serde_json::json;

use super::arguments::{Shard, Test, TestFormat};
use super::batch;
use super::exit::Exit;
use super::input::is_shader_test;
use super::output::printable;
use crate::conformance::runner::{Runner, stage_of};
use crate::conformance::workers::{self, Pool};
use crate::conformance::{Outcome, Verdict};

/// One case's result, and how it compares with the baseline.
struct Record {
    name: String,
    outcome: Outcome,
    known_failure: bool,
}

impl Record {
    fn fails_the_run(&self) -> bool {
        self.outcome.result == if self.known_failure { Verdict::Pass } else { Verdict::Fail }
    }

    fn reason(&self) -> &str {
        let passed = if self.known_failure { "it passes, so take it out of the baseline" } else { "" };
        self.outcome.reason.as_deref().unwrap_or(passed)
    }

    fn render(&self, format: TestFormat) -> String {
        let Self { name, outcome, known_failure } = self;
        let reason = printable(self.reason());
        match format {
            TestFormat::Json => {
                let mut line = json!({"program": name, "result": outcome.result, "reason": outcome.reason});
                if *known_failure {
                    line["known_failure"] = true.into();
                }
                format!("{line}\n")
            }
            TestFormat::Piglit => {
                let why = if reason.is_empty() { String::new() } else { format!("{}: {reason}\n", printable(name)) };
                format!("{why}PIGLIT: {{\"result\": {} }}\n", json!(outcome.result))
            }
            TestFormat::Text if outcome.result == Verdict::Skip => format!("skip {}: {reason}\n", printable(name)),
            TestFormat::Text if self.fails_the_run() => format!("FAIL {}: {reason}\n", printable(name)),
            TestFormat::Text => String::new(),
        }
    }
}

pub fn run(test: &Test) -> Result<Exit> {
    if test.worker {
        let runner = Runner::new(test.device.clone(), test.save_failures.clone());
        workers::serve(runner.with_form(test.forms.union()).with_spirv(test.spirv.options()))?;
        return Ok(Exit::Success);
    }
    let mut cases = gather(&test.paths)?;
    cases.retain(|case| test.shard.is_none_or(|Shard { part, parts }| hash(case) % parts == part - 1));
    let known = match &test.baseline {
        Some(path) => read_baseline(path)?,
        None => HashSet::new(),
    };
    if let Some(folder) = &test.save_failures {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    }
    let workers = batch::threads(test.jobs);
    let pool = Pool { command: &|| worker_command(test), workers, timeout: Duration::from_secs(test.timeout) };
    // The bar draws itself only on a terminal.
    let progress = ProgressBar::new(cases.len() as u64);
    let mut records = Vec::new();
    pool.run(&cases, |path, outcome| {
        let record =
            Record { known_failure: known.contains(&portable(path)), name: path.display().to_string(), outcome };
        let text = record.render(test.format);
        records.push(record);
        progress.inc(1);
        if text.is_empty() { Ok(()) } else { progress.suspend(|| std::io::stdout().write_all(text.as_bytes())) }
    })?;
    progress.finish_and_clear();
    if test.format == TestFormat::Text {
        writeln!(std::io::stdout(), "{}", summary(&records))?;
    }
    if let Some(path) = &test.junit {
        std::fs::write(path, junit(&records)).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(if records.iter().any(Record::fails_the_run) { Exit::Failure } else { Exit::Success })
}

fn worker_command(test: &Test) -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["test", "--worker"]).args(test.device.as_ref().map(|device| format!("--device={device}")));
    if let Some(folder) = &test.save_failures {
        command.arg("--save-failures").arg(Path::new(".").join(folder));
    }
    for form in test.forms.names.iter().filter_map(ValueEnum::to_possible_value) {
        command.args(["--form", form.get_name()]);
    }
    for (flag, value) in
        [("--layout", test.spirv.layout.to_possible_value()), ("--vulkan", test.spirv.vulkan.to_possible_value())]
    {
        command.args(value.iter().flat_map(|value| [flag, value.get_name()]));
    }
    // For lavapipe. The workers already fill the cores, and optimising a pipeline takes longer than its few pixels.
    let defaults = [("LP_NUM_THREADS", "0"), ("GALLIVM_PERF", "nopt")];
    command.envs(defaults.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()));
    Ok(command)
}

fn gather(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_case = |path: &Path| stage_of(path).is_some() || is_shader_test(path);
    let mut cases = Vec::new();
    for path in paths {
        let before = cases.len();
        if path.metadata().with_context(|| format!("cannot read {}", path.display()))?.is_dir() {
            let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
            cases
                .extend(entries.into_iter().map(walkdir::DirEntry::into_path).filter(|it| is_case(it) && it.is_file()));
            ensure!(cases.len() > before, "{} holds no .shader_test and no stage file", path.display());
        } else if is_case(path) {
            cases.push(path.clone());
        } else {
            bail!("{} is neither a .shader_test nor a stage file, such as a .vert", path.display());
        }
    }
    Ok(cases)
}

/// A case's name as every system spells it.
fn portable(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/").trim_start_matches("./").into()
}

fn hash(path: &Path) -> u64 {
    u64::from_le_bytes(blake3::hash(portable(path).as_bytes()).as_bytes().as_chunks().0[0])
}

/// One name a line. deqp-runner's `,Fail` and the like may follow it.
fn read_baseline(path: &Path) -> Result<HashSet<String>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let name = |line: &str| {
        let name = [",Fail", ",Crash", ",Timeout"].iter().find_map(|status| line.strip_suffix(status));
        portable(name.unwrap_or(line).as_ref())
    };
    let text = String::from_utf8_lossy(&bytes);
    Ok(text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with('#'))
        .map(name)
        .collect())
}

fn summary(records: &[Record]) -> String {
    let count = |verdict| records.iter().filter(|it| it.outcome.result == verdict).count();
    let known = records.iter().filter(|it| it.known_failure && it.outcome.result == Verdict::Fail).count();
    let known = if known == 0 { String::new() } else { format!(" ({known} known)") };
    format!("{} passed, {} failed{known}, {} skipped", count(Verdict::Pass), count(Verdict::Fail), count(Verdict::Skip))
}

/// A known failure counts as skipped, so that the report fails exactly when the run does.
fn junit(records: &[Record]) -> String {
    let escape = |text: &str| {
        let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
    };
    let element = |record: &Record| match record.outcome.result {
        _ if record.fails_the_run() => Some("failure"),
        Verdict::Pass => None,
        _ => Some("skipped"),
    };
    let [failures, skipped] =
        ["failure", "skipped"].map(|name| records.iter().filter(|it| element(it) == Some(name)).count());
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    _ = writeln!(
        xml,
        r#"<testsuite name="glslink" tests="{}" failures="{failures}" skipped="{skipped}">"#,
        records.len()
    );
    for record in records {
        let inside = element(record).map(|name| format!(r#"<{name} message="{}"/>"#, escape(record.reason())));
        _ = writeln!(
            xml,
            r#"  <testcase classname="glslink" name="{}">{}</testcase>"#,
            escape(&record.name),
            inside.unwrap_or_default()
        );
    }
    xml + "</testsuite>\n"
}
