//! The body of an update: what the program declares, plus the live state of what it must not erase.

use aznative_catalog::{Mark, Type};
use pulumi_rpc::{Map, Path, Step, Value};

use super::meaning::{all_keys, entry};
use super::pairing::{Pairing, are_keyed_alike, items};
use super::place::parse;
use super::writable::Writable;
use super::{Lens, Place, is_masked};

/// What each party has at one place in the body.
#[derive(Clone, Copy, Default)]
pub struct Sources<'v> {
    pub new: Option<&'v Value>,
    /// What the program declared before. None straight after an import.
    pub old: Option<&'v Value>,
    pub baseline: Option<&'v Value>,
    pub live: Option<&'v Value>,
    /// What an import found, and no program has taken over since.
    pub imported: Option<&'v Value>,
}

pub struct Merged {
    pub body: Value,
    /// Wire paths of secrets that Azure holds, that we cannot read, and that this body would erase.
    pub erased_secrets: Vec<Path>,
}

impl Merged {
    /// The `name` of the item that holds a path. Its position means little to a program that lacks the item.
    pub fn name_beside(&self, path: &Path) -> Option<&str> {
        let holder = path.0.split_last()?.1.iter().try_fold(&self.body, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(at) => value.as_array()?.get(*at),
            Step::Any => None,
        })?;
        holder.get("name").filter(|name| !name.is_secret())?.as_str()
    }
}

struct Merger<'a> {
    ignored: &'a [Path],
    writable: Writable,
    /// A PATCH keeps what it leaves out, so a removal must be sent as null.
    is_patch: bool,
    path: Path,
    erased_secrets: Vec<Path>,
}

pub fn merge(root: &Place, sources: Sources, ignored: &[Path], keeps_unknown: bool, is_patch: bool) -> Merged {
    let writable = Writable { keeps_unknown, keeps_masked: true };
    let mut merger = Merger { ignored, writable, is_patch, path: Path::default(), erased_secrets: Vec::new() };
    let body = merger.value(root, sources).unwrap_or_else(Value::empty_object);
    Merged { body, erased_secrets: merger.erased_secrets }
}

impl<'v> Sources<'v> {
    fn under(self, key: &str) -> Sources<'v> {
        let at = |object| entry(object, key);
        let new = at(self.new).or_else(|| self.new?.get(key));
        Sources {
            new,
            old: at(self.old),
            baseline: at(self.baseline),
            live: at(self.live),
            imported: at(self.imported),
        }
    }
}

impl Merger<'_> {
    fn within<T>(&mut self, step: Step, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.0.push(step);
        let result = work(self);
        self.path.0.pop();
        result
    }

    fn value(&mut self, place: &Place, sources: Sources) -> Option<Value> {
        let Sources { new, old, baseline, live, imported } = sources;
        let is_ignored = self.ignored.iter().any(|ignored| ignored.covers(&self.path));
        let some = new.or(old).or(live)?;
        let merged = match some.plain() {
            _ if new.is_some_and(Value::is_null) && !is_ignored => new.cloned(),
            _ if new.is_none() && old.is_some() && !is_ignored && reset_value(place, some).is_some() => {
                reset_value(place, some)
            }
            Value::Object(_) => self.object(&place.narrowed(some), sources, is_ignored),
            Value::Array(_) => self.list(place, sources, is_ignored),
            _ if is_ignored => match live.filter(|live| !is_masked(live)) {
                Some(live) => self.writable.of(place, live),
                // Removed behind our back, or never returned?
                None if live.is_none() && baseline.is_some() && !place.is_unreadable() => None,
                None => new.cloned().or_else(|| self.carry(place, live?)),
            },
            _ if new.is_some() => new.cloned(),
            _ if old.is_some() && place.immutable => live.filter(|live| !is_masked(live)).cloned(),
            _ if old.is_some() => place.default().or(self.is_patch.then_some(Value::Null)),
            _ => imported.and(live).and_then(|live| self.carry(place, live)),
        };
        merged.map(|value| value.secret_if(some.is_secret()))
    }

    fn object(&mut self, place: &Place, sources: Sources, is_ignored: bool) -> Option<Value> {
        let Sources { new, old, live, imported, .. } = sources;
        if place.property.is_some_and(|property| property.read_only) && new.is_none() {
            return None;
        }
        let is_set = matches!(place.shape.ty(), Some(Type::StringSet(_)));
        let mut merged = Map::new();
        let mut keys = all_keys(new, old);
        let known = keys.iter().map(|key| super::meaning::key_form(key)).collect::<std::collections::HashSet<_>>();
        keys.extend(all_keys(live, None).into_iter().filter(|key| !known.contains(&super::meaning::key_form(key))));
        let mut is_wanted = new.is_some();
        for key in keys {
            let (inner, under) = (place.key(key), sources.under(key));
            let value = if is_set {
                let stays = if is_ignored {
                    under.live.is_some()
                } else {
                    under.new.is_some() || (under.old.is_none() && under.imported.and(under.live).is_some())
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
                && !inner.immutable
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
        let was_imported_empty =
            imported.and(live).is_some_and(|live| live.as_object().is_some_and(Map::is_empty)) && old.is_none();
        (is_wanted || was_imported_empty).then_some(Value::Object(merged))
    }

    fn is_writable(&self, place: &Place, key: &str, live: Option<&Value>) -> bool {
        // Only the key is in question here, so the probe holds a scalar in place of the live value.
        let probe = Value::Object(Map::from([(key.to_owned(), Value::Bool(true))]));
        live.is_some() && self.writable.of(place, &probe).is_some_and(|kept| kept.get(key).is_some())
    }

    fn list(&mut self, place: &Place, sources: Sources, is_ignored: bool) -> Option<Value> {
        let (new, old, live) = (items(sources.new), items(sources.old), items(sources.live));
        let (baseline, imported, item) = (items(sources.baseline), items(sources.imported), place.item());
        let pair = |first, second| Pairing::of(place, first, second, Lens::Echo);
        let is_hidden = sources.live.is_none() && (sources.baseline.is_none() || place.is_unreadable());
        if is_ignored && !is_hidden {
            // Each live item is merged with the declared one, which may hold secrets that Azure does not return.
            let with_new = pair(live, new);
            let each = live.iter().enumerate().filter_map(|(at, value)| {
                let sources = Sources { new: with_new.partner_in(at, new), live: Some(value), ..Sources::default() };
                self.within(Step::Index(at), |this| {
                    if sources.new.is_some() { this.value(&item, sources) } else { this.carry(&item, value) }
                })
            });
            let merged: Vec<Value> = each.collect();
            return sources.live.map(|_| Value::Array(merged));
        }
        if sources.new.is_none() && !place.is_children() {
            let keeps_whole = if sources.old.is_some() { place.immutable } else { sources.imported.is_some() };
            let cleared = (self.is_patch && sources.old.is_some()).then(|| Value::Array(Vec::new()));
            return if keeps_whole { self.carry(place, sources.live?) } else { cleared };
        }

        let (with_old, with_baseline, with_live, with_imported) =
            (pair(new, old), pair(new, baseline), pair(new, live), pair(new, imported));
        let mut merged = Vec::new();
        for (at, value) in new.iter().enumerate() {
            // By position, an item is itself only while the list keeps its length.
            let partner = |pairing: &Pairing, list| {
                pairing.partner_in(at, list).filter(|_| pairing.is_unordered || <[Value]>::len(list) == new.len())
            };
            let sources = Sources {
                new: Some(value),
                old: partner(&with_old, old),
                baseline: partner(&with_baseline, baseline),
                live: partner(&with_live, live),
                imported: partner(&with_imported, imported),
            };
            merged
                .push(self.within(Step::Index(at), |this| this.value(&item, sources)).unwrap_or_else(|| value.clone()));
        }
        let (live_with_old, live_with_baseline) = (pair(live, old), pair(live, baseline));
        if with_live.is_keyed && live_with_old.is_keyed {
            // An item is Azure's own only if Azure added it in answer to this list, and not in place of a declared one.
            let old_with_baseline = pair(old, baseline);
            let tells_azures = live_with_baseline.is_keyed
                && sources.old.or(sources.imported).is_some()
                && (0..old.len()).all(|at| old_with_baseline.partner(at).is_some());
            for at in with_live.unpaired(live.len()) {
                let was_declared = live_with_old.partner(at).is_some();
                let is_azures = tells_azures && live_with_baseline.partner(at).is_some();
                let stays = match new.first() {
                    Some(first) if place.is_filler(&live[at]) => are_keyed_alike(place, first, &live[at]),
                    _ => !was_declared && (place.is_children() || is_azures),
                };
                if stays {
                    let carried = self.within(Step::Index(merged.len()), |this| this.carry(&item, &live[at]));
                    merged.extend(carried);
                }
            }
        }
        (sources.new.or(sources.old).is_some() || !merged.is_empty()).then_some(Value::Array(merged))
    }

    /// Sends a live value back, and notes any secret in it that this would erase.
    fn carry(&mut self, place: &Place, live: &Value) -> Option<Value> {
        let carried = self.writable.of(place, live)?;
        self.find_hidden_secrets(place, &carried);
        Some(carried)
    }

    fn find_hidden_secrets(&mut self, place: &Place, carried: &Value) {
        match carried.plain() {
            Value::Array(list) => {
                let item = place.item();
                list.iter().enumerate().for_each(|(at, value)| {
                    self.within(Step::Index(at), |this| this.find_hidden_secrets(&item, value))
                });
            }
            Value::Object(map) => {
                let place = place.narrowed(carried);
                map.iter().for_each(|(key, value)| {
                    self.within(key.as_str().into(), |this| this.find_hidden_secrets(&place.key(key), value))
                });
                // An item that comes back as a bare name is there only for the secret that it holds.
                let is_bare = matches!(self.path.0.last(), Some(Step::Index(_))) && map.keys().eq(["name"]);
                let properties = place.shape.object().into_iter().flat_map(|object| &object.properties);
                let mut hidden = properties
                    .filter(|p| !p.read_only && (is_bare || p.required) && !map.contains_key(p.wire.as_str()));
                if let Some(secret) = hidden.find(|property| place.key(&property.wire).secret) {
                    self.erased_secrets.push(self.path.join(secret.wire.as_str()));
                }
            }
            masked if is_masked(masked) => self.erased_secrets.push(self.path.clone()),
            _ => {}
        }
    }
}

/// What undoes a value that Azure keeps when it is merely left out.
fn reset_value(place: &Place, old: &Value) -> Option<Value> {
    let overridden =
        place.marks().find_map(|mark| if let Mark::ResetTo(json) = mark { Some(parse(json)) } else { None });
    let takes_none = || match place.key("type").shape {
        shape if let (Some(Type::Enum(name)), Some(version)) = (shape.ty(), shape.version()) => {
            version.enumeration(name).is_some_and(|known| known.values.iter().any(|value| value.value == "None"))
        }
        _ => false,
    };
    let no_identity = || Value::Object(Map::from([("type".to_owned(), "None".into())]));
    overridden.or_else(|| (place.path() == "identity" && old.as_object().is_some() && takes_none()).then(no_identity))
}
