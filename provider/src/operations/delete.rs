use pulumi_rpc::{Failure, Outcome, Run, State, Urn};

use crate::advice::explain;
use crate::call::Call;
use crate::session::Session;
use crate::state;
use crate::target::Target;

pub async fn delete(session: &Session, urn: Urn, old: State, run: Run) -> Outcome<()> {
    let old = state::upgrade(old);
    let target = Target::of_token(session.catalog, urn.token())?
        .of_inputs(&old.inputs, &old.outputs)
        .no_older_than(&old.outputs);
    let call = Call::new(session, &urn, &target, &old.inputs, &old, run).await?;
    let _turn = call.lock().await?;
    let deleted = call.behaviour.delete(&call).await;
    deleted.map_err(|error| Failure { message: explain(&error, &call), partial: None })
}
