use aznative_messages::Refused;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Catalog(#[from] aznative_catalog::Error),
    #[error(transparent)]
    Refused(#[from] Refused),
}

pub type Result<T> = std::result::Result<T, Error>;
