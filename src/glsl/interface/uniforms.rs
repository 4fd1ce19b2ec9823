//! The uniforms of the default block, and the globals that are a stage's own.

use super::{Globals, Interface, layout_qualifier};
use crate::frontend::language as feature;
use crate::glsl::expression::Expression;
use crate::glsl::lower::{flattened, initial_scalars};
use crate::glsl::names::{PREFIX, identifier_from, split_root};
use crate::glsl::unit::Unit;
use crate::glsl::{InitialValue, Setting, SubroutineUniform};
use crate::linker::{self, Resource, UniformElement};
use crate::nir::{Access, Constant, Contents, ImageFormat, Mode, Scalar, Type, Variable};
use crate::target::Extension::EXT_shader_image_load_formatted;

pub fn access_words(access: Access) -> String {
    const WORDS: [(Access, &str); 5] = [
        (Access::COHERENT, "coherent "),
        (Access::VOLATILE, "volatile "),
        (Access::RESTRICT, "restrict "),
        (Access::READONLY, "readonly "),
        (Access::WRITEONLY, "writeonly "),
    ];
    WORDS.iter().filter(|(flag, _)| access.contains(*flag)).map(|(_, word)| *word).collect()
}

impl<'a> Interface<'a> {
    pub(super) fn declare_variables(&mut self, unit: &mut Unit, globals: &mut Globals) {
        let shader = unit.shader;
        let is_used = shader.variable_uses();
        for (id, variable) in shader.variables.iter() {
            globals.variables[id] = Some(match variable.mode {
                // It stands for a sampler inside a structure.
                Mode::Uniform if variable.name.contains('.') => continue,
                Mode::Uniform if shader.types.contains(variable.ty, Contents::SUBROUTINE) => {
                    self.declare_subroutine_uniform(unit, variable)
                }
                Mode::Uniform if variable.name.starts_with("gl_") => self.declare_state(unit, variable),
                Mode::Uniform => self.declare_uniform(unit, variable),
                Mode::Ubo | Mode::Ssbo => self.declare_block(unit, variable),
                Mode::Global | Mode::Constant | Mode::Shared if is_used[id] => declare_private(unit, variable),
                _ => continue,
            });
            self.mapped.insert(variable.name.clone());
        }
        if self.stages.last().is_some_and(|last| last.stage == shader.stage) {
            self.reserve_inactive_locations(unit);
        }
    }

    /// Setting a uniform that is not active must do nothing, so no other may take its stated location.
    fn reserve_inactive_locations(&self, unit: &mut Unit) {
        if unit.dialect.has(feature::UNIFORM_LOCATIONS) {
            for locations in &self.program.inactive_locations {
                let (first, count) = (locations.start, locations.len());
                unit.declare(format_args!("layout(location = {first}) uniform float {PREFIX}unused{first}[{count}]"));
            }
        }
    }

    /// The entries of the resource list that a uniform has.
    pub(super) fn leaves_of<'b>(&self, uniform: &'b Variable) -> impl Iterator<Item = &'a Resource> + use<'a, 'b> {
        let listed = self.program.resources[linker::Interface::Uniform].iter();
        listed.filter(|leaf| split_root(&leaf.name).0 == uniform.name)
    }

    fn declare_uniform(&mut self, unit: &mut Unit, uniform: &Variable) -> Expression {
        let name = unit.names.visible(&uniform.name);
        let qualifiers = &uniform.qualifiers;
        let is_new = !self.mapped.contains(&uniform.name);
        let element = unit.shader.types.innermost(uniform.ty);

        let mut entries = Vec::new();
        match qualifiers.location {
            Some(location) if unit.dialect.has(feature::UNIFORM_LOCATIONS) => {
                entries.push(format!("location = {location}"))
            }
            Some(value) if is_new => self.map.locations.push(Setting { name: name.to_string(), value }),
            _ => {}
        }
        if element == Type::ATOMIC_UINT {
            entries.extend(qualifiers.binding.map(|binding| format!("binding = {binding}")));
            entries.extend(qualifiers.offset.map(|offset| format!("offset = {offset}")));
        } else {
            entries.extend(self.binding_entry(unit, uniform, &name));
        }
        if element.as_image().is_some() {
            entries.extend(image_format(unit, uniform));
        }

        let mut initializer = String::new();
        match &uniform.initializer {
            Some(scalars) if !unit.version().es => {
                initializer = format!(" = {}", unit.initializer(uniform.ty, &mut &scalars[..]))
            }
            Some(_) if is_new => self.list_initial_values(unit, uniform),
            _ => {}
        }
        if is_new && unit.shader.types.contains(uniform.ty, Contents::SAMPLER | Contents::IMAGE) {
            self.list_flattened(unit, uniform);
        }
        let typed = unit.typed(uniform.ty, qualifiers.precision, &name);
        let access = access_words(qualifiers.access);
        unit.declare(format_args!("{}{access}uniform {typed}{initializer}", layout_qualifier(&entries)));
        Expression::variable(name.as_str(), uniform.ty, qualifiers.precision)
    }

    /// States a binding, or else leaves it to the driver.
    pub(super) fn binding_entry(&mut self, unit: &Unit, variable: &Variable, name: &str) -> Option<String> {
        let value = variable.qualifiers.binding?;
        if unit.dialect.has(feature::PACK_420_OR_ES31) {
            return Some(format!("binding = {value}"));
        }
        if !self.mapped.contains(&variable.name) {
            self.map.bindings.push(Setting { name: name.into(), value });
        }
        None
    }

    fn list_initial_values(&mut self, unit: &Unit, uniform: &Variable) {
        for leaf in self.leaves_of(uniform) {
            let Some(numeric) = leaf.ty.numeric() else { continue };
            let number = |bits| {
                let constant = Constant::from_fn(numeric.column_value().with_lanes(1), |_| bits);
                match numeric.scalar {
                    Scalar::Float => constant.float(0),
                    Scalar::Int => constant.signed(0) as f64,
                    _ => bits as f64,
                }
            };
            self.map.initial_values.push(InitialValue {
                name: unit.names.visible_path(&leaf.name),
                type_name: leaf.type_name(),
                values: initial_scalars(self.program, leaf).map(number).collect(),
            });
        }
    }

    fn list_flattened(&mut self, unit: &Unit, uniform: &Variable) {
        for leaf in self.leaves_of(uniform) {
            if leaf.ty.as_sampler().or(leaf.ty.as_image()).is_some_and(|it| flattened(it, unit.version()) != it) {
                self.map.two_dimensional.push(unit.names.visible_path(&leaf.name));
            }
        }
    }

    /// Each stage has subroutine uniforms of its own, so the name tells the stage.
    fn declare_subroutine_uniform(&mut self, unit: &mut Unit, uniform: &Variable) -> Expression {
        let stage = unit.shader.stage;
        let name = unit.names.fresh_prefixed(&identifier_from(&format!("{}_{}", stage.name(), uniform.name)));
        let typed = unit.typed(uniform.ty, None, &name);
        unit.declare(format_args!("uniform {typed}"));
        let source_name = uniform.name.to_string();
        self.map.subroutine_uniforms.push(SubroutineUniform { name: name.to_string(), stage, source_name });
        Expression::variable(name.as_str(), uniform.ty, None)
    }

    /// Finds the text of each sampler and image, which lowered code knows by its index.
    pub(super) fn name_opaque_uniforms(&self, unit: &Unit, globals: &mut Globals) {
        let shader = unit.shader;
        let expression = |&UniformElement { uniform, element, .. }: &UniformElement| {
            let leaf = &self.program.resources[linker::Interface::Uniform][uniform as usize];
            let mut text = unit.names.visible_path(&leaf.name);
            if let Some(array) = text.strip_suffix("[0]") {
                text = format!("{array}[{element}]");
            }
            // Only a variable knows its precision. A member counts as having none, which is never too high.
            let variable = shader.variables.of_mode(Mode::Uniform).find(|(_, it)| it.name == split_root(&leaf.name).0);
            let precision = variable.and_then(|(_, it)| it.qualifiers.precision);
            let is_member = leaf.name.contains('.');
            let expression = Expression::variable(text, leaf.ty, precision);
            if is_member { expression.with_precision(None) } else { expression }
        };
        if let Some(linked) = self.program.stage(shader.stage) {
            globals.samplers.extend((0..).zip(linked.tables.samplers.iter().map(expression)));
            globals.images.extend((0..).zip(linked.tables.images.iter().map(expression)));
        }
        // The samplers that a key adds are in no table.
        for (id, added) in shader.variables.of_mode(Mode::Uniform) {
            if added.name.starts_with("gl_") && added.ty.as_sampler().is_some() {
                globals.samplers.extend(globals.variables[id].clone().map(|text| (added.placement.sampler, text)));
            }
        }
    }
}

fn image_format(unit: &mut Unit, image: &Variable) -> Option<String> {
    let access = image.qualifiers.access;
    let (needed, what) = match image.qualifiers.format {
        None if access.contains(Access::WRITEONLY) => (feature::DESKTOP, "images without a format"),
        None => (feature::only_with(&[EXT_shader_image_load_formatted]), "loads from images without a format"),
        Some(ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui) => (feature::ALWAYS, ""),
        Some(format) if access.intersects(Access::READONLY | Access::WRITEONLY) => {
            (feature::image_format(format), "images of this format")
        }
        Some(_) => (feature::DESKTOP, "images of this format that are neither `readonly` nor `writeonly`"),
    };
    unit.dialect.require(needed, &image.name, what);
    image.qualifiers.format.map(|format| format.name().to_owned())
}

fn declare_private(unit: &mut Unit, variable: &Variable) -> Expression {
    let name = unit.names.fresh(if variable.name.is_empty() { "table" } else { &variable.name });
    let storage = match variable.mode {
        Mode::Constant => "const ",
        Mode::Shared => "shared ",
        _ => "",
    };
    let precision = variable.qualifiers.precision;
    let mut declaration = format!("{storage}{}", unit.typed(variable.ty, precision, &name));
    if let Some(scalars) = &variable.initializer {
        declaration = format!("{declaration} = {}", unit.initializer(variable.ty, &mut &scalars[..]));
    }
    unit.declare(declaration);
    Expression::variable(name.as_str(), variable.ty, precision)
}
