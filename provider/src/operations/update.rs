use aznative_arm::Method;
use pulumi_rpc::{ChangeRequest, Map, Outcome, Path, Run, Step, Value};

use super::{preflight, preview, write};
use crate::call::{Call, Write};
use crate::error::{Error, Result};
use crate::plan::kept::kept;
use crate::plan::merge::{Sources, merge};
use crate::plan::union::union;
use crate::session::Session;
use crate::shape::{program_path, wire_path};
use crate::state::{self, ATTEMPTED, IMPORTED};
use crate::target::Target;

/// How often to read and write again when someone else wrote in between.
const ATTEMPTS: usize = 8;

pub async fn update(session: &Session, mut request: ChangeRequest, run: Run) -> Outcome<Map> {
    request.old = state::upgrade(request.old);
    let ChangeRequest { urn, old, news, .. } = &request;
    let token = Target::of_token(session.catalog, urn.token())?;
    let mut target = token.of_inputs(news, &Map::new());
    if token.hatch_key(&old.inputs).is_none() {
        target = target.no_older_than(&old.outputs);
    }
    let old_target = token.of_inputs(&old.inputs, &old.outputs);
    if run.preview {
        preflight::run(session, urn, &target, news, old).await?;
        return Ok(preview::updated(&target, news, &old_target, old));
    }
    let call = Call::new(session, urn, &target, news, old, run).await?;
    let before = (!old.inputs.contains_key(IMPORTED)).then(|| old_target.declared(&old.inputs, &call.id));
    let with_attempted =
        |declared: &Value| union(&target.body_place(), declared, old.outputs.get(ATTEMPTED).unwrap_or(&Value::Null));
    let before = before.as_ref().map(with_attempted);
    let (sent, answer) = match write_merged(&call, &request, &old_target.baseline(&old.outputs), before.as_ref()).await
    {
        Ok(written) => written,
        Err(error) => {
            let attempted = (ATTEMPTED.to_owned(), with_attempted(&call.declared).secret());
            return Err(write::failed(call, old.id.clone(), error, Map::from([attempted])).await);
        }
    };
    let mut live = write::settled(&call, answer).await;
    if let Some(before) = &before {
        live = follow_up_removals(&call, before, &sent, live).await;
    }
    let mut outputs = call.outputs_of(live);
    outputs.remove(ATTEMPTED);
    let sent_undeclared = |before: &Value| !kept(&target.body_place(), before, &call.declared, &sent).is_empty();
    if outputs.contains_key(IMPORTED) || before.as_ref().is_some_and(sent_undeclared) {
        // What was sent and is not declared, such as a dropped value that cannot change, goes with later writes too.
        outputs.insert(IMPORTED.to_owned(), sent.secret());
    }
    Ok(outputs)
}

/// Gives the body that was sent, and Azure's answer.
async fn write_merged(
    call: &Call<'_>,
    request: &ChangeRequest,
    baseline: &Value,
    before: Option<&Value>,
) -> Result<(Value, Value)> {
    let (target, program) = (call.target, Value::Object(request.news.clone()));
    let ignored: Vec<Path> =
        request.ignored.iter().map(|path| wire_path(target.body_shape(), &program, path)).collect();
    let is_patch = target.def().write == aznative_catalog::Method::Patch;
    let _turn = call.lock().await?;
    let mut attempts = 1..ATTEMPTS;
    loop {
        let live = call.behaviour.read(call).await?;
        let readable = live.as_ref().filter(|live| !live.is_null());
        let sources = Sources {
            new: Some(&call.declared),
            old: before,
            baseline: readable.and(Some(baseline)),
            live: readable,
            imported: request.old.outputs.get(IMPORTED),
        };
        let merged = merge(&target.body_place(), sources, &ignored, target.is_beyond_catalog(), is_patch);
        if !merged.erased_secrets.is_empty() {
            let describe = |path: &Path| {
                let owner = merged.name_beside(path).map(|name| format!(" ({name:?})")).unwrap_or_default();
                format!("`{}`{owner}", program_path(target.body_shape(), &program, path))
            };
            let names: Vec<String> = merged.erased_secrets.iter().map(describe).collect();
            return Err(Error::Refused(format!(
                "This update of {} would erase {}: Azure holds a secret there that it does not let us read. Declare it in the program.",
                call.id,
                names.join(", ")
            )));
        }
        let write = Write { body: merged.body, old: Some(before.cloned().unwrap_or_else(Value::empty_object)), live };
        match call.behaviour.write(call, &write).await {
            Err(error)
                if error.arm().and_then(aznative_arm::Error::status) == Some(412) && attempts.next().is_some() => {}
            outcome => return Ok((write.body, outcome?)),
        }
    }
}

/// Removing a property takes effect, or the user hears that it did not.
async fn follow_up_removals(call: &Call<'_>, before: &Value, sent: &Value, mut live: Value) -> Value {
    let place = call.target.body_place();
    let mut patch = Value::empty_object();
    for member in
        kept(&place, before, sent, &live).into_iter().filter(|kept| kept.is_set_member && call.target.def().has_patch)
    {
        set_to_null(&mut patch, sent, &member.path.0);
    }
    if patch != Value::empty_object() {
        match call.send(call.request(Method::Patch, &call.id).json(patch.reveal())).await {
            Ok(answer) => live = write::settled(call, answer).await,
            Err(error) => call.warn(error.to_string()).await,
        }
    }
    let program = Value::Object(call.inputs.clone());
    let remaining = kept(&place, before, &call.declared, &live).into_iter();
    let names: Vec<String> =
        remaining.map(|kept| format!("`{}`", program_path(place.shape, &program, &kept.path))).collect();
    if !names.is_empty() {
        call.warn(format!(
            "Azure kept {}, which the program no longer declares. To change a value, declare the one you want.",
            names.join(", ")
        ))
        .await;
    }
    live
}

/// The object around a string set goes along as it was sent, because it holds the likes of an identity's `type`.
fn set_to_null(patch: &mut Value, sent: &Value, path: &[Step]) {
    let (Some((Step::Key(key), rest)), Some(object)) = (path.split_first(), patch.as_object_mut()) else { return };
    let as_sent = || sent.get(key).filter(|_| rest.len() == 2).cloned().unwrap_or_else(Value::empty_object);
    match rest {
        [] => drop(object.insert(key.clone(), Value::Null)),
        _ => {
            set_to_null(object.entry(key.clone()).or_insert_with(as_sent), sent.get(key).unwrap_or(&Value::Null), rest)
        }
    }
}
