use std::path::PathBuf;

use aznative_messages::Hint;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the catalog file {path}: {reason}{}", Hint("Make a catalog with `aznative catalog`"))]
    Unreadable { path: PathBuf, reason: String },
    #[error("the catalog file {file} is damaged ({reason}){}", Hint("Make it again with `aznative catalog`"))]
    Damaged { file: String, reason: String },
    #[error(
        "the catalog file {file} has format {found}, and this build reads formats up to {expected}{}",
        Hint("Upgrade aznative, or make it again with `aznative catalog`")
    )]
    Format { file: String, found: u8, expected: u8 },
    #[error("there is no {what} {name:?}{}", crate::naming::suggestion(nearest))]
    Unknown { what: String, name: String, nearest: Vec<String> },
    #[error("there is no edition {name:?}{}", Hint(format!("This release has {}", known.join(", "))))]
    NoEdition { name: String, known: Vec<&'static str> },
    #[error("{name:?} is a module of pulumi-azure-native v2. Its resources are now in {}", heirs.join(" and "))]
    Renamed { name: String, heirs: Vec<String> },
}

impl Error {
    pub fn unknown<'a>(what: impl Into<String>, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let nearest = crate::naming::nearest(name, known).into_iter().map(str::to_owned).collect();
        Error::Unknown { what: what.into(), name: name.to_owned(), nearest }
    }
}
