//! The body of an update: what the program declares, plus the live state of what it must not erase.

use aznative_catalog::{Mark, Trait, Type};
use pulumi_rpc::{Map, Path, Step, Value};

use super::hazards::{Hazard, SecretSearch, is_bare_name};
use crate::body::{
    Compare, Live, Pairing, Place, Writable, all_keys, are_keyed_alike, entry, is_masked, items, key_form,
    parse_override,
};
use crate::values::{Body, Walk, WirePath};

/// What each party has at one place in the body.
#[derive(Clone, Copy, Default)]
pub struct Sources<'v> {
    pub new: Option<&'v Value>,
    /// What the program declared before. None straight after an import.
    pub old: Option<&'v Value>,
    pub baseline: Option<&'v Value>,
    /// The part of `old` that the baseline is an answer to: all but what failed updates added.
    pub written: Option<&'v Value>,
    pub live: Option<&'v Value>,
    /// Has a value wherever the live one must be carried along, though no program declares it.
    pub carried: Option<&'v Value>,
}

pub struct Merged {
    pub body: Body,
    pub hazards: Vec<(WirePath, Hazard)>,
    /// The body holds children that are managed apart from it.
    pub carries_children: bool,
}

pub struct Merger<'a> {
    ignored: &'a [WirePath],
    writable: Writable,
    /// A PATCH keeps what it leaves out, so a removal must be sent as null.
    is_patch: bool,
    /// No program has taken over from an import yet, so a declared list removes none of the imported items.
    follows_import: bool,
    /// The walk is inside a secret, whose texts must not get into a hazard.
    is_in_secret: bool,
    path: WirePath,
    hazards: Vec<(WirePath, Hazard)>,
    carries_children: bool,
}

impl<'v> Sources<'v> {
    fn under(self, key: &str) -> Sources<'v> {
        let at = |object| entry(object, key);
        let new = at(self.new).or_else(|| self.new?.get(key));
        let Sources { old, baseline, written, live, carried, .. } = self;
        Sources {
            new,
            old: at(old),
            baseline: at(baseline),
            written: at(written),
            live: at(live),
            carried: at(carried),
        }
    }
}

impl Walk for Merger<'_> {
    fn path_mut(&mut self) -> &mut Path {
        &mut self.path.0
    }
}

impl<'a> Merger<'a> {
    pub fn new(ignored: &'a [WirePath], writable: Writable, is_patch: bool) -> Self {
        let (follows_import, is_in_secret, path, hazards, carries_children) = Default::default();
        Merger { ignored, writable, is_patch, follows_import, is_in_secret, path, hazards, carries_children }
    }

    pub fn merge(mut self, root: &Place, sources: Sources) -> Merged {
        self.follows_import = sources.old.is_none();
        let body = self.value(root, sources).map(Body).unwrap_or_default();
        Merged { body, hazards: self.hazards, carries_children: self.carries_children }
    }

    fn is_ignored(&self) -> bool {
        self.path.is_within_any(self.ignored)
    }

    fn value(&mut self, place: &Place, sources: Sources) -> Option<Value> {
        let Sources { new, old, baseline, live, carried, .. } = sources;
        let (is_ignored, some) = (self.is_ignored(), new.or(old).or(live)?);
        let was_in_secret = self.is_in_secret;
        self.is_in_secret |= some.is_secret();
        let merged = match some.plain() {
            _ if new.is_some_and(Value::is_null) && !is_ignored => new.cloned(),
            _ if new.is_none() && old.is_some() && !is_ignored && reset_value(place, some).is_some() => {
                reset_value(place, some)
            }
            // Someone else has removed it.
            _ if is_ignored && baseline.is_some() && Live::at(place, live) == Live::Absent => None,
            Value::Object(_) if is_ignored && live.is_some_and(|live| is_other_variant(place, some, live)) => {
                live.and_then(|live| self.carry(place, live))
            }
            Value::Object(_) => self.object(&place.narrowed(some), sources, is_ignored),
            Value::Array(_) => self.list(place, sources, is_ignored),
            _ if is_ignored => match Live::at(place, live) {
                Live::Known(live) => self.writable.of(place, live),
                Live::Unreadable if new.is_some() => {
                    self.hazards.push((self.path.clone(), Hazard::ResendsIgnored));
                    new.cloned()
                }
                _ => new.cloned().or_else(|| self.carry(place, live?)),
            },
            _ if new.is_some() => new.cloned(),
            _ if old.is_some() && place.is_fixed() => live.filter(|live| !is_masked(live)).cloned(),
            _ if old.is_some() => place.default().or(self.is_patch.then_some(Value::Null)),
            _ => carried.and(live).and_then(|live| self.carry(place, live)),
        };
        self.is_in_secret = was_in_secret;
        merged.map(|value| value.secret_if(some.is_secret()))
    }

    fn object(&mut self, place: &Place, sources: Sources, is_ignored: bool) -> Option<Value> {
        let Sources { new, old, live, carried, .. } = sources;
        if place.property.is_some_and(|property| property.read_only) && new.is_none() {
            return None;
        }
        let is_set = place.is_string_set();
        let mut merged = Map::new();
        let mut keys = all_keys(new, old);
        let known = keys.iter().map(|key| key_form(key)).collect::<std::collections::HashSet<_>>();
        keys.extend(all_keys(live, None).into_iter().filter(|key| !known.contains(&key_form(key))));
        let mut is_wanted = new.is_some();
        for key in keys {
            let (inner, under) = (place.key(key), sources.under(key));
            let value = if is_set {
                let stays = if is_ignored {
                    under.live.is_some()
                } else {
                    under.new.is_some() || (under.old.is_none() && under.carried.and(under.live).is_some())
                };
                stays.then(Value::empty_object)
            } else if under.new.is_none() && under.old.is_none() && !self.is_writable(place, key, under.live) {
                None
            } else {
                self.within(key.into(), |this| this.value(&inner, under))
            };
            // Defaults alone are no reason to send an object that the program has dropped.
            let is_mere_default = under.new.is_none()
                && under.old.is_some()
                && !inner.is_fixed()
                && value.is_some()
                && value == inner.default();
            is_wanted |= value.is_some() && (!is_mere_default || place.is_flattened());
            merged.extend(value.map(|value| (key.to_owned(), value)));
        }
        if is_wanted && new.is_none() && !is_ignored {
            // Azure refuses an object that is sent for the sake of one part without the parts that it requires.
            let properties = place.shape.object().into_iter().flat_map(|object| &object.properties);
            for key in properties.filter(|p| p.required && !p.read_only).map(|p| p.wire.as_str()) {
                if let Some(value) = entry(live, key).filter(|_| !merged.contains_key(key)) {
                    let carried = self.within(key.into(), |this| this.carry(&place.key(key), value));
                    merged.extend(carried.map(|value| (key.to_owned(), value)));
                }
            }
        }
        if new.is_some() && live.is_some_and(|live| is_bare_name(place, live)) {
            self.secret_search().find_missing_secret(place, &merged);
        }
        let is_carried_empty =
            carried.and(live).is_some_and(|live| live.as_object().is_some_and(Map::is_empty)) && old.is_none();
        (is_wanted || is_carried_empty).then_some(Value::Object(merged))
    }

    fn is_writable(&self, place: &Place, key: &str, live: Option<&Value>) -> bool {
        // Only the key is in question here, so the probe holds a scalar in place of the live value.
        let probe = Value::Object(Map::from([(key.to_owned(), Value::Bool(true))]));
        live.is_some() && self.writable.of(place, &probe).is_some_and(|kept| kept.get(key).is_some())
    }

    fn list(&mut self, place: &Place, sources: Sources, is_ignored: bool) -> Option<Value> {
        let (new, old, live) = (items(sources.new), items(sources.old), items(sources.live));
        let (baseline, carried, item) = (items(sources.baseline), items(sources.carried), place.item());
        let pair = |first, second| Pairing::of(place, first, second, Compare::WithAzure);
        let is_hidden = sources.live.is_none() && (sources.baseline.is_none() || place.is_unreadable());
        if is_ignored && !is_hidden {
            return sources.live.map(|_| Value::Array(self.ignored_items(place, new, baseline, live)));
        }
        if sources.new.is_none() && !place.is_children() {
            let keeps_whole = if sources.old.is_some() { place.is_fixed() } else { sources.carried.is_some() };
            let cleared = (self.is_patch && sources.old.is_some()).then(|| Value::Array(Vec::new()));
            return if keeps_whole { self.carry(place, sources.live?) } else { cleared };
        }

        let (with_old, with_baseline, with_live, with_carried) =
            (pair(new, old), pair(new, baseline), pair(new, live), pair(new, carried));
        let (written, mut merged) = (items(sources.written), Vec::new());
        let with_written = pair(new, written);
        for (at, value) in new.iter().enumerate() {
            let sources = Sources {
                new: Some(value),
                old: with_old.sure_partner_in(at, old),
                baseline: with_baseline.sure_partner_in(at, baseline),
                written: with_written.sure_partner_in(at, written),
                live: with_live.sure_partner_in(at, live),
                carried: with_carried.sure_partner_in(at, carried),
            };
            merged.extend(self.within(Step::Index(at), |this| {
                this.value(&item, sources).or_else(|| (!this.is_ignored()).then(|| value.clone()))
            }));
        }
        if !with_live.is_unordered() && new.len() != live.len() && self.loses_ignored(live, &merged) {
            self.hazards.push((self.path.clone(), Hazard::ItemsUnclear));
        }
        let (live_with_old, live_with_baseline) = (pair(live, old), pair(live, baseline));
        if with_live.is_keyed() && live_with_old.is_keyed() {
            // An item is Azure's own only if Azure added it in answer to this list, and not in place of a declared one.
            let written_with_baseline = pair(written, baseline);
            let baseline_shows_azures_own = live_with_baseline.is_keyed()
                && sources.written.or(sources.carried.filter(|_| self.follows_import)).is_some()
                && (0..written.len()).all(|at| written_with_baseline.partner(at).is_some());
            for at in with_live.unpaired(live.len()) {
                let was_declared = live_with_old.partner(at).is_some();
                let is_azures = baseline_shows_azures_own && live_with_baseline.partner(at).is_some();
                let stays = match new.first() {
                    Some(first) if place.is_filler(&live[at]) => are_keyed_alike(place, first, &live[at]),
                    _ => !was_declared && (place.is_children() || is_azures),
                };
                if stays {
                    let carry = if place.is_children() { Self::carry_child } else { Self::carry };
                    merged.extend(self.within(Step::Index(merged.len()), |this| carry(this, &item, &live[at])));
                }
            }
        }
        (sources.new.or(sources.old).is_some() || !merged.is_empty()).then_some(Value::Array(merged))
    }

    /// The live items. Each is merged with the declared one, which may hold secrets that Azure does not return.
    fn ignored_items(&mut self, place: &Place, new: &[Value], baseline: &[Value], live: &[Value]) -> Vec<Value> {
        let pair = |first, second| Pairing::of(place, first, second, Compare::WithAzure);
        let (with_new, new_with_baseline, item) = (pair(live, new), pair(new, baseline), place.item());
        self.carries_children |= place.is_children() && !live.is_empty();
        let each = live.iter().enumerate().filter_map(|(at, value)| {
            self.within(Step::Index(at), |this| match with_new.partner(at) {
                Some(own) => {
                    let baseline = new_with_baseline.partner_in(own, baseline);
                    this.value(&item, Sources { new: new.get(own), baseline, live: Some(value), ..Sources::default() })
                }
                None if place.is_children() => this.carry_child(&item, value),
                None => this.carry(&item, value),
            })
        });
        each.collect()
    }

    /// Whether the live items have a value at an ignored path that none of the merged ones has.
    fn loses_ignored(&self, live: &[Value], merged: &[Value]) -> bool {
        let depth = self.path.steps().len();
        let within = self.ignored.iter().filter(|path| path.overlaps(&self.path) && path.steps().len() > depth);
        within.map(|path| &path.steps()[depth..]).any(|steps| {
            let values = |list: &[Value]| -> Vec<serde_json::Value> {
                let covered = list.iter().enumerate().filter(|(at, _)| steps[0].covers(&Step::Index(*at)));
                covered
                    .filter_map(|(_, item)| steps[1..].iter().try_fold(item, Value::step))
                    .map(Value::reveal)
                    .collect()
            };
            let sent = values(merged);
            values(live).iter().any(|value| !value.is_null() && !sent.contains(value))
        })
    }

    /// Its own resource may be at a newer version, so what this version's spec lacks goes back too.
    fn carry_child(&mut self, place: &Place, live: &Value) -> Option<Value> {
        self.carries_children = true;
        let writable = Writable { keeps_unknown: true, ..self.writable };
        let mut child = writable.of(place, live).unwrap_or_else(|| live.clone());
        // Some specs call these read-only, but without them Azure could not tell which child is meant.
        if let Value::Object(members) = child.plain_mut() {
            let keys = [Trait::OwnId, Trait::Name].into_iter().filter_map(|which| place.key_with(which));
            members.extend(keys.filter_map(|key| Some((key.to_owned(), live.get(key)?.clone()))));
        }
        self.secret_search().find_hidden_secrets(place, &child);
        Some(child)
    }

    /// Sends a live value back, and notes any secret in it that this would erase.
    fn carry(&mut self, place: &Place, live: &Value) -> Option<Value> {
        let carried = self.writable.of(place, live)?;
        self.secret_search().find_hidden_secrets(place, &carried);
        Some(carried)
    }

    fn secret_search(&mut self) -> SecretSearch<'_> {
        SecretSearch { path: &mut self.path, found: &mut self.hazards, hides_names: self.is_in_secret }
    }
}

/// Whether two objects at a union's place are of different subtypes.
fn is_other_variant(place: &Place, first: &Value, second: &Value) -> bool {
    let [first, second] = [first, second].map(|value| place.shape.narrowed(value).object().map(std::ptr::from_ref));
    first != second
}

/// What undoes a value that Azure keeps when it is merely left out.
fn reset_value(place: &Place, old: &Value) -> Option<Value> {
    if place.is_element() {
        return None;
    }
    let overridden =
        place.marks().find_map(|mark| if let Mark::ResetTo(json) = mark { Some(parse_override(json)) } else { None });
    let takes_none = || match place.key("type").shape {
        shape if let (Some(Type::Enum(name)), Some(version)) = (shape.ty(), shape.version()) => {
            version.enumeration(name).is_some_and(|known| known.values.iter().any(|value| value.value == "None"))
        }
        _ => false,
    };
    let no_identity = || Value::Object(Map::from([("type".to_owned(), "None".into())]));
    overridden.or_else(|| (place.path() == "identity" && old.as_object().is_some() && takes_none()).then(no_identity))
}
