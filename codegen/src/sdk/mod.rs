//! A Pulumi package schema to SDKs.
//!
//! `layout` sorts the schema into modules. Each language then decides every name and type expression, and its
//! templates only place them. Names follow Pulumi's own generators, so programs written for their SDKs carry over.

mod aliases;
mod csharp;
mod example;
mod folder;
mod go;
mod layout;
mod names;
mod python;
mod rendered;
mod templates;
mod text;
mod typescript;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use aznative_messages::Hint;
use aznative_schema::Package;
use serde_json::{Value, json};

use self::example::{Example, Subject};
use self::folder::Folder;
pub use self::go::PEER_MODULE as GO_MODULE;
use self::layout::Layout;
use self::rendered::Rendered;
use self::templates::Templates;
use self::text::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    TypeScript,
    Python,
    Go,
    CSharp,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The Go SDK's module path. By default it is the one that programs for pulumi-azure-native import.
    pub go_module: Option<String>,
    /// The version that pip, npm and NuGet see. By default it is the plugin's.
    pub package_version: Option<String>,
    /// Only for a project's SDK: files that add to the generated ones or replace them, such as `pyproject.toml`.
    pub project_files: Option<Vec<(String, String)>>,
}

#[derive(Debug)]
pub struct Generated {
    pub files: usize,
    /// The shell line that adds the SDK to the project in the current folder.
    pub install: String,
    /// The namespaces that the folder held and holds no more: `app` for a whole service, else `app/v20240301`.
    pub removed: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{} holds {}, which aznative did not write{}",
        .folder.display(),
        .file.display(),
        Hint("Move that away")
    )]
    ForeignFile { folder: PathBuf, file: PathBuf },
    #[error("{} is no file list that this release can read{}", .0.display(), Hint("Choose an empty folder"))]
    UnreadableManifest(PathBuf),
    #[error("{path:?} is not a Go module path{}", Hint("Give --go-module a path such as example.com/infra/azure"))]
    GoModule { path: String },
    #[error("{0:?} is not a token of the form package:module:Name")]
    MalformedToken(String),
    #[error("{owner} refers to {target}, which its module does not define as that kind of type")]
    DanglingReference { owner: String, target: String },
    #[error(transparent)]
    Catalog(#[from] aznative_schema::Error),
    #[error("azure-rest-specs/csharp.toml is malformed")]
    CSharpNames(#[from] toml::de::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("an SDK template is malformed")]
    Template(#[from] handlebars::TemplateError),
    #[error("an SDK template cannot be rendered")]
    Render(#[from] handlebars::RenderError),
}

/// Writes the SDK of a package in parts into `out`, which must be new, empty, or an earlier result of this function.
pub fn generate(
    package: &Package,
    parts: &mut dyn Iterator<Item = Result<Package, aznative_schema::Error>>,
    language: Language,
    options: &Options,
    out: &Path,
) -> Result<Generated, Error> {
    go::module_path(options)?;
    let writer = language.writer();
    let (templates, folder) = (Templates::load(language)?, Folder::open(out, options.project_files.as_deref())?);
    let layout = Layout::root(package)?;
    let root = Sdk {
        package,
        options,
        layout: &layout,
        templates: &templates,
        rendered: &Rendered::default(),
        folder: &folder,
    };
    for part in parts {
        let part = part?;
        writer.write_modules(&Sdk {
            layout: &Layout::part(package, &part)?,
            rendered: &Rendered::default(),
            ..root
        })?;
        // Freeing a service's schema takes as long as writing several of its modules.
        rayon::spawn(move || drop(part));
    }
    writer.write_modules(&root)?;
    let install = writer.write_package(&root)?;

    let (files, stale) = folder.finish()?;
    let gone: BTreeSet<String> = stale.iter().filter_map(|file| writer.module_in(file)).collect();
    let is_within_another =
        |module: &&String| module.split_once('/').is_some_and(|(service, _)| gone.contains(service));
    Ok(Generated {
        files,
        install,
        removed: gone.iter().filter(|module| !is_within_another(module)).cloned().collect(),
    })
}

/// A program that makes one of a package's resources, or calls a function. Empty if the package lacks it.
pub fn example(package: &Package, token: &str, language: Language) -> Result<String, Error> {
    let layout = Layout::part(package, package)?;
    let find = |(module, found): (usize, &layout::Module)| {
        let resource = found.resources.iter().position(|it| it.token == token).map(Subject::Resource);
        let function = || found.functions.iter().position(|it| it.token == token).map(Subject::Function);
        Some(Example { package, layout: &layout, module, subject: resource.or_else(function)? })
    };
    let Some(example) = layout.modules.iter().enumerate().find_map(find) else { return Ok(String::new()) };
    let mut values = language.writer().example(&example);
    let Subject::Function(at) = example.subject else { return Templates::load(language)?.render("example", values) };
    let has_arguments = example.module().functions[at].takes_arguments();
    (values["hasArguments"], values["hasNoArguments"]) = (has_arguments.into(), (!has_arguments).into());
    Templates::load(language)?.render("example_call", values)
}

impl Language {
    fn writer(self) -> &'static dyn Writer {
        match self {
            Language::TypeScript => &typescript::TypeScript,
            Language::Python => &python::Python,
            Language::Go => &go::Go,
            Language::CSharp => &csharp::CSharp,
        }
    }
}

/// One language.
trait Writer {
    /// What the template `example` takes.
    fn example(&self, example: &Example) -> Value;
    /// Writes the modules that the layout has filled.
    fn write_modules(&self, sdk: &Sdk) -> Result<(), Error>;
    /// Writes the files that belong to no module, and gives the shell line that installs the SDK.
    fn write_package(&self, sdk: &Sdk) -> Result<String, Error>;
    /// The module whose main file this is.
    fn module_in(&self, file: &str) -> Option<String>;
}

/// What every language works with.
#[derive(Clone, Copy)]
struct Sdk<'a> {
    /// Its root only.
    package: &'a Package,
    options: &'a Options,
    layout: &'a Layout<'a>,
    templates: &'a Templates,
    /// Of this part of the package.
    rendered: &'a Rendered,
    folder: &'a Folder,
}

impl Sdk<'_> {
    fn write(&self, path: &str, template: &str, data: Value) -> Result<(), Error> {
        self.folder.write(path, &self.templates.render(template, data)?)
    }

    fn package_version(&self) -> &str {
        self.options.package_version.as_ref().unwrap_or(&self.package.version)
    }

    /// The plugin's name, version and address as literals. The address may be empty.
    fn plugin_literals(&self) -> Value {
        let Package { name, version, download_url, .. } = self.package;
        json!({"name": quoted(name), "version": quoted(version), "url": quoted(download_url.as_deref().unwrap_or_default())})
    }

    /// Tells Pulumi's language hosts which plugin the SDK needs.
    fn plugin(&self) -> Value {
        // `pulumi install` would download it even for a project that has its own.
        let is_to_download = self.options.project_files.is_none();
        let mut plugin =
            json!({"resource": is_to_download, "name": self.package.name, "version": self.package.version});
        if let Some(url) = &self.package.download_url {
            plugin["server"] = url.as_str().into();
        }
        plugin
    }

    fn write_plugin_file(&self, path: &str) -> Result<(), Error> {
        self.folder.write(path, &format!("{:#}\n", self.plugin()))
    }
}
