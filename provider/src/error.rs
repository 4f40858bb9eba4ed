use aznative_messages::Refused;
use pulumi_rpc::Failure;

use crate::refusal::Refusal;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Arm(#[from] aznative_arm::Error),
    #[error(transparent)]
    Catalog(#[from] aznative_catalog::Error),
    /// Nothing was changed.
    #[error(transparent)]
    Refused(#[from] Refused),
    /// For a command that goes through many resources, and has to say which.
    #[error("{urn}: {cause}")]
    About { urn: String, cause: Box<Error> },
    /// One step of a write in several steps failed. `has_landed` speaks for the whole write, unlike the step's error.
    #[error("{cause}")]
    InStep { cause: Box<Error>, has_landed: bool },
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn refused(what: impl Into<String>, hint: impl Into<String>) -> Error {
        Refused::new(what, hint).into()
    }

    pub fn unexpected(what: impl ToString) -> Error {
        Refused::unexpected(what.to_string()).into()
    }

    pub fn arm(&self) -> Option<&aznative_arm::Error> {
        match self {
            Error::Arm(error) => Some(error),
            Error::InStep { cause, .. } => cause.arm(),
            _ => None,
        }
    }

    pub fn status(&self) -> Option<u16> {
        self.arm()?.status()
    }

    /// Its message without a hint of ours, for one that gives its own.
    pub fn cause(&self) -> String {
        if let Error::Refused(refused) = self { refused.what.clone() } else { self.to_string() }
    }

    /// The first line of its cause, in Azure's own words where it has any.
    pub fn in_brief(&self) -> String {
        let said = self.arm().map(|it| it.reason()).filter(|said| !said.is_empty());
        said.map_or_else(|| self.cause(), str::to_owned).lines().next().unwrap_or_default().to_owned()
    }

    pub fn is_gone(&self) -> bool {
        self.arm().is_some_and(aznative_arm::Error::is_gone)
    }

    pub fn may_have_landed(&self) -> bool {
        match self {
            Error::InStep { has_landed, .. } => *has_landed,
            other => other.arm().is_some_and(aznative_arm::Error::may_have_landed),
        }
    }

    pub fn about(self, urn: &str) -> Error {
        Error::About { urn: urn.to_owned(), cause: Box::new(self) }
    }

    /// An earlier step has changed the resource.
    pub fn unfinished(self) -> Error {
        Error::InStep { cause: Box::new(self), has_landed: true }
    }

    pub fn unfinished_if(self, has_landed: bool) -> Error {
        if has_landed { self.unfinished() } else { self }
    }

    /// Whatever became of this step, the resource is as it was.
    pub fn harmless(self) -> Error {
        Error::InStep { cause: Box::new(self), has_landed: false }
    }
}

impl From<aznative_plan::error::Error> for Error {
    fn from(error: aznative_plan::error::Error) -> Error {
        match error {
            aznative_plan::error::Error::Catalog(error) => Error::Catalog(error),
            aznative_plan::error::Error::Refused(why) => Error::Refused(why),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Error {
        Error::Refused(refusal.into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure { message: error.to_string(), partial: None }
    }
}

/// None in place of the error that says that something does not exist.
pub fn unless_gone<T>(result: std::result::Result<T, impl Into<Error>>) -> Result<Option<T>> {
    match result.map_err(Into::into) {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.is_gone() => Ok(None),
        Err(error) => Err(error),
    }
}
