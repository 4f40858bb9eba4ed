//! The declarations of one Go package.

use aznative_schema::EnumSpec;
use serde_json::{Value, json};

use super::names::{Names, field_names};
use super::shapes::{Collection, Shapes, prefix, struct_fields, suffix};
use crate::sdk::Error;
use crate::sdk::layout::{Field, Function, Module, Resource, fields};
use crate::sdk::templates::Templates;
use crate::sdk::text::{line_comment, quoted};

/// A package's code, and its exported names by kind.
#[derive(Default)]
pub struct Declarations {
    pub code: Vec<String>,
    pub types: Vec<String>,
    pub outputs: Vec<String>,
    pub functions: Vec<String>,
    pub constants: Vec<String>,
    pub resources: Vec<Value>,
}

pub fn declare(templates: &Templates, module: &Module) -> Result<Declarations, Error> {
    let shapes = Shapes::new(module);
    let names = Names::new(module, &shapes);
    let mut writer = Writer { templates, module, shapes: &shapes, names: &names, done: Declarations::default() };
    for (resource, name) in module.resources.iter().zip(&names.resources) {
        writer.resource(resource, name)?;
    }
    for (function, name) in module.functions.iter().zip(&names.functions) {
        writer.function(function, name)?;
    }
    for token in module.objects.keys() {
        writer.object(token)?;
    }
    for (token, spec) in &module.enums {
        writer.enumeration(token, spec)?;
    }
    Ok(writer.done)
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    Input,
    Output,
}

struct Writer<'a> {
    templates: &'a Templates,
    module: &'a Module<'a>,
    shapes: &'a Shapes<'a>,
    names: &'a Names<'a>,
    done: Declarations,
}

impl Writer<'_> {
    fn emit(&mut self, template: &str, data: Value) -> Result<(), Error> {
        self.done.code.push(self.templates.render(template, data)?);
        Ok(())
    }

    fn resource(&mut self, resource: &Resource, name: &str) -> Result<(), Error> {
        let (inputs, outputs) = (resource.inputs(), resource.outputs());
        let provider_type = format!("pulumi:providers:{}", resource.token);
        let token = quoted(if resource.is_provider { &provider_type } else { resource.token });
        let data = json!({
            "name": name,
            "doc": line_comment("//", &resource.spec.outputs.description),
            "state": if resource.is_provider { "ProviderResourceState" } else { "CustomResourceState" },
            "token": token,
            "aliases": self.module.alias_constant( resource.alias_family),
            "fields": self.fields(name, &outputs, Form::Output),
            "plainFields": self.fields(name, &inputs, Form::Plain),
        });
        self.emit("resource.go", data)?;
        self.done.types.extend([name.to_owned(), format!("{name}Input")]);
        self.done.functions.push(format!("New{name}"));
        self.done.resources.push(json!({"token": token, "name": name}));
        if !resource.is_provider {
            self.emit("reader.go", json!({"name": name, "token": token}))?;
            self.done.types.push(format!("{name}State"));
            self.done.functions.push(format!("Get{name}"));
        }
        self.arguments(&format!("{name}Args"), name, &format!("plain{name}Args"), "", &inputs)?;
        self.output(name, &format!("*{name}"), self.getters(name, &outputs, true))
    }

    fn function(&mut self, function: &Function, name: &str) -> Result<(), Error> {
        let (inputs, outputs) = (fields(&function.spec.inputs), fields(&function.spec.outputs));
        let (args, output_args, result) = (format!("{name}Args"), format!("{name}OutputArgs"), format!("{name}Result"));
        let if_any = |text: String| if function.takes_arguments() { text } else { String::new() };
        let data = json!({
            "name": name,
            "doc": line_comment("//", &function.spec.description),
            "token": quoted(function.token),
            "parameter": if_any(format!("args *{args}, ")),
            "outputParameter": if_any(format!("args {output_args}, ")),
            "argument": if function.takes_arguments() { "args" } else { "nil" },
        });
        self.emit("function.go", data)?;
        self.done.functions.extend([name.to_owned(), format!("{name}Output")]);
        if function.takes_arguments() {
            self.plain_struct(&args, &args, "", &inputs)?;
            self.arguments(&output_args, &args, &args, "", &inputs)?;
        }
        self.plain_struct(&result, &result, &function.spec.outputs.description, &outputs)?;
        self.output(&result, &result, self.getters(&result, &outputs, true))
    }

    fn object(&mut self, token: &str) -> Result<(), Error> {
        let (name, object) = (&self.names.types[token], &self.module.objects[token]);
        let (fields, args) = (struct_fields(self.module, token), format!("{name}Args"));
        self.plain_struct(name, name, &object.spec.description, &fields)?;
        if object.is_input {
            self.arguments(&args, name, name, &object.spec.description, &fields)?;
            self.input(name, &args)?;
        }
        self.output(name, name, self.getters(name, &fields, true))?;
        if self.shapes.pointers.contains(token) {
            self.pointer(name, self.getters(name, &fields, false))?;
            if object.is_input {
                self.pointer_input(name, &args)?;
                self.emit("object_pointer.go", json!({"name": name}))?;
            }
        }
        self.collections(token, object.is_input)
    }

    fn enumeration(&mut self, token: &str, spec: &EnumSpec) -> Result<(), Error> {
        let (name, constants) = (&self.names.types[token], &self.names.enum_members[token]);
        let members = constants.iter().zip(&spec.values).map(|(constant, value)| {
            json!({"name": constant, "value": quoted(&value.value), "doc": line_comment("\t//", &value.description)})
        });
        let doc = line_comment("//", &spec.description);
        self.emit("enum.go", json!({"name": name, "doc": doc, "members": members.collect::<Vec<_>>()}))?;
        self.done.types.push(name.clone());
        self.done.constants.extend_from_slice(constants);
        self.input(name, name)?;
        self.output(name, name, Vec::new())?;
        self.pointer(name, Vec::new())?;
        self.pointer_input(name, name)?;
        self.collections(token, true)
    }

    fn collections(&mut self, token: &str, is_input: bool) -> Result<(), Error> {
        let element = &self.names.types[token];
        for nesting in self.shapes.collections_of(token) {
            let (inner, outer) = nesting.split_at(nesting.len() - 1);
            let (name, item) = (format!("{element}{}", suffix(nesting)), format!("{element}{}", suffix(inner)));
            let plain = format!("{}{element}", prefix(nesting));
            if is_input {
                self.emit(
                    "collection.go",
                    json!({"name": name, "container": prefix(outer), "item": item, "plain": plain}),
                )?;
                self.done.types.push(name.clone());
                self.input(&name, &name)?;
            }
            self.output(&name, &plain, Vec::new())?;
            let (method, key) = if outer == [Collection::Array] { ("Index", "Int") } else { ("MapIndex", "String") };
            self.emit("index.go", json!({"name": name, "item": item, "method": method, "key": key}))?;
        }
        Ok(())
    }

    fn plain_struct(&mut self, name: &str, owner: &str, description: &str, fields: &[Field]) -> Result<(), Error> {
        self.done.types.push(name.into());
        let doc = line_comment("//", description);
        self.emit("struct.go", json!({"name": name, "doc": doc, "fields": self.fields(owner, fields, Form::Plain)}))
    }

    /// A struct of inputs, which resolves to `plain`.
    fn arguments(
        &mut self,
        name: &str,
        owner: &str,
        plain: &str,
        description: &str,
        fields: &[Field],
    ) -> Result<(), Error> {
        self.done.types.push(name.into());
        let (doc, fields) = (line_comment("//", description), self.fields(owner, fields, Form::Input));
        self.emit("arguments.go", json!({"name": name, "doc": doc, "plain": plain, "fields": fields}))
    }

    /// The interface `{name}Input`, and its methods on `receiver`.
    fn input(&mut self, name: &str, receiver: &str) -> Result<(), Error> {
        self.done.types.push(format!("{name}Input"));
        self.emit("input.go", json!({"name": name, "receiver": receiver}))
    }

    fn pointer_input(&mut self, name: &str, receiver: &str) -> Result<(), Error> {
        self.done.functions.push(format!("{name}Ptr"));
        self.input(&format!("{name}Ptr"), receiver)
    }

    fn output(&mut self, name: &str, plain: &str, getters: Vec<Value>) -> Result<(), Error> {
        self.done.outputs.push(format!("{name}Output"));
        self.emit("output.go", json!({"name": name, "plain": plain, "getters": getters}))
    }

    fn pointer(&mut self, name: &str, getters: Vec<Value>) -> Result<(), Error> {
        self.output(&format!("{name}Ptr"), &format!("*{name}"), getters)?;
        self.emit("pointer.go", json!({"name": name}))
    }

    fn getters(&self, owner: &str, fields: &[Field], is_present: bool) -> Vec<Value> {
        let getter = |(field, name): (&Field, String)| json!({"name": name, "type": self.names.output(&field.spec.ty, field.is_required && is_present)});
        fields.iter().zip(field_names(owner, fields)).map(getter).collect()
    }

    fn fields(&self, owner: &str, fields: &[Field], form: Form) -> Vec<Value> {
        let declare = |(field, name): (&Field, String)| {
            let ty = match form {
                Form::Plain => self.names.plain(&field.spec.ty, field.is_required),
                Form::Input => self.names.input(&field.spec.ty, field.is_required),
                Form::Output => self.names.output(&field.spec.ty, field.is_required),
            };
            json!({"name": name, "type": ty, "tag": tag(field, form), "doc": line_comment("\t//", &field.spec.description)})
        };
        fields.iter().zip(field_names(owner, fields)).map(declare).collect()
    }
}

/// Beside Pulumi's key, what the SDK's runtime must do about the field.
fn tag(field: &Field, form: Form) -> String {
    let mut tag = format!("pulumi:{}", quoted(field.wire_name));
    if let Some(constant) = field.spec.constant.as_ref().filter(|_| form != Form::Output) {
        tag += &format!(" constant:{}", quoted(constant));
    }
    if form == Form::Input && field.is_demanded() {
        tag += r#" required:"true""#;
    }
    if form != Form::Plain && field.spec.secret {
        tag += r#" secret:"true""#;
    }
    if tag.contains('`') { quoted(&tag) } else { format!("`{tag}`") }
}
