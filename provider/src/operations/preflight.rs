//! Asks ARM, in a preview, whether its policies and the service would take a write. ARM does not check quota.

use aznative_arm::{Method, Request};
use aznative_catalog::path;
use pulumi_rpc::Value;
use serde_json::json;

use super::operation::{Operation, OperationRequest};
use crate::error::{Error, Result};
use crate::resource::ArmResource;
use crate::target::Target;
use crate::values::Body;

const PATH: &str = "/providers/Microsoft.Resources/validateResources";
const API_VERSION: &str = "2020-10-01";

pub async fn run(asked: OperationRequest<'_>, target: &Target) -> Result<()> {
    let OperationRequest { session, urn, inputs, .. } = asked;
    if !session.settings.preflight || target.def().rules.synthetic {
        return Ok(());
    }
    let defer = |why: &'static str| session.engine.info(urn, format!("Preflight validation is deferred: {why}."));
    if inputs.values().any(Value::has_unknown) {
        defer("some inputs are not known yet").await;
        return Ok(());
    }
    let resource = Operation::new(asked, target.clone()).await?.resource;
    let request = Request::new(Method::Post, PATH, API_VERSION)
        .json(question(&resource))
        .redacting(resource.secret_texts.clone());
    match resource.send(request).await {
        Ok(_) => {}
        Err(error) if error.is_gone() => defer("its scope does not exist yet").await,
        Err(error) if error.status() == Some(400) => {
            return Err(Error::refused(
                format!("Azure would refuse {}: {error}", resource.id),
                "Correct the program. If Azure is wrong about it, turn off the setting preflight.",
            ));
        }
        Err(error) => resource.warn(format!("Preflight validation could not be run: {error}")).await,
    }
    Ok(())
}

fn question(resource: &ArmResource) -> serde_json::Value {
    let arm_type = path::arm_type(&resource.id);
    let (provider, kind) = arm_type.split_once('/').unwrap_or_default();
    let depth = kind.split('/').count();
    let mut names: Vec<&str> = resource.id.rsplit('/').step_by(2).take(depth).collect();
    names.reverse();
    let scope = (0..depth).try_fold(&*resource.id, |id, _| path::parent(id)).unwrap_or("/");
    let mut body = resource.with_implied(Body::clone(&resource.declared)).reveal();
    body["apiVersion"] = resource.target.api_version.as_str().into();
    body["name"] = names.join("/").into();
    let mut question =
        json!({"provider": provider, "type": kind, "scope": scope, "performPreflightWithoutRbacWriteCheck": true});
    if let Some(location) = body.get("location") {
        question["location"] = location.clone();
    }
    question["resources"] = json!([body]);
    question
}
