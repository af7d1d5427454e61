//! The mainloop: how a consumer sums its 64 x 256 cells of C.
//!
//! A tensor core adds by cutting off, not by rounding, so the error of a long sum would all lean
//! one way, and end up ten times that of plain f32. Here it only ever sums two steps, in a
//! *partial* accumulator. An ordinary f32 addition, which rounds, then *promotes* that into the
//! total. The small products of both steps go first, so that only the large ones are cut off at
//! full size.
//!
//! The cells form two *panels*, and the registers hold a total for each but only one partial. As
//! promotions cost the tensor cores time, the panels take turns in a zigzag:
//!
//! ```text
//!   panel 0    s0 L0|              s1 s2 L1 L2|                s: the small products of a step
//!   panel 1           s0 s1 L0 L1|              s2 s3 L2 L3|   L: its large ones    |: a promotion
//! ```

use core::array;
use core::marker::PhantomData;

use warpsmith_device::hopper::wgmma::{self, Accumulator, Fragment, Operand, Share};

use super::format::{Format, HI, MOST_PIECES};
use super::packed::{Layout, STEP, TILE};
use crate::matmul::collective::pipeline::{Pipeline, Stage};

/// One thread's share of both panels.
pub type Totals = [Share; 2];
const _: () = assert!(TILE == wgmma::N, "a panel is a tile of columns");

/// The steps of a partial accumulator.
pub const STEPS_PER_PARTIAL: usize = 2;

/// Takes so many `steps` off the pipeline, and sums the 64 rows of the tile from `first_row` on.
///
/// # Safety
/// For a whole warpgroup of the pipeline's consumers. Each stage must hold a slab of A, and one of
/// B for each panel.
#[inline(always)]
pub unsafe fn accumulate<F: Format>(pipeline: &mut Pipeline, first_row: u32, steps: u32) -> Totals {
    let (totals, partial) = ([[0.0; _]; _], Accumulator::ZERO);
    let mut mainloop = Mainloop::<F> { pipeline, first_row, totals, partial, format: PhantomData };
    // SAFETY: the caller's promise.
    unsafe {
        if let Some(mut left) = steps.checked_sub(1) {
            let mut step = mainloop.acquire();
            mainloop.start(&step, 0);
            mainloop.end(&step, 0);
            // Registers cannot be indexed at run time, so each panel has calls of its own.
            loop {
                mainloop.start(&step, 1);
                if left == 0 {
                    break mainloop.end(&step, 1);
                }
                step = mainloop.end_with_next(&step, 1);
                mainloop.start(&step, 0);
                if left == 1 {
                    break mainloop.end(&step, 0);
                }
                step = mainloop.end_with_next(&step, 0);
                left -= 2;
            }
            mainloop.pipeline.consumer_release(step.stage);
        }
    }
    mainloop.totals
}

struct Mainloop<'a, F> {
    pipeline: &'a mut Pipeline,
    first_row: u32,
    totals: Totals,
    partial: Accumulator,
    format: PhantomData<F>,
}

/// A stage that has been acquired. Each fragment of A serves several products, so it is read from
/// shared memory once and kept in registers.
struct Step {
    stage: Stage,
    /// By piece, and then along k.
    a: [[Fragment; STEP / wgmma::K]; MOST_PIECES],
}

/// All of these are for a whole warpgroup, and are safe under the terms of [`accumulate`].
impl<F: Format> Mainloop<'_, F> {
    /// The instructions that it takes to cover a step, for one pair of pieces.
    const PER_STEP: usize = F::STEP / wgmma::K;

    #[inline(always)]
    unsafe fn acquire(&mut self) -> Step {
        let (stage, mut a) = (self.pipeline.consumer_wait(), [[Fragment::ZERO; _]; _]);
        for (piece, fragments) in a[..F::PIECES].iter_mut().enumerate() {
            let rows = Self::operand(stage, stage.a + self.first_row, piece);
            for (nth, fragment) in fragments[..Self::PER_STEP].iter_mut().enumerate() {
                // SAFETY: the rows are inside the slab.
                *fragment = unsafe { Fragment::load(rows.slice(nth)) };
            }
        }
        Step { stage, a }
    }

    /// Starts a panel's partial with the small products of a step. The registers hold A's small
    /// pieces for only one step, so those go first, and are free again while the others run.
    #[inline(always)]
    unsafe fn start(&mut self, step: &Step, panel: usize) {
        let (of_small, of_hi) =
            const { F::SMALL_PRODUCTS.split_at(F::SMALL_PRODUCTS.len() - (F::PIECES - 1)) };
        // SAFETY: the partial is not touched until it has ended.
        unsafe {
            wgmma::begin();
            self.multiply(step, panel, of_small, Partial::Starts);
            wgmma::commit();
            self.multiply(step, panel, of_hi, Partial::Continues);
            wgmma::commit();
            wgmma::wait_for_earlier_fragments();
        }
    }

    /// Ends the partial with the large products of the same step.
    #[inline(always)]
    unsafe fn end(&mut self, step: &Step, panel: usize) {
        // SAFETY: the partial is not touched before `wait`.
        unsafe {
            wgmma::begin();
            self.multiply(step, panel, &[(HI, HI)], Partial::Continues);
            self.wait();
        }
        self.promote(panel);
    }

    /// Ends the partial with all of the next step too. Releases the one step, which the other panel
    /// has had, and returns the other.
    #[inline(always)]
    unsafe fn end_with_next(&mut self, step: &Step, panel: usize) -> Step {
        // SAFETY: as in `end`, and the stage's products have been waited for when it is released.
        unsafe {
            let next = self.acquire();
            wgmma::begin();
            self.multiply(&next, panel, F::SMALL_PRODUCTS, Partial::Continues);
            self.multiply(step, panel, &[(HI, HI)], Partial::Continues);
            self.multiply(&next, panel, &[(HI, HI)], Partial::Continues);
            self.wait();
            self.pipeline.consumer_release(step.stage);
            self.promote(panel);
            next
        }
    }

    /// Starts the products of some `pairs` of pieces, the first of A and the second of B.
    #[inline(always)]
    unsafe fn multiply(
        &mut self,
        step: &Step,
        panel: usize,
        pairs: &[(usize, usize)],
        how: Partial,
    ) {
        let (slab, mut accumulate) =
            (step.stage.b + (panel * Layout::<F>::SLAB) as u32, how == Partial::Continues);
        for &(of_a, of_b) in pairs {
            let b = Self::operand(step.stage, slab, of_b);
            for (nth, &a) in step.a[of_a][..Self::PER_STEP].iter().enumerate() {
                // SAFETY: the columns are inside the slab.
                unsafe {
                    wgmma::multiply_as::<F::Piece>(&mut self.partial, a, b.slice(nth), accumulate)
                };
                accumulate = true;
            }
        }
    }

    #[inline(always)]
    unsafe fn wait(&mut self) {
        // SAFETY: the batch used this accumulator.
        unsafe {
            wgmma::commit();
            wgmma::wait(&mut self.partial);
        }
    }

    #[inline(always)]
    fn promote(&mut self, panel: usize) {
        let partial = self.partial.registers();
        self.totals[panel] = array::from_fn(|i| self.totals[panel][i] + partial[i]);
        wgmma::pin(&mut self.totals[panel]);
    }

    /// One piece of the lines of a slab, from the one at `start` on.
    #[inline(always)]
    fn operand(stage: Stage, start: u32, piece: usize) -> Operand {
        Operand::new(stage.array, start, TILE as u32).offset((piece * Layout::<F>::PIECE) as u32)
    }
}

#[derive(PartialEq)]
enum Partial {
    Starts,
    Continues,
}
