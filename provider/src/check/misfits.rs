//! What to say of an input that its version has no place for.

use std::cell::LazyCell;

use aznative_catalog::Direction;
use aznative_catalog::naming::{nearest, suggestion};
use pulumi_rpc::{Path, Step};

use super::Report;
use crate::advice::VersionAdvice;
use crate::peer::Sdk;
use crate::secrets::shown_path;
use crate::shape::{Misfit, MisfitKind};
use crate::target::{HATCH, SAFE_HATCH, Target};
use crate::values::Inputs;

fn key_of(misfit: &Misfit) -> &str {
    if let Some(Step::Key(key)) = misfit.path.0.last() { key } else { "" }
}

fn near_spellings<'n>(misfit: &Misfit, params: impl Iterator<Item = &'n str>) -> Vec<&'n str> {
    let fields = misfit.within.fields(Direction::Input).filter(|field| !field.is_hidden());
    let by_wire_name = misfit.within.fields(Direction::Input).find(|field| field.property.wire == key_of(misfit));
    let names = fields.map(|field| field.name.as_str()).chain(params.filter(|_| misfit.path.0.len() == 1));
    by_wire_name.map_or_else(|| nearest(key_of(misfit), names), |field| vec![field.name.as_str()])
}

fn misspells_hatch(misfit: &Misfit) -> bool {
    let key = key_of(misfit);
    misfit.path.0.len() == 1 && key != HATCH && key.replace(['_', '-', '$'], "").eq_ignore_ascii_case(HATCH)
}

/// The first sentence of the error about an input that does not fit, for resources and functions. The flag is true if
/// no other API version would help, as when two inputs conflict.
pub fn unknown_property<'n>(misfit: &Misfit, owner: &str, params: impl Iterator<Item = &'n str>) -> (String, bool) {
    let path = &misfit.path;
    if misspells_hatch(misfit) {
        return (
            format!(
                "`{path}` is not an input. Transforms use wire names in every language: spell it `{HATCH}` or `{SAFE_HATCH}`."
            ),
            true,
        );
    }
    match misfit.kind {
        MisfitKind::Conflict => {
            (format!("`{path}` and another input set the same property to different values. Keep one."), true)
        }
        MisfitKind::Container => (
            format!(
                "`{path}` is flattened in {owner}: put what it holds beside it. To send it as it is, set `{SAFE_HATCH}` in a transform."
            ),
            true,
        ),
        MisfitKind::ReadOnly => (format!("`{path}` is an output of {owner}, not an input."), false),
        MisfitKind::Unknown | MisfitKind::WireName | MisfitKind::Tolerated => {
            let hint = suggestion(&near_spellings(misfit, params));
            (format!("`{path}` is not a property of {owner}{}", if hint.is_empty() { "." } else { &hint }), false)
        }
    }
}

/// Takes out those that pulumi-azure-native dropped silently, and that stand unchanged in the state.
pub fn pass_over_dropped(
    target: &Target,
    inputs: &Inputs,
    previous: Option<&Inputs>,
    misfits: &mut Vec<Misfit>,
    report: &mut Report,
) {
    // Under the escape hatch they were sent.
    let Some(previous) = previous.filter(|previous| !misfits.is_empty() && target.hatch_key(previous).is_none()) else {
        return;
    };
    let (now, before) = (inputs.to_value(), previous.to_value());
    let mut dropped = target.never_known(inputs, misfits);
    dropped.retain(|path| now.walk(&path.0) == before.walk(&path.0));
    misfits.retain(|misfit| !dropped.contains(&misfit.path));
    report.warnings.extend(dropped.iter().map(|path| {
        let path = shown_path(path, [inputs]);
        format!(
            "`{path}` holds what no version of {} has, and is left out as it was before. Take it out of the program.",
            target.label()
        )
    }));
}

pub fn report(sdk: Sdk, target: &Target, inputs: &Inputs, misfits: &[Misfit], report: &mut Report) {
    let advice = LazyCell::new(|| VersionAdvice::new(target, inputs));
    let owner = format!("{} at {}", target.label(), target.resource().api_version());
    let params = || target.params().map(|param| param.name.as_str());
    for misfit in misfits {
        let must_fail = misfit.kind == MisfitKind::Conflict || misspells_hatch(misfit);
        let is_editions_name =
            misfit.path == Path::key("properties") && target.body_named_as_peer(Direction::Input).is_some();
        let is_allowed = target.is_lenient() || sdk.tolerates(misfit.kind) || is_editions_name;
        if must_fail || !is_allowed {
            let (text, is_complete) = unknown_property(misfit, &owner, params());
            // An old version that calls an output writable was wrong about it.
            let is_output = misfit.kind == MisfitKind::ReadOnly && !advice.newer_has(&misfit.path);
            let (text, is_complete) =
                if is_output { (format!("{text} Take it out."), true) } else { (text, is_complete) };
            report.fail(
                misfit.path.clone(),
                if is_complete { text } else { format!("{text} {}", advice.for_property(&misfit.path)) },
            );
            continue;
        }
        let hint = suggestion(&near_spellings(misfit, params()));
        let is_suspect = match misfit.kind {
            // At a version that the catalog lacks, unknown properties are to be expected.
            MisfitKind::Unknown => !target.is_beyond_catalog() && !advice.any_has(&misfit.path),
            MisfitKind::Tolerated => !hint.is_empty(),
            _ => false,
        };
        if is_suspect {
            report.warnings.push(format!(
                "No known version of {} has `{}`; it is sent as written{} {}",
                target.label(),
                misfit.path,
                if hint.is_empty() { "." } else { &hint },
                advice.catalog_end()
            ));
        }
    }
}
