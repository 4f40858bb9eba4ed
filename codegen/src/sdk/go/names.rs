//! Go's names for a package's members, and its types for properties.

use std::collections::BTreeMap;

use aznative_schema::{EnumValueSpec, TypeSpec};

use super::shapes::{BUILT_IN_DEPTH, Shapes, nesting, prefix, suffix};
use crate::sdk::layout::{Field, Module, element, type_name};
use crate::sdk::names::{
    Scope, collapse_underscores, enum_member_words, identifier, pascal_case, upper_first, with_endings,
};

/// The methods and embedded fields of the types that get a field or a method for each property.
const TAKEN_MEMBERS: &[&str] = &[
    "ApplyT",
    "ApplyTWithContext",
    "CustomResourceState",
    "Elem",
    "ElementType",
    "GetProvider",
    "ID",
    "OutputState",
    "ProviderResourceState",
    "PulumiResourceName",
    "PulumiResourceType",
    "URN",
    // `go vet` insists on the standard library's signatures for methods of these names.
    "GobDecode",
    "GobEncode",
    "MarshalJSON",
    "MarshalXML",
    "ReadByte",
    "ReadRune",
    "UnmarshalJSON",
    "UnmarshalXML",
    "UnreadByte",
    "UnreadRune",
    "WriteByte",
];
const ROOT_HELPERS: &[&str] = &["Null", "WithAPIVersion", "InvokeWithAPIVersion"];

/// Field names, in the order of `fields`.
pub fn field_names(owner: &str, fields: &[Field]) -> Vec<String> {
    let conversions = ["Output", "OutputWithContext", "PtrOutput", "PtrOutputWithContext"];
    let is_taken = |name: &str| {
        let conversion = name.strip_prefix("To").and_then(|rest| rest.strip_prefix(owner));
        TAKEN_MEMBERS.contains(&name) || conversion.is_some_and(|ending| conversions.contains(&ending))
    };
    let mut scope = Scope::reserving(&[]);
    let name = |field: &Field| {
        let name = pascal_case(field.wire_name);
        scope.claim(&if is_taken(&name) { name + "_" } else { name }, "_")
    };
    fields.iter().map(name).collect()
}

/// By token, or in the module's order.
pub struct Names<'a> {
    pub resources: Vec<String>,
    pub functions: Vec<String>,
    /// Objects and enums.
    pub types: BTreeMap<&'a str, String>,
    pub enum_members: BTreeMap<&'a str, Vec<String>>,
}

impl<'a> Names<'a> {
    pub fn new(module: &Module<'a>, shapes: &Shapes) -> Self {
        let mut scope = Scope::reserving(if module.key.is_empty() { ROOT_HELPERS } else { &[] });
        let resource_family = |name: &str| {
            let mut family = with_endings(name, &["", "Input", "Output", "Args", "State"]);
            family.extend([format!("New{name}"), format!("Get{name}")]);
            family
        };
        let resources = module.resources.iter();
        let resources =
            resources.map(|r| scope.claim_family(&pascal_case(r.name), "Resource", resource_family)).collect();

        let mut tokens: Vec<&str> = module.objects.keys().chain(module.enums.keys()).copied().collect();
        tokens.sort_unstable();
        let mut types = BTreeMap::new();
        for token in tokens {
            let object = module.objects.get(token);
            let mut stems: Vec<String> = shapes.collections_of(token).map(|nesting| suffix(nesting)).collect();
            stems.push(String::new());
            stems.extend((object.is_none() || shapes.pointers.contains(token)).then(|| "Ptr".into()));
            let family = |name: &str| {
                let shaped =
                    stems.iter().flat_map(|stem| with_endings(&format!("{name}{stem}"), &["", "Input", "Output"]));
                shaped.chain(object.filter(|object| object.is_input).map(|_| format!("{name}Args"))).collect()
            };
            let mut name = pascal_case(type_name(token));
            if object.is_some() && module.resources.iter().any(|resource| resource.name.eq_ignore_ascii_case(&name)) {
                name += "Type";
            }
            types.insert(token, scope.claim_family(&name, if object.is_some() { "Type" } else { "Enum" }, family));
        }

        let mut functions = Vec::new();
        for function in &module.functions {
            let family =
                |name: &str| with_endings(name, &["", "Args", "Result", "Output", "OutputArgs", "ResultOutput"]);
            let mut name = pascal_case(function.name);
            if let Some(noun) = name.strip_prefix("Get").filter(|_| family(&name).iter().any(|name| scope.has(name))) {
                name = format!("Lookup{noun}");
            }
            functions.push(scope.claim_family(&name, "Function", family));
        }

        let mut enum_members = BTreeMap::new();
        for (token, spec) in &module.enums {
            let member = |value| scope.claim(&format!("{}{}", types[token], enum_member_ending(value)), "Value");
            enum_members.insert(*token, spec.values.iter().map(member).collect());
        }
        Names { resources, functions, types, enum_members }
    }

    /// The type of a plain value: `*string`, `[]Rule`.
    pub fn plain(&self, ty: &TypeSpec, is_required: bool) -> String {
        let Some((_, _, name)) = self.element_names(ty) else { return "interface{}".into() };
        let pointer = if takes_pointer(ty, is_required) { "*" } else { "" };
        format!("{pointer}{}{name}", prefix(&nesting(ty)))
    }

    /// `pulumi.StringPtrInput`, `RuleArrayInput`.
    pub fn input(&self, ty: &TypeSpec, is_required: bool) -> String {
        self.stem(ty, is_required) + "Input"
    }

    /// `pulumi.StringPtrOutput`, `RuleArrayOutput`.
    pub fn output(&self, ty: &TypeSpec, is_required: bool) -> String {
        let stem = self.stem(ty, is_required);
        if stem == "pulumi." { "pulumi.AnyOutput".into() } else { stem + "Output" }
    }

    fn stem(&self, ty: &TypeSpec, is_required: bool) -> String {
        let Some((package, name, _)) = self.element_names(ty) else { return "pulumi.".into() };
        let pointer = if takes_pointer(ty, is_required) { "Ptr" } else { "" };
        format!("{package}{name}{pointer}{}", suffix(&nesting(ty)))
    }

    /// The package and name in `…Input` and `…Output`, and the plain type. None if Go has only `interface{}` for it.
    fn element_names(&self, ty: &TypeSpec) -> Option<(&str, &str, &str)> {
        let (name, plain) = match element(ty) {
            TypeSpec::Object(token) | TypeSpec::Enum(token) => {
                let name = &self.types[token.as_str()];
                return Some(("", name, name));
            }
            TypeSpec::Boolean => ("Bool", "bool"),
            TypeSpec::Integer => ("Int", "int"),
            TypeSpec::Number => ("Float64", "float64"),
            TypeSpec::String | TypeSpec::OpenEnum(_) => ("String", "string"),
            TypeSpec::Asset => ("AssetOrArchive", "pulumi.AssetOrArchive"),
            _ => ("", "interface{}"),
        };
        (nesting(ty).len() <= BUILT_IN_DEPTH).then_some(("pulumi.", name, plain))
    }
}

fn takes_pointer(ty: &TypeSpec, is_required: bool) -> bool {
    let can_be_nil =
        matches!(ty, TypeSpec::Any | TypeSpec::Asset | TypeSpec::Array(_) | TypeSpec::Map(_) | TypeSpec::Union { .. });
    !is_required && !can_be_nil
}

/// `Premium` stays as it is; `Standard_LRS` and `read-only` become `_Standard_LRS` and `_Read_Only`.
fn enum_member_ending(value: &EnumValueSpec) -> String {
    let words = enum_member_words(value);
    let words = words.strip_prefix('$').unwrap_or(words);
    let words: Vec<String> = words.strip_suffix('-').unwrap_or(words).split('-').map(upper_first).collect();
    let name = collapse_underscores(&identifier(&words.join("_")));
    if name.contains('_') && !name.starts_with('_') { format!("_{name}") } else { name }
}
