//! The definitions that `_runtime.py` builds members from. Each is JSON in a string, so loading a module parses none.

use std::collections::{BTreeMap, BTreeSet};

use aznative_schema::{ObjectSpec, TypeSpec};
use serde::Serialize;
use serde_json::{Value, json};

use super::names::{Names, attributes, enum_members, parameters, resource_attributes, snake_case};
use crate::sdk::layout::{Field, Module, fields, references};

pub const CONSTRUCTOR_PARAMETERS: &[&str] = &["resource_name", "opts"];
pub const FUNCTION_PARAMETERS: &[&str] = &["opts"];

/// The runtime's `_Field`: attribute, wire name, type hint, flags and constant.
#[derive(Serialize)]
struct FieldDefinition<'a>(String, &'a str, String, String, Option<&'a str>);

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
}

pub fn members(module: &Module, names: &Names) -> Vec<Value> {
    let mut members = Vec::new();
    for (resource, own) in module.resources.iter().zip(&names.resources) {
        let (inputs, attributes) = (resource.inputs(), resource_attributes(resource));
        let mut arguments = define(&inputs, &attributes, Side::Input, names);
        for (argument, _) in arguments.iter_mut().zip(&inputs).filter(|(_, field)| resource.sends_as_json(field)) {
            argument.3.push('j');
        }
        let kind = if resource.is_provider { "provider" } else { "resource" };
        let parameters = parameters(&inputs, &attributes, CONSTRUCTOR_PARAMETERS);
        let outputs = define(&resource.outputs(), &attributes, Side::Output, names);
        members.push(member(&own.class, (kind, resource.token, &own.args, parameters, outputs, resource.alias_family)));
        members.push(member(&own.args, ("input", arguments)));
    }
    for (function, own) in module.functions.iter().zip(&names.functions) {
        let inputs = fields(&function.spec.inputs);
        let inputs = define(&inputs, &attributes(inputs.iter().copied(), FUNCTION_PARAMETERS), Side::Input, names);
        let awaitable = format!("Awaitable{}", own.result);
        members.push(member(&own.function, ("function", function.token, &inputs, &awaitable)));
        members.push(member(
            &format!("{}_output", own.function),
            ("output_function", function.token, &inputs, &own.result),
        ));
        members.push(member(&own.result, ("result", define_object(&function.spec.outputs, Side::Output, names))));
        members.push(member(&awaitable, ("awaitable", &own.result)));
    }
    for (token, name) in &names.inputs {
        members.push(member(name, ("input", define_object(module.objects[token].spec, Side::Input, names))));
        members.push(member(&format!("{name}Dict"), ("typed_dict", name)));
    }
    for (token, name) in &names.plain_inputs {
        for ending in ["", "Dict"] {
            members.push(member(&format!("{name}{ending}"), ("synonym", format!("{}{ending}", names.inputs[token]))));
        }
    }
    for (token, name) in &names.enums {
        let spec = module.enums[token];
        let values: Vec<_> = enum_members(name, spec).into_iter().zip(spec.values.iter().map(|v| &v.value)).collect();
        members.push(member(name, ("enum", values)));
    }
    members
}

pub fn outputs(module: &Module, names: &Names) -> Vec<Value> {
    let definition = |token| ("output", define_object(module.objects[token].spec, Side::Output, names));
    names.outputs.iter().map(|(token, name)| member(name, definition(token))).collect()
}

/// The files that Pulumi's generator would split the module into. Editors write imports from them.
pub fn peer_files(module: &Module) -> String {
    let members = module.resources.iter().map(|resource| resource.name).chain(module.functions.iter().map(|f| f.name));
    let files: BTreeSet<String> = members.map(snake_case).chain(["_enums".into(), "_inputs".into()]).collect();
    files.into_iter().collect::<Vec<_>>().join(" ")
}

fn member(name: &str, definition: impl Serialize) -> Value {
    let text = serde_json::to_string(&definition).unwrap_or_default();
    json!({"name": name, "definition": format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))})
}

fn define_object<'a>(object: &'a ObjectSpec, side: Side, names: &Names) -> Vec<FieldDefinition<'a>> {
    let fields = fields(object);
    define(&fields, &attributes(fields.iter().copied(), &[]), side, names)
}

fn define<'a>(
    fields: &[Field<'a>],
    attributes: &BTreeMap<&str, String>,
    side: Side,
    names: &Names,
) -> Vec<FieldDefinition<'a>> {
    let define = |field: &Field<'a>| {
        let constant = field.spec.constant.as_deref().filter(|_| side == Side::Input);
        let hint = hint(&field.spec.ty, side, names);
        let flags = [(field.is_required, 'r'), (field.spec.secret, 's')];
        let flags = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect();
        FieldDefinition(attributes[field.wire_name].clone(), field.wire_name, hint, flags, constant)
    };
    fields.iter().map(define).collect()
}

/// What Pulumi needs to know to translate a value's keys. It evaluates a hint, and so builds the classes that the hint
/// names, only when it meets a value of the owning class.
fn hint(ty: &TypeSpec, side: Side, names: &Names) -> String {
    match (ty, side) {
        (TypeSpec::Any | TypeSpec::Asset, _) | (TypeSpec::Union { .. }, Side::Output) => "_t.Any".into(),
        (TypeSpec::Boolean, _) => "bool".into(),
        (TypeSpec::Integer, _) => "int".into(),
        (TypeSpec::Number, _) => "float".into(),
        (TypeSpec::String | TypeSpec::Enum(_) | TypeSpec::OpenEnum(_), _) => "str".into(),
        (TypeSpec::Array(items), _) => format!("list[{}]", hint(items, side, names)),
        (TypeSpec::Map(values), _) => format!("dict[str,{}]", hint(values, side, names)),
        (TypeSpec::Object(token), Side::Input) => format!("_i.{}", names.inputs[token.as_str()]),
        (TypeSpec::Object(token), Side::Output) => format!("_o.{}", names.outputs[token.as_str()]),
        (TypeSpec::Union { .. }, Side::Input) => {
            let variants: Vec<String> =
                references(ty).iter().map(|token| format!("_i.{}", names.inputs[token])).collect();
            format!("_t.Union[{}]", variants.join(","))
        }
    }
}
