//! What a request is called in errors and status lines, and the wait between its attempts.

use std::time::Duration;

use reqwest::header::HeaderMap;

use crate::context::{Stopped, readable};
use crate::error::Transient;
use crate::fault::ErrorBody;
use crate::log::log_retry;
use crate::redact::redact;
use crate::retry::{Budget, KnownReply, retry_after};
use crate::transport::header;
use crate::{Client, Context, Error};

const MAX_MESSAGE_BYTES: usize = 32 << 10;
/// Shorter waits are not worth a status line each.
pub(crate) const NOTICEABLE: Duration = Duration::from_secs(1);

/// Names a request in errors and status lines, and keeps secrets out of them.
#[derive(Clone)]
pub(crate) struct Subject<'a> {
    pub client: &'a Client,
    pub context: &'a Context,
    /// The method, path and API version.
    pub label: String,
    pub secrets: &'a [String],
    pub known_replies: &'a [KnownReply],
}

impl Subject<'_> {
    pub fn redact(&self, text: &str) -> String {
        let own = self.client.auth.secrets();
        redact(text, self.secrets.iter().chain(&own).map(String::as_str))
    }

    /// Text that is safe for a terminal: no secrets, no control characters, and not endless.
    pub fn shown(&self, text: &str) -> String {
        let mut text = self.redact(text);
        text.retain(|c| !c.is_control() || matches!(c, '\n' | '\t'));
        if text.len() > MAX_MESSAGE_BYTES {
            text.truncate(text.floor_char_boundary(MAX_MESSAGE_BYTES));
            text.push_str(" [cut short]");
        }
        text
    }

    pub fn status(&self, line: &str) {
        self.context.status(&self.shown(line));
    }

    /// `predicate` continues a sentence that starts with the label.
    pub fn error(&self, predicate: &str) -> Error {
        Error::new(self.shown(&format!("{} {predicate}", self.label)))
    }

    pub fn stopped(&self, stopped: Stopped) -> Error {
        self.error(&stopped.to_string())
    }

    pub fn not_sent(&self, why: &Error) -> Error {
        self.error(&format!("was not sent: {why}"))
    }

    pub fn failure(&self, predicate: &str, status: u16, headers: &HeaderMap, fault: &ErrorBody) -> Error {
        let separator = if fault.text.is_empty() { "" } else { ": " };
        let mut error = Error {
            status: Some(status),
            code: fault.code().map(|code| self.shown(code)),
            reason: self.shown(&fault.text),
            transient: Transient::of(status, fault, self.known_replies),
            retry_after: retry_after(headers),
            ..self.error(&format!("{predicate}{separator}{}", fault.text))
        };
        for (title, name) in [("Request id", "x-ms-request-id"), ("Correlation id", "x-ms-correlation-request-id")] {
            if let Some(id) = header(headers, name) {
                error = error.note(&self.shown(&format!("{title}: {id}")));
            }
        }
        error
    }

    /// Waits for the next attempt, or gives `error` back if there is to be none.
    pub async fn back_off(&self, error: Error, budget: &mut Budget) -> Result<(), Error> {
        let Some(kind) = error.transient else { return Err(error) };
        let Some(delay) = budget.spend(kind, error.retry_after) else {
            return Err(error.note(&format!("Gave up after {} attempts.", budget.failures())));
        };
        if delay >= self.context.remaining() {
            let error = Error { out_of_time: true, ..error };
            return Err(error.note(&format!("The next attempt, in {}, would come after the timeout.", readable(delay))));
        }
        log_retry(self.context.resource(), &error, delay, budget.failures() + 1);
        if budget.failures() == 1 || delay >= NOTICEABLE {
            let reason = match error.status {
                _ if !error.reason.is_empty() => {
                    error.reason.lines().next().unwrap_or_default().trim_end_matches('.').to_owned()
                }
                Some(status) => format!("HTTP {status}"),
                None => "no reply".to_owned(),
            };
            self.status(&format!("{reason}; retrying in {} (attempt {})", readable(delay), budget.failures() + 1));
        }
        self.context.sleep(delay).await.map_err(|stopped| error.note(&format!("The wait to try again {stopped}.")))
    }
}
