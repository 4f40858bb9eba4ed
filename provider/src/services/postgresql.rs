//! Microsoft.DBforPostgreSQL

use async_trait::async_trait;
use pulumi_rpc::Value;
use serde_json::json;

use super::{Behaviour, wire};
use crate::call::{Call, Write};
use crate::error::{Error, Result, unless_gone};

/// A parameter of a flexible server. It has no DELETE, and Azure refuses a write without a value.
pub struct Configuration;

#[async_trait]
impl Behaviour for Configuration {
    async fn write(&self, call: &Call<'_>, write: &Write) -> Result<Value> {
        let mut body = write.body.clone();
        if !wire::has(&body, "properties.value") {
            body = default_of(call, write.live.as_ref().unwrap_or(&Value::Null))?;
        } else if !wire::has(&call.declared, "properties.source") {
            wire::set(&mut body, "properties.source", "user-override");
        }
        call.write_to_arm(&Write { body, old: None, live: write.live.clone() }).await
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        let Some(live) = call.read_from_arm().await? else { return Ok(()) };
        let write = Write { body: default_of(call, &live)?, old: None, live: Some(live) };
        unless_gone(call.write_to_arm(&write).await).map(drop)
    }
}

fn default_of(call: &Call, live: &Value) -> Result<Value> {
    let value = live.at("properties.defaultValue").and_then(Value::to_text).ok_or_else(|| {
        Error::Refused(format!(
            "Azure names no default for {}. Declare its `value`, or leave it as it is with the resource option \
             retainOnDelete.",
            call.id
        ))
    })?;
    Ok(json!({"properties": {"value": value, "source": "system-default"}}).into())
}
