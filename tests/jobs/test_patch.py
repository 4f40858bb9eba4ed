"""`resources:ResourcePatch`"""

import pytest

from devkit.harness import CheckFailed, ProviderError, Secret, resource_id

PATCH = "resources:ResourcePatch"
NETWORK_VERSION = "2024-05-01"
IDENTITIES = "Microsoft.ManagedIdentity/userAssignedIdentities"
TLS = {"properties": {"minimumTlsVersion": "TLS1_2"}}
PROGRAM = """
import pulumi
from pulumi_azure_native import resources

config = pulumi.Config()
resources.ResourcePatch(
    config.require("name"),
    resource_id=config.require("account"),
    body={"tags": {"audited": "yes"}, "properties": {"minimumTlsVersion": "TLS1_2"}},
)
"""


def settings(body):
    return {key: body.get(key) for key in ("tags", "sku", "identity", "properties")}


@pytest.fixture
def network(emulator):
    id = resource_id(emulator.put_group(), "Microsoft.Network/virtualNetworks/theirs")
    properties = {
        "addressSpace": {"addressPrefixes": ["10.0.0.0/16"]},
        "subnets": [{"name": "a", "properties": {"addressPrefix": "10.0.1.0/24"}}],
    }
    emulator.put(id, NETWORK_VERSION, {"location": "westeurope", "properties": properties})
    emulator.clear_requests()
    return id


def test_the_nulls_beside_a_patched_value_stay(provider, emulator):
    id = resource_id(emulator.put_group(), "Microsoft.Logic/workflows/theirs")
    definition = {"contentVersion": "1", "outputs": {"manager": None}}
    body = {"location": "westeurope", "properties": {"definition": definition}}
    emulator.put(id, "2019-05-01", body)
    patch = {"properties": {"definition": {"contentVersion": "2"}}}
    provider.up(PATCH, {"resourceId": id, "body": patch})
    assert emulator.resource(id)["properties"]["definition"] == {
        **definition,
        "contentVersion": "2",
    }


def test_a_stack_sets_watches_and_restores_its_own_values(new_stack, sdk, emulator, account):
    stack = new_stack("python", PROGRAM, sdk("python", "resources@default"))
    stack.configure({"account": account, "name": "tls"})
    stack.preview()
    assert emulator.writes() == []
    assert stack.up().warnings == []
    patched = emulator.resource(account)
    assert patched["tags"] == {"owner": "them", "audited": "yes"}
    assert patched["properties"]["minimumTlsVersion"] == "TLS1_2"

    emulator.drift(account, {"tags": {"owner": "others"}, "properties": {"accessTier": "Cool"}})
    assert stack.preview("--refresh").changes == {}
    emulator.drift(account, {"properties": {"minimumTlsVersion": "TLS1_1"}})
    assert stack.up("--refresh").changes == {"tls": "update"}
    assert emulator.resource(account)["properties"]["minimumTlsVersion"] == "TLS1_2"

    stack.destroy()
    left = emulator.resource(account)
    assert left["tags"] == {"owner": "others"}
    assert left["properties"]["minimumTlsVersion"] == "TLS1_0"
    assert left["properties"]["accessTier"] == "Cool"


@pytest.mark.parametrize(
    "body",
    [
        TLS,
        {"tags": {"owner": "us", "a.b": "c"}},
        {"tags": {"owner": {"$null": True}}},
        {"tags": {}, "sku": {"name": "Standard_GRS"}},
        {"properties": {"networkAcls": {"defaultAction": "Deny"}, "isSftpEnabled": True}},
        {"properties": {"networkAcls": {"ipRules": [{"value": "1.2.3.4"}]}}},
        {"properties": {"keyPolicy": {"keyExpirationPeriodInDays": 9}}},
    ],
)
def test_a_delete_leaves_the_resource_as_it_was(body, provider, emulator, account):
    before = settings(emulator.resource(account))
    state = provider.up(PATCH, {"resourceId": account, "body": body})
    assert settings(emulator.resource(account)) != before
    assert provider.refresh(state)[1].paths == {}
    provider.delete(state)
    assert settings(emulator.resource(account)) == before
    assert provider.warnings == []


def test_drift_names_the_value(provider, emulator, account):
    body = {"tags": {"a": "1", "b": "2"}, **TLS}
    state = provider.up(PATCH, {"resourceId": account, "body": body})
    emulator.drift(account, {"tags": {"a": None, "c": "3"}})
    assert provider.refresh(state)[1].paths == {"body.tags.a": "UPDATE"}
    emulator.remove(account)
    assert provider.read(state) is None
    provider.delete(state)


def test_a_value_that_the_body_drops_goes_back_at_once(provider, emulator, account):
    first = provider.up(PATCH, {"resourceId": account, "body": {"tags": {"owner": "a"}, **TLS}})
    second = provider.up(PATCH, {"resourceId": account, "body": {"tags": {"owner": "b"}}}, first)
    assert emulator.resource(account)["properties"]["minimumTlsVersion"] == "TLS1_0"
    provider.delete(second)
    assert emulator.resource(account)["tags"] == {"owner": "them"}


def test_a_renamed_patch_keeps_its_value_and_its_original(provider, emulator, account):
    old = provider.up(PATCH, {"resourceId": account, "body": TLS}, name="old")
    provider.up(PATCH, {"resourceId": account, "body": TLS}, name="new")
    with pytest.raises(ProviderError, match="`aliases`"):
        provider.delete(old)
    assert emulator.resource(account)["properties"]["minimumTlsVersion"] == "TLS1_2"


@pytest.mark.parametrize("answer", [200, 400])
def test_where_a_patch_takes_only_tags_a_put_keeps_all_else(answer, provider, emulator, network):
    emulator.script(method="PATCH", status=answer, body={})
    servers = {"dhcpOptions": {"dnsServers": ["10.0.0.4"]}}
    provider.up(PATCH, {"resourceId": network, "body": {"properties": servers}})
    (put,) = emulator.requests("PUT")
    assert put.if_match
    found = emulator.get(network, NETWORK_VERSION)["properties"]
    assert found["dhcpOptions"] == servers["dhcpOptions"]
    assert [subnet["name"] for subnet in found["subnets"]] == ["a"]


def test_a_reference_that_was_absent_goes_whole(provider, emulator, network):
    subnet = f"{network}/subnets/a"
    table = {"routeTable": {"id": resource_id("rg", "Microsoft.Network/routeTables/t")}}
    state = provider.up(PATCH, {"resourceId": subnet, "body": {"properties": table}})
    assert emulator.get(subnet, NETWORK_VERSION)["properties"]["routeTable"] == table["routeTable"]
    provider.delete(state)
    left = emulator.get(subnet, NETWORK_VERSION)["properties"]
    assert ("routeTable" in left, left["addressPrefix"]) == (False, "10.0.1.0/24")


def test_a_secret_that_cannot_be_read_is_not_erased(provider, emulator):
    group = emulator.put_group()
    environment = resource_id(group, "Microsoft.App/managedEnvironments/e")
    emulator.put(environment, "2024-03-01", {"location": "westeurope"})
    app, secrets = (
        resource_id(group, "Microsoft.App/containerApps/a"),
        [{"name": "a", "value": "b"}],
    )
    properties = {"environmentId": environment, "configuration": {"secrets": secrets}}
    emulator.put(app, "2024-03-01", {"location": "westeurope", "properties": properties})

    provider.up(PATCH, {"resourceId": app, "body": {"tags": {"a": "b"}}})
    body = {"properties": {"configuration": {"maxInactiveRevisions": 3}}}
    with pytest.raises(ProviderError, match=r"would erase `properties.configuration.secrets\[0\]"):
        provider.up(PATCH, {"resourceId": app, "body": body})
    assert emulator.resource(app)["properties"]["configuration"]["secrets"] == secrets
    theirs_alone = {"configuration": {"secrets": [{"name": "b", "value": "c"}]}}
    with pytest.raises(ProviderError, match="would erase"):
        provider.up(PATCH, {"resourceId": app, "body": {"properties": theirs_alone}})


def test_the_owners_identities_stay_when_ours_goes(provider, emulator, machine):
    first, second = (resource_id("rg", f"{IDENTITIES}/{name}") for name in "ab")
    theirs = {"type": "SystemAssigned, UserAssigned", "userAssignedIdentities": {first: {}}}
    emulator.put(machine, "2024-07-01", {"location": "westeurope", "identity": theirs})
    ours = {"identity": {"userAssignedIdentities": {second: {}}}}
    state = provider.up(PATCH, {"resourceId": machine, "body": ours})
    assert len(emulator.resource(machine)["identity"]["userAssignedIdentities"]) == 2
    provider.delete(state)
    left = emulator.resource(machine)["identity"]
    assert (left["type"], list(left["userAssignedIdentities"])) == (theirs["type"], [first])


def test_an_empty_object_owns_nothing_that_is_put_in_it_later(provider, emulator, machine):
    state = provider.up(PATCH, {"resourceId": machine, "body": {"tags": {}}})
    emulator.drift(machine, {"tags": {"theirs": "1"}})
    provider.delete(state)
    assert emulator.resource(machine)["tags"] == {"theirs": "1"}


def test_one_setting_of_a_web_app(provider, emulator):
    site = resource_id(emulator.put_group(), "Microsoft.Web/sites/s")
    config = {"siteConfig": {"appSettings": [{"name": "A", "value": "1"}]}}
    emulator.put(site, "2023-12-01", {"location": "westeurope", "properties": config})
    inputs = {"resourceId": f"{site}/config/appsettings", "body": {"properties": {"B": "2"}}}
    provider.delete(provider.up(PATCH, inputs))
    written = [request.body["properties"] for request in emulator.requests("PUT", "appsettings")]
    assert written == [{"A": "1", "B": "2"}, {"A": "1"}]


def test_a_value_goes_back_at_the_version_that_has_it(provider, emulator, account):
    inputs = {"resourceId": account, "body": {"properties": {"isSftpEnabled": True}}}
    older = {"resourceId": account, "apiVersion": "2019-06-01", "body": {"tags": {"a": "b"}}}
    provider.up(PATCH, older, provider.up(PATCH, inputs))
    assert not emulator.resource(account)["properties"].get("isSftpEnabled")


def test_a_put_sends_no_output_and_a_refusal_of_both_shows_both(provider, emulator, account):
    emulator.script(method="PATCH", status=405)
    provider.up(PATCH, {"resourceId": account, "body": TLS})
    with pytest.raises(ProviderError, match=r"(?s)PATCH.*minTls.*A PUT was tried too"):
        provider.up(PATCH, {"resourceId": account, "body": {"properties": {"minTls": "x"}}})


def test_it_cannot_own_a_list_of_children(provider, network):
    with pytest.raises(CheckFailed, match="patch it by its own id"):
        provider.check(PATCH, {"resourceId": network, "body": {"properties": {"subnets": []}}})


def test_a_write_that_may_have_landed_keeps_the_old_value(provider, emulator, account):
    inputs = {"resourceId": account, "body": TLS}
    emulator.script(method="PATCH", status=504, land=True, times=99, headers={"Retry-After": "0"})
    with pytest.raises(ProviderError) as failure:
        provider.up(PATCH, inputs)
    emulator.clear_script()
    assert provider.plan(failure.value.partial, inputs).changes
    provider.delete(provider.up(PATCH, inputs, failure.value.partial))
    assert emulator.resource(account)["properties"]["minimumTlsVersion"] == "TLS1_0"


def test_a_write_without_effect_fails(provider, emulator, account):
    body = emulator.get(account, "2023-05-01")
    emulator.script(path=account, status=200, body=body, headers={"Retry-After": "0"}, times=100)
    with pytest.raises(ProviderError, match=r"still shows `body.properties.minimumTlsVersion`"):
        provider.up(PATCH, {"resourceId": account, "body": TLS})


def test_a_secret_stays_one_when_it_drifts(provider, emulator, account):
    state = provider.up(PATCH, {"resourceId": account, "body": {"tags": {"a": Secret("hush-1")}}})
    emulator.drift(account, {"tags": {"a": "hush-2"}})
    assert provider.refresh(state)[0].inputs["body"]["tags"]["a"] == Secret("hush-2")


def test_a_type_that_the_catalog_lacks(provider, emulator):
    emulator.configure(acceptUnknown=True)
    id = resource_id(emulator.put_group(), "Contoso.Widgets/widgets/w")
    emulator.put(id, "2030-01-01", {"location": "westeurope", "properties": {"a": 1, "b": 2}})
    inputs = {"resourceId": id, "apiVersion": "2030-01-01", "body": {"properties": {"a": 5}}}
    state = provider.up(PATCH, inputs)
    assert {"a": 5, "b": 2}.items() <= emulator.resource(id)["properties"].items()
    provider.delete(state)
    assert emulator.resource(id)["properties"]["a"] == 1


def test_it_makes_no_resource(provider, emulator, account):
    with pytest.raises(ProviderError, match="does not exist"):
        provider.up(PATCH, {"resourceId": account + "2", "body": TLS})
    assert emulator.writes() == []


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({}, "must be an object with values"),
        ("text", "must be an object with values"),
        (TLS["properties"], "`body.minimumTlsVersion` belongs inside `properties`"),
    ],
)
def test_a_bad_body_fails_the_preview(body, message, provider, account):
    with pytest.raises(CheckFailed, match=message):
        provider.check(PATCH, {"resourceId": account, "body": body})
