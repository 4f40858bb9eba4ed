//! Sweeps over the whole catalog and over Microsoft's examples. Single behaviours are tested end to end, in `tests/`.

mod examples;
mod hatch;
mod versions;

use aznative_catalog::{Catalog, ResourceRef};
use pulumi_rpc::{Path, Step, Value};

use crate::target::Target;

fn catalog() -> &'static Catalog {
    Catalog::built_in().unwrap()
}

fn target(resource: ResourceRef) -> Target {
    Target::of_token(catalog(), &resource.token().to_string()).unwrap()
}

fn leaves(value: &Value) -> Vec<(Path, Value)> {
    let within = |step: Step, inner: &Value| {
        let found = leaves(inner).into_iter();
        found.map(move |(path, leaf)| (Path([vec![step.clone()], path.0].concat()), leaf)).collect::<Vec<_>>()
    };
    match value.plain() {
        Value::Object(map) => map.iter().flat_map(|(key, inner)| within(key.as_str().into(), inner)).collect(),
        Value::Array(items) => items.iter().enumerate().flat_map(|(at, item)| within(Step::Index(at), item)).collect(),
        leaf => vec![(Path::default(), leaf.clone())],
    }
}
