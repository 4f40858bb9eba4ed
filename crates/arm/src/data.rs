//! Requests to the services that live outside ARM: blobs and key vaults.

use bytes::Bytes;
use reqwest::header::HeaderMap;
use url::Url;

use crate::exchange::{Authorization, Call};
use crate::log::Disclosure;
use crate::request::Parts;
use crate::shared_key::SharedKey;
use crate::subject::Subject;
use crate::transport::{HttpRequest, header};
use crate::{Client, Context, DataPlane, Error, KnownReply, Method};

const BLOB_VERSION: &str = "2023-11-03";

/// A request to a data plane.
#[derive(Clone)]
pub struct DataRequest {
    plane: DataPlane,
    base_url: String,
    parts: Parts,
    body: Bytes,
    shared_key: Option<SharedKey>,
}

/// A successful reply from a data plane.
#[derive(Clone, Debug)]
pub struct DataResponse {
    pub status: u16,
    pub body: Bytes,
    headers: HeaderMap,
}

impl DataRequest {
    /// `path` is below `base_url` and not yet encoded. A vault needs an `api-version` in the query.
    pub fn new(plane: DataPlane, method: Method, base_url: &str, path: &str) -> Self {
        let parts = Parts::new(method, path);
        Self { plane, base_url: base_url.to_owned(), parts, body: Bytes::new(), shared_key: None }
    }

    pub fn query(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.parts.query.push((key.into(), value.into()));
        self
    }

    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.parts.headers.push((name.into(), value.into()));
        self
    }

    /// The body. For a vault it is JSON unless a header says otherwise.
    pub fn bytes(mut self, body: Bytes) -> Self {
        self.body = body;
        self
    }

    /// Signs a blob request with the storage account's key, instead of sending a token.
    pub fn shared_key(mut self, account: impl Into<String>, key: impl Into<String>) -> Self {
        let key = key.into();
        self.parts.secrets.push(key.clone());
        self.shared_key = Some(SharedKey { account: account.into(), key });
        self
    }

    /// Texts that must not appear in errors or status lines.
    pub fn redacting(mut self, secrets: Vec<String>) -> Self {
        self.parts.secrets.extend(secrets);
        self
    }

    pub fn knowing(mut self, replies: impl IntoIterator<Item = KnownReply>) -> Self {
        self.parts.known_replies.extend(replies);
        self
    }
}

impl DataResponse {
    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.headers, name)
    }

    /// Every header, with its name in lower case.
    pub fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.headers.iter().filter_map(|(name, value)| Some((name.as_str(), str::from_utf8(value.as_bytes()).ok()?)))
    }
}

impl Client {
    /// One exchange with a data plane, with retries. A status outside 2xx is an error.
    pub fn send_data<'a>(&'a self, request: &'a DataRequest, context: &'a Context) -> crate::Pending<'a, DataResponse> {
        Box::pin(self.exchange_data(request, context))
    }

    async fn exchange_data(&self, request: &DataRequest, context: &Context) -> Result<DataResponse, Error> {
        let DataRequest { base_url, parts, .. } = request;
        let label =
            format!("{} {}/{}", parts.method, base_url.trim_end_matches('/'), parts.path.trim_start_matches('/'));
        let subject =
            Subject { client: self, context, label, secrets: &parts.secrets, known_replies: &parts.known_replies };
        let prepared = context.run(self.prepare(request)).await.map_err(|stopped| subject.stopped(stopped))?;
        let (http, authorization) = prepared.map_err(|why| subject.not_sent(&why))?;
        let disclosure = if request.plane == DataPlane::Blob { Disclosure::Size } else { Disclosure::Outline };
        let reply = Call { disclosure, ..Call::new(subject, http, authorization) }.send().await?;
        Ok(DataResponse { status: reply.status, body: reply.body, headers: reply.headers })
    }

    async fn prepare(&self, request: &DataRequest) -> Result<(HttpRequest, Authorization), Error> {
        let base =
            Url::parse(&request.base_url).map_err(|error| Error::new(format!("the address is no URL: {error}")))?;
        let audience = self.auth.cloud().await?.data_audience(request.plane, &base)?;
        let mut http = HttpRequest { body: request.body.clone(), ..request.parts.encode(&base)? };
        match request.plane {
            DataPlane::Blob => http.default_header("x-ms-version", BLOB_VERSION),
            DataPlane::Vault if http.body.is_empty() => {}
            DataPlane::Vault => http.default_header("content-type", "application/json"),
        }
        match (&request.shared_key, request.plane) {
            (None, _) => Ok((http, Authorization::Audience(audience))),
            (Some(key), DataPlane::Blob) => Ok((http, Authorization::SharedKey(key.clone()))),
            (Some(_), DataPlane::Vault) => Err(Error::new("a storage account key cannot sign a request to a vault")),
        }
    }
}
