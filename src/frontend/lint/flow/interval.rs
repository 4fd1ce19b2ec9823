//! The numbers that a scalar can be. A 32-bit integer counts as signed.

/// Both ends belong to it. An infinite end says that nothing is known on that side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ANY: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);
    pub const NOT_NEGATIVE: Self = Self::new(0.0, f64::INFINITY);
    pub const UNIT: Self = Self::new(0.0, 1.0);

    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    /// Nothing is known of an infinity or a NaN.
    pub fn only(number: f64) -> Self {
        if number.is_finite() { Self::new(number, number) } else { Self::ANY }
    }

    pub fn constant(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn negated(self) -> Self {
        Self::new(-self.high, -self.low)
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high)
    }

    pub fn times(self, other: Self) -> Self {
        // An infinite end stands for large numbers, and zero times any of those is zero.
        let product = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        let by = |a: f64| {
            let [first, second] = [product(a, other.low), product(a, other.high)];
            Self::new(first.min(second), first.max(second))
        };
        by(self.low).union(by(self.high))
    }

    /// Only a constant divisor gives finite ends. Those of any other are seldom reached, and would mislead.
    pub fn over(self, divisor: Self) -> Self {
        if let Some(divisor) = divisor.constant().filter(|&it| it != 0.0) {
            let [first, second] = [self.low / divisor, self.high / divisor];
            Self::new(first.min(second), first.max(second))
        } else if self.low >= 0.0 && divisor.low >= 0.0 {
            Self::NOT_NEGATIVE
        } else {
            Self::ANY
        }
    }

    pub fn absolute(self) -> Self {
        Self::new(self.low.max(-self.high).max(0.0), self.high.max(-self.low))
    }

    pub fn min(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.min(other.high))
    }

    pub fn max(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.max(other.high))
    }

    pub fn saturated(self) -> Self {
        self.through(|end| end.clamp(0.0, 1.0))
    }

    /// The results of a function that never falls.
    pub fn through(self, rising: fn(f64) -> f64) -> Self {
        Self::new(rising(self.low), rising(self.high))
    }

    /// The same for a 32-bit integer, of which nothing is known once it may have wrapped.
    pub fn wrapped(self) -> Self {
        if self.low >= i32::MIN.into() && self.high <= i32::MAX.into() { self } else { Self::ANY }
    }

    /// The same for a `float`.
    pub fn rounded(self) -> Self {
        let rounded = self.through(|end| (end as f32).into());
        if rounded.low == f64::INFINITY || rounded.high == f64::NEG_INFINITY { Self::ANY } else { rounded }
    }

    /// The numbers that the same bits are as a `uint`.
    pub fn unsigned(self) -> Self {
        const SPAN: f64 = (1u64 << 32) as f64;
        if self.low >= 0.0 {
            self
        } else if self.high < 0.0 && self.low.is_finite() {
            self.plus(Self::only(SPAN))
        } else {
            Self::NOT_NEGATIVE
        }
    }
}
