//! Where a resource is: its parameters to an ARM id, and back.

use aznative_catalog::{ArmId, Format, Param, ParamLocation, Resource, ResourceRef, Type, path};
use aznative_messages::Refused;
use pulumi_value::{Map, Value};

use crate::body::region;
use crate::error::Result;
use crate::state::VERSION_SUFFIX;
use crate::target::Target;

/// Why a text cannot stand for a path parameter. Any of these would address another resource.
pub fn unfit_for_path(param: &Param, text: &str) -> Option<&'static str> {
    match text {
        _ if text.split('/').any(|segment| segment == "." || segment == "..") => Some("must not be `.` or `..`"),
        _ if text.contains(VERSION_SUFFIX) => Some("must not hold `?api-version=`"),
        _ if param.spans_segments => None,
        "" => Some("must not be empty"),
        _ => text.contains('/').then_some("must be a plain name, with no `/`"),
    }
}

fn path_params(params: &'static [Param]) -> impl Iterator<Item = &'static Param> {
    params.iter().filter(|param| param.place == ParamLocation::Path)
}

pub fn value_of(param: &Param, inputs: &Map) -> Option<Value> {
    let given = inputs.get(param.name.as_str()).filter(|value| !value.is_null() && !param.hidden).cloned();
    given.or_else(|| param.default.as_ref().filter(|_| param.required).map(|default| default.to_json().into()))
}

/// Whether two versions' path parameters stand for one another, one by one. A few versions split or join a scope.
pub fn have_like_paths(a: ResourceRef, b: ResourceRef) -> bool {
    path::family(&a.def.path) == path::family(&b.def.path)
}

/// The version whose template addresses the resource: the pinned one, if the program's parameters can fill it.
fn addressed_by(target: &Target) -> &'static Resource {
    target.pinned.filter(|pinned| have_like_paths(*pinned, target.own)).unwrap_or(target.own).def
}

/// Each path parameter of the program's version, with its value. Under the escape hatch, either version's name will do.
pub fn path_values(target: &Target, inputs: &Map) -> Vec<(&'static Param, Option<Value>)> {
    let pairs = path_params(&target.own.def.params).zip(path_params(&addressed_by(target).params));
    let value = |own: &Param, pinned: &Param| {
        let is_renamed = !inputs.contains_key(own.name.as_str()) && inputs.contains_key(pinned.name.as_str());
        value_of(if is_renamed { pinned } else { own }, inputs)
    };
    pairs.map(|(own, pinned)| (own, value(own, pinned))).collect()
}

/// Fills a template. `subscription` serves where the program names none.
pub fn fill(template: &str, values: &[(&Param, Option<Value>)], subscription: &str) -> Result<String> {
    let mut id = String::new();
    let mut rest = template;
    while let Some((literal, (wire, after))) =
        rest.split_once('{').and_then(|(literal, tail)| Some((literal, tail.split_once('}')?)))
    {
        let unfilled = || Refused::unexpected(format!("the spec has no parameter for `{wire}` in the path {template}"));
        let (param, value) = values.iter().find(|(param, _)| param.wire == wire).ok_or_else(unfilled)?;
        let is_subscription = param.wire.eq_ignore_ascii_case("subscriptionId");
        let text = value.as_ref().and_then(Value::to_text).or(is_subscription.then(|| subscription.to_owned()));
        let text = text.ok_or_else(|| Refused::new(format!("`{}` is required", param.name), "Give it as a text."))?;
        if let Some(why) = unfit_for_path(param, &text) {
            return Err(Refused::new(
                format!("`{}` {why}", param.name),
                "Correct it: it is a part of the resource's id.",
            )
            .into());
        }
        id.push_str(literal);
        id.push_str(&text);
        rest = after;
    }
    id.push_str(rest);
    Ok(id.split('/').filter(|segment| !segment.is_empty()).flat_map(|segment| ["/", segment]).collect())
}

/// The id that inputs name.
pub fn id_of(target: &Target, inputs: &Map, subscription: &str) -> Result<ArmId> {
    let values = path_values(target, inputs).into_iter().map(|(_, value)| value);
    let values: Vec<_> = path_params(&addressed_by(target).params).zip(values).collect();
    fill(&addressed_by(target).path, &values, subscription).map(ArmId::new)
}

pub fn needs_subscription(values: &[(&Param, Option<Value>)]) -> bool {
    values.iter().any(|(param, value)| value.is_none() && param.wire.eq_ignore_ascii_case("subscriptionId"))
}

pub fn query(params: &[Param], inputs: &Map) -> Vec<(String, String)> {
    let text = |value: Value| {
        let joined =
            value.as_array().map(|items| items.iter().filter_map(Value::to_text).collect::<Vec<_>>().join(","));
        joined.unwrap_or_else(|| value.to_text().unwrap_or_else(|| value.reveal().to_string()))
    };
    let in_query = params.iter().filter(|param| param.place == ParamLocation::Query && param.wire != "api-version");
    in_query.filter_map(|param| Some((param.wire.to_string(), text(value_of(param, inputs)?)))).collect()
}

/// The inputs that name an id, by the parameters of the program's version. None if it is another type's id.
pub fn inputs_of(target: &Target, id: &ArmId) -> Option<Vec<(&'static Param, Value)>> {
    // A resource that only our code serves may have one more segment in its id than in its path.
    let shorter = id.rsplit_once('/').map(|(path, _)| path).filter(|_| target.def().rules.synthetic);
    let (resource, captured) = [target.own]
        .into_iter()
        .chain(target.pinned.filter(|pinned| have_like_paths(*pinned, target.own)))
        .find_map(|resource| Some((resource, resource.capture(id).or_else(|| resource.capture(shorter?))?)))?;
    let starts_the_path = |param: &Param| {
        path::placeholders(&resource.def.path).next() == Some(&param.wire) && resource.def.path.starts_with("/{")
    };
    let pairs = path_params(&target.own.def.params).zip(path_params(&resource.def.params));
    let inputs = pairs.filter_map(|(own, matched)| {
        let text = &captured.iter().find(|(wire, _)| *wire == matched.wire)?.1;
        let value = match (&own.ty, text.parse()) {
            (Type::Integer(_) | Type::Number(_), Ok(number)) => Value::number(number),
            _ if starts_the_path(matched) => format!("/{text}").into(),
            _ => text.as_str().into(),
        };
        Some((own, value))
    });
    Some(inputs.collect())
}

/// ARM ignores case in names. A data plane, whose names span segments, does not.
pub fn is_same_name(target: &Target, param: &Param, a: &Value, b: &Value) -> bool {
    let (Some(a), Some(b)) = (a.to_text(), b.to_text()) else { return false };
    let (a, b) = (a.trim_matches('/'), b.trim_matches('/'));
    match &param.ty {
        _ if target.def().rules.synthetic && param.spans_segments => a == b,
        Type::String(Some(rules)) if rules.format == Some(Format::Region) => region(a) == region(b),
        _ => a.to_lowercase() == b.to_lowercase(),
    }
}
