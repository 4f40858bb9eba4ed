use aznative_messages::Refused;
use pulumi_rpc::{Change, ChangeRequest, Diff, Outcome, Run};

use super::operation::{Operation, OperationRequest, share_of};
use super::update::hazards_in_state;
use super::{gate, wording};
use crate::error::Result;
use crate::guard::{Act, Case};
use crate::plan::{Plan, Program, Update, Verdict, plan, plan_against};
use crate::resource::Purpose;
use crate::services;
use crate::session::Session;
use crate::target::Basis;
use crate::values::Inputs;

pub async fn diff(session: &Session, request: ChangeRequest) -> Outcome<Diff> {
    let ChangeRequest { urn, old, news, ignored } = request;
    let ((base, stored), inputs) = (session.open(&urn, old)?, Inputs::decode(news));
    let program = Program { base: &base, inputs: &inputs, ignored: &ignored, sharing: &session.settings.sharing };
    let (purpose, run) = (Purpose::Refresh, Run::default());
    let asked = OperationRequest { session, urn: &urn, purpose, inputs: &stored.inputs, stored: &stored, run };
    let target = base.resolve(Basis::Checked { inputs: &inputs, stored: Some(&stored) });
    let behaviour = services::behaviour(base.def());

    let mut plan = plan(&stored, program);
    if plan.rests_on_live_values() {
        plan = plan_from_live(asked, program).await?.unwrap_or(plan);
    }
    {
        let mut ledger = session.ledger();
        ledger.note_diffed(&urn, &stored);
        // A refresh has no program, and engines before 3.174 refuse any difference in the run that imports.
        plan.has_owners_to_store &= ledger.is_checked(&urn) && !ledger.has_imported(&urn);
        if session.settings.policy.names(&urn) {
            ledger.note_allowed(&stored.id);
        }
        match plan.replaces() {
            true => ledger.release(&urn),
            false => ledger.hold(&urn, &stored.id, share_of(&target, &inputs, &stored.record)),
        }
        if plan.replaces() && !plan.surely_replaces() && ledger.is_checked(&urn) {
            ledger.note_doubtful_replacement(&stored.id);
        }
    }

    let mut warnings = wording::of_plan(&plan, &base.def().arm_type, session.rules_of(&base, &stored.id).holds_data);
    let ours = session.subscription_unlike(&target, &inputs, &stored.id).await;
    if plan.replaces() {
        let answer = base.resolve(Basis::Stored(&stored)).answer(&stored.outputs);
        let case = Case {
            moves_to: ours.as_deref(),
            name: behaviour.name_after_delete(session.rules_of(&base, &stored.id), &session.settings, &answer),
            ..gate::case(session, &urn, &base, &stored.id, Act::Replace(&plan))?
        };
        gate::pass(session, &case, &session.context(&urn, None)).await?;
    } else {
        warnings.extend(ours.map(|ours| wording::of_other_subscription(&stored.id, &ours)));
    }
    if plan.writes() && !plan.replaces() {
        if let Some(refusal) = wording::of_abandoned(&plan, &stored.id) {
            return Err(refusal.into());
        }
        let hazards = hazards_in_state(&Update::new(&stored, program), &plan, [&inputs, &stored.inputs]);
        warnings.extend(hazards.iter().map(Refused::in_one_line));
        if behaviour.may_erase_content(&target.shaped(&stored.inputs).wire, &target.shaped(&inputs).wire) {
            let operation = Operation::new(asked, target).await?;
            behaviour.guard_content(&operation.resource).await.map_err(|error| operation.failure(error))?;
        }
    }
    for warning in warnings {
        session.engine.warn(&urn, warning).await;
    }
    let is_forced = plan.is_unfinished || plan.has_owners_to_store;
    let changes = plan.edits.into_iter().map(|edit| Change {
        path: edit.path,
        kind: edit.kind,
        replaces: matches!(edit.verdict, Verdict::Replace(_)),
    });
    Ok(Diff { changes: changes.collect(), delete_first: plan.deletes_first, is_forced })
}

/// Nothing is replaced to get a value that Azure has already. None if Azure shows nothing.
async fn plan_from_live(asked: OperationRequest<'_>, program: Program<'_>) -> Result<Option<Plan>> {
    let operation = Operation::new(asked, program.base.resolve(Basis::Stored(asked.stored))).await?;
    let live = operation.read().await?.into_body();
    Ok(live.map(|live| plan_against(asked.stored, program, Some(&live))))
}
