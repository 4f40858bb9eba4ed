//! What exists in Azure: for the engine's List call, and for `aznative adopt`.

mod adoption;
mod children;
mod group;
mod names;
mod other_state;

use aznative_catalog::ResourceRef;
use pulumi_rpc::{ListRequest, Page, Urn, Value};

pub use self::adoption::{Adopted, Adoption};
pub use self::group::adopt;
pub use self::other_state::{OtherState, adopt_state, held_by};
use crate::address;
use crate::check::{Report, validate};
use crate::error::{Error, Result};
use crate::listing::members;
use crate::session::Session;
use crate::shape::Shape;
use crate::target::Target;
use crate::values::Body;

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
    let params: Vec<_> = resource
        .def
        .list_params()
        .ok_or_else(|| Error::refused(format!("Azure has no list of {label}."), "Import one by its id."))?
        .collect();
    if query.values().any(Value::has_unknown) {
        return Ok(None);
    }
    let names: Vec<&str> = params.iter().filter(|param| !param.hidden).map(|param| param.name.as_str()).collect();
    if let Some(key) = query.keys().find(|key| !names.contains(&key.as_str())) {
        return Err(Error::refused(
            format!("A list of {label} does not take `{key}`."),
            format!("It takes {}.", names.join(", ")),
        ));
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
        return Err(Error::refused(
            format!("To list {label}, {}", fault.reason),
            format!("A list takes {}.", names.join(", ")),
        ));
    }
    let subscription =
        if address::needs_subscription(&values) { session.client.subscription_id().await? } else { String::new() };
    let (collection, context) =
        (address::fill(&template, &values, &subscription)?, session.context(&Urn::default(), None));
    let mut found = members(session, resource, &collection, &context).await?;
    // The token is the last id served, so that changes between pages neither skip nor repeat an item.
    found.retain(|(id, body)| id.folded() > after && is_of_subtype(resource, body));
    let rest = found.split_off(size.unwrap_or(usize::MAX).min(found.len()));
    let continuation = found.last().filter(|_| !rest.is_empty()).map(|(id, _)| id.folded());
    let resources = found.into_iter().map(|(id, _)| (id.to_string(), id.name().to_owned())).collect();
    Ok(Some(Page { resources, continuation }))
}
