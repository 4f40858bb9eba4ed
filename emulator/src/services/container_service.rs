//! Azure Kubernetes Service.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{Table, serves, writes};
use crate::arm::{Cloud, Write};
use crate::http::{Outcome, Reply, Request};
use crate::invent;
use crate::json::Json;
use crate::store::{last_segment, segment_after};

pub const TYPES: Table = &[
    ("Microsoft.ContainerService/managedClusters", writes(write_cluster)),
    ("Microsoft.ContainerService/managedClusters/listClusterUserCredential", serves(list_credentials)),
    ("Microsoft.ContainerService/managedClusters/listClusterAdminCredential", serves(list_credentials)),
];

const KUBERNETES_VERSION: &str = "1.30";

fn write_cluster(_: &mut Cloud, write: &mut Write) -> Outcome<()> {
    if write.record.body.text("properties.kubernetesVersion").is_empty() {
        write.record.body.pull("properties.kubernetesVersion");
    }
    write.keep("properties.kubernetesVersion");
    write.keep("properties.nodeResourceGroup");
    let (region, id, name) = (write.region(), write.record.id.clone(), write.record.name().to_owned());
    let label = invent::label(&write.record.seed("host"));
    let body = &mut write.record.body;
    let prefix = body.at("properties.dnsPrefix").as_str().unwrap_or(&name);
    let defaults = json!({
        "kubernetesVersion": KUBERNETES_VERSION,
        "nodeResourceGroup": format!("MC_{}_{name}_{region}", segment_after(&id, "resourceGroups")),
        "fqdn": format!("{prefix}-{label}.hcp.{region}.azmk8s.io"),
        "powerState": {"code": "Running"},
        "enableRBAC": true,
        "maxAgentPools": 100,
        "networkProfile": {"loadBalancerSku": "standard"},
    });
    body.fill("properties", defaults);
    let version = body.at("properties.kubernetesVersion").clone();
    for pool in body.items_mut("properties.agentPoolProfiles") {
        pool.fill("orchestratorVersion", version.clone());
        pool.fill("powerState.code", "Running");
        pool.fill("osDiskSizeGB", 128);
        pool.fill("maxPods", 110);
    }
    body.set("properties.currentKubernetesVersion", version);
    if *body.at("properties.oidcIssuerProfile.enabled") == true {
        let issuer = format!("https://{region}.oic.prod-aks.azure.com/{}/{}/", invent::TENANT, invent::guid(&label));
        body.set("properties.oidcIssuerProfile.issuerURL", issuer);
    }
    if body.has("identity") {
        let kubelet = kubelet_identity(&id, body, &label);
        body.fill("properties.identityProfile.kubeletidentity", kubelet);
        body.fill("properties.servicePrincipalProfile.clientId", "msi");
    }
    body.pull("properties.servicePrincipalProfile.secret");
    Ok(())
}

fn kubelet_identity(cluster: &str, body: &Value, seed: &str) -> Value {
    let id = format!(
        "/subscriptions/{}/resourcegroups/{}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/{}-agentpool",
        segment_after(cluster, "subscriptions"),
        body.text("properties.nodeResourceGroup"),
        last_segment(cluster)
    );
    let guid = |purpose: &str| invent::guid(&format!("{seed} {purpose}"));
    json!({"resourceId": id, "clientId": guid("client"), "objectId": guid("object")})
}

fn list_credentials(cloud: &mut Cloud, request: &Request) -> Outcome {
    let cluster = cloud.subject(request)?;
    let user = if request.path.to_lowercase().ends_with("admincredential") { "clusterAdmin" } else { "clusterUser" };
    let name = cluster.name();
    // JSON is also YAML. The host cannot resolve, so the token goes nowhere.
    let kubeconfig = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": name,
        "clusters": [{"name": name, "cluster": {"server": "https://kubernetes.emulator.invalid:443"}}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": user}}],
        "users": [{"name": user, "user": {"token": invent::key(&cluster.seed(user))}}],
    });
    Reply::ok(json!({"kubeconfigs": [{"name": user, "value": STANDARD.encode(format!("{kubeconfig:#}"))}]}))
}
