//! Role assignments and role management policies.

use async_trait::async_trait;
use aznative_arm::{Method, Request};
use pulumi_rpc::{Map, Value};

use super::Behaviour;
use super::wire::{self, SUBSCRIPTION};
use crate::call::{Call, Write};
use crate::error::{Result, unless_gone};
use crate::state::ORIGINAL;
use crate::target::Target;

const RULES: &str = "properties.rules";
const SUBSCRIPTIONS_VERSION: &str = "2022-12-01";

/// Always exists. What the program stops declaring goes back to how it was found.
pub struct ManagementPolicy;

#[async_trait]
impl Behaviour for ManagementPolicy {
    fn remember(&self, _: &Target, found: Option<&Value>) -> Map {
        found.map(|found| (ORIGINAL.to_owned(), found.clone().secret())).into_iter().collect()
    }

    /// Sends no rule but the program's and those to restore: a PATCH leaves the others alone.
    async fn write(&self, call: &Call<'_>, write: &Write) -> Result<Value> {
        let is_declared = |rule: &&Value| same_rule(&call.declared, rule).is_some();
        let mut rules: Vec<Value> = wire::items(&write.body, RULES).iter().filter(is_declared).cloned().collect();
        let original = original(call).unwrap_or_default();
        for removed in write.old.iter().flat_map(|old| wire::items(old, RULES)).filter(|rule| !is_declared(rule)) {
            match same_rule(&original, removed) {
                Some(rule) => rules.push(rule.clone()),
                None => call.warn(not_restored(&format!("The rule {}", wire::text(removed, "id")))).await,
            }
        }
        let mut body = write.body.clone();
        if wire::has(&body, RULES) || !rules.is_empty() {
            wire::set(&mut body, RULES, Value::Array(rules));
        }
        call.write_to_arm(&Write { body, old: None, live: write.live.clone() }).await
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        let Some(body) = original(call) else {
            call.warn(not_restored(&call.id)).await;
            return Ok(());
        };
        unless_gone(call.write_to_arm(&Write { body, old: None, live: Some(Value::Null) }).await).map(drop)
    }
}

/// Empty lists stay, because they are what clears the approvers or the conditions that a program added.
fn original(call: &Call) -> Option<Value> {
    let found = call.outputs.get(ORIGINAL)?.plain();
    let mut body = call.target.writable(false).of(&call.target.body_place(), found)?;
    wire::set(&mut body, RULES, Value::Array(wire::items(found, RULES).to_vec()));
    Some(body)
}

fn same_rule<'v>(policy: &'v Value, rule: &Value) -> Option<&'v Value> {
    wire::items(policy, RULES).iter().find(|other| wire::text(other, "id").eq_ignore_ascii_case(wire::text(rule, "id")))
}

fn not_restored(what: &str) -> String {
    format!("{what} stays as it is: the stack has no record of how it was before, as after an import.")
}

/// One that goes to a delegated identity in another tenant is visible only to a read that names that tenant.
pub struct Assignment;

#[async_trait]
impl Behaviour for Assignment {
    async fn read(&self, call: &Call<'_>) -> Result<Option<Value>> {
        let Some(tenant) = delegated_tenant(call).await? else { return call.read_from_arm().await };
        let request = call.request(Method::Get, &call.id).query("tenantId", tenant);
        Ok(unless_gone(call.session.client.send(&request, &call.context).await)?.map(|response| response.body.into()))
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        let Some(tenant) = delegated_tenant(call).await? else { return call.delete_from_arm().await };
        unless_gone(call.send(call.request(Method::Delete, &call.id).query("tenantId", tenant)).await).map(drop)
    }
}

async fn delegated_tenant(call: &Call<'_>) -> Result<Option<String>> {
    let identity = wire::text(&call.declared, "properties.delegatedManagedIdentityResourceId");
    if !wire::segment(identity, 1).eq_ignore_ascii_case("subscriptions") {
        return Ok(None);
    }
    let request = Request::new(Method::Get, wire::head(identity, SUBSCRIPTION), SUBSCRIPTIONS_VERSION);
    let subscription = unless_gone(call.session.client.send(&request, &call.context).await)?;
    Ok(subscription.and_then(|response| Some(response.body.get("tenantId")?.as_str()?.to_owned())))
}
