//! Asks Azure what the gate needs to know about a delete or a replacement, and takes its ruling.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use aznative_arm::{Context, Method, Request};
use aznative_catalog::{ArmId, path};
use pulumi_rpc::{Urn, Value};

use crate::error::{Error, Result, unless_gone};
use crate::guard::{self, Act, Case, Member, Protection, Ruling};
use crate::listing;
use crate::refusal::Refusal;
use crate::services;
use crate::session::Session;
use crate::target::Target;

/// The engine sends the deletes of resources that do not depend on each other at about the same time.
const QUIET_TIME: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(50);

/// What the catalog says of the resource.
pub fn case<'a>(session: &Session, urn: &'a Urn, target: &Target, id: &'a ArmId, act: Act<'a>) -> Result<Case<'a>> {
    // A class that serves any type is judged as the type that its id has.
    let typed = if target.version_param().is_some() { session.catalog.best_for_id(id)?.pop() } else { None };
    let resource = typed.unwrap_or(target.resource());
    let service = session.catalog.service(&resource.version.service.name)?;
    Ok(Case {
        has_members: guard::lists_members(service, resource, id),
        is_shared: services::behaviour(target.def()).shares_id(),
        ..Case::of(urn, id, &resource.def.rules, act)
    })
}

/// Fails with the refusal. Gives the other resource of the stack that has the same id, if a delete must spare it.
pub async fn pass(session: &Session, case: &Case<'_>, context: &Context) -> Result<Option<Urn>> {
    let policy = &session.settings.policy;
    let judge = |members: &[Member]| guard::judge(case, &session.ledger(), policy, members);
    let needs_members = guard::needs_members(case, &session.ledger(), policy);
    let mut members = match needs_members {
        true => members(session, case.id, context).await.map_err(|error| unlisted(session, case, &error))?,
        false => Vec::new(),
    };
    let mut quiet_since = Instant::now();
    let mut confirmed: Option<ArmId> = None;
    loop {
        let refusal = match judge(&members) {
            Ruling::Go => return Ok(None),
            Ruling::Spare(holder) => return Ok(Some(holder)),
            Ruling::Refuse(refusal) => refusal,
        };
        // The list lags behind deletes. One member that does exist is enough to refuse.
        let first = members.iter().position(|member| refusal.along.first().is_some_and(|id| **id == *member.id));
        if let Some(at) = first.filter(|at| confirmed.as_ref() != Some(&members[*at].id)) {
            match exists(session, &members[at], context).await {
                true => confirmed = Some(members[at].id.clone()),
                false => drop(members.remove(at)),
            }
            continue;
        }
        if session.deletes_under_way.load(Ordering::Relaxed) > 0 {
            quiet_since = Instant::now();
        }
        // A member that names its group by a plain text is deleted beside the group, and its Delete may be yet to come.
        if first.is_none() || !matches!(case.act, Act::Delete) || quiet_since.elapsed() >= QUIET_TIME {
            return Err(refusal.into());
        }
        context.pause(PAUSE).await?;
    }
}

async fn members(session: &Session, id: &ArmId, context: &Context) -> Result<Vec<Member>> {
    let listed = unless_gone(listing::in_group(session, &id.group().unwrap_or_default(), context).await)?;
    let below =
        listed.into_iter().flatten().map(|(member, _)| member).filter(|member| id.covers(member) && member != id);
    let mut by_type = HashMap::new();
    let mut members = Vec::new();
    for id in below {
        let arm_type = path::arm_type(&id).to_lowercase();
        if !by_type.contains_key(&arm_type) {
            by_type.insert(arm_type.clone(), session.catalog.best_for_id(&id)?.pop());
        }
        members.push(Member { resource: by_type[&arm_type], id });
    }
    Ok(members)
}

/// False only if Azure says that it is gone, or that someone is deleting it.
async fn exists(session: &Session, member: &Member, context: &Context) -> bool {
    let Some(resource) = member.resource else { return true };
    let request = Request::new(Method::Get, &member.id, resource.api_version());
    let request = request.masked_by(crate::masks::mask_all_but_public(Default::default()));
    match session.client.send(&request, context).await {
        Ok(found) => {
            Value::from(found.body).at("properties.provisioningState").and_then(Value::as_str) != Some("Deleting")
        }
        Err(error) => !error.is_gone(),
    }
}

/// A list that fails is no empty list.
fn unlisted(session: &Session, case: &Case, error: &Error) -> Error {
    let policy = &session.settings.policy;
    let (remedy, command) = guard::way_on(case, &session.ledger(), policy);
    let loss = format!(
        "What {} holds could not be listed, so it is unclear what would be lost with it: {}",
        case.id,
        error.cause()
    );
    Refusal { loss, along: Vec::new(), remedy: format!("Let the provider's login list the group. {remedy}"), command }
        .into()
}

/// Diff does not hear of a replacement that `--replace` or `replaceOnChanges` asks for. Only `protectData` minds one.
pub fn minds_requested_replacements(session: &Session) -> bool {
    session.settings.policy.protection == Protection::AllData
}
