//! One tree that holds each value as all of a resource's bodies have it. `align` builds it.

use std::rc::Rc;

use pulumi_value::{Map, Step, Value};

use super::owner::Owner;
use super::sides::{Role, Sides};
use crate::body::Place;

pub struct Node<'v> {
    pub key: Key<'v>,
    pub place: Rc<Place>,
    pub sides: Sides<Option<&'v Value>>,
    pub role: Role,
    pub owner: Owner,
    /// The owner that it would have if no program had ever declared it.
    pub earlier: Owner,
    pub is_ignored: bool,
    /// An ignored path leads to something within it.
    pub holds_ignored: bool,
    /// Whether the update changes a value that this one follows (`Mark::Follows`). For `sku.tier`, it is `Edit` when
    /// the program edits `sku.name`.
    pub follows: Change,
    /// `carriedPaths` has it with all that it holds.
    pub is_carried_whole: bool,
    /// It is a secret or lies within one, so no message may name it.
    pub is_hidden: bool,
    pub counterpart: Counterpart,
    pub parts: Parts<'v>,
}

pub enum Key<'v> {
    Root,
    Field(&'v str),
    Item(Box<ItemKey>),
}

pub struct ItemKey {
    /// What `carriedPaths` knows it by, such as its name in lower case.
    pub identity: String,
    pub positions: Sides<Option<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    /// It takes back a failed write's edit.
    Undo,
    /// The program has edited it, or it has drifted.
    Edit,
}

/// Whether Azure has the item in which a value lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counterpart {
    Exists,
    None,
    /// Not under this key, but it has an item that the program lacks, which may be this one renamed.
    Unclear,
}

pub enum Parts<'v> {
    /// It is a scalar, or is taken as a whole.
    None,
    Fields(Vec<Node<'v>>),
    /// The declared ones come first, in their order.
    Items(Matching, Vec<Node<'v>>),
}

/// What tells a list's items apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    /// If the key is only a guess, such as `name`, a program that reorders the items may mean it.
    ByKey {
        is_guess: bool,
    },
    /// Scalars, each its own key.
    AsSet,
    ByPosition,
}

impl<'v> Parts<'v> {
    pub fn nodes(&self) -> &[Node<'v>] {
        match self {
            Parts::None => &[],
            Parts::Fields(nodes) | Parts::Items(_, nodes) => nodes,
        }
    }
}

impl<'v> Node<'v> {
    pub fn is_item(&self) -> bool {
        matches!(self.role, Role::Item(_))
    }

    pub fn is_filler(&self) -> bool {
        self.is_item() && self.sides.live.is_some_and(|live| self.place.is_filler(live))
    }

    /// Whether its parts have no identity, so that it is compared and put back as one value.
    pub fn is_one_value(&self) -> bool {
        matches!(self.parts, Parts::None | Parts::Items(Matching::ByPosition, _))
    }

    /// Someone has added it to a list or a map that the program declares. A refresh shows that as drift.
    pub fn is_stray(&self) -> bool {
        match (self.owner, self.role) {
            _ if self.sides.new.is_some() => false,
            (Owner::Other, Role::Item(list)) => list.is_declared,
            (Owner::Other, Role::Entry { is_in_declared_map, .. }) => {
                is_in_declared_map && self.sides.baseline.is_none()
            }
            (Owner::Child, Role::Item(list)) => list.is_declared && list.is_owned,
            _ => false,
        }
    }

    /// A child that has appeared beside those that the program declares.
    pub fn is_new_child(&self) -> bool {
        let Sides { new, baseline, live, .. } = self.sides;
        let is_beside_declared = matches!(self.role, Role::Item(list) if list.is_declared);
        self.owner == Owner::Child && is_beside_declared && new.or(baseline).is_none() && live.is_some()
    }

    pub fn positions(&self) -> Sides<Option<usize>> {
        if let Key::Item(item) = &self.key { item.positions } else { Sides::default() }
    }

    /// An item is shown where the program has it or had it, and else where Azure has it.
    pub fn step(&self) -> Step {
        match &self.key {
            Key::Field(key) => (*key).into(),
            _ => Step::Index(self.positions().to_array().into_iter().flatten().next().unwrap_or_default()),
        }
    }

    pub fn identity(&self) -> &str {
        match &self.key {
            Key::Root => "",
            Key::Field(key) => key,
            Key::Item(item) => &item.identity,
        }
    }

    /// What a message may call an item.
    pub fn name(&self) -> Option<String> {
        let value = self.sides.to_array().into_iter().flatten().next().filter(|_| !self.is_hidden)?;
        let is_keyed = matches!(self.key, Key::Item(_)) && !self.identity().starts_with('#');
        let by_key = || (is_keyed && !value.any(&Value::is_secret)).then(|| self.identity().trim().replace('\n', " "));
        self.place.name_in(value).filter(|name| !name.is_secret()).and_then(Value::to_text).or_else(by_key)
    }

    /// The object or the list that has these values for these of its parts.
    pub fn of_parts<'n>(&self, parts: impl IntoIterator<Item = (&'n Node<'v>, Value)>) -> Value
    where
        'v: 'n,
    {
        let parts = parts.into_iter();
        match self.parts {
            Parts::Items(..) => Value::Array(parts.map(|(_, value)| value).collect()),
            _ => Value::Object(parts.map(|(part, value)| (part.identity().to_owned(), value)).collect::<Map>()),
        }
    }

    /// An object or a list like this one, of the values that `fold` gives for its parts.
    /// None if it gives none.
    pub fn folded(&self, mut fold: impl FnMut(&Node<'v>) -> Option<Value>) -> Option<Value> {
        let parts: Vec<_> = self.parts.nodes().iter().filter_map(|part| Some((part, fold(part)?))).collect();
        (!parts.is_empty()).then(|| self.of_parts(parts))
    }

    pub fn emptied(&self) -> Value {
        self.of_parts([])
    }
}
