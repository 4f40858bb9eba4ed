use aznative_catalog::{ArmId, Direction, Field};
use pulumi_rpc::{Map, Outcome, Run, Urn, Value};

use super::operation::{Operation, OperationRequest};
use super::{preflight, preview, protection};
use crate::check::group_location;
use crate::error::{Error, Result};
use crate::plan::is_made_by_azure;
use crate::resource::{ArmResource, Purpose, Write};
use crate::session::Session;
use crate::state::{Record, Stored};
use crate::target::{Basis, Target};
use crate::values::{Body, Inputs};

pub async fn create(session: &Session, urn: Urn, inputs: Map, run: Run) -> Outcome<(String, Map)> {
    let (inputs, nothing) = (Inputs::decode(inputs), Stored::default());
    let target =
        Target::of_token(session.catalog, urn.token())?.resolve(Basis::Checked { inputs: &inputs, stored: None });
    // Diff does not hear of a replacement that `--replace` or `replaceOnChanges` asks for.
    if let Some(replaced) = session.replaced_by(&urn) {
        protection::permit(session, &urn, &target, &replaced, "Replacing")?;
    }
    let asked =
        OperationRequest { session, urn: &urn, purpose: Purpose::Create, inputs: &inputs, stored: &nothing, run };
    if run.preview {
        if let Some(taken) = data_in_the_way(session, &urn, &target, &inputs).await {
            protection::permit(session, &urn, &target, &taken, "Replacing")?;
        }
        preflight::run(asked, &target).await?;
        return Ok((String::new(), preview::created(&target, &inputs).encode_alone()));
    }

    let operation = Operation::new(asked, target).await?;
    let resource = &operation.resource;
    let _turn = resource.lock().await.map_err(|error| operation.failure(error))?;
    let write = prepare(&operation).await.map_err(|error| operation.failure(error))?;
    let original = write.live.body().filter(|_| operation.behaviour.restores_original()).cloned();
    let written = async {
        let answer = operation.read_after_write(operation.behaviour.write(resource, &write).await?).await;
        operation.behaviour.confirm(resource, &write, answer).await.map_err(Error::unfinished)
    };
    match written.await {
        Ok(answer) => {
            // Azure's spelling of the id is the one that other resources will return.
            let respelt = answer.get("id").and_then(Value::as_str).filter(|id| id.eq_ignore_ascii_case(&resource.id));
            let id = respelt.unwrap_or(&resource.id).to_owned();
            let record = Record { original, creation: Some(note_created(&operation)), ..Record::default() };
            Ok((id, operation.state(answer, record).await))
        }
        Err(error) => {
            let creation = error.may_have_landed().then(|| note_created(&operation));
            let record = Record { original, creation, ..Record::of_failed_create() };
            let id = resource.id.to_string();
            Err(operation.failed_write(error, id, record).await)
        }
    }
}

/// Gives the `creation` of the new resource's record.
fn note_created(Operation { resource, behaviour }: &Operation) -> String {
    let creation = resource.session.note_created(&resource.id);
    if behaviour.shares_id() {
        resource.session.note_share(&resource.id, &creation, resource.declared.clone());
    }
    creation
}

/// With `--replace`, Check gets no old inputs, so a replacement shows only by a resource being at the new id.
async fn data_in_the_way(session: &Session, urn: &Urn, target: &Target, inputs: &Inputs) -> Option<ArmId> {
    if !session.settings.protect_data {
        return None;
    }
    let id = session.id_of(target, inputs).await.ok().filter(|id| session.rules_of(target, id).holds_data)?;
    // The delete is guarded too, so a look-up that fails costs only the early notice.
    let live = session.look_up(urn, &id, &target.api_version).await.ok()??;
    (!is_made_by_azure(target, &id, &live)).then_some(id)
}

async fn prepare(operation: &Operation<'_>) -> Result<Write> {
    let (resource, live) = (&operation.resource, operation.read().await?);
    if live.exists() && !is_made_by_azure(&resource.target, &resource.id, live.body().unwrap_or(&Body::default())) {
        return Err(already_exists(resource));
    }
    Ok(Write { body: with_location(resource).await?, old: None, live })
}

fn already_exists(resource: &ArmResource) -> Error {
    Error::Refused(format!(
        "{id} exists already, and was left untouched. Give this resource another name, or adopt the existing one, which is \
         also the way on if an earlier run was killed while creating it:\n  pulumi import {token} {name:?} {id:?}\nor set \
         the resource option `import` to that id. Give the command --provider and --parent if the resource has those \
         options. To replace a resource under the same name, set the resource option deleteBeforeReplace.",
        id = &*resource.id,
        token = resource.urn.token(),
        name = resource.urn.name(),
    ))
}

/// The group may have come into being since Check looked for its location.
async fn with_location(resource: &ArmResource<'_>) -> Result<Body> {
    let ArmResource { session, urn, target, inputs, .. } = resource;
    let mut body = resource.declared.clone();
    let needs_location = |field: &Field| {
        field.name == "location" && field.containers.is_empty() && field.property.required && !field.is_hidden()
    };
    if body.get("location").is_none()
        && !target.def().rules.no_default_location
        && target.body_shape().fields(Direction::Input).any(needs_location)
        && let Some(location) = group_location(session, urn, target, inputs).await?
    {
        body.set("location", location);
    }
    Ok(body)
}
