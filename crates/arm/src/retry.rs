//! Which failures are worth another attempt, how many, and after how long.

use std::time::Duration;

use azure_core::time::{OffsetDateTime, parse_rfc7231};
use reqwest::header::HeaderMap;

use crate::error::Transient;
use crate::fault::ErrorBody;
use crate::transport::header;

const FIRST_DELAY: Duration = Duration::from_millis(200);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(24 * 3600);

/// Another operation holds the resource or its parent. Several services give these, or pass them on from another.
/// One service's own reply is a [`KnownReply`].
const BUSY_CODES: &[&str] =
    &["ConflictingConcurrentWriteNotAllowed", "RetryableError", "ServerBusy", "ServiceBusy", "TransientError"];
/// Of codes, in lower case.
const BUSY_ENDINGS: &[&str] = &["operationinprogress", "duetoanotheroperation"];
/// Services that use a general code such as `Conflict` for a lock can only be told by their words.
const BUSY_PHRASES: &[&str] = &[
    "another operation is in progress",
    "operation is already in progress",
    "cannot acquire exclusive lock",
    "exclusive lock on",
    "concurrent request",
    "provisioning state is not terminal",
];
/// Something that was just made is not ready, and may never be. A service that uses a network can pass on its refusal.
const LAGGING_CODES: &[&str] = &["ReferencedResourceNotProvisioned"];
const THROTTLING_CODES: &[&str] =
    &["ResourceRequestsThrottled", "SubscriptionRequestsThrottled", "TenantRequestsThrottled", "TooManyRequests"];

/// A failure whose meaning only the caller knows, because it is one service's own.
#[derive(Clone, Debug)]
pub struct KnownReply {
    pub code: Option<String>,
    /// A part of the message, in any case.
    pub text: Option<String>,
    pub patience: Patience,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// Another operation holds the resource.
    Busy,
    /// Something that was just made or deleted is not visible everywhere yet.
    Lagging,
    /// It looks as if it would pass, and does not.
    Lasting,
}

impl Transient {
    pub fn of(status: u16, fault: &ErrorBody, known: &[KnownReply]) -> Option<Self> {
        let text = fault.text.to_lowercase();
        let is_it = |reply: &&KnownReply| {
            reply.code.as_deref().is_none_or(|code| fault.has_code(&[code]))
                && reply.text.as_ref().is_none_or(|part| text.contains(&part.to_lowercase()))
        };
        if let Some(reply) = known.iter().find(is_it) {
            return match reply.patience {
                Patience::Busy => Some(Self::Busy),
                Patience::Lagging => Some(Self::Lagging),
                Patience::Lasting => None,
            };
        }
        let in_progress = |code: &String| {
            BUSY_ENDINGS.iter().any(|ending| code.to_lowercase().ends_with(ending))
                || (status == 409 && code.ends_with("InProgress"))
        };
        if status == 404 {
            None
        } else if fault.has_code(BUSY_CODES)
            || fault.codes.iter().any(in_progress)
            || BUSY_PHRASES.iter().any(|phrase| text.contains(phrase))
        {
            Some(Self::Busy)
        } else if status == 429 || fault.has_code(THROTTLING_CODES) {
            Some(Self::Throttled)
        } else if fault.has_code(LAGGING_CODES) {
            Some(Self::Lagging)
        } else {
            (status == 408 || (status >= 500 && !matches!(status, 501 | 505))).then_some(Self::Outage)
        }
    }

    fn attempts(self) -> u32 {
        match self {
            Self::Throttled | Self::Busy => 100,
            Self::Registering => 20,
            Self::Lagging => 15,
            Self::Outage => 10,
            Self::LocalOutage => 4,
        }
    }
}

/// The failures of one request so far.
#[derive(Default)]
pub(crate) struct Budget(Vec<Transient>);

impl Budget {
    /// Records a failure. Returns the wait before the next attempt, or nothing if there is to be none.
    pub fn spend(&mut self, kind: Transient, retry_after: Option<Duration>) -> Option<Duration> {
        self.0.push(kind);
        let failures = self.0.iter().filter(|earlier| **earlier == kind).count() as u32;
        (failures < kind.attempts()).then(|| match retry_after {
            // Endless "at once" would use up the attempts before anything could change.
            Some(Duration::ZERO) => Duration::from_millis(failures.saturating_sub(5).into()),
            Some(asked) => asked.mul_f64(1.0 + fastrand::f64() / 10.0),
            None => doubling(FIRST_DELAY, failures - 1, LONGEST_DELAY).mul_f64(0.75 + fastrand::f64() / 2.0),
        })
    }

    pub fn failures(&self) -> usize {
        self.0.len()
    }
}

pub(crate) fn doubling(first: Duration, times: u32, longest: Duration) -> Duration {
    first.saturating_mul(2u32.saturating_pow(times)).min(longest)
}

pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.trim().parse::<u64>().ok();
    let date = || {
        let wait = parse_rfc7231(header(headers, "retry-after")?).ok()? - OffsetDateTime::now_utc();
        Some(wait.try_into().unwrap_or_default())
    };
    let milliseconds = number("retry-after-ms").or_else(|| number("x-ms-retry-after-ms")).map(Duration::from_millis);
    let wait = milliseconds.or_else(|| number("retry-after").map(Duration::from_secs)).or_else(date)?;
    Some(wait.min(LONGEST_RETRY_AFTER))
}
