//! Microsoft.KeyVault

mod access_policy;
mod item;
mod vault;

pub use access_policy::AccessPolicy;
pub use item::Item;
pub use vault::Vault;

use crate::error::Error;
use crate::services::wire;

fn is_conflict(error: &Error) -> bool {
    error.arm().and_then(aznative_arm::Error::status) == Some(409)
}

/// `kind` is the word for the resource, and `purge` the command that would purge it.
fn name_is_soft_deleted(cause: &Error, kind: &str, id: &str, purge: &str) -> Error {
    Error::Refused(format!(
        "{cause}\nA soft-deleted {kind} still holds the name {name:?}. Choose one:\n  \
         - recover it, with all that it held: pulumi config set azure-native:recoverSoftDeleted true\n  \
         - destroy it for good: {purge}\n  \
         - give this {kind} another name\n\
         With the setting azure-native:purgeOnDelete, later deletes free the name at once.",
        name = wire::name(id),
    ))
}

fn purge_failed(cause: &Error, id: &str) -> Error {
    Error::Refused(format!(
        "{id} is deleted, but was not purged: {cause}\nRun this again, or turn off the setting purgeOnDelete."
    ))
}

fn purge_is_barred(id: &str) -> String {
    format!("{id} is deleted, but purge protection keeps its name taken until the retention period ends.")
}
