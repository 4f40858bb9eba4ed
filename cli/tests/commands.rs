//! The whole output of each command, so that a change of wording shows in a diff. `INSTA_UPDATE=always` accepts one.

use std::process::Command;

use aznative_catalog::Catalog;
use aznative_emulator::Emulator;
use insta_cmd::{assert_cmd_snapshot, get_cargo_bin};
use serde_json::json;
use tempfile::TempDir;

const GROUP: &str = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shop";

struct Folder {
    root: TempDir,
    endpoint: String,
}

impl Folder {
    /// Nothing listens at its endpoint, so no command can reach Azure.
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder { root: tempfile::tempdir().unwrap(), endpoint: "http://127.0.0.1:9".to_owned() };
        for (name, text) in files {
            let path = folder.root.path().join(name);
            fs_err::create_dir_all(path.parent().unwrap()).unwrap();
            fs_err::write(path, text).unwrap();
        }
        folder
    }

    /// The snapshot is named after the line. With no `PATH`, `update` finds git in the system's own folders.
    fn check(&self, line: &str) {
        let mut command = Command::new(get_cargo_bin("aznative"));
        command.args(line.split_whitespace()).current_dir(&self.root).env_clear();
        command.env("PULUMI_HOME", "home").env("ARM_RESOURCE_MANAGER_ENDPOINT", &self.endpoint);
        let words: Vec<&str> = line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let mut settings = insta::Settings::clone_current();
        settings
            .add_filter(&regex_lite::escape(&dunce::canonicalize(&self.root).unwrap().to_string_lossy()), "[FOLDER]");
        settings.add_filter(&regex_lite::escape(env!("CARGO_PKG_VERSION")), "[VERSION]");
        settings.add_filter("[0-9a-f]{40}", "[COMMIT]");
        settings.set_prepend_module_to_snapshot(false);
        settings.bind(|| assert_cmd_snapshot!(words.join("_"), command));
    }
}

#[test]
fn looking_into_the_catalog() {
    let folder = Folder::with(&[]);
    for line in [
        "--help",
        "list maps:Creator",
        "show resources.ResourceAction --language python",
        "show maps.Acount",
        "versions maps.Account --property properties.cors",
        "diff maps.Account 2020-02-01-preview 2021-02-01",
        "schema mpas",
        "emulator --fault-rate 2",
        "completions tcsh",
    ] {
        folder.check(line);
    }
}

#[test]
fn a_project() {
    let program = "from pulumi_azure_native import maps\n\nmaps.Account('m')\n";
    let files =
        [("Pulumi.yaml", "name: shop\nruntime: python\n"), ("requirements.txt", "pulumi\n"), ("__main__.py", program)];
    let folder = Folder::with(&files);
    for line in [
        "add maps",
        "init python --edition 0.2",
        "add maps@2021-02-01",
        "remove maps@2021-02-01",
        "sync",
        "sync --check",
        "upgrade 2026-08 --dry-run",
    ] {
        folder.check(line);
    }
}

#[test]
fn without_a_project() {
    let path = "/subscriptions/{subscriptionId}/providers/Contoso.Toys/balls/{name}";
    let ball = json!({"$ref": "#/definitions/Ball"});
    let answers = json!({"200": {"schema": ball}});
    let parameters = ["subscriptionId", "name"].map(|name| json!({"name": name, "in": "path", "type": "string"}));
    let operations = json!({
        "parameters": parameters,
        "get": {"operationId": "Balls_Get", "responses": answers},
        "put": {"parameters": [{"name": "body", "in": "body", "schema": ball}], "responses": answers},
        "delete": {},
    });
    let definitions = json!({"Ball": {"properties": {"colour": {"type": "string"}}}});
    let spec = json!({"swagger": "2.0", "paths": {path: operations}, "definitions": definitions}).to_string();
    let file = "specs/specification/toys/resource-manager/Contoso.Toys/stable/2030-01-01/toys.json";
    let folder = Folder::with(&[(file, &spec)]);
    for line in ["init", "add .", "-c user.name=a -c user.email=a@example.com commit -m specs"] {
        let mut git = Command::new("git");
        git.args(line.split(' ')).current_dir(folder.root.path().join("specs"));
        assert!(git.output().unwrap().status.success(), "git {line}");
    }
    for line in [
        "install",
        "sdk python maps@default --out sdk",
        "catalog --specs specs --out toys",
        "changes toys toys",
        "update contosotoys --from specs",
    ] {
        folder.check(line);
    }
}

#[test]
fn stacks_and_states() {
    let token = "azure-native:resources:ResourceGroup";
    let group = json!({
        "urn": format!("urn:pulumi:dev::shop::{token}::shop"), "type": token, "custom": true, "id": GROUP,
        "inputs": {"resourceGroupName": "shop"}, "outputs": {"azureApiVersion": "2022-09-01"},
    });
    let stack = json!({"deployment": {"resources": [group]}}).to_string();
    let resource = |kind: &str| json!({"mode": "managed", "type": kind, "name": "main", "instances": [{"attributes": {"id": GROUP}}]});
    let state =
        json!({"version": 4, "resources": [resource("azurerm_resource_group"), resource("random_pet")]}).to_string();
    let folder = Folder::with(&[("stack.json", &stack), ("state.json", &state)]);
    for line in ["audit stack.json", "drift state.json", "adopt --state state.json", "adopt shop"] {
        folder.check(line);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn what_azure_holds() {
    let emulator =
        Emulator::start(Catalog::embedded(aznative_data::CATALOG).unwrap(), Default::default()).await.unwrap();
    let identity = |name: &str| format!("{GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/{name}");
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    for (id, version) in
        [(GROUP.to_owned(), "2022-09-01"), (identity("web"), "2023-01-31"), (identity("stray"), "2023-01-31")]
    {
        let body = json!({"location": "westeurope", "tags": {"team": "data"}}).to_string();
        let put = client.put(format!("{}{id}?api-version={version}", emulator.url())).bearer_auth("any");
        put.header("content-type", "application/json").body(body).send().await.unwrap().error_for_status().unwrap();
    }
    let deployed = |name: &str| {
        let token = "azure-native:managedidentity/v20230131:UserAssignedIdentity";
        json!({
            "urn": format!("urn:pulumi:dev::shop::{token}::{name}"), "type": token, "custom": true, "id": identity(name),
            "inputs": {"resourceGroupName": "shop", "resourceName": name, "location": "westeurope", "tags": {"team": "web"}},
            "outputs": {"azureApiVersion": "2023-01-31", "location": "westeurope", "tags": {"team": "web"}},
        })
    };
    let stack = json!({"deployment": {"resources": [deployed("web"), deployed("gone")]}}).to_string();
    let folder = Folder { endpoint: emulator.url().to_owned(), ..Folder::with(&[("stack.json", &stack)]) };
    folder.check("drift stack.json");
    folder.check(&format!("adopt {GROUP}"));
}
