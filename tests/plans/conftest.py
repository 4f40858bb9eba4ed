import pytest

from tests.plans.scenes import ENVIRONMENT_ID


@pytest.fixture(autouse=True)
def group(emulator):
    """Every scene plays in the resource group `rg`, in West Europe."""
    return emulator.put_group("rg")


@pytest.fixture
def managed_environment(emulator):
    """The environment that `scenes.app` runs in."""
    emulator.put(ENVIRONMENT_ID, "2024-03-01", {"location": "westeurope", "properties": {}})
    return ENVIRONMENT_ID
