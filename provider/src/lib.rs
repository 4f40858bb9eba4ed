//! The Pulumi provider for Azure.
//!
//! `shape` and `plan` are pure. `check` and `operations` serve the engine's calls with them, and reach ARM through a
//! `call`. What a single service needs in code is in `services`.

mod address;
mod advice;
mod call;
mod check;
mod error;
mod import_notes;
mod operations;
mod plan;
mod provider;
mod secrets;
mod services;
mod session;
mod settings;
mod shape;
mod state;
mod target;
#[cfg(test)]
mod tests;

pub use provider::AzureProvider;

/// Serves the engine whose address is given, until the process ends.
pub async fn serve(engine_address: Option<&str>) -> Result<(), Box<dyn std::error::Error>> {
    let engine = engine_address.map(pulumi_rpc::Engine::at).unwrap_or_default();
    Ok(pulumi_rpc::serve(AzureProvider::new(aznative_catalog::Catalog::from_env()?, engine)).await?)
}
