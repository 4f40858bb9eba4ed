//! SDKs of the fixture specs, through the real pipeline. `tests/sdk/` gives the same specs to the real compilers.

use std::collections::BTreeMap;
use std::fs;
use std::mem::take;
use std::path::Path;
use std::sync::LazyLock;

use aznative_catalog::Catalog;
use aznative_codegen::compile;
use aznative_codegen::sdk::{Error, Generated, Language, Options, generate};
use aznative_schema::{Docs, Package, PropertySpec, Selection, TypeSpec};
use tempfile::tempdir;
use walkdir::WalkDir;

static CATALOG: LazyLock<&Catalog> = LazyLock::new(|| {
    let specs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/sdk/fixtures");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sdk-catalog");
    let options = compile::Options { descriptions: true, ..Default::default() };
    compile::compile(&specs, &options, &|_, _| {}).unwrap().write(&folder).unwrap();
    Catalog::open(&folder).unwrap()
});

/// With a fixed version and two settings, so that neither a release nor a new setting moves a snapshot.
fn package(selection: &[&str]) -> Package {
    let mut package = aznative_schema::package(*CATALOG, &Selection::parse(selection), Docs::With).unwrap();
    let settings = || {
        let secret = PropertySpec { secret: true, ..PropertySpec::new(TypeSpec::String, "A password.") };
        BTreeMap::from([("clientSecret".into(), secret), ("useMsi".into(), PropertySpec::new(TypeSpec::Boolean, ""))])
    };
    package.version = "1.2.3".into();
    package.provider = Default::default();
    package.provider.input_properties = settings();
    package.config.variables = settings();
    package
}

fn write(selection: &[&str], language: Language, out: &Path) -> Result<Generated, Error> {
    write_whole(package(selection), language, &Options::default(), out)
}

fn write_whole(mut package: Package, language: Language, options: &Options, out: &Path) -> Result<Generated, Error> {
    let part = Package {
        resources: take(&mut package.resources),
        functions: take(&mut package.functions),
        types: take(&mut package.types),
        modules: package.modules.clone(),
        ..Package::default()
    };
    generate(&package, &mut [Ok(part)].into_iter(), language, options, out)
}

fn files(folder: &Path) -> BTreeMap<String, String> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
    entries.map(|entry| (name(entry.path()), fs::read_to_string(entry.path()).unwrap())).collect()
}

/// Every file's name, and the text of those that are more than a copy of their template.
fn snapshot(selection: &[&str], language: Language) -> String {
    let out = tempdir().unwrap();
    write(selection, language, out.path()).unwrap();
    let templates = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../sdk-templates"));
    let show = |(name, text): (String, String)| {
        let is_copy = templates.values().any(|template| template.replace("\r\n", "\n") == text);
        format!("==== {name}\n{}", if is_copy || name.starts_with('.') { "" } else { &text })
    };
    files(out.path()).into_iter().map(show).collect()
}

#[test]
fn python() {
    insta::assert_snapshot!(snapshot(&["zoo@default"], Language::Python));
}

#[test]
fn typescript() {
    insta::assert_snapshot!(snapshot(&["zoo@default,2023-01-01"], Language::TypeScript));
}

#[test]
fn go() {
    insta::assert_snapshot!(snapshot(&["zoo@default"], Language::Go));
}

#[test]
fn csharp() {
    insta::assert_snapshot!(snapshot(&["zoo@default"], Language::CSharp));
}

#[test]
fn typescript_shares_a_type_only_if_all_that_it_reaches_is_the_same() {
    let out = tempdir().unwrap();
    write(&["zoo"], Language::TypeScript, out.path()).unwrap();
    let files = files(out.path());
    // A keeper reads the same in both versions, but its shift does not.
    let declaring: Vec<_> =
        files.iter().filter(|(_, text)| text.contains("interface KeeperResponse ")).map(|f| f.0).collect();
    assert_eq!(declaring, ["zoo/v20230101/definitions.d.ts", "zoo/v20240101/definitions.d.ts"]);
}

#[test]
fn generating_again_leaves_what_a_fresh_folder_would_hold() {
    let languages = [Language::Python, Language::TypeScript, Language::Go, Language::CSharp];
    let reused = tempdir().unwrap();
    for language in languages {
        let fresh = tempdir().unwrap();
        write(&["zoo", "import"], language, reused.path()).unwrap();
        let generated = write(&["zoo@2023-01-01"], language, reused.path()).unwrap();
        assert_eq!(
            generated.removed.iter().filter(|name| !name.contains("import")).collect::<Vec<_>>(),
            ["zoo/v20240101"]
        );
        assert_eq!(generated.removed.len(), 2, "{:?}", generated.removed);
        write(&["zoo@2023-01-01"], language, fresh.path()).unwrap();
        assert_eq!(files(reused.path()), files(fresh.path()));
        assert_eq!(WalkDir::new(&reused).into_iter().count(), WalkDir::new(&fresh).into_iter().count());
        assert_eq!(generated.files + 1, files(fresh.path()).len());
    }
}

#[test]
fn by_products_neither_block_nor_keep_a_stale_package_alive() {
    let out = tempdir().unwrap();
    write(&["zoo"], Language::Python, out.path()).unwrap();
    let kept = ["build/lib/a.py", "a.egg-info/PKG-INFO", "node_modules/a/b.js", "obj/a", "bin/a", "go.sum"];
    for file in kept.iter().chain(&["pulumi_azure_native/zoo/v20230101/__pycache__/a.pyc"]) {
        let path = out.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    write(&["zoo@default"], Language::Python, out.path()).unwrap();
    assert!(kept.iter().all(|file| out.path().join(file).exists()));
    assert!(!out.path().join("pulumi_azure_native/zoo/v20230101").exists());
}

#[test]
fn a_folder_with_anything_else_is_refused_and_left_alone() {
    for (is_sdk, file) in [(false, "index.js"), (false, "go.sum"), (true, "zoo/notes.txt")] {
        let out = tempdir().unwrap();
        if is_sdk {
            write(&["zoo"], Language::TypeScript, out.path()).unwrap();
        }
        fs::write(out.path().join(file), "mine").unwrap();
        let before = files(out.path());
        let error = write(&["import"], Language::TypeScript, out.path()).unwrap_err();
        assert!(matches!(&error, Error::ForeignFile { file: found, .. } if found == Path::new(file)), "{error}");
        assert_eq!(files(out.path()), before);
    }
}

#[test]
fn a_listed_path_outside_the_folder_is_not_removed() {
    let parent = tempdir().unwrap();
    let (out, outside) = (parent.path().join("sdk"), parent.path().join("outside"));
    write(&["zoo"], Language::Go, &out).unwrap();
    fs::write(&outside, "").unwrap();
    let manifest = out.join(".aznative-sdk");
    fs::write(&manifest, fs::read_to_string(&manifest).unwrap() + "../outside\n").unwrap();
    write(&["zoo"], Language::Go, &out).unwrap();
    assert!(outside.exists());
}

#[test]
fn npm_is_made_to_take_a_fresh_copy_of_an_sdk_outside_the_project() {
    let install = write(&["zoo"], Language::TypeScript, &tempdir().unwrap().path().join("my sdk")).unwrap().install;
    assert!(install.starts_with("npm uninstall @pulumi/azure-native && npm install --install-links "), "{install}");
    assert!(install.ends_with("my sdk'") || install.ends_with("my sdk\""), "{install}");
}

#[test]
fn the_go_module_path_is_checked_and_used() {
    let out = tempdir().unwrap();
    let write = |path: &str| {
        write_whole(
            package(&["zoo"]),
            Language::Go,
            &Options { go_module: Some(path.into()), ..Options::default() },
            out.path(),
        )
    };
    for path in ["", "a b", "a//b", "../a", "a\"\n"] {
        assert!(matches!(write(path), Err(Error::GoModule { .. })), "{path:?}");
    }
    assert!(write("example.com/azure/v2").unwrap().install.contains("-require=example.com/azure/v2@v2.0.0 "));
    assert!(files(out.path())["zoo/sdk.go"].contains("\"example.com/azure/v2/internal\""));
}

#[test]
fn a_dangling_reference_is_an_error_that_names_both_ends() {
    let mut package = package(&["zoo@default"]);
    package.types.remove("azure-native:zoo:Floor").unwrap();
    let error = write_whole(package, Language::Python, &Options::default(), tempdir().unwrap().path()).unwrap_err();
    assert!(error.to_string().starts_with("azure-native:zoo:Pen refers to azure-native:zoo:Floor"), "{error}");
}
