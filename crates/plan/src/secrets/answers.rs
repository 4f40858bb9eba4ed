//! Keeps secrets secret in all that comes back from Azure. The engine does so only at the top level.

use std::collections::{BTreeMap, BTreeSet};

use aznative_catalog::{Trait, Traits, Type};
use pulumi_value::{SIGNATURE, Value};

use super::former::digest;
use crate::body::Place;
use crate::values::Body;

/// A shorter secret would turn up in unrelated texts by chance.
const SHORTEST_SOUGHT: usize = 6;
/// What stands before a credential in a connection string or a signed URL.
const CREDENTIAL_FIELDS: &[&str] =
    &["accountkey=", "sharedaccesskey=", "sharedaccesssignature=", "password=", ";pwd=", "&sig=", "?sig=", "?code="];

/// Where the secrets of some bodies are. Items of a list are not told apart, because Azure reorders them.
/// Keys and names are in lower case, because Azure respells them.
#[derive(Default)]
struct Outline {
    is_secret: bool,
    /// The program declares an object with keys here.
    has_keys: bool,
    within: BTreeMap<String, Outline>,
    /// The texts that the program declares here in clear.
    declared: BTreeSet<String>,
    /// The scalars that the stored outputs hold here as secrets.
    stored: BTreeSet<String>,
    /// The key that leads here stands in the program in clear.
    is_key_declared: bool,
    /// The key that leads here stands inside a secret in the stored outputs.
    was_key_secret: bool,
}

impl Outline {
    fn under(&mut self, key: &str) -> &mut Outline {
        self.within.entry(key.to_lowercase()).or_default()
    }

    /// `name_key` is where an item has its name.
    fn declares_item(&self, item: &Value, name_key: Option<&str>) -> bool {
        match name_key.and_then(|key| item.get(key)?.as_str().zip(self.within.get(&key.to_lowercase()))) {
            Some((name, names)) => {
                names.declared.contains(name) || names.declared.iter().any(|known| known.eq_ignore_ascii_case(name))
            }
            None => self.has_keys,
        }
    }
}

#[derive(Default)]
pub struct Secrets {
    outline: Outline,
    texts: Vec<String>,
    /// All that the inputs say in clear, in lower case.
    public: String,
    judges_names: bool,
    /// Digests of what was a secret once.
    former: BTreeSet<String>,
}

impl Secrets {
    /// Learns from the wire bodies that a program declares where their secrets are, and which texts they hold.
    pub fn of<'v>(bodies: impl IntoIterator<Item = &'v Body>) -> Secrets {
        let mut secrets = Secrets::default();
        bodies.into_iter().for_each(|body| learn(body, false, &mut secrets.outline, &mut secrets.texts));
        secrets
    }

    /// Also recognises the secret texts of a value that is not a wire body.
    pub fn and_texts_of(mut self, value: &Value) -> Secrets {
        learn(value, false, &mut Outline::default(), &mut self.texts);
        add_clear_texts(value, &mut self.public);
        self.texts.sort();
        self.texts.dedup();
        self
    }

    /// Also wraps what no program declares and a name such as `DB_PASSWORD` gives away: an entry of a map, or the
    /// value beside that name. A program that declares one in clear has made its own choice.
    pub fn judging_names(self) -> Secrets {
        Secrets { judges_names: true, ..self }
    }

    /// What an earlier answer held as a secret stays one, until the program declares it in clear. Azure may keep a
    /// value that the program has dropped, or that a failed update wrote.
    pub fn and_stored(mut self, place: &Place, answer: &Body) -> Secrets {
        remember(place, answer, false, &mut self.outline);
        self
    }

    /// Adds the secrets that have left the state, of which only digests remain.
    pub fn and_former(self, digests: &[String]) -> Secrets {
        Secrets { former: digests.iter().cloned().collect(), ..self }
    }

    /// Wraps what the program made secret, what repeats such a text, and what the specs or the overrides mark.
    pub fn conceal(&self, place: &Place, body: Body) -> Body {
        Body(self.concealer(false).conceal(Some(&self.outline), place, body.0))
    }

    /// For outputs. A parent's answer repeats its children, and only a child's own inputs say which of its values are
    /// secret, so a list with a child that is managed apart becomes one secret.
    pub fn conceal_with_children(&self, place: &Place, body: Body) -> Body {
        Body(self.concealer(self.outline.has_keys).conceal(Some(&self.outline), place, body.0))
    }

    /// Whether the inputs hold just this text in clear.
    pub fn is_public(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.public.split('\0').any(|public| public == text)
    }

    fn concealer(&self, seals_children: bool) -> Concealer<'_> {
        let sought = self.texts.iter().filter(|text| text.len() >= SHORTEST_SOUGHT).map(|text| text.to_lowercase());
        // A setting that repeats the resource's name must not make its id and its host name secret.
        let sought = sought.filter(|text| !self.public.contains(text)).collect();
        Concealer { sought, seals_children, judges_names: self.judges_names, former: &self.former }
    }
}

struct Concealer<'a> {
    former: &'a BTreeSet<String>,
    sought: Vec<String>,
    seals_children: bool,
    judges_names: bool,
}

impl Concealer<'_> {
    fn conceal(&self, outline: Option<&Outline>, place: &Place, value: Value) -> Value {
        self.conceal_entry(outline, place, value, false)
    }

    /// `is_suspect` says that its key names a credential, as in `"DB_PASSWORD": {"type": "String", "value": "..."}`.
    fn conceal_entry(&self, outline: Option<&Outline>, place: &Place, value: Value, is_suspect: bool) -> Value {
        if (outline.is_some_and(|outline| outline.is_secret) && !value.is_null()) || place.conceals(&value) {
            return value.secret();
        }
        let place = place.narrowed(&value);
        match value {
            // The engine cannot read an asset with a secret inside it.
            Value::Object(_) if value.get(SIGNATURE).is_some() => {
                let is_secret = value.any(&|inner| inner.as_str().is_some_and(|text| self.gives_away(text)));
                value.secret_if(is_secret)
            }
            Value::Object(map) => {
                let within = |key: &str| outline.and_then(|outline| outline.within.get(&key.to_lowercase()));
                let is_secret_key = |key: &String| {
                    self.gives_away(key) || within(key).is_some_and(|it| it.was_key_secret && !it.is_key_declared)
                };
                let has_secret_key = place.shape.object().is_none() && map.keys().any(is_secret_key);
                let own_name = map.iter().find(|(key, _)| is_pair_name(key)).and_then(|(_, name)| name.as_str());
                let is_credential_pair = is_suspect || (self.judges_names && own_name.is_some_and(names_a_credential));
                let conceal = |(key, inner): (String, Value)| {
                    let is_suspect = (is_credential_pair && is_pair_value(&key))
                        || (self.judges_names && place.shape.object().is_none() && names_a_credential(&key));
                    let is_undeclared =
                        |text: &str| !text.is_empty() && within(&key).is_none_or(|it| !it.declared.contains(text));
                    let is_given_away = is_suspect && inner.as_str().is_some_and(is_undeclared);
                    let inner = self.conceal_entry(within(&key), &place.key(&key), inner, is_suspect);
                    (key, inner.secret_if(is_given_away))
                };
                Value::Object(map.into_iter().map(conceal).collect()).secret_if(has_secret_key)
            }
            Value::Array(items) => {
                let item = place.item();
                let is_apart = |child| !outline.is_some_and(|it| it.declares_item(child, item.key_with(Trait::Name)));
                if self.seals_children && place.is_children() && items.iter().any(is_apart) {
                    return Value::from(Value::Array(items).reveal()).secret();
                }
                Value::Array(items.into_iter().map(|value| self.conceal(outline, &item, value)).collect())
            }
            scalar => {
                let is_secret = scalar.to_text().is_some_and(|text| {
                    let was_secret = |here: &Outline| here.stored.contains(&text) && !here.declared.contains(&text);
                    let is_declared = || outline.is_some_and(|here| here.declared.contains(&text));
                    let is_former = !self.former.is_empty() && self.former.contains(&digest(&place, &text));
                    outline.is_some_and(was_secret) || (is_former && !is_declared()) || self.gives_away(&text)
                });
                scalar.secret_if(is_secret)
            }
        }
    }

    fn gives_away(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.sought.iter().any(|secret| text.contains(secret))
            || CREDENTIAL_FIELDS.iter().any(|field| text.contains(field))
            || has_password_in_url(&text)
    }
}

/// As in `postgres://user:password@host`.
fn has_password_in_url(text: &str) -> bool {
    text.split("://").skip(1).any(|rest| {
        let authority = rest.split(|c: char| "/?#\"".contains(c) || c.is_whitespace()).next().unwrap_or_default();
        let password = authority.rsplit_once('@').and_then(|(login, _)| login.split_once(':'));
        password.is_some_and(|(_, password)| !password.is_empty())
    })
}

fn names_a_credential(name: &str) -> bool {
    // The first is an HTTP header, and variables abbreviate as the others do.
    let last_word = name.rsplit(['_', '-', '.']).next().unwrap_or(name).to_lowercase();
    ["authorization", "pass", "pw", "pat"].contains(&last_word.as_str())
        || Traits::guess(&name.replace(['.', ':'], ""), &Type::STRING).has(Trait::Credential)
}

/// The keys of `{"name": "DB_PASSWORD", "value": "..."}`, which specs spell in several ways.
fn is_pair_name(key: &str) -> bool {
    ["name", "key", "headerName"].iter().any(|known| known.eq_ignore_ascii_case(key))
}

fn is_pair_value(key: &str) -> bool {
    ["value", "headerValue"].iter().any(|known| known.eq_ignore_ascii_case(key))
}

fn learn(value: &Value, is_secret: bool, outline: &mut Outline, texts: &mut Vec<String>) {
    match value {
        Value::Secret(inner) => {
            outline.is_secret = true;
            learn(inner, true, outline, texts);
        }
        Value::Array(items) => items.iter().for_each(|item| learn(item, is_secret, outline, texts)),
        Value::Object(map) => {
            outline.has_keys |= !map.is_empty();
            for (key, inner) in map {
                let within = outline.under(key);
                within.is_key_declared |= !is_secret;
                learn(inner, is_secret, within, texts);
            }
        }
        Value::String(text) if is_secret => texts.extend((!text.is_empty()).then(|| text.clone())),
        Value::Number(number) if is_secret => texts.push(number.to_string()),
        scalar => outline.declared.extend(scalar.to_text()),
    }
}

fn add_clear_texts(value: &Value, all: &mut String) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| add_clear_texts(item, all)),
        Value::Object(map) => map.values().for_each(|inner| add_clear_texts(inner, all)),
        Value::String(text) => all.extend([text.to_lowercase().as_str(), "\0"]),
        _ => {}
    }
}

fn remember(place: &Place, value: &Value, is_secret: bool, outline: &mut Outline) {
    match value {
        // Sealed as a whole, which says nothing of any one value in it.
        Value::Secret(_) if place.is_children() => {}
        Value::Secret(inner) => remember(place, inner, true, outline),
        Value::Array(items) => items.iter().for_each(|item| remember(&place.item(), item, is_secret, outline)),
        Value::Object(map) => {
            for (key, inner) in map.iter().filter(|(_, inner)| is_secret || inner.any(&Value::is_secret)) {
                let within = outline.under(key);
                within.was_key_secret |= is_secret;
                remember(&place.key(key), inner, is_secret, within);
            }
        }
        scalar => outline.stored.extend(scalar.to_text().filter(|_| is_secret)),
    }
}
