//! The edits that lead a project's own files to `.aznative/`. Each leaves the rest of its file as it is.

mod dotnet;
mod go;
mod node;
mod planner;
mod pulumi;
mod pyproject;
mod python;
mod requirements;
mod yaml;

use anyhow::{Context, Result, bail};
use aznative_messages::Refused;

use self::planner::Planner;
pub use self::planner::{Aim, Change, Wiring};
use super::folder::{PROVIDER_FOLDER, Project, SDK_FOLDER};
use super::settings::Settings;
use crate::generate::Language;
use crate::text::TextFile;

/// Writes nothing. It fails for a project that the edits would leave broken.
pub fn plan(project: &Project, settings: &Settings, aim: Aim) -> Result<Wiring> {
    let file = TextFile::read(&project.file)?;
    let program = pulumi::Program::read(&file.text).with_context(|| format!("cannot read {}", file.path.display()))?;
    let mut planner = Planner { project, settings, aim, tool: &program.tool, wiring: Wiring::default() };
    let was = program.provider.as_ref().map(|path| format!(", and no longer from {path}")).unwrap_or_default();
    planner.change(&file, pulumi::wire(&file.text), format!("the provider comes from {PROVIDER_FOLDER}{was}"))?;
    let Some(language) = settings.language.sdk() else { return Ok(planner.wiring) };

    type Wire = fn(&mut Planner, &std::path::Path) -> Result<bool>;
    let (runtimes, expected, wire): (&[&str], _, Wire) = match language {
        Language::TypeScript => (&["nodejs", "bun"], "package.json", node::wire),
        Language::Python => (&["python"], "requirements.txt or pyproject.toml", python::wire),
        Language::Go => (&["go"], "go.mod", go::wire),
        Language::CSharp => (&["dotnet"], ".csproj", dotnet::wire),
    };
    if !runtimes.contains(&program.runtime.as_str()) {
        bail!(Refused::new(
            format!(
                "{} has the runtime {:?}, which does not run {}",
                file.path.display(),
                program.runtime,
                settings.language
            ),
            "Name the program's language"
        ));
    }
    planner.wiring.install = Some("pulumi install");
    // The files that list dependencies are beside the program, or above it.
    let main = project.folder().join(&program.main);
    for folder in main.ancestors().take_while(|folder| folder.starts_with(project.folder())) {
        if folder.is_dir() && wire(&mut planner, &dunce::canonicalize(folder)?)? {
            return Ok(planner.wiring);
        }
    }
    planner.remark(format!(
        "the project lists its dependencies in no {expected}. Point the one that it uses at {SDK_FOLDER} yourself"
    ));
    Ok(planner.wiring)
}
