//! What the provider keeps among a resource's inputs and outputs. `docs/architecture.md` describes the format.

use pulumi_rpc::{Map, State, Value};

/// Inputs and outputs: the API version of the requests.
pub const API_VERSION: &str = "azureApiVersion";
/// Inputs and outputs: the version whose names they use, where that is another one.
pub const SHAPE: &str = "__shape";
/// Inputs: true while they are an import's and not yet a program's. Outputs: the body that the import found.
pub const IMPORTED: &str = "__imported";
/// Inputs: the name is random, so a replacement can be made before the old resource goes.
pub const RANDOM_NAME: &str = "__createBeforeDelete";
/// Outputs: a resource as it was before it was adopted.
pub const ORIGINAL: &str = "__orig_state";
/// Outputs: what a failed update declared. Some of it may have landed, and is the program's, not Azure's.
pub const ATTEMPTED: &str = "__attempted";
/// Outputs: where pulumi-azure-native v2 kept the inputs.
const V2_INPUTS: &str = "__inputs";

pub fn is_bookkeeping(key: &str) -> bool {
    matches!(
        key,
        API_VERSION | SHAPE | IMPORTED | RANDOM_NAME | ORIGINAL | ATTEMPTED | V2_INPUTS | "__defaults" | "__internal"
    )
}

pub fn text<'m>(values: &'m Map, key: &str) -> Option<&'m str> {
    values.get(key).and_then(Value::as_str).filter(|text| !text.is_empty())
}

/// Moves the inputs of pulumi-azure-native v2 to where they are today.
pub fn upgrade(mut state: State) -> State {
    if let (Some(stored), true) = (state.outputs.remove(V2_INPUTS), state.inputs.is_empty()) {
        // v2 made the whole of them one secret, whatever they held.
        if let Value::Object(inputs) = stored.into_plain() {
            state.inputs = inputs;
        }
    }
    state
}

/// Copies to new outputs what must outlive the old ones.
pub fn carry_over(old: &Map, new: &mut Map) {
    for key in [IMPORTED, ORIGINAL, ATTEMPTED] {
        if let (Some(value), false) = (old.get(key), new.contains_key(key)) {
            new.insert(key.to_owned(), value.clone());
        }
    }
}
