//! The bytes of an asset or an archive. Whatever is not a text or a file already goes through a temporary file.

use std::io::{self, BufReader, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};

use aznative_arm::Bytes;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fs_err::File;
use md5::{Digest, Md5};
use pulumi_rpc::{SIGNATURE, Value};
use tokio::runtime::Handle;
use url::Url;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::error::{Error, Result};
use crate::services::wire;

const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
const DOWNLOAD_PATIENCE: std::time::Duration = std::time::Duration::from_secs(60);
const FILE_MODE: u32 = 0o644;

trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

pub struct Content {
    source: Box<dyn Source>,
    pub length: u64,
    /// In base64.
    pub md5: String,
}

impl Content {
    /// Empty without a source.
    pub async fn of(source: Option<&Value>) -> Result<Content> {
        let source = source.cloned().unwrap_or_default();
        blocking(move || {
            let mut source = if is_archive(&source) { zipped(&source)? } else { open(&source)? };
            let (mut digest, mut length, mut buffer) = (Md5::new(), 0, vec![0; 1 << 16]);
            while let count @ 1.. = source.read(&mut buffer)? {
                digest.update(&buffer[..count]);
                length += count as u64;
            }
            source.rewind()?;
            Ok(Content { source, length, md5: STANDARD.encode(digest.finalize()) })
        })
        .await
    }

    /// The next `size` bytes, which must be there.
    pub async fn next(&mut self, size: u64) -> Result<Bytes> {
        let mut source = std::mem::replace(&mut self.source, Box::new(io::empty()));
        let mut block = vec![0; size as usize];
        let block = blocking(move || source.read_exact(&mut block).map(|()| (source, block))).await?;
        self.source = block.0;
        Ok(block.1.into())
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| Err(io::Error::other(error)));
    outcome.map_err(|error| {
        Error::refused(
            format!("`source` cannot be read: {error}"),
            "Check what it names. A relative path starts at the project's folder.",
        )
    })
}

fn is_archive(source: &Value) -> bool {
    source.get(SIGNATURE).and_then(Value::as_str) == Some(ARCHIVE)
}

enum Origin {
    Inline,
    Local(PathBuf),
    Remote(Url),
}

fn origin(source: &Value) -> io::Result<Origin> {
    match (wire::text(source, "path"), wire::text(source, "uri")) {
        ("", "") => Ok(Origin::Inline),
        ("", uri) => {
            let url = Url::parse(uri).map_err(|error| io::Error::other(format!("its URI is not valid: {error}")))?;
            match url.scheme() {
                "http" | "https" => Ok(Origin::Remote(url)),
                "file" => url.to_file_path().map(Origin::Local).map_err(|()| io::Error::other("its file is not local")),
                other => Err(io::Error::other(format!("its URI must be file, http or https, not {other}"))),
            }
        }
        (path, _) => Ok(Origin::Local(path.into())),
    }
}

fn open(source: &Value) -> io::Result<Box<dyn Source>> {
    Ok(match origin(source)? {
        Origin::Inline => Box::new(Cursor::new(wire::text(source, "text").to_owned())),
        Origin::Local(path) if path.is_dir() => {
            return Err(io::Error::other(format!("{} is a folder, which needs an archive", path.display())));
        }
        Origin::Local(path) => Box::new(File::open(&path)?),
        Origin::Remote(url) => Box::new(Handle::current().block_on(download(url))?),
    })
}

/// No credentials go along. Errors name only the host, because the rest of a URL may hold a signature.
async fn download(url: Url) -> io::Result<std::fs::File> {
    let host = url.host_str().unwrap_or_default().to_owned();
    let failed = |error: reqwest::Error| io::Error::other(format!("{host}: {}", error.without_url()));
    let client = reqwest::Client::builder().connect_timeout(DOWNLOAD_PATIENCE).read_timeout(DOWNLOAD_PATIENCE);
    let response = client.build().map_err(failed)?.get(url).send().await;
    let mut response = response.and_then(reqwest::Response::error_for_status).map_err(failed)?;
    let mut file = tempfile::tempfile()?;
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        file.write_all(&chunk)?;
    }
    file.rewind()?;
    Ok(file)
}

enum Packing {
    Zip,
    Tar,
    GzippedTar,
}

fn packed(archive: &Value) -> io::Result<(Packing, Box<dyn Source>)> {
    let (mut source, mut start) = (open(archive)?, Vec::new());
    source.by_ref().take(512).read_to_end(&mut start)?;
    source.rewind()?;
    match start[..] {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Ok((Packing::Zip, source)),
        [0x1f, 0x8b, ..] => Ok((Packing::GzippedTar, source)),
        _ if start.len() == 512 => Ok((Packing::Tar, source)),
        _ => Err(io::Error::other("an archive must be a folder, or a zip, tar or tar.gz file")),
    }
}

fn zipped(archive: &Value) -> io::Result<Box<dyn Source>> {
    let mut zipper = Zipper(ZipWriter::new(tempfile::tempfile()?));
    match origin(archive)? {
        Origin::Local(path) if path.is_dir() => zipper.add_folder("", &path)?,
        Origin::Inline => zipper.add_archive("", archive)?,
        _ => match packed(archive)? {
            (Packing::Zip, source) => return Ok(source),
            (packing, source) => zipper.add_packed("", packing, source)?,
        },
    }
    let mut file = zipper.0.finish()?;
    file.rewind()?;
    Ok(Box::new(file))
}

/// Entries have a fixed date and order, so the same files give the same bytes.
struct Zipper(ZipWriter<std::fs::File>);

impl Zipper {
    fn add(&mut self, name: &str, mode: u32, length: u64, content: &mut dyn Read) -> io::Result<()> {
        let options = SimpleFileOptions::default().unix_permissions(mode).large_file(length >= 1 << 31);
        self.0.start_file(name, options).map_err(|error| io::Error::other(format!("{name}: {error}")))?;
        io::copy(content, &mut self.0).map(drop)
    }

    /// `prefix` is empty or ends in a slash.
    fn add_archive(&mut self, prefix: &str, archive: &Value) -> io::Result<()> {
        match origin(archive)? {
            Origin::Inline => wire::entries(archive, "assets").try_for_each(|(name, member)| {
                let name = format!("{prefix}{}", name.trim_start_matches("./").trim_matches('/'));
                match name.strip_suffix('.').filter(|folder| folder.is_empty() || folder.ends_with('/')) {
                    _ if !is_archive(member) => self.add_asset(&name, member),
                    Some(folder) => self.add_archive(folder, member),
                    None if name == prefix => self.add_archive(prefix, member),
                    None => self.add_archive(&format!("{name}/"), member),
                }
            }),
            Origin::Local(path) if path.is_dir() => self.add_folder(prefix, &path),
            _ => packed(archive).and_then(|(packing, source)| self.add_packed(prefix, packing, source)),
        }
    }

    fn add_asset(&mut self, name: &str, asset: &Value) -> io::Result<()> {
        let mut source = open(asset)?;
        let length = source.seek(io::SeekFrom::End(0))?;
        source.rewind()?;
        let mode = if let Origin::Local(path) = origin(asset)? { mode(&fs_err::metadata(path)?) } else { FILE_MODE };
        self.add(name, mode, length, &mut source)
    }

    /// Takes the files that Pulumi's hash covers: not its `.pulumi` folder, nor what is behind a link to a folder.
    fn add_folder(&mut self, prefix: &str, folder: &Path) -> io::Result<()> {
        let walk = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| entry.file_name() != ".pulumi") {
            let path = entry?.into_path();
            let metadata = fs_err::metadata(&path)?;
            if metadata.is_file() {
                let steps = path.strip_prefix(folder).unwrap_or(&path).iter().map(|step| step.to_string_lossy());
                let name = format!("{prefix}{}", steps.collect::<Vec<_>>().join("/"));
                self.add(&name, mode(&metadata), metadata.len(), &mut File::open(&path)?)?;
            }
        }
        Ok(())
    }

    fn add_packed(&mut self, prefix: &str, packing: Packing, source: Box<dyn Source>) -> io::Result<()> {
        let source = BufReader::new(source);
        match packing {
            Packing::Tar => self.add_tar(prefix, source),
            Packing::GzippedTar => self.add_tar(prefix, flate2::bufread::MultiGzDecoder::new(source)),
            Packing::Zip => {
                let mut zip = ZipArchive::new(source)?;
                for at in 0..zip.len() {
                    let entry = zip.by_index_raw(at)?;
                    let name = format!("{prefix}{}", String::from_utf8_lossy(entry.name_raw()));
                    self.0.raw_copy_file_rename(entry, name)?;
                }
                Ok(())
            }
        }
    }

    fn add_tar(&mut self, prefix: &str, source: impl Read) -> io::Result<()> {
        for entry in tar::Archive::new(source).entries()? {
            let mut entry = entry?;
            let name = format!("{prefix}{}", String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./"));
            match entry.header().entry_type() {
                kind if kind.is_file() => self.add(&name, entry.header().mode()?, entry.size(), &mut entry)?,
                kind if kind.is_dir() || kind.is_pax_global_extensions() => {}
                _ => return Err(io::Error::other(format!("{name} in the tar file is neither a file nor a folder"))),
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn mode(metadata: &std::fs::Metadata) -> u32 {
    let is_executable = std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0;
    if is_executable { 0o755 } else { FILE_MODE }
}

/// Nothing here says which files are programs, and the archive may well be unpacked on Linux.
#[cfg(not(unix))]
fn mode(_: &std::fs::Metadata) -> u32 {
    0o755
}
