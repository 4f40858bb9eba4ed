//! Finds the cloud, logs in, and keeps tokens until they are about to expire.

mod assertion;
mod certificate;
mod cli;
mod entra;
mod fetch;
mod login;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use azure_core::time::OffsetDateTime;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OnceCell;
use tokio::time::Instant;
use url::Url;

use self::entra::TokenRequest;
use self::login::Login;
use crate::cloud::Cloud;
use crate::redact::{DISTINCTIVE_LENGTH, redact};
use crate::settings::spelled;
use crate::transport::{HttpRequest, Wire, is_loopback};
use crate::{Error, Method, Settings};

const PLACEHOLDER_TOKEN: &str = "local";
const PLACEHOLDER_SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000000";
const METADATA_PATH: &str = "/metadata/endpoints?api-version=2022-09-01";
const RENEWAL_MARGIN: Duration = Duration::from_secs(300);
/// A failed login answers everyone who asks this soon after it, so that 500 resources make one attempt.
const FAILURE_LASTS: Duration = Duration::from_secs(5);

pub(crate) struct Auth {
    pub settings: Settings,
    wire: Arc<Wire>,
    cloud: OnceCell<Result<Cloud, Error>>,
    account: OnceCell<Result<cli::Account, String>>,
    /// The first login of a chain that worked. Later tokens must be for the same identity.
    chosen: OnceCell<Login>,
    tokens: Mutex<HashMap<TokenKey, Arc<tokio::sync::Mutex<Option<Cached>>>>>,
    /// Tokens and assertions that were obtained, to keep them out of messages.
    obtained: Mutex<Vec<String>>,
}

/// An audience, and a tenant unless it is the login's own.
type TokenKey = (String, Option<String>);

struct Cached {
    token: Result<String, Error>,
    until: Instant,
}

impl Auth {
    pub fn new(settings: Settings, wire: Arc<Wire>) -> Self {
        Self {
            settings,
            wire,
            cloud: OnceCell::new(),
            account: OnceCell::new(),
            chosen: OnceCell::new(),
            tokens: Mutex::default(),
            obtained: Mutex::default(),
        }
    }

    pub async fn cloud(&self) -> Result<&Cloud, Error> {
        self.cloud.get_or_init(|| Box::pin(self.find_cloud())).await.as_ref().map_err(Clone::clone)
    }

    async fn find_cloud(&self) -> Result<Cloud, Error> {
        let settings = &self.settings;
        let is_local = settings.endpoint.as_ref().is_some_and(is_loopback);
        let configured = || settings.environment.clone().or_else(|| Cloud::serving(settings.endpoint.as_ref()?));
        let mut cloud = match &settings.metadata_host {
            Some(host) if !is_local || is_loopback(host) => self.read_metadata(host).await?,
            _ if !is_local && self.uses_cli() => self.cli_account().await?.cloud(configured())?,
            _ => configured().unwrap_or_else(Cloud::public),
        };
        cloud.endpoint = settings.endpoint.clone().unwrap_or(cloud.endpoint);
        cloud.authority = settings.authority.clone().unwrap_or(cloud.authority);
        if cloud.is_local() {
            self.wire.confine_to_loopback();
        }
        Ok(cloud)
    }

    async fn read_metadata(&self, host: &Url) -> Result<Cloud, Error> {
        let read = async {
            let url = host.join(METADATA_PATH).map_err(|error| error.to_string())?;
            let metadata: Value = fetch::fetch_json(&self.wire, HttpRequest::new(Method::Get, url)).await?;
            Cloud::from_metadata(host, &metadata, self.settings.get("environment"))
        };
        let setting = spelled("metadataHost");
        read.await.map_err(|why| Error::new(format!("cannot read the cloud's addresses from {setting} {host}: {why}")))
    }

    fn uses_cli(&self) -> bool {
        self.settings.get("accessToken").is_none() && !Login::is_configured(&self.settings)
    }

    async fn shown_account(&self) -> &Result<cli::Account, String> {
        self.account.get_or_init(|| cli::Account::show(&self.settings)).await
    }

    async fn cli_account(&self) -> Result<&cli::Account, Error> {
        self.shown_account().await.as_ref().map_err(|why| self.login_failed(&[format!("{}: {why}", Login::Cli.name())]))
    }

    /// Whether logging in would leave this machine although the endpoint is on it.
    fn skips_login(&self, cloud: &Cloud) -> bool {
        let by_identity = self.settings.is_on("useMsi") && login::has_local_identity(&self.settings);
        cloud.is_local() && !is_loopback(&cloud.authority) && !by_identity
    }

    pub async fn subscription_id(&self) -> Result<String, Error> {
        let by_chain = self.settings.is_on("useDefaultAzureCredential");
        let ambient = self.settings.get("AZURE_SUBSCRIPTION_ID").filter(|_| by_chain);
        if let Some(id) = self.settings.get("subscriptionId").or(ambient) {
            return Ok(id.to_owned());
        }
        let cloud = self.cloud().await?;
        if self.uses_cli() && !self.skips_login(cloud) {
            Ok(self.cli_account().await?.id.clone())
        } else if cloud.is_local() {
            Ok(PLACEHOLDER_SUBSCRIPTION.to_owned())
        } else {
            Err(Error::new("no subscription is chosen").hint(format!("Set {}", spelled("subscriptionId"))))
        }
    }

    pub async fn arm_token(&self) -> Result<String, Error> {
        match self.settings.get("accessToken") {
            Some(token) => Ok(token.trim().to_owned()),
            None => self.token(&self.cloud().await?.audience, None).await,
        }
    }

    /// The value of `x-ms-authorization-auxiliary`.
    pub async fn auxiliary_tokens(&self) -> Result<Option<String>, Error> {
        let mut tokens = Vec::new();
        for tenant in &self.settings.auxiliary_tenants {
            tokens.push(format!("Bearer {}", self.token(&self.cloud().await?.audience, Some(tenant)).await?));
        }
        Ok((!tokens.is_empty()).then(|| tokens.join(", ")))
    }

    pub async fn data_token(&self, audience: &str) -> Result<String, Error> {
        // On loopback the data planes are on the endpoint's own origin.
        if self.settings.get("accessToken").is_some() && self.cloud().await?.is_local() {
            return self.arm_token().await;
        }
        self.token(audience, None).await
    }

    pub async fn client_token(&self, endpoint: Option<&str>) -> Result<String, Error> {
        let cloud = self.cloud().await?;
        let audience = endpoint.unwrap_or(cloud.resource_manager.as_str());
        let own = [cloud.endpoint.as_str(), cloud.resource_manager.as_str(), &cloud.audience];
        let is_arm = own.iter().any(|own| own.trim_end_matches('/') == audience.trim_end_matches('/'));
        if is_arm && self.settings.get("accessToken").is_some() {
            return self.arm_token().await;
        }
        self.token(audience.strip_suffix("/.default").unwrap_or(audience), None).await
    }

    pub fn forget_tokens(&self) {
        self.tokens.lock().clear();
    }

    /// Our own credentials. Short ones are stand-ins such as `test`, and masking those would garble messages.
    pub fn secrets(&self) -> Vec<String> {
        let mut secrets = self.obtained.lock().clone();
        secrets.extend(self.settings.secrets().map(str::to_owned));
        secrets.retain(|secret| secret.len() >= DISTINCTIVE_LENGTH);
        secrets
    }

    async fn token(&self, audience: &str, tenant: Option<&str>) -> Result<String, Error> {
        let cloud = self.cloud().await?;
        if self.skips_login(cloud) {
            return Ok(PLACEHOLDER_TOKEN.to_owned());
        }
        if self.settings.get("accessToken").is_some() && !Login::is_configured(&self.settings) {
            let (setting, tenant) = (spelled("accessToken"), tenant.map(|id| format!(" in the tenant {id}")));
            return Err(Error::new(format!(
                "a token for {audience}{} is needed, but {setting} is only for ARM in its own tenant",
                tenant.unwrap_or_default()
            ))
            .hint("Configure a login instead of it, or beside it"));
        }
        let slot = self.tokens.lock().entry((audience.to_owned(), tenant.map(str::to_owned))).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some(cached) = slot.as_ref().filter(|cached| Instant::now() < cached.until) {
            return cached.token.clone();
        }
        let session = TokenRequest { auth: self, cloud, scope: format!("{audience}/.default"), tenant };
        let (token, lasts) = match Box::pin(self.log_in(&session)).await {
            Ok(token) => {
                let life = Duration::try_from(token.expires_on - OffsetDateTime::now_utc()).unwrap_or_default();
                // The CLI hands out its own cached token until late, so a short life is halved instead.
                (Ok(self.remember(token.token.secret())), life - RENEWAL_MARGIN.min(life / 2))
            }
            Err(error) => (Err(error), FAILURE_LASTS),
        };
        *slot = Some(Cached { token: token.clone(), until: Instant::now() + lasts });
        token
    }

    async fn log_in(&self, session: &TokenRequest<'_>) -> Result<azure_core::credentials::AccessToken, Error> {
        let candidates = match self.chosen.get() {
            Some(login) => vec![Ok(login.clone())],
            None => Login::candidates(&self.settings, session.cloud),
        };
        let mut tried = Vec::new();
        for candidate in candidates {
            match candidate {
                Err(unavailable) => tried.push(unavailable),
                Ok(login) => match session.token(&login).await {
                    Ok(token) => {
                        self.chosen.get_or_init(|| async { login }).await;
                        return Ok(token);
                    }
                    Err(why) => {
                        tried.push(format!("{}: {why}", login.name()));
                        // Credentials that are set but wrong must not give way to another identity.
                        if matches!(login, Login::Application { .. }) {
                            break;
                        }
                    }
                },
            }
        }
        Err(self.login_failed(&tried))
    }

    fn remember(&self, secret: &str) -> String {
        self.obtained.lock().push(secret.to_owned());
        secret.to_owned()
    }

    fn login_failed(&self, tried: &[String]) -> Error {
        let tried: String = tried.iter().map(|line| format!("\n  - {}", line.trim().replace('\n', "\n    "))).collect();
        let message = format!("could not log in to Azure. Tried:{tried}");
        let hint = format!(
            "Run `az login`; or set {} and {} with one of {}, {} or {}; or set {}.",
            spelled("tenantId"),
            spelled("clientId"),
            spelled("clientSecret"),
            spelled("clientCertificatePath"),
            spelled("useOidc"),
            spelled("useMsi"),
        );
        Error::new(redact(&message, self.secrets().iter().map(String::as_str))).hint(hint)
    }
}
