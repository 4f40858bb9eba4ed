//! Signs a blob request with its storage account's key.

use std::collections::BTreeMap;

use aws_lc_rs::hmac;
use azure_core::time::{OffsetDateTime, to_rfc7231};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::Error;
use crate::transport::{HttpRequest, header};

/// In the order in which a shared key signs them.
const SIGNED_HEADERS: [&str; 11] = [
    "content-encoding",
    "content-language",
    "content-length",
    "content-md5",
    "content-type",
    "date",
    "if-modified-since",
    "if-match",
    "if-none-match",
    "if-unmodified-since",
    "range",
];

#[derive(Clone)]
pub(crate) struct SharedKey {
    pub account: String,
    pub key: String,
}

impl SharedKey {
    pub fn sign(&self, mut request: HttpRequest) -> Result<HttpRequest, Error> {
        let key = STANDARD.decode(&self.key).map_err(|_| Error::new("the storage account's key is not base64"))?;
        request.set_header("x-ms-date", &to_rfc7231(&OffsetDateTime::now_utc()))?;
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), self.text_to_sign(&request).as_bytes());
        request.set_header("authorization", &format!("SharedKey {}:{}", self.account, STANDARD.encode(signature)))?;
        Ok(request)
    }

    fn text_to_sign(&self, request: &HttpRequest) -> String {
        let value = |name: &str| header(&request.headers, name).unwrap_or_default().trim();
        let mut lines = vec![request.method.to_string()];
        lines.extend(SIGNED_HEADERS.map(|name| match name {
            "content-length" if request.body.is_empty() => String::new(),
            "content-length" => request.body.len().to_string(),
            _ => value(name).to_owned(),
        }));
        let mut names: Vec<_> = request.headers.keys().map(|name| name.as_str()).collect();
        names.retain(|name| name.starts_with("x-ms-"));
        // Storage sorts as .NET does: hyphens are ignored, and an underscore comes before digits.
        names.sort_by_cached_key(|name| name.replace('-', "").replace('_', " "));
        lines.extend(names.into_iter().map(|name| format!("{name}:{}", value(name))));
        lines.push(format!("/{}{}", self.account, request.url.path()));
        let mut query = BTreeMap::<_, Vec<_>>::new();
        for (key, value) in request.url.query_pairs() {
            query.entry(key.to_lowercase()).or_default().push(value);
        }
        lines.extend(query.into_iter().map(|(key, mut values)| {
            values.sort();
            format!("{key}:{}", values.join(","))
        }));
        lines.join("\n")
    }
}
