//! Keeps secrets secret in all that comes back from Azure. The engine does so only at the top level.

use std::collections::BTreeMap;

use pulumi_rpc::{Map, Path, Step, Value};

use crate::plan::Place;

/// A shorter secret would turn up in unrelated texts by chance.
const SHORTEST_SOUGHT: usize = 6;

/// Where the secrets of some bodies are. Items of a list are not told apart, because Azure reorders them.
#[derive(Default)]
struct Outline {
    is_secret: bool,
    within: BTreeMap<String, Outline>,
}

#[derive(Default)]
pub struct Secrets {
    outline: Outline,
    texts: Vec<String>,
}

impl Secrets {
    /// Learns from wire bodies where their secrets are, and which texts they hold.
    pub fn of<'v>(bodies: impl IntoIterator<Item = &'v Value>) -> Secrets {
        let mut secrets = Secrets::default();
        bodies.into_iter().for_each(|body| learn(body, false, &mut secrets.outline, &mut secrets.texts));
        secrets
    }

    /// Also recognises the secret texts of a value that is not a wire body.
    pub fn and_texts_of(mut self, value: &Value) -> Secrets {
        learn(value, false, &mut Outline::default(), &mut self.texts);
        self.texts.sort();
        self.texts.dedup();
        self
    }

    pub fn texts(&self) -> Vec<String> {
        self.texts.clone()
    }

    /// Wraps what the program made secret, what repeats such a text, and what the specs or the overrides mark.
    pub fn conceal(&self, place: &Place, value: Value) -> Value {
        self.conceal_within(Some(&self.outline), place, value)
    }

    fn conceal_within(&self, outline: Option<&Outline>, place: &Place, value: Value) -> Value {
        if (outline.is_some_and(|outline| outline.is_secret) || place.secret) && !value.is_null() {
            return value.secret();
        }
        let place = place.narrowed(&value);
        match value {
            Value::Object(map) => {
                let conceal = |(key, inner): (String, Value)| {
                    let inner = self.conceal_within(
                        outline.and_then(|outline| outline.within.get(&key)),
                        &place.key(&key),
                        inner,
                    );
                    (key, inner)
                };
                Value::Object(map.into_iter().map(conceal).collect())
            }
            Value::Array(items) => {
                let place = place.item();
                Value::Array(items.into_iter().map(|item| self.conceal_within(outline, &place, item)).collect())
            }
            Value::String(text) => {
                let repeats = self.texts.iter().any(|secret| secret.len() >= SHORTEST_SOUGHT && text.contains(secret));
                Value::String(text).secret_if(repeats)
            }
            other => other,
        }
    }
}

fn learn(value: &Value, is_secret: bool, outline: &mut Outline, texts: &mut Vec<String>) {
    match value {
        Value::Secret(inner) => {
            outline.is_secret = true;
            learn(inner, true, &mut Outline::default(), texts);
        }
        Value::Array(items) => items.iter().for_each(|item| learn(item, is_secret, outline, texts)),
        Value::Object(map) => {
            for (key, inner) in map.iter().filter(|(_, inner)| is_secret || inner.any(&Value::is_secret)) {
                learn(inner, is_secret, outline.within.entry(key.clone()).or_default(), texts);
            }
        }
        Value::String(text) if is_secret && !text.is_empty() => texts.push(text.clone()),
        _ => {}
    }
}

/// The wire path of a value that has become a secret, and that the stored outputs still hold in clear text.
pub fn newly_secret(old: &Value, new: &Value, stored: &Value) -> Option<Path> {
    let within = |step: Step, old: Option<&Value>, new: &Value, stored: Option<&Value>| {
        let mut path = newly_secret(old?, new, stored?)?;
        path.0.insert(0, step);
        Some(path)
    };
    match new {
        _ if old.is_secret() || stored.is_secret() => None,
        Value::Secret(_) => (!stored.is_null()).then(Path::default),
        Value::Object(map) => {
            map.iter().find_map(|(key, inner)| within(key.as_str().into(), old.get(key), inner, stored.get(key)))
        }
        Value::Array(items) => {
            let (old, stored) = (old.as_array()?, stored.as_array()?);
            items.iter().enumerate().find_map(|(at, item)| within(Step::Index(at), old.get(at), item, stored.get(at)))
        }
        _ => None,
    }
}

/// Specs seldom mark what `listKeys` and its like return, so these go by name.
pub fn conceal_credentials(function: &str, result: &mut Map) {
    const WORDS: &[&str] =
        &["key", "secret", "password", "connectionstring", "token", "credential", "sas", "kubeconfig", "signature"];
    const LABELS: &[&str] = &[
        "name",
        "names",
        "id",
        "ids",
        "type",
        "time",
        "date",
        "on",
        "at",
        "permissions",
        "version",
        "link",
        "status",
        "state",
    ];
    fn is_credential(name: &str) -> bool {
        let name = name.to_lowercase();
        WORDS.iter().any(|word| name.contains(word))
    }
    fn is_label(name: &str) -> bool {
        let last_word = name.rfind(char::is_uppercase).map_or(name, |at| &name[at..]);
        LABELS.contains(&last_word.to_lowercase().as_str())
    }
    fn conceal(name: &str, value: &mut Value, within_credentials: bool) {
        let suspect = within_credentials || is_credential(name);
        match value {
            Value::Object(map) => map.iter_mut().for_each(|(key, inner)| conceal(key, inner, suspect)),
            Value::Array(items) => items.iter_mut().for_each(|item| conceal(name, item, suspect)),
            Value::String(_) if suspect && !is_label(name) => *value = std::mem::take(value).secret(),
            _ => {}
        }
    }
    let holds_credentials =
        is_credential(function) || ["Settings", "CallbackUrl"].iter().any(|word| function.contains(word));
    result.iter_mut().for_each(|(key, value)| conceal(key, value, holds_credentials));
}
