//! A compiled catalog on disk.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use super::{Compiled, Error};

const REPORT_FILE: &str = "report.txt";

impl Compiled {
    /// Leaves equal files untouched, so that cargo has nothing to rebuild, and removes services that have gone.
    pub fn write(&self, out: &Path) -> Result<(), Error> {
        let report = self.report().into_bytes();
        for (name, bytes) in
            self.files.iter().map(|(name, bytes)| (name.as_str(), bytes)).chain([(REPORT_FILE, &report)])
        {
            let path = out.join(name);
            if fs::read(&path).ok().as_ref() != Some(bytes) {
                let written = fs::create_dir_all(path.parent().unwrap_or(out)).and_then(|()| fs::write(&path, bytes));
                written.map_err(|error| Error::io(&path, error))?;
            }
        }
        for stale in services_on_disk(out).filter(|name| !self.files.contains_key(name)) {
            fs::remove_file(out.join(&stale)).map_err(|error| Error::io(&out.join(&stale), error))?;
            // The layer of descriptions is optional, so this one may not exist.
            let _ = fs::remove_file(out.join(stale.replacen("services", "descriptions", 1)));
        }
        Ok(())
    }

    /// The services, and `index`, whose files in `out` are not these. Descriptions do not count.
    pub fn differences(&self, out: &Path) -> BTreeSet<String> {
        let ours = self.files.keys().filter(|name| !name.starts_with("descriptions/")).cloned();
        let differs = |name: &String| fs::read(out.join(name)).ok().as_ref() != self.files.get(name);
        let differing = ours.chain(services_on_disk(out)).filter(differs);
        differing.map(|name| name.trim_start_matches("services/").trim_end_matches(".bin").to_owned()).collect()
    }

    pub fn report(&self) -> String {
        let mut report = format!("PUT paths that did not become resources: {}\n", self.skipped.len());
        self.skipped.iter().for_each(|skipped| _ = writeln!(report, "{skipped}"));
        _ = writeln!(report, "\nFaults in the specs: {}", self.diagnostics.len());
        self.diagnostics.iter().for_each(|fault| _ = writeln!(report, "{fault}"));
        report
    }
}

fn services_on_disk(out: &Path) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(out.join("services")).into_iter().flatten().flatten();
    entries
        .map(|entry| format!("services/{}", entry.file_name().to_string_lossy()))
        .filter(|name| name.ends_with(".bin"))
}
