//! The precisions that GLSL ES gives built-in variables, and the calls of built-in functions.

use super::{Candidate, Emit, Passing};
use crate::nir::{Builtin, Precision, Scalar};
use crate::target::Version;

/// The precision of a built-in variable. Desktop GLSL has none, nor does a boolean.
pub fn precision(builtin: Builtin, version: Version) -> Option<Precision> {
    use Builtin::*;
    if !version.es || builtin.value_type().kind == Scalar::Bool.kind() {
        return None;
    }
    Some(match builtin {
        SampleID | LastFragStencil => Precision::Low,
        ViewID | LastFragColor | SubGroupSize | SubGroupInvocation => Precision::Medium,
        PointCoord | SamplePosition | FragColor | FragData | SecondaryFragColor | SecondaryFragData => {
            Precision::Medium
        }
        FragCoord | PointSize if version.number == 100 => Precision::Medium,
        _ => Precision::High,
    })
}

#[derive(Clone, Copy)]
pub struct CallPrecisions {
    /// At which the function computes.
    pub operation: Option<Precision>,
    pub result: Option<Precision>,
}

impl CallPrecisions {
    pub const NONE: Self = Self { operation: None, result: None };
}

/// The precisions of a call, given those of its arguments.
pub fn call_precisions(
    name: &str,
    candidate: &Candidate,
    arguments: impl Iterator<Item = Option<Precision>>,
) -> CallPrecisions {
    let [low, medium, high] = [Precision::Low, Precision::Medium, Precision::High].map(Some);
    let mut inputs = candidate.formals.iter().zip(arguments).filter(|(formal, _)| formal.passing != Passing::Out);
    let counted = match name {
        _ if matches!(candidate.emit, Emit::Texture(_) | Emit::Image(_)) || name.starts_with("interpolateAt") => 1,
        "bitfieldExtract" => 1,
        _ if name.starts_with("subgroup") => 1,
        "bitfieldInsert" => 2,
        _ => usize::MAX,
    };
    let highest = inputs.by_ref().take(counted).filter_map(|(_, precision)| precision).max();
    // These have `highp` parameters, or work on bits that a narrower type would lose.
    let (operation, result) = match name {
        "bitCount" | "findLSB" | "findMSB" => (high, low),
        "unpackUnorm4x8" | "unpackSnorm4x8" | "unpackHalf2x16" => (high, medium),
        "textureSize" | "imageSize" | "frexp" | "ldexp" | "bitfieldReverse" => (high, high),
        "uaddCarry" | "usubBorrow" | "umulExtended" | "imulExtended" => (high, high),
        _ if ["pack", "unpack", "atomic", "imageAtomic"].iter().any(|start| name.starts_with(start)) => (high, high),
        _ if name.contains("BitsTo") || name.contains("Ballot") => (high, high),
        _ => (highest, highest),
    };
    let is_boolean = candidate.result.numeric().is_none_or(|shape| shape.scalar == Scalar::Bool);
    CallPrecisions { operation, result: result.filter(|_| !is_boolean) }
}
