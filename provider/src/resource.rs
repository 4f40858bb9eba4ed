//! One resource in one operation, and the ordinary way to read, write and delete it through ARM.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use aznative_arm::{Context, Guard, KnownReply, Method, Patience, Request};
use aznative_catalog::{ArmId, During, Mark, Quirk, Rules, WaitKind};
use pulumi_rpc::{Map, Urn, Value};

use crate::body::fits;
use crate::error::{Error, Result, unless_gone};
use crate::guard::{self, Act, Case, Ruling};
use crate::masks::{mask_all_but_public, mask_at};
use crate::secrets::Secrets;
use crate::session::Session;
use crate::shape::{add_implied, respell};
use crate::state::Stored;
use crate::target::Target;
use crate::values::{Body, Inputs, WirePath};
use crate::{address, locks};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Create,
    Update,
    Refresh,
    Import,
    /// A resource's `get`, or its getter function.
    Get,
    Delete,
    /// Any step of a `ResourcePatch`, whose program knows none of the resource's secrets.
    Patch,
}

#[derive(Clone)]
pub struct ArmResource<'a> {
    pub session: &'a Session,
    pub urn: &'a Urn,
    pub target: Target,
    pub purpose: Purpose,
    pub id: ArmId,
    pub context: Context,
    /// The new inputs in a create or an update; else the stored ones, which an import lacks.
    pub inputs: &'a Inputs,
    /// `inputs` as a wire body.
    pub declared: Arc<Body>,
    /// Empty in a create or an import.
    pub stored: &'a Stored,
    /// What no message may show.
    pub secret_texts: Vec<String>,
    pub secrets: Arc<Secrets>,
}

/// What a read has found.
#[derive(Clone)]
pub enum Found {
    /// Azure has said that this resource does not exist.
    Gone,
    /// It exists, and Azure says no more.
    Opaque,
    Body {
        body: Body,
        /// Azure would not show these parts, so `body` has them as they were last seen.
        unreadable: Vec<WirePath>,
        headers: Headers,
    },
}

/// What the headers of a read have said.
#[derive(Clone, Default)]
pub struct Headers {
    etag: Option<String>,
    retry_after: Option<Duration>,
}

/// What to write, and what it follows.
#[derive(Clone)]
pub struct Write {
    pub body: Body,
    /// What the program declared before. None in a create.
    pub old: Option<Body>,
    /// What the read just before found.
    pub live: Found,
    /// The body holds values from that read, so it must not land after someone else's write.
    pub is_conditional: bool,
}

impl Found {
    pub fn body(&self) -> Option<&Body> {
        if let Found::Body { body, .. } = self { Some(body) } else { None }
    }

    pub fn into_body(self) -> Option<Body> {
        if let Found::Body { body, .. } = self { Some(body) } else { None }
    }

    pub fn exists(&self) -> bool {
        !matches!(self, Found::Gone)
    }

    pub fn unreadable(&self) -> &[WirePath] {
        if let Found::Body { unreadable, .. } = self { unreadable } else { &[] }
    }

    pub fn retry_after(&self) -> Option<Duration> {
        if let Found::Body { headers, .. } = self { headers.retry_after } else { None }
    }

    /// The key under which the body has its ETag, `etag` or `eTag`, and that ETag.
    fn etag(&self) -> Option<(&str, &str)> {
        let Found::Body { body, headers, .. } = self else { return None };
        let under = |key| Some((key, body.get(key)?.as_str().filter(|etag| !etag.is_empty())?));
        under("etag").or_else(|| under("eTag")).or_else(|| Some(("etag", headers.etag.as_deref()?)))
    }
}

impl From<Option<Body>> for Found {
    fn from(body: Option<Body>) -> Found {
        body.map_or(Found::Gone, |body| Found::Body { body, unreadable: Vec::new(), headers: Headers::default() })
    }
}

impl Write {
    /// The write of a delete that puts an existing resource back as it was.
    pub fn restoring(body: Body) -> Write {
        Write { body, old: None, live: Found::Opaque, is_conditional: false }
    }

    pub fn with_body(&self, body: Body) -> Write {
        Write { body, old: self.old.clone(), live: self.live.clone(), is_conditional: self.is_conditional }
    }
}

pub fn method(method: aznative_catalog::Method) -> Method {
    use aznative_catalog::Method as Spec;
    match method {
        Spec::Get => Method::Get,
        Spec::Head => Method::Head,
        Spec::Put => Method::Put,
        Spec::Patch => Method::Patch,
        Spec::Post => Method::Post,
    }
}

/// The failures that the overrides explain, for a request of this method.
pub fn known_replies(rules: &Rules, method: Method) -> impl Iterator<Item = KnownReply> {
    let during = match method {
        Method::Get | Method::Head => During::Read,
        Method::Delete => During::Delete,
        _ => During::Write,
    };
    rules.waits().filter(move |wait| wait.on.is_none_or(|on| on == during)).map(|wait| KnownReply {
        code: wait.code.as_deref().map(str::to_owned),
        text: wait.text.as_deref().map(str::to_owned),
        patience: match wait.kind {
            WaitKind::Busy => Patience::Busy,
            WaitKind::Lagging => Patience::Lagging,
            WaitKind::Lasting => Patience::Lasting,
        },
    })
}

fn with_query(request: Request, pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Request {
    pairs.into_iter().fold(request, |request, (name, value)| request.query(name, value))
}

impl ArmResource<'_> {
    /// No program says which parts of the resource are its own.
    pub fn is_undeclared(&self) -> bool {
        matches!(self.purpose, Purpose::Import | Purpose::Get)
    }

    pub fn quirks(&self) -> &'static [Quirk] {
        &self.target.def().rules.quirks
    }

    /// A request for any path at this resource's API version, with its secrets kept out of errors and the log.
    pub fn request(&self, method: Method, path: &str) -> Request {
        let rules = self.session.rules_of(&self.target, &self.id);
        let request = Request::new(method, path, &self.target.api_version).redacting(self.secret_texts.clone());
        // A resource that is read by a POST is there to hold secrets.
        let is_plain = self.target.def().read != aznative_catalog::Method::Post && self.purpose != Purpose::Patch;
        let mask = if path == &*self.id && is_plain {
            mask_at(self.secrets.clone(), vec![self.target.response_place(), self.target.body_place()])
        } else {
            mask_all_but_public(self.secrets.clone())
        };
        // What the replaced resource had to itself is freed some time after its delete.
        let codes = rules.exclusives().filter_map(|exclusive| exclusive.code.as_deref());
        let while_freed = codes.filter(|_| self.session.ledger().has_deleted_under(self.urn)).map(|code| KnownReply {
            code: Some(code.to_owned()),
            text: None,
            patience: Patience::Busy,
        });
        request.knowing(known_replies(rules, method).chain(while_freed)).masked_by(mask)
    }

    /// Sends a request, waits for its operation, and gives the body of the answer.
    pub async fn send(&self, request: Request) -> Result<Body> {
        Ok(locks::complete(self.session, &request, &self.id, &self.context).await?.body.into())
    }

    /// Sends a request that only reads. None if Azure says that there is no such thing.
    pub async fn fetch(&self, request: Request) -> Result<Option<Body>> {
        Ok(self.find(request).await?.into_body())
    }

    async fn find(&self, request: Request) -> Result<Found> {
        let response = match self.session.client.send(&request, &self.context).await {
            Ok(response) => response,
            Err(error) if error.is_gone() => return Ok(Found::Gone),
            Err(error) => return Err(locks::explained(self.session, error, &self.id, &self.context).await.into()),
        };
        let etag = response.header("etag").filter(|etag| !etag.is_empty()).map(str::to_owned);
        let headers = Headers { etag, retry_after: response.retry_after() };
        match (response.status, &response.body) {
            (_, serde_json::Value::Object(_)) => {
                Ok(Found::Body { body: response.body.into(), unreadable: Vec::new(), headers })
            }
            // A few services say "not found" this way.
            (200 | 204, serde_json::Value::Null) if response.is_from_azure() => Ok(Found::Gone),
            (status, _) => Err(Error::refused(
                format!(
                    "A read for {} was answered with {status} and no resource, so it is unclear whether that exists.",
                    self.id
                ),
                "Try again.",
            )),
        }
    }

    /// Another resource, at this one's API version.
    pub async fn get(&self, id: &str) -> Result<Option<Body>> {
        self.fetch(self.request(Method::Get, id)).await
    }

    /// Fails unless the user has allowed the loss that the sentence describes.
    pub fn permit_erasing(&self, what: &str) -> Result<()> {
        let case = Case::of(self.urn, &self.id, &self.target.def().rules, Act::Erase(what));
        match guard::judge(&case, &self.session.ledger(), &self.session.settings.policy, &[]) {
            Ruling::Refuse(refusal) => Err(refusal.into()),
            Ruling::Go | Ruling::Spare(_) => Ok(()),
        }
    }

    pub async fn warn(&self, message: String) {
        self.session.engine.warn(self.urn, message).await;
    }

    /// Waits for this resource's turn among those that Azure will not write at the same time.
    pub async fn lock(&self) -> Result<Vec<Guard>> {
        let others = self.quirks().iter().filter_map(|quirk| match quirk {
            Quirk::LocksParent => self.id.parent(),
            Quirk::LocksAncestor(arm_type) => self.id.ancestor(arm_type),
            Quirk::LocksReferenced(path) => self.declared.at(path)?.as_str().map(ArmId::new),
            _ => None,
        });
        // In one order everywhere, so that no two operations wait for each other.
        let keys: BTreeSet<String> = others.chain([self.id.clone()]).map(|id| id.folded()).collect();
        let mut guards = Vec::new();
        for key in keys {
            guards.push(self.session.client.lock(&key, &self.context).await?);
        }
        Ok(guards)
    }

    pub async fn read(&self) -> Result<Found> {
        let def = self.target.def();
        let path = if def.reads_list { format!("{}/list", self.id) } else { self.id.to_string() };
        let request = with_query(self.request(method(def.read), &path), address::query(&def.read_params, self.inputs));
        let request = with_query(request, def.rules.read_query.iter().cloned());
        if def.read == aznative_catalog::Method::Head {
            let response = unless_gone(self.session.client.send(&request, &self.context).await)?;
            return Ok(response.map_or(Found::Gone, |_| Found::Opaque));
        }
        let is_yet_to_be_made = self.purpose == Purpose::Create || self.stored.record.follows_failed_create();
        let means_absent = |status| is_yet_to_be_made && self.quirks().contains(&Quirk::AbsentStatus(status));
        let mut found = match self.find(request).await {
            Err(error) if error.status().is_some_and(means_absent) => Found::Gone,
            outcome => outcome?,
        };
        let Found::Body { body, .. } = &mut found else { return Ok(found) };
        respell(self.target.response_shape(), body);
        let shows_absence = |quirk: &Quirk| matches!(quirk, Quirk::AbsentWhen(condition) if fits(body, condition));
        Ok(if self.quirks().iter().any(shows_absence) { Found::Gone } else { found })
    }

    pub async fn write(&self, write: &Write) -> Result<Body> {
        let def = self.target.def();
        let mut request = self.request(method(def.write), &self.id).long_running(def.long_write);
        let mut query = address::query(&def.params, self.inputs);
        let own_query = address::query(&self.target.own.def.params, self.inputs);
        query.extend(own_query.into_iter().filter(|(name, _)| def.params.iter().all(|param| param.wire != name)));
        request = with_query(request, query);
        let mut body = self.with_implied(write.body.clone());
        if let Some((key, etag)) = write.live.etag().filter(|_| self.quirks().contains(&Quirk::EtagInBody)) {
            body.set(key, etag);
        }
        if def.body.is_some() || !write.body.is_blank() {
            request = request.json(body.reveal());
        }
        // These conditions keep what someone adds between our read and our write from being erased.
        let guards_children = def.rules.has_children() && write.old.is_some();
        if !write.live.exists() && (guards_children || self.quirks().contains(&Quirk::TakesIfNoneMatch)) {
            request = request.header("If-None-Match", "*");
        }
        self.send(self.if_unchanged(request, &write.live, write.is_conditional || def.rules.has_children())).await
    }

    /// Sends just the write's body, as a PATCH.
    pub async fn patch(&self, write: &Write) -> Result<Body> {
        let request = self.request(Method::Patch, &self.id).long_running(self.target.def().long_write);
        self.send(self.if_unchanged(request.json(write.body.reveal()), &write.live, write.is_conditional)).await
    }

    fn if_unchanged(&self, request: Request, live: &Found, is_wanted: bool) -> Request {
        let etag = live.etag().filter(|_| is_wanted || self.quirks().contains(&Quirk::NeedsEtag)).map(|(_, etag)| etag);
        match etag.or((self.target.def().needs_if_match && live.exists()).then_some("*")) {
            Some(condition) => request.header("If-Match", condition),
            None => request,
        }
    }

    pub async fn delete(&self) -> Result<()> {
        let def = self.target.def();
        if !def.deletable {
            return self.reset().await;
        }
        let needs_live =
            |quirk: &Quirk| matches!(quirk, Quirk::NeedsEtag | Quirk::BeforeDelete(_) | Quirk::UndeletableWhen(_));
        let live = if self.quirks().iter().any(needs_live) { self.read().await? } else { Found::Opaque };
        if !live.exists() {
            return Ok(());
        }
        let is = |condition: &Value| live.body().is_some_and(|live| fits(live, condition));
        for quirk in self.quirks() {
            match quirk {
                Quirk::UndeletableWhen(condition) if is(condition) => return self.leave().await,
                Quirk::BeforeDelete(step) if is(&step.when) => {
                    let request = self.request(Method::Post, &format!("{}{}", self.id, step.path));
                    let body = step.body.as_deref().map(Value::reveal);
                    self.send(body.into_iter().fold(request, Request::json)).await?;
                }
                _ => {}
            }
        }
        let request = self.request(Method::Delete, &self.id).long_running(def.long_delete);
        let request = with_query(request, address::query(&def.delete_params, self.inputs));
        let mut request = with_query(request, def.rules.delete_query.iter().cloned());
        let etag = live.etag().filter(|_| self.quirks().contains(&Quirk::NeedsEtag)).map(|(_, etag)| etag);
        if let Some(condition) = etag.or(def.needs_if_match.then_some("*")) {
            request = request.header("If-Match", condition);
        }
        unless_gone(self.send(request).await).map(drop)
    }

    async fn leave(&self) -> Result<()> {
        let arm_type = &self.target.def().arm_type;
        let message = format!("Azure has no way to delete this {arm_type}. It has left the stack, and stays as it is");
        self.warn(format!("{message}: {}", self.id)).await;
        Ok(())
    }

    /// Puts a resource that always exists back as Azure made it.
    pub async fn reset(&self) -> Result<()> {
        let Some(reset) = self.target.def().rules.reset.as_deref().cloned() else {
            return self.leave().await;
        };
        let mut body = self.target.writable(false).of(&self.target.body_place(), &reset).map(Body).unwrap_or_default();
        let takes_properties = reset.get("properties").and(self.target.body_shape().property("properties")).is_some();
        if takes_properties && body.get("properties").is_none() {
            body.set("properties", Value::Object(Map::new()));
        }
        let marks = self.target.def().rules.marks.iter();
        let shared: Vec<_> = marks.filter(|(_, mark)| *mark == Mark::SharedWithParent).map(|(path, _)| path).collect();
        if !shared.is_empty() {
            let Some(live) = self.read().await?.into_body() else { return Ok(()) };
            for path in shared {
                body.take(path);
                live.at(path).into_iter().for_each(|value| body.set(path, value.clone()));
            }
        }
        unless_gone(self.write(&Write::restoring(body)).await).map(drop)
    }

    pub fn with_implied(&self, mut body: Body) -> Body {
        add_implied(self.target.resource(), self.target.body_shape(), self.inputs, &mut body);
        body
    }
}
