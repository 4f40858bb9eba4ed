//! The engine's calls that concern one resource or function, one to a module.

pub mod by_id;
pub mod create;
pub mod delete;
pub mod diff;
mod gate;
pub mod inspect;
pub mod invoke;
mod newer_children;
mod operation;
mod preflight;
mod preview;
pub mod read;
mod read_back;
mod restore;
mod sub_resources;
pub mod update;
mod update_notes;
mod wording;
