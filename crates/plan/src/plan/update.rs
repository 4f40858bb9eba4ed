//! One update of one resource: the tree for each of Azure's answers, and the folds over it.

use aznative_catalog::{Mark, Method, Quirk};
use pulumi_value::{Map, Step, Value};

use super::align::{Context, align};
use super::read_back::{Unmet, unmet};
use super::record::{self, Answers};
use super::sharing::Sharing;
use super::sides::Sides;
use super::tree::Node;
use super::write::{WriteOptions, Written, write};
use super::{Plan, Program};
use crate::body::{Compare, Place, entry, is_empty, same, union};
use crate::paths::Paths;
use crate::shape::{Shape, wire_path};
use crate::state::{Record, Stored};
use crate::target::{Basis, Target};
use crate::values::{Body, Leaves, WirePath};

const TAGS: &str = "tags";

#[derive(Clone)]
pub struct Update<'a> {
    pub target: Target,
    pub declared: Body,
    pub ignored: Vec<WirePath>,
    /// The stored inputs, be they a program's or an import's.
    previous: Body,
    /// Where they are an import's.
    imported: Vec<WirePath>,
    answers: Answers,
    stored: &'a Stored,
    sharing: &'a Sharing,
}

impl<'a> Update<'a> {
    pub fn new(stored: &'a Stored, program: Program<'a>) -> Update<'a> {
        let old_target = program.base.resolve(Basis::Stored(stored));
        let target = program.base.resolve(Basis::Checked { inputs: program.inputs, stored: Some(stored) });
        let inputs = if program.ignored.is_empty() { Value::Null } else { program.inputs.to_value() };
        let ignored = |path| {
            // To ignore every item is to ignore which items there are.
            let mut path = wire_path(target.body_shape(), &inputs, path);
            while path.steps().len() > 1 && path.steps().last() == Some(&Step::Any) {
                path.pop();
            }
            path
        };
        let follows_import = stored.inputs.is_imported && !program.inputs.is_imported;
        Update {
            declared: target.declared(program.inputs, &stored.id),
            ignored: program.ignored.iter().map(ignored).collect(),
            previous: old_target.declared(&stored.inputs, &stored.id),
            imported: if follows_import { vec![WirePath::default()] } else { stored.record.ignored_imports.clone() },
            answers: Answers::of(&old_target, stored),
            sharing: program.sharing,
            stored,
            target,
        }
    }

    /// Azure's answer as the state has it.
    pub fn last_answer(&self) -> &Body {
        &self.answers.last
    }

    /// What programs declared before: the last one that succeeded, and those that have failed since.
    pub fn declared_before(&self) -> Body {
        let own = if self.stored.inputs.is_imported { &Body::default() } else { &self.previous };
        let attempted = self.stored.record.attempted.as_deref().unwrap_or(&Value::Null);
        Body(union(&self.target.body_place(), own, attempted))
    }

    /// `live` is none if Azure shows nothing.
    pub(super) fn tree<'v>(&'v self, live: Option<&'v Body>, after: Option<&'v Body>) -> Node<'v> {
        let Update { target, ignored, imported, sharing, stored, .. } = self;
        let (root, writable, carried) = (target.body_place(), target.writable(true), stored.record.carried.as_ref());
        let (new, old, after) = (Some(&*self.declared), Some(&*self.previous), after.map(|after| &after.0));
        let sides = Sides { new, old, after, ..self.answers.sides(&stored.record, live) };
        align(&Context { root, writable, sharing, ignored, imported, carried }, sides)
    }

    /// `emptied` are lists and maps that have left the program, and are to be sent as empty.
    pub fn write(&self, live: Option<&Body>, emptied: &[WirePath]) -> Written {
        let (writable, is_patch) = (self.target.writable(true), self.target.def().write == Method::Patch);
        let mut written = write(&self.tree(live, None), WriteOptions { writable, is_patch, emptied });
        for (path, mark) in &self.target.def().rules.marks {
            if *mark == Mark::SendWhenChanged && live.is_some() && !self.has_changed(path) {
                written.body.take(path);
                written.hazards.retain(|(at, _)| !WirePath::parse(path).covers(at));
            }
        }
        written
    }

    /// The values that an update at the version of `earlier` would carry, and that this one has no place for.
    pub(super) fn left_behind(&self, earlier: &Target) -> Vec<WirePath> {
        let at_earlier = Update { target: earlier.clone(), ..self.clone() };
        let [before, now] = [&at_earlier, self].map(|update| update.write(Some(self.last_answer()), &[]));
        // The escape hatch would send what only the program's class has, but Azure's answer at its version lacks that.
        let answered = Place::without_rules(Shape::body(self.target.resource(), None));
        let is_lost = |(path, value): &(WirePath, Value)| {
            let place = earlier.body_place().at(&before.body, path);
            let is_unanswered = place.property.is_some() && answered.at(&before.body, path).property.is_none();
            path.is_within_any(&before.carried)
                && (is_unanswered || now.body.walk(path.steps()).is_none())
                && place.default().map_or(!is_empty(value), |default| default != *value.plain())
        };
        Leaves::of(&before.body).0.into_iter().filter(is_lost).map(|(path, _)| path).collect()
    }

    /// Whether the program's value at keys joined by dots is one that Azure may not have been sent yet.
    pub fn has_changed(&self, path: &str) -> bool {
        let (wire, record) = (WirePath::parse(path), &self.stored.record);
        let place = self.target.body_place().at(&self.declared, &wire);
        let is_as_declared = |body: &Body| same(&place, body.at(path), self.declared.at(path), Compare::Programs);
        let is_sent =
            !record.never_written && [&self.previous].into_iter().chain(&record.attempted).all(is_as_declared);
        self.declared.at(path).is_some() && !wire.is_within_any(&self.ignored) && !is_sent
    }

    /// The update that leaves all but the tags alone, if they are all that changes and a PATCH can take them.
    pub fn of_tags_alone(&self, plan: &Plan, live: &Body) -> Option<Update<'a>> {
        let (def, shape) = (self.target.def(), self.target.body_shape());
        let is_tag =
            |edit: &super::Edit| wire_path(shape, &Value::Null, &edit.path).steps().first() == Some(&TAGS.into());
        let replaces_tags = def.rules.quirks.contains(&Quirk::TagsByPatch);
        let takes_tags = def.has_patch && (replaces_tags || def.rules.quirks.contains(&Quirk::PatchTakesTags));
        if !takes_tags || plan.is_unfinished || plan.edits.is_empty() || !plan.edits.iter().all(is_tag) {
            return None;
        }
        let bodies = [&self.declared, &self.previous, live, self.answers.baseline()];
        let others =
            bodies.into_iter().filter_map(|body| body.as_object()).flat_map(Map::keys).filter(|key| *key != TAGS);
        let ignored = others.map(|key| WirePath::default().join(key.as_str())).chain(self.ignored.clone()).collect();
        let alone = Update { ignored, ..self.clone() };
        // Some services merge the tags of a PATCH into those that they have.
        let sent = alone.tags(live);
        let removes_one = live
            .get(TAGS)
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(Map::keys)
            .any(|name| entry(sent.body.get(TAGS), name).is_none());
        (replaces_tags || !removes_one).then_some(alone)
    }

    /// The body of a PATCH of the tags.
    pub fn tags(&self, live: &Body) -> Written {
        let (tree, writable) = (self.tree(Some(live), None), self.target.writable(true));
        let node = tree.parts.nodes().iter().find(|node| node.identity() == TAGS);
        let mut written =
            node.map(|node| write(node, WriteOptions { writable, is_patch: false, emptied: &[] })).unwrap_or_default();
        written.body = Body(Value::Object(Map::from_iter([(TAGS.to_owned(), written.body.0)])));
        for path in written.carried.iter_mut().chain(written.not_removed.iter_mut().map(|(path, ..)| path)) {
            path.0.0.insert(0, TAGS.into());
        }
        written
    }

    /// `before` and `after` are Azure's answers on either side of the write.
    pub fn unmet(&self, before: Option<&Body>, after: &Body) -> Vec<Unmet> {
        // With no earlier answer there is nothing to hold this one against.
        if before.is_none() || self.stored.record.follows_failed_create() || self.answers.last.is_blank() {
            return Vec::new();
        }
        unmet(&self.tree(before, Some(after)), self.stored.record.is_unfinished)
    }

    pub fn record_of_success(&self, before: Option<&Body>, after: &Body) -> Record {
        let record = self.record_of_no_write();
        if record.ignored_imports == self.stored.record.ignored_imports {
            return record::after_success(&self.tree(before, Some(after)), &record);
        }
        // The values that this update is the first to know as an import's have to be carried from now on.
        let imported = [self.imported.as_slice(), &record.ignored_imports].concat();
        record::after_success(&Update { imported, ..self.clone() }.tree(before, Some(after)), &record)
    }

    /// For a write that may have landed. `before` is Azure's answer just before it.
    pub fn record_of_failure(&self, before: Option<&Body>) -> Record {
        let baseline = self.stored.record.baseline.clone().unwrap_or_else(|| self.answers.last.clone());
        let mut record = self.stored.record.clone();
        // As in a refresh, the tree has to go into the objects that earlier failed writes made.
        if let Some(attempted) = &record.attempted {
            let declared = Body(union(&self.target.body_place(), &self.declared, attempted));
            record.carried = record::with_others(&Update { declared, ..self.clone() }.tree(before, None), &record);
        }
        record::after_failure(&self.tree(before, None), &record, baseline, self.target.writable(false))
    }

    /// The engine copies an ignored value from an import's inputs into the program's, where it looks declared. Only
    /// an update hears which paths are ignored and can store that.
    pub fn record_of_no_write(&self) -> Record {
        let record = &self.stored.record;
        let is_as_imported =
            record.never_written && record.carried == Some(Paths::All) && record.ignored_imports.is_empty();
        let is_imports = |path: &&WirePath| is_as_imported || path.is_within_any(&record.ignored_imports);
        let has_value = |path: &&WirePath| self.declared.walk(path.steps()).is_some();
        let ignored_imports = self.ignored.iter().filter(is_imports).filter(has_value).cloned().collect();
        Record { ignored_imports, ..record.clone() }
    }

    /// Whether `ignored_imports` has changed, so that an update must run to store it even though it writes nothing to
    /// Azure.
    pub(super) fn has_owners_to_store(&self) -> bool {
        let (stored, wanted) = (&self.stored.record.ignored_imports, self.record_of_no_write().ignored_imports);
        let is_taken_over = |path: &WirePath| !wanted.contains(path) && self.declared.walk(path.steps()).is_some();
        wanted.iter().any(|path| !stored.contains(path)) || stored.iter().any(is_taken_over)
    }
}
