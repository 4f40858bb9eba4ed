//! Gives the resources and functions of a service their final names, so that no version has one name twice.

use std::collections::{BTreeMap, BTreeSet};

use aznative_catalog::{LegacyName, Name, path};

use super::names::{pascal, singular};
use super::overrides::ServiceOverrides;
use super::version::CompiledVersion;

pub fn settle(service: &Name, versions: &mut [CompiledVersion], overrides: &ServiceOverrides) {
    let rename = |name: &mut Name, legacy: &mut Option<LegacyName>, template: &str| {
        let noun_at = name.find(char::is_uppercase).unwrap_or_default();
        let (verb, noun) = (Name::new(&name[..noun_at]), Name::new(&name[noun_at..]));
        if let Some((renamed, entry)) = overrides.rename(&noun, template) {
            let renamed = Name::from(format!("{verb}{renamed}"));
            match legacy {
                None if entry.new_in_v3 => *legacy = Some(LegacyName { module: service.clone(), name: name.clone() }),
                Some(legacy) if !entry.new_in_v3 => legacy.name = renamed.clone(),
                _ => {}
            }
            if !entry.only_in_v2 {
                *name = renamed;
            }
        }
    };
    for version in versions.iter_mut() {
        version.resources.iter_mut().for_each(|(r, _)| rename(&mut r.name, &mut r.legacy, &r.path));
        for (function, _) in &mut version.functions {
            rename(&mut function.name, &mut function.legacy, &function.path);
            function.getter_of = function.getter_of.as_ref().map(|_| function.name["get".len()..].into());
        }
    }

    let of_resources = versions.iter().map(|version| {
        let claim =
            |r: &aznative_catalog::Resource| Claim::new(&r.name, &r.path, r.deletable || r.rules.reset.is_some());
        version.resources.iter().map(|(resource, _)| claim(resource)).collect()
    });
    let moved = resolve(of_resources.collect());
    for version in versions.iter_mut() {
        for (resource, _) in &mut version.resources {
            apply(&moved, service, &mut resource.name, &mut resource.legacy, &resource.path);
        }
        for (function, _) in &mut version.functions {
            let new_name = function.getter_of.as_ref().and_then(|name| moved.get(&key(name, &function.path)));
            if let Some(name) = new_name {
                function.legacy.get_or_insert(LegacyName { module: service.clone(), name: function.name.clone() });
                (function.name, function.getter_of) = (format!("get{name}").into(), Some(name.clone()));
            }
        }
    }

    let of_functions = versions.iter().map(|version| {
        version.functions.iter().map(|(f, _)| Claim::new(&f.name, &f.path, f.getter_of.is_some())).collect()
    });
    let moved = resolve(of_functions.collect());
    for version in versions {
        for (function, _) in &mut version.functions {
            apply(&moved, service, &mut function.name, &mut function.legacy, &function.path);
        }
        let mut seen = BTreeSet::new();
        version.functions.retain(|(function, _)| seen.insert(function.name.clone()));
    }
}

/// A name in lower case, and the family of the path that wants it.
type Key = (String, String);

fn key(name: &str, template: &str) -> Key {
    (name.to_lowercase(), path::family(template))
}

struct Claim {
    key: Key,
    name: Name,
    template: Name,
    is_strong: bool,
}

impl Claim {
    fn new(name: &Name, template: &Name, is_strong: bool) -> Self {
        Claim { key: key(name, template), name: name.clone(), template: template.clone(), is_strong }
    }
}

fn apply(
    moved: &BTreeMap<Key, Name>,
    service: &Name,
    name: &mut Name,
    legacy: &mut Option<LegacyName>,
    template: &str,
) {
    if let Some(new_name) = (!moved.is_empty()).then(|| moved.get(&key(name, template))).flatten() {
        legacy.get_or_insert(LegacyName { module: service.clone(), name: name.clone() });
        *name = new_name.clone();
    }
}

/// New names for the paths that lose theirs in any version. The path that had the name first keeps it, so that a
/// later version never takes a name away.
fn resolve(versions: Vec<Vec<Claim>>) -> BTreeMap<Key, Name> {
    let mut rank: BTreeMap<&Key, (bool, usize)> = BTreeMap::new();
    for (age, claims) in versions.iter().enumerate() {
        for claim in claims {
            rank.entry(&claim.key).or_insert((!claim.is_strong, age));
        }
    }
    let mut taken: BTreeSet<String> = rank.keys().map(|key| key.0.clone()).collect();
    let mut moved = BTreeMap::new();
    for claims in &versions {
        let mut claims: Vec<&Claim> = claims.iter().filter(|claim| !moved.contains_key(&claim.key)).collect();
        claims.sort_by(|a, b| (&a.key.0, rank[&a.key], &b.key.1).cmp(&(&b.key.0, rank[&b.key], &a.key.1)));
        for rivals in claims.chunk_by(|a, b| a.key.0 == b.key.0) {
            for loser in rivals.iter().filter(|claim| claim.key != rivals[0].key) {
                let name = alternatives(loser, rivals[0]).find(|name| taken.insert(name.to_lowercase()));
                moved.extend(name.map(|name| (loser.key.clone(), name.into())));
            }
        }
    }
    moved
}

/// The name with a word of the path that the winner's path lacks, and after those with a number.
fn alternatives<'c>(loser: &'c Claim, winner: &'c Claim) -> impl Iterator<Item = String> + 'c {
    let (verb, noun) = loser.name.split_at(loser.name.find(char::is_uppercase).unwrap_or_default());
    let is_distinct =
        |word: &&str| !word.contains('{') && !winner.key.1.split('/').any(|other| other.eq_ignore_ascii_case(word));
    let words = loser.template.rsplit('/').filter(is_distinct).filter(|word| !word.contains('.'));
    let prefixed = words.map(move |word| format!("{verb}{}{noun}", pascal(&singular(word, &[]))));
    let scope = match loser.key.1.as_str() {
        family if family.contains("/resourcegroups/") => "ResourceGroup",
        family if family.starts_with("/subscriptions/") => "Subscription",
        family if family.starts_with("/{}") => "Scope",
        _ => "Tenant",
    };
    prefixed.chain([format!("{}At{scope}", loser.name)]).chain((2..).map(|number| format!("{}{number}", loser.name)))
}
