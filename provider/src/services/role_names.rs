//! Finds a role by its name.

use async_trait::async_trait;
use aznative_arm::{Context, Method, Request};
use aznative_catalog::ArmId;
use aznative_catalog::naming::{nearest, suggestion};
use pulumi_rpc::{Urn, Value};

use super::{Behaviour, Finding, Inspection, wire};
use crate::error::{Error, Result};
use crate::listing;
use crate::session::Session;
use crate::values::Body;

const COLLECTION: &str = "/providers/Microsoft.Authorization/roleDefinitions";
const API_VERSION: &str = "2022-04-01";
const NAME: &str = "properties.roleName";

/// Tells later assignments of the role that this run is going to make or rename.
pub struct Definition;

#[async_trait]
impl Behaviour for Definition {
    async fn inspect(&self, role: &Inspection<'_>) -> Vec<Finding> {
        let guid = role.target.own.def.name_param().and_then(|param| role.inputs.get(param.name.as_str()));
        if let Some((name, guid)) = role.declared.at(NAME).and_then(Value::as_str).zip(guid) {
            role.session.note_planned(&planned_key(name), Body(guid.clone()));
        }
        Vec::new()
    }
}

fn planned_key(name: &str) -> String {
    format!("role {name}")
}

/// `scope` is none while it is unknown.
pub async fn id_of(session: &Session, urn: &Urn, name: &str, scope: Option<&str>) -> Result<String> {
    let scope = scope.map(|scope| ArmId::new(format!("/{}", scope.trim_matches('/')).trim_end_matches('/')));
    let subscription = match &scope {
        Some(scope) => scope.subscription().unwrap_or_default(),
        None => ArmId::new(format!("/subscriptions/{}", session.client.subscription_id().await?)),
    };
    if let Some(guid) = session.planned(&planned_key(name)).and_then(|guid| guid.to_text()) {
        return Ok(format!("{subscription}{COLLECTION}/{guid}"));
    }
    let by_name = format!("roleName eq '{}'", name.replace('\'', "''"));
    let at_scope = match &scope {
        Some(scope) => roles(session, urn, scope, Some(&by_name)).await?.map(|found| (scope, found)),
        None => None,
    };
    // A scope that is yet to be made may come to lie in any group, and so have the roles of any.
    let (place, mut found, wider) = match at_scope {
        Some((scope, found)) => (scope, found, None),
        None => {
            let found = roles(session, urn, &subscription, Some(&by_name)).await?.unwrap_or_default();
            (&subscription, found, Some("atScopeAndBelow()"))
        }
    };
    // Azure's filter may mind case, and has been seen to let every role through.
    let is_it = |role: &Value| wire::text(role, NAME).to_lowercase() == name.to_lowercase();
    if !found.iter().any(is_it) {
        found = roles(session, urn, place, wider).await?.unwrap_or_default();
    }
    let mut ids: Vec<ArmId> =
        found.iter().filter(|role| is_it(role)).map(|it| ArmId::new(wire::text(it, "id"))).collect();
    ids.sort_by_cached_key(|id| id.name().to_lowercase());
    ids.dedup_by_key(|id| id.name().to_lowercase());
    let place = if place.is_empty() { "the tenant" } else { place };
    match &ids[..] {
        [only] => Ok(only.to_string()),
        [] => {
            let near = suggestion(&nearest(name, found.iter().map(|role| wire::text(role, NAME))));
            Err(Error::refused(
                format!("no role at {place} is called {name:?}{near}"),
                "If this program makes the role, pass its output `roleName`, or name it in dependsOn.",
            ))
        }
        several => {
            let ids: Vec<&str> = several.iter().map(|id| &**id).collect();
            Err(Error::refused(
                format!("several roles at {place} are called {name:?}."),
                format!("Set `roleDefinitionId` to one of {}", ids.join(", ")),
            ))
        }
    }
}

/// None if the scope does not exist.
async fn roles(session: &Session, urn: &Urn, scope: &ArmId, filter: Option<&str>) -> Result<Option<Vec<Value>>> {
    let path = format!("{scope}{COLLECTION}");
    let request = Request::new(Method::Get, &path, API_VERSION);
    let request = filter.into_iter().fold(request, |request, filter| request.query("$filter", filter));
    let read = async |context: Context| {
        let items = listing::items(session, &request, &path, &context).await?.unwrap_or_default();
        Ok(Body(Value::Array(items.into_iter().map(|role| role.0).collect())))
    };
    let found = session.remembering(urn, &format!("{path}?{filter:?}"), read).await?;
    Ok(found.map(|list| list.as_array().unwrap_or_default().to_vec()))
}
