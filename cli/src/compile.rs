//! `aznative catalog`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use aznative_catalog::{Catalog, Name, editions};
use aznative_codegen::compile::{self, Compiled, Layer, Lock, Options, Overrides, Peer};
use aznative_messages::Refused;
use fs_err as fs;
use indicatif::{ProgressBar, ProgressStyle};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder that holds `specification/`
    #[arg(long, value_name = "DIR")]
    specs: PathBuf,
    /// Where the catalog goes: a new folder, or one that this command wrote before
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The folder that holds Bicep's `generated/`, to derive the versions that the specs lack
    #[arg(long, value_name = "DIR")]
    bicep: Option<PathBuf>,
    /// The default versions and names of pulumi-azure-native
    #[arg(long = "azure-native-names", value_name = "FILE")]
    peer: Option<PathBuf>,
    /// The released versions that the sources no longer give
    #[arg(long, value_name = "DIR")]
    kept: Option<PathBuf>,
    /// A released catalog, of which nothing may be lost. What that takes is written to --kept
    #[arg(long, value_name = "DIR", conflicts_with = "check")]
    grow_from: Option<PathBuf>,
    /// Overrides in place of the built-in ones. Each must match something
    #[arg(long, value_name = "DIR")]
    overrides: Option<PathBuf>,
    /// A default-version lock in place of the built-in one
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    /// Add new names to the lock files
    #[arg(long, requires = "lock")]
    write_lock: bool,
    /// The locks of further editions, each named EDITION.lock. An empty one cuts that edition
    #[arg(long, value_name = "DIR", requires = "lock")]
    editions: Option<PathBuf>,
    /// Leave out the layer of descriptions
    #[arg(long)]
    no_descriptions: bool,
    /// Write nothing, and fail if the catalog or the lock is not what the specs give
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let released = arguments.grow_from.as_ref().or(arguments.kept.as_ref().filter(|folder| folder.exists()));
    let beneath = Catalog::embedded(aznative_data::CATALOG)?;
    let options = Options {
        overrides: arguments
            .overrides
            .as_deref()
            .map_or_else(|| Overrides::embedded(aznative_data::OVERRIDES), Overrides::read)?,
        lock: read_lock(arguments)?,
        descriptions: !arguments.no_descriptions && !arguments.check,
        bicep: arguments.bicep.clone(),
        peer: arguments.peer.as_deref().map(Peer::read).transpose()?.unwrap_or_default(),
        released: released.map(|folder| Catalog::open(folder)).transpose()?,
        editions: read_editions(arguments)?,
        only: None,
        layer: arguments.lock.is_none().then_some(Layer::Private { beneath }),
    };
    let compiled = with_progress(&arguments.specs, &options)?;
    if arguments.check {
        return check(arguments, &compiled, &options);
    }

    let locks = locks(arguments, &options, &compiled);
    let overruled = locks.iter().flat_map(|(_, given, result)| given.overruled_by(result));
    compiled.diagnostics.iter().for_each(|fault| eprintln!("warning: {fault}"));
    overruled.for_each(|message| eprintln!("warning: {message}"));
    if compiled.catalog.services() == 0 {
        bail!(Refused::new(
            format!("{} holds no usable spec", arguments.specs.display()),
            "Specs stand in specification/<service>/resource-manager/<Namespace>/stable/<version>/"
        ));
    }
    compiled.write(&arguments.out)?;
    if let Some(folder) = arguments.kept.as_ref().filter(|_| arguments.grow_from.is_some()) {
        compiled.kept.write(folder)?;
    }
    for (file, given, result) in locks {
        if arguments.write_lock && result.differences(given).next().is_some() {
            fs::write(&file, result.to_text())?;
        }
    }
    eprintln!(
        "{} services, {} resource versions and {} function versions. {} PUT paths were left out; see {}",
        compiled.catalog.services(),
        compiled.resources,
        compiled.functions,
        compiled.skipped.len() + compiled.underived.len(),
        arguments.out.join("report.txt").display(),
    );
    Ok(())
}

fn read_lock(arguments: &Arguments) -> Result<Lock> {
    let Some(file) = &arguments.lock else { return Ok(Lock::parse("the built-in lock", aznative_data::LOCK)?) };
    if arguments.write_lock && !file.exists() {
        return Ok(Lock::default());
    }
    let text = fs::read_to_string(file)?;
    let lock = Lock::parse(&file.to_string_lossy(), &text)?;
    if lock.is_empty() {
        eprintln!(
            "warning: the lock {} is empty, so every default is chosen anew, which may break programs. \
             If it has lost its content, restore it.",
            file.display()
        );
    }
    Ok(lock)
}

fn read_editions(arguments: &Arguments) -> Result<BTreeMap<Name, Lock>> {
    let Some(folder) = &arguments.editions else { return Ok(BTreeMap::new()) };
    let mut locks = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let file = entry?.path();
        let name = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".lock"));
        let Some(name) = name.filter(|name| *name != editions::BASE) else { continue };
        if !editions::is_dated(name) && !editions::is_peers(name) {
            bail!(Refused::new(
                format!("{name:?} is no name for an edition"),
                "Give a year and a month, as in 2026-08"
            ));
        }
        let text = fs::read_to_string(&file)?;
        locks.insert(name.into(), Lock::parse(&file.to_string_lossy(), &text)?);
    }
    Ok(locks)
}

/// Each lock's file, with what it held and what it should hold.
fn locks<'a>(
    arguments: &Arguments,
    options: &'a Options,
    compiled: &'a Compiled,
) -> Vec<(PathBuf, &'a Lock, &'a Lock)> {
    let others = options.editions.iter().filter_map(|(name, given)| {
        Some((arguments.editions.as_ref()?.join(format!("{name}.lock")), given, compiled.editions.get(name)?))
    });
    arguments.lock.iter().map(|file| (file.clone(), &options.lock, &compiled.lock)).chain(others).collect()
}

pub fn with_progress(specs: &Path, options: &Options) -> Result<Compiled> {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} API versions")?);
    let compiled = compile::compile(specs, options, &|_, total| {
        bar.set_length(total as u64);
        bar.inc(1);
    });
    bar.finish_and_clear();
    Ok(compiled?)
}

fn check(arguments: &Arguments, compiled: &Compiled, options: &Options) -> Result<()> {
    let mut stale = compiled.catalog.differences(&arguments.out);
    for (_, given, result) in locks(arguments, options, compiled) {
        stale.extend(result.differences(given).map(ToString::to_string));
    }
    if !stale.is_empty() {
        let names: Vec<String> = stale.into_iter().collect();
        bail!(Refused::new(
            format!("the catalog or the lock is not what the sources and overrides give, for: {}", names.join(", ")),
            "Run `make generate`"
        ));
    }
    eprintln!("The catalog and the lock are up to date.");
    Ok(())
}
