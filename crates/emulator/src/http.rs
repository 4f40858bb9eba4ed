//! Requests and replies, free of the server that carries them.

use axum::http::HeaderMap;
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::json;

/// ARM's documented limit.
const MAX_JSON_BYTES: usize = 4 << 20;
/// Leaves room for the journal's own nesting under the parser's limit of 128.
const MAX_JSON_DEPTH: usize = 100;

#[derive(Clone, Default)]
pub struct Request {
    pub method: String,
    /// As it was sent.
    pub raw_path: String,
    /// Decoded, with no empty segment. An encoded slash stays encoded, so it cannot pass for a separator.
    pub path: String,
    pub query: Vec<(String, String)>,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// The emulator's address as the client spells it.
    pub origin: String,
    pub failure: Option<OperationFailure>,
}

/// An injected error with which the request's operation ends.
#[derive(Clone)]
pub struct OperationFailure {
    pub error: Value,
    /// Turns a request that would finish at once into an operation.
    pub forced: bool,
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Body,
}

pub enum Body {
    Json(Value),
    Bytes(Bytes),
}

/// An error undoes whatever the request changed.
pub type Outcome<T = Reply> = Result<T, Reply>;

pub fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

pub fn normal_path(raw: &str) -> String {
    let segments = raw.split('/').filter(|segment| !segment.is_empty());
    segments.flat_map(|segment| ["/".to_owned(), decode(segment).replace('/', "%2F")]).collect()
}

impl Request {
    pub fn param(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        std::str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    pub fn api_version(&self) -> &str {
        self.param("api-version").unwrap_or_default()
    }

    pub fn is_write(&self) -> bool {
        matches!(self.method.as_str(), "PUT" | "PATCH" | "DELETE")
    }

    pub fn is_authorized_by(&self, scheme: &str) -> bool {
        let credentials = self.header("authorization").and_then(|value| value.split_once(' '));
        credentials.is_some_and(|(given, token)| given.eq_ignore_ascii_case(scheme) && !token.trim().is_empty())
    }

    pub fn expect(&self, method: &str) -> Outcome<()> {
        if self.method == method { Ok(()) } else { Err(self.not_allowed()) }
    }

    pub fn not_allowed(&self) -> Reply {
        let message = format!("The resource '{}' does not support the HTTP method '{}'.", self.path, self.method);
        Reply::error(405, "MethodNotAllowed", message)
    }

    /// An empty body counts as an empty object.
    pub fn json(&self) -> Outcome<Value> {
        if self.body.len() > MAX_JSON_BYTES {
            let message = format!("The request content size exceeds the maximum size of {MAX_JSON_BYTES} bytes.");
            return Err(Reply::error(413, "RequestEntityTooLarge", message));
        }
        if self.body.is_empty() {
            return Ok(json!({}));
        }
        let value = serde_json::from_slice(&self.body).map_err(Reply::invalid_content)?;
        if json::depth(&value) > MAX_JSON_DEPTH {
            return Err(Reply::invalid_content(format!(
                "The reader's MaxDepth of {MAX_JSON_DEPTH} has been exceeded."
            )));
        }
        Ok(value)
    }

    pub fn object(&self) -> Outcome<Value> {
        Some(self.json()?).filter(Value::is_object).ok_or_else(|| Reply::invalid_content("Expected a JSON object."))
    }
}

impl Reply {
    pub fn empty(status: u16) -> Reply {
        Reply { status, headers: Vec::new(), body: Body::Bytes(Bytes::new()) }
    }

    pub fn json(status: u16, body: Value) -> Reply {
        Reply { status, headers: Vec::new(), body: Body::Json(body) }
    }

    pub fn ok(body: Value) -> Outcome {
        Ok(Reply::json(200, body))
    }

    pub fn bytes(status: u16, content_type: &str, body: impl Into<Bytes>) -> Reply {
        Reply { status, headers: Vec::new(), body: Body::Bytes(body.into()) }.with("content-type", content_type)
    }

    pub fn error(status: u16, code: &str, message: impl Into<String>) -> Reply {
        Reply::json(status, json!({"error": {"code": code, "message": message.into()}}))
    }

    pub fn invalid_content(reason: impl std::fmt::Display) -> Reply {
        let message = format!("The request content was invalid and could not be deserialized: '{reason}'.");
        Reply::error(400, "InvalidRequestContent", message)
    }

    /// Sets a header. Of two with one name, the later wins.
    pub fn with(mut self, name: &str, value: impl ToString) -> Reply {
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    pub fn into_json(self) -> Value {
        match self.body {
            Body::Json(value) => value,
            Body::Bytes(_) => Value::Null,
        }
    }
}

pub fn refuse<T>(status: u16, code: &str, message: impl Into<String>) -> Outcome<T> {
    Err(Reply::error(status, code, message))
}
