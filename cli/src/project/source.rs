//! Where a clone gets aznative from: `source` in `aznative.toml`.

use std::path::{Path, PathBuf};
use std::{env, fmt};

use anyhow::{Result, anyhow, bail, ensure};
use aznative_messages::Refused;
use aznative_schema::VERSION;
use sha2::{Digest, Sha256};
use url::Url;

/// Our wheel and our npm package set it to where they were installed from.
pub const VARIABLE: &str = "AZNATIVE_SOURCE";

const INDEX_PREFIX: &str = "aznative==";
const FORMS: &str =
    "Give a wheel, an npm package or a release archive, by path or URL, or a git URL that starts with git+";

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A repository that `make dist` made. It serves every language and platform.
    Git {
        url: Url,
        revision: String,
    },
    Package(Location, Kind),
    /// A wheel's version, on the index that pip or uv is set up with.
    Index(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    Url(Url),
    /// Absolute, or from the project's folder, with `/` between the steps.
    Path(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Wheel,
    Npm,
    Archive,
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Source {
    pub fn parse(text: &str) -> Result<Source> {
        if text.contains(|c: char| c.is_control() || c == '"') {
            bail!(Refused::new(
                "a source cannot hold a double quote or a control character",
                "Rename the file, or percent-encode the URL"
            ));
        }
        if let Some(version) = text.strip_prefix(INDEX_PREFIX) {
            // A public index takes no version with such a label, so nobody else can publish it.
            let label = version.split_once('+').filter(|(release, label)| is_plain(release) && is_plain(label));
            let bare = || {
                anyhow!(Refused::new(
                    format!("anyone could publish {text} on a public index"),
                    "Name our wheel's whole version"
                ))
            };
            return label.map(|_| Source::Index(version.to_owned())).ok_or_else(bare);
        }
        if let Some(rest) = text.strip_prefix("git+") {
            return Source::of_git(url(rest)?);
        }
        let location = match text.contains("://").then(|| url(text)).transpose()? {
            Some(url) if url.scheme() == "file" => Location::Path(slashed(
                &url.to_file_path().map_err(|()| Refused::new(format!("{url} is no local file"), FORMS))?,
            )),
            Some(url) if ["http", "https"].contains(&url.scheme()) => Location::Url(url),
            Some(url) => bail!(Refused::new(format!("{} is no scheme that a clone can fetch", url.scheme()), FORMS)),
            None => Location::Path(text.strip_prefix("file:").unwrap_or(text).to_owned()),
        };
        let name = match &location {
            Location::Url(url) => url.path(),
            Location::Path(path) => path,
        };
        let kinds = [(".whl", Kind::Wheel), (".tgz", Kind::Npm), (".tar.gz", Kind::Archive)];
        let kind = kinds.into_iter().find(|(ending, _)| name.ends_with(ending));
        let (_, kind) = kind.ok_or_else(|| Refused::new(format!("{text:?} is no package of aznative"), FORMS))?;
        Ok(Source::Package(location, kind))
    }

    /// pip puts the revision after `@`, and npm after `#`.
    fn of_git(mut url: Url) -> Result<Source> {
        let path = url.path().to_owned();
        let is_revision = |(before, rest): &(&str, &str)| before.ends_with(".git") || !rest.contains('/');
        let (path, after_at) = path.rsplit_once('@').filter(is_revision).unwrap_or((&path, ""));
        let revision = [after_at, url.fragment().unwrap_or_default()].into_iter().find(|it| !it.is_empty());
        let revision = revision.map_or_else(|| format!("v{VERSION}"), str::to_owned);
        if !is_plain(&revision) {
            bail!(Refused::new(
                format!("{revision:?} is no tag or commit"),
                format!("Name one after @, as in @v{VERSION}")
            ));
        }
        url.set_path(path);
        url.set_fragment(None);
        Ok(Source::Git { url, revision })
    }

    /// For a path that was typed in the working folder. Within the project's repository, it moves with a clone.
    pub fn seen_from(self, project: &Path) -> Result<Source> {
        let Source::Package(Location::Path(path), kind) = &self else { return Ok(self) };
        let real = |path: &Path| fs_err::canonicalize(path).map(|real| dunce::simplified(&real).to_owned());
        let (file, project) = (real(Path::new(path))?, real(project)?);
        let repository = project.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&project);
        let relative = pathdiff::diff_paths(&file, &project).filter(|_| file.starts_with(repository));
        Ok(Source::Package(Location::Path(slashed(&relative.unwrap_or(file))), *kind))
    }

    /// The `#sha256=` of an address.
    pub fn given_checksum(&self) -> Option<String> {
        let Source::Package(Location::Url(url), _) = self else { return None };
        Some(url.fragment()?.strip_prefix("sha256=")?.to_lowercase())
    }

    /// A package file's SHA-256. For an address with none, this program's own stands in if it came from there.
    pub fn checksum(&self, project: &Path, is_own: bool) -> Result<Option<String>> {
        let file: PathBuf = match self {
            Source::Package(Location::Path(path), _) => project.join(path),
            Source::Package(Location::Url(url), _) if self.given_checksum().is_none() => {
                ensure!(
                    is_own,
                    Refused::new(
                        format!("a clone could not check {url}"),
                        "Add #sha256= and its checksum from SHA256SUMS"
                    )
                );
                env::current_exe()?
            }
            _ => return Ok(self.given_checksum()),
        };
        Ok(Some(sha256(&fs_err::read(&file)?)))
    }

    /// Refuses what can be seen, without a download, not to give this release.
    pub fn check(&self) -> Result<()> {
        let name = match self {
            Source::Git { url, .. }
                if url.to_file_path().is_ok_and(|path| url.scheme() == "file" && !path.exists()) =>
            {
                bail!(Refused::new(format!("{url} does not exist"), "Name the aznative.git that `make dist` writes"))
            }
            Source::Git { revision, .. } => revision.clone(),
            other => other.to_string().rsplit('/').next().unwrap_or_default().to_owned(),
        };
        let mut numbers = name.split(|c: char| !c.is_ascii_digit() && c != '.').map(|it| it.trim_matches('.'));
        let other = numbers.find(|it| semver::Version::parse(it).is_ok()).filter(|it| !VERSION.starts_with(it));
        other.map_or(Ok(()), |other| {
            bail!(Refused::new(
                format!("{self} is aznative {other}, and this is {VERSION}"),
                "Run `init` from that one"
            ))
        })
    }

    /// Why some of the team may not get aznative from here.
    pub fn caveat(&self) -> Option<&'static str> {
        let is_local = match self {
            Source::Git { url, .. } => url.scheme() == "file",
            Source::Package(Location::Path(path), _) => Path::new(path).is_absolute(),
            _ => false,
        };
        match self {
            _ if is_local => Some("lies on this machine"),
            Source::Package(_, Kind::Wheel | Kind::Archive) => Some("is built for one platform"),
            _ => None,
        }
    }
}

fn is_plain(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c))
}

fn url(text: &str) -> Result<Url> {
    let url = Url::parse(text).map_err(|error| Refused::new(format!("the source is no URL: {error}"), FORMS))?;
    // Over HTTP, a lone user name is most often a token.
    if url.password().is_some() || (url.scheme().starts_with("http") && !url.username().is_empty()) {
        bail!(Refused::new(
            "the source's URL holds a login, which would be committed",
            "Leave that to git, pip or npm"
        ));
    }
    Ok(url)
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Url(url) => f.write_str(&url[..url::Position::AfterQuery]),
            Location::Path(path) => f.write_str(path),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::Git { url, revision } => write!(f, "git+{url}@{revision}"),
            Source::Package(location, _) => location.fmt(f),
            Source::Index(version) => write!(f, "{INDEX_PREFIX}{version}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_spelling_comes_to_one() {
        let tagged = format!("git+ssh://git@example.com/a.git@v{VERSION}");
        for (given, kept) in [
            ("git+https://example.com/a.git#abc", "git+https://example.com/a.git@abc"),
            ("git+file:///srv/a@b/c.git@abc", "git+file:///srv/a@b/c.git@abc"),
            ("git+https://example.com/a.git@next/1", "git+https://example.com/a.git@next/1"),
            ("git+ssh://git@example.com/a.git", &tagged),
            ("file:///srv/my%20files/a%2Bb.whl", "/srv/my files/a+b.whl"),
            ("file:vendor/a.tgz", "vendor/a.tgz"),
            ("https://example.com/a.tar.gz#sha256=00", "https://example.com/a.tar.gz"),
            ("aznative==1.0.0+private", "aznative==1.0.0+private"),
        ] {
            assert_eq!(Source::parse(given).unwrap().to_string(), kept);
            assert_eq!(Source::parse(kept).unwrap().to_string(), kept);
        }
    }

    #[test]
    fn what_a_clone_could_not_trust_or_fetch_is_refused() {
        for (given, cause) in [
            ("aznative==0.3.0", "anyone could publish"),
            ("aznative", "no package of aznative"),
            ("git+https://me:hush@example.com/a.git", "holds a login"),
            ("https://hush@example.com/a.whl", "holds a login"),
            ("git+https://example.com/a.git@--upload-pack=x", "no tag or commit"),
            ("ftp://example.com/a.whl", "no scheme"),
            ("a\nb.whl", "control character"),
        ] {
            let error = format!("{:#}", Source::parse(given).unwrap_err());
            assert!(error.contains(cause) && !error.contains("hush"), "{error}");
        }
    }
}
