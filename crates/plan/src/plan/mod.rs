//! Who owns a value, and so what a preview shows, an update sends and a refresh finds.
//!
//! `align` puts all of a resource's bodies into one `tree`, with each value's `owner`, and `fate` decides.
//! `compare`, `write`, `drift`, `read_back` and `record` are folds over that tree, so they cannot disagree.

mod adoption;
mod align;
mod compare;
mod drift;
mod exclusive;
mod fate;
mod hazards;
mod import;
mod original;
mod owner;
mod parameters;
pub mod patch;
mod read_back;
mod record;
mod respelling;
mod sharing;
mod sides;
mod survey;
#[cfg(test)]
mod tests;
mod tree;
mod update;
mod verdict;
mod write;

use pulumi_value::{ChangeKind, Path, Step, Value};

pub use self::adoption::{Adoption, adopt, has_been_changed, is_made_by_azure};
pub use self::compare::Note;
use self::compare::{CompareOptions, compare};
pub use self::drift::{Refreshed, refresh, survey};
pub use self::hazards::{Hazard, with_listed_secrets};
pub use self::import::import;
pub use self::original::{is_nothing_to_restore, original, restoring};
pub use self::read_back::{Unmet, UnmetKind};
pub use self::record::open;
pub use self::sharing::Sharing;
pub use self::survey::{Spot, Survey};
pub use self::update::Update;
pub use self::verdict::{Cause, Doubt, Verdict};
pub use self::write::{NotRemoved, Written};
use crate::body::Fixed;
use crate::secrets::{conceal_inputs, newly_secret, shown_path};
use crate::shape::program_path;
use crate::state::Stored;
use crate::target::{Basis, Target};
use crate::values::{Body, Inputs};

/// What a program wants a resource to be.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    /// As the token alone names it.
    pub base: &'a Target,
    /// As Check gave them.
    pub inputs: &'a Inputs,
    /// `ignoreChanges`.
    pub ignored: &'a [Path],
    pub sharing: &'a Sharing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// Into the inputs, and never into a secret.
    pub path: Path,
    pub kind: ChangeKind,
    pub verdict: Verdict,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub edits: Vec<Edit>,
    /// What the preview must say beyond the edits, such as that an import could not compare a value. Each has its path
    /// and, for a list's item, the item's name.
    pub notes: Vec<(Path, Option<String>, Note)>,
    /// An update has to store which values are an import's, even if it writes nothing to Azure.
    pub has_owners_to_store: bool,
    /// The last write failed, so there is one to do even with no edit.
    pub is_unfinished: bool,
    /// A replacement would have the same id. That holds for one that the engine decides on, too.
    pub keeps_id: bool,
    /// A replacement cannot exist beside the old resource.
    pub deletes_first: bool,
    /// The resource has just been imported, and the program gives it another name, parent or location.
    pub misses_import: bool,
}

impl Plan {
    pub fn causes(&self) -> impl Iterator<Item = (&Path, Cause)> {
        self.edits.iter().filter_map(|edit| match edit.verdict {
            Verdict::Replace(cause) => Some((&edit.path, cause)),
            _ => None,
        })
    }

    pub fn replaces(&self) -> bool {
        self.causes().next().is_some()
    }

    /// Whether the resource is replaced for a value that is already known, and not only for one that is still unknown.
    pub fn surely_replaces(&self) -> bool {
        self.causes().any(|(_, cause)| matches!(cause, Cause::Address | Cause::Changed(_)))
    }

    /// Whether the replacement rests on what the state says of Azure, which may be out of date.
    pub fn rests_on_live_values(&self) -> bool {
        self.surely_replaces() && self.causes().all(|(_, cause)| cause != Cause::Address)
    }

    pub fn causes_in_words(&self) -> String {
        let fixed = |fixed| match fixed {
            Fixed::ByArm | Fixed::ByOverride => "cannot change in place",
            Fixed::OnceSet => "cannot change once it is set",
            Fixed::BySpec => "can be set only at creation, says Azure's spec",
        };
        let in_words = |(path, cause)| match cause {
            Cause::Address => format!("`{path}` is a part of its id"),
            Cause::UnknownAddress => format!("`{path}` is not known yet, and is a part of its id"),
            Cause::Changed(by) => format!("`{path}` {}", fixed(by)),
            Cause::Unknown(by) => format!("`{path}` is not known yet, and {}", fixed(by)),
        };
        let mut causes: Vec<String> = self.causes().map(in_words).collect();
        causes.dedup();
        causes.join("; ")
    }

    pub fn writes(&self) -> bool {
        self.is_unfinished || !self.edits.is_empty()
    }
}

/// The stored resource and the program's, each with the version that it is written for.
struct Versions<'a> {
    stored: &'a Stored,
    old_target: Target,
    old: Inputs,
    target: Target,
    new: &'a Inputs,
}

pub fn plan(stored: &Stored, program: Program) -> Plan {
    plan_against(stored, program, None)
}

/// `live` is Azure's answer now, in place of the one in the state.
pub fn plan_against(stored: &Stored, program: Program, live: Option<&Body>) -> Plan {
    let old_target = program.base.resolve(Basis::Stored(stored));
    let target = program.base.resolve(Basis::Checked { inputs: program.inputs, stored: Some(stored) });
    let mut old = stored.inputs.clone();
    // What Check conceals by itself is no change, though earlier state may have it in clear text.
    conceal_inputs(&old_target, &mut old);
    let both = Versions { stored, old_target, old, target, new: program.inputs };

    let mut edits = both.moves();
    let keeps_id = edits.is_empty() && !both.new.has_random_name;
    let deletes_first = keeps_id || both.keeps_exclusive_values(&edits);
    if !both.follows_import() {
        edits.extend(both.version_edit());
        edits.extend(both.query_edits());
    }
    let mut plan =
        Plan { is_unfinished: stored.record.is_unfinished, keeps_id, deletes_first, edits, ..Plan::default() };
    both.add_body_changes(program, live, &mut plan);
    plan.edits.retain(|edit| !program.ignored.iter().any(|path| path.covers(&edit.path)));
    both.note_left_behind(program, &mut plan);

    let shown = |path: &Path| {
        let mut shown = shown_path(path, [&both.old, both.new]);
        // The engine cannot read a path with a key that ends in a backslash.
        let unreadable = shown.0.iter().position(|step| matches!(step, Step::Key(key) if key.ends_with('\\')));
        shown.0.truncate(unreadable.map_or(usize::MAX, |at| at.max(1)));
        shown
    };
    for edit in &mut plan.edits {
        let path = shown(&edit.path);
        if path != edit.path {
            (edit.path, edit.kind) = (path, ChangeKind::Update);
        }
    }
    plan.notes.iter_mut().for_each(|(path, ..)| *path = shown(path));
    let is_elsewhere =
        |edit: &Edit| matches!(edit.verdict, Verdict::Replace(Cause::Address | Cause::Changed(Fixed::ByArm)));
    plan.misses_import = both.follows_import() && plan.edits.iter().any(is_elsewhere);
    plan
}

impl Versions<'_> {
    fn follows_import(&self) -> bool {
        self.old.is_imported && !self.new.is_imported
    }

    fn note_left_behind(&self, program: Program, plan: &mut Plan) {
        let Versions { stored, old_target, target, .. } = self;
        if old_target.api_version == target.api_version || !plan.writes() {
            return;
        }
        let update = Update::new(stored, program);
        if update.of_tags_alone(plan, update.last_answer()).is_none() {
            let in_program = |path| program_path(old_target.body_shape(), &Value::Null, &path);
            let lost = update.left_behind(old_target).into_iter().map(in_program);
            plan.notes.extend(lost.map(|path| (path, None, Note::LeftBehind)));
        }
    }

    fn add_body_changes(&self, program: Program, live: Option<&Body>, plan: &mut Plan) {
        let Versions { stored, old_target, target, .. } = self;
        let (old_inputs, inputs) = (old_target.body_inputs(&self.old), target.body_inputs(self.new));
        let is_unedited = old_inputs == inputs && !inputs.values().any(Value::has_unknown);
        let record = &stored.record;
        let may_store_owners =
            (record.never_written && !program.ignored.is_empty()) || !record.ignored_imports.is_empty();
        if is_unedited && record.attempted.is_none() && !may_store_owners {
            return;
        }
        let update = Update::new(stored, program);
        plan.has_owners_to_store = update.has_owners_to_store();
        let live = live.unwrap_or(update.last_answer());
        let crosses_versions = old_target.resource().api_version() != target.resource().api_version();
        let old_root = old_target.body_place();
        let options = CompareOptions {
            follows_import: self.follows_import(),
            old_version: crosses_versions.then_some(&old_root),
            changed_in_place: &record.changed_in_place,
        };
        let mut found = compare(&update.tree(Some(live), None), options);
        // Check fills in a location only for the versions that take one, and the resource stays where it is.
        found.differences.retain(|(path, kind, _)| {
            !(crosses_versions && *kind == ChangeKind::Delete && path.0 == Path::key("location"))
        });
        if !options.follows_import && found.differences.is_empty() && !is_unedited {
            // Only an update can take a value's clear text out of the stored outputs.
            let old = old_target.declared(&self.old, &stored.id);
            let concealed = newly_secret(&target.body_place(), Some(&old), &update.declared, live);
            found.differences.extend(concealed.map(|path| (path, ChangeKind::Update, Verdict::Update)));
        }

        let (old_inputs, inputs) = (Value::Object(old_inputs), Value::Object(inputs));
        let in_new = |path| program_path(target.body_shape(), &inputs, path);
        let in_old = |path| program_path(old_target.body_shape(), &old_inputs, path);
        // A difference on the wire that only the change of version causes never replaces.
        let is_as_before =
            |path: &Path| matches!(path.0.first(), Some(Step::Key(key)) if old_inputs.get(key) == inputs.get(key));
        plan.edits.extend(found.differences.iter().map(|(path, kind, verdict)| {
            let path = if *kind == ChangeKind::Delete { in_old(path) } else { in_new(path) };
            let verdict = if crosses_versions && *verdict != Verdict::Update && is_as_before(&path) {
                Verdict::Update
            } else {
                *verdict
            };
            Edit { path, kind: *kind, verdict }
        }));
        plan.notes = found.notes.iter().map(|(path, name, note)| (in_new(path), name.clone(), *note)).collect();
    }
}

fn kind_of(was_declared: bool, is_declared: bool) -> ChangeKind {
    match (was_declared, is_declared) {
        (false, true) => ChangeKind::Add,
        (true, false) => ChangeKind::Delete,
        _ => ChangeKind::Update,
    }
}
