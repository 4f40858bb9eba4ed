//! The provider's settings. The schema, the ARM client, the provider and the manual all read this table.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// A text that the state encrypts, as pulumi-azure-native's does, and that messages may show.
    SecretInState,
    /// A text that the state encrypts and that no message or log shows.
    Credential,
    Switch,
    List,
    Map,
}

#[derive(Debug)]
pub struct Setting {
    pub key: &'static str,
    pub kind: Kind,
    /// The environment variables that stand in for it. The first that is set wins.
    pub variables: &'static [&'static str],
    pub description: &'static str,
}

const fn setting(
    key: &'static str,
    kind: Kind,
    variables: &'static [&'static str],
    description: &'static str,
) -> Setting {
    Setting { key, kind, variables, description }
}

/// A refusal prints a command that sets one of these two.
pub const CONSENT_VARIABLE: &str = "ARM_ALLOW_DATA_LOSS";
pub const PURGE_VARIABLE: &str = "ARM_PURGE_ON_DELETE";

/// In the manual's order.
pub const SETTINGS: &[Setting] = &[
    setting(
        "subscriptionId",
        Kind::Text,
        &["ARM_SUBSCRIPTION_ID"],
        "The subscription to deploy to. Required, except with the Azure CLI or a loopback endpoint.",
    ),
    setting("location", Kind::Text, &["ARM_LOCATION"], "The region of resources that name none."),
    setting(
        "defaultTags",
        Kind::Map,
        &[],
        "Tags for every resource that takes tags. A resource's own tag wins, whatever the case of its name.",
    ),
    setting(
        "ignoreTags",
        Kind::List,
        &[],
        "Tags that other tools manage: names, or prefixes that end in `*`, in any case.",
    ),
    setting(
        "ownedLists",
        Kind::List,
        &[],
        "Lists of children, such as `securityRules`, in which an undeclared item is drift.",
    ),
    setting(
        "preflight",
        Kind::Switch,
        &["ARM_PREFLIGHT"],
        "In previews, ask Azure whether its policies and the service would take each write.",
    ),
    setting(
        "protectData",
        Kind::Switch,
        &["ARM_PROTECT_DATA"],
        "`true` also refuses every delete of data. `false` lets an edit replace a store of data.",
    ),
    setting(
        "allowDataLoss",
        Kind::List,
        &[CONSENT_VARIABLE],
        "The logical names or ids that may be lost with all that lies below them, or `*`. The variable adds to it.",
    ),
    setting(
        "recoverSoftDeleted",
        Kind::Switch,
        &["ARM_RECOVER_SOFT_DELETED"],
        "Recover a soft-deleted resource that holds the name of a new one.",
    ),
    setting(
        "purgeOnDelete",
        Kind::Switch,
        &[PURGE_VARIABLE],
        "Purge what Azure would only soft-delete. It cannot be recovered.",
    ),
    setting(
        "skipReadOnUpdate",
        Kind::Switch,
        &["ARM_SKIP_READ_ON_UPDATE"],
        "Take outputs from the answer to a write, without reading again.",
    ),
    setting("tenantId", Kind::Text, &["ARM_TENANT_ID"], "The tenant to log in to. `AZURE_TENANT_ID` is the fallback."),
    setting(
        "clientId",
        Kind::SecretInState,
        &["ARM_CLIENT_ID"],
        "The application or managed identity to log in as. `AZURE_CLIENT_ID` is the fallback.",
    ),
    setting("clientSecret", Kind::Credential, &["ARM_CLIENT_SECRET"], "The application's secret."),
    setting(
        "clientCertificatePath",
        Kind::Text,
        &["ARM_CLIENT_CERTIFICATE_PATH"],
        "A PKCS#12 file, or a PEM file with the certificate and its unencrypted key. The key must be RSA.",
    ),
    setting(
        "clientCertificatePassword",
        Kind::Credential,
        &["ARM_CLIENT_CERTIFICATE_PASSWORD"],
        "The PKCS#12 file's password.",
    ),
    setting("useOidc", Kind::Switch, &["ARM_USE_OIDC"], "Log in with a federated token."),
    setting("oidcToken", Kind::Credential, &["ARM_OIDC_TOKEN"], "The federated token."),
    setting("oidcTokenFilePath", Kind::Text, &["ARM_OIDC_TOKEN_FILE_PATH"], "A file that holds the federated token."),
    setting(
        "oidcRequestUrl",
        Kind::Text,
        &["ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"],
        "Where the CI system issues federated tokens.",
    ),
    setting(
        "oidcRequestToken",
        Kind::Credential,
        &["ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"],
        "The bearer token with which to ask for a federated token.",
    ),
    setting(
        "oidcAudience",
        Kind::Text,
        &["ARM_OIDC_AUDIENCE"],
        "The audience to ask of GitHub. By default `api://AzureADTokenExchange`.",
    ),
    setting(
        "oidcServiceConnectionId",
        Kind::Text,
        &["ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID"],
        "The service connection in Azure Pipelines.",
    ),
    setting(
        "useMsi",
        Kind::Switch,
        &["ARM_USE_MSI"],
        "Log in as a managed identity. `clientId` picks a user-assigned one.",
    ),
    setting(
        "msiEndpoint",
        Kind::Text,
        &["ARM_MSI_ENDPOINT"],
        "Replaces the address of the managed identity's service.",
    ),
    setting(
        "useDefaultAzureCredential",
        Kind::Switch,
        &["ARM_USE_DEFAULT_AZURE_CREDENTIAL"],
        "Try the default chain of credentials.",
    ),
    setting(
        "accessToken",
        Kind::Credential,
        &["ARM_ACCESS_TOKEN"],
        "A fixed bearer token for Azure Resource Manager. It is never renewed.",
    ),
    setting(
        "auxiliaryTenantIds",
        Kind::List,
        &["ARM_AUXILIARY_TENANT_IDS"],
        "A JSON array of up to three more tenants, for requests that refer to resources in them.",
    ),
    setting(
        "environment",
        Kind::Text,
        &["ARM_ENVIRONMENT", "AZURE_ENVIRONMENT"],
        "The cloud: `public`, `usgovernment` or `china`.",
    ),
    setting(
        "metadataHost",
        Kind::Text,
        &["ARM_METADATA_HOSTNAME"],
        "A host that describes a custom cloud. Wins over `environment`.",
    ),
    setting(
        "endpoint",
        Kind::Text,
        &["ARM_RESOURCE_MANAGER_ENDPOINT"],
        "Replaces the address of Azure Resource Manager. Plain HTTP is allowed on loopback only.",
    ),
    setting("partnerId", Kind::Text, &["ARM_PARTNER_ID"], "A partner GUID for the user agent."),
    setting("disablePulumiPartnerId", Kind::Switch, &[], "Has no effect: there is no default partner id."),
    setting("disableInstanceDiscovery", Kind::Switch, &[], "Has no effect: there is no instance discovery."),
];

pub fn named(key: &str) -> Option<&'static Setting> {
    SETTINGS.iter().find(|setting| setting.key == key)
}

/// A key with its first variable, as messages name it: `tenantId (ARM_TENANT_ID)`.
pub fn spelled(key: &str) -> String {
    named(key).and_then(|it| it.variables.first()).map_or(key.to_owned(), |variable| format!("{key} ({variable})"))
}

impl Setting {
    pub fn is_secret(&self) -> bool {
        matches!(self.kind, Kind::SecretInState | Kind::Credential)
    }

    /// What is configured, else the first of its variables that `env` has. An empty value counts as unset.
    pub fn value(&self, configured: Option<String>, env: impl Fn(&str) -> Option<String>) -> Option<String> {
        configured.into_iter().chain(self.variables.iter().filter_map(|name| env(name))).find(|text| !text.is_empty())
    }
}
