//! The provider plugin. It is built with the command so that one `cargo install` gives both, and links none of it.

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    if arguments.iter().any(|argument| ["--version", "-version", "--help", "-h"].contains(&argument.as_str())) {
        println!("{}", aznative_schema::VERSION);
        eprintln!("This is a Pulumi plugin, which the engine starts. `aznative install` puts it in place.");
        return ExitCode::SUCCESS;
    }
    // The engine's address comes last, after any logging flags.
    let engine = arguments.last().filter(|argument| !argument.starts_with('-'));
    // The work is nearly all waiting; more threads would only cost memory.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    match runtime
        .map_err(Into::into)
        .and_then(|runtime| runtime.block_on(aznative_provider::serve(engine.map(String::as_str))))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
