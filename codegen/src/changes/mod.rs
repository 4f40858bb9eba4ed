//! What differs between two versions of a resource, and between two catalogs.

mod compare;
mod report;

pub use compare::{Difference, compare_resources, has_property};
pub use report::{Report, compare_catalogs};
