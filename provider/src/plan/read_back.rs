//! What Azure made of an update, and so which of its answer may enter the baseline.

use pulumi_rpc::{Map, Path, Step, Value};

use crate::body::{Compare, Live, Pairing, Place, all_keys, entry, is_empty, is_within, items, key_form, same};
use crate::values::{Body, Walk, WirePath};

pub struct ReadBack {
    pub baseline: Body,
    /// Values that the program changed, and that Azure still shows as they were.
    pub without_effect: Vec<WirePath>,
}

/// What each party had at one place in the body.
#[derive(Clone, Copy)]
pub struct Snapshots<'v> {
    pub old: Option<&'v Value>,
    pub new: Option<&'v Value>,
    /// `old` without what failed updates added.
    pub written: Option<&'v Value>,
    pub baseline: Option<&'v Value>,
    /// Azure's answers on either side of the write.
    pub before: Option<&'v Value>,
    pub after: Option<&'v Value>,
}

pub struct Reader<'a> {
    ignored: &'a [WirePath],
    /// `old` is all that an import found, so the program removes nothing by leaving it out.
    follows_import: bool,
    /// `before` may be Azure's answer to a failed write of these same values.
    follows_failure: bool,
    path: WirePath,
    without_effect: Vec<WirePath>,
}

impl<'v> Snapshots<'v> {
    fn under(self, key: &str) -> Snapshots<'v> {
        let at = |object| entry(object, key);
        let Snapshots { old, new, written, baseline, before, after } = self;
        Snapshots {
            old: at(old),
            new: at(new),
            written: at(written),
            baseline: at(baseline),
            before: at(before),
            after: at(after),
        }
    }
}

impl Walk for Reader<'_> {
    fn path_mut(&mut self) -> &mut Path {
        &mut self.path.0
    }
}

impl<'a> Reader<'a> {
    pub fn new(ignored: &'a [WirePath], follows_import: bool, follows_failure: bool) -> Self {
        Reader { ignored, follows_import, follows_failure, path: WirePath::default(), without_effect: Vec::new() }
    }

    pub fn read(mut self, root: &Place, seen: Snapshots) -> ReadBack {
        let baseline = self.value(root, seen).map(Body).unwrap_or_default();
        ReadBack { baseline, without_effect: self.without_effect }
    }

    fn is_ignored(&self) -> bool {
        self.path.is_within_any(self.ignored)
    }

    /// The declared value goes into the baseline, so that the next refresh finds Azure's to have drifted from it.
    fn had_no_effect(&mut self, new: &Value) -> Option<Value> {
        self.without_effect.push(self.path.clone());
        Some(new.clone())
    }

    /// Gives the baseline at this place.
    fn value(&mut self, place: &Place, seen: Snapshots) -> Option<Value> {
        let Some(new) = seen.new else { return seen.after.cloned() };
        match (new.plain(), seen.after.map(Value::plain)) {
            _ if self.is_ignored() => seen.baseline.cloned(),
            (Value::Object(_), Some(Value::Object(after))) => Some(self.object(&place.narrowed(new), after, seen)),
            (Value::Array(list), Some(Value::Array(after))) => self.list(place, list, after, seen),
            _ => self.whole(place, new, seen),
        }
    }

    fn object(&mut self, place: &Place, after: &Map, seen: Snapshots) -> Value {
        let mut baseline = after.clone();
        for key in all_keys(seen.after, seen.new) {
            let inner = seen.under(key);
            let value = self.within(key.into(), |this| match place.shape.is_map() {
                true => this.map_entry(&place.key(key), key, after, inner, seen.old.is_some()),
                false => this.value(&place.key(key), inner),
            });
            match value {
                Some(value) => drop(baseline.insert(key.to_owned(), value)),
                None if inner.after.is_some() => drop(baseline.remove(key)),
                None => {}
            }
        }
        Value::Object(baseline)
    }

    fn map_entry(&mut self, place: &Place, key: &str, map: &Map, seen: Snapshots, was_declared: bool) -> Option<Value> {
        let is_respelt = || map.keys().any(|other| key_form(other).eq_ignore_ascii_case(&key_form(key)));
        match (seen.new, seen.before, seen.after) {
            _ if self.is_ignored() => seen.baseline.cloned(),
            (Some(new), None, None) if seen.written.is_none() && !place.is_unreadable() && !is_respelt() => {
                if new.as_str() == Some("") { None } else { self.had_no_effect(new) }
            }
            (None, Some(_), Some(_)) if was_declared && self.should_have_gone(seen.old, seen.baseline) => None,
            _ => self.value(place, seen),
        }
    }

    /// For an undeclared item that outlived the write: it was the program's, or a stranger's, and is not Azure's own.
    fn should_have_gone(&self, old: Option<&Value>, baseline: Option<&Value>) -> bool {
        !self.follows_import && (old.is_some() || (baseline.is_none() && !self.follows_failure))
    }

    fn list(&mut self, place: &Place, new: &[Value], after: &[Value], seen: Snapshots) -> Option<Value> {
        let pair = |first, second| Pairing::of(place, first, second, Compare::WithAzure);
        let with_after = pair(new, after);
        let is_itemised = match with_after {
            Pairing::ByPosition(_) => new.len() == after.len() && items(seen.before).len() == after.len(),
            _ => with_after.is_keyed(),
        };
        if !is_itemised {
            return self.whole(place, seen.new?, seen);
        }
        let others = [seen.old, seen.written, seen.baseline, seen.before].map(items);
        let partners = |list| {
            let pairings = others.map(|other| pair(list, other));
            move |at: usize| [0, 1, 2, 3].map(|side| pairings[side].sure_partner_in(at, others[side]))
        };
        let (of_new, of_after, item) = (partners(new), partners(after), place.item());
        // An item that has just appeared may be a declared one under a key that Azure has respelt.
        let has_newcomer = with_after
            .unpaired(after.len())
            .into_iter()
            .map(&of_after)
            .any(|[.., baseline, before]| before.is_none() || (self.follows_failure && baseline.is_none()));

        let mut kept: Vec<Option<Value>> = after.iter().cloned().map(Some).collect();
        for (at, value) in new.iter().enumerate() {
            let [old, written, baseline, before] = of_new(at);
            let inner =
                Snapshots { old, new: Some(value), written, baseline, before, after: with_after.partner_in(at, after) };
            self.within(Step::Index(at), |this| match with_after.partner(at) {
                Some(position) => kept[position] = this.value(&item, inner),
                None if written.is_none() && !has_newcomer && !place.is_unreadable() => {
                    kept.push(this.had_no_effect(value));
                }
                // It was there once, so it has drifted away.
                None => kept.push(baseline.filter(|_| before.is_none()).cloned()),
            });
        }
        for at in with_after.unpaired(after.len()).into_iter().filter(|_| seen.old.is_some() && !place.is_children()) {
            let [old, _, baseline, before] = of_after(at);
            if before.is_some() && !place.is_filler(&after[at]) && self.should_have_gone(old, baseline) {
                kept[at] = None;
            }
        }
        Some(Value::Array(kept.into_iter().flatten().collect()))
    }

    /// A scalar, or a list that is compared as one value.
    fn whole(&mut self, place: &Place, new: &Value, seen: Snapshots) -> Option<Value> {
        let is_same = |a, b| same(place, a, b, Compare::WithAzure);
        let live = Live::at(place, seen.after);
        if live == Live::Unreadable || is_within(place, new, seen.after) || !is_same(seen.before, seen.after) {
            return seen.after.cloned();
        }
        let is_as_baseline = is_same(seen.baseline, seen.after);
        if self.follows_failure && !is_as_baseline {
            return seen.after.cloned();
        }
        if seen.written.is_some() && same(place, seen.written, Some(new), Compare::Programs) {
            // It drifted, and writing it again has not put it back.
            return if is_as_baseline { seen.after.cloned() } else { seen.baseline.cloned() };
        }
        // Azure leaves out many values that it has taken, so its silence proves nothing.
        let Live::Known(after) = live else { return None };
        let answers_otherwise = match seen.written {
            Some(written) => !is_within(place, written, seen.baseline),
            None => place.is_unreadable(),
        };
        let leaves_it_to_azure = new.as_str().is_some() && is_empty(new) && !place.is_users_text();
        if answers_otherwise || leaves_it_to_azure || may_be_respelt(place, new, after) {
            return seen.after.cloned();
        }
        self.had_no_effect(new)
    }
}

/// Azure reformats XML and JSON, drops a leading slash, and answers the version `1.27` with `1.27.3`.
fn may_be_respelt(place: &Place, new: &Value, after: &Value) -> bool {
    let (Some(new), Some(after), false) = (new.as_str(), after.as_str(), place.is_tag()) else { return false };
    // Punctuation means something between digits, as in an address or a schedule, and in a user's own text.
    let is_wording = !place.is_users_text() && !new.contains(|c: char| c.is_ascii_digit());
    let gist = |text: &str| match text.trim_start().starts_with(['<', '{']) {
        true => text.replace(|c: char| c.is_whitespace() || "'\"".contains(c), ""),
        false if is_wording => text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""),
        false if place.is_users_text() => text.trim().to_owned(),
        false => text.trim().trim_matches('/').to_lowercase(),
    };
    gist(new) == gist(after) || after.strip_prefix(new).is_some_and(|rest| rest.starts_with('.'))
}
