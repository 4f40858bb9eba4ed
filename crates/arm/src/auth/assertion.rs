//! The signed statements that an application exchanges for a token. Each exchange gets a fresh one.

use url::Url;

use super::certificate::Certificate;
use super::fetch::fetch_json;
use crate::settings::spelled;
use crate::transport::{HttpRequest, Wire, is_loopback};
use crate::{Method, Settings};

const DEFAULT_AUDIENCE: &str = "api://AzureADTokenExchange";

#[derive(Clone)]
pub(super) enum Assertion {
    Certificate { path: String, password: String },
    Token(String),
    File(String),
    GitHub { url: Url, bearer: String },
    Pipelines { url: Url, bearer: String },
}

impl Assertion {
    pub fn oidc(settings: &Settings) -> Result<Self, String> {
        if let Some(token) = settings.get("oidcToken") {
            return Ok(Self::Token(token.trim().to_owned()));
        }
        if let Some(path) = settings.get("oidcTokenFilePath") {
            return Ok(Self::File(path.to_owned()));
        }
        if let (Some(url), Some(bearer)) = (settings.get("oidcRequestUrl"), settings.get("oidcRequestToken")) {
            return Self::requested(settings, url, bearer.to_owned());
        }
        settings.get("AZURE_FEDERATED_TOKEN_FILE").map(|path| Self::File(path.to_owned())).ok_or_else(|| {
            format!(
                "there is no token. Set {} or {}. In GitHub Actions, give the job the permission `id-token: write`; \
                 in Azure Pipelines, pass SYSTEM_ACCESSTOKEN to the step and set {}",
                spelled("oidcToken"),
                spelled("oidcTokenFilePath"),
                spelled("oidcServiceConnectionId")
            )
        })
    }

    fn requested(settings: &Settings, url: &str, bearer: String) -> Result<Self, String> {
        let url = Url::parse(url).ok().filter(|url| url.scheme() == "https" || is_loopback(url));
        let mut url = url.ok_or_else(|| format!("{} must be an https URL", spelled("oidcRequestUrl")))?;
        if let Some(connection) = settings.get("oidcServiceConnectionId") {
            url.query_pairs_mut().append_pair("api-version", "7.1").append_pair("serviceConnectionId", connection);
            return Ok(Self::Pipelines { url, bearer });
        }
        if url.path().ends_with("/oidctoken") {
            return Err(format!("Azure Pipelines needs {}", spelled("oidcServiceConnectionId")));
        }
        if !url.query_pairs().any(|(key, _)| key == "audience") {
            url.query_pairs_mut().append_pair("audience", settings.get("oidcAudience").unwrap_or(DEFAULT_AUDIENCE));
        }
        Ok(Self::GitHub { url, bearer })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Certificate { .. } => "client certificate",
            Self::Token(_) => "OIDC token",
            Self::File(_) => "OIDC token file",
            Self::GitHub { .. } => "OIDC from GitHub Actions",
            Self::Pipelines { .. } => "OIDC from Azure Pipelines",
        }
    }

    /// `token_url` is where the assertion will be presented.
    pub async fn fresh(&self, wire: &Wire, client: &str, token_url: &str) -> Result<String, String> {
        let read =
            async |path: &str| tokio::fs::read(path).await.map_err(|error| format!("cannot read {path}: {error}"));
        match self {
            Self::Certificate { path, password } => Certificate::parse(&read(path).await?, password)
                .and_then(|certificate| certificate.assertion(client, token_url))
                .map_err(|why| format!("cannot use {path}: {why}")),
            Self::Token(token) => Ok(token.clone()),
            Self::File(path) => match String::from_utf8_lossy(&read(path).await?).trim() {
                "" => Err(format!("{path} is empty")),
                token => Ok(token.to_owned()),
            },
            Self::GitHub { url, bearer } => request(wire, Method::Get, url, bearer, "value").await,
            Self::Pipelines { url, bearer } => request(wire, Method::Post, url, bearer, "oidcToken").await,
        }
    }
}

async fn request(wire: &Wire, method: Method, url: &Url, bearer: &str, field: &str) -> Result<String, String> {
    let mut request = HttpRequest::new(method, url.clone());
    let authorization = format!("Bearer {}", bearer.trim());
    // Without the last header, Azure DevOps answers a bad token with a login page.
    for (name, value) in [
        ("authorization", authorization.as_str()),
        ("accept", "application/json"),
        ("x-tfs-fedauthredirect", "Suppress"),
    ] {
        request.set_header(name, value).map_err(|error| error.message)?;
    }
    let reply =
        fetch_json(wire, request).await.map_err(|why| format!("the request for an OIDC token failed: {why}"))?;
    reply[field].as_str().map(str::to_owned).ok_or_else(|| format!("the reply with the OIDC token has no {field:?}"))
}
