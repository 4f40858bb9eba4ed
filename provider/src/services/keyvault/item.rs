//! Secrets and keys. ARM writes them, and only the vault itself deletes, recovers and purges them.

use std::time::Duration;

use async_trait::async_trait;
use aznative_arm::{DataPlane, DataRequest, Method};
use pulumi_rpc::Value;

use super::{is_conflict, name_is_soft_deleted, purge_failed, purge_is_barred};
use crate::call::{Call, Write};
use crate::error::{Error, Result, unless_gone};
use crate::plan::diff::is_within;
use crate::services::{Behaviour, wire};

const DATA_VERSION: &str = "7.4";
/// A vault takes some seconds to move an item to or from its deleted ones.
const PATIENCE: usize = 120;
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Secret,
    Key,
}

#[async_trait]
impl Behaviour for Item {
    async fn write(&self, call: &Call<'_>, write: &Write) -> Result<Value> {
        let (answer, existed) = match call.write_to_arm(write).await {
            Err(error) if write.live.is_none() && is_soft_deleted(&error) => {
                (self.recover_and_write(call, write, &error).await?, true)
            }
            outcome => (outcome?, write.live.is_some()),
        };
        if *self == Item::Key && existed && !is_within(&call.target.body_place(), &call.declared, Some(&answer)) {
            call.warn(format!(
                "ARM only creates keys, so {} is not as the program declares it. Give the key another name, or change \
                 it with `az keyvault key set-attributes`.",
                call.id
            ))
            .await;
        }
        Ok(answer)
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        let Some(vault) = call.get(wire::parent(&call.id)).await? else { return Ok(()) };
        let deleted = unless_gone(self.send(call, &vault, Method::Delete, "", "").await);
        let deleted = deleted.map_err(|error| self.explain(error, "delete"))?;
        if !call.session.settings.purge_on_delete || deleted.as_ref().is_some_and(|it| !wire::has(it, "recoveryId")) {
            return Ok(());
        }
        if wire::is_true(&vault, "properties.enablePurgeProtection") {
            call.warn(purge_is_barred(&call.id)).await;
            return Ok(());
        }
        let is_under_way = |error: &Error| is_conflict(error) || (deleted.is_some() && error.is_gone());
        let purged = patiently(|| self.send(call, &vault, Method::Delete, "deleted", ""), is_under_way).await;
        unless_gone(purged).map(drop).map_err(|error| purge_failed(&self.explain(error, "purge"), &call.id))
    }
}

impl Item {
    fn word(self) -> &'static str {
        match self {
            Item::Secret => "secret",
            Item::Key => "key",
        }
    }

    /// Asks for `<state>secrets/<name><action>`, or the same of keys.
    async fn send(self, call: &Call<'_>, vault: &Value, method: Method, state: &str, action: &str) -> Result<Value> {
        let path = format!("{state}{}s/{}{action}", self.word(), wire::name(&call.id));
        let request = DataRequest::new(DataPlane::Vault, method, wire::text(vault, "properties.vaultUri"), &path);
        let response =
            call.session.client.send_data(&request.query("api-version", DATA_VERSION), &call.context).await?;
        Ok(serde_json::from_slice::<serde_json::Value>(&response.body).unwrap_or_default().into())
    }

    async fn recover_and_write(self, call: &Call<'_>, write: &Write, conflict: &Error) -> Result<Value> {
        let vault_id = wire::parent(&call.id);
        if !call.session.settings.recover_soft_deleted {
            let (kind, vault, name) = (self.word(), wire::name(vault_id), wire::name(&call.id));
            let purge = format!("az keyvault {kind} purge --vault-name {vault} --name {name}");
            return Err(name_is_soft_deleted(conflict, kind, &call.id, &purge));
        }
        let vault = call.get(vault_id).await?.unwrap_or_default();
        let recovered = patiently(|| self.send(call, &vault, Method::Post, "deleted", "/recover"), is_conflict).await;
        recovered.map_err(|error| self.explain(error, "recover"))?;
        patiently(|| call.write_to_arm(write), is_conflict).await.map_err(Error::unfinished)
    }

    fn explain(self, error: Error, permission: &str) -> Error {
        if error.arm().and_then(aznative_arm::Error::status) != Some(403) {
            return error;
        }
        Error::Refused(format!(
            "{error}\nOnly the vault itself can {permission} a {kind}. The provider's login needs the {kind} permission \
             `{permission}`, from an access policy or a role, and a way through the vault's firewall.",
            kind = self.word(),
        ))
    }
}

/// ARM passes the vault's message on under several codes and statuses.
fn is_soft_deleted(error: &Error) -> bool {
    let text = error.to_string().to_lowercase();
    ["deleted but recoverable", "objectisdeletedbutrecoverable", "being deleted"].iter().any(|it| text.contains(it))
}

async fn patiently<F: Future<Output = Result<Value>>>(
    attempt: impl Fn() -> F,
    is_under_way: impl Fn(&Error) -> bool,
) -> Result<Value> {
    for _ in 0..PATIENCE {
        match attempt().await {
            Err(error) if is_under_way(&error) => tokio::time::sleep(PAUSE).await,
            outcome => return outcome,
        }
    }
    attempt().await
}
