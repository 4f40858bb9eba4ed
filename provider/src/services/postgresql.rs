//! Microsoft.DBforPostgreSQL

use async_trait::async_trait;
use serde_json::json;

use super::{Behaviour, wire};
use crate::error::{Error, Result, unless_gone};
use crate::resource::{ArmResource, Write};
use crate::values::Body;

/// A parameter of a flexible server. It has no DELETE, and Azure refuses a write without a value.
pub struct Configuration;

#[async_trait]
impl Behaviour for Configuration {
    async fn write(&self, resource: &ArmResource<'_>, write: &Write) -> Result<Body> {
        let mut body = write.body.clone();
        if !wire::has(&body, "properties.value") {
            body = write.live.body().and_then(default_of).unwrap_or(body);
        } else if !wire::has(&resource.declared, "properties.source") {
            body.set("properties.source", "user-override");
        }
        resource.write(&write.with_body(body)).await
    }

    async fn delete(&self, resource: &ArmResource<'_>) -> Result<()> {
        let Some(live) = resource.read().await?.into_body() else { return Ok(()) };
        let body = default_of(&live).ok_or_else(|| {
            Error::refused(
                format!("Azure names no default for {}.", resource.id),
                "To leave it as it is, set the resource option retainOnDelete.",
            )
        })?;
        unless_gone(resource.write(&Write::restoring(body)).await).map(drop)
    }
}

fn default_of(live: &Body) -> Option<Body> {
    let value = live.at("properties.defaultValue")?.to_text()?;
    Some(json!({"properties": {"value": value, "source": "system-default"}}).into())
}
