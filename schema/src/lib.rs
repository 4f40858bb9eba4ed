//! The catalog as a Pulumi package schema.

mod model;

pub use model::*;
