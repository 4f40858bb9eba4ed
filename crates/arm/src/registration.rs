//! Registers a resource provider that the subscription has not used before.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::fault::ErrorBody;
use crate::path::{namespace_of, subscription_of};
use crate::settings::is_identifier;
use crate::{Context, Error, Method, Request, Response};

const API_VERSION: &str = "2019-05-01";
const UNREGISTERED_CODES: &[&str] = &[
    "MissingRegistrationForResourceProvider",
    "MissingSubscriptionRegistration",
    "Subscription Not Registered",
    "SubscriptionNotRegistered",
];

type Outcome = Arc<OnceCell<Result<(), Error>>>;

/// The outcome of each registration, by its path.
#[derive(Default)]
pub(crate) struct Registrations(Mutex<HashMap<String, Outcome>>);

pub(crate) struct Unregistered {
    subscription: String,
    namespace: String,
}

impl Unregistered {
    pub fn reported_by(fault: &ErrorBody, path: &str) -> Option<Self> {
        if !fault.has_code(UNREGISTERED_CODES) || path.ends_with("/register") {
            return None;
        }
        // The message may name another provider than the path does: one that the resource depends on.
        let is_namespace = |text: &&str| text.contains('.') && is_identifier(text);
        let named = fault.text.split('\'').skip(1).step_by(2).find(is_namespace);
        let namespace = named.or_else(|| namespace_of(path))?.to_owned();
        Some(Self { subscription: subscription_of(path)?.to_owned(), namespace })
    }
}

impl Registrations {
    /// Does not wait for the state `Registered`: regions finish one by one, and ours may be early.
    pub async fn register<F: Future<Output = Result<Response, Error>>>(
        &self,
        missing: &Unregistered,
        context: &Context,
        send: impl FnOnce(Request) -> F,
    ) -> Result<(), String> {
        let Unregistered { subscription, namespace } = missing;
        let path = format!("/subscriptions/{subscription}/providers/{namespace}/register");
        let outcome = self.0.lock().entry(path.to_lowercase()).or_default().clone();
        let register = || async {
            context.status(&format!("registering the resource provider {namespace}"));
            match send(Request::new(Method::Post, &path, API_VERSION)).await {
                // Only a refusal is remembered. After an outage or a timeout, the next request tries again.
                Err(error) if error.status.is_none() || error.transient.is_some() => Err(error),
                outcome => Ok(outcome.map(drop)),
            }
        };
        let outcome = context.run(outcome.get_or_try_init(register)).await;
        let outcome = outcome.map_err(|stopped| format!("Registering {namespace} {stopped}."))?;
        outcome.and_then(Clone::clone).map_err(|error| {
            format!(
                "Registering {namespace} failed. Have an owner of the subscription run \
                 `az provider register --namespace {namespace}`.\n{error}"
            )
        })
    }
}
