//! Where a cloud's services are, and which addresses may receive its tokens.

use serde_json::Value;
use url::Url;

use crate::Error;
use crate::transport::is_loopback;

/// A service with its own hosts and token audience.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataPlane {
    Blob,
    Vault,
}

#[derive(Clone, Debug)]
pub(crate) struct Cloud {
    /// As the Azure CLI spells it.
    pub name: String,
    /// Where requests go: `resource_manager`, unless the `endpoint` setting replaces it.
    pub endpoint: Url,
    pub resource_manager: Url,
    pub authority: Url,
    pub audience: String,
    storage_suffix: String,
    vault_suffix: String,
}

impl Cloud {
    pub fn public() -> Self {
        Self::known("AzureCloud", "azure.com", "login.microsoftonline.com", "windows.net", "azure.net")
    }

    fn government() -> Self {
        let domain = "usgovcloudapi.net";
        Self::known("AzureUSGovernment", domain, "login.microsoftonline.us", domain, domain)
    }

    fn china() -> Self {
        let domain = "chinacloudapi.cn";
        Self::known("AzureChinaCloud", domain, "login.chinacloudapi.cn", domain, "azure.cn")
    }

    fn known(name: &str, management: &str, login: &str, core: &str, vault: &str) -> Self {
        let https = |host: &str| Url::parse(&format!("https://{host}")).expect("a constant host");
        let resource_manager = https(&format!("management.{management}"));
        Self {
            name: name.to_owned(),
            endpoint: resource_manager.clone(),
            resource_manager,
            authority: https(login),
            audience: format!("https://management.core.{core}/"),
            storage_suffix: format!("core.{core}"),
            vault_suffix: format!("vault.{vault}"),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        match name.to_lowercase().as_str() {
            "public" | "azurecloud" | "azurepubliccloud" => Some(Self::public()),
            "china" | "azurechinacloud" => Some(Self::china()),
            "usgov" | "usgovernment" | "azureusgovernment" | "azureusgovernmentcloud" | "usgovernmentl4" => {
                Some(Self::government())
            }
            _ => None,
        }
    }

    pub fn serving(endpoint: &Url) -> Option<Self> {
        [Self::public(), Self::government(), Self::china()].into_iter().find(|cloud| cloud.is_arm(endpoint))
    }

    /// Reads the reply of `/metadata/endpoints`: one cloud, or a list that has the one named `wanted`.
    pub fn from_metadata(host: &Url, metadata: &Value, wanted: Option<&str>) -> Result<Self, String> {
        let entry = match metadata.as_array().map(Vec::as_slice) {
            None => metadata,
            Some([only]) => only,
            Some(entries) => {
                let wanted = wanted.map(|name| Self::named(name).map_or(name.to_owned(), |cloud| cloud.name));
                let is_wanted = |entry: &&Value| match (&wanted, entry["name"].as_str()) {
                    (Some(wanted), Some(name)) => wanted.eq_ignore_ascii_case(name),
                    _ => entry["resourceManager"].as_str().and_then(|url| Url::parse(url).ok()).as_ref() == Some(host),
                };
                entries.iter().find(is_wanted).ok_or("it lists several clouds; set environment to the name of one")?
            }
        };
        let text = |pointer: &str| entry.pointer(pointer).and_then(Value::as_str);
        let required = |pointer: &str| text(pointer).ok_or_else(|| format!("it has no {pointer}"));
        let origin = |pointer: &str| parse_origin(required(pointer)?).map_err(|why| format!("{pointer} {why}"));
        let suffix = |pointer: &str| text(pointer).unwrap_or_default().trim_start_matches('.').to_lowercase();
        let resource_manager =
            if text("/resourceManager").is_some() { origin("/resourceManager")? } else { host.clone() };
        Ok(Self {
            name: text("/name").unwrap_or(host.as_str()).to_owned(),
            endpoint: resource_manager.clone(),
            resource_manager,
            authority: origin("/authentication/loginEndpoint")?,
            audience: required("/authentication/audiences/0")?.to_owned(),
            storage_suffix: suffix("/suffixes/storage"),
            vault_suffix: suffix("/suffixes/keyVaultDns"),
        })
    }

    pub fn is_local(&self) -> bool {
        is_loopback(&self.endpoint)
    }

    /// Whether `url` is this cloud's ARM, regional hosts included.
    pub fn is_arm(&self, url: &Url) -> bool {
        let host = self.resource_manager.host_str().unwrap_or_default();
        is_at(url, &self.endpoint)
            || (!self.is_local() && (is_at(url, &self.resource_manager) || is_https_below(url, host)))
    }

    /// Resolves a poll address or next link, unless it leads out of ARM.
    pub fn follow(&self, from: &Url, link: &str) -> Option<Url> {
        let mut url = from.join(link.trim()).ok().filter(|url| self.is_arm(url))?;
        let version = |url: &Url| {
            url.query_pairs()
                .find(|(key, _)| key.eq_ignore_ascii_case("api-version"))
                .map(|(_, text)| text.into_owned())
        };
        if let (None, Some(version)) = (version(&url), version(from)) {
            url.query_pairs_mut().append_pair("api-version", &version);
        }
        Some(url)
    }

    /// The audience of tokens for `url`, if that is an address of the data plane in this cloud.
    pub fn data_audience(&self, plane: DataPlane, url: &Url) -> Result<String, Error> {
        let (audience, suffix) = match plane {
            DataPlane::Blob => ("https://storage.azure.com".to_owned(), format!("blob.{}", self.storage_suffix)),
            DataPlane::Vault => (format!("https://{}", self.vault_suffix), self.vault_suffix.clone()),
        };
        let (allowed, expected) = if self.is_local() {
            (is_at(url, &self.endpoint), self.endpoint.origin().ascii_serialization())
        } else {
            // Accounts with Azure DNS zone endpoints live under a second domain.
            let zoned = suffix == "blob.core.windows.net" && is_https_below(url, "blob.storage.azure.net");
            (zoned || is_https_below(url, &suffix), format!("https://*.{suffix}"))
        };
        if allowed {
            return Ok(audience);
        }
        let origin = url.origin().ascii_serialization();
        Err(Error::new(format!("refusing to send credentials to {origin}: this service is at {expected}")))
    }
}

/// A host or a URL that credentials may be sent to.
pub(crate) fn parse_origin(text: &str) -> Result<Url, String> {
    let text = text.trim();
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("https://{text}")) };
    let url = url.map_err(|error| format!("is not a URL: {error}"))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        Err("must have no user name, query or fragment".to_owned())
    } else if url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url)) {
        Ok(url)
    } else {
        Err(format!("is {url}, but must use https; plain http is allowed for a loopback address only"))
    }
}

fn has_no_user(url: &Url) -> bool {
    url.username().is_empty() && url.password().is_none()
}

fn is_at(url: &Url, origin: &Url) -> bool {
    has_no_user(url) && url.scheme() == origin.scheme() && url.origin() == origin.origin()
}

fn is_https_below(url: &Url, domain: &str) -> bool {
    let prefix = url.domain().and_then(|host| host.strip_suffix(domain));
    let is_below = prefix.is_some_and(|prefix| prefix.ends_with('.'));
    is_below && !domain.is_empty() && has_no_user(url) && url.scheme() == "https" && url.port().is_none()
}
