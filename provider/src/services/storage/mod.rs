//! Microsoft.Storage: what lives in an account and is no ARM resource.

mod blob;
mod content;
mod endpoint;
mod legal_hold;
mod website;

pub use blob::Blob;
pub use legal_hold::LegalHold;
pub use website::StaticWebsite;
