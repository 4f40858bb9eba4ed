//! Read, which serves a refresh, an import and `get`. The id goes back byte for byte: older engines delete an
//! imported resource otherwise.

use aznative_catalog::naming::Token;
use aznative_catalog::{Catalog, Direction, ResourceRef, Role};
use pulumi_rpc::{Failure, Map, Outcome, Run, State, Urn, Value};

use crate::address;
use crate::advice::explain;
use crate::call::Call;
use crate::error::{Error, Result};

use crate::plan::drift::refreshed;
use crate::services;
use crate::session::Session;
use crate::shape::from_wire;
use crate::state::{self, IMPORTED};
use crate::target::{HATCH, SAFE_HATCH, Source, Target};

pub async fn read(session: &Session, urn: Urn, old: State, run: Run) -> Outcome<Option<State>> {
    let old = state::upgrade(old);
    let token = Target::of_token(session.catalog, urn.token())?;

    // `get` passes its arguments as both. A resource that only code serves may have just its inputs as outputs.
    let is_refresh = !old.inputs.is_empty() && (old.inputs != old.outputs || token.def().rules.synthetic);
    let (id, suffix) = address::split_version(&old.id);
    let target = match suffix.filter(|_| !is_refresh && token.hatch_key(&old.inputs).is_none()) {
        Some(version) => {
            token.pinned_to(version, if token.version_param().is_some() { Source::Parameter } else { Source::Hatch })
        }
        None => token.of_inputs(&old.inputs, &old.outputs).no_older_than(&old.outputs),
    };
    let named = address::inputs_of(&target, services::behaviour(target.def()).path_of(id));
    if !is_refresh && named.is_none() {
        return Err(wrong_type(session.catalog, &target, id).into());
    }
    let no_inputs = Map::new();
    let call = Call::new(session, &urn, &target, if is_refresh { &old.inputs } else { &no_inputs }, &old, run).await?;
    let live =
        call.behaviour.read(&call).await.map_err(|error| Failure { message: explain(&error, &call), partial: None })?;
    let Some(live) = live else { return Ok(None) };
    if !is_refresh {
        // Names are taken as Azure spells them, whatever the case of the id.
        let respelt = live.get("id").and_then(Value::as_str).filter(|found| found.eq_ignore_ascii_case(id));
        let named = respelt.and_then(|id| address::inputs_of(&target, id)).or(named);
        let (inputs, outputs) = import(&call, named.unwrap_or_default(), live).await?;
        return Ok(Some(State { id: old.id.clone(), inputs, outputs }));
    }
    if live.is_null() {
        return Ok(Some(old.clone()));
    }
    let mut inputs = refresh(&call, &call.concealed(live.clone()));
    if target.source == Source::State {
        // Check sees only inputs, and some state names its version only among the outputs.
        target.stamp(&mut inputs);
    }
    Ok(Some(State { id: old.id.clone(), inputs, outputs: call.outputs_of(live) }))
}

/// The stored inputs, changed only where Azure has drifted from them.
fn refresh(call: &Call, live: &Value) -> Map {
    let (target, shape) = (call.target, call.target.body_shape());
    let baseline = target.baseline(call.outputs);
    let found = refreshed(&target.body_place(), &call.declared, Some(&baseline), Some(live), target.writable(false));
    let Some(found) = found.filter(|found| *found != call.declared) else { return call.inputs.clone() };
    let (before, after) =
        (from_wire(shape, &call.declared, Direction::Input), from_wire(shape, &found, Direction::Input));
    let mut inputs = call.inputs.clone();
    let written = target.body_inputs(&inputs);
    if written.iter().all(|(key, value)| before.contains_key(key) || value.is_null()) {
        inputs.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
        inputs.extend(after.into_iter().filter(|(key, value)| before.get(key) != Some(value)));
    } else {
        // The program wrote a container whole, where it would win over the drifted value beside it.
        inputs.retain(|key, _| !written.contains_key(key));
        inputs.extend(after);
    }
    inputs
}

async fn import(
    call: &Call<'_>,
    named: Vec<(&'static aznative_catalog::Param, Value)>,
    live: Value,
) -> Result<(Map, Map)> {
    let target = call.target;
    if let Some(other) = other_subtype(target, &live) {
        return Err(Error::Refused(format!(
            "{} is not a {}. Its token is {}",
            call.id,
            target.label(),
            token_like(target, other)
        )));
    }
    let concealed = call.concealed(live.clone());
    let writable = |keeps_masked| {
        target.writable(keeps_masked).of(&target.body_place(), &concealed).unwrap_or_else(Value::empty_object)
    };
    let mut inputs = from_wire(target.body_shape(), &writable(false), Direction::Input);
    for (param, value) in named.into_iter().filter(|(param, _)| !param.hidden) {
        // An optional subscription is worth saying only when it is not the provider's.
        if param.required || call.session.client.subscription_id().await.ok() != value.to_text() {
            inputs.insert(param.name.to_string(), value);
        }
    }
    for field in target.body_shape().fields(Direction::Input).filter(|field| !field.is_hidden()) {
        if matches!(&field.role, Role::Echo(param) if inputs.get(param.as_str()) == inputs.get(field.name.as_str())) {
            inputs.remove(field.name.as_str());
        }
    }
    let version_key = match target.version_param() {
        Some(param) => Some(param.name.as_str()),
        None => {
            (target.source == Source::Hatch).then(|| if target.has_real_api_version() { SAFE_HATCH } else { HATCH })
        }
    };
    inputs.extend(version_key.map(|key| (key.to_owned(), target.api_version.as_str().into())));
    inputs.insert(IMPORTED.to_owned(), Value::Bool(true));
    target.stamp(&mut inputs);
    let mut outputs = call.outputs_of(live);
    outputs.insert(IMPORTED.to_owned(), writable(true).secret());
    Ok((inputs, outputs))
}

fn other_subtype(target: &Target, live: &Value) -> Option<ResourceRef> {
    let (wire, own_tag) = target.own.subtype()?;
    let tag = live.get(wire)?.as_str().filter(|tag| !tag.eq_ignore_ascii_case(own_tag))?;
    let mut siblings = target.own.version.resources().filter(|other| other.def.family == target.own.def.family);
    siblings.find(|other| other.subtype().is_some_and(|(_, other)| other.eq_ignore_ascii_case(tag)))
}

fn token_like(target: &Target, resource: ResourceRef) -> String {
    Token { namespace: resource.token().namespace.filter(|_| !target.is_default), ..resource.token() }.to_string()
}

fn wrong_type(catalog: &'static Catalog, target: &Target, id: &str) -> Error {
    let mut fitting = catalog.resources_for_id(id).unwrap_or_default();
    // The generic resources fit nearly any id.
    fitting.retain(|resource| {
        let path = resource.def.path.as_str();
        !path.contains("/providers/{") && path.split('/').any(|segment| !segment.is_empty() && !segment.contains('{'))
    });
    let mut tokens: Vec<String> =
        fitting.iter().map(|found| Token { namespace: None, ..found.token() }.to_string()).collect();
    tokens.sort();
    tokens.dedup();
    let remedy = if tokens.is_empty() {
        format!("Its ids look like {}", target.own.def.path)
    } else {
        format!("Its token is {}", tokens.join(" or "))
    };
    Error::Refused(format!("{id:?} is not the id of a {}. {remedy}", target.label()))
}
