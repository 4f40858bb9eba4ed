"""Resources that exist before their create, or that outlast their delete."""

import pytest

from devkit.harness import ProviderError, Secret, group_id, resource_id
from tests.services.scene import GROUP, adopt, assert_settled, refuse

SCOPE = group_id("rg")
PLACED = {"location": "westeurope"}
GUID = "11111111-1111-1111-1111-111111111111"


@pytest.mark.parametrize("module", ["dbforpostgresql/v20210601", "dbforpostgresql"])
@pytest.mark.parametrize(("name", "default"), [("azure.extensions", ""), ("work_mem", "4096")])
def test_a_postgresql_parameter_returns_to_its_default(provider, emulator, module, name, default):
    emulator.put(
        resource_id("rg", "Microsoft.DBforPostgreSQL/flexibleServers/pgs"), "2022-12-01", PLACED
    )
    inputs = {**GROUP, "serverName": "pgs", "configurationName": name, "value": "8"}
    parameter = provider.up(f"{module}:Configuration", inputs)
    assert (parameter.outputs["value"], parameter.outputs["source"]) == ("8", "user-override")
    assert_settled(provider, parameter, inputs)
    provider.delete(parameter)
    assert provider.read(parameter).outputs["value"] == default


@pytest.mark.parametrize("module", ["resources/v20191001", "resources"])
def test_tags_at_a_scope_leave_others_alone(provider, emulator, module):
    def tags(**own):
        return {"scope": SCOPE, "properties": {"tags": own}}

    emulator.drift(SCOPE, {"tags": {"before": "x"}})
    own = provider.up(f"{module}:TagAtScope", tags(a="1", b="2"))
    emulator.drift(SCOPE, {"tags": {"after": "y"}})
    assert_settled(provider, own, tags(a="1", b="2"))
    own = adopt(provider, own, tags(a="1", b="2"))
    own = provider.up(own.token, tags(a="3"), own)
    assert emulator.resource(SCOPE)["tags"] == {"before": "x", "after": "y", "a": "3"}
    emulator.drift(SCOPE, {"tags": {"a": "edited"}})
    assert list(provider.refresh(own)[1].paths) == ["properties.tags.a"]
    provider.delete(own)
    assert emulator.resource(SCOPE)["tags"] == {"before": "x", "after": "y"}


def test_a_strangers_tag_gets_its_value_back(provider, emulator):
    emulator.drift(SCOPE, {"tags": {"Owner": "theirs"}})
    tags = {"owner": "ours", "new": "1"}
    provider.delete(
        provider.up("resources:TagAtScope", {"scope": SCOPE, "properties": {"tags": tags}})
    )
    assert list(emulator.resource(SCOPE)["tags"].values()) == ["theirs"]


def test_it_does_so_after_the_program_has_changed_the_case_of_its_name(provider, emulator):
    emulator.drift(SCOPE, {"tags": {"owner": "theirs"}})
    state = None
    for name in ("owner", "OWNER"):
        inputs = {"scope": SCOPE, "properties": {"tags": {name: "ours"}}}
        state = provider.up("resources:TagAtScope", inputs, state)
    provider.delete(state)
    assert list(emulator.resource(SCOPE)["tags"].values()) == ["theirs"]


def test_deleting_tags_spares_only_those_that_this_run_has_made_anew(provider, emulator):
    def tags(**own):
        return {"scope": SCOPE, "properties": {"tags": own}}

    old = provider.up("resources:TagAtScope", tags(old="1", both="1"))
    new = provider.up(old.token, tags(new="1", both="1"), name="other")
    provider.delete(old)
    assert emulator.resource(SCOPE)["tags"] == {"new": "1", "both": "1"}
    assert provider.read(new).outputs["properties"]["tags"] == {"new": "1", "both": "1"}


def test_a_tag_that_moves_from_a_deleted_resource_to_another_stays(provider, emulator):
    first = {"scope": SCOPE, "properties": {"tags": {"a": "1"}}}
    old = provider.up("resources:TagAtScope", first)
    other = provider.up(old.token, {**first, "properties": {"tags": {"b": "2"}}}, name="other")
    provider.up(old.token, {**first, "properties": {"tags": {"a": "1", "b": "2"}}}, other)
    provider.delete(old)
    assert emulator.resource(SCOPE)["tags"] == {"a": "1", "b": "2"}


def test_tags_that_were_removed_before_a_refusal_are_written_again(provider, emulator):
    first = {"scope": SCOPE, "properties": {"tags": {"a": "1"}}}
    state = provider.up("resources:TagAtScope", first)
    emulator.script(method="PATCH", skip=1, status=403)
    with pytest.raises(ProviderError) as failure:
        provider.up(state.token, {**first, "properties": {"tags": {"b": "2"}}}, state)
    provider.up(state.token, first, failure.value.partial)
    assert emulator.resource(SCOPE)["tags"] == {"a": "1"}


def expiries(**durations):
    rules = [
        {
            "id": f"Expiration_{caller}_Assignment",
            "ruleType": "RoleManagementPolicyExpirationRule",
            "maximumDuration": duration,
        }
        for caller, duration in durations.items()
    ]
    return {"scope": SCOPE, "roleManagementPolicyName": GUID, "rules": rules}


@pytest.mark.parametrize("module", ["authorization/v20201001preview", "authorization"])
def test_a_role_management_policy_returns_to_how_it_was_found(provider, emulator, module):
    def durations():
        rules = emulator.resource(policy.id)["properties"]["rules"]
        return [rule["maximumDuration"] for rule in rules[1:3]]

    policy = provider.up(f"{module}:RoleManagementPolicy", expiries(Admin="P1D", EndUser="PT1H"))
    assert isinstance(policy.outputs["__orig_state"], Secret)
    assert durations() == ["P1D", "PT1H"]
    policy = provider.up(policy.token, expiries(Admin="P2D"), provider.refresh(policy)[0])
    assert durations() == ["P2D", "PT8H"]
    assert_settled(provider, policy, expiries(Admin="P2D"))
    provider.delete(policy)
    assert durations() == ["P180D", "PT8H"]
    assert {request.method for request in emulator.writes(GUID)} == {"PATCH"}

    provider.delete(provider.import_(policy.token, policy.id))
    assert "stays as it is" in provider.warnings[0]


def test_a_delegated_role_assignment_is_read_in_its_tenant(provider, emulator):
    identity = resource_id("rg", "Microsoft.ManagedIdentity/userAssignedIdentities/one")
    inputs = {
        "scope": SCOPE,
        "principalId": GUID,
        "roleDefinitionId": f"/providers/Microsoft.Authorization/roleDefinitions/{GUID}",
        "delegatedManagedIdentityResourceId": identity,
    }
    assignment = provider.up("authorization:RoleAssignment", inputs)
    provider.delete(assignment)
    requests = emulator.requests(ending=assignment.id)
    assert {r.method for r in requests if r.query.get("tenantId")} == {"GET", "DELETE"}


@pytest.mark.parametrize("module", ["servicebus/v20170401", "servicebus"])
@pytest.mark.parametrize(
    ("name", "more"), [("DefaultRule", {}), ("Rule", {"ruleName": "$Default"})]
)
def test_the_default_rule_is_adopted(provider, emulator, module, name, more):
    namespace = resource_id("rg", "Microsoft.ServiceBus/namespaces/messages")
    subscription = f"{namespace}/topics/t/subscriptions/s"
    emulator.put(namespace, "2021-11-01", PLACED)
    emulator.put(f"{namespace}/topics/t", "2021-11-01", {})
    emulator.put(subscription, "2021-11-01", {})
    place = {**GROUP, "namespaceName": "messages", "topicName": "t", "subscriptionName": "s"}
    inputs = {**place, **more, "filterType": "SqlFilter", "sqlFilter": {"sqlExpression": "a=1"}}
    rule = provider.up(f"{module}:{name}", inputs)
    assert rule.id == f"{subscription}/rules/$Default"
    assert rule.outputs["sqlFilter"]["sqlExpression"] == "a=1"
    refuse(emulator, 404, "SubscriptionNotFound", method="GET", path="Default")
    assert_settled(provider, rule, inputs)
    provider.delete(rule)
    assert provider.read(rule) is None

    provider.up(f"{module}:Rule", {**place, "ruleName": "other"})
    with pytest.raises(ProviderError, match="exists already"):
        provider.up(f"{module}:Rule", {**place, "ruleName": "other"})


@pytest.mark.parametrize(
    ("version", "method"), [("20210301preview", "DELETE"), ("20231001preview", "POST")]
)
def test_a_source_control_is_deleted_as_its_version_wants(provider, emulator, version, method):
    emulator.put(
        resource_id("rg", "Microsoft.OperationalInsights/workspaces/logs"), "2022-10-01", PLACED
    )
    inputs = {
        **GROUP,
        "workspaceName": "logs",
        "sourceControlId": GUID,
        "displayName": "rules",
        "repoType": "Github",
        "contentTypes": ["Workbook"],
        "repository": {"url": "https://example.invalid/rules", "branch": "main"},
    }
    access = {"repositoryAccess": {"kind": "PAT", "token": "hidden"}}
    namespace = {"operationalInsightsResourceProvider": "Microsoft.OperationalInsights"}
    inputs.update(access if method == "POST" else namespace)
    control = provider.up(f"securityinsights/v{version}:SourceControl", inputs)
    emulator.clear_requests()
    provider.delete(control)
    [request] = emulator.requests()
    assert request.method == method
    assert request.body == ({"properties": access} if method == "POST" else None)


PARENTS = {
    "sql": ("Microsoft.Sql/servers/theparent", "2021-11-01", "serverName"),
    "storage": ("Microsoft.Storage/storageAccounts/theparent", "2023-01-01", "accountName"),
    "web": ("Microsoft.Web/sites/theparent", "2023-12-01", "name"),
    "servicebus": ("Microsoft.ServiceBus/namespaces/theparent", "2021-11-01", "namespaceName"),
    "eventhub": ("Microsoft.EventHub/namespaces/theparent", "2021-11-01", "namespaceName"),
}


def under_its_parent(provider, emulator, token, inputs):
    path, version, parameter = PARENTS[token.split(":")[0].split("/")[0]]
    emulator.put(resource_id("rg", path), version, PLACED)
    state = provider.up(token, {**GROUP, parameter: "theparent", **inputs})
    emulator.clear_requests()
    return state


@pytest.mark.parametrize(
    ("token", "inputs", "reset"),
    [
        ("sql:ServerBlobAuditingPolicy", {"state": "Enabled"}, {"state": "Disabled"}),
        (
            "sql/v20170301preview:ServerBlobAuditingPolicy",
            {"state": "Enabled"},
            {"state": "Disabled"},
        ),
        ("sql:ServerSecurityAlertPolicy", {"state": "Enabled"}, {"state": "Disabled"}),
        (
            "sql:EncryptionProtector",
            {"serverKeyType": "AzureKeyVault"},
            {"serverKeyType": "ServiceManaged"},
        ),
        ("web:WebAppAuthSettings", {"enabled": True}, {"enabled": False}),
        ("web:WebAppSlotConfigurationNames", {"appSettingNames": ["A"]}, {"appSettingNames": []}),
        (
            "servicebus:NamespaceNetworkRuleSet",
            {"defaultAction": "Deny"},
            {"defaultAction": "Allow"},
        ),
        ("eventhub:NamespaceNetworkRuleSet", {"defaultAction": "Deny"}, {"defaultAction": "Allow"}),
    ],
)
def test_deleting_a_singleton_writes_its_reset_value(provider, emulator, token, inputs, reset):
    singleton = under_its_parent(provider, emulator, token, inputs)
    provider.delete(singleton)
    [write] = emulator.writes()
    assert write.status < 300
    sent = write.body["properties"]
    assert {key: sent[key] for key in inputs if key in sent} == reset
    assert provider.warnings == []


@pytest.mark.parametrize(
    ("token", "inputs"),
    [
        ("storage:BlobServiceProperties", {"isVersioningEnabled": True}),
        ("storage:EncryptionScope", {"state": "Enabled"}),
        ("web:WebAppFtpAllowed", {"allow": False}),
    ],
)
def test_what_has_no_original_and_no_safe_reset_stays(provider, emulator, token, inputs):
    state = under_its_parent(provider, emulator, token, inputs)
    provider.delete(provider.import_(token, state.id))
    assert emulator.writes() == []
    (warning,) = provider.warnings
    assert f"stays as it is: {state.id}" in warning
