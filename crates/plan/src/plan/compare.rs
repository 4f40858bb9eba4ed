//! What a preview shows, as a fold over the tree.

use pulumi_value::{ChangeKind, Path, Value};

use super::fate::{Fate, decide};
use super::kind_of;
use super::owner::Owner;
use super::respelling::{gist, may_be_one_value};
use super::sides::Sides;
use super::tree::{Change, Matching, Node, Parts};
use super::verdict::{Cause, Doubt, Edited, Verdict, judge};
use crate::body::{Compare, Fixed, Live, Place, is_as_good_as_absent, is_empty, is_within, items, region, same};
use crate::values::{Walk, WirePath};

#[derive(Clone, Copy, Default)]
pub struct CompareOptions<'a> {
    /// The old inputs are not a program's: they are all that an import found.
    pub follows_import: bool,
    /// The root of the old body, if that is of another version.
    pub old_version: Option<&'a Place>,
    pub changed_in_place: &'a [String],
}

#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<(WirePath, ChangeKind, Verdict)>,
    /// What the differences alone would not tell the user, each item with its name.
    pub notes: Vec<(WirePath, Option<String>, Note)>,
    /// The entries for `changedInPlace` that would make these differences mere updates.
    pub marks_met: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// A declared value that an import could not compare. It goes with the next write.
    Unverified,
    /// An immutable value that an import found otherwise than the program declares it. That is no change.
    Unmatched,
    /// An item that no inputs have goes, because the program now declares its list without it.
    Unlisted,
    /// What a failed write may have done to it is taken back.
    Undone,
    /// Someone's value is left out, so that Azure can fit it to an edit.
    Refitted,
    /// A carried value is not sent, because the API version that the program moves to lacks it.
    LeftBehind,
    /// A list of children leaves the program, and no write has shown that they are the program's.
    Abandoned,
}

struct Comparer<'a> {
    options: CompareOptions<'a>,
    path: WirePath,
    found: Comparison,
}

pub fn compare(tree: &Node, options: CompareOptions) -> Comparison {
    let mut comparer = Comparer { options, path: WirePath::default(), found: Comparison::default() };
    comparer.value(tree);
    comparer.forgive_import(&tree.place, 0);
    comparer.found
}

impl Walk for Comparer<'_> {
    fn path_mut(&mut self) -> &mut Path {
        &mut self.path.0
    }
}

fn edited<'v>(node: &Node<'v>) -> Edited<'v> {
    Edited { old: node.sides.old, new: node.sides.new, live: node.sides.live }
}

impl Comparer<'_> {
    fn how(&self) -> Compare {
        if self.options.follows_import { Compare::WithAzure } else { Compare::Programs }
    }

    fn count(&self) -> usize {
        self.found.differences.len()
    }

    fn judge(&mut self, node: &Node) -> Verdict {
        let (place, edited) = (&*node.place, edited(node));
        // A region never changes in place, so its drift forgives only the edit back to the one that was declared.
        let mark = match (place.fixed(), edited.new.and_then(Value::as_str)) {
            (Some(Fixed::ByArm), Some(declared)) => format!("{}={}", place.fixed_at(), region(declared)),
            _ => place.fixed_at().to_owned(),
        };
        // If Azure has changed it in place, it was not immutable.
        if self.options.changed_in_place.iter().any(|changed| *changed == mark || changed == place.fixed_at()) {
            return Verdict::Update;
        }
        let in_old_version = self.options.old_version.map(|root| root.at(&Value::Null, &self.path));
        let verdict =
            judge(place, edited, in_old_version.is_some_and(|old| old.property.is_none() || old.is_unreadable()));
        // Giving a set-once value its first value is an update, but Azure cannot have taken it away.
        let meets_mark = place.fixed().is_some_and(|fixed| verdict != Verdict::Update || fixed == Fixed::OnceSet);
        self.found.marks_met.extend(meets_mark.then_some(mark));
        verdict
    }

    /// Azure does not return every value as it was sent, so what an import found is no reason to destroy data.
    /// Looks at the differences from the one at `first` on.
    fn forgive_import(&mut self, place: &Place, first: usize) {
        if self.options.follows_import && place.rules.holds_data {
            let forgiven = self.found.differences.extract_if(first.., |(.., verdict)| is_at_fixed_value(*verdict));
            self.found.notes.extend(forgiven.map(|(path, ..)| (path, None, Note::Unmatched)));
        }
    }

    fn report(&mut self, node: &Node, verdict: Verdict) {
        let kind = match decide(node) {
            Fate::Removed | Fate::Released => ChangeKind::Delete,
            Fate::Restored => ChangeKind::Update,
            _ => kind_of(node.sides.old.is_some(), node.sides.new.is_some()),
        };
        self.found.differences.push((self.path.clone(), kind, verdict));
    }

    fn report_judged(&mut self, node: &Node) {
        let verdict = self.judge(node);
        self.report(node, verdict);
    }

    fn note(&mut self, node: &Node, note: Note) {
        self.found.notes.push((self.path.clone(), node.name(), note));
    }

    fn value(&mut self, node: &Node) {
        let (fate, before) = (decide(node), self.count());
        let Sides { new, old, attempted, found, live, .. } = node.sides;
        let differs = |a, b| !same(&node.place, a, b, Compare::WithAzure);
        match fate {
            Fate::Ignored | Fate::Live => return,
            Fate::LeftOut if node.owner == Owner::Attempt && attempted.is_some() => return self.undo(node),
            Fate::LeftOut if node.follows != Change::None && matches!(node.earlier, Owner::Carried | Owner::Other) => {
                return self.note(node, Note::Refitted);
            }
            Fate::LeftOut => return node.parts.nodes().iter().for_each(|part| self.part(part)),
            Fate::Restored if !node.is_one_value() && live.is_some() => {
                return node.parts.nodes().iter().for_each(|part| self.part(part));
            }
            Fate::Restored if differs(found, attempted) || differs(found, live) => {
                return self.undo(node);
            }
            Fate::Restored => return,
            _ if node.owner == Owner::Attempt && new.is_none() && node.place.is_container() => {
                return node.parts.nodes().iter().for_each(|part| self.part(part));
            }
            _ if node.owner == Owner::Attempt && new.is_none() => return self.undo(node),
            _ if node.owner == Owner::Unlisted => {
                self.found.notes.extend(old.is_none().then(|| (self.path.clone(), node.name(), Note::Unlisted)));
                return self.report(node, Verdict::Update);
            }
            Fate::Declared | Fate::Removed | Fate::Released => self.edit(node),
        }
        let is_taken_back = node.is_one_value() && new.and(attempted).is_some() && differs(new, attempted);
        if self.count() == before && is_taken_back {
            return self.undo(node);
        }
        // Azure often ignores order and case. Where it does not, it will refuse the update.
        let found = &mut self.found.differences[before..];
        let may_be_no_edit = || old.zip(new).is_some_and(|(old, new)| gist(old) == gist(new));
        if !found.is_empty() && node.place.rules.holds_data && node.place.is_fixed() && may_be_no_edit() {
            let at_most = Verdict::Doubtful(Doubt::TooLittleEvidence);
            found.iter_mut().for_each(|(.., verdict)| *verdict = at_most.min(*verdict));
        }
    }

    fn part(&mut self, part: &Node) {
        self.within(part.step(), |this| this.value(part));
    }

    fn undo(&mut self, node: &Node) {
        self.note(node, Note::Undone);
        self.report(node, Verdict::Update);
    }

    /// For what the program declares, or declared.
    fn edit(&mut self, node: &Node) {
        let (old, new) = (node.sides.old.map(Value::plain), node.sides.new.map(Value::plain));
        match (old, new, &node.parts) {
            (Some(Value::Null), Some(Value::Null), _) => {}
            (None, Some(Value::Null), _) if self.options.follows_import && node.sides.live.is_none() => {}
            (_, Some(Value::Unknown | Value::Null), _) => self.report_judged(node),
            (Some(Value::Null), None, _) => self.report(node, Verdict::Update),
            (Some(Value::Object(_)) | None, _, Parts::Fields(fields)) => self.object(node, fields),
            (Some(Value::Array(_)) | None, _, Parts::Items(matching, rows)) => self.list(node, *matching, rows),
            _ => self.whole(node),
        }
    }

    fn object(&mut self, node: &Node, fields: &[Node]) {
        let (Sides { old, new, live, .. }, place, before) = (node.sides, &*node.place, self.count());
        if place.is_string_set() {
            return self.as_one_change(node, fields);
        }
        fields.iter().for_each(|field| self.part(field));
        if old.is_none() {
            self.forgive_import(place, before);
        }
        // What comes or goes as a whole is one change, unless programs cannot see its container.
        let has_changed = self.count() > before;
        // In a map or an untyped value, an entry counts even if it holds nothing.
        let is_an_entry = place.is_free() && !(old.is_none() && live.is_some()) && !self.options.follows_import;
        if (old.is_none() || new.is_none()) && !place.is_flattened() && (has_changed || is_an_entry) {
            let gravest = self.found.differences.drain(before..).map(|(.., verdict)| verdict).max();
            self.report(node, gravest.unwrap_or(Verdict::Update));
        }
    }

    fn list(&mut self, node: &Node, matching: Matching, rows: &[Node]) {
        let (Sides { old, new, live, .. }, place, before) = (node.sides, &*node.place, self.count());
        let comes_or_goes = items(old).is_empty() || items(new).is_empty();
        if new.is_none()
            && rows.iter().any(|row| row.earlier == Owner::Child && row.owner == Owner::Program && row.is_carried_whole)
        {
            self.note(node, Note::Abandoned);
        }
        match matching {
            _ if old.is_none() && live.is_none() => return self.whole(node),
            Matching::ByPosition if comes_or_goes => return self.whole(node),
            Matching::AsSet if node.owner == Owner::Program || place.is_fixed() => {
                self.whole(node);
                let is_undone = |row: &&Node| row.owner == Owner::Attempt && row.sides.new.is_none();
                return if self.count() == before {
                    rows.iter().filter(is_undone).for_each(|row| self.part(row))
                };
            }
            Matching::AsSet => return self.as_one_change(node, rows),
            _ if comes_or_goes => return self.as_one_change(node, rows),
            _ => {}
        }
        let order_counts = matching == Matching::ByKey { is_guess: true } && !self.options.follows_import;
        let moved = if order_counts { moved(rows) } else { Vec::new() };
        let mut list_verdict = None;
        for (at, row) in rows.iter().enumerate() {
            let first = self.count();
            let is_cut_off = matching == Matching::ByPosition && row.sides.new.is_none() && row.sides.old.is_some();
            self.within(row.step(), |this| {
                if is_cut_off || this.comes_or_goes(row) {
                    let verdict = *list_verdict.get_or_insert_with(|| this.within_holder(|this| this.judge(node)));
                    // A diff holds one change for a path, so an item that gives way to another is an update.
                    let successor = row.positions().old.filter(|_| row.sides.new.is_none()).and_then(|at| rows.get(at));
                    let gives_way = successor.is_some_and(|it| it.sides.new.is_some() && it.sides.old.is_none());
                    let kind = if gives_way {
                        ChangeKind::Update
                    } else {
                        kind_of(row.sides.new.is_none(), row.sides.new.is_some())
                    };
                    this.found.differences.push((this.path.clone(), kind, verdict));
                } else if this.count() == first && moved.binary_search(&at).is_ok() {
                    this.report(row, Verdict::Update);
                }
            });
        }
        // An immutable value in an item does not replace this resource if the item is a resource of its own, or if
        // items may have shifted, so that we cannot tell which one was edited.
        let is_each_itself = matching != Matching::ByPosition || items(old).len() == items(new).len();
        if !place.is_fixed() && (place.is_children() || !is_each_itself) {
            self.found.differences[before..].iter_mut().for_each(|(.., verdict)| *verdict = Verdict::Update);
        }
    }

    /// Compares an item. True, and nothing is reported, if the change is that it is added or removed.
    fn comes_or_goes(&mut self, item: &Node) -> bool {
        let (Sides { old, new, live, .. }, before) = (item.sides, self.count());
        match decide(item) {
            Fate::Declared if old.is_none() && live.is_none() => return true,
            Fate::Removed | Fate::Released if item.owner == Owner::Program => return true,
            _ => self.value(item),
        }
        let is_whole = (old.is_none() && new.is_some()) || item.owner == Owner::Unlisted;
        is_whole && (self.found.differences.drain(before..).count() > 0 || item.owner == Owner::Attempt)
    }

    fn within_holder<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let step = self.path.0.0.pop();
        let result = work(self);
        self.path.0.0.extend(step);
        result
    }

    /// Reports the list or the set, if any of its items changes.
    fn as_one_change(&mut self, node: &Node, rows: &[Node]) {
        let (before, mut has_changed) = (self.count(), false);
        for row in rows {
            let is_member = row.place.shape.object().is_none() || node.place.is_string_set();
            let stays = is_member && decide(row) == Fate::Declared && row.sides.old.or(row.sides.live).is_some();
            has_changed |= !(stays && row.is_one_value() && row.owner != Owner::Attempt)
                && self.within(row.step(), |this| this.comes_or_goes(row));
        }
        if self.found.differences.drain(before..).count() > 0 || has_changed {
            self.report_judged(node);
        }
    }

    /// A scalar, or a list that is compared as one value.
    fn whole(&mut self, node: &Node) {
        let (Sides { old, new, .. }, place) = (node.sides, &*node.place);
        let live = Live::at(place, node.sides.live);
        let is_edited = match (old, new) {
            (old, None) => !same(place, old, None, Compare::Programs),
            (Some(old), Some(new)) => {
                // An empty text asks Azure to choose, and an import shows what it chose.
                let leaves_it_to_azure = new.as_str() == Some("") && !place.is_tag();
                let is_incomparable = self.options.follows_import && (leaves_it_to_azure || live == Live::Unreadable);
                !is_incomparable && !same(place, Some(old), Some(new), self.how())
            }
            // Azure may have it only because a failed write landed.
            (None, Some(new)) if node.owner == Owner::Attempt && !self.options.follows_import => {
                self.is_news_to_azure(node, new, Live::at(place, node.sides.found))
            }
            (None, Some(new)) => self.is_news_to_azure(node, new, live),
        };
        if !is_edited {
            return;
        }
        let verdict = self.judge(node);
        let is_respelt = || old.zip(new).is_some_and(|(old, new)| may_be_one_value(old, new));
        match self.options.follows_import && is_at_fixed_value(verdict) && is_respelt() {
            true => self.note(node, Note::Unmatched),
            false => self.report(node, verdict),
        }
    }

    /// A newly declared value is no change if Azure has it already.
    fn is_news_to_azure(&mut self, node: &Node, new: &Value, live: Live) -> bool {
        let place = &*node.place;
        if let Live::Known(live) = live {
            return !is_within(place, new, Some(live))
                || (new.as_array().is_some_and(<[_]>::is_empty) && !is_empty(live));
        }
        let is_nothing = is_as_good_as_absent(place, new, self.how());
        let cannot_be_told = match is_nothing {
            // Azure may have left out a false, or may take the value's absence for true.
            true => new.plain() == &Value::Bool(false) && place.default().is_none(),
            false => live == Live::Unreadable || place.is_fixed() || place.any_within(new, &Place::is_unreadable),
        };
        if self.options.follows_import && cannot_be_told {
            self.note(node, Note::Unverified);
            return false;
        }
        !is_nothing
    }
}

/// Another location is another resource, and not a respelling.
fn is_at_fixed_value(verdict: Verdict) -> bool {
    match verdict {
        Verdict::Replace(Cause::Changed(fixed)) => fixed != Fixed::ByArm,
        other => other == Verdict::Doubtful(Doubt::TooLittleEvidence),
    }
}

/// The rows that the program has moved past others, in ascending order. One item that moves is one change.
fn moved(rows: &[Node]) -> Vec<usize> {
    let stayed =
        || rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.positions().new.and(row.positions().old)?)));
    let (mut highest, mut lowest) = (0, usize::MAX);
    let fell = stayed().filter(|(_, was)| {
        highest = highest.max(*was);
        highest > *was
    });
    let rose = stayed().rev().filter(|(_, was)| {
        lowest = lowest.min(*was);
        lowest < *was
    });
    let mut fewest = std::cmp::min_by_key(fell.collect::<Vec<_>>(), rose.collect(), Vec::len);
    fewest.sort_unstable();
    fewest.into_iter().map(|(at, _)| at).collect()
}
