//! The engine's calls, handed to the modules that serve them.

use std::collections::HashMap;
use std::sync::OnceLock;

use async_trait::async_trait;
use aznative_catalog::{Catalog, PACKAGE};
use aznative_schema::{PROJECT_VERSION, VERSION};
use parking_lot::Mutex;
use pulumi_rpc::{
    ChangeRequest, CheckRequest, Checked, Diff, Engine, ListRequest, Map, Outcome, Page, Parameters, Provider,
    ReadRequest, Run, State, Urn,
};
use tokio_util::sync::CancellationToken;

use crate::error::{Error, Result};
use crate::operations::by_id::ById;
use crate::packages::{self, Parameter};
use crate::project::{OwnProject, check_edition, forget_cached_schema};
use crate::session::Session;
use crate::settings::{self, Settings};
use crate::{check, inventory, operations, subscription};

pub struct AzureProvider {
    catalog: &'static Catalog,
    engine: Engine,
    cancel: CancellationToken,
    session: OnceLock<Session>,
    /// The packages that Parameterize has made, by name.
    packages: Mutex<HashMap<String, Parameter>>,
}

impl AzureProvider {
    pub fn new(catalog: &'static Catalog, engine: Engine) -> Self {
        AzureProvider {
            catalog,
            engine,
            cancel: CancellationToken::new(),
            session: OnceLock::new(),
            packages: Mutex::default(),
        }
    }

    fn session(&self) -> Result<&Session> {
        self.session.get().ok_or_else(|| Error::unexpected("the provider has not been configured"))
    }
}

#[async_trait]
impl Provider for AzureProvider {
    /// The engine warns on every run if this is below the version of the program's SDK, which may be pulumi-azure-native's.
    fn version(&self) -> String {
        let executable = std::env::current_exe().unwrap_or_default();
        let folder = executable.parent().and_then(|folder| folder.file_name()?.to_str()).unwrap_or_default();
        let own = if OwnProject::get().is_some() { PROJECT_VERSION } else { VERSION };
        folder.strip_prefix(&format!("resource-{PACKAGE}-v")).unwrap_or(own).to_owned()
    }

    fn parameterize(&self, parameters: Parameters) -> Outcome<(String, String)> {
        let (name, parameter) = Parameter::read(self.catalog, parameters)?;
        self.packages.lock().insert(name.clone(), parameter);
        Ok((name, VERSION.to_owned()))
    }

    fn schema(&self, name: &str) -> Outcome<String> {
        let packages = self.packages.lock().clone();
        // Some engines ask a parameterized provider for its schema without naming it.
        let only = || packages.values().next().filter(|_| name.is_empty() && packages.len() == 1);
        Ok(tokio::task::block_in_place(|| packages::schema(packages.get(name).or_else(only)))?)
    }

    async fn check_config(&self, urn: Urn, olds: Map, news: Map) -> Outcome<Checked> {
        OwnProject::check()?;
        let mut checked = settings::check(news);
        if let Ok(Settings { policy, .. }) = Settings::read(&checked.values) {
            subscription::pin(&urn, &olds, &mut checked.values, &policy).await?;
        }
        Ok(checked)
    }

    fn diff_config(&self, urn: &Urn, olds: &Map, news: &Map) -> Outcome<Diff> {
        subscription::keep(urn, olds, news, &Settings::read(news).unwrap_or_default().policy)?;
        Ok(settings::diff(olds, news))
    }

    fn configure(&self, values: Map) -> Outcome<()> {
        OwnProject::check()?;
        let settings = Settings::read(&values).map_err(|fault| {
            Error::refused(
                fault.reason,
                "Correct it with `pulumi config set`, or where the program makes the provider.",
            )
        })?;
        let client = settings::client(&subscription::applied(values))?;
        let session = Session::new(self.catalog, self.engine.clone(), client, settings, self.cancel.clone());
        Ok(self.session.set(session).map_err(|_| Error::unexpected("the provider is configured already"))?)
    }

    async fn check(&self, mut request: CheckRequest) -> Outcome<Checked> {
        let urn = request.urn.clone();
        check_edition(self.catalog, &mut request.news)?;
        let session = self.session()?;
        session.ledger().note_checked(&urn, !request.olds.is_empty());
        match ById::of(session, &urn, Run::default()) {
            Some(own) => Ok(own.check(request)),
            None => Ok(self.engine.delivering(&urn, check::check(session, request)).await?),
        }
    }

    async fn diff(&self, request: ChangeRequest) -> Outcome<Diff> {
        let (session, urn) = (self.session()?, request.urn.clone());
        match ById::of(session, &urn, Run::default()) {
            Some(own) => own.diff(request),
            None => self.engine.delivering(&urn, operations::diff::diff(session, request)).await,
        }
    }

    async fn create(&self, urn: Urn, inputs: Map, run: Run) -> Outcome<(String, Map)> {
        let session = self.session()?;
        match ById::of(session, &urn, run) {
            Some(own) => self.engine.delivering(&urn, own.create(inputs)).await,
            None => self.engine.delivering(&urn, operations::create::create(session, urn.clone(), inputs, run)).await,
        }
    }

    async fn read(&self, request: ReadRequest, run: Run) -> Outcome<Option<State>> {
        let (session, urn) = (self.session()?, request.urn.clone());
        match ById::of(session, &urn, run) {
            Some(own) => self.engine.delivering(&urn, own.read(request.old)).await,
            None => self.engine.delivering(&urn, operations::read::read(session, request, run)).await,
        }
    }

    async fn list(&self, request: ListRequest) -> Outcome<Option<Page>> {
        let session = self.session()?;
        Ok(self.engine.delivering(&Urn::default(), inventory::list(session, request)).await?)
    }

    async fn update(&self, request: ChangeRequest, run: Run) -> Outcome<Map> {
        let (session, urn) = (self.session()?, request.urn.clone());
        match ById::of(session, &urn, run) {
            Some(own) => self.engine.delivering(&urn, own.update(request)).await,
            None => self.engine.delivering(&urn, operations::update::update(session, request, run)).await,
        }
    }

    async fn delete(&self, urn: Urn, old: State, run: Run) -> Outcome<()> {
        let session = self.session()?;
        match ById::of(session, &urn, run) {
            Some(own) => self.engine.delivering(&urn, own.delete(old)).await,
            None => self.engine.delivering(&urn, operations::delete::delete(session, urn.clone(), old, run)).await,
        }
    }

    async fn invoke(&self, token: &str, arguments: Map) -> Outcome<Checked> {
        let session = self.session()?;
        Ok(self.engine.delivering(&Urn::default(), operations::invoke::invoke(session, token, arguments)).await?)
    }

    fn cancel(&self) {
        self.cancel.cancel();
        // The engine also says this when it has finished with us.
        forget_cached_schema();
    }
}
