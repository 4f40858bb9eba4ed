//! The plain package, those that `pulumi package add` makes, and their schemas.

use std::process::{Command, Stdio};

use aznative_catalog::naming::SELECTION_PACKAGE;
use aznative_catalog::{Catalog, PACKAGE, Version};
use aznative_schema::{Docs, Package, Selection, VERSION};
use base64::Engine as _;
use pulumi_rpc::Parameters;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Result};
use crate::project::{OwnProject, schema_selection};

/// Makes the provider print a schema and end. A saved parameter may follow.
pub const SCHEMA_FLAG: &str = "--print-schema";

/// What a package was made from. Its SDK and the stack's state hold this as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Parameter {
    /// As pulumi-azure-native saves it.
    Version {
        module: String,
        version: String,
    },
    Selection {
        selection: Vec<String>,
    },
}

fn version_of(catalog: &'static Catalog, module: &str, version: &str) -> Result<&'static Version> {
    let service = catalog.service(&module.to_lowercase())?;
    let known = service.versions().iter().map(|known| known.namespace.as_str());
    let unknown = || aznative_catalog::Error::unknown(format!("version of {module} called"), version, known);
    Ok(service.version(version).ok_or_else(unknown)?)
}

impl Parameter {
    /// The name of the package, and what it is made from.
    pub fn read(catalog: &'static Catalog, parameters: Parameters) -> Result<(String, Parameter)> {
        let is_version = |word: &str| word.trim_start_matches(['v', 'V']).starts_with(|c: char| c.is_ascii_digit());
        let given = match parameters {
            Parameters::Saved(bytes) => serde_json::from_slice(&bytes).ok(),
            Parameters::Arguments(words) => match &words[..] {
                [module, version] if is_version(version) => {
                    Some(Parameter::Version { module: module.clone(), version: version.clone() })
                }
                _ if words.is_empty() || words.iter().any(|word| is_version(word)) => None,
                _ => Some(Parameter::Selection { selection: words }),
            },
        };
        match given {
            Some(Parameter::Version { module, version }) => {
                let found = version_of(catalog, &module, &version)?;
                let saved =
                    Parameter::Version { module: found.service.name.to_string(), version: found.namespace.to_string() };
                Ok((aznative_schema::version_package(found), saved))
            }
            Some(Parameter::Selection { selection }) => {
                let selection = Selection::parse(&selection).respelt(catalog);
                selection.check(catalog)?;
                Ok((SELECTION_PACKAGE.to_owned(), Parameter::Selection { selection: selection.words() }))
            }
            None => Err(Error::refused(
                "a package needs a service and a version, or a selection",
                format!(
                    "Run `pulumi package add {PACKAGE} app v20240301`, or \
                     `pulumi package add {PACKAGE} app@default,2024-03-01 network@default`"
                ),
            )),
        }
    }
}

/// Made by a process of its own, because a schema decodes every service that it holds and a catalog never frees one.
pub fn schema(parameter: Option<&Parameter>) -> Result<String> {
    let saved = parameter.map(serde_json::to_string).transpose().map_err(Error::unexpected)?;
    let run = |provider| Command::new(provider).arg(SCHEMA_FLAG).args(saved).stdin(Stdio::null()).output();
    let output = std::env::current_exe()
        .and_then(run)
        .map_err(|error| Error::unexpected(format!("cannot make the schema: {error}")))?;
    if !output.status.success() {
        return Err(Error::unexpected(format!(
            "cannot make the schema: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )));
    }
    String::from_utf8(output.stdout).map_err(Error::unexpected)
}

pub fn package(catalog: &'static Catalog, saved: Option<&str>, download_url: Option<String>) -> Result<Package> {
    let project = OwnProject::get();
    let download_url = project.and_then(|project| project.download_url.clone()).or(download_url);
    let Some(saved) = saved else {
        let package = aznative_schema::package(catalog, &schema_selection(), Docs::With)?;
        // A project's provider serves every SDK, and the engine refuses a schema that names another version than the SDK.
        let version = if project.is_some() { String::new() } else { VERSION.to_owned() };
        return Ok(Package { version, download_url, ..package });
    };
    let package = match serde_json::from_str(saved).map_err(Error::unexpected)? {
        Parameter::Version { module, version } => {
            aznative_schema::package_of_version(catalog, version_of(catalog, &module, &version)?)?
        }
        Parameter::Selection { selection } => {
            aznative_schema::package_of_selection(catalog, &Selection::parse(&selection))?
        }
    };
    let parameter = base64::engine::general_purpose::STANDARD.encode(saved);
    let parameterization = Some(json!({"baseProvider": {"name": PACKAGE, "version": VERSION}, "parameter": parameter}));
    Ok(Package { parameterization, download_url, ..package })
}
