//! What a configured provider holds for the length of one run of the engine.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use aznative_arm::{Client, Context, Method, Request};
use aznative_catalog::Catalog;
use pulumi_rpc::{Engine, Urn, Value};
use tokio_util::sync::CancellationToken;

use crate::error::{Result, unless_gone};
use crate::settings::Settings;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120 * 60);
const LOOK_UP_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Session {
    pub catalog: &'static Catalog,
    pub engine: Engine,
    pub client: Client,
    pub settings: Settings,
    cancel: CancellationToken,
    checked: Mutex<HashSet<Urn>>,
    /// By id in lower case: bodies that Check has looked up, or has been told to expect.
    bodies: Mutex<HashMap<String, Value>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    pub fn new(
        catalog: &'static Catalog,
        engine: Engine,
        client: Client,
        settings: Settings,
        cancel: CancellationToken,
    ) -> Self {
        Session { catalog, engine, client, settings, cancel, checked: Mutex::default(), bodies: Mutex::default() }
    }

    pub fn context(&self, urn: &Urn, timeout: Option<Duration>) -> Context {
        let (engine, urn) = (self.engine.clone(), urn.clone());
        Context::new(
            timeout.unwrap_or(DEFAULT_TIMEOUT),
            self.cancel.clone(),
            Arc::new(move |line| engine.status(&urn, line)),
        )
    }

    pub fn note_checked(&self, urn: &Urn) {
        locked(&self.checked).insert(urn.clone());
    }

    /// A Diff with no Check before it belongs to a refresh, and runs backwards.
    pub fn was_checked(&self, urn: &Urn) -> bool {
        locked(&self.checked).contains(urn)
    }

    /// What this run is going to write wins, in later look-ups, over what Azure has now.
    pub fn expect(&self, id: &str, body: Value) {
        locked(&self.bodies).insert(id.to_lowercase(), body);
    }

    /// Another resource that a check depends on. None if it does not exist yet.
    pub async fn look_up(&self, urn: &Urn, id: &str, api_version: &str) -> Result<Option<Value>> {
        let key = id.to_lowercase();
        let context = self.context(urn, Some(LOOK_UP_TIMEOUT));
        // Many resources ask for one group at once; the first asks Azure for all.
        let _turn = self.client.lock(&format!("look up {key}"), &context).await?;
        if let Some(known) = locked(&self.bodies).get(&key) {
            return Ok(Some(known.clone()));
        }
        let response = unless_gone(self.client.send(&Request::new(Method::Get, id, api_version), &context).await)?;
        Ok(response.map(|response| locked(&self.bodies).entry(key).or_insert(response.body.into()).clone()))
    }
}
