//! The outputs that a preview can be sure of. The engine takes any that are left out as unknown.

use aznative_catalog::Direction;
use pulumi_rpc::{Map, State, Value};

use crate::secrets::Secrets;
use crate::shape::{Shape, from_wire};
use crate::state;
use crate::target::Target;

/// What the program declares, under the names of the outputs.
fn echoed(target: &Target, inputs: &Map) -> Map {
    let shape = target.response_shape();
    let declared = Secrets::default().conceal(&target.body_place(), target.shaped(inputs).wire);
    let mut outputs = from_wire(shape, &declared, Direction::Output);
    outputs.retain(|name, value| name != "id" && !value.is_null());
    fill_within(shape, &mut outputs);
    outputs
}

pub fn created(target: &Target, inputs: &Map) -> Map {
    let mut outputs = echoed(target, inputs);
    outputs.extend(inputs.get(state::API_VERSION).map(|version| (state::API_VERSION.to_owned(), version.clone())));
    outputs
}

/// An update leaves alone what the program did not change, and the names and addresses that others depend on.
pub fn updated(target: &Target, inputs: &Map, old_target: &Target, old: &State) -> Map {
    let (before, mut outputs) = (echoed(old_target, &old.inputs), created(target, inputs));
    for (name, value) in old.outputs.iter().filter(|(name, _)| !state::is_bookkeeping(name)) {
        let stays = match (before.get(name), outputs.get(name)) {
            (None, None) => identifies(name),
            (was, is) => name == "location" || (was == is && !inputs.get(name).is_some_and(Value::has_unknown)),
        };
        if stays {
            outputs.insert(name.clone(), value.clone());
        }
    }
    outputs
}

fn identifies(output: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "id",
        "name",
        "type",
        "location",
        "uri",
        "url",
        "endpoint",
        "endpoints",
        "fqdn",
        "domain",
        "identity",
        "identityprofile",
    ];
    let name = output.to_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        && !["last", "latest", "current"].iter().any(|start| name.starts_with(start))
}

/// Inside a known object, what Azure will add must be marked unknown, or it would pass for absent.
fn fill_within(shape: Shape, values: &mut Map) {
    for field in shape.fields(Direction::Output) {
        if let Some(value) = values.get_mut(field.name.as_str()) {
            fill_unknown(field.wire_path().fold(shape, Shape::child), value);
        }
    }
}

fn fill_unknown(shape: Shape, value: &mut Value) {
    let shape = shape.narrowed(value);
    match value.plain_mut() {
        Value::Array(items) => items.iter_mut().for_each(|item| fill_unknown(shape.items(), item)),
        Value::Object(map) if shape.is_map() => {
            map.iter_mut().for_each(|(key, inner)| fill_unknown(shape.child(key), inner))
        }
        Value::Object(map) => {
            fill_within(shape, map);
            for field in shape.fields(Direction::Output) {
                map.entry(field.name.to_string()).or_insert(Value::Unknown);
            }
        }
        _ => {}
    }
}
