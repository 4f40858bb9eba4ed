//! Block and append blobs. Each is a note on its container, and so is each block, so an append writes only itself.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::xml::{self, unsupported};
use crate::http::{Body, Outcome, Reply, Request};
use crate::invent;
use crate::store::Store;

const BLOCK_BLOB: &str = "BlockBlob";
const APPEND_BLOB: &str = "AppendBlob";
const METADATA: &str = "x-ms-meta-";
const PROPERTIES: [&str; 6] =
    ["content-type", "content-md5", "content-encoding", "content-language", "content-disposition", "cache-control"];

#[derive(Serialize, Deserialize)]
struct Blob {
    kind: String,
    blocks: Vec<Block>,
    /// Both by the header that returns them.
    properties: BTreeMap<String, String>,
    metadata: BTreeMap<String, String>,
    tier: Option<String>,
    etag: String,
    modified: String,
}

#[derive(Clone, Serialize, Deserialize)]
struct Block {
    /// The client's name for it, if it has one.
    id: String,
    /// The note that holds its bytes.
    note: String,
    length: usize,
}

/// Where a blob is, or would be.
#[derive(Clone, Copy)]
pub struct BlobAddress<'a> {
    pub container: &'a str,
    pub name: &'a str,
}

fn properties(request: &Request) -> BTreeMap<String, String> {
    let given = |name: &str| Some((name.to_owned(), request.header(&format!("x-ms-blob-{name}"))?.to_owned()));
    PROPERTIES.into_iter().filter_map(given).collect()
}

fn metadata(request: &Request) -> BTreeMap<String, String> {
    let names = request.headers.keys().map(|name| name.as_str()).filter(|name| name.starts_with(METADATA));
    names.filter_map(|name| Some((name.to_owned(), request.header(name)?.to_owned()))).collect()
}

fn tier(request: &Request, kind: &str) -> Outcome<Option<String>> {
    let Some(given) = request.header("x-ms-access-tier") else { return Ok(None) };
    let known = ["Hot", "Cool", "Cold", "Archive"].into_iter().find(|tier| tier.eq_ignore_ascii_case(given));
    match known.filter(|_| kind == BLOCK_BLOB) {
        Some(tier) => Ok(Some(tier.to_owned())),
        None => Err(xml::error(400, "InvalidBlobTier", "The specified blob tier is invalid for this blob.")),
    }
}

fn not_found() -> Reply {
    xml::error(404, "BlobNotFound", "The specified blob does not exist.")
}

impl Blob {
    fn new(request: &Request, kind: &str, blocks: Vec<Block>) -> Outcome<Blob> {
        let (properties, metadata, tier) = (properties(request), metadata(request), tier(request, kind)?);
        Ok(Blob {
            kind: kind.to_owned(),
            blocks,
            properties,
            metadata,
            tier,
            etag: String::new(),
            modified: String::new(),
        })
    }

    fn length(&self) -> usize {
        self.blocks.iter().map(|block| block.length).sum()
    }
}

impl BlobAddress<'_> {
    fn note(self, kind: &str) -> String {
        format!("{kind}/{}", self.name)
    }

    fn load<T: DeserializeOwned>(self, store: &Store, kind: &str) -> Option<T> {
        T::deserialize(store.note(self.container, &self.note(kind))?).ok()
    }

    fn blob(self, store: &Store) -> Outcome<Blob> {
        self.load(store, "blob").ok_or_else(not_found)
    }

    /// The blocks that have been uploaded and not yet committed.
    fn staged(self, store: &Store) -> Vec<Block> {
        self.load(store, "staged").unwrap_or_default()
    }

    pub fn serve(self, store: &mut Store, request: &Request, is_held: bool) -> Outcome {
        let existing = self.blob(store).ok();
        let etag = existing.as_ref().map(|blob| blob.etag.as_str());
        let holds = |header: &str| etag.is_some_and(|etag| header == "*" || header == etag);
        if request.header("if-match").is_some_and(|header| !holds(header)) {
            return Err(xml::error(412, "ConditionNotMet", "The condition in the If-Match header is not met."));
        }
        if request.is_write() && request.header("if-none-match").is_some_and(holds) {
            return Err(xml::error(409, "BlobAlreadyExists", "The specified blob already exists."));
        }
        let operation = request.param("comp").unwrap_or_default();
        if is_held && request.is_write() && existing.is_some() && !matches!(operation, "tier" | "appendblock") {
            return Err(xml::error(409, "BlobImmutableDueToLegalHold", "The blob is immutable due to a legal hold."));
        }
        match (request.method.as_str(), operation) {
            ("GET" | "HEAD", "") => self.download(store, request),
            ("DELETE", "") => {
                existing.ok_or_else(not_found)?;
                self.drop_blocks_except(store, &[]);
                store.remove_note(self.container, &self.note("blob"));
                Ok(Reply::empty(202))
            }
            ("PUT", "") => self.put_whole(store, request),
            ("PUT", "block") => self.stage(store, request),
            ("PUT", "blocklist") => self.commit(store, request, existing),
            ("PUT", _) => self.update(store, request, operation),
            _ => Err(unsupported()),
        }
    }

    pub fn download(self, store: &Store, request: &Request) -> Outcome {
        let blob = self.blob(store)?;
        let mut reply = Reply::bytes(200, "application/octet-stream", "")
            .with("content-length", blob.length())
            .with("etag", &blob.etag)
            .with("last-modified", &blob.modified)
            .with("x-ms-blob-type", &blob.kind);
        if blob.kind == BLOCK_BLOB {
            reply = reply.with("x-ms-access-tier", blob.tier.as_deref().unwrap_or("Hot"));
            reply.headers.extend(blob.tier.is_none().then(|| ("x-ms-access-tier-inferred".into(), "true".into())));
        }
        if request.method == "GET" {
            let mut content = Vec::with_capacity(blob.length());
            for block in &blob.blocks {
                let encoded = store.note(self.container, &block.note).and_then(|note| note.as_str());
                let decoded = encoded.and_then(|encoded| STANDARD.decode_vec(encoded, &mut content).ok());
                decoded.ok_or_else(|| xml::error(500, "InternalError", "A block of the stored blob is damaged."))?;
            }
            reply.body = Body::Bytes(content.into());
        }
        reply.headers.extend(blob.properties.into_iter().chain(blob.metadata));
        Ok(reply)
    }

    pub fn list_with_prefix(self, store: &Store) -> Reply {
        let entry = |(rest, _)| format!("<Blob><Name>{}</Name></Blob>", xml::escape(format!("{}{rest}", self.name)));
        let entries: String = store.notes(self.container, &self.note("blob")).map(entry).collect();
        xml::reply(200, "EnumerationResults", &format!("<Blobs>{entries}</Blobs><NextMarker/>"))
    }

    fn store_block(self, store: &mut Store, request: &Request, id: &str) -> Block {
        let note = format!("block/{}", invent::unique());
        store.set_note(self.container, &note, STANDARD.encode(&request.body).into());
        Block { id: id.to_owned(), note, length: request.body.len() }
    }

    fn drop_blocks_except(self, store: &mut Store, kept: &[Block]) {
        let committed = self.blob(store).map(|blob| blob.blocks).unwrap_or_default();
        for block in committed.into_iter().chain(self.staged(store)) {
            if !kept.iter().any(|kept| kept.note == block.note) {
                store.remove_note(self.container, &block.note);
            }
        }
        store.remove_note(self.container, &self.note("staged"));
    }

    fn save(self, store: &mut Store, mut blob: Blob, status: u16) -> Outcome {
        blob.etag = invent::etag();
        blob.modified = jiff::Timestamp::now().strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
        store.set_note(self.container, &self.note("blob"), json!(blob));
        Ok(Reply::empty(status).with("etag", blob.etag).with("last-modified", blob.modified))
    }

    fn put_whole(self, store: &mut Store, request: &Request) -> Outcome {
        let mut blob = match request.header("x-ms-blob-type") {
            Some(BLOCK_BLOB) => Blob::new(request, BLOCK_BLOB, vec![self.store_block(store, request, "")])?,
            Some(APPEND_BLOB) if request.body.is_empty() => Blob::new(request, APPEND_BLOB, Vec::new())?,
            _ => {
                let message = "x-ms-blob-type must be BlockBlob, or AppendBlob with an empty body.";
                return Err(xml::error(400, "InvalidHeaderValue", message));
            }
        };
        // Here, and only here, the request's own headers describe the blob too.
        for (name, value) in PROPERTIES.into_iter().filter_map(|name| Some((name, request.header(name)?))) {
            blob.properties.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        }
        self.drop_blocks_except(store, &[]);
        self.save(store, blob, 201)
    }

    fn stage(self, store: &mut Store, request: &Request) -> Outcome {
        let mut staged = self.staged(store);
        let is_valid = |id: &&str| STANDARD.decode(id).is_ok() && staged.iter().all(|block| block.id.len() == id.len());
        let Some(id) = request.param("blockid").filter(is_valid) else {
            return Err(xml::error(400, "InvalidBlockId", "Block ids must be Base64, and all of one length."));
        };
        staged.push(self.store_block(store, request, id));
        store.set_note(self.container, &self.note("staged"), json!(staged));
        Ok(Reply::empty(201))
    }

    fn commit(self, store: &mut Store, request: &Request, existing: Option<Blob>) -> Outcome {
        let (committed, staged) = (existing.map(|blob| blob.blocks).unwrap_or_default(), self.staged(store));
        let find = |(source, id): (&str, &str)| {
            let committed = committed.iter().filter(|_| source != "Uncommitted");
            let staged = staged.iter().filter(|_| source != "Committed");
            committed.chain(staged).rfind(|block| block.id == id).cloned()
        };
        let blocks: Option<Vec<Block>> = xml::elements(xml::document(&request.body, "BlockList")?).map(find).collect();
        let blocks =
            blocks.ok_or_else(|| xml::error(400, "InvalidBlockList", "The specified block list is invalid."))?;
        self.drop_blocks_except(store, &blocks);
        self.save(store, Blob::new(request, BLOCK_BLOB, blocks)?, 201)
    }

    fn update(self, store: &mut Store, request: &Request, operation: &str) -> Outcome {
        let mut blob = self.blob(store)?;
        match operation {
            "metadata" => blob.metadata = metadata(request),
            "properties" => blob.properties = properties(request),
            "tier" => blob.tier = tier(request, &blob.kind)?,
            "appendblock" if blob.kind != APPEND_BLOB => {
                return Err(xml::error(409, "InvalidBlobType", "The blob type is invalid for this operation."));
            }
            "appendblock" => {
                if request.header("x-ms-blob-condition-appendpos").is_some_and(|at| at.parse() != Ok(blob.length())) {
                    return Err(xml::error(412, "AppendPositionConditionNotMet", "The blob has another length."));
                }
                blob.blocks.push(self.store_block(store, request, ""));
                return self.save(store, blob, 201);
            }
            _ => return Err(unsupported()),
        }
        self.save(store, blob, 200)
    }
}
