//! How a patch reads and writes the resource that it acts on.

use aznative_arm::Method;
use pulumi_rpc::Map;

use super::{ById, resource_id, target_of};
use crate::address;
use crate::error::{Error, Result};
use crate::operations::operation::{Operation, OperationRequest};
use crate::operations::read_back::Looks;
use crate::operations::update::ATTEMPTS;
use crate::operations::wording::listed;
use crate::plan::patch::{partial_body, whole_body};
use crate::resource::{ArmResource, Found, Purpose, Write};
use crate::state::{Record, Stored};
use crate::target::Target;
use crate::values::{Body, Inputs, Leaves, WirePath};

/// The resource acted on, as if a program had declared only the patch's values of it.
pub struct Subject<'a> {
    call: &'a ById<'a>,
    pub target: Target,
    inputs: Inputs,
    stored: Stored,
}

/// True only if Azure says that the patched resource does not exist. A read that fails proves nothing.
pub async fn is_gone(call: &ById<'_>, stored: &Stored) -> bool {
    let read = async {
        let subject = Subject::new(call, &stored.inputs, &stored.record, &Body::default())?;
        subject.operation().await?.read().await
    };
    read.await.is_ok_and(|found| !found.exists())
}

impl<'a> Subject<'a> {
    pub fn new(call: &'a ById<'a>, inputs: &Inputs, record: &Record, values: &Body) -> Result<Subject<'a>> {
        let (id, target) = (resource_id(inputs)?, target_of(call.session.catalog, inputs)?);
        let named = address::inputs_of(&target, &id).into_iter().flatten();
        let mut inputs: Map = values.as_object().cloned().unwrap_or_default();
        inputs.extend(named.map(|(param, value)| (param.name.to_string(), value)));
        let stored =
            Stored { id, record: Record { cloud: record.cloud.clone(), ..Record::default() }, ..Stored::default() };
        Ok(Subject { call, target, inputs: inputs.into(), stored })
    }

    pub async fn operation(&self) -> Result<Operation<'_>> {
        let (ById { session, urn, run, .. }, Subject { inputs, stored, .. }) = (*self.call, self);
        Operation::new(
            OperationRequest { session, urn, purpose: Purpose::Patch, inputs, stored, run },
            self.target.clone(),
        )
        .await
    }

    /// None if it is gone.
    pub async fn read(&self, operation: &Operation<'_>) -> Result<Option<Body>> {
        match operation.read().await? {
            Found::Opaque => Err(Error::refused(
                format!("Azure does not show {}, so it cannot be patched.", self.stored.id),
                "Make this change where the resource is managed.",
            )),
            found => Ok(found.into_body()),
        }
    }

    /// Gives Azure's answer afterwards, and the paths at which nothing came of it.
    ///
    /// A PATCH risks least. But many types take only tags that way, and refuse or ignore the rest.
    pub async fn write(
        &self,
        operation: &Operation<'_>,
        wanted: &Leaves,
        mut live: Body,
    ) -> Result<(Body, Vec<WirePath>)> {
        let (root, def) = (self.target.body_place(), self.target.def());
        let before = wanted.as_in(&self.target, &live);
        let unmet = wanted.unmet_by(&root, &before);
        if unmet.is_empty() && before.0.len() == wanted.0.len() {
            return Ok((live, unmet));
        }
        let without_effect = |after: &Body| {
            let after = wanted.as_in(&self.target, after);
            let mut unmet = wanted.unmet_by(&root, &after);
            unmet.retain(|path| after.get(path) == before.get(path));
            unmet
        };
        let (has_put, mut is_patched, mut refusal) = (def.write == aznative_catalog::Method::Put, false, None);
        if def.has_patch || !has_put {
            match self.patch(operation, wanted, &live).await {
                Ok(after) => (live, is_patched) = (after, true),
                Err(error) if has_put && !error.may_have_landed() && matches!(error.status(), Some(400 | 405)) => {
                    refusal = Some(error)
                }
                Err(error) => return Err(error),
            }
        }
        if has_put && !(is_patched && without_effect(&live).is_empty()) {
            let written = self.put(operation, wanted, live).await;
            live = written.map_err(|error| match refusal {
                Some(first) if !error.may_have_landed() => Error::refused(
                    format!("{first}\nA PUT was tried too: {error}"),
                    "Correct the patch, or make this change where the resource is managed.",
                ),
                _ => error.unfinished_if(is_patched),
            })?;
        }
        let mut unmet = without_effect(&live);
        let (mut looks, mut asked_pause) = (Looks::default(), None);
        while !unmet.is_empty() && looks.wait(&operation.resource, asked_pause).await.map_err(Error::unfinished)? {
            let found = operation.read().await.map_err(Error::unfinished)?;
            asked_pause = found.retry_after();
            live = found.into_body().unwrap_or(live);
            unmet = without_effect(&live);
        }
        Ok((live, unmet))
    }

    async fn patch(&self, operation: &Operation<'_>, wanted: &Leaves, live: &Body) -> Result<Body> {
        let (resource, def) = (&operation.resource, self.target.def());
        let partial = partial_body(wanted, &whole_body(&self.target, wanted, live));
        self.refuse_losses(partial.hazards.iter().map(|(path, _)| path))?;
        let mut request = resource.request(Method::Patch, &resource.id).json(partial.body.reveal());
        if def.needs_if_match {
            request = request.header("If-Match", "*");
        }
        resource.send(request.long_running(def.long_write)).await?;
        self.read_again(operation).await.map_err(Error::unfinished)
    }

    async fn put(&self, operation: &Operation<'_>, wanted: &Leaves, mut live: Body) -> Result<Body> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            let whole = whole_body(&self.target, wanted, &live);
            self.refuse_losses(whole.hazards.iter().map(|(path, _)| path))?;
            let resource = ArmResource { declared: whole.body.clone().into(), ..operation.resource.clone() };
            let write =
                Write { body: whole.body, old: Some(Body::default()), live: Some(live).into(), is_conditional: true };
            match operation.behaviour.write(&resource, &write).await {
                Ok(_) => return self.read_again(operation).await.map_err(Error::unfinished),
                Err(error) if error.status() == Some(412) && attempts.next().is_some() => {}
                Err(error) => return Err(error),
            }
            live = self.read_again(operation).await?;
        }
    }

    async fn read_again(&self, operation: &Operation<'_>) -> Result<Body> {
        self.read(operation)
            .await?
            .ok_or_else(|| Error::refused(format!("{} has gone meanwhile.", self.stored.id), "Run `pulumi refresh`."))
    }

    fn refuse_losses<'p>(&self, secrets: impl Iterator<Item = &'p WirePath>) -> Result<()> {
        match listed(secrets.map(|path| &path.0)) {
            names if names.is_empty() => Ok(()),
            names => Err(Error::refused(
                format!("Patching {} would erase {names}, a secret that Azure does not let us read.", self.stored.id),
                "Make this change where the resource is managed.",
            )),
        }
    }
}
