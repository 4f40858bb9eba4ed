use aznative_arm::{Method, Request};
use aznative_catalog::{ArmId, Direction, Field};
use pulumi_rpc::{Map, Outcome, Run, Urn, Value};

use super::operation::{Operation, OperationRequest, share_of};
use super::wording::listed;
use super::{gate, preflight, preview};
use crate::body::union;
use crate::check::group_location;
use crate::error::{Error, Result};
use crate::guard::Act;
use crate::masks::mask_all_but_public;
use crate::paths::Paths;
use crate::plan::{self, Adoption, is_made_by_azure};
use crate::refusal::{Command, Refusal};
use crate::resource::{ArmResource, Purpose, Write};
use crate::services::Original;
use crate::session::Session;
use crate::shape::program_path;
use crate::state::{Record, Stored};
use crate::target::{Basis, Target};
use crate::values::{Body, Inputs, Leaves, WirePath};

pub async fn create(session: &Session, urn: Urn, inputs: Map, run: Run) -> Outcome<(String, Map)> {
    let (inputs, nothing) = (Inputs::decode(inputs), Stored::default());
    let target = session.target(&urn)?.resolve(Basis::Checked { inputs: &inputs, stored: None });
    if gate::minds_requested_replacements(session)
        && let Some(replaced) = replaced(session, &urn, &target, &inputs, run).await
    {
        let case = gate::case(session, &urn, &target, &replaced, Act::ReplaceOnRequest)?;
        gate::pass(session, &case, &session.context(&urn, run.timeout)).await?;
    }
    let asked =
        OperationRequest { session, urn: &urn, purpose: Purpose::Create, inputs: &inputs, stored: &nothing, run };
    if run.preview {
        preflight::run(asked, &target).await?;
        return Ok((String::new(), preview::created(&target, &inputs).encode_alone()));
    }

    let operation = Operation::new(asked, target).await?;
    let resource = &operation.resource;
    let _turn = resource.lock().await.map_err(|error| operation.failure(error))?;
    let (write, record) = prepare(&operation).await.map_err(|error| operation.failure(error))?;
    let written = async {
        let answer = write_new(&operation.sending(&write.body), &write).await?;
        let answer = operation.read_after_write(answer).await.into_body().unwrap_or_default();
        operation.behaviour.confirm(resource, &write, answer).await.map_err(Error::unfinished)
    };
    let written = written.await;
    if written.as_ref().err().is_none_or(Error::may_have_landed) {
        let share = share_of(&resource.target, &inputs, &record);
        session.ledger().note_created(&urn, &resource.id, share, !write.live.exists());
    }
    match written {
        Ok(answer) => {
            // Azure's spelling of the id is the one that other resources will return.
            let respelt = answer.get("id").and_then(Value::as_str).filter(|id| id.eq_ignore_ascii_case(&resource.id));
            let id = respelt.unwrap_or(&resource.id).to_owned();
            Ok((id, operation.state(answer, record).await))
        }
        Err(error) => {
            let Record { original, carried, creation, .. } = record;
            let record = Record { original, carried, creation, ..Record::of_failed_create() };
            let id = resource.id.to_string();
            Err(operation.failed_write(error, id, record).await)
        }
    }
}

/// A write with `If-None-Match: *` is refused if the resource has come into being since the read.
async fn write_new(operation: &Operation<'_>, write: &Write) -> Result<Body> {
    let Operation { resource, behaviour } = operation;
    let error = match operation.write(write).await {
        Err(error) if error.status() == Some(412) && !write.live.exists() => error,
        outcome => return outcome,
    };
    let live = operation.read().await.map_err(|failure| failure.unfinished_if(error.may_have_landed()))?;
    // A request that got no answer is repeated, and the first one may be what made it.
    let is_ours = error.may_have_landed() && live.body().is_some_and(|live| has_declared(resource, &write.body, live));
    match live.exists() {
        true if is_ours => behaviour.write(resource, &Write { live, ..write.clone() }).await.map_err(Error::unfinished),
        true => Err(in_the_way(
            resource,
            format!("{} has just been made by someone else, and was left untouched.", resource.id),
        )),
        false => Err(error),
    }
}

/// Whether `live` has every value of `body`, leaving aside those that Azure does not return.
fn has_declared(resource: &ArmResource, body: &Body, live: &Body) -> bool {
    let (wanted, target) = (Leaves::of(body), &resource.target);
    wanted.unmet_by(&target.body_place(), &wanted.as_in(target, live)).is_empty()
}

/// The id that this create replaces. With `--replace` no Diff comes first, so only a resource at the new id shows it.
async fn replaced(session: &Session, urn: &Urn, target: &Target, inputs: &Inputs, run: Run) -> Option<ArmId> {
    let diffed = session.ledger().stored_id(urn).cloned();
    if diffed.is_some() || !run.preview {
        return diffed;
    }
    let id = session.id_of(target, inputs).await.ok().filter(|id| session.rules_of(target, id).holds_data)?;
    let request =
        Request::new(Method::Get, &id, &target.api_version).masked_by(mask_all_but_public(Default::default()));
    // The delete is guarded too, so a read that fails costs only the early notice.
    let live = session.client.send(&request, &session.context(urn, run.timeout)).await.ok()?.body.into();
    (!is_made_by_azure(target, &id, &live)).then_some(id)
}

/// Gives the write, and the record that the resource is to have.
async fn prepare(operation: &Operation<'_>) -> Result<(Write, Record)> {
    let (resource, live) = (&operation.resource, operation.read().await?);
    let ArmResource { session, target, id, declared, .. } = resource;
    if live.exists() && !is_made_by_azure(target, id, live.body().unwrap_or(&Body::default())) {
        return Err(in_the_way(resource, format!("{id} exists already, and was left untouched.")));
    }
    let mut body = with_location(resource).await?;
    let mut record = Record { creation: Some(uuid::Uuid::new_v4().simple().to_string()), ..Record::default() };
    if let Some(found) = live.body() {
        let overwritten = || plan::original(target, &Body::default(), declared, found);
        record.original = match operation.behaviour.original() {
            Original::Whole => Some(found.clone()),
            Original::Shared => Some(overwritten()),
            Original::Overwritten => {
                let is_new = session.ledger().lies_in_new_parent(id);
                let Adoption { carried, erased, is_restored } = plan::adopt(target, id, declared, found, is_new);
                if !erased.is_empty() {
                    return Err(erases(resource, &erased));
                }
                if !carried.is_empty() {
                    let carried = Value::Object(carried);
                    body = Body(union(&target.body_place(), &body, &carried));
                    record.carried = Some(Paths::of_leaves(&carried));
                }
                is_restored.then(overwritten)
            }
        };
    }
    Ok((Write { body, old: None, live, is_conditional: record.carried.is_some() }, record))
}

fn erases(resource: &ArmResource, erased: &[WirePath]) -> Error {
    let ArmResource { target, id, inputs, .. } = resource;
    let paths: Vec<_> = erased.iter().map(|path| program_path(target.body_shape(), &inputs.to_value(), path)).collect();
    let paths: Vec<_> = paths.iter().map(|path| crate::secrets::shown_path(path, [*inputs])).collect();
    let loss = format!(
        "{id} exists already, and was left untouched. Someone has put into {} what the program lacks, and a create would \
         erase that.",
        listed(&paths)
    );
    in_the_way(resource, loss)
}

/// `aliases` comes first: after a rename, an import would leave two resources in the stack for one id.
fn in_the_way(resource: &ArmResource, loss: String) -> Error {
    let remedy = "If you have renamed or moved this resource in the program, give it the resource option `aliases` with \
                  its old name. If this is a replacement, set the option deleteBeforeReplace. Otherwise give it another \
                  name in Azure, or take the existing one over, which is also the way on if an earlier run was killed \
                  while creating it. For that, set the option `import` to its id, or run this, with --provider and \
                  --parent if the resource has those options";
    Refusal { loss, along: Vec::new(), remedy: remedy.to_owned(), command: Command::import(resource.urn, &resource.id) }
        .into()
}

/// The group may have come into being since Check looked for its location.
async fn with_location(resource: &ArmResource<'_>) -> Result<Body> {
    let ArmResource { session, urn, target, inputs, .. } = resource;
    let mut body = Body::clone(&resource.declared);
    let needs_location = |field: &Field| {
        field.name == "location" && field.containers.is_empty() && field.property.required && !field.is_hidden()
    };
    if body.get("location").is_none()
        && target.def().rules.takes_default_location()
        && target.body_shape().fields(Direction::Input).any(needs_location)
        && let Some(location) = group_location(session, urn, target, inputs).await?
    {
        body.set("location", location);
    }
    Ok(body)
}
