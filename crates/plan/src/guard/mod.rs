//! Nothing is lost unless the user asked for it. Pure functions of the catalog and values.
//!
//! The [`Ledger`] remembers what this run has seen and done, and the [`Policy`] says what the user has allowed. Every
//! delete and every replacement passes [`judge`], which holds it against both and against a list of [`Member`]s.

mod gate;
mod ledger;
mod members;
mod policy;
#[cfg(test)]
mod tests;

pub use gate::{Act, Case, NameAfterDelete, Ruling, judge, needs_members, way_on};
pub use ledger::{Ledger, Share};
pub use members::{Member, lists_members, made_for};
pub use policy::{Policy, Protection};
