//! Check: completes a program's inputs, and reports all that is wrong with them at once.

mod auto_name;
mod defaults;
mod patterns;
mod strays;
pub mod validate;

use pulumi_rpc::{CheckRequest, Checked, Fault, Map, Path, Value};

pub use self::defaults::group_location;
pub use self::strays::unknown_property;
use crate::address;
use crate::error::Result;
use crate::import_notes;
use crate::secrets;
use crate::services::{self, Inspection, Severity};
use crate::session::Session;
use crate::shape::program_path;
use crate::state::{self, API_VERSION};
use crate::target::{HATCH, SAFE_HATCH, Source, Target};

#[derive(Default)]
pub struct Report {
    pub faults: Vec<Fault>,
    pub warnings: Vec<String>,
}

impl Report {
    pub fn fail(&mut self, path: Path, reason: impl Into<String>) {
        self.faults.push(Fault { path, reason: reason.into() });
    }
}

pub async fn check(session: &Session, request: CheckRequest) -> Result<Checked> {
    let token = Target::of_token(session.catalog, request.urn.token())?;
    session.note_checked(&request.urn);
    // Only `pulumi import` checks what Read gave it as if that were a program.
    if request.news.contains_key(state::IMPORTED) && !token.is_default {
        import_notes::leave(token.own.version);
    }
    let mut report = Report::default();
    if !validate::nesting(&request.news, &mut report) {
        return Ok(Checked { values: Map::new(), faults: report.faults });
    }
    let mut inputs = request.news.clone();
    inputs.iter_mut().for_each(|(key, value)| address::strip_versions(key, value));
    if let Some(param) = token.version_param().filter(|_| session.settings.serves_peer_sdk) {
        // In pulumi-azure-native v2 the generic resource had no such input, and went at its own version.
        inputs.entry(param.name.to_string()).or_insert_with(|| token.api_version.as_str().into());
    }
    let target = choose_version(session, &token, &inputs, &request.olds, &mut report);

    auto_name::fill(&target, &request, &mut inputs, &mut report);
    defaults::fill_location(session, &target, &request, &mut inputs, &mut report).await;
    defaults::fill_tags(session, &target, &mut inputs);
    defaults::fill_required(&target, &mut inputs);
    target.stamp(&mut inputs);
    if target.chosen_by(&inputs).is_some_and(|(version, _)| version.is_unknown()) {
        inputs.insert(API_VERSION.to_owned(), Value::Unknown);
    }

    secrets::conceal_inputs(&target, &mut inputs);
    validate::parameters(&address::path_values(&target, &inputs), &target, &inputs, &mut report);
    let shaped = target.shaped(&inputs);
    strays::report(session, &target, &inputs, &shaped.strays, &mut report);
    if !target.is_lenient() {
        validate::body(&target.body_place(), &shaped.wire, &Value::Object(inputs.clone()), &mut report);
    }
    inspect(session, &target, &request, &inputs, shaped.wire, &mut report).await;

    for warning in report.warnings {
        session.engine.warn(&request.urn, warning).await;
    }
    Ok(Checked { values: inputs, faults: report.faults })
}

fn choose_version(session: &Session, token: &Target, inputs: &Map, olds: &Map, report: &mut Report) -> Target {
    check_hatch(inputs, token.has_real_api_version(), report);
    if let Some(version) =
        state::text(inputs, HATCH).filter(|_| token.has_real_api_version() && !inputs.contains_key(state::IMPORTED))
        && token.service.versions_of(token.own).iter().any(|resource| resource.api_version() == version)
    {
        report.warnings.push(format!(
            "`{HATCH}` is a property of {} itself, and {version:?} is one of that resource's own ARM versions. If a transform \
             was meant to choose the version of the requests, have it set `{SAFE_HATCH}`, as withApiVersion does.",
            token.label()
        ));
    }
    let target = match token.chosen_by(inputs) {
        Some((version, source)) => token.pinned_to(version.as_str().unwrap_or(&token.api_version), source),
        None if token.hatch_key(olds).is_some() => token.clone(),
        None => token.clone().no_older_than(olds),
    };
    if state::text(inputs, API_VERSION)
        .is_some_and(|given| given != target.api_version && Some(given) != state::text(olds, API_VERSION))
    {
        report.fail(
            Path::key(API_VERSION),
            format!("`{API_VERSION}` only reports the version. To choose one, set `{SAFE_HATCH}`"),
        );
    }
    match target.source {
        Source::Token if target.is_default && session.settings.serves_peer_sdk => {
            version_that_carries(target, inputs, olds)
        }
        _ => target,
    }
}

/// For resources and functions alike.
pub fn check_hatch(inputs: &Map, has_real_api_version: bool, report: &mut Report) {
    let given = |key| inputs.get(key).filter(|_| key == SAFE_HATCH || !has_real_api_version);
    for (key, value) in [SAFE_HATCH, HATCH].into_iter().filter_map(|key| Some((key, given(key)?))) {
        if !value.is_unknown() && value.as_str().is_none_or(|text| text.trim().is_empty()) {
            report.fail(
                Path::key(key),
                format!("`{key}` must be an API version as a non-empty string, such as \"2024-03-01\""),
            );
        }
    }
    if let (Some(safe), Some(plain)) = (given(SAFE_HATCH).and_then(Value::as_str), given(HATCH).and_then(Value::as_str))
        && safe != plain
    {
        report.fail(
            Path::key(HATCH),
            format!("`{HATCH}` is {plain:?} and `{SAFE_HATCH}` is {safe:?}. They mean the same: set one"),
        );
    }
}

/// An SDK of pulumi-azure-native writes for its own default, which it does not name.
fn version_that_carries(default: Target, inputs: &Map, olds: &Map) -> Target {
    let carries = |target: &Target| {
        let (shaped, mut report) = (target.shaped(inputs), Report::default());
        validate::body(&target.body_place(), &shaped.wire, &Value::Null, &mut report);
        report.faults.is_empty() && shaped.strays.iter().all(|stray| strays::is_peers_spelling(stray.kind))
    };
    if carries(&default) {
        return default;
    }
    let mut others = default.service.versions_of(default.own);
    others.sort_by_key(|other| {
        (
            Some(other.api_version()) == state::text(olds, API_VERSION),
            !aznative_catalog::naming::is_preview(other.api_version()),
        )
    });
    others.iter().rev().map(|other| default.moved_to(other.api_version())).find(carries).unwrap_or(default)
}

/// The checks that a service has code for. Under the hatch they only warn.
async fn inspect(
    session: &Session,
    target: &Target,
    request: &CheckRequest,
    inputs: &Map,
    declared: Value,
    report: &mut Report,
) {
    let old =
        (!request.olds.is_empty()).then(|| target.of_inputs(&request.olds, &Map::new()).shaped(&request.olds).wire);
    let follows_import = request.olds.contains_key(state::IMPORTED);
    let inspection = Inspection { session, urn: &request.urn, target, inputs, declared, old, follows_import };
    let findings = services::behaviour(target.def()).inspect(&inspection).await;
    let program = Value::Object(if findings.is_empty() { Map::new() } else { inputs.clone() });
    for finding in findings {
        let path = program_path(target.body_shape(), &program, &finding.path);
        let text = format!("`{path}`: {}", finding.text);
        if finding.severity == Severity::Warning || target.source == Source::Hatch {
            report.warnings.push(text);
        } else {
            // The service can say why, where validation only says what.
            report.faults.retain(|fault| fault.path != path || fault.reason.starts_with(&format!("`{path}`: ")));
            report.fail(path, text);
        }
    }
}
