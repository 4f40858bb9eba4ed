//! `aznative list`

use std::io::Write;

use anyhow::Result;
use aznative_catalog::naming::Token;
use aznative_catalog::{Catalog, Error};
use serde::Serialize;

#[derive(clap::Args)]
pub struct Arguments {
    /// Part of a token or an ARM type, in any case. `*` stands for any text, and `.` also for the `:` of a token
    pattern: Option<String>,
    /// An array of {token, armType, apiVersion, path}, one for every token
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    token: String,
    arm_type: &'static str,
    api_version: &'static str,
    path: &'static str,
}

fn fits(pattern: &str, text: &str) -> bool {
    let fold = |text: &str| text.to_lowercase().replace([':', '/'], ".");
    let text = fold(text);
    fold(pattern)
        .split('*')
        .try_fold(text.as_str(), |rest, part| Some(&rest[rest.find(part)? + part.len()..]))
        .is_some()
}

pub fn run(catalog: &'static Catalog, arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let pattern = arguments.pattern.as_deref().unwrap_or_default();
    let mut rows = Vec::new();
    for service in catalog.services()? {
        let defaults = service.default_resources().map(|resource| (resource, None));
        for (resource, namespace) in defaults.chain(service.resources().map(|r| (r, r.token().namespace))) {
            let token = Token { namespace, ..resource.token() }.to_string();
            let unversioned = Token { namespace: None, ..resource.token() }.to_string();
            if [&token, &unversioned, resource.def.arm_type.as_str()].iter().any(|text| fits(pattern, text)) {
                let (arm_type, path) = (&resource.def.arm_type, &resource.def.path);
                rows.push(Row { token, arm_type, api_version: resource.api_version(), path });
            }
        }
    }
    if arguments.json {
        return crate::print_json(&rows, out);
    }
    if rows.is_empty() {
        let names = catalog.services()?.into_iter().flat_map(|service| service.defaults().resources.keys());
        return Err(Error::unknown("resource that matches", pattern, names.map(|name| name.as_str())).into());
    }
    let width = rows.iter().map(|row| row.token.len()).max().unwrap_or_default().min(80);
    for row in rows {
        writeln!(out, "{:width$}  {:18}  {}", row.token, row.api_version, row.arm_type)?;
    }
    Ok(())
}
