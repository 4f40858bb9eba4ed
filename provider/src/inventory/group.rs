//! All that a resource group holds and that a program should manage.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use aznative_arm::{Method, Request};
use aznative_catalog::{ArmId, Quirk, ResourceRef, path};
use futures::StreamExt;
use parking_lot::Mutex;
use pulumi_rpc::{Urn, Value};

use super::adoption::{Adopted, Adoption, inline_list};
use super::children::{ChildQuery, Children, children, is_setting};
use super::is_of_subtype;
use super::names::Names;
use crate::Progress;
use crate::body::{fits, is_empty};
use crate::error::{Error, Result, unless_gone};
use crate::listing::{REQUESTS_AT_ONCE, in_group, members};
use crate::plan::{has_been_changed, is_made_by_azure};
use crate::session::Session;
use crate::target::Target;
use crate::values::Body;

/// One list at the group has these for all that the group holds.
const LISTED_AT_GROUP: [&str; 2] = ["authorization:RoleAssignment", "authorization:ManagementLockByScope"];
const DIAGNOSTIC_SETTING: &str = "monitor:DiagnosticSetting";

/// A resource whose children are yet to be looked for.
struct Parent {
    resource: ResourceRef,
    id: ArmId,
    /// The logical name of the nearest adopted resource, from this one up.
    name: Option<String>,
}

struct Walk<'a> {
    session: &'a Session,
    adoption: Adoption,
    names: Names,
    /// By id in lower case: each resource's name as a parent. None for one that is another's business.
    seen: HashMap<String, Option<String>>,
    /// The ids in the group's own list, in lower case.
    tracked: HashSet<String>,
    /// By the parent's path template.
    queries: HashMap<&'static str, Vec<ChildQuery>>,
    next: Vec<Parent>,
}

/// Only reads.
pub async fn adopt(session: &Session, group: &str, progress: Progress<'_>) -> Result<Adoption> {
    let example = "/subscriptions/SUBSCRIPTION_ID/resourceGroups/NAME";
    let id = ArmId::parse(group.trim_end_matches('/')).filter(|id| id.group().as_ref() == Some(id));
    let id = id.ok_or_else(|| {
        Error::refused(format!("{group:?} is not the id of a resource group"), format!("Write it as in {example}"))
    })?;
    let resource = Target::of_token(session.catalog, "azure-native:resources:ResourceGroup")?.own;
    let body = get(session, resource, &id).await?.ok_or_else(|| {
        Error::refused(
            format!("{id} does not exist"),
            "Check the subscription and the name: `az group list` shows the groups",
        )
    })?;
    if let Some(manager) = manager(&body) {
        return Err(Error::refused(
            format!("{id} and all in it are managed by {manager}"),
            "Adopt the group of that instead",
        ));
    }
    let listed = in_group(session, &id, &session.context(&Urn::default(), None)).await?;
    let tracked = listed.iter().map(|(id, _)| id.folded()).collect();
    let (adoption, names, seen, queries, next) = Default::default();
    let mut walk = Walk { session, adoption, names, seen, tracked, queries, next };
    walk.consider(body.get("id").and_then(Value::as_str).map_or(id.clone(), ArmId::new), &body, None)?;
    walk.next.clear();
    // Azure lists some children too. Their parents' lists say more of them, so they wait.
    let (top, nested): (Vec<_>, Vec<_>) =
        listed.into_iter().partition(|(member, _)| member.parent().as_ref() == Some(&id));
    top.into_iter().try_for_each(|(id, body)| walk.consider(id, &body, None))?;
    walk.descend(progress).await?;
    nested.into_iter().try_for_each(|(id, body)| walk.consider_unlisted(id, &body))?;
    walk.descend(progress).await?;
    for token in LISTED_AT_GROUP {
        let query = extension(session, token)?;
        let mut found = look(session, &id, &query).await.unwrap_or_else(|error| walk.unread(&id, &query, &error));
        found.retain(|(member, _)| id.covers(member));
        found.into_iter().try_for_each(|(id, body)| walk.consider_unlisted(id, &body))?;
    }
    Ok(walk.adoption)
}

pub(super) async fn get(session: &Session, resource: ResourceRef, id: &str) -> Result<Option<Body>> {
    let request = Request::new(Method::Get, id, resource.api_version());
    let found = unless_gone(session.client.send(&request, &session.context(&Urn::default(), None)).await)?;
    Ok(found.map(|response| Body::from(response.body)).filter(|body| !body.is_blank()))
}

fn manager(body: &Body) -> Option<&str> {
    body.get("managedBy").and_then(Value::as_str).filter(|manager| !manager.is_empty())
}

/// The list of a type that any resource may have below it.
fn extension(session: &Session, token: &str) -> Result<ChildQuery> {
    let resource = Target::of_token(session.catalog, &format!("azure-native:{token}"))?.own;
    Ok(ChildQuery { resource, path: format!("/providers/{}", resource.def.arm_type), is_collection: true })
}

async fn look(session: &Session, parent: &ArmId, query: &ChildQuery) -> Result<Vec<(ArmId, Body)>> {
    let (resource, path) = (query.resource, format!("{parent}{}", query.path));
    if query.is_collection {
        let context = session.context(&Urn::default(), None);
        return Ok(unless_gone(members(session, resource, &path, &context).await)?.unwrap_or_default());
    }
    Ok(get(session, resource, &path).await?.map(|body| (ArmId::new(path), body)).into_iter().collect())
}

impl Walk<'_> {
    fn unread(&mut self, parent: &ArmId, query: &ChildQuery, error: &Error) -> Vec<(ArmId, Body)> {
        self.adoption.skip(&format!("{parent}{}", query.path), format!("could not be listed: {}", error.in_brief()));
        Vec::new()
    }

    /// Where to look for the children of the parents that wait.
    fn places(&mut self) -> Result<Vec<(Rc<Parent>, ChildQuery)>> {
        let (diagnostics, mut places) = (extension(self.session, DIAGNOSTIC_SETTING)?, Vec::new());
        for parent in std::mem::take(&mut self.next).into_iter().map(Rc::new) {
            let def = parent.resource.def;
            let queries = match self.queries.entry(&def.path) {
                Entry::Occupied(known) => known.into_mut(),
                // What lies below a setting is looked for from the setting's parent.
                Entry::Vacant(new) if is_setting(parent.resource) => new.insert(Vec::new()),
                Entry::Vacant(new) => {
                    let Children { queries, left_out } = children(self.session.catalog, parent.resource)?;
                    for (arm_type, reason) in left_out {
                        self.adoption.not_looked_for.entry(reason).or_default().insert(arm_type);
                    }
                    new.insert(queries)
                }
            };
            let has_logs =
                self.tracked.contains(&parent.id.folded()) || def.rules.quirks.contains(&Quirk::HasDiagnostics);
            let all = queries.iter().chain(has_logs.then_some(&diagnostics));
            places.extend(all.map(|query| (parent.clone(), query.clone())));
        }
        Ok(places)
    }

    /// Level by level, so that the result does not depend on which answer comes first.
    async fn descend(&mut self, progress: Progress<'_>) -> Result<()> {
        let (session, mut done) = (self.session, 0);
        // Azure refuses the list of diagnostic settings for every resource of a type that has no logs.
        let unsupported = Mutex::new(HashSet::new());
        let look_unless_unsupported = async |parent: &Parent, query: &ChildQuery| {
            let types = (path::arm_type(&parent.id), query.resource.def.arm_type.as_str());
            if unsupported.lock().contains(&types) {
                return Ok(Vec::new());
            }
            look(session, &parent.id, query).await.or_else(|error| {
                if error.arm().and_then(|it| it.code()) != Some("ResourceTypeNotSupported") {
                    return Err(error);
                }
                unsupported.lock().insert(types);
                Ok(Vec::new())
            })
        };
        while !self.next.is_empty() {
            let places = self.places()?;
            let known = done + places.len();
            let looks = futures::stream::iter(&places)
                .map(async |(parent, query)| (parent, query, look_unless_unsupported(parent, query).await));
            let mut looks = looks.buffered(REQUESTS_AT_ONCE);
            while let Some((parent, query, found)) = looks.next().await {
                let found = found.unwrap_or_else(|error| self.unread(&parent.id, query, &error));
                found.into_iter().try_for_each(|(id, body)| self.consider(id, &body, Some(parent)))?;
                done += 1;
                progress(done, known);
            }
        }
        Ok(())
    }

    /// Adopts a child that a list of the whole group showed and its parent's lists did not, such as a role assignment.
    /// It is skipped if its parent was.
    fn consider_unlisted(&mut self, id: ArmId, body: &Body) -> Result<()> {
        let above = id.ancestors().find_map(|ancestor| self.seen.get(&ancestor.folded()).cloned());
        if self.seen.contains_key(&id.folded()) {
            return Ok(());
        }
        match above.flatten() {
            Some(name) => self.consider_named(id, body, None, Some(name)),
            None => {
                self.seen.insert(id.folded(), None);
                self.adoption.skip(&id, "its parent is skipped");
                Ok(())
            }
        }
    }

    fn consider(&mut self, id: ArmId, body: &Body, parent: Option<&Parent>) -> Result<()> {
        self.consider_named(id, body, parent.map(|it| it.resource), parent.and_then(|it| it.name.clone()))
    }

    /// `name` is that of the nearest adopted resource above it.
    fn consider_named(
        &mut self,
        id: ArmId,
        body: &Body,
        parent: Option<ResourceRef>,
        mut name: Option<String>,
    ) -> Result<()> {
        let catalog = self.session.catalog;
        let Entry::Vacant(unseen) = self.seen.entry(id.folded()) else { return Ok(()) };
        let name_as_parent = unseen.insert(None);
        let Some(best) = catalog.best_for_id(&id)?.into_iter().find(|resource| is_of_subtype(*resource, body)) else {
            let remedy = "import it as resources:Resource, with ?api-version=VERSION after its id";
            self.adoption.skip(&id, format!("the catalog lacks its type or its kind: {remedy}"));
            return Ok(());
        };
        if let Some(manager) = manager(body) {
            self.adoption.skip(&id, format!("managed by {manager}"));
            return Ok(());
        }
        let token = catalog.token_for_id(best, &id);
        let target = Target::of_token(catalog, &token.to_string())?;
        let reason = parent.and_then(|parent| why_not_its_own(&target, &id, body, parent));
        if parent.is_some() && is_setting(target.own) && !has_been_changed(&target, &id, body) {
            self.adoption.unchanged.insert(&target.def().arm_type);
        } else if let Some(reason) = reason {
            self.adoption.skip(&id, reason);
        } else {
            let own = self.names.claim(&id, token.name, name.as_deref());
            let (token, id) = (token.to_string(), id.to_string());
            self.adoption.resources.push(Adopted { token, name: own.clone(), id, ..Adopted::default() });
            name = Some(own);
        }
        name_as_parent.clone_from(&name);
        // A resource that is left out because Azure made it may still have children that a user made.
        self.next.push(Parent { resource: target.own, id, name });
        Ok(())
    }
}

fn why_not_its_own(target: &Target, id: &ArmId, body: &Body, parent: ResourceRef) -> Option<&'static str> {
    let def = target.def();
    let is_by_product = |quirk: &Quirk| matches!(quirk, Quirk::ByProductWhen(condition) if fits(body, condition));
    let has_no_settings =
        || target.writable(true).of(&target.body_place(), body).is_none_or(|settings| is_empty(&settings));
    if inline_list(parent, id).is_some() {
        Some("its parent's inputs hold it")
    } else if def.rules.quirks.iter().any(is_by_product) {
        Some("it comes of something that is done elsewhere")
    } else if is_made_by_azure(target, id, body) && !is_setting(target.own) {
        Some("Azure makes it with its parent")
    } else {
        // Many a child with a fixed name answers a read whether or not anyone has made it.
        (def.auto_name.is_none() && def.name_param().is_none() && has_no_settings()).then_some("it has no settings")
    }
}
