//! Reads a collection of resources, page by page.

use aznative_arm::{Context, Method, Request};
use aznative_catalog::{ArmId, ResourceRef};
use pulumi_rpc::Value;

use crate::error::{Error, Result};
use crate::resource::known_replies;
use crate::session::Session;
use crate::target::Target;
use crate::values::Body;

/// For a command that reads many resources. The client slows down once Azure signals pressure.
pub const REQUESTS_AT_ONCE: usize = 8;

/// What Resource Manager tracks in a group: all that has a location of its own, children too.
pub async fn in_group(session: &Session, group: &ArmId, context: &Context) -> Result<Vec<(ArmId, Body)>> {
    let [groups, generic] = ["ResourceGroup", "Resource"]
        .map(|name| Target::of_token(session.catalog, &format!("azure-native:resources:{name}")));
    let resource = ResourceRef { def: generic?.own.def, ..groups?.own };
    let collection = format!("{group}/resources");
    // A delete rests on this list, so only `[]` says that the group is empty.
    members_if_listed(session, resource, &collection, context).await?.ok_or_else(|| no_list(&collection))
}

fn no_list(collection: &str) -> Error {
    Error::unexpected(format!("Azure's answer for {collection} is no list"))
}

/// The items of all pages, in Azure's order. None if the answer has no `value`, as some services say that they have none.
pub async fn items(
    session: &Session,
    request: &Request,
    collection: &str,
    context: &Context,
) -> Result<Option<Vec<Body>>> {
    let mut list = session.client.pages(request, "value", "nextLink", context).await?;
    match if list.is_object() { list["value"].take() } else { list } {
        serde_json::Value::Array(items) => Ok(Some(items.into_iter().map(Body::from).collect())),
        serde_json::Value::Null => Ok(None),
        _ => Err(no_list(collection)),
    }
}

/// Every member of a collection, sorted by id.
pub async fn members(
    session: &Session,
    resource: ResourceRef,
    collection: &str,
    context: &Context,
) -> Result<Vec<(ArmId, Body)>> {
    Ok(members_if_listed(session, resource, collection, context).await?.unwrap_or_default())
}

async fn members_if_listed(
    session: &Session,
    resource: ResourceRef,
    collection: &str,
    context: &Context,
) -> Result<Option<Vec<(ArmId, Body)>>> {
    let request = Request::new(Method::Get, collection, resource.api_version());
    let request = request.knowing(known_replies(&resource.def.rules, Method::Get));
    let Some(items) = items(session, &request, collection, context).await? else { return Ok(None) };
    let identified = |item: Body| {
        let text = |key| item.get(key).and_then(Value::as_str);
        // A few types answer with an id that is not their own path.
        let by_name = || Some(ArmId::new(format!("{collection}/{}", text("name")?.rsplit('/').next()?)));
        let is_own = |id: &ArmId| resource.capture(id).is_some();
        let given = text("id").map(ArmId::new);
        let id = given.clone().filter(is_own).or_else(|| by_name().filter(is_own)).or(given);
        let id = id.ok_or_else(|| Error::unexpected(format!("Azure's list at {collection} has an item with no id")))?;
        Ok((id, item))
    };
    let mut members = items.into_iter().map(identified).collect::<Result<Vec<_>>>()?;
    members.sort_by_cached_key(|(id, _)| id.folded());
    Ok(Some(members))
}
