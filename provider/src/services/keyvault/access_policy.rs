//! One entry of a vault's access policies.

use async_trait::async_trait;
use aznative_arm::Method;
use aznative_catalog::ArmId;
use pulumi_rpc::Value;
use serde_json::json;

use super::vault_id;
use crate::error::{Error, Result, unless_gone};
use crate::resource::{ArmResource, Found, Write};
use crate::services::Behaviour;
use crate::services::wire;
use crate::values::Body;

pub struct AccessPolicy;

#[async_trait]
impl Behaviour for AccessPolicy {
    fn id_at(&self, path: ArmId, declared: &Body) -> ArmId {
        ArmId::new(format!("{path}/{}", wire::text(declared, "policy.objectId")))
    }

    fn id_in_parent(&self, id: &ArmId, declared: &Body) -> Option<ArmId> {
        let application = wire::text(declared, "policy.applicationId");
        (!application.is_empty()).then(|| ArmId::new(format!("{id}/applicationId/{application}")))
    }

    async fn read(&self, resource: &ArmResource<'_>) -> Result<Found> {
        let vault_id = vault_id(resource);
        let in_id = resource.id.below(&vault_id).split_once('/').map_or("", |(_, object)| object);
        // The ids of early releases of pulumi-azure-native lack the object id.
        let object = [in_id, wire::text(&resource.declared, "policy.objectId")];
        let Some(object) = object.into_iter().find(|id| !id.is_empty()) else {
            return Err(Error::refused(
                format!("{} names no policy.", resource.id),
                format!("Use {}/<objectId>", resource.id),
            ));
        };
        let vault = resource.get(&vault_id).await?.unwrap_or_default();
        let policies = wire::items(&vault, "properties.accessPolicies").iter();
        let mut own = policies.filter(|policy| wire::text(policy, "objectId").eq_ignore_ascii_case(object));
        let application = wire::text(&resource.declared, "policy.applicationId");
        let exact = own.clone().find(|policy| wire::text(policy, "applicationId").eq_ignore_ascii_case(application));
        let found = exact.or(own.next().filter(|_| resource.is_undeclared())).map(|policy| {
            let group = vault_id.group().unwrap_or_default();
            Body::from(
                json!({"policy": policy.reveal(), "resourceGroupName": group.name(), "vaultName": vault_id.name()}),
            )
        });
        Ok(found.into())
    }

    async fn write(&self, resource: &ArmResource<'_>, write: &Write) -> Result<Body> {
        change(resource, if write.live.exists() { "replace" } else { "add" }, &write.body).await?;
        Ok(write.body.clone())
    }

    /// `remove` takes away only the permissions that it names, so it names all that there are now.
    async fn delete(&self, resource: &ArmResource<'_>) -> Result<()> {
        let Some(live) = self.read(resource).await?.into_body() else { return Ok(()) };
        unless_gone(change(resource, "remove", &live).await).map(drop)
    }
}

async fn change(resource: &ArmResource<'_>, operation: &str, body: &Body) -> Result<Body> {
    let path = format!("{}/accessPolicies/{operation}", vault_id(resource));
    let policy = body.get("policy").map(Value::reveal);
    resource.send(resource.request(Method::Put, &path).json(json!({"properties": {"accessPolicies": [policy]}}))).await
}
