//! Microsoft.SecurityInsights

use async_trait::async_trait;
use aznative_arm::Method;
use serde_json::json;

use super::Behaviour;
use crate::error::{Error, Result, unless_gone};
use crate::resource::ArmResource;

/// Newer versions delete it by an action, which needs the repository's credentials to remove its webhook.
pub struct SourceControl;

#[async_trait]
impl Behaviour for SourceControl {
    async fn delete(&self, resource: &ArmResource<'_>) -> Result<()> {
        if resource.target.def().deletable && !resource.target.is_beyond_catalog() {
            return resource.delete().await;
        }
        let Some(access) = resource.declared.at("properties.repositoryAccess") else {
            return Err(Error::refused(
                format!("Azure needs `repositoryAccess` to delete {}.", resource.id),
                "Declare it and run `pulumi up` first.",
            ));
        };
        let body = json!({"properties": {"repositoryAccess": access.reveal()}});
        unless_gone(resource.send(resource.request(Method::Post, &format!("{}/delete", resource.id)).json(body)).await)
            .map(drop)
    }
}
