//! The catalog only grows: a released version outlives its spec, and takes from a rewritten one only what breaks nothing.
//!
//! The exception is an input whose shape was corrected, because Azure refuses the released one.

use aznative_catalog::{
    ArrayType, Function, Name, ObjectType, Param, ParamLocation, Property, Provenance, Resource, Subject, Trait, Type,
    TypeDef, Variant, Version,
};
use foldhash::{HashMap, HashSet};

use super::corrections::{Comparison, Kind};
use super::drafts::{Drafts, index_of};
use super::finished::Finished;
use super::overrides::ServiceOverrides;
use super::reopened::Reopened;
use super::service::ServiceDraft;
use crate::changes::{breaks, limits};

/// Restores what the new sources would lose or break in each released version. `is_due(released, fresh)` picks the
/// versions for this pass by their provenance; `fresh` is None if the sources lack the version.
pub fn keep_released(
    service: &mut ServiceDraft,
    overrides: &ServiceOverrides,
    is_due: impl Fn(Provenance, Option<Provenance>) -> bool,
) {
    for as_released in service.released.into_iter().flat_map(|released| released.versions()) {
        let fresh = service.version(&as_released.api_version);
        let provenance = fresh.map(|fresh| fresh.draft.provenance);
        if !is_due(as_released.provenance, provenance) {
            continue;
        }
        let reshaped = fresh.and_then(|fresh| reshaped(as_released, fresh, overrides));
        let released = reshaped.as_ref().map_or(as_released, |(version, _)| version.stored(&service.name));
        let is_sound = |version: &Finished| !breaks(released, version.stored(&service.name));
        let lines = reshaped.iter().flat_map(|(_, lines)| lines.clone());
        if fresh.is_some_and(is_sound) {
            service.corrected.extend(lines);
            continue;
        }
        let reopened = || Reopened::of(&Finished::of(released));
        let grown = fresh
            .map(|fresh| grown(reopened(), released, fresh, &service.name).finish(overrides, fresh.draft.provenance));
        let unchanged = || reopened().finish(overrides, provenance.unwrap_or(Provenance::Retired));
        let version = grown.filter(is_sound).unwrap_or_else(unchanged);
        service.set(version);
        service.corrected.extend(lines);
        service.kept.push(as_released);
    }
}

fn reshaped(
    released: &'static Version,
    fresh: &Finished,
    overrides: &ServiceOverrides,
) -> Option<(Finished, Vec<String>)> {
    let older = Finished::of(released);
    let mut comparison = Comparison::of(&older, fresh);
    comparison.found.retain(|correction| correction.kind == Kind::Reshaped);
    comparison.corrected(&released.service.name, overrides)
}

/// Walks the types of a released version and of its fresh form side by side.
struct Merge<'a> {
    drafts: &'a mut Drafts,
    fresh: &'a Finished,
    /// The draft that stands for each of the fresh types.
    known: HashMap<Name, usize>,
    seen: HashSet<usize>,
    pending: Vec<(usize, Name)>,
    /// What the released types lack. It is added last, when all the types that it may refer to are known.
    properties: Vec<(usize, Property)>,
    variants: Vec<(usize, Variant)>,
}

fn grown(mut own: Reopened, released: &'static Version, fresh: &Finished, service: &str) -> Reopened {
    let stored = fresh.stored(service);
    let (known, seen, pending, properties, variants) = Default::default();
    let mut merge = Merge { drafts: &mut own.drafts, fresh, known, seen, pending, properties, variants };
    // From the fresh name of each resource to the released one.
    let mut renamed: HashMap<&Name, Name> = HashMap::default();
    for ((resource, description), was) in own.version.resources.iter_mut().zip(released.resources()) {
        let namesake = || stored.resource(&resource.name).filter(|is| is.def.arm_type == resource.arm_type);
        if let Some(is) = stored.counterpart(was).or_else(namesake) {
            merge.resource(resource, is.def);
            *description = fresh.description(Subject::Resource, &is.def.name);
            renamed.insert(&is.def.name, resource.name.clone());
        }
    }
    let mut paired: HashSet<&Name> = HashSet::default();
    for (function, description) in &mut own.version.functions {
        let family = aznative_catalog::path::family(&function.path);
        let is_it = |is: &&Function| match &is.getter_of {
            Some(resource) => renamed.get(resource).is_some_and(|name| function.getter_of.as_ref() == Some(name)),
            None => is.method == function.method && aznative_catalog::path::family(&is.path) == family,
        };
        if let Some(is) = fresh.draft.functions.iter().find(is_it) {
            merge.params(&mut function.params, &is.params);
            merge.roots([(function.body.as_ref(), is.body.as_ref()), (Some(&function.response), Some(&is.response))]);
            (function.paging, *description) = (is.paging.clone(), fresh.description(Subject::Function, &is.name));
            paired.insert(&is.name);
        }
    }
    let mut known = merge.run();

    let names = own.version.resources.iter().map(|(resource, _)| &resource.name);
    let names = names.chain(own.version.functions.iter().map(|(function, _)| &function.name));
    let mut taken: HashSet<String> = names.map(|name| name.to_lowercase()).collect();
    for is in &fresh.draft.resources {
        if !renamed.contains_key(&is.name) && taken.insert(is.name.to_lowercase()) {
            own.add_resource(is, fresh, &mut known);
            renamed.insert(&is.name, is.name.clone());
        }
    }
    for is in fresh.draft.functions.iter().filter(|is| !paired.contains(&is.name)) {
        let has_resource = is.getter_of.as_ref().is_none_or(|resource| renamed.get(resource) == Some(resource));
        if has_resource && taken.insert(is.name.to_lowercase()) {
            own.add_function(is, fresh, &mut known);
        }
    }
    own
}

impl Merge<'_> {
    /// Names, the path and shapes stay. How Azure behaves is the fresh source's to say.
    fn resource(&mut self, resource: &mut Resource, is: &Resource) {
        self.params(&mut resource.params, &is.params);
        self.roots([(resource.body.as_ref(), is.body.as_ref()), (resource.response.as_ref(), is.response.as_ref())]);
        let plain = |params: &[Param]| params.iter().map(without_enum).collect();
        (resource.read_params, resource.delete_params) = (plain(&is.read_params), plain(&is.delete_params));
        (resource.write, resource.read, resource.reads_list) = (is.write, is.read, is.reads_list);
        (resource.has_patch, resource.deletable, resource.needs_if_match) =
            (is.has_patch, is.deletable, is.needs_if_match);
        (resource.long_write, resource.long_delete) = (is.long_write, is.long_delete);
        resource.rules.quirks.clone_from(&is.rules.quirks);
    }

    fn params(&mut self, params: &mut Vec<Param>, fresh: &[Param]) {
        for is in fresh {
            match params.iter_mut().find(|param| param.name == is.name) {
                Some(param) => self.ty(&mut param.ty, &is.ty),
                None if is.place == ParamLocation::Query => {
                    params.push(Param { required: is.default.is_some(), ..without_enum(is) })
                }
                None => {}
            }
        }
    }

    fn roots(&mut self, roots: [(Option<&Name>, Option<&Name>); 2]) {
        roots.into_iter().filter_map(|(key, fresh)| key.zip(fresh)).for_each(|(key, fresh)| self.pair(key, fresh));
    }

    fn pair(&mut self, key: &str, fresh: &Name) {
        let index = index_of(key);
        self.known.entry(fresh.clone()).or_insert(index);
        // Where upstream has split a type, the first of its heirs speaks for all.
        if self.seen.insert(index) {
            self.pending.push((index, fresh.clone()));
        }
    }

    fn ty(&mut self, ty: &mut Type, fresh: &Type) {
        match (&mut *ty, fresh) {
            (Type::Object(key), Type::Object(fresh)) | (Type::Enum(key), Type::Enum(fresh)) => self.pair(key, fresh),
            (Type::Array(array), Type::Array(fresh)) => {
                let ArrayType { items, identifiers } = &mut **array;
                identifiers.clone_from(&fresh.identifiers);
                self.ty(items, &fresh.items);
            }
            (Type::Map(values) | Type::StringSet(values), Type::Map(fresh) | Type::StringSet(fresh)) => {
                self.ty(values, fresh)
            }
            (Type::String(_), Type::String(_))
            | (Type::Integer(_), Type::Integer(_))
            | (Type::Number(_), Type::Number(_)) => {
                *ty = limits::loosened(ty, fresh);
            }
            _ => {}
        }
    }

    fn run(mut self) -> HashMap<Name, usize> {
        while let Some((index, name)) = self.pending.pop() {
            let mut def = self.drafts[index].def.clone();
            match (&mut def, self.fresh.type_def(&name)) {
                (TypeDef::Object(object), Some(TypeDef::Object(fresh))) => self.object(index, object, fresh),
                (TypeDef::Enum(known), Some(TypeDef::Enum(fresh))) => known.add_values_of(fresh),
                _ => {}
            }
            (self.drafts[index].def, self.drafts[index].description) = (def, self.fresh.type_description(&name));
        }
        for (index, mut property) in self.properties {
            property
                .ty
                .referenced_mut()
                .into_iter()
                .for_each(|name| self.drafts.import(name, self.fresh, &mut self.known));
            if let TypeDef::Object(object) = &mut self.drafts[index].def {
                object
                    .properties
                    .insert(object.properties.partition_point(|other| other.wire < property.wire), property);
            }
        }
        for (index, mut variant) in self.variants {
            self.drafts.import(&mut variant.object, self.fresh, &mut self.known);
            if let TypeDef::Object(object) = &mut self.drafts[index].def {
                object.variants.insert(object.variants.partition_point(|other| other.tag < variant.tag), variant);
            }
        }
        self.known
    }

    fn object(&mut self, index: usize, object: &mut ObjectType, fresh: &ObjectType) {
        object.open |= fresh.open;
        for is in &fresh.properties {
            let Some(property) = object.properties.iter_mut().find(|property| property.wire == is.wire) else {
                // To require it would break programs.
                if object.properties.iter().all(|other| other.name() != is.name()) {
                    self.properties.push((index, Property { required: false, ..is.clone() }));
                }
                continue;
            };
            self.ty(&mut property.ty, &is.ty);
            let is_credential = property.traits.has(Trait::Credential) || is.traits.has(Trait::Credential);
            let is_now_optional =
                property.required && !is.required && !property.read_only && !matches!(property.ty, Type::Const(_));
            let is_always_returned = property.traits.has(Trait::AlwaysReturned) || is_now_optional;
            property.required &= !is_now_optional;
            property.traits =
                is.traits.with(Trait::Credential, is_credential).with(Trait::AlwaysReturned, is_always_returned);
            property.secret |= is.secret;
            property.create_only = is.create_only && !property.read_only;
        }
        if let Some((key, fresh)) = object.tag_enum.as_ref().zip(fresh.tag_enum.as_ref()) {
            self.pair(key, fresh);
        }
        for is in &fresh.variants {
            match object.variant(&is.tag) {
                Some(variant) => self.pair(&variant.object, &is.object),
                // SDKs give a union of one or two another type than a larger one.
                None if object.variants.len() > 2 => self.variants.push((index, is.clone())),
                None => {}
            }
        }
    }
}

fn without_enum(param: &Param) -> Param {
    Param { ty: if param.ty.referenced().is_some() { Type::STRING } else { param.ty.clone() }, ..param.clone() }
}
