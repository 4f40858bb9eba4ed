//! Alias lists, stored once for all the versions of a resource.
//!
//! A resource's aliases and its own token form a family that is the same in every version. A family is written as
//! space-separated runs such as `azure-native:app|,/v20230501,/v20240301|Job`: a prefix, its endings, and a name.
//! Each SDK's runtime expands the runs and leaves out the resource's own token.

use std::collections::BTreeMap;

use aznative_schema::Alias;

pub fn family(token: &str, aliases: &[Alias]) -> String {
    if aliases.is_empty() {
        return String::new();
    }
    let mut runs: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for token in aliases.iter().map(|alias| alias.token.as_str()).chain([token]) {
        let (module, name) = token.rsplit_once(':').unwrap_or(("", token));
        let (prefix, ending) = module.split_at(module.find('/').unwrap_or(module.len()));
        runs.entry((prefix, name)).or_default().push(ending);
    }
    let runs = runs.into_iter().map(|((prefix, name), mut endings)| {
        endings.sort_unstable();
        endings.dedup();
        format!("{prefix}|{}|{name}", endings.join(","))
    });
    runs.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_has_the_same_family() {
        let tokens = ["p:app:Job", "p:app/v1:Job", "p:app/v2:Job", "p:web/v1:Task"];
        for own in tokens {
            let others = tokens.iter().filter(|token| **token != own).map(|token| Alias { token: (*token).into() });
            assert_eq!(family(own, &others.collect::<Vec<_>>()), "p:app|,/v1,/v2|Job p:web|/v1|Task");
        }
    }
}
