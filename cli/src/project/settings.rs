//! `aznative.toml`

use anyhow::{Context, Result, bail};
use aznative_catalog::{Catalog, editions};
use aznative_messages::Refused;
use aznative_schema::{Selection, VERSION};
use clap::ValueEnum;
use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Value};

use super::folder::{Project, SETTINGS_FILE as FILE};
use super::route::{ProjectLanguage, Route};
use super::source::{Source, sha256};
use crate::text::TextFile;

const TEMPLATE: &str = r#"# Commit this file. `aznative sync` makes the SDK and the provider under .aznative/ from it.
version = ""
language = ""
edition = ""
selection = []
"#;

pub struct Settings {
    file: TextFile,
    /// The release of aznative, such as `0.3.0`.
    pub version: String,
    pub language: ProjectLanguage,
    pub edition: String,
    /// As it is spelt there.
    pub selection: Selection,
    pub source: Option<Source>,
    /// The checksum of a package file, for a launcher or pip to check.
    pub sha256: Option<String>,
    pub download_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    version: String,
    language: String,
    edition: Option<String>,
    selection: Vec<String>,
    source: Option<String>,
    sha256: Option<String>,
    download_url: Option<String>,
}

impl Settings {
    pub fn new(project: &Project) -> Settings {
        Settings {
            file: TextFile::new(project.folder().join(FILE), TEMPLATE),
            version: VERSION.to_owned(),
            language: ProjectLanguage::Yaml,
            edition: editions::BASE.to_owned(),
            selection: Selection::default(),
            source: None,
            sha256: None,
            download_url: None,
        }
    }

    pub fn read(project: &Project) -> Result<Settings> {
        if !project.uses_aznative() {
            bail!(Refused::new(format!("{} has no {FILE}", project.folder().display()), "Run: aznative init LANGUAGE"));
        }
        let file = TextFile::read(&project.folder().join(FILE))?;
        // A later release may have keys that this one lacks.
        let named =
            file.text.parse::<toml::Table>().ok().and_then(|table| Some(table.get("version")?.as_str()?.to_owned()));
        let other = named.filter(|named| named != VERSION).map(|named| format!(", which names aznative {named}"));
        let unreadable = format!("aznative {VERSION} cannot read {}{}", file.path.display(), other.unwrap_or_default());
        Settings::parse(file).context(unreadable)
    }

    fn parse(file: TextFile) -> Result<Settings> {
        let hint = "Correct it. Every value but `selection` is a text in quotes, as in edition = \"0.2\"";
        let Written { version, language, edition, selection, source, sha256, download_url } =
            toml::from_str(&file.text).map_err(|error| Refused::new(error.to_string().trim_end(), hint))?;
        let language = ProjectLanguage::from_str(language.trim(), true).map_err(|_| {
            Refused::new(format!("its language cannot be {language:?}"), "Name typescript, python, go, csharp or yaml")
        })?;
        let source = source.as_deref().map(Source::parse).transpose()?;
        if sha256.as_ref().is_some_and(|sum| sum.len() != 64 || !sum.chars().all(|c| c.is_ascii_hexdigit())) {
            bail!(Refused::new("its sha256 must be 64 hexadecimal digits", "Copy it from SHA256SUMS"));
        }
        let edition = edition.map_or(editions::BASE.to_owned(), |name| name.trim().to_owned());
        if edition == editions::LATEST {
            bail!(Refused::new("its edition must not move by itself", "Take that line out, and run: aznative upgrade"));
        }
        Ok(Settings {
            file,
            version,
            language,
            edition,
            selection: Selection::parse(&selection),
            source,
            sha256,
            download_url,
        })
    }

    /// A project runs the release that it names, and no other.
    pub fn of_this_release(project: &Project) -> Result<Settings> {
        let settings = Settings::read(project)?;
        let (Settings { version, language, source, .. }, route) = (&settings, settings.route());
        if version != VERSION {
            let get = match route {
                Route::ByHand => "install that one and run `aznative sync`",
                Route::Pip | Route::Npm => "run `pulumi install`",
                Route::Launcher => "run `.aznative/aznative`",
            };
            bail!(Refused::new(
                format!("{FILE} names aznative {version}, and this is {VERSION}"),
                format!("To use {version}, {get}. To move the project to {VERSION}, run: aznative init {language}")
            ));
        }
        if let Some(wanted) = source.as_ref().and_then(|source| route.wants_other_than(source)) {
            bail!(Refused::new(
                format!("the source in {FILE} must be {wanted}"),
                format!("Run: aznative init {language} --source SOURCE")
            ));
        }
        if route == Route::Launcher && matches!(source, Some(Source::Package(..))) && settings.sha256.is_none() {
            bail!(Refused::new(
                format!("{FILE} lacks the sha256 of its source"),
                format!("Run: aznative init {language} --source SOURCE")
            ));
        }
        Ok(settings)
    }

    pub fn catalog(&self, project: &Project) -> Result<&'static Catalog> {
        project.catalog()?.in_edition(&self.edition).with_context(|| format!("cannot use {}", self.file.path.display()))
    }

    pub fn route(&self) -> Route {
        Route::of(self.language, self.source.as_ref())
    }

    /// Names the build of aznative that the project runs, as in `0.3.0-1a2b3c4d`.
    pub fn release(&self) -> String {
        let origin: String = self.source.iter().map(Source::to_string).chain(self.sha256.clone()).collect();
        format!("{VERSION}-{}", &sha256(origin.as_bytes())[..8])
    }

    pub fn check_selection(&self, catalog: &'static Catalog) -> Result<()> {
        let words = || self.selection.words().join(" ");
        self.selection.check(catalog).with_context(|| format!("{FILE} cannot select `{}`", words()))
    }

    /// Comments stay, and so does every entry that has not changed.
    pub fn file(&self) -> Result<TextFile> {
        let mut document: DocumentMut = self.file.text.parse()?;
        set_text(&mut document["version"], &self.version);
        set_text(&mut document["language"], &self.language.to_string());
        set_text(&mut document["edition"], &self.edition);
        for (key, text) in [("source", self.source.as_ref().map(Source::to_string)), ("sha256", self.sha256.clone())] {
            match text {
                Some(text) => set_text(&mut document[key], &text),
                None => drop(document.remove(key)),
            }
        }
        if let Some(entries) = document["selection"].as_array_mut() {
            let service = |word: &str| word.split('@').next().unwrap_or(word).trim().to_lowercase();
            let mut words = self.selection.words();
            for index in (0..entries.len()).rev() {
                let had = entries.get(index).and_then(Value::as_str).map(service);
                match words.iter().position(|word| Some(service(word)) == had) {
                    Some(place) => drop(entries.replace(index, words.remove(place))),
                    None => remove_with_comment(entries, index),
                }
            }
            words.into_iter().for_each(|word| push_in_style(entries, word));
        }
        Ok(self.file.with_text(document.to_string()))
    }
}

pub fn set_text(item: &mut Item, text: &str) {
    if item.as_str() != Some(text) {
        replace_value(item, text.into());
    }
}

/// Keeps the comment after the old value.
pub fn replace_value(item: &mut Item, mut value: Value) {
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
}

/// The comment on an entry's line is stored with what follows it: the next entry, or the bracket.
pub fn remove_with_comment(entries: &mut toml_edit::Array, index: usize) {
    let text = |raw: Option<&toml_edit::RawString>| raw.and_then(|raw| raw.as_str()).unwrap_or_default().to_owned();
    let removed = entries.remove(index);
    let before = text(removed.decor().prefix());
    let after = match entries.get(index) {
        Some(next) => text(next.decor().prefix()),
        None => text(removed.decor().suffix()) + &text(Some(entries.trailing())),
    };
    let joined = match (before.rsplit_once('\n'), after.split_once('\n')) {
        (Some((above, _)), Some((_own_comment, below))) => format!("{above}\n{below}"),
        (_, Some(_)) => after,
        _ if index == entries.len() && !before.contains('#') => after,
        _ => before,
    };
    match entries.get_mut(index) {
        Some(next) => next.decor_mut().set_prefix(joined),
        None => entries.set_trailing(joined),
    }
}

/// On a line of its own, if the last entry has one.
pub fn push_in_style(entries: &mut toml_edit::Array, text: String) {
    let before_last = entries.iter().last().and_then(|last| last.decor().prefix()?.as_str());
    let Some(indent) = before_last.and_then(|before| Some(before.rsplit_once('\n')?.1.to_owned())) else {
        return entries.push(text);
    };
    // What follows the last entry is its comment, then the indentation of the bracket.
    let mut after = entries.trailing().as_str().unwrap_or_default().to_owned();
    if let Some(last) = entries.iter_mut().last() {
        after.insert_str(0, last.decor().suffix().and_then(|suffix| suffix.as_str()).unwrap_or_default());
        last.decor_mut().set_suffix("");
    }
    let (comment, bracket) = after.rsplit_once('\n').unwrap_or(("", ""));
    entries.push_formatted(Value::from(text).decorated(format!("{comment}\n{indent}"), ""));
    entries.set_trailing(format!("\n{bracket}"));
}
