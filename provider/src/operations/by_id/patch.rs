//! `ResourcePatch`: what it owns, what was there before, and what has drifted.

use async_trait::async_trait;
use aznative_catalog::{ArmId, Catalog};
use pulumi_rpc::{Change, ChangeKind, Diff, Failure, Map, Outcome, Path, Value};

use super::patch_write::Subject;
use super::{BODY, ById, Kind, RESOURCE_ID, change, changes, resource_id, target_of};
use crate::check::Report;
use crate::error::{Error, Result};
use crate::guard::Share;
use crate::operations::wording::listed;
use crate::refusal::{Command, Refusal};
use crate::secrets::shown_path;
use crate::shape::{null_marker, with_nulls};
use crate::state::{Record, Stored};
use crate::values::{Body, Inputs, Leaves, WirePath};

pub struct Patch;

fn declared(inputs: &Inputs) -> Leaves {
    inputs.get(BODY).map(|body| Leaves::of(&with_nulls(body))).unwrap_or_default()
}

fn shown(path: &WirePath, inputs: [&Inputs; 2]) -> Path {
    shown_path(&Path([&Path::key(BODY).0, path.steps()].concat()), inputs)
}

async fn warn_of(call: &ById<'_>, paths: &[WirePath], inputs: [&Inputs; 2], text: impl Fn(String) -> String) {
    let paths: Vec<Path> = paths.iter().map(|path| shown(path, inputs)).collect();
    if !paths.is_empty() {
        call.session.engine.warn(call.urn, text(listed(&paths))).await;
    }
}

/// A patch is told from the one that it replaces by its own id.
fn hold(call: &ById<'_>, stored: &Stored, inputs: &Inputs, original: Leaves) {
    if let Ok(id) = resource_id(inputs) {
        let share = Share { creation: Some(stored.id.to_string()), declared: declared(inputs).to_body(), original };
        match stored.inputs.is_empty() {
            true => call.session.ledger().note_created(call.urn, &patches_of(&id), share, false),
            false => call.session.ledger().hold(call.urn, &patches_of(&id), share),
        }
    }
}

/// Where the ledger keeps a resource's patches, which are no reason to spare the resource itself.
fn patches_of(id: &ArmId) -> ArmId {
    ArmId::new(format!("{id}#patches"))
}

/// Leaves out the old values at paths that another patch owns, so that putting them back does not undo that one.
///
/// Fails if the other one does not know such a value, as after a rename: nobody would ever put it back.
fn still_ours(call: &ById<'_>, stored: &Stored, mut original: Leaves) -> Result<Leaves> {
    let Ok(id) = resource_id(&stored.inputs) else { return Ok(original) };
    let (ledger, policy) = (call.session.ledger(), &call.session.settings.policy);
    let others = ledger.holders(&patches_of(&id)).filter(|(_, other)| other.creation.as_deref() != Some(&stored.id));
    for (heir, Share { declared, original: known, .. }) in others {
        let taken = Leaves::of(declared);
        let is_taken = |(path, _): &mut (WirePath, Value)| taken.0.iter().any(|(other, _)| other.overlaps(path));
        let is_forgotten = |(path, value): &(WirePath, Value)| {
            ![known, &taken].iter().any(|theirs| theirs.get(path).is_some_and(|it| it.reveal() == value.reveal()))
        };
        let forgotten = original.0.extract_if(.., is_taken).filter(is_forgotten);
        let forgotten: Vec<Path> = forgotten.map(|(path, _)| shown(&path, [&stored.inputs; 2])).collect();
        if !forgotten.is_empty() && !policy.names(call.urn) && !policy.covers(&id) {
            let loss = format!(
                "The patch {:?} has taken over {} of {id}, and does not know what was there before {:?}. No patch would \
                 ever put that back.",
                heir.name(),
                listed(&forgotten),
                call.urn.name()
            );
            let remedy = format!(
                "To let the old value go, add {0:?} to the setting allowDataLoss. If {1:?} is this patch under a new name, \
                 give it the resource option `aliases` with the name {0:?}, and before the next `pulumi up` run",
                call.urn.name(),
                heir.name()
            );
            return Err(Refusal { loss, along: Vec::new(), remedy, command: Command::forget(heir) }.into());
        }
    }
    Ok(original)
}

#[async_trait]
impl Kind for Patch {
    fn check(&self, catalog: &'static Catalog, inputs: &Inputs, report: &mut Report) {
        let (Ok(id), Ok(target)) = (resource_id(inputs), target_of(catalog, inputs)) else { return };
        if target.def().rules.synthetic || target.own.capture(&id).is_none() {
            let reason = format!("`{RESOURCE_ID}` is nothing that a patch can read and write through Resource Manager");
            report.fail(Path::key(RESOURCE_ID), reason);
        }
        let Some(body) = inputs.get(BODY).filter(|body| !body.is_unknown()) else { return };
        if body.as_object().is_none_or(Map::is_empty) || with_nulls(body).is_null() {
            let example = r#"{"properties": {"minimumTlsVersion": "TLS1_2"}}"#;
            return report.fail(Path::key(BODY), format!("`{BODY}` must be an object with values, such as {example}"));
        }
        let (root, shape) = (target.body_place(), target.body_shape());
        for (path, _) in declared(inputs).0.iter().filter(|(path, _)| root.at(body, path).is_children()) {
            let path = shown(path, [inputs, inputs]);
            let remedy = "Declare the one that you need as a resource, or patch it by its own id";
            report.fail(
                path.clone(),
                format!("`{path}` lists resources of their own, which a patch cannot own. {remedy}"),
            );
        }
        for key in body.as_object().into_iter().flat_map(Map::keys) {
            if shape.property(key).is_none() && root.key("properties").shape.property(key).is_some() {
                let path = shown(&WirePath::default().join(key.as_str()), [inputs, inputs]);
                report.fail(path.clone(), format!("`{path}` belongs inside `properties`: a patch is Azure's own JSON"));
            }
        }
    }

    fn diff(&self, stored: &Stored, inputs: &Inputs) -> Diff {
        let (old, new) = (declared(&stored.inputs), declared(inputs));
        let paths = old.0.iter().chain(new.0.iter().filter(|(path, _)| old.get(path).is_none()));
        let in_body = paths.filter_map(|(path, _)| {
            let kind = change("", old.get(path), new.get(path))?;
            let shown = shown(path, [&stored.inputs, inputs]);
            let kind = if shown.0.len() <= path.steps().len() { ChangeKind::Update } else { kind };
            Some(Change { path: shown, kind, replaces: false })
        });
        let others = changes(&stored.inputs, inputs).into_iter().filter(|(key, _)| *key != BODY);
        let others = others.map(|(key, kind)| Change { path: Path::key(key), kind, replaces: key == RESOURCE_ID });
        // The old values must be back before a replacement notes what it finds.
        Diff { changes: others.chain(in_body).collect(), delete_first: true, is_forced: false }
    }

    fn hold(&self, call: &ById<'_>, stored: &Stored, inputs: &Inputs) {
        hold(call, stored, inputs, Leaves::decode(stored.record.original.as_ref()));
    }

    async fn write(&self, call: &ById<'_>, stored: &Stored, inputs: &Inputs) -> Outcome<Map> {
        let (own, known, both) =
            (declared(inputs), Leaves::decode(stored.record.original.as_ref()), [inputs, &stored.inputs]);
        let mut given_up = Leaves(known.0.iter().filter(|(path, _)| own.get(path).is_none()).cloned().collect());
        // The new version may lack those values.
        if stored.inputs.versions != inputs.versions && !given_up.0.is_empty() {
            restore(call, stored, std::mem::take(&mut given_up)).await?;
        }
        let id = resource_id(inputs)?;
        let subject = Subject::new(call, inputs, &stored.record, &given_up.laid_over(own.to_body()))?;
        let operation = subject.operation().await?;
        let _turn = operation.resource.lock().await?;
        let given_up = still_ours(call, stored, given_up)?;
        let gone = || {
            Error::refused(
                format!("{id} does not exist, and a patch makes no resource."),
                format!("Correct `{RESOURCE_ID}`."),
            )
        };
        let live = subject.read(&operation).await?.ok_or_else(gone)?;

        let found = own.as_in(&subject.target, &given_up.laid_over(live.clone()));
        let mut original = own.to_restore(&found);
        original.0.retain(|(path, _)| known.get(path).is_none());
        original.0.extend(known.0.iter().filter(|(path, _)| own.get(path).is_some()).cloned());
        let hidden: Vec<WirePath> =
            own.0.iter().map(|(path, _)| path).filter(|path| found.get(path).is_none()).cloned().collect();
        warn_of(call, &hidden, both, |names| {
            format!("Azure does not show {names}, so this patch cannot see its drift or put its old value back.")
        })
        .await;

        hold(call, stored, inputs, original.clone());
        let wanted = Leaves::of(&own.laid_over(given_up.to_body()));
        let written = subject.write(&operation, &wanted, live).await.and_then(|(after, mut without_effect)| {
            // A value that goes back to nothing may have a default that is the same.
            without_effect.retain(|path| own.get(path).is_some());
            let paths: Vec<Path> = without_effect.iter().map(|path| shown(path, both)).collect();
            let what = format!("Azure accepted the patch of {id}, and still shows {} as before.", listed(&paths));
            let hint = "The next `pulumi up` tries again. If Azure does not make this change in place, take it out of \
                        the patch.";
            if paths.is_empty() { Ok(after) } else { Err(Error::refused(what, hint).unfinished()) }
        });
        match written {
            Ok(after) => {
                let baseline = own.as_in(&subject.target, &after);
                let record = Record {
                    original: Some(original.encode()),
                    baseline: Some(baseline.encode()),
                    ..Record::default()
                };
                Ok(call.state(inputs, Map::new(), record).await)
            }
            Err(error) if error.may_have_landed() => {
                let original = Some(Leaves([given_up.0, original.0].concat()).encode());
                let record = Record { is_unfinished: true, original, ..stored.record.clone() };
                let partial = Some((stored.id.to_string(), call.state(inputs, Map::new(), record).await));
                Err(Failure { message: error.to_string(), partial })
            }
            Err(error) => Err(error.into()),
        }
    }

    async fn refresh(&self, call: &ById<'_>, stored: Stored) -> Result<Option<Inputs>> {
        let (own, baseline) = (declared(&stored.inputs), Leaves::decode(stored.record.baseline.as_ref()));
        let subject = Subject::new(call, &stored.inputs, &stored.record, &own.to_body())?;
        let operation = subject.operation().await?;
        let Some(live) = subject.read(&operation).await? else { return Ok(None) };
        let (root, mut inputs) = (subject.target.body_place(), stored.inputs);
        let mut found = own.as_in(&subject.target, &operation.concealed(live));
        // Drift must differ both from the declared value and from Azure's answer to our write, which may respell it.
        let (unmet, moved) = (own.unmet_by(&root, &found), baseline.unmet_by(&root, &found));
        found.0.retain(|(path, _)| unmet.contains(path) && (moved.contains(path) || baseline.get(path).is_none()));
        found.0.iter_mut().filter(|(_, value)| value.is_null()).for_each(|(_, value)| *value = null_marker());
        if let Some(body) = inputs.get_mut(BODY) {
            *body = found.laid_over(Body(std::mem::take(body))).0;
        }
        Ok(Some(inputs))
    }

    async fn delete(&self, call: &ById<'_>, stored: &Stored) -> Result<()> {
        if let Ok(id) = resource_id(&stored.inputs) {
            call.session.ledger().note_leaving(call.urn, &patches_of(&id), Some(&stored.id));
        }
        let original = Leaves::decode(stored.record.original.as_ref());
        let mut unknown: Vec<WirePath> = declared(&stored.inputs).0.into_iter().map(|(path, _)| path).collect();
        unknown.retain(|path| original.get(path).is_none());
        warn_of(call, &unknown, [&stored.inputs; 2], |names| {
            format!("{names} stays, because Azure never showed its old value.")
        })
        .await;
        restore(call, stored, original).await
    }
}

/// What `aznative drift` learns of a patch.
pub struct Inspected {
    /// The id of the resource that the patch changes.
    pub id: ArmId,
    pub is_gone: bool,
    pub owned: Vec<WirePath>,
    pub changed: Vec<Path>,
    pub encrypted: Vec<Path>,
}

pub async fn inspect(call: &ById<'_>, stored: Stored) -> Result<Inspected> {
    let (id, own) = (resource_id(&stored.inputs)?, declared(&stored.inputs));
    let refreshed = Patch.refresh(call, stored.clone()).await?;
    let found = refreshed.as_ref().map_or_else(|| own.clone(), declared);
    let paths_where = |test: &dyn Fn(&WirePath, &Value) -> bool| {
        own.0
            .iter()
            .filter(|(path, value)| test(path, value))
            .map(|(path, _)| shown(path, [&stored.inputs; 2]))
            .collect()
    };
    let is_all_encrypted = stored.inputs.get(BODY).is_some_and(Value::is_unknown);
    Ok(Inspected {
        id,
        is_gone: refreshed.is_none(),
        changed: paths_where(&|path, value| !value.has_unknown() && change("", Some(value), found.get(path)).is_some()),
        encrypted: if is_all_encrypted { vec![Path::key(BODY)] } else { paths_where(&|_, value| value.has_unknown()) },
        owned: own.0.into_iter().map(|(path, _)| path).collect(),
    })
}

/// Puts old values back, at the API version that read them.
async fn restore(call: &ById<'_>, stored: &Stored, original: Leaves) -> Result<()> {
    let subject = Subject::new(call, &stored.inputs, &stored.record, &original.to_body())?;
    let operation = subject.operation().await?;
    let _turn = operation.resource.lock().await?;
    let Some(live) = subject.read(&operation).await? else { return Ok(()) };
    let (ours, inputs) = (still_ours(call, stored, original)?, [&stored.inputs; 2]);
    let (_, kept) = subject.write(&operation, &Leaves::of(&ours.to_body()), live).await?;
    warn_of(call, &kept, inputs, |names| format!("Azure has not taken back the old value of {names}.")).await;
    Ok(())
}
