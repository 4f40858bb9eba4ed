//! The inputs of a program that would make a resource just as it is, and what of them stays unowned.

use aznative_catalog::{Direction, Param, Role};
use pulumi_rpc::Value;

use crate::body::items;
use crate::shape::from_wire;
use crate::state::Stored;
use crate::target::{Source, Target};
use crate::values::{Body, Inputs, WirePath};

/// `named` holds the parameters that the id gives. `live` has its secrets marked.
pub fn imported_inputs(target: &Target, named: Vec<(&'static Param, Value)>, live: &Body) -> Inputs {
    let writable = Body(target.writable(false).of(&target.body_place(), live).unwrap_or_default());
    let mut values = from_wire(target.body_shape(), &writable, Direction::Input);
    values.extend(named.into_iter().map(|(param, value)| (param.name.to_string(), value)));
    for field in target.body_shape().fields(Direction::Input).filter(|field| !field.is_hidden()) {
        if matches!(&field.role, Role::FromParam(param) if values.get(param.as_str()) == values.get(field.name.as_str()))
        {
            values.remove(field.name.as_str());
        }
    }
    let version_key = match target.version_param() {
        Some(param) => Some(param.name.as_str()),
        None => (target.source == Source::Hatch).then(|| target.shortest_hatch_key()),
    };
    values.extend(version_key.map(|key| (key.to_owned(), target.api_version.as_str().into())));
    Inputs { values, versions: target.versions(), is_imported: true, has_random_name: false }
}

/// Takes out of `old` each list of children that the program now leaves out and may never have declared, and gives
/// their paths. The engine copies an ignored value from an import into the inputs, where it looks declared. Only a
/// write learns from the engine that a list is not ignored, and so can claim it.
pub fn release_children(target: &Target, stored: &Stored, old: &mut Body, new: &Body) -> Vec<WirePath> {
    let record = &stored.record;
    let has_items =
        |body: &Option<Body>, path: &str| body.as_ref().is_some_and(|body| !items(body.at(path)).is_empty());
    let is_in_doubt = |path: &&str| {
        let is_claimed = record.has_claimed(path) || has_items(&record.attempted, path);
        has_items(&record.carried, path) && !is_claimed && !stored.inputs.is_imported
    };
    let is_left_out = |path: &&str| {
        let is_unknown = path.match_indices('.').any(|(end, _)| new.at(&path[..end]).is_some_and(Value::is_unknown));
        new.at(path).is_none() && !is_unknown
    };
    let lists = target.def().rules.child_lists().filter(is_in_doubt).filter(is_left_out);
    lists.filter(|path| !items(old.take(path).as_ref()).is_empty()).map(WirePath::parse).collect()
}
