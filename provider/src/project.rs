//! What a provider that belongs to a project knows of it.

use std::sync::OnceLock;

use aznative_catalog::naming::Token;
use aznative_catalog::{Catalog, PACKAGE, pulumi_home};
use aznative_schema::{EDITION_INPUT, Selection, VERSION};
use pulumi_rpc::{Failure, Map, Outcome, Value};

use crate::error::{Error, Result};

#[derive(Debug, Default)]
pub struct OwnProject {
    pub selection: Selection,
    /// Its program uses an SDK of that selection, and so nothing else.
    pub has_sdk: bool,
    pub download_url: Option<String>,
    /// The whole message of an error for which no run may start, such as a stale SDK.
    pub fault: Option<String>,
}

static OWN: OnceLock<OwnProject> = OnceLock::new();

impl OwnProject {
    /// Once, before the provider starts.
    pub fn set(self) {
        OWN.get_or_init(|| self);
        forget_cached_schema();
    }

    /// None for a provider that is installed for the whole machine.
    pub(crate) fn get() -> Option<&'static OwnProject> {
        OWN.get()
    }

    pub(crate) fn check() -> Outcome<()> {
        OWN.get()
            .and_then(|project| project.fault.clone())
            .map_or(Ok(()), |message| Err(Failure { message, partial: None }))
    }
}

/// Takes the mark of `aznative sdk` out of the inputs, and refuses an SDK of another edition.
pub fn check_edition(catalog: &Catalog, inputs: &mut Map) -> Result<()> {
    let (mark, own) = (inputs.remove(EDITION_INPUT), catalog.edition());
    match mark.as_ref().and_then(Value::as_str).filter(|edition| *edition != own) {
        None => Ok(()),
        Some(edition) => Err(Error::refused(
            format!("The SDK has the edition {edition}, and the provider has {own}."),
            format!(
                "Name {edition} as `edition` in aznative.toml, or generate the SDK here: `aznative sync` in a project, \
                 else `aznative sdk`."
            ),
        )),
    }
}

/// What the provider's schema holds. The engine needs seconds to read one with all of Azure.
pub fn schema_selection() -> Selection {
    match OWN.get() {
        Some(project) if project.has_sdk => project.selection.clone(),
        project => Selection::all_defaults().with(project.map(|it| it.selection.clone()).unwrap_or_default()),
    }
}

/// The engine keeps one schema for each version of a provider, for all the projects of a machine. A project's is its
/// own, so its provider removes the copy of this release's as it starts and as it ends.
pub fn forget_cached_schema() {
    let folder = pulumi_home().filter(|_| OWN.get().is_some()).map(|home| home.join("schemas"));
    for file in folder.into_iter().flat_map(std::fs::read_dir).flatten().flatten() {
        let name = file.file_name().to_string_lossy().into_owned();
        if name.strip_prefix(&format!("{PACKAGE}-{VERSION}")).is_some_and(|rest| rest.starts_with(['.', '-'])) {
            drop(std::fs::remove_file(file.path()));
        }
    }
}

/// `pulumi import` prints code only for a token of the schema, and otherwise fails after it has changed the state. In a
/// project that is refused beforehand. Elsewhere it gets a warning, since the user may have asked for no code.
pub fn check_import(catalog: &'static Catalog, token: &str) -> Result<Option<String>> {
    let is_ours = token.split(':').next() == Some(PACKAGE);
    let Some(Token { module, namespace, .. }) = Token::parse(token).filter(|_| is_ours) else { return Ok(None) };
    let word = format!("{module}@{}", namespace.unwrap_or("default"));
    if schema_selection().lacks(&Selection::parse(&[&word]).respelt(catalog)).is_empty() {
        return Ok(None);
    }
    if OWN.get().is_some() {
        return Err(Error::refused(
            format!("The project does not select {token}."),
            format!("Run: aznative add {word}"),
        ));
    }
    Ok(Some(format!(
        "Pulumi can import {token} but print no code for it, until a project selects it. Run: aznative init LANGUAGE {word}"
    )))
}
