//! The problem of a task whose operands are dense, as those of a job are.

use warpsmith_base::Size;
use warpsmith_ops::{MatrixLayout, Problem, Result, Task};

/// As [`Problem::dense`], and for a batch with each operand's matrices one below another. It is an
/// error if no memory could hold those.
pub fn of(task: Task) -> Result<Problem> {
    let Task::Batch(batch) = task else { return Ok(Problem::dense(task)) };
    // Empty matrices take no memory, so there can be more of them than any loop gets through.
    let count = if task.output().cells() == 0 { batch.count.min(1) } else { batch.count };
    let stack = |size: Size, is_shared: bool| {
        let one = MatrixLayout::dense(size, batch.dtype);
        let stride = size.rows.saturating_mul(size.cols);
        if is_shared { Ok(one) } else { one.batched(count, stride, usize::MAX) }
    };
    let ([a, b, d], [shares_a, shares_b]) = (task.single().operands(), batch.is_shared);
    let layouts = [stack(a, shares_a)?, stack(b, shares_b)?, stack(d, false)?];
    Ok(Problem::gemm(1.0, 0.0, layouts).expect("the sizes fit together"))
}
