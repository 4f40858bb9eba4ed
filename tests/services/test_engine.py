"""Only a real engine hashes assets, and leaves their content out of some calls."""

import io
import zipfile

from tests.services.scene import fetch

PROGRAM = """
import pulumi
from pulumi_azure_native import storage

account = storage.StorageAccount(
    "acct", resource_group_name="rg", kind="StorageV2", sku={"name": "Standard_LRS"}
)
place = {"resource_group_name": "rg", "account_name": account.name}
place["container_name"] = storage.StorageAccountStaticWebsite("site", **place).container_name
sources = {
    "text": pulumi.Output.secret(pulumi.StringAsset("private words")),
    "file": pulumi.FileAsset(FOLDER + "/index.html"),
    "folder": pulumi.FileArchive(FOLDER),
}
for name, source in sources.items():
    pulumi.export(name, storage.Blob(name, source=source, **place).url)
"""


def test_blobs_follow_their_files(new_stack, sdk, tmp_path):
    folder = tmp_path / "site"
    folder.mkdir()
    (folder / "index.html").write_text("one")
    program = f"FOLDER = {str(folder)!r}\n{PROGRAM}"
    stack = new_stack("python", program, sdk("python", "storage@default"))
    stack.up()
    stack.refresh()
    (folder / "index.html").write_text("two")
    changes = stack.up().changes
    assert {name: op for name, op in changes.items() if op != "same"} == {
        "file": "update",
        "folder": "update",
    }
    content = {name: fetch(url)[2] for name, url in stack.outputs().items()}
    assert (content["text"], content["file"]) == (b"private words", b"two")
    assert zipfile.ZipFile(io.BytesIO(content["folder"])).read("index.html") == b"two"
    assert "private words" not in stack.state_text()
