//! The names that extensions give to entry points of the core.
//!
//! A suffix alone makes no alias: `glGetProgramivARB` belongs to assembly programs, and `glGetObjectLabelEXT` takes other
//! enumerants than `glGetObjectLabel`.

/// Each suffix, with the entry points that also exist with it, less their `gl`.
const SUFFIXED: [(&str, &str); 4] = [
    (
        "ARB",
        "BindAttribLocation CompileShader GetActiveAttrib GetActiveUniform GetAttribLocation GetShaderSource \
         GetUniformLocation GetUniformfv GetUniformiv GetnUniformdv GetnUniformfv GetnUniformiv GetnUniformuiv \
         LinkProgram ProgramParameteri ShaderSource SpecializeShader ValidateProgram",
    ),
    (
        "EXT",
        "ActiveShaderProgram BindFragDataLocation BindFragDataLocationIndexed BindProgramPipeline \
         CreateShaderProgramv DeleteProgramPipelines GenProgramPipelines GetFragDataIndex GetFragDataLocation \
         GetProgramPipelineInfoLog GetProgramPipelineiv GetProgramResourceLocationIndex \
         GetTransformFeedbackVarying GetUniformuiv GetnUniformfv GetnUniformiv IsProgramPipeline ProgramParameteri \
         TransformFeedbackVaryings UseProgramStages ValidateProgramPipeline",
    ),
    ("OES", "GetProgramBinary ProgramBinary"),
    ("KHR", "GetObjectLabel GetnUniformfv GetnUniformiv GetnUniformuiv ObjectLabel"),
];

const RENAMED: [(&str, &str); 7] = [
    ("glAttachObjectARB", "glAttachShader"),
    ("glCreateProgramObjectARB", "glCreateProgram"),
    ("glCreateShaderObjectARB", "glCreateShader"),
    ("glDetachObjectARB", "glDetachShader"),
    ("glGetIntegerIndexedvEXT", "glGetIntegeri_v"),
    ("glMaxShaderCompilerThreadsARB", "glMaxShaderCompilerThreadsKHR"),
    ("glUseProgramObjectARB", "glUseProgram"),
];

/// The name that an alias stands for.
pub(super) fn resolve(name: &str) -> Option<&str> {
    if let Some(&(_, core)) = RENAMED.iter().find(|&&(alias, _)| alias == name) {
        return Some(core);
    }
    let (core, suffix) = name.split_at_checked(name.len().checked_sub(3)?)?;
    let (_, listed) = SUFFIXED.iter().find(|&&(known, _)| known == suffix)?;
    let stem = core.strip_prefix("gl")?;
    (listed.split(' ').any(|known| known == stem) || is_setter_alias(stem, suffix)).then_some(core)
}

/// Whether a setter of uniforms, such as `Uniform3fv`, has a suffix. The caller checks that the setter exists.
fn is_setter_alias(stem: &str, suffix: &str) -> bool {
    let ty = stem.rsplit(|letter: char| letter.is_ascii_digit()).next();
    let is_oblong = stem.matches(|letter: char| letter.is_ascii_digit()).count() > 1;
    match (suffix, ty) {
        ("ARB", Some("f" | "fv" | "i" | "iv")) => stem.starts_with("Uniform") && !is_oblong,
        ("EXT", Some("ui" | "uiv")) if stem.starts_with("Uniform") => true,
        ("EXT", Some("f" | "fv" | "i" | "iv" | "ui" | "uiv" | "d" | "dv")) => stem.starts_with("ProgramUniform"),
        _ => false,
    }
}
