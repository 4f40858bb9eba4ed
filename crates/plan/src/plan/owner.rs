//! Who owns a value.

use pulumi_value::Value;

use super::sides::{Role, Sides};
use crate::body::{Place, have_same_settings, is_empty, is_within};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The stored inputs declare it, and they are a program's.
    Program,
    /// An item that Azure had in a list which the program declares for the first time, and without it.
    Unlisted,
    /// A failed write was the first to declare it or to remove it.
    Attempt,
    /// An import found it, or someone had set it before our last write or refresh.
    Carried,
    /// An item of a list whose items are also resources of their own, such as a network's subnet.
    Child,
    /// Azure added it to a declared list, as it does a `Consumption` profile, or it is a tag that a policy added.
    Azure,
    /// Someone has set it since our last write or refresh.
    Other,
    /// Azure filled it in, and nobody has changed it.
    Nobody,
}

/// What there is to go by in finding a value's owner.
pub struct Evidence<'a, 'v> {
    pub place: &'a Place,
    pub sides: &'a Sides<Option<&'v Value>>,
    pub role: Role,
    /// The stored inputs here are a program's, and not what an import found.
    pub is_programs: bool,
    /// The state's `carriedPaths` have it.
    pub is_carried: bool,
    /// It is a secret, or holds one.
    pub has_secret: bool,
    /// A failed write removed this value's parent, or a value that this one follows (`Mark::Follows`) is being changed
    /// or changed back.
    pub is_in_restored: bool,
}

impl Evidence<'_, '_> {
    /// The owner, and the one that it would have if no program had ever declared it.
    pub fn owners(&self) -> (Owner, Owner) {
        let Sides { old, attempted, found, live, .. } = *self.sides;
        let is_attempted = attempted.or(found).is_some();
        let is_programs = old.is_some() && self.is_programs;
        let earlier = self.undeclared_owner(if is_attempted && !is_programs { found } else { live });
        let owner = match earlier {
            _ if is_programs => Owner::Program,
            _ if self.is_unlisted() => Owner::Unlisted,
            _ if self.is_untouched() => Owner::Carried,
            _ if is_attempted => Owner::Attempt,
            earlier => earlier,
        };
        (owner, earlier)
    }

    /// The failed writes declared it just as they found it and left it so. There is nothing to take back.
    fn is_untouched(&self) -> bool {
        let Sides { attempted, found, seen, .. } = *self.sides;
        attempted == found
            && !self.is_in_restored
            && seen.is_some()
            && found.is_some_and(|it| is_within(self.place, it, seen))
    }

    fn is_unlisted(&self) -> bool {
        let Role::Item(list) = self.role else { return false };
        let is_exempt = |item| list.has_children || self.has_secret || self.place.is_filler(item);
        list.is_taken_over && self.sides.new.is_none() && self.sides.baseline.is_some_and(|item| !is_exempt(item))
    }

    fn undeclared_owner(&self, now: Option<&Value>) -> Owner {
        let (Sides { baseline, seen, .. }, place) = (*self.sides, self.place);
        let has_appeared = baseline.is_none_or(|was| matches!(self.role, Role::Item(_)) && place.is_filler(was));
        match self.role {
            Role::Item(list) if list.has_children => Owner::Child,
            Role::Field if place.is_children() => Owner::Child,
            Role::Item(list) if now.is_some_and(|now| place.is_filler(now)) => azures_if(list.takes_filler),
            Role::Entry { is_azures: true, .. } => Owner::Azure,
            _ if now.is_none() => Owner::Nobody,
            Role::Item(_) | Role::Entry { .. } if has_appeared => Owner::Other,
            Role::Item(list) if list.may_be_respelt => Owner::Nobody,
            _ if self.is_carried => Owner::Carried,
            Role::Item(list) => azures_if(list.keeps_azures_items),
            // Someone else set it only if it differs from `seen` too: after a failed write, `seen` holds the values
            // that Azure filled in for that write.
            _ if [baseline, seen].into_iter().all(|was| has_changed(place, was, now)) => Owner::Other,
            _ => azures_if(place.is_tag()),
        }
    }
}

fn azures_if(is_azures: bool) -> Owner {
    if is_azures { Owner::Azure } else { Owner::Nobody }
}

/// A `false` where there was nothing is a change: an absent `allowSharedKeyAccess` means true.
fn has_changed(place: &Place, was: Option<&Value>, now: Option<&Value>) -> bool {
    match (was, now) {
        (None, now) => now.is_some_and(|now| !is_empty(now) || (place.is_free() && place.shape.is_untyped())),
        // Each of its fields has an owner of its own.
        (Some(_), Some(now)) if now.as_object().is_some() && !place.is_element() && !place.shape.is_untyped() => false,
        (Some(was), now) => now.is_some_and(|now| !have_same_settings(place, was, now)),
    }
}
