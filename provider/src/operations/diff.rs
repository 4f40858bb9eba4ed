use aznative_catalog::{Param, Place};
use pulumi_rpc::{Change, ChangeKind, ChangeRequest, Diff, Map, Outcome, Path, State, Step, Value};

use crate::address;
use crate::plan::diff::{Circumstances, diff as diff_bodies};
use crate::secrets::{conceal_inputs, newly_secret, stop_at_secrets};
use crate::services;
use crate::session::Session;
use crate::shape::program_path;
use crate::state::{self, API_VERSION, IMPORTED, RANDOM_NAME};
use crate::target::{Source, Target};

pub async fn diff(session: &Session, request: ChangeRequest) -> Outcome<Diff> {
    let ChangeRequest { urn, old, news, ignored } = request;
    let mut old = state::upgrade(old);
    let token = Target::of_token(session.catalog, urn.token())?;
    let (old_target, target) = (token.of_inputs(&old.inputs, &old.outputs), token.of_inputs(&news, &old.outputs));
    // What Check marks secret by itself is no change, though the state of pulumi-azure-native has it in clear text.
    conceal_inputs(&old_target, &mut old.inputs);
    let after_import = old.inputs.contains_key(IMPORTED) && !news.contains_key(IMPORTED);

    let moves = moved_parameters(&old_target, &old, &target, &news);
    let keeps_id = moves.is_empty();
    let mut changes = moves;
    let mut warnings = Vec::new();
    if !after_import {
        changes.extend(version_change(&old_target, &old, &target, &news));
        changes.extend(query_changes(&target, &old.inputs, &news));
    }
    changes.extend(body_changes(&old_target, &old, &target, &news, after_import, &mut warnings));
    changes.retain(|change| !ignored.iter().any(|path| path.covers(&change.path)));
    stop_at_secrets(&mut changes, &old.inputs, &news);

    let causes: Vec<String> =
        changes.iter().filter(|change| change.replaces).map(|change| format!("`{}`", change.path)).collect();
    if !causes.is_empty() && target.def().rules.holds_data {
        warnings.push(format!(
            "The change of {} replaces this {}, and the data in it will be lost.",
            causes.join(", "),
            target.def().arm_type
        ));
    }
    for warning in warnings.into_iter().filter(|_| session.was_checked(&urn)) {
        session.engine.warn(&urn, warning).await;
    }
    let delete_first = !causes.is_empty() && keeps_id && !news.contains_key(RANDOM_NAME);
    Ok(Diff { changes, delete_first })
}

fn change(key: &str, old: bool, new: bool, replaces: bool) -> Change {
    let kind = match (old, new) {
        (false, true) => ChangeKind::Add,
        (true, false) => ChangeKind::Delete,
        _ => ChangeKind::Update,
    };
    Change { path: Path::key(key), kind, replaces }
}

/// Parameters are compared by position, because versions rename them, and with the id, which is where the resource is.
fn moved_parameters(old_target: &Target, old: &State, target: &Target, news: &Map) -> Vec<Change> {
    let id = services::behaviour(target.def()).path_of(address::split_version(&old.id).0);
    let in_id = address::inputs_of(target, id).unwrap_or_default();
    let mut before = address::path_values(old_target, &old.inputs);
    before.retain(|_| address::have_like_paths(old_target.own, target.own));
    let moved = address::path_values(target, news).into_iter().enumerate().filter_map(|(at, (param, value))| {
        let value = value?;
        let is_same = |known: &Value| address::is_same_name(target, param, known, &value);
        let declared = before.get(at).and_then(|(_, value)| value.as_ref());
        let actual = in_id.iter().find(|(other, _)| other.wire == param.wire).map(|(_, value)| value);
        let stays = declared.is_some_and(is_same) || actual.is_some_and(is_same) || declared.or(actual).is_none();
        (!stays).then(|| change(&param.name, old.inputs.contains_key(param.name.as_str()), true, true))
    });
    moved.collect()
}

/// A default that has moved is no reason to write.
fn version_change(old_target: &Target, old: &State, target: &Target, news: &Map) -> Option<Change> {
    let (old_key, new_key) = (old_target.hatch_key(&old.inputs), target.hatch_key(news));
    let differs = old_target.api_version != target.api_version
        || target.chosen_by(news).is_some_and(|(version, _)| version.is_unknown());
    match (old_key, new_key) {
        (Some(key), None) => Some(change(key, true, false, false)),
        (_, Some(key)) => (differs || old_key.is_none()).then(|| change(key, old_key == new_key, true, false)),
        _ if target.source == Source::Parameter => {
            target.version_param().filter(|_| differs).map(|param| change(&param.name, true, true, false))
        }
        _ => (differs && !target.is_default)
            .then(|| change(API_VERSION, old.inputs.contains_key(API_VERSION), true, false)),
    }
}

fn query_changes(target: &Target, olds: &Map, news: &Map) -> Vec<Change> {
    let value = |param: &Param, inputs: &Map| {
        let given = inputs.get(param.name.as_str()).filter(|value| !value.is_null()).map(|value| value.plain().clone());
        given.or_else(|| param.default.as_ref().map(|default| default.to_json().into()))
    };
    let in_query = target.params().filter(|param| param.place == Place::Query && param.wire != "api-version");
    let changed = in_query.filter(|param| value(param, olds) != value(param, news));
    changed
        .map(|param| {
            change(&param.name, olds.contains_key(param.name.as_str()), news.contains_key(param.name.as_str()), false)
        })
        .collect()
}

fn body_changes(
    old_target: &Target,
    old: &State,
    target: &Target,
    news: &Map,
    after_import: bool,
    warnings: &mut Vec<String>,
) -> Vec<Change> {
    let (old_program, program) =
        (Value::Object(old_target.body_inputs(&old.inputs)), Value::Object(target.body_inputs(news)));
    if old_program == program && !program.has_unknown() {
        return Vec::new();
    }
    let id = address::split_version(&old.id).0;
    let (before, declared, baseline) =
        (old_target.declared(&old.inputs, id), target.declared(news, id), old_target.baseline(&old.outputs));
    let across_versions = old_target.resource().api_version() != target.resource().api_version();
    let mut found = diff_bodies(
        &target.body_place(),
        &before,
        &declared,
        &baseline,
        Circumstances { after_import, across_versions },
    );
    if !after_import && found.changes.is_empty() {
        // Only an update can take a value's clear text out of the stored outputs.
        found.changes.extend(newly_secret(&before, &declared, &baseline).map(|path| Change {
            path,
            kind: ChangeKind::Update,
            replaces: false,
        }));
    }
    for path in found.unverified {
        let path = program_path(target.body_shape(), &program, &path);
        warnings.push(format!(
            "Azure does not return `{path}`, so the import could not compare it. It will be sent with the next update."
        ));
    }
    let mut changes = found.changes;
    for change in &mut changes {
        change.path = match change.kind {
            ChangeKind::Delete => program_path(old_target.body_shape(), &old_program, &change.path),
            _ => program_path(target.body_shape(), &program, &change.path),
        };
        // Two versions may shape one input differently. That is the move's doing, not the program's.
        let is_as_before =
            matches!(change.path.0.first(), Some(Step::Key(key)) if old_program.get(key) == program.get(key));
        change.replaces &= !(across_versions && is_as_before);
    }
    changes
}
