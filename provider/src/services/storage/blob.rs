//! Block and append blobs.

use async_trait::async_trait;
use aznative_arm::{DataRequest, DataResponse, Method};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use pulumi_rpc::{Map, Value};
use url::Url;

use super::container_id;
use super::content::Content;
use super::endpoint::Endpoint;
use crate::error::{Error, Result, unless_gone};
use crate::resource::{ArmResource, Found, Write};
use crate::services::Severity::Failure;
use crate::services::wire;
use crate::services::{Behaviour, Finding, Inspection};
use crate::state::SOURCE_LENGTH;
use crate::values::Body;

const BLOCK_SIZE: u64 = 4 << 20;
const MOST_BLOCKS: u64 = 50_000;
const METADATA: &str = "x-ms-meta-";
const DEFAULT_CONTENT_TYPE: &str = "application/octet-stream";
/// Programs cannot set these, and a write that leaves them out clears them.
const OTHERS_HEADERS: [&str; 4] = ["cache-control", "content-disposition", "content-encoding", "content-language"];

pub struct Blob;

#[async_trait]
impl Behaviour for Blob {
    async fn inspect(&self, blob: &Inspection<'_>) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut fail = |path: &str, text: &str| findings.push(Finding::new(Failure, path, text));
        if is_append(&blob.declared) && wire::has(&blob.declared, "accessTier") {
            fail("accessTier", "only a block blob has a tier. Remove it, or make the type Block.");
        }
        let name = blob.inputs.get("blobName").and_then(Value::as_str);
        if blob.old.is_none() && name.is_some_and(|name| name.split('/').any(str::is_empty)) {
            fail("blobName", "a blob's name must not be empty, start or end with `/`, or hold `//`.");
        }
        for (name, value) in wire::entries(&blob.declared, "metadata") {
            let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if !is_identifier {
                fail("metadata", &format!("the name {name:?} must be letters, digits and `_`, with no digit first."));
            } else if wire::spelling(&blob.declared, "metadata", name) != Some(name) {
                fail("metadata", &format!("the name {name:?} is there twice: Azure ignores case. Remove one."));
            } else if value.as_str().is_some_and(|text| !text.bytes().all(|byte| (b' '..=b'~').contains(&byte))) {
                fail("metadata", &format!("the value of {name:?} must be printable ASCII. Encode it, as base64 say."));
            }
        }
        findings
    }

    fn may_erase_content(&self, old: &Body, new: &Body) -> bool {
        let [before, source] = [old, new].map(|body| body.get("source").filter(|source| !source.is_null()));
        is_append(old) && !source.is_some_and(Value::has_unknown) && before.map(identity) != source.map(identity)
    }

    async fn guard_content(&self, resource: &ArmResource<'_>) -> Result<()> {
        let mut endpoint = Endpoint::of(resource).await?;
        let found = unless_gone(endpoint.send(endpoint.request(Method::Head, &location(resource))).await)?;
        found.map_or(Ok(()), |found| guard_appended(resource, &found))
    }

    async fn read(&self, resource: &ArmResource<'_>) -> Result<Found> {
        let Some(mut endpoint) = unless_gone(Endpoint::of(resource).await)? else { return Ok(Found::Gone) };
        let found = unless_gone(endpoint.send(endpoint.request(Method::Head, &location(resource))).await)?;
        Ok(found.map(|headers| describe(resource, endpoint.url(), &headers)).into())
    }

    async fn write(&self, resource: &ArmResource<'_>, write: &Write) -> Result<Body> {
        let mut writer =
            Writer { endpoint: Endpoint::of(resource).await?, path: location(resource), resource, write, found: None };
        let appended = writer.run().await?;
        let Some(mut answer) = self.read(resource).await.ok().and_then(Found::into_body) else {
            return Ok(Body::default());
        };
        appended.into_iter().for_each(|length| answer.set(SOURCE_LENGTH, Value::Number(length.into())));
        Ok(answer)
    }

    fn answers_whole(&self) -> bool {
        true
    }

    async fn delete(&self, resource: &ArmResource<'_>) -> Result<()> {
        let Some(mut endpoint) = unless_gone(Endpoint::of(resource).await)? else { return Ok(()) };
        let request = endpoint.request(Method::Delete, &location(resource)).header("x-ms-delete-snapshots", "include");
        unless_gone(endpoint.send(request).await).map(drop)
    }
}

fn blob_name<'c>(resource: &'c ArmResource) -> &'c str {
    resource.id.below(&container_id(resource)).split_once('/').map_or("", |(_, name)| name)
}

/// Below the account's endpoint.
fn location(resource: &ArmResource) -> String {
    format!("{}/{}", container_id(resource).name(), blob_name(resource))
}

/// The engine sends an old source as its hash alone.
fn identity(source: &Value) -> serde_json::Value {
    source.get("hash").unwrap_or(source).reveal()
}

fn source_length(resource: &ArmResource) -> Option<u64> {
    resource.stored.outputs.get(SOURCE_LENGTH)?.to_text()?.parse().ok()
}

/// What an append blob has beyond its last source is someone else's. If that length is unknown, all of it may be.
fn guard_appended(resource: &ArmResource, found: &DataResponse) -> Result<()> {
    let length: u64 = found.header("content-length").and_then(|length| length.parse().ok()).unwrap_or(u64::MAX);
    let is_appendable = found.header("x-ms-blob-type") == Some("AppendBlob");
    if !is_appendable
        || length <= source_length(resource).unwrap_or(0)
        || resource.stored.record.follows_failed_create()
    {
        return Ok(());
    }
    resource
        .permit_erasing("An append blob starts again from a new `source`, which would erase what was appended to it.")
}

fn is_append(body: &Value) -> bool {
    wire::text(body, "type").eq_ignore_ascii_case("Append")
}

fn describe(resource: &ArmResource, endpoint: &str, found: &DataResponse) -> Body {
    let metadata = found.headers().filter_map(|(header, value)| {
        let name = header.strip_prefix(METADATA)?;
        Some((
            wire::spelling(&resource.declared, "metadata", name).map_or(name, String::as_str).to_owned(),
            value.into(),
        ))
    });
    let url = Url::parse(endpoint).ok().and_then(|mut url| {
        url.path_segments_mut().ok()?.pop_if_empty().extend(location(resource).split('/'));
        Some(url)
    });
    let texts = [
        ("name", Some(blob_name(resource))),
        ("url", url.as_ref().map(Url::as_str)),
        ("type", found.header("x-ms-blob-type").map(|kind| kind.trim_end_matches("Blob"))),
        ("accessTier", found.header("x-ms-access-tier")),
        ("contentType", found.header("content-type")),
        ("contentMd5", found.header("content-md5")),
    ];
    let mut body: Map = texts.into_iter().filter_map(|(key, text)| Some((key.to_owned(), text?.into()))).collect();
    body.extend(source_length(resource).map(|length| (SOURCE_LENGTH.to_owned(), Value::Number(length.into()))));
    body.insert("metadata".to_owned(), Value::Object(metadata.collect()));
    Body(Value::Object(body))
}

struct Writer<'c> {
    endpoint: Endpoint<'c>,
    path: String,
    resource: &'c ArmResource<'c>,
    write: &'c Write,
    /// The blob's headers before the write.
    found: Option<DataResponse>,
}

impl Writer<'_> {
    /// Gives the length of the source, if it has started an append blob from that.
    async fn run(&mut self) -> Result<Option<u64>> {
        if self.write.live.exists() {
            self.found = unless_gone(self.endpoint.send(self.endpoint.request(Method::Head, &self.path)).await)?;
        }
        let Some(content) = self.content_to_upload().await? else { return self.change_in_place().await.map(|()| None) };
        self.found.iter().try_for_each(|found| guard_appended(self.resource, found))?;
        let expected = wire::text(&self.resource.declared, "contentMd5");
        if !expected.is_empty() && expected != content.md5 {
            return Err(Error::refused(
                format!("`contentMd5` is not the MD5 of `source`, which in base64 is {}.", content.md5),
                "Correct or remove it.",
            ));
        }
        let length = content.length;
        match is_append(&self.write.body) {
            true => self.upload_appending(content).await.map(|()| Some(length)),
            false => self.upload(content).await.map(|()| None),
        }
    }

    fn found(&self, header: &str) -> &str {
        self.found.as_ref().and_then(|found| found.header(header)).unwrap_or_default()
    }

    async fn content_to_upload(&self) -> Result<Option<Content>> {
        let source = self.resource.declared.get("source").filter(|source| !source.is_null());
        let before = self.write.old.as_ref().and_then(|old| old.get("source")).filter(|source| !source.is_null());
        let md5 = wire::text(&self.resource.declared, "contentMd5");
        let only_imported = self.resource.stored.record.never_written;
        // A failed update may have left other content than the stored inputs say.
        let attempted = self.resource.stored.record.attempted.as_ref().and_then(|attempted| attempted.get("source"));
        if self.found.is_none()
            || attempted.is_some_and(|attempted| Some(identity(attempted)) != source.map(identity))
            || before.map(identity) != source.map(identity)
            || (source.is_some() && (only_imported || (!md5.is_empty() && md5 != self.found("content-md5"))))
        {
            return Content::of(source).await.map(Some);
        }
        if !is_append(&self.write.body) {
            return Ok(None);
        }
        // An append blob that is shorter than its source was left by a create that broke off.
        let content = Content::of(source).await?;
        Ok(self.found("content-length").parse().is_ok_and(|length: u64| length < content.length).then_some(content))
    }

    fn put(&self, operation: &str) -> DataRequest {
        self.endpoint.request(Method::Put, &self.path).query("comp", operation)
    }

    fn content_type(&self) -> &str {
        Some(wire::text(&self.write.body, "contentType")).filter(|it| !it.is_empty()).unwrap_or(DEFAULT_CONTENT_TYPE)
    }

    fn with_properties(&self, request: DataRequest, md5: &str) -> DataRequest {
        let others = OTHERS_HEADERS.map(|name| (name, self.found(name)));
        let all = [("content-type", self.content_type()), ("content-md5", md5)].into_iter().chain(others);
        all.filter(|(_, value)| !value.is_empty())
            .fold(request, |request, (name, value)| request.header(format!("x-ms-blob-{name}"), value))
    }

    fn with_metadata(&self, request: DataRequest) -> DataRequest {
        let pairs = wire::entries(&self.write.body, "metadata").filter_map(|(name, it)| Some((name, it.to_text()?)));
        pairs.fold(request, |request, (name, value)| request.header(format!("{METADATA}{name}"), value))
    }

    fn with_everything(&self, request: DataRequest, md5: &str) -> DataRequest {
        let request = self.with_metadata(self.with_properties(request, md5));
        match wire::text(&self.write.body, "accessTier") {
            "" => request,
            tier => request.header("x-ms-access-tier", tier),
        }
    }

    fn put_whole(&self, kind: &str, md5: &str) -> DataRequest {
        self.with_everything(self.endpoint.request(Method::Put, &self.path), md5).header("x-ms-blob-type", kind)
    }

    /// Readers see the old content until the last request.
    async fn upload(&mut self, mut content: Content) -> Result<()> {
        if content.length <= BLOCK_SIZE {
            let request = self.put_whole("BlockBlob", &content.md5).header("content-md5", &content.md5);
            return self.endpoint.send(request.bytes(content.next(content.length).await?)).await.map(drop);
        }
        let size = BLOCK_SIZE.max(content.length.div_ceil(MOST_BLOCKS));
        let mut list = String::from(r#"<?xml version="1.0" encoding="utf-8"?><BlockList>"#);
        for at in 0..content.length.div_ceil(size) {
            let id = STANDARD.encode(format!("{at:06}"));
            let block = content.next(size.min(content.length - at * size)).await?;
            let staged = self.endpoint.send(self.put("block").query("blockid", &id).bytes(block)).await;
            // Blocks that are not committed change nothing.
            staged.map_err(Error::harmless)?;
            list.push_str(&format!("<Latest>{id}</Latest>"));
        }
        list.push_str("</BlockList>");
        self.endpoint.send(self.with_everything(self.put("blocklist"), &content.md5).bytes(list.into())).await.map(drop)
    }

    /// Stores no MD5 unless the program gives one, because the next append would make it wrong.
    async fn upload_appending(&mut self, mut content: Content) -> Result<()> {
        self.endpoint.send(self.put_whole("AppendBlob", wire::text(&self.resource.declared, "contentMd5"))).await?;
        for at in (0..content.length).step_by(BLOCK_SIZE as usize) {
            let block = content.next(BLOCK_SIZE.min(content.length - at)).await.map_err(Error::unfinished)?;
            // The position keeps a repeated request from appending twice.
            let request = self.put("appendblock").header("x-ms-blob-condition-appendpos", at.to_string());
            self.endpoint.send(request.bytes(block)).await.map_err(Error::unfinished)?;
        }
        Ok(())
    }

    /// The tier goes last, because an archived blob takes no other change.
    async fn change_in_place(&mut self) -> Result<()> {
        let (body, live) = (&*self.write.body, self.write.live.body().map_or(&Value::Null, |live| live));
        let md5 = Some(wire::text(&self.resource.declared, "contentMd5")).filter(|md5| !md5.is_empty());
        let md5 = md5.unwrap_or(self.found("content-md5"));
        let metadata =
            |body| wire::entries(body, "metadata").map(|(name, it)| (name, it.to_text())).collect::<Vec<_>>();
        let tier = wire::text(body, "accessTier");
        let changes = [
            (self.content_type() != self.found("content-type") || md5 != self.found("content-md5"))
                .then(|| self.with_properties(self.put("properties"), md5)),
            (metadata(body) != metadata(live)).then(|| self.with_metadata(self.put("metadata"))),
            (!tier.is_empty() && !tier.eq_ignore_ascii_case(self.found("x-ms-access-tier")))
                .then(|| self.put("tier").header("x-ms-access-tier", tier)),
        ];
        for (at, request) in changes.into_iter().flatten().enumerate() {
            self.endpoint.send(request).await.map_err(|error| error.unfinished_if(at > 0))?;
        }
        Ok(())
    }
}
