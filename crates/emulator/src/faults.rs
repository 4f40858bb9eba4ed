//! Decides what goes wrong with a request: by a script, or at random from a seed.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::http::{OperationFailure, Reply, Request};
use crate::{Fault, Options, arm, invent, services};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Step {
    method: Option<String>,
    path: String,
    skip: u32,
    times: Option<u32>,
    status: Option<u16>,
    headers: BTreeMap<String, String>,
    body: Value,
    fault: Option<Fault>,
    land: bool,
    delay_ms: u32,
}

#[derive(Default)]
pub enum Answer {
    #[default]
    Usual,
    Instead(Reply),
    Disconnect,
}

/// What happens to one request. By default, nothing unusual.
#[derive(Default)]
pub struct Plan {
    pub answer: Answer,
    /// The request is carried out before the delay, whatever the answer.
    pub lands: bool,
    pub delay: Duration,
    pub failure: Option<OperationFailure>,
    pub fault: Option<Fault>,
}

#[derive(Default)]
pub struct Faults {
    pub script: Vec<Step>,
    /// How often each method and path has been seen, so that faults do not depend on how requests interleave.
    attempts: HashMap<u64, u64>,
}

impl Fault {
    fn can_hit(self, request: &Request) -> bool {
        match self {
            Fault::Throttle | Fault::DisconnectBefore => true,
            Fault::ServerError => !arm::is_poll(request),
            Fault::PollError => arm::is_poll(request),
            Fault::DisconnectAfter | Fault::GatewayTimeout => request.is_write(),
            Fault::Transient | Fault::FailedOperation => request.is_write() && services::data_plane(request).is_none(),
        }
    }

    /// `pick` chooses among the replies of one kind.
    fn plan(self, options: &Options, pick: usize) -> Plan {
        let one_of = |replies: &[(u16, &str)], message: &str| {
            let (status, code) = replies[pick % replies.len()];
            Answer::Instead(Reply::error(status, code, message).with("retry-after", options.retry_after.unwrap_or(0)))
        };
        let server_errors = [(500, "InternalServerError"), (503, "ServiceUnavailable"), (502, "BadGateway")];
        let transient = [
            (409, "AnotherOperationInProgress"),
            (409, "ConflictingConcurrentWriteNotAllowed"),
            (429, "RetryableError"),
        ];
        let answer = match self {
            Fault::Throttle => one_of(&[(429, "TooManyRequests")], "Too many requests. Please try again later."),
            Fault::ServerError => one_of(&server_errors, "The service encountered an internal error."),
            Fault::PollError => one_of(&server_errors[..2], "The status of the operation could not be read."),
            Fault::GatewayTimeout => {
                one_of(&[(504, "GatewayTimeout")], "The gateway did not receive a response in time.")
            }
            Fault::Transient => one_of(&transient, "Another operation on this or a dependent resource is in progress."),
            Fault::DisconnectBefore | Fault::DisconnectAfter => Answer::Disconnect,
            Fault::FailedOperation => Answer::Usual,
        };
        let error = json!({"code": "InternalOperationError", "message": "The operation failed on an injected fault."});
        Plan {
            answer,
            lands: matches!(self, Fault::DisconnectAfter | Fault::GatewayTimeout),
            failure: (self == Fault::FailedOperation).then_some(OperationFailure { error, forced: false }),
            fault: Some(self),
            delay: Duration::ZERO,
        }
    }
}

impl Step {
    pub fn check(&self) -> Result<(), &'static str> {
        let is_header = |(name, value): (&String, &String)| {
            axum::http::HeaderName::try_from(name).is_ok() && axum::http::HeaderValue::try_from(value).is_ok()
        };
        match (self.status, self.fault) {
            _ if self.times == Some(0) => Err("`times` must be 1 or more"),
            _ if !self.headers.iter().all(is_header) => Err("`headers` holds a name or value that HTTP does not allow"),
            (Some(_), Some(_)) => Err("give `status` or `fault`, not both"),
            (Some(status), _) if !(200..600).contains(&status) => Err("`status` must be from 200 to 599"),
            (None, _) if !self.headers.is_empty() => Err("`headers` needs a `status`"),
            (None, fault) if !self.body.is_null() && fault != Some(Fault::FailedOperation) => {
                Err("`body` needs a `status`, or the fault `failed-operation`")
            }
            _ => Ok(()),
        }
    }

    fn matches(&self, request: &Request) -> bool {
        self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&request.method))
            && request.path.to_lowercase().contains(&self.path.to_lowercase())
    }

    fn plan(&self, options: &Options) -> Plan {
        let mut plan = self.fault.map(|fault| fault.plan(options, 0)).unwrap_or_default();
        if let Some(status) = self.status {
            let mut reply = match &self.body {
                Value::Null => Reply::empty(status),
                Value::String(text) => Reply::bytes(status, "text/plain", text.clone()),
                body => Reply::json(status, body.clone()),
            };
            reply.headers.extend(self.headers.clone());
            plan.answer = Answer::Instead(reply);
        }
        if let Some(failure) = &mut plan.failure {
            failure.forced = true;
            if !self.body.is_null() {
                failure.error = self.body.get("error").unwrap_or(&self.body).clone();
            }
        }
        Plan { lands: plan.lands || self.land, delay: Duration::from_millis(self.delay_ms.into()), ..plan }
    }
}

impl Faults {
    pub fn plan(&mut self, options: &Options, request: &Request) -> Plan {
        self.scripted(options, request).or_else(|| self.random(options, request)).unwrap_or_default()
    }

    pub fn restart_sequence(&mut self) {
        self.attempts.clear();
    }

    fn scripted(&mut self, options: &Options, request: &Request) -> Option<Plan> {
        let index = self.script.iter().position(|step| step.matches(request))?;
        let step = &mut self.script[index];
        if step.skip > 0 {
            step.skip -= 1;
            return None;
        }
        let plan = step.plan(options);
        match step.times {
            Some(times @ 2..) => step.times = Some(times - 1),
            _ => drop(self.script.remove(index)),
        }
        Some(plan)
    }

    fn random(&mut self, options: &Options, request: &Request) -> Option<Plan> {
        if options.fault_rate == 0.0 {
            return None;
        }
        let target = invent::hash(&format!("{} {}", request.method, request.path.to_lowercase()));
        let attempt = self.attempts.entry(target).or_default();
        *attempt += 1;
        let mut random = fastrand::Rng::with_seed(invent::hash(&format!("{} {target} {attempt}", options.seed)));
        if random.f64() >= options.fault_rate {
            return None;
        }
        let kinds = if options.faults.is_empty() { Fault::value_variants() } else { &options.faults };
        let kinds: Vec<Fault> = kinds.iter().copied().filter(|kind| kind.can_hit(request)).collect();
        Some(random.choice(kinds)?.plan(options, random.u8(..).into()))
    }
}
