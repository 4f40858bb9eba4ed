//! What the user is told of the values that an update keeps, could lose, or has not changed.

use aznative_messages::Refused;
use pulumi_rpc::{Path, Step};

use super::wording::named;
use crate::error::Error;
use crate::plan::{Hazard, NotRemoved, Unmet, UnmetKind, Written};
use crate::resource::ArmResource;
use crate::secrets::shown_path;
use crate::shape::program_path;
use crate::target::Target;
use crate::values::{Inputs, WirePath};

/// Spells wire paths as the program does, and no further than to a secret.
pub fn speller<'a>(target: &'a Target, inputs: [&'a Inputs; 2]) -> impl Fn(&WirePath) -> Path + 'a {
    let program = inputs[0].to_value();
    move |path| shown_path(&program_path(target.body_shape(), &program, path), inputs)
}

fn names<'p>(resource: &ArmResource, all: impl IntoIterator<Item = (&'p WirePath, Option<String>)>) -> String {
    let spell = speller(&resource.target, [resource.inputs, &resource.stored.inputs]);
    named(all.into_iter().map(|(path, name)| (spell(path), name)))
}

pub fn of_hazard(path: &Path, hazard: &Hazard) -> Refused {
    match hazard {
        Hazard::ErasesSecret(owner) => Refused::new(
            format!(
                "This update would erase `{path}`{}: Azure holds a secret there that it does not let us read.",
                owner.as_ref().map(|name| format!(" ({name:?})")).unwrap_or_default()
            ),
            "The secret needs a value: declare it in the program.",
        ),
        Hazard::ItemsUnclear => Refused::new(
            format!(
                "`{path}` is in ignoreChanges, and it is unclear which of Azure's items it belongs to: one has been \
                 renamed, or they have shifted."
            ),
            "Give the items the names and the order that Azure has, or declare the value and take it out of \
             ignoreChanges for one run.",
        ),
        Hazard::RevertsIgnored => Refused::new(
            format!(
                "`{path}` is in ignoreChanges and cannot be read, so this update would put back the value that was \
                 last deployed."
            ),
            "Declare the value that it has now, and take it out of ignoreChanges for one run.",
        ),
    }
}

pub fn of_not_removed(resource: &ArmResource, written: &Written) -> Vec<String> {
    let of_kind = |kind| {
        let all =
            written.not_removed.iter().filter(|(.., why)| *why == kind).map(|(path, name, _)| (path, name.clone()));
        Some(names(resource, all)).filter(|names| !names.is_empty())
    };
    let strays = of_kind(NotRemoved::Stray).map(|names| {
        format!(
            "This update kept {names}, which someone has added, because no preview showed its removal. The next refresh \
             shows it as drift, and the update after that removes it."
        )
    });
    let in_removed = of_kind(NotRemoved::InRemoved).map(|names| {
        format!(
            "This update kept {names}, which the program never declared, and so the object around it stays. To remove \
             that whole, declare the value for one run."
        )
    });
    strays
        .into_iter()
        .chain(of_kind(NotRemoved::NewChild).map(|names| of_new_children(&names)))
        .chain(in_removed)
        .collect()
}

pub fn of_children_found(resource: &ArmResource, children: &[(WirePath, Option<String>)]) -> Option<String> {
    let all = children.iter().map(|(path, name)| (path, name.clone()));
    (!children.is_empty()).then(|| of_new_children(&names(resource, all)))
}

fn of_new_children(names: &str) -> String {
    format!(
        "Azure has {names} beside the items that the program declares. It may be managed elsewhere, so it stays. To \
         treat such items as drift, add the list's name to the setting ownedLists."
    )
}

/// What to add to an error by which Azure refuses the body.
pub fn of_carried(resource: &ArmResource, error: &Error, carried: &[WirePath]) -> Option<String> {
    let is_refusal = matches!(error.status(), Some(400 | 409 | 422))
        || error.arm().is_some_and(|it| it.status().is_none() && it.code().is_some());
    (is_refusal && !carried.is_empty()).then(|| {
        format!(
            "The update also carried values that the program does not declare, as Azure had them: {}. If Azure refuses \
             one of these, declare it with the value that you want.",
            names(resource, carried.iter().map(|path| (path, None)))
        )
    })
}

pub fn of_no_effect(resource: &ArmResource, unmet: &[Unmet]) -> Error {
    let of_kind = |is_unchanged: bool| {
        let all = unmet.iter().filter(|it| (it.kind == UnmetKind::Unchanged) == is_unchanged);
        Some(names(resource, all.map(|it| (&it.path, it.name.clone())))).filter(|names| !names.is_empty())
    };
    let unchanged = of_kind(true).map(|names| format!("shows {names} as before"));
    let faults: Vec<String> = unchanged.into_iter().chain(of_kind(false).map(|names| format!("has {names}"))).collect();
    let has_tags = unmet.iter().any(|it| it.path.steps().first() == Some(&Step::from("tags")));
    Error::refused(
        format!("Azure accepted the update of {}, and still {}.", resource.id, faults.join(", and still ")),
        format!(
            "The next `pulumi up` tries again. If Azure does not make this change in place, take the edit back. If \
             something else sets the value, add it to the resource option ignoreChanges{}.",
            if has_tags { ", or the tag to the setting ignoreTags" } else { "" }
        ),
    )
}

pub fn of_left_by_azure(resource: &ArmResource, left: &[Unmet]) -> String {
    let names = names(resource, left.iter().map(|it| (&it.path, None)));
    format!("Azure kept {names}, which the program no longer declares. To change a value, declare the one you want.")
}
