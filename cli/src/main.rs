//! The `aznative` command.

mod adopt;
mod audit;
mod compile;
mod drift;
mod generate;
mod input;
mod install;
mod list;
mod lookup;
mod names;
mod plugin;
mod progress;
mod project;
#[cfg(test)]
mod reference;
mod show;
mod table;
mod text;
mod update;
mod upstream;
mod versions;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use aznative_catalog::Catalog;
use aznative_codegen::changes;
use aznative_messages::Refused;
use clap::{CommandFactory, Parser};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  aznative init python
  aznative add app
  aznative sync
  aznative show app.ManagedEnvironment
  aznative versions app.ManagedEnvironment --property workloadProfiles.name
  aznative diff app.ContainerApp 2022-10-01 2023-05-01
  aznative emulator --port 8080

Set AZNATIVE_CATALOG to a folder made by `aznative catalog` to add its versions to the built-in ones.";

/// An independent Pulumi provider for Azure, with every API version
#[derive(Parser)]
#[command(name = "aznative", version, after_help = EXAMPLES)]
enum Command {
    /// Give the Pulumi project here an SDK and a provider of its own, and record them in aznative.toml
    #[command(after_help = "Examples:\n  aznative init python\n  aznative init typescript resources@default app")]
    Init(project::InitArguments),
    /// Add services or API versions to the project
    #[command(after_help = "Example:\n  aznative add network@default app@2024-03-01")]
    Add(generate::SelectionArguments),
    /// Remove services or API versions from the project
    #[command(after_help = "Example:\n  aznative remove network app@2024-03-01")]
    Remove(generate::SelectionArguments),
    /// Move the project to another edition of default versions, and list what that breaks
    #[command(after_help = "Examples:\n  aznative upgrade --dry-run\n  aznative upgrade 2026-08")]
    Upgrade(project::UpgradeArguments),
    /// Make the SDK and the provider under .aznative/ match aznative.toml
    #[command(after_help = "Examples:\n  aznative sync\n  aznative sync --check")]
    Sync(project::SyncArguments),
    /// Put the provider in Pulumi's plugin folder
    #[command(after_help = "Examples:\n  aznative install\n  aznative install --for-sdk 3.28.0")]
    Install(install::Arguments),
    /// Generate an SDK for the services that you use
    #[command(after_help = "Examples:\n  aznative sdk typescript resources@default app --out sdk\n  \
                            aznative sdk go app@default,2024-03-01 --out sdk --go-module example.com/azure")]
    Sdk(generate::SdkArguments),
    /// Find resources and functions
    #[command(
        after_help = "Examples:\n  aznative list app:Managed\n  aznative list Microsoft.Network/virtualNetworks --json"
    )]
    List(list::Arguments),
    /// Show the inputs and outputs of a resource or a function, and an example
    #[command(
        after_help = "Examples:\n  aznative show app.ManagedEnvironment\n  aznative show storage.v20230501.StorageAccount --language go"
    )]
    Show(show::Arguments),
    /// Print a file for `pulumi import --file`, for all that a resource group or another tool's state holds
    #[command(
        after_help = "Examples:\n  aznative adopt /subscriptions/SUBSCRIPTION_ID/resourceGroups/shop > import.json\n  \
                            terraform state pull | aznative adopt --state - > import.json"
    )]
    Adopt(adopt::Arguments),
    /// Show the API versions that a stack uses, and whether its inputs would pass at newer ones
    #[command(
        after_help = "Examples:\n  pulumi stack export | aznative audit\n  aznative audit stack.json --fail-on preview,retired"
    )]
    Audit(audit::Arguments),
    /// Compare exported stacks with Azure, and change nothing. Exits 1 if there is drift, and 2 if it could not look
    #[command(after_help = "Examples:\n  pulumi stack export | aznative drift\n  \
                            aznative drift network.json apps.json --fail-on gone,changed")]
    Drift(drift::Arguments),
    /// Show a resource's API versions, and which have a property
    #[command(after_help = "Example:\n  aznative versions app.ManagedEnvironment --property workloadProfiles.name")]
    Versions(versions::VersionsArguments),
    /// Show what changed between two versions of a resource, breaking changes first
    #[command(after_help = "Example:\n  aznative diff app.ContainerApp 2022-10-01 2023-05-01")]
    Diff(versions::DiffArguments),
    /// Add upstream's newest API versions of some services to this project's own catalog
    #[command(
        after_help = "Examples:\n  aznative update app\n  aznative update app network --from https://git.example.com/specs.git"
    )]
    Update(update::Arguments),
    /// Print a Pulumi package schema
    #[command(after_help = "Example:\n  aznative schema app@default --no-docs > schema.json")]
    Schema(generate::SchemaArguments),
    /// Run a local Azure Resource Manager on loopback, and print its address
    #[command(after_help = "Example:\n  aznative emulator --port 8080 --state .emulator")]
    Emulator(aznative_emulator::Options),
    /// Compile OpenAPI specs into a catalog
    #[command(after_help = "Example:\n  aznative catalog --specs my-specs --out my-catalog")]
    Catalog(compile::Arguments),
    /// Report in Markdown what differs between two catalogs, and fail if that could break a program
    #[command(after_help = "Example:\n  aznative changes crates/data/catalog my-catalog")]
    Changes {
        old: PathBuf,
        new: PathBuf,
        /// Succeed in spite of breaking changes and moved defaults
        #[arg(long)]
        accept_breaking: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(aznative completions bash)")]
    Completions { shell: clap_complete::Shell },
}

fn catalog() -> Result<&'static Catalog> {
    project::catalog_here()
}

fn print_json(value: &impl serde::Serialize, out: &mut impl Write) -> Result<()> {
    serde_json::to_writer(&mut *out, value).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

/// A reader that has had enough, such as `head`, is no failure.
fn unless_pipe_is_closed(error: anyhow::Error) -> Result<()> {
    let is_closed = error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe);
    if is_closed { Ok(()) } else { Err(error) }
}

fn compare_catalogs(old: &Path, new: &Path, accept_breaking: bool, out: &mut impl Write) -> Result<()> {
    let report = changes::compare_catalogs(Catalog::open(old)?, Catalog::open(new)?)?;
    write!(out, "{report}")?;
    if (!report.moved_defaults.is_empty() || !report.breaking.is_empty()) && !accept_breaking {
        bail!(Refused::new(
            "these changes could break a program or move a default",
            "To accept them, add --accept-breaking"
        ));
    }
    Ok(())
}

fn run(command: Command, out: &mut impl Write) -> Result<ExitCode> {
    let outcome = match command {
        Command::Drift(arguments) => return drift::run(catalog()?, &arguments, out),
        Command::Install(arguments) => install::run(&arguments, out),
        Command::List(arguments) => list::run(catalog()?, &arguments, out),
        Command::Show(arguments) => show::run(catalog()?, &arguments, out),
        Command::Adopt(arguments) => adopt::run(catalog()?, &arguments, out),
        Command::Audit(arguments) => audit::run(catalog()?, &arguments, out),
        Command::Versions(arguments) => versions::versions(catalog()?, &arguments, out),
        Command::Diff(arguments) => versions::diff(catalog()?, &arguments, out),
        Command::Schema(arguments) => generate::schema(catalog()?, &arguments, out),
        Command::Catalog(arguments) => compile::run(&arguments),
        Command::Update(arguments) => update::run(&arguments, out),
        Command::Sdk(arguments) => generate::sdk(catalog()?, arguments, out),
        Command::Init(arguments) => project::init(&arguments, out),
        Command::Add(arguments) => project::add(arguments.selection(), out),
        Command::Remove(arguments) => project::remove(arguments.selection(), out),
        Command::Upgrade(arguments) => project::upgrade(&arguments, out),
        Command::Sync(arguments) => project::sync(&arguments, out),
        Command::Emulator(options) => Ok(aznative_emulator::run(catalog()?, options, out)?),
        Command::Changes { old, new, accept_breaking } => compare_catalogs(&old, &new, accept_breaking, out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "aznative", &mut script);
            Ok(out.write_all(&script)?)
        }
    };
    let flushed = out.flush();
    outcome.and(flushed.map_err(Into::into)).or_else(unless_pipe_is_closed).map(|()| ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    if plugin::is_meant() {
        return plugin::run();
    }
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let command = Command::parse();
    let failure = if matches!(command, Command::Drift(_)) { drift::COULD_NOT_LOOK } else { 1 };
    run(command, &mut out).unwrap_or_else(|error| {
        drop(out.flush());
        eprintln!("error: {error:#}");
        ExitCode::from(failure)
    })
}
