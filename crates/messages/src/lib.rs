//! The forms of what the command and the provider print: an error with its hint, and a command line to run.

mod refused;
mod shell;

pub use refused::{Hint, Refused};
pub use shell::Shell;
