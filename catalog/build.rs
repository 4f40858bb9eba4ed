//! Embeds `data/`: the committed catalog, and the descriptions if `make specs` has put them there.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let data = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("data");
    let mut files = vec!["index.bin".to_owned()];
    for folder in ["services", "descriptions"] {
        for entry in fs::read_dir(data.join(folder)).into_iter().flatten() {
            files.push(format!("{folder}/{}", entry?.file_name().to_string_lossy()));
        }
    }
    files.retain(|file| data.join(file).is_file());
    files.sort();
    let rows: Vec<String> =
        files.iter().map(|file| format!("({file:?}, include_bytes!({:?}))", data.join(file))).collect();
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("built_in.rs"), format!("&[{}]", rows.join(",\n")))?;
    Ok(())
}
