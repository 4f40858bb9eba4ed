//! The Go SDK: one module, with a package for each service and version. Methods are single calls into the package
//! `internal`, which keeps them quick to compile.

mod declarations;
mod example;
mod names;
mod shapes;

use aznative_messages::Shell;
use aznative_schema::TypeSpec;
use rayon::prelude::*;
use serde_json::{Value, json};

use self::declarations::{Declarations, declare};
use super::example::Example;
use super::layout::{Field, Layout, fields_of};
use super::names::{Scope, identifier, pascal_case};
use super::text::{line_comment, quoted};
use super::{Error, Options, Sdk, Writer};

/// Programs for pulumi-azure-native import `<this>/<service>/v3`.
pub const PEER_MODULE: &str = "github.com/pulumi/pulumi-azure-native-sdk";
const PEER_MAJOR: &str = "v3";
const PEER_ROOT_PACKAGE: &str = "pulumiazurenativesdk";
const ROOT_PACKAGE: &str = "azurenative";

/// Keywords, and the folders that the SDK or the go command gives a meaning.
const RESERVED_PACKAGES: &[&str] = &[
    "break",
    "case",
    "chan",
    "config",
    "const",
    "continue",
    "default",
    "defer",
    "else",
    "fallthrough",
    "for",
    "func",
    "go",
    "goto",
    "if",
    "import",
    "init",
    "interface",
    "internal",
    "main",
    "map",
    "package",
    "range",
    "return",
    "select",
    "struct",
    "switch",
    "testdata",
    "type",
    "var",
    "vendor",
    PEER_MAJOR,
];

pub fn module_path(options: &Options) -> Result<&str, Error> {
    let path = options.go_module.as_deref().unwrap_or(PEER_MODULE);
    let is_element = |element: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._~".contains(c);
        !element.is_empty()
            && !element.starts_with(['.', '-'])
            && !element.ends_with('.')
            && element.chars().all(is_allowed)
    };
    if path.split('/').all(is_element) { Ok(path) } else { Err(Error::GoModule { path: path.into() }) }
}

pub struct Go;

fn paths(layout: &Layout) -> Vec<Vec<String>> {
    layout.paths(RESERVED_PACKAGES, "_", |module| identifier(module.name()).to_lowercase())
}

impl Writer for Go {
    fn example(&self, example: &Example) -> Value {
        example::example(example)
    }

    fn write_modules(&self, sdk: &Sdk) -> Result<(), Error> {
        let module_path = module_path(sdk.options)?;
        let paths = paths(sdk.layout);
        sdk.layout.filled.par_iter().try_for_each(|&index| write_module(sdk, module_path, index, &paths[index]))
    }

    fn write_package(&self, sdk: &Sdk) -> Result<String, Error> {
        let module_path = module_path(sdk.options)?;
        write_config(sdk, module_path)?;
        sdk.write("internal/plugin.go", "plugin.go", sdk.plugin_literals())?;
        for file in ["constants.go", "outputs.go", "requests.go"] {
            sdk.write(&format!("internal/{file}"), &format!("internal_{file}"), Value::Null)?;
        }
        sdk.write("transforms.go", "transforms.go", json!({"module": module_path}))?;
        sdk.write("go.mod", "go.mod", json!({"module": module_path}))?;
        sdk.write_plugin_file("pulumi-plugin.json")?;

        // A path that ends in a major version can be required at that version only.
        let major = module_path.rsplit_once("/v").and_then(|(_, digits)| digits.parse::<u32>().ok()).unwrap_or(0);
        let replacement = Shell::USUAL.word(&format!("-replace={module_path}={}", sdk.folder.local_path()));
        Ok(format!("go mod edit -require={module_path}@v{major}.0.0 {replacement} && go mod tidy"))
    }

    fn module_in(&self, file: &str) -> Option<String> {
        file.strip_suffix("/sdk.go")
            .filter(|folder| !folder.split('/').any(|step| step == PEER_MAJOR))
            .map(str::to_owned)
    }
}

fn write_module(sdk: &Sdk, module_path: &str, index: usize, path: &[String]) -> Result<(), Error> {
    let module = &sdk.layout.modules[index];
    let mut declarations = declare(sdk.templates, module)?;
    let folder: String = path.iter().flat_map(|name| [name, "/"]).collect();
    let package = path.first().map_or(ROOT_PACKAGE, String::as_str);
    let data = json!({
        "package": package,
        "module": module_path,
        "key": quoted(module.key),
        "outputs": declarations.outputs,
        "resources": declarations.resources,
        "code": std::mem::take(&mut declarations.code),
    });
    sdk.write(&format!("{folder}sdk.go"), "package.go", data)?;
    if !module.alias_families.is_empty() {
        // The go command reads a file name's ending, such as `_test`, as a build constraint.
        let file = format!("internal/{}-aliases.go", package.trim_start_matches('_'));
        sdk.write(&file, "aliases.go", json!({"families": module.named_alias_families()}))?;
    }

    if path.is_empty() {
        declarations.functions.extend(["Null", "WithAPIVersion", "InvokeWithAPIVersion"].map(String::from));
        write_forwarder(sdk, module_path, "", PEER_MAJOR, PEER_ROOT_PACKAGE, &declarations)?;
    } else if path.len() == 1 && !declarations.types.is_empty() {
        write_forwarder(
            sdk,
            module_path,
            &format!("/{package}"),
            &format!("{package}/{PEER_MAJOR}"),
            package,
            &declarations,
        )?;
    }
    Ok(())
}

/// Under pulumi-azure-native's module path, offers a package again where pulumi-azure-native's programs import it.
fn write_forwarder(
    sdk: &Sdk,
    module_path: &str,
    source: &str,
    folder: &str,
    package: &str,
    exports: &Declarations,
) -> Result<(), Error> {
    if module_path != PEER_MODULE {
        return Ok(());
    }
    let data = json!({
        "package": package,
        "source": format!("{module_path}{source}"),
        "types": exports.types.iter().chain(&exports.outputs).collect::<Vec<_>>(),
        "constants": exports.constants,
        "functions": exports.functions,
    });
    sdk.write(&format!("{folder}/sdk.go"), "forwarder.go", data)
}

fn write_config(sdk: &Sdk, module_path: &str) -> Result<(), Error> {
    let mut scope = Scope::reserving(&[]);
    let mut exports = Declarations::default();
    let setting = |field: &Field| {
        let (getter, ty) = match field.spec.ty {
            TypeSpec::Boolean => ("GetBool", "bool"),
            TypeSpec::Integer => ("GetInt", "int"),
            TypeSpec::Number => ("GetFloat64", "float64"),
            _ => ("Get", "string"),
        };
        let name = scope.claim(&format!("Get{}", pascal_case(field.wire_name)), "_");
        exports.functions.push(name.clone());
        let key = quoted(&format!("{}:{}", sdk.package.name, field.wire_name));
        json!({"name": name, "key": key, "getter": getter, "type": ty, "doc": line_comment("//", &field.spec.description)})
    };
    let settings: Vec<Value> = fields_of(&sdk.package.config.variables, &[]).iter().map(setting).collect();
    if settings.is_empty() {
        return Ok(());
    }
    sdk.write("config/config.go", "config.go", json!({"settings": settings}))?;
    write_forwarder(sdk, module_path, "/config", &format!("{PEER_MAJOR}/config"), "config", &exports)
}
