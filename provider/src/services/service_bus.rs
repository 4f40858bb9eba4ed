//! Microsoft.ServiceBus

use async_trait::async_trait;
use aznative_arm::Method;
use pulumi_rpc::Value;

use super::{Behaviour, wire};
use crate::error::{Error, Result, unless_gone};
use crate::resource::{ArmResource, Found};
use crate::values::Body;

const DEFAULT_RULE: &str = "$Default";

/// A rule of a topic's subscription, under either of its classes.
pub struct Rule;

#[async_trait]
impl Behaviour for Rule {
    /// For minutes after a change of its filter, Azure may answer 404 for the default rule.
    async fn read(&self, resource: &ArmResource<'_>) -> Result<Found> {
        let (live, subscription) = (resource.read().await?, &resource.id.parent().unwrap_or_default());
        let is_in_doubt = !live.exists()
            && resource.id.name().eq_ignore_ascii_case(DEFAULT_RULE)
            && !resource.stored.outputs.is_empty();
        if !is_in_doubt || resource.get(subscription).await?.is_none() {
            return Ok(live);
        }
        let request = resource.request(Method::Get, &format!("{subscription}/rules"));
        let Some(list) =
            unless_gone(resource.session.client.pages(&request, "value", "nextLink", &resource.context).await)?
        else {
            return Err(Error::refused(
                format!("Azure shows neither {} nor the other rules of its subscription.", resource.id),
                "Try again in a few minutes.",
            ));
        };
        let is_default = |rule: &&Value| wire::text(rule, "name").eq_ignore_ascii_case(DEFAULT_RULE);
        Ok(wire::items(&list.into(), "value").iter().find(is_default).cloned().map(Body).into())
    }
}
