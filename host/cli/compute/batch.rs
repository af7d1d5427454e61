//! The batch of products that two files hold. As in NumPy, a file of three dimensions has a matrix
//! for each product, and a single matrix serves them all.

use warpsmith_base::{Dtype, Size};
use warpsmith_files::Reader;
use warpsmith_ops::{Batch, Shape};

use crate::error::{Error, Result};

pub fn of_files(files: [&Reader; 2], count: usize, dtype: Dtype) -> Result<Batch> {
    let [a, b] = files.map(|file| matrices(file, count));
    let ((a, shares_a), (b, shares_b)) = (a?, b?);
    if shares_a && shares_b && count != 1 {
        return Err(Error::NoBatchInFiles { count });
    }
    Ok(Batch { shape: Shape::of_product(a, b)?, dtype, count, is_shared: [shares_a, shares_b] })
}

/// Refuses a file that can only be multiplied as a batch.
pub fn check_is_single(file: &Reader) -> Result<()> {
    match file.dims().0[..] {
        [_, _, _] => {
            Err(Error::BatchNotAskedFor { path: file.path().into(), dims: file.dims().clone() })
        }
        _ => Ok(()),
    }
}

/// The size of its matrices, and whether it has one for all products.
fn matrices(file: &Reader, count: usize) -> Result<(Size, bool)> {
    match file.dims().0[..] {
        [held, rows, cols] if held == count || held == 1 => {
            Ok((Size::new(rows, cols), held != count))
        }
        [_, _, _, ..] => {
            Err(Error::OtherBatch { path: file.path().into(), dims: file.dims().clone(), count })
        }
        _ => Ok((file.size()?, true)),
    }
}
