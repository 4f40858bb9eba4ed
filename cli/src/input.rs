//! A stack or a state that a command reads whole.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use aznative_messages::Refused;

use crate::text::decode;

/// About 40,000 resources. Reading takes several times as much memory.
const MOST_MEBIBYTES: u64 = 200;

/// No file, or `-`, is standard input. `example` is a command that pipes into this one.
pub fn read<T, E>(file: Option<&Path>, example: &str, parse: fn(&str) -> Result<T, E>) -> Result<T>
where
    E: std::error::Error + Send + Sync + 'static,
{
    let file = file.filter(|file| file.as_os_str() != "-");
    let name = file.map_or("standard input".to_owned(), |file| file.display().to_string());
    let (source, size): (Box<dyn Read>, u64) = match file {
        None if io::stdin().is_terminal() => bail!(Refused::new("there is nothing to read", format!("Run: {example}"))),
        None => (Box::new(io::stdin()), 0),
        Some(file) => {
            let file = fs_err::File::open(file)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        }
    };
    let (limit, mut bytes) = (MOST_MEBIBYTES << 20, Vec::new());
    if size > limit || source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        bail!(Refused::new(
            format!("{name} is larger than {MOST_MEBIBYTES} MiB, which is the most that aznative reads"),
            "Split the stack"
        ));
    }
    parse(&decode(&bytes, &name)?).context(name)
}
