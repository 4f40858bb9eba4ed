//! `Pulumi.yaml`

use anyhow::{Result, bail};
use aznative_catalog::PACKAGE;
use aznative_messages::Refused;
use saphyr::Yaml;

use super::yaml::{merged, parse};
use crate::project::folder::PROVIDER_FOLDER;

pub struct Program {
    pub runtime: String,
    /// Its folder or file, if that is not the project's folder.
    pub main: String,
    /// Its package manager, if it names one.
    pub tool: String,
    /// The folder that it takes this provider from, if it names one.
    pub provider: Option<String>,
}

impl Program {
    pub fn read(text: &str) -> Result<Program> {
        let root = parse(text)?;
        let first =
            |paths: &[&str]| paths.iter().find_map(|path| at(&root, path)?.as_str()).unwrap_or_default().to_owned();
        Ok(Program {
            runtime: first(&["runtime", "runtime.name"]),
            main: first(&["main"]),
            tool: first(&["runtime.options.toolchain", "runtime.options.packagemanager"]),
            provider: own_entry(&root).and_then(|entry| at(entry, "path")?.as_str()).map(str::to_owned),
        })
    }
}

pub fn wire(text: &str) -> Result<String> {
    let root = parse(text)?;
    let entry = own_entry(&root);
    if entry.is_some_and(|entry| at(entry, "version").is_some()) {
        bail!(Refused::new(
            format!("plugins.providers gives {PACKAGE} a version, so Pulumi would use it for no other"),
            "Remove that version"
        ));
    }
    let path = entry.and_then(|entry| at(entry, "path")?.as_str());
    if path.is_some_and(|path| path.trim_start_matches("./").trim_end_matches('/') == PROVIDER_FOLDER) {
        return Ok(text.to_owned());
    }
    merged(text, &format!("plugins:\n  providers:\n    - name: {PACKAGE}\n      path: {PROVIDER_FOLDER}\n"))
}

fn at<'a, 't>(node: &'a Yaml<'t>, path: &str) -> Option<&'a Yaml<'t>> {
    path.split('.').try_fold(node, |node, key| node.as_mapping_get(key))
}

fn own_entry<'a, 't>(root: &'a Yaml<'t>) -> Option<&'a Yaml<'t>> {
    let providers = at(root, "plugins.providers")?.as_sequence()?;
    providers.iter().find(|provider| at(provider, "name").and_then(Yaml::as_str) == Some(PACKAGE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_layout_gains_the_provider_and_loses_no_character() {
        let layouts = [
            "name: é # no last newline",
            "name: a\ndescription: |\n  text\n",
            "---\nname: a\n...\n",
            "{name: a}\n",
            "name: é\nplugins: # none yet\nruntime: go\n",
            "plugins: {}\n",
            "plugins:\n    # rules\n    analyzers:\n    - {name: a, path: b}\n",
            "plugins:\n  providers:\nname: a\n",
            "plugins:\n  providers: []\n",
            "plugins: {providers: [{name: aws, path: b}]}\n",
            "name: é\nplugins:\n  providers:\n  # first\n  - name: aws\n    path: b\n",
            "plugins:\r\n  providers:\n    - name: aws\r\n      path: b\n",
        ];
        for layout in layouts {
            let wired = wire(layout).unwrap_or_else(|error| panic!("{layout}: {error}"));
            assert!(own_entry(&parse(&wired).unwrap()).is_some(), "{wired}");
            let mut kept = wired.chars();
            assert!(layout.chars().all(|wanted| kept.any(|c| c == wanted)), "{wired}");
            assert_eq!(wire(&wired).unwrap(), wired);
        }
    }

    #[test]
    fn another_path_is_replaced_and_a_version_is_refused() {
        let entry = |rest: &str| format!("plugins:\n  providers:\n    - name: azure-native\n      path: {rest}\n");
        assert_eq!(wire(&entry("'../bin' # ours")).unwrap(), entry(".aznative/bin # ours"));
        assert!(wire(&entry("bin\n      version: 3.1.0")).unwrap_err().to_string().contains("Remove that version"));
    }
}
