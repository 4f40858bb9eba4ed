//! Python's names for a module's members and their properties.

use std::collections::BTreeMap;

use aznative_schema::EnumSpec;

use crate::sdk::layout::{Field, Module, Resource, type_name};
use crate::sdk::names::{Scope, collapse_underscores, enum_member_words, identifier, pascal_case, with_endings};

/// `exec` and `print` date from Python 2, but Pulumi's SDKs still avoid them.
const KEYWORDS: &[&str] = &[
    "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif", "else", "except",
    "exec", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal", "not", "or", "pass",
    "print", "raise", "return", "try", "while", "with", "yield",
];
/// Python's constants, and the built-in types that the runtime's type hints name.
const BUILT_INS: &[&str] = &["False", "None", "True", "bool", "dict", "float", "int", "list", "str"];

/// Pulumi's word breaks: `publicIPAddress` is `public_ip_address`, `iPAddress` is `i_p_address`, `podCIDRs` is
/// `pod_cidrs`, and `sha256Hash` is `sha256_hash`.
pub fn snake_case(name: &str) -> String {
    let chars: Vec<char> = identifier(name).chars().collect();
    let mut result = String::with_capacity(name.len() + 4);
    for (index, c) in chars.iter().enumerate() {
        if index > 0 && c.is_uppercase() {
            let ends_acronym = |next: &char| !next.is_uppercase() && !next.is_ascii_digit() && *next != 's';
            if !chars[index - 1].is_uppercase() || chars.get(index + 1).is_some_and(ends_acronym) {
                result.push('_');
            }
        }
        result.extend(c.to_lowercase());
    }
    if KEYWORDS.contains(&result.as_str()) {
        result.push('_');
    }
    result
}

/// Attribute names by wire name.
pub fn attributes<'a>(fields: impl IntoIterator<Item = Field<'a>>, reserved: &[&str]) -> BTreeMap<&'a str, String> {
    let mut scope = Scope::reserving(reserved);
    let mut names: BTreeMap<&str, String> = fields.into_iter().map(|field| (field.wire_name, String::new())).collect();
    for (wire_name, name) in &mut names {
        // Python mangles a name that starts with two underscores.
        let spelt = snake_case(wire_name);
        let spelt = if spelt.starts_with("__") { format!("x{spelt}") } else { spelt };
        *name = scope.claim(&spelt, "_");
    }
    names
}

/// An input and an output of the same wire name share their attribute.
pub fn resource_attributes<'a>(resource: &Resource<'a>) -> BTreeMap<&'a str, String> {
    let inherited = ["get", "get_provider", "package", "pulumi_resource_name", "pulumi_resource_type", "urn"];
    let reserved = inherited.into_iter().filter(|name| resource.is_provider || *name != "package");
    attributes(resource.inputs().into_iter().chain(resource.outputs()), &reserved.collect::<Vec<_>>())
}

/// Keyword parameters, in the order of `fields`: their attributes, unless the signature has that name already.
pub fn parameters(fields: &[Field], attributes: &BTreeMap<&str, String>, taken: &[&str]) -> Vec<String> {
    let mut scope = Scope::reserving(taken);
    fields.iter().map(|field| scope.claim(&attributes[field.wire_name], "_")).collect()
}

pub fn enum_members(enum_name: &str, spec: &EnumSpec) -> Vec<String> {
    let mut scope = Scope::reserving(&[]);
    let member = |value| {
        let name = snake_case(enum_member_words(value));
        let prefix = if name.starts_with('_') { snake_case(enum_name) } else { String::new() };
        scope.claim(&collapse_underscores(&format!("{prefix}{name}").to_uppercase()), "_")
    };
    spec.values.iter().map(member).collect()
}

/// By token, or in the module's order.
pub struct Names<'a> {
    pub resources: Vec<ResourceNames>,
    pub functions: Vec<FunctionNames>,
    /// `FooArgs`; its typed dict adds `Dict`.
    pub inputs: BTreeMap<&'a str, String>,
    /// `Foo`, as the arguments of functions are also known.
    pub plain_inputs: BTreeMap<&'a str, String>,
    pub outputs: BTreeMap<&'a str, String>,
    pub enums: BTreeMap<&'a str, String>,
}

pub struct ResourceNames {
    pub class: String,
    pub args: String,
}

pub struct FunctionNames {
    /// The `Output` form adds `_output`.
    pub function: String,
    pub result: String,
}

impl<'a> Names<'a> {
    pub fn new(module: &Module<'a>, submodules: &[&str]) -> Self {
        let mut scope = Scope::reserving(&[BUILT_INS, submodules, &["outputs", "NULL"]].concat());
        let class_name = |token: &str| pascal_case(type_name(token));
        let with_dict = |name: &str| with_endings(name, &["", "Dict"]);
        let objects = || module.objects.iter();

        let classes: Vec<String> =
            module.resources.iter().map(|r| scope.claim(&class_name(r.name), "Resource")).collect();
        let mut inputs = BTreeMap::new();
        for (token, _) in objects().filter(|(_, object)| object.is_input) {
            let stem = scope.claim_family(&class_name(token), "Type", |name| with_endings(name, &["Args", "ArgsDict"]));
            inputs.insert(*token, stem + "Args");
        }
        let with_args = |class: String| {
            let args = scope.claim_family(&class, "Init", |name| with_endings(name, &["Args"])) + "Args";
            ResourceNames { class, args }
        };
        let resources = classes.into_iter().map(with_args).collect();
        let mut functions = Vec::new();
        for function in &module.functions {
            let result = format!("{}Result", class_name(function.name));
            functions.push(FunctionNames {
                function: scope
                    .claim_family(&snake_case(function.name), "_", |name| with_endings(name, &["", "_output"])),
                result: scope.claim_family(&result, "Type", |name| vec![name.into(), format!("Awaitable{name}")]),
            });
        }
        let enums = module.enums.keys().map(|token| (*token, scope.claim(&class_name(token), "Enum"))).collect();
        let plain_inputs = objects()
            .filter(|(_, object)| object.is_plain_input)
            .map(|(token, _)| (*token, scope.claim_family(&class_name(token), "Type", with_dict)))
            .collect();
        let mut scope = Scope::reserving(BUILT_INS);
        let outputs = objects()
            .filter(|(_, object)| object.is_output)
            .map(|(token, _)| (*token, scope.claim(&class_name(token), "Type")))
            .collect();
        Names { resources, functions, inputs, plain_inputs, outputs, enums }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_break_where_pulumi_breaks_them() {
        for (name, expected) in [
            ("iPAddress", "i_p_address"),
            ("publicIPAddress", "public_ip_address"),
            ("podCIDRs", "pod_cidrs"),
            ("diskSizeGB", "disk_size_gb"),
            ("SHA256Hash", "sha256_hash"),
            ("enableIPv6", "enable_i_pv6"),
            ("Standard_LRS", "standard__lrs"),
            ("TLS1_2", "tls1_2"),
            ("odata.type", "odata_type"),
            ("2fa", "_2fa"),
            ("lambda", "lambda_"),
        ] {
            assert_eq!(snake_case(name), expected);
        }
    }
}
