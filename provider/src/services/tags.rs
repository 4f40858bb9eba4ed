//! The tags of a scope, which many parties share.

use async_trait::async_trait;
use aznative_arm::Method;
use pulumi_rpc::{Map, Value};
use serde_json::json;

use super::{Behaviour, wire};
use crate::error::{Result, unless_gone};
use crate::resource::{ArmResource, Found, Write};
use crate::values::Body;

const TAGS: &str = "properties.tags";

/// Owns only the tags that its program names. Azure ignores case in their names.
pub struct TagAtScope;

#[async_trait]
impl Behaviour for TagAtScope {
    fn shares_id(&self) -> bool {
        true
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
        if write.old.is_some() {
            resource.session.note_share(&resource.id, owner(resource), resource.declared.clone());
        }
        if !write.live.exists() {
            // There is nothing to merge with, and a PATCH needs something that exists.
            return resource.write(write).await;
        }
        let has_removed = match &write.old {
            Some(old) => remove(resource, old, &write.body).await?,
            None => false,
        };
        let merged = patch(resource, "Merge", wire::without_nulls(&write.body, TAGS)).await;
        let mut answer = merged.map_err(|error| error.unfinished_if(has_removed))?;
        let own = named_by(&resource.declared, &answer);
        answer.set(TAGS, Value::Object(own));
        Ok(answer)
    }

    async fn delete(&self, resource: &ArmResource<'_>) -> Result<()> {
        let others = resource.session.other_shares(&resource.id, owner(resource));
        let mut spared = Body::default();
        spared.set(TAGS, Value::Object(others.iter().flat_map(|share| wire::without_nulls(share, TAGS)).collect()));
        unless_gone(remove(resource, &resource.declared, &spared).await).map(drop)
    }
}

/// Tells it from the others at its scope. An imported one has no `creation`.
fn owner<'a>(resource: &ArmResource<'a>) -> &'a str {
    resource.stored.record.creation.as_deref().unwrap_or(&resource.urn.0)
}

/// The tags of `live` that `declared` has too, as that spells them.
fn named_by(declared: &Value, live: &Value) -> Map {
    let own = |(name, value): (&String, &Value)| Some((wire::spelling(declared, TAGS, name)?.clone(), value.clone()));
    wire::entries(live, TAGS).filter_map(own).collect()
}

/// Azure removes a tag only by the value that it has now. Tells whether there was one to remove.
async fn remove(resource: &ArmResource<'_>, old: &Value, new: &Value) -> Result<bool> {
    let mut tags = named_by(old, &resource.read().await?.into_body().unwrap_or_default());
    tags.retain(|name, _| wire::spelling(new, TAGS, name).is_none());
    if tags.is_empty() { Ok(false) } else { patch(resource, "Delete", tags).await.map(|_| true) }
}

async fn patch(resource: &ArmResource<'_>, operation: &str, tags: Map) -> Result<Body> {
    let body = json!({"operation": operation, "properties": {"tags": Value::Object(tags).reveal()}});
    resource
        .send(resource.request(Method::Patch, &resource.id).json(body).long_running(resource.target.def().long_write))
        .await
}
