//! The command line, most of which the control API can change at run time.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// 429 with Retry-After
    Throttle,
    /// 500, 502 or 503
    ServerError,
    /// The connection closes before the request is carried out
    DisconnectBefore,
    /// The connection closes after the write has landed
    DisconnectAfter,
    /// 504 after the write has landed
    GatewayTimeout,
    /// One of the error codes that mean "try again"
    Transient,
    /// A long-running operation ends as Failed
    FailedOperation,
    /// 500 or 503 while polling
    PollError,
}

#[derive(clap::Args, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Options {
    /// The port to listen on, at 127.0.0.1; 0 picks a free one
    #[arg(long, default_value_t = 0, value_name = "N")]
    #[serde(skip)]
    pub port: u16,
    /// Keep resources in this folder, so that they survive a restart or a kill
    #[arg(long, value_name = "DIR")]
    #[serde(skip)]
    pub state: Option<PathBuf>,
    /// Accept API versions and resource types that the catalog lacks
    #[arg(long)]
    pub accept_unknown: bool,
    /// How long a long-running operation takes, in milliseconds
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub operation_ms: u32,
    /// The seconds in Retry-After, on operations and on injected throttling
    #[arg(long, value_name = "N")]
    pub retry_after: Option<u32>,
    /// Items in a page of a list [default: 100]
    #[arg(long, value_name = "N")]
    pub page_size: Option<usize>,
    /// Refuse writes until their resource provider is registered
    #[arg(long)]
    pub require_registration: bool,
    /// Enforce Azure Resource Manager's documented rate limits
    #[arg(long)]
    pub rate_limits: bool,
    /// Refuse a write while a sibling's operation locks their parent
    #[arg(long)]
    pub parent_locks: bool,
    /// Deny these ARM types, regions or resource names by policy
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    pub deny: Vec<String>,
    /// The share of requests that fail, from 0 to 1
    #[arg(long, default_value_t = 0.0, value_name = "R")]
    pub fault_rate: f64,
    /// The kinds of fault to inject [default: all]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    pub faults: Vec<Fault>,
    /// Decides which requests fail, and how
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
}

impl Options {
    pub(crate) fn check(&self) -> Result<(), String> {
        if !(0.0..=1.0).contains(&self.fault_rate) {
            return Err(format!("the fault rate is {}; give a share from 0 to 1, such as 0.2", self.fault_rate));
        }
        if self.page_size == Some(0) {
            return Err("the page size is 0; give 1 or more".into());
        }
        Ok(())
    }
}
