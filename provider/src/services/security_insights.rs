//! Microsoft.SecurityInsights

use async_trait::async_trait;
use aznative_arm::Method;
use serde_json::json;

use super::Behaviour;
use crate::call::Call;
use crate::error::{Error, Result, unless_gone};

/// Newer versions delete it by an action, which needs the repository's credentials to remove its webhook.
pub struct SourceControl;

#[async_trait]
impl Behaviour for SourceControl {
    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        if call.target.def().deletable && !call.target.is_beyond_catalog() {
            return call.delete_from_arm().await;
        }
        let Some(access) = call.declared.at("properties.repositoryAccess") else {
            return Err(Error::Refused(format!(
                "Azure needs `repositoryAccess` to delete {}. Declare it and run `pulumi up` first.",
                call.id
            )));
        };
        let body = json!({"properties": {"repositoryAccess": access.reveal()}});
        unless_gone(call.send(call.request(Method::Post, &format!("{}/delete", call.id)).json(body)).await).map(drop)
    }
}
