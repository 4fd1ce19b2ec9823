//! The commands that check pixels and buffers.

use glslink::linker::Interface;
use glslink::nir::Scalar;

use super::{Session, unknown_command};
use crate::conformance::format::Texel;
use crate::conformance::image::Image;
use crate::conformance::words::{self, count, counts, floats};
use crate::conformance::{Run, Stop};

/// The channels that `rgb` or `rgba` and the numbers after it expect.
fn expected(channels: &str, numbers: &[&str]) -> Run<Vec<f32>> {
    match channels {
        "rgb" => floats::<3>(numbers).map(Vec::from),
        "rgba" => floats::<4>(numbers).map(Vec::from),
        _ => Err(unknown_command()),
    }
}

/// Fails at the first texel of a rectangle for which `mismatch` has something to say.
fn check_each(
    image: &Image,
    [left, bottom, width, height]: [u32; 4],
    mismatch: impl Fn(Texel) -> Option<String>,
) -> Run {
    if image.samples > 1 {
        return Err(Stop::Fail("a multisampled framebuffer cannot be read; blit it to another first".into()));
    }
    if left.saturating_add(width) > image.width || bottom.saturating_add(height) > image.height {
        return Err(Stop::Fail(format!("it reaches outside the frame of {} x {} pixels", image.width, image.height)));
    }
    for y in bottom..bottom + height {
        for x in left..left + width {
            if let Some(mismatch) = mismatch(image.texel(x, y)) {
                return Err(Stop::Fail(format!("at ({x}, {y}) {mismatch}")));
            }
        }
    }
    Ok(())
}

impl Session<'_> {
    pub(super) fn probe(&mut self, words: &[&str]) -> Run {
        let (frame, counters) = (self.frame(), Interface::AtomicCounterBuffer);
        match *words {
            // piglit only warns of these.
            ["warn", ref rest @ ..] if rest.first() != Some(&"warn") => {
                self.probe(rest).or_else(|stop| if let Stop::Fail(_) = stop { Ok(()) } else { Err(stop) })
            }
            ["all", channels, ref color @ ..] => {
                self.check(frame, [0, 0, frame.width, frame.height], &expected(channels, color)?)
            }
            ["rect", channels, x, y, width, height, ref color @ ..] => {
                self.check(frame, counts(&[x, y, width, height])?, &expected(channels, color)?)
            }
            ["depth", x, y, depth] => {
                let Some(buffer) = self.depth_buffer(self.read_target)? else {
                    return Err(Stop::Fail("only the window has a depth buffer".into()));
                };
                self.check(&self.memory.images[buffer], [count(x)?, count(y)?, 1, 1], &floats::<1>(&[depth])?)
            }
            ["atomic", "counter", index, operator, value] => {
                self.check_buffer(counters, [0, count(index)?.saturating_mul(4)], Scalar::Uint, operator, value)
            }
            ["atomic", "counter", "buffer", binding, index, operator, value] => self.check_buffer(
                counters,
                [count(binding)?, count(index)?.saturating_mul(4)],
                Scalar::Uint,
                operator,
                value,
            ),
            ["xfb", "buffer", ty, binding, element, value] => self.probe_feedback(ty, binding, element, value),
            ["ssbo", ty, binding, offset, operator, value] => self.check_buffer(
                Interface::ShaderStorageBlock,
                counts(&[binding, offset])?,
                words::numeric(ty)?.scalar,
                operator,
                value,
            ),
            [channels, x, y, ref color @ ..] => {
                let color = expected(channels, color)?;
                self.check(frame, [count(x)?, count(y)?, 1, 1], &color)
            }
            _ => Err(unknown_command()),
        }
    }

    /// A probe whose position is a fraction of the frame.
    pub(super) fn relative_probe(&self, words: &[&str]) -> Run {
        let frame = self.frame();
        let pixels = |fraction: f32, side: u32| (fraction * side as f32) as u32;
        let rect = |fractions: &[&str]| {
            let [x, y, width, height] = floats(fractions)?;
            let [across, up] = frame.size(0);
            Run::Ok([pixels(x, across), pixels(y, up), pixels(width, across), pixels(height, up)])
        };
        match *words {
            ["rect", "rgba", "int", x, y, width, height, ref color @ ..] => {
                let expected = words::integers::<4>(color)?;
                check_each(frame, rect(&[x, y, width, height])?, |found| {
                    let matches = found == expected.map(f64::from);
                    (!matches).then(|| format!("expected {expected:?}, found {found:.0?}"))
                })
            }
            ["rect", channels, x, y, width, height, ref color @ ..] => {
                self.check(frame, rect(&[x, y, width, height])?, &expected(channels, color)?)
            }
            [channels, x, y, ref color @ ..] => {
                let (color, [x, y]) = (expected(channels, color)?, floats(&[x, y])?);
                let [x, y] = [(x, frame.width), (y, frame.height)].map(|(at, side)| pixels(at, side).min(side - 1));
                self.check(frame, [x, y, 1, 1], &color)
            }
            _ => Err(unknown_command()),
        }
    }

    fn check(&self, image: &Image, rect: [u32; 4], expected: &[f32]) -> Run {
        check_each(image, rect, |texel| {
            let found = &texel.map(|value| value as f32)[..expected.len()];
            let matches = (0..expected.len()).all(|at| (found[at] - expected[at]).abs() <= self.tolerance[at]);
            (!matches).then(|| format!("expected {expected:.3?}, found {found:.3?}"))
        })
    }

    fn check_buffer(
        &mut self,
        interface: Interface,
        [binding, offset]: [u32; 2],
        scalar: Scalar,
        operator: &str,
        value: &str,
    ) -> Run {
        let bytes = self.buffer_bytes(interface, binding, offset, if scalar.is_64_bit() { 8 } else { 4 })?;
        let bits = words::from_bytes(bytes);
        let expected_bits = words::bits(value, scalar)?;
        let [found, expected] = [bits, expected_bits].map(|bits| words::value(bits, scalar));
        // A double cannot tell all 64-bit integers apart.
        let close = found == expected && scalar.is_64_bit() && scalar.is_integer();
        let left = if close { (i128::from(bits) - i128::from(expected_bits)) as f64 } else { found };
        if words::compare(left, operator, if close { 0.0 } else { expected })? {
            return Ok(());
        }
        Err(Stop::Fail(format!("at byte {offset} expected a value {operator} {expected}, found {found}")))
    }
}
