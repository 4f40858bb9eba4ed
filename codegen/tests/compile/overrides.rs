use aznative_catalog::Mark;
use aznative_codegen::compile::Overrides;

use super::*;

fn compile_under(text: &str) -> Result<&'static Catalog, Error> {
    let (tree, folder) = (Tree::of(&["Balls"], json!({"Ball": plain()})), TempDir::new().unwrap());
    fs::write(folder.path().join("toys.toml"), text).unwrap();
    let compiled = tree.compile_with(&Options { overrides: Overrides::read(folder.path())?, ..Options::default() })?;
    let catalog = tree.open(&compiled);
    catalog.services().unwrap();
    Ok(catalog)
}

const ENTRY: &str =
    "[[resource]]\ntypes = [\"Microsoft.Toys/balls\"]\nreason = \"Paint dries.\"\nimmutable = [\"colour\"]\n";

#[test]
fn an_override_reaches_the_catalog_however_its_file_was_saved() {
    for text in [ENTRY.to_owned(), format!("\u{feff}{}", ENTRY.replace('\n', "\r\n"))] {
        let ball = compile_under(&text).unwrap().service("toys").unwrap().default_resource("Ball").unwrap();
        assert!(ball.def.rules.has("colour", &Mark::Immutable));
    }
}

#[test]
fn a_wrong_override_fails_the_build() {
    for (from, to, message) in [
        ("colour", "color", "toys.toml: color"),
        ("balls", "bats", "toys.toml: Microsoft.Toys/bats"),
        ("immutable", "imutable", "unknown field `imutable`"),
        ("Paint dries.", "", "say why"),
        ("reason = \"Paint dries.\"", "", "needs `types` and a `reason`"),
    ] {
        let error = compile_under(&ENTRY.replace(from, to)).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}
