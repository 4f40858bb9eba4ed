//! Files of the user's. An edit keeps their encoding and line endings, and a failed write leaves them whole.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use aznative_messages::Refused;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use tempfile::NamedTempFile;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// UTF-8, or the UTF-16 that PowerShell's `>` writes. `name` is for the error.
pub fn decode(bytes: &[u8], name: &dyn std::fmt::Display) -> Result<String> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        bail!(Refused::new(format!("{name} is in an encoding that aznative does not read"), "Save it as UTF-8"));
    }
    Ok(text.into_owned())
}

#[derive(Clone)]
pub struct TextFile {
    pub path: PathBuf,
    /// Its lines end in `\n`, unless the file mixes endings.
    pub text: String,
    /// The encoding that its byte-order mark names, if it has one.
    marked: Option<&'static Encoding>,
    line_end: &'static str,
}

impl TextFile {
    pub fn new(path: PathBuf, text: &str) -> TextFile {
        let is_only_ending = |end: &&str| text.contains(end) && !text.replace(end, "").contains(['\r', '\n']);
        let line_end = ["\r\n", "\r"].into_iter().find(is_only_ending).unwrap_or("\n");
        TextFile { path, text: text.replace(line_end, "\n"), marked: None, line_end }
    }

    pub fn read(path: &Path) -> Result<TextFile> {
        let bytes = fs_err::read(path)?;
        let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        Ok(TextFile { marked, ..TextFile::new(path.to_owned(), &decode(&bytes, &path.display())?) })
    }

    pub fn with_text(&self, text: String) -> TextFile {
        TextFile { text, ..self.clone() }
    }

    fn bytes(&self) -> Vec<u8> {
        let text = self.marked.map_or("", |_| BYTE_ORDER_MARK).to_owned() + &self.text.replace('\n', self.line_end);
        match self.marked {
            Some(encoding) if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }

    /// Writes it beside the old one. A link stays a link.
    pub fn stage(&self) -> Result<Staged> {
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let permissions = fs::metadata(&path).ok().map(|old| old.permissions());
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            bail!(Refused::new(
                format!("{} is read-only", path.display()),
                "Make it writable, and run the command again"
            ));
        }
        let staged = Staged::new(&path, &self.bytes(), false)?;
        permissions.map(|old| staged.file.as_file().set_permissions(old)).transpose()?;
        Ok(staged)
    }
}

/// New contents that are on the disk in full, and not yet in place.
pub struct Staged {
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, contents: &[u8], is_program: bool) -> Result<Staged> {
        let write = || {
            let (folder, mut builder) = (path.parent().unwrap_or(Path::new(".")), tempfile::Builder::new());
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_program { 0o777 } else { 0o666 }));
            fs::create_dir_all(folder)?;
            let mut file = builder.tempfile_in(folder)?;
            file.write_all(contents)?;
            file.as_file().sync_data().map(|()| file)
        };
        Ok(Staged { file: write().with_context(|| format!("cannot write {}", path.display()))?, path: path.to_owned() })
    }

    /// By rename, so that a reader, or an engine that runs the old file, never meets half of it.
    pub fn put_in_place(self) -> Result<()> {
        let renamed = self.file.into_temp_path().persist(&self.path);
        renamed.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// `text`, then `lines` from the start of a line.
pub fn appended(text: &str, lines: &str) -> String {
    let break_ = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    format!("{text}{break_}{lines}")
}
