//! What the user is told of a plan, and of what became of it.

use aznative_catalog::ArmId;
use pulumi_rpc::{Path, Step, Urn};

use crate::error::Error;
use crate::plan::{Doubt, Note, Plan, Verdict};
use crate::refusal::Command;
use crate::values::WirePath;

/// Azure has no one code for it. These are in lower case and without spaces, so they match codes and messages alike.
const CANNOT_CHANGE: &[&str] = &[
    "immutable",
    "cannotbechanged",
    "cannotchange",
    "cannotbeupdated",
    "cannotupdate",
    "cannotbemodified",
    "cannotmodify",
    "cannotbealtered",
    "changenotallowed",
    "changeisnotallowed",
    "updatenotallowed",
    "updatenotpermitted",
    "notallowedtobeupdated",
    "notallowedtochange",
    "onlybesetatcreat",
    "onlybesetduringcreat",
    "invalidresourcelocation",
];

/// "It cannot be changed because it is in use" will pass, as "while it is stopped" will. No replacement is advised.
const PASSING_STATES: &[&str] = &["isinuse", "areinuse", "inprogress", "isrunning", "isattached"];

/// Any message may hold these words.
const TOO_COMMON: &[&str] = &["id", "name", "properties", "resource", "type", "value"];
const MOST_WORDS_IN_A_NAME: usize = 6;
const MOST_NAMED: usize = 30;

pub fn listed<'p>(paths: impl IntoIterator<Item = &'p Path>) -> String {
    let mut names: Vec<String> = paths.into_iter().map(|path| format!("`{path}`")).collect();
    names.dedup();
    names.join(", ")
}

/// An item that has a name is shown as its list with that name, as in `` `securityRules` ("rdp") ``.
pub fn named(all: impl IntoIterator<Item = (Path, Option<String>)>) -> String {
    let in_words = |(mut path, name): (Path, Option<String>)| match name {
        Some(name) if matches!(path.0.last(), Some(Step::Index(_))) => {
            path.0.pop();
            format!("`{path}` ({name:?})")
        }
        _ => format!("`{path}`"),
    };
    let mut names: Vec<String> = all.into_iter().map(in_words).collect();
    names.dedup();
    let more = names.split_off(names.len().min(MOST_NAMED)).len();
    names.extend((more > 0).then(|| format!("and {more} more")));
    names.join(", ")
}

fn noted(plan: &Plan, wanted: Note) -> Option<String> {
    let notes = plan.notes.iter().filter(|(.., note)| *note == wanted);
    Some(named(notes.map(|(path, name, _)| (path.clone(), name.clone())))).filter(|names| !names.is_empty())
}

/// The error for a plan that would delete children which may never have been the program's.
pub fn of_abandoned(plan: &Plan, id: &ArmId) -> Option<Error> {
    noted(plan, Note::Abandoned).map(|lists| {
        Error::refused(
            format!(
                "{lists} has left the program, and it is unclear whether its items in {id} are the program's or only \
                 came with an import."
            ),
            "To delete them, declare it as an empty list. To keep them, add it to the resource option ignoreChanges for \
             one run.",
        )
    })
}

pub fn of_plan(plan: &Plan, arm_type: &str, holds_data: bool) -> Vec<String> {
    let loss = if holds_data { " The data in it will be lost." } else { "" };
    if plan.replaces() {
        return vec![format!("This {arm_type} is replaced: {}.{loss}", plan.causes_in_words())];
    }
    let doubted = |doubt| {
        let edits = plan.edits.iter().filter(|edit| edit.verdict == Verdict::Doubtful(doubt));
        Some(listed(edits.map(|edit| &edit.path))).filter(|paths| !paths.is_empty())
    };
    let unknown = doubted(Doubt::UnknownContainer).map(|paths| {
        let loss = if holds_data { ", and lose the data in it" } else { "" };
        format!("{paths} is not known yet. It is planned as an update, and may yet replace this {arm_type}{loss}.")
    });
    let unproven = doubted(Doubt::TooLittleEvidence).map(|paths| {
        format!(
            "Azure may refuse to change {paths} in place. It is planned as an update, because this {arm_type} holds \
             data and it is not sure that a replacement is needed."
        )
    });
    let unverified = noted(plan, Note::Unverified).map(|paths| {
        format!(
            "Azure does not return {paths}, so the import could not compare it. It will be sent with the next update of \
             more than the tags."
        )
    });
    let unmatched = noted(plan, Note::Unmatched).map(|paths| {
        format!(
            "The import found another {paths} than the program declares. Azure does not return every value as it was \
             sent, and this one cannot change in place, so that counts as no change. Check that you mean this {arm_type}."
        )
    });
    let unlisted = noted(plan, Note::Unlisted).map(|items| {
        format!("This update removes {items}: Azure has it, and the list that the program now declares does not.")
    });
    let undone = noted(plan, Note::Undone)
        .map(|paths| format!("This update takes back what the failed one may have done to {paths}."));
    let refitted = noted(plan, Note::Refitted).filter(|_| plan.writes()).map(|paths| {
        format!("This update leaves out {paths}, so that Azure can fit it to the edit. To keep its value, declare it.")
    });
    let left_behind = noted(plan, Note::LeftBehind).map(|paths| {
        format!(
            "The API version of this update has no {paths}, which an import found or someone has set, so Azure may \
             reset it. To keep it for sure, stay on a version that has it."
        )
    });
    let stores_owners = (plan.has_owners_to_store && !plan.writes()).then(|| {
        "This update writes nothing to Azure. It stores which of the imported values are in ignoreChanges.".to_owned()
    });
    [unknown, unproven, unverified, unmatched, unlisted, undone, refitted, left_behind, stores_owners]
        .into_iter()
        .flatten()
        .collect()
}

pub fn of_other_subscription(id: &ArmId, providers: &str) -> String {
    let own = id.subscription().unwrap_or_default();
    format!(
        "This resource lies in the subscription {}, and is managed there. The provider makes new ones in {providers}.",
        own.name()
    )
}

/// What to add to an error by which Azure says that a value cannot change.
pub fn of_refusal(
    error: &Error,
    plan: &Plan,
    in_body: impl Fn(&Path) -> WirePath,
    urn: &Urn,
    holds_data: bool,
) -> Option<String> {
    let said = error.arm()?.reason().to_lowercase().replace("can't", "cannot").replace(' ', "");
    let is_for_good = |words: &&str| said.split_once(words).is_some_and(|(_, rest)| !rest.starts_with("while"));
    let will_pass = error.arm()?.is_transient() || PASSING_STATES.iter().any(|state| said.contains(state));
    if will_pass || !CANNOT_CHANGE.iter().any(is_for_good) {
        return None;
    }
    let reason = error.arm()?.reason().to_lowercase();
    let words: Vec<&str> = reason.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_named = |path: &&Path| [path, &&in_body(path).0].into_iter().any(|path| mentions(&words, path));
    let named = listed(plan.edits.iter().map(|edit| &edit.path).filter(is_named));
    if named.is_empty() {
        return Some(
            "Azure names no value that the program has changed, so a replacement may not help. If it names another, \
             declare that as Azure has it."
                .to_owned(),
        );
    }
    Some(format!(
        "Azure cannot change {named} in place. Take the edit back, or replace the resource{}: {}run\n  {}",
        if holds_data { " and lose the data in it" } else { "" },
        if plan.deletes_first { "set its resource option deleteBeforeReplace, and " } else { "" },
        Command::replace(urn),
    ))
}

/// Whether a message has the property's name, as in `accessTier` or `access tier`. For `sku.name`, that is `sku`.
fn mentions(words: &[&str], path: &Path) -> bool {
    let keys = path.0.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.to_lowercase()) } else { None });
    let Some(key) = keys.rev().find(|key| !TOO_COMMON.contains(&key.as_str())) else { return false };
    (1..=MOST_WORDS_IN_A_NAME).any(|length| words.windows(length).any(|run| run.concat() == key))
}
