//! Declares what is active although no code uses it: blocks that are not `packed`, and uniforms with an initialiser.
//!
//! An application may query those, but no stage's IR holds them. So their types are rebuilt from the resource list.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::glsl::names::split_root;
use crate::linker::{Interface, LinkedProgram, Resource, leaves};
use crate::nir::layout::{Rules, scalar_size};
use crate::nir::{Field, Mode, Packing, Qualifiers, Shader, Struct, Type, Types, Variable};

/// A resource, and the part of its name that is still to be read.
type Leaf<'a> = (&'a str, &'a Resource);

/// Adds the variables to the last stage. Every device lets that one have storage blocks.
pub fn declare_unused(program: &LinkedProgram, stages: &mut [Shader]) {
    let variables = stages.iter().flat_map(|shader| shader.variables.iter());
    let declared: FxHashSet<(Mode, SmolStr)> = variables.map(|(_, it)| (it.mode, it.name.clone())).collect();
    let is_missing = |mode, resource: &Resource| !declared.contains(&(mode, split_root(&resource.name).0.into()));
    let Some(Shader { types, variables, .. }) = stages.last_mut() else { return };

    let kinds = [
        (Mode::Ubo, Interface::UniformBlock, Interface::Uniform),
        (Mode::Ssbo, Interface::ShaderStorageBlock, Interface::BufferVariable),
    ];
    for (mode, blocks, members) in kinds {
        let missing = named(program.resources[blocks].iter().filter(|block| is_missing(mode, block)));
        for instances in by_root(&missing) {
            variables.add(block(types, mode, instances, &program.resources[members]));
        }
    }

    let uniforms = program.resources[Interface::Uniform].iter();
    let has_value = |uniform: &&Resource| uniform.buffer.is_none() && uniform.offset.is_some();
    let missing = named(uniforms.filter(has_value).filter(|uniform| is_missing(Mode::Uniform, uniform)));
    for leaves in by_root(&missing) {
        let Field { name, ty, .. } = field(types, leaves);
        let scalars = leaves.iter().flat_map(|(_, leaf)| initial_scalars(program, leaf));
        variables.add(Variable { initializer: Some(scalars.collect()), ..Variable::new(name, ty, Mode::Uniform) });
    }
}

/// The bits of each scalar of a uniform of the default block, after linking.
pub fn initial_scalars(program: &LinkedProgram, uniform: &Resource) -> impl Iterator<Item = u64> {
    let size = uniform.ty.numeric().map_or(0, scalar_size) as usize;
    (0..uniform.array_size).flat_map(|element| uniform.scalar_offsets(element)).map(move |offset| {
        let mut bytes = [0; 8];
        bytes[..size].copy_from_slice(&program.uniforms.block[offset..][..size]);
        u64::from_le_bytes(bytes)
    })
}

fn named<'a>(resources: impl Iterator<Item = &'a Resource>) -> Vec<Leaf<'a>> {
    resources.map(|resource| (resource.name.as_str(), resource)).collect()
}

fn by_root<'a, 'b>(leaves: &'a [Leaf<'b>]) -> impl Iterator<Item = &'a [Leaf<'b>]> {
    leaves.chunk_by(|a, b| split_root(a.0).0 == split_root(b.0).0)
}

/// The leaves whose names start with `prefix`, less that.
fn under<'a>(leaves: &[Leaf<'a>], prefix: &str) -> Vec<Leaf<'a>> {
    leaves.iter().filter_map(|&(name, leaf)| Some((name.strip_prefix(prefix)?, leaf))).collect()
}

fn block(types: &mut Types, mode: Mode, instances: &[Leaf], all_members: &[Resource]) -> Variable {
    let (last_name, last) = instances[instances.len() - 1];
    let (name, last_subscripts) = split_root(last_name);
    let members = named(last.members.iter().map(|&index| &all_members[index as usize]));
    // The members of a block with an instance name start with the block's.
    let prefixed = under(&members, &format!("{name}."));
    let members = if prefixed.is_empty() { members } else { prefixed };

    let mut fields = Vec::new();
    for leaves in by_root(&members) {
        let mut field = field(types, leaves);
        let (_, first) = leaves[0];
        if first.top_level_array_stride != 0
            && let Some((element, _)) = types.as_array(field.ty)
        {
            field.ty = types.array(element, stated_length(first.top_level_array_size));
        }
        field.qualifiers.offset = first.offset;
        field.qualifiers.row_major = leaves.iter().any(|(_, leaf)| leaf.row_major);
        fields.push(field);
    }
    let is_std140 = fields.iter().zip(by_root(&members)).all(|(field, leaves)| is_std140(types, field, leaves));

    let mut ty = types.structure(Struct { name: name.into(), fields, redeclaration: 0 });
    for last_index in last_subscripts.split(['[', ']']).rev().filter_map(|index| index.parse::<u32>().ok()) {
        ty = types.array(ty, Some(last_index + 1));
    }
    let qualifiers = Qualifiers {
        packing: Some(if is_std140 { Packing::Std140 } else { Packing::Std430 }),
        binding: Some(instances[0].1.binding).filter(|&binding| binding != 0),
        ..Qualifiers::default()
    };
    Variable { qualifiers, ..Variable::new(name, ty, mode) }
}

/// Whether `std140` puts a member's leaves where they are.
fn is_std140(types: &Types, field: &Field, listed: &[Leaf]) -> bool {
    let rules = Rules::STD140.inside(field);
    let (_, first) = listed[0];
    let Some(offset) = first.offset else { return false };
    let mut agrees = offset.is_multiple_of(types.extent(field.ty, rules).alignment);
    let mut ty = field.ty;
    if first.top_level_array_stride != 0
        && let Some((element, _)) = types.as_array(ty)
    {
        agrees &= first.top_level_array_stride == types.array_stride(element, rules);
        ty = element;
    }
    let place = |it: &Resource| (it.offset, it.array_stride, it.matrix_stride);
    let mut listed = listed.iter();
    leaves::walk(types, "", ty, offset, rules, &mut |leaf| {
        agrees &= listed.next().is_some_and(|(_, resource)| place(resource) == place(&leaf.resource_in_buffer(types)));
    });
    agrees
}

/// The resource list says 0 for an array whose buffer decides its size.
fn stated_length(listed: u32) -> Option<u32> {
    (listed != 0).then_some(listed)
}

/// The variable or member that has these leaves.
fn field(types: &mut Types, leaves: &[Leaf]) -> Field {
    let (name, _) = split_root(leaves[0].0);
    Field { name: name.into(), ty: type_of(types, &under(leaves, name)), qualifiers: Qualifiers::default() }
}

fn type_of(types: &mut Types, leaves: &[Leaf]) -> Type {
    match leaves[0] {
        ("", leaf) => leaf.ty,
        ("[0]", leaf) => types.array(leaf.ty, stated_length(leaf.array_size)),
        (rest, _) if rest.starts_with('[') => {
            let first_element = under(leaves, "[0]");
            let element = type_of(types, &first_element);
            types.array(element, Some((leaves.len() / first_element.len()) as u32))
        }
        _ => {
            let fields = by_root(&under(leaves, ".")).map(|leaves| field(types, leaves)).collect();
            types.structure(Struct { name: SmolStr::default(), fields, redeclaration: 0 })
        }
    }
}
