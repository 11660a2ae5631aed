//! Keeping what a program prints.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

/// A writer for [`Engine::set_output`](crate::Engine::set_output) whose clones share one buffer.
#[derive(Clone, Debug, Default)]
pub struct CapturedOutput(Rc<RefCell<Vec<u8>>>);

impl CapturedOutput {
    /// What has been written since this was last asked.
    pub fn take(&self) -> String {
        String::from_utf8_lossy(&self.0.take()).into_owned()
    }
}

impl Write for CapturedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
