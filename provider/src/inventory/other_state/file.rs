//! Reads a Terraform state or an exported Pulumi stack. Of each resource it keeps only names and ids.

use pulumi_rpc::Urn;
use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::export::{Export, Exported, why_unreadable};
use crate::refusal::Command;

const FORMATS: &str = "what `terraform state pull`, `terraform show -json` or `pulumi stack export` prints";

/// Another tool's resources, in the order in which it may let go of them.
pub struct OtherState {
    pub(super) entries: Vec<Entry>,
}

#[derive(Default)]
pub struct Entry {
    /// What its tool calls it: `module.hub.azurerm_subnet.all["web"]`, or a URN.
    pub address: String,
    /// `hub-all-web`
    pub name: String,
    /// Its type in that tool.
    pub kind: String,
    pub ids: Ids,
    /// Why its tool does not manage it.
    pub unmanaged: Option<&'static str>,
    pub let_go: String,
}

/// A value of another type than expected counts as absent.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Ids {
    pub id: Value,
    #[serde(alias = "resourceManagerId")]
    resource_manager_id: Value,
    #[serde(alias = "resourceVersionlessId")]
    resource_versionless_id: Value,
    #[serde(alias = "resourceManagerVersionlessId")]
    resource_manager_versionless_id: Value,
    /// azapi's, such as `Microsoft.App/containerApps@2024-03-01`.
    #[serde(rename = "type")]
    pub versioned_type: Value,
}

#[derive(Deserialize)]
struct File {
    version: Option<u64>,
    terraform_version: Option<String>,
    format_version: Option<String>,
    #[serde(default)]
    resources: Vec<StoredResource>,
    values: Option<Shown>,
    deployment: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct StoredResource {
    #[serde(default)]
    module: String,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    name: String,
    #[serde(default)]
    instances: Vec<Instance>,
}

#[derive(Deserialize)]
struct Instance {
    #[serde(alias = "index")]
    index_key: Option<Value>,
    #[serde(alias = "deposed_key")]
    deposed: Option<String>,
    #[serde(default, alias = "values")]
    attributes: Ids,
}

#[derive(Deserialize)]
struct Shown {
    root_module: ShownModule,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShownModule {
    address: String,
    resources: Vec<ShownResource>,
    child_modules: Vec<ShownModule>,
}

#[derive(Deserialize)]
struct ShownResource {
    #[serde(flatten)]
    resource: StoredResource,
    #[serde(flatten)]
    instance: Instance,
}

impl Ids {
    /// Where a resource whose own id is a URL may keep its id in Resource Manager, best first.
    pub fn others(&self) -> impl Iterator<Item = &str> {
        let all = [&self.resource_manager_versionless_id, &self.resource_versionless_id, &self.resource_manager_id];
        all.into_iter().filter_map(Value::as_str)
    }
}

impl OtherState {
    pub fn parse(text: &str) -> Result<OtherState> {
        let refusal = |why: &str, hint| Error::refused(format!("this is not {FORMATS}: {why}"), hint);
        let give_state = "Give what `terraform state pull` or `pulumi stack export` prints";
        let file: File = serde_json::from_str(text).map_err(|error| refusal(&why_unreadable(&error), give_state))?;
        if file.deployment.is_some() {
            let export = Export::parse(text)?;
            let resources = export.resources().rev().filter(|it| !it.token.starts_with("pulumi:"));
            return Ok(OtherState { entries: resources.map(Entry::of_pulumi).collect() });
        }
        let mut resources = match file {
            File { version: Some(4), resources, .. } => resources,
            File { format_version: Some(_), .. } if file.terraform_version.is_none() || file.values.is_some() => {
                Vec::new()
            }
            File { version: Some(old @ ..4), terraform_version: Some(_), .. } => {
                return Err(refusal(
                    &format!("its format is {old}"),
                    "Run `terraform refresh` with Terraform 0.12 or later",
                ));
            }
            _ => {
                return Err(refusal(
                    "it has no resources in a format that aznative knows. A plan and an encrypted state do not do",
                    give_state,
                ));
            }
        };
        let mut modules: Vec<ShownModule> = file.values.map(|shown| shown.root_module).into_iter().collect();
        while let Some(ShownModule { address, resources: shown, child_modules }) = modules.pop() {
            let whole = |it: ShownResource| StoredResource {
                module: address.clone(),
                instances: vec![it.instance],
                ..it.resource
            };
            resources.extend(shown.into_iter().map(whole));
            modules.extend(child_modules.into_iter().rev());
        }
        Ok(OtherState { entries: resources.into_iter().flat_map(StoredResource::entries).collect() })
    }
}

impl StoredResource {
    fn entries(self) -> impl Iterator<Item = Entry> {
        let StoredResource { module, mode, kind, name, instances } = self;
        instances.into_iter().map(move |Instance { index_key, deposed, attributes }| {
            let index = index_key.map(|key| format!("[{key}]")).unwrap_or_default();
            let (is_data, own) = (mode == "data", format!("{name}{index}"));
            let parts = [module.as_str(), if is_data { "data" } else { "" }, &kind, &own];
            let address = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
            let path = format!(".{module}.{own}").replace(".module.", ".");
            let words: Vec<&str> = path.split(['.', '[', ']', '"']).filter(|word| !word.is_empty()).collect();
            Entry {
                name: words.join("-"),
                kind: kind.clone(),
                ids: attributes,
                unmanaged: is_data
                    .then_some("the state only reads it")
                    .or(deposed.map(|_| "its replacement has taken its place")),
                let_go: Command::of(&["terraform", "state", "rm", &address]).to_string(),
                address,
            }
        })
    }
}

impl Entry {
    pub fn of_pulumi(resource: &Exported) -> Entry {
        let urn = Urn(resource.urn.clone());
        let reasons = [
            (resource.external, "the state only reads it"),
            (resource.delete, "its replacement has taken its place"),
            (resource.pending_replacement, "it has been deleted for a replacement"),
        ];
        let force = resource.protect.then_some("--force");
        let words: Vec<&str> = ["state", "delete", &urn.0].into_iter().chain(force).collect();
        Entry {
            address: resource.urn.clone(),
            name: urn.name().to_owned(),
            kind: resource.token.clone(),
            ids: Ids { id: resource.id.as_str().into(), ..Ids::deserialize(&resource.outputs).unwrap_or_default() },
            unmanaged: reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason)),
            let_go: Command::pulumi(&urn, &words).to_string(),
        }
    }
}
