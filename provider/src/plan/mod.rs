//! Who owns a value, and what may be destroyed. Pure functions of the catalog and values.
//!
//! Three bodies recur here. *Declared* is what the program wrote. The *baseline* is what Azure answered to our last
//! successful write. *Live* is its answer now.

mod adoption;
mod compare;
mod drift;
mod hazards;
mod import;
mod kept;
mod merge;
mod parameters;
pub mod patch;
mod read_back;
#[cfg(test)]
mod tests;
mod verdict;
mod write;

use pulumi_rpc::{ChangeKind, Path, Step};

pub use self::adoption::is_made_by_azure;
use self::compare::{CompareOptions, compare};
pub use self::drift::refresh;
pub use self::hazards::Hazard;
pub use self::import::imported_inputs;
use self::import::release_children;
pub use self::kept::kept;
pub use self::verdict::{Cause, Doubt, Verdict};
pub use self::write::Update;
use crate::secrets::{conceal_inputs, newly_secret, shown_path};
use crate::shape::program_path;
use crate::state::Stored;
use crate::target::{Basis, Target};
use crate::values::Inputs;

/// What a program wants a resource to be.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    /// As the token alone names it.
    pub base: &'a Target,
    /// As Check gave them.
    pub inputs: &'a Inputs,
    /// `ignoreChanges`.
    pub ignored: &'a [Path],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// Into the inputs, and never into a secret.
    pub path: Path,
    pub kind: ChangeKind,
    pub verdict: Verdict,
}

#[derive(Debug)]
pub struct Plan {
    pub edits: Vec<Edit>,
    /// Declared values that an import could not compare. They go with the next write.
    pub unverified: Vec<Path>,
    /// Lists of an imported resource's children that have left the program, and stay in Azure.
    pub released: Vec<Path>,
    /// The last write failed, so there is one to do even with no edit.
    pub is_unfinished: bool,
    /// A replacement would have the same id. That holds for one that the engine decides on, too.
    pub deletes_first: bool,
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

    pub fn writes(&self) -> bool {
        self.is_unfinished || !self.edits.is_empty()
    }
}

/// The stored resource and the program's, each with the version that it is written for.
struct Sides<'a> {
    stored: &'a Stored,
    old_target: Target,
    old: Inputs,
    target: Target,
    new: &'a Inputs,
}

#[derive(Default)]
struct BodyChanges {
    edits: Vec<Edit>,
    unverified: Vec<Path>,
    released: Vec<Path>,
}

pub fn plan(stored: &Stored, program: Program) -> Plan {
    let old_target = program.base.resolve(Basis::Stored(stored));
    let target = program.base.resolve(Basis::Checked { inputs: program.inputs, stored: Some(stored) });
    let mut old = stored.inputs.clone();
    // What Check conceals by itself is no change, though earlier state may have it in clear text.
    conceal_inputs(&old_target, &mut old);
    let sides = Sides { stored, old_target, old, target, new: program.inputs };

    let mut edits = sides.moves();
    let deletes_first = edits.is_empty() && !sides.new.has_random_name;
    if !sides.follows_import() {
        edits.extend(sides.version_edit());
        edits.extend(sides.query_edits());
    }
    let in_body = sides.body_changes();
    edits.extend(in_body.edits);
    edits.retain(|edit| !program.ignored.iter().any(|path| path.covers(&edit.path)));

    let shown = |path: &Path| shown_path(path, [&sides.old, sides.new]);
    for edit in &mut edits {
        let path = shown(&edit.path);
        if path != edit.path {
            (edit.path, edit.kind) = (path, ChangeKind::Update);
        }
    }
    let [unverified, released] = [in_body.unverified, in_body.released].map(|paths| paths.iter().map(shown).collect());
    Plan { edits, unverified, released, is_unfinished: stored.record.is_unfinished, deletes_first }
}

impl Sides<'_> {
    fn follows_import(&self) -> bool {
        self.old.is_imported && !self.new.is_imported
    }

    fn body_changes(&self) -> BodyChanges {
        let Sides { stored, old_target, target, .. } = self;
        let (old_program, program) = (old_target.body_inputs(&self.old), target.body_inputs(self.new));
        if old_program == program && !program.values().any(pulumi_rpc::Value::has_unknown) {
            return Default::default();
        }
        let (mut old, new) = (old_target.declared(&self.old, &stored.id), target.declared(self.new, &stored.id));
        let released = release_children(old_target, stored, &mut old, &new);
        let live = old_target.answer(&stored.outputs);
        let crosses_versions = old_target.resource().api_version() != target.resource().api_version();
        let old_root = old_target.body_place();
        let options = CompareOptions {
            follows_import: self.follows_import(),
            old_version: crosses_versions.then_some(&old_root),
            changed_in_place: &stored.record.changed_in_place,
        };
        let mut found = compare(&target.body_place(), &old, &new, &live, options);
        if !options.follows_import && found.differences.is_empty() {
            // Only an update can take a value's clear text out of the stored outputs.
            let concealed = newly_secret(&target.body_place(), Some(&old), &new, &live);
            found.differences.extend(concealed.map(|path| (path, ChangeKind::Update, Verdict::Update)));
        }

        let (old_program, program) = (pulumi_rpc::Value::Object(old_program), pulumi_rpc::Value::Object(program));
        let in_new = |path| program_path(target.body_shape(), &program, path);
        let in_old = |path| program_path(old_target.body_shape(), &old_program, path);
        let edits = found.differences.iter().map(|(path, kind, verdict)| {
            let path = match kind {
                ChangeKind::Delete => in_old(path),
                _ => in_new(path),
            };
            // A difference on the wire that only the change of version causes never replaces.
            let is_as_before =
                matches!(path.0.first(), Some(Step::Key(key)) if old_program.get(key) == program.get(key));
            let verdict = if crosses_versions && is_as_before { Verdict::Update } else { *verdict };
            Edit { path, kind: *kind, verdict }
        });
        BodyChanges {
            edits: edits.collect(),
            unverified: found.unverified.iter().map(in_new).collect(),
            released: released.iter().map(in_old).collect(),
        }
    }
}

fn kind_of(was_declared: bool, is_declared: bool) -> ChangeKind {
    match (was_declared, is_declared) {
        (false, true) => ChangeKind::Add,
        (true, false) => ChangeKind::Delete,
        _ => ChangeKind::Update,
    }
}
