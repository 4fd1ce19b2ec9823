//! All the places that name one thing: through includes and macros, in other stages, and in other programs.
//!
//! Within a program, the declarations that the linker matches form a group, with their uses. Groups that share a place
//! are one thing. So a vertex shader that two programs share joins the inputs of both their fragment shaders, and a
//! header that uses `uv` joins the declarations of all the shaders that include it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use glslink::analysis::{Declaration, DeclarationKind};
use glslink::diagnostics::Location;
use glslink::nir::Mode;
use glslink::{Source, Stage};

use super::session::{Cursor, Named, Session};
use crate::lsp::checked::{Checked, Shader};
use crate::lsp::documents::FileId;
use crate::lsp::project::Project;

/// A file, and an offset in it.
pub type Place = (FileId, usize);

/// Where the linker looks for a declaration's match.
#[derive(PartialEq, Eq, Hash)]
enum Namespace {
    /// Between this stage and the next.
    After(Option<Stage>),
    Program,
    Stage(Stage),
}

/// Equal for the declarations of one name that the linker matches.
#[derive(PartialEq, Eq, Hash)]
pub struct LinkKey<'a> {
    namespace: Namespace,
    is_block: bool,
    parent: Option<&'a str>,
    parameter_types: Vec<&'a str>,
}

pub fn link_key<'a>(checked: &Checked, shader: &'a Shader, declaration: &'a Declaration) -> Option<LinkKey<'a>> {
    let declarations = &shader.analysis.declarations;
    let is_type_of =
        |it: &Declaration, name: &str| it.type_name.as_deref().and_then(|ty| ty.split('[').next()) == Some(name);
    let is_instance = declaration.kind == DeclarationKind::Variable
        && declarations.iter().any(|it| it.kind == DeclarationKind::Block && is_type_of(declaration, &it.name));
    let earlier = checked.shaders.iter().map(|other| other.stage).rfind(|&other| other < shader.stage);
    let namespace = match (declaration.kind, declaration.mode) {
        _ if declaration.is_local || is_instance => return None,
        (DeclarationKind::Macro, _) => return None,
        (_, Some(Mode::Output)) => Namespace::After(Some(shader.stage)),
        (_, Some(Mode::Input)) => Namespace::After(earlier),
        (_, Some(Mode::Uniform | Mode::Ubo | Mode::Ssbo)) => Namespace::Program,
        // A structure in an interface must be spelled alike on both sides.
        (DeclarationKind::Type, _) => Namespace::Program,
        (DeclarationKind::Member, _) => declaration.parent.map(|_| Namespace::Program)?,
        _ => Namespace::Stage(shader.stage),
    };
    let type_of = |parameter: &'a String| parameter.split(' ').find(|word| !matches!(*word, "out" | "inout"));
    Some(LinkKey {
        namespace,
        is_block: declaration.kind == DeclarationKind::Block,
        parent: declaration.parent.map(|parent| declarations[parent].name.as_str()),
        parameter_types: declaration.parameters.iter().flatten().filter_map(type_of).collect(),
    })
}

#[derive(Default)]
pub struct Group {
    pub declarations: BTreeMap<Place, Location>,
    pub uses: BTreeMap<Place, Location>,
    /// The places that may name it in text that was not checked.
    pub guesses: BTreeMap<Place, Location>,
    /// Why it cannot be renamed.
    pub obstacle: Option<String>,
}

impl Group {
    pub fn certain(&self) -> impl Iterator<Item = (&Place, &Location)> {
        self.declarations.iter().chain(&self.uses)
    }

    fn has(&self, place: &Place) -> bool {
        self.declarations.contains_key(place) || self.uses.contains_key(place)
    }

    fn absorb(&mut self, other: Self) {
        self.declarations.extend(other.declarations);
        self.uses.extend(other.uses);
        self.guesses.extend(other.guesses);
        self.obstacle = self.obstacle.take().or(other.obstacle);
    }
}

/// Finds what stands against renaming a declaration of a shader, given its index.
pub type Objector<'a> = &'a dyn Fn(&Shader, usize) -> Option<String>;

/// What only a rename needs: its objections, and guesses at the text that was not checked.
struct Renaming<'a> {
    objector: Objector<'a>,
    /// The files with the name that the program reads only in other settings.
    unread: Vec<Source>,
}

/// The groups of all that a program declares with a name.
fn groups(checked: &Checked, name: &str, renaming: Option<&Renaming<'_>>) -> Vec<Group> {
    let file_of = |at: &Location| checked.file_of(at).cloned().or_else(|| FileId::of_source(at.source().name()));
    let placed = |at: &Location| Some(((file_of(at)?, at.range().start), at.clone()));
    let mut linked = HashMap::<LinkKey<'_>, Group>::new();
    let mut groups = Vec::new();
    for shader in &checked.shaders {
        let analysis = &shader.analysis;
        let mut own = BTreeMap::<usize, Group>::new();
        for (index, declaration) in analysis.declarations.iter().enumerate().filter(|(_, it)| it.name == name) {
            let group = own.entry(index).or_default();
            group.declarations.extend(declaration.location.as_ref().and_then(placed));
            if group.declarations.is_empty() {
                group.obstacle = Some(format!("`{name}` is built in, or the engine declares it"));
            } else if let Some(Renaming { objector, unread }) = renaming {
                group.obstacle = objector(shader, index);
                group.guesses.extend(analysis.unchecked_uses(index, unread).iter().filter_map(placed));
            }
        }
        for reference in &analysis.references {
            let Some(group) = own.get_mut(&reference.declaration) else { continue };
            match placed(&reference.location) {
                Some((place, location)) => _ = group.uses.insert(place, location),
                None => _ = group.obstacle.get_or_insert(format!("the engine's own code uses `{name}`")),
            }
        }
        for (index, group) in own {
            let declaration = &analysis.declarations[index];
            let Some(mut key) = link_key(checked, shader, declaration).filter(|_| !is_built_in_function(declaration))
            else {
                groups.push(group);
                continue;
            };
            // Unchecked text may call any overload, so all are renamed together.
            if renaming.is_some() {
                key.parameter_types.clear();
            }
            linked.entry(key).or_default().absorb(group);
        }
    }
    groups.extend(linked.into_values());
    groups
}

fn is_built_in_function(declaration: &Declaration) -> bool {
    declaration.kind == DeclarationKind::Function && declaration.location.is_none()
}

/// Moves each group that shares a place with `found`, or with one that has been moved, into it.
fn gather(found: &mut Group, others: &mut Vec<Group>) {
    loop {
        let joined: Vec<Group> = others.extract_if(.., |it| it.certain().any(|(place, _)| found.has(place))).collect();
        if joined.is_empty() {
            return;
        }
        for group in joined {
            found.absorb(group);
        }
    }
}

fn start(cursor: &Cursor, named: &Named<'_>) -> Group {
    let place = (cursor.file.clone(), named.location.range().start);
    Group { uses: BTreeMap::from([(place, named.location.clone())]), ..Group::default() }
}

/// Leaves each place in one list. What any program resolved is no guess.
fn tidy(mut found: Group, others: &[Group]) -> Group {
    found.uses.retain(|place, _| !found.declarations.contains_key(place));
    let mut guesses = std::mem::take(&mut found.guesses);
    guesses.retain(|place, _| !found.has(place) && !others.iter().any(|other| other.has(place)));
    Group { guesses, ..found }
}

pub fn in_view(cursor: &Cursor, named: &Named<'_>) -> Group {
    let mut found = start(cursor, named);
    let mut others = groups(&cursor.checked, &named.declaration.name, None);
    gather(&mut found, &mut others);
    tidy(found, &others)
}

pub fn everywhere(
    session: &mut Session<'_>,
    cursor: &Cursor,
    named: &Named<'_>,
    objector: Option<Objector<'_>>,
) -> Result<Group> {
    let name = &named.declaration.name;
    let mut found = start(cursor, named);
    let mut sources = HashMap::<FileId, Option<Source>>::new();
    let mut groups_of = |checked: &Checked, project: &mut Project| {
        let Some(objector) = objector else { return groups(checked, name, None) };
        let mut unread = Vec::new();
        for file in project.reads(&checked.candidate).iter().filter(|file| !checked.reads(file)) {
            let read = || project.documents.source(file).filter(|source| source.text().contains(name.as_str()));
            unread.extend(sources.entry(file.clone()).or_insert_with(read).clone());
        }
        groups(checked, name, Some(&Renaming { objector, unread }))
    };
    let mut others = groups_of(&cursor.checked, session.project);
    gather(&mut found, &mut others);

    let candidates = session.project.candidates(&cursor.file)?;
    let mut searched = HashSet::from([&cursor.checked.candidate.id]);
    let mut files = BTreeSet::new();
    loop {
        let known = files.len();
        files.extend(found.certain().map(|((file, _), _)| file.clone()));
        if files.len() == known {
            return Ok(tidy(found, &others));
        }
        for candidate in candidates.iter() {
            (session.check_wanted)()?;
            let reads = session.project.reads(candidate);
            if files.iter().any(|file| reads.contains(file)) && searched.insert(&candidate.id) {
                let checked = session.project.check(candidate)?;
                others.extend(groups_of(&checked, session.project));
                gather(&mut found, &mut others);
            }
        }
    }
}
