//! Who owns a value: what has changed, what has drifted, and what a write must keep. Pure functions of wire values.
//!
//! Three bodies recur here. *Declared* is what the program wrote. The *baseline* is Azure's answer after our last
//! write or refresh. *Live* is its answer now.

pub mod diff;
pub mod drift;
pub mod kept;
mod meaning;
pub mod merge;
mod pairing;
mod place;
pub mod union;
pub mod writable;

pub use meaning::{Lens, is_arm_id, is_masked, region, same};
pub use place::Place;
pub use place::parse as parse_override;
