//! Microsoft.ContainerService

use async_trait::async_trait;
use aznative_arm::Method;
use aznative_catalog::ArmId;
use pulumi_rpc::Value;
use serde_json::json;

use super::{Behaviour, wire};
use crate::error::{Error, Result, unless_gone};
use crate::resource::{ArmResource, Write};
use crate::values::Body;

const POOLS: &str = "properties.agentPoolProfiles";

/// An existing cluster refuses a new pool in its own body, and ignores a missing one. Both go through `agentPools`.
pub struct Cluster;

#[async_trait]
impl Behaviour for Cluster {
    async fn write(&self, cluster: &ArmResource<'_>, write: &Write) -> Result<Body> {
        // A cluster whose create has failed still takes its first pools inline.
        let Some(live) = write.live.body().filter(|live| !wire::items(live, POOLS).is_empty()) else {
            return cluster.write(write).await;
        };
        let is_new = |pool: &&Value| !wire::text(pool, "name").is_empty() && !has_pool(live, pool);
        let added: Vec<&Value> = wire::items(&write.body, POOLS).iter().filter(is_new).collect();
        for (at, pool) in added.iter().enumerate() {
            add_pool(cluster, pool).await.map_err(|error| error.unfinished_if(at > 0))?;
        }
        let written = async {
            // The new pools have changed the cluster's ETag.
            let live = if added.is_empty() { write.live.clone() } else { cluster.read().await? };
            cluster.write(&Write { live, ..write.clone() }).await
        };
        let answer = written.await.map_err(|error| error.unfinished_if(!added.is_empty()))?;
        // Last, so that an update which Azure refuses has deleted nothing.
        for pool in removed(cluster, write, live) {
            let request = cluster.request(Method::Delete, &pool).long_running(true);
            unless_gone(cluster.send(request).await).map_err(Error::unfinished)?;
        }
        Ok(answer)
    }
}

fn has_pool(cluster: &Value, pool: &Value) -> bool {
    wire::items(cluster, POOLS)
        .iter()
        .any(|other| wire::text(other, "name").eq_ignore_ascii_case(wire::text(pool, "name")))
}

/// The pools that have left the declared list. A cluster cannot do without any, so a list that leaves whole takes none.
fn removed(cluster: &ArmResource, write: &Write, live: &Body) -> Vec<ArmId> {
    let old = write.old.as_ref().filter(|_| !wire::items(&cluster.declared, POOLS).is_empty());
    let has_left = |pool: &&Value| old.is_some_and(|old| has_pool(old, pool)) && !has_pool(&write.body, pool);
    let ids = wire::items(live, POOLS).iter().filter(has_left).map(|pool| pool_id(cluster, pool));
    ids.filter(|id| cluster.session.ledger().holders(id).next().is_none()).collect()
}

fn pool_id(cluster: &ArmResource, pool: &Value) -> ArmId {
    ArmId::new(format!("{}/agentPools/{}", cluster.id, wire::text(pool, "name")))
}

async fn add_pool(cluster: &ArmResource<'_>, pool: &Value) -> Result<Body> {
    let name = wire::text(pool, "name");
    if name.contains('/') {
        return Err(Error::refused(
            format!("The name of a pool in `agentPoolProfiles` of {} holds a `/`.", cluster.id),
            "Give the pool's name alone.",
        ));
    }
    let mut properties = Body(pool.clone());
    properties.take("name");
    let request = cluster.request(Method::Put, &pool_id(cluster, pool)).long_running(true);
    cluster.send(request.json(json!({"properties": properties.reveal()}))).await
}
