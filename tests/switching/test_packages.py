"""Handshake, GetSchema, and the packages that `pulumi package add` makes."""

import base64
import json

import pytest
import yaml
from pulumi.runtime.proto import provider_pb2 as pb

from devkit.harness import SUBSCRIPTION, CheckFailed, Engine, ProviderError, Workspace, resource_id

PACKAGE = "azure-native_app_v20240301"
ENVIRONMENT = f"{PACKAGE}:app:ManagedEnvironment"
CONSUMPTION = {"name": "Consumption", "workloadProfileType": "Consumption"}


def parameterize(provider, *words):
    arguments = pb.ParameterizeRequest.ParametersArgs(args=words)
    return provider.call("Parameterize", pb.ParameterizeRequest(args=arguments))


def schema(provider, package=""):
    request = pb.GetSchemaRequest(subpackage_name=package)
    return json.loads(provider.call("GetSchema", request).schema)


@pytest.fixture
def restored(start_provider):
    """A provider as the engine starts it for a package that pulumi-azure-native made."""

    def start(module, version):
        provider, name = start_provider(), f"azure-native_{module}_{version}"
        saved = json.dumps({"module": module, "version": version}).encode()
        value = pb.ParameterizeRequest.ParametersValue(name=name, version="3.28.0", value=saved)
        reply = provider.call("Parameterize", pb.ParameterizeRequest(value=value))
        assert (reply.name, reply.version) == (name, "3.28.0")
        provider.configure(version="3.28.0")
        return provider

    return start


def test_handshake_agrees_with_configure(start_provider):
    provider = start_provider()
    greeting = provider.call("Handshake", pb.ProviderHandshakeRequest())
    settled = provider.call("Configure", pb.ConfigureRequest(acceptSecrets=True))
    assert greeting.accept_secrets is settled.acceptSecrets is True
    assert greeting.accept_resources is settled.acceptResources is True
    assert greeting.accept_outputs is settled.acceptOutputs
    assert greeting.supports_autonaming_configuration is settled.supports_autonaming_configuration
    assert settled.supportsPreview


def test_the_plain_schema_holds_every_default_token_and_no_other(start_provider, binaries):
    listed = json.loads(binaries.aznative("list", "--json").stdout)
    plain = schema(start_provider())
    assert plain["name"] == "azure-native"
    assert plain["resources"].keys() == {e["token"] for e in listed if "/" not in e["token"]}
    assert {"defaultTags", "preflight"} <= plain["config"]["variables"].keys()


@pytest.mark.parametrize("spelling", ["v20240301", "20240301", "2024-03-01"])
def test_a_package_has_the_peers_name_and_tokens(spelling, start_provider):
    provider = start_provider()
    assert parameterize(provider, "app", spelling).name == PACKAGE
    package = schema(provider, PACKAGE)
    assert package["name"] == PACKAGE
    tokens = [*package["resources"], *package["functions"], *package["types"]]
    assert all(token.startswith(f"{PACKAGE}:app:") for token in tokens)
    aliases = {alias["type"] for alias in package["resources"][ENVIRONMENT]["aliases"]}
    assert {
        "azure-native:app:ManagedEnvironment",
        "azure-native:app/v20240301:ManagedEnvironment",
    } <= aliases
    saved = json.loads(base64.b64decode(package["parameterization"]["parameter"]))
    assert saved == {"module": "app", "version": "v20240301"}


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ([], "needs a service and a version"),
        (["app@2024-03-02", "web"], "2024-03-01"),
        (["insights"], "applicationinsights and monitor"),
        (["app", "v20240301", "more"], "needs a service and a version"),
        (["storag", "v20230501"], "storage"),
        (["app", "v20240302"], "v20240301"),
    ],
)
def test_wrong_arguments_get_a_hint(words, hint, start_provider):
    with pytest.raises(ProviderError, match=hint):
        parameterize(start_provider(), *words)


def test_a_package_of_a_selection_has_every_service_and_version_named(start_provider, emulator):
    provider = start_provider()
    name = parameterize(provider, "app@default,v20240301", "maps@default").name
    package = schema(provider, name)
    modules = {token.split(":")[1] for token in package["resources"]}
    assert (name, modules) == ("azure-native_selection", {"app", "app/v20240301", "maps"})
    explicit = f"{name}:app/v20240301:ManagedEnvironment"
    aliases = {alias["type"] for alias in package["resources"][explicit]["aliases"]}
    assert {f"{name}:app:ManagedEnvironment", "azure-native:app:ManagedEnvironment"} <= aliases

    later, saved = start_provider(), base64.b64decode(package["parameterization"]["parameter"])
    value = pb.ParameterizeRequest.ParametersValue(name=name, version="0.2.0", value=saved)
    later.call("Parameterize", pb.ParameterizeRequest(value=value))
    later.configure()
    state = later.up(explicit, {"resourceGroupName": emulator.put_group()})
    assert [write.api_version for write in emulator.writes(state.id)] == ["2024-03-01"]


@pytest.mark.parametrize("package", [PACKAGE, "azure-native"])
def test_a_provider_that_names_no_subscription_keeps_to_the_stacks(package, start_provider):
    stacks = "11111111-1111-1111-1111-111111111111"
    provider = start_provider({"PULUMI_CONFIG": json.dumps({"subscriptionId": stacks})})
    request = pb.CheckRequest(urn=f"urn:pulumi:dev::test::pulumi:providers:{package}::default")
    with pytest.raises(ProviderError, match=SUBSCRIPTION) as refusal:
        provider.call("CheckConfig", request)
    assert f"pulumi config set {package}:subscriptionId {stacks}" in str(refusal.value)
    provider.configure(subscriptionId=SUBSCRIPTION)


def test_a_package_keeps_the_container_apps_checks(restored, emulator):
    provider = restored("app", "v20240301")
    network = resource_id(emulator.put_group(), "Microsoft.Network/virtualNetworks/net")
    subnets = [{"name": "plain", "properties": {"addressPrefix": "10.0.0.0/28"}}]
    space = {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}, "subnets": subnets}
    emulator.put(network, "2024-05-01", {"location": "westeurope", "properties": space})
    inputs = {
        "resourceGroupName": "rg",
        "vnetConfiguration": {"infrastructureSubnetId": f"{network}/subnets/plain"},
        "workloadProfiles": [{"workloadProfileType": "Consumption"}],
    }
    with pytest.raises(CheckFailed) as refusal:
        provider.check(ENVIRONMENT, inputs)
    for complaint in ("needs a name", "delegated", "at least a /27"):
        assert complaint in str(refusal.value)


def test_a_package_keeps_behaviour_that_needs_code(restored, emulator):
    provider, package = restored("web", "v20220901"), "azure-native_web_v20220901"
    group = {"resourceGroupName": emulator.put_group()}
    plan = provider.up(f"{package}:web:AppServicePlan", {**group, "sku": {"name": "B1"}})
    site = provider.up(f"{package}:web:WebApp", {**group, "serverFarmId": plan.id})
    provider.delete(site)
    assert plan.id in emulator.resources()
    assert {request.api_version for request in emulator.writes(site.id)} == {"2022-09-01"}


def test_a_package_serves_functions(restored, emulator):
    provider = restored("app", "v20230501")
    names = {"resourceGroupName": emulator.put_group(), "environmentName": "apps"}
    state = provider.up("azure-native_app_v20230501:app:ManagedEnvironment", names)
    found = provider.invoke("azure-native_app_v20230501:app:getManagedEnvironment", names)
    assert (found["id"], found["azureApiVersion"]) == (state.id, "2023-05-01")


def test_package_add_gives_a_yaml_program_its_version(binaries, emulator, toolchain, tmp_path):
    toolchain("pulumi-current")
    env = {**emulator.env, "PULUMI_DISABLE_REGISTRY_RESOLVE": "true"}
    hosts = [toolchain("yaml-host").parent]
    stack = Workspace(tmp_path, engine=Engine.named("current"), path=hosts, env=env)
    binaries.aznative("install", env=stack.env)
    version = binaries.aznative("--version").stdout.split()[1]
    identity = {
        "type": "azure-native_managedidentity_v20181130:managedidentity:UserAssignedIdentity",
        "properties": {"resourceGroupName": emulator.put_group()},
    }
    stack.folder.mkdir()
    project = {"name": "test", "runtime": "yaml", "resources": {"web": identity}}
    (stack.folder / "Pulumi.yaml").write_text(yaml.safe_dump(project))
    stack.pulumi("stack", "init", "dev")

    stack.pulumi("package", "add", f"azure-native@{version}", "managedidentity", "v20181130")
    assert stack.up().changes == {"web": "create"}
    (write,) = emulator.writes(stack.resources()["web"]["id"])
    assert write.api_version == "2018-11-30"
    assert stack.preview().changes == {}


# For Python, that command needs a host as recent as the engine, which the tests lack. So the
# program registers the package from its schema, with the call that a generated SDK makes.
PROGRAM = """
import asyncio
import json
import pathlib

import pulumi
import pulumi_azure_native as azure

schema = json.loads(pathlib.Path("schema.json").read_text())
base = schema["parameterization"]["baseProvider"]
package = pulumi.runtime.register_package(
    base_provider_name=base["name"],
    base_provider_version=base["version"],
    base_provider_download_url=schema.get("pluginDownloadURL", ""),
    package_name=schema["name"],
    package_version=schema["version"],
    base64_parameter=schema["parameterization"]["parameter"],
)
name = pulumi.Config().get("profile", "Consumption").strip()
newer = pulumi.Config().get("newer")
pulumi.CustomResource(
    schema["name"] + ":app:ManagedEnvironment",
    "environment",
    {
        "resourceGroupName": "rg",
        "workloadProfiles": [{"name": name, "workloadProfileType": "Consumption"}],
    },
    pulumi.ResourceOptions(transforms=[azure.with_api_version(newer)] if newer else None),
    package_ref=asyncio.ensure_future(package),
)
"""


def test_a_package_deploys_from_the_schema_that_the_engine_gets(installed_stack, emulator, sdk):
    emulator.put_group()
    stack = installed_stack("python", PROGRAM, sdk("python", "app@2023-05-01"), engine="current")
    bound = stack.pulumi("package", "get-schema", "azure-native", "app", "v20240301").stdout
    assert ENVIRONMENT in json.loads(bound)["resources"]
    (stack.folder / "schema.json").write_text(bound)

    assert stack.up().changes == {"environment": "create"}
    state = stack.resources()["environment"]
    assert state["type"] == ENVIRONMENT
    (write,) = emulator.writes(state["id"])
    assert write.api_version == "2024-03-01"
    assert write.body["properties"]["workloadProfiles"] == [CONSUMPTION]
    stack.refresh("--expect-no-changes")

    stack.configure({"newer": "2025-01-01", "profile": "Other"})
    stack.up()
    assert emulator.writes(state["id"])[-1].api_version == "2025-01-01"

    stack.configure({"newer": None, "profile": " "})
    assert "needs a name" in stack.preview(check=False).output
    stack.destroy()
    assert state["id"] not in emulator.resources()


EXPLICIT = "azure-native:app/v20230501:ManagedEnvironment"
IMPORTED = """
import pulumi
from pulumi_azure_native.app import v20230501 as app

app.ManagedEnvironment(
    "apps",
    resource_group_name="rg",
    environment_name="apps",
    workload_profiles=[{"name": "Consumption", "workload_profile_type": "Consumption"}],
    opts=pulumi.ResourceOptions(protect=True),
)
"""


@pytest.fixture
def existing(emulator):
    id = resource_id(emulator.put_group(), "Microsoft.App/managedEnvironments/apps")
    properties = {"workloadProfiles": [CONSUMPTION]}
    emulator.put(id, "2023-05-01", {"location": "westeurope", "properties": properties})
    emulator.clear_requests()
    return id


def test_import_of_an_explicit_version(existing, installed_stack, sdk, emulator):
    stack = installed_stack("python", IMPORTED, sdk("python", "app@2023-05-01"))
    said = stack.pulumi("import", EXPLICIT, "apps", existing, "--yes", "--generate-code=false")
    assert "aznative init LANGUAGE app@v20230501" in said.stdout
    assert stack.up().changes == {}
    assert emulator.writes() == []
    assert {request.api_version for request in emulator.requests(ending=existing)} == {"2023-05-01"}
