use std::path::PathBuf;

use aznative_messages::Hint;

const REMAKE: &str = "Restore it. Or delete the catalog's folder and make it again: a project's with `aznative update`, \
                      any other with `aznative catalog`";

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the catalog file {path}: {reason}{}", Hint(REMAKE))]
    Unreadable { path: PathBuf, reason: String },
    #[error("the catalog file {file} is damaged ({reason}){}", Hint(REMAKE))]
    Damaged { file: String, reason: String },
    #[error(
        "the catalog file {file} has format {found}, and this build reads formats up to {expected}{}",
        Hint("Upgrade aznative")
    )]
    Format { file: String, found: u8, expected: u8 },
    #[error("there is no {what} {name:?}{}", hint.as_ref().map(|hint| Hint(hint).to_string()).unwrap_or_default())]
    Unknown { what: String, name: String, hint: Option<String> },
    #[error("there is no edition {name:?}{}", Hint(format!("Name one of {}", known.join(", "))))]
    NoEdition { name: String, known: Vec<&'static str> },
    #[error("{name:?} is a module of pulumi-azure-native v2. Its resources are now in {}", heirs.join(" and "))]
    Renamed { name: String, heirs: Vec<String> },
}

impl Error {
    pub fn unknown<'a>(what: impl Into<String>, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let nearest = crate::naming::nearest(name, known);
        let hint = (!nearest.is_empty()).then(|| format!("Did you mean {}?", nearest.join(" or ")));
        Error::Unknown { what: what.into(), name: name.to_owned(), hint }
    }

    /// For an unknown name that is like no other.
    pub fn or_hint(mut self, text: &str) -> Self {
        if let Error::Unknown { hint, .. } = &mut self {
            hint.get_or_insert_with(|| text.to_owned());
        }
        self
    }
}
