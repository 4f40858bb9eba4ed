//! Azure's specs to the catalog, and the catalog to SDKs.

pub mod changes;
pub mod compile;
pub mod sdk;
