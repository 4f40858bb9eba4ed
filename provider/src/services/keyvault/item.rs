//! Secrets and keys. ARM writes them, and only the vault itself deletes, recovers and purges them.

use std::time::Duration;

use async_trait::async_trait;
use aznative_arm::{DataPlane, DataRequest, Method};
use pulumi_rpc::{Map, Value};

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
        if *self == Item::Key && existed { update_key(call, &write.body, answer).await } else { Ok(answer) }
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        let Some(vault) = call.get(wire::parent(&call.id)).await? else { return Ok(()) };
        let deleted = unless_gone(send(call, self.request(call, &vault, Method::Delete, "", "")).await);
        let deleted = deleted.map_err(|error| self.explain(error, "delete"))?;
        if !call.session.settings.purge_on_delete || deleted.as_ref().is_some_and(|it| !wire::has(it, "recoveryId")) {
            return Ok(());
        }
        if wire::is_true(&vault, "properties.enablePurgeProtection") {
            call.warn(purge_is_barred(&call.id)).await;
            return Ok(());
        }
        let is_under_way = |error: &Error| is_conflict(error) || (deleted.is_some() && error.is_gone());
        let purged =
            patiently(|| send(call, self.request(call, &vault, Method::Delete, "deleted", "")), is_under_way).await;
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

    /// For `<state>secrets/<name><action>`, or the same of keys.
    fn request(self, call: &Call, vault: &Value, method: Method, state: &str, action: &str) -> DataRequest {
        let path = format!("{state}{}s/{}{action}", self.word(), wire::name(&call.id));
        DataRequest::new(DataPlane::Vault, method, wire::text(vault, "properties.vaultUri"), &path)
            .query("api-version", DATA_VERSION)
            .redacting(call.secret_texts())
    }

    async fn recover_and_write(self, call: &Call<'_>, write: &Write, conflict: &Error) -> Result<Value> {
        let vault_id = wire::parent(&call.id);
        if !call.session.settings.recover_soft_deleted {
            let (kind, vault, name) = (self.word(), wire::name(vault_id), wire::name(&call.id));
            let purge = format!("az keyvault {kind} purge --vault-name {vault} --name {name}");
            return Err(name_is_soft_deleted(conflict, kind, &call.id, &purge));
        }
        let vault = call.get(vault_id).await?.unwrap_or_default();
        let recovered =
            patiently(|| send(call, self.request(call, &vault, Method::Post, "deleted", "/recover")), is_conflict)
                .await;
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

async fn send(call: &Call<'_>, request: DataRequest) -> Result<Value> {
    let response = call.session.client.send_data(&request, &call.context).await?;
    Ok(serde_json::from_slice::<serde_json::Value>(&response.body).unwrap_or_default().into())
}

/// ARM answers a write of an existing key with that key, unchanged.
async fn update_key(call: &Call<'_>, wanted: &Value, mut live: Value) -> Result<Value> {
    let place = call.target.body_place();
    let tags = |body: &Value| Value::Object(wire::without_nulls(body, "tags")).reveal();
    let mut patch = Map::new();
    if tags(wanted) != tags(&live) {
        patch.insert("tags".to_owned(), Value::Object(wire::without_nulls(wanted, "tags")));
    }
    for (in_arm, in_vault) in [("keyOps", "key_ops"), ("attributes", "attributes")] {
        let (place, path) = (place.key("properties").key(in_arm), format!("properties.{in_arm}"));
        let changed = wanted.at(&path).filter(|value| !is_within(&place, value, live.at(&path)));
        patch.extend(changed.map(|value| (in_vault.to_owned(), value.clone())));
    }
    if !patch.is_empty() {
        let vault = call.get(wire::parent(&call.id)).await?.unwrap_or_default();
        let request = Item::Key.request(call, &vault, Method::Patch, "", "/");
        let updated = send(call, request.bytes(Value::Object(patch).reveal().to_string().into())).await;
        updated.map_err(|error| Item::Key.explain(error, "update"))?;
        live = call.read_from_arm().await.ok().flatten().unwrap_or(live);
    }
    if !is_within(&place, &call.declared, Some(&live)) {
        call.warn(format!(
            "{} is not as the program declares it: only the tags, operations and attributes of an existing key \
             change. For the rest, give the key another name.",
            call.id
        ))
        .await;
    }
    Ok(live)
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
