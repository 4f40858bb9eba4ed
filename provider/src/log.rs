//! Where the ARM client's events go: to the engine for `--debug`, and to the file that `AZNATIVE_LOG` names.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{File, OpenOptions};
use std::io::Write;

use aznative_arm::LOG_TARGET;
use parking_lot::Mutex;
use pulumi_rpc::{Engine, Urn};
use serde_json::json;
use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, SubscriberExt};

use crate::error::{Error, Result};

const VARIABLE: &str = "AZNATIVE_LOG";

struct Outlets {
    engine: Engine,
    file: Mutex<Option<File>>,
}

/// Call it once, on the runtime that will send the requests.
pub fn start(engine: Engine) -> Result<()> {
    let mut options = OpenOptions::new();
    options.create(true).append(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let open = |path: std::ffi::OsString| {
        let unusable = |error| format!("{VARIABLE} names {}, which cannot be written: {error}", path.display());
        options
            .open(&path)
            .map_err(|error| Error::refused(unusable(error), "Name a file in a folder that exists, or unset it."))
    };
    let file = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(open).transpose()?;
    let wanted = Targets::new().with_target(LOG_TARGET, if file.is_some() { Level::TRACE } else { Level::DEBUG });
    let subscriber = tracing_subscriber::registry().with(wanted).with(Outlets { engine, file: Mutex::new(file) });
    tracing::subscriber::set_global_default(subscriber).map_err(Error::unexpected)
}

#[derive(Default)]
struct Fields(BTreeMap<&'static str, String>);

impl tracing::field::Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name(), value.to_owned());
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.0.insert(field.name(), format!("{value:?}"));
    }
}

impl<S: Subscriber> Layer<S> for Outlets {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        let resource = fields.0.remove("resource").unwrap_or_default();
        if let Some(details) = fields.0.remove("details") {
            self.append(&resource, &details);
        } else if let Some(message) = fields.0.remove("message") {
            self.engine.debug(Urn(resource), message);
        }
    }
}

impl Outlets {
    fn append(&self, resource: &str, details: &str) {
        let mut line: serde_json::Value = serde_json::from_str(details).unwrap_or_else(|_| json!({"text": details}));
        line["time"] = jiff::Timestamp::now().to_string().into();
        line["resource"] = Some(resource).filter(|urn| !urn.is_empty()).into();
        let mut file = self.file.lock();
        // In one write, because a stack may have several providers.
        if let Some(Err(error)) = file.as_mut().map(|file| file.write_all(format!("{line}\n").as_bytes())) {
            eprintln!("warning: the log that {VARIABLE} names ends here: {error}");
            *file = None;
        }
    }
}
