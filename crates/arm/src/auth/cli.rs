//! Runs the Azure CLI.

use std::ffi::OsStr;
use std::io;
use std::process::{Output, Stdio};
use std::time::Duration;

use async_trait::async_trait;
use azure_core::credentials::AccessToken;
use azure_core::time::OffsetDateTime;
use azure_identity::Executor;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::cloud::Cloud;
use crate::settings::spelled;
use crate::{Error, Settings};

const PROGRAM: &str = if cfg!(windows) { "az.cmd" } else { "az" };
const TIMEOUT: Duration = Duration::from_secs(60);

/// Runs programs that cannot prompt, hang or outlive a cancelled request.
#[derive(Debug)]
pub(super) struct Runner {
    path: Option<String>,
}

impl Runner {
    pub fn new(settings: &Settings) -> Self {
        Self { path: settings.get("PATH").map(str::to_owned) }
    }
}

#[async_trait]
impl Executor for Runner {
    async fn run(&self, program: &OsStr, args: &[&OsStr]) -> io::Result<Output> {
        let mut command = tokio::process::Command::new(program);
        command.args(args).envs(self.path.iter().map(|path| ("PATH", path))).stdin(Stdio::null()).kill_on_drop(true);
        tokio::time::timeout(TIMEOUT, command.output()).await?
    }
}

/// The subscription that the CLI has selected, or the configured one.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Account {
    pub id: String,
    tenant_id: Option<String>,
    environment_name: Option<String>,
}

impl Account {
    pub async fn show(settings: &Settings) -> Result<Self, String> {
        let mut args = vec!["account", "show", "-o", "json"];
        // With a tenant, the CLI can get tokens for a subscription that is newer than its own list.
        if let (Some(id), None) = (settings.get("subscriptionId"), settings.get("tenantId")) {
            args.extend(["--subscription", id]);
        }
        ask(settings, &args).await
    }

    /// `tenant` and the configured subscription are identifiers, which are safe on a command line.
    pub async fn token(&self, settings: &Settings, scope: &str, tenant: Option<&str>) -> Result<AccessToken, String> {
        #[derive(Deserialize)]
        struct Token {
            #[serde(rename = "accessToken")]
            secret: String,
            expires_on: Option<i64>,
        }

        if !scope.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:/".contains(c)) {
            return Err(format!("{scope:?} is not a valid scope"));
        }
        let mut args = vec!["account", "get-access-token", "-o", "json", "--scope", scope];
        // The CLI refuses a tenant and a subscription together. In Cloud Shell and under a managed identity it
        // refuses any tenant, even its own.
        match (tenant, settings.get("subscriptionId")) {
            (Some(tenant), _) if self.tenant_id.as_deref().is_some_and(|own| own.eq_ignore_ascii_case(tenant)) => {}
            (Some(tenant), _) => args.extend(["--tenant", tenant]),
            (None, Some(subscription)) => args.extend(["--subscription", subscription]),
            (None, None) => {}
        }
        let token: Token = ask(settings, &args).await?;
        let expiry = token.expires_on.and_then(|seconds| OffsetDateTime::from_unix_timestamp(seconds).ok());
        Ok(AccessToken::new(token.secret, expiry.ok_or("its token has no `expires_on`; upgrade az to 2.54 or later")?))
    }

    pub fn cloud(&self, configured: Option<Cloud>) -> Result<Cloud, Error> {
        let Some(name) = &self.environment_name else { return Ok(configured.unwrap_or_else(Cloud::public)) };
        match (Cloud::named(name), configured) {
            (Some(own), None) => Ok(own),
            (Some(own), Some(configured)) if own.name == configured.name => Ok(own),
            (_, Some(Cloud { name: configured, .. })) => {
                Err(Error::new(format!("the Azure CLI is logged in to {name}, but the settings choose {configured}"))
                    .hint(format!("Run `az cloud set --name {configured}` or change {}", spelled("environment"))))
            }
            (None, None) => Err(Error::new(format!("the Azure CLI is logged in to the custom cloud {name}"))
                .hint(format!("Set {} to its ARM host", spelled("metadataHost")))),
        }
    }
}

/// Runs `az` itself. Through `cmd /C`, as azure_identity runs it, quotes would become part of the arguments.
async fn ask<T: DeserializeOwned>(settings: &Settings, args: &[&str]) -> Result<T, String> {
    let command = format!("`az {}`", args[..2].join(" "));
    let args: Vec<_> = args.iter().map(OsStr::new).collect();
    let output = Runner::new(settings).run(OsStr::new(PROGRAM), &args).await.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => "az not found on PATH".to_owned(),
        _ => format!("cannot run az: {error}"),
    })?;
    if !output.status.success() {
        return Err(format!("{command} failed: {}", String::from_utf8_lossy(&output.stderr)));
    }
    // The parser's own message could quote a token.
    serde_json::from_slice(&output.stdout).map_err(|_| format!("{command} did not print the JSON that it should"))
}
