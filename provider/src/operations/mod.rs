//! The engine's calls that concern one resource or function, one to a module.

pub mod create;
pub mod delete;
pub mod diff;
pub mod invoke;
mod preflight;
mod preview;
pub mod read;
pub mod update;
mod write;
