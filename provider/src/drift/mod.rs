//! Holds exported stacks against Azure. It only reads.

mod unowned;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use aznative_catalog::ArmId;
use aznative_catalog::naming::Token;
use futures::StreamExt;
use pulumi_rpc::{Urn, Value};
use serde::Serialize;

use crate::Progress;
use crate::error::{Error, Result};
use crate::export::{Export, Exported};
use crate::inventory::held_by;
use crate::listing::REQUESTS_AT_ONCE;
use crate::operations::inspect::{self, Difference, Sighting};
use crate::plan::Sharing;
use crate::session::Session;
use crate::settings::Settings;
use crate::values::WirePath;

const ENCRYPTED: &str = "the export has these values encrypted. Export with --show-secrets to compare them";
const FORBIDDEN: &str = "the login may not read these. They take more than a reader's role";
const UNFINISHED: &str = "their last write failed, and what it left cannot be told from drift. Run `pulumi up`";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DriftKind {
    Gone,
    Changed,
    Undeclared,
    Unowned,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub kind: DriftKind,
    pub id: String,
    /// As the program would write it. None for a whole resource.
    pub path: Option<String>,
    /// The name of the list's item at that path.
    #[serde(skip)]
    pub item: Option<String>,
    /// Its type and its logical name, if a stack holds it.
    #[serde(skip)]
    pub label: Option<String>,
}

#[derive(Default)]
pub struct Drift {
    /// Sorted by id.
    pub findings: Vec<Finding>,
    /// How many of the stacks' resources were looked at.
    pub resources: usize,
    /// Resources and values, by the reason.
    pub not_compared: BTreeMap<String, BTreeSet<String>>,
    /// How many resources and lists could not be read, though a reader's role should do.
    pub failures: usize,
}

/// What the stacks hold, and what Azure has shown around that. Keys are ids in lower case.
#[derive(Default)]
struct Estate {
    held: BTreeSet<String>,
    groups: BTreeMap<String, ArmId>,
    /// The children in inline lists that their parents' programs do not declare.
    children: Vec<ArmId>,
    /// The values that one of the stacks' resources sets on another resource, as a patch does.
    set_from_outside: HashMap<String, Vec<WirePath>>,
    undeclared: Vec<(WirePath, Finding)>,
}

pub async fn drift(session: &Session, stacks: &[Export], progress: Progress<'_>) -> Result<Drift> {
    let (mut drift, mut estate) = (Drift::default(), Estate::default());
    let is_live = |it: &&Exported| !it.external && !it.pending_replacement;
    let all = || stacks.iter().flat_map(Export::resources).filter(is_live);
    // A resource of another provider, such as Pulumi's `azure`, has an owner too.
    estate.held.extend(all().map(|it| held_by(it).folded()));
    let (sharing, none) = (sharing_by_provider(all()), Sharing::default());
    let ours: Vec<&Exported> = all().filter(|it| !it.delete && Token::parse(&it.token).is_some()).collect();
    if !ours.is_empty() {
        // Without a login every read would fail alike.
        session.client.client_token(None).await?;
    }
    let look = async |resource: &Exported| {
        let (urn, sharing) = (Urn(resource.urn.clone()), sharing.get(&resource.provider).unwrap_or(&none));
        let sighting = inspect::inspect(session, &urn, resource.state(), sharing).await;
        (urn, sighting)
    };
    let mut looks = futures::stream::iter(ours.iter().copied()).map(look).buffer_unordered(REQUESTS_AT_ONCE);
    while let Some((urn, sighting)) = looks.next().await {
        match sighting {
            Ok(Some(sighting)) => drift.note(&urn, sighting, &mut estate),
            Ok(None) => {}
            Err(error) => drift.fail(label(&urn), &error),
        }
        drift.resources += 1;
        progress(drift.resources, ours.len());
    }
    for (path, finding) in std::mem::take(&mut estate.undeclared) {
        let owned = estate.set_from_outside.get(&finding.id.to_lowercase());
        if !owned.is_some_and(|owned| owned.iter().any(|it| it.overlaps(&path))) {
            drift.findings.push(finding);
        }
    }
    unowned::find(session, estate, &mut drift).await?;
    drift.findings.sort_by_cached_key(|it| (it.id.to_lowercase(), it.kind, it.path.clone()));
    drift.findings.dedup_by(|a, b| (a.kind, &a.path) == (b.kind, &b.path) && a.id.eq_ignore_ascii_case(&b.id));
    Ok(drift)
}

/// The setting `ignoreTags` of each provider, by the text with which a resource refers to that.
fn sharing_by_provider<'e>(resources: impl Iterator<Item = &'e Exported>) -> HashMap<String, Sharing> {
    let providers = resources.filter(|it| it.token.starts_with("pulumi:providers:azure-native"));
    let of = |provider: &Exported| {
        let mut settings = provider.state().inputs;
        settings.retain(|key, value| key == "ignoreTags" && !Value::has_unknown(value));
        (format!("{}::{}", provider.urn, provider.id), Settings::read(&settings).unwrap_or_default().sharing)
    };
    providers.map(of).collect()
}

/// `storage:StorageAccount logs`
fn label(urn: &Urn) -> String {
    format!("{} {}", urn.token().split_once(':').unwrap_or_default().1, urn.name())
}

impl Drift {
    fn pass_over(&mut self, what: String, reason: impl Into<String>) {
        self.not_compared.entry(reason.into()).or_default().insert(what);
    }

    fn fail(&mut self, what: String, error: &Error) {
        self.failures += 1;
        let reason = match error.status() {
            Some(401) => format!("Azure does not accept the login: {} Log in again", error.in_brief()),
            Some(403) => "the login may not read these. Give it the role Reader".to_owned(),
            _ => format!("the read failed: {}", error.in_brief()),
        };
        self.pass_over(what, reason);
    }

    fn note(&mut self, urn: &Urn, sighting: Sighting, estate: &mut Estate) {
        let Sighting { id, is_gone, is_unfinished, changed, undeclared, encrypted, forbidden, .. } = sighting;
        let finding = |kind, path, item| Finding { kind, id: id.to_string(), path, item, label: Some(label(urn)) };
        let of_value = |kind, it: Difference| (it.wire, finding(kind, Some(it.path.to_string()), it.item));
        self.findings.extend(is_gone.then(|| finding(DriftKind::Gone, None, None)));
        self.findings.extend(changed.into_iter().map(|it| of_value(DriftKind::Changed, it).1));
        estate.undeclared.extend(undeclared.into_iter().map(|it| of_value(DriftKind::Undeclared, it)));
        for (paths, reason) in [(encrypted, ENCRYPTED), (forbidden, FORBIDDEN)] {
            for path in paths {
                self.pass_over(format!("{}: {path}", label(urn)).trim_end_matches(": ").to_owned(), reason);
            }
        }
        if is_unfinished {
            self.pass_over(label(urn), UNFINISHED);
        }
        if sighting.is_group && !is_gone {
            estate.groups.insert(id.folded(), id.clone());
        }
        estate.held.extend(sighting.also_holds.iter().map(ArmId::folded));
        estate.children.extend(sighting.other_children);
        if let Some((other, paths)) = sighting.sets_elsewhere {
            estate.set_from_outside.entry(other.folded()).or_default().extend(paths);
        }
    }
}
