//! `ResourceAction` and `ResourcePatch`, which act on any resource by its id, and never make or delete it.

mod action;
mod patch;
mod patch_write;

use async_trait::async_trait;
use aznative_catalog::naming::{Token, nearest, suggestion};
use aznative_catalog::{ArmId, Catalog, path};
use aznative_schema::OwnResource;
use pulumi_rpc::{ChangeKind, ChangeRequest, CheckRequest, Checked, Diff, Map, Outcome, Path, Run, State, Urn, Value};

use crate::body::Place;
use crate::check::{self, Report, validate};
use crate::error::{Error, Result};
use crate::secrets::Secrets;
use crate::session::Session;
use crate::shape::Shape;
use crate::state::{Record, Stored};
use crate::target::{HATCH, SAFE_HATCH, Source, Target};
use crate::values::{Body, Inputs, Outputs, Versions};

const RESOURCE_ID: &str = "resourceId";
const ACTION: &str = "action";
const BODY: &str = "body";

/// The behaviour in which an action and a patch differ.
#[async_trait]
trait Kind: Sync {
    fn check(&self, catalog: &'static Catalog, inputs: &Inputs, report: &mut Report);
    fn diff(&self, stored: &Stored, inputs: &Inputs) -> Diff;
    /// Fails if no write can succeed, so that the preview says so.
    fn permit_write(&self, _: &ById<'_>, _: &Stored, _: &Inputs) -> Result<()> {
        Ok(())
    }
    /// Notes in the ledger what it owns of the resource that it acts on.
    fn hold(&self, _: &ById<'_>, _: &Stored, _: &Inputs) {}
    /// `stored` is empty in a create, but for its id.
    async fn write(&self, call: &ById<'_>, stored: &Stored, inputs: &Inputs) -> Outcome<Map>;
    async fn refresh(&self, call: &ById<'_>, stored: Stored) -> Result<Option<Inputs>>;
    async fn delete(&self, call: &ById<'_>, stored: &Stored) -> Result<()>;
}

/// One of the engine's calls, for one of these resources.
#[derive(Clone, Copy)]
pub struct ById<'a> {
    session: &'a Session,
    urn: &'a Urn,
    own: OwnResource,
    run: Run,
}

impl<'a> ById<'a> {
    /// None for any other resource.
    pub fn of(session: &'a Session, urn: &'a Urn, run: Run) -> Option<ById<'a>> {
        Some(ById { session, urn, own: OwnResource::named(Token::parse(urn.token())?)?, run })
    }

    fn kind(&self) -> &'static dyn Kind {
        match self.own {
            OwnResource::Action => &action::Action,
            OwnResource::Patch => &patch::Patch,
        }
    }

    pub fn check(&self, request: CheckRequest) -> Checked {
        let (catalog, mut report) = (self.session.catalog, Report::default());
        if !validate::nesting(&request.news, &mut report) {
            return Checked { values: Map::new(), faults: report.faults };
        }
        let (mut inputs, previous) = (Inputs::decode(request.news), Inputs::decode(request.olds));
        let is_empty_list = |value: &Value| value.as_array().is_some_and(<[Value]>::is_empty);
        inputs.retain(|key, value| !(value.is_null() || (key == "triggers" && is_empty_list(value))));
        check::strip_versions(
            self.session,
            &Place::without_rules(Shape::default()),
            &|key| key == RESOURCE_ID,
            &mut inputs,
        );
        check::check_hatch(&inputs, false, &mut report);
        self.check_names(&inputs, &mut report);
        if inputs.get(RESOURCE_ID).is_some_and(|id| !id.is_unknown()) && resource_id(&inputs).is_err() {
            let example = "/subscriptions/S/resourceGroups/G/providers/Microsoft.Compute/virtualMachines/NAME";
            report
                .fail(Path::key(RESOURCE_ID), format!("`{RESOURCE_ID}` must be the id of a resource, as in {example}"));
        }
        inputs.versions = Versions { requests: version(catalog, &inputs, &previous, &mut report), names: None };
        let target = target_of(catalog, &inputs).ok().filter(|_| self.own == OwnResource::Patch);
        let place = target.map_or_else(|| Place::without_rules(Shape::default()), |it| it.body_place());
        if let Some(body) = inputs.get_mut(BODY) {
            *body = Secrets::default().conceal(&place, Body(std::mem::take(body))).0;
        }
        for (_, value) in inputs.iter_mut().filter(|(key, _)| [BODY, "triggers"].contains(&key.as_str())) {
            self.session.handed_out.lock().conceal(value);
        }
        self.kind().check(catalog, &inputs, &mut report);
        Checked { values: inputs.encode(), faults: report.faults }
    }

    fn check_names(&self, inputs: &Inputs, report: &mut Report) {
        let known: Vec<&str> = self.own.inputs().into_iter().map(|(name, ..)| name).collect();
        for key in inputs.keys().filter(|key| *key != SAFE_HATCH && !known.contains(&key.as_str())) {
            let hint = suggestion(&nearest(key, known.iter().copied()));
            let hint = if hint.is_empty() { format!(". What Azure is to get goes in `{BODY}`.") } else { hint };
            report.fail(Path::key(key), format!("`{key}` is not an input of {}{hint}", self.own.token().name));
        }
        for key in self.own.required_inputs().into_iter().filter(|key| !inputs.contains_key(*key)) {
            report.fail(Path::key(key), format!("`{key}` is required"));
        }
    }

    pub fn diff(&self, request: ChangeRequest) -> Outcome<Diff> {
        let (stored, inputs) = (decode(request.old)?, Inputs::decode(request.news));
        let diff = self.kind().diff(&stored, &inputs);
        match diff.changes.iter().any(|change| change.replaces) {
            true => self.session.ledger().release(self.urn),
            false => self.kind().hold(self, &stored, &inputs),
        }
        Ok(Diff { is_forced: stored.record.is_unfinished, ..diff })
    }

    /// The id is random, so it is never mistaken for that of the resource acted on.
    pub async fn create(&self, inputs: Map) -> Outcome<(String, Map)> {
        let id = if self.run.preview { String::new() } else { uuid::Uuid::new_v4().to_string() };
        let outputs = self.write(&Stored { id: ArmId::new(&id), ..Stored::default() }, inputs).await?;
        Ok((id, outputs))
    }

    pub async fn update(&self, request: ChangeRequest) -> Outcome<Map> {
        self.write(&decode(request.old)?, request.news).await
    }

    async fn write(&self, stored: &Stored, inputs: Map) -> Outcome<Map> {
        let inputs = Inputs::decode(inputs);
        self.kind().permit_write(self, stored, &inputs)?;
        if self.run.preview {
            return Ok(Outputs { versions: inputs.versions, ..Outputs::default() }.encode_alone());
        }
        self.kind().write(self, stored, &inputs).await
    }

    pub async fn read(&self, old: State) -> Outcome<Option<State>> {
        let stored = decode(old.clone())?;
        if stored.inputs.versions.requests.is_none() {
            let name = self.own.token().name;
            let message = format!("A {name} is nothing that Azure stores, so it cannot be imported or read.");
            return Err(Error::refused(message, "Declare it.").into());
        }
        Ok(self.kind().refresh(self, stored).await?.map(|inputs| State { inputs: inputs.encode(), ..old }))
    }

    /// None for an action.
    pub async fn inspect(&self, state: State) -> Result<Option<patch::Inspected>> {
        match self.own {
            OwnResource::Action => Ok(None),
            OwnResource::Patch => patch::inspect(self, decode(state)?).await.map(Some),
        }
    }

    pub async fn delete(&self, old: State) -> Outcome<()> {
        Ok(self.kind().delete(self, &decode(old)?).await?)
    }

    async fn state(&self, inputs: &Inputs, values: Map, record: Record) -> Map {
        let cloud = self.session.client.cloud_host().await.ok();
        Outputs { values, versions: inputs.versions.clone(), extras: None }.encode(Record { cloud, ..record })
    }
}

pub fn resource_id(inputs: &Inputs) -> Result<ArmId> {
    let id = inputs.get(RESOURCE_ID).and_then(Value::as_str).and_then(ArmId::parse);
    let is_plain = |id: &ArmId| !id.split('/').any(|segment| matches!(segment, "." | ".."));
    id.filter(is_plain).ok_or_else(|| {
        Error::refused(
            format!("`{RESOURCE_ID}` is not the id of a resource."),
            "Give one that starts with /, such as another resource's `id`.",
        )
    })
}

fn api_version(inputs: &Inputs) -> Result<&str> {
    inputs.versions.of_requests().ok_or_else(|| {
        Error::refused(format!("`{HATCH}` is not known."), "Set it to an API version that the resource has.")
    })
}

/// The API version of an action or a patch: the program's, else the one chosen last time for this type, else the newest
/// stable one. Keeping the last one stops a newer catalog from running an action again.
fn version(catalog: &'static Catalog, inputs: &Inputs, previous: &Inputs, report: &mut Report) -> Option<Value> {
    let given = |inputs: &Inputs| inputs.get(SAFE_HATCH).or(inputs.get(HATCH)).cloned();
    let id = match (given(inputs), resource_id(inputs)) {
        (None, Ok(id)) => id,
        (given, _) => return Some(given.unwrap_or(Value::Unknown)),
    };
    let arm_type = path::arm_type(&id);
    if given(previous).is_none()
        && resource_id(previous).is_ok_and(|had| path::arm_type(&had).eq_ignore_ascii_case(&arm_type))
    {
        return previous.versions.requests.clone();
    }
    let why = match catalog.best_for_id(&id).as_deref() {
        Ok([newest, ..]) => return Some(newest.api_version().into()),
        Ok([]) => format!("the catalog lacks the type {arm_type}"),
        Err(error) => error.to_string(),
    };
    report.fail(Path::key(HATCH), format!("`{HATCH}` is required, because {why}"));
    None
}

/// The resource that is acted on.
fn target_of(catalog: &'static Catalog, inputs: &Inputs) -> Result<Target> {
    let (id, version) = (resource_id(inputs)?, api_version(inputs)?);
    let token = match catalog.best_for_id(&id)?.first() {
        Some(best) => best.token(),
        None => Token { module: OwnResource::MODULE, namespace: None, name: "Resource" },
    };
    let newest = Target::of_token(catalog, &token.to_string())?;
    let exact = Some(newest.moved_to(version)).filter(|exact| exact.own.capture(&id).is_some());
    Ok(exact.unwrap_or(newest).pinned_to(version, Source::Hatch))
}

/// None if the two say the same. To make a value secret is no change, and nor is the case of a path.
fn change(key: &str, old: Option<&Value>, new: Option<&Value>) -> Option<ChangeKind> {
    match (old, new) {
        (None, None) => None,
        (None, Some(_)) => Some(ChangeKind::Add),
        (Some(_), None) => Some(ChangeKind::Delete),
        (Some(old), Some(new)) => {
            let is_same_path = || old.as_str().map(ArmId::new) == new.as_str().map(ArmId::new);
            let is_same = !new.has_unknown()
                && if [RESOURCE_ID, ACTION].contains(&key) { is_same_path() } else { old.reveal() == new.reveal() };
            (!is_same).then_some(ChangeKind::Update)
        }
    }
}

/// The inputs that differ. To name the version that was in use anyway is no change.
fn changes<'i>(old: &'i Inputs, new: &'i Inputs) -> Vec<(&'i str, ChangeKind)> {
    let is_same_version = change("", old.versions.requests.as_ref(), new.versions.requests.as_ref()).is_none();
    let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))).map(String::as_str);
    let keys = keys.filter(|key| !(is_same_version && [HATCH, SAFE_HATCH].contains(key)));
    keys.filter_map(|key| Some((key, change(key, old.get(key), new.get(key))?))).collect()
}

fn decode(state: State) -> Result<Stored> {
    Ok(Stored::decode(state)?)
}
