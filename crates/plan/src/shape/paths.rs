//! Paths into inputs, to and from paths into a body.

use aznative_catalog::{Direction, Role, Type};
use pulumi_value::{Path, Step, Value};

use super::Shape;
use crate::values::WirePath;

fn narrowed(shape: Shape, value: Option<&Value>) -> Shape {
    value.map_or(shape, |value| shape.narrowed(value))
}

/// Where a path into `inputs` leads in the body.
pub fn wire_path(mut shape: Shape, inputs: &Value, path: &Path) -> WirePath {
    let (mut value, mut wire) = (Some(inputs), Path::default());
    for step in &path.0 {
        shape = narrowed(shape, value);
        match step {
            Step::Key(key) => {
                let steps = if shape.object().is_some() {
                    shape.place(key, Direction::Input).wire_path(key)
                } else {
                    vec![key.as_str()]
                };
                shape = steps.iter().fold(shape, |shape, step| shape.child(step));
                wire.0.extend(steps.into_iter().map(Step::from));
            }
            _ => {
                shape = if shape.is_map() { shape.child("") } else { shape.items() };
                wire.0.push(step.clone());
            }
        }
        value = value.and_then(|value| value.step(step));
    }
    WirePath(wire)
}

pub fn wire_path_of_output(shape: Shape, name: &str) -> Vec<&str> {
    shape.place(name, Direction::Output).wire_path(name)
}

/// How the program that wrote `inputs` spells a path into the body.
pub fn program_path(mut shape: Shape, inputs: &Value, wire: &WirePath) -> Path {
    let (mut value, mut path) = (Some(inputs), Path::default());
    let mut rest = wire.steps();
    while let Some(first) = rest.first() {
        if matches!(shape.ty(), Some(Type::StringSet(_))) {
            break;
        }
        shape = narrowed(shape, value);
        let (step, taken) = match first {
            Step::Key(_) if shape.object().is_some() => name_for(shape, value, rest),
            other => (other.clone(), 1),
        };
        for wire_step in &rest[..taken] {
            shape = if let Step::Key(key) = wire_step { shape.child(key) } else { shape.items() };
        }
        value = value.and_then(|value| value.step(&step));
        path.0.push(step);
        rest = &rest[taken..];
    }
    path
}

/// The input that a wire path starts with, and how many wire steps it covers. With `properties` flattened,
/// `properties.subnets[0]` gives `subnets` and 2.
fn name_for(shape: Shape, value: Option<&Value>, wire: &[Step]) -> (Step, usize) {
    let keys: Vec<&str> =
        wire.iter().map_while(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None }).collect();
    let named = (1..=keys.len()).rev().find_map(|taken| {
        let (key, trail) = (keys[taken - 1], &keys[..taken - 1]);
        let field = shape.field_at(trail, key, Direction::Input).filter(|field| field.role != Role::Whole);
        let name =
            field.map(|field| field.name.as_str()).or(shape.returns_to(trail, key, Direction::Input).then_some(key))?;
        Some((name, taken))
    });
    let is_written = |key: &str| value.is_some_and(|value| value.get(key).is_some());
    // The program may have written the container itself, which may have another name than on the wire.
    let container = shape.field_at(&[], keys[0], Direction::Input).map_or(keys[0], |field| &field.name);
    let container = if is_written(keys[0]) && !is_written(container) { keys[0] } else { container };
    match named {
        Some((name, taken)) if is_written(name) || !is_written(container) || name == keys[0] => (name.into(), taken),
        _ => (container.into(), 1),
    }
}
