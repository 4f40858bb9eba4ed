//! The one helper of the table tests: a resource, a simple Azure behind it, and the steps of its life.

use aznative_catalog::{ArmId, Direction};
use pulumi_rpc::{Path, Value};
use serde_json::Value as Json;

use crate::plan::{Hazard, Plan, Program, Update, Verdict, imported_inputs, is_made_by_azure, plan, refresh};
use crate::shape::from_wire;
use crate::state::Stored;
use crate::target::Target;
use crate::tests::{address_of, catalog};
use crate::values::{Body, Inputs, Outputs};

/// Stands for an unknown value in a program.
pub const UNKNOWN: &str = "?";

/// A step of the story, or a claim about it. Programs and Azure's changes are given as merge patches.
pub enum Step {
    /// Edits the program.
    Declare(Json),
    /// Azure answers with just what it was sent.
    Create,
    /// Changes the wire body in Azure.
    Drift(Json),
    /// The same, as a part of Azure's answer to our last write.
    AzureAdds(Json),
    Import,
    Refresh,
    Ignore(&'static str),
    /// Takes everything out of `ignoreChanges`.
    HeedAll,
    /// A run with no change, after which the engine stores the program's inputs.
    RunUnchanged,
    Write,
    /// Azure accepts the write and changes nothing. These wire paths must be reported.
    WriteInVain(&'static [&'static str]),
    /// Azure takes the write, but for this change to what it was sent. These wire paths must be reported.
    WriteInPart(Json, &'static [&'static str]),
    /// The write fails after Azure has taken it.
    WriteAndFail,
    /// The write fails, and we cannot know that Azure has not taken it.
    FailWithNoEffect,
    /// The program takes this token, of another API version.
    MoveTo(&'static str),
    Plans(Vec<(&'static str, Verdict)>),
    PlansAWriteWithNoEdit,
    DeletesFirst(bool),
    /// The next write has this at a wire path. Null stands for nothing.
    Sends(&'static str, Json),
    Risks(Hazard),
    Adopts(bool),
}

pub struct Story {
    pub target: Target,
    pub program: Inputs,
    pub stored: Stored,
    pub azure: Body,
    ignored: Vec<Path>,
}

fn merge(value: &mut Value, patch: &Json) {
    match (value.as_object_mut(), patch) {
        (Some(members), Json::Object(changes)) => {
            for (key, change) in changes {
                match change {
                    Json::Null => drop(members.remove(key)),
                    change => merge(members.entry(key.clone()).or_default(), change),
                }
            }
        }
        (None, Json::Object(_)) => {
            *value = Value::empty_object();
            merge(value, patch);
        }
        _ => *value = if patch == UNKNOWN { Value::Unknown } else { patch.clone().into() },
    }
}

fn target_of(token: &str) -> Target {
    Target::of_token(catalog(), &format!("azure-native:{token}")).unwrap()
}

pub fn tell(token: &str, steps: impl IntoIterator<Item = Step>) {
    let mut story = Story::of(target_of(token));
    steps.into_iter().for_each(|step| story.take(step));
}

impl Story {
    pub fn of(target: Target) -> Story {
        let program = Inputs { versions: target.versions(), ..address_of(target.own).into() };
        let id: ArmId = crate::address::id_of(&target, &program, "s").unwrap();
        Story { target, program, stored: Stored { id, ..Stored::default() }, azure: Body::default(), ignored: vec![] }
    }

    fn program(&self) -> Program<'_> {
        Program { base: &self.target, inputs: &self.program, ignored: &self.ignored }
    }

    pub fn plan(&self) -> Plan {
        plan(&self.stored, self.program())
    }

    pub fn next_write(&self) -> Body {
        Update::new(&self.stored, self.program()).merge(Some(&self.azure)).body
    }

    fn store_answer(&mut self) {
        let values = from_wire(self.target.response_shape(), &self.azure, Direction::Output);
        self.stored.outputs = Outputs { values, versions: self.target.versions(), extras: None };
    }

    /// `after` is Azure's answer. Gives the wire paths that had no effect.
    fn write(&mut self, after: Body) -> Vec<String> {
        let (update, sent) = (Update::new(&self.stored, self.program()), self.next_write());
        let read_back = update.read_back(Some(&self.azure), &after);
        let in_vain = read_back.without_effect.iter().map(|path| path.0.to_string()).collect();
        self.stored.record = update.record_of_success(&sent, &after, read_back);
        (self.azure, self.stored.inputs) = (after, self.program.clone());
        self.store_answer();
        in_vain
    }

    /// The engine keeps the old inputs of an update that fails, and takes its outputs.
    fn fail(&mut self, left_in_azure: Body) {
        self.stored.record = Update::new(&self.stored, self.program()).record_of_failure();
        self.azure = left_in_azure;
        self.store_answer();
    }

    #[track_caller]
    pub fn take(&mut self, step: Step) {
        match step {
            Step::Declare(patch) => {
                let mut program = self.program.to_value();
                merge(&mut program, &patch);
                self.program.values = program.as_object().cloned().unwrap();
            }
            Step::Create => {
                self.azure = self.target.declared(&self.program, &self.stored.id);
                self.stored.inputs = self.program.clone();
                self.store_answer();
            }
            Step::Drift(patch) => merge(&mut self.azure, &patch),
            Step::AzureAdds(patch) => {
                merge(&mut self.azure, &patch);
                self.store_answer();
            }
            Step::Import => {
                let named = crate::address::inputs_of(&self.target, &self.stored.id).unwrap();
                let named = named.into_iter().filter(|(param, _)| !param.hidden).collect();
                self.stored.inputs = imported_inputs(&self.target, named, &self.azure);
                self.stored.record.carried = Some(self.target.declared(&self.stored.inputs, &self.stored.id));
                self.store_answer();
            }
            Step::Refresh => {
                (self.stored.inputs, self.stored.record) = refresh(&self.target, &self.stored, &self.azure);
                self.store_answer();
            }
            Step::Ignore(path) => self.ignored.push(Path::parse(path).unwrap()),
            Step::HeedAll => self.ignored.clear(),
            Step::RunUnchanged => {
                assert!(!self.plan().writes());
                self.stored.inputs = self.program.clone();
            }
            Step::Write => assert_eq!(self.write(self.next_write()), [""; 0]),
            Step::WriteInVain(paths) => assert_eq!(self.write(self.azure.clone()), paths),
            Step::WriteInPart(patch, paths) => {
                let mut after = self.next_write();
                merge(&mut after, &patch);
                assert_eq!(self.write(after), paths);
            }
            Step::WriteAndFail => self.fail(self.next_write()),
            Step::FailWithNoEffect => self.fail(self.azure.clone()),
            Step::MoveTo(token) => {
                self.target = target_of(token);
                self.program.versions = self.target.versions();
            }
            Step::Plans(wanted) => {
                let plan = self.plan();
                let edits: Vec<_> = plan.edits.iter().map(|edit| (edit.path.to_string(), edit.verdict)).collect();
                assert_eq!(edits, wanted.iter().map(|(path, it)| (path.to_string(), *it)).collect::<Vec<_>>());
                assert_eq!(plan.writes(), !wanted.is_empty());
            }
            Step::PlansAWriteWithNoEdit => assert!(self.plan().writes() && self.plan().edits.is_empty()),
            Step::DeletesFirst(wanted) => assert_eq!(self.plan().deletes_first, wanted),
            Step::Sends(path, wanted) => {
                assert_eq!(self.next_write().at(path).map_or(Json::Null, Value::reveal), wanted, "{path}");
            }
            Step::Risks(wanted) => {
                let hazards = Update::new(&self.stored, self.program()).merge(Some(&self.azure)).hazards;
                assert_eq!(hazards.into_iter().map(|(_, hazard)| hazard).collect::<Vec<_>>(), [wanted]);
            }
            Step::Adopts(wanted) => {
                let id = crate::address::id_of(&self.target, &self.program, "s").unwrap();
                assert_eq!(is_made_by_azure(&self.target, &id, &self.azure), wanted);
            }
        }
    }
}
