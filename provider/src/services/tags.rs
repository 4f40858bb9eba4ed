//! The tags of a scope, which many parties share.

use async_trait::async_trait;
use aznative_arm::Method;
use pulumi_rpc::{Map, Value};
use serde_json::json;

use super::{Behaviour, wire};
use crate::call::{Call, Write};
use crate::error::{Error, Result, unless_gone};

const TAGS: &str = "properties.tags";

/// Owns only the tags that its program names. Azure ignores case in their names.
pub struct TagAtScope;

#[async_trait]
impl Behaviour for TagAtScope {
    async fn read(&self, call: &Call<'_>) -> Result<Option<Value>> {
        let mut live = call.read_from_arm().await?;
        if let Some(live) = live.as_mut().filter(|_| !wire::is_undeclared(call)) {
            let own = named_by(&call.declared, live);
            wire::set(live, TAGS, Value::Object(own));
        }
        Ok(live)
    }

    /// Removes first, because a scope holds only so many tags.
    async fn write(&self, call: &Call<'_>, write: &Write) -> Result<Value> {
        if write.live.is_none() {
            // There is nothing to merge with, and a PATCH needs something that exists.
            return call.write_to_arm(write).await;
        }
        if let Some(old) = &write.old {
            // With the old inputs still in the state, the next run removes them.
            remove(call, old, &write.body).await.map_err(|error| Error::Refused(error.to_string()))?;
        }
        let mut answer = patch(call, "Merge", wire::without_nulls(&write.body, TAGS)).await?;
        let own = named_by(&call.declared, &answer);
        wire::set(&mut answer, TAGS, Value::Object(own));
        Ok(answer)
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        unless_gone(remove(call, &call.declared, &Value::Null).await).map(drop)
    }
}

/// The tags of `live` that `declared` has too, as that spells them.
fn named_by(declared: &Value, live: &Value) -> Map {
    let own = |(name, value): (&String, &Value)| Some((wire::spelling(declared, TAGS, name)?.clone(), value.clone()));
    wire::entries(live, TAGS).filter_map(own).collect()
}

/// Azure removes a tag only by the value that it has now.
async fn remove(call: &Call<'_>, old: &Value, new: &Value) -> Result<()> {
    let mut tags = named_by(old, &call.read_from_arm().await?.unwrap_or_default());
    tags.retain(|name, _| wire::spelling(new, TAGS, name).is_none());
    if tags.is_empty() { Ok(()) } else { patch(call, "Delete", tags).await.map(drop) }
}

async fn patch(call: &Call<'_>, operation: &str, tags: Map) -> Result<Value> {
    let body = json!({"operation": operation, "properties": {"tags": Value::Object(tags).reveal()}});
    call.send(call.request(Method::Patch, &call.id).json(body).long_running(call.target.def().long_write)).await
}
