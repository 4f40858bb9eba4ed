//! The Pulumi provider for Azure.
