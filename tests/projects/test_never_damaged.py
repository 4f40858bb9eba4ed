"""A project's files stay whole, and `init` makes a project work or leaves it alone."""

import json
import subprocess
import tomllib

import pytest
import yaml

from devkit.harness.process import environment

SDK = "./.aznative/sdk"
GIT = "git+https://git.example.com/aznative.git@v1"
HASH = f"--hash=sha256:{'a' * 64}"
DYNAMIC = '[project]\nname = "a"\nversion = "1"\ndynamic = ["dependencies"]\n'


def with_files(project, files):
    for name, text in files.items():
        if text is None:
            (project.folder / name).unlink()
        else:
            project.write(name, text)
    return project


def test_a_full_disk_leaves_every_file_as_it_was(template):
    project = template("python")
    project.append("requirements.txt", "# a note\n" * 30_000)
    before = project.own_files()
    limited = ("sh", "-c", "trap '' XFSZ; ulimit -f 128; exec \"$@\"", "-", project.binaries.cli)
    failed = project.run(*limited, "init", "python", check=False)
    assert "cannot write" in failed.stderr
    assert project.own_files() == before


def test_sync_mends_a_list_of_files_that_was_cut_short(template):
    project = template("python")
    project.aznative("init", "python", "maps@default", "resources@default")
    project.write(".aznative/sdk/.aznative-sdk", "")
    assert "Removed maps" in project.aznative("remove", "maps").stdout
    project.aznative("sync", "--check")


def test_commands_at_once_lose_no_selection(template):
    project, services = template("python"), ["dns", "maps", "relay", "search"]
    project.aznative("init", "python")
    options = {"cwd": project.folder, "env": environment(), "stdout": subprocess.DEVNULL}
    adds = [subprocess.Popen([project.binaries.cli, "add", it], **options) for it in services]
    assert [add.wait() for add in adds] == [0] * len(services)
    assert set(services) < set(tomllib.loads(project.read("aznative.toml"))["selection"])
    project.aznative("sync", "--check")


def test_a_link_stays_a_link_and_a_mode_stays(template):
    project = template("python")
    real = (project.folder / "requirements.txt").rename(project.folder / "real.txt")
    real.chmod(0o640)
    (project.folder / "requirements.txt").symlink_to("real.txt")
    project.aznative("init", "python")
    assert SDK in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_what_powershell_writes_is_read_and_keeps_its_encoding(encoding, template):
    project = template("python")
    texts = {"requirements.txt": "pulumi # für\r\n", "more.py": "import pulumi_azure_native.maps"}
    for name, text in texts.items():
        (project.folder / name).write_bytes(f"\ufeff{text}".encode(encoding))
    assert "maps@default" in project.aznative("init", "python").stdout
    written = (project.folder / "requirements.txt").read_bytes().decode(encoding)
    assert written == f"\ufeffpulumi # für\r\n-e {SDK}\r\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("pulumi-azure-native\rpulumi\r", f"-e {SDK}\rpulumi\r"),
        ("pulumi-azure-native\rpulumi\nrequests", f"-e {SDK}\rpulumi\nrequests"),
        (f"pulumi-azure-native==3.3.0 \\\n  {HASH}\npulumi\n", f"-e {SDK}\npulumi\n"),
        ("pulumi  # no --hash here\n", f"pulumi  # no --hash here\n-e {SDK}\n"),
    ],
    ids=["cr", "mixed", "own-hash", "comment"],
)
def test_requirements_keep_their_other_lines(before, after, template):
    project = with_files(template("python"), {"requirements.txt": before})
    project.aznative("init", "python")
    assert project.read("requirements.txt") == after


def test_a_pin_in_an_included_file_goes(template):
    files = {
        "requirements.txt": "-r needs/base.txt\n",
        "needs/base.txt": "--constraint=pins.txt\npulumi\n-r ../requirements.txt\n",
        "needs/pins.txt": "Pulumi_Azure_Native==3.3.0\nrequests==2.0\n",
    }
    project = with_files(template("python"), files)
    assert "Changed needs/pins.txt" in project.aznative("init", "python").stdout
    assert project.read("needs/pins.txt") == "requests==2.0\n"


REFUSALS = {
    "hashes": ("python", {"requirements.txt": f"pulumi==3.1 \\\n  {HASH}\n"}, "has hashes"),
    "included hashes": (
        "python",
        {"requirements.txt": "-r base.txt\n", "base.txt": f"pulumi==3.1 {HASH}\n"},
        "base.txt has hashes",
    ),
    "shared pin": (
        "python",
        {"requirements.txt": "-r ../base.txt\n", "../base.txt": "pulumi-azure-native==3.3.0\n"},
        "other projects may share it",
    ),
    "dynamic": ("python", {"requirements.txt": None, "pyproject.toml": DYNAMIC}, "are dynamic"),
    "dynamic from requirements": (
        "python",
        {
            "pyproject.toml": DYNAMIC
            + '[tool.setuptools.dynamic.dependencies]\nfile = "requirements.txt"'
        },
        "are dynamic",
    ),
    "poetry": (
        "python",
        {"Pulumi.yaml": "name: a\nruntime: {name: python, options: {toolchain: poetry}}\n"},
        "`pulumi install` first",
    ),
    "main": (
        "typescript",
        {"Pulumi.yaml": "name: a\nruntime: nodejs\nmain: src/\n", "src/package.json": "{}"},
        "src/package.json is not beside Pulumi.yaml",
    ),
    "encoding": ("python", {"requirements.txt": "p\0u\0l\0"}, "Save it as UTF-8"),
}


@pytest.mark.parametrize(("language", "files", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_what_would_not_work_is_refused_before_any_write(language, files, cause, template):
    project = with_files(template(language), files)
    before = project.own_files()
    assert cause in project.refusal("init", language)
    assert project.own_files() == before
    assert not (project.folder / ".aznative").exists()


def test_dynamic_dependencies_come_through_requirements_txt(template):
    project = with_files(template("python"), {"pyproject.toml": DYNAMIC})
    project.aznative("init", "python")
    assert project.read("pyproject.toml") == DYNAMIC
    assert SDK in project.read("requirements.txt")


def test_no_group_keeps_the_other_sdk(template):
    poetry = '[tool.poetry.dependencies]\npulumi = "^3"\n'
    poetry += '[tool.poetry.group.infra.dependencies]\npulumi-azure-native = "^3"\n'
    project = with_files(template("python"), {"requirements.txt": None, "pyproject.toml": poetry})
    project.aznative("init", "python")
    assert tomllib.loads(project.read("pyproject.toml"))["tool"]["poetry"] == {
        "dependencies": {"pulumi": "^3"},
        "group": {
            "infra": {"dependencies": {"pulumi-azure-native": {"path": SDK, "develop": True}}}
        },
    }

    uv = '[project]\nname = "a"\n[dependency-groups]\ndev = ["pulumi-azure-native==3.3.0"]\n'
    with_files(project, {"pyproject.toml": uv}).aznative("init", "python")
    assert "3.3.0" not in project.read("pyproject.toml")


@pytest.mark.parametrize(
    ("lock", "protocol"),
    [("package-lock.json", "file"), ("yarn.lock", "link"), ("pnpm-lock.yaml", "link")],
)
def test_every_section_leads_to_the_sdk_and_none_copies_it(lock, protocol, template):
    listed = {"@pulumi/azure-native": "^3.0.0"}
    package = {"dependencies": listed, "devDependencies": listed}
    project = with_files(template("typescript"), {"package.json": json.dumps(package), lock: ""})
    project.aznative("init", "typescript")
    after = json.loads(project.read("package.json"))
    wanted = {"@pulumi/azure-native": f"{protocol}:.aznative/sdk"}
    assert after["dependencies"] == after["devDependencies"] == wanted
    if lock == "pnpm-lock.yaml":
        assert yaml.safe_load(project.read("pnpm-workspace.yaml"))["overrides"] == wanted
    project.aznative("sync", "--check")


def test_a_projects_own_script_runs_after_ours_and_outlives_it(template):
    package = json.dumps({"scripts": {"postinstall": "tsc"}})
    project = with_files(template("typescript"), {"package.json": package})
    for flags in (["--source", GIT], []):
        project.aznative("init", "typescript", *flags)
        after = json.loads(project.read("package.json"))
        assert after["scripts"] == {"postinstall": "aznative sync . && tsc"}
        assert after["dependencies"]["aznative"] == GIT.replace("@", "#")

    project.replace("aznative.toml", 'version = "', 'version = "9')
    assert "so it now has none" in project.aznative("init", "typescript").stderr
    after = json.loads(project.read("package.json"))
    assert after["scripts"] == {"postinstall": "tsc"}
    assert "aznative" not in after["dependencies"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("a.whl", "hint: Give an npm package or a git URL"),
        ("aznative-0.2.0.tgz", "is aznative 0.2.0"),
        (f"{GIT}.0.0", "is aznative 1.0.0"),
        ("git+file:///no/such.git", "does not exist"),
    ],
)
def test_a_source_that_cannot_serve_is_refused(source, cause, template):
    project = with_files(template("typescript"), {"a.whl": "", "aznative-0.2.0.tgz": ""})
    assert cause in project.refusal("init", "typescript", "--source", source)


def test_a_wheels_checksum_reaches_pip(template):
    project, source = template("python"), f"https://files.example.com/a.whl#sha256={'a' * 64}"
    for flags in (["--source", source], []):
        project.aznative("init", "python", *flags)
        assert f'"aznative @ {source}"' in project.read(".aznative/sdk/_aznative_backend.py")


def test_a_lock_file_says_which_tool_reads_pyproject_toml(template):
    leftover = (
        '[project]\nname = "a"\n[tool.poetry]\n[dependency-groups]\nx = ["pulumi-azure-native"]'
    )
    project = with_files(template("python"), {"pyproject.toml": leftover, "uv.lock": ""})
    project.aznative("init", "python")
    sources = tomllib.loads(project.read("pyproject.toml"))["tool"]["uv"]["sources"]
    assert sources["pulumi-azure-native"]["path"] == SDK


def test_the_sdk_keeps_out_of_central_package_management(template, toolchain):
    central = "<ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally>"
    props = f"<Project><PropertyGroup>{central}</PropertyGroup></Project>"
    project = with_files(template("csharp"), {"Directory.Packages.props": props})
    project.aznative("init", "csharp")
    ask = (toolchain("dotnet"), "msbuild", "-getProperty:ManagePackageVersionsCentrally")
    sdk = ".aznative/sdk/Pulumi.AzureNative.csproj"
    assert project.run(*ask, "Program.csproj").stdout.strip() == "true"
    assert project.run(*ask, sdk).stdout.strip() == "false"
