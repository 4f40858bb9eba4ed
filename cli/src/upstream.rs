//! A shallow, sparse checkout of Azure's specs. It downloads the list of files, and then only the files asked for.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use aznative_messages::Refused;
use tempfile::TempDir;

pub struct Checkout {
    folder: TempDir,
    remote: String,
    pub commit: String,
    /// Every JSON file of Azure Resource Manager's specs, but for examples.
    pub files: BTreeSet<String>,
    wanted: BTreeSet<String>,
}

impl Checkout {
    pub fn open(remote: &str, revision: &str) -> Result<Checkout> {
        let folder = TempDir::new().context("cannot make a temporary folder")?;
        // Git would read a relative path from the temporary folder.
        let local = Path::new(remote).exists().then(|| std::path::absolute(remote)).transpose()?;
        let remote = local.map_or_else(|| remote.to_owned(), |path| path.display().to_string());
        let (commit, files, wanted) = Default::default();
        let mut checkout = Checkout { folder, remote, commit, files, wanted };
        checkout.git(&["init", "--quiet"])?;
        checkout.git(&["remote", "add", "--", "origin", &checkout.remote])?;
        checkout.git(&["config", "core.sparseCheckout", "true"])?;
        checkout.git(&["config", "core.longpaths", "true"])?;
        checkout.git(&["fetch", "--quiet", "--depth=1", "--filter=blob:none", "--", "origin", revision])?;
        checkout.commit = checkout.git(&["rev-parse", "FETCH_HEAD^{commit}"])?.trim().to_owned();
        let listing = checkout.git(&["ls-tree", "-r", "-z", "--name-only", &checkout.commit, "specification"])?;
        let is_spec =
            |path: &&str| path.ends_with(".json") && !path.contains("/examples/") && !path.contains("/data-plane/");
        checkout.files = listing.split('\0').filter(is_spec).map(str::to_owned).collect();
        Ok(checkout)
    }

    /// The folder that holds `specification/`.
    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// Downloads those of the files that upstream has, and tells whether any of them is new here.
    pub fn add(&mut self, files: impl IntoIterator<Item = String>) -> Result<bool> {
        let before = self.wanted.len();
        self.wanted.extend(files.into_iter().filter(|file| self.files.contains(file)));
        if self.wanted.len() == before {
            return Ok(false);
        }
        let patterns: String = self.wanted.iter().map(|file| format!("/{}\n", file.replace('[', "\\["))).collect();
        fs_err::create_dir_all(self.root().join(".git/info"))?;
        fs_err::write(self.root().join(".git/info/sparse-checkout"), patterns)?;
        self.git(&["read-tree", "-m", "-u", &self.commit])?;
        Ok(true)
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new("git");
        // A hook that runs us has these set, and they would point git at the user's own repository.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        let output = command.args(arguments).current_dir(self.root()).stdin(Stdio::null()).output();
        let output = output.context("cannot run git, which this command needs on PATH")?;
        if !output.status.success() {
            bail!(Refused::new(
                format!("cannot get the specs: {}", String::from_utf8_lossy(&output.stderr).trim()),
                "To use a mirror, name it with --from"
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
