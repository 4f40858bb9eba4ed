//! One HTTP exchange: no retries, no redirects, and a bounded reply.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use bytes::{Bytes, BytesMut};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use reqwest::header::{CONTENT_LENGTH, HeaderMap, HeaderName, HeaderValue};
use tokio::sync::OnceCell;
use url::{Host, Url};

use crate::{Error, Method};

/// What a part of a URL must have escaped.
pub(crate) const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// Four times what ARM lets a service return.
pub const MAX_REPLY_BYTES: usize = 32 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// ARM itself gives up on a service after 60 seconds.
const REPLY_TIMEOUT: Duration = Duration::from_secs(120);
const SLOWEST_UPLOAD_BYTES_PER_SECOND: u64 = 32 << 10;

/// A request as it goes on the wire.
#[derive(Clone)]
pub struct HttpRequest {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// A reply of any status.
#[derive(Clone, Debug, Default)]
pub struct HttpReply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// Why there is no reply.
#[derive(Clone, Debug, thiserror::Error)]
pub enum TransportError {
    /// The server cannot have seen the request, and trying again will not help.
    #[error("{0}")]
    Refused(String),
    /// The server cannot have seen the request.
    #[error("could not connect: {0}")]
    Unreachable(String),
    /// The server may have seen the request.
    #[error("the connection broke: {0}")]
    Broken(String),
    #[error("the reply is larger than the limit of {} MiB", MAX_REPLY_BYTES >> 20)]
    TooLarge,
}

/// Carries every request of a client, logins included.
#[async_trait]
pub trait Transport: Send + Sync {
    async fn exchange(&self, request: HttpRequest) -> Result<HttpReply, TransportError>;
}

impl HttpRequest {
    pub(crate) fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: Bytes::new() }
    }

    pub(crate) fn set_header(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let (Ok(key), Ok(value)) = (HeaderName::try_from(name), HeaderValue::from_str(value)) else {
            return Err(Error::new(format!("the header {name:?} has a character that HTTP does not allow")));
        };
        self.headers.insert(key, value);
        Ok(())
    }

    pub(crate) fn default_header(&mut self, name: &'static str, value: &'static str) {
        self.headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
}

impl HttpReply {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        header(&self.headers, name)
    }

    pub(crate) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The body without the byte order mark that some services send.
    pub(crate) fn content(&self) -> &[u8] {
        self.body.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&self.body).trim_ascii()
    }
}

pub(crate) fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// A transport that can be confined to this machine.
pub(crate) struct Wire {
    transport: Arc<dyn Transport>,
    loopback_only: AtomicBool,
}

impl Wire {
    pub fn new(transport: Arc<dyn Transport>) -> Self {
        Self { transport, loopback_only: AtomicBool::new(false) }
    }

    pub fn confine_to_loopback(&self) {
        self.loopback_only.store(true, Ordering::SeqCst);
    }

    pub async fn exchange(&self, request: HttpRequest) -> Result<HttpReply, TransportError> {
        if self.loopback_only.load(Ordering::SeqCst) && !is_loopback(&request.url) {
            let host = request.url.host_str().unwrap_or_default();
            return Err(TransportError::Refused(format!("{host} is not contacted while the endpoint is on loopback")));
        }
        self.transport.exchange(request).await
    }
}

/// The real network. Each pool is built on first use, so that plain HTTP never loads trust roots.
#[derive(Default)]
pub(crate) struct Network {
    plain: OnceCell<reqwest::Client>,
    local_tls: OnceCell<reqwest::Client>,
    remote_tls: OnceCell<reqwest::Client>,
}

impl Network {
    async fn pool(&self, url: &Url) -> Result<&reqwest::Client, reqwest::Error> {
        let builder =
            || reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).connect_timeout(CONNECT_TIMEOUT);
        // Plain HTTP is for the emulator and for managed identity, and a proxy must see neither.
        if url.scheme() == "http" {
            self.plain.get_or_try_init(|| async { builder().no_proxy().tls_certs_only([]).build() }).await
        } else if is_loopback(url) {
            self.local_tls.get_or_try_init(|| async { builder().no_proxy().build() }).await
        } else {
            self.remote_tls.get_or_try_init(|| async { builder().build() }).await
        }
    }
}

#[async_trait]
impl Transport for Network {
    async fn exchange(&self, request: HttpRequest) -> Result<HttpReply, TransportError> {
        let HttpRequest { method, url, mut headers, body } = request;
        if matches!(method, Method::Put | Method::Patch | Method::Post) {
            // Azure answers 411 to an empty body of no stated length.
            headers.insert(CONTENT_LENGTH, body.len().into());
        }
        let timeout = REPLY_TIMEOUT + Duration::from_secs(body.len() as u64 / SLOWEST_UPLOAD_BYTES_PER_SECOND);
        let pool = self.pool(&url).await?;
        let method = method.as_str().parse().expect("every method's name is valid in HTTP");
        let mut reply = pool.request(method, url).headers(headers).body(body).timeout(timeout).send().await?;
        if reply.content_length().is_some_and(|length| length > MAX_REPLY_BYTES as u64) {
            return Err(TransportError::TooLarge);
        }
        let mut body = BytesMut::new();
        while let Some(chunk) = reply.chunk().await? {
            if body.len() + chunk.len() > MAX_REPLY_BYTES {
                return Err(TransportError::TooLarge);
            }
            body.extend_from_slice(&chunk);
        }
        let headers = std::mem::take(reply.headers_mut());
        Ok(HttpReply { status: reply.status().as_u16(), headers, body: body.freeze() })
    }
}

impl From<reqwest::Error> for TransportError {
    fn from(error: reqwest::Error) -> Self {
        // Poll addresses are signed, so no URL goes into a message.
        let error = error.without_url();
        let text = root_cause(&error);
        if error.is_builder() || (error.is_connect() && text.contains("certificate")) {
            Self::Refused(text)
        } else if error.is_connect() {
            Self::Unreachable(text)
        } else {
            Self::Broken(text)
        }
    }
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
