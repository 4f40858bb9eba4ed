use aznative_catalog::{Direction, Place, ResourceRef, Role, Type};
use pulumi_rpc::{ChangeRequest, CheckRequest, Engine, Map, Provider, State, Urn, Value};

use super::{catalog, target};
use crate::AzureProvider;
use crate::address;
use crate::shape::{Shape, from_wire};
use crate::target::SAFE_HATCH;

/// A value for every writable property, a few levels down.
fn sample(shape: Shape, depth: usize) -> Option<Value> {
    Some(match shape.ty()? {
        _ if shape.object().is_some() => Value::Object(sample_object(shape, depth.checked_sub(1)?)),
        Type::Bool => Value::Bool(true),
        Type::Integer(_) | Type::Number(_) => Value::number(7.0),
        Type::Const(tag) => tag.as_str().into(),
        Type::Array(_) => Value::Array(vec![sample(shape.items(), depth)?]),
        Type::Map(_) => Value::Object(Map::from([("key".to_owned(), sample(shape.child("key"), depth)?)])),
        Type::StringSet(_) => Value::Array(vec!["member".into()]),
        _ => "text".into(),
    })
}

fn sample_object(shape: Shape, depth: usize) -> Map {
    let fields = shape.fields(Direction::Input).filter(|field| field.role == Role::Plain);
    fields
        .filter_map(|field| Some((field.name.to_string(), sample(field.wire_path().fold(shape, Shape::child), depth)?)))
        .collect()
}

/// A resource that Azure holds just as its program declares it, with a name that the provider made up.
fn deployed(resource: ResourceRef) -> State {
    let target = target(resource);
    let mut inputs = sample_object(target.body_shape(), 2);
    for (at, param) in
        resource.def.params.iter().enumerate().filter(|(_, param)| param.place == Place::Path && !param.hidden)
    {
        let value = match param.default.as_ref() {
            Some(default) => default.to_json().into(),
            None if at == 0 && param.spans_segments => "/subscriptions/s".into(),
            None => format!("name{at}").into(),
        };
        inputs.insert(param.name.to_string(), value);
    }
    let mut outputs = from_wire(target.response_shape(), &target.shaped(&inputs).wire, Direction::Output);
    target.stamp(&mut inputs);
    target.stamp(&mut outputs);
    State { id: address::id_of(&target, &inputs, "s").unwrap(), inputs, outputs }
}

/// The same program after its author has renamed what the other version calls otherwise, and dropped what it lacks.
fn rewritten(old: &State, to: ResourceRef) -> Option<Map> {
    let target = target(to);
    let kept = old.inputs.iter().filter(|(name, _)| to.inputs().iter().any(|field| field.name == **name));
    let mut program: Map = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    let named = address::inputs_of(&target, &old.id)?.into_iter().filter(|(param, _)| !param.hidden);
    program.extend(named.map(|(param, value)| (param.name.to_string(), value)));
    Some(program)
}

async fn replacing(provider: &AzureProvider, resource: ResourceRef, old: &State, news: Map) -> (Map, Vec<String>) {
    let urn = Urn(format!("urn:pulumi:stack::project::{}::it", resource.token()));
    let check = CheckRequest { urn: urn.clone(), olds: old.inputs.clone(), news, seed: vec![1], autonaming: None };
    let news = provider.check(check).await.unwrap().values;
    let diff =
        provider.diff(ChangeRequest { urn, old: old.clone(), news: news.clone(), ignored: Vec::new() }).await.unwrap();
    (news, diff.changes.iter().filter(|change| change.replaces).map(|change| change.path.to_string()).collect())
}

#[tokio::test]
async fn moving_to_a_neighbouring_version_never_replaces() {
    let provider = AzureProvider::new(catalog(), Engine::default());
    // Nothing listens here, and nothing needs to: the location is given and no check has an id to look up.
    let settings = [("endpoint", "http://127.0.0.1:1"), ("subscriptionId", "s"), ("location", "westeurope")];
    provider.configure(settings.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect()).unwrap();
    let (mut moves, mut faults) = (0, Vec::new());
    for service in catalog().services().unwrap() {
        for pair in service
            .default_resources()
            .flat_map(|resource| service.versions_of(resource).windows(2).map(<[_]>::to_vec).collect::<Vec<_>>())
        {
            for (from, to) in [(pair[0], pair[1]), (pair[1], pair[0])] {
                let old = deployed(from);
                let mut note = |how: &str, paths: Vec<String>| {
                    moves += 1;
                    faults.extend(
                        (!paths.is_empty())
                            .then(|| format!("{} to {} {how}: {paths:?}", from.token(), to.api_version())),
                    );
                };
                // An id of the general form need not fit a version that allows only one scope.
                if let Some(mut program) = rewritten(&old, to) {
                    program.retain(|name, _| {
                        to.def
                            .auto_name
                            .and(from.def.auto_name)
                            .and(to.def.name_param())
                            .is_none_or(|param| param.name != *name)
                    });
                    note("by namespace", replacing(&provider, to, &old, program).await.1);
                }
                let mut program = old.inputs.clone();
                program.remove(crate::state::API_VERSION);
                let hatched =
                    program.clone().into_iter().chain([(SAFE_HATCH.to_owned(), to.api_version().into())]).collect();
                let (inputs, paths) = replacing(&provider, from, &old, hatched).await;
                note("by the hatch", paths);
                note("and back", replacing(&provider, from, &State { inputs, ..old.clone() }, program).await.1);
            }
        }
    }
    assert!(moves > 100_000, "only {moves} moves were tried");
    assert!(
        faults.is_empty(),
        "{} of {moves} moves replace:\n{}",
        faults.len(),
        faults[..faults.len().min(60)].join("\n")
    );
}

#[test]
fn neighbouring_versions_alias_each_other_and_the_default() {
    let selection = aznative_schema::Selection::parse(&["app", "consumption", "dns", "dbforpostgresql"]);
    let package = aznative_schema::package(catalog(), &selection, aznative_schema::Docs::Without).unwrap();
    let aliases =
        |token: &str| package.resources[token].aliases.iter().map(|alias| alias.token.as_str()).collect::<Vec<_>>();
    for (token, resource) in &package.resources {
        for alias in resource.aliases.iter().filter(|alias| package.resources.contains_key(&alias.token)) {
            assert!(aliases(&alias.token).contains(&token.as_str()), "{} does not alias {token}", alias.token);
        }
    }
    assert!(aliases("azure-native:app:ManagedEnvironment").contains(&"azure-native:app/v20221001:ManagedEnvironment"));
    assert!(aliases("azure-native:consumption:Budget").contains(&"azure-native:consumption/v20181001:Budget"));
    assert!(aliases("azure-native:dns:Zone").contains(&"azure-native:network:Zone"));
    let single = aliases("azure-native:dbforpostgresql:SingleServer");
    assert!(single.contains(&"azure-native:dbforpostgresql/v20171201:Server"));
    assert!(!single.contains(&"azure-native:dbforpostgresql:Server"), "that is the flexible server");
}
