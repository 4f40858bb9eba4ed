"""A parent at an older API version keeps the newer properties of children managed apart."""

import pytest

from tests.plans.scenes import SUBNET, assert_quiet, last_put, names, network, subnet, warned

OLD_VERSION = "2020-06-01"
OLD_NETWORK = f"network/v{OLD_VERSION.replace('-', '')}:VirtualNetwork"
INLINE = [{"name": "inline", "addressPrefix": "10.0.9.0/24"}]
EDIT = {"dhcpOptions": {"dnsServers": ["10.0.0.4"]}}


@pytest.mark.parametrize("declared", [{}, {"subnets": INLINE}], ids=["alone", "beside-inline"])
@pytest.mark.parametrize(
    "newer", [{"defaultOutboundAccess": False}, {"sharingScope": "Tenant"}], ids=lambda n: min(n)
)
def test_an_update_keeps_them(provider, emulator, declared, newer):
    parent = provider.up(OLD_NETWORK, network(**declared))
    child_inputs = subnet("apart", "10.0.1.0/24", **newer)
    child = provider.up(SUBNET, child_inputs)

    inputs = network(**declared, **EDIT)
    parent = provider.up(OLD_NETWORK, inputs, parent)
    assert newer.items() <= emulator.get(child.id, "2024-05-01")["properties"].items()
    properties = emulator.get(parent.id, OLD_VERSION)["properties"]
    assert properties["dhcpOptions"] == EDIT["dhcpOptions"]
    assert names(properties["subnets"]) == ["apart", *names(declared.get("subnets", []))]

    assert warned(provider, min(newer), OLD_VERSION)
    assert parent.outputs["azureApiVersion"] == OLD_VERSION
    assert_quiet(provider, parent, inputs)
    assert_quiet(provider, child, child_inputs)


def test_they_are_kept_in_an_ignored_list_too(provider, emulator):
    parent = provider.up(OLD_NETWORK, network())
    child = provider.up(SUBNET, subnet("apart", "10.0.1.0/24", defaultOutboundAccess=False))
    provider.up(OLD_NETWORK, network(**EDIT), parent, ignore_changes=["subnets"])
    assert emulator.get(child.id, "2024-05-01")["properties"]["defaultOutboundAccess"] is False


def test_with_nothing_newer_to_keep_the_parent_stays_at_its_version(provider, emulator):
    parent = provider.up(OLD_NETWORK, network())
    provider.up(SUBNET, subnet("apart", "10.0.1.0/24"))
    sent = last_put(emulator, provider.up(OLD_NETWORK, network(**EDIT), parent))
    assert sent.api_version == OLD_VERSION
    assert names(sent.body["properties"]["subnets"]) == ["apart"]
    assert provider.warnings == []
