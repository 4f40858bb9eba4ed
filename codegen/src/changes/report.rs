//! The report on a move of the pinned specs.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use aznative_catalog::{Catalog, Error, Service};
use aznative_schema::{Docs, Selection};

use super::compare::{Difference, compare_functions, compare_resources};

#[derive(Default)]
pub struct Report {
    pub breaking: Vec<String>,
    pub moved_defaults: Vec<String>,
    pub additions: Vec<String>,
}

pub fn compare_catalogs(old: &'static Catalog, new: &'static Catalog) -> Result<Report, Error> {
    let mut report = Report::default();
    let names =
        |catalog: &'static Catalog| catalog.summaries().map(|summary| summary.name.as_str()).collect::<BTreeSet<_>>();
    let (before, after) = (names(old), names(new));
    report.breaking.extend(before.difference(&after).map(|name| format!("`{name}`: service removed")));
    report.additions.extend(after.difference(&before).map(|name| format!("`{name}`: service added")));
    for name in before.intersection(&after) {
        let (old_service, new_service) = (old.service(name)?, new.service(name)?);
        report.versions(old_service, new_service);
        report.defaults(old_service, new_service);
        report.type_names(old, new, name)?;
    }
    Ok(report)
}

impl Report {
    /// Whether a program could break, or a resource be written at another version.
    pub fn needs_consent(&self) -> bool {
        !self.breaking.is_empty() || !self.moved_defaults.is_empty()
    }

    fn differences(&mut self, owner: &str, differences: Option<Vec<Difference>>) {
        let Some(differences) = differences else { return self.breaking.push(format!("`{owner}`: removed")) };
        for difference in differences {
            let list = if difference.breaking { &mut self.breaking } else { &mut self.additions };
            list.push(format!("`{owner}` `{}`: {}", difference.path, difference.detail));
        }
    }

    fn versions(&mut self, old: &'static Service, new: &'static Service) {
        let service = &new.summary.name;
        for version in old.versions().iter().filter(|version| new.version(&version.api_version).is_none()) {
            self.breaking.push(format!("`{service}`: version {} removed", version.api_version));
        }
        for after in new.versions() {
            let Some(before) = old.version(&after.api_version) else {
                self.additions.push(format!(
                    "`{service}`: version {} added, with {} resources",
                    after.api_version,
                    after.resources().count()
                ));
                continue;
            };
            let label = |name: &str| format!("{service}/{}:{name}", after.namespace);
            for was in before.resources() {
                self.differences(
                    &label(&was.def.name),
                    after.resource(&was.def.name).map(|is| compare_resources(was, is)),
                );
            }
            for was in before.functions() {
                let is = after.function(&was.def.name);
                // A getter changes with its resource.
                if was.def.getter_of.is_none() || is.is_none() {
                    self.differences(&label(&was.def.name), is.map(|is| compare_functions(was, is)));
                }
            }
            let resources =
                after.resources().map(|found| &found.def.name).filter(|name| before.resource(name).is_none());
            let functions =
                after.functions().map(|found| &found.def.name).filter(|name| before.function(name).is_none());
            self.additions.extend(resources.chain(functions).map(|name| format!("`{}`: added", label(name))));
        }
    }

    fn defaults(&mut self, old: &'static Service, new: &'static Service) {
        let (before, after, service) = (old.defaults(), new.defaults(), &new.summary.name);
        for (before, after) in [(&before.resources, &after.resources), (&before.functions, &after.functions)] {
            for (name, was) in before {
                match after.get(name) {
                    Some(is) if is != was => self.moved_defaults.push(format!("`{service}:{name}`: {was} to {is}")),
                    Some(_) => {}
                    None => self.breaking.push(format!("`{service}:{name}`: removed")),
                }
            }
        }
        let added = after.resources.iter().filter(|(name, _)| !before.resources.contains_key(*name));
        self.additions
            .extend(added.map(|(name, version)| format!("`{service}:{name}`: new resource, at {version} by default")));
    }

    /// Programs name types too.
    fn type_names(&mut self, old: &'static Catalog, new: &'static Catalog, service: &str) -> Result<(), Error> {
        let schema = |catalog| aznative_schema::package(catalog, &Selection::parse(&[service]), Docs::Without);
        let (before, after) = (schema(old)?, schema(new)?);
        let module_remains =
            |token: &str| token.split(':').nth(1).is_some_and(|module| after.modules.contains_key(module));
        let gone = before.types.keys().filter(|token| !after.types.contains_key(*token) && module_remains(token));
        self.breaking
            .extend(gone.map(|token| format!("`{}`: type removed", token.trim_start_matches("azure-native:"))));
        Ok(())
    }
}

/// Markdown.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sections = [
            ("Breaking changes", &self.breaking),
            ("Moved defaults", &self.moved_defaults),
            ("Additions", &self.additions),
        ];
        f.write_str("# Changes to the catalog\n")?;
        if sections.iter().all(|(_, lines)| lines.is_empty()) {
            return f.write_str("\nNone.\n");
        }
        for (title, lines) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(f, "\n## {title} ({})", lines.len())?;
            f.write_char('\n')?;
            lines.iter().try_for_each(|line| writeln!(f, "- {line}"))?;
        }
        Ok(())
    }
}
