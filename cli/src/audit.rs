//! `aznative audit`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use aznative_catalog::Catalog;
use aznative_messages::Refused;
use aznative_provider::{Export, Usage};

use crate::{input, table};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Preview,
    Retired,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// What `pulumi stack export` printed. By default, standard input
    file: Option<PathBuf>,
    /// An array of {type, armType, apiVersion, preview, retired, inCatalog, newestStable, resources}
    #[arg(long)]
    json: bool,
    /// Fail if the stack uses such a version. A preview passes if its type has no newer stable version
    #[arg(long, value_delimiter = ',', value_name = "KINDS")]
    fail_on: Vec<Kind>,
}

pub fn run(catalog: &'static Catalog, arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let export = input::read(arguments.file.as_deref(), "pulumi stack export | aznative audit", Export::parse)?;
    let usages = aznative_provider::audit(catalog, &export)?;
    if arguments.json {
        crate::print_json(&usages, out)?;
    } else {
        print(&usages, out)?;
    }
    let is_refused = |usage: &&Usage| {
        arguments
            .fail_on
            .iter()
            .any(|kind| if *kind == Kind::Preview { usage.is_needless_preview() } else { usage.retired })
    };
    let refused: Vec<String> =
        usages.iter().filter(is_refused).map(|it| format!("{} at {}", it.token, it.api_version)).collect();
    if !refused.is_empty() {
        bail!(Refused::new(
            format!("--fail-on refuses {}", refused.join(", ")),
            "`aznative versions RESOURCE` shows the versions to move to"
        ));
    }
    Ok(())
}

fn print(usages: &[Usage], out: &mut impl Write) -> Result<()> {
    if usages.is_empty() {
        return Ok(writeln!(out, "The stack has no resource of azure-native.")?);
    }
    let heading = ["Type", "Count", "Version", "Status", "Newest stable", "Inputs there"].map(str::to_owned);
    table::write(&[heading].into_iter().chain(usages.iter().map(row)).collect::<Vec<_>>(), out)?;
    let mut gap = "\n";
    for usage in usages {
        for resource in usage.resources.iter().filter(|resource| resource.passes == Some(false)) {
            let (newest, inputs) = (usage.newest_stable.unwrap_or_default(), resource.failing_inputs.join(", "));
            writeln!(out, "{gap}{} would fail at {newest} on: {inputs}", resource.name)?;
            gap = "";
        }
    }
    Ok(())
}

fn row(usage: &Usage) -> [String; 6] {
    let marks = [(usage.preview, "preview"), (usage.retired, "retired"), (!usage.in_catalog, "not in the catalog")];
    let marks: Vec<&str> = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
    let status = match marks[..] {
        [] if usage.is_behind() => "stable".to_owned(),
        [] => "newest".to_owned(),
        _ => marks.join(", "),
    };
    let count = |passes| usage.resources.iter().filter(|resource| resource.passes == Some(passes)).count();
    let inputs = match (count(true), count(false)) {
        (0, 0) => "not checked".to_owned(),
        (_, 0) => "pass".to_owned(),
        (_, failing) => format!("{failing} would fail"),
    };
    let name = usage.token.split_once(':').unwrap_or_default().1;
    let name = if usage.is_generic { format!("{name} ({})", usage.arm_type) } else { name.to_owned() };
    let newest = usage.newest_stable.unwrap_or("none").to_owned();
    [name, usage.resources.len().to_string(), usage.api_version.clone(), status, newest, inputs]
}
