use std::time::Duration;

use aznative_messages::Hint;

/// Why a failure may pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transient {
    Throttled,
    Busy,
    Lagging,
    Registering,
    /// A 5xx, a 408, or a connection that failed.
    Outage,
    /// Nothing listens on a loopback port.
    LocalOutage,
}

/// A failure, as a message that is ready to show and free of secrets.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub(crate) message: String,
    pub(crate) status: Option<u16>,
    pub(crate) code: Option<String>,
    pub(crate) reason: String,
    pub(crate) gone: bool,
    pub(crate) landed: bool,
    pub(crate) operation_failed: bool,
    pub(crate) out_of_time: bool,
    pub(crate) transient: Option<Transient>,
    pub(crate) retry_after: Option<Duration>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            message,
            status: None,
            code: None,
            reason: String::new(),
            gone: false,
            landed: false,
            operation_failed: false,
            out_of_time: false,
            transient: None,
            retry_after: None,
        }
    }

    /// The HTTP status of the reply that reported the failure.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// Azure's error code.
    pub fn code(&self) -> Option<&str> {
        self.code.as_deref()
    }

    /// What Azure said, without our own words around it.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// Whether it was worth waiting out, though the wait did not help.
    pub fn is_transient(&self) -> bool {
        self.transient.is_some()
    }

    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    /// Whether Azure itself said that the resource does not exist.
    pub fn is_gone(&self) -> bool {
        self.gone
    }

    /// Whether any attempt of a write may have been applied.
    pub fn may_have_landed(&self) -> bool {
        self.landed
    }

    /// Whether Azure accepted the request, and then said that its work had failed.
    pub fn operation_failed(&self) -> bool {
        self.operation_failed
    }

    /// Whether another attempt was given up because it would have come after the timeout.
    pub fn ran_out_of_time(&self) -> bool {
        self.out_of_time
    }

    /// Whether the reply judged the request itself, rather than reporting an outage or throttling.
    pub(crate) fn is_refusal(&self) -> bool {
        self.status.is_some_and(|status| (400..500).contains(&status) && !matches!(status, 408 | 429))
    }

    pub(crate) fn landed_if(mut self, landed: bool) -> Self {
        self.landed |= landed;
        self
    }

    /// Adds a line to the message.
    pub fn note(mut self, line: &str) -> Self {
        self.message.push('\n');
        self.message.push_str(line);
        self
    }

    /// Adds what the user can do about it.
    pub fn hint(self, hint: impl std::fmt::Display) -> Self {
        Self { message: format!("{}{}", self.message, Hint(hint)), ..self }
    }
}
