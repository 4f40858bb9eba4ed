//! From the ids of azurerm, azapi and Pulumi's `azure` provider to Resource Manager's.
//! The formats are those under "Import" in azurerm's page on each resource.

use aznative_catalog::{ArmId, path};

use super::file::Entry;
use crate::export::Exported;

/// azurerm types that use another resource's id. A row has: that id's ARM type ("" for any); the end of the azurerm
/// type's name, without underscores; and the path to append, or None if Azure has no separate resource. So
/// `azurerm_api_management_policy` is `<service id>/policies/policy`.
const BORROWED_IDS: &[(&str, &str, Option<&str>)] = &[
    ("", "customermanagedkey", None),
    ("", "networkacl", None),
    ("Microsoft.ApiManagement/service", "policy", Some("policies/policy")),
    ("Microsoft.ApiManagement/service/apis", "policy", Some("policies/policy")),
    ("Microsoft.ApiManagement/service/apis/operations", "policy", Some("policies/policy")),
    ("Microsoft.ApiManagement/service/products", "policy", Some("policies/policy")),
    ("Microsoft.ApiManagement/service/workspaces", "policy", Some("policies/policy")),
    ("Microsoft.App/managedEnvironments", "customdomain", None),
    ("Microsoft.AppPlatform/Spring/apps", "activedeployment", None),
    ("Microsoft.Cache/redisEnterprise", "georeplication", None),
    ("Microsoft.Compute/disks", "sastoken", None),
    (
        "Microsoft.ContainerService/managedClusters",
        "safeguard",
        Some("providers/Microsoft.ContainerService/deploymentSafeguards/default"),
    ),
    ("Microsoft.Devices/IotHubs", "fileupload", None),
    ("Microsoft.IoTCentral/iotApps", "networkruleset", None),
    ("Microsoft.NetApp/netAppAccounts", "encryption", None),
    ("Microsoft.Network/virtualNetworks/subnets", "association", None),
    (
        "Microsoft.Resources/resourceGroups",
        "partnerconfiguration",
        Some("providers/Microsoft.EventGrid/partnerConfigurations/default"),
    ),
    ("Microsoft.Sql/servers/jobAgents/jobs", "schedule", None),
    (
        "Microsoft.Storage/storageAccounts",
        "defender",
        Some("providers/Microsoft.Security/defenderForStorageSettings/current"),
    ),
    ("Microsoft.Storage/storageAccounts", "inventorypolicy", Some("inventoryPolicies/default")),
    ("Microsoft.Storage/storageAccounts", "networkrules", None),
    ("Microsoft.Storage/storageAccounts", "staticwebsite", Some("staticWebsite")),
    ("Microsoft.StreamAnalytics/streamingJobs", "storageaccount", None),
    ("Microsoft.Web/sites", "activeslot", None),
    ("Microsoft.Web/sites", "sourcecontrol", Some("sourcecontrols/web")),
    ("Microsoft.Web/sites/slots", "sourcecontrolslot", Some("sourcecontrols/web")),
];

/// azurerm makes up an id for each of these, which in Azure are values of the resource above them.
const MADE_UP_TYPES: &[&str] = &[
    "Microsoft.ApiManagement/service/customDomains",
    "Microsoft.App/containerApps/customDomainName",
    "Microsoft.Compute/virtualMachines/dataDisks",
    "Microsoft.Devices/IotHubs/endpoints",
    "Microsoft.Devices/IotHubs/enrichments",
    "Microsoft.Devices/IotHubs/fallbackRoute",
    "Microsoft.Devices/IotHubs/routes",
    "Microsoft.Logic/workflows/actions",
    "Microsoft.Logic/workflows/triggers",
    "Microsoft.Network/azureFirewalls/applicationRuleCollections",
    "Microsoft.Network/azureFirewalls/natRuleCollections",
    "Microsoft.Network/azureFirewalls/networkRuleCollections",
    "Microsoft.Network/loadBalancers/inboundNatPools",
    "Microsoft.Network/loadBalancers/loadBalancingRules",
    "Microsoft.Network/loadBalancers/outboundRules",
    "Microsoft.Network/loadBalancers/probes",
    "Microsoft.Network/virtualHubs/hubRouteTables/routes",
    "Microsoft.Network/virtualNetworks/dnsServers",
];

/// Segments that azurerm spells otherwise than Resource Manager.
const RESPELT: [(&str, &str); 2] = [("/objectId/", "/accessPolicy/"), ("/default/fileshares/", "/default/shares/")];

const NO_ID: &str = "the file has no Resource Manager id for it";

pub enum Meaning {
    /// A resource in Azure, with the API version that the tool uses, if its state says.
    Resource(ArmId, Option<String>),
    /// It sets some values of this other resource.
    PartOf(ArmId),
    Unusable(&'static str),
}

pub fn meaning(entry: &Entry) -> Meaning {
    let given = entry.ids.id.as_str().unwrap_or_default();
    // The same for `azurerm_role_definition` and `azure:authorization/roleDefinition:RoleDefinition`.
    let kind = entry.kind.to_lowercase().replace('_', "");
    let resource = |id: &str| ArmId::parse(respelt(id).trim_end_matches('/'));
    let before = |id: &str, segment| resource(id.split(segment).next().unwrap_or(id));
    let found = match entry.kind.split(['_', ':']).next().unwrap_or_default() {
        "azapi" => return of_azapi(entry, resource(given.split('?').next().unwrap_or(given))),
        "azure-native" => return Meaning::Unusable("this provider takes it over as it is, with no import"),
        "azurerm" | "azure" => given.split_once('|').map_or((given, None), |(id, rest)| (id, Some(rest))),
        _ => return Meaning::Unusable("it belongs to another provider"),
    };
    let id = match found {
        (id, Some(name)) if kind.ends_with("diagnosticsetting") => {
            resource(&format!("{id}/providers/Microsoft.Insights/diagnosticSettings/{name}"))
        }
        (id, Some(_)) if ["roledefinition", "virtualendpoint"].iter().any(|end| kind.ends_with(end)) => resource(id),
        // An assignment in another tenant has that tenant after its id.
        (id, Some(_)) if id.contains("/roleAssignments/") => resource(id),
        (id, Some(_)) if ["association", "binding", "applicationassignment"].iter().any(|end| kind.ends_with(end)) => {
            return before(id, "/ipConfigurations/").map_or(Meaning::Unusable(NO_ID), Meaning::PartOf);
        }
        (_, Some(_)) => None,
        (id, None) if id.contains("/objectId/") && id.contains("/applicationId/") => {
            return before(id, "/objectId/").map_or(Meaning::Unusable(NO_ID), Meaning::PartOf);
        }
        _ if ["queueproperties", "tableproperties"].iter().any(|end| kind.ends_with(end)) => None,
        (id, None) if id.contains(";/") => None,
        (id, None) => before(id, "/initialReplicaSetId/").or_else(|| entry.ids.others().find_map(resource)),
    };
    let Some(id) = id else { return Meaning::Unusable(NO_ID) };
    let own_type = path::arm_type(&id);
    if MADE_UP_TYPES.iter().any(|made_up| made_up.eq_ignore_ascii_case(&own_type)) {
        return Meaning::PartOf(id.parent().unwrap_or_default());
    }
    let fits = |(arm_type, end, _): &&(&str, &str, _)| {
        kind.ends_with(end) && (arm_type.is_empty() || arm_type.eq_ignore_ascii_case(&own_type))
    };
    match BORROWED_IDS.iter().find(fits) {
        Some((.., Some(below))) => Meaning::Resource(ArmId::new(format!("{id}/{below}")), None),
        Some(_) => Meaning::PartOf(id),
        None => Meaning::Resource(id, None),
    }
}

fn respelt(id: &str) -> String {
    RESPELT.iter().fold(id.to_owned(), |id, (theirs, ours)| id.replace(theirs, ours))
}

/// The id in Azure of what a resource of any provider holds.
pub fn held_by(resource: &Exported) -> ArmId {
    let own = || ArmId::new(respelt(resource.id.split('?').next().unwrap_or_default()));
    match resource.token.starts_with("azure:").then(|| meaning(&Entry::of_pulumi(resource))) {
        Some(Meaning::Resource(id, _)) => id,
        _ => own(),
    }
}

fn of_azapi(entry: &Entry, id: Option<ArmId>) -> Meaning {
    let version =
        entry.ids.versioned_type.as_str().and_then(|it| it.split_once('@')).map(|(_, version)| version.to_owned());
    match (entry.kind.as_str(), id) {
        ("azapi_resource" | "azapi:index/resource:Resource", Some(id)) => Meaning::Resource(id, version),
        ("azapi_update_resource", Some(id)) => Meaning::PartOf(id),
        ("azapi_resource_action", _) => Meaning::Unusable("it is an action: write it as resources:ResourceAction"),
        _ => Meaning::Unusable(NO_ID),
    }
}
