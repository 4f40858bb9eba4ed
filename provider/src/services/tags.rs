//! The tags of a scope, which many parties share.

use async_trait::async_trait;
use aznative_arm::Method;
use aznative_catalog::ArmId;
use pulumi_rpc::{Map, Value};
use serde_json::json;

use super::{Behaviour, Original, wire};
use crate::error::{Result, unless_gone};
use crate::resource::{ArmResource, Found, Write};
use crate::values::Body;

const TAGS: &str = "properties.tags";

/// Owns only the tags that its program names. Azure ignores case in their names.
pub struct TagAtScope;

#[async_trait]
impl Behaviour for TagAtScope {
    fn original(&self) -> Original {
        Original::Shared
    }

    fn sets_elsewhere(&self, id: &ArmId, declared: &Body) -> Option<(ArmId, Body)> {
        let mut body = Body::default();
        body.set("tags", declared.at(TAGS)?.clone());
        Some((id.parent()?, body))
    }

    async fn read(&self, resource: &ArmResource<'_>) -> Result<Found> {
        let mut live = resource.read().await?.into_body();
        if let Some(live) = live.as_mut().filter(|_| !resource.is_undeclared()) {
            let own = named_by(&resource.declared, live);
            live.set(TAGS, Value::Object(own));
        }
        Ok(live.into())
    }

    /// Removes first, because a scope holds only so many tags.
    async fn write(&self, resource: &ArmResource<'_>, write: &Write) -> Result<Body> {
        if !write.live.exists() {
            // There is nothing to merge with, and a PATCH needs something that exists.
            return resource.write(write).await;
        }
        let has_removed = match &write.old {
            Some(old) => give_up(resource, old, &write.body).await?,
            None => false,
        };
        let merged = patch(resource, "Merge", wire::without_nulls(&write.body, TAGS)).await;
        let mut answer = merged.map_err(|error| error.unfinished_if(has_removed))?;
        let own = named_by(&resource.declared, &answer);
        answer.set(TAGS, Value::Object(own));
        Ok(answer)
    }

    async fn delete(&self, resource: &ArmResource<'_>) -> Result<()> {
        unless_gone(give_up(resource, &resource.declared, &Value::Null).await).map(drop)
    }
}

/// The tags of `live` that `declared` has too, as that spells them.
fn named_by(declared: &Value, live: &Value) -> Map {
    let own = |(name, value): (&String, &Value)| Some((wire::spelling(declared, TAGS, name)?.clone(), value.clone()));
    wire::entries(live, TAGS).filter_map(own).collect()
}

/// Takes away the tags that only `old` has, and puts back any value that they overwrote. Tags that another resource of
/// the stack declares stay. Tells whether it wrote.
async fn give_up(resource: &ArmResource<'_>, old: &Value, new: &Value) -> Result<bool> {
    let mut tags = named_by(old, &resource.read().await?.into_body().unwrap_or_default());
    tags.retain(|name, _| {
        let ledger = resource.session.ledger();
        let mut declared = ledger.holders(&resource.id).map(|(_, share)| &*share.declared).chain([new]);
        declared.all(|declared| wire::spelling(declared, TAGS, name).is_none())
    });
    let mut found = wire::without_nulls(resource.stored.record.original.as_deref().unwrap_or(&Value::Null), TAGS);
    found.retain(|name, _| wire::spelling(old, TAGS, name).is_some_and(|name| tags.remove(name).is_some()));
    let writes = [("Delete", tags), ("Merge", found)].into_iter().filter(|(_, tags)| !tags.is_empty());
    let mut has_written = false;
    // Azure removes a tag only by the value that it has now.
    for (operation, tags) in writes {
        patch(resource, operation, tags).await.map_err(|error| error.unfinished_if(has_written))?;
        has_written = true;
    }
    Ok(has_written)
}

async fn patch(resource: &ArmResource<'_>, operation: &str, tags: Map) -> Result<Body> {
    let body = json!({"operation": operation, "properties": {"tags": Value::Object(tags).reveal()}});
    resource
        .send(resource.request(Method::Patch, &resource.id).json(body).long_running(resource.target.def().long_write))
        .await
}
