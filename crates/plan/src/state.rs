//! A resource as the stack stores it. Only this file names the keys, which `docs/contributing/architecture.md` describes.

use aznative_catalog::ArmId;
use aznative_messages::Refused;
use pulumi_value::{Map, Path, State, Step, Value};

use crate::error::Result;
use crate::paths::Paths;
use crate::values::{Body, Inputs, Leaves, Outputs, Versions, WirePath};

/// State without a number is format 1: that of release 0.1.0, and of pulumi-azure-native.
const FORMAT: u64 = 3;

/// Programs can read these two.
pub const API_VERSION: &str = "azureApiVersion";
const EXTRA_OUTPUTS: &str = "azureExtraOutputs";
const NAMES_VERSION: &str = "__shape";
const IMPORTED: &str = "__imported";
const FILLED: &str = "__filled";
/// pulumi-azure-native reads `__createBeforeDelete` and `__orig_state` too, so both keep its spelling.
const RANDOM_NAME: &str = "__createBeforeDelete";
const ORIGINAL: &str = "__orig_state";
/// What an import's inputs hold besides the resource's own.
pub const IMPORT_KEYS: [&str; 3] = [IMPORTED, API_VERSION, NAMES_VERSION];
const RECORD: &str = "__aznative";
const FORMAT_1_ATTEMPTED: &str = "__attempted";
const PEER_V2_INPUTS: &str = "__inputs";
const ENGINE_KEYS: [&str; 2] = ["__defaults", "__internal"];

/// Among the provider's own inputs: the subscription that it found, where its settings name none.
pub const PINNED_SUBSCRIPTION: &str = "__subscriptionId";
/// Among an append blob's outputs: how long its last source was.
pub const SOURCE_LENGTH: &str = "__sourceLength";

pub const VERSION_SUFFIX: &str = "?api-version=";

#[derive(Clone, Debug, Default)]
pub struct Stored {
    pub id: ArmId,
    /// An import's id may end in `?api-version=...`.
    pub version_in_id: Option<String>,
    pub inputs: Inputs,
    pub outputs: Outputs,
    pub record: Record,
    /// The fields of a format 1 or 2 record. `plan::open` converts them into `record`, and leaves None here.
    pub earlier: Option<EarlierFormat>,
}

/// What formats 1 and 2 kept in place of `carriedPaths`. Reading it takes the catalog.
#[derive(Clone, Debug, Default)]
pub struct EarlierFormat {
    /// A copy of what an import found, or of the body last sent after one.
    pub carried: Option<Body>,
    /// The lists of children in it that a write had shown to be the program's.
    pub claimed: Vec<String>,
    /// It is of format 1, so pulumi-azure-native may have written it.
    pub is_unnumbered: bool,
}

/// What the provider remembers of a resource, beside its inputs and outputs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// The last write failed, so the next run has to write again.
    pub is_unfinished: bool,
    /// None while the outputs are the baseline, as they mostly are.
    pub baseline: Option<Body>,
    /// What failed updates declared. Some of it may have landed, and is the program's to take back.
    pub attempted: Option<Body>,
    /// What Azure had before those updates, wherever they changed what was not the program's.
    pub found: Option<Body>,
    /// The undeclared values that go with every write as Azure has them, such as a firewall that an import found.
    pub carried: Option<Paths>,
    /// Where a refresh has found an undeclared value that someone has set since the last write. For `aznative drift`.
    pub set_by_others: Vec<WirePath>,
    /// No update has sent the whole body since the import, so Azure may lack a secret that the program declares.
    pub never_written: bool,
    /// Where the inputs hold an import's value only because `ignoreChanges` made the engine copy it.
    pub ignored_imports: Vec<WirePath>,
    /// Digests of the secrets that have left the state, in case Azure shows one again.
    pub former_secrets: Vec<String>,
    /// What a resource that always exists, such as a blob service, had before the program wrote its values.
    pub original: Option<Body>,
    /// The paths of immutable marks that Azure has disproved, by changing the value in place. A region that has
    /// drifted is there as `location=westeurope`, with the one that was declared.
    pub changed_in_place: Vec<String>,
    /// Tells the resource that one create made from an earlier one at the same id.
    pub creation: Option<String>,
    /// The host of the ARM that last had the resource.
    pub cloud: Option<String>,
}

impl Stored {
    pub fn decode(state: State) -> Result<Stored> {
        let State { id, mut inputs, mut outputs } = state;
        // v2 made the whole of its inputs one secret, whatever they held.
        if let Some(Value::Object(nested)) = outputs.remove(PEER_V2_INPUTS).map(Value::into_plain)
            && inputs.is_empty()
        {
            inputs = nested;
        }
        let (inputs, original) = (Inputs::decode(inputs), take_body(&mut outputs, ORIGINAL));
        let (record, earlier) = match outputs.remove(RECORD) {
            Some(record) => Record::decode(record)?,
            None => Record::of_format_1(&mut outputs),
        };
        let (id, version) = id.split_once(VERSION_SUFFIX).unwrap_or((&id, ""));
        Ok(Stored {
            id: ArmId::new(id),
            version_in_id: (!version.is_empty()).then(|| version.to_owned()),
            inputs,
            outputs: Outputs {
                versions: Versions::take(&mut outputs),
                extras: outputs.remove(EXTRA_OUTPUTS),
                values: outputs,
            },
            record: Record { original, ..record },
            earlier,
        })
    }
}

/// `get` passes its arguments to Read as both inputs and outputs, where a refresh passes real outputs.
pub fn is_from_get(state: &State) -> bool {
    !state.inputs.is_empty() && state.inputs == state.outputs
}

impl Inputs {
    pub fn decode(mut values: Map) -> Inputs {
        values.retain(|key, _| !ENGINE_KEYS.contains(&key.as_str()));
        let mut is_set = |key| values.remove(key).is_some_and(|flag| flag.plain() != &Value::Bool(false));
        let (is_imported, has_random_name) = (is_set(IMPORTED), is_set(RANDOM_NAME));
        let filled = take_text(&mut values, FILLED).unwrap_or_default().split_whitespace().map(str::to_owned).collect();
        Inputs { versions: Versions::take(&mut values), values, is_imported, has_random_name, filled }
    }

    pub fn encode(self) -> Map {
        let Inputs { mut values, versions, is_imported, has_random_name, filled } = self;
        versions.put(&mut values);
        values.extend((!filled.is_empty()).then(|| (FILLED.to_owned(), filled.join(" ").into())));
        let flags = [(IMPORTED, is_imported), (RANDOM_NAME, has_random_name)].into_iter();
        values.extend(flags.filter(|(_, is_set)| *is_set).map(|(key, _)| (key.to_owned(), Value::Bool(true))));
        values
    }
}

impl Outputs {
    /// For a preview and for a function, whose outputs are not stored.
    pub fn encode_alone(mut self) -> Map {
        self.values.extend(self.versions.requests.map(|version| (API_VERSION.to_owned(), version)));
        self.values.extend(self.extras.map(|extras| (EXTRA_OUTPUTS.to_owned(), extras)));
        self.values
    }

    pub fn encode(self, mut record: Record) -> Map {
        let Outputs { mut values, versions, extras } = self;
        values.extend(extras.map(|extras| (EXTRA_OUTPUTS.to_owned(), extras)));
        versions.put(&mut values);
        values.extend(record.original.take().map(|body| (ORIGINAL.to_owned(), sealed(body))));
        values.insert(RECORD.to_owned(), record.encode());
        values
    }
}

impl Versions {
    fn take(values: &mut Map) -> Versions {
        let requests = values.remove(API_VERSION).filter(|version| !version.is_null());
        Versions { requests, names: take_text(values, NAMES_VERSION) }
    }

    fn put(self, values: &mut Map) {
        values.extend(self.requests.map(|version| (API_VERSION.to_owned(), version)));
        values.extend(self.names.map(|version| (NAMES_VERSION.to_owned(), version.into())));
    }
}

impl Record {
    /// For a create that may have landed. No write has succeeded, so the baseline is empty.
    pub fn of_failed_create() -> Record {
        Record { is_unfinished: true, baseline: Some(Body::default()), ..Record::default() }
    }

    /// No write has succeeded yet.
    pub fn follows_failed_create(&self) -> bool {
        self.baseline.as_ref().is_some_and(Body::is_blank)
    }

    /// The record of an action that may have run with these inputs.
    pub fn of_action_in_doubt(inputs: &Inputs) -> Record {
        Record {
            is_unfinished: true,
            attempted: Some(Body(Value::Object(inputs.clone().encode()))),
            ..Record::default()
        }
    }

    pub fn action_in_doubt(&self) -> Option<Inputs> {
        Some(Inputs::decode(self.attempted.as_ref()?.as_object()?.clone()))
    }

    fn of_format_1(outputs: &mut Map) -> (Record, Option<EarlierFormat>) {
        let (carried, attempted) = (take_body(outputs, IMPORTED), take_body(outputs, FORMAT_1_ATTEMPTED));
        // A failed create left no other trace. What an import found was none of our writing.
        let state = outputs.get("provisioningState").or_else(|| outputs.get("properties")?.get("provisioningState"));
        let has_failed = carried.is_none() && state.and_then(Value::as_str) == Some("Failed");
        let record = Record { is_unfinished: attempted.is_some() || has_failed, attempted, ..Record::default() };
        (record, Some(EarlierFormat { carried, claimed: Vec::new(), is_unnumbered: true }))
    }

    fn decode(record: Value) -> Result<(Record, Option<EarlierFormat>)> {
        let mut fields = record.as_object().cloned().unwrap_or_default();
        let format = fields.get("format").and_then(Value::to_text).unwrap_or_else(|| "unknown".to_owned());
        if !format.parse().is_ok_and(|format| (2..=FORMAT).contains(&format)) {
            return Err(Refused::new(
                format!("This resource's state has format {format}, and this provider reads formats up to {FORMAT}."),
                "Use the release of aznative that last deployed the stack, or a later one.",
            )
            .into());
        }
        let mut texts = |key| {
            fields
                .remove(key)
                .as_ref()
                .and_then(Value::as_array)
                .unwrap_or_default()
                .iter()
                .filter_map(Value::to_text)
                .collect::<Vec<_>>()
        };
        let (changed_in_place, former_secrets, claimed) =
            (texts("changedInPlace"), texts("formerSecrets"), texts("claimed"));
        let [ignored_imports, set_by_others] = ["ignoredImports", "setByOthers"]
            .map(|key| texts(key).iter().filter_map(|path| Path::parse(path)).map(WirePath).collect());
        let earlier = EarlierFormat { carried: take_body(&mut fields, "carried"), claimed, is_unnumbered: false };
        let record = Record {
            changed_in_place,
            former_secrets,
            ignored_imports,
            set_by_others,
            is_unfinished: fields.contains_key("unfinished"),
            never_written: fields.contains_key("neverWritten"),
            baseline: take_body(&mut fields, "baseline"),
            attempted: take_body(&mut fields, "attempted"),
            found: take_body(&mut fields, "found"),
            carried: fields.get("carriedPaths").map(Paths::of_leaves),
            original: None,
            creation: take_text(&mut fields, "creation"),
            cloud: take_text(&mut fields, "cloud"),
        };
        Ok((record, (format == "2").then_some(earlier)))
    }

    fn encode(self) -> Value {
        let paths =
            |all: Vec<String>| (!all.is_empty()).then(|| Value::Array(all.into_iter().map(Value::from).collect()));
        let fields = [
            ("format", Some(Value::Number(FORMAT.into()))),
            ("unfinished", self.is_unfinished.then_some(Value::Bool(true))),
            // The marks within these two stay, because they say what is secret in Azure's later answers.
            ("baseline", self.baseline.map(|body| body.0.secret())),
            ("attempted", self.attempted.map(|body| body.0.secret())),
            ("found", self.found.map(sealed)),
            // A key may be a secret.
            ("carriedPaths", self.carried.map(|paths| paths.to_value().secret_if(paths != Paths::All))),
            ("neverWritten", self.never_written.then_some(Value::Bool(true))),
            ("ignoredImports", paths(self.ignored_imports.iter().map(|path| path.0.to_string()).collect())),
            ("setByOthers", paths(self.set_by_others.iter().map(|path| path.0.to_string()).collect())),
            ("formerSecrets", paths(self.former_secrets).map(Value::secret)),
            ("changedInPlace", paths(self.changed_in_place)),
            ("creation", self.creation.map(Value::from)),
            ("cloud", self.cloud.map(Value::from)),
        ];
        Value::Object(fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
    }
}

/// A patch's `original` and `baseline`. A body would not say where a path ends and an object that is its value begins.
impl Leaves {
    pub fn decode(stored: Option<&Body>) -> Leaves {
        let leaf = |pair: &Value| {
            let keys = pair.get("path")?.as_array()?.iter().filter_map(Value::as_str).map(Step::from);
            Some((WirePath(Path(keys.collect())), pair.get("value").cloned().unwrap_or_default().secret()))
        };
        Leaves(stored.and_then(|stored| stored.as_array()).into_iter().flatten().filter_map(leaf).collect())
    }

    pub fn encode(self) -> Body {
        let pair = |(path, value): (WirePath, Value)| {
            let path = Value::Array(path.keys().map(Value::from).collect());
            Value::Object(Map::from_iter([("path".to_owned(), path), ("value".to_owned(), value)]))
        };
        Body(Value::Array(self.0.into_iter().map(pair).collect()))
    }
}

/// One secret, whatever it holds.
fn sealed(body: Body) -> Value {
    Value::from(body.reveal()).secret()
}

fn take_body(values: &mut Map, key: &str) -> Option<Body> {
    values.remove(key).map(|body| Body(body.into_plain()))
}

fn take_text(values: &mut Map, key: &str) -> Option<String> {
    values.remove(key)?.to_text().filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn state(inputs: serde_json::Value, outputs: serde_json::Value) -> State {
        let map = |json| Value::from(json).as_object().cloned().unwrap();
        State { id: "/a/b?api-version=1".into(), inputs: map(inputs), outputs: map(outputs) }
    }

    #[test]
    fn a_record_survives_the_round_trip() {
        let body = |name: &str| Some(Body::from(json!({ name: 1 })));
        let record = Record {
            is_unfinished: true,
            baseline: body("baseline"),
            attempted: body("attempted"),
            found: body("found"),
            carried: body("carried").map(|body| Paths::of_leaves(&body)),
            never_written: true,
            ignored_imports: vec![WirePath::parse(r#"tags["a.b"]"#)],
            set_by_others: vec![WirePath::parse("properties.rules[1]")],
            former_secrets: vec!["digest".into()],
            original: body("original"),
            changed_in_place: vec!["zones".into()],
            creation: Some("c".into()),
            cloud: Some("localhost".into()),
        };
        let outputs = Outputs::default().encode(record.clone());
        let stored = Stored::decode(State { outputs, ..State::default() }).unwrap();
        assert_eq!((stored.record, stored.outputs), (record, Outputs::default()));
    }

    #[test]
    fn format_1_moves_into_the_record() {
        let outputs = json!({"name": "n", "azureApiVersion": "2", "__imported": {"a": 1}, "__attempted": {"b": 2}});
        let stored = Stored::decode(state(json!({"__imported": true, "a": 1}), outputs)).unwrap();
        assert_eq!((&*stored.id, stored.version_in_id.as_deref()), ("/a/b", Some("1")));
        assert!(stored.inputs.is_imported && stored.inputs.keys().eq(["a"]) && stored.outputs.keys().eq(["name"]));
        assert_eq!(stored.outputs.versions.of_requests(), Some("2"));
        assert_eq!(stored.earlier.unwrap().carried, Some(json!({"a": 1}).into()));
        assert!(stored.record.is_unfinished);
    }

    #[test]
    fn a_later_format_is_refused() {
        let error = Stored::decode(state(json!({}), json!({"__aznative": {"format": 4}}))).unwrap_err();
        assert!(error.to_string().contains("format 4"));
    }
}
