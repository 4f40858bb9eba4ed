//! Whether two values mean the same, and which item of one list is which item of another. Each needs the other's
//! answer. Unless keys clash, pairing takes time linear in the lists' lengths.

use std::collections::{HashMap, HashSet};

use aznative_catalog::{Mark, Trait, Type};
use pulumi_rpc::Value;

use super::keys::{Key, marked_keys};
use super::meaning::{all_keys, entry, is_arm_id, is_as_good_as_absent, items, same_scalar};
use super::{Compare, Place};

pub fn same(place: &Place, a: Option<&Value>, b: Option<&Value>, compare: Compare) -> bool {
    let (a, b) = (a.filter(|value| !value.is_null()), b.filter(|value| !value.is_null()));
    let Some(some) = a.or(b) else { return true };
    match (a.map(Value::plain), b.map(Value::plain)) {
        (Some(Value::Object(_)) | None, Some(Value::Object(_)) | None) => {
            let place = place.narrowed(some);
            let is_set = place.is_string_set();
            all_keys(a, b).into_iter().all(|key| match is_set {
                true => entry(a, key).is_some() == entry(b, key).is_some(),
                false => same(&place.key(key), entry(a, key), entry(b, key), compare),
            })
        }
        (Some(Value::Array(a)), Some(Value::Array(b))) => {
            let (pairing, item) = (Pairing::of(place, a, b, compare), place.item());
            a.len() == b.len()
                && a.iter().enumerate().all(|(at, mine)| {
                    pairing.partner(at).is_some_and(|other| same(&item, Some(mine), Some(&b[other]), compare))
                })
        }
        (Some(a), Some(b)) => same_scalar(place, a, b, compare),
        _ => is_as_good_as_absent(place, some, compare),
    }
}

/// Whether Azure has all that `declared` says. It may have more.
pub fn is_within(place: &Place, declared: &Value, live: Option<&Value>) -> bool {
    match declared.plain() {
        Value::Object(map) if !place.is_string_set() => {
            let place = place.narrowed(declared);
            map.iter().all(|(key, value)| is_within(&place.key(key), value, entry(live, key)))
        }
        Value::Array(mine) if !mine.is_empty() => {
            let (theirs, item) = (items(live), place.item());
            let pairing = Pairing::of(place, mine, theirs, Compare::WithAzure);
            let has =
                |(at, value)| pairing.partner_in(at, theirs).is_some_and(|other| is_within(&item, value, Some(other)));
            (pairing.is_keyed() || mine.len() == theirs.len()) && mine.iter().enumerate().all(has)
        }
        _ => same(place, Some(declared), live, Compare::WithAzure),
    }
}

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

fn is_set(place: &Place, items: &[Value], compare: Compare) -> bool {
    let is_reordered_by_azure = || {
        matches!(place.item().shape.ty(), Some(Type::Enum(_)))
            || items.iter().all(|item| item.as_str().is_some_and(is_arm_id))
    };
    place.has(&Mark::Set) || place.is(Trait::Set) || (compare == Compare::WithAzure && is_reordered_by_azure())
}
