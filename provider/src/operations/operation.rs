//! A resource together with its service's code, and the steps that several operations share.

use std::sync::Arc;
use std::time::Duration;

use aznative_arm::{Context, Method, Request};
use aznative_catalog::{ArmId, Direction};
use pulumi_rpc::{Failure, Map, Run, Urn, Value};
use tokio_util::sync::CancellationToken;

use super::sub_resources;
use crate::error::{Error, Result};
use crate::guard::Share;
use crate::masks::mask_all_but_public;
use crate::refusal::{Command, Refusal};
use crate::resource::{ArmResource, Found, Purpose, Write};
use crate::secrets::{Secrets, secret_texts};
use crate::services::{self, Behaviour};
use crate::session::Session;
use crate::shape::{Shape, from_wire, undeclared};
use crate::soft_delete::SoftDeleting;
use crate::state::{Record, Stored};
use crate::target::Target;
use crate::values::{Body, Inputs, Leaves, Outputs};
use crate::{address, advice};

const RECOVERY_TIMEOUT: Duration = Duration::from_secs(5);

/// What the engine has asked for.
#[derive(Clone, Copy)]
pub struct OperationRequest<'a> {
    pub session: &'a Session,
    pub urn: &'a Urn,
    pub purpose: Purpose,
    pub inputs: &'a Inputs,
    pub stored: &'a Stored,
    pub run: Run,
}

pub struct Operation<'a> {
    pub resource: ArmResource<'a>,
    pub behaviour: &'static dyn Behaviour,
}

/// What the ledger keeps of a resource that holds its id.
pub fn share_of(target: &Target, inputs: &Inputs, record: &Record) -> Share {
    let mut share = Share { creation: record.creation.clone(), ..Share::default() };
    if services::behaviour(target.def()).shares_id() {
        (share.declared, share.original) =
            (target.shaped(inputs).wire, record.original.as_deref().map(Leaves::of).unwrap_or_default());
    }
    share
}

fn of_another_type(asked: OperationRequest, target: &Target) -> Error {
    let OperationRequest { session, urn, stored, .. } = asked;
    let loss = format!(
        "The state's id {} is not that of a {}, so nothing was changed and it stays in the state. {}.",
        stored.id,
        target.label(),
        advice::right_token(session.catalog, target, &stored.id)
    );
    let remedy =
        "To manage it, import it under its token. To take this one out of the stack and leave it in Azure, run";
    Refusal { loss, along: Vec::new(), remedy: remedy.to_owned(), command: Command::forget(urn) }.into()
}

impl<'a> Operation<'a> {
    pub async fn new(asked: OperationRequest<'a>, target: Target) -> Result<Operation<'a>> {
        let OperationRequest { session, urn, purpose, inputs, stored, run } = asked;
        let behaviour = services::behaviour(target.def());
        // pulumi-azure-native stores the id that Azure answered with, which for a few types is not the resource's path.
        let id = match address::inputs_of(&target, &stored.id) {
            Some(_) if !stored.id.is_empty() => stored.id.clone(),
            _ => match session.id_of(&target, inputs).await {
                Ok(path) => behaviour.id_at(path, &target.shaped(inputs).wire),
                Err(Error::Refused(_)) if !stored.id.is_empty() => return Err(of_another_type(asked, &target)),
                Err(error) => return Err(error),
            },
        };
        let (place, declared) = (target.body_place(), target.declared(inputs, &id));
        let before = target.shaped(&stored.inputs).wire;
        let attempted = stored.record.attempted.clone().unwrap_or_default();
        let secrets = Secrets::of_resource(&target, stored, inputs, &declared);
        let sides = [(&inputs.values, &declared), (&stored.inputs.values, &before), (&Map::new(), &attempted)];
        let secret_texts = sides.into_iter().flat_map(|(inputs, body)| secret_texts(&place, inputs, body)).collect();
        let (context, declared, secrets) = (session.context(urn, run.timeout), Arc::new(declared), Arc::new(secrets));
        let resource =
            ArmResource { session, urn, target, purpose, id, context, inputs, declared, stored, secret_texts, secrets };
        Ok(Operation { resource, behaviour })
    }

    pub async fn read(&self) -> Result<Found> {
        let mut found = self.behaviour.read(&self.resource).await?;
        self.check_id(&found).await?;
        match &mut found {
            Found::Body { body, unreadable, .. } => sub_resources::read(&self.resource, body, unreadable).await?,
            Found::Gone => self.check_cloud().await?,
            Found::Opaque => {}
        }
        Ok(found)
    }

    /// Where the inputs have named the id, what is found there says nothing of the stored one unless it has that id.
    async fn check_id(&self, found: &Found) -> Result<()> {
        let ArmResource { session, urn, target, purpose, id, inputs, stored, context, .. } = &self.resource;
        let own_id = found.body().and_then(|live| live.get("id")).and_then(Value::as_str).map(ArmId::new);
        if stored.id.is_empty() || *id == stored.id || own_id.as_ref() == Some(&stored.id) {
            return Ok(());
        }
        if !found.exists() {
            let version = session.catalog.best_for_id(&stored.id)?.first().map(|typed| typed.api_version());
            let request = Request::new(Method::Get, &stored.id, version.unwrap_or(&target.api_version));
            let request = request.masked_by(mask_all_but_public(self.resource.secrets.clone()));
            if session.client.send(&request, context).await.is_err_and(|error| error.is_gone()) {
                return Ok(());
            }
        }
        let asked = OperationRequest { session, urn, purpose: *purpose, inputs, stored, run: Run::default() };
        Err(of_another_type(asked, target))
    }

    /// The cloud that last had the resource, if the provider now points at another.
    pub async fn other_cloud(&self) -> Result<Option<&str>> {
        let Some(last) = &self.resource.stored.record.cloud else { return Ok(None) };
        Ok((*last != self.resource.session.client.cloud_host().await?).then_some(last))
    }

    async fn check_cloud(&self) -> Result<()> {
        let Some(last) = self.other_cloud().await? else { return Ok(()) };
        let ArmResource { session, id, urn, .. } = &self.resource;
        let now = session.client.cloud_host().await?;
        Err(Error::refused(
            format!("{id} was deployed through {last}, and {now} does not know it, so it stays in the state."),
            format!(
                "Check the settings environment, metadataHost and endpoint. If it is really gone, run: {}",
                Command::forget(urn)
            ),
        ))
    }

    /// Writes the resource, and first recovers a soft-deleted one of its name if the settings say so.
    pub async fn write(&self, write: &Write) -> Result<Body> {
        let Operation { resource, behaviour } = self;
        let (refusal, soft) = match (behaviour.write(resource, write).await, SoftDeleting::of(resource)) {
            (Err(refusal), Some(soft)) => (refusal, soft),
            (outcome, _) => return outcome,
        };
        behaviour.write(resource, &soft.recovery(write, refusal).await?).await?;
        // A recovery ignores the rest of its body.
        behaviour.write(resource, write).await.map_err(Error::unfinished)
    }

    pub async fn delete(&self) -> Result<()> {
        let ordinary = self.behaviour.delete(&self.resource);
        match SoftDeleting::of(&self.resource) {
            Some(soft) => soft.delete(ordinary).await,
            None => ordinary.await,
        }
    }

    /// Azure's answer after a write. The write has succeeded, so a failure to read only warns.
    pub async fn read_after_write(&self, answer: Body) -> Found {
        if (self.resource.session.settings.skip_read_on_update || self.behaviour.answers_whole()) && !answer.is_blank()
        {
            return Some(answer).into();
        }
        let why = match self.read().await {
            Ok(Found::Opaque) => return Some(answer).into(),
            Ok(Found::Gone) => "Azure does not show it yet".to_owned(),
            Ok(found) => return found,
            Err(error) => error.to_string(),
        };
        let advice = "Run `pulumi refresh` to complete its outputs.";
        self.resource
            .warn(format!("The write succeeded, but reading the resource back did not: {why}\n{advice}"))
            .await;
        Some(answer).into()
    }

    /// Azure's answer, with its secrets marked.
    pub fn concealed(&self, answer: Body) -> Body {
        self.resource.secrets.concealed(&self.resource.target, answer)
    }

    /// This operation, with messages that also hide the secrets which `body` carries along from Azure.
    pub fn sending(&self, body: &Body) -> Operation<'a> {
        let mut resource = self.resource.clone();
        let carried = secret_texts(&resource.target.body_place(), &Map::new(), &self.concealed(body.clone()));
        resource.secret_texts.extend(carried);
        Operation { resource, behaviour: self.behaviour }
    }

    /// The outputs to store for an answer of Azure's.
    pub async fn state(&self, answer: Body, mut record: Record) -> Map {
        let ArmResource { session, target, stored, .. } = &self.resource;
        let answer = self.resource.secrets.to_store(target, stored, answer, &mut record);
        let mut values = from_wire(target.response_shape(), &answer, Direction::Output);
        let extras = target.is_lenient().then(|| Value::Object(undeclared(Shape::response(target.own, None), &values)));
        session.settings.sdk.add_outputs(target, &mut values);
        let cloud = session.client.cloud_host().await.ok();
        Outputs { values, versions: target.versions(), extras }.encode(Record { cloud, ..record })
    }

    /// What the engine hears of an error that has changed nothing.
    pub fn failure(&self, error: Error) -> Failure {
        let ArmResource { target, inputs, context, .. } = &self.resource;
        Failure { message: advice::explain(&error, target, inputs, context.has_expired()), partial: None }
    }

    /// Keeps the id in the state whenever the write may have landed, so that the next run updates instead of colliding.
    pub async fn failed_write(mut self, error: Error, id: String, record: Record) -> Failure {
        let may_have_landed = error.may_have_landed();
        let failure = self.failure(error);
        if !may_have_landed {
            return failure;
        }
        // The operation's own context may be what was cancelled, or what timed out.
        self.resource.context =
            Context::new(RECOVERY_TIMEOUT, CancellationToken::new(), Arc::new(|_| {})).about(&self.resource.urn.0);
        let stored = self.resource.stored;
        let outputs = match self.read().await.ok().and_then(Found::into_body) {
            None if !stored.outputs.is_empty() => stored.outputs.clone().encode(record),
            live => self.state(live.unwrap_or_default(), record).await,
        };
        Failure { partial: Some((id, outputs)), ..failure }
    }
}
