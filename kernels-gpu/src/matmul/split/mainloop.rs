//! The mainloop: how a consumer sums its 64 rows of a tile.
//!
//! A tensor core adds by cutting off, not by rounding, so the error of a long sum would all lean
//! one way, and end up ten times that of plain f32. Here it only ever sums one or two steps, in a
//! *partial* accumulator. An ordinary f32 addition, which rounds, then *promotes* that into the
//! total. The small products go first, so that only the large ones are cut off at
//! full size.
//!
//! The cells form one or two *panels*, and the registers hold a total for each but only one partial. As
//! promotions cost the tensor cores time, two panels take turns in a zigzag:
//!
//! ```text
//!   panel 0    s0 L0|              s1 s2 L1 L2|                s: the small products of a step
//!   panel 1           s0 s1 L0 L1|              s2 s3 L2 L3|   L: its large ones    |: a promotion
//! ```

use core::array;

use warpsmith_device::hopper::wgmma::{self, Accumulator, Fragment, Operand};

use super::format::{Format, HI, MOST_PIECES};
use super::packed::STEP;

/// Where a mainloop gets its steps from.
pub trait Feed {
    /// That of the pieces.
    type Format: Format;
    /// What holds a step.
    type Stage: Copy;
    /// The terms of a step.
    const STEP: usize;
    /// Those of a partial accumulator: one step, or two.
    const PARTIAL: usize;

    /// Waits for the next step, and fetches this thread's share of A.
    ///
    /// # Safety
    /// For a whole warpgroup of consumers, once for each step.
    unsafe fn acquire(&mut self) -> Step<Self::Stage>;

    /// One piece of the columns of a panel.
    fn b(stage: Self::Stage, panel: usize, piece: usize) -> Operand;

    /// Hands a stage back.
    ///
    /// # Safety
    /// As for `acquire`, when the stage's products have been waited for.
    unsafe fn release(&mut self, stage: Self::Stage);
}

/// A stage that has been acquired. Each fragment of A serves several products, so it is kept in
/// registers.
pub struct Step<S> {
    /// Where B is.
    pub stage: S,
    /// By piece, and then along k.
    pub a: [[Fragment; STEP / wgmma::K]; MOST_PIECES],
}

/// Takes so many `steps` from the `feed`, and returns this thread's `LEN` sums of each panel.
///
/// # Safety
/// For a whole warpgroup of consumers. Each stage must hold B for each panel.
#[inline(always)]
pub unsafe fn accumulate<F: Feed, const PANELS: usize, const LEN: usize>(
    feed: &mut F,
    steps: u32,
) -> [[f32; LEN]; PANELS] {
    let mut mainloop = Mainloop { feed, totals: [[0.0; _]; _], partial: Accumulator::ZERO };
    if let Some(left) = steps.checked_sub(1) {
        // SAFETY: the caller's promise.
        unsafe { if PANELS == 1 { mainloop.straight(left) } else { mainloop.zigzag(left) } }
    }
    mainloop.totals
}

struct Mainloop<'a, F, const PANELS: usize, const LEN: usize> {
    feed: &'a mut F,
    totals: [[f32; LEN]; PANELS],
    partial: Accumulator<LEN>,
}

/// All of these are for a whole warpgroup, and are safe under the terms of [`accumulate`].
impl<F: Feed, const PANELS: usize, const LEN: usize> Mainloop<'_, F, PANELS, LEN> {
    /// The instructions that it takes to cover a step, for one pair of pieces.
    const PER_STEP: usize = F::STEP / wgmma::K;

    /// One panel, through a step and so many that are `left` after it.
    #[inline(always)]
    unsafe fn straight(&mut self, mut left: u32) {
        // SAFETY: each step is acquired, multiplied and released once.
        unsafe {
            loop {
                let mut step = self.feed.acquire();
                self.start(&step, 0);
                if F::PARTIAL > F::STEP && left > 0 {
                    (step, left) = (self.end_with_next(&step, 0), left - 1);
                } else {
                    self.end(&step, 0);
                }
                self.feed.release(step.stage);
                let Some(fewer) = left.checked_sub(1) else { break };
                left = fewer;
            }
        }
    }

    /// The same for two panels. Registers cannot be indexed at run time, so each has calls of its own.
    #[inline(always)]
    unsafe fn zigzag(&mut self, mut left: u32) {
        // SAFETY: as in `straight`.
        unsafe {
            let mut step = self.feed.acquire();
            self.start(&step, 0);
            self.end(&step, 0);
            loop {
                self.start(&step, 1);
                if left == 0 {
                    break self.end(&step, 1);
                }
                step = self.end_with_next(&step, 1);
                self.start(&step, 0);
                if left == 1 {
                    break self.end(&step, 0);
                }
                step = self.end_with_next(&step, 0);
                left -= 2;
            }
            self.feed.release(step.stage);
        }
    }

    /// Starts a panel's partial with the small products of a step. The registers hold A's small
    /// pieces for only one step, so those go first, and are free again while the others run.
    #[inline(always)]
    unsafe fn start(&mut self, step: &Step<F::Stage>, panel: usize) {
        let (of_small, of_hi) = const {
            F::Format::SMALL_PRODUCTS
                .split_at(F::Format::SMALL_PRODUCTS.len() - (F::Format::PIECES - 1))
        };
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
    unsafe fn end(&mut self, step: &Step<F::Stage>, panel: usize) {
        // SAFETY: the partial is not touched before `wait`.
        unsafe {
            wgmma::begin();
            self.multiply(step, panel, &[(HI, HI)], Partial::Continues);
            self.wait();
        }
        self.promote(panel);
    }

    /// Ends the partial with all of the next step too. Releases the one step, which any other panel
    /// has had, and returns the other.
    #[inline(always)]
    unsafe fn end_with_next(&mut self, step: &Step<F::Stage>, panel: usize) -> Step<F::Stage> {
        // SAFETY: as in `end`, and the stage's products have been waited for when it is released.
        unsafe {
            let next = self.feed.acquire();
            wgmma::begin();
            self.multiply(&next, panel, F::Format::SMALL_PRODUCTS, Partial::Continues);
            self.multiply(step, panel, &[(HI, HI)], Partial::Continues);
            self.multiply(&next, panel, &[(HI, HI)], Partial::Continues);
            self.wait();
            self.feed.release(step.stage);
            self.promote(panel);
            next
        }
    }

    /// Starts the products of some `pairs` of pieces, the first of A and the second of B.
    #[inline(always)]
    unsafe fn multiply(
        &mut self,
        step: &Step<F::Stage>,
        panel: usize,
        pairs: &[(usize, usize)],
        how: Partial,
    ) {
        let mut accumulate = how == Partial::Continues;
        for &(of_a, of_b) in pairs {
            let b = F::b(step.stage, panel, of_b);
            for (nth, &a) in step.a[of_a][..Self::PER_STEP].iter().enumerate() {
                // SAFETY: the columns are inside the slab.
                unsafe {
                    wgmma::multiply_sized::<<F::Format as Format>::Piece, _>(
                        &mut self.partial,
                        a,
                        b.slice(nth),
                        accumulate,
                    )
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
        let (totals, partial) = (&mut self.totals[panel % PANELS], self.partial.registers());
        *totals = array::from_fn(|i| totals[i] + partial[i]);
        wgmma::pin(totals);
    }
}

#[derive(PartialEq)]
enum Partial {
    Starts,
    Continues,
}
