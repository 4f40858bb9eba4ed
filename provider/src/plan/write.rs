//! One update: the body to send, and what Azure's answer to it means for the state.

use aznative_catalog::{Mark, Method, Quirk};
use pulumi_rpc::{Step, Value};

use super::import::release_children;
use super::kept::kept;
use super::merge::{Merged, Merger, Sources};
use super::read_back::{ReadBack, Reader, Snapshots};
use super::{Plan, Program};
use crate::body::{Compare, same, union};
use crate::shape::wire_path;
use crate::state::{Record, Stored};
use crate::target::{Basis, Target};
use crate::values::{Body, WirePath};

#[derive(Clone)]
pub struct Update<'a> {
    pub target: Target,
    pub declared: Body,
    /// What the program declared before, and what its failed updates did. None straight after an import.
    pub old: Option<Body>,
    pub ignored: Vec<WirePath>,
    /// The stored inputs, be they a program's or an import's.
    previous: Body,
    baseline: Body,
    record: &'a Record,
}

impl<'a> Update<'a> {
    pub fn new(stored: &'a Stored, program: Program) -> Update<'a> {
        let old_target = program.base.resolve(Basis::Stored(stored));
        let target = program.base.resolve(Basis::Checked { inputs: program.inputs, stored: Some(stored) });
        let (inputs, record) = (program.inputs.to_value(), &stored.record);
        let ignored = |path| {
            // To ignore every item is to ignore which items there are.
            let mut path = wire_path(target.body_shape(), &inputs, path);
            while path.steps().len() > 1 && path.steps().last() == Some(&Step::Any) {
                path.pop();
            }
            path
        };
        let mut update = Update {
            declared: target.declared(program.inputs, &stored.id),
            old: None,
            ignored: program.ignored.iter().map(ignored).collect(),
            previous: old_target.declared(&stored.inputs, &stored.id),
            baseline: old_target.baseline(stored),
            record,
            target,
        };
        release_children(&old_target, stored, &mut update.previous, &update.declared);
        update.old = (!stored.inputs.is_imported).then(|| update.with_attempted(&update.previous));
        update
    }

    fn with_attempted(&self, declared: &Body) -> Body {
        let attempted = self.record.attempted.as_deref().unwrap_or(&Value::Null);
        Body(union(&self.target.body_place(), declared, attempted))
    }

    fn ignores(&self, path: &str) -> bool {
        WirePath::parse(path).is_within_any(&self.ignored)
    }

    /// `live` is none if Azure shows nothing.
    pub fn merge(&self, live: Option<&Body>) -> Merged {
        let sources = Sources {
            new: Some(&self.declared),
            old: self.old.as_deref(),
            baseline: live.and(Some(&self.baseline)),
            written: self.old.as_ref().map(|_| &*self.previous),
            live: live.map(|live| &live.0),
            carried: self.record.carried.as_deref(),
        };
        let is_patch = self.target.def().write == Method::Patch;
        let merger = Merger::new(&self.ignored, self.target.writable(true), is_patch);
        let mut merged = merger.merge(&self.target.body_place(), sources);
        for (path, mark) in &self.target.def().rules.marks {
            if *mark == Mark::SendWhenChanged && live.is_some() && !self.has_changed(path) {
                merged.body.take(path);
                merged.hazards.retain(|(at, _)| !WirePath::parse(path).covers(at));
            }
        }
        merged
    }

    /// Whether the program's value at keys joined by dots is one that Azure may not have been sent yet.
    pub fn has_changed(&self, path: &str) -> bool {
        let place = self.target.body_place().at(&self.declared, &WirePath::parse(path));
        let is_as_declared = |body: &Body| same(&place, body.at(path), self.declared.at(path), Compare::Programs);
        let is_unsent = self.record.carried.as_ref().is_some_and(|carried| carried.at(path).is_none());
        self.declared.at(path).is_some()
            && (is_unsent || ![&self.previous].into_iter().chain(&self.record.attempted).all(is_as_declared))
    }

    /// Whether a PATCH of the tags is the whole of it, and is what Azure needs.
    pub fn patches_tags(&self, plan: &Plan) -> bool {
        let def = self.target.def();
        def.rules.quirks.contains(&Quirk::TagsByPatch)
            && def.has_patch
            && !plan.is_unfinished
            && plan.unverified.is_empty()
            && !plan.edits.is_empty()
            && plan.edits.iter().all(|edit| edit.path.0.first() == Some(&Step::from("tags")))
    }

    /// `before` and `after` are Azure's answers on either side of the write.
    pub fn read_back(&self, before: Option<&Body>, after: &Body) -> ReadBack {
        let snapshots = Snapshots {
            old: Some(self.old.as_ref().unwrap_or(&self.previous)),
            new: Some(&self.declared),
            written: Some(&self.previous),
            baseline: Some(&self.baseline),
            before: before.map(|before| &before.0),
            after: Some(after),
        };
        match before {
            Some(_) if !self.baseline.is_blank() => {
                let reader = Reader::new(&self.ignored, self.old.is_none(), self.record.is_unfinished);
                reader.read(&self.target.body_place(), snapshots)
            }
            // This is the first write that Azure has answered, so there is nothing to hold the answer against.
            _ => ReadBack { baseline: after.clone(), without_effect: Vec::new() },
        }
    }

    pub fn record_of_success(&self, sent: &Body, after: &Body, read_back: ReadBack) -> Record {
        let place = self.target.body_place();
        // We sent a value that the program has dropped, such as an immutable one. Later writes must send it too.
        let sent_undeclared = self.old.as_ref().is_some_and(|old| !kept(&place, old, &self.declared, sent).is_empty());
        let carries = self.record.carried.is_some() || sent_undeclared;
        let is_claimed =
            |path: &&str| self.declared.at(path).is_some() && (!self.ignores(path) || self.record.has_claimed(path));
        let claimed = self.target.def().rules.child_lists().filter(|_| carries).filter(is_claimed);
        Record {
            is_unfinished: false,
            claimed: claimed.map(str::to_owned).collect(),
            baseline: (read_back.baseline != *after).then_some(read_back.baseline),
            attempted: None,
            carried: carries.then(|| Body(union(&place, sent, &self.declared))),
            ..self.record.clone()
        }
    }

    /// For a write that may have landed. Nothing of it enters the baseline.
    pub fn record_of_failure(&self) -> Record {
        let mut declared = self.declared.clone();
        // An ignored list goes as Azure has it, so there is nothing in it to take back.
        for path in self.target.def().rules.child_lists().filter(|path| self.ignores(path)) {
            declared.take(path);
        }
        Record {
            is_unfinished: true,
            baseline: Some(self.baseline.clone()),
            attempted: Some(self.with_attempted(&declared)),
            ..self.record.clone()
        }
    }
}
