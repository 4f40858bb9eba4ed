//! `resources:listResources`

use aznative_arm::{Context, Method, Request};
use aznative_catalog::naming::{is_preview, nearest, suggestion, version_order};
use aznative_catalog::{ArmId, Catalog, ResourceRef, Service, path};
use pulumi_rpc::{Map, Value};

use crate::body::Place;
use crate::error::{Error, Result};
use crate::listing;
use crate::resource::known_replies;
use crate::secrets::Secrets;
use crate::session::Session;
use crate::shape::Shape;
use crate::state::VERSION_SUFFIX;
use crate::target::Target;
use crate::values::Body;

/// The types whose collections have no `providers` in their path.
const OWN_TYPES: [&str; 3] = ["resourceGroups", "resources", "subscriptions"];

pub async fn list(session: &Session, arguments: &Map, context: &Context) -> Result<Value> {
    let text = |key: &str| arguments.get(key).and_then(Value::as_str).map(str::trim).filter(|text| !text.is_empty());
    let (arm_type, parent) = (text("type").unwrap_or_default(), text("parentId").unwrap_or_default());
    let collection = collection(arm_type, parent.split(VERSION_SUFFIX).next().unwrap_or(parent))?;
    let typed = typed(session.catalog, arm_type, &collection)?;
    let version = match text("apiVersion").or(typed.map(|typed| typed.api_version())) {
        Some(version) => version,
        None => return Err(unknown_type(session.catalog, arm_type)?),
    };
    let replies = typed.into_iter().flat_map(|typed| known_replies(&typed.def.rules, Method::Get));
    let request = Request::new(Method::Get, &collection, version).knowing(replies);
    let request = text("filter").into_iter().fold(request, |request, filter| request.query("$filter", filter));
    let target = typed.map(|typed| Target::of_token(session.catalog, &typed.token().to_string())).transpose()?;
    let (target, secrets) = (target.map(|target| target.moved_to(version)), Secrets::default().judging_names());
    let conceal = |item: Body| match &target {
        Some(target) => secrets.concealed(target, item).0,
        None => secrets.conceal(&Place::without_rules(Shape::default()), item).0,
    };
    let items = listing::items(session, &request, &collection, context).await?.unwrap_or_default();
    Ok(Value::Object(Map::from_iter([("value".to_owned(), Value::Array(items.into_iter().map(conceal).collect()))])))
}

fn collection(arm_type: &str, parent: &str) -> Result<String> {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    let parts = arm_type.rsplit_once('/').filter(|_| arm_type.split('/').all(is_word) && arm_type.contains('.'));
    let Some((above, plural)) = parts else {
        let example = "Microsoft.Network/virtualNetworks/subnets";
        return Err(Error::refused(
            format!("`type` must be an ARM type, and {arm_type:?} is none."),
            format!("Write it as in {example}."),
        ));
    };
    let id = parent.trim_end_matches('/');
    if parent != "/" && ArmId::parse(id).is_none() {
        return Err(Error::refused(
            format!("`parentId` must be an id, and {parent:?} is none."),
            "Give the id of a resource, a group or a subscription, or / for the tenant.",
        ));
    }
    let is_own_type = above.eq_ignore_ascii_case("Microsoft.Resources")
        && OWN_TYPES.iter().any(|own| own.eq_ignore_ascii_case(plural));
    if is_own_type || path::arm_type(id).eq_ignore_ascii_case(above) {
        return Ok(format!("{id}/{plural}"));
    }
    match above.contains('/') {
        true => Err(Error::refused(
            format!("{arm_type} cannot be listed under {parent}."),
            format!("Set `parentId` to the id of a {above}."),
        )),
        false => Ok(format!("{id}/providers/{arm_type}")),
    }
}

fn defaults_beside(catalog: &'static Catalog, arm_type: &str) -> Result<impl Iterator<Item = ResourceRef> + use<>> {
    let services = catalog.services_in(arm_type.split('/').next().unwrap_or_default())?;
    Ok(services.into_iter().flat_map(Service::default_resources))
}

/// The type at its default version. Of several resources of one type, that which lives in this collection.
fn typed(catalog: &'static Catalog, arm_type: &str, collection: &str) -> Result<Option<ResourceRef>> {
    let is_of_type = |it: &ResourceRef| {
        // As `dnsZones/{recordType}` stands for `dnsZones/A`.
        !it.def.rules.synthetic && path::capture(&it.def.arm_type, arm_type, |_| false).is_some()
    };
    let rank = |it: &ResourceRef| {
        let (version, is_exact) = (it.api_version(), !it.def.arm_type.contains('{'));
        let is_here = it.capture(&format!("{collection}/default")).is_some();
        (is_exact, is_here, it.subtype().is_none(), !is_preview(version), version_order(version))
    };
    Ok(defaults_beside(catalog, arm_type)?.filter(is_of_type).max_by_key(rank))
}

fn unknown_type(catalog: &'static Catalog, arm_type: &str) -> Result<Error> {
    if defaults_beside(catalog, arm_type)?.any(|it| it.def.arm_type.eq_ignore_ascii_case(arm_type)) {
        return Ok(Error::refused(
            format!("Resource Manager has no list of {arm_type}."),
            "Read one by its name, with its `get` function.",
        ));
    }
    let near = suggestion(&nearest(arm_type, defaults_beside(catalog, arm_type)?.map(|it| it.def.arm_type.as_str())));
    Ok(Error::refused(
        format!("The catalog lacks the type {arm_type}{near}"),
        "`apiVersion` is required for such a type.",
    ))
}
