//! Writes a matrix. The file is replaced in one step, so a failure leaves the old one whole.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use npyz::WriterBuilder;
use tempfile::NamedTempFile;

use super::FileProblem;
use crate::Result;
use crate::matrix::{Matrix, Size};

/// A place where a .npy file can be written.
pub struct Writer {
    path: PathBuf,
}

impl Writer {
    /// Checks the place now, so that a long run does not end in vain. It leaves nothing behind.
    pub fn new(path: &Path) -> Result<Self> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) {
            return Err(FileProblem::OtherExtension.at(path));
        }
        let writer = Self { path: path.to_owned() };
        let is_special = path.metadata().is_ok_and(|found| !found.is_file());
        let probe =
            if is_special { Err(io::Error::other("it is no plain file")) } else { writer.draft() };
        probe.map_err(|error| FileProblem::Unwritable(error).at(path))?;
        Ok(writer)
    }

    /// Writes `matrix` as row-major f32.
    pub fn write(self, matrix: &Matrix) -> Result<()> {
        self.replace_with(matrix).map_err(|error| FileProblem::Unwritable(error).at(&self.path))
    }

    fn replace_with(&self, matrix: &Matrix) -> io::Result<()> {
        let (draft, Size { rows, cols }) = (self.draft()?, matrix.size());
        let mut buffer = BufWriter::with_capacity(1 << 20, draft.as_file());
        let options = npyz::WriteOptions::new().default_dtype().shape(&[rows as u64, cols as u64]);
        let mut npy = options.writer(&mut buffer).begin_nd()?;
        npy.extend(matrix.values().iter().copied())?;
        npy.finish()?;
        buffer.flush()?;
        drop(buffer);
        if let Ok(old) = self.path.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(self.target())?;
        Ok(())
    }

    /// Writing to a symbolic link means writing to what it points to, which need not exist yet.
    fn target(&self) -> PathBuf {
        const MOST_LINKS: usize = 40;
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let chain = std::iter::successors(Some(self.path.clone()), follow);
        chain.take(MOST_LINKS).last().unwrap_or_default()
    }

    /// A temporary file beside the target, as a rename cannot cross file systems. `create_new`
    /// gives it the permissions of any new file, where tempfile's own would hide it from others.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let target = std::path::absolute(self.target())?;
        let folder = target.parent().unwrap_or(&target);
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))
    }
}
