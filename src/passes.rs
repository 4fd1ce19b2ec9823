//! Every pass by name, as `glslink opt` runs them.
//!
//! ```
//! let mut stages = glslink::nir::parse_stages("shader vertex\nfunction @main()\n  %0: f32 = fadd 1.0, 2.0")?;
//! glslink::passes::find("dce").expect("a pass").run(&mut stages)?;
//! assert!(stages[0].main().body().is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::linker::cross_stage;
use crate::nir::{Contract, Modes, PassResult, Shader, lower, opt};

/// A pass, with default options if it has any.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    name: &'static str,
    summary: &'static str,
    scope: Scope,
}

#[derive(Clone, Copy, Debug)]
enum Scope {
    Each(fn(&mut Shader) -> PassResult),
    Pairs(fn(&mut Shader, &mut Shader) -> PassResult),
    All(fn(&mut [Shader]) -> PassResult),
}

impl Pass {
    /// The name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in a line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Runs it on the stages of one program, which are in pipeline order.
    pub fn run(&self, stages: &mut [Shader]) -> PassResult {
        match self.scope {
            Scope::Each(pass) => stages.iter_mut().try_fold(false, |changed, shader| Ok(pass(shader)? | changed)),
            Scope::Pairs(pass) => (1..stages.len()).try_fold(false, |changed, consumer| {
                let (before, after) = stages.split_at_mut(consumer);
                Ok(pass(&mut before[consumer - 1], &mut after[0])? | changed)
            }),
            Scope::All(pass) => pass(stages),
        }
    }
}

/// The pass of this name.
pub fn find(name: &str) -> Option<&'static Pass> {
    ALL.iter().find(|pass| pass.name == name)
}

macro_rules! passes {
    ($($name:literal $summary:literal => $scope:ident($run:expr);)*) => {
        /// Every pass, in about the order of the pipeline.
        pub static ALL: &[Pass] = &[$(Pass { name: $name, summary: $summary, scope: Scope::$scope($run) }),*];
    };
}

passes! {
    "lower_returns" "Turns returns into breaks out of a loop that runs once" => Each(opt::lower_returns);
    "inline" "Pastes every call into the entry point" => Each(opt::inline);
    "optimize" "Runs the standard optimisations" => Each(opt::optimize);
    "lower_global_vars_to_local" "Makes globals locals of the entry point" => Each(lower::lower_global_vars_to_local);
    "lower_outputs_to_temporaries" "Stores each output once, at the end or before each vertex"
        => Each(lower::lower_outputs_to_temporaries);
    "opt_elide_copies" "Uses arrays and structures in place, and not through copies" => Each(opt::opt_elide_copies);
    "split_var_copies" "Splits copies into leaves, with wildcards for arrays" => Each(lower::split_var_copies);
    "lower_var_copies" "Turns copies into loads and stores" => Each(lower::lower_var_copies);
    "lower_vars_to_ssa" "Promotes directly addressed locals to values" => Each(opt::lower_vars_to_ssa);
    "propagate_invariant" "Marks what feeds invariant and precise variables as exact" => Each(opt::propagate_invariant);
    "simplify" "Folds, simplifies and numbers values, and removes dead control flow" => Each(opt::simplify);
    "opt_dead_cf" "Removes constant branches, unreachable code and trivial phis" => Each(opt::opt_dead_cf);
    "opt_undef" "Folds selects, vectors and stores of undefined values" => Each(opt::opt_undef);
    "opt_peephole_select" "Flattens small ifs into selects" => Each(opt::opt_peephole_select);
    "opt_copy_prop_vars" "Forwards stored and loaded values through memory" => Each(opt::opt_copy_prop_vars);
    "opt_dead_write_vars" "Removes the stores to buffers and shared memory that are overwritten" => Each(opt::opt_dead_write_vars);
    "remove_unread_shared" "Removes the stores to shared variables that nothing reads" => Each(opt::remove_unread_shared);
    "opt_constant_tables" "Turns the indexed locals that hold only constants into tables" => Each(opt::opt_constant_tables);
    "opt_merge_loads" "Turns a load in each arm of an if into one after it, through a phi of derefs" => Each(opt::opt_merge_loads);
    "loop_analyze" "Finds trip counts, which `glslink opt` prints" => Each(unchanged);
    "unroll_loops" "Unrolls the counted loops that gain by it, and nests those that run once" => Each(opt::unroll_loops);
    "dce" "Removes dead instructions, lanes, branches, loops and stores" => Each(opt::dce);
    "remove_dead_variables" "Drops the unused variables of every mode"
        => Each(|shader| opt::remove_dead_variables(shader, Modes::all()));

    "lower_io_arrays_to_elements" "Splits varying arrays and matrices in both stages"
        => Pairs(lower::lower_io_arrays_to_elements);
    "remove_unused_varyings" "Turns the varyings that the other stage lacks into globals"
        => Pairs(lower::remove_unused_varyings);
    "opt_varyings" "Optimises and packs the varyings between all the stages" => All(cross_stage::opt_varyings);

    "lower_indirect_derefs" "Turns dynamic indices into locals, inputs and outputs into trees of ifs"
        => Each(|shader| lower::lower_indirect_derefs(shader, Modes::LOCAL | Modes::IO));
    "lower_io_arrays_to_elements_no_indirects" "Splits all of one stage's input and output arrays"
        => Each(lower::lower_io_arrays_to_elements_no_indirects);
    "lower_io_types" "Flattens aggregate inputs and outputs" => Each(lower::lower_io_types);
    "lower_io_to_scalar_early" "Splits varying variables by component" => Each(lower::lower_io_to_scalar_early);
    "lower_clip_cull_distance_arrays" "Merges clip and cull distances into one compact array"
        => Each(lower::lower_clip_cull_distance_arrays);
    "lower_system_values" "Turns system values into intrinsics or formulas" => Each(lower::lower_system_values);
    "lower_io" "Turns input and output derefs into slot intrinsics" => Each(|shader| lower::lower_io(shader, Modes::IO));
    "lower_io_passes" "Lowers all IO and cleans up, keeping the variables" => Each(lower::lower_io_passes);
    "lower_io_to_scalar" "Splits lowered inputs and outputs by component" => Each(lower::lower_io_to_scalar);
    "gather_info" "Recomputes the tables of slots and the features in use" => Each(lower::gather_info);

    "gl_nir_lower_samplers_as_deref" "Lifts samplers and images out of structures"
        => Each(lower::lower_samplers_as_deref);
    "gl_nir_lower_samplers" "Turns sampler derefs into an index and an offset" => Each(lower::lower_samplers);
    "gl_nir_lower_images" "Turns image derefs into an index and an offset" => Each(lower::lower_images);
    "gl_nir_lower_atomics" "Turns counter derefs into a buffer and a byte offset" => Each(lower::lower_atomics);
    "st_nir_lower_builtin" "Turns built-in uniforms into listed state values" => Each(lower::lower_builtin);
    "lower_deref_phis" "Loads from blocks and shared memory in the arms of an if, and not through a phi of derefs"
        => Each(|shader| lower::lower_deref_phis(shader, Modes::all()));
    "lower_uniforms" "Turns derefs of the default block into byte offsets" => Each(lower::lower_uniforms);
    "gl_nir_lower_buffers" "Turns block derefs into a buffer and a byte offset" => Each(lower::lower_buffers);
    "lower_explicit_io" "Does the same for blocks and shared memory"
        => Each(|shader| lower::lower_explicit_io(shader, Modes::all()));
    "lower_indirect_operands" "Turns the run-time choice of a slot, sampler, image or buffer into trees of ifs"
        => Each(|shader| lower::lower_indirect_operands(shader, lower::Indirect::all()));

    "lower_tex" "Rewrites projectors, rectangles, offsets and gradients; clamps sampler 1 and takes sampler 2 for YUV"
        => Each(|shader| lower::lower_tex(shader, &TEX));
    "lower_base_vertex" "Makes the base vertex 0, for a draw without indices" => Each(lower::lower_base_vertex);
    "lower_clamp_color_outputs" "Saturates colours" => Each(lower::lower_clamp_color_outputs);
    "lower_captured_builtins" "Makes transform feedback capture copies of what the rasterizer reads"
        => Each(lower::lower_captured_builtins);
    "lower_unwritten_captures" "Writes a zero to each feedback buffer that captures only unwritten outputs"
        => Each(lower::lower_unwritten_captures);
    "lower_clip_planes" "Clips by planes 0 and 2, and zeroes the other distances"
        => Each(|shader| lower::lower_clip_planes(shader, 0b101));
    "lower_point_size" "Writes the state's point size, if the shader writes none"
        => Each(|shader| lower::lower_point_size(shader, true));
    "lower_clip_halfz" "Maps the position's depth to the range from 0 to w" => Each(lower::lower_clip_halfz);
    "lower_unwritten_inputs" "Gives defaults to the inputs that the previous stage does not write"
        => Pairs(|producer, consumer| lower::lower_unwritten_inputs(consumer, &producer.info.outputs));
    "lower_wpos_ytransform" "Adapts the window's origin and pixel centre" => Each(lower::lower_wpos_ytransform);
    "lower_wpos_center" "Adds 0.5 to the fragment's position" => Each(|shader| lower::lower_wpos_center(shader, false));
    "lower_drawpixels" "Fetches the colour from a texture, with scale, bias and maps"
        => Each(|shader| lower::lower_drawpixels(shader, lower::DrawPixels { scale_and_bias: true, maps: true }, false));
    "lower_two_sided_color" "Reads the back colours on back faces" => Each(lower::lower_two_sided_color);
    "lower_flatshade" "Makes the colours flat" => Each(lower::lower_flatshade);
    "lower_sample_shading" "Interpolates the inputs at each sample" => Each(lower::lower_sample_shading);
    "lower_single_sampled" "Drops the sample mask, and interpolates at the centre for any sample"
        => Each(lower::lower_single_sampled);
    "lower_quad_primitive_id" "Halves a fragment's primitive ID, for quads drawn as triangles"
        => Each(lower::lower_quad_primitive_id);
    "lower_polygon_primitive_id" "Makes a fragment's primitive ID 0, for a polygon drawn as triangles"
        => Each(lower::lower_polygon_primitive_id);
    "lower_alpha_test" "Discards unless alpha is less than the reference"
        => Each(|shader| lower::lower_alpha_test(shader, lower::Comparison::Less));
    "lower_blend_equation" "Multiplies the first colour with the framebuffer's, as `GL_MULTIPLY` does"
        => Each(|shader| lower::lower_blend_equation(shader, crate::nir::BlendEquation::Multiply));
    "lower_fragcolor" "Writes `gl_FragColor` to two draw buffers" => Each(|shader| lower::lower_fragcolor(shader, 2));

    "lower_phis_to_scalar" "Splits vector phis" => Each(lower::lower_phis_to_scalar);
    "lower_locals_to_regs" "Turns the remaining locals into register arrays" => Each(lower::lower_locals_to_regs);
    "rematerialize_derefs" "Rebuilds each deref chain in the block that uses it" => Each(lower::rematerialize_derefs);
    "from_ssa" "Turns phis into registers" => Each(lower::from_ssa);

    "validate" "Checks the IR, as reading it does anyway" => Each(unchanged);
    "clone" "Replaces the shader by a deep copy" => Each(|shader| replace(shader, "clone", Shader::clone));
    "serialize" "Replaces the shader by what its binary form reads back as"
        => Each(|shader| replace(shader, "serialize", |it| Shader::from_bytes(&it.to_bytes()).expect("valid IR")));
}

const TEX: lower::TexOptions = lower::TexOptions {
    projectors: true,
    rectangles: true,
    offsets: true,
    gradients: true,
    clamp: [1 << 1; 3],
    yuv: 1 << 2,
    depth_modes: Some([lower::DepthMode::Luminance; 32]),
};

fn unchanged(_: &mut Shader) -> PassResult {
    Ok(false)
}

fn replace(shader: &mut Shader, name: &'static str, copy: fn(&Shader) -> Shader) -> PassResult {
    Contract::new(name).run(shader, |shader| {
        *shader = Shader { observer: shader.observer.clone(), ..copy(shader) };
        Ok(false)
    })
}
