"""An imported container app lists its secrets by name alone, and an update must not erase them."""

import pytest

from tests.failures.scene import failure_of
from tests.harness import Secret
from tests.plans.scenes import APP, APP_ID, ENVIRONMENT_ID, REGION, app, container, live, warned

BY_NAME = {"secrets": [{"name": "pw"}]}
TAGS = {"tags": {"edited": "yes"}}


@pytest.fixture
def imported(provider, emulator, managed_environment):
    properties = {
        "environmentId": ENVIRONMENT_ID,
        "configuration": {"secrets": [{"name": "pw", "value": "theirs"}]},
        "template": {"containers": [container()]},
    }
    emulator.put(APP_ID, "2024-03-01", {**REGION, "properties": properties})
    emulator.clear_requests()
    return provider.import_(APP, APP_ID)


@pytest.mark.parametrize("declared", [{"configuration": BY_NAME}, {}], ids=["by-name", "left-out"])
def test_the_preview_of_its_next_update_says_that_the_secret_needs_a_value(
    provider, emulator, imported, declared
):
    state = provider.up(APP, app(**declared), imported)
    assert not warned(provider, "needs a value")

    checked = provider.check(APP, app(**declared, **TAGS), state.inputs)
    assert provider.diff(state, checked).changes
    assert warned(provider, "configuration.secrets", '"pw"', "needs a value")
    for is_preview in (True, False):
        error = failure_of(provider.update, state, checked, preview=is_preview)
        assert "needs a value" in str(error)
    assert emulator.writes() == []


def test_with_a_value_the_update_goes_ahead(provider, emulator, imported):
    state = provider.up(APP, app(configuration=BY_NAME), imported)
    given = {"secrets": [{"name": "pw", "value": Secret("ours")}]}
    state = provider.up(APP, app(configuration=given, **TAGS), state)
    assert not warned(provider, "needs a value")
    assert live(emulator, state)["configuration"]["secrets"] == [{"name": "pw", "value": "ours"}]


def test_a_name_in_a_secret_list_stays_out_of_the_warning(provider, imported):
    provider.plan(imported, app(configuration={"secrets": Secret(BY_NAME["secrets"])}, **TAGS))
    assert warned(provider, "configuration.secrets", "needs a value")
    assert not warned(provider, '"pw"')
