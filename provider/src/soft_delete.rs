//! Resources that Azure keeps after their delete, and that hold their names meanwhile. The overrides say which, and how.

use std::time::Duration;

use aznative_arm::{Method, Request};
use aznative_catalog::{ArmId, Purge, Rules, SoftDelete};
use pulumi_rpc::Value;

use crate::body::{fits, region};
use crate::error::{Error, Result, unless_gone};
use crate::guard::NameAfterDelete;
use crate::refusal::Command;
use crate::resource::{ArmResource, Write};
use crate::settings::Settings;
use crate::values::Body;

const LONGEST_PAUSE: Duration = Duration::from_secs(15);

pub fn name_after_delete(rules: &Rules, settings: &Settings, live: &Body) -> NameAfterDelete {
    match rules.soft_delete() {
        Some(soft) if soft.protected_when.as_ref().is_some_and(|it| fits(live, it)) => NameAfterDelete::Taken,
        Some(soft) if !settings.purge_on_delete && !soft.not_kept_when.iter().any(|it| fits(live, it)) => {
            NameAfterDelete::TakenUntilPurged
        }
        _ => NameAfterDelete::Free,
    }
}

/// The ways on from a name that is held. `kind` is the word for the resource. With no command, only the portal helps.
pub fn name_is_held(cause: &Error, kind: &str, id: &ArmId, purge: Option<&Command>) -> Error {
    let (recover, purge) = match purge {
        Some(command) => ("pulumi config set azure-native:recoverSoftDeleted true", command.to_string()),
        None => ("in Azure's portal, and then import it", "in Azure's portal".to_owned()),
    };
    Error::refused(
        format!("{cause}\nA soft-deleted {kind} still holds the name {:?}.", id.name()),
        format!(
            "Choose one:\n  \
             - recover it, with all that it held: {recover}\n  \
             - destroy it for good: {purge}\n  \
             - give this {kind} another name\n\
             With the setting azure-native:purgeOnDelete, later deletes free the name at once."
        ),
    )
}

pub fn purge_failed(cause: &Error, id: &str) -> Error {
    Error::refused(
        format!("{id} is deleted, but was not purged: {cause}"),
        "Run this again, or turn off the setting purgeOnDelete.",
    )
}

pub fn purge_is_barred(id: &str) -> String {
    format!("{id} is deleted, but purge protection keeps its name taken until the retention period ends.")
}

/// A resource of a type that Azure keeps.
pub struct SoftDeleting<'a> {
    resource: &'a ArmResource<'a>,
    facts: &'static SoftDelete,
}

impl<'a> SoftDeleting<'a> {
    /// None for any other type.
    pub fn of(resource: &'a ArmResource<'a>) -> Option<SoftDeleting<'a>> {
        Some(SoftDeleting { resource, facts: resource.session.rules_of(&resource.target, &resource.id).soft_delete()? })
    }

    /// Gives the write that recovers the deleted one, if `refusal` is about that and the user wants it back.
    pub async fn recovery(&self, write: &Write, refusal: Error) -> Result<Write> {
        let SoftDeleting { resource, facts } = *self;
        if write.live.exists() || !matches!(refusal.status(), Some(400 | 409)) || refusal.may_have_landed() {
            return Err(refusal);
        }
        // Reading deleted resources takes a right on the whole subscription, which the login may lack.
        let (deleted, said) = (self.find().await.ok().flatten(), refusal.to_string().to_lowercase());
        if deleted.is_none() && !facts.refusals.iter().any(|part| said.contains(&part.to_lowercase())) {
            return Err(refusal);
        }
        let words: Vec<String> = facts.purge_command.iter().map(|word| self.filled(word)).collect();
        let purge = Command::of(&words.iter().map(String::as_str).collect::<Vec<_>>());
        if let Some(other) = deleted.as_ref().and_then(|deleted| self.other_id(deleted)) {
            return Err(Error::refused(
                format!(
                    "{refusal}\nThe soft-deleted {other} holds this name, and can be recovered only in its own \
                     resource group."
                ),
                format!("Give this one another name, or destroy that one for good: {purge}"),
            ));
        }
        let Some(values) = facts.recover.as_ref().filter(|_| resource.session.settings.recover_soft_deleted) else {
            return Err(name_is_held(&refusal, "resource", &resource.id, facts.recover.as_ref().map(|_| &purge)));
        };
        let mut body = write.body.clone();
        for (path, value) in values.as_object().into_iter().flatten() {
            body.set(path, value.clone());
        }
        Ok(write.with_body(body))
    }

    /// Runs the ordinary delete, and purges if the settings say so.
    pub async fn delete(&self, ordinary: impl Future<Output = Result<()>>) -> Result<()> {
        let SoftDeleting { resource, facts } = *self;
        match &facts.purge {
            _ if !resource.session.settings.purge_on_delete => ordinary.await,
            Purge::Query(name) => {
                let request = Request::new(Method::Delete, &resource.id, &facts.api_version);
                unless_gone(resource.send(request.query(name.as_str(), "true").long_running(true)).await).map(drop)
            }
            _ => {
                ordinary.await?;
                self.purge().await.map_err(|error| purge_failed(&error, &resource.id))
            }
        }
    }

    async fn purge(&self) -> Result<()> {
        let SoftDeleting { resource, facts } = *self;
        let Some(deleted) = self.find().await?.filter(|deleted| self.other_id(deleted).is_none()) else {
            return Ok(());
        };
        if deleted.at("properties.purgeProtectionEnabled") == Some(&Value::Bool(true)) {
            resource.warn(purge_is_barred(&resource.id)).await;
            return Ok(());
        }
        let (method, action) =
            if facts.purge == Purge::Delete { (Method::Delete, "") } else { (Method::Post, "/purge") };
        let Some(request) = self.request(method, action) else { return Ok(()) };
        if facts.purge != Purge::PostAndWatch {
            return unless_gone(resource.send(request.long_running(true)).await).map(drop);
        }
        unless_gone(resource.session.client.send(&request, &resource.context).await)?;
        let mut pause = Duration::from_millis(250);
        while self.find().await?.is_some() {
            resource.context.status("Waiting for the purge");
            resource.context.pause(pause).await?;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        Ok(())
    }

    /// None if Azure has no deleted one of this name, or no way to show it.
    async fn find(&self) -> Result<Option<Body>> {
        let Some(request) = self.request(Method::Get, "") else { return Ok(None) };
        self.resource.fetch(request).await
    }

    fn request(&self, method: Method, action: &str) -> Option<Request> {
        let path = self.filled(self.facts.deleted_at.as_ref()?) + action;
        Some(Request::new(method, &path, &self.facts.api_version))
    }

    /// The id that the deleted one had, if that is not this resource's.
    fn other_id<'b>(&self, deleted: &'b Body) -> Option<&'b str> {
        let former = deleted.at(self.facts.former_id.as_ref()?)?.as_str()?;
        Some(former).filter(|former| !former.eq_ignore_ascii_case(&self.resource.id))
    }

    fn filled(&self, template: &str) -> String {
        let ArmResource { id, stored, declared, .. } = self.resource;
        let location = stored.outputs.get("location").or(declared.get("location")).and_then(Value::as_str);
        template
            .replace("{subscription}", id.subscription().unwrap_or_default().name())
            .replace("{location}", &region(location.unwrap_or_default()))
            .replace("{group}", id.group().unwrap_or_default().name())
            .replace("{name}", id.name())
    }
}
