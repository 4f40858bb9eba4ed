//! A Pulumi package schema to SDKs.
//!
//! `layout` sorts the schema into modules. Each language then decides every name and type expression, and its
//! templates only place them. Names follow Pulumi's own generators, so programs written for their SDKs carry over.

mod aliases;
mod csharp;
mod folder;
mod go;
mod layout;
mod names;
mod python;
mod templates;
mod text;
mod typescript;

use std::io;
use std::path::{Path, PathBuf};

use aznative_schema::Package;

use self::folder::Folder;
use self::layout::Layout;
use self::templates::Templates;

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
}

#[derive(Debug)]
pub struct Generated {
    pub files: usize,
    /// The shell line that adds the SDK to the project in the current folder.
    pub install: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} holds {}, which aznative did not write; move that away, or choose an empty folder", .folder.display(), .file.display())]
    ForeignFile { folder: PathBuf, file: PathBuf },
    #[error("{} is not a file list that this version of aznative can read; choose an empty folder", .0.display())]
    UnreadableManifest(PathBuf),
    #[error("{0:?} is not a Go module path; pass --go-module a path such as example.com/infra/azure")]
    GoModule(String),
    #[error("{0:?} is not a token of the form package:module:Name")]
    MalformedToken(String),
    #[error("{owner} refers to {target}, which its module does not define as that kind of type")]
    DanglingReference { owner: String, target: String },
    #[error("cannot access {}", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("an SDK template is malformed")]
    Template(#[from] handlebars::TemplateError),
    #[error("an SDK template cannot be rendered")]
    Render(#[from] handlebars::RenderError),
}

/// Writes the SDK into `out`, which must be new, empty, or an earlier result of this function.
pub fn generate(package: &Package, language: Language, options: &Options, out: &Path) -> Result<Generated, Error> {
    let go_module = go::module_path(options)?;
    let layout = Layout::new(package)?;
    let templates = Templates::load(language)?;
    let folder = Folder::open(out)?;
    let sdk = Sdk { package, layout: &layout, templates: &templates, folder: &folder };
    let install = match language {
        Language::TypeScript => typescript::write(&sdk)?,
        Language::Python => python::write(&sdk)?,
        Language::Go => go::write(&sdk, go_module)?,
        Language::CSharp => csharp::write(&sdk)?,
    };
    Ok(Generated { files: folder.finish()?, install })
}

/// What every language works with.
struct Sdk<'a> {
    package: &'a Package,
    layout: &'a Layout<'a>,
    templates: &'a Templates,
    folder: &'a Folder,
}

impl Sdk<'_> {
    fn write(&self, path: &str, template: &str, data: serde_json::Value) -> Result<(), Error> {
        self.folder.write(path, &self.templates.render(template, data)?)
    }

    /// Tells Pulumi's language hosts which plugin the SDK needs.
    fn write_plugin_file(&self, path: &str) -> Result<(), Error> {
        let plugin = serde_json::json!({"resource": true, "name": self.package.name, "version": self.package.version});
        self.folder.write(path, &format!("{plugin:#}\n"))
    }
}
