use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use aznative_arm::Method::*;
use aznative_arm::*;
use futures::FutureExt;
use futures::future::join_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::rig::*;

fn broken() -> Answer {
    Err(TransportError::Broken("reset".into()))
}

#[tokio::test]
async fn transient_failures_are_retried_whatever_their_status() {
    let busy =
        json!({"Code": "Conflict", "Message": "Cannot modify this site because another operation is in progress."});
    let passed_on = json!({"code": "PreconditionFailed", "innerError": {"error": "It requires exclusive lock on x."}});
    let fake = Fake::playing([
        fault(409, "AnotherOperationInProgress"),
        fault(400, "ReferencedResourceNotProvisioned"),
        fault(429, "RetryableError"),
        fault(409, "CanceledAndSupersededDueToAnotherOperation"),
        reply(409, busy, &[]),
        reply(412, passed_on, &[]),
        empty(429, &[]),
        empty(408, &[]),
        empty(502, &[]),
        broken(),
        fault(401, "ExpiredAuthenticationToken"),
        ok(json!({})),
    ]);
    fake.client().send(&request(Put).json(json!({"a": 1})), &context()).await.unwrap();
    assert_eq!(fake.seen().iter().filter(|request| request.body == r#"{"a":1}"#).count(), 12);
}

#[tokio::test]
async fn attempts_are_bounded() {
    for (answer, attempts) in
        [(fault(500, "Oops"), 10), (fault(409, "Conflict"), 1), (fault(400, "ReferencedResourceNotProvisioned"), 15)]
    {
        let fake = Fake::playing([answer]);
        fake.client().send(&request(Put), &context()).await.unwrap_err();
        assert_eq!(fake.seen().len(), attempts);
    }
}

#[tokio::test]
async fn any_doubtful_attempt_means_that_a_write_may_have_landed() {
    for (method, first, landed) in [
        (Put, fault(504, "GatewayTimeout"), true),
        (Put, broken(), true),
        (Put, fault(409, "StorageAccountOperationInProgress"), true),
        (Put, empty(429, &[]), false),
        (Put, Err(TransportError::Unreachable("refused".into())), false),
        (Put, fault(409, "StorageAccountAlreadyTaken"), false),
        (Get, fault(504, "GatewayTimeout"), false),
    ] {
        let fake = Fake::playing([first.clone(), fault(400, "BadRequest")]);
        let error = fake.client().send(&request(method), &context()).await.unwrap_err();
        assert_eq!(error.may_have_landed(), landed, "{method} {first:?}");
    }
}

#[tokio::test]
async fn a_wait_past_the_deadline_fails_at_once() {
    for wait in ["3600", "Fri, 01 Jan 2100 00:00:00 GMT", "18446744073709551615"] {
        let fake = Fake::playing([empty(503, &[("retry-after", wait)])]);
        assert_says(&fake.client().send(&request(Get), &context()).await.unwrap_err(), &["503", "after the timeout"]);
    }
}

#[tokio::test]
async fn a_retry_shows_its_reason_and_can_be_cancelled() {
    let (context, lines) = cancelled_by_status();
    let fake =
        Fake::playing([reply(409, json!({"code": "ServerBusy", "message": "Try later."}), &[("retry-after", "5")])]);
    assert_says(&fake.client().send(&request(Put), &context).await.unwrap_err(), &["ServerBusy", "cancelled"]);
    assert_eq!(*lines.lock().unwrap(), ["ServerBusy: Try later; retrying in 5s (attempt 2)"]);
}

#[tokio::test]
async fn throttling_holds_back_other_clients_of_the_same_quota() {
    let at = |method, path: &str| Request::new(method, &format!("/subscriptions/{path}"), VERSION);
    let throttled =
        |code: &str| Fake::playing([reply(429, json!({"code": code}), &[("retry-after", "3600")])]).client();
    throttled("SubscriptionRequestsThrottled").send(&at(Put, "paced/providers/A.A/x"), &context()).await.unwrap_err();
    throttled("TooManyRequests").send(&at(Put, "partly/providers/A.A/x"), &context()).await.unwrap_err();

    for (method, path, held) in [
        (Put, "PACED/providers/B.B/y", true),
        (Get, "paced/providers/A.A/x", false),
        (Put, "partly/providers/A.A/y", true),
        (Put, "partly/providers/B.B/y", false),
    ] {
        let (context, lines) = cancelled_by_status();
        let result = Fake::playing([ok(json!({}))]).client().send(&at(method, path), &context).await;
        assert_eq!(result.is_err(), held, "{method} {path}");
        assert_eq!(lines.lock().unwrap().iter().any(|line| line.contains("throttling")), held);
    }
}

#[tokio::test]
async fn a_nearly_empty_quota_spaces_requests() {
    let fake = Fake::playing([reply(200, json!({}), &[("x-ms-ratelimit-remaining-subscription-writes", "1")])]);
    let (client, context, put) = (fake.client(), context(), Request::new(Put, "/subscriptions/low/x", VERSION));
    client.send(&put, &context).await.unwrap();
    join_all((0..4).map(|_| client.send(&put, &context))).await;
    assert!(fake.times()[4] - fake.times()[0] >= Duration::from_millis(300));
}

#[tokio::test]
async fn a_provider_is_registered_once_for_many_resources() {
    let refusals = AtomicUsize::new(0);
    let missing =
        json!({"error": {"code": "MissingSubscriptionRegistration", "message": "Use namespace 'Microsoft.Other'."}});
    let fake = Fake::new(move |request| match request.method {
        Put if refusals.fetch_add(1, SeqCst) < 12 => reply(409, missing.clone(), &[]),
        _ => ok(json!({})),
    });
    let (client, put, context) = (fake.client(), request(Put), context());
    assert!(join_all((0..5).map(|_| client.send(&put, &context))).await.iter().all(Result::is_ok));
    let registrations: Vec<_> = fake.urls().into_iter().filter(|url| url.contains("/register")).collect();
    let expected =
        "https://management.azure.com/subscriptions/s/providers/Microsoft.Other/register?api-version=2019-05-01";
    assert_eq!(registrations, [expected]);
}

#[tokio::test]
async fn a_refused_registration_says_what_to_run() {
    let fake = Fake::playing([fault(409, "MissingSubscriptionRegistration"), fault(403, "AuthorizationFailed")]);
    let error = fake.client().send(&request(Put), &context()).await.unwrap_err();
    assert_says(&error, &["az provider register --namespace Microsoft.Test", "AuthorizationFailed"]);
    assert!(!error.may_have_landed());
}

#[tokio::test]
async fn locks_ignore_case_span_clients_and_can_be_cancelled() {
    let (one, other, context) = (Fake::playing([]).client(), Fake::playing([]).client(), context());
    let held = one.lock("/Parent", &context).await.unwrap();
    other.lock("/elsewhere", &context).await.unwrap();
    assert!(other.lock("/PARENT", &context).now_or_never().is_none());
    assert_says(&other.lock("/parent", &cancelled_by_status().0).await.unwrap_err(), &["cancelled"]);
    drop(held);
    other.lock("/parent", &context).await.unwrap();
}

#[tokio::test]
async fn a_real_connection_that_breaks_is_retried_and_one_that_hangs_times_out() {
    static HANG: AtomicBool = AtomicBool::new(false);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        for rest in ["9\r\n\r\n{", "2\r\n\r\n{}", ""] {
            let (mut socket, _) = listener.accept().await.unwrap();
            assert!(socket.read(&mut [0; 4096]).await.unwrap() > 0);
            if HANG.load(SeqCst) {
                std::future::pending::<()>().await;
            }
            let reply = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {rest}");
            socket.write_all(reply.as_bytes()).await.unwrap();
        }
    });
    let client = Client::new(settings(&[("endpoint", &endpoint)], &[]).unwrap()).unwrap();
    assert_eq!(client.send(&request(Put), &context()).await.unwrap().body, json!({}));
    HANG.store(true, SeqCst);
    let error = client.send(&request(Put), &within(Duration::from_millis(500))).await.unwrap_err();
    assert!(error.may_have_landed() && error.to_string().contains("timed out"));
}

#[tokio::test]
async fn the_caller_can_say_what_a_services_own_reply_means() {
    let known = |code: Option<&str>, text: Option<&str>, patience| KnownReply {
        code: code.map(str::to_owned),
        text: text.map(str::to_owned),
        patience,
    };
    for (answer, reply, attempts) in [
        (fault(400, "NotThereYet"), known(Some("notthereyet"), None, Patience::Lagging), 15),
        (fault(409, "Conflict"), known(Some("Conflict"), Some("went WRONG"), Patience::Lagging), 15),
        (fault(409, "Conflict"), known(Some("Conflict"), Some("other words"), Patience::Busy), 1),
        (fault(429, "429"), known(None, Some("went wrong"), Patience::Lasting), 1),
    ] {
        let fake = Fake::playing([answer]);
        let error = fake.client().send(&request(Put).knowing([reply]), &context()).await.unwrap_err();
        assert_says(&error, &["It went wrong."]);
        assert_eq!(fake.seen().len(), attempts);
    }
}

#[tokio::test(start_paused = true)]
async fn requests_stay_spaced_for_as_long_as_any_of_them_waits() {
    let low = reply(200, json!({}), &[("x-ms-ratelimit-remaining-subscription-deletes", "1")]);
    let fake = Fake::playing([low, ok(json!({}))]);
    let (client, context, delete) = (fake.client(), context(), Request::new(Delete, "/subscriptions/queue/x", VERSION));
    client.send(&delete, &context).await.unwrap();
    join_all((0..100).map(|_| client.send(&delete, &context))).await;
    assert!(fake.times()[1..].windows(2).all(|pair| pair[1] - pair[0] >= Duration::from_millis(100)));
}
