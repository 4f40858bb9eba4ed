//! Sends the requests of a login, which has fewer retries than a request to ARM.

use std::time::Duration;

use serde_json::Value;

use crate::error::Transient;
use crate::fault::ErrorBody;
use crate::retry::{Budget, retry_after};
use crate::transport::{HttpReply, HttpRequest, TransportError, Wire};

const ATTEMPTS: usize = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub(super) struct LoginFailure {
    pub why: String,
    is_transient: bool,
    retry_after: Option<Duration>,
}

impl From<String> for LoginFailure {
    fn from(why: String) -> Self {
        Self { why, is_transient: false, retry_after: None }
    }
}

/// An unauthenticated or self-authenticated request that is part of logging in.
pub(super) async fn fetch_json(wire: &Wire, request: HttpRequest) -> Result<Value, String> {
    let reply = retrying(|| exchange(wire, request.clone())).await?;
    serde_json::from_slice(reply.content()).map_err(|error| format!("the reply is not JSON ({error})"))
}

pub(super) async fn retrying<T, F: Future<Output = Result<T, LoginFailure>>>(
    attempt: impl Fn() -> F,
) -> Result<T, String> {
    let mut budget = Budget::default();
    loop {
        let failure = match attempt().await {
            Ok(value) => return Ok(value),
            Err(failure) => failure,
        };
        match budget.spend(Transient::Outage, failure.retry_after) {
            Some(delay) if failure.is_transient && budget.failures() < ATTEMPTS && delay <= LONGEST_WAIT => {
                tokio::time::sleep(delay).await;
            }
            _ => return Err(failure.why),
        }
    }
}

pub(super) async fn exchange(wire: &Wire, request: HttpRequest) -> Result<HttpReply, LoginFailure> {
    let host = request.url.host_str().unwrap_or_default().to_owned();
    let started = std::time::Instant::now();
    let reply = wire.exchange(request.clone()).await;
    crate::log::Exchange::new(&request, &reply, started.elapsed()).log_login();
    let reply = reply.map_err(|error| LoginFailure {
        is_transient: matches!(error, TransportError::Unreachable(_) | TransportError::Broken(_)),
        ..format!("{host}: {error}").into()
    })?;
    if reply.is_success() {
        return Ok(reply);
    }
    let fault = ErrorBody::of_reply(&reply, &str::to_owned);
    Err(LoginFailure {
        why: format!("{host} answered HTTP {}: {}", reply.status, fault.text.replace('\r', "")),
        // A virtual machine's identity service answers 410 while it restarts.
        is_transient: reply.status == 410 || Transient::of(reply.status, &fault, &[]).is_some(),
        retry_after: retry_after(&reply.headers),
    })
}
