use std::collections::HashMap;

use url::Url;

use crate::Error;
use crate::cloud::{Cloud, parse_origin};

/// A setting's key and the environment variables that stand in for it, in order.
#[derive(Clone, Copy, Debug)]
pub struct SettingName {
    pub key: &'static str,
    pub env: &'static [&'static str],
    pub secret: bool,
}

const fn plain(key: &'static str, env: &'static [&'static str]) -> SettingName {
    SettingName { key, env, secret: false }
}

const fn secret(key: &'static str, env: &'static [&'static str]) -> SettingName {
    SettingName { key, env, secret: true }
}

/// Every setting that [`Settings::resolve`] reads.
pub const SETTINGS: &[SettingName] = &[
    secret("accessToken", &["ARM_ACCESS_TOKEN"]),
    plain("auxiliaryTenantIds", &["ARM_AUXILIARY_TENANT_IDS"]),
    secret("clientCertificatePassword", &["ARM_CLIENT_CERTIFICATE_PASSWORD"]),
    plain("clientCertificatePath", &["ARM_CLIENT_CERTIFICATE_PATH"]),
    plain("clientId", &["ARM_CLIENT_ID"]),
    secret("clientSecret", &["ARM_CLIENT_SECRET"]),
    plain("endpoint", &["ARM_RESOURCE_MANAGER_ENDPOINT"]),
    plain("environment", &["ARM_ENVIRONMENT", "AZURE_ENVIRONMENT"]),
    plain("metadataHost", &["ARM_METADATA_HOSTNAME"]),
    plain("msiEndpoint", &["ARM_MSI_ENDPOINT"]),
    plain("oidcAudience", &["ARM_OIDC_AUDIENCE"]),
    secret("oidcRequestToken", &["ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"]),
    plain("oidcRequestUrl", &["ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"]),
    plain(
        "oidcServiceConnectionId",
        &["ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID"],
    ),
    secret("oidcToken", &["ARM_OIDC_TOKEN"]),
    plain("oidcTokenFilePath", &["ARM_OIDC_TOKEN_FILE_PATH"]),
    plain("partnerId", &["ARM_PARTNER_ID"]),
    plain("subscriptionId", &["ARM_SUBSCRIPTION_ID"]),
    plain("tenantId", &["ARM_TENANT_ID"]),
    plain("useDefaultAzureCredential", &["ARM_USE_DEFAULT_AZURE_CREDENTIAL"]),
    plain("useMsi", &["ARM_USE_MSI"]),
    plain("useOidc", &["ARM_USE_OIDC"]),
];

/// Variables that belong to Azure's own tools and hosts, and have no setting.
const AMBIENT: &[SettingName] = &[
    plain("AZURE_AUTHORITY_HOST", &[]),
    secret("AZURE_CLIENT_CERTIFICATE_PASSWORD", &[]),
    plain("AZURE_CLIENT_CERTIFICATE_PATH", &[]),
    plain("AZURE_CLIENT_ID", &[]),
    secret("AZURE_CLIENT_SECRET", &[]),
    plain("AZURE_FEDERATED_TOKEN_FILE", &[]),
    plain("AZURE_SUBSCRIPTION_ID", &[]),
    plain("AZURE_TENANT_ID", &[]),
    plain("IDENTITY_ENDPOINT", &[]),
    secret("IDENTITY_HEADER", &[]),
    plain("PATH", &[]),
];

/// ARM accepts no more tokens than this in `x-ms-authorization-auxiliary`.
const MAX_AUXILIARY_TENANTS: usize = 3;

type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Validated settings. Has no `Debug`, because it holds credentials.
#[derive(Clone)]
pub struct Settings {
    values: HashMap<&'static str, String>,
    pub(crate) auxiliary_tenants: Vec<String>,
    pub(crate) environment: Option<Cloud>,
    pub(crate) endpoint: Option<Url>,
    pub(crate) metadata_host: Option<Url>,
    pub(crate) authority: Option<Url>,
}

impl Settings {
    /// Reads each of [`SETTINGS`] from `config`, else from `env`. An empty value counts as unset.
    pub fn resolve(config: Lookup<'_>, env: Lookup<'_>) -> Result<Self, Error> {
        let filled = |value: Option<String>| value.filter(|text| !text.is_empty());
        let configured = SETTINGS.iter().filter_map(|name| {
            let value = filled(config(name.key)).or_else(|| name.env.iter().find_map(|name| filled(env(name))));
            Some((name.key, value?))
        });
        let ambient = AMBIENT.iter().filter_map(|name| Some((name.key, filled(env(name.key))?)));
        let values: HashMap<_, _> = configured.chain(ambient).collect();

        for key in ["useDefaultAzureCredential", "useMsi", "useOidc"] {
            let is_boolean = |text: &&String| matches!(text.to_lowercase().as_str(), "true" | "false");
            if let Some(text) = values.get(key).filter(|text| !is_boolean(text)) {
                return Err(invalid(key, &format!("must be true or false, not {text:?}")));
            }
        }
        for key in ["subscriptionId", "tenantId", "partnerId"] {
            if let Some(text) = values.get(key).filter(|text| !is_identifier(text)) {
                return Err(invalid(key, &format!("must be an id such as a GUID, not {text:?}")));
            }
        }
        let origin = |key| values.get(key).map(|text| parse_origin(text).map_err(|why| invalid(key, &why))).transpose();
        Ok(Self {
            auxiliary_tenants: values.get("auxiliaryTenantIds").map_or(Ok(Vec::new()), |text| parse_tenants(text))?,
            environment: match values.get("environment") {
                Some(name) if !values.contains_key("metadataHost") => Some(Cloud::named(name).ok_or_else(|| {
                    let why = format!("is {name:?}; use public, usgovernment or china, or set metadataHost");
                    invalid("environment", &why)
                })?),
                _ => None,
            },
            endpoint: origin("endpoint")?,
            metadata_host: origin("metadataHost")?,
            authority: origin("AZURE_AUTHORITY_HOST")?,
            values,
        })
    }

    /// A value by its key in [`SETTINGS`] or `AMBIENT`.
    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        debug_assert!(SETTINGS.iter().chain(AMBIENT).any(|name| name.key == key), "{key} is not declared");
        self.values.get(key).map(String::as_str)
    }

    pub(crate) fn is_on(&self, key: &str) -> bool {
        self.get(key).is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        SETTINGS.iter().chain(AMBIENT).filter(|name| name.secret).filter_map(|name| self.get(name.key))
    }
}

/// A key with its first variable, as messages name it: `tenantId (ARM_TENANT_ID)`.
pub(crate) fn spelled(key: &str) -> String {
    match SETTINGS.iter().find(|name| name.key == key) {
        Some(name) => format!("{key} ({})", name.env[0]),
        None => key.to_owned(),
    }
}

fn invalid(key: &str, why: &str) -> Error {
    Error::new(format!("the setting {} {why}", spelled(key)))
}

/// Safe in a URL, a header and a command line.
pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_'))
}

fn parse_tenants(text: &str) -> Result<Vec<String>, Error> {
    match serde_json::from_str::<Vec<String>>(text) {
        Ok(tenants) if tenants.len() > MAX_AUXILIARY_TENANTS => {
            Err(invalid("auxiliaryTenantIds", &format!("may name at most {MAX_AUXILIARY_TENANTS} tenants")))
        }
        Ok(tenants) if tenants.iter().all(|tenant| is_identifier(tenant)) => Ok(tenants),
        _ => Err(invalid("auxiliaryTenantIds", &format!("must be a JSON array of tenant ids, not {text}"))),
    }
}
