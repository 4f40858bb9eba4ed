//! Which item of one list is which item of another. Unless keys clash, it takes time linear in their lengths.

use std::collections::{HashMap, HashSet};

use aznative_catalog::{Mark, Trait, Type};
use pulumi_rpc::Value;

use super::meaning::{address, is_arm_id, is_within, region, same};
use super::{Compare, Place};

/// For each item of the first list, its position in the second.
type Partners = Vec<Option<usize>>;

pub enum Pairing {
    ByKey(Partners),
    /// Scalars whose order means nothing.
    AsSet(Partners),
    ByPosition(Partners),
    /// Children whose keys clash or are missing. Such a child has a partner only if its content leaves no doubt, and
    /// never by position: most of the list may belong to others.
    Ambiguous(Partners),
}

impl Pairing {
    pub fn of(place: &Place, first: &[Value], second: &[Value], compare: Compare) -> Pairing {
        let marked = marked_keys(place);
        let may_guess = compare == Compare::WithAzure || place.is_children() || !marked.is_empty();
        let guesses = [Trait::Name, Trait::OwnId].into_iter().filter(|_| may_guess);
        let guessed = guesses.filter_map(|which| Some(vec![place.item().key_with(which)?]));
        let keys: Vec<Key> = [marked].into_iter().chain(guessed).filter_map(|paths| Key::new(place, paths)).collect();
        let has_objects = first.iter().chain(second).any(|item| item.as_object().is_some());
        if (has_objects || place.item().shape.object().is_some())
            && let Some(partners) = keys.iter().find_map(|key| by_unique(first, second, &|item| key.of(item)))
        {
            return Pairing::ByKey(partners);
        }
        if place.is_children() {
            let key = keys.iter().find(|key| first.iter().chain(second).any(|item| key.of(item).is_some()));
            return Pairing::Ambiguous(by_content(&place.item(), first, second, &|item| key?.of(item)));
        }
        let folds_case = place.has(&Mark::IgnoreCase) || matches!(place.item().shape.ty(), Some(Type::Enum(_)));
        let member = |item: &Value| {
            item.to_text().map(|text| if folds_case || is_arm_id(&text) { text.to_lowercase() } else { text })
        };
        match is_set(place, first, compare).then(|| by_unique(first, second, &member)).flatten() {
            Some(partners) => Pairing::AsSet(partners),
            None => Pairing::ByPosition((0..first.len()).map(|at| (at < second.len()).then_some(at)).collect()),
        }
    }

    /// Each item has an identity, so one without a partner has come or gone.
    pub fn is_keyed(&self) -> bool {
        matches!(self, Pairing::ByKey(_) | Pairing::Ambiguous(_))
    }

    pub fn is_unordered(&self) -> bool {
        !matches!(self, Pairing::ByPosition(_))
    }

    fn partners(&self) -> &Partners {
        let (Pairing::ByKey(all) | Pairing::AsSet(all) | Pairing::ByPosition(all) | Pairing::Ambiguous(all)) = self;
        all
    }

    pub fn partner(&self, at: usize) -> Option<usize> {
        self.partners().get(at).copied().flatten()
    }

    pub fn partner_in<'v>(&self, at: usize, second: &'v [Value]) -> Option<&'v Value> {
        second.get(self.partner(at)?)
    }

    /// Like [`Self::partner_in`], but by position an item is itself only while the list keeps its length.
    pub fn sure_partner_in<'v>(&self, at: usize, second: &'v [Value]) -> Option<&'v Value> {
        self.partner_in(at, second).filter(|_| self.is_unordered() || second.len() == self.partners().len())
    }

    /// The positions in the second list, of `length`, that have no partner.
    pub fn unpaired(&self, length: usize) -> Vec<usize> {
        let paired: HashSet<usize> = self.partners().iter().flatten().copied().collect();
        (0..length).filter(|at| !paired.contains(at)).collect()
    }
}

type KeyOf<'k> = &'k dyn Fn(&Value) -> Option<String>;

/// None unless every item has a key of its own.
fn by_unique(first: &[Value], second: &[Value], key: KeyOf) -> Option<Partners> {
    let positions: HashMap<String, usize> =
        second.iter().enumerate().map(|(at, item)| Some((key(item)?, at))).collect::<Option<_>>()?;
    let keys: Vec<String> = first.iter().map(key).collect::<Option<_>>()?;
    let unique = positions.len() == second.len() && keys.iter().collect::<HashSet<_>>().len() == keys.len();
    unique.then(|| keys.iter().map(|key| positions.get(key).copied()).collect())
}

fn by_content(item: &Place, first: &[Value], second: &[Value], key: KeyOf) -> Partners {
    let [mine, theirs] = [first, second].map(|list| list.iter().map(key).collect::<Vec<_>>());
    let is_unique = |keys: &[Option<String>], at: usize| keys.iter().filter(|other| **other == keys[at]).count() == 1;
    let may_be = |a: usize, b: usize| mine[a].is_none() || theirs[b].is_none() || mine[a] == theirs[b];
    let by_key = |a, b| mine[a] == theirs[b] && is_unique(&mine, a) && is_unique(&theirs, b) && mine[a].is_some();
    let is_equal = |a: usize, b: usize| same(item, Some(&first[a]), Some(&second[b]), Compare::WithAzure);
    // Azure adds values to what was declared. An item with no key and little else would fit in anything.
    let is_part = |a: usize, b: usize| {
        let holds = |part: &Value, whole| key(part).is_some() && is_within(item, part, Some(whole));
        holds(&first[a], &second[b]) || holds(&second[b], &first[a])
    };
    type Likeness<'a> = &'a dyn Fn(usize, usize) -> bool;
    let rounds: [(Likeness, bool); 3] = [(&by_key, false), (&is_equal, true), (&is_part, false)];

    let mut partners: Partners = vec![None; first.len()];
    let mut taken = HashSet::new();
    for (matches, any_will_do) in rounds {
        for a in 0..first.len() {
            let is_free = |b: &usize| partners[a].is_none() && !taken.contains(b) && may_be(a, *b);
            let found: Vec<usize> = (0..second.len()).filter(is_free).filter(|b| matches(a, *b)).collect();
            let has_rival =
                |b| (0..first.len()).any(|other| other != a && partners[other].is_none() && matches(other, b));
            if let Some(&b) = found.first().filter(|b| any_will_do || (found.len() == 1 && !has_rival(**b))) {
                partners[a] = Some(b);
                taken.insert(b);
            }
        }
    }
    partners
}

pub fn items(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).unwrap_or_default()
}

/// Whether two items fill the same ones of their list's keys: a log has a `category` or a `categoryGroup`.
pub fn are_keyed_alike(list: &Place, a: &Value, b: &Value) -> bool {
    let mut keys = marked_keys(list).into_iter().filter_map(|path| Key::new(list, vec![path]));
    keys.all(|key| key.of(a).is_some() == key.of(b).is_some())
}

fn marked_keys(place: &Place) -> Vec<&str> {
    let overridden = place.marks().find_map(|mark| if let Mark::Keyed(keys) = mark { Some(keys) } else { None });
    let from_spec = if let Some(Type::Array(array)) = place.shape.ty() { Some(&array.identifiers) } else { None };
    overridden.or(from_spec).into_iter().flatten().map(|key| key.as_str()).collect()
}

/// The paths that together tell items apart, each with whether it holds a region.
struct Key<'p>(Vec<(&'p str, bool)>);

impl<'p> Key<'p> {
    fn new(list: &Place, paths: Vec<&'p str>) -> Option<Key<'p>> {
        let is_region = |path: &str| {
            list.is(Trait::Region) || path.split('/').fold(list.item(), |place, key| place.key(key)).is(Trait::Region)
        };
        (!paths.is_empty()).then(|| Key(paths.into_iter().map(|path| (path, is_region(path))).collect()))
    }

    /// Azure ignores case in names. Specs often give a key's path as SDKs flatten it.
    fn of(&self, item: &Value) -> Option<String> {
        let mut parts = Vec::new();
        for (path, is_region) in &self.0 {
            let at = |holder| path.split('/').try_fold(holder, Value::get);
            let part = at(item).or_else(|| at(item.get("properties")?)).filter(|part| !part.is_null());
            let text = part.map_or(Some(String::new()), Value::to_text)?;
            parts.push(if *is_region { region(&text) } else { address(&text).to_lowercase() });
        }
        parts.iter().any(|part| !part.is_empty()).then(|| parts.join("\n"))
    }
}

fn is_set(place: &Place, items: &[Value], compare: Compare) -> bool {
    let is_reordered_by_azure = || {
        matches!(place.item().shape.ty(), Some(Type::Enum(_)))
            || items.iter().all(|item| item.as_str().is_some_and(is_arm_id))
    };
    place.has(&Mark::Set) || place.is(Trait::Set) || (compare == Compare::WithAzure && is_reordered_by_azure())
}
