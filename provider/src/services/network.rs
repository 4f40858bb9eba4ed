//! Subnets that this run is about to write, for the checks of what goes into them.

use async_trait::async_trait;
use pulumi_rpc::Value;

use super::{Behaviour, Finding, Inspection};

pub struct VirtualNetwork;
pub struct Subnet;

#[async_trait]
impl Behaviour for VirtualNetwork {
    async fn inspect(&self, network: &Inspection<'_>) -> Vec<Finding> {
        let subnets = network.declared.at("properties.subnets").and_then(Value::as_array).unwrap_or_default();
        if let Some(id) = if subnets.is_empty() { None } else { network.id().await } {
            for (name, subnet) in subnets.iter().filter_map(|subnet| Some((subnet.get("name")?.as_str()?, subnet))) {
                network.session.expect(&format!("{id}/subnets/{name}"), subnet.clone());
            }
        }
        Vec::new()
    }
}

#[async_trait]
impl Behaviour for Subnet {
    async fn inspect(&self, subnet: &Inspection<'_>) -> Vec<Finding> {
        if let Some(id) = subnet.id().await {
            subnet.session.expect(&id, subnet.declared.clone());
        }
        Vec::new()
    }
}
