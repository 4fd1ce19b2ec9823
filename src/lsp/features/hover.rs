//! What a name or an expression is, and what the linker made of it.

use anyhow::Result;
use glslink::analysis::DeclarationKind;
use glslink::diagnostics::Location;
use glslink::linker::VaryingFate;
use glslink::nir::Mode;
use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::completion::information;
use super::session::{Cursor, Named, Session};
use crate::lsp::checked::Checked;
use crate::lsp::positions;

pub fn hover(session: &mut Session<'_>, parameters: HoverParams) -> Result<Option<Hover>> {
    let Some(cursor) = session.cursor(&parameters.text_document_position_params) else { return Ok(None) };
    Ok(match cursor.name() {
        Some(named) => Some(of_name(&cursor.checked, &named)),
        None => of_expression(&cursor),
    })
}

/// A block of code that no backquotes in it can end.
fn code_block(language: &str, code: &str) -> String {
    let longest_run = code.split(|letter| letter != '`').map(str::len).fold(2, usize::max);
    let fence = "`".repeat(longest_run + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

fn show(location: &Location, paragraphs: &[String]) -> Hover {
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: paragraphs.join("\n\n") };
    Hover { contents: HoverContents::Markup(contents), range: Some(positions::range(location)) }
}

fn of_expression(cursor: &Cursor) -> Option<Hover> {
    let spots = cursor.spots();
    let expression = spots.iter().find_map(|it| it.shader.analysis.expression_at(it.source.name(), it.offset))?;
    Some(show(&expression.location, &[code_block("glsl", &expression.summary())]))
}

fn of_name(checked: &Checked, named: &Named<'_>) -> Hover {
    let declaration = named.declaration;
    let summary = builtin_overload(named).unwrap_or_else(|| declaration.summary());
    let mut paragraphs = vec![code_block("glsl", &summary)];
    let parent = declaration.parent.map(|parent| &named.spot.shader.analysis.declarations[parent].name);
    paragraphs.extend(parent.map(|parent| match declaration.offset {
        Some(offset) => format!("In `{parent}`, at offset {offset}."),
        None => format!("In `{parent}`."),
    }));
    paragraphs.extend(fate(checked, named, parent.map(|name| name.as_str())));
    show(named.location, &paragraphs)
}

/// The overload that the arguments after a built-in function's name fit best.
fn builtin_overload(Named { spot, declaration, location }: &Named<'_>) -> Option<String> {
    if declaration.kind != DeclarationKind::Function || declaration.location.is_some() {
        return None;
    }
    let text = spot.source.text();
    let arguments = text[location.range().end..].trim_start().strip_prefix('(')?;
    let call = spot.shader.analysis.call_at(spot.source.name(), text.len() - arguments.len())?;
    Some(information(&call.name, &call.signatures[0]).label)
}

/// What became of each part of a varying.
fn fate(checked: &Checked, Named { spot, declaration, .. }: &Named<'_>, block: Option<&str>) -> Option<String> {
    let stage = spot.shader.stage;
    let mode = declaration.mode.filter(|mode| matches!(mode, Mode::Input | Mode::Output))?;
    let mut links = checked.linked()?.varyings.iter();
    let link = links.find(|it| if mode == Mode::Output { it.producer == stage } else { it.consumer == Some(stage) })?;

    // A member has its block's name before it only where the block has an instance name.
    let is_part = |varying: &&VaryingFate| {
        let member = block.and_then(|block| varying.name.strip_prefix(block)?.strip_prefix('.'));
        member.unwrap_or(&varying.name).split(['.', '[', '+']).next() == Some(&declaration.name)
    };
    let lines: Vec<String> = link.varyings.iter().filter(is_part).map(|it| format!("{it}  {}", it.fate)).collect();
    let consumer = link.consumer.map_or("the rasterizer".into(), |stage| format!("the {stage} shader"));
    let heading = format!("From the {} shader to {consumer}:", link.producer);
    (!lines.is_empty()).then(|| format!("{heading}\n{}", code_block("text", &lines.join("\n"))))
}
