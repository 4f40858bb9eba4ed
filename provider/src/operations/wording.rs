//! What the user is told of a plan, and of what became of it.

use pulumi_rpc::{Path, Step, Urn};

use crate::body::Fixed;
use crate::error::Error;
use crate::plan::{Cause, Doubt, Hazard, Plan, Verdict};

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

/// For a POSIX shell, in which a URN's `$` would otherwise expand.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn listed<'p>(paths: impl IntoIterator<Item = &'p Path>) -> String {
    let mut names: Vec<String> = paths.into_iter().map(|path| format!("`{path}`")).collect();
    names.dedup();
    names.join(", ")
}

pub fn causes(plan: &Plan) -> String {
    let fixed = |fixed| match fixed {
        Fixed::ByArm | Fixed::ByOverride => "cannot change in place",
        Fixed::OnceSet => "cannot change once it is set",
        Fixed::BySpec => "can be set only at creation, says Azure's spec",
    };
    let mut causes: Vec<String> = plan
        .causes()
        .map(|(path, cause)| match cause {
            Cause::Address => format!("`{path}` is a part of its id"),
            Cause::Changed(by) => format!("`{path}` {}", fixed(by)),
            Cause::Unknown(by) => format!("`{path}` is not known yet, and {}", fixed(by)),
        })
        .collect();
    causes.dedup();
    causes.join("; ")
}

pub fn of_plan(plan: &Plan, arm_type: &str, holds_data: bool) -> Vec<String> {
    let loss = if holds_data { " The data in it will be lost." } else { "" };
    if plan.replaces() {
        return vec![format!("This {arm_type} is replaced: {}.{loss}", causes(plan))];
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
    let unverified = plan.unverified.iter().map(|path| {
        format!(
            "Azure does not return `{path}`, so the import could not compare it. It will be sent with the next update."
        )
    });
    let released = plan.released.iter().map(|path| {
        format!(
            "`{path}` has left the program, and its items stay in Azure, because they may have come from an import and \
             not from the program. To delete them, keep them declared until you declare an empty list in their place."
        )
    });
    unknown.into_iter().chain(unproven).chain(unverified).chain(released).collect()
}

pub fn of_hazard(path: &Path, hazard: &Hazard) -> String {
    match hazard {
        Hazard::ErasesSecret(owner) => format!(
            "This update would erase `{path}`{}: Azure holds a secret there that it does not let us read. The secret \
             needs a value: declare it in the program.",
            owner.as_ref().map(|name| format!(" ({name:?})")).unwrap_or_default()
        ),
        Hazard::ItemsUnclear => format!(
            "ignoreChanges names values in the items of `{path}`. The items have no key and their number differs from \
             Azure's, so it is unclear which value belongs where. Declare the values and take them out of \
             ignoreChanges for one run."
        ),
        Hazard::ResendsIgnored => format!(
            "`{path}` is in ignoreChanges, but Azure does not return it. The update sends the value that was last \
             deployed, in place of any that was set since."
        ),
    }
}

/// What to add to an error by which Azure says that a value cannot change.
pub fn of_refusal(error: &Error, plan: &Plan, urn: &Urn, holds_data: bool) -> Option<String> {
    let said = error.arm()?.reason().to_lowercase().replace("can't", "cannot").replace(' ', "");
    // "It cannot be updated while it is stopped" is about a state that will pass.
    let is_for_good = |words: &&str| said.split_once(words).is_some_and(|(_, rest)| !rest.starts_with("while"));
    if error.arm()?.is_transient() || !CANNOT_CHANGE.iter().any(is_for_good) {
        return None;
    }
    let is_named = |path: &&Path| {
        let last_key = path.0.iter().rev().find_map(|step| if let Step::Key(key) = step { Some(key) } else { None });
        last_key.is_some_and(|key| said.contains(&key.to_lowercase()))
    };
    let edited = || plan.edits.iter().map(|edit| &edit.path);
    let suspects = match listed(edited().filter(is_named)) {
        named if !named.is_empty() => named,
        _ if plan.edits.len() == 1 => listed(edited()),
        _ if plan.edits.is_empty() => "a value".to_owned(),
        _ => format!("one of {}", listed(edited())),
    };
    Some(format!(
        "Azure cannot change {suspects} in place. Take the edit back, or replace the resource{}: {}run\n  pulumi up --replace {}",
        if holds_data { " and lose the data in it" } else { "" },
        if plan.deletes_first { "set its resource option deleteBeforeReplace, and " } else { "" },
        quoted(&urn.0),
    ))
}
