//! The commands that ask about a program's resources, or choose among programs.

use glslink::Stage;
use glslink::linker::{Interface, Property, Resource};
use glslink::nir::Type;

use super::{Session, unknown_command};
use crate::conformance::{Run, Stop, words};

pub(super) fn stage(enumerant: &str) -> Run<Stage> {
    let named = |stage: &Stage| format!("GL_{}_SHADER", stage.name()).eq_ignore_ascii_case(enumerant);
    Stage::ALL.iter().copied().find(named).ok_or_else(unknown_command)
}

/// `uniform_block` for `GL_UNIFORM_BLOCK`.
fn plain(enumerant: &str) -> String {
    enumerant.trim_start_matches("GL_").to_lowercase()
}

/// The type that an enumerant such as `GL_UNSIGNED_INT_VEC3` names.
fn named_type(enumerant: &str) -> Run<Type> {
    let name = plain(enumerant).replace("unsigned_", "u");
    let name =
        name.split_once('_').map_or(name.clone(), |(scalar, shape)| format!("{}{shape}", scalar[..1].replace('f', "")));
    words::numeric(&name).map(|ty| Type::matrix(ty.scalar, ty.columns, ty.rows))
}

fn expect(found: i64, expected: &str) -> Run {
    let expected = match expected {
        "GL_TRUE" => 1,
        "GL_FALSE" => 0,
        number => number.parse().map_err(|_| unknown_command())?,
    };
    if found == expected { Ok(()) } else { Err(Stop::Fail(format!("expected {expected}, found {found}"))) }
}

fn check(resource: &Resource, property: &str, expected: &str) -> Run {
    let referrer = property.strip_prefix("referenced_by_").map(|name| stage(&format!("GL_{name}"))).transpose()?;
    match (property, referrer) {
        (_, Some(stage)) => expect(resource.referenced_by.contains(stage).into(), expected),
        ("type", _) if resource.ty == named_type(expected)? => Ok(()),
        ("type", _) => Err(Stop::Fail(format!("expected {expected}, found {}", resource.type_name()))),
        ("name_length", _) => expect(resource.name.len() as i64 + 1, expected),
        _ => {
            let name = if property == "size" { "array_size" } else { property };
            let property = Property::ALL.iter().find(|it| it.name() == name).ok_or_else(unknown_command)?;
            expect(resource.property(*property).into(), expected)
        }
    }
}

impl Session<'_> {
    pub(super) fn query(&mut self, words: &[&str]) -> Run {
        let linked = self.executable()?.linked().clone();
        let find = |interface: Interface, name: &str| match linked.resources.index_of(interface, name) {
            Some(index) => Ok(&linked.resources[interface][index]),
            None => Err(Stop::Fail(format!("`{name}` is not active"))),
        };
        let count = |interface: Interface| linked.resources[interface].len() as i64;
        match *words {
            ["active", "shader", "program", enumerant] => {
                self.active =
                    self.gl.stage_program(stage(enumerant)?).ok_or(Stop::Fail("no program has that stage".into()))?;
                Ok(())
            }
            ["program", "binary", "save", "restore"] => {
                let binary = self.gl.program_binary(self.active)?;
                self.gl.load_program_binary(self.active, &binary)?;
                self.variants = [None, None];
                self.bind_uniform_blocks()
            }
            ["active", "uniform", name, property, expected] => {
                check(find(Interface::Uniform, name)?, plain(property).trim_start_matches("uniform_"), expected)
            }
            ["verify", "program_interface_query", interface, name, property, expected] => {
                let interface =
                    Interface::all().find(|it| it.name() == plain(interface)).ok_or_else(unknown_command)?;
                check(find(interface, name)?, &plain(property), expected)
            }
            ["verify", "program_query", "GL_ACTIVE_UNIFORMS", expected] => expect(count(Interface::Uniform), expected),
            ["verify", "program_query", "GL_ACTIVE_UNIFORM_BLOCKS", expected] => {
                expect(count(Interface::UniformBlock), expected)
            }
            _ => Err(unknown_command()),
        }
    }
}
