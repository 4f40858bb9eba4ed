//! The one decision on whether a delete or a replacement may go ahead.

use aznative_catalog::{ArmId, Rules};
use pulumi_value::Urn;

use super::{Ledger, Member, Policy, Protection};
use crate::plan::Plan;
use crate::refusal::{Command, Refusal};

#[derive(Clone, Copy)]
pub enum Act<'a> {
    Delete,
    /// An edit to the program replaces it.
    Replace(&'a Plan),
    /// The user has asked for its replacement, by `--replace` or `replaceOnChanges`.
    ReplaceOnRequest,
    /// An update starts its content anew. Holds the sentence that says what that erases.
    Erase(&'a str),
}

/// What becomes of a resource's name when it is deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NameAfterDelete {
    #[default]
    Free,
    TakenUntilPurged,
    /// Nobody may purge it.
    Taken,
}

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub urn: &'a Urn,
    pub id: &'a ArmId,
    pub rules: &'static Rules,
    pub act: Act<'a>,
    /// It is a group, or a parent of stores that the group's list shows.
    pub has_members: bool,
    /// Several resources can each own a part of the id, and each one's delete takes only its own part.
    pub is_shared: bool,
    /// The provider's subscription, if a replacement would be made there and the resource lies in another.
    pub moves_to: Option<&'a str>,
    pub name: NameAfterDelete,
}

impl<'a> Case<'a> {
    /// The case of a resource with nothing below it and nothing special about it.
    pub fn of(urn: &'a Urn, id: &'a ArmId, rules: &'static Rules, act: Act<'a>) -> Case<'a> {
        Case { urn, id, rules, act, has_members: false, is_shared: false, moves_to: None, name: NameAfterDelete::Free }
    }
}

#[derive(Debug)]
pub enum Ruling {
    Go,
    /// The id is also that of this resource, which stays. The delete succeeds and does nothing.
    Spare(Urn),
    Refuse(Refusal),
}

/// Whether [`judge`] needs the members. Listing them costs a request.
pub fn needs_members(case: &Case, ledger: &Ledger, policy: &Policy) -> bool {
    let may_take_along = match case.act {
        Act::Delete => other_holder(case, ledger).is_none(),
        Act::Replace(plan) => is_sure(case, plan, ledger),
        Act::ReplaceOnRequest | Act::Erase(_) => false,
    };
    case.has_members && may_take_along && !is_allowed(case, ledger, policy)
}

/// `members` are the resources below the case's id that exist, as far as anyone knows.
pub fn judge(case: &Case, ledger: &Ledger, policy: &Policy, members: &[Member]) -> Ruling {
    match case.act {
        Act::Delete if let Some(holder) = other_holder(case, ledger) => return Ruling::Spare(holder.clone()),
        // `protectData: true` promises a preview that fails, so it does not wait for the value.
        Act::Replace(plan) if !is_sure(case, plan, ledger) && policy.protection != Protection::AllData => {
            return Ruling::Go;
        }
        Act::Replace(plan) if plan.misses_import && case.rules.holds_data => {
            return Ruling::Refuse(not_what_was_imported(case, plan));
        }
        _ => {}
    }
    let is_allowed = is_allowed(case, ledger, policy);
    let name = match case.act {
        Act::Replace(plan) if plan.keeps_id && is_sure(case, plan, ledger) => case.name,
        _ => NameAfterDelete::Free,
    };
    let loses_data = !is_allowed && is_guarded(case, policy);
    let moves_to = case.moves_to.filter(|_| !is_allowed && matches!(case.act, Act::Replace(_)));
    let along = if is_allowed { Vec::new() } else { taken_along(case, ledger, policy, members) };
    if !loses_data && moves_to.is_none() && along.is_empty() && name == NameAfterDelete::Free {
        return Ruling::Go;
    }
    let loss = loss(case, policy, loses_data, moves_to, name, !along.is_empty());
    let (remedy, command) = way_on(&Case { name, ..*case }, ledger, policy);
    Ruling::Refuse(Refusal { loss, along, remedy, command })
}

fn other_holder<'l>(case: &Case, ledger: &'l Ledger) -> Option<&'l Urn> {
    ledger.holders(case.id).map(|(urn, _)| urn).next().filter(|_| !case.is_shared)
}

fn is_allowed(case: &Case, ledger: &Ledger, policy: &Policy) -> bool {
    policy.names(case.urn) || policy.covers(case.id) || ledger.is_allowed(case.id)
}

/// A value that is unknown after a Check is judged again once it is known. With no Check, the engine is asking about
/// the dependent of a resource that it deletes first, and acts on this answer alone.
fn is_sure(case: &Case, plan: &Plan, ledger: &Ledger) -> bool {
    plan.surely_replaces() || !(ledger.is_checked(case.urn) || ledger.lies_in_doubtful_replacement(case.id))
}

/// Whether the resource's own data forbids the act. A group has none, and is judged by its members.
fn is_guarded(case: &Case, policy: &Policy) -> bool {
    match (case.act, policy.protection) {
        (_, Protection::Off) => false,
        (Act::Erase(_), _) => true,
        (_, Protection::AllData) => case.rules.holds_data && case.id.group().as_ref() != Some(case.id),
        (Act::Replace(_), Protection::Stores) => case.rules.is_store(),
        (Act::Delete | Act::ReplaceOnRequest, Protection::Stores) => false,
    }
}

/// Before a replacement the engine deletes the stack's own members, so only a store among them is a reason to stop.
fn taken_along(case: &Case, ledger: &Ledger, policy: &Policy, members: &[Member]) -> Vec<String> {
    let counts = |member: &&Member| {
        let is_precious =
            |rules: &Rules| if policy.protection == Protection::AllData { rules.holds_data } else { rules.is_store() };
        (matches!(case.act, Act::Delete) || member.rules().is_some_and(is_precious))
            && !(member.is_by_product() || ledger.has_gone(&member.id))
            && !(policy.covers(&member.id) || ledger.is_allowed(&member.id))
    };
    members.iter().filter(counts).map(|member| member.id.to_string()).collect()
}

fn loss(
    case: &Case,
    policy: &Policy,
    loses_data: bool,
    moves_to: Option<&str>,
    name: NameAfterDelete,
    takes_along: bool,
) -> String {
    let id = case.id;
    let (cause, doing) = match case.act {
        Act::Erase(what) => return format!("{id} was not updated. {what}"),
        Act::Delete => (format!("{id} was not deleted."), "Deleting it"),
        Act::Replace(plan) => (format!("{id} would be replaced: {}.", plan.causes_in_words()), "That"),
        Act::ReplaceOnRequest => (format!("{id} would be replaced."), "That"),
    };
    let setting = if policy.protection == Protection::AllData { ", and the setting protectData is on" } else { "" };
    let own = id.subscription().unwrap_or_default();
    let sentences = [
        Some(cause),
        loses_data.then(|| format!("{doing} would lose the data in it{setting}.")),
        moves_to.map(|new| format!("It lies in the subscription {}, and the new one would be in {new}.", own.name())),
        match name {
            NameAfterDelete::Free => None,
            NameAfterDelete::TakenUntilPurged => {
                Some("The new one can have its name only if the old one is purged, which cannot be undone.".into())
            }
            NameAfterDelete::Taken => {
                Some("The new one could not be made: purge protection keeps the old one's name taken.".into())
            }
        },
        takes_along.then(|| format!("{doing} would take along:")),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The command allows the id and not the logical name, which resources of other types may have too.
pub fn way_on(case: &Case, ledger: &Ledger, policy: &Policy) -> (String, Command) {
    let is_deleted_first = !ledger.holds_any(case.urn);
    let command = match case.act {
        // With no Check this may be a destroy, or an `up` that no longer has this provider. A target suits both.
        Act::Delete if !ledger.has_program() => Command::pulumi(case.urn, &["destroy", "--target", &case.urn.0]),
        Act::ReplaceOnRequest => Command::replace(case.urn),
        // A replacement that no Diff came before was asked for on the command line.
        Act::Delete if ledger.is_checked(case.urn) && ledger.stored_id(case.urn).is_none() && is_deleted_first => {
            Command::replace(case.urn)
        }
        _ => Command::up(case.urn),
    };
    let keep = match (case.act, case.name) {
        (Act::Delete, _) if case.has_members => "To keep what it holds, set the resource option retainOnDelete on it.",
        (Act::Delete, _) => "To keep it, set the resource option retainOnDelete.",
        (Act::ReplaceOnRequest, _) => "To keep it, do not ask for a replacement.",
        (_, NameAfterDelete::Taken) => "Take the edit back, or give the new one another name.",
        _ => "To keep it, take the edit back.",
    };
    let (then, command) = match case.name {
        NameAfterDelete::Free => ("To accept the loss", command),
        NameAfterDelete::TakenUntilPurged => (
            "To accept the loss, and to purge all that this run deletes with the setting purgeOnDelete",
            command.with_variable(aznative_settings::PURGE_VARIABLE, "true"),
        ),
        NameAfterDelete::Taken => ("To accept the loss under another name", command),
    };
    let remedy = format!("{keep} {then}, add {:?} to the setting allowDataLoss, or run", case.urn.name());
    (remedy, policy.allowing(case.id, command))
}

fn not_what_was_imported(case: &Case, plan: &Plan) -> Refusal {
    Refusal {
        loss: format!(
            "{} was imported, and the program describes another resource: {}. Replacing it would lose the data in it.",
            case.id,
            plan.causes_in_words()
        ),
        along: Vec::new(),
        remedy:
            "Give the program the name, the parent and the location that Azure has. To replace it all the same, run"
                .to_owned(),
        command: Command::replace(case.urn),
    }
}
