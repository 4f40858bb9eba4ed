//! All that the emulator holds: the cloud, what is to go wrong, and the requests that it has seen.

use std::collections::VecDeque;
use std::time::Instant;

use serde_json::{Map, json};

use crate::arm::Cloud;
use crate::faults::Faults;
use crate::http::{Reply, Request};
use crate::json::Json;
use crate::limits::Limits;
use crate::{Fault, services};

const MAX_LOG_ENTRIES: usize = 50_000;
const MAX_LOG_BYTES: usize = 64 << 20;

/// The latest requests, each already as JSON text.
#[derive(Default)]
pub struct Log {
    pub entries: VecDeque<String>,
    bytes: usize,
}

impl Log {
    pub fn record(&mut self, request: &Request, status: u16, fault: Option<Fault>) {
        let query: Map<_, _> = request.query.iter().map(|(key, value)| (key.clone(), value.as_str().into())).collect();
        let mut entry = json!({
            "method": request.method,
            "path": request.path,
            "apiVersion": request.param("api-version"),
            "query": query,
            "body": request.json().ok().filter(|_| !request.body.is_empty()),
            "status": status,
        });
        if let Some(etag) = request.header("if-match") {
            entry.set("ifMatch", etag);
        }
        if let Some(fault) = fault {
            entry.set("fault", json!(fault));
        }
        let entry = entry.to_string();
        self.bytes += entry.len();
        self.entries.push_back(entry);
        while self.entries.len() > MAX_LOG_ENTRIES || self.bytes > MAX_LOG_BYTES {
            self.bytes -= self.entries.pop_front().map_or(self.bytes, |oldest| oldest.len());
        }
    }
}

pub struct World {
    pub cloud: Cloud,
    pub faults: Faults,
    pub limits: Limits,
    pub log: Log,
}

impl World {
    pub fn new(cloud: Cloud) -> World {
        World { cloud, faults: Faults::default(), limits: Limits::default(), log: Log::default() }
    }

    pub fn carry_out(&mut self, request: &Request) -> Reply {
        if let Some(serve) = services::data_plane(request) {
            return self.cloud.transact(|cloud| serve(cloud, request));
        }
        let quota = match self.cloud.options.rate_limits.then(|| self.limits.admit(request, Instant::now())) {
            Some(Err(throttled)) => return throttled,
            quota => quota.and_then(Result::ok),
        };
        let mut reply = self.cloud.transact(|cloud| cloud.serve(request));
        reply.headers.extend(quota);
        reply
    }
}
