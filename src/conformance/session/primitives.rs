//! OpenGL's kinds of primitive, as Vulkan's.

use std::ops::Range;

use ash::vk::PrimitiveTopology as Topology;
use glslink::st::Triangulated;

use super::unknown_command;
use crate::conformance::Run;

/// How Vulkan draws the vertices of one call.
pub(super) struct Assembly {
    pub topology: Topology,
    /// The vertices to draw instead, for a primitive that Vulkan lacks.
    pub indices: Option<Vec<u32>>,
    /// What the triangles are parts of. Each then has the provoking vertex of the whole as its last.
    pub triangulated: Option<Triangulated>,
}

impl Assembly {
    pub fn of(mode: &str, vertices: Range<u32>) -> Run<Self> {
        let topology = match mode {
            "GL_POINTS" => Topology::POINT_LIST,
            "GL_LINES" => Topology::LINE_LIST,
            "GL_LINE_STRIP" => Topology::LINE_STRIP,
            "GL_TRIANGLES" => Topology::TRIANGLE_LIST,
            "GL_TRIANGLE_STRIP" => Topology::TRIANGLE_STRIP,
            "GL_TRIANGLE_FAN" => Topology::TRIANGLE_FAN,
            "GL_LINES_ADJACENCY" => Topology::LINE_LIST_WITH_ADJACENCY,
            "GL_LINE_STRIP_ADJACENCY" => Topology::LINE_STRIP_WITH_ADJACENCY,
            "GL_TRIANGLES_ADJACENCY" => Topology::TRIANGLE_LIST_WITH_ADJACENCY,
            "GL_TRIANGLE_STRIP_ADJACENCY" => Topology::TRIANGLE_STRIP_WITH_ADJACENCY,
            "GL_PATCHES" => Topology::PATCH_LIST,
            "GL_LINE_LOOP" => return Ok(Self::line_loop(vertices)),
            "GL_QUADS" => return Ok(Self::quads(vertices, 4, [0, 1, 3, 1, 2, 3])),
            "GL_QUAD_STRIP" => return Ok(Self::quads(vertices, 2, [0, 1, 3, 2, 0, 3])),
            "GL_POLYGON" => return Ok(Self::polygon(vertices)),
            _ => return Err(unknown_command()),
        };
        Ok(Self { topology, indices: None, triangulated: None })
    }

    fn line_loop(vertices: Range<u32>) -> Self {
        let closing = (vertices.len() > 1).then_some(vertices.start);
        Self { topology: Topology::LINE_STRIP, indices: Some(vertices.chain(closing).collect()), triangulated: None }
    }

    /// Quads that start `step` vertices apart, each as the two triangles of `corners`.
    fn quads(vertices: Range<u32>, step: usize, corners: [u32; 6]) -> Self {
        let starts = (vertices.start..vertices.end.saturating_sub(3)).step_by(step);
        let indices = starts.flat_map(|start| corners.map(|corner| start + corner)).collect();
        Self { topology: Topology::TRIANGLE_LIST, indices: Some(indices), triangulated: Some(Triangulated::Quads) }
    }

    fn polygon(vertices: Range<u32>) -> Self {
        let first = vertices.start;
        let indices = vertices.skip(2).flat_map(|vertex| [vertex - 1, vertex, first]).collect();
        Self { topology: Topology::TRIANGLE_LIST, indices: Some(indices), triangulated: Some(Triangulated::Polygon) }
    }
}
