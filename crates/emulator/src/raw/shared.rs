//! Shared memory that is declared as in CUDA: by a static, or by its size at the launch.

use std::cell::RefCell;

use crate::{Argument, Role, Space, Variable};

/// A block's variables of that kind. Each is made when a thread first asks for it.
#[derive(Default)]
pub struct RawShared(RefCell<Vec<(&'static str, Argument)>>);

impl RawShared {
    /// The address of the variable with this `key`, or `None` if the host has no room.
    pub fn address(
        &self,
        key: &'static str,
        name: &'static str,
        (bytes, align): (usize, usize),
    ) -> Option<usize> {
        let is_it = |(known, it): &&(&str, Argument)| {
            it.variable.bytes == bytes && (std::ptr::eq(*known, key) || *known == key)
        };
        if let Some((_, known)) = self.0.borrow().iter().find(is_it) {
            return Some(known.variable.start);
        }
        let variable = Variable {
            name,
            space: Space::Shared,
            start: 0,
            bytes,
            element_bytes: align,
            cols: None,
        };
        let new = Argument::isolated(variable, align.max(16), Role::UnseenOutput)?;
        let start = new.variable.start;
        self.0.borrow_mut().push((key, new));
        Some(start)
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.0.borrow().iter().map(|(_, it)| it.variable.name).collect()
    }

    /// A signal handler may call this.
    pub fn any(&self, mut test: impl FnMut(&Argument) -> bool) -> bool {
        self.0.try_borrow().is_ok_and(|all| all.iter().any(|(_, it)| test(it)))
    }
}
