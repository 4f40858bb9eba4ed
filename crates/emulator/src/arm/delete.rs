//! DELETE.

use aznative_catalog::path;

use super::lookup::{DELETED_CHILD, GROUP_TYPE};
use super::operations::Kind;
use super::write::check_preconditions;
use super::{Cloud, Target};
use crate::http::{Outcome, Reply, Request};
use crate::store::Record;

impl Cloud {
    pub(super) fn delete(&mut self, request: &Request, target: &Target) -> Outcome {
        if target.exact && target.resource.is_some_and(|resource| !resource.def.deletable) {
            return Err(request.not_allowed());
        }
        // Of all that is absent, only a group is an error to delete.
        let is_group = path::arm_type(&target.id).eq_ignore_ascii_case(GROUP_TYPE);
        let found = if is_group { Some(self.require(&target.id)?) } else { self.find(&target.id)? };
        let Some(record) = found else { return Ok(Reply::empty(204)) };
        check_preconditions(request, target, Some(&record))?;
        if let Some(headers) = self.running_delete(request, &record.id) {
            return Ok(Reply { headers, ..Reply::empty(202) });
        }
        let locks = self.claim(target, &record.body)?;
        let is_long = target.resource.is_some_and(|resource| resource.def.long_delete);
        if let Some(on_delete) = (self.behaviour)(&record.arm_type).delete {
            on_delete(self, request, &record)?;
            if request.failure.as_ref().is_some_and(|failure| failure.forced || is_long) {
                self.store.roll_back();
            }
        }
        match self.begin(request, target, Kind::Delete, is_long, locks) {
            Some(headers) => {
                self.set_provisioning_state(&record.id, "Deleting");
                Ok(Reply { headers, ..Reply::empty(202) })
            }
            None => self.erase(&record).map(|()| Reply::empty(200)),
        }
    }

    /// Removes a resource and everything under it.
    pub fn erase(&mut self, record: &Record) -> Outcome<()> {
        let with_hook = |record: &Record| Some(((self.behaviour)(&record.arm_type).erase?, record.clone()));
        let hooks: Vec<_> = std::iter::once(record).chain(self.store.under(&record.id)).filter_map(with_hook).collect();
        hooks.iter().for_each(|(on_erase, record)| on_erase(&mut self.store, record));
        self.store.remove(&record.id);
        if self.implied(&record.id)?.is_some() && self.newest(&record.id)?.resource.is_some_and(|it| it.def.deletable) {
            let note = format!("{DELETED_CHILD}{}", record.id.to_lowercase());
            self.store.set_note(path::parent(&record.id).unwrap_or_default(), &note, true.into());
        }
        self.touch_parent(&record.id)
    }
}
