//! Inputs that stand in for another, as `roleDefinitionName` does for `roleDefinitionId`.

use aznative_catalog::Alternative;
use pulumi_rpc::{Map, Path, Urn, Value};

use super::Report;
use crate::services;
use crate::session::Session;
use crate::target::Target;

/// Replaces each alternative input with the one that it stands for, as `roleDefinitionName` with `roleDefinitionId`.
/// Only the latter is stored, so a switch between the two is no change.
pub async fn resolve(session: &Session, urn: &Urn, target: &Target, inputs: &mut Map, report: &mut Report) {
    for Alternative { input, in_place_of, .. } in target.def().rules.alternatives() {
        let Some(given) = inputs.remove(input.as_str()).filter(|given| !given.is_null()) else { continue };
        if inputs.get(in_place_of.as_str()).is_some_and(|other| !other.is_null()) {
            report.fail(Path::key(input), format!("`{input}` and `{in_place_of}` say the same thing: set one"));
            continue;
        }
        let resolved = match given.as_str().filter(|text| !text.trim().is_empty()) {
            _ if given.is_unknown() => Ok(Value::Unknown),
            Some(text) => {
                let outcome = services::behaviour(target.def()).resolve(session, urn, text, inputs).await;
                let hidden = given.is_secret().then_some(text);
                outcome
                    .map(Value::from)
                    .map_err(|error| aznative_arm::redact(&format!("`{input}`: {error}"), hidden.into_iter()))
            }
            None => Err(format!("`{input}` must be a string that is not empty")),
        };
        let value = resolved.unwrap_or_else(|reason| {
            report.fail(Path::key(input), reason);
            Value::Unknown
        });
        inputs.insert(in_place_of.to_string(), value);
    }
}
