//! A container's legal hold, which two actions set and clear.

use async_trait::async_trait;
use aznative_arm::Method;
use pulumi_rpc::Value;
use serde_json::json;

use crate::call::{Call, Write};
use crate::error::{Error, Result, unless_gone};
use crate::services::Behaviour;
use crate::services::wire::{self, GROUP, TOP_LEVEL};

const APPENDS: &str = "allowProtectedAppendWritesAll";

pub struct LegalHold;

#[async_trait]
impl Behaviour for LegalHold {
    async fn read(&self, call: &Call<'_>) -> Result<Option<Value>> {
        let container = call.get(container_id(call)).await?.unwrap_or_default();
        let hold = container.at("properties.legalHold").unwrap_or(&Value::Null);
        let tags: Vec<&str> = wire::items(hold, "tags").iter().map(|held| wire::text(held, "tag")).collect();
        let body = json!({
            "tags": tags,
            APPENDS: wire::is_true(hold, &format!("protectedAppendWritesHistory.{APPENDS}")),
            "resourceGroupName": wire::segment(&call.id, GROUP),
            "accountName": wire::segment(&call.id, TOP_LEVEL),
            "containerName": wire::name(container_id(call)),
        });
        Ok((!tags.is_empty()).then(|| body.into()))
    }

    /// Sets before it clears, so that the container is never without a hold.
    async fn write(&self, call: &Call<'_>, write: &Write) -> Result<Value> {
        let answer = act(call, "setLegalHold", write.body.reveal()).await?;
        // Straight after an import, what was found stands for what was declared.
        let before = write.old.iter().chain(&write.live).find(|body| wire::has(body, "tags"));
        let (mut removed, wanted) = (before.map(tags).unwrap_or_default(), tags(&write.body));
        removed.retain(|tag| !wanted.contains(tag));
        if !removed.is_empty() {
            // With the old inputs still in the state, the next run clears them.
            let cleared = act(call, "clearLegalHold", json!({ "tags": removed })).await;
            cleared.map_err(|error| Error::Refused(error.to_string()))?;
        }
        Ok(answer)
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        unless_gone(act(call, "clearLegalHold", json!({"tags": tags(&call.declared)})).await).map(drop)
    }
}

fn container_id<'c>(call: &'c Call) -> &'c str {
    wire::head(&call.id, TOP_LEVEL + 4)
}

fn tags(body: &Value) -> Vec<String> {
    wire::items(body, "tags").iter().filter_map(Value::as_str).map(str::to_lowercase).collect()
}

async fn act(call: &Call<'_>, action: &str, body: serde_json::Value) -> Result<Value> {
    call.send(call.request(Method::Post, &format!("{}/{action}", container_id(call))).json(body)).await
}
