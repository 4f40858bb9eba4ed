//! `ResourceAction`: a POST, sent once for each set of inputs.

use std::sync::Arc;

use async_trait::async_trait;
use aznative_arm::{Method, Request};
use aznative_catalog::Catalog;
use pulumi_rpc::{Change, Diff, Failure, Map, Outcome, Path, Value};

use super::{ACTION, BODY, ById, Kind, RESOURCE_ID, api_version, changes, resource_id, target_of};
use crate::body::Place;
use crate::check::Report;
use crate::error::{Error, Result};
use crate::masks::mask_all_but_public;
use crate::refusal::{Command, Refusal};
use crate::resource::known_replies;
use crate::secrets::{Secrets, secret_texts};
use crate::shape::{Shape, with_nulls};
use crate::state::{Record, Stored};
use crate::values::{Body, Inputs};

const WHEN: &str = "when";
const RESULT: &str = "result";

pub struct Action;

fn runs_on_delete(inputs: &Inputs) -> bool {
    inputs.get(WHEN).and_then(Value::as_str) == Some("delete")
}

/// Azure may have carried it out, and has not said how that ended.
fn is_in_doubt(error: &Error) -> bool {
    error.may_have_landed() && !error.arm().is_some_and(aznative_arm::Error::operation_failed)
}

#[async_trait]
impl Kind for Action {
    fn check(&self, _: &'static Catalog, inputs: &Inputs, report: &mut Report) {
        let mut demand = |key: &str, holds: &dyn Fn(&Value) -> bool, rule: &str| {
            if inputs.get(key).is_some_and(|value| !value.is_unknown() && !holds(value)) {
                report.fail(Path::key(key), format!("`{key}` must be {rule}"));
            }
        };
        let is_path =
            |text: &str| !text.contains(['?', '#']) && !text.split('/').any(|part| ["", ".", ".."].contains(&part));
        let path = "a path below the resource's id, such as `deallocate`, with no query and no `/` at its ends";
        demand(ACTION, &|action| action.as_str().is_some_and(is_path), path);
        demand(WHEN, &|when| matches!(when.as_str(), Some("create" | "delete")), "`create` or `delete`");
        demand("triggers", &|triggers| triggers.as_array().is_some(), "a list");
    }

    /// Another `resourceId` replaces an action that runs on delete, so that it still runs on the old resource.
    fn diff(&self, stored: &Stored, inputs: &Inputs) -> Diff {
        let is_due = runs_on_delete(&stored.inputs) && runs_on_delete(inputs);
        let change = |(key, kind)| Change { path: Path::key(key), kind, replaces: is_due && key == RESOURCE_ID };
        Diff { changes: changes(&stored.inputs, inputs).into_iter().map(change).collect(), ..Diff::default() }
    }

    fn permit_write(&self, call: &ById<'_>, stored: &Stored, inputs: &Inputs) -> Result<()> {
        match stored.record.action_in_doubt().filter(|had| is_same_request(had, inputs)) {
            Some(_) => Err(in_doubt(call, "An earlier run sent this action, and did not learn how it ended.").into()),
            None => Ok(()),
        }
    }

    async fn write(&self, call: &ById<'_>, stored: &Stored, inputs: &Inputs) -> Outcome<Map> {
        if runs_on_delete(inputs) {
            return Ok(call.state(inputs, Map::new(), Record::default()).await);
        }
        if is_same_request(&stored.inputs, inputs) {
            return Ok(call.state(inputs, stored.outputs.values.clone(), Record::default()).await);
        }
        match send(call, inputs).await {
            Ok(result) => {
                let result = (!result.is_null()).then(|| (RESULT.to_owned(), result.secret()));
                Ok(call.state(inputs, result.into_iter().collect(), Record::default()).await)
            }
            Err(error) if is_in_doubt(&error) => {
                let record = Record::of_action_in_doubt(inputs);
                let outputs = call.state(inputs, stored.outputs.values.clone(), record).await;
                let message = Error::from(in_doubt(call, &error.to_string())).to_string();
                Err(Failure { message, partial: Some((stored.id.to_string(), outputs)) })
            }
            Err(error) => Err(error.into()),
        }
    }

    async fn refresh(&self, _: &ById<'_>, stored: Stored) -> Result<Option<Inputs>> {
        Ok(Some(stored.inputs))
    }

    async fn delete(&self, call: &ById<'_>, stored: &Stored) -> Result<()> {
        if !runs_on_delete(&stored.inputs) {
            return Ok(());
        }
        match send(call, &stored.inputs).await {
            // The 404 may be about the action's name.
            Err(error) if error.is_gone() && super::patch_write::is_gone(call, stored).await => {
                call.session.engine.info(call.urn, "The resource is gone, so the action has not run.".to_owned()).await;
                Ok(())
            }
            // A delete that fails can store nothing.
            Err(error) if is_in_doubt(&error) => Err(Error::from(Refusal {
                loss: format!("{error}\nThe action may have run, and another delete would send it again."),
                along: Vec::new(),
                remedy: "If it has run, first run".to_owned(),
                command: Command::forget(call.urn),
            })),
            outcome => outcome.map(drop),
        }
    }
}

fn in_doubt(call: &ById, cause: &str) -> Refusal {
    Refusal {
        loss: format!("{cause}\nThe action may have run, so no later run sends it again or reports it as done."),
        along: Vec::new(),
        remedy:
            "Look at the resource. If the action has run, take it out of the program. To send it again, change its \
                 `triggers`, or run"
                .to_owned(),
        command: Command::replace(call.urn),
    }
}

/// To spell out the default of `when` is no reason to run again.
fn is_same_request(old: &Inputs, new: &Inputs) -> bool {
    changes(old, new).iter().all(|(key, _)| *key == WHEN) && runs_on_delete(old) == runs_on_delete(new)
}

async fn send(call: &ById<'_>, inputs: &Inputs) -> Result<Value> {
    let (ById { session, urn, run, .. }, id) = (call, resource_id(inputs)?);
    let action = inputs.get(ACTION).and_then(Value::as_str).unwrap_or_default();
    let body = inputs.get(BODY).map(with_nulls);
    let no_place = Place::without_rules(Shape::default());
    let mut request = Request::new(Method::Post, &format!("{id}/{action}"), api_version(inputs)?)
        .once()
        .knowing(known_replies(&target_of(session.catalog, inputs)?.def().rules, Method::Post))
        .redacting(secret_texts(&no_place, inputs, &Body::default()))
        .masked_by(mask_all_but_public(Arc::new(Secrets::default().and_texts_of(&inputs.to_value()))));
    if let Some(body) = body {
        request = request.json(body.reveal());
    }
    let context = session.context(urn, run.timeout);
    let _turn = session.client.lock(&id.folded(), &context).await?;
    Ok(session.client.complete(&request, &context).await?.body.into())
}
