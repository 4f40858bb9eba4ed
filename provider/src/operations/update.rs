use aznative_arm::Method;
use aznative_catalog::{Mark, Rules, SubResource};
use aznative_messages::{Hint, Refused};
use pulumi_rpc::{ChangeRequest, Map, Outcome, Path, Run};

use super::operation::{Operation, OperationRequest, share_of};
use super::update_notes::{self, of_hazard, speller};
use super::{newer_children, preflight, preview, read_back, restore, sub_resources, wording};
use crate::body::items;
use crate::error::{Error, Result};
use crate::plan::{self, Hazard, Plan, Program, Update, Written, with_listed_secrets};
use crate::resource::{ArmResource, Found, Purpose, Write};
use crate::session::Session;
use crate::shape::wire_path;
use crate::state::{Record, Stored};
use crate::target::Basis;
use crate::values::{Body, Inputs, WirePath};

/// How often to read and write again when someone else wrote in between.
pub const ATTEMPTS: usize = 8;

pub async fn update(session: &Session, request: ChangeRequest, run: Run) -> Outcome<Map> {
    let ChangeRequest { urn, old, news, ignored } = request;
    let (id, (base, stored), inputs) = (old.id.clone(), session.open(&urn, old)?, Inputs::decode(news));
    let program = Program { base: &base, inputs: &inputs, ignored: &ignored, sharing: &session.settings.sharing };
    let (plan, update) = (plan::plan(&stored, program), Update::new(&stored, program));
    let asked =
        OperationRequest { session, urn: &urn, purpose: Purpose::Update, inputs: &inputs, stored: &stored, run };
    if plan.has_owners_to_store && !plan.writes() {
        return Ok(stored.outputs.clone().encode(update.record_of_no_write()));
    }
    if run.preview {
        if let Some(hazard) = hazards_in_state(&update, &plan, [&inputs, &stored.inputs]).into_iter().next() {
            return Err(Error::Refused(hazard).into());
        }
        preflight::run(asked, &update.target).await?;
        let old_target = base.resolve(Basis::Stored(&stored));
        return Ok(preview::updated(&update.target, &inputs, &old_target, &stored).encode_alone());
    }

    let operation = Operation::new(asked, update.target.clone()).await?;
    session.ledger().hold(&urn, &stored.id, share_of(&update.target, &inputs, &stored.record));
    let mut attempt =
        Attempt { operation: &operation, update: &update, plan: &plan, before: None, carried: Vec::new() };
    match attempt.run().await {
        Ok((after, record)) => {
            let original = restore::original_after_update(&operation, &attempt.before.unwrap_or_default());
            Ok(operation.state(after, Record { original, ..record }).await)
        }
        Err(error) => {
            let in_body = |path: &Path| wire_path(update.target.body_shape(), &inputs.to_value(), path);
            let holds_data = session.rules_of(&base, &stored.id).holds_data;
            let remedy = wording::of_refusal(&error, &plan, in_body, &urn, holds_data);
            let carried = update_notes::of_carried(&operation.resource, &error, &attempt.carried);
            let original = restore::original_after_update(&operation, update.last_answer());
            let record = Record { original, ..update.record_of_failure(attempt.before.as_ref()) };
            let mut failure = operation.failed_write(error, id, record).await;
            // What was carried is only a guess at the cause, so it comes last.
            failure.message.extend(remedy.into_iter().chain(carried).map(|advice| Hint(advice).to_string()));
            Err(failure)
        }
    }
}

/// The secrets that an update would erase or set back, as far as the stored outputs can tell before it runs.
pub fn hazards_in_state(update: &Update, plan: &Plan, inputs: [&Inputs; 2]) -> Vec<Refused> {
    if update.of_tags_alone(plan, update.last_answer()).is_some() {
        return Vec::new();
    }
    let is_sure = |(path, hazard): &(WirePath, Hazard)| {
        *hazard != Hazard::ItemsUnclear && !listings(&update.target.def().rules).any(|(list, _)| lies_in(path, list))
    };
    let hazards: Vec<_> = update.write(Some(update.last_answer()), &[]).hazards.into_iter().filter(is_sure).collect();
    let spell = speller(&update.target, inputs);
    hazards.iter().map(|(path, hazard)| of_hazard(&spell(path), hazard)).collect()
}

/// The lists whose secrets an action gives, each with that action.
fn listings(rules: &Rules) -> impl Iterator<Item = (&str, &SubResource)> {
    rules
        .marks
        .iter()
        .filter_map(|(path, mark)| if let Mark::ListedBy(action) = mark { Some((path.as_str(), action)) } else { None })
}

fn lies_in(path: &WirePath, list: &str) -> bool {
    WirePath::parse(list).covers(path)
}

/// An update under way, with what its failure would have to tell.
struct Attempt<'a> {
    operation: &'a Operation<'a>,
    update: &'a Update<'a>,
    plan: &'a Plan,
    /// Azure's answer before the first write that may have landed.
    before: Option<Body>,
    carried: Vec<WirePath>,
}

/// A write that Azure has taken.
struct Sent<'a> {
    /// The update of the tags alone, if only they were written.
    of_tags: Option<Update<'a>>,
    write: Write,
    notes: Vec<String>,
    answer: Body,
}

impl<'a> Attempt<'a> {
    /// Gives Azure's answer in the end, and the record to store with it.
    async fn run(&mut self) -> Result<(Body, Record)> {
        let (Operation { resource, behaviour }, stored) = (self.operation, self.operation.resource.stored);
        let turn = resource.lock().await?;
        let Sent { of_tags, write, notes, answer } = self.write().await?;
        for note in notes {
            resource.warn(note).await;
        }
        let update = of_tags.as_ref().unwrap_or(self.update);
        let after = read_back::settle(self.operation, update, &write, answer).await.map_err(Error::unfinished)?;
        drop(turn);
        let after = behaviour.confirm(resource, &write, after).await.map_err(Error::unfinished)?;
        let mut record = update.record_of_success(write.live.body(), &after);
        if of_tags.is_some() {
            record.never_written = stored.record.never_written;
            record.ignored_imports = self.update.record_of_no_write().ignored_imports;
        }
        Ok((after, record))
    }

    async fn write(&mut self) -> Result<Sent<'a>> {
        let (mut attempts, mut has_landed) = (1..ATTEMPTS, false);
        loop {
            let outcome = async {
                let live = read_before(self.operation, self.update).await?;
                if !has_landed {
                    self.before = live.body().cloned();
                }
                match self.write_tags(&live).await? {
                    Some(sent) => Ok(sent),
                    None => self.write_whole(live).await,
                }
            };
            match outcome.await {
                Result::<Sent>::Err(error) if error.status() == Some(412) && attempts.next().is_some() => {
                    has_landed |= error.may_have_landed()
                }
                outcome => return outcome.map_err(|error| error.unfinished_if(has_landed)),
            }
        }
    }

    /// None if more than the tags has to be written.
    async fn write_tags(&self, live: &Found) -> Result<Option<Sent<'a>>> {
        let resource = &self.operation.resource;
        let Some((body, of_tags)) =
            live.body().and_then(|body| Some((body, self.update.of_tags_alone(self.plan, body)?)))
        else {
            return Ok(None);
        };
        let written = of_tags.tags(body);
        let notes = update_notes::of_not_removed(resource, &written);
        let write = Write { body: written.body, old: None, live: live.clone(), is_conditional: written.rests_on_read };
        match self.operation.sending(&write.body).resource.patch(&write).await {
            // Specs offer many a PATCH that their service does not take.
            Err(error) if matches!(error.status(), Some(400 | 405)) && !error.may_have_landed() => Ok(None),
            outcome => Ok(Some(Sent { of_tags: Some(of_tags), answer: outcome?, write, notes })),
        }
    }

    async fn write_whole(&mut self, live: Found) -> Result<Sent<'a>> {
        let (update, mut written) = (self.update, self.update.write(live.body(), &[]));
        if let Some(whole) = with_secrets(&self.operation.resource, &live, &written).await? {
            written = update.write(Some(&whole), &[]);
        }
        let operation = &self.operation.sending(&written.body);
        let (resource, notes) = (&operation.resource, update_notes::of_not_removed(&operation.resource, &written));
        let Written { body, hazards, carried, rests_on_read, carries_children, .. } = written;
        let write = Write { body, old: Some(update.declared_before()), live, is_conditional: rests_on_read };
        refuse_losses(resource, update, &write, &hazards)?;
        self.carried = carried;
        let newer = if carries_children { newer_children::write_for(operation, update, &write).await? } else { None };
        let answer = match &newer {
            Some((newer, write)) => operation.behaviour.write(newer, write).await?,
            None => operation.write(&sub_resources::without(resource, &write)).await?,
        };
        sub_resources::write(resource, update, &write).await.map_err(Error::unfinished)?;
        Ok(Sent { of_tags: None, write, notes, answer })
    }
}

/// Azure's answer with the secrets that the write would otherwise lose. None if no action gives any of them.
async fn with_secrets(resource: &ArmResource<'_>, live: &Found, written: &Written) -> Result<Option<Body>> {
    let is_needed = |(list, _): &(&str, _)| written.hazards.iter().any(|(path, _)| lies_in(path, list));
    let mut whole = None;
    for (list, action) in listings(&resource.target.def().rules).filter(is_needed).collect::<Vec<_>>() {
        let request = resource.request(Method::Post, &format!("{}{}", resource.id, action.path));
        let listed = match resource.send(request).await.map_err(Error::harmless) {
            Ok(listed) => listed,
            // The refusal that follows names the secrets.
            Err(error) if matches!(error.status(), Some(400..500)) => {
                resource.warn(format!("The secrets that this update has to keep could not be read: {error}")).await;
                continue;
            }
            Err(error) => return Err(error),
        };
        let so_far = whole.or_else(|| live.body().cloned()).unwrap_or_default();
        whole = Some(with_listed_secrets(&resource.target.body_place(), so_far, list, items(listed.at(&action.at))));
    }
    Ok(whole)
}

/// Reads before an update. A resource that has vanished is made anew only if it had nothing that the program lacks.
async fn read_before(operation: &Operation<'_>, update: &Update<'_>) -> Result<Found> {
    let ArmResource { session, target, id, stored, .. } = &operation.resource;
    let mut live = operation.read().await?;
    if !live.exists() {
        // One replica of ARM may be behind the others.
        live = operation.read().await?;
    }
    let Stored { outputs, record, .. } = stored;
    if live.exists() || outputs.is_empty() || record.follows_failed_create() {
        return Ok(live);
    }
    let rules = session.rules_of(target, id);
    if rules.holds_data || rules.has_children() || record.carried.is_some() || !update.ignored.is_empty() {
        return Err(Error::refused(
            format!(
                "Azure says that {id} no longer exists, so it was not updated. A new one would lack what the old one \
                 held."
            ),
            "To make one, run `pulumi refresh` and then `pulumi up`.",
        ));
    }
    operation.resource.warn(format!("{id} no longer existed, and is made anew.")).await;
    Ok(live)
}

fn refuse_losses(resource: &ArmResource, update: &Update, write: &Write, hazards: &[(WirePath, Hazard)]) -> Result<()> {
    let is_ignored = |path: &&WirePath| update.ignored.iter().any(|ignored| ignored.overlaps(path));
    let is_sent = |path: &&WirePath| write.body.walk(path.steps()).is_some();
    let unreadable: Vec<_> = write.live.unreadable().iter().filter(is_ignored).filter(is_sent).collect();
    if hazards.is_empty() && unreadable.is_empty() {
        return Ok(());
    }
    let spell = speller(&resource.target, [resource.inputs, &resource.stored.inputs]);
    let forbidden = unreadable.into_iter().map(|path| {
        Refused::new(
            format!("`{}` is in ignoreChanges and cannot be read, so this update would write over it.", spell(path)),
            "Let the provider's login read it, or take it out of ignoreChanges.",
        )
    });
    let losses = forbidden.chain(hazards.iter().map(|(path, hazard)| of_hazard(&spell(path), hazard)));
    Refused::all(&format!("{} was not updated.", resource.id), losses).map_or(Ok(()), |all| Err(all.into()))
}
