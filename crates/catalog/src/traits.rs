//! What a property's name suggests about its values.
//!
//! `codegen` guesses once and stores the result, which overrides can correct. At run time only a property that the
//! catalog lacks is guessed.

use serde::{Deserialize, Serialize};

use crate::{Format, Function, Param, Property, Type};

/// The catalog stores a variant's position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trait {
    /// The user's own text, such as `description` or `command`. Azure does not respell it, even if it looks like an id
    /// or a region.
    Text,
    /// A URL or a request's path, whose query is its own.
    Address,
    /// The id of a resource, or several.
    Id,
    Region,
    IgnoreCase,
    /// A list whose order means nothing.
    Set,
    /// An output that an update leaves as it is, such as a host name.
    Stable,
    /// It is kept secret.
    Credential,
    /// In a function's result, the texts within it are credentials.
    HoldsCredentials,
    /// Beside a credential, it says only which one that is.
    Label,
    /// What its object is called. It tells the items of a list apart.
    Name,
    /// The id of its object, or of the resource that the object stands for. It tells apart items that have no name.
    OwnId,
    /// A `Region` that cannot be a folder or the like, so respelling it in a program is no edit.
    SureRegion,
    /// It belongs to a subtype that its spec leaves unlinked, so Bicep's types lack it.
    OfLooseSubtype,
    /// One type declares it and another requires it, which Bicep's types do not show.
    RequiredByHeir,
    /// An optional input whose output is always there. It marks a property that was once required, so that its output
    /// keeps its type in the SDKs.
    AlwaysReturned,
    /// A map that may also be written as the list of its keys, as most versions have it.
    KeysAsList,
}

impl Trait {
    /// The one property that is guessed to have it, if only one is.
    pub fn usual_property(self) -> Option<&'static str> {
        match self {
            Trait::Name => Some("name"),
            Trait::OwnId => Some("id"),
            Trait::SureRegion => Some("location"),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traits(u32);

const TEXTS: &[&str] = &[
    "value",
    "values",
    "args",
    "command",
    "content",
    "description",
    "displayName",
    "arguments",
    "commandLine",
    "script",
    "scriptContent",
    "secureValue",
];
const REGIONS: &[&str] = &["location", "locations", "locationname", "region", "regions", "regionname"];
const STABLE: &[&str] = &[
    "id",
    "name",
    "type",
    "location",
    "uri",
    "url",
    "endpoint",
    "endpoints",
    "fqdn",
    "domain",
    "identity",
    "identityprofile",
];
const CREDENTIAL_WORDS: &[&str] =
    &["key", "secret", "password", "connectionstring", "token", "credential", "sas", "kubeconfig", "signature"];
const LABELS: &[&str] = &[
    "name",
    "names",
    "id",
    "ids",
    "type",
    "time",
    "date",
    "on",
    "at",
    "permissions",
    "version",
    "link",
    "status",
    "state",
];

const CREDENTIALS: &[&str] = &[
    "password",
    "passwords",
    "passwd",
    "pwd",
    "passphrase",
    "passcode",
    "passkey",
    "authcode",
    "bitlockerkey",
    "secret",
    "connectionstring",
    "connectionstrings",
    "credential",
    "credentials",
    "kubeconfig",
    "pfx",
    "pfxblob",
    "sas",
    "sasuri",
    "sasurl",
    "sharedaccesssignature",
    "secretvalue",
    "securevalue",
    "protectedsettings",
    "privatekeycontent",
    "key1",
    "key2",
];
/// The words that make a credential of the `key` that follows them.
const KEY_KINDS: &[&str] = &[
    "access",
    "account",
    "activation",
    "admin",
    "api",
    "app",
    "application",
    "auth",
    "authentication",
    "authorization",
    "client",
    "consumer",
    "decryption",
    "endpoint",
    "functions",
    "ingestion",
    "instrumentation",
    "integration",
    "license",
    "master",
    "policy",
    "primary",
    "private",
    "product",
    "registration",
    "sas",
    "secondary",
    "secret",
    "security",
    "service",
    "shared",
    "signing",
    "storage",
    "subscription",
    "symmetric",
    "validation",
    "workspace",
];
/// The words that make something harmless of the `token` that follows them.
const HARMLESS_TOKENS: &[&str] = &[
    "change",
    "client",
    "concurrency",
    "continuation",
    "creation",
    "key",
    "next",
    "page",
    "skip",
    "sync",
    "validation",
    "verification",
];

impl Traits {
    pub fn has(self, which: Trait) -> bool {
        self.0 & (1 << which as u32) != 0
    }

    pub fn with(self, which: Trait, holds: bool) -> Traits {
        Traits(self.0 & !(1 << which as u32) | u32::from(holds) << which as u32)
    }

    pub fn guess(wire: &str, ty: &Type) -> Traits {
        let name = wire.to_ascii_lowercase();
        let ends = |endings: &[&str]| ends_in(&name, endings);
        let last_word = &name[wire.rfind(|c: char| c.is_ascii_uppercase()).unwrap_or(0)..];
        let changes_by_itself = ["last", "latest", "current"].iter().any(|start| name.starts_with(start));
        let guesses = [
            (Trait::Text, TEXTS.contains(&wire)),
            (Trait::Address, ends(&["path", "url", "urltemplate"])),
            (Trait::Id, ends(&["id", "ids", "scope", "scopes"])),
            (Trait::Region, ends(REGIONS)),
            (Trait::IgnoreCase, ends(&["resourcegroup", "resourcegroupname"])),
            (Trait::Set, matches!(wire, "zones" | "availabilityZones")),
            (Trait::Stable, ends(STABLE) && !changes_by_itself),
            (Trait::Credential, may_be_credential(ty) && names_a_credential(&name)),
            (Trait::HoldsCredentials, mentions_credentials(&name)),
            (Trait::Label, LABELS.contains(&last_word)),
            (Trait::KeysAsList, wire == "userAssignedIdentities" && matches!(ty, Type::Map(_) | Type::StringSet(_))),
        ];
        let exact = [Trait::Name, Trait::OwnId, Trait::SureRegion].map(|it| (it, it.usual_property() == Some(wire)));
        guesses.into_iter().chain(exact).fold(Traits::default(), |traits, (which, holds)| traits.with(which, holds))
    }
}

fn ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

fn mentions_credentials(name: &str) -> bool {
    CREDENTIAL_WORDS.iter().any(|word| name.contains(word))
}

/// Free text, or a list of it. An enum, a time or an id is never a credential.
pub fn may_be_credential(ty: &Type) -> bool {
    match ty {
        Type::Any => true,
        Type::String(rules) => rules.as_ref().is_none_or(|rules| matches!(rules.format, None | Some(Format::Uuid))),
        Type::Array(array) => matches!(array.items, Type::String(_)) && may_be_credential(&array.items),
        _ => false,
    }
}

fn names_a_credential(name: &str) -> bool {
    let name: String = name.chars().filter(|c| !matches!(c, '_' | '-')).collect();
    // Pairs come as `connectionStringPrimary` too.
    let name = ["primary", "secondary"].iter().find_map(|rank| name.strip_suffix(rank)).unwrap_or(&name);
    let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit());
    [name, unnumbered].iter().any(|name| ends_in(name, CREDENTIALS))
        || unnumbered.strip_suffix("key").is_some_and(|kind| ends_in(kind, KEY_KINDS))
        || name.strip_suffix("token").is_some_and(|kind| !ends_in(kind, HARMLESS_TOKENS))
}

impl Property {
    /// Brings a stored guess up to date. Only `Credential` stays: it came from a description, and must never be lost.
    pub fn guess_again(&mut self) {
        let not_by_name = [Trait::Credential, Trait::OfLooseSubtype, Trait::RequiredByHeir, Trait::AlwaysReturned];
        let keep = |traits: Traits, which| traits.with(which, self.traits.has(which));
        self.traits = not_by_name.into_iter().fold(Traits::guess(&self.wire, &self.ty), keep);
    }
}

impl Param {
    /// Gives a parameter that names a region the format that says so.
    pub fn guess_format(&mut self) {
        if let (Type::String(rules), true) = (&mut self.ty, self.wire.to_ascii_lowercase().contains("location")) {
            rules.get_or_insert_default().format.get_or_insert(Format::Region);
        }
    }
}

impl Function {
    /// Specs seldom mark what `listKeys` and its like return.
    pub fn guess_credentials(&mut self) {
        self.returns_credentials = mentions_credentials(&self.name.to_ascii_lowercase())
            || ["Settings", "CallbackUrl"].iter().any(|word| self.name.contains(word));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_told_from_what_only_names_one() {
        let is_credential = |name: &&str| Traits::guess(name, &Type::STRING).has(Trait::Credential);
        let secret = ["adminPassword", "primaryKey", "rdb-storage-connection-string", "sasToken", "apiKeyPrimary"];
        let secret = [&secret[..], &["password2", "accessKey1", "bitLockerKey", "sharedAccessPolicyKey"]].concat();
        let secret = [&secret[..], &["x-functions-key"]].concat();
        let public = ["keyName", "publicKey", "partitionKey", "secretUrl", "skipToken", "keyData", "passwordRef"];
        let public = [&public[..], &["itemsSearchKey", "clientToken"]].concat();
        assert!(secret.iter().all(is_credential));
        assert_eq!(public.iter().find(|name| is_credential(name)), None);
        assert!(!Traits::guess("requirePassword", &Type::Bool).has(Trait::Credential));
    }
}
