//! The baseline that `make bench` holds `aznative catalog` against: it parses each spec and does nothing with it.
//!
//! Usage: `parse_specs SPECS THREADS`

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, hint, io, thread};

use anyhow::{Context, Result};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The files in a version's folder, all of which the compiler reads.
fn find(folder: &Path, in_version: bool, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if !entry.file_type()?.is_dir() {
            files.extend((in_version && name.ends_with(".json")).then(|| entry.path()));
        } else if !matches!(name.as_str(), "examples" | "data-plane" | "node_modules") {
            find(&entry.path(), in_version || folder.ends_with("stable") || folder.ends_with("preview"), files)?;
        }
    }
    Ok(())
}

fn parse(file: &Path) -> Result<()> {
    let text = fs::read_to_string(file)?;
    hint::black_box(serde_json::from_str::<serde_json::Value>(text.trim_start_matches('\u{feff}'))?);
    Ok(())
}

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let (specs, threads) = arguments.next().zip(arguments.next()).context("usage: parse_specs SPECS THREADS")?;
    let threads: usize = threads.parse().context("THREADS is not a number")?;
    let mut files = Vec::new();
    find(&Path::new(&specs).join("specification"), false, &mut files)?;

    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some(file) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
                    if let Err(error) = parse(file) {
                        eprintln!("warning: {}: {error}", file.display());
                    }
                }
            });
        }
    });
    println!("{}", files.len());
    Ok(())
}
