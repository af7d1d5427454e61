//! `wgmma`: a warpgroup's way to the tensor cores.
//!
//! A product reads B only when it is waited for. Until then its accumulator's sums are kept here,
//! and the accumulator holds a *ticket* for them: a NaN whose payload is a number.

use std::array;
use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::bulk::swizzle;
use super::mma::rows_of_a;
use super::tensor_core::Factors;
use crate::At;
use crate::check::Kind;
use crate::machine::{Thread, instruction, try_with_thread};
use crate::meeting::Scope;
use crate::profile::Operation;

const COLUMNS: usize = 128;
const OCTET_BYTES: usize = 16;

/// A signalling NaN, which no arithmetic produces, above a number of 16 bits.
const TICKET: u32 = 0x7f9d_0000;

type Sums = [f32; 64];

/// The products that a thread has started and not yet waited for.
#[derive(Default)]
pub(crate) struct PendingProducts {
    open: RefCell<Vec<Product>>,
    committed: RefCell<Vec<Product>>,
    held: RefCell<Vec<Held>>,
    tickets_issued: Cell<u16>,
}

/// An accumulator that the tensor cores have.
struct Held {
    ticket: u32,
    sums: Sums,
    /// The start of its last product.
    at: At,
}

struct Product {
    ticket: u32,
    rows: [Factors; 2],
    b: Descriptor,
    accumulate: bool,
}

/// An operand in shared memory, with k along its rows.
#[derive(Clone, Copy)]
struct Descriptor(u64);

impl Descriptor {
    /// The bytes of 8 k of a column: the first 8, or the second.
    fn octet(self, col: usize, half: usize) -> Range<usize> {
        let field = |shift: u32| (self.0 >> shift & 0x3fff) as usize * OCTET_BYTES;
        let (start, along_k, along_n) = (field(0), field(16), field(32));
        let group = start + col / 8 * along_n;
        let address = match [0, 128, 64, 32][(self.0 >> 62) as usize] {
            0 => group + col % 8 * OCTET_BYTES + half * along_k,
            span => swizzle(group + col % 8 * span + half * OCTET_BYTES, span),
        };
        address..address + OCTET_BYTES
    }

    fn octets(self) -> impl Iterator<Item = Range<usize>> {
        (0..2 * COLUMNS).map(move |nth| self.octet(nth / 2, nth % 2))
    }
}

#[track_caller]
pub unsafe fn wgmma_fence() {
    instruction(|thread, at| {
        thread.require_whole(Scope::Warpgroup, at);
        thread.meet(Scope::Warpgroup, at);
    });
}

#[track_caller]
pub unsafe fn wgmma_m64n128k16(d: &mut Sums, a: [u32; 4], b: u64, accumulate: bool) {
    instruction(|thread, at| {
        thread.require_whole(Scope::Warpgroup, at);
        thread.record_flops(Operation::TensorCore, 2 * 16 * d.len() as u64, at);
        // The warp reads all of B, and one lane stands for it.
        let b = Descriptor(b);
        if thread.lane() == 0 {
            for octet in b.octets() {
                let octet = thread.shared_range(octet.start as u32, OCTET_BYTES, at);
                thread.check_shared(Kind::Product, thread.block, octet, at);
            }
        }
        let rows = thread.exchange(&a, at, |lanes| rows_of_a(lanes, thread.lane()));
        let (ticket, rows) = (thread.products.hold(d, at), rows.map(Factors::of_f16));
        thread.products.open.borrow_mut().push(Product { ticket, rows, b, accumulate });
    });
}

#[track_caller]
pub unsafe fn wgmma_commit() {
    instruction(|thread, _| {
        thread.products.committed.borrow_mut().append(&mut thread.products.open.borrow_mut());
    });
}

#[track_caller]
pub unsafe fn wgmma_wait(d: &mut Sums) {
    instruction(|thread, at| {
        let products = thread.products.committed.take();
        for held in thread.products.held.borrow_mut().iter_mut() {
            for product in products.iter().filter(|product| product.ticket == held.ticket) {
                product.apply(thread, &mut held.sums);
            }
        }
        if thread.lane() == 0 {
            let octets = products.iter().flat_map(|product| product.b.octets());
            octets.for_each(|octet| thread.land(octet));
        }
        thread.barrier(Scope::Warp, at);
        thread.products.give_back(d);
    });
}

/// The kernel is about to look at `d`.
#[inline]
#[track_caller]
pub fn read_accumulator(d: &Sums) {
    let at = std::panic::Location::caller();
    try_with_thread(|thread| {
        let held = thread.products.held.borrow();
        if let Some(held) = held.iter().find(|held| held.ticket == d[0].to_bits()) {
            thread.note_early_read(held.at, at);
        }
    });
}

/// It steers the GPU's compiler, and does nothing.
pub fn pin(_: &mut Sums) {}

impl PendingProducts {
    /// Takes the sums of `d`, unless it has them already, and returns their ticket.
    fn hold(&self, d: &mut Sums, at: At) -> u32 {
        let mut all = self.held.borrow_mut();
        if let Some(held) = all.iter_mut().find(|held| held.ticket == d[0].to_bits()) {
            held.at = at;
            return held.ticket;
        }
        self.tickets_issued.update(|count| count.wrapping_add(1));
        let ticket = TICKET | u32::from(self.tickets_issued.get());
        all.push(Held { ticket, sums: std::mem::replace(d, [f32::from_bits(ticket); _]), at });
        ticket
    }

    /// A product that was not committed has not been waited for, and keeps its accumulator.
    fn give_back(&self, d: &mut Sums) {
        let (ticket, mut all) = (d[0].to_bits(), self.held.borrow_mut());
        let is_done = self.open.borrow().iter().all(|product| product.ticket != ticket);
        if let Some(place) = all.iter().position(|held| held.ticket == ticket).filter(|_| is_done) {
            *d = all.swap_remove(place).sums;
        }
    }
}

impl Product {
    /// Each group of 8 columns gives a lane four sums: two neighbours in each of its rows.
    fn apply(&self, thread: &Thread, d: &mut Sums) {
        let shared = thread.block.shared.borrow();
        for (group, results) in d.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            for side in 0..2 {
                let col = 8 * group + thread.lane() % 4 * 2 + side;
                let halves = [0, 1].map(|half| shared[self.b.octet(col, half)].as_chunks::<4>().0);
                let pairs = array::from_fn(|pair| u32::from_le_bytes(halves[pair / 4][pair % 4]));
                let column = Factors::of_f16(pairs);
                for (row, factors) in self.rows.iter().enumerate() {
                    let result = &mut results[2 * row + side];
                    *result = factors.dot(&column, if self.accumulate { *result } else { 0.0 });
                }
            }
        }
    }
}
