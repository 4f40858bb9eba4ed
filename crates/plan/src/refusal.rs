//! What the user is told when going on would lose something, and the commands that we print.

use std::fmt;

use aznative_messages::{Refused, Shell};
use pulumi_value::Urn;

/// More would bury the command, and may not fit into the engine's message.
const MOST_LISTED: usize = 200;

#[derive(Debug)]
pub struct Refusal {
    /// What would be lost, in whole sentences.
    pub loss: String,
    /// The resources that would go along.
    pub along: Vec<String>,
    /// The ways on. Its last words lead to the command, as in `To go on, run`.
    pub remedy: String,
    pub command: Command,
}

/// A command line for the user to paste.
#[derive(Clone, Debug)]
pub struct Command(String);

impl Command {
    pub fn of(words: &[&str]) -> Command {
        Command(words.iter().map(|word| Shell::USUAL.word(word)).collect::<Vec<_>>().join(" "))
    }

    /// It names the stack, because the run that is refused may not be of the selected one.
    pub fn pulumi(urn: &Urn, words: &[&str]) -> Command {
        Command::of(&[&["pulumi"], words, &["--stack", urn.stack()]].concat())
    }

    pub fn up(urn: &Urn) -> Command {
        Command::pulumi(urn, &["up"])
    }

    pub fn replace(urn: &Urn) -> Command {
        Command::pulumi(urn, &["up", "--replace", &urn.0])
    }

    pub fn forget(urn: &Urn) -> Command {
        Command::pulumi(urn, &["state", "delete", &urn.0])
    }

    pub fn import(urn: &Urn, id: &str) -> Command {
        Command::pulumi(urn, &["import", urn.token(), urn.name(), id])
    }

    pub fn with_variable(self, name: &str, value: &str) -> Command {
        Command(Shell::USUAL.with_variable(name, value, &self.0))
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<Refusal> for Refused {
    fn from(Refusal { loss, mut along, remedy, command }: Refusal) -> Refused {
        let more = along.split_off(along.len().min(MOST_LISTED)).len();
        let listed = along.iter().map(|line| format!("\n  - {line}"));
        let rest = (more > 0).then(|| format!("\n  and {more} more"));
        Refused::new(
            [loss].into_iter().chain(listed).chain(rest).collect::<String>(),
            format!("{remedy}:\n  {command}"),
        )
    }
}
