//! A local Azure Resource Manager for every resource and function in the catalog.
//!
//! It works on wire shapes and shares no shaping code with the provider, so that one cannot hide the other's fault.

mod arm;
mod control;
mod faults;
mod http;
mod invent;
mod journal;
mod json;
mod limits;
mod options;
mod regions;
mod routes;
mod server;
mod services;
mod shape;
mod store;
mod world;

use std::io::Write;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::serve::ListenerExt;
use aznative_catalog::Catalog;
use aznative_messages::Hint;
use tokio::sync::oneshot;

pub use options::{Fault, Options};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot listen on 127.0.0.1:{port}: {reason}{}", Hint("Choose another --port, or 0 for a free one"))]
    Listen { port: u16, reason: std::io::Error },
    #[error("cannot use the emulator's state in {}: {reason}", path.display())]
    State { path: PathBuf, reason: String },
    #[error("{0}")]
    Options(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// A running emulator. It stops when dropped.
pub struct Emulator {
    url: String,
    server: Arc<server::Server>,
    _stop_on_drop: oneshot::Sender<()>,
}

impl Emulator {
    pub async fn start(catalog: &'static Catalog, options: Options) -> Result<Emulator, Error> {
        options.check().map_err(Error::Options)?;
        let port = options.port;
        let cannot_listen = |reason| Error::Listen { port, reason };
        let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(cannot_listen)?;
        let url = format!("http://{}", listener.local_addr().map_err(cannot_listen)?);

        let store = match &options.state {
            Some(path) => store::Store::open(path).map_err(|reason| Error::State { path: path.clone(), reason })?,
            None => store::Store::default(),
        };
        let server = Arc::new(server::Server::new(arm::Cloud::new(catalog, options, store, services::behaviour)));
        let router = axum::Router::new().fallback(server::handle).with_state(server.clone());
        // Without this, small replies wait for a delayed acknowledgement. Failing to set it costs only time.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let (stop, stopped) = oneshot::channel();
        let serving = axum::serve(listener, router).with_graceful_shutdown(async { drop(stopped.await) });
        tokio::spawn(serving.into_future());
        Ok(Emulator { url, server, _stop_on_drop: stop })
    }

    /// `http://127.0.0.1:PORT`.
    pub fn url(&self) -> &str {
        &self.url
    }
}

/// Writes the emulator's address to `out`, and serves until the process ends.
pub fn run(catalog: &'static Catalog, options: Options, out: &mut dyn Write) -> Result<(), Error> {
    tokio::runtime::Runtime::new()?.block_on(async {
        let emulator = Emulator::start(catalog, options).await?;
        writeln!(out, "{}", emulator.url())?;
        out.flush()?;
        std::future::pending().await
    })
}

impl Drop for Emulator {
    fn drop(&mut self) {
        // Connections wind down later, and the next emulator may want the state folder now.
        self.server.lock().cloud.store.close();
    }
}
