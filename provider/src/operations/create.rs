use aznative_catalog::{Direction, Type};
use pulumi_rpc::{Failure, Map, Outcome, Run, State, Urn, Value};

use super::{preflight, preview, write};
use crate::advice::explain;
use crate::call::{Call, Write};
use crate::check::group_location;
use crate::error::{Error, Result};
use crate::plan::diff::is_within;
use crate::plan::parse_override;
use crate::session::Session;
use crate::target::Target;

pub async fn create(session: &Session, urn: Urn, inputs: Map, run: Run) -> Outcome<(String, Map)> {
    let target = Target::of_token(session.catalog, urn.token())?.of_inputs(&inputs, &Map::new());
    let nothing = State::default();
    if run.preview {
        preflight::run(session, &urn, &target, &inputs, &nothing).await?;
        return Ok((String::new(), preview::created(&target, &inputs)));
    }
    let call = Call::new(session, &urn, &target, &inputs, &nothing, run).await?;
    let untouched = |error: Error| Failure { message: explain(&error, &call), partial: None };
    let _turn = call.lock().await.map_err(untouched)?;
    let live = call.behaviour.read(&call).await.map_err(untouched)?;
    if live.as_ref().is_some_and(|live| !may_adopt(&call, live)) {
        return Err(untouched(already_exists(&call)));
    }
    let write = Write { body: body(&call).await.map_err(untouched)?, old: None, live };
    let answer = match call.behaviour.write(&call, &write).await {
        Ok(answer) => write::settled(&call, answer).await,
        Err(error) => {
            let (id, notes) = (call.id.clone(), call.behaviour.remember(&target, write.live.as_ref()));
            return Err(write::failed(call, id, error, notes).await);
        }
    };
    // Azure's spelling of the id is the one that other resources will return.
    let respelt =
        answer.get("id").and_then(Value::as_str).filter(|id| id.eq_ignore_ascii_case(&call.id)).map(str::to_owned);
    let mut outputs = call.outputs_of(answer);
    outputs.extend(call.behaviour.remember(&target, write.live.as_ref()));
    Ok((respelt.unwrap_or_else(|| call.id.clone()), outputs))
}

/// Only what Azure itself made with the parent may be written over.
fn may_adopt(call: &Call, live: &Value) -> bool {
    let def = call.target.def();
    let has_fixed_name =
        def.name_param().is_none_or(|param| param.default.is_some() || matches!(param.ty, Type::Enum(_)));
    match (&def.rules.reset, def.deletable) {
        _ if def.rules.pre_exists || call.behaviour.comes_with_parent(&call.id) => true,
        (Some(reset), true) => is_within(&call.target.body_place(), &parse_override(reset), Some(live)),
        (reset, deletable) => !deletable && (reset.is_some() || has_fixed_name),
    }
}

fn already_exists(call: &Call) -> Error {
    Error::Refused(format!(
        "{id} exists already, and was left untouched. Give this resource another name, or adopt the existing one, which is \
         also the way on if an earlier run was killed while creating it:\n  pulumi import {token} {name:?} {id:?}\nor set \
         the resource option `import` to that id. Give the command --provider and --parent if the resource has those options.",
        id = call.id,
        token = call.urn.token(),
        name = call.urn.name(),
    ))
}

/// The group may have come into being since Check looked for its location.
async fn body(call: &Call<'_>) -> Result<Value> {
    let mut body = call.declared.clone();
    let needs_location = |field: &aznative_catalog::Field| {
        field.name == "location" && field.containers.is_empty() && field.property.required && !field.is_hidden()
    };
    let is_missing = body.get("location").is_none() && !call.target.def().rules.no_default_location;
    if is_missing && call.target.body_shape().fields(Direction::Input).any(needs_location) {
        let location = group_location(call.session, call.urn, call.target, call.inputs).await?;
        body.as_object_mut()
            .into_iter()
            .for_each(|body| body.extend(location.clone().map(|found| ("location".to_owned(), found))));
    }
    Ok(body)
}
