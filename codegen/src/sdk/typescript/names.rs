//! TypeScript's names for a module's members.

use std::collections::BTreeMap;

use aznative_schema::EnumSpec;

use crate::sdk::layout::{Module, Object, type_name};
use crate::sdk::names::{
    Scope, collapse_underscores, enum_member_words, identifier, pascal_case, upper_first, with_endings,
};
use crate::sdk::text::quoted;

const KEYWORDS: &[&str] = &[
    "arguments",
    "await",
    "break",
    "case",
    "catch",
    "class",
    "const",
    "continue",
    "debugger",
    "default",
    "delete",
    "do",
    "else",
    "enum",
    "eval",
    "export",
    "extends",
    "false",
    "finally",
    "for",
    "function",
    "if",
    "implements",
    "import",
    "in",
    "instanceof",
    "interface",
    "let",
    "new",
    "null",
    "package",
    "private",
    "protected",
    "public",
    "return",
    "static",
    "super",
    "switch",
    "this",
    "throw",
    "true",
    "try",
    "typeof",
    "var",
    "void",
    "while",
    "with",
    "yield",
];
/// What the declarations import, and the root's helpers.
const TAKEN: &[&str] = &["pulumi", "t", "own", "globalThis", "NULL", "withApiVersion", "invokeWithApiVersion"];

pub fn binding(name: &str) -> String {
    let name = identifier(name);
    if KEYWORDS.contains(&name.as_str()) { format!("_{name}") } else { name }
}

pub fn property_key(wire_name: &str) -> String {
    if wire_name.is_ascii() && identifier(wire_name) == wire_name { wire_name.to_owned() } else { quoted(wire_name) }
}

pub fn enum_members(enum_name: &str, spec: &EnumSpec) -> Vec<String> {
    let mut scope = Scope::reserving(&[]);
    let member = |value| {
        let name = collapse_underscores(&identifier(&upper_first(enum_member_words(value))));
        scope.claim(&format!("{}{name}", if name.starts_with('_') { enum_name } else { "" }), "_")
    };
    spec.values.iter().map(member).collect()
}

/// By token, or in the module's order. Resources and functions are declared in `index`, types in `definitions`.
pub struct Names<'a> {
    /// The arguments add `Args`.
    pub resources: Vec<String>,
    pub functions: Vec<FunctionNames>,
    pub inputs: BTreeMap<&'a str, String>,
    pub plain_inputs: BTreeMap<&'a str, String>,
    pub outputs: BTreeMap<&'a str, String>,
    pub enums: BTreeMap<&'a str, String>,
    /// What `index` calls the types whose own names it uses for something else.
    pub renamed: BTreeMap<String, String>,
}

pub struct FunctionNames {
    /// The `Output` form adds `Output`.
    pub function: String,
    /// The interfaces add `Args`, `OutputArgs` and `Result`.
    pub stem: String,
}

impl<'a> Names<'a> {
    pub fn new(module: &Module<'a>, submodules: &[&str]) -> Self {
        let class_name = |token: &str| pascal_case(type_name(token));
        let mut index = Scope::reserving(&[TAKEN, submodules].concat());
        let resource =
            |name| index.claim_family(&class_name(name), "Resource", |name| with_endings(name, &["", "Args"]));
        let resources = module.resources.iter().map(|resource| resource.name).map(resource).collect();
        let function = |name| FunctionNames {
            function: index.claim_family(&binding(name), "_", |name| with_endings(name, &["", "Output"])),
            stem: index
                .claim_family(&class_name(name), "_", |name| with_endings(name, &["Args", "OutputArgs", "Result"])),
        };
        let functions = module.functions.iter().map(|function| function.name).map(function).collect();

        let mut definitions = Scope::reserving(&[]);
        let enums: BTreeMap<_, _> =
            module.enums.keys().map(|token| (*token, definitions.claim(&class_name(token), "Enum"))).collect();
        let mut objects = |is_wanted: fn(&Object) -> bool, ending: &str| -> BTreeMap<&'a str, String> {
            let tokens = module.objects.iter().filter(|(_, object)| is_wanted(object)).map(|(token, _)| *token);
            let family = |name: &str| with_endings(name, &[ending]);
            tokens.map(|token| (token, definitions.claim_family(&class_name(token), "Type", family) + ending)).collect()
        };
        let inputs = objects(|object| object.is_input, "Args");
        let outputs = objects(|object| object.is_output, "");
        let plain_inputs = objects(|object| object.is_plain_input, "");

        let mut hidden = Vec::new();
        for (names, label) in [(&inputs, "Input"), (&outputs, "Type"), (&plain_inputs, "Type"), (&enums, "Enum")] {
            for name in names.values() {
                if index.has(name) { hidden.push((name, label)) } else { _ = index.claim(name, "") }
            }
        }
        let rename = |(name, label): (&String, &str)| {
            let wish =
                name.strip_suffix("Args").map_or_else(|| format!("{name}{label}"), |stem| format!("{stem}{label}Args"));
            (name.clone(), index.claim(&wish, "_"))
        };
        let renamed = hidden.into_iter().map(rename).collect();
        Names { resources, functions, inputs, plain_inputs, outputs, enums, renamed }
    }
}
