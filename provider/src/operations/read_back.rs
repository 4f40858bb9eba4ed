//! Success means that Azure has it: what is done about the parts of an update that Azure's answer does not show.

use std::time::Duration;

use aznative_arm::Method;
use pulumi_rpc::{Step, Value};

use super::operation::Operation;
use super::update_notes;
use crate::error::{Result, unless_gone};
use crate::plan::{Unmet, UnmetKind, Update};
use crate::resource::{ArmResource, Found, Write};
use crate::values::{Body, WirePath};

/// A replica of ARM may be behind for some seconds. Azure's own `Retry-After` takes the place of each.
const PAUSES_MS: [u64; 5] = [250, 500, 1000, 2000, 4000];

/// How often a resource has been read again after its write.
#[derive(Default)]
pub struct Looks(usize);

impl Looks {
    /// Waits before one more. False if there have been enough.
    pub async fn wait(&mut self, resource: &ArmResource<'_>, asked: Option<Duration>) -> Result<bool> {
        let Some(own) = PAUSES_MS.get(self.0).copied().map(Duration::from_millis) else { return Ok(false) };
        self.0 += 1;
        resource.context.pause(asked.unwrap_or(own)).await?;
        Ok(true)
    }
}

/// Gives Azure's last answer, or fails if that still lacks a change.
pub async fn settle(operation: &Operation<'_>, update: &Update<'_>, write: &Write, answer: Body) -> Result<Body> {
    let resource = &operation.resource;
    let unmet_in = |after: &Found| update.unmet(write.live.body(), after.body().unwrap_or(&Body::default()));
    let mut after = operation.read_after_write(answer).await;
    let mut unmet = unmet_in(&after);
    if try_other_ways(operation, update, write, &after, &unmet).await {
        after = operation.read_after_write(after.into_body().unwrap_or_default()).await;
        unmet = unmet_in(&after);
    }
    let mut looks = Looks::default();
    while unmet.iter().any(Unmet::fails_the_update) && looks.wait(resource, after.retry_after()).await? {
        after = Some(operation.read().await?).filter(|found| found.body().is_some()).unwrap_or(after);
        unmet = unmet_in(&after);
    }
    let (failing, left): (Vec<_>, Vec<_>) = unmet.into_iter().partition(Unmet::fails_the_update);
    if !failing.is_empty() {
        return Err(update_notes::of_no_effect(resource, &failing));
    }
    if !left.is_empty() {
        resource.warn(update_notes::of_left_by_azure(resource, &left)).await;
    }
    Ok(after.into_body().unwrap_or_default())
}

/// Removes what Azure has kept, each kind as it can be. Tells whether it sent anything.
///
/// A failure here only warns: the read that follows says whether the update has done its job.
async fn try_other_ways(
    operation: &Operation<'_>,
    update: &Update<'_>,
    write: &Write,
    after: &Found,
    unmet: &[Unmet],
) -> bool {
    let resource = &operation.resource;
    let of_kind = |kind: UnmetKind| unmet.iter().filter(move |it| it.kind == kind).map(|it| it.path.clone());
    let mut outcomes = Vec::new();

    let emptied: Vec<WirePath> = of_kind(UnmetKind::Collection).collect();
    let has_empties = |body: &Body| {
        emptied.iter().any(|path| body.walk(path.steps()).is_some() && write.body.walk(path.steps()).is_none())
    };
    let again = (!emptied.is_empty()).then(|| update.write(after.body(), &emptied));
    if let Some(again) = again.filter(|again| again.hazards.is_empty() && has_empties(&again.body)) {
        let again = Write { body: again.body, old: write.old.clone(), live: after.clone(), is_conditional: true };
        outcomes.push(operation.behaviour.write(&operation.sending(&again.body).resource, &again).await.map(drop));
    }

    let mut patch = Body::default();
    of_kind(UnmetKind::Member).for_each(|member| set_to_null(&mut patch, &write.body, member.steps()));
    if !patch.is_blank() && resource.target.def().has_patch {
        outcomes
            .push(resource.send(resource.request(Method::Patch, &resource.id).json(patch.reveal())).await.map(drop));
    }

    for child in unmet.iter().filter_map(|it| if let UnmetKind::Child(path) = &it.kind { Some(path) } else { None }) {
        let id = aznative_catalog::ArmId::new(format!("{}{child}", resource.id));
        // It may have moved from this list to a resource of its own.
        if resource.session.ledger().holders(&id).next().is_none() {
            outcomes.push(
                unless_gone(resource.send(resource.request(Method::Delete, &id).long_running(true)).await).map(drop),
            );
        }
    }
    for error in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
        resource.warn(error.to_string()).await;
    }
    !outcomes.is_empty()
}

/// Sets one member to null. The object around the set goes along, because Azure requires such as `identity.type`.
fn set_to_null(patch: &mut Value, sent: &Value, path: &[Step]) {
    let (Some((Step::Key(key), rest)), Some(object)) = (path.split_first(), patch.as_object_mut()) else { return };
    let as_sent = || sent.get(key).filter(|_| rest.len() == 2).cloned().unwrap_or_else(Value::empty_object);
    match rest {
        [] => drop(object.insert(key.clone(), Value::Null)),
        _ => {
            set_to_null(object.entry(key.clone()).or_insert_with(as_sent), sent.get(key).unwrap_or(&Value::Null), rest)
        }
    }
}
