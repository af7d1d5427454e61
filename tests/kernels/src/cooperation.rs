//! Threads that work together: by atomics, fences, votes and masks.

use warpsmith_device::AtomicInteger;
use warpsmith_device::prelude::*;

/// Works on one element with each atomic, where `$memory` has ten.
macro_rules! every_atomic {
    ($memory:ident, $value:ident, $one:ident) => {{
        $memory.atomic_add(0, $value);
        $memory.atomic_sub(1, $value);
        $memory.atomic_min(2, $value);
        $memory.atomic_max(3, $value);
        $memory.atomic_and(4, $value);
        $memory.atomic_or(5, $value);
        $memory.atomic_xor(6, $value);
        // Whatever the order, all that was ever swapped in comes out, or is still there.
        $memory.atomic_add(7, $memory.atomic_swap(8, $value));
        let mut seen = $memory.atomic_get(9);
        while let old = $memory.atomic_compare_and_swap(9, seen, seen + $one)
            && old != seen
        {
            seen = old;
        }
    }};
}

#[inline(always)]
fn in_both_memories<T: AtomicInteger + PartialEq + core::ops::Add<Output = T>>(
    (values, one): (Vector<T>, T),
    [global, of_shared]: [VectorMut<T>; 2],
    shared: SharedArray<T, 10>,
) {
    let me = thread::thread_idx_x() as usize;
    let value = values.get(me);
    if me < 10 {
        shared.atomic_set(me, of_shared.get(me));
    }
    thread::sync_threads();
    every_atomic!(global, value, one);
    every_atomic!(shared, value, one);
    thread::sync_threads();
    if me < 10 {
        of_shared.set(me, shared.get(me));
    }
}

macro_rules! atomics {
    ($($name:ident: $integer:ty),*) => {$(
        /// One block applies every atomic to `global`, and to a copy of `of_shared` in shared memory.
        #[kernel]
        pub fn $name(
            values: Vector<$integer>,
            global: VectorMut<$integer>,
            of_shared: VectorMut<$integer>,
            #[shared] shared: SharedArray<$integer, 10>,
        ) {
            in_both_memories((values, 1), [global, of_shared], shared);
        }
    )*};
}

atomics!(atomics_of_u32: u32, atomics_of_i32: i32, atomics_of_u64: u64, atomics_of_i64: i64);

/// Each thread adds a half to the first element of both, and takes a quarter from the second.
#[kernel]
pub fn atomics_of_floats(singles: VectorMut<f32>, doubles: VectorMut<f64>) {
    singles.atomic_add(0, 0.5);
    singles.atomic_sub(1, 0.25);
    singles.atomic_compare_and_swap(2, 0.0, 7.0);
    doubles.atomic_add(0, 0.5);
    doubles.atomic_sub(1, 0.25);
    doubles.atomic_compare_and_swap(2, 0.0, 7.0);
}

/// The block that ends last adds up what all have written.
#[kernel]
pub fn last_block_adds_up(parts: VectorMut<u32>, ended: VectorMut<u32>, total: VectorMut<u32>) {
    parts.set(grid::col(), grid::col() as u32);
    thread::sync_threads();
    let mut is_last = false;
    if thread::thread_idx_x() == 0 {
        thread::device_fence();
        is_last = ended.atomic_add(0, 1) == thread::grid_dim_x() - 1;
        thread::system_fence();
    }
    if thread::sync_threads_or(is_last) {
        let own = grid::steps(
            thread::thread_idx_x() as usize,
            parts.len(),
            thread::block_dim_x() as usize,
        );
        total.atomic_add(0, own.map(|nth| parts.get(nth)).sum());
    }
}

/// A row for each thread: the block's three votes, and then what every third lane finds among its kind.
#[kernel]
pub fn votes_and_masks(out: MatrixMut<u32>) {
    let (me, lane) = (thread::thread_idx_x(), warp::lane_id());
    let set = |col, value| out.set(me as usize, col, value);
    set(0, thread::sync_threads_count(me % 5 == 0));
    set(
        1,
        u32::from(thread::sync_threads_and(me < 64))
            + 2 * u32::from(thread::sync_threads_and(me > 0)),
    );
    set(
        2,
        u32::from(thread::sync_threads_or(me == 40))
            + 2 * u32::from(thread::sync_threads_or(me > 64)),
    );
    let lanes = warp::Lanes::new(0x4924_9249 << (lane % 3));
    if lane % 3 == 0 {
        set(3, lanes.shuffle_down(me, 3 * u32::from(lane < 30)));
        set(4, lanes.vote_ballot(lane < 7));
    } else {
        set(4, lanes.vote_all(lane < 31).into());
        lanes.sync();
        set(3, lanes.shuffle_idx(me, lane % 3));
    }
}
