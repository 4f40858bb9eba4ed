//! Values that are declared on a resource and live at a sub-resource of it, as a database's throughput does.

use aznative_arm::Method;
use aznative_catalog::{Mark, SubResource};
use pulumi_rpc::{Map, Value};

use crate::error::Result;
use crate::plan::Update;
use crate::resource::{ArmResource, Write};
use crate::values::{Body, WirePath};

/// Each with its wire path, and what the program declares there.
fn declared<'r>(resource: &'r ArmResource) -> Vec<(&'r str, &'r SubResource, &'r Map)> {
    let marks = resource.target.def().rules.marks.iter();
    let each = marks.filter_map(|(path, mark)| {
        let Mark::StoredAt(place) = mark else { return None };
        Some((path.as_str(), place, resource.declared.at(path)?.as_object().filter(|value| !value.is_empty())?))
    });
    each.collect()
}

/// Puts the declared ones into Azure's answer.
pub async fn read(resource: &ArmResource<'_>, answer: &mut Body, unreadable: &mut Vec<WirePath>) -> Result<()> {
    for (path, place, wanted) in declared(resource) {
        match resource.get(&format!("{}{}", resource.id, place.path)).await {
            Ok(found) => {
                let values = found.iter().flat_map(|found| found.at(&place.at)?.as_object()).flatten();
                let own: Map =
                    values.filter(|(key, _)| wanted.contains_key(*key)).map(|(k, v)| (k.clone(), v.clone())).collect();
                if !own.is_empty() {
                    answer.set(path, Value::Object(own));
                }
            }
            Err(error) if error.status().is_some() => {
                resource.warn(format!("Drift in `{path}` cannot be seen: {error}")).await;
                unreadable.push(WirePath::parse(path));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// An update changes a value at its sub-resource only if that shows it. Otherwise it goes in the resource's own body.
fn written_apart<'r>(resource: &'r ArmResource, write: &Write) -> Vec<(&'r str, &'r SubResource, &'r Map)> {
    let mut all = declared(resource);
    all.retain(|(path, place, _)| place.write && write.live.body().is_some_and(|live| live.at(path).is_some()));
    all
}

/// The write to the resource itself, with `{}` in place of each value that is written to a sub-resource instead.
pub fn without(resource: &ArmResource, write: &Write) -> Write {
    let mut body = write.body.clone();
    written_apart(resource, write).into_iter().for_each(|(path, ..)| body.set(path, Value::empty_object()));
    write.with_body(body)
}

pub async fn write(resource: &ArmResource<'_>, update: &Update<'_>, write: &Write) -> Result<()> {
    for (path, place, _) in written_apart(resource, write).into_iter().filter(|(path, ..)| update.has_changed(path)) {
        let mut body = Body::default();
        body.set(&place.at, write.body.at(path).cloned().unwrap_or_default());
        let request = resource.request(Method::Put, &format!("{}{}", resource.id, place.path));
        resource.send(request.json(body.reveal()).long_running(true)).await?;
    }
    Ok(())
}
