//! The points at which a service can add to the general rules.

use serde_json::Value;

use super::{Cloud, Write};
use crate::http::{Outcome, Request};
use crate::store::{Record, Store};

pub type Serve = fn(&mut Cloud, &Request) -> Outcome;
type OnDelete = fn(&mut Cloud, &Request, &Record) -> Outcome<()>;

#[derive(Clone, Copy)]
pub struct Behaviour {
    /// Answers in place of the general code. An action such as `<id>/listKeys` counts as a type of its own.
    pub serve: Option<Serve>,
    /// The body of a resource that exists as soon as its parent does, by its id.
    pub initial: Option<fn(&str) -> Option<Value>>,
    /// Changes or refuses a write.
    pub write: Option<fn(&mut Cloud, &mut Write) -> Outcome<()>>,
    /// Changes a body on its way to a client.
    pub show: Option<fn(&Cloud, &Request, &Record, &mut Value)>,
    /// Refuses a DELETE, or adds to it.
    pub delete: Option<OnDelete>,
    /// Runs just before a resource goes, also when it goes with its parent.
    pub erase: Option<fn(&mut Store, &Record)>,
    /// Whether, in an API version, a PUT that omits the inline list at a path leaves those children alone.
    pub keeps_omitted_list: Option<fn(&str, &str) -> bool>,
}
