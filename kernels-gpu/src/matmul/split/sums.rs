//! The inner loop: how a consumer sums its 64 x 256 cells of C.
//!
//! A tensor core adds by cutting off, not by rounding, so the error of a long sum would all lean
//! one way, and end up ten times that of plain f32. Here it only ever sums a short *part*, of two
//! steps. An ordinary f32 addition, which rounds, then *promotes* that part into the total.
//!
//! The cells form two *panels*, and the registers hold a total for each but only one part. As
//! promotions cost the tensor cores time, the panels take turns in a zigzag, which lets a part
//! last from the end of one step into the next:
//!
//! ```text
//!              step 0      step 1      step 2      step 3
//!   panel 0    #|                #-----#|                #--     #  six products into the part
//!   panel 1          #-----#|                #-----#|            |  a promotion
//! ```

use warpsmith_device::hopper::wgmma::{self, Accumulator, Fragment, Operand, Share};

use super::planes::{ColPlanes, RowPlanes, STEP};
use crate::matmul::parts::ring::Ring;

/// One thread's share of both panels.
pub type Totals = [Share; 2];
const _: () = assert!(ColPlanes::TILE == 2 * wgmma::N);

/// Tensor-core products that it takes to cover a step.
const PRODUCTS_PER_STEP: usize = STEP / wgmma::K;

/// The sums of one tile, while they are being gathered.
pub struct Sums {
    totals: Totals,
    part: Accumulator,
}

impl Sums {
    /// Takes so many `steps` off the ring, and sums the 64 rows of the tile from `first_row` on.
    ///
    /// # Safety
    /// For a whole warpgroup of the ring's consumers. There must be at least one step.
    #[inline(always)]
    pub unsafe fn gather(ring: &mut Ring, first_row: u32, steps: u32) -> Totals {
        let mut sums = Self { totals: [[0.0; _]; _], part: Accumulator::ZERO };
        let mut left = steps;
        // SAFETY: the caller's promise.
        unsafe {
            // Registers cannot be indexed at run time, so each panel has a call of its own.
            loop {
                sums.step(ring, first_row, 0);
                if left <= 1 {
                    break sums.promote(1);
                }
                sums.step(ring, first_row, 1);
                left -= 2;
                if left == 0 {
                    break sums.promote(0);
                }
            }
        }
        sums.totals
    }

    /// Ends the part of `panel`, and starts one for the other.
    ///
    /// # Safety
    /// As for [`gather`](Self::gather).
    #[inline(always)]
    unsafe fn step(&mut self, ring: &mut Ring, first_row: u32, panel: usize) {
        let stage = ring.acquire();
        let a = Operand::new(stage.array, stage.a, RowPlanes::TILE as u32);
        let b = Operand::new(stage.array, stage.b, ColPlanes::TILE as u32);
        let b_of = |panel: usize| b.offset((panel * wgmma::N) as u32);
        // SAFETY: the whole warpgroup is here, and the stage is ours until it is released.
        unsafe {
            let a = StepOfA::load(a.offset(first_row));
            a.multiply(b_of(panel), &mut self.part, Part::Continues);
            self.promote(panel);
            a.multiply(b_of(1 - panel), &mut self.part, Part::Starts);
            ring.release();
        }
    }

    #[inline(always)]
    fn promote(&mut self, panel: usize) {
        for (total, part) in self.totals[panel].iter_mut().zip(self.part.sums()) {
            *total += part;
        }
        wgmma::pin(&mut self.totals[panel]);
    }
}

#[derive(PartialEq)]
enum Part {
    Starts,
    Continues,
}

/// One step of a consumer's rows of A. Each fragment serves several products, so it is read from
/// shared memory once and kept in registers.
struct StepOfA {
    hi: [Fragment; PRODUCTS_PER_STEP],
    lo: [Fragment; PRODUCTS_PER_STEP],
}

impl StepOfA {
    /// # Safety
    /// For a whole warpgroup, with `a` at 64 rows of a slab of [`RowPlanes`].
    #[inline(always)]
    unsafe fn load(a: Operand) -> Self {
        // SAFETY: the caller's promise.
        let slices =
            |half: Operand| core::array::from_fn(|i| unsafe { Fragment::load(half.slice(i)) });
        Self { hi: slices(a), lo: slices(a.offset(RowPlanes::LO as u32)) }
    }

    /// The three products that stand in for one. The small ones go first, so that in a new part
    /// they are not cut off against the large one.
    ///
    /// # Safety
    /// For a whole warpgroup, with `b` at 128 columns of a slab of [`ColPlanes`].
    #[inline(always)]
    unsafe fn multiply(&self, b: Operand, into: &mut Accumulator, part: Part) {
        let (b_hi, b_lo) = (b, b.offset(ColPlanes::LO as u32));
        let mut accumulate = part == Part::Continues;
        // SAFETY: the caller's promise, and `into` is not touched between `begin` and `wait`.
        unsafe {
            wgmma::begin();
            for &(a, b) in &[(&self.lo, b_hi), (&self.hi, b_lo), (&self.hi, b_hi)] {
                for (i, &a) in a.iter().enumerate() {
                    wgmma::multiply(into, a, b.slice(i), accumulate);
                    accumulate = true;
                }
            }
            wgmma::commit();
            wgmma::wait(into);
        }
    }
}
