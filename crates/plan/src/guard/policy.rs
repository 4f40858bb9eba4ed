//! What the user has allowed: the settings `protectData` and `allowDataLoss`.

use aznative_catalog::ArmId;
use aznative_settings::CONSENT_VARIABLE;
use pulumi_value::Urn;

use crate::refusal::Command;
use crate::state::VERSION_SUFFIX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protection {
    /// `protectData: false`. An edit may replace a store.
    Off,
    #[default]
    Stores,
    /// `protectData: true`. Nothing that holds data is replaced or deleted.
    AllData,
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub protection: Protection,
    /// Logical names, ids or `*`, from the settings.
    pub allowed: Vec<String>,
    /// The names and ids in `ARM_ALLOW_DATA_LOSS`. A command that sets the variable must repeat them.
    pub allowed_for_now: Vec<String>,
}

impl Policy {
    fn entries(&self) -> impl Iterator<Item = &str> {
        self.allowed.iter().chain(&self.allowed_for_now).map(String::as_str)
    }

    pub fn names(&self, urn: &Urn) -> bool {
        self.entries().any(|entry| entry == "*" || entry == urn.name())
    }

    /// Whether it lists the id, or one above it.
    pub fn covers(&self, id: &ArmId) -> bool {
        let ids = self.entries().filter(|entry| entry.starts_with('/'));
        let ids = ids.map(|entry| entry.split(VERSION_SUFFIX).next().unwrap_or(entry).trim_end_matches('/'));
        ids.filter(|listed| !listed.is_empty()).any(|listed| ArmId::new(listed).covers(id))
    }

    /// The command, with one more entry allowed for that run alone.
    pub fn allowing(&self, entry: &str, command: Command) -> Command {
        let mut entries: Vec<&str> = self.allowed_for_now.iter().map(String::as_str).collect();
        entries.retain(|other| *other != entry);
        entries.push(entry);
        let needs_json = |entry: &&str| entry.contains(',') || entry.starts_with(['[', '{']) || entry.trim() != *entry;
        let value =
            if entries.iter().any(needs_json) { serde_json::json!(entries).to_string() } else { entries.join(",") };
        command.with_variable(CONSENT_VARIABLE, &value)
    }
}
