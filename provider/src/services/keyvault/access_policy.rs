//! One entry of a vault's access policies.

use async_trait::async_trait;
use aznative_arm::Method;
use pulumi_rpc::Value;
use serde_json::json;

use crate::call::{Call, Write};
use crate::error::{Error, Result, unless_gone};
use crate::services::Behaviour;
use crate::services::wire::{self, GROUP, TOP_LEVEL};

pub struct AccessPolicy;

#[async_trait]
impl Behaviour for AccessPolicy {
    fn id_at(&self, path: String, declared: &Value) -> String {
        format!("{path}/{}", wire::text(declared, "policy.objectId"))
    }

    fn path_of<'i>(&self, id: &'i str) -> &'i str {
        wire::head(id, TOP_LEVEL + 1)
    }

    async fn read(&self, call: &Call<'_>) -> Result<Option<Value>> {
        // The ids of early releases of pulumi-azure-native lack the object id.
        let object = [wire::text(&call.declared, "policy.objectId"), wire::segment(&call.id, TOP_LEVEL + 2)];
        let Some(object) = object.into_iter().find(|id| !id.is_empty()) else {
            return Err(Error::Refused(format!("{0} names no policy. Use {0}/<objectId>", call.id)));
        };
        let vault = call.get(wire::head(&call.id, TOP_LEVEL)).await?.unwrap_or_default();
        let policies = wire::items(&vault, "properties.accessPolicies").iter();
        let mut own = policies.filter(|policy| wire::text(policy, "objectId").eq_ignore_ascii_case(object));
        let application = wire::text(&call.declared, "policy.applicationId");
        let exact = own.clone().find(|policy| wire::text(policy, "applicationId").eq_ignore_ascii_case(application));
        Ok(exact.or(own.next().filter(|_| wire::is_undeclared(call))).map(|policy| {
            let (group, vault) = (wire::segment(&call.id, GROUP), wire::segment(&call.id, TOP_LEVEL));
            json!({"policy": policy.reveal(), "resourceGroupName": group, "vaultName": vault}).into()
        }))
    }

    async fn write(&self, call: &Call<'_>, write: &Write) -> Result<Value> {
        change(call, if write.live.is_some() { "replace" } else { "add" }, &write.body).await?;
        Ok(write.body.clone())
    }

    /// `remove` takes away only the permissions that it names, so it names all that there are now.
    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        let Some(live) = self.read(call).await? else { return Ok(()) };
        unless_gone(change(call, "remove", &live).await).map(drop)
    }
}

async fn change(call: &Call<'_>, operation: &str, body: &Value) -> Result<Value> {
    let path = format!("{}/accessPolicies/{operation}", wire::head(&call.id, TOP_LEVEL));
    let policy = body.get("policy").map(Value::reveal);
    call.send(call.request(Method::Put, &path).json(json!({"properties": {"accessPolicies": [policy]}}))).await
}
