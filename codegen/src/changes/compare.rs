//! Two forms of one resource or function, as a program sees them.

use std::collections::{BTreeMap, HashSet, VecDeque};

use aznative_catalog::naming::nearest;
use aznative_catalog::{Direction, EnumType, Field, FunctionRef, Name, Param, ResourceRef, Type, Version};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Difference {
    pub path: String,
    /// `added`, `removed`, `type`, `required`, `optional`, `values` or `default`.
    pub kind: &'static str,
    pub detail: String,
    /// A program written for the first form may not work with the second.
    pub breaking: bool,
}

/// A parameter or a field.
struct Member {
    ty: &'static Type,
    required: bool,
    default: Option<serde_json::Value>,
}

type Members = BTreeMap<&'static str, Member>;

struct Comparison {
    versions: (&'static Version, &'static Version),
    pending: VecDeque<(String, Direction, Members, Members)>,
    /// A pair of types is reported once, at the shortest path that leads to it.
    seen: HashSet<(&'static Name, &'static Name, Direction)>,
    found: Vec<Difference>,
}

fn members(fields: &'static [Field], params: &'static [Param]) -> Members {
    let of_fields = fields.iter().filter(|field| !field.is_hidden()).map(|field| {
        let default = field.property.default.as_ref().map(|default| default.to_json());
        (field.name.as_str(), Member { ty: &field.property.ty, required: field.required, default })
    });
    let of_params = params.iter().filter(|param| !param.hidden).map(|param| {
        (
            param.name.as_str(),
            Member { ty: &param.ty, required: param.required && param.default.is_none(), default: None },
        )
    });
    of_fields.chain(of_params).collect()
}

/// Breaking differences come first.
pub fn compare_resources(old: ResourceRef, new: ResourceRef) -> Vec<Difference> {
    let inputs = |resource: ResourceRef| {
        let mut inputs = members(resource.inputs(), &resource.def.params);
        let auto_named = resource.def.name_param().filter(|_| resource.def.auto_name.is_some());
        for name in auto_named.map(|param| param.name.as_str()).into_iter().chain(["location"]) {
            inputs.entry(name).and_modify(|member| member.required = false);
        }
        inputs
    };
    compare(
        (old.version, new.version),
        [(inputs(old), inputs(new)), (members(old.outputs(), &[]), members(new.outputs(), &[]))],
    )
}

pub fn compare_functions(old: FunctionRef, new: FunctionRef) -> Vec<Difference> {
    let inputs = (members(old.inputs(), &old.def.params), members(new.inputs(), &new.def.params));
    compare((old.version, new.version), [inputs, (members(old.outputs(), &[]), members(new.outputs(), &[]))])
}

fn compare(versions: (&'static Version, &'static Version), roots: [(Members, Members); 2]) -> Vec<Difference> {
    let mut comparison = Comparison { versions, pending: VecDeque::new(), seen: HashSet::new(), found: Vec::new() };
    for (direction, (old, new)) in [Direction::Input, Direction::Output].into_iter().zip(roots) {
        comparison.pending.push_back((String::new(), direction, old, new));
        while let Some((path, direction, old, new)) = comparison.pending.pop_front() {
            comparison.objects(&path, direction, &old, &new);
        }
    }
    // Most properties are both input and output; the input's report, which came first, says it all.
    let mut reported = HashSet::new();
    let mut found = comparison.found;
    found.retain(|difference| reported.insert((difference.path.clone(), difference.kind)));
    found.sort_by(|a, b| b.breaking.cmp(&a.breaking).then(a.cmp(b)));
    found
}

impl Comparison {
    fn note(&mut self, path: &str, kind: &'static str, detail: String, breaking: bool) {
        self.found.push(Difference { path: path.to_owned(), kind, detail, breaking });
    }

    fn objects(&mut self, within: &str, direction: Direction, old: &Members, new: &Members) {
        let (is_input, noun) = if direction == Direction::Input { (true, "input") } else { (false, "output") };
        let path_of = |name: &str| if within.is_empty() { name.to_owned() } else { format!("{within}.{name}") };
        let added: Vec<&str> = new.keys().copied().filter(|name| !old.contains_key(name)).collect();
        for (name, before) in old {
            let path = path_of(name);
            let Some(after) = new.get(name) else {
                let heir = nearest(name, added.iter().copied()).first().map(|heir| format!("; it gives way to {heir}"));
                self.note(&path, "removed", format!("{noun} removed{}", heir.unwrap_or_default()), true);
                continue;
            };
            if is_input && before.required != after.required {
                let kind = if after.required { "required" } else { "optional" };
                self.note(&path, kind, format!("now {kind}"), after.required);
            }
            if is_input && before.default != after.default {
                let show = |member: &Member| member.default.as_ref().map_or("none".to_owned(), ToString::to_string);
                self.note(&path, "default", format!("default was {}, now {}", show(before), show(after)), false);
            }
            self.types(path, direction, before.ty, after.ty);
        }
        for name in added {
            let must_be_set = is_input && new[name].required;
            self.note(
                &path_of(name),
                "added",
                format!("{}{noun} added", if must_be_set { "required " } else { "" }),
                must_be_set,
            );
        }
    }

    fn types(&mut self, path: String, direction: Direction, old: &'static Type, new: &'static Type) {
        match (old, new) {
            (Type::Array(old), Type::Array(new)) => self.types(format!("{path}[]"), direction, &old.items, &new.items),
            (Type::StringSet(_), Type::StringSet(_)) if direction == Direction::Input => {}
            (Type::Map(old), Type::Map(new)) | (Type::StringSet(old), Type::StringSet(new)) => {
                self.types(format!("{path}.*"), direction, old, new)
            }
            (Type::Object(old), Type::Object(new)) => self.named(path, direction, old, new),
            (Type::Enum(old), Type::Enum(new)) if direction == Direction::Input => {
                if let (Some(old), Some(new)) = (self.versions.0.enumeration(old), self.versions.1.enumeration(new)) {
                    self.enums(&path, old, new);
                }
            }
            _ if describe(old) != describe(new) => {
                self.note(&path, "type", format!("was {}, now {}", describe(old), describe(new)), true)
            }
            _ => {}
        }
    }

    fn named(&mut self, path: String, direction: Direction, old: &'static Name, new: &'static Name) {
        let (Some(before), Some(after)) = (self.versions.0.object(old), self.versions.1.object(new)) else { return };
        if !self.seen.insert((old, new, direction)) {
            return;
        }
        for variant in &before.variants {
            let path = format!("{path}<{}>", variant.tag);
            match after.variant(&variant.tag) {
                Some(other) => self.named(path, direction, &variant.object, &other.object),
                None => self.note(&path, "removed", "kind removed".into(), true),
            }
        }
        for variant in after.variants.iter().filter(|variant| before.variant(&variant.tag).is_none()) {
            self.note(&format!("{path}<{}>", variant.tag), "added", "kind added".into(), false);
        }
        let fields = (self.versions.0.fields(old, direction), self.versions.1.fields(new, direction));
        self.pending.push_back((path, direction, members(fields.0, &[]), members(fields.1, &[])));
    }

    fn enums(&mut self, path: &str, old: &EnumType, new: &EnumType) {
        let only_in = |one: &EnumType, other: &EnumType| {
            let alone = one.values.iter().filter(|value| other.values.iter().all(|known| known.value != value.value));
            alone.map(|value| value.value.as_str()).collect::<Vec<_>>().join(", ")
        };
        let (gone, added) = (only_in(old, new), only_in(new, old));
        let parts =
            [("values removed", &gone), ("values added", &added)].into_iter().filter(|(_, values)| !values.is_empty());
        let detail = parts.map(|(what, values)| format!("{what}: {values}")).collect::<Vec<_>>().join("; ");
        if !detail.is_empty() {
            self.note(path, "values", detail, !gone.is_empty());
        }
    }
}

fn describe(ty: &Type) -> &'static str {
    match ty {
        Type::Any => "any value",
        Type::Bool => "a boolean",
        Type::Integer(_) => "an integer",
        Type::Number(_) => "a number",
        Type::String(_) | Type::Const(_) | Type::Enum(_) => "a string",
        Type::Object(_) => "an object",
        Type::Array(_) => "a list",
        Type::Map(_) => "a map",
        Type::StringSet(_) => "a set of strings",
        Type::Asset => "an asset",
    }
}

/// Whether a resource has an input or output at a path such as `workloadProfiles[0].name`. Wire paths work too.
pub fn has_property(resource: ResourceRef, path: &str) -> bool {
    let steps: Vec<&str> = path.split('.').map(|step| step.split('[').next().unwrap_or(step)).collect();
    let is_param = matches!(steps[..], [only] if resource.def.params.iter().any(|param| param.name == only));
    is_param
        || has_path(resource.version, resource.inputs(), &steps, Direction::Input)
        || has_path(resource.version, resource.outputs(), &steps, Direction::Output)
}

fn has_path(version: &'static Version, fields: &'static [Field], steps: &[&str], direction: Direction) -> bool {
    fields.iter().any(|field| {
        let wire: Vec<&str> = field.wire_path().collect();
        let rests = [steps.strip_prefix(&[field.name.as_str()]), steps.strip_prefix(&wire[..])];
        rests.into_iter().flatten().any(|rest| type_has(version, &field.property.ty, rest, direction))
    })
}

fn type_has(version: &'static Version, ty: &Type, steps: &[&str], direction: Direction) -> bool {
    match ty {
        _ if steps.is_empty() => true,
        Type::Array(array) => type_has(version, &array.items, steps, direction),
        Type::Map(values) | Type::StringSet(values) => type_has(version, values, &steps[1..], direction),
        Type::Object(name) => {
            let variants =
                version.object(name).into_iter().flat_map(|object| &object.variants).map(|variant| &variant.object);
            variants.chain([name]).any(|object| has_path(version, version.fields(object, direction), steps, direction))
        }
        _ => false,
    }
}
