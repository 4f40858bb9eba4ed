//! The Pulumi provider for Azure. It talks to the engine and to ARM, and leaves its decisions to [`aznative_plan`].
//!
//! Each module uses only those that stand before it in this order:
//!
//! | Modules | Do |
//! |---|---|
//! | `error`, `advice`, `masks`, `peer` | What messages and the log say, and whose SDK the program uses. |
//! | `log`, `settings`, `subscription`, `session`, `locks`, `resource`, `listing`, `soft_delete` | The run, and one resource in ARM. |
//! | `services` | What single services need in code. |
//! | `project`, `packages`, `check`, `operations` | The engine's calls about one resource. |
//! | `export`, `inventory`, `audit`, `drift`, `provider` | Many resources at once, and the entry from the engine. |

mod advice;
mod audit;
mod check;
mod drift;
mod error;
mod export;
mod inventory;
mod listing;
mod locks;
mod log;
mod masks;
mod operations;
mod packages;
mod peer;
mod project;
mod provider;
mod resource;
mod services;
mod session;
mod settings;
mod soft_delete;
mod subscription;
#[cfg(test)]
mod tests;

use std::io::{BufWriter, Write};

use aznative_catalog::Catalog;
use aznative_plan::{address, body, guard, paths, plan, refusal, secrets, shape, state, target, values};
use tokio::runtime::Builder;

pub use self::audit::{Audited, Usage, audit};
pub use self::drift::{Drift, DriftKind, Finding};
pub use self::error::Error;
pub use self::export::Export;
pub use self::inventory::{Adopted, Adoption, OtherState};
pub use self::packages::SCHEMA_FLAG;
pub use self::project::OwnProject;
pub use self::provider::AzureProvider;

/// Enough to decode the deepest value that the engine passes on, so that Check can refuse it. Unused pages cost nothing.
const STACK_BYTES: usize = 64 << 20;

/// What [`SCHEMA_FLAG`] does.
pub fn print_schema(
    catalog: &'static Catalog,
    saved: Option<&str>,
    download_url: Option<String>,
) -> Result<(), Box<dyn std::error::Error>> {
    let package = packages::package(catalog, saved, download_url)?;
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    serde_json::to_writer(&mut out, &package)?;
    Ok(out.flush()?)
}

/// Serves the engine whose address is given, until the process ends.
pub fn serve(catalog: &'static Catalog, engine_address: Option<&str>) -> Result<(), Box<dyn std::error::Error>> {
    // The work is nearly all waiting; a second thread would only cost memory and hand-overs.
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_stack_size(STACK_BYTES).enable_all().build()?;
    runtime.block_on(async {
        let engine = engine_address.map(pulumi_rpc::Engine::at).unwrap_or_default();
        log::start(engine.clone())?;
        Ok(pulumi_rpc::serve(Box::new(AzureProvider::new(catalog, engine))).await?)
    })
}

/// Hears how many reads are done, and of how many that are known so far.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

/// What `aznative adopt` finds in a group.
pub fn adopt(catalog: &'static Catalog, group: &str, progress: Progress) -> Result<Adoption, Error> {
    as_reader(catalog, async |session| inventory::adopt(session, group, progress).await)
}

/// What `aznative adopt --state` finds in another tool's state.
pub fn adopt_state(catalog: &'static Catalog, state: &OtherState) -> Result<Adoption, Error> {
    as_reader(catalog, async |session| inventory::adopt_state(session, state).await)
}

/// What `aznative drift` finds.
pub fn drift(catalog: &'static Catalog, stacks: &[Export], progress: Progress) -> Result<Drift, Error> {
    as_reader(catalog, async |session| drift::drift(session, stacks, progress).await)
}

/// For a command that only reads. The login and the cloud come from the environment.
fn as_reader<T>(
    catalog: &'static Catalog,
    work: impl AsyncFnOnce(&session::Session) -> Result<T, Error>,
) -> Result<T, Error> {
    let runtime = Builder::new_current_thread().enable_all().build().map_err(Error::unexpected)?;
    runtime.block_on(async {
        log::start(Default::default())?;
        let client = settings::client(&Default::default())?.without_registering();
        let (engine, settings, cancel) = Default::default();
        work(&session::Session::new(catalog, engine, client, settings, cancel)).await
    })
}
