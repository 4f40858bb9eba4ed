//! Reports every exchange and every retry through `tracing`, with no secret in it.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::{Value, json};
use tracing::Level;
use url::Url;

use crate::Error;
use crate::context::readable;
use crate::redact::MASK;
use crate::transport::{HttpReply, HttpRequest, TransportError, header};

/// The target of this crate's events. At `DEBUG` they have a `resource` and a message. At `TRACE` an exchange has a
/// `resource` and `details`, which is a JSON object.
pub const LOG_TARGET: &str = "aznative::http";

/// Replaces the secrets in a body, which only the caller can tell. It serves a request and its reply alike.
pub type Mask = Arc<dyn Fn(Value) -> Value + Send + Sync>;

/// Where ARM's own contract says what a value is, so that it cannot be a service's secret.
const PUBLIC_PATHS: &[&str] =
    &["/id", "/name", "/type", "/location", "/status", "/startTime", "/endTime", "/properties/provisioningState"];
const REQUEST_HEADERS: &[&str] = &["if-match", "if-none-match", "x-ms-client-request-id"];
const REPLY_HEADERS: &[&str] = &["etag", "retry-after"];

/// How much of a call's bodies the log may show.
#[derive(Clone, Default)]
pub(crate) enum Disclosure {
    /// They are a user's files.
    Size,
    #[default]
    Outline,
    Masked(Mask),
}

/// For a body that nobody can vouch for: its keys stay, and of its texts only those that are known to be public.
pub fn outline(mut body: Value, is_public: &dyn Fn(&str) -> bool) -> Value {
    fn mask(value: &mut Value, is_public: &dyn Fn(&str) -> bool) {
        match value {
            Value::String(text) if !is_public(text) => *text = MASK.to_owned(),
            Value::Array(items) => items.iter_mut().for_each(|item| mask(item, is_public)),
            Value::Object(map) => map.values_mut().for_each(|inner| mask(inner, is_public)),
            _ => {}
        }
    }
    let public = PUBLIC_PATHS.iter().filter(|path| body.pointer(path).is_some_and(Value::is_string)).chain(&["/error"]);
    let kept: Vec<_> = public.filter_map(|path| Some((path, body.pointer(path)?.clone()))).collect();
    mask(&mut body, is_public);
    for (path, value) in kept {
        body.pointer_mut(path).into_iter().for_each(|place| *place = value.clone());
    }
    body
}

/// What came of sending a request once.
pub(crate) struct Exchange<'a> {
    pub request: &'a HttpRequest,
    pub reply: Result<&'a HttpReply, String>,
    pub elapsed: Duration,
}

impl<'a> Exchange<'a> {
    pub fn new(request: &'a HttpRequest, reply: &'a Result<HttpReply, TransportError>, elapsed: Duration) -> Self {
        Exchange { request, reply: reply.as_ref().map_err(ToString::to_string), elapsed }
    }

    fn line(&self, url: &str) -> String {
        let outcome = match &self.reply {
            Ok(reply) => format!("HTTP {}", reply.status),
            Err(why) => format!("no reply ({why})"),
        };
        let id = self.reply_header("x-ms-request-id").map(|id| format!(", request id {id}")).unwrap_or_default();
        format!("{} {url}: {outcome} after {}{id}", self.request.method, readable(self.elapsed))
    }

    fn reply_header(&self, name: &str) -> Option<&str> {
        self.reply.as_ref().ok()?.header(name)
    }

    fn details(&self, kind: &str, url: &str) -> Value {
        let picked = |headers: &HeaderMap<HeaderValue>, names: &[&str]| -> Value {
            names.iter().filter_map(|name| Some((*name, header(headers, name)?))).collect()
        };
        json!({
            "kind": kind,
            "method": self.request.method.to_string(),
            "url": url,
            "status": self.reply.as_ref().ok().map(|reply| reply.status),
            "error": self.reply.as_ref().err(),
            "durationMs": self.elapsed.as_micros() as f64 / 1000.0,
            "requestId": self.reply_header("x-ms-request-id"),
            "correlationId": self.reply_header("x-ms-correlation-request-id"),
            "requestHeaders": picked(&self.request.headers, REQUEST_HEADERS),
            "responseHeaders": self.reply.as_ref().ok().map(|reply| picked(&reply.headers, REPLY_HEADERS)),
        })
    }

    /// Both bodies of a login are credentials, and its query may hold one.
    pub fn log_login(&self) {
        let url = without_signature(&self.request.url);
        tracing::debug!(target: LOG_TARGET, resource = "", "login: {}", self.line(&url));
        tracing::trace!(target: LOG_TARGET, resource = "", details = %self.details("login", &url));
    }
}

/// The query of an address that Azure has given us is signed.
fn without_signature(url: &Url) -> String {
    let version = url.query().unwrap_or_default().split('&').find(|pair| pair.starts_with("api-version="));
    let query = version.map(|pair| format!("?{pair}")).unwrap_or_default();
    format!("{}{}{query}", url.origin().ascii_serialization(), url.path())
}

/// How to report the attempts of one call.
pub(crate) struct CallLog<'a> {
    pub resource: &'a str,
    /// What kind it is, if it goes to an address that Azure has given.
    pub follow_up: Option<&'static str>,
    pub disclosure: &'a Disclosure,
    pub redact: &'a dyn Fn(&str) -> String,
    /// Redacts too, and makes the text safe for a terminal.
    pub shown: &'a dyn Fn(&str) -> String,
}

impl CallLog<'_> {
    pub fn log(&self, exchange: &Exchange, attempt: usize) {
        if !tracing::enabled!(target: LOG_TARGET, Level::DEBUG) {
            return;
        }
        let resource = self.resource;
        let (kind, url) = match self.follow_up {
            Some(kind) => (kind, without_signature(&exchange.request.url)),
            None => ("request", exchange.request.url.to_string()),
        };
        tracing::debug!(target: LOG_TARGET, resource, "{kind}: {}", (self.shown)(&exchange.line(&url)));
        if tracing::enabled!(target: LOG_TARGET, Level::TRACE) {
            let mut details = exchange.details(kind, &(self.redact)(&url));
            details["attempt"] = attempt.into();
            details["requestBody"] = self.disclosed(&exchange.request.body);
            details["responseBody"] = match exchange.reply {
                Ok(reply) if reply.is_success() => self.disclosed(reply.content()),
                // The user is shown a refusal anyway.
                Ok(reply) => self.redacted(&String::from_utf8_lossy(reply.content())),
                Err(_) => Value::Null,
            };
            tracing::trace!(target: LOG_TARGET, resource, details = %details);
        }
    }

    fn disclosed(&self, body: &[u8]) -> Value {
        let parsed = || serde_json::from_slice(body).ok();
        let shown = match self.disclosure {
            _ if body.is_empty() => return Value::Null,
            Disclosure::Size => None,
            Disclosure::Outline => parsed().map(|body| outline(body, &|_| false)),
            Disclosure::Masked(mask) => parsed().map(|body| mask(body)),
        };
        shown.map_or_else(|| format!("[{} bytes]", body.len()).into(), |body| self.redacted(&body.to_string()))
    }

    fn redacted(&self, text: &str) -> Value {
        let text = (self.redact)(text);
        serde_json::from_str(&text).unwrap_or(Value::String(text))
    }
}

pub(crate) fn log_retry(resource: &str, error: &Error, delay: Duration, attempt: usize) {
    let why = error.message.lines().next().unwrap_or_default();
    tracing::debug!(target: LOG_TARGET, resource, "retry: attempt {attempt} follows in {}: {why}", readable(delay));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_keeps_only_what_arm_defines_and_what_is_known_to_be_public() {
        let body = json!({"id": "i", "name": {"a": "b"}, "keys": [{"name": "k", "n": 1}], "properties": {"sku": "S1"}});
        let shown =
            json!({"id": "i", "name": {"a": MASK}, "keys": [{"name": MASK, "n": 1}], "properties": {"sku": "S1"}});
        assert_eq!(outline(body, &|text| text == "S1"), shown);
    }

    #[test]
    fn a_poll_shows_no_signature() {
        let url = Url::parse("https://user:word@host/op?c=cert&api-version=1&s=signed").unwrap();
        assert_eq!(without_signature(&url), "https://host/op?api-version=1");
    }
}
