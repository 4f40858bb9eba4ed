//! Read, which serves a refresh, an import and `get`.

use aznative_catalog::naming::Token;
use aznative_catalog::{ArmId, ResourceRef};
use pulumi_rpc::{Outcome, ReadRequest, Run, State, Value};

use super::operation::{Operation, OperationRequest, share_of};
use super::update_notes;
use crate::error::{Error, Result};
use crate::resource::{ArmResource, Found, Purpose};
use crate::session::Session;
use crate::state::{self, Record};
use crate::target::{Basis, Source, Target};
use crate::values::{Body, Inputs};
use crate::{address, advice, plan};

pub async fn read(session: &Session, request: ReadRequest, run: Run) -> Outcome<Option<State>> {
    let ReadRequest { urn, old, is_import } = request;
    let (base, stored) = session.open(&urn, old.clone())?;
    session.ledger().note_seen(&stored);
    let purpose = match stored.inputs == Inputs::default() {
        true => Purpose::Import,
        // A resource that only our code serves may have just its inputs as outputs.
        false if state::is_from_get(&old) && !base.def().rules.synthetic => Purpose::Get,
        false => Purpose::Refresh,
    };
    let (target, inputs) = match purpose {
        Purpose::Refresh => (base.resolve(Basis::Stored(&stored)), &stored.inputs),
        _ => (base.resolve(Basis::Import(&stored)), &Inputs::default()),
    };
    if purpose != Purpose::Refresh && address::inputs_of(&target, &stored.id).is_none() {
        let remedy = advice::right_token(session.catalog, &target, &stored.id);
        return Err(Error::refused(format!("{:?} is not the id of a {}.", &*stored.id, target.label()), remedy).into());
    }
    let operation =
        Operation::new(OperationRequest { session, urn: &urn, purpose, inputs, stored: &stored, run }, target).await?;
    let live = match operation.read().await.map_err(|error| operation.failure(error))? {
        Found::Gone => return Ok(None),
        Found::Opaque if purpose == Purpose::Refresh => return Ok(Some(old)),
        found => found.into_body().unwrap_or_default(),
    };
    let (resource, concealed) = (&operation.resource, operation.concealed(live.clone()));
    let (mut inputs, record) = match purpose {
        Purpose::Refresh => {
            let refreshed = plan::refresh(&resource.target, &stored, &concealed, &session.settings.sharing);
            if let Some(warning) = update_notes::of_children_found(resource, &refreshed.new_children) {
                resource.warn(warning).await;
            }
            (refreshed.inputs, refreshed.record)
        }
        _ => import(resource, &concealed).await?,
    };
    if is_import {
        session.ledger().note_imported(&urn, &stored.id, share_of(&resource.target, &Inputs::default(), &record));
    }
    if resource.target.source == Source::State {
        // Check sees only inputs, and some state names its version only among the outputs.
        inputs.versions = resource.target.versions();
    }
    // The id goes back byte for byte: older engines delete an imported resource otherwise.
    Ok(Some(State { id: old.id, inputs: inputs.encode(), outputs: operation.state(live, record).await }))
}

async fn import(resource: &ArmResource<'_>, live: &Body) -> Result<(Inputs, Record)> {
    let ArmResource { session, target, id, .. } = resource;
    if let Some(other) = other_subtype(target, live) {
        let token = Token { namespace: other.token().namespace.filter(|_| !target.is_default), ..other.token() };
        return Err(Error::refused(format!("{id} is not a {}.", target.label()), format!("Its token is {token}")));
    }
    // Names are taken as Azure spells them, whatever the case of the id.
    let respelt = live.get("id").and_then(Value::as_str).map(ArmId::new).filter(|found| found == id);
    let mut named = address::inputs_of(target, respelt.as_ref().unwrap_or(id)).unwrap_or_default();
    named.retain(|(param, _)| !param.hidden);
    if named.iter().any(|(param, _)| !param.required) {
        // An optional subscription is worth saying only when it is not the provider's.
        let own = session.client.subscription_id().await.ok();
        named.retain(|(param, value)| param.required || own != value.to_text());
    }
    let (inputs, record) = plan::import(target, named, live, &session.settings.sharing);
    let creation = session.ledger().creation_under(resource.urn, id).map(str::to_owned);
    Ok((inputs, Record { creation, ..record }))
}

fn other_subtype(target: &Target, live: &Body) -> Option<ResourceRef> {
    let (wire, own_tag) = target.own.subtype()?;
    let tag = live.get(wire)?.as_str().filter(|tag| !tag.eq_ignore_ascii_case(own_tag))?;
    let mut siblings = target.own.version.resources().filter(|other| other.def.family == target.own.def.family);
    siblings.find(|other| other.subtype().is_some_and(|(_, other)| other.eq_ignore_ascii_case(tag)))
}
