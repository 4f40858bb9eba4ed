//! Small helpers for the wire bodies and ids that services handle.

use aznative_arm::Method;
use aznative_catalog::path;
use pulumi_rpc::{Map, Value};

use crate::call::Call;
use crate::error::{Result, unless_gone};

/// Empty if there is none.
pub fn text<'v>(body: &'v Value, path: &str) -> &'v str {
    body.at(path).and_then(Value::as_str).unwrap_or_default()
}

pub fn items<'v>(body: &'v Value, path: &str) -> &'v [Value] {
    body.at(path).and_then(Value::as_array).unwrap_or_default()
}

pub fn entries<'v>(body: &'v Value, path: &str) -> impl Iterator<Item = (&'v String, &'v Value)> + use<'v> {
    body.at(path).and_then(Value::as_object).into_iter().flatten()
}

pub fn has(body: &Value, path: &str) -> bool {
    body.at(path).is_some_and(|value| !value.is_null())
}

pub fn is_true(body: &Value, path: &str) -> bool {
    body.at(path).map(Value::plain) == Some(&Value::Bool(true))
}

/// Makes the objects on the way, in place of whatever else stands there.
pub fn set(body: &mut Value, path: &str, value: impl Into<Value>) {
    if body.as_object().is_none() {
        *body = Value::empty_object();
    }
    let Some(object) = body.as_object_mut() else { return };
    match path.split_once('.') {
        Some((key, rest)) => set(object.entry(key.to_owned()).or_default(), rest, value),
        None => drop(object.insert(path.to_owned(), value.into())),
    }
}

/// The key of the map at `path` that is `name` in any case.
pub fn spelling<'v>(body: &'v Value, path: &str, name: &str) -> Option<&'v String> {
    entries(body, path).map(|(key, _)| key).find(|key| key.to_lowercase() == name.to_lowercase())
}

pub fn without_nulls(body: &Value, path: &str) -> Map {
    entries(body, path).filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// The start of an id, of so many segments.
pub fn head(id: &str, segments: usize) -> &str {
    id.match_indices('/').nth(segments).map_or(id, |(at, _)| &id[..at])
}

/// Counts from 1, and is empty beyond the end.
pub fn segment(id: &str, position: usize) -> &str {
    id.split('/').nth(position).unwrap_or_default()
}

pub fn name(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or_default()
}

pub fn parent(id: &str) -> &str {
    path::parent(id).unwrap_or_default()
}

/// True in an import and in `get`, where no program says which parts of the resource are its own.
pub fn is_undeclared(call: &Call) -> bool {
    call.inputs.is_empty()
}

/// Where these stand in `/subscriptions/S/resourceGroups/G/providers/P/type/NAME`.
pub const SUBSCRIPTION: usize = 2;
pub const GROUP: usize = 4;
pub const TOP_LEVEL: usize = 8;

impl Call<'_> {
    /// Another resource, at this one's API version. None if it does not exist.
    pub(super) async fn get(&self, id: &str) -> Result<Option<Value>> {
        let response = self.session.client.send(&self.request(Method::Get, id), &self.context).await;
        Ok(unless_gone(response)?.map(|response| response.body.into()))
    }
}
