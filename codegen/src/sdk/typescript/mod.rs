//! The TypeScript SDK, as JavaScript with declarations. A module's JavaScript is a table from which `runtime.js`
//! builds each member on first use.

mod declarations;
mod example;
mod names;
mod sharing;

use std::collections::BTreeMap;

use aznative_messages::Shell;
use aznative_schema::TypeSpec;
use rayon::prelude::*;
use serde_json::{Value, json};

use self::declarations::{Declaration, declare, doc_comment};
use self::names::{Names, binding, enum_members};
use super::example::Example;
use super::folder::Folder;
use super::layout::{Field, Layout, Module, fields, fields_of};
use super::names::Scope;
use super::text::quoted;
use super::{Error, Sdk, Writer};

/// The file of a module's resources and functions. It also exports all of the other.
const INDEX: &str = "index";
/// The file of a module's types, which Pulumi's `types/input`, `types/output` and `types/enums` all lead to.
const DEFINITIONS: &str = "definitions";
const RESERVED_MODULES: &[&str] = &[
    INDEX,
    DEFINITIONS,
    "aliases",
    "config",
    "elsewhere",
    "mistakes",
    "node_modules",
    "own",
    "pulumi",
    "runtime",
    "t",
    "transforms",
    "types",
];

pub struct TypeScript;

fn paths(layout: &Layout) -> Vec<Vec<String>> {
    layout.paths(RESERVED_MODULES, "_", |module| binding(module.name()))
}

impl Writer for TypeScript {
    fn example(&self, example: &Example) -> Value {
        example::example(example)
    }

    fn write_modules(&self, sdk: &Sdk) -> Result<(), Error> {
        let paths = paths(sdk.layout);
        let services = sdk.layout.filled.par_iter().filter(|&&index| sdk.layout.modules[index].service == index);
        services.try_for_each(|&service| write_service(sdk, &paths, service))
    }

    fn write_package(&self, sdk: &Sdk) -> Result<String, Error> {
        write_config(sdk)?;
        let about = json!({
            "plugin": sdk.plugin().to_string(),
            "version": quoted(sdk.package_version()),
            "description": quoted(&sdk.package.description),
            "license": quoted(&sdk.package.license),
        });
        sdk.write("package.json", "package.json", about)?;
        for file in ["mistakes.js", "runtime.js", "transforms.js", "transforms.d.ts"] {
            sdk.write(file, file, Value::Null)?;
        }
        sdk.write("types/index.js", "types.js", Value::Null)?;
        sdk.write("types/index.d.ts", "types.d.ts", Value::Null)?;
        write_forwarder(sdk, "types/input", "../definitions")?;
        write_forwarder(sdk, "types/output", "../definitions")?;
        Ok(install_line(sdk.folder))
    }

    fn module_in(&self, file: &str) -> Option<String> {
        Some(file.strip_suffix("/definitions.js")?.to_owned())
    }
}

/// npm links to a folder, which stays current but finds `@pulumi/pulumi` only from inside the project. From elsewhere
/// it takes a copy, which npm never refreshes while the version is the same.
fn install_line(folder: &Folder) -> String {
    let path = Shell::USUAL.word(&folder.local_path());
    if folder.is_inside_working_directory() {
        format!("npm install {path}")
    } else {
        format!("npm uninstall @pulumi/azure-native && npm install --install-links {path}")
    }
}

struct Part<'a> {
    module: &'a Module<'a>,
    path: &'a [String],
    submodules: Vec<&'a str>,
    names: Names<'a>,
    declarations: Vec<Declaration>,
}

impl Part<'_> {
    /// Empty, or ending in a slash.
    fn folder(&self) -> String {
        self.path.iter().flat_map(|name| [name, "/"]).collect()
    }

    /// The way up to the package's root, ending in a slash.
    fn root(&self) -> String {
        if self.path.is_empty() { "./".into() } else { "../".repeat(self.path.len()) }
    }

    fn is_root(&self) -> bool {
        self.path.is_empty()
    }
}

fn write_service(sdk: &Sdk, paths: &[Vec<String>], service: usize) -> Result<(), Error> {
    let modules = &sdk.layout.modules;
    // The default namespace comes last, so that importing one version never leads to it and on to all the others.
    let versions = modules[service].children.iter().copied().filter(|_| service != 0);
    let part = |index: usize| {
        let module = &modules[index];
        let submodules = module.child_names(paths);
        let names = Names::new(module, &submodules);
        Part { module, path: &paths[index], submodules, declarations: declare(module, &names), names }
    };
    let parts: Vec<Part> = versions.chain([service]).collect::<Vec<_>>().into_par_iter().map(part).collect();
    let owners =
        sharing::owners(&parts.par_iter().map(|part| sharing::fingerprints(&part.declarations)).collect::<Vec<_>>());
    parts.par_iter().enumerate().try_for_each(|(index, part)| {
        write_declarations(sdk, &parts, index, &owners[index])?;
        write_code(sdk, part)?;
        let definitions = format!("{}{}{DEFINITIONS}", "../".repeat(part.path.len() + 2), part.folder());
        write_forwarder(sdk, &format!("types/enums/{}index", part.folder()), &definitions)
    })?;

    let folder: String = paths[service].iter().flat_map(|name| [name, "/"]).collect();
    let families: Vec<String> = modules[service].alias_families.iter().map(|family| quoted(family)).collect();
    sdk.folder.write(&format!("{folder}elsewhere.json"), &modules[service].elsewhere_json())?;
    sdk.write(&format!("{folder}aliases.js"), "aliases.js", json!({"families": families}))
}

fn write_declarations(sdk: &Sdk, parts: &[Part], index: usize, owners: &[usize]) -> Result<(), Error> {
    let part = &parts[index];
    for file in [INDEX, DEFINITIONS] {
        let (mut own, mut borrowed) = (Vec::new(), BTreeMap::<usize, Vec<&str>>::new());
        for (declaration, &owner) in part.declarations.iter().zip(owners).filter(|(d, _)| d.file == file) {
            if owner == index {
                own.push(sdk.templates.render(declaration.data.template(), json!(declaration.data))?);
            } else {
                borrowed.entry(owner).or_default().push(&declaration.name);
            }
        }
        let export = |(owner, names): (usize, Vec<&str>)| json!({"names": names.join(", "), "from": format!("{}{}{file}", part.root(), parts[owner].folder())});
        let mut exports: Vec<Value> = borrowed.into_iter().map(export).collect();
        let mut namespaces: Vec<Value> =
            part.submodules.iter().map(|name| json!({"name": name, "from": format!("./{name}/{file}")})).collect();
        if file == INDEX {
            let renamed = part.names.renamed.iter();
            exports.extend(
                renamed.map(|(name, new)| json!({"names": format!("{name} as {new}"), "from": "./definitions"})),
            );
            if part.is_root() {
                exports.push(json!({"names": HELPERS.join(", "), "from": "./transforms"}));
                namespaces.extend(ROOT_MODULES.map(|name| json!({"name": name, "from": format!("./{name}")})));
            }
        }
        let data = json!({"namespaces": namespaces, "exports": exports, "declarations": own});
        sdk.write(&format!("{}{file}.d.ts", part.folder()), &format!("{file}.d.ts"), data)?;
    }
    Ok(())
}

const HELPERS: [&str; 3] = ["NULL", "invokeWithApiVersion", "withApiVersion"];
const ROOT_MODULES: [&str; 2] = ["config", "types"];

fn write_code(sdk: &Sdk, part: &Part) -> Result<(), Error> {
    let Part { module, names, .. } = part;
    let mut members = Vec::new();
    let mut member =
        |name: &str, definition: Value| members.push(json!({"name": name, "definition": definition.to_string()}));
    for name in part.submodules.iter().chain(ROOT_MODULES.iter().filter(|_| part.is_root())) {
        member(name, json!(["module", format!("./{name}")]));
    }
    for name in HELPERS.iter().filter(|_| part.is_root()) {
        member(name, json!(["export", "./transforms", name]));
    }
    for (resource, name) in module.resources.iter().zip(&names.resources) {
        let input = |field: &Field| input_definition(field, resource.sends_as_json(field));
        let inputs: Vec<Value> = resource.inputs().iter().map(input).collect();
        let outputs: Vec<&str> = resource.outputs().iter().map(|field| field.wire_name).collect();
        let kind = if resource.is_provider { "provider" } else { "resource" };
        let aliases = json!([if part.path.len() > 1 { "../aliases" } else { "./aliases" }, resource.alias_family]);
        member(name, json!([kind, resource.token, inputs, outputs, resource.secret_outputs(), aliases]));
    }
    for (function, own) in module.functions.iter().zip(&names.functions) {
        let inputs: Vec<Value> =
            fields(&function.spec.inputs).iter().map(|field| input_definition(field, false)).collect();
        member(&own.function, json!(["invoke", function.token, inputs, function.takes_arguments()]));
        member(&format!("{}Output", own.function), json!(["invokeOutput", function.token, inputs, !inputs.is_empty()]));
    }
    for name in names.enums.values() {
        member(names.renamed.get(name).unwrap_or(name), json!(["export", "./definitions", name]));
    }
    let data = json!({"root": part.root(), "key": quoted(module.key), "members": members});
    sdk.write(&format!("{}{INDEX}.js", part.folder()), "module.js", data)?;

    let submodule =
        |name| json!({"name": name, "definition": json!(["module", format!("./{name}/definitions")]).to_string()});
    let enumeration = |(token, name): (&&str, &String)| {
        let spec = module.enums[token];
        let values: Vec<_> = enum_members(name, spec).into_iter().zip(spec.values.iter().map(|v| &v.value)).collect();
        json!({"name": name, "definition": json!(["enum", values]).to_string()})
    };
    let members: Vec<Value> =
        part.submodules.iter().map(submodule).chain(names.enums.iter().map(enumeration)).collect();
    let data = json!({"root": part.root(), "key": "null", "members": members});
    sdk.write(&format!("{}{DEFINITIONS}.js", part.folder()), "module.js", data)
}

/// A wire name, alone or with what the runtime must do about it.
fn input_definition(field: &Field, is_json: bool) -> Value {
    let flags = [("required", field.is_demanded()), ("secret", field.spec.secret), ("json", is_json)];
    let mut traits: serde_json::Map<_, _> =
        flags.into_iter().filter(|flag| flag.1).map(|(k, v)| (k.into(), v.into())).collect();
    traits.extend(field.spec.constant.as_deref().map(|constant| ("constant".into(), constant.into())));
    if traits.is_empty() { json!(field.wire_name) } else { json!([field.wire_name, traits]) }
}

fn write_forwarder(sdk: &Sdk, file: &str, target: &str) -> Result<(), Error> {
    sdk.write(&format!("{file}.js"), "forward.js", json!({"target": target}))?;
    sdk.write(&format!("{file}.d.ts"), "forward.d.ts", json!({"target": target}))
}

fn write_config(sdk: &Sdk) -> Result<(), Error> {
    let mut scope = Scope::reserving(&[]);
    let setting = |field: &Field| {
        let (getter, ty) = match &field.spec.ty {
            TypeSpec::String | TypeSpec::Enum(_) | TypeSpec::OpenEnum(_) => ("get", "string"),
            TypeSpec::Boolean => ("getBoolean", "boolean"),
            TypeSpec::Integer | TypeSpec::Number => ("getNumber", "number"),
            TypeSpec::Array(items) if **items == TypeSpec::String => ("getObject", "string[]"),
            TypeSpec::Map(values) if **values == TypeSpec::String => ("getObject", "{ [key: string]: string }"),
            _ => ("getObject", "any"),
        };
        let name = scope.claim(&binding(field.wire_name), "_");
        let definition = json!(["setting", getter, field.wire_name]).to_string();
        json!({"name": name, "definition": definition, "type": ty, "doc": doc_comment("", &field.spec.description)})
    };
    let members: Vec<Value> = fields_of(&sdk.package.config.variables, &[]).iter().map(setting).collect();
    let data = json!({"root": "../", "key": "null", "members": members});
    sdk.write("config/index.js", "module.js", data.clone())?;
    sdk.write("config/index.d.ts", "config.d.ts", data)
}
