//! The HTTP edge: reads a request, lets faults and limits have their say, and sends the reply.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::Response;
use parking_lot::{Mutex, MutexGuard};

use crate::arm::Cloud;
use crate::faults::Answer;
use crate::http::{Body, Outcome, Reply, Request, normal_path, refuse};
use crate::world::World;
use crate::{control, invent};

/// Blobs arrive whole or in blocks of up to this size. JSON has a lower limit of its own.
const MAX_BODY_BYTES: usize = 256 << 20;

/// One lock makes each request atomic. Nothing waits while holding it.
pub struct Server(Mutex<World>);

impl Server {
    pub fn new(cloud: Cloud) -> Server {
        Server(Mutex::new(World::new(cloud)))
    }

    pub fn lock(&self) -> MutexGuard<'_, World> {
        self.0.lock()
    }
}

pub async fn handle(State(server): State<Arc<Server>>, incoming: axum::extract::Request) -> Response {
    let mut request = match read(incoming).await {
        Ok(request) => request,
        Err(refusal) => return respond(refusal),
    };
    if let Some(route) = request.path.strip_prefix("/_emulator/") {
        let outcome = control::serve(&mut server.lock(), route, &request);
        return respond(outcome.unwrap_or_else(|refusal| refusal));
    }
    let plan = {
        let world = &mut *server.lock();
        world.faults.plan(&world.cloud.options, &request)
    };
    request.failure = plan.failure;
    let (before, after) = if plan.lands { (None, Some(plan.delay)) } else { (Some(plan.delay), None) };
    pause(before).await;
    let reply = {
        let mut world = server.lock();
        if plan.lands && !matches!(plan.answer, Answer::Usual) {
            world.carry_out(&request);
        }
        let reply = match plan.answer {
            Answer::Usual => Some(world.carry_out(&request)),
            Answer::Instead(reply) => Some(reply),
            Answer::Disconnect => None,
        };
        world.log.record(&request, reply.as_ref().map_or(0, |reply| reply.status), plan.fault);
        reply
    };
    pause(after).await;
    reply.map_or_else(disconnect, respond)
}

async fn pause(delay: Option<std::time::Duration>) {
    if let Some(delay) = delay.filter(|delay| !delay.is_zero()) {
        tokio::time::sleep(delay).await;
    }
}

async fn read(incoming: axum::extract::Request) -> Outcome<Request> {
    let (head, body) = incoming.into_parts();
    // A web page can reach loopback through a name of its own, but it cannot hide that name.
    let host = head.headers.get("host").and_then(|host| host.to_str().ok()).unwrap_or_default();
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    if !(name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) || port.parse::<u16>().is_err() {
        return refuse(421, "MisdirectedRequest", "The emulator answers to 127.0.0.1 and localhost only.");
    }
    let unreadable =
        |error| Reply::error(413, "RequestEntityTooLarge", format!("The body could not be read: {error}."));
    Ok(Request {
        method: head.method.to_string(),
        raw_path: head.uri.path().to_owned(),
        path: normal_path(head.uri.path()),
        query: url::form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
        origin: format!("http://{host}"),
        body: axum::body::to_bytes(body, MAX_BODY_BYTES).await.map_err(unreadable)?,
        headers: head.headers,
        failure: None,
    })
}

fn respond(reply: Reply) -> Response {
    let mut headers =
        vec![("x-ms-request-id".into(), invent::unique()), ("x-ms-correlation-request-id".into(), invent::unique())];
    let mut response = Response::new(match reply.body {
        Body::Bytes(bytes) => bytes.into(),
        Body::Json(value) => {
            headers.push(("content-type".into(), "application/json; charset=utf-8".into()));
            value.to_string().into()
        }
    });
    *response.status_mut() = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    for (name, value) in headers.into_iter().chain(reply.headers) {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            response.headers_mut().insert(name, value);
        }
    }
    response
}

/// A body that fails at once makes the server close the connection before it has sent anything.
///
/// The answer to a HEAD has no body to fail, so that gets the status instead.
fn disconnect() -> Response {
    let failure = futures::stream::iter([Err::<bytes::Bytes, _>(std::io::Error::other("injected disconnection"))]);
    let mut response = Response::new(axum::body::Body::from_stream(failure));
    *response.status_mut() = StatusCode::BAD_GATEWAY;
    response
}
