//! An edition is a table of default versions. A project names one, so that it never moves unasked.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::store::{self, Defaults};
use crate::{Error, Name, Scalar};

/// The edition of a project that names none, and outside a project. The files of services hold its table.
pub const BASE: &str = "0.2";
/// Stands for the newest dated edition.
pub const LATEST: &str = "latest";
pub const FILE: &str = "editions.bin";

/// Whether it follows a release of pulumi-azure-native, as `peer-3.29` does.
pub fn is_peers(edition: &str) -> bool {
    edition.starts_with("peer-")
}

/// Whether it is a year and a month, as `2026-08` is.
pub fn is_dated(edition: &str) -> bool {
    edition.len() == 7 && edition.char_indices().all(|(at, c)| if at == 4 { c == '-' } else { c.is_ascii_digit() })
}

/// One service's part of an edition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edition {
    pub name: Name,
    pub defaults: Defaults,
    /// Only in an edition that follows pulumi-azure-native.
    pub peer: Option<PeerWays>,
}

/// Where the SDKs of pulumi-azure-native differ from what the specs give.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PeerWays {
    /// By resource, then by input with dots between the steps: what a new resource gets if its program is silent.
    pub fills: BTreeMap<Name, BTreeMap<Name, Scalar>>,
    /// The resources whose body has the spec's name for it. The others say `properties`.
    pub named_bodies: BTreeSet<Name>,
    /// Properties that pulumi-azure-native gives another shape, by `Type.property`. `"keys"` means that our map is a
    /// list of its keys there. A type's name means that our list is a map of that type there.
    pub shapes: BTreeMap<Name, Name>,
}

/// All but the base. Each service's parts are decoded with that service.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Editions<'a> {
    pub names: Vec<&'a str>,
    #[serde(borrow)]
    by_service: BTreeMap<&'a str, &'a [u8]>,
}

impl Editions<'_> {
    pub fn of(&self, service: &str) -> Result<Vec<Edition>, Error> {
        let decoded = self.by_service.get(service).map_or(Ok(Vec::new()), |bytes| postcard::from_bytes(bytes));
        decoded.map_err(|error| Error::Damaged { file: FILE.to_owned(), reason: error.to_string() })
    }
}

/// Every service has the same editions.
pub fn encode(by_service: &BTreeMap<Name, Vec<Edition>>) -> Vec<u8> {
    let names = by_service.values().take(1).flatten().map(|edition| edition.name.as_str()).collect();
    let parts: Vec<_> = by_service.iter().map(|(service, editions)| (service, store::encode(editions))).collect();
    let by_service = parts.iter().map(|(service, bytes)| (service.as_str(), bytes.as_slice())).collect();
    store::pack(&Editions { names, by_service }, store::COMPRESSION_LEVEL)
}
