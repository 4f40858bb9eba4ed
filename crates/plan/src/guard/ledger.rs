//! What this run has seen, made, imported and deleted, by id and by URN.

use std::collections::HashMap;

use aznative_catalog::ArmId;
use pulumi_value::Urn;

use crate::state::Stored;
use crate::values::{Body, Leaves};

#[derive(Default)]
pub struct Ledger {
    /// By id in lower case.
    ids: HashMap<String, IdEntry>,
    urns: HashMap<Urn, UrnEntry>,
    /// A Check has arrived, so the command is `pulumi up` or a preview.
    has_program: bool,
}

#[derive(Default)]
struct IdEntry {
    /// The resources of the stack that have this id, and are staying.
    holders: Vec<Holder>,
    /// The API versions that the engine has had at the end of this id.
    versions: Vec<String>,
    /// This run's create found nothing there.
    is_new: bool,
    /// This run has deleted it, or is deleting it.
    is_deleted: bool,
    /// Azure made it for a resource that this run has deleted.
    is_left_behind: bool,
    /// `allowDataLoss` lists the logical name of its resource.
    is_allowed: bool,
    /// Its Diff said replace for a value that is not known yet, which happens only in a preview.
    may_be_replaced: bool,
}

struct Holder {
    urn: Urn,
    share: Share,
}

/// The part of an id that one resource owns. Several patches or sets of tags can each own a part.
#[derive(Clone, Default)]
pub struct Share {
    /// Tells apart the old and the new resource of a replacement, which have one URN.
    pub creation: Option<String>,
    /// Empty unless ids are shared.
    pub declared: Body,
    /// What it is going to put back when it is deleted.
    pub original: Leaves,
}

#[derive(Default)]
struct UrnEntry {
    is_checked: bool,
    /// The id that its Diff came with. A create under this URN is a replacement of that.
    stored_id: Option<ArmId>,
    /// The id that it is a holder of.
    held: Option<String>,
    /// What this run's create has made under it: the id in lower case, and the `creation` of the record.
    made: Option<(String, String)>,
    has_deleted: bool,
    has_imported: bool,
}

impl Ledger {
    fn id(&mut self, id: &ArmId) -> &mut IdEntry {
        self.ids.entry(id.folded()).or_default()
    }

    fn urn(&mut self, urn: &Urn) -> &mut UrnEntry {
        self.urns.entry(urn.clone()).or_default()
    }

    fn says_of(&self, id: &ArmId, test: impl Fn(&IdEntry) -> bool) -> bool {
        self.ids.get(&id.folded()).is_some_and(test)
    }

    fn says_above(&self, id: &ArmId, test: impl Fn(&IdEntry) -> bool) -> bool {
        id.ancestors().any(|above| self.says_of(&above, &test))
    }

    /// The engine checks a resource again with no old inputs when it is going to replace it.
    pub fn note_checked(&mut self, urn: &Urn, has_old_inputs: bool) {
        self.has_program = true;
        self.urn(urn).is_checked = true;
        if !has_old_inputs {
            self.release(urn);
        }
    }

    pub fn note_seen(&mut self, stored: &Stored) {
        if let Some(version) = &stored.version_in_id {
            self.id(&stored.id).versions.push(version.clone());
        }
    }

    pub fn note_diffed(&mut self, urn: &Urn, stored: &Stored) {
        self.note_seen(stored);
        self.urn(urn).stored_id = Some(stored.id.clone());
    }

    /// `allowDataLoss` lists the logical name of the resource with this id.
    pub fn note_allowed(&mut self, id: &ArmId) {
        self.id(id).is_allowed = true;
    }

    /// After a Diff that does not replace, an import or a write.
    pub fn hold(&mut self, urn: &Urn, id: &ArmId, share: Share) {
        self.release(urn);
        self.urn(urn).held = Some(id.folded());
        self.id(id).holders.push(Holder { urn: urn.clone(), share });
    }

    pub fn note_imported(&mut self, urn: &Urn, id: &ArmId, share: Share) {
        self.urn(urn).has_imported = true;
        self.hold(urn, id, share);
    }

    pub fn release(&mut self, urn: &Urn) {
        if let Some(entry) = self.urn(urn).held.take().and_then(|held| self.ids.get_mut(&held)) {
            entry.holders.retain(|holder| holder.urn != *urn);
        }
    }

    pub fn note_doubtful_replacement(&mut self, id: &ArmId) {
        self.id(id).may_be_replaced = true;
    }

    /// `is_new` is false if the create took over what Azure had made.
    pub fn note_created(&mut self, urn: &Urn, id: &ArmId, share: Share, is_new: bool) {
        self.urn(urn).made = share.creation.clone().map(|creation| (id.folded(), creation));
        let entry = self.id(id);
        (entry.is_new, entry.is_deleted) = (is_new, false);
        self.hold(urn, id, share);
    }

    /// Notes that a Delete has arrived: the URN stops holding the id, unless this run has already created a replacement
    /// under the same URN and id.
    pub fn note_leaving(&mut self, urn: &Urn, id: &ArmId, creation: Option<&str>) {
        let holds_it = self.holders(id).any(|(holder, _)| holder == urn);
        if holds_it && self.creation_under(urn, id).is_none_or(|made| Some(made) == creation) {
            self.release(urn);
        }
    }

    /// `made_for_it` is what Azure made for the resource, and may leave behind.
    pub fn note_deleting(&mut self, urn: &Urn, id: &ArmId, made_for_it: &[ArmId]) {
        self.urn(urn).has_deleted = true;
        self.id(id).is_deleted = true;
        made_for_it.iter().for_each(|made| self.id(made).is_left_behind = true);
    }

    pub fn note_not_deleted(&mut self, id: &ArmId, made_for_it: &[ArmId]) {
        self.id(id).is_deleted = false;
        made_for_it.iter().for_each(|made| self.id(made).is_left_behind = false);
    }

    pub fn has_seen_with_version(&self, id: &ArmId, version: &str) -> bool {
        self.says_of(id, |entry| entry.versions.iter().any(|seen| seen == version))
    }

    pub fn has_program(&self) -> bool {
        self.has_program
    }

    pub fn is_checked(&self, urn: &Urn) -> bool {
        self.urns.get(urn).is_some_and(|entry| entry.is_checked)
    }

    pub fn stored_id(&self, urn: &Urn) -> Option<&ArmId> {
        self.urns.get(urn)?.stored_id.as_ref()
    }

    pub fn holds_any(&self, urn: &Urn) -> bool {
        self.urns.get(urn).is_some_and(|entry| entry.held.is_some())
    }

    pub fn has_imported(&self, urn: &Urn) -> bool {
        self.urns.get(urn).is_some_and(|entry| entry.has_imported)
    }

    pub fn has_deleted_under(&self, urn: &Urn) -> bool {
        self.urns.get(urn).is_some_and(|entry| entry.has_deleted)
    }

    pub fn holders(&self, id: &ArmId) -> impl Iterator<Item = (&Urn, &Share)> + use<'_> {
        let holders = self.ids.get(&id.folded()).into_iter().flat_map(|entry| &entry.holders);
        holders.map(|holder| (&holder.urn, &holder.share))
    }

    /// The `creation` of what this run has made at the id, if it did so under this URN.
    pub fn creation_under(&self, urn: &Urn, id: &ArmId) -> Option<&str> {
        let (made_at, creation) = self.urns.get(urn)?.made.as_ref()?;
        (*made_at == id.folded()).then_some(creation)
    }

    /// Whether this run created a resource above `id`, such as a blob service's account. If so, nobody else can have
    /// set anything at `id` yet.
    pub fn lies_in_new_parent(&self, id: &ArmId) -> bool {
        self.says_above(id, |entry| entry.is_new)
    }

    pub fn lies_in_doubtful_replacement(&self, id: &ArmId) -> bool {
        self.says_above(id, |entry| entry.may_be_replaced)
    }

    pub fn is_allowed(&self, id: &ArmId) -> bool {
        self.says_of(id, |entry| entry.is_allowed) || self.says_above(id, |entry| entry.is_allowed)
    }

    /// Whether its own Delete has come, and has not failed.
    pub fn is_deleted(&self, id: &ArmId) -> bool {
        self.says_of(id, |entry| entry.is_deleted)
    }

    /// Whether this run's deletes have taken it, or left it behind. A list of Azure's may still show it.
    pub fn has_gone(&self, id: &ArmId) -> bool {
        let is_gone = |entry: &IdEntry| entry.is_deleted || (entry.is_left_behind && entry.holders.is_empty());
        let is_held = self.holders(id).next().is_some();
        self.says_of(id, is_gone) || (!is_held && self.says_above(id, is_gone))
    }
}
