//! What a configured provider holds for the length of one run of the engine.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use aznative_arm::{Client, Context, KnownReply, Method, Patience, Request};
use aznative_catalog::{ArmId, Catalog, Rules};
use parking_lot::Mutex;
use pulumi_rpc::{Engine, Map, Urn};
use tokio_util::sync::CancellationToken;

use crate::address;
use crate::error::{Result, unless_gone};
use crate::settings::Settings;
use crate::target::Target;
use crate::values::{Body, WirePath};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120 * 60);
const LOOK_UP_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a new role assignment may take to reach a data plane.
const ROLE_PROPAGATION: Duration = Duration::from_secs(30 * 60);

pub struct Session {
    pub catalog: &'static Catalog,
    pub engine: Engine,
    pub client: Client,
    pub settings: Settings,
    cancel: CancellationToken,
    notes: Mutex<Notes>,
}

/// Ids are in lower case.
#[derive(Default)]
struct Notes {
    /// Bodies that Check has looked up, or has been told to expect.
    bodies: HashMap<String, Body>,
    /// The resources that Check has seen to exist, so that a create of one is a replacement.
    existing: HashMap<Urn, ArmId>,
    /// What this run has created, each with the `creation` of its record.
    created: HashMap<String, String>,
    /// For ids that several resources share: what each has written in this run, by its `creation`, or else its URN.
    shares: HashMap<String, HashMap<String, Body>>,
    /// What patches have set in this run: by the id of the resource, then by that of the patch.
    patched: HashMap<String, HashMap<String, Vec<WirePath>>>,
    role_assigned_at: Option<Instant>,
    rules_by_id: HashMap<String, &'static Rules>,
}

impl Session {
    pub fn new(
        catalog: &'static Catalog,
        engine: Engine,
        client: Client,
        settings: Settings,
        cancel: CancellationToken,
    ) -> Self {
        Session { catalog, engine, client, settings, cancel, notes: Mutex::default() }
    }

    pub fn context(&self, urn: &Urn, timeout: Option<Duration>) -> Context {
        let (engine, owner) = (self.engine.clone(), urn.clone());
        let on_status = Arc::new(move |line: &str| engine.status(&owner, line));
        Context::new(timeout.unwrap_or(DEFAULT_TIMEOUT), self.cancel.clone(), on_status).about(&urn.0)
    }

    /// The id that inputs name. It fails while a part of it is unknown.
    pub async fn id_of(&self, target: &Target, inputs: &Map) -> Result<ArmId> {
        let needs_subscription = address::needs_subscription(&address::path_values(target, inputs));
        let subscription = if needs_subscription { self.client.subscription_id().await? } else { String::new() };
        address::id_of(target, inputs, &subscription)
    }

    /// For a class that serves any type, such as `resources:Resource`, the rules of the type that the id has.
    pub fn rules_of(&self, target: &Target, id: &ArmId) -> &'static Rules {
        let own = &target.def().rules;
        if target.version_param().is_none() {
            return own;
        }
        let typed = || self.catalog.best_for_id(id).ok()?.pop().map(|resource| &resource.def.rules);
        self.notes.lock().rules_by_id.entry(id.folded()).or_insert_with(|| typed().unwrap_or(own))
    }

    pub fn note_existing(&self, urn: &Urn, id: ArmId) {
        self.notes.lock().existing.insert(urn.clone(), id);
    }

    /// The id of the resource that a create under this URN replaces.
    pub fn replaced_by(&self, urn: &Urn) -> Option<ArmId> {
        self.notes.lock().existing.get(urn).cloned()
    }

    /// Gives a unique mark for this create, so that Delete can tell the new resource from an older one at the same id.
    pub fn note_created(&self, id: &ArmId) -> String {
        let creation = uuid::Uuid::new_v4().simple().to_string();
        self.notes.lock().created.insert(id.folded(), creation.clone());
        creation
    }

    pub fn creation_at(&self, id: &ArmId) -> Option<String> {
        self.notes.lock().created.get(&id.folded()).cloned()
    }

    pub fn note_share(&self, id: &ArmId, owner: &str, declared: Body) {
        self.notes.lock().shares.entry(id.folded()).or_default().insert(owner.to_owned(), declared);
    }

    /// What the resources other than `owner` have written at a shared id in this run.
    pub fn other_shares(&self, id: &ArmId, owner: &str) -> Vec<Body> {
        let notes = self.notes.lock();
        let shares = notes.shares.get(&id.folded()).into_iter().flatten();
        shares.filter(|(other, _)| *other != owner).map(|(_, declared)| declared.clone()).collect()
    }

    pub fn note_patched(&self, id: &ArmId, patch: &str, paths: Vec<WirePath>) {
        self.notes.lock().patched.entry(id.folded()).or_default().insert(patch.to_owned(), paths);
    }

    pub fn patched_by_others(&self, id: &ArmId, patch: &str) -> Vec<WirePath> {
        let notes = self.notes.lock();
        let others = notes.patched.get(&id.folded()).into_iter().flatten().filter(|(other, _)| *other != patch);
        others.flat_map(|(_, paths)| paths.clone()).collect()
    }

    pub fn note_role_assigned(&self) {
        self.notes.lock().role_assigned_at = Some(Instant::now());
    }

    /// A refusal with this code is worth waiting out only if this run has assigned a role, which may be on its way.
    pub fn while_a_role_spreads(&self, code: &str) -> Option<KnownReply> {
        let is_recent = self.notes.lock().role_assigned_at?.elapsed() < ROLE_PROPAGATION;
        is_recent.then(|| KnownReply { code: Some(code.to_owned()), text: None, patience: Patience::Lagging })
    }

    /// What this run is going to write wins, in later look-ups, over what Azure has now.
    pub fn note_planned(&self, id: &str, body: Body) {
        self.notes.lock().bodies.insert(id.to_lowercase(), body);
    }

    /// Another resource that a check depends on. None if it does not exist yet.
    pub async fn look_up(&self, urn: &Urn, id: &str, api_version: &str) -> Result<Option<Body>> {
        let key = id.to_lowercase();
        let context = self.context(urn, Some(LOOK_UP_TIMEOUT));
        // Many resources ask for one group at once; the first asks Azure for all.
        let _turn = self.client.lock(&format!("look up {key}"), &context).await?;
        if let Some(known) = self.notes.lock().bodies.get(&key) {
            return Ok(Some(known.clone()));
        }
        let response = unless_gone(self.client.send(&Request::new(Method::Get, id, api_version), &context).await)?;
        Ok(response.map(|response| self.notes.lock().bodies.entry(key).or_insert(response.body.into()).clone()))
    }
}
