//! Values as programs write them, to and from values as they travel on the wire. Pure functions of the catalog.

mod from_wire;
mod implied;
mod paths;
mod respell;
mod to_wire;
mod undeclared;

use aznative_catalog::{Direction, Field, FunctionRef, ObjectType, Property, ResourceRef, Type, Version};
use pulumi_value::{Map, Value};

pub use self::from_wire::from_wire;
pub use self::implied::add_implied;
pub use self::paths::{program_path, wire_path, wire_path_of_output};
pub use self::respell::respell;
pub use self::to_wire::{Misfit, MisfitKind, Shaped, null_marker, to_wire, with_nulls};
pub use self::undeclared::undeclared;

/// Keys that ARM reads at the root of every body.
const ENVELOPE: &[&str] = &[
    "etag",
    "extendedLocation",
    "identity",
    "kind",
    "location",
    "managedBy",
    "managedByExtended",
    "placement",
    "plan",
    "sku",
    "tags",
    "zones",
];

/// The type of a value in one API version.
#[derive(Clone, Copy)]
struct Layer {
    version: &'static Version,
    ty: &'static Type,
    object: Option<(&'static str, &'static ObjectType)>,
    /// At the root of a request, where the names of parameters affect those of the body.
    root_inputs: Option<&'static [Field]>,
}

/// A value's type in up to two API versions, of which the first takes precedence. It has no layer where neither
/// version knows the value.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    layers: [Option<Layer>; 2],
    is_root: bool,
}

/// Where a key that a program wrote goes, within the wire object that holds it.
enum Placement {
    Known(&'static Field),
    /// A container that SDKs flatten, under its wire name.
    Container(&'static str),
    /// A key that no version knows: inside `properties`, or where it was written.
    Extra {
        in_properties: bool,
    },
}

impl Layer {
    fn of(version: &'static Version, ty: &'static Type) -> Layer {
        match ty {
            Type::Object(name) => Layer { ty, ..Layer::named(version, name) },
            _ => Layer { version, ty, object: None, root_inputs: None },
        }
    }

    fn named(version: &'static Version, name: &'static str) -> Layer {
        Layer { version, ty: &Type::Any, object: version.object(name).map(|object| (name, object)), root_inputs: None }
    }

    fn fields(&self, direction: Direction) -> &'static [Field] {
        match (self.root_inputs, direction, self.object) {
            (Some(fields), Direction::Input, _) => fields,
            (_, _, Some((name, _))) => self.version.fields(name, direction),
            _ => &[],
        }
    }

    fn variant(&self, value: &Map) -> Option<Layer> {
        let (name, object) = self.object?;
        let discriminator = object.property(object.discriminator.as_ref()?)?;
        let tag = value.get(discriminator.wire.as_str()).or_else(|| value.get(discriminator.name().as_str()));
        let variant = match (tag, &object.variants[..]) {
            (None, [only]) => only,
            _ => object.variant(tag?.as_str()?)?,
        };
        (variant.object != name).then(|| Layer { ty: self.ty, ..Layer::named(self.version, &variant.object) })
    }
}

impl Shape {
    fn root(layers: [Option<Layer>; 2]) -> Shape {
        Shape { layers, is_root: true }
    }

    pub fn body(first: ResourceRef, second: Option<ResourceRef>) -> Shape {
        let layer = |resource: ResourceRef| {
            Some(Layer {
                root_inputs: Some(resource.inputs()),
                ..Layer::named(resource.version, resource.def.body.as_ref()?)
            })
        };
        Shape::root([layer(first), second.and_then(layer)])
    }

    pub fn response(first: ResourceRef, second: Option<ResourceRef>) -> Shape {
        let layer = |resource: ResourceRef| Some(Layer::named(resource.version, resource.def.response.as_ref()?));
        Shape::root([layer(first), second.and_then(layer)])
    }

    pub fn arguments(first: FunctionRef, second: Option<FunctionRef>) -> Shape {
        let layer = |function: FunctionRef| {
            Some(Layer {
                root_inputs: Some(function.inputs()),
                ..Layer::named(function.version, function.def.body.as_ref()?)
            })
        };
        Shape::root([layer(first), second.and_then(layer)])
    }

    pub fn result(first: FunctionRef, second: Option<FunctionRef>) -> Shape {
        let layer = |function: FunctionRef| Layer::named(function.version, &function.def.response);
        Shape::root([Some(layer(first)), second.map(layer)])
    }

    pub fn of(version: &'static Version, ty: &'static Type) -> Shape {
        Shape { layers: [Some(Layer::of(version, ty)), None], is_root: false }
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().flatten()
    }

    fn map(self, step: impl Fn(Layer) -> Option<Layer>) -> Shape {
        Shape { layers: self.layers.map(|layer| layer.and_then(&step)), is_root: false }
    }

    pub fn is_root(self) -> bool {
        self.is_root
    }

    pub fn ty(self) -> Option<&'static Type> {
        self.layers().next().map(|layer| layer.ty)
    }

    pub fn version(self) -> Option<&'static Version> {
        self.layers().next().map(|layer| layer.version)
    }

    pub fn object(self) -> Option<&'static ObjectType> {
        self.layers().find_map(|layer| layer.object).map(|(_, object)| object)
    }

    /// An object whose keys are the user's, not the spec's.
    pub fn is_map(self) -> bool {
        matches!(self.ty(), Some(Type::Map(_) | Type::StringSet(_)))
    }

    /// Any JSON, such as a workflow's definition, in which a null or an empty object may mean something.
    pub fn is_untyped(self) -> bool {
        matches!(self.ty(), Some(Type::Any)) && self.object().is_none()
    }

    /// A union narrowed to the variant that `value` is, in either spelling.
    pub fn narrowed(self, value: &Value) -> Shape {
        // A variant may be a union by another discriminator; three levels are more than any spec has.
        let narrow = |layer: Layer| {
            let variants = std::iter::successors(Some(layer), |layer| layer.variant(value.as_object()?));
            variants.take(4).last()
        };
        Shape { is_root: self.is_root, ..self.map(narrow) }
    }

    pub fn property(self, wire: &str) -> Option<&'static Property> {
        self.layers().find_map(|layer| layer.object?.1.property(wire))
    }

    /// Whether a required container holds itself, which no value could satisfy.
    pub fn is_recursive(self, container: &Property) -> bool {
        let inner = |shape: &Shape| {
            let next = shape.object()?.properties.iter().find(|property| property.flatten && property.required)?;
            Some(shape.child(&next.wire))
        };
        std::iter::successors(Some(self.child(&container.wire)), inner).nth(16).is_some()
    }

    /// The shape of an object's property or of a map's value.
    pub fn child(self, wire: &str) -> Shape {
        self.map(|layer| match (layer.object, layer.ty) {
            (Some((_, object)), _) => Some(Layer::of(layer.version, &object.property(wire)?.ty)),
            (None, Type::Map(values) | Type::StringSet(values)) => Some(Layer::of(layer.version, values)),
            (None, Type::Any) => Some(layer),
            _ => None,
        })
    }

    pub fn items(self) -> Shape {
        self.map(|layer| match layer.ty {
            Type::Array(array) => Some(Layer::of(layer.version, &array.items)),
            Type::Any => Some(layer),
            _ => None,
        })
    }

    pub fn fields(self, direction: Direction) -> impl Iterator<Item = &'static Field> {
        self.layers.into_iter().flatten().flat_map(move |layer| layer.fields(direction))
    }

    fn field(self, name: &str, direction: Direction) -> Option<&'static Field> {
        self.layers().find_map(|layer| {
            let fields = layer.fields(direction);
            fields.binary_search_by(|field| field.name.as_str().cmp(name)).ok().map(|at| &fields[at])
        })
    }

    fn place(self, key: &str, direction: Direction) -> Placement {
        if let Some(field) = self.field(key, direction) {
            return Placement::Known(field);
        }
        let objects = self.layers().filter_map(|layer| layer.object);
        let mut containers = objects.flat_map(|(_, object)| &object.properties).filter(|property| property.flatten);
        if let Some(container) = containers.find(|property| property.wire == key || property.name() == key) {
            return Placement::Container(&container.wire);
        }
        let holds_keys = |property: &Property| matches!(property.ty, Type::Object(_) | Type::Map(_) | Type::Any);
        let stays = key == "properties" || self.property(key).is_some() || (self.is_root && ENVELOPE.contains(&key));
        Placement::Extra { in_properties: !stays && self.property("properties").is_some_and(holds_keys) }
    }
}

impl Placement {
    fn wire_path<'k>(&self, key: &'k str) -> Vec<&'k str> {
        match self {
            Placement::Known(field) => field.wire_path().collect(),
            Placement::Container(wire) => vec![wire],
            Placement::Extra { in_properties: true } => vec!["properties", key],
            Placement::Extra { in_properties: false } => vec![key],
        }
    }
}
