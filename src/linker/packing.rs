//! WebGL's packing rule (GLSL ES 1.00, appendix A.7): statically used uniforms and varyings must fit a grid of four
//! columns when they are placed by one fixed algorithm, however well a driver could pack them.

use std::cmp::Reverse;

use super::symbols::Global;
use super::{Linker, leaves};
use crate::Stage;
use crate::diagnostics::codes;
use crate::nir::Mode;
use crate::nir::layout::Rules;
use crate::target::Limit;

/// The columns and rows that a variable takes.
type Shape = (u8, u32);

impl Linker<'_> {
    pub(super) fn check_packing(&self) {
        for (stage, limit) in
            [(Stage::Vertex, Limit::VertexUniformVectors), (Stage::Fragment, Limit::FragmentUniformVectors)]
        {
            let uniforms = self.symbols.of(None, Mode::Uniform).map(|(_, uniform)| uniform);
            self.check_grid(
                &format!("{stage} uniforms"),
                limit,
                uniforms.filter(|uniform| uniform.uses.stages.contains(stage)),
            );
        }
        let inputs = self.symbols.generic(Stage::Fragment, Mode::Input).map(|(_, input)| input);
        self.check_grid("varyings", Limit::VaryingVectors, inputs.filter(|input| input.uses.read.is_some()));
    }

    fn check_grid<'a>(&self, what: &str, limit: Limit, variables: impl Iterator<Item = &'a Global<'a>>) {
        let (types, rows) = (&self.symbols.types, self.limit(limit));
        let variables: Vec<_> = variables.collect();
        let Some(largest) = variables.iter().rev().max_by_key(|variable| types.slots(variable.ty)) else { return };
        let words = variables.iter().fold(0_u32, |sum, variable| sum.saturating_add(types.words(variable.ty)));
        let mut shapes = Vec::new();
        let may_fit =
            words <= rows.saturating_mul(4) && variables.iter().all(|it| leaves::count(types, it.ty) <= 1 << 16);
        for variable in variables.iter().filter(|_| may_fit) {
            leaves::walk(types, "", variable.ty, 0, Rules::STD140, &mut |leaf| {
                let Some(numeric) = leaf.ty.numeric() else { return };
                // A `mat2` takes two whole rows.
                let width = if numeric.columns > 1 && numeric.rows == 2 { 4 } else { numeric.rows };
                shapes.push((width, u32::from(numeric.columns) * leaf.elements()));
            });
        }
        if !may_fit || !fits(shapes, rows) {
            let (name, most) = (largest.name, types.slots(largest.ty));
            let message = format!(
                "the {what} have {words} components, which WebGL's rule cannot pack into {rows} vectors ({}); `{name}` uses most, {most}",
                limit.name()
            );
            self.report.error(largest.place, codes::LIMIT_EXCEEDED, message);
        }
    }
}

fn fits(mut shapes: Vec<Shape>, rows: u32) -> bool {
    shapes.sort_by_key(|&shape| Reverse(shape));
    // Every step fills a column from its top or its bottom, so its free rows stay in one run.
    let mut free = [rows; 4];
    shapes.into_iter().all(|(width, height)| {
        let has_room = |first: usize| free[first..first + usize::from(width)].iter().all(|&left| left >= height);
        let first = match width {
            1 => (0..4).filter(|&column| has_room(column)).min_by_key(|&column| free[column]),
            2 => [0, 2].into_iter().find(|&column| has_room(column)),
            _ => Some(0).filter(|&column| has_room(column)),
        };
        first.map(|first| free[first..first + usize::from(width)].iter_mut().for_each(|left| *left -= height)).is_some()
    })
}
