//! The Python SDK. A module is a table of definitions, from which `_runtime.py` builds each class on first use, and a
//! stub that gives editors and type checkers the whole picture.

mod definitions;
mod example;
mod names;
mod stubs;

use aznative_messages::Shell;
use aznative_schema::TypeSpec;
use rayon::prelude::*;
use serde_json::{Value, json};

use self::names::{Names, attributes, snake_case};
use super::example::Example;
use super::layout::{Layout, Module, fields_of};
use super::text::quoted;
use super::{Error, Sdk, Writer};

const PACKAGE: &str = "pulumi_azure_native";
const RESERVED_MODULES: &[&str] = &["config", "outputs", "provider", "with_api_version", "invoke_with_api_version"];

pub struct Python;

fn paths(layout: &Layout) -> Vec<Vec<String>> {
    layout.paths(RESERVED_MODULES, "_", |module| snake_case(module.name()))
}

impl Writer for Python {
    fn example(&self, example: &Example) -> Value {
        example::example(example)
    }

    fn write_modules(&self, sdk: &Sdk) -> Result<(), Error> {
        let paths = paths(sdk.layout);
        sdk.layout.filled.par_iter().try_for_each(|&index| write_module(sdk, &paths, index))
    }

    fn write_package(&self, sdk: &Sdk) -> Result<String, Error> {
        write_config(sdk)?;
        let modules = sdk.layout.modules.iter().zip(paths(sdk.layout)).skip(1);
        let mut plugin = sdk.plugin_literals();
        plugin["modules"] =
            modules.map(|(module, path)| json!({"key": quoted(module.key), "path": path.join(".")})).collect();
        sdk.write(&format!("{PACKAGE}/_plugin.py"), "plugin.py", plugin)?;
        for file in ["lineage.py", "mistakes.py", "runtime.py", "transforms.py"] {
            sdk.write(&format!("{PACKAGE}/_{file}"), file, Value::Null)?;
        }
        sdk.write_plugin_file(&format!("{PACKAGE}/pulumi-plugin.json"))?;
        sdk.folder.write(&format!("{PACKAGE}/py.typed"), "")?;
        let project = json!({
            // Of an editable install, older language hosts take the plugin's name from this, and only with hyphens.
            "name": PACKAGE.replace('_', "-"),
            "version": quoted(&pep_440(sdk.package_version())),
            "description": quoted(&sdk.package.description),
        });
        sdk.write("pyproject.toml", "pyproject.toml", project)?;
        Ok(format!("pip install {}", Shell::USUAL.word(&sdk.folder.local_path())))
    }

    fn module_in(&self, file: &str) -> Option<String> {
        Some(file.strip_prefix(PACKAGE)?.strip_prefix('/')?.strip_suffix("/__init__.py")?.to_owned())
    }
}

/// A pre-release or build label becomes a local version, which may hold any words.
fn pep_440(version: &str) -> String {
    match version.split_once(['-', '+']) {
        Some((release, label)) => format!("{release}+{}", label.replace('+', ".")),
        None => version.to_owned(),
    }
}

fn write_module(sdk: &Sdk, paths: &[Vec<String>], index: usize) -> Result<(), Error> {
    let (module, path): (&Module, _) = (&sdk.layout.modules[index], &paths[index]);
    let folder = path.iter().fold(PACKAGE.to_owned(), |folder, name| format!("{folder}/{name}"));
    let root = ".".repeat(path.len() + 1);
    let mut submodules = module.child_names(paths);
    let mut helpers = Vec::new();
    if path.is_empty() {
        submodules.push("config");
        helpers.extend(["NULL", "invoke_with_api_version", "with_api_version"]);
    }
    let names = Names::new(module, &submodules);
    submodules.push("outputs");

    let package = json!({
        "root": root,
        "helpers": helpers,
        "submodules": submodules,
        "files": definitions::peer_files(module),
        "members": definitions::members(module, &names),
    });
    sdk.write(&format!("{folder}/__init__.py"), "module.py", package)?;
    let outputs = json!({"root": root, "members": definitions::outputs(module, &names)});
    sdk.write(&format!("{folder}/outputs.py"), "outputs.py", outputs)?;

    let declarations = stubs::members(sdk, module, &names)?;
    let stub = json!({"helpers": helpers, "submodules": submodules, "declarations": declarations});
    sdk.write(&format!("{folder}/__init__.pyi"), "module.pyi", stub)?;
    let declarations = stubs::outputs(sdk, module, &names)?;
    sdk.write(&format!("{folder}/outputs.pyi"), "outputs.pyi", json!({"declarations": declarations}))?;

    if module.service == index {
        let families: Vec<String> = module.alias_families.iter().map(|family| quoted(family)).collect();
        sdk.write(&format!("{folder}/_aliases.py"), "aliases.py", json!({"families": families}))?;
        sdk.write(
            &format!("{folder}/_elsewhere.py"),
            "elsewhere.py",
            json!({"inputs": quoted(&module.elsewhere_json())}),
        )?;
    }
    Ok(())
}

fn write_config(sdk: &Sdk) -> Result<(), Error> {
    let fields = fields_of(&sdk.package.config.variables, &[]);
    let names = attributes(fields.iter().copied(), &[]);
    let setting = |field: &super::layout::Field| {
        let (getter, ty) = match field.spec.ty {
            TypeSpec::Boolean => ("get_bool", "bool"),
            TypeSpec::Integer => ("get_int", "int"),
            TypeSpec::Number => ("get_float", "float"),
            _ => ("get", "str"),
        };
        let doc = stubs::docstring("", &field.spec.description);
        json!({"name": names[field.wire_name], "key": quoted(field.wire_name), "getter": getter, "type": ty, "doc": doc})
    };
    let data =
        json!({"package": quoted(&sdk.package.name), "settings": fields.iter().map(setting).collect::<Vec<_>>()});
    sdk.write(&format!("{PACKAGE}/config.py"), "config.py", data.clone())?;
    sdk.write(&format!("{PACKAGE}/config.pyi"), "config.pyi", data)
}
