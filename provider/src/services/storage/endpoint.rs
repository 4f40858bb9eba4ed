//! An account's blob endpoint, and the way to be let in.

use std::collections::BTreeMap;

use aznative_arm::{DataPlane, DataRequest, DataResponse, Method};
use parking_lot::Mutex;
use pulumi_rpc::Value;

use super::account_id;
use crate::error::{Error, Result, unless_gone};
use crate::resource::ArmResource;
use crate::services::wire;

/// By account id in lower case. Storage throttles ARM calls hard, and a site has thousands of blobs.
static KNOWN: Mutex<BTreeMap<String, Access>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
struct Access {
    url: String,
    /// None to send a token.
    key: Option<String>,
}

pub struct Endpoint<'c> {
    resource: &'c ArmResource<'c>,
    access: Access,
}

impl<'c> Endpoint<'c> {
    /// Fails as gone if the account does not exist.
    pub async fn of(resource: &'c ArmResource<'c>) -> Result<Endpoint<'c>> {
        let id = account_id(resource).to_lowercase();
        let _turn = resource.session.client.lock(&format!("endpoint of {id}"), &resource.context).await?;
        let remembered = KNOWN.lock().get(&id).cloned();
        let access = match remembered {
            Some(access) => access,
            None => ask_arm(resource).await?,
        };
        KNOWN.lock().insert(id, access.clone());
        Ok(Endpoint { resource, access })
    }

    pub fn url(&self) -> &str {
        &self.access.url
    }

    pub fn request(&self, method: Method, path: &str) -> DataRequest {
        DataRequest::new(DataPlane::Blob, method, &self.access.url, path).redacting(self.resource.secret_texts.clone())
    }

    /// The key may have been rotated or disabled since it was listed.
    pub async fn send(&mut self, request: DataRequest) -> Result<DataResponse> {
        let refusal = match self.send_once(request.clone()).await {
            Err(error) if error.status() == Some(403) => error,
            outcome => return Ok(outcome?),
        };
        let key = match refusal.code() {
            Some("KeyBasedAuthenticationNotPermitted") => None,
            _ => ask_arm(self.resource).await?.key,
        };
        if key == self.access.key {
            return Err(self.explain(refusal));
        }
        self.access.key = key;
        KNOWN.lock().insert(account_id(self.resource).to_lowercase(), self.access.clone());
        self.send_once(request).await.map_err(|error| self.explain(error))
    }

    async fn send_once(&self, request: DataRequest) -> std::result::Result<DataResponse, aznative_arm::Error> {
        let request = match &self.access.key {
            Some(key) => request.shared_key(account_id(self.resource).name().to_lowercase(), key),
            None => request.knowing(self.resource.session.while_a_role_spreads("AuthorizationPermissionMismatch")),
        };
        self.resource.session.client.send_data(&request, &self.resource.context).await
    }

    fn explain(&self, error: aznative_arm::Error) -> Error {
        if error.status() != Some(403) || self.access.key.is_some() {
            return error.into();
        }
        let hint = "The provider's own login needs a data role on the account, such as Storage Blob Data Owner.";
        error.note("The account's keys are disabled or cannot be listed.").hint(hint).into()
    }
}

async fn ask_arm(resource: &ArmResource<'_>) -> Result<Access> {
    let id = account_id(resource);
    let account =
        Value::from(resource.session.client.send(&resource.request(Method::Get, &id), &resource.context).await?.body);
    let url = wire::text(&account, "properties.primaryEndpoints.blob").to_owned();
    if url.is_empty() {
        return Err(Error::refused(format!("{id} has no blob endpoint."), "Use an account of the kind StorageV2."));
    }
    if account.at("properties.allowSharedKeyAccess") == Some(&Value::Bool(false)) {
        return Ok(Access { url, key: None });
    }
    let request = resource.request(Method::Post, &format!("{id}/listKeys"));
    let keys = match resource.session.client.send(&request, &resource.context).await {
        // A role without the right to list keys, or a read-only lock.
        Err(error) if matches!(error.status(), Some(403 | 409)) => None,
        outcome => unless_gone(outcome)?.map(|response| Value::from(response.body)),
    };
    let first = |keys: &Value| {
        let listed = wire::items(keys, "keys").first().and_then(|key| key.get("value"));
        listed.or(keys.get("key1")).and_then(Value::to_text)
    };
    Ok(Access { url, key: keys.as_ref().and_then(first) })
}
