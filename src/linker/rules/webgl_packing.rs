//! WebGL's packing rule (GLSL ES 1.00, appendix A.7): statically used uniforms and varyings must fit a grid of four
//! columns when they are placed by one fixed algorithm, however well a driver could pack them.

use std::cmp::Reverse;

use super::varyings::Boundary;
use crate::Stage;
use crate::diagnostics::codes;
use crate::linker::declare::{Declared, Global};
use crate::linker::leaves;
use crate::nir::layout::Rules;
use crate::nir::{Builtin, Mode, Types};
use crate::target::Limit;

/// A variable with more leaves than this fits no grid.
const MOST_LEAVES: u32 = 1 << 16;

/// What a leaf takes of the grid. The order is by width, and then by height.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rectangle {
    width: usize,
    height: u32,
}

impl Declared<'_> {
    pub(super) fn check_webgl_packing(&self, boundaries: &[Boundary]) {
        self.check_uniform_grid(Stage::Vertex, Limit::VertexUniformVectors);
        self.check_uniform_grid(Stage::Fragment, Limit::FragmentUniformVectors);
        self.check_varying_grid(boundaries);
    }

    /// It holds the varyings that both stages use, and the built-in inputs that the fragment shader does.
    fn check_varying_grid(&self, boundaries: &[Boundary]) {
        let globals = &self.symbols.globals;
        let connections = boundaries.iter().flat_map(|boundary| &boundary.connections);
        let fed = connections.filter(|it| globals[it.output].uses.any()).map(|it| &globals[it.input]);
        let builtins =
            [Builtin::FragCoord, Builtin::FrontFacing, Builtin::PointCoord].into_iter().filter_map(|builtin| {
                let find = |mode| self.symbols.builtin(Stage::Fragment, mode, builtin);
                find(Mode::Input).or_else(|| find(Mode::SystemValue))
            });
        let used: Vec<_> = fed.chain(builtins).filter(|input| input.uses.any()).collect();
        self.check_grid("varyings", Limit::VaryingVectors, &used);
    }

    fn check_uniform_grid(&self, stage: Stage, limit: Limit) {
        let uniforms = self.symbols.uniforms().map(|(_, uniform)| uniform);
        let used: Vec<_> = uniforms.filter(|uniform| uniform.uses.stages.contains(stage)).collect();
        self.check_grid(&format!("{stage} uniforms"), limit, &used);
    }

    fn check_grid(&self, what: &str, limit: Limit, variables: &[&Global]) {
        let types = &self.symbols.types;
        let rows = self.limit(limit);
        let Some(largest) = variables.iter().min_by_key(|variable| Reverse(types.slots(variable.ty))) else { return };
        let components = variables.iter().map(|variable| types.words(variable.ty)).fold(0, u32::saturating_add);
        let may_fit = components <= rows.saturating_mul(4)
            && variables.iter().all(|variable| leaves::count(types, variable.ty) <= MOST_LEAVES);
        if may_fit && fits(rectangles(types, variables), rows) {
            return;
        }
        let message = format!(
            "the {what} have {components} components, which WebGL's rule cannot pack into {rows} vectors ({}); \
             `{}` uses most, {}",
            limit.name(),
            largest.name,
            types.slots(largest.ty)
        );
        self.reporter.error(largest.span, codes::LIMIT_EXCEEDED, message);
    }
}

fn rectangles(types: &Types, variables: &[&Global]) -> Vec<Rectangle> {
    let mut rectangles = Vec::new();
    for variable in variables {
        leaves::walk(types, "", variable.ty, 0, Rules::STD140, &mut |leaf| {
            let Some(numeric) = leaf.ty.numeric() else { return };
            // A matrix counts as the square one that holds it (GLSL ES 3.00, 11), and a `mat2` takes two whole rows.
            let (width, height) = match (numeric.columns, numeric.rows.max(numeric.columns)) {
                (1, lanes) => (lanes, 1),
                (_, 2) => (4, 2),
                (_, size) => (size, size),
            };
            rectangles.push(Rectangle { width: width.into(), height: u32::from(height) * leaf.elements() });
        });
    }
    rectangles
}

fn fits(mut rectangles: Vec<Rectangle>, rows: u32) -> bool {
    rectangles.sort_by_key(|&rectangle| Reverse(rectangle));
    // Every step fills a column from its top or its bottom, so its free rows stay in one run.
    let mut free_rows = [rows; 4];
    for Rectangle { width, height } in rectangles {
        let has_room = |&first: &usize| free_rows[first..first + width].iter().all(|&free| free >= height);
        let first = match width {
            1 => (0..4).filter(has_room).min_by_key(|&column| free_rows[column]),
            2 => [0, 2].into_iter().find(has_room),
            _ => has_room(&0).then_some(0),
        };
        let Some(first) = first else { return false };
        for free in &mut free_rows[first..first + width] {
            *free -= height;
        }
    }
    true
}
