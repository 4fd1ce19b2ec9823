//! Vertex attributes: a case's `[vertex data]`, a rectangle's corners, and the current values.

use std::collections::HashMap;

use glslink::linker::Interface;
use glslink::nir::{Builtin, Scalar, Slot};
use glslink::spirv::Location;
use glslink::st::Executable;

use crate::conformance::{Run, Stop, words};

/// The values of one attribute location.
#[derive(Clone)]
struct Column {
    scalar: Scalar,

    /// Each vertex's lanes, as bits.
    vertices: Vec<Vec<u64>>,
}

#[derive(Clone, Default)]
pub(super) struct Attributes(HashMap<Slot, Column>);

impl Attributes {
    /// OpenGL's current values, where they are not (0, 0, 0, 1).
    pub fn initial() -> Self {
        let mut current = Self::default();
        current.set(Slot::Builtin(Builtin::Color, 0), &[[1.0; 4]]);
        current.set(Slot::Builtin(Builtin::Normal, 0), &[[0.0, 0.0, 1.0, 1.0]]);
        current
    }

    pub fn set(&mut self, slot: Slot, vertices: &[[f32; 4]]) {
        let vertices = vertices.iter().map(|vertex| vertex.map(|lane| lane.to_bits().into()).to_vec()).collect();
        self.0.insert(slot, Column { scalar: Scalar::Float, vertices });
    }

    /// Reads `[vertex data]`: a heading such as `color/float/vec4` for each column, and then a row for each vertex.
    pub fn read(section: &str, program: Option<&Executable>) -> Run<Self> {
        let mut rows = section.lines().map(words::split).filter(|row| !row.is_empty());
        let (headings, rows, mut attributes, mut start) =
            (rows.next().unwrap_or_default(), rows.collect::<Vec<_>>(), Self::default(), 0);
        for heading in headings {
            let (name, scalar, lanes, column) = parse_heading(heading)?;
            let read = |row: &Vec<&str>| {
                let words = row
                    .get(start..start + lanes)
                    .ok_or_else(|| Stop::Fail(format!("a row of vertex data lacks `{name}`")))?;
                words.iter().map(|word| words::bits(word, scalar)).collect()
            };
            let vertices = rows.iter().map(read).collect::<Run<_>>()?;
            start += lanes;
            if let Some(location) = program.and_then(|it| it.linked().resources.location(Interface::ProgramInput, name))
            {
                attributes.0.insert(Slot::Generic(location as u16).advanced(column), Column { scalar, vertices });
            }
        }
        Ok(attributes)
    }

    /// Appends the four words that one input of a module reads for a vertex. `current` serves what has no array.
    pub fn append(&self, current: &Self, input: &Location, vertex: usize, out: &mut Vec<u8>) -> Run {
        // Attribute 0 is another name for the position.
        let slot = if input.slot.builtin() == Some(Builtin::Vertex) { Slot::Generic(0) } else { input.slot };
        let source =
            self.0.get(&slot).map(|column| (column, vertex)).or(current.0.get(&slot).map(|column| (column, 0)));
        let mut lanes = [0.0, 0.0, 0.0, 1.0].map(|lane| from_number(lane, input.scalar));
        if let Some((Column { scalar, vertices }, vertex)) = source {
            let values =
                vertices.get(vertex).ok_or_else(|| Stop::Fail(format!("the vertex data has no vertex {vertex}")))?;
            for (lane, &bits) in lanes.iter_mut().zip(values) {
                *lane =
                    if *scalar == input.scalar { bits } else { from_number(words::value(bits, *scalar), input.scalar) };
            }
        }
        let bytes = lanes.into_iter().flat_map(|bits| words::bytes(bits, input.scalar));
        out.extend(bytes.skip(16 * usize::from(input.index)).take(16));
        Ok(())
    }
}

fn from_number(number: f64, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::Float => (number as f32).to_bits().into(),
        Scalar::Double => number.to_bits(),
        _ => number as i128 as u64,
    }
}

/// An attribute's name, the type of its data, its lanes, and which column of a matrix it is.
fn parse_heading(heading: &str) -> Run<(&str, Scalar, usize, u32)> {
    let [name, data, shape, ref column @ ..] = heading.split('/').collect::<Vec<_>>()[..] else {
        return Err(Stop::Fail(format!("`{heading}` is not a heading of vertex data")));
    };
    let scalar = match data {
        "byte" | "short" => Scalar::Int,
        "ubyte" | "ushort" => Scalar::Uint,
        _ => words::numeric(data)?.scalar,
    };
    let lanes = shape.parse::<u8>().or_else(|_| words::numeric(shape).map(|ty| ty.rows))?;
    Ok((name, scalar, lanes.into(), column.first().map_or(Ok(0), |column| words::count(column))?))
}
