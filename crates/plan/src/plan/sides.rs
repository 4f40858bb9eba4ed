//! What is known of one value: how each body has it, and what it is to its holder.

/// Something for each of the bodies that say who owns a value.
#[derive(Clone, Copy, Default)]
pub struct Sides<T> {
    /// What the program declares now.
    pub new: T,
    /// The stored inputs.
    pub old: T,
    /// What the writes that have failed since declared.
    pub attempted: T,
    /// What Azure answered to our last successful write.
    pub baseline: T,
    /// The stored outputs, if a failed write has moved them on from the baseline. Otherwise the baseline again.
    pub seen: T,
    /// Azure's answer now. In a preview, the stored outputs.
    pub live: T,
    /// What Azure had before the failed writes, wherever they changed what was not the program's.
    pub found: T,
    /// Azure's answer after the write, for the read-back.
    pub after: T,
}

impl<T: Copy> Sides<T> {
    pub fn to_array(self) -> [T; 8] {
        [self.new, self.old, self.attempted, self.baseline, self.seen, self.live, self.found, self.after]
    }

    pub fn from_array([new, old, attempted, baseline, seen, live, found, after]: [T; 8]) -> Self {
        Sides { new, old, attempted, baseline, seen, live, found, after }
    }

    pub fn map<U: Copy>(self, change: impl FnMut(T) -> U) -> Sides<U> {
        Sides::from_array(self.to_array().map(change))
    }
}

/// How a value sits in its parent: as an object's field, a map's entry or a list's item.
#[derive(Clone, Copy)]
pub enum Role {
    Field,
    /// An entry of a map, such as one tag. Azure's own are the tags that it hides.
    Entry {
        is_in_declared_map: bool,
        is_azures: bool,
    },
    /// An item of a list, or a member of a string set.
    Item(ListFacts),
}

#[derive(Clone, Copy)]
pub struct ListFacts {
    pub is_declared: bool,
    /// The program declares it for the first time.
    pub is_taken_over: bool,
    pub has_children: bool,
    /// The setting `ownedLists` names it.
    pub is_owned: bool,
    /// This item would fit among the declared ones as a filler: a log has a `category` or a `categoryGroup`, not both.
    pub takes_filler: bool,
    /// Azure's last answer lacked an item that the program declared. So an undeclared item in that answer may be the
    /// same one, with its key respelt by Azure.
    pub may_be_respelt: bool,
    /// An item that Azure added in answer to this list goes with the next write too.
    pub keeps_azures_items: bool,
}
