//! What a request may use, and the place that it asks about.

use std::rc::Rc;

use glslink::Source;
use glslink::analysis::Declaration;
use glslink::diagnostics::Location;
use lsp_types::{Position, TextDocumentPositionParams, Uri};

use crate::lsp::capabilities::Client;
use crate::lsp::checked::{Checked, Shader};
use crate::lsp::documents::FileId;
use crate::lsp::inbox::Cancelled;
use crate::lsp::positions::{self, text_of};
use crate::lsp::project::Project;

pub struct Session<'a> {
    pub project: &'a mut Project,
    pub client: Client,
    /// Long work asks this between programs.
    pub check_wanted: &'a mut dyn FnMut() -> Result<(), Cancelled>,
    /// What to tell the user besides the answer.
    pub warnings: Vec<String>,
}

/// A place in an open file, and the program in view.
pub struct Cursor {
    pub file: FileId,
    pub checked: Rc<Checked>,
    position: Position,
}

/// That place in one shader.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub shader: &'a Shader,
    pub source: &'a Source,
    pub offset: usize,
}

/// A name at a place.
pub struct Named<'a> {
    pub spot: Spot<'a>,
    pub declaration: &'a Declaration,
    pub location: &'a Location,
}

impl Session<'_> {
    pub fn cursor_at(&mut self, uri: &Uri, position: Position) -> Option<Cursor> {
        let file = self.project.documents.find(uri)?;
        let checked = self.project.view(&file).checked.clone()?;
        Some(Cursor { file, checked, position })
    }

    pub fn cursor(&mut self, place: &TextDocumentPositionParams) -> Option<Cursor> {
        self.cursor_at(&place.text_document.uri, place.position)
    }

    pub fn place(&self, checked: &Checked, location: &Location) -> Option<lsp_types::Location> {
        let uri = self.project.documents.uri(checked.file_of(location)?);
        Some(lsp_types::Location::new(uri, positions::range(location)))
    }
}

/// Where a declaration stands in the text. One that a loader adds, or that a macro pastes together, has no such place.
pub fn spelled(declaration: &Declaration) -> Option<&Location> {
    declaration.location.as_ref().filter(|location| text_of(location) == declaration.name)
}

impl Cursor {
    /// The place in each shader that reads the file: the last stage first, and those that skip the place last.
    pub fn spots(&self) -> Vec<Spot<'_>> {
        let spot =
            |(shader, source)| Spot { shader, source, offset: positions::offset(Source::text(source), self.position) };
        let mut spots: Vec<Spot<'_>> = self.checked.readers(&self.file).rev().map(spot).collect();
        spots.sort_by_key(|spot| spot.shader.analysis.skipped.iter().any(|branch| spot.touches(branch)));
        spots
    }

    pub fn name(&self) -> Option<Named<'_>> {
        self.spots().into_iter().find_map(Spot::name)
    }
}

impl<'a> Spot<'a> {
    /// Whether it is in a range, or directly after it.
    pub fn touches(&self, location: &Location) -> bool {
        let range = location.range();
        (range.start..=range.end).contains(&self.offset) && location.source().name() == self.source.name()
    }

    fn name(self) -> Option<Named<'a>> {
        let analysis = &self.shader.analysis;
        let declared = analysis.declarations.iter().filter_map(|it| Some((it, it.location.as_ref()?)));
        let used = analysis.references.iter().map(|it| (&analysis.declarations[it.declaration], &it.location));
        let is_here =
            |(it, location): &(&Declaration, &Location)| self.touches(location) && text_of(location) == it.name;
        let (declaration, location) = declared.chain(used).find(is_here)?;
        Some(Named { spot: self, declaration, location })
    }
}
