//! How to say no: first the cause, and then the remedy on a line that starts with `hint:`.

use std::fmt::{self, Display};

const HINT: &str = "\nhint: ";

/// Something that was asked for and not done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refused {
    /// The cause, with the resource and the property that it is about.
    pub what: String,
    /// What the user can do, as in `Run: aznative sync`.
    pub hint: String,
}

impl Refused {
    pub fn new(what: impl Into<String>, hint: impl Into<String>) -> Refused {
        Refused { what: what.into(), hint: hint.into() }
    }

    /// For what no edit of the user's would mend, such as an answer of Azure's that makes no sense.
    pub fn unexpected(what: impl Into<String>) -> Refused {
        Refused::new(what, "Try again. If it stays, set AZNATIVE_LOG to a file, and send us that with a bug report.")
    }

    /// Several causes under one heading, and then their hints. None if there is none.
    pub fn all(heading: &str, each: impl IntoIterator<Item = Refused>) -> Option<Refused> {
        let (causes, mut hints): (Vec<_>, Vec<_>) = each.into_iter().map(|it| (it.what, it.hint)).unzip();
        hints.dedup();
        (!causes.is_empty()).then(|| Refused::new(format!("{heading}\n  {}", causes.join("\n  ")), hints.join(HINT)))
    }

    /// For a warning, or an item of a list.
    pub fn in_one_line(&self) -> String {
        format!("{}. {}", self.what.trim_end_matches('.'), self.hint)
    }
}

impl Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.what, Hint(&self.hint))
    }
}

impl std::error::Error for Refused {}

/// A remedy, to print right after a cause that is not a [`Refused`], such as an error of Azure's.
pub struct Hint<T>(pub T);

impl<T: Display> Display for Hint<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{HINT}{}", self.0)
    }
}
