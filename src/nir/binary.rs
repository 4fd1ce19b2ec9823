//! The binary form: a signature, a version, a checksum, and the shader in `postcard`.
//!
//! Instructions are numbered afresh, so the bytes do not depend on a shader's history. `postcard` stores an enum's
//! variant by position: add variants at the end, and give any other change to a stored type a new version and a
//! reader for the old one.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::function::Operands;
use super::{
    Constant, Function, Info, Invalid, Local, Lowered, Op, Properties, Shader, StageLayout, StateValue, Types, Value,
    ValueType, Variables, Xfb, validate,
};
use crate::Stage;

const SIGNATURE: &[u8; 8] = b"\x89GLSLIR\n";
const VERSION: u32 = 1;

/// Why bytes are not a shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// They lack the signature.
    #[error("this is not the binary form of a shader")]
    Signature,
    /// A later release wrote them.
    #[error("the binary form has version {0}, and this release reads up to version {VERSION}")]
    Version(u32),
    /// They are cut short or changed.
    #[error("the binary form is damaged")]
    Damaged,
    /// They hold IR that breaks a rule.
    #[error("the stored IR is invalid: {0}")]
    Invalid(#[from] Invalid),
}

#[derive(Serialize, Deserialize)]
struct Stored {
    stage: Stage,
    layout: StageLayout,
    lowered: Lowered,
    properties: Properties,
    info: Info,
    xfb: Xfb,
    state: Vec<StateValue>,
    types: Types,
    variables: Variables,
    functions: Vec<StoredFunction>,
}

/// An operand is an index into the body, followed by the values that stand in no body.
#[derive(Serialize, Deserialize)]
struct StoredFunction {
    name: SmolStr,
    params: Vec<ValueType>,
    locals: Vec<Local>,
    body: Vec<(Op, ValueType, bool, Operands)>,
    free: Vec<Free>,
}

#[derive(Serialize, Deserialize)]
enum Free {
    Constant(Constant),
    Undef(ValueType),
    Param(u32),
}

fn checksum(payload: &[u8]) -> [u8; 8] {
    let hash = blake3::hash(payload);
    std::array::from_fn(|index| hash.as_bytes()[index])
}

impl Shader {
    /// The binary form, which every later release reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { stage, layout, lowered, properties, .. } = *self;
        let (info, xfb, state) = (self.info.clone(), self.xfb.clone(), self.state.clone());
        let (types, variables) = (self.types.clone(), self.variables.clone());
        let functions = self.functions.iter().map(StoredFunction::of).collect();
        let stored = Stored { stage, layout, lowered, properties, info, xfb, state, types, variables, functions };
        let payload = postcard::to_stdvec(&stored).expect("plain data");
        [&SIGNATURE[..], &VERSION.to_le_bytes(), &checksum(&payload), &payload].concat()
    }

    /// Reads and validates the binary form.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        let rest = bytes.strip_prefix(SIGNATURE).ok_or(ReadError::Signature)?;
        let (version, rest) = rest.split_first_chunk().ok_or(ReadError::Damaged)?;
        let payload = match (u32::from_le_bytes(*version), rest.split_first_chunk()) {
            (VERSION, Some((sum, payload))) if *sum == checksum(payload) => payload,
            (0..=VERSION, _) => return Err(ReadError::Damaged),
            (later, _) => return Err(ReadError::Version(later)),
        };
        let Stored { stage, layout, lowered, properties, info, xfb, state, types, variables, functions } =
            postcard::from_bytes(payload).map_err(|_| ReadError::Damaged)?;
        let functions =
            functions.into_iter().map(StoredFunction::build).collect::<Option<_>>().ok_or(ReadError::Damaged)?;
        let mut shader =
            Self { layout, lowered, properties, info, xfb, state, types, variables, functions, ..Self::new(stage) };
        shader.move_inactive_resources();
        validate(&shader)?;
        Ok(shader)
    }
}

impl StoredFunction {
    fn of(function: &Function) -> Self {
        let mut ids = vec![None; function.id_bound()];
        function.body().iter().zip(0..).for_each(|(value, id)| ids[value.index()] = Some(Value(id)));
        let mut free = Vec::new();
        let mut id_of = |&value: &Value| {
            *ids[value.index()].get_or_insert_with(|| {
                free.push(match (function.op(value), function.constant(value)) {
                    (Op::Param(index), _) => Free::Param(index),
                    (_, Some(&constant)) => Free::Constant(constant),
                    _ => Free::Undef(function.ty(value)),
                });
                Value((function.body().len() + free.len() - 1) as u32)
            })
        };
        let body = function.body().iter().map(|&it| {
            (
                function.op(it),
                function.ty(it),
                function.is_exact(it),
                function.operands(it).iter().map(&mut id_of).collect(),
            )
        });
        let body = body.collect();
        Self {
            name: function.name.clone(),
            params: function.params.clone(),
            locals: function.locals.clone(),
            body,
            free,
        }
    }

    fn build(self) -> Option<Function> {
        let mut function = Function::new(self.name);
        (function.params, function.locals) = (self.params, self.locals);
        function.reserve(self.body.len() + self.free.len());
        for (op, ty, exact, operands) in &self.body {
            let value = function.emit(*op, *ty, operands);
            function.set_exact(value, *exact);
        }
        let is_sound = |ty: &ValueType| (1..=4).contains(&ty.lanes);
        for free in self.free {
            let expected = function.id_bound();
            let value = match free {
                Free::Constant(Constant { ty, bits }) if is_sound(&ty) && ty.kind.bits() > 0 => {
                    function.intern(Constant::from_fn(ty, |lane| ty.kind.integer_bits(bits[lane])))
                }
                Free::Undef(ty) if is_sound(&ty) => function.undef(ty),
                Free::Param(index) => function.create(Op::Param(index), *function.params.get(index as usize)?, &[]),
                _ => return None,
            };
            (value.index() == expected).then_some(())?;
        }
        function.params.iter().all(is_sound).then_some(function)
    }
}

/// As the bytes of [`Shader::to_bytes`].
impl Serialize for Shader {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.to_bytes())
    }
}

impl<'de> Deserialize<'de> for Shader {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes: std::borrow::Cow<[u8]> = serde_bytes::deserialize(deserializer)?;
        Self::from_bytes(&bytes).map_err(serde::de::Error::custom)
    }
}
