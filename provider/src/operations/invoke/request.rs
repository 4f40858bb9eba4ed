//! Gets a function's answer, from Azure or from a service's own code.

use std::sync::Arc;

use aznative_arm::Request;
use aznative_catalog::{Method, Param, ParamLocation, Rules};
use pulumi_rpc::{Run, Urn, Value};

use super::Invocation;
use crate::error::{Error, Result};
use crate::masks::{mask_all_but_public, mask_at};
use crate::operations::operation::{Operation, OperationRequest};
use crate::resource::{self, Purpose};
use crate::secrets::Secrets;
use crate::services;
use crate::session::Session;
use crate::state::Stored;
use crate::target::{Source, Target};
use crate::values::Body;
use crate::{address, locks};

impl Invocation {
    pub(super) async fn ask(
        &self,
        session: &Session,
        body: Body,
        hidden: Vec<String>,
        secrets: Arc<Secrets>,
    ) -> Result<Value> {
        let (def, urn) = (self.own.def, Urn::default());
        let context = session.context(&urn, None);
        if let Some(answer) = services::answer_locally(session, &def.path, &self.arguments, &context).await {
            return answer;
        }
        if let Some(target) = self.target_served_by_code(session) {
            let (inputs, stored) = (&self.arguments.clone().into(), &Stored::default());
            let asked =
                OperationRequest { session, urn: &urn, purpose: Purpose::Get, inputs, stored, run: Run::default() };
            let operation = Operation::new(asked, target).await?;
            let found = operation.read().await?.into_body().map(|body| body.0);
            return found.ok_or_else(|| {
                Error::refused(
                    format!("{} does not exist.", operation.resource.id),
                    "Check its name. If this program makes it, pass one of its outputs.",
                )
            });
        }
        let values: Vec<_> =
            def.params.iter().map(|param| (param, address::value_of(param, &self.arguments))).collect();
        let subscription =
            if address::needs_subscription(&values) { session.client.subscription_id().await? } else { String::new() };
        let path = address::fill(&def.path, &values, &subscription)?;
        // Whatever its method, a function only reads.
        let rules = self.rules_of_owner().into_iter();
        let replies = rules.flat_map(|rules| resource::known_replies(rules, aznative_arm::Method::Get));
        let request = Request::new(resource::method(def.method), &path, &self.api_version);
        let mask = match self.resource().filter(|_| def.method == Method::Get) {
            Some(_) => mask_at(secrets, vec![self.result_place()]),
            None => mask_all_but_public(secrets),
        };
        let mut request = request.redacting(hidden).knowing(replies).masked_by(mask);
        let is_new =
            |param: &&Param| param.place == ParamLocation::Query && def.params.iter().all(|own| own.wire != param.wire);
        let mut query = address::query(&def.params, &self.arguments);
        query.extend(address::query(&self.params().filter(is_new).cloned().collect::<Vec<_>>(), &self.arguments));
        let extras = body.as_object().filter(|body| !body.is_empty());
        if def.method == Method::Get {
            // A GET has no body, so the escape hatch's extra arguments go in the query.
            query.extend(
                extras
                    .into_iter()
                    .flatten()
                    .map(|(key, value)| (key.clone(), value.to_text().unwrap_or_else(|| value.reveal().to_string()))),
            );
        } else if extras.is_some() || self.function().def.body.is_some() {
            request = request.json(body.reveal());
        }
        request = query.into_iter().fold(request, |request, (name, value)| request.query(name, value));
        Ok(match &self.function().def.paging {
            Some(paging) => session.client.pages(&request, &paging.items, &paging.next_link, &context).await?.into(),
            None if def.method == Method::Get => session.client.send(&request, &context).await?.body.into(),
            None => locks::complete(session, &request, &path, &context).await?.body.into(),
        })
    }

    /// The rules of the nearest resource whose path this function's starts with.
    fn rules_of_owner(&self) -> Option<&'static Rules> {
        let family = aznative_catalog::path::family(&self.own.def.path);
        let owners = self.own.version.resources().filter(|resource| family.starts_with(resource.def.family.as_str()));
        owners.max_by_key(|owner| owner.def.family.len()).map(|owner| &owner.def.rules)
    }

    fn target_served_by_code(&self, session: &Session) -> Option<Target> {
        let resource = self.resource().filter(|resource| resource.def.rules.synthetic)?;
        Some(
            Target::of_token(session.catalog, &resource.token().to_string())
                .ok()?
                .pinned_to(&self.api_version, Source::Token),
        )
    }
}
