"""The engine's List call."""

import grpc
import pytest
from pulumi.runtime.proto import provider_pb2 as pb

from devkit.harness import UNKNOWN, resource_id
from devkit.harness.values import to_struct

TABLE = "azure-native:network:RouteTable"


@pytest.fixture
def tables(emulator):
    emulator.configure(pageSize=2)
    for group, name in ("ra", "rb", "rc", "sd"):
        id = resource_id(emulator.put_group(group), f"Microsoft.Network/routeTables/{name}")
        emulator.put(id, "2024-05-01", {"location": "westeurope"})


def listed(provider, token, query, **fields):
    request = pb.ListRequest(token=token, query=to_struct(query), **fields)
    replies = list(provider.call("List", request))
    more = [it.continuation.continuation_token for it in replies if it.HasField("continuation")]
    return "".join(it.result.name for it in replies), more


@pytest.mark.usefixtures("tables")
def test_it_lists_a_group_or_a_subscription_in_pages(provider):
    assert listed(provider, TABLE, {"resourceGroupName": "r"}) == ("abc", [])
    assert listed(provider, TABLE, {}, limit=2) == ("ab", [])
    first, (more,) = listed(provider, TABLE, {}, page_size=3)
    assert first == "abc"
    assert listed(provider, TABLE, {}, page_size=3, continuation_token=more) == ("d", [])
    assert listed(provider, "azure-native:resources:ResourceGroup", {}) == ("rs", [])


def test_an_unknown_query_is_computed(provider):
    request = pb.ListRequest(token=TABLE, query=to_struct({"resourceGroupName": UNKNOWN}))
    assert [it.WhichOneof("response") for it in provider.call("List", request)] == ["computed"]


@pytest.mark.parametrize(
    ("token", "query", "message"),
    [
        ("network:Route", {"resourceGroupName": "r"}, "`routeTableName` is required"),
        (
            "network:RouteTable",
            {"group": "r"},
            "does not take `group`.\nhint: It takes resourceGroupName",
        ),
        ("storage:Blob", {}, "no list of storage:Blob"),
    ],
)
def test_a_bad_query_is_an_error(token, query, message, provider):
    with pytest.raises(grpc.RpcError, match=message):
        listed(provider, f"azure-native:{token}", query)
