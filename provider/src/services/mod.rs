//! What a single service needs in code, one module to a service. It is keyed by ARM type, so it holds in every version.

mod app;
mod authorization;
mod keyvault;
mod network;
mod postgresql;
mod resources;
mod roles;
mod security_insights;
mod service_bus;
mod storage;
mod tags;
mod web;
mod wire;

use async_trait::async_trait;
use aznative_catalog::Resource;
use pulumi_rpc::{Map, Path, Urn, Value};

pub use self::authorization::answer_locally;
use crate::address;
use crate::call::{Call, Write};
use crate::error::Result;
use crate::session::Session;
use crate::target::Target;

const BEHAVIOURS: &[(&str, &dyn Behaviour)] = &[
    ("Microsoft.App/managedEnvironments", &app::Environment),
    ("Microsoft.Authorization/roleAssignments", &roles::Assignment),
    ("Microsoft.Authorization/roleManagementPolicies", &roles::ManagementPolicy),
    ("Microsoft.DBforPostgreSQL/flexibleServers/configurations", &postgresql::Configuration),
    ("Microsoft.KeyVault/vaults", &keyvault::Vault),
    ("Microsoft.KeyVault/vaults/accessPolicy", &keyvault::AccessPolicy),
    ("Microsoft.KeyVault/vaults/keys", &keyvault::Item::Key),
    ("Microsoft.KeyVault/vaults/secrets", &keyvault::Item::Secret),
    ("Microsoft.Network/virtualNetworks", &network::VirtualNetwork),
    ("Microsoft.Network/virtualNetworks/subnets", &network::Subnet),
    ("Microsoft.Resources/resourceGroups", &resources::Group),
    ("Microsoft.Resources/tags", &tags::TagAtScope),
    ("Microsoft.SecurityInsights/sourcecontrols", &security_insights::SourceControl),
    ("Microsoft.ServiceBus/namespaces/topics/subscriptions/rules", &service_bus::Rule),
    ("Microsoft.Storage/storageAccounts/blobServices/containers/blobs", &storage::Blob),
    ("Microsoft.Storage/storageAccounts/blobServices/containers/legalHold", &storage::LegalHold),
    ("Microsoft.Storage/storageAccounts/staticWebsite", &storage::StaticWebsite),
    ("Microsoft.Web/sites", &web::Site),
    ("Microsoft.Web/sites/slots", &web::Site),
];

/// All bodies here are wire bodies. Diffs, drift, import and secrets work on them as for any other resource.
#[async_trait]
pub trait Behaviour: Sync {
    /// What Check should say beyond the spec's own rules.
    async fn inspect(&self, _: &Inspection<'_>) -> Vec<Finding> {
        Vec::new()
    }

    /// The resource's id, where that is more than its path.
    fn id_at(&self, path: String, _declared: &Value) -> String {
        path
    }

    /// Undoes `id_at`.
    fn path_of<'i>(&self, id: &'i str) -> &'i str {
        id
    }

    /// Whether Azure made this one along with its parent, so that a create may write over it.
    fn comes_with_parent(&self, _id: &str) -> bool {
        false
    }

    /// Outputs to keep for as long as the resource is in the stack, given what its create found in place.
    fn remember(&self, _: &Target, _found: Option<&Value>) -> Map {
        Map::new()
    }

    /// None if the resource does not exist.
    async fn read(&self, call: &Call<'_>) -> Result<Option<Value>> {
        call.read_from_arm().await
    }

    /// Gives Azure's answer, which serves as outputs only if the read that follows fails.
    async fn write(&self, call: &Call<'_>, write: &Write) -> Result<Value> {
        call.write_to_arm(write).await
    }

    async fn delete(&self, call: &Call<'_>) -> Result<()> {
        call.delete_from_arm().await
    }
}

struct Ordinary;

impl Behaviour for Ordinary {}

pub fn behaviour(resource: &Resource) -> &'static dyn Behaviour {
    let found = BEHAVIOURS.iter().find(|(arm_type, _)| arm_type.eq_ignore_ascii_case(&resource.arm_type));
    found.map_or(&Ordinary, |(_, behaviour)| *behaviour)
}

/// A resource as Check sees it. Any value may still be unknown.
pub struct Inspection<'a> {
    pub session: &'a Session,
    pub urn: &'a Urn,
    pub target: &'a Target,
    pub inputs: &'a Map,
    pub declared: Value,
    /// What the program declared before, if the resource exists.
    pub old: Option<Value>,
    /// `old` is what an import found, and what the program leaves out of it will stay.
    pub follows_import: bool,
}

impl Inspection<'_> {
    /// None while a part of it is unknown.
    pub async fn id(&self) -> Option<String> {
        let needs_subscription = address::needs_subscription(&address::path_values(self.target, self.inputs));
        let subscription =
            if needs_subscription { self.session.client.subscription_id().await.ok()? } else { String::new() };
        address::id_of(self.target, self.inputs, &subscription).ok()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Azure is sure to refuse.
    Failure,
    Warning,
}

pub struct Finding {
    pub severity: Severity,
    /// A wire path.
    pub path: Path,
    pub text: String,
}

impl Finding {
    fn new(severity: Severity, path: &str, text: impl Into<String>) -> Finding {
        Finding { severity, path: Path::parse(path).unwrap_or_default(), text: text.into() }
    }
}
