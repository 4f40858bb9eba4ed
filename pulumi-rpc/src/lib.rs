//! Pulumi's provider protocol.
