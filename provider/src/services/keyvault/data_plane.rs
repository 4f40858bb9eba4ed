//! Requests to a vault itself, which alone shows a secret's value and deletes, recovers and purges what it holds.

use std::time::Duration;

use aznative_arm::{Context, DataPlane, DataRequest, Method, Request};
use aznative_catalog::ArmId;
use pulumi_rpc::{Map, Value};

use super::vault_id;
use crate::error::{Error, Result, unless_gone};
use crate::guard::NameAfterDelete;
use crate::refusal::Command;
use crate::resource::ArmResource;
use crate::services::wire;
use crate::session::Session;
use crate::settings::Settings;
use crate::soft_delete::{name_is_held, purge_failed, purge_is_barred};
use crate::values::Body;

const DATA_VERSION: &str = "7.4";
const VAULTS_VERSION: &str = "2023-07-01";
/// A vault takes some seconds to move an item to or from its deleted ones.
const PATIENCE: usize = 120;
const PAUSE: Duration = Duration::from_secs(1);

/// One secret, key or certificate, as its vault serves it.
pub struct InVault<'a> {
    resource: &'a ArmResource<'a>,
    /// `secret`, `key` or `certificate`.
    kind: &'static str,
    vault: Body,
}

pub fn name_after_delete(settings: &Settings) -> NameAfterDelete {
    if settings.purge_on_delete { NameAfterDelete::Free } else { NameAfterDelete::TakenUntilPurged }
}

/// ARM passes the vault's message on under several codes and statuses.
pub fn is_soft_deleted(error: &Error) -> bool {
    let text = error.to_string().to_lowercase();
    ["deleted but recoverable", "objectisdeletedbutrecoverable", "being deleted"].iter().any(|it| text.contains(it))
}

fn is_conflict(error: &Error) -> bool {
    error.status() == Some(409)
}

fn request(session: &Session, vault: &Value, method: Method, path: &str) -> DataRequest {
    DataRequest::new(DataPlane::Vault, method, wire::text(vault, "properties.vaultUri"), path)
        .query("api-version", DATA_VERSION)
        .knowing(session.while_a_role_spreads("ForbiddenByRbac"))
}

/// `permission` is what the request takes on that `kind` of item.
async fn send(
    session: &Session,
    request: DataRequest,
    context: &Context,
    kind: &str,
    permission: &str,
) -> Result<Body> {
    let response = session.client.send_data(&request, context).await.map_err(|error| match error.status() {
        Some(403) => error.note(&format!("Only the vault itself can {permission} a {kind}.")).hint(format!(
            "The provider's login needs the {kind} permission `{permission}`, from an access policy or a role, and a \
             way through the vault's firewall."
        )),
        _ => error,
    })?;
    if response.body.is_empty() {
        return Ok(Body::default());
    }
    let unreadable =
        |error| Error::unexpected(format!("The vault's answer about a {kind} is not JSON: {error}")).unfinished();
    Ok(serde_json::from_slice::<serde_json::Value>(&response.body).map_err(unreadable)?.into())
}

/// `keyvault:getSecretValue`
pub async fn secret_value(session: &Session, arguments: &Map, context: &Context) -> Result<Value> {
    let text = |key: &str| arguments.get(key).and_then(Value::as_str).unwrap_or_default();
    if let Some(key) =
        ["resourceGroupName", "vaultName", "secretName", "version"].iter().find(|it| text(it).contains('/'))
    {
        return Err(Error::refused(format!("`{key}` holds a slash."), "Give the name alone, and not an id or a URL."));
    }
    let group = format!(
        "/subscriptions/{}/resourceGroups/{}",
        session.client.subscription_id().await?,
        text("resourceGroupName")
    );
    let id = format!("{group}/providers/Microsoft.KeyVault/vaults/{}", text("vaultName"));
    let vault = session.client.send(&Request::new(Method::Get, &id, VAULTS_VERSION), context).await?.body.into();
    let path = format!("secrets/{}/{}", text("secretName"), text("version"));
    let found = send(session, request(session, &vault, Method::Get, &path), context, "secret", "get").await?;
    let mut result = Body::default();
    result.set("value", Value::from(wire::text(&found, "value")).secret());
    result.set("version", ArmId::new(wire::text(&found, "id")).name());
    result.set("contentType", found.get("contentType").cloned().unwrap_or_default());
    Ok(result.0)
}

impl<'a> InVault<'a> {
    /// None if the vault is gone.
    pub async fn find(resource: &'a ArmResource<'a>, kind: &'static str) -> Result<Option<InVault<'a>>> {
        Ok(resource.get(&vault_id(resource)).await?.map(|vault| InVault { resource, kind, vault }))
    }

    pub async fn open(resource: &'a ArmResource<'a>, kind: &'static str) -> Result<InVault<'a>> {
        let found = InVault::find(resource, kind).await?;
        found.ok_or_else(|| {
            Error::refused(
                format!("The vault {} does not exist.", vault_id(resource)),
                "Correct `vaultName` or `resourceGroupName`, or make the vault first.",
            )
        })
    }

    /// To `secrets/<name><action>`, or the same of keys or certificates.
    pub async fn send(&self, method: Method, action: &str, body: Option<&Body>, permission: &str) -> Result<Body> {
        self.send_to("", method, action, body, permission).await
    }

    async fn send_to(
        &self,
        state: &str,
        method: Method,
        action: &str,
        body: Option<&Body>,
        permission: &str,
    ) -> Result<Body> {
        let ArmResource { session, id, context, secret_texts, .. } = self.resource;
        let path = format!("{state}{}s/{}{action}", self.kind, id.name());
        let request = request(session, &self.vault, method, &path).redacting(secret_texts.clone());
        let request = body.into_iter().fold(request, |request, body| request.bytes(body.reveal().to_string().into()));
        send(session, request, context, self.kind, permission).await
    }

    /// Deletes it, and purges it if the settings say so.
    pub async fn delete(resource: &'a ArmResource<'a>, kind: &'static str) -> Result<()> {
        let Some(item) = InVault::find(resource, kind).await? else { return Ok(()) };
        let deleted = unless_gone(item.send(Method::Delete, "", None, "delete").await)?;
        if !resource.session.settings.purge_on_delete || deleted.as_ref().is_some_and(|it| !wire::has(it, "recoveryId"))
        {
            return Ok(());
        }
        if wire::is_true(&item.vault, "properties.enablePurgeProtection") {
            resource.warn(purge_is_barred(&resource.id)).await;
            return Ok(());
        }
        let is_under_way = |error: &Error| is_conflict(error) || (deleted.is_some() && error.is_gone());
        let purged = item.patiently(|| item.send_to("deleted", Method::Delete, "", None, "purge"), is_under_way).await;
        unless_gone(purged).map(drop).map_err(|error| purge_failed(&error, &resource.id))
    }

    /// After a `conflict` with a deleted one of this name: recovers that if the settings say so, and writes again.
    pub async fn recover_and<F: Future<Output = Result<Body>>>(
        &self,
        conflict: &Error,
        write: impl Fn() -> F,
    ) -> Result<Body> {
        let (id, vault) = (&self.resource.id, vault_id(self.resource));
        if !self.resource.session.settings.recover_soft_deleted {
            let purge = ["az", "keyvault", self.kind, "purge", "--vault-name", vault.name(), "--name", id.name()];
            return Err(name_is_held(conflict, self.kind, id, Some(&Command::of(&purge))));
        }
        self.patiently(|| self.send_to("deleted", Method::Post, "/recover", None, "recover"), is_conflict).await?;
        self.patiently(write, is_conflict).await.map_err(Error::unfinished)
    }

    async fn patiently<F: Future<Output = Result<Body>>>(
        &self,
        attempt: impl Fn() -> F,
        is_under_way: impl Fn(&Error) -> bool,
    ) -> Result<Body> {
        for _ in 0..PATIENCE {
            match attempt().await {
                Err(error) if is_under_way(&error) => self.resource.context.pause(PAUSE).await?,
                outcome => return outcome,
            }
        }
        attempt().await
    }
}
