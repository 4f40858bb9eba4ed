//! Slows every request of the process that draws on a quota, once Azure signals pressure on it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::Method;
use crate::path::{namespace_of, subscription_of};
use crate::transport::{HttpReply, HttpRequest};

/// How long requests stay spaced after the last sign of pressure, or after the last one that had to wait.
const PRESSURE_LASTS: Duration = Duration::from_secs(2);
const NEARLY_EMPTY: u64 = 5;

static GATES: LazyLock<Mutex<HashMap<String, Arc<Gate>>>> = LazyLock::new(Mutex::default);

struct Gate {
    /// Lets waiters through in order of arrival.
    turn: tokio::sync::Mutex<()>,
    times: Mutex<Times>,
}

struct Times {
    next_request: Instant,
    spaced_until: Instant,
}

/// The quotas that one request draws on: ARM's for the subscription, and the service's own.
pub(crate) struct Pace {
    subscription: String,
    service: String,
    kind: &'static str,
    /// The time in which ARM refills one request.
    spacing: Duration,
}

impl Pace {
    pub fn of(request: &HttpRequest) -> Self {
        let (kind, per_second) = match request.method {
            Method::Get | Method::Head => ("reads", 25),
            Method::Delete => ("deletes", 10),
            _ => ("writes", 10),
        };
        let (origin, path) = (request.url.origin().ascii_serialization(), request.url.path().to_lowercase());
        let subscription = format!("{origin} {} {kind}", subscription_of(&path).unwrap_or_default());
        let service = format!("{subscription} {}", namespace_of(&path).unwrap_or_default());
        Self { subscription, service, kind, spacing: Duration::from_secs(1) / per_second }
    }

    fn gates(&self) -> Vec<Arc<Gate>> {
        let gates = GATES.lock();
        [&self.service, &self.subscription].into_iter().filter_map(|key| gates.get(key).cloned()).collect()
    }

    /// The least time for which [`Self::wait`] will wait.
    pub fn pause(&self) -> Duration {
        let next = self.gates().iter().map(|gate| gate.times.lock().next_request).max();
        next.map_or(Duration::ZERO, |next| next.saturating_duration_since(Instant::now()))
    }

    pub async fn wait(&self) {
        for gate in self.gates() {
            let _turn = gate.turn.lock().await;
            while let Some(next) = gate.try_pass(self.spacing) {
                tokio::time::sleep_until(next).await;
            }
        }
    }

    /// Spaces requests when a reply shows that the quota is nearly used up.
    pub fn observe(&self, reply: &HttpReply) {
        if self.is_nearly_empty(reply) {
            press(&self.subscription, Duration::ZERO);
        }
    }

    /// Holds back everything that the same quota would refuse.
    pub fn throttled(&self, reply: &HttpReply, code: Option<&str>, pause: Duration) {
        let by_arm = matches!(code, Some("SubscriptionRequestsThrottled" | "TenantRequestsThrottled"));
        press(if by_arm || self.is_nearly_empty(reply) { &self.subscription } else { &self.service }, pause);
    }

    fn is_nearly_empty(&self, reply: &HttpReply) -> bool {
        ["subscription", "subscription-global", "tenant"].iter().any(|scope| {
            let remaining = reply.header(&format!("x-ms-ratelimit-remaining-{scope}-{}", self.kind));
            remaining.and_then(|text| text.parse::<u64>().ok()).is_some_and(|count| count <= NEARLY_EMPTY)
        })
    }
}

impl Gate {
    /// Takes the next slot, or says when it opens.
    fn try_pass(&self, spacing: Duration) -> Option<Instant> {
        let (mut times, now) = (self.times.lock(), Instant::now());
        if times.next_request > now {
            // Otherwise the spacing would lapse with a queue behind it, which would all go at once.
            times.spaced_until = times.spaced_until.max(times.next_request + PRESSURE_LASTS);
            return Some(times.next_request);
        }
        if now < times.spaced_until {
            times.next_request = now + spacing;
        }
        None
    }
}

fn press(key: &str, pause: Duration) {
    let now = Instant::now();
    let open = || Gate { turn: Default::default(), times: Mutex::new(Times { next_request: now, spaced_until: now }) };
    let gate = GATES.lock().entry(key.to_owned()).or_insert_with(|| Arc::new(open())).clone();
    let mut times = gate.times.lock();
    times.next_request = times.next_request.max(now + pause);
    times.spaced_until = times.spaced_until.max(now + pause + PRESSURE_LASTS);
}
