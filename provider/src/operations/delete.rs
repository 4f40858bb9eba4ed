use aznative_catalog::ArmId;
use pulumi_rpc::{Outcome, Run, State, Urn, Value};

use super::operation::{Operation, OperationRequest};
use super::protection;
use super::wording::quoted;
use crate::error::{Error, Result};
use crate::resource::Purpose;
use crate::services;
use crate::session::Session;
use crate::state::Stored;
use crate::target::{Basis, Target};

pub async fn delete(session: &Session, urn: Urn, old: State, run: Run) -> Outcome<()> {
    let stored = Stored::decode(old)?;
    let target = Target::of_token(session.catalog, urn.token())?.resolve(Basis::Stored(&stored));
    // After a rename in the program, the engine creates the new resource and then deletes the old, at the same id.
    let is_made_anew = session.creation_at(&stored.id).is_some_and(|creation| Some(creation) != stored.record.creation);
    if is_made_anew && !services::behaviour(target.def()).shares_id() {
        session.engine.info(&urn, format!("{} stays, because this run has just created it anew.", stored.id)).await;
        return Ok(());
    }
    protection::permit(session, &urn, &target, &stored.id, "Deleting")?;
    let asked =
        OperationRequest { session, urn: &urn, purpose: Purpose::Delete, inputs: &stored.inputs, stored: &stored, run };
    let operation = Operation::new(asked, target).await?;
    carry_out(&operation).await.map_err(|error| operation.failure(error))
}

async fn carry_out(operation: &Operation<'_>) -> Result<()> {
    let resource = &operation.resource;
    let _turn = resource.lock().await?;
    let is_elsewhere = resource.id != resource.stored.id;
    // A delete takes a 404 for success, which in another cloud proves nothing. So read first, which fails there.
    if is_elsewhere || operation.other_cloud().await?.is_some() {
        let live = operation.read().await?;
        let own_id = live.body().and_then(|live| live.get("id")).and_then(Value::as_str).map(ArmId::new);
        if is_elsewhere && own_id.as_ref() != Some(&resource.stored.id) {
            return Err(Error::Refused(format!(
                "The state's id {stored} is not that of a {label}, so nothing was deleted. Its inputs name {id}. Delete \
                 the right one in Azure, then run: pulumi state delete {urn}",
                stored = resource.stored.id,
                label = resource.target.label(),
                id = resource.id,
                urn = quoted(&resource.urn.0),
            )));
        }
    }
    operation.behaviour.delete(resource).await
}
