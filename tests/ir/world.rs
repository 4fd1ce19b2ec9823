//! Draws one fragment of one triangle with the interpreter, in a world that a seed decides.

use std::hash::{Hash, Hasher};

use glslink::Stage;
use glslink::nir::interpret::{Component, Effects, Outputs, Stopped, World, interpret};
use glslink::nir::{Constant, Kind, Mode, Op, Scalar, Shader, Slot, ValueType};

/// Two numbers are equal within rounding if they differ by less than this share of the larger, or of 1.
const TOLERANCE: f32 = 2e-3;

/// SplitMix64, which is also a hasher that gives the same numbers on every machine and release.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.finish()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

impl Hasher for Random {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.0 = self.next() ^ u64::from(byte));
    }

    fn finish(&self) -> u64 {
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}

fn hash(item: impl Hash) -> u64 {
    let mut hasher = Random(0);
    item.hash(&mut hasher);
    hasher.finish()
}

fn bits(kind: Kind, number: f64) -> u64 {
    match kind {
        Kind::Float32 => (number as f32).to_bits().into(),
        Kind::Float64 => number.to_bits(),
        Kind::Bool => (number > 0.5).into(),
        _ => (number * 2.99) as u64,
    }
}

struct Scene<'a> {
    seed: u64,
    stage: Stage,
    /// Which vertex a vertex shader works on.
    vertex: u32,
    /// What the stage before has made; without it the inputs are random.
    vertices: &'a [Outputs],
}

impl Scene<'_> {
    /// A number between 0 and 1, with so few digits that sums and products of a few are exact.
    fn number(&self, about: impl Hash) -> f64 {
        (hash((self.seed, about)) % 61 + 2) as f64 / 64.0
    }
}

impl World for Scene<'_> {
    fn input(&self, at: Component, scalar: Scalar, is_flat: bool) -> Option<u32> {
        let of = |vertex: usize| Some(self.vertices.get(vertex)?.get(&Component { vertex: 0, index: 0, ..at })?.1);
        if self.vertices.is_empty() {
            let number = bits(scalar.kind(), self.number((at, self.vertex)));
            return Some(if scalar.is_64_bit() && at.component % 2 == 1 { number >> 32 } else { number } as u32);
        } else if self.stage != Stage::Fragment {
            return of(at.vertex as usize);
        } else if is_flat || scalar != Scalar::Float {
            return of(2);
        }
        let [first, second] = [0, 1].map(|vertex| (hash((self.seed, vertex)) % 7 + 1) as f64 / 16.0);
        let weighted = [first, second, 1.0 - first - second].into_iter().enumerate();
        let sum: Option<f64> =
            weighted.map(|(vertex, weight)| Some(weight * f64::from(f32::from_bits(of(vertex)?)))).sum();
        sum.map(|sum| (sum as f32).to_bits())
    }

    fn memory(&self, place: &str, index: u32, scalar: Scalar) -> u64 {
        bits(scalar.kind(), self.number((place, index)))
    }

    /// A texture is a smooth function of its operands, so that rounding stays small.
    fn external(&self, op: Op, handle: &str, operands: &[Constant], ty: ValueType) -> Constant {
        let lanes = operands.iter().flat_map(|operand| (0..operand.lanes().len()).map(move |lane| (operand, lane)));
        let numbers =
            lanes.map(|(it, lane)| if it.ty.kind.is_float() { it.float(lane).atan() } else { it.signed(lane) as f64 });
        let angle: f64 = numbers.enumerate().map(|(position, number)| number * self.number(position)).sum();
        Constant::from_fn(ty, |lane| bits(ty.kind, 0.5 + 0.4 * (angle + 6.0 * self.number((op, handle, lane))).sin()))
    }
}

/// Places the attributes and colours by name, since their locations depend on which of them are active.
pub fn place_by_name(stages: &mut [Shader]) {
    for shader in stages {
        let outer = [(Stage::Vertex, Mode::Input), (Stage::Fragment, Mode::Output)];
        for (_, variable) in shader.variables.iter_mut().filter(|(_, it)| outer.contains(&(shader.stage, it.mode))) {
            let by_name = Slot::Generic((hash(variable.name.as_str()) % 60_000) as u16);
            variable.placement.slot = Some(variable.builtin.map_or(by_name, |builtin| Slot::Builtin(builtin, 0)));
            variable.placement.component = 0;
        }
    }
}

/// What the last stage does, with the positions of the triangle that it is given as its first vertices.
pub fn draw(stages: &[Shader], seed: u64) -> Result<Effects, Stopped> {
    let mut vertices: Vec<Outputs> = Vec::new();
    for (index, shader) in stages.iter().enumerate() {
        let run = |vertex| interpret(shader, &Scene { seed, stage: shader.stage, vertex, vertices: &vertices });
        vertices = match shader.stage {
            _ if index + 1 == stages.len() => {
                let mut effects = run(0)?;
                if shader.stage != Stage::Fragment {
                    // With no next stage, nothing reads a generic output.
                    let all = effects.vertices.iter_mut().map(|(_, outputs)| outputs).chain([&mut effects.outputs]);
                    all.for_each(|outputs| outputs.retain(|at, _| at.slot.builtin().is_some()));
                }
                vertices
                    .iter_mut()
                    .for_each(|it| it.retain(|at, _| at.slot.builtin() == Some(glslink::nir::Builtin::Position)));
                effects
                    .vertices
                    .extend(vertices.into_iter().filter(|_| shader.stage == Stage::Fragment).map(|it| (0, it)));
                return Ok(effects);
            }
            Stage::Geometry => run(0)?.vertices.into_iter().map(|(_, outputs)| outputs).collect(),
            _ => (0..3).map(|vertex| run(vertex).map(|effects| effects.outputs)).collect::<Result<_, _>>()?,
        };
    }
    Ok(Effects::default())
}

/// Compares what `before` defines with `after`. Gives the number of components compared, or the first that differs.
pub fn compare(before: &Effects, after: &Result<Effects, Stopped>) -> Result<usize, String> {
    let after = after.as_ref().map_err(ToString::to_string)?;
    if (before.discarded, before.vertices.len()) != (after.discarded, after.vertices.len()) {
        return Err("they differ in discarding, or in the number of vertices".into());
    } else if let Some((place, _)) = before.memory.iter().find(|&(place, bits)| after.memory.get(place) != Some(bits)) {
        return Err(format!("{place:?} differs"));
    }
    let vertices = before.vertices.iter().zip(&after.vertices).map(|(before, after)| (&before.1, &after.1));
    let mut compared = before.memory.len() + usize::from(before.discarded);
    for (before, after) in vertices.chain([(&before.outputs, &after.outputs)]) {
        for (at, &(scalar, expected)) in before {
            let (actual, number) = (after.get(at).map(|&(_, bits)| bits), f32::from_bits(expected));
            let is_near = |other: f32| (other - number).abs() <= TOLERANCE * number.abs().max(1.0);
            if actual != Some(expected) && !(scalar == Scalar::Float && actual.map(f32::from_bits).is_some_and(is_near))
            {
                return Err(format!("{at:?} was {number} ({expected:#x}) and is {:?}", actual.map(f32::from_bits)));
            }
            compared += 1;
        }
    }
    Ok(compared)
}
