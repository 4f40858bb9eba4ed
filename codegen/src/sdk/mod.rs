//! A Pulumi package schema to SDKs.
