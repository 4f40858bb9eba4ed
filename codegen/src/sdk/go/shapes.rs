//! Go has a named type for each way of holding a value: `RulePtr`, `RuleArray`, `RuleArrayMap`. This finds the ones a
//! module needs.

use std::collections::{BTreeMap, BTreeSet};

use aznative_schema::{ObjectSpec, TypeSpec};

use crate::sdk::layout::{Field, Module, element, fields, references};

/// Pulumi declares collections of its own types up to this depth.
pub const BUILT_IN_DEPTH: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Collection {
    Array,
    Map,
}

/// Innermost first, as in the type's name.
pub type Nesting = Vec<Collection>;

#[derive(Default)]
pub struct Shapes<'a> {
    pub pointers: BTreeSet<&'a str>,
    pub collections: BTreeMap<&'a str, BTreeSet<Nesting>>,
}

pub fn nesting(ty: &TypeSpec) -> Nesting {
    match ty {
        TypeSpec::Array(items) => [nesting(items), vec![Collection::Array]].concat(),
        TypeSpec::Map(values) => [nesting(values), vec![Collection::Map]].concat(),
        _ => Vec::new(),
    }
}

/// `ArrayMap` for a map of arrays.
pub fn suffix(nesting: &[Collection]) -> String {
    nesting.iter().map(|collection| if *collection == Collection::Array { "Array" } else { "Map" }).collect()
}

/// `map[string][]` for a map of arrays.
pub fn prefix(nesting: &[Collection]) -> String {
    nesting.iter().rev().map(|collection| if *collection == Collection::Array { "[]" } else { "map[string]" }).collect()
}

/// An object type's fields. A struct cannot contain itself, so a required field that leads back to it is optional.
pub fn struct_fields<'a>(module: &Module<'a>, token: &str) -> Vec<Field<'a>> {
    let mut fields = fields(module.objects[token].spec);
    for field in fields.iter_mut().filter(|field| field.is_required) {
        let (mut seen, mut pending) = (BTreeSet::new(), Vec::from_iter(direct_object(field)));
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                pending.extend(embedded_objects(module.objects[next].spec));
            }
        }
        field.is_required = !seen.contains(token);
    }
    fields
}

fn direct_object<'a>(field: &Field<'a>) -> Option<&'a str> {
    if let TypeSpec::Object(token) = &field.spec.ty { Some(token) } else { None }
}

fn embedded_objects(object: &ObjectSpec) -> Vec<&str> {
    fields(object).iter().filter(|field| field.is_required).filter_map(direct_object).collect()
}

impl<'a> Shapes<'a> {
    pub fn new(module: &Module<'a>) -> Self {
        let mut shapes = Shapes::default();
        let resources = module.resources.iter().flat_map(|r| [r.inputs(), r.outputs()]);
        let functions = module.functions.iter().flat_map(|f| [fields(&f.spec.inputs), fields(&f.spec.outputs)]);
        let objects = module.objects.keys().map(|token| struct_fields(module, token));
        let mut optional = Vec::new();
        for field in resources.chain(functions).chain(objects).flatten() {
            if let TypeSpec::Object(token) | TypeSpec::Enum(token) = element(&field.spec.ty) {
                let nesting = nesting(&field.spec.ty);
                let levels = (1..=nesting.len()).map(|depth| nesting[..depth].to_vec());
                shapes.collections.entry(token).or_default().extend(levels);
            }
            if !field.is_required && matches!(field.spec.ty, TypeSpec::Object(_) | TypeSpec::Union { .. }) {
                optional.extend(references(&field.spec.ty));
            }
        }
        // Behind a pointer that may be nil, even a required field may be missing.
        while let Some(token) = optional.pop() {
            if shapes.pointers.insert(token) {
                optional.extend(embedded_objects(module.objects[token].spec));
            }
        }
        shapes
    }

    pub fn collections_of(&self, token: &str) -> impl Iterator<Item = &Nesting> {
        self.collections.get(token).into_iter().flatten()
    }
}
