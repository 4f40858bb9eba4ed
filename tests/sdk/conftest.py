from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def zoo_catalog(binaries, tmp_path_factory):
    """The environment that adds the services of `fixtures/` to the built-in ones."""
    folder = tmp_path_factory.mktemp("zoo") / "catalog"
    binaries.aznative("catalog", "--specs", Path(__file__).with_name("fixtures"), "--out", folder)
    return {"AZNATIVE_CATALOG": str(folder)}


@pytest.fixture(scope="session")
def zoo_sdk(binaries, zoo_catalog, tmp_path_factory):
    """`zoo_sdk("go")` is the folder of the fixture's SDK."""
    root = tmp_path_factory.mktemp("zoo-sdks")

    def get(language):
        if not (root / language).exists():
            arguments = ["sdk", language, "zoo", "import", "--out", root / language]
            binaries.aznative(*arguments, env=zoo_catalog)
        return root / language

    return get
