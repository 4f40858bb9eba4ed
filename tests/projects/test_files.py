"""What `init`, `add`, `remove` and `sync` do to a project's files."""

import difflib
import json
import shutil
import tomllib

import pytest
import yaml

from tests.projects.project import Project

MARK = "\ufeff"
# For each language: the file that lists dependencies, a comment in it, and what leads to the SDK.
MANIFESTS = {
    "python": ("requirements.txt", "# für später\n", "-e ./.aznative/sdk"),
    "typescript": ("package.json", "", '"@pulumi/azure-native": "file:.aznative/sdk"'),
    "go": ("go.mod", "// für später\n", "pulumi-azure-native-sdk => ./.aznative/sdk"),
    "csharp": ("Program.csproj", "<!-- für später -->\n", "sdk/Pulumi.AzureNative.csproj"),
}


def settings(project):
    return tomllib.loads(project.read("aznative.toml").removeprefix(MARK))


def lost_lines(before, after):
    changes = difflib.ndiff(before.splitlines(keepends=True), after.splitlines(keepends=True))
    return [line[2:] for line in changes if line.startswith("- ")]


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), (MARK, "\r\n")], ids=["plain", "windows"])
@pytest.mark.parametrize("language", MANIFESTS)
def test_init_changes_only_what_it_must(language, mark, ending, template):
    project, (manifest, comment, wired) = template(language), MANIFESTS[language]
    for name, first in ((manifest, comment), ("Pulumi.yaml", "# für später\n")):
        project.write(name, mark + (first + project.read(name)).replace("\n", ending))
    before = project.own_files()

    said = project.aznative("init", language).stdout
    after = project.own_files()
    assert wired in after[manifest]
    plugins = yaml.safe_load(after["Pulumi.yaml"])["plugins"]
    assert plugins == {"providers": [{"name": "azure-native", "path": ".aznative/bin"}]}
    assert settings(project)["selection"] == ["resources@default"]
    for name in (manifest, "Pulumi.yaml"):
        assert f"Changed {name}" in said
        assert after[name].startswith(MARK) == bool(mark)
        assert after[name].count(ending) == after[name].count("\n")
    for name, text in before.items():
        lost = [line for line in lost_lines(text, after[name]) if line.strip() != "}"]
        assert all("azurenative" in line.lower().replace("-", "") for line in lost), lost

    assert "Changed" not in project.aznative("init", language).stdout
    assert project.own_files() == after


@pytest.mark.parametrize(
    ("before", "source"),
    [
        (
            '[project]\nname = "a"\ndependencies = [\n  "pulumi",  # ours\n'
            '  "Pulumi_Azure_Native>=3",\n]\n',
            ("uv", "sources", "editable"),
        ),
        (
            '[project]\nname = "a"\ndependencies = [\n  "pulumi",  # ours\n]\n',
            ("uv", "sources", "editable"),
        ),
        (
            '[tool.poetry.dependencies]\npulumi-azure-native = "^3"  # ours\n',
            ("poetry", "dependencies", "develop"),
        ),
    ],
)
def test_init_wires_a_pyproject(before, source, template):
    project = template("python")
    (project.folder / "requirements.txt").unlink()
    project.write("pyproject.toml", before)
    project.aznative("init", "python")
    after = project.read("pyproject.toml")
    tool, table, flag = source
    found = tomllib.loads(after)["tool"][tool][table]["pulumi-azure-native"]
    assert found == {"path": "./.aznative/sdk", flag: True}
    assert "  # ours\n" in after
    assert ">=3" not in after
    project.aznative("sync", "--check")


def test_init_finds_what_the_program_and_its_components_import(template):
    project = template("python")
    packages = "venv/lib/python3.11/site-packages"
    project.write(f"{packages}/parts/db.py", "from pulumi_azure_native.sql import v20211101")
    project.write(f"{packages}/pulumi_azure_native/pulumi-plugin.json", "{}")
    project.write(f"{packages}/pulumi_azure_native/all.py", "import pulumi_azure_native.web")
    project.write("logs.py", "from pulumi_azure_native import documentdb")
    warned = project.aznative("init", "python").stderr
    assert settings(project)["selection"] == [
        "cosmosdb@default",
        "mongocluster@default",
        "resources@default",
        "sql@default,2021-11-01",
    ]
    assert "logs.py" in warned
    assert "cosmosdb and mongocluster" in warned


def test_a_removed_entry_takes_its_own_comment_and_no_other(template):
    project = template("python")
    project.aznative("init", "python", "resources@default")
    names = ("dns", "maps", "resources", "relay")
    lines = {name: f'  "{name}@default", # why {name}\n' for name in names}
    project.replace("aznative.toml", '["resources@default"]', f"[\n{''.join(lines.values())}]")
    for name in ("maps", "relay", "dns"):
        project.aznative("remove", name)
        del lines[name]
        assert f"[\n{''.join(lines.values())}]" in project.read("aznative.toml")
    project.aznative("remove", "--all")
    assert settings(project)["selection"] == []


def test_add_and_remove_keep_the_rest_of_the_selection_and_its_comments(template):
    project = template("python")
    project.aznative("init", "python", "resources@default", "dns@default")
    project.replace("aznative.toml", '["dns@default", ', '[\n  "dns@default",  # zones\n  ')
    project.write("aznative.toml", MARK + project.read("aznative.toml").replace("\n", "\r\n"))
    modules = project.folder / ".aznative" / "sdk" / "pulumi_azure_native"

    project.aznative("add", "app@v20240301", "dns@2018-05-01")
    expected = ["dns@default,2018-05-01", "resources@default", "app@2024-03-01"]
    assert settings(project)["selection"] == expected
    assert (modules / "app" / "v20240301").is_dir()

    assert (
        "Removed app, dns/v20180501" in project.aznative("remove", "app", "dns@2018-05-01").stdout
    )
    assert settings(project)["selection"] == ["dns@default", "resources@default"]
    assert not (modules / "app").exists()
    assert '"dns@default",  # zones\r\n' in project.read("aznative.toml")


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["add", "storag"], "storage"),
        (["add", "app@2024-03-02"], "2024-03-01"),
        (["add", "insights"], "applicationinsights and monitor"),
        (["remove", "app"], "resources@default"),
        (["init", "go"], 'the runtime "python"'),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(arguments, hint, template):
    project = template("python")
    project.aznative("init", "python")
    before = project.own_files()
    assert hint in project.refusal(*arguments)
    assert project.own_files() == before
    project.aznative("sync", "--check")


@pytest.mark.parametrize(
    ("name", "old", "new", "fault"),
    [
        ("aznative.toml", "resources@default", "dns@default", ".aznative/sdk is missing or out"),
        ("aznative.toml", 'version = "', 'version = "9', "names aznative 9"),
        ("aznative.toml", "selection", "selektion", "unknown field `selektion`"),
        ("requirements.txt", "-e ./.aznative/sdk", "pulumi-azure-native", "requirements.txt"),
        ("Pulumi.yaml", ".aznative/bin", "elsewhere", "Pulumi.yaml does not lead"),
        (".aznative/sdk/pyproject.toml", "3.999.0", "3.0.0", ".aznative/sdk is missing or out"),
    ],
)
def test_check_names_what_is_out_of_date(name, old, new, fault, template):
    project = template("python")
    project.aznative("init", "python")
    project.replace(name, old, new)
    assert fault in project.refusal("sync", "--check")
    assert new in project.read(name)


@pytest.mark.parametrize("command", [["sync"], ["add", "maps"]], ids=" ".join)
def test_another_release_is_refused_and_writes_nothing(command, template):
    project = template("yaml")
    project.write("aznative.toml", 'version = "9.0.0"\nlanguage = "yaml"\nselection = []\n')
    refusal = project.refusal(*command)
    assert "names aznative 9.0.0" in refusal
    assert "aznative init yaml" in refusal
    assert not (project.folder / ".aznative").exists()


def test_sync_at_a_repositorys_root_serves_all_its_projects(binaries, tmp_path):
    root = Project(tmp_path, binaries)
    root.run("git", "init", "--quiet")
    projects = [Project(tmp_path / "infra" / it, binaries).fill(it) for it in ("go", "python")]
    for project in projects:
        project.aznative("init", project.folder.name)
        shutil.rmtree(project.folder / ".aznative")
    projects[0].replace("aznative.toml", "resources@", "resourcez@")
    assert "these failed: infra/go" in root.refusal("sync")
    projects[1].aznative("sync", "--check")

    projects[0].replace("aznative.toml", "resourcez@", "resources@")
    assert "these failed: infra/go" in root.refusal("sync", "--check")
    root.aznative("sync")
    assert root.aznative("sync", "--check").stdout.count("up to date") == 2


def test_init_says_when_git_would_hide_what_a_clone_needs(template):
    project = template("yaml")
    project.run("git", "init", "--quiet")
    project.write(".gitignore", "bin/\n")
    assert project.aznative("init", "yaml").stderr == ""
    project.write(".gitignore", ".aznative\n")
    assert "git ignores .aznative" in project.aznative("init", "yaml").stderr


def test_commands_outside_a_project_say_what_to_do(template):
    project = template("yaml")
    assert "Run: aznative init" in project.refusal("sync")
    (project.folder / "Pulumi.yaml").unlink()
    assert "pulumi new" in project.refusal("init", "python")


@pytest.mark.parametrize("language", MANIFESTS)
def test_sdk_names_what_it_removes(language, binaries, tmp_path):
    binaries.aznative("sdk", language, "dns", "maps@default,2021-02-01", "--out", tmp_path)
    said = binaries.aznative("sdk", language, "maps@default", "--out", tmp_path).stdout
    assert "Removed dns, maps/v20210201, which" in said


def test_a_download_address_reaches_the_schema_and_the_sdk(binaries, tmp_path):
    mirror = {"AZNATIVE_DOWNLOAD_URL": "https://mirror.example/plugins"}
    schema = json.loads(binaries.aznative("schema", "maps@default", env=mirror).stdout)
    binaries.aznative("sdk", "typescript", "maps@default", "--out", tmp_path, env=mirror)
    package = json.loads((tmp_path / "package.json").read_text())
    assert schema["pluginDownloadURL"] == package["pulumi"]["server"] == next(iter(mirror.values()))
