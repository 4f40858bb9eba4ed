//! Which API versions would take what a program wrote, and how to use one.

use aznative_catalog::ResourceRef;
use aznative_catalog::naming::{is_preview, span, version_order};
use aznative_messages::Hint;
use pulumi_rpc::Path;

use crate::error::Error;
use crate::shape::MisfitKind;
use crate::target::{Source, Target};
use crate::values::Inputs;

/// Every version of a resource, with the inputs that it has no place for. Oldest first.
pub struct VersionAdvice<'t> {
    target: &'t Target,
    versions: Vec<(ResourceRef, Vec<Path>)>,
}

impl<'t> VersionAdvice<'t> {
    pub fn new(target: &'t Target, inputs: &Inputs) -> Self {
        let body = Inputs::from(target.body_inputs(inputs));
        let unknown_to = |resource: ResourceRef| {
            let misfits = target.moved_to(resource.api_version()).shaped(&body).misfits.into_iter();
            (
                resource,
                misfits
                    .filter(|misfit| {
                        matches!(misfit.kind, MisfitKind::Unknown | MisfitKind::ReadOnly | MisfitKind::WireName)
                    })
                    .map(|misfit| misfit.path)
                    .collect(),
            )
        };
        VersionAdvice { target, versions: target.service.versions_of(target.own).into_iter().map(unknown_to).collect() }
    }

    fn having(&self, path: &Path) -> Vec<ResourceRef> {
        self.versions
            .iter()
            .filter(|(_, unknown)| !unknown.iter().any(|misfit| misfit.covers(path)))
            .map(|(resource, _)| *resource)
            .collect()
    }

    /// Whether a version that is newer than the program's takes it.
    pub fn newer_has(&self, path: &Path) -> bool {
        let own = version_order(self.target.own.api_version());
        self.having(path).iter().any(|resource| version_order(resource.api_version()) > own)
    }

    pub fn any_has(&self, path: &Path) -> bool {
        !self.having(path).is_empty()
    }

    /// `It exists from 2022-11-01-preview on.`, and how to get there.
    pub fn for_property(&self, path: &Path) -> String {
        let having = self.having(path);
        let Some(best) = self.best_of(&having) else {
            return format!(
                "No version in the catalog has it. {} Or {}.",
                self.catalog_end(),
                self.transform("<version>")
            );
        };
        format!("It exists {}. {}{}", self.span(&having), self.ways_to(best), self.editions_with(&having))
    }

    fn editions_with(&self, having: &[ResourceRef]) -> String {
        let has_it = |version: &str| self.target.is_default && having.iter().any(|it| it.api_version() == version);
        match self.target.service.editions_with(&self.target.own.def.name, has_it) {
            names if names.is_empty() => names,
            names => format!(" The default has it in the edition {names}: see `aznative upgrade`."),
        }
    }

    pub fn catalog_end(&self) -> String {
        self.versions.last().map_or(self.target.own, |(newest, _)| *newest).catalog_end()
    }

    fn for_all_inputs(&self) -> Option<String> {
        let is_other = |resource: &ResourceRef| resource.api_version() != self.target.api_version;
        let carrying: Vec<ResourceRef> =
            self.versions.iter().filter(|(_, unknown)| unknown.is_empty()).map(|(resource, _)| *resource).collect();
        let others: Vec<ResourceRef> = carrying.iter().copied().filter(is_other).collect();
        let best = self.best_of(&others)?;
        Some(format!("All of this resource's inputs exist {}. {}", self.span(&carrying), self.ways_to(best)))
    }

    /// The version that takes most of the program, and among those the newest stable one.
    fn best_of(&self, candidates: &[ResourceRef]) -> Option<ResourceRef> {
        let unknown = |resource: &ResourceRef| {
            self.versions
                .iter()
                .find(|(other, _)| other.api_version() == resource.api_version())
                .map(|(_, paths)| paths.len())
        };
        candidates
            .iter()
            .copied()
            .max_by_key(|resource| (std::cmp::Reverse(unknown(resource)), !is_preview(resource.api_version())))
    }

    fn span(&self, some: &[ResourceRef]) -> String {
        let all: Vec<&str> = self.versions.iter().map(|(resource, _)| resource.api_version()).collect();
        span(&all, |version| some.iter().any(|it| it.api_version() == version))
    }

    fn ways_to(&self, resource: ResourceRef) -> String {
        let token = resource.token();
        let class = format!("{}.{}.{}", token.module, resource.version.namespace, token.name);
        format!("Use the namespace {class}, or keep this class and {}.", self.transform(resource.api_version()))
    }

    fn transform(&self, version: &str) -> String {
        let key = self.target.shortest_hatch_key();
        format!("add a transform that sets `{key}` to \"{version}\": withApiVersion(\"{version}\")")
    }
}

/// An error, followed by what the user can do about it.
pub fn explain(error: &Error, target: &Target, inputs: &Inputs, has_timed_out: bool) -> String {
    let text = error.to_string();
    let code = error.arm().and_then(aznative_arm::Error::code).unwrap_or_default().to_lowercase();
    let refuses_version = ["apiversion", "apinotsupported", "noregisteredproviderfound", "invalidresourcetype"]
        .iter()
        .any(|part| code.contains(part))
        || (code == "invalidrequestcontent" && target.is_lenient());
    let advice = match error.arm() {
        Some(_) if refuses_version && target.source != Source::Parameter => {
            VersionAdvice::new(target, inputs).for_all_inputs()
        }
        Some(arm) if arm.ran_out_of_time() || has_timed_out => {
            Some("To wait longer, set the resource option customTimeouts.".to_owned())
        }
        _ => None,
    };
    advice.map_or_else(|| text.clone(), |advice| format!("{text}{}", Hint(advice)))
}

/// For an id that is not the target's.
pub fn right_token(catalog: &'static aznative_catalog::Catalog, target: &Target, id: &str) -> String {
    let best = catalog.best_for_id(id).unwrap_or_default();
    let tokens: Vec<String> = best.into_iter().map(|found| catalog.token_for_id(found, id).to_string()).collect();
    if tokens.is_empty() {
        format!("Its ids look like {}", target.own.def.path)
    } else {
        format!("Its token is {}", tokens.join(" or "))
    }
}
