//! The values that real products have, and some that are made to be slow.

use super::patterns::{self, Pattern};

/// Some values of A and of B.
pub struct Kind {
    /// What `--data` calls it.
    pub name: &'static str,
    /// What it is, in a few words. z stands for Gaussian values.
    pub about: &'static str,
    /// What it asks of a split kernel.
    pub class: Class,
    pub(super) patterns: [Pattern; 2],
}

/// What some values ask of a split kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// fp16's range is enough, though values underflow, or are zero, NaN or infinite.
    Ordinary,
    /// The sums hang on values, or on last bits, that fp16 pieces cannot hold.
    Wide,
    /// Made to take the slowest ways through the tiers.
    Hostile,
}

/// Every kind.
#[rustfmt::skip]
pub static KINDS: &[Kind] = {
    use Class::*;
    use patterns::*;
    &[
        kind("positive", Ordinary, "even between 0 and 1", [POSITIVE; 2]),
        kind("integers", Ordinary, "whole numbers from -50 to 50", [INTEGERS; 2]),
        kind("relu", Ordinary, "A is relu(z), and B is z", [RELU, GAUSSIAN]),
        kind("gelu", Ordinary, "A is gelu(3 z), and B is z", [GELU, GAUSSIAN]),
        kind("softmax", Ordinary, "A is softmax(3 z), and B is z", [SOFTMAX, GAUSSIAN]),
        kind("sharp-softmax", Ordinary, "A is softmax(10 z), and B is z", [SHARP_SOFTMAX, GAUSSIAN]),
        kind("causal", Ordinary, "A is a lower triangular softmax(3 z), and B is z", [CAUSAL, GAUSSIAN]),
        kind("markov", Ordinary, "softmax(3 z) on both sides", [SOFTMAX; 2]),
        kind("kernel", Ordinary, "A is an RBF kernel matrix, and B is z", [KERNEL, GAUSSIAN]),
        kind("scaled-columns", Ordinary, "A is z with columns scaled by 10^-3 to 10^3, and B is z", [SCALED_COLUMNS, GAUSSIAN]),
        kind("outliers", Ordinary, "z, one in a thousand 10^4 times as large", [OUTLIERS; 2]),
        kind("orthogonal", Ordinary, "A is an orthogonal matrix, and B its transpose", [Pattern::OrthogonalRows, Pattern::OrthogonalColumns]),
        kind("rotation", Ordinary, "A is z, and B an orthogonal matrix", [GAUSSIAN, Pattern::OrthogonalColumns]),
        kind("triangular", Ordinary, "lower triangular z on both sides", [TRIANGULAR; 2]),
        kind("banded", Ordinary, "z within 100 of the diagonal, on both sides", [BANDED; 2]),
        kind("padded", Ordinary, "a weight gradient of sequences that are padded to 128", [PADDED, GAUSSIAN]),
        kind("sparse", Ordinary, "one in a hundred is z, on both sides", [SPARSE; 2]),
        kind("checkerboard", Ordinary, "every other is z, on both sides", [CHECKERBOARD; 2]),
        kind("nan", Ordinary, "z, with a few NaN on both sides", [WITH_NAN; 2]),
        kind("infinity", Ordinary, "z, with a few infinities on both sides", [WITH_INFINITY; 2]),
        kind("kernel-squared", Wide, "an RBF kernel matrix on both sides", [KERNEL; 2]),
        kind("lognormal", Wide, "exp(5 z) on both sides", [LOGNORMAL; 2]),
        kind("rescaled", Wide, "the columns of A are scaled by 10^-6 to 10^6, and the rows of B undo that", [RESCALED_COLUMNS, RESCALED_ROWS]),
        kind("decaying", Wide, "exp(-|i - j| / 20) on both sides", [DECAYING; 2]),
        kind("differences", Wide, "A is the stencil 1, -2, 1, and the columns of B are smooth waves", [STENCIL, WAVES]),
        kind("near-overflow", Hostile, "10^18 z on both sides", [HUGE; 2]),
        kind("cancelling", Hostile, "two terms of 2^44 nearly cancel in every cell of C but those of its last three columns", [SPIKES, OPPOSED]),
        kind("many-repairs", Hostile, "as cancelling, in every other column: those cells of C are suspect, and its last three columns need more than fp16", [SPIKES, THREE_GAPS]),
        kind("ambush", Hostile, "as many-repairs, with five columns: at 4096, too many to repair and too few to be foreseen", [SPIKES, FIVE_GAPS]),
    ]
};

const fn kind(
    name: &'static str,
    class: Class,
    about: &'static str,
    patterns: [Pattern; 2],
) -> Kind {
    Kind { name, about, class, patterns }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
