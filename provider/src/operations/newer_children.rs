//! A parent's write holds its children. At an older API version than theirs, it would strip what that version lacks.

use aznative_catalog::naming::{is_preview, version_order};
use pulumi_rpc::Value;

use super::operation::Operation;
use crate::body::{Place, is_empty, items};
use crate::error::{Error, Result};
use crate::plan::Update;
use crate::resource::{ArmResource, Write};
use crate::shape::MisfitKind;
use crate::target::Source;
use crate::values::WirePath;

/// The same write at the newest stable version, if the children have values that only it can carry.
///
/// Under the escape hatch every request keeps to the version that the user chose.
pub async fn write_for<'a>(
    operation: &Operation<'a>,
    update: &Update<'_>,
    write: &Write,
) -> Result<Option<(ArmResource<'a>, Write)>> {
    let ArmResource { target, id, inputs, .. } = &operation.resource;
    let versions = target.service.versions_of(target.own);
    let newest = versions.iter().map(|resource| resource.api_version()).rfind(|version| !is_preview(version));
    let is_newer = |newest: &&str| version_order(newest) > version_order(&target.api_version);
    let Some(newest) = newest.filter(is_newer).filter(|_| target.source != Source::Hatch) else { return Ok(None) };

    let newer = ArmResource { target: target.pinned_to(newest, Source::State), ..operation.resource.clone() };
    let live = match operation.behaviour.read(&newer).await {
        Ok(live) if live.exists() => live,
        // This cloud lacks the version, so no child has been written with it.
        Err(error) if matches!(error.status(), Some(400 | 404)) => return Ok(None),
        outcome => return outcome.map(|_| None),
    };
    let mut at_newest = update.clone();
    at_newest.target = newer.target.clone();
    let body = at_newest.write(live.body(), &[]).body;

    let stripped = target.def().rules.child_lists().find_map(|path| {
        let places = [target, &newer.target].map(|target| target.body_place().at(&body, &WirePath::parse(path)));
        only_in_newer(&places, write.body.at(path), body.at(path)?)
    });
    let Some(property) = stripped else { return Ok(None) };
    let reason = format!(
        "A child of {id} that is managed apart has `{property}`, which a write at API version {} would remove.",
        target.api_version
    );
    if target.moved_to(newest).shaped(inputs).misfits.iter().any(|misfit| misfit.kind == MisfitKind::Unknown) {
        return Err(Error::refused(reason, format!("Move this resource to {newest}.")));
    }
    newer.warn(format!("{reason} This update is sent at {newest} instead.")).await;
    Ok(Some((newer, Write { body, old: write.old.clone(), live, is_conditional: true })))
}

/// The name of a property that has a value of its own at the newer version, and that the older one does not know.
fn only_in_newer([own, newer]: &[Place; 2], sent: Option<&Value>, value: &Value) -> Option<String> {
    let places = [own.narrowed(value), newer.narrowed(value)];
    let mut listed = items(Some(value)).iter().enumerate();
    let in_items =
        listed.find_map(|(at, item)| only_in_newer(&places.each_ref().map(Place::item), items(sent).get(at), item));
    in_items.or_else(|| {
        value.as_object()?.iter().find_map(|(key, inner)| {
            let (within, sent) = (places.each_ref().map(|place| place.key(key)), sent.and_then(|sent| sent.get(key)));
            match (within[0].property, within[1].property, sent) {
                // ARM adds these to every child, though some specs call them writable.
                _ if ["id", "type", "etag"].contains(&key.as_str()) && value.get("properties").is_some() => None,
                (None, Some(_), None) => {
                    // A false counts too: `defaultOutboundAccess` is true where it is left out.
                    (!is_empty(inner) && within[1].default().as_ref() != Some(inner)).then(|| key.clone())
                }
                _ => only_in_newer(&within, sent, inner),
            }
        })
    })
}
