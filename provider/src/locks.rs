//! Management locks. Azure's refusal names the scope that is locked, and not the lock.

use std::time::Duration;

use aznative_arm::{Context, Error, Method, Request, Response};
use aznative_catalog::ArmId;
use pulumi_rpc::Value;

use crate::refusal::Command;
use crate::session::Session;

const API_VERSION: &str = "2016-09-01";
/// The engine deletes a lock at about the same time as the resources under it.
const PAUSE: Duration = Duration::from_secs(1);
/// How often to try again while Azure still heeds a lock that this run has deleted.
const PATIENCE: usize = 120;

struct Lock {
    id: ArmId,
    level: String,
    notes: String,
}

fn is_refusal(error: &Error) -> bool {
    error.code() == Some("ScopeLocked")
}

/// Sends a request about the resource `id`, and waits for its operation.
pub async fn complete(session: &Session, request: &Request, id: &str, context: &Context) -> Result<Response, Error> {
    let mut attempts = 0..PATIENCE;
    loop {
        let error = match session.client.complete(request, context).await {
            Err(error) if is_refusal(&error) && !error.may_have_landed() => error,
            outcome => return outcome,
        };
        context.pause(PAUSE).await?;
        let locks = find(session, &error, id, context).await;
        if !(session.has_removed_a_lock() && locks.is_empty() && attempts.next().is_some()) {
            return Err(with_names(error, &locks));
        }
        context.status("Waiting for a deleted lock to lapse");
    }
}

/// Any other error stays as it is.
pub async fn explained(session: &Session, error: Error, id: &str, context: &Context) -> Error {
    if !is_refusal(&error) {
        return error;
    }
    let locks = find(session, &error, id, context).await;
    with_names(error, &locks)
}

/// The locks on the scopes that the refusal names. A list that fails gives none.
async fn find(session: &Session, refusal: &Error, id: &str, context: &Context) -> Vec<Lock> {
    let named = refusal.reason().split_once("locked: '").and_then(|(_, rest)| rest.split('\'').next());
    let scopes: Vec<ArmId> = named.unwrap_or_default().split(',').filter_map(|it| ArmId::parse(it.trim())).collect();
    let (id, mut locks) = (ArmId::new(id), Vec::<Lock>::new());
    let applies = |scope: ArmId| match scopes[..] {
        [] => scope.covers(&id) || id.covers(&scope),
        _ => scopes.contains(&scope),
    };
    for scope in if scopes.is_empty() { std::slice::from_ref(&id) } else { &scopes } {
        let request =
            Request::new(Method::Get, &format!("{scope}/providers/Microsoft.Authorization/locks"), API_VERSION);
        let list = Value::from(session.client.pages(&request, "value", "nextLink", context).await.unwrap_or_default());
        for item in list.get("value").and_then(Value::as_array).unwrap_or_default() {
            let text = |path| item.at(path).and_then(Value::as_str).unwrap_or_default().to_owned();
            let lock =
                Lock { id: ArmId::new(text("id")), level: text("properties.level"), notes: text("properties.notes") };
            let is_new = locks.iter().all(|known| known.id != lock.id) && !session.ledger().is_deleted(&lock.id);
            locks.extend((lock.id.parent().is_some_and(applies) && is_new).then_some(lock));
        }
    }
    locks
}

fn with_names(error: Error, locks: &[Lock]) -> Error {
    if locks.is_empty() {
        let cause = "A management lock forbids this, and the login could not list it.";
        return error.note(cause).hint("To see it, run: az lock list");
    }
    let named = locks.iter().fold(error, |error, Lock { id, level, notes }| {
        let notes = if notes.is_empty() { String::new() } else { format!(" Its notes say: {notes:?}.") };
        error.note(&format!("The lock {:?} ({level}) is on {}.{notes}", id.name(), id.parent().unwrap_or_default()))
    });
    let words: Vec<&str> =
        ["az", "lock", "delete", "--ids"].into_iter().chain(locks.iter().map(|it| &*it.id)).collect();
    named.hint(format!("If it may go, take it out of the program that holds it, or run: {}", Command::of(&words)))
}
