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
            body = write.live.as_ref().and_then(default_of).unwrap_or(body);
        } else if !wire::has(&call.declared, "properties.source") {
            wire::set(&mut body, "properties.source", "user-override");
        }
        call.write_to_arm(&Write { body, old: None, live: write.live.clone() }).await
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        let Some(live) = call.read_from_arm().await? else { return Ok(()) };
        let body = default_of(&live).ok_or_else(|| {
            Error::Refused(format!(
                "Azure names no default for {}. To leave it as it is, set the resource option retainOnDelete.",
                call.id
            ))
        })?;
        unless_gone(call.write_to_arm(&Write { body, old: None, live: Some(live) }).await).map(drop)
    }
}

fn default_of(live: &Value) -> Option<Value> {
    let value = live.at("properties.defaultValue")?.to_text()?;
    Some(json!({"properties": {"value": value, "source": "system-default"}}).into())
}
