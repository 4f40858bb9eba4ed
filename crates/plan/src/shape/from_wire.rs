//! Azure's answer to outputs, or to the inputs that would send it. `to_wire` undoes this.

use aznative_catalog::{Direction, Field, Role, Type};
use pulumi_value::{Map, Value};

use super::{Placement, Shape};
use crate::values::Body;

pub fn from_wire(shape: Shape, body: &Body, direction: Direction) -> Map {
    object(shape, body, direction)
}

fn object(shape: Shape, wire: &Value, direction: Direction) -> Map {
    let mut values = Map::new();
    let shape = shape.narrowed(wire);
    Lifter { outer: shape, direction, values: &mut values }.lift(shape, wire, &mut Vec::new());
    values
}

fn value(shape: Shape, wire: &Value, direction: Direction) -> Value {
    match wire {
        Value::Secret(inner) => value(shape, inner, direction).secret(),
        Value::Array(items) => Value::Array(items.iter().map(|item| value(shape.items(), item, direction)).collect()),
        Value::Object(map) => match shape.ty() {
            Some(Type::StringSet(_))
                if direction == Direction::Input && map.values().all(|member| *member == Value::empty_object()) =>
            {
                Value::Array(map.keys().map(|key| key.as_str().into()).collect())
            }
            _ if shape.object().is_some() && !shape.is_map() => Value::Object(object(shape, wire, direction)),
            _ => Value::Object(
                map.iter().map(|(key, inner)| (key.clone(), value(shape.child(key), inner, direction))).collect(),
            ),
        },
        scalar => scalar.clone(),
    }
}

/// Lifts the contents of flattened containers into the object that holds them.
struct Lifter<'v> {
    outer: Shape,
    direction: Direction,
    values: &'v mut Map,
}

impl Shape {
    /// The field at a wire path, below the containers in `trail`.
    pub(super) fn field_at(self, trail: &[&str], key: &str, direction: Direction) -> Option<&'static Field> {
        let is_there = |field: &&Field| {
            field.property.wire == key
                && field.containers.iter().map(|container| container.wire.as_str()).eq(trail.iter().copied())
        };
        self.fields(direction).find(is_there)
    }

    /// Whether an unknown key, such as `properties.foo`, may be shown as plain `foo`: only if `to_wire` would put `foo`
    /// back inside `properties`.
    pub(super) fn returns_to(self, trail: &[&str], key: &str, direction: Direction) -> bool {
        trail == ["properties"]
            && matches!(self.place(key, direction), Placement::Extra { in_properties: true })
            && self.field(key, Direction::Output).is_none()
    }
}

impl Lifter<'_> {
    fn lift<'w>(&mut self, shape: Shape, wire: &'w Value, trail: &mut Vec<&'w str>) {
        let is_secret = wire.is_secret();
        for (key, inner) in wire.as_object().into_iter().flatten() {
            let child = shape.child(key);
            let field = self.outer.field_at(trail, key, self.direction);
            let is_container = inner.as_object().is_some()
                && field.map_or(shape.property(key).is_some_and(|p| p.flatten), |field| field.role == Role::Whole);
            // As an input, a container is given one way only: whole if it is a union, else flattened.
            let is_union = child.object().is_some_and(|object| !object.variants.is_empty());
            let (whole, flattened) = match self.direction {
                _ if !is_container => (true, false),
                Direction::Output => (field.is_some(), true),
                Direction::Input => (is_union && field.is_some(), !(is_union && field.is_some())),
            };
            if whole {
                let shaped = value(child, inner, self.direction).secret_if(is_secret);
                self.put(field, trail, key, shaped);
            }
            if flattened {
                trail.push(key);
                match (is_secret, inner) {
                    (true, inner) => self.lift_secret(child, inner, trail),
                    (false, inner) => self.lift(child, inner, trail),
                }
                trail.pop();
            }
        }
    }

    fn lift_secret(&mut self, shape: Shape, wire: &Value, trail: &[&str]) {
        self.lift(shape, &wire.clone().secret(), &mut trail.to_vec());
    }

    fn put(&mut self, field: Option<&Field>, trail: &[&str], key: &str, value: Value) {
        let lifted = trail.is_empty() || self.outer.returns_to(trail, key, self.direction);
        let name = field.map(|field| field.name.as_str()).or(lifted.then_some(key));
        match name.filter(|name| !self.values.contains_key(*name) || trail.is_empty()) {
            Some(name) => drop(self.values.insert(name.to_owned(), value)),
            None => {
                let mut holder = Some(&mut *self.values);
                for step in trail {
                    holder = holder.and_then(|map| {
                        map.entry((*step).to_owned()).or_insert_with(Value::empty_object).as_object_mut()
                    });
                }
                if let Some(holder) = holder {
                    holder.entry(key.to_owned()).or_insert(value);
                }
            }
        }
    }
}
