//! What a create and an update share: the read that follows a write, and the state that follows a failure.

use std::sync::Arc;
use std::time::Duration;

use aznative_arm::Context;
use pulumi_rpc::{Failure, Map, Value};
use tokio_util::sync::CancellationToken;

use crate::advice::explain;
use crate::call::Call;
use crate::error::Error;

const RECOVERY_TIMEOUT: Duration = Duration::from_secs(5);

/// Azure's answer after a write. The write has succeeded, so a failure to read only warns.
pub async fn settled(call: &Call<'_>, answer: Value) -> Value {
    let is_usable = answer.as_object().is_some_and(|body| !body.is_empty());
    if call.session.settings.skip_read_on_update && is_usable {
        return answer;
    }
    let why = match call.behaviour.read(call).await {
        Ok(Some(Value::Null)) => return answer,
        Ok(Some(live)) => return live,
        Ok(None) => "Azure does not show it yet".to_owned(),
        Err(error) => error.to_string(),
    };
    call.warn(format!("The write succeeded, but reading the resource back did not: {why}\nRun `pulumi refresh` to complete its outputs.")).await;
    answer
}

/// Keeps the id in the state whenever the write may have landed, so that the next run updates instead of colliding.
pub async fn failed(mut call: Call<'_>, id: String, error: Error, notes: Map) -> Failure {
    let message = explain(&error, &call);
    if !error.may_have_landed() {
        return Failure { message, partial: None };
    }
    // The call's own context may be what was cancelled, or what timed out.
    call.context = Context::new(RECOVERY_TIMEOUT, CancellationToken::new(), Arc::new(|_| {}));
    let mut outputs = match call.behaviour.read(&call).await {
        Ok(Some(live @ Value::Object(_))) => call.outputs_of(live),
        _ if !call.outputs.is_empty() => call.outputs.clone(),
        _ => call.outputs_of(Value::empty_object()),
    };
    outputs.extend(notes);
    Failure { message, partial: Some((id, outputs)) }
}
