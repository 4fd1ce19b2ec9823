//! The last phase: lowers IO if the options ask for that, and only then lists the program's inputs and outputs, from
//! the variables that the stages have.

mod io_list;
mod outer;

use io_list::IoList;

use super::allocate::Allocated;
use super::failure::run_on;
use super::optimize::{MergedStage, ProgramCode};
use super::{LinkedProgram, LinkedStage};
use crate::nir::{BlendSupport, PassResult, Shader, lower};
use crate::target::ExtensionSet;

/// Gives nothing if lowering makes a stage too large.
pub fn assemble(allocated: Allocated) -> Option<LinkedProgram> {
    assemble_with(allocated, lower::lower_io_passes)
}

fn assemble_with(allocated: Allocated, lower_io: fn(&mut Shader) -> PassResult) -> Option<LinkedProgram> {
    let declared = allocated.declared();
    let options = declared.options;
    let (ProgramCode { mut stages, links, activity }, mut allocation) = allocated.into_parts();

    let mut io_list = IoList::new(declared, &activity, &stages);
    if options.lower_io {
        for MergedStage { shader, .. } in &mut stages {
            declared.report_failure(run_on(shader, |shader| options.form.prepare(shader)))?;
        }
    }
    io_list.keep_those_without_variables(&stages);
    if options.lower_io {
        for MergedStage { shader, .. } in &mut stages {
            declared.report_failure(run_on(shader, lower_io))?;
        }
    }
    io_list.list(&stages, &mut allocation);

    let mut linked = Vec::with_capacity(stages.len());
    for MergedStage { shader, .. } in stages {
        shader.show("program_resource_list");
        let tables = std::mem::take(&mut allocation.tables[shader.stage as usize]);
        linked.push(LinkedStage { shader, tables });
    }
    let objects = || declared.stages().iter().flat_map(|stage| stage.compiled());
    Some(LinkedProgram {
        stages: linked,
        resources: allocation.resources,
        uniforms: allocation.values,
        limits: allocation.limits,
        version: declared.version,
        separable: options.separable,
        varyings: links,
        blend_support: objects().fold(BlendSupport::default(), |all, object| all.union(object.interface.blend_support)),
        extensions: objects().fold(ExtensionSet::default(), |all, object| all.union(object.interface.extensions)),
        inactive_locations: allocation.inactive_locations,
        outer_varyings: if options.separable { outer::outer_varyings(declared) } else { Vec::new() },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linker::{Checked, Declared, Interface, LinkOptions, Optimized, Reporter};
    use crate::nir::Modes;
    use crate::nir::lower::Form;
    use crate::{Preamble, Source, Stage, Target};

    const VERTEX: &str = "#version 450\nin vec4 corner[2]; in vec4 unread;
        void main() { gl_Position = corner[0] + corner[1]; gl_ClipDistance[0] = 1.0; gl_CullDistance[0] = 1.0; }";

    /// The names of the program's inputs and outputs, when IO is lowered by this pass.
    fn listed(form: Form, lower_io: fn(&mut Shader) -> PassResult) -> Vec<String> {
        let target = Target::named("core").unwrap();
        let shader = crate::compile(Stage::Vertex, &Source::new("test", VERTEX), &target, &Preamble::default());
        let options = LinkOptions { lower_io: true, form, ..LinkOptions::default() };
        let reporter = Reporter::default();
        let declared = Declared::new(&[shader.object().unwrap()], &target, &options, &reporter).unwrap();
        let checked = Checked::new(declared).unwrap();
        let allocated = Allocated::new(Optimized::new(&checked).unwrap()).unwrap();
        let resources = assemble_with(allocated, lower_io).unwrap().resources;
        let io = resources[Interface::ProgramInput].iter().chain(&resources[Interface::ProgramOutput]);
        io.map(|resource| resource.name.to_string()).collect()
    }

    fn lower_and_remove_variables(shader: &mut Shader) -> PassResult {
        lower::lower_io_passes(shader)?;
        let io: Vec<_> = shader.variables.iter().filter(|(_, it)| Modes::IO.has(it.mode)).map(|(id, _)| id).collect();
        for id in io {
            shader.variables.remove(id);
        }
        Ok(true)
    }

    #[test]
    fn inputs_and_outputs_are_listed_from_the_variables_that_lowering_leaves() {
        for form in [Form::empty(), Form::all()] {
            let all = ["corner[0]", "gl_Position", "gl_ClipDistance[0]", "gl_CullDistance[0]"];
            assert_eq!(listed(form, lower::lower_io_passes), all);
            assert_eq!(listed(form, lower_and_remove_variables), [""; 0]);
        }
    }
}
