//! What the values in a wire body mean. Pure functions of the catalog.

mod keys;
mod likeness;
mod meaning;
mod place;
mod union;
mod writable;

pub use keys::{ListKey, are_keyed_alike};
pub use likeness::{Keyed, Pairing, is_within, pair_up, same, set_member};
pub use meaning::{
    Compare, Live, all_keys, entry, fits, is_arm_id, is_as_good_as_absent, is_empty, is_zero, items, key_form, markup,
    region, words,
};
pub use place::{Fixed, Place, is_masked};
pub use union::union;
pub use writable::{Writable, have_same_settings, without_nulls};
