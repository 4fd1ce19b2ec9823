//! The types that uniform values are given and read in.

use crate::nir::Scalar;

/// A type that uniform values are given or read in: `f32`, `f64`, `i32`, `u32`, `i64` or `u64`.
pub trait UniformScalar: sealed::Convert {}

mod sealed {
    use crate::nir::Scalar;

    pub trait Convert: Copy + Default + PartialEq {
        const SCALAR: Scalar;
        fn bits(self) -> u64;
        fn bytes(values: &[Self]) -> &[u8];
        fn from_float(number: f64) -> Self;
        fn from_integer(number: i128) -> Self;
    }
}

macro_rules! scalars {
    ($($ty:ident $scalar:ident, $bits:expr, $from_float:expr, $from_integer:expr;)*) => {$(
        impl UniformScalar for $ty {}

        impl sealed::Convert for $ty {
            const SCALAR: Scalar = Scalar::$scalar;

            #[inline]
            fn bits(self) -> u64 {
                $bits(self)
            }

            #[inline]
            fn bytes(values: &[Self]) -> &[u8] {
                zerocopy::IntoBytes::as_bytes(values)
            }

            fn from_float(number: f64) -> Self {
                $from_float(number) as $ty
            }

            fn from_integer(number: i128) -> Self {
                $from_integer(number) as $ty
            }
        }
    )*};
}

// A query rounds a float to the nearest integer, and clamps an integer to the range of the result.
scalars! {
    f32 Float, |it: f32| it.to_bits().into(), |it| it, |it| it;
    f64 Double, f64::to_bits, |it| it, |it| it;
    i32 Int, |it| it as u64, f64::round, |it: i128| it.clamp(i32::MIN.into(), i32::MAX.into());
    u32 Uint, u64::from, f64::round, |it: i128| it.clamp(0, u32::MAX.into());
    i64 Int64, |it| it as u64, f64::round, |it: i128| it.min(i64::MAX.into());
    u64 Uint64, |it| it, f64::round, |it: i128| it.max(0);
}
