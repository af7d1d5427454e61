//! Evenly spaced cells of a matrix, such as those of a thread's accumulators, read or written with no
//! branch between them. All their accesses are then under way at once.

use core::array;

use crate::access::Access;
use crate::{Pod, StridedMatrixMut, StridedView, grid, target};

/// `ROWS` rows of `COLS` cells, which lie in runs of `RUN` neighbours.
///
/// ```text
///   xx....xx....xx      Lattice::<2, 6, 2> { corner, apart: (3, 6) }
///   ..............
///   ..............
///   xx....xx....xx
/// ```
#[derive(Clone, Copy)]
pub struct Lattice<const ROWS: usize, const COLS: usize, const RUN: usize = 1> {
    /// The (row, column) of its first cell.
    pub corner: (usize, usize),
    /// How far one of its rows is from the next, and one of its runs from the next.
    pub apart: (u16, u16),
}

impl Lattice<1, 1> {
    /// A single cell.
    #[inline(always)]
    pub fn of_cell(row: usize, col: usize) -> Self {
        Self { corner: (row, col), apart: (1, 1) }
    }
}

impl<const ROWS: usize, const COLS: usize, const RUN: usize> Lattice<ROWS, COLS, RUN> {
    /// The (row, column) of the `j`th cell of its `i`th row.
    #[inline(always)]
    pub fn cell(self, i: usize, j: usize) -> (usize, usize) {
        let (down, across) = self.offset(i, j);
        (self.corner.0 + down, self.corner.1 + across)
    }

    #[inline(always)]
    fn offset(self, i: usize, j: usize) -> (usize, usize) {
        const { assert!(COLS.is_multiple_of(RUN) && ROWS * COLS <= 256, "it is too large, or ragged") };
        (i * usize::from(self.apart.0), j / RUN * usize::from(self.apart.1) + j % RUN)
    }

    /// Whether each run is one aligned access, which lies all inside `of` or all outside.
    #[inline(always)]
    fn is_wide_in<T: Pod, A: Access>(self, of: StridedView<T, A>) -> bool {
        RUN > 1
            && of.has_runs::<RUN>()
                & (self.corner.1 | usize::from(self.apart.1)).is_multiple_of(RUN)
    }
}

/// Runs `$access` for every `$step`th cell of a lattice, which is inside `$of` if the two numbers of
/// `$is_inside` rise. That leaves one 32-bit comparison to each access. In a closure, the emulator
/// would not know the kernel's line.
macro_rules! for_each_access {
    ($lattice:ident in $of:ident by $step:expr, |$i:ident, $j:ident, $addresses:ident, $is_inside:ident| $access:expr) => {{
        let ((top, left), start) = ($lattice.corner, $of.address_of(0, 0));
        let rest = |side: usize, from| side.saturating_sub(from).min(u32::MAX as usize) as u32;
        let (rows, cols) = (rest($of.rows(), top), rest($of.cols(), left));
        let mut first = $of.address_of(top, left);
        for $i in 0..ROWS {
            let (mut address, mut last) = (first, 0);
            for $j in grid::steps(0, COLS, $step) {
                let (down, across) = $lattice.offset($i, $j);
                if $step > 1 {
                    address = first.wrapping_add(across * size_of::<T>());
                } else if $j > 0 {
                    address = $of.beside(address, across.wrapping_sub(last));
                }
                last = across;
                let ($addresses, down, across) = ((start, address), down as u32, across as u32);
                let $is_inside = if ROWS > COLS / $step {
                    (down, if across < cols { rows } else { 0 })
                } else {
                    (across, if down < rows { cols } else { 0 })
                };
                $access;
            }
            first = $of.below(first, $lattice.apart.0.into());
        }
    }};
}

impl<T: Pod, A: Access> StridedView<T, A> {
    /// Reads the cells of a `lattice`, with zeros outside the matrix. Where its runs are aligned,
    /// each is one wide load.
    #[inline(always)]
    #[track_caller]
    pub fn get_lattice<const ROWS: usize, const COLS: usize, const RUN: usize>(
        self,
        lattice: Lattice<ROWS, COLS, RUN>,
    ) -> [[T; COLS]; ROWS]
    where
        [T; RUN]: Pod,
    {
        let mut cells = [[T::zeroed(); COLS]; ROWS];
        // SAFETY: it loads only what is inside, and a wide run is aligned.
        unsafe {
            if lattice.is_wide_in(self) {
                for_each_access!(lattice in self by RUN, |i, j, addresses, is_inside| {
                    cells[i].as_chunks_mut::<RUN>().0[j / RUN] = A::load_if(addresses, is_inside);
                });
            } else {
                for_each_access!(lattice in self by 1, |i, j, addresses, is_inside| {
                    cells[i][j] = A::load_if(addresses, is_inside);
                });
            }
        }
        cells
    }
}

impl<T: Pod> StridedMatrixMut<T> {
    /// Writes those cells of a `lattice` that are inside the matrix. Where its runs are aligned, each
    /// is one wide store.
    #[inline(always)]
    #[track_caller]
    pub fn set_lattice<const ROWS: usize, const COLS: usize, const RUN: usize>(
        self,
        lattice: Lattice<ROWS, COLS, RUN>,
        cells: &[[T; COLS]; ROWS],
    ) where
        [T; RUN]: Pod,
    {
        // SAFETY: it stores only what is inside, and a wide run is aligned.
        unsafe {
            if lattice.is_wide_in(self) {
                for_each_access!(lattice in self by RUN, |i, j, addresses, is_inside| {
                    let run: [T; RUN] = array::from_fn(|nth| cells[i][j + nth]);
                    target::store_global_if(addresses, run, is_inside);
                });
            } else {
                for_each_access!(lattice in self by 1, |i, j, addresses, is_inside| {
                    target::store_global_if(addresses, cells[i][j], is_inside);
                });
            }
        }
    }
}
