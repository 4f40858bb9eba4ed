"""`aznative drift`"""

import json
import tomllib

import pytest

from devkit.harness import Secret, State, group_id, resource_id
from devkit.harness.binaries import NEWEST_EDITION
from devkit.harness.exports import export_of
from devkit.toolchains import ROOT
from tests.services.scene import GROUP, refuse
from tests.services.vaults import IN_VAULT, TENANT, vault

LANDING_ZONE = ROOT / "examples" / "landing-zone"
NETWORK_VERSION = "2024-05-01"
IDENTITY = "managedidentity:UserAssignedIdentity"
ACCOUNT = {**GROUP, "accountName": "logs", "kind": "StorageV2", "sku": {"name": "Standard_LRS"}}


@pytest.fixture
def drift(binaries, emulator, tmp_path):
    def run(exports, *flags, env=None):
        files = [tmp_path / f"stack{number}.json" for number in range(len(exports))]
        for file, text in zip(files, exports, strict=True):
            file.write_text(text)
        emulator.clear_requests()
        env = {**emulator.env, **(env or {})}
        result = binaries.aznative("drift", *files, *flags, env=env, check=False)
        assert emulator.writes() == []
        return result

    return run


def findings(result):
    return {(it["kind"], it["id"], it["path"]) for it in json.loads(result.stdout)}


def deployed(new_stack, sdk, name, **settings):
    selection = tomllib.loads((LANDING_ZONE / name / "aznative.toml").read_text())["selection"]
    generated = sdk("python", *selection, edition=NEWEST_EDITION)
    stack = new_stack("python", LANDING_ZONE / name, generated, engine="current")
    stack.configure(settings)
    assert stack.preview().changes == stack.up().changes
    assert stack.preview().changes == {}
    return stack


def test_the_landing_zone_deploys_and_one_drift_of_each_kind_is_found(
    new_stack, sdk, emulator, drift
):
    platform = deployed(new_stack, sdk, "platform", paymentsKey="hush-hush")
    shared = {key: platform.outputs()[key] for key in ("group", "vault", "secret")}
    app = deployed(new_stack, sdk, "app", **shared)
    ids = {name: it["id"] for stack in (platform, app) for name, it in stack.resources().items()}
    assert "hush-hush" in json.dumps(emulator.requests("PUT", ids["storefront"])[0].body)
    assert "hush-hush" not in app.state_text()
    role = emulator.resource(ids["workload-reads-secrets"])["properties"]["roleDefinitionId"]
    assert role.endswith("/4633458b-17de-408a-b874-0445c86b69e6")
    exports = [it.pulumi("stack", "export", "--show-secrets").stdout for it in (platform, app)]
    clean = drift(exports)
    assert (clean.returncode, clean.stdout) == (0, "No drift. The stacks hold 13.\n"), clean.stderr

    emulator.remove(ids["workload"])
    emulator.drift(ids["storefront"], {"properties": {"httpsOnly": False}})
    emulator.drift(ids["hub"], {"properties": {"dhcpOptions": {"dnsServers": ["1.1.1.1"]}}})
    stranger = resource_id(shared["group"], "Microsoft.Network/publicIPAddresses/back-door")
    emulator.put(stranger, NETWORK_VERSION, {"location": "westeurope"})
    rule = f"{ids['perimeter']}/securityRules/rdp"
    emulator.put(rule, NETWORK_VERSION, {"properties": {"destinationPortRange": "3389"}})
    found = drift(exports, "--json")
    assert found.returncode == 1
    assert findings(found) == {
        ("gone", ids["workload"], None),
        ("changed", ids["storefront"], "httpsOnly"),
        ("undeclared", ids["hub"], "dhcpOptions.dnsServers"),
        ("unowned", stranger, None),
        ("unowned", rule, None),
    }
    table = drift(exports)
    assert ["web:WebApp", "storefront", "changed", "httpsOnly"] in map(
        str.split, table.stdout.splitlines()
    )
    assert "hush" not in table.stdout + table.stderr

    emulator.remove(stranger)
    app.destroy()
    platform.destroy()
    assert emulator.resources() == {}


def test_fail_on_chooses_the_status_and_another_stack_is_an_owner(provider, emulator, drift):
    group = provider.up("resources:ResourceGroup", {**GROUP, "location": "westeurope"})
    account = provider.up("storage:StorageAccount", {**ACCOUNT, "tags": {"team": "a"}})
    assert findings(drift([export_of(group)], "--json")) == {("unowned", account.id, None)}
    both = [export_of(group), export_of(account)]
    assert drift(both).returncode == 0

    emulator.drift(account.id, {"tags": {"extra": "b"}})
    assert findings(drift(both, "--json")) == {("undeclared", account.id, "tags.extra")}
    assert drift(both, "--fail-on", "gone,changed").returncode == 0
    assert drift(both, "--fail-on", "undeclared").returncode == 1


def test_a_refresh_does_not_hide_what_someone_has_set(provider, emulator, drift):
    emulator.put_group()
    account = provider.up("storage:StorageAccount", ACCOUNT)
    emulator.drift(account.id, {"properties": {"isSftpEnabled": True}, "tags": {"a": "b"}})
    refreshed = provider.read(provider.read(account))
    expected = {("undeclared", account.id, path) for path in ("isSftpEnabled", "tags.a")}
    assert findings(drift([export_of(refreshed)], "--json")) == expected


def test_an_import_and_a_patch_own_what_they_hold(provider, emulator, drift, account):
    imported = provider.import_("storage:StorageAccount", account)
    assert drift([export_of(imported)]).returncode == 0
    body = {"properties": {"isSftpEnabled": True}}
    inputs = {"resourceId": account, "apiVersion": "2023-05-01", "body": body}
    patch = provider.up("resources:ResourcePatch", inputs)
    assert drift([export_of(imported)]).returncode == 1
    assert drift([export_of(imported, patch)]).returncode == 0


def test_a_secret_is_never_printed_and_an_encrypted_one_is_named(provider, emulator, drift):
    emulator.put_group()
    identity = provider.up(IDENTITY, {**GROUP, "tags": Secret({"hush-key": "hush-value"})})
    emulator.drift(identity.id, {"tags": {"hush-key": "hush-other", "hush-new": "x"}})
    shown = drift([export_of(identity)], "--json")
    assert ("changed", identity.id, "tags") in findings(shown)
    hidden = drift([export_of(identity, show_secrets=False)])
    assert hidden.returncode == 0
    assert "--show-secrets" in hidden.stderr
    assert f"{IDENTITY} test: tags" in hidden.stderr
    assert "hush" not in shown.stdout + shown.stderr + hidden.stdout + hidden.stderr


def test_what_could_not_be_read_is_named_and_is_not_gone(provider, emulator, drift):
    emulator.put_group()
    closed, lost = (provider.up(IDENTITY, GROUP, name=name) for name in ("closed", "lost"))
    emulator.remove(lost.id)
    refuse(emulator, 403, "AuthorizationFailed", path=closed.id, times=99)
    result = drift([export_of(closed, lost)], "--json")
    assert (result.returncode, findings(result)) == (2, {("gone", lost.id, None)})
    assert f"Give it the role Reader:\n  {IDENTITY} closed" in result.stderr


def test_a_login_that_has_expired_is_not_told_to_get_a_role(provider, emulator, drift):
    emulator.put_group()
    state = provider.up(IDENTITY, GROUP)
    refuse(emulator, 401, "ExpiredAuthenticationToken", path=state.id, times=99)
    result = drift([export_of(state)])
    assert result.returncode == 2
    assert "Log in again" in result.stderr
    assert "Reader" not in result.stderr


def test_a_blob_that_a_reader_may_not_read_is_no_failure(provider, emulator, drift):
    emulator.put_group()
    place = {**GROUP, "accountName": provider.up("storage:StorageAccount", ACCOUNT).outputs["name"]}
    website = provider.up("storage:StorageAccountStaticWebsite", place)
    for path in ("/listKeys", "/_blob/"):
        refuse(emulator, 403, "AuthorizationFailed", path=path, times=99)
    result = drift([export_of(website)])
    assert (result.returncode, "more than a reader's role" in result.stderr) == (0, True)


def test_a_vault_shows_a_new_policy_and_an_overwritten_secret(provider, emulator, drift):
    emulator.put_group()
    plain = {"tenantId": TENANT, "objectId": TENANT, "permissions": {"secrets": ["get"]}}
    through_an_app = {**plain, "applicationId": TENANT}
    safe = provider.up("keyvault:Vault", vault(accessPolicies=[plain]))
    secret = provider.up("keyvault:Secret", {**IN_VAULT, "properties": {"value": "first"}})
    assert drift([export_of(safe, secret)]).returncode == 0

    policy = provider.up("keyvault:AccessPolicy", {**IN_VAULT, "policy": through_an_app})
    emulator.put(secret.id, "2023-07-01", {"properties": {"value": "second"}})
    assert findings(drift([export_of(safe, secret)], "--json")) == {
        ("unowned", f"{policy.id}/applicationId/{TENANT}", None),
        ("changed", secret.id, "properties.value"),
    }
    assert drift([export_of(safe, policy)]).returncode == 0
    theirs = State("", f"{safe.id}/objectId/{TENANT}/applicationId/{TENANT}", {}, {})
    classic = export_of(theirs).replace("azure-native:", "azure:keyvault/accessPolicy:AccessPolicy")
    assert drift([export_of(safe), classic]).returncode == 0


def test_what_azure_made_by_itself_has_an_owner(provider, emulator, drift):
    group = provider.up("resources:ResourceGroup", {**GROUP, "location": "westeurope"})
    server = provider.up("sql:Server", {**GROUP, "serverName": "db"})
    emulator.put(f"{server.id}/databases/master", "2021-11-01", {"location": "westeurope"})
    assert group.id == group_id("rg")
    assert drift([export_of(group, server)]).returncode == 0


@pytest.mark.parametrize(
    ("command", "status"), [(["drift"], 2), (["audit"], 1), (["adopt", "--state"], 1)]
)
def test_a_file_past_the_limit_or_of_another_kind_is_refused(binaries, tmp_path, command, status):
    file = tmp_path / "stack.json"
    with file.open("wb") as sparse:
        sparse.truncate((200 << 20) + 1)
    refused = binaries.aznative(*command, file, check=False)
    assert (refused.returncode, refused.stdout) == (status, "")
    assert "larger than 200 MiB" in refused.stderr
    file.write_text('{"deployment": {"resources": "hush"}}')
    refused = binaries.aznative(*command, file, check=False)
    assert (refused.returncode, refused.stdout) == (status, "")
    assert f"{file}: this is not what" in refused.stderr
    assert "hush" not in refused.stderr
