use std::collections::HashMap;

pub(crate) use aznative_settings::spelled;
use aznative_settings::{Kind, SETTINGS};
use url::Url;

use crate::Error;
use crate::cloud::{Cloud, parse_origin};

/// Variables that belong to Azure's own tools and hosts, and have no setting.
const AMBIENT: &[&str] = &[
    "AZURE_AUTHORITY_HOST",
    "AZURE_CLIENT_CERTIFICATE_PATH",
    "AZURE_CLIENT_ID",
    "AZURE_FEDERATED_TOKEN_FILE",
    "AZURE_SUBSCRIPTION_ID",
    "AZURE_TENANT_ID",
    "IDENTITY_ENDPOINT",
    "PATH",
];
const AMBIENT_CREDENTIALS: &[&str] = &["AZURE_CLIENT_CERTIFICATE_PASSWORD", "AZURE_CLIENT_SECRET", "IDENTITY_HEADER"];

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
        let configured = SETTINGS.iter().filter_map(|it| Some((it.key, it.value(config(it.key), env)?)));
        let ambient = AMBIENT.iter().chain(AMBIENT_CREDENTIALS);
        let ambient = ambient.filter_map(|name| Some((*name, env(name).filter(|text| !text.is_empty())?)));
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
                    invalid("environment", &format!("is {name:?}"))
                        .hint("Use public, usgovernment or china, or set metadataHost")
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
        debug_assert!(
            aznative_settings::named(key).is_some() || [AMBIENT, AMBIENT_CREDENTIALS].concat().contains(&key),
            "{key}"
        );
        self.values.get(key).map(String::as_str)
    }

    pub(crate) fn is_on(&self, key: &str) -> bool {
        self.get(key).is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        let keys = SETTINGS.iter().filter(|it| it.kind == Kind::Credential).map(|it| it.key);
        keys.chain(AMBIENT_CREDENTIALS.iter().copied()).filter_map(|key| self.get(key))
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
