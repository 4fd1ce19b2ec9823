//! The resource list as tables for people.

use std::fmt::Write;

use glslink::linker::{Interface, LinkedProgram, Resource, Resources};

use super::wording::printable;

/// A heading, and what a resource has under it. A column that is empty for all resources is left out.
type Column = (&'static str, fn(&Resource, Interface, &Resources) -> Option<String>);

const COLUMNS: &[Column] = &[
    ("name", |it, interface, _| interface.has_names().then(|| printable(&it.name).into())),
    ("type", |it, interface, _| (it.gl_type() != 0 && !is_subroutine(interface)).then(|| type_with_size(it))),
    ("location", |it, interface, _| text(it.location.filter(|_| !matches!(interface, Interface::Subroutine(_))))),
    ("component", |it, _, _| nonzero(it.component)),
    (
        "index",
        |it, interface, _| {
            if matches!(interface, Interface::Subroutine(_)) { text(it.location) } else { nonzero(it.index?) }
        },
    ),
    ("patch", |it, _, _| it.patch.then(|| "yes".into())),
    ("buffer", buffer),
    ("offset", |it, _, _| text(it.buffer.and(it.offset))),
    ("array stride", |it, _, _| it.buffer.and(nonzero(it.array_stride))),
    ("matrix stride", |it, _, _| {
        Some(it.buffer.and(nonzero(it.matrix_stride))? + if it.row_major { " (rows)" } else { "" })
    }),
    ("binding", |it, _, _| nonzero(it.data_size).and(text(Some(it.binding)))),
    ("bytes", |it, _, _| nonzero(it.data_size)),
    ("subroutines", |it, interface, _| is_subroutine(interface).then(|| nonzero(it.members.len() as u32))?),
    ("used by", |it, interface, _| {
        let stages: Vec<_> = it.used_by.unwrap_or(it.referenced_by).iter().map(|stage| stage.to_string()).collect();
        interface.has_references().then(|| if stages.is_empty() { "nothing".into() } else { stages.join(", ") })
    }),
];

fn text(number: Option<u32>) -> Option<String> {
    number.map(|number| number.to_string())
}

fn nonzero(number: u32) -> Option<String> {
    text((number != 0).then_some(number))
}

fn is_subroutine(interface: Interface) -> bool {
    matches!(interface, Interface::Subroutine(_) | Interface::SubroutineUniform(_))
}

fn type_with_size(resource: &Resource) -> String {
    match resource.array_size {
        1 => resource.type_name(),
        size => format!("{}[{}]", resource.type_name(), nonzero(size).unwrap_or_default()),
    }
}

/// A variable's block by name, or its counter or feedback buffer by binding.
fn buffer(resource: &Resource, interface: Interface, resources: &Resources) -> Option<String> {
    let owner = match interface {
        Interface::BufferVariable => Interface::ShaderStorageBlock,
        Interface::TransformFeedbackVarying => Interface::TransformFeedbackBuffer,
        _ if resource.ty == glslink::nir::Type::ATOMIC_UINT => Interface::AtomicCounterBuffer,
        _ => Interface::UniformBlock,
    };
    let buffer = &resources[owner][resource.buffer? as usize];
    Some(if owner.has_names() { buffer.name.to_string() } else { format!("binding {}", buffer.binding) })
}

pub fn reflection(program: &LinkedProgram) -> String {
    let mut out = String::new();
    for (interface, list) in program.resources.iter() {
        let column = |&(heading, cell): &Column| {
            let cells: Vec<_> = list.iter().map(|resource| cell(resource, interface, &program.resources)).collect();
            cells
                .iter()
                .any(Option::is_some)
                .then(|| (heading, cells.into_iter().map(Option::unwrap_or_default).collect()))
        };
        table(
            &mut out,
            &(interface.name().replace('_', " ") + "s"),
            &COLUMNS.iter().filter_map(column).collect::<Vec<_>>(),
        );
    }
    if !program.limits.is_empty() {
        let uses = program.limits.iter().map(|it| format!("{} {} of {}", it.what, it.used, it.allowed)).collect();
        table(
            &mut out,
            "limits",
            &[("use", uses), ("limit", program.limits.iter().map(|it| it.limit.clone()).collect())],
        );
    }
    out
}

fn table(out: &mut String, title: &str, columns: &[(&str, Vec<String>)]) {
    let widths: Vec<_> =
        columns.iter().map(|(heading, cells)| cells.iter().map(String::len).fold(heading.len(), usize::max)).collect();
    _ = writeln!(out, "\n{title}");
    for row in 0..=columns.first().map_or(0, |(_, cells)| cells.len()) {
        let cells = columns.iter().map(|(heading, cells)| row.checked_sub(1).map_or(*heading, |row| &cells[row]));
        let line: String = cells.zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        _ = writeln!(out, "{}", line.trim_end());
    }
}
