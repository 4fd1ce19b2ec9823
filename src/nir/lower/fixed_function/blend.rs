//! The equations of `KHR_blend_equation_advanced`, for a device that cannot blend by them but can read its framebuffer.

use super::color::is_first_color;
use super::{VEC4, contract, store_output, with_final_value};
use crate::Stage;
use crate::nir::{Alu, BlendEquation, Function, Io, Mode, Op, PassResult, Scalar, Shader, Value};

/// Blends the first colour with what the framebuffer holds. Both have their alpha premultiplied.
pub fn lower_blend_equation(shader: &mut Shader, equation: BlendEquation) -> PassResult {
    contract("lower_blend_equation").run(shader, |shader| {
        let main = shader.main();
        let stored = main.body().iter().find_map(|&value| match main.op(value) {
            Op::StoreOutput(_, io) if is_first_color(io) && io.scalar == Scalar::Float => {
                Some(Io { component: 0, ..io })
            }
            _ => None,
        });
        let Some(io) = stored.filter(|_| shader.stage == Stage::Fragment) else { return Ok(false) };
        for (_, variable) in shader.variables.iter_mut() {
            variable.qualifiers.fetch |= variable.mode == Mode::Output && variable.placement.slot == Some(io.slot);
        }

        // In GLSL, an output holds the framebuffer's colour only until it is written.
        let main = &mut shader.functions[0];
        let body = std::mem::take(&mut main.body);
        let offset = main.uint(0);
        let destination = main.emit(Op::LoadOutput(io), VEC4, &[offset]);
        main.body.extend(body);

        with_final_value(shader, is_first_color, |function, _, source| {
            let blended = Colors(function).blend(equation, source, destination);
            store_output(function, io, blended);
        });
        Ok(true)
    })
}

/// Arithmetic on three lanes, to which a scalar operand is spread.
struct Colors<'a>(&'a mut Function);

impl Colors<'_> {
    fn apply(&mut self, op: Alu, a: Value, b: Value) -> Value {
        let operands = [a, b].map(|operand| self.0.splat(operand, 3));
        self.0.alu(op, &operands)
    }

    fn add(&mut self, a: Value, b: Value) -> Value {
        self.apply(Alu::FAdd, a, b)
    }

    fn subtract(&mut self, a: Value, b: Value) -> Value {
        self.apply(Alu::FSub, a, b)
    }

    fn multiply(&mut self, a: Value, b: Value) -> Value {
        self.apply(Alu::FMul, a, b)
    }

    fn divide(&mut self, a: Value, b: Value) -> Value {
        self.apply(Alu::FDiv, a, b)
    }

    fn scale(&mut self, color: Value, factor: f32) -> Value {
        let factor = self.0.float(factor);
        self.multiply(color, factor)
    }

    fn offset(&mut self, color: Value, amount: f32) -> Value {
        let amount = self.0.float(amount);
        self.add(color, amount)
    }

    /// One less the colour.
    fn invert(&mut self, color: Value) -> Value {
        let one = self.0.float(1.0);
        self.subtract(one, color)
    }

    /// In each lane, `yes` where `a` is below `b`, and else `no`.
    fn if_below(&mut self, a: Value, b: Value, yes: Value, no: Value) -> Value {
        let is_below = self.apply(Alu::FLt, a, b);
        let [yes, no] = [yes, no].map(|choice| self.0.splat(choice, 3));
        self.0.select(is_below, yes, no)
    }

    /// `a / b` where `b` is above zero, and else `otherwise`.
    fn divide_or(&mut self, a: Value, b: Value, otherwise: f32) -> Value {
        let [zero, otherwise] = [0.0, otherwise].map(|number| self.0.float(number));
        let quotient = self.divide(a, b);
        self.if_below(zero, b, quotient, otherwise)
    }

    fn blend(&mut self, equation: BlendEquation, source: Value, destination: Value) -> Value {
        let [source_alpha, destination_alpha] = [source, destination].map(|color| self.0.lane(color, 3));
        let [source, destination] = [source, destination].map(|color| self.0.truncate(color, 3));
        let source = self.divide_or(source, source_alpha, 0.0);
        let destination = self.divide_or(destination, destination_alpha, 0.0);

        // The parts of the pixel that both cover, and that only one does.
        let both = self.multiply(source_alpha, destination_alpha);
        let only_source = self.subtract(source_alpha, both);
        let only_destination = self.subtract(destination_alpha, both);

        let mixed = self.mix(equation, source, destination);
        let mut color = self.multiply(mixed, both);
        let mut alpha = both;
        for (own, weight) in [(source, only_source), (destination, only_destination)] {
            let weighted = self.multiply(own, weight);
            color = self.add(color, weighted);
            alpha = self.add(alpha, weight);
        }
        self.0.vector_from(
            4,
            |function, lane| if lane < 3 { function.lane(color, lane) } else { function.lane(alpha, 0) },
        )
    }

    /// The colour where both cover the pixel.
    fn mix(&mut self, equation: BlendEquation, source: Value, destination: Value) -> Value {
        match equation {
            BlendEquation::Multiply => self.multiply(source, destination),
            BlendEquation::Screen => self.sum_less_product(source, destination, 1.0),
            BlendEquation::Exclusion => self.sum_less_product(source, destination, 2.0),
            BlendEquation::Overlay => self.hard_light(destination, source),
            BlendEquation::HardLight => self.hard_light(source, destination),
            BlendEquation::SoftLight => self.soft_light(source, destination),
            BlendEquation::Darken => self.apply(Alu::FMin, source, destination),
            BlendEquation::Lighten => self.apply(Alu::FMax, source, destination),
            BlendEquation::ColorDodge => {
                let divisor = self.invert(source);
                self.dodge(destination, divisor)
            }
            BlendEquation::ColorBurn => {
                let inverted = self.invert(destination);
                let dodged = self.dodge(inverted, source);
                self.invert(dodged)
            }
            BlendEquation::Difference => {
                let difference = self.subtract(destination, source);
                self.0.alu(Alu::FAbs, &[difference])
            }
            BlendEquation::HslHue => {
                let saturated = self.with_saturation(source, destination);
                self.with_luminosity(saturated, destination)
            }
            BlendEquation::HslSaturation => {
                let saturated = self.with_saturation(destination, source);
                self.with_luminosity(saturated, destination)
            }
            BlendEquation::HslColor => self.with_luminosity(source, destination),
            BlendEquation::HslLuminosity => self.with_luminosity(destination, source),
        }
    }

    fn sum_less_product(&mut self, a: Value, b: Value, factor: f32) -> Value {
        let sum = self.add(a, b);
        let product = self.multiply(a, b);
        let product = self.scale(product, factor);
        self.subtract(sum, product)
    }

    fn hard_light(&mut self, light: Value, base: Value) -> Value {
        let doubled = self.scale(light, 2.0);
        let darker = self.multiply(doubled, base);
        let excess = self.offset(doubled, -1.0);
        let lighter = self.sum_less_product(excess, base, 1.0);
        let half = self.0.float(0.5);
        self.if_below(half, light, lighter, darker)
    }

    /// The base moves along one of three curves, by as much as the light is away from a half.
    fn soft_light(&mut self, light: Value, base: Value) -> Value {
        let inverted = self.invert(base);
        let darkening = self.multiply(base, inverted);

        let cubic = self.scale(base, 16.0);
        let cubic = self.offset(cubic, -12.0);
        let cubic = self.multiply(cubic, base);
        let cubic = self.offset(cubic, 3.0);
        let cubic = self.multiply(cubic, base);
        let root = self.0.alu(Alu::FSqrt, &[base]);
        let root = self.subtract(root, base);

        let [quarter, half] = [0.25, 0.5].map(|number| self.0.float(number));
        let lightening = self.if_below(quarter, base, root, cubic);
        let curve = self.if_below(half, light, lightening, darkening);
        let doubled = self.scale(light, 2.0);
        let amount = self.offset(doubled, -1.0);
        let change = self.multiply(amount, curve);
        self.add(base, change)
    }

    /// `base / divisor`, but at most one, and zero where the base is, whatever the divisor.
    fn dodge(&mut self, base: Value, divisor: Value) -> Value {
        let [zero, one] = [0.0, 1.0].map(|number| self.0.float(number));
        let quotient = self.divide_or(base, divisor, 1.0);
        let limited = self.apply(Alu::FMin, quotient, one);
        self.if_below(zero, base, limited, zero)
    }

    /// The least or the greatest lane.
    fn extreme(&mut self, op: Alu, color: Value) -> Value {
        let [red, green, blue] = [0, 1, 2].map(|lane| self.0.lane(color, lane));
        let of_two = self.0.alu(op, &[red, green]);
        self.0.alu(op, &[of_two, blue])
    }

    fn saturation(&mut self, color: Value) -> Value {
        let operands = [Alu::FMax, Alu::FMin].map(|op| self.extreme(op, color));
        self.0.alu(Alu::FSub, &operands)
    }

    fn luminosity(&mut self, color: Value) -> Value {
        let weights = [0.30, 0.59, 0.11].map(|weight| self.0.float(weight));
        let weights = self.0.vector(&weights);
        self.0.alu(Alu::FDot, &[color, weights])
    }

    fn with_saturation(&mut self, color: Value, model: Value) -> Value {
        let least = self.extreme(Alu::FMin, color);
        let [own, wanted] = [color, model].map(|it| self.saturation(it));
        let above_least = self.subtract(color, least);
        let stretched = self.multiply(above_least, wanted);
        self.divide_or(stretched, own, 0.0)
    }

    /// A lane that would leave the range from 0 to 1 draws all three towards grey.
    fn with_luminosity(&mut self, color: Value, model: Value) -> Value {
        let [own, grey] = [color, model].map(|it| self.luminosity(it));
        let shift = self.subtract(grey, own);
        let mut color = self.add(color, shift);
        let [least, greatest] = [Alu::FMin, Alu::FMax].map(|op| self.extreme(op, color));
        let [zero, one] = [0.0, 1.0].map(|number| self.0.float(number));

        let raised = self.towards_grey(color, grey, least, zero);
        color = self.if_below(least, zero, raised, color);
        let lowered = self.towards_grey(color, grey, greatest, one);
        self.if_below(one, greatest, lowered, color)
    }

    /// Scales each lane's distance from grey, so that `extreme` becomes `bound`.
    fn towards_grey(&mut self, color: Value, grey: Value, extreme: Value, bound: Value) -> Value {
        let [distance, allowed, actual] = [color, bound, extreme].map(|it| self.subtract(it, grey));
        let product = self.multiply(distance, allowed);
        let scaled = self.divide(product, actual);
        self.add(grey, scaled)
    }
}
