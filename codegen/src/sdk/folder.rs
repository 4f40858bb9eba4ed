//! The output folder: what may be overwritten, and what is stale.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fs_err::{self as fs, File};
use parking_lot::Mutex;
use walkdir::WalkDir;

use super::Error;

/// Lists the generated files, one to a line.
const MANIFEST: &str = ".aznative-sdk";
const MANIFEST_HEADER: &str = "aznative sdk files, format 1";

/// What compilers and package managers leave at the top of an SDK.
const BY_PRODUCTS: &[&str] =
    &["bin", "build", "dist", "go.sum", "node_modules", "obj", "package-lock.json", ".mypy_cache", ".ruff_cache"];
/// What they, and the Finder, leave in any of its folders.
const LITTER: &[&str] = &["__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"];

pub struct Folder {
    root: PathBuf,
    /// The files of an earlier run that are still there.
    earlier: BTreeSet<String>,
    /// The files that a project has given in place of ours.
    given: BTreeSet<String>,
    progress: Mutex<Progress>,
}

struct Progress {
    /// Each path is appended before its file is written, so an interrupted run can be repeated.
    manifest: File,
    written: BTreeSet<String>,
}

impl Folder {
    pub fn open(root: &Path, project_files: Option<&[(String, String)]>) -> Result<Self, Error> {
        fs::create_dir_all(root)?;
        let manifest = root.join(MANIFEST);
        let given: BTreeSet<String> = project_files.into_iter().flatten().map(|(path, _)| path.clone()).collect();
        let listed = match (read_manifest(&manifest), project_files) {
            (Ok(Some(listed)), _) => Some(&listed | &given),
            // A project's folder is ours. A clone has a part of it, and a full disk may have cut the list short.
            (Ok(None) | Err(Error::UnreadableManifest(_)), Some(_)) => Some(all_files(root)),
            (listed, _) => listed?,
        };
        let earlier = earlier_files(root, listed.as_ref())?;
        write_manifest(&manifest, &earlier)?;
        let manifest = File::options().append(true).open(&manifest)?;
        let progress = Mutex::new(Progress { manifest, written: BTreeSet::new() });
        let folder = Folder { root: root.to_owned(), earlier, given: BTreeSet::new(), progress };
        project_files.into_iter().flatten().try_for_each(|(path, text)| folder.write(path, text))?;
        Ok(Folder { given, ..folder })
    }

    /// The folder as package managers tell it from a package's name: absolute, or starting with a dot.
    pub fn local_path(&self) -> String {
        let is_explicit = self.root.is_absolute() || self.root.starts_with(".") || self.root.starts_with("..");
        format!("{}{}", if is_explicit { "" } else { "./" }, self.root.display())
    }

    pub fn is_inside_working_directory(&self) -> bool {
        matches!((self.root.canonicalize(), fs::canonicalize(".")), (Ok(root), Ok(here)) if root.starts_with(&here))
    }

    pub fn write(&self, relative: &str, contents: &str) -> Result<(), Error> {
        if self.given.contains(relative) {
            return Ok(());
        }
        let path = self.root.join(relative);
        let mut progress = self.progress.lock();
        progress.manifest.write_all(format!("{relative}\n").as_bytes())?;
        progress.written.insert(relative.to_owned());
        drop(progress);

        // An untouched file keeps its time stamp, and so its place in build caches.
        if self.earlier.contains(relative) && fs::read(&path).is_ok_and(|old| old == contents.as_bytes()) {
            return Ok(());
        }
        if let Some(parent) = path.parent() {
            fs::create_dir_all(parent)?;
        }
        Ok(fs::write(&path, contents)?)
    }

    /// Removes what only the earlier run wrote, and returns the number of files in the SDK and those removed.
    pub fn finish(self) -> Result<(usize, Vec<String>), Error> {
        let Progress { written, .. } = self.progress.into_inner();
        // Where the file system ignores case, a respelt path is the file just written.
        let folded: BTreeSet<String> = written.iter().map(|path| path.to_lowercase()).collect();
        let mut kept = written.clone();
        for stale in self.earlier.difference(&written) {
            if folded.contains(&stale.to_lowercase()) && self.root.join(MANIFEST.to_uppercase()).exists() {
                kept.insert(stale.clone());
                continue;
            }
            let path = self.root.join(stale);
            fs::remove_file(&path)?;
            for parent in path.ancestors().skip(1).take_while(|parent| *parent != self.root) {
                if !remove_if_vacant(parent)? {
                    break;
                }
            }
        }
        write_manifest(&self.root.join(MANIFEST), &kept)?;
        Ok((written.len(), self.earlier.difference(&kept).cloned().collect()))
    }
}

fn read_manifest(path: &Path) -> Result<Option<BTreeSet<String>>, Error> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        result => result?,
    };
    let mut lines = text.lines();
    if lines.next() != Some(MANIFEST_HEADER) {
        return Err(Error::UnreadableManifest(path.to_owned()));
    }
    Ok(Some(lines.map(str::to_owned).collect()))
}

fn write_manifest(path: &Path, files: &BTreeSet<String>) -> Result<(), Error> {
    let lines = [MANIFEST_HEADER].into_iter().chain(files.iter().map(String::as_str));
    let text: String = lines.flat_map(|line| [line, "\n"]).collect();
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    Ok(fs::write(path, text)?)
}

fn relative_to(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn all_files(root: &Path) -> BTreeSet<String> {
    let entries = WalkDir::new(root).min_depth(1).into_iter();
    let own = entries.filter_entry(|entry| !is_by_product(&relative_to(root, entry.path()), &BTreeSet::new()));
    own.flatten().map(|entry| relative_to(root, entry.path())).filter(|path| path != MANIFEST).collect()
}

/// The listed files that exist. Only these are ever removed, so a doctored list cannot reach outside the folder.
fn earlier_files(root: &Path, listed: Option<&BTreeSet<String>>) -> Result<BTreeSet<String>, Error> {
    let mut found = BTreeSet::new();
    let mut entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(io::Error::from)?;
        let relative = relative_to(root, entry.path());
        let name = entry.file_name().to_string_lossy();
        let is_ignored = LITTER.contains(&&*name) || listed.is_some_and(|listed| is_by_product(&relative, listed));
        if entry.file_type().is_dir() {
            if is_ignored {
                entries.skip_current_dir();
            }
        } else if entry.file_type().is_file() && listed.is_some_and(|listed| listed.contains(&relative)) {
            found.insert(relative);
        } else if !is_ignored && relative != MANIFEST {
            return Err(Error::ForeignFile { folder: root.to_owned(), file: relative.into() });
        }
    }
    Ok(found)
}

fn is_by_product(relative: &str, listed: &BTreeSet<String>) -> bool {
    let holds_generated_files = || listed.iter().any(|file| file.starts_with(&format!("{relative}/")));
    (BY_PRODUCTS.contains(&relative) || relative.ends_with(".egg-info")) && !holds_generated_files()
}

/// Python would import a folder that held nothing but `__pycache__` as an empty package.
fn remove_if_vacant(folder: &Path) -> io::Result<bool> {
    for entry in fs::read_dir(folder)? {
        if !LITTER.contains(&&*entry?.file_name().to_string_lossy()) {
            return Ok(false);
        }
    }
    fs::remove_dir_all(folder).map(|()| true)
}
