"""A refusal by a management lock names the lock."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from devkit.harness import ProviderError, group_id
from tests.services.scene import GROUP, refuse

IDENTITY = "managedidentity:UserAssignedIdentity"
LOCK = "authorization:ManagementLockByScope"


def lock(scope, level):
    return {"scope": scope, "lockName": "keep", "level": level, "notes": "Ask the platform team."}


def test_the_refusal_names_the_lock_and_its_scope(provider):
    identity = provider.up(IDENTITY, GROUP)
    held = provider.up(LOCK, lock(group_id("rg"), "CanNotDelete"))
    identity = provider.up(IDENTITY, {**GROUP, "tags": {"a": "b"}}, identity)
    said = f'The lock "keep" \\(CanNotDelete\\) is on {group_id("rg")}.*platform team'
    said += f".*\nhint: .*--ids {held.id}"
    with pytest.raises(ProviderError, match=said):
        provider.delete(identity)

    held = provider.up(LOCK, lock(group_id("rg"), "ReadOnly"), held)
    with pytest.raises(ProviderError, match=r'The lock "keep" \(ReadOnly\)'):
        provider.up(IDENTITY, {**GROUP, "tags": {"a": "c"}}, identity)


def test_a_lock_below_is_named_too(provider):
    network = provider.up("network:VirtualNetwork", GROUP)
    inputs = {
        **GROUP,
        "virtualNetworkName": network.outputs["name"],
        "addressPrefix": "10.0.0.0/24",
    }
    subnet = provider.up("network:Subnet", inputs)
    provider.up(LOCK, lock(subnet.id, "CanNotDelete"))
    with pytest.raises(ProviderError, match=f"is on {subnet.id}"):
        provider.delete(network)


def test_a_lock_that_the_same_run_deletes_is_waited_for(provider, emulator):
    identity = provider.up(IDENTITY, GROUP)
    held = provider.up(LOCK, lock(group_id("rg"), "CanNotDelete"))
    emulator.script(method="DELETE", path="/locks/", delayMs=300)
    with ThreadPoolExecutor() as pool:
        list(pool.map(provider.delete, [held, identity]))
    assert list(emulator.resources()) == [group_id("rg")]


def test_a_lock_that_cannot_be_listed_is_still_explained(provider, emulator):
    identity = provider.up(IDENTITY, GROUP)
    refuse(emulator, 409, "ScopeLocked", method="DELETE")
    refuse(emulator, 403, "AuthorizationFailed", path="/locks")
    with pytest.raises(ProviderError, match="A management lock forbids this"):
        provider.delete(identity)
