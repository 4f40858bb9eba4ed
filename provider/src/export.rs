//! What `pulumi stack export` prints.

use pulumi_rpc::{Map, SECRET, SIGNATURE, State, Value};
use serde::Deserialize;

use crate::error::{Error, Result};

#[derive(Deserialize)]
pub struct Export {
    deployment: Deployment,
}

#[derive(Deserialize)]
struct Deployment {
    resources: Option<Vec<Exported>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Exported {
    pub urn: String,
    #[serde(rename = "type")]
    pub token: String,
    pub id: String,
    custom: bool,
    /// It was only read, by `get`.
    pub external: bool,
    /// It has been replaced, and its delete is yet to come.
    pub delete: bool,
    /// It has been deleted, and its replacement is yet to come.
    pub pending_replacement: bool,
    pub protect: bool,
    /// Its provider's URN and id, with `::` between them.
    pub provider: String,
    inputs: serde_json::Value,
    pub outputs: serde_json::Value,
}

impl Export {
    pub fn parse(text: &str) -> Result<Export> {
        let refusal = |error| format!("this is not what `pulumi stack export` prints: {}", why_unreadable(&error));
        serde_json::from_str(text)
            .map_err(|error| Error::refused(refusal(error), "Run `pulumi stack export`, and give all that it prints"))
    }

    /// The resources that a provider serves, and the providers themselves. Each comes after all that it depends on.
    pub(crate) fn resources(&self) -> impl DoubleEndedIterator<Item = &Exported> {
        self.deployment.resources.iter().flatten().filter(|resource| resource.custom)
    }
}

impl Exported {
    /// An encrypted value becomes an unknown one, which fits any type.
    pub fn state(&self) -> State {
        let values = |json: &serde_json::Value| match decoded(json.clone().into()).into_plain() {
            Value::Object(values) => values,
            _ => Map::new(),
        };
        State { id: self.id.clone(), inputs: values(&self.inputs), outputs: values(&self.outputs) }
    }
}

/// The parser quotes a value of the wrong type, which may be a secret.
pub fn why_unreadable(error: &serde_json::Error) -> String {
    match error.is_data() && !error.to_string().starts_with("missing field") {
        true => format!("a value at line {} has the wrong type", error.line()),
        false => error.to_string(),
    }
}

fn decoded(value: Value) -> Value {
    match value {
        _ if value.get(SIGNATURE).and_then(Value::as_str) == Some(SECRET) => {
            let plain = value.get("plaintext").and_then(Value::as_str).map(serde_json::from_str::<serde_json::Value>);
            plain.and_then(|plain| plain.ok()).map_or(Value::Unknown, |plain| decoded(plain.into())).secret()
        }
        Value::Array(items) => Value::Array(items.into_iter().map(decoded).collect()),
        Value::Object(map) => Value::Object(map.into_iter().map(|(key, inner)| (key, decoded(inner))).collect()),
        scalar => scalar,
    }
}
