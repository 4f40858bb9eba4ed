//! The C# SDK: one project, with a file for each service and version.

mod declarations;
mod example;
mod names;

use std::collections::BTreeMap;

use aznative_messages::Shell;
use aznative_schema::{Package, TypeSpec};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use self::declarations::{Writer, doc_comment};
use self::names::{Names, ROOT_CLASSES, member_names};
use super::example::Example;
use super::layout::{Field, Layout, Module, fields_of};
use super::names::pascal_case;
use super::text::quoted;
use super::{Error, Sdk};

const ROOT_NAMESPACE: &str = "Pulumi.AzureNative";

const RENAMED: &str = include_str!("../../../../azure-rest-specs/csharp.toml");

#[derive(Deserialize)]
struct Renamed {
    /// The names of argument classes, by their resource's token.
    arguments: BTreeMap<String, String>,
}

pub struct CSharp;

fn paths(package: &Package, layout: &Layout) -> Vec<Vec<String>> {
    let reserved = ROOT_CLASSES.iter().chain(&["Inputs", "Outputs", "Provider", "ProviderArgs"]);
    let reserved: Vec<String> = reserved.map(|name| name.to_lowercase()).collect();
    let spell = |module: &Module| {
        let spelling = package.modules.get(module.key).and_then(|spelling| spelling.rsplit('.').next());
        pascal_case(spelling.unwrap_or(module.name()))
    };
    layout.paths(&reserved.iter().map(String::as_str).collect::<Vec<_>>(), "Service", spell)
}

impl super::Writer for CSharp {
    fn example(&self, example: &Example) -> Value {
        example::example(example)
    }

    fn write_modules(&self, sdk: &Sdk) -> Result<(), Error> {
        let paths = paths(sdk.package, sdk.layout);
        let renamed = toml::from_str::<Renamed>(RENAMED)?.arguments;
        sdk.layout.filled.par_iter().try_for_each(|&index| write_namespace(sdk, &paths, &renamed, index))
    }

    fn write_package(&self, sdk: &Sdk) -> Result<String, Error> {
        write_config(sdk)?;
        sdk.write("Utilities.cs", "utilities.cs", sdk.plugin_literals())?;
        sdk.write("Transforms.cs", "transforms.cs", Value::Null)?;
        sdk.write("Unions.cs", "unions.cs", Value::Null)?;
        sdk.write_plugin_file("pulumi-plugin.json")?;
        let project = format!("{ROOT_NAMESPACE}.csproj");
        sdk.write(&project, "project.csproj", json!({"version": sdk.package_version()}))?;
        let path = format!("{}/{project}", sdk.folder.local_path().trim_end_matches('/'));
        Ok(format!("dotnet add reference {}", Shell::USUAL.word(&path)))
    }

    fn module_in(&self, file: &str) -> Option<String> {
        Some(file.strip_prefix("Services/")?.strip_suffix(".cs")?.replace('.', "/").to_lowercase())
    }
}

fn write_namespace(
    sdk: &Sdk,
    paths: &[Vec<String>],
    renamed: &BTreeMap<String, String>,
    index: usize,
) -> Result<(), Error> {
    let module = &sdk.layout.modules[index];
    let namespace = paths[index].iter().fold(ROOT_NAMESPACE.to_owned(), |outer, name| format!("{outer}.{name}"));
    let children = module.child_names(paths);
    let names = Names::new(module, namespace, &children, renamed);
    let writer = Writer { templates: sdk.templates, rendered: sdk.rendered, module, names: &names };
    if !module.alias_families.is_empty() {
        let file = paths[index].iter().fold("AliasFamilies".to_owned(), |file, service| format!("{file}/{service}"));
        sdk.write(&format!("{file}.cs"), "alias_families.cs", json!({"families": module.named_alias_families()}))?;
    }
    let data = json!({
        "namespace": names.namespace,
        "members": writer.members()?,
        "inputs": writer.inputs()?,
        "outputs": writer.outputs()?,
    });
    let file = if index == 0 { "Provider.cs".into() } else { format!("Services/{}.cs", paths[index].join(".")) };
    sdk.write(&file, "namespace.cs", data)
}

fn write_config(sdk: &Sdk) -> Result<(), Error> {
    let fields = fields_of(&sdk.package.config.variables, &[]);
    let setting = |(field, name): (&Field, String)| {
        let (getter, ty) = match &field.spec.ty {
            TypeSpec::Boolean => ("GetBoolean", "bool?"),
            TypeSpec::Integer => ("GetInt32", "int?"),
            TypeSpec::Number => ("GetDouble", "double?"),
            TypeSpec::Array(items) if **items == TypeSpec::String => {
                ("GetObject<ImmutableArray<string>>", "ImmutableArray<string>")
            }
            TypeSpec::Map(values) if **values == TypeSpec::String => {
                ("GetObject<ImmutableDictionary<string, string>>", "ImmutableDictionary<string, string>?")
            }
            _ => ("Get", "string?"),
        };
        let doc = doc_comment("        ", &field.spec.description);
        json!({"name": name, "key": quoted(field.wire_name), "getter": getter, "type": ty, "doc": doc})
    };
    let settings: Vec<Value> = fields.iter().zip(member_names("Config", &[], &fields)).map(setting).collect();
    sdk.write("Config.cs", "config.cs", json!({"settings": settings}))
}
