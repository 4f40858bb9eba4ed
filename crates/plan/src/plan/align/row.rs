//! A list in all of a resource's bodies, and one item of it.

use pulumi_value::Value;

use crate::plan::sides::Sides;

pub type Lists<'v> = Sides<&'v [Value]>;

/// One item, with where each list has it.
pub struct Row {
    pub identity: String,
    pub positions: Sides<Option<usize>>,
}
