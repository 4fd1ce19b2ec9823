//! The programs around the open files, and the one that each file is viewed through.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use glslink::Stage;
use glslink::tree::{Error, Workspace};

use super::checked::{Candidate, Checked, ProgramId};
use super::documents::{Documents, FileId};
use super::preferences::Preferences;

/// How an open file is seen.
pub struct View {
    /// `None` if the file is no shader, or cannot be read at all.
    pub checked: Option<Rc<Checked>>,
    /// Why no program checks it. It is then analysed alone, and what that finds is not shown.
    pub problem: Option<Problem>,
}

pub enum Problem {
    Tree(Error),
    /// Only other settings of the options include it.
    Inactive,
    Unread,
}

/// What holds until the next change of any file.
struct Snapshot {
    workspace: Workspace,
    candidates: HashMap<FileId, Result<Rc<[Candidate]>, Error>>,
    views: HashMap<FileId, Rc<View>>,
}

pub struct Project {
    pub documents: Documents,
    pub preferences: Preferences,
    snapshot: Option<Snapshot>,
    /// The files that each program reads in any setting, or looks for. An edit of another file cannot change them.
    reads: HashMap<ProgramId, Rc<HashSet<FileId>>>,
    /// The program that each file was last viewed through, or that the user chose.
    chosen: HashMap<FileId, ProgramId>,
}

impl Project {
    pub fn new(preferences: Preferences) -> Self {
        let documents = Documents::default();
        Self { documents, preferences, snapshot: None, reads: HashMap::new(), chosen: HashMap::new() }
    }

    pub fn note_edit(&mut self, file: &FileId) {
        self.snapshot = None;
        self.reads.retain(|_, reads| !reads.contains(file));
    }

    pub fn forget_files(&mut self) {
        self.snapshot = None;
        self.reads.clear();
        self.documents.forget_links();
    }

    pub fn choose_program(&mut self, file: FileId, program: ProgramId) {
        self.chosen.insert(file, program);
    }

    /// Whether it is known that no edit has touched a program since its reads were last asked for.
    pub fn is_untouched(&self, program: &ProgramId) -> bool {
        self.reads.contains_key(program)
    }

    fn snapshot(&mut self) -> &mut Snapshot {
        self.snapshot.get_or_insert_with(|| Snapshot {
            workspace: Workspace::new(self.documents.overlay(), self.preferences.settings.clone()),
            candidates: HashMap::new(),
            views: HashMap::new(),
        })
    }

    /// The programs that may read an open file.
    pub fn candidates(&mut self, file: &FileId) -> Result<Rc<[Candidate]>, Error> {
        let Some(path) = self.documents.get(file).map(|document| document.path.clone()) else { return Ok([].into()) };
        let Snapshot { workspace, candidates, .. } = self.snapshot();
        let find = || workspace.around(&path).map(|programs| Candidate::all(programs).into());
        candidates.entry(file.clone()).or_insert_with(find).clone()
    }

    pub fn reads(&mut self, candidate: &Candidate) -> Rc<HashSet<FileId>> {
        let explore = || Rc::new(candidate.program.reads().iter().map(|path| FileId::of(path)).collect());
        self.reads.entry(candidate.id.clone()).or_insert_with(explore).clone()
    }

    pub fn view(&mut self, file: &FileId) -> Rc<View> {
        if let Some(view) = self.snapshot().views.get(file) {
            return view.clone();
        }
        let view = Rc::new(match self.find_view(file) {
            Ok(checked) => View { checked, problem: None },
            Err(problem) => View { checked: self.alone(file).map(Rc::new), problem: Some(problem) },
        });
        self.snapshot().views.insert(file.clone(), view.clone());
        view
    }

    /// A program with its analyses. Only those in view are kept, since they are large.
    pub fn check(&mut self, candidate: &Candidate) -> Result<Rc<Checked>, Error> {
        let views = self.snapshot().views.values().filter(|view| view.problem.is_none());
        let known = views.filter_map(|view| view.checked.as_ref()).find(|it| it.candidate.id == candidate.id);
        known.cloned().map_or_else(|| Checked::new(candidate).map(Rc::new), Ok)
    }

    fn find_view(&mut self, file: &FileId) -> Result<Option<Rc<Checked>>, Problem> {
        let candidates = self.candidates(file).map_err(Problem::Tree)?;
        let Some(path) = self.documents.get(file).filter(|_| !file.is_description()).map(|it| it.path.clone()) else {
            return Ok(None);
        };
        let mut problem = Problem::Unread;
        for candidate in self.likeliest_first(&candidates, file, &path) {
            let is_likely = self.chosen.get(file) == Some(&candidate.id) || candidate.id.files.contains(&path);
            if !is_likely && !self.reads(candidate).contains(file) {
                continue;
            }
            let checked = self.check(candidate).map_err(Problem::Tree)?;
            if checked.readers(file).next().is_some() {
                self.chosen.insert(file.clone(), candidate.id.clone());
                return Ok(Some(checked));
            }
            problem = Problem::Inactive;
        }
        if matches!(problem, Problem::Unread)
            && let Some(candidate) = self.improvise(&path).map_err(Problem::Tree)?
        {
            return self.check(&candidate).map(Some).map_err(Problem::Tree);
        }
        Err(problem)
    }

    fn likeliest_first<'a>(&self, candidates: &'a [Candidate], file: &FileId, path: &Path) -> Vec<&'a Candidate> {
        let chosen = self.chosen.get(file);
        let variant = &self.preferences.variant;
        let mut ordered: Vec<&Candidate> = candidates.iter().collect();
        ordered.sort_by_cached_key(|Candidate { id, program, .. }| {
            let merits = [
                id.variant == *variant,
                chosen == Some(id),
                chosen.is_some_and(|chosen| chosen.files == id.files),
                id.files.iter().any(|own| own == path),
                program.is_enabled(),
            ];
            std::cmp::Reverse(merits)
        });
        ordered
    }

    /// A stage file that its tree leaves out is a program of its own, with the tree's settings.
    fn improvise(&mut self, path: &Path) -> Result<Option<Candidate>, Error> {
        let workspace = &mut self.snapshot().workspace;
        if !workspace.is_stage_file(path)? {
            return Ok(None);
        }
        Ok(Candidate::all(workspace.of_files(&[path.into()], None)?).into_iter().next())
    }

    /// A file with nothing around it, so that what it declares is still known.
    fn alone(&self, file: &FileId) -> Option<Checked> {
        let path = self.documents.get(file).filter(|_| !file.is_description())?.path.clone();
        let mut settings = self.preferences.settings.clone();
        settings.no_config_search = true;
        settings.include_dirs.extend(path.parent().map(Into::into));
        let mut workspace = Workspace::new(self.documents.overlay(), settings);
        let stage = (!workspace.is_stage_file(&path).ok()?).then_some(Stage::Fragment);
        Checked::new(Candidate::all(workspace.of_files(&[path], stage).ok()?).first()?).ok()
    }
}
