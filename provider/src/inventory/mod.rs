//! What exists in Azure: for the engine's List call, and for `aznative adopt`.

mod adopt;
mod children;
mod names;

use aznative_arm::{Method, Request};
use aznative_catalog::{ArmId, ResourceRef};
use pulumi_rpc::{ListRequest, Page, Urn, Value};

pub use self::adopt::{Adopted, Adoption, adopt};
use crate::address;
use crate::check::{Report, validate};
use crate::error::{Error, Result};
use crate::resource::known_replies;
use crate::session::Session;
use crate::shape::Shape;
use crate::target::Target;
use crate::values::Body;

/// Every member of a collection, sorted by id.
async fn members(session: &Session, resource: ResourceRef, collection: &str) -> Result<Vec<(ArmId, Body)>> {
    let request = Request::new(Method::Get, collection, resource.api_version());
    let request = request.knowing(known_replies(&resource.def.rules, Method::Get));
    let mut list = session.client.pages(&request, "value", "nextLink", &session.context(&Urn::default(), None)).await?;
    let items = match if list.is_object() { list["value"].take() } else { list } {
        serde_json::Value::Array(items) => items,
        serde_json::Value::Null => Vec::new(),
        _ => return Err(Error::Refused(format!("Azure's answer for {collection} is no list"))),
    };
    let identified = |item: Body| {
        let text = |key| item.get(key).and_then(Value::as_str);
        // A few types answer with an id that is not their own path.
        let by_name = || Some(ArmId::new(format!("{collection}/{}", text("name")?.rsplit('/').next()?)));
        let is_own = |id: &ArmId| resource.capture(id).is_some();
        let given = text("id").map(ArmId::new);
        let id = given.clone().filter(is_own).or_else(|| by_name().filter(is_own)).or(given);
        let id = id.ok_or_else(|| Error::Refused(format!("Azure's list at {collection} has an item with no id")))?;
        Ok((id, item))
    };
    let mut members = items.into_iter().map(Body::from).map(identified).collect::<Result<Vec<_>>>()?;
    members.sort_by_cached_key(|(id, _)| id.folded());
    Ok(members)
}

/// Whether a body has this resource's discriminator. True for a resource that is no subtype.
fn is_of_subtype(resource: ResourceRef, body: &Body) -> bool {
    resource.subtype().is_none_or(|(wire, tag)| {
        body.get(wire).and_then(Value::as_str).is_some_and(|own| own.eq_ignore_ascii_case(tag))
    })
}

pub async fn list(session: &Session, request: ListRequest) -> Result<Option<Page>> {
    let ListRequest { token, query, size, after } = request;
    let target = Target::of_token(session.catalog, &token)?;
    let (resource, label) = (target.own, target.label());
    let params: Vec<_> =
        resource.def.list_params().ok_or_else(|| Error::Refused(format!("Azure has no list of {label}")))?.collect();
    if query.values().any(Value::has_unknown) {
        return Ok(None);
    }
    let names: Vec<&str> = params.iter().filter(|param| !param.hidden).map(|param| param.name.as_str()).collect();
    if let Some(key) = query.keys().find(|key| !names.contains(&key.as_str())) {
        return Err(Error::Refused(format!("A list of {label} takes {}, and not `{key}`", names.join(", "))));
    }
    let mut values: Vec<_> = params.into_iter().map(|param| (param, address::value_of(param, &query))).collect();
    let in_one_place = resource.def.path.trim_end_matches('/').rsplit_once('/').unwrap_or_default().0.to_owned();
    let lacks_group = values.iter().any(|(param, value)| !param.hidden && param.required && value.is_none());
    let template = resource.def.list_in_subscription().filter(|_| lacks_group).unwrap_or(in_one_place);
    values.retain(|(param, _)| template.contains(&format!("{{{}}}", param.wire)));
    let mut report = Report::default();
    for (param, value) in values.iter().filter(|(param, _)| !param.hidden) {
        validate::parameter(param, value.as_ref(), Shape::default(), true, &mut report);
    }
    if let Some(fault) = report.faults.first() {
        return Err(Error::Refused(format!("To list {label}, {}", fault.reason)));
    }
    let subscription =
        if address::needs_subscription(&values) { session.client.subscription_id().await? } else { String::new() };
    let mut found = members(session, resource, &address::fill(&template, &values, &subscription)?).await?;
    // The token is the last id served, so that changes between pages neither skip nor repeat an item.
    found.retain(|(id, body)| id.folded() > after && is_of_subtype(resource, body));
    let rest = found.split_off(size.unwrap_or(usize::MAX).min(found.len()));
    let continuation = found.last().filter(|_| !rest.is_empty()).map(|(id, _)| id.folded());
    let resources = found.into_iter().map(|(id, _)| (id.to_string(), id.name().to_owned())).collect();
    Ok(Some(Page { resources, continuation }))
}
