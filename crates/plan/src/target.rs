//! Which resource a token means, and which API version its requests use.

use aznative_catalog::naming::{Token, version_order};
use aznative_catalog::{ArmId, Catalog, Direction, Param, Resource, ResourceRef, Service};
use aznative_messages::Refused;
use pulumi_value::{Map, Path, Value};

use crate::body::{Place, Writable};
use crate::error::Result;
use crate::shape::{self, Misfit, MisfitKind, Shape, Shaped};
use crate::state::Stored;
use crate::values::{Body, Inputs, Outputs, Versions};

const SELF: &str = "$self/";
pub const HATCH: &str = "apiVersion";
/// The spelling that is safe on the few resources that have a real `apiVersion`.
pub const SAFE_HATCH: &str = "$apiVersion";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Token,
    Hatch,
    /// The state names a newer version than the default, and that is kept.
    State,
    /// The resource takes its version as an ordinary input, as the generic one does.
    Parameter,
}

/// What there is to go by, in choosing the API version.
pub enum Basis<'a> {
    /// A program's inputs in Check, and those that Check gave last time.
    Program {
        inputs: &'a Inputs,
        previous: Option<&'a Inputs>,
    },
    /// Inputs that Check has given, and the state of the resource if it exists.
    Checked {
        inputs: &'a Inputs,
        stored: Option<&'a Stored>,
    },
    Stored(&'a Stored),
    /// An import or a `get`, whose id may name a version.
    Import(&'a Stored),
}

#[derive(Clone)]
pub struct Target {
    pub service: &'static Service,
    /// The resource whose names the program uses.
    pub own: ResourceRef,
    /// The resource at `api_version`, if that is another version and the catalog has it.
    pub pinned: Option<ResourceRef>,
    /// In a preview this may be `own`'s, standing in for one that is still unknown.
    pub api_version: String,
    pub source: Source,
    pub is_default: bool,
}

pub fn parse_token(token: &str) -> Result<Token<'_>> {
    Token::parse(token).ok_or_else(|| {
        Refused::new(format!("{token:?} is not a token of azure-native"), "Find it with `aznative list`.").into()
    })
}

impl Target {
    pub fn of_token(catalog: &'static Catalog, token: &str) -> Result<Target> {
        let token = parse_token(token)?;
        let own = catalog.resource(token)?;
        let service = catalog.service(&own.version.service.name)?;
        let api_version = own.api_version().to_owned();
        Ok(Target {
            service,
            own,
            pinned: None,
            api_version,
            source: Source::Token,
            is_default: token.namespace.is_none(),
        })
    }

    /// The one place that chooses a catalog resource's version. `self` is the target that the token alone names.
    pub fn resolve(&self, basis: Basis) -> Target {
        match basis {
            Basis::Program { inputs, previous } => match self.chosen_by(inputs) {
                Some((version, source)) => self.pinned_to(version.as_str().unwrap_or(&self.api_version), source),
                None => self.clone().no_older_than(previous.map(|previous| (previous, &previous.versions))),
            },
            Basis::Checked { inputs, stored } => {
                let in_outputs = stored.map(|stored| &stored.outputs.versions);
                self.recorded_in(inputs, in_outputs).no_older_than(stored.map(|stored| &stored.inputs).zip(in_outputs))
            }
            Basis::Import(Stored { version_in_id: Some(version), inputs, .. }) if self.hatch_key(inputs).is_none() => {
                self.pinned_to(version, if self.version_param().is_some() { Source::Parameter } else { Source::Hatch })
            }
            Basis::Stored(stored) | Basis::Import(stored) => {
                self.resolve(Basis::Checked { inputs: &stored.inputs, stored: Some(stored) })
            }
        }
    }

    /// Some state of pulumi-azure-native names its version only among the outputs.
    fn recorded_in(&self, inputs: &Inputs, in_outputs: Option<&Versions>) -> Target {
        let recorded = inputs.versions.of_requests().or_else(|| in_outputs?.of_requests());
        let chosen = self.chosen_by(inputs);
        let own = inputs.versions.names.as_deref().or(recorded.filter(|_| chosen.is_none()));
        let target = own.map_or_else(|| self.clone(), |version| self.moved_to(version));
        match (chosen, recorded) {
            (Some((value, source)), _) => target.pinned_to(value.as_str().unwrap_or(&target.api_version), source),
            (None, Some(recorded)) if recorded != target.api_version => target.pinned_to(recorded, Source::State),
            _ => target,
        }
    }

    /// The version that the program chose by an input, and by which kind.
    pub fn chosen_by<'m>(&self, inputs: &'m Map) -> Option<(&'m Value, Source)> {
        let hatch = self.hatch_key(inputs).and_then(|key| inputs.get(key)).map(|value| (value, Source::Hatch));
        hatch.or_else(|| Some((inputs.get(self.version_param()?.name.as_str())?, Source::Parameter)))
    }

    pub fn version_param(&self) -> Option<&'static Param> {
        self.own.def.version_param()
    }

    pub fn has_real_api_version(&self) -> bool {
        self.own.def.params.iter().any(|param| param.name == HATCH)
            || self.own.inputs().iter().any(|field| field.name == HATCH)
    }

    pub fn hatch_key(&self, inputs: &Map) -> Option<&'static str> {
        let is_hatch = |key: &&str| inputs.contains_key(*key) && (*key == SAFE_HATCH || !self.has_real_api_version());
        [SAFE_HATCH, HATCH].into_iter().find(is_hatch)
    }

    pub fn shortest_hatch_key(&self) -> &'static str {
        if self.has_real_api_version() { SAFE_HATCH } else { HATCH }
    }

    fn counterpart(&self, api_version: &str) -> Option<ResourceRef> {
        let is_it = |version: &&aznative_catalog::Version| version.api_version.eq_ignore_ascii_case(api_version);
        self.service.versions().iter().find(is_it)?.counterpart(self.own)
    }

    /// The same resource as a program for another version writes it.
    pub fn moved_to(&self, api_version: &str) -> Target {
        let own = self.counterpart(api_version).unwrap_or(self.own);
        Target { own, pinned: None, api_version: own.api_version().to_owned(), source: Source::Token, ..*self }
    }

    pub fn pinned_to(&self, api_version: &str, source: Source) -> Target {
        let pinned = self
            .counterpart(api_version)
            .filter(|other| other.api_version() != self.own.api_version() && self.version_param().is_none());
        Target { pinned, api_version: api_version.to_owned(), source, ..*self }
    }

    /// On a default token, a resource never goes back to an older version than it had, unless the escape hatch chose that.
    fn no_older_than(self, previous: Option<(&Inputs, &Versions)>) -> Target {
        let had =
            previous.filter(|(inputs, _)| self.hatch_key(inputs).is_none()).and_then(|(_, had)| had.of_requests());
        match had.filter(|had| version_order(had) > version_order(&self.api_version)) {
            Some(had) if self.is_default && matches!(self.source, Source::Token | Source::State) => {
                self.pinned_to(had, Source::State)
            }
            _ => self,
        }
    }

    /// The nearest that the catalog has to the resource at `api_version`.
    pub fn resource(&self) -> ResourceRef {
        self.pinned.unwrap_or(self.own)
    }

    pub fn def(&self) -> &'static Resource {
        self.resource().def
    }

    /// Whether values go to Azure unvalidated.
    pub fn is_lenient(&self) -> bool {
        matches!(self.source, Source::Hatch | Source::State)
    }

    pub fn is_beyond_catalog(&self) -> bool {
        self.source != Source::Parameter && !self.resource().api_version().eq_ignore_ascii_case(&self.api_version)
    }

    pub fn writable(&self, keeps_masked: bool) -> Writable {
        Writable { keeps_unknown: self.is_beyond_catalog(), keeps_masked }
    }

    pub fn body_shape(&self) -> Shape {
        Shape::body(self.resource(), self.pinned.map(|_| self.own))
    }

    /// The program's own version comes first here, because its SDK is what reads the outputs.
    pub fn response_shape(&self) -> Shape {
        Shape::response(self.own, self.pinned)
    }

    pub fn body_place(&self) -> Place {
        Place::root(self.body_shape(), &self.def().rules)
    }

    pub fn response_place(&self) -> Place {
        Place::root(self.response_shape(), &self.def().rules)
    }

    pub fn params(&self) -> impl Iterator<Item = &'static Param> + use<> {
        let pinned = self.pinned.into_iter().flat_map(|pinned| &pinned.def.params);
        self.own.def.params.iter().chain(pinned).filter(|param| !param.hidden)
    }

    /// The inputs that belong in the body.
    pub fn body_inputs(&self, inputs: &Inputs) -> Map {
        let is_hatch = |key: &str| key == SAFE_HATCH || (key == HATCH && !self.has_real_api_version());
        let is_param = |key: &str| {
            let is_own = self.own.def.params.iter().any(|param| param.name == key && !param.hidden);
            is_own
                || (self.params().any(|param| param.name == key)
                    && !self.own.inputs().iter().any(|field| field.name == key))
        };
        let in_body = inputs.iter().filter(|(key, _)| !is_hatch(key) && !is_param(key));
        in_body.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub fn shaped(&self, inputs: &Inputs) -> Shaped {
        shape::to_wire(self.body_shape(), &self.body_inputs(inputs), Direction::Input, self.source == Source::Hatch)
    }

    /// The inputs that no version has a place for. pulumi-azure-native drops them silently, so its state may hold
    /// them. Check lets one pass only while it stands there unchanged, and it is never sent.
    pub fn never_known(&self, inputs: &Inputs, misfits: &[Misfit]) -> Vec<Path> {
        let unknown = |misfit: &Misfit| (misfit.kind == MisfitKind::Unknown).then(|| misfit.path.clone());
        let mut paths: Vec<Path> = misfits.iter().filter(|_| !self.is_lenient()).filter_map(unknown).collect();
        for other in if paths.is_empty() { Vec::new() } else { self.service.versions_of(self.own) } {
            let there: Vec<Path> =
                self.moved_to(other.api_version()).shaped(inputs).misfits.iter().filter_map(unknown).collect();
            paths.retain(|path| there.iter().any(|misfit| misfit.covers(path)));
        }
        paths
    }

    /// Our name for the input or output that this program calls `properties`, because of its edition.
    pub fn body_named_as_peer(&self, direction: Direction) -> Option<&'static str> {
        self.service.body_named_as_peer(self.own, direction).filter(|_| self.is_default).map(|it| it.as_str())
    }

    /// What the program declares, as a wire body, with `$self/` spelt out.
    pub fn declared(&self, inputs: &Inputs, id: &ArmId) -> Body {
        /// In a map or an untyped value, such as the tags, a text is the user's own.
        fn expand(shape: Shape, value: &mut Value, id: &str) {
            let shape = shape.narrowed(value);
            match value.plain_mut() {
                Value::Array(items) => items.iter_mut().for_each(|item| expand(shape.items(), item, id)),
                Value::Object(map) => {
                    let is_reference = shape.object().is_some() || shape.ty().is_none();
                    if let Some(Value::String(text)) = map.get_mut("id").filter(|_| is_reference).map(Value::plain_mut)
                        && let Some(rest) = text.strip_prefix(SELF)
                    {
                        *text = format!("{id}/{rest}");
                    }
                    map.iter_mut().for_each(|(key, inner)| expand(shape.child(key), inner, id));
                }
                _ => {}
            }
        }
        let Shaped { mut wire, misfits } = self.shaped(inputs);
        let dropped = self.never_known(inputs, &misfits);
        if !dropped.is_empty() {
            let mut program = inputs.to_value();
            dropped.iter().for_each(|path| program.remove_at(path));
            wire = self.shaped(&program.as_object().cloned().unwrap_or_default().into()).wire;
        }
        if !id.is_empty() && wire.any(&|value| value.as_str().is_some_and(|text| text.starts_with(SELF))) {
            expand(self.body_shape(), &mut wire, id);
        }
        wire
    }

    /// Azure's answer as stored outputs hold it, at whichever version wrote them.
    pub fn answer(&self, outputs: &Outputs) -> Body {
        let writer = outputs.versions.of_requests().map_or_else(
            || self.clone(),
            |recorded| {
                self.moved_to(outputs.versions.names.as_deref().unwrap_or(recorded)).pinned_to(recorded, self.source)
            },
        );
        shape::to_wire(writer.response_shape(), outputs, Direction::Output, false).wire
    }

    pub fn baseline(&self, stored: &Stored) -> Body {
        stored.record.baseline.clone().unwrap_or_else(|| self.answer(&stored.outputs))
    }

    pub fn versions(&self) -> Versions {
        let is_as_token = self.own.api_version() == self.api_version && self.source == Source::Token;
        Versions {
            requests: Some(self.api_version.as_str().into()),
            names: (!is_as_token).then(|| self.own.api_version().to_owned()),
        }
    }

    /// `app:ManagedEnvironment`, or `app/v20240301:ManagedEnvironment`.
    pub fn label(&self) -> String {
        let token = self.own.token();
        let token = Token { namespace: token.namespace.filter(|_| !self.is_default), ..token };
        token.to_string().trim_start_matches("azure-native:").to_owned()
    }
}
