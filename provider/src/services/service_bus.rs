//! Microsoft.ServiceBus

use async_trait::async_trait;
use aznative_arm::Method;
use pulumi_rpc::Value;

use super::{Behaviour, wire};
use crate::call::Call;
use crate::error::{Error, Result, unless_gone};

const DEFAULT_RULE: &str = "$Default";

/// A rule of a topic's subscription, under either of its classes.
pub struct Rule;

#[async_trait]
impl Behaviour for Rule {
    fn comes_with_parent(&self, id: &str) -> bool {
        wire::name(id).eq_ignore_ascii_case(DEFAULT_RULE)
    }

    /// For minutes after a change of its filter, Azure may answer 404 for the default rule.
    async fn read(&self, call: &Call<'_>) -> Result<Option<Value>> {
        let (live, subscription) = (call.read_from_arm().await?, wire::parent(&call.id));
        let is_in_doubt = live.is_none() && self.comes_with_parent(&call.id) && !call.outputs.is_empty();
        if !is_in_doubt || call.get(subscription).await?.is_none() {
            return Ok(live);
        }
        let request = call.request(Method::Get, &format!("{subscription}/rules"));
        let Some(list) = unless_gone(call.session.client.pages(&request, "value", "nextLink", &call.context).await)?
        else {
            return Err(Error::Refused(format!(
                "Azure shows neither {} nor the other rules of its subscription. Try again in a few minutes.",
                call.id
            )));
        };
        let is_default = |rule: &&Value| wire::text(rule, "name").eq_ignore_ascii_case(DEFAULT_RULE);
        Ok(wire::items(&list.into(), "value").iter().find(is_default).cloned())
    }
}
