//! The binary form: a signature, a version, a checksum, and the shader's parts in the order of the schema.

use super::codec::{Coded, Damaged, Decoded, Reader, Version, Writer};
use super::tables::coded_enum;
use crate::nir::{
    Constant, Function, Invalid, Local, Op, Operands, Precision, Shader, SideTable, Value, ValueType, validate,
};

const SIGNATURE: &[u8; 8] = b"\x89GLSLIR\n";
const LATEST: u32 = Version::LATEST as u32;

/// Why bytes are not a shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// They lack the signature.
    #[error("this is not the binary form of a shader")]
    Signature,
    /// A later release wrote them.
    #[error("the binary form has version {0}, and this release reads up to version {LATEST}")]
    Version(u32),
    /// They are cut short or changed.
    #[error("the binary form is damaged")]
    Damaged,
    /// They hold IR that breaks a rule.
    #[error("the stored IR is invalid: {0}")]
    Invalid(#[from] Invalid),
}

fn checksum(payload: &[u8]) -> [u8; 8] {
    let hash = blake3::hash(payload);
    std::array::from_fn(|index| hash.as_bytes()[index])
}

/// Checks the header, and gives the version and what follows the header.
fn open(bytes: &[u8]) -> Result<(Version, &[u8]), ReadError> {
    let rest = bytes.strip_prefix(SIGNATURE).ok_or(ReadError::Signature)?;
    let (number, rest) = rest.split_first_chunk().ok_or(ReadError::Damaged)?;
    let version = match u32::from_le_bytes(*number) {
        0 => return Err(ReadError::Damaged),
        number => Version::numbered(number).ok_or(ReadError::Version(number))?,
    };
    match rest.split_first_chunk() {
        Some((sum, payload)) if *sum == checksum(payload) => Ok((version, payload)),
        _ => Err(ReadError::Damaged),
    }
}

impl Shader {
    /// The binary form, which every later release reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let payload = write_shader(self);
        [&SIGNATURE[..], &LATEST.to_le_bytes(), &checksum(&payload), &payload].concat()
    }

    /// Reads and validates the binary form.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        let (version, payload) = open(bytes)?;
        let mut shader = read_shader(Reader::new(version, payload)).map_err(|Damaged| ReadError::Damaged)?;
        if version == Version::One {
            shader.move_inactive_resources();
        }
        validate(&shader)?;
        Ok(shader)
    }
}

fn write_shader(shader: &Shader) -> Vec<u8> {
    let mut writer = Writer::new();
    shader.stage.write(&mut writer);
    shader.layout.write(&mut writer);
    shader.lowered.write(&mut writer);
    shader.properties.write(&mut writer);
    shader.info.write(&mut writer);
    shader.xfb.write(&mut writer);
    shader.state.write(&mut writer);
    shader.types.write(&mut writer);
    shader.variables.write(&mut writer);
    shader.functions.write(&mut writer);
    writer.finish()
}

fn read_shader(mut reader: Reader<'_>) -> Decoded<Shader> {
    let shader = Shader {
        stage: reader.read()?,
        layout: reader.read()?,
        lowered: reader.read()?,
        properties: reader.read()?,
        info: reader.read()?,
        xfb: reader.read()?,
        state: reader.read()?,
        types: reader.read()?,
        variables: reader.read()?,
        functions: reader.read()?,
        observer: None,
    };
    reader.finish()?;
    Ok(shader)
}

#[inline]
fn read_precision(reader: &mut Reader<'_>) -> Decoded<Option<Precision>> {
    match reader.version {
        Version::One => Ok(None),
        Version::Two => reader.read(),
    }
}

impl Coded for Local {
    fn write(&self, writer: &mut Writer) {
        self.name.write(writer);
        self.ty.write(writer);
        self.precise.write(writer);
        self.precision.write(writer);
    }

    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        Ok(Self {
            name: reader.read()?,
            ty: reader.read()?,
            precise: reader.read()?,
            precision: read_precision(reader)?,
        })
    }
}

/// An operand that stands in no body.
enum FreeValue {
    Constant(Constant),
    Undef(ValueType),
    Param(u32),
}

coded_enum!(FreeValue {
    0 Constant(constant: Constant),
    1 Undef(ty: ValueType),
    2 Param(position: u32),
});

impl FreeValue {
    fn of(function: &Function, value: Value) -> Self {
        match (function.op(value), function.constant(value)) {
            (Op::Param(position), _) => Self::Param(position),
            (_, Some(&constant)) => Self::Constant(constant),
            _ => Self::Undef(function.ty(value)),
        }
    }

    fn add_to(self, function: &mut Function) -> Decoded<Value> {
        match self {
            Self::Constant(Constant { ty, bits }) if has_lanes(ty) && ty.kind.bits() > 0 => {
                Ok(function.intern(Constant::from_fn(ty, |lane| ty.kind.integer_bits(bits[lane]))))
            }
            Self::Undef(ty) if has_lanes(ty) => Ok(function.undef(ty)),
            Self::Param(position) => {
                let ty = *function.params.get(position as usize).ok_or(Damaged)?;
                Ok(function.create(Op::Param(position), ty, &[]))
            }
            _ => Err(Damaged),
        }
    }
}

fn has_lanes(ty: ValueType) -> bool {
    (1..=4).contains(&ty.lanes)
}

/// The name, the parameters, the locals, the body, and the free values in the order of their first use.
///
/// An operand is a position in the body or, past its end, among the free values. So the bytes do not depend on the
/// ids that a shader's history has left.
impl Coded for Function {
    fn write(&self, writer: &mut Writer) {
        self.name.write(writer);
        self.params.write(writer);
        self.locals.write(writer);

        let mut positions: SideTable<Value, Option<u32>> = self.value_table(None);
        for (position, &value) in (0..).zip(self.body()) {
            positions[value] = Some(position);
        }
        let mut free_values = Vec::new();
        writer.length(self.body().len());
        for &value in self.body() {
            self.op(value).write(writer);
            self.ty(value).write(writer);
            self.is_exact(value).write(writer);
            self.precision(value).write(writer);
            writer.length(self.operands(value).len());
            for &operand in self.operands(value) {
                let position = positions[operand].get_or_insert_with(|| {
                    free_values.push(FreeValue::of(self, operand));
                    (self.body().len() + free_values.len() - 1) as u32
                });
                position.write(writer);
            }
        }
        free_values.write(writer);
    }

    fn read(reader: &mut Reader<'_>) -> Decoded<Self> {
        let mut function = Self::default();
        function.name = reader.read()?;
        function.params = reader.read()?;
        function.locals = reader.read()?;
        if !function.params.iter().copied().all(has_lanes) {
            return Err(Damaged);
        }
        read_body(reader, &mut function)?;
        for _ in 0..reader.length()? {
            let next_id = function.id_bound();
            let value = reader.read::<FreeValue>()?.add_to(&mut function)?;
            // A constant that is repeated would get the id of its first entry.
            if value.index() != next_id {
                return Err(Damaged);
            }
        }
        Ok(function)
    }
}

/// Each instruction gets its position as its id, so operands need no translation. The validator checks them.
fn read_body(reader: &mut Reader<'_>, function: &mut Function) -> Decoded<()> {
    let length = reader.length()?;
    let room_for_free_values = length / 4 + 4;
    function.reserve(length + room_for_free_values);
    let mut operands = Operands::new();
    for _ in 0..length {
        let op = reader.read()?;
        let ty = reader.read()?;
        let exact = reader.read()?;
        let precision = read_precision(reader)?;
        operands.clear();
        for _ in 0..reader.length()? {
            operands.push(Value(reader.read()?));
        }
        let value = function.emit(op, ty, &operands);
        function.set_exact(value, exact);
        if precision.is_some() {
            function.set_precision(value, precision);
        }
    }
    Ok(())
}

/// As the bytes of [`Shader::to_bytes`].
impl serde::Serialize for Shader {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.to_bytes())
    }
}

impl<'de> serde::Deserialize<'de> for Shader {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes: std::borrow::Cow<[u8]> = serde_bytes::deserialize(deserializer)?;
        Self::from_bytes(&bytes).map_err(serde::de::Error::custom)
    }
}
