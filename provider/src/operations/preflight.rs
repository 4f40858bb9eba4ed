//! Asks ARM, in a preview, whether policy and quota would allow a write.

use aznative_arm::{Method, Request};
use aznative_catalog::path;
use pulumi_rpc::{Map, Run, State, Urn, Value};
use serde_json::json;

use crate::call::Call;
use crate::error::{Error, Result};
use crate::session::Session;
use crate::target::Target;

const PATH: &str = "/providers/Microsoft.Resources/validateResources";
const API_VERSION: &str = "2020-10-01";

pub async fn run(session: &Session, urn: &Urn, target: &Target, inputs: &Map, old: &State) -> Result<()> {
    if !session.settings.preflight || target.def().rules.synthetic {
        return Ok(());
    }
    let defer = |why: &'static str| session.engine.info(urn, format!("Preflight validation is deferred: {why}."));
    if inputs.values().any(Value::has_unknown) {
        defer("some inputs are not known yet").await;
        return Ok(());
    }
    let call = Call::new(session, urn, target, inputs, old, Run::default()).await?;
    let request = Request::new(Method::Post, PATH, API_VERSION).json(question(&call)).redacting(call.secret_texts());
    match call.send(request).await {
        Ok(_) => {}
        Err(error) if error.is_gone() => defer("its scope does not exist yet").await,
        Err(error) if error.arm().and_then(aznative_arm::Error::status) == Some(400) => {
            return Err(Error::Refused(format!("Azure would refuse {}: {error}", call.id)));
        }
        Err(error) => call.warn(format!("Preflight validation could not be run: {error}")).await,
    }
    Ok(())
}

fn question(call: &Call) -> serde_json::Value {
    let arm_type = path::arm_type(&call.id);
    let (provider, kind) = arm_type.split_once('/').unwrap_or_default();
    let depth = kind.split('/').count();
    let mut names: Vec<&str> = call.id.rsplit('/').step_by(2).take(depth).collect();
    names.reverse();
    let scope = (0..depth).try_fold(call.id.as_str(), |id, _| path::parent(id)).unwrap_or("/");
    let mut resource = call.with_implied(call.declared.clone()).reveal();
    resource["apiVersion"] = call.target.api_version.as_str().into();
    resource["name"] = names.join("/").into();
    let mut question =
        json!({"provider": provider, "type": kind, "scope": scope, "performPreflightWithoutRbacWriteCheck": true});
    if let Some(location) = resource.get("location") {
        question["location"] = location.clone();
    }
    question["resources"] = json!([resource]);
    question
}
