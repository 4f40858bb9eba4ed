"""Secrets that no spec marks, and those whose mark a program has lost."""

import pytest

from devkit.harness import reveal
from tests.failures.scene import ACCOUNT, APP, APP_ID, account, app, clear_text

HIDDEN = "hunter2-hunter2"


@pytest.mark.parametrize(
    "variable",
    [
        {"name": "DB_PASSWORD", "value": HIDDEN},
        {"name": "apiKey", "value": HIDDEN},
        {"name": "DATABASE", "value": f"postgres://app:{HIDDEN}@db/orders"},
    ],
    ids=lambda variable: variable["name"],
)
def test_what_a_read_finds_is_judged_by_its_name_and_form(provider, emulator, variable):
    def template(*more):
        variables = [{"name": "MODE", "value": "production"}, *more]
        return {"containers": [{"name": "web", "image": "web:1", "env": variables}]}

    state = provider.up(APP, app(emulator, template=template()))
    emulator.drift(APP_ID, {"properties": {"template": template(variable)}})
    got = provider.invoke(
        "app:getContainerApp", {"resourceGroupName": "rg", "containerAppName": "app"}
    )
    refreshed, imported = provider.read(state), provider.import_(APP, APP_ID)
    for values in (got, refreshed.inputs, refreshed.outputs, imported.inputs, imported.outputs):
        assert HIDDEN not in clear_text(values)
        assert "production" in clear_text(values)


def test_an_entry_whose_key_names_a_credential_has_a_secret_value(provider, emulator):
    emulator.put_group()
    state = provider.up("logic:Workflow", {"resourceGroupName": "rg"})
    parameters = {"DB_PASSWORD": {"type": "String", "value": HIDDEN}, "mode": {"value": "plain"}}
    headers = {"definition": {"headers": {"x-functions-key": HIDDEN}}}
    emulator.drift(state.id, {"properties": {"parameters": parameters, **headers}})
    imported = provider.import_("logic:Workflow", state.id)
    for values in (provider.read(state).outputs, imported.inputs, imported.outputs):
        assert HIDDEN not in clear_text(values)
        assert "plain" in clear_text(values)


def test_a_key_that_a_function_returned_stays_secret_in_any_input(provider):
    provider.up(ACCOUNT, account())
    names = {"resourceGroupName": "rg", "accountName": "account"}
    key = reveal(provider.invoke("storage:listStorageAccountKeys", names))["keys"][0]["value"]
    tags = {"whole": key, "part": f"key={key};", "name": "key1"}
    state = provider.up("compute:SshPublicKey", {"resourceGroupName": "rg", "tags": tags})
    assert key not in clear_text([state.inputs, state.outputs])
    assert state.inputs["tags"]["name"] == "key1"
