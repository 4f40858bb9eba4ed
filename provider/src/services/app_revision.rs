//! A container app's write succeeds even if the revision that it makes never starts.

use std::time::Duration;

use async_trait::async_trait;
use aznative_arm::Method;
use pulumi_rpc::Value;

use super::{Behaviour, wire};
use crate::error::{Error, Result};
use crate::refusal::Command;
use crate::resource::{ArmResource, Write};
use crate::values::Body;

const READY: &str = "latestReadyRevisionName";
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// One replica that fails can make a revision degraded for a moment. These looks take about two minutes.
const DEGRADED_LOOKS: u32 = 12;

#[derive(PartialEq)]
enum Progress {
    Started,
    Starting,
    Degraded,
    Failed,
}

pub struct ContainerApp;

#[async_trait]
impl Behaviour for ContainerApp {
    /// Waits until the new revision has started, or until the resource's timeout.
    async fn confirm(&self, app: &ArmResource<'_>, _: &Write, mut live: Body) -> Result<Body> {
        let (mut looks, mut degraded_looks) = (0, 0);
        let tells_when_ready = app.target.response_shape().child("properties").property(READY).is_some();
        while let Some(name) = awaited(&live) {
            let request = app.request(Method::Get, &format!("{}/revisions/{name}", app.id));
            let (revision, asked_pause) = match app.session.client.send(&request, &app.context).await {
                Ok(response) => (Value::from(response.body.clone()), response.retry_after()),
                // It is not visible yet, or this login may not read revisions. The app says too when it is ready.
                Err(error) if error.status() == Some(404) || (error.status() == Some(403) && tells_when_ready) => {
                    (Value::Null, error.retry_after())
                }
                Err(error) => return Err(not_started(app, &name, &format!("is not known to have started: {error}"))),
            };
            let progress = progress(&revision);
            degraded_looks = if progress == Progress::Degraded { degraded_looks + 1 } else { 0 };
            if progress == Progress::Started {
                break;
            }
            if progress == Progress::Failed || degraded_looks >= DEGRADED_LOOKS {
                let said = wire::text(&revision, "properties.provisioningError");
                let said = aznative_arm::redact(said, app.secret_texts.iter().map(String::as_str));
                let outcome = if progress == Progress::Failed { "failed to start" } else { "is degraded" };
                return Err(not_started(app, &name, &format!("{outcome}. {said}")));
            }
            app.context.status(&format!("waiting for the revision {name} to start"));
            let own_pause = LONGEST_PAUSE.min(Duration::from_millis(250 << looks.min(6)));
            // Endless "at once" would spin.
            let pause = asked_pause.map_or(own_pause, |asked| asked.max(Duration::from_millis(looks.min(250))));
            looks += 1;
            let read_again = async {
                app.context.pause(pause).await?;
                app.read().await
            };
            let found =
                read_again.await.map_err(|error| not_started(app, &name, &format!("has not started: {error}")))?;
            live = found.into_body().unwrap_or(live);
        }
        Ok(live)
    }
}

/// The latest revision, unless it is ready. A stopped app starts none.
fn awaited(app: &Body) -> Option<String> {
    let name = wire::text(app, "properties.latestRevisionName");
    let is_ready = name.is_empty() || name == wire::text(app, &format!("properties.{READY}"));
    let is_stopped = wire::text(app, "properties.runningStatus").eq_ignore_ascii_case("Stopped");
    (!is_ready && !is_stopped).then(|| name.to_owned())
}

/// The spec leaves these states open. `ScaledToZero`, `RunningAtMaxScale` and `ActivationFailed` are Azure's too.
fn progress(revision: &Value) -> Progress {
    let [provisioning, running] =
        ["properties.provisioningState", "properties.runningState"].map(|at| wire::text(revision, at));
    let is_inactive = revision.at("properties.active") == Some(&Value::Bool(false));
    match (provisioning, running) {
        _ if provisioning.ends_with("Failed") || running.ends_with("Failed") => Progress::Failed,
        ("Provisioning", _) | (_, "Processing" | "Activating") => Progress::Starting,
        (_, "Degraded") => Progress::Degraded,
        // Nothing is going to start a revision that is turned off.
        _ if is_inactive || running.starts_with("Running") || running == "ScaledToZero" => Progress::Started,
        // Older API versions have no running state.
        ("Provisioned", "") if wire::text(revision, "properties.healthState") == "Unhealthy" => Progress::Degraded,
        ("Provisioned", "") => Progress::Started,
        _ => Progress::Starting,
    }
}

fn not_started(app: &ArmResource, revision: &str, outcome: &str) -> Error {
    let (group, name) = (app.id.group().unwrap_or_default(), app.id.name());
    let logs =
        ["az", "containerapp", "logs", "show", "--type", "system", "--resource-group", group.name(), "--name", name];
    Error::refused(
        format!("{} was written, but its revision {revision} {outcome}", app.id),
        format!("To see why, run: {}", Command::of(&logs)),
    )
}
