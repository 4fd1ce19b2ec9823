//! Uniform and storage blocks, with each member where the linker put it.

use std::fmt::Write;

use super::uniforms::access_words;
use super::{Interface, layout_qualifier};
use crate::frontend::language as feature;
use crate::glsl::expression::Expression;
use crate::glsl::names::{Names, identifier_from, split_root};
use crate::glsl::unit::Unit;
use crate::linker::{self, LinkedProgram};
use crate::nir::layout::{Rules, align_up};
use crate::nir::{Contents, Mode, Packing, Shader, Struct, Variable};

/// The resource list names a member after its block exactly if that has an instance name.
fn has_instance_name(program: &LinkedProgram, shader: &Shader, block: &Variable) -> bool {
    let (blocks, members) = match block.mode {
        Mode::Ubo => (linker::Interface::UniformBlock, linker::Interface::Uniform),
        _ => (linker::Interface::ShaderStorageBlock, linker::Interface::BufferVariable),
    };
    let listed = program.resources[blocks].iter().find(|it| split_root(&it.name).0 == block.name);
    let first_member =
        listed.and_then(|it| it.members.first()).map(|&index| &program.resources[members][index as usize]);
    shader.types.as_array(block.ty).is_some() || first_member.is_some_and(|it| split_root(&it.name).0 == block.name)
}

fn members<'a>(shader: &'a Shader, block: &Variable) -> &'a Struct {
    shader.types.as_struct(shader.types.innermost(block.ty)).expect("a block has members")
}

pub fn keep_names(program: &LinkedProgram, shader: &Shader, block: &Variable, names: &mut Names) {
    names.keep(&block.name);
    if !has_instance_name(program, shader, block) {
        for field in &members(shader, block).fields {
            names.keep(&field.name);
        }
    }
}

impl Interface<'_> {
    pub(super) fn declare_block(&mut self, unit: &mut Unit, block: &Variable) -> Expression {
        let shader = unit.shader;
        let name = unit.names.visible(&block.name);
        let storage = if block.mode == Mode::Ubo { "uniform" } else { "buffer" };
        unit.dialect.require_word(storage, &block.name);
        let packing = block.qualifiers.packing.unwrap_or(Packing::Shared);
        let mut entries = vec![match (packing, block.mode) {
            (Packing::Std140, _) => "std140".to_owned(),
            (Packing::Std430, Mode::Ssbo) => "std430".to_owned(),
            // The source left the layout to the driver, so the application asks for it.
            _ => "shared".to_owned(),
        }];
        entries.extend(self.binding_entry(unit, block, &name));
        let members = member_lines(unit, members(shader, block), Rules { packing, row_major: false });

        let mut instance = String::new();
        let mut declarator = String::new();
        if has_instance_name(self.program, shader, block) {
            let mut hint = block.name.to_string();
            hint[..1].make_ascii_lowercase();
            instance = unit.names.fresh(&hint).into();
            declarator = format!(" {instance}{}", shader.types.display_dimensions(block.ty));
            if shader.types.as_array(block.ty).is_some_and(|(element, _)| shader.types.as_array(element).is_some()) {
                for needed in [feature::DESKTOP, feature::ARRAYS_OF_ARRAYS] {
                    unit.dialect.require(needed, &block.name, "arrays of arrays of blocks");
                }
            }
        }
        unit.declare(format_args!("{}{storage} {name} {{\n{members}}}{declarator}", layout_qualifier(&entries)));
        Expression::variable(instance, block.ty, None)
    }
}

fn member_lines(unit: &mut Unit, block: &Struct, rules: Rules) -> String {
    let types = &unit.shader.types;
    let mut lines = String::new();
    let mut end = 0;
    for (field, (offset, extent)) in block.fields.iter().zip(types.member_extents(block, rules)) {
        let mut entries = Vec::new();
        if offset != align_up(end, extent.alignment) {
            if unit.dialect.has(feature::ENHANCED_LAYOUTS) {
                entries.push(format!("offset = {offset}"));
            } else {
                pad(&mut lines, &block.name, end, offset);
            }
        }
        if field.qualifiers.row_major && types.contains(field.ty, Contents::MATRIX) {
            entries.push("row_major".into());
        }
        let name = unit.names.keep_member(&field.name);
        let typed = unit.typed(field.ty, field.qualifiers.precision, &name);
        _ = writeln!(lines, "    {}{}{typed};", layout_qualifier(&entries), access_words(field.qualifiers.access));
        end = offset.saturating_add(extent.size);
    }
    lines
}

/// Fills a gap with members, whose names are the same in every stage.
fn pad(lines: &mut String, block: &str, mut start: u32, end: u32) {
    let block = identifier_from(block);
    while start < end {
        let vectors = if start.is_multiple_of(16) { (end - start) / 16 } else { 0 };
        if vectors > 0 {
            _ = writeln!(lines, "    vec4 glslink_{block}_gap{start}[{vectors}];");
        } else {
            _ = writeln!(lines, "    float glslink_{block}_gap{start};");
        }
        start += (16 * vectors).max(4);
    }
}
