//! The order in which programs are checked after a change.
//!
//! First comes the program in view of the file that changed. Once the editor is quiet, the other open files follow, and
//! then every other program that reads one of them. A change starts a new round, and the rest of the old one never runs.

use std::collections::{HashSet, VecDeque};

use super::board::Board;
use super::checked::{Candidate, ProgramId};
use super::documents::FileId;
use super::project::Project;

enum Step {
    View(FileId),
    FindOthers(FileId),
    Other(Candidate),
    Finish,
}

#[derive(Default)]
pub struct Rounds {
    steps: VecDeque<Step>,
    taken: usize,
    found: HashSet<ProgramId>,
    /// The programs that read an open file.
    relevant: HashSet<ProgramId>,
    /// The programs whose diagnostics on the board are those of the files as they are.
    current: HashSet<ProgramId>,
}

impl Rounds {
    pub fn restart(&mut self, project: &Project) {
        let open = || project.documents.latest_first().cloned();
        self.steps = open().map(Step::View).chain(open().map(Step::FindOthers)).chain([Step::Finish]).collect();
        self.taken = 0;
        self.found.clear();
        self.relevant.clear();
        self.current.retain(|program| project.is_untouched(program));
    }

    pub fn is_finished(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether the next step is the first that can wait.
    pub fn waits_for_quiet(&self) -> bool {
        self.taken == 1
    }

    pub fn take_step(&mut self, project: &mut Project, board: &mut Board) {
        self.taken += 1;
        match self.steps.pop_front() {
            Some(Step::View(file)) => {
                let view = project.view(&file);
                board.set_view(&file, &view, project.preferences.dims_skipped, &project.documents);
                if let Some(checked) = view.checked.as_ref().filter(|_| view.problem.is_none()) {
                    self.current.insert(checked.candidate.id.clone());
                }
            }
            Some(Step::FindOthers(file)) => {
                // The file's view has told of any error.
                for candidate in project.candidates(&file).iter().flat_map(|all| all.iter().rev()) {
                    if candidate.program.is_enabled() && self.found.insert(candidate.id.clone()) {
                        self.steps.push_front(Step::Other(candidate.clone()));
                    }
                }
            }
            Some(Step::Other(candidate)) => self.check_other(&candidate, project, board),
            Some(Step::Finish) => board.keep_only(&self.relevant, &project.documents),
            None => {}
        }
    }

    fn check_other(&mut self, candidate: &Candidate, project: &mut Project, board: &mut Board) {
        let reads = project.reads(candidate);
        if !project.documents.latest_first().any(|file| reads.contains(file)) {
            return;
        }
        self.relevant.insert(candidate.id.clone());
        if self.current.insert(candidate.id.clone()) || !board.has(&candidate.id) {
            let found = candidate.program.build().map(|build| candidate.diagnostics(&build));
            board.set_program(candidate, found.as_deref(), &project.documents);
        }
    }
}
