//! The inputs of a program that would make a resource just as it is, and what of them stays unowned.

use aznative_catalog::{Direction, Mark, Param, Role};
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

/// Takes out of `old` each list of children that the program now leaves out of an imported resource, and gives their
/// paths. The engine copies an ignored value from the import into the inputs, where it looks as if it was declared.
pub fn release_children(target: &Target, stored: &Stored, old: &mut Body, new: &Body) -> Vec<WirePath> {
    let Some(carried) = stored.record.carried.as_ref().filter(|_| !stored.inputs.is_imported) else {
        return Vec::new();
    };
    let lists = target.def().rules.marks.iter().filter(|(_, mark)| matches!(mark, Mark::Children(_)));
    let is_left_out = |path: &&str| {
        let is_unknown = path.match_indices('.').any(|(end, _)| new.at(&path[..end]).is_some_and(Value::is_unknown));
        new.at(path).is_none() && !is_unknown && !items(carried.at(path)).is_empty()
    };
    let left_out = lists.map(|(path, _)| path.as_str()).filter(is_left_out);
    left_out.filter(|path| !items(old.take(path).as_ref()).is_empty()).map(WirePath::parse).collect()
}
