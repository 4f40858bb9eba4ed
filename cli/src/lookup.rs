//! What a user means by a token, `app.ManagedEnvironment`, an ARM type or a resource id.

use anyhow::{Result, bail};
use aznative_catalog::naming::{Token, version_order};
use aznative_catalog::{Catalog, Error, PACKAGE, ResourceRef, Service, path};
use aznative_messages::Refused;

/// A token in any of its spellings.
pub struct Typed {
    module: String,
    namespace: Option<String>,
    name: String,
}

impl Typed {
    pub fn as_token(&self) -> Token<'_> {
        Token { module: &self.module, namespace: self.namespace.as_deref(), name: &self.name }
    }
}

fn arm_namespace(text: &str) -> Option<&str> {
    text.split_once('/').map(|(head, _)| head).filter(|head| head.contains('.') && !text.contains(':'))
}

pub fn token(text: &str) -> Option<Typed> {
    let words: Vec<&str> = text.split([':', '.', '/']).filter(|word| *word != PACKAGE).collect();
    let (module, namespace, name) = match words[..] {
        _ if text.starts_with('/') || arm_namespace(text).is_some() => return None,
        [module, name] => (module, None, name),
        [module, namespace, name] => (module, Some(namespace.to_lowercase()), name),
        _ => return None,
    };
    Some(Typed { module: module.to_lowercase(), namespace, name: name.to_owned() })
}

/// None for a text that names a resource, or looks as if it does. Python's `get_secret_value` is a name too.
pub fn function(catalog: &'static Catalog, text: &str) -> Result<Option<Token<'static>>> {
    let Some(mut typed) = token(text).filter(|typed| catalog.resource(typed.as_token()).is_err()) else {
        return Ok(None);
    };
    typed.name = typed.name.replace('_', "");
    match catalog.function(typed.as_token()).map(|function| function.token()) {
        Ok(own) => Ok(Some(Token { namespace: own.namespace.filter(|_| typed.namespace.is_some()), ..own })),
        Err(error) if ["get", "list"].iter().any(|verb| typed.name.starts_with(verb)) => Err(error.into()),
        Err(_) => Ok(None),
    }
}

/// Each resource that a text names, in all its versions, oldest first. An ARM type may name several.
pub fn lineages(catalog: &'static Catalog, text: &str) -> Result<Vec<Vec<ResourceRef>>> {
    let found = match (token(text), arm_namespace(text)) {
        (Some(typed), _) => vec![catalog.resource(typed.as_token())?],
        _ if text.starts_with('/') => catalog.best_for_id(text.split('?').next().unwrap_or(text))?,
        (None, Some(namespace)) => of_arm_type(catalog, namespace, text)?,
        (None, None) => {
            bail!(Refused::new(
                format!("{text:?} names no resource"),
                format!("Write it as app.ManagedEnvironment, or find it with `aznative list {text}`")
            ))
        }
    };
    let mut lineages: Vec<Vec<ResourceRef>> = Vec::new();
    for resource in found.into_iter().rev() {
        if !lineages.iter().flatten().any(|known| known.token() == resource.token()) {
            lineages.push(catalog.service(&resource.version.service.name)?.versions_of(resource));
        }
    }
    if lineages.is_empty() {
        bail!(Refused::new(format!("no resource has an id like {text}"), "Find its type with `aznative list`"));
    }
    Ok(lineages)
}

fn of_arm_type(catalog: &'static Catalog, namespace: &str, arm_type: &str) -> Result<Vec<ResourceRef>> {
    let all: Vec<ResourceRef> = catalog.services_in(namespace)?.into_iter().flat_map(Service::resources).collect();
    let with = |is_it: &dyn Fn(&str) -> bool| {
        all.iter().copied().filter(|found| is_it(&found.def.arm_type)).collect::<Vec<_>>()
    };
    let mut of_type = with(&|own| own.eq_ignore_ascii_case(arm_type));
    if of_type.is_empty() {
        // As `dnsZones/{recordType}` stands for `dnsZones/A`.
        of_type = with(&|own| path::capture(own, arm_type, |_| false).is_some());
    }
    if of_type.is_empty() {
        return Err(Error::unknown("ARM type", arm_type, all.iter().map(|found| found.def.arm_type.as_str())).into());
    }
    Ok(of_type)
}

/// The one token that a text names, as the catalog spells it.
pub fn one(catalog: &'static Catalog, text: &str) -> Result<Token<'static>> {
    if let Some(typed) = token(text) {
        let own = catalog.resource(typed.as_token())?.token();
        return Ok(Token { namespace: own.namespace.filter(|_| typed.namespace.is_some()), ..own });
    }
    let mut all = lineages(catalog, text)?;
    // A type that has had several paths means the one that it has now.
    let last = |versions: &Vec<ResourceRef>| versions.last().map(|newest| version_order(newest.api_version()));
    let latest = all.iter().map(last).max();
    all.retain(|versions| Some(last(versions)) == latest);
    let rank = |resource: &ResourceRef| (resource.version.is_stable(), version_order(resource.api_version()));
    let newest: Vec<ResourceRef> =
        all.into_iter().filter_map(|versions| versions.into_iter().max_by_key(rank)).collect();
    match newest[..] {
        [only] if text.starts_with('/') => Ok(catalog.token_for_id(only, text)),
        [only] => Ok(Token { namespace: None, ..only.token() }),
        _ => {
            let names: Vec<String> = newest.iter().map(|it| format!("{}.{}", it.token().module, it.def.name)).collect();
            bail!(Refused::new(format!("{text} is several resources"), format!("Name one of {}", names.join(", "))))
        }
    }
}
