"""Lists, roles by name, and the values of secrets."""

import pytest

from devkit.harness import (
    SUBSCRIPTION,
    UNKNOWN,
    CheckFailed,
    ProviderError,
    Secret,
    group_id,
    resource_id,
    reveal,
)
from tests.services.parents import place
from tests.services.scene import assert_settled, refuse
from tests.services.vaults import IN_VAULT, vault

LIST, VALUE = "resources:listResources", "keyvault:getSecretValue"
ASSIGNMENT, DEFINITION = "authorization:RoleAssignment", "authorization:RoleDefinition"
HERE = f"/subscriptions/{SUBSCRIPTION}"
READER = (
    f"{HERE}/providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7"
)
GRANT = {"scope": group_id("rg"), "principalId": "11111111-1111-1111-1111-111111111111"}


def names(provider, kind, parent, **more):
    found = provider.invoke(LIST, {"type": f"Microsoft.{kind}", "parentId": parent, **more})
    return [item["name"] for item in reveal(found)["value"]]


def test_a_list_follows_pages_at_any_scope(provider, emulator):
    subnets = [{"name": name, "properties": {"addressPrefix": "10.0.0.0/24"}} for name in "abc"]
    place(emulator, "Network/virtualNetworks/hub", properties={"subnets": subnets})
    hub = resource_id("rg", "Microsoft.Network/virtualNetworks/hub")
    lock = {"properties": {"level": "CanNotDelete"}}
    emulator.put(f"{hub}/providers/Microsoft.Authorization/locks/keep", "2020-05-01", lock)
    emulator.configure(pageSize=2)
    assert names(provider, "Network/virtualNetworks/subnets", hub) == ["a", "b", "c"]
    assert names(provider, "Network/virtualNetworks", group_id("rg")) == ["hub"]
    assert names(provider, "Network/virtualNetworks", HERE, apiVersion="2023-09-01") == ["hub"]
    assert emulator.requests()[-1].api_version == "2023-09-01"
    assert names(provider, "Authorization/locks", hub) == ["keep"]
    assert names(provider, "Resources/resourceGroups", HERE) == ["rg"]
    by_name = "roleName eq 'Reader'"
    assert names(provider, "Authorization/roleDefinitions", HERE, filter=by_name) == [READER[-36:]]


def test_a_list_marks_secrets(provider, emulator):
    tunnel = {"name": "office", "properties": {"sharedKey": "hush"}}
    emulator.script(path="/connections", status=200, body={"value": [tunnel]})
    arguments = {"type": "Microsoft.Network/connections", "parentId": group_id("rg")}
    found = provider.invoke(LIST, arguments)["value"]
    assert reveal(found) == [tunnel]
    assert isinstance(found, Secret) or found[0]["properties"]["sharedKey"] == Secret("hush")


@pytest.mark.parametrize(
    ("kind", "parent", "message"),
    [
        ("Network/virtualNetwork", group_id("rg"), "virtualNetworks"),
        ("Network/virtualNetworks/subnets", group_id("rg"), "the id of a Microsoft.Network/virt"),
        ("Network/virtualNetworks", "rg", "`parentId` must be"),
        ("Network/a?b=c", group_id("rg"), "`type` must be"),
    ],
)
def test_a_wrong_list_says_what_is_wrong(provider, kind, parent, message):
    with pytest.raises((ProviderError, CheckFailed), match=message):
        names(provider, kind, parent)


def test_naming_a_role_either_way_is_no_change(provider):
    by_name, by_id = (
        {**GRANT, "roleDefinitionName": "reader"},
        {**GRANT, "roleDefinitionId": READER},
    )
    state = provider.up(ASSIGNMENT, by_name)
    assert state.outputs["roleDefinitionId"] == READER
    for program in (by_name, by_id):
        assert_settled(provider, state, program)
    assert provider.plan(state, {**GRANT, "roleDefinitionName": "Owner"}).replaces


@pytest.mark.parametrize("scope", [UNKNOWN, group_id("not-yet")])
def test_a_scope_that_is_yet_to_be_made_has_the_roles_of_its_subscription(provider, scope):
    checked = provider.check(ASSIGNMENT, {**GRANT, "scope": scope, "roleDefinitionName": "Reader"})
    assert checked["roleDefinitionId"] == READER


def test_a_role_that_this_run_makes_is_known_to_its_preview(provider):
    program = {**GRANT, "roleDefinitionName": "Ops' own"}
    with pytest.raises(CheckFailed, match=r"no role at .* is called"):
        provider.check(ASSIGNMENT, program)
    role = {"scope": HERE, "roleName": "Ops' own", "assignableScopes": [HERE]}
    guid = provider.check(DEFINITION, role)["roleDefinitionId"]
    assert provider.check(ASSIGNMENT, program)["roleDefinitionId"].endswith(guid)


def test_a_name_that_is_misspelt_ambiguous_or_one_too_many_fails(provider, emulator):
    for digit in "12":
        role = {"properties": {"roleName": "Ops", "assignableScopes": [HERE]}}
        emulator.put(READER[:-1] + digit, "2022-04-01", role)
    for inputs, message in (
        ({"roleDefinitionName": "Raeder"}, "Reader"),
        ({"roleDefinitionName": "Ops"}, f"several roles.*\nhint: .*{READER[:-1]}1"),
        ({"roleDefinitionName": "Reader", "roleDefinitionId": READER}, "set one"),
    ):
        with pytest.raises(CheckFailed, match=message):
            provider.check(ASSIGNMENT, {**GRANT, **inputs})


def test_a_secrets_value_is_read_at_any_version(provider, emulator):
    provider.up("keyvault:Vault", vault())
    which = {**IN_VAULT, "secretName": "item"}
    secret = provider.up("keyvault:Secret", {**which, "properties": {"value": "first"}})
    first = provider.invoke(VALUE, which)
    assert first["value"] == Secret("first")
    provider.up(secret.token, {**which, "properties": {"value": "second"}}, secret)
    assert provider.invoke(VALUE, which)["value"] == Secret("second")
    assert provider.invoke(VALUE, {**which, "version": first["version"]}) == first
    with pytest.raises(ProviderError, match="SecretNotFound"):
        provider.invoke(VALUE, {**which, "version": "0" * 32})
    refuse(emulator, 403, "Forbidden", path="/_vault/")
    with pytest.raises(ProviderError, match="needs the secret permission `get`"):
        provider.invoke(VALUE, which)
