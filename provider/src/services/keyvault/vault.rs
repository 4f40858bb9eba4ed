//! Vaults, whose names stay taken after a delete.

use async_trait::async_trait;
use aznative_arm::{Method, Request};
use pulumi_rpc::Value;

use super::{is_conflict, name_is_soft_deleted, purge_failed, purge_is_barred};
use crate::call::{Call, Write};
use crate::error::{Error, Result, unless_gone};
use crate::plan::region;
use crate::services::Behaviour;
use crate::services::wire::{self, SUBSCRIPTION};

/// The oldest versions of a vault know nothing of deleted ones.
const DELETED_VAULTS_VERSION: &str = "2023-07-01";
const POLICIES: &str = "properties.accessPolicies";
const CREATE_MODE: &str = "properties.createMode";

pub struct Vault;

#[async_trait]
impl Behaviour for Vault {
    async fn write(&self, call: &Call<'_>, write: &Write) -> Result<Value> {
        let with = |body: Value| Write { body, old: write.old.clone(), live: write.live.clone() };
        let mut body = write.body.clone();
        // Azure demands the list, even where every policy is a resource of its own.
        if !wire::has(&body, POLICIES) && !wire::is_true(&body, "properties.enableRbacAuthorization") {
            wire::set(&mut body, POLICIES, Value::Array(Vec::new()));
        }
        let conflict = match call.write_to_arm(&with(body.clone())).await {
            Err(error) if write.live.is_none() && is_conflict(&error) => error,
            outcome => return outcome,
        };
        // Reading deleted vaults takes a right on the whole subscription, which the caller may lack.
        let deleted = find_deleted(call).await.ok().flatten();
        if deleted.is_none() && !conflict.to_string().contains("deleted state") {
            return Err(conflict);
        }
        let purge = format!("az keyvault purge --name {}", wire::name(&call.id));
        if let Some(other) = deleted.as_ref().map(former_id).filter(|id| !id.eq_ignore_ascii_case(&call.id)) {
            return Err(Error::Refused(format!(
                "{conflict}\nThe soft-deleted vault {other} holds this name, and can be recovered only in its own \
                 resource group. Give this vault another name, or destroy that one for good: {purge}"
            )));
        }
        if !call.session.settings.recover_soft_deleted {
            return Err(name_is_soft_deleted(&conflict, "vault", &call.id, &purge));
        }
        let mut recovery = body.clone();
        wire::set(&mut recovery, CREATE_MODE, "recover");
        call.write_to_arm(&with(recovery)).await?;
        // A recovery ignores the rest of its body.
        call.write_to_arm(&with(body)).await.map_err(Error::unfinished)
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        call.delete_from_arm().await?;
        if !call.session.settings.purge_on_delete {
            return Ok(());
        }
        purge(call).await.map_err(|error| purge_failed(&error, &call.id))
    }
}

fn deleted_request(call: &Call, method: Method, action: &str) -> Request {
    let stored = call.outputs.get("location").and_then(Value::as_str);
    let path = format!(
        "{}/providers/Microsoft.KeyVault/locations/{}/deletedVaults/{}{action}",
        wire::head(&call.id, SUBSCRIPTION),
        region(stored.unwrap_or(wire::text(&call.declared, "location"))),
        wire::name(&call.id),
    );
    Request::new(method, &path, DELETED_VAULTS_VERSION)
}

async fn find_deleted(call: &Call<'_>) -> Result<Option<Value>> {
    let response = call.session.client.send(&deleted_request(call, Method::Get, ""), &call.context).await;
    Ok(unless_gone(response)?.map(|response| response.body.into()))
}

fn former_id(deleted: &Value) -> &str {
    wire::text(deleted, "properties.vaultId")
}

async fn purge(call: &Call<'_>) -> Result<()> {
    match find_deleted(call).await?.filter(|deleted| former_id(deleted).eq_ignore_ascii_case(&call.id)) {
        Some(deleted) if wire::is_true(&deleted, "properties.purgeProtectionEnabled") => {
            call.warn(purge_is_barred(&call.id)).await;
        }
        Some(_) => {
            drop(unless_gone(call.send(deleted_request(call, Method::Post, "/purge").long_running(true)).await)?)
        }
        None => {}
    }
    Ok(())
}
