//! OpenGL's state: the built-in uniforms that the version lacks, and the values that a key reads.

use smol_str::format_smolstr;

use super::Interface;
use crate::frontend::language::SAMPLES;
use crate::glsl::StateUniform;
use crate::glsl::expression::Expression;
use crate::glsl::names::{PREFIX, split_root};
use crate::glsl::unit::Unit;
use crate::linker::{Resource, split_subscript};
use crate::nir::{State, StateValue, Type, Variable};

impl Interface<'_> {
    pub(super) fn declare_state(&mut self, unit: &mut Unit, uniform: &Variable) -> Expression {
        let precision = uniform.qualifiers.precision;
        let stays_built_in = match uniform.name.as_str() {
            "gl_DepthRange" => true,
            "gl_NumSamples" => unit.dialect.has(SAMPLES),
            // A key's own samplers are built in nowhere.
            _ => unit.version().compatibility && uniform.ty.as_sampler().is_none(),
        };
        if stays_built_in {
            return Expression::variable(uniform.name.as_str(), uniform.ty, precision);
        }
        let name = unit.names.visible(&uniform.name);
        if unit.shader.variables.iter().any(|(_, other)| other.name == name) {
            unit.dialect.refuse(&name, format_args!("`{}`, nor a free name for it", uniform.name));
        }
        let typed = unit.typed(uniform.ty, precision, &name);
        unit.declare(format_args!("uniform {typed}"));
        if !self.mapped.contains(&uniform.name) {
            let listed =
                self.leaves_of(uniform).filter_map(|leaf| state_uniform(leaf, unit.names.visible_path(&leaf.name)));
            self.map.state.extend(listed);
        }
        Expression::variable(name.as_str(), uniform.ty, precision)
    }

    /// Declares a `vec4` for each value that the stage lists.
    pub(super) fn declare_key_state(&mut self, unit: &mut Unit) -> Vec<Expression> {
        let mut uniforms = Vec::new();
        for &value in &unit.shader.state {
            let name = format_smolstr!("{PREFIX}{}_{}_{}", value.state.name(), value.element, value.column);
            unit.declare(format_args!("uniform vec4 {name}"));
            if self.mapped.insert(name.clone()) {
                let type_name = "vec4".to_owned();
                self.map.state.push(StateUniform {
                    name: name.to_string(),
                    type_name,
                    values: vec![value],
                    component: 0,
                });
            }
            uniforms.push(Expression::variable(name.as_str(), Type::VEC4, None));
        }
        uniforms
    }
}

/// Which state fills a resource such as `gl_LightSource[1].position` or `gl_TextureMatrix[0]`.
fn state_uniform(leaf: &Resource, name: String) -> Option<StateUniform> {
    let (outer, member) = match leaf.name.split_once('.') {
        Some((outer, member)) => (outer, Some(member)),
        None => (leaf.name.as_str(), None),
    };
    let (state, component) = State::find(split_root(outer).0, member)?;
    // What is no array counts as element 0.
    let first = split_subscript(outer).map_or(0, |(_, element)| element);
    let mut values = Vec::new();
    for element in first..first + leaf.array_size {
        values.extend((0..leaf.ty.numeric()?.columns).map(|column| StateValue::new(state, element as u8, column)));
    }
    Some(StateUniform { name, type_name: leaf.type_name(), values, component })
}
