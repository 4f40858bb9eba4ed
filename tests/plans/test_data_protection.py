"""The settings `protectData` and `allowDataLoss`, and the variable ARM_ALLOW_DATA_LOSS."""

import json

import pytest

from devkit.harness import UNKNOWN, CheckFailed
from tests.failures.scene import failure_of
from tests.plans.declared import PROGRAM, declare, deleted, resource
from tests.plans.scenes import ACCOUNT, ACCOUNT_ID, NETWORK, NETWORK_ID, account, network

MOVED = {"location": "northeurope"}


@pytest.fixture
def protected(start_provider):
    """A provider for a later run than that of `provider`."""

    def start(env=None, **settings):
        provider = start_provider(env)
        provider.configure(protectData=True, **settings)
        return provider

    return start


@pytest.fixture
def state(provider):
    return provider.up(ACCOUNT, account(), name="db")


def test_a_delete_fails_and_names_the_ways_on(protected, state, emulator):
    error = str(failure_of(protected().delete, state))
    for word in (ACCOUNT_ID, "protectData", "allowDataLoss", f"ARM_ALLOW_DATA_LOSS={ACCOUNT_ID} "):
        assert word in error
    assert deleted(emulator) == []


@pytest.mark.parametrize(
    ("status", "body"), [(403, {}), (200, {}), (200, {"value": None}), (200, "")], ids=str
)
def test_a_group_stays_unless_azure_has_listed_it_as_empty(provider, emulator, status, body):
    group = provider.up("resources:ResourceGroup", {"resourceGroupName": "old", **MOVED})
    emulator.script(method="GET", path="/old/resources", status=status, body=body, times=9)
    assert "could not be listed" in str(failure_of(provider.delete, group))
    assert deleted(emulator) == []


@pytest.mark.parametrize("edit", [MOVED, {"location": UNKNOWN}, {"accountName": "other"}], ids=str)
def test_a_replacement_fails_in_the_diff_and_names_its_cause(protected, state, edit):
    error = str(failure_of(protected().plan, state, account(**edit)))
    assert "protectData" in error
    assert f"`{next(iter(edit))}`" in error


def test_updates_and_resources_without_data_go_ahead(protected, state, emulator):
    provider = protected()
    provider.up(ACCOUNT, account(accessTier="Cool"), state)
    assert emulator.resource(ACCOUNT_ID)["properties"]["accessTier"] == "Cool"
    provider.delete(provider.up(NETWORK, network(**MOVED), provider.up(NETWORK, network())))
    assert deleted(emulator) == [NETWORK_ID] * 2


@pytest.mark.parametrize(
    ("setting", "variable"),
    [
        (["logs", "db"], None),
        (json.dumps(["db"]), None),
        ([ACCOUNT_ID.upper()], None),
        (None, "logs, db"),
        (["logs"], ACCOUNT_ID),
        (["db"], "logs"),
    ],
    ids=["name", "json", "id-in-another-case", "variable", "variable-adds", "setting-stays"],
)
def test_a_listed_resource_is_replaced_and_deleted(protected, state, emulator, setting, variable):
    env = {"ARM_ALLOW_DATA_LOSS": variable} if variable else None
    provider = protected(env, **({"allowDataLoss": setting} if setting else {}))
    provider.delete(provider.up(ACCOUNT, account(**MOVED), state))
    assert deleted(emulator) == [ACCOUNT_ID] * 2


@pytest.mark.parametrize("entry", ["d", "db2", "data", ACCOUNT_ID + "2"])
def test_another_logical_name_or_id_does_not_allow_it(protected, state, entry):
    assert "protectData" in str(failure_of(protected(allowDataLoss=[entry]).delete, state))


def test_the_generic_resource_is_protected_by_the_type_in_its_id(provider, protected, state):
    generic = provider.import_("resources:Resource", ACCOUNT_ID + "?api-version=2023-05-01")
    assert "protectData" in str(failure_of(protected().delete, generic))


def test_a_malformed_list_is_refused(protected):
    with pytest.raises(CheckFailed, match="allowDataLoss"):
        protected(allowDataLoss='["db"')


@pytest.fixture
def stack(new_stack, tmp_path):
    stack = new_stack("python", PROGRAM, tmp_path)
    stack.configure({"azure-native:protectData": "true"})
    declare(stack, db=resource(ACCOUNT, account())).up()
    return stack


def refusal(run):
    assert not run.ok
    return next(text for text in run.errors if "protectData" in text)


def test_a_replacement_on_the_command_line_fails_in_the_preview(stack):
    urn = stack.resources()["db"]["urn"]
    assert ACCOUNT_ID in refusal(stack.preview("--replace", urn, check=False))


def test_under_the_engine(stack, emulator, subtests):
    with subtests.test("replaceOnChanges fails in the preview"):
        forced = resource(ACCOUNT, account(accessTier="Cool"), replace_on_changes=["*"])
        assert ACCOUNT_ID in refusal(declare(stack, db=forced).preview(check=False))

    with subtests.test("an edit that replaces fails in the preview, until the setting allows it"):
        declare(stack, db=resource(ACCOUNT, account(**MOVED)))
        assert "`location`" in refusal(stack.preview(check=False))
        stack.configure({"azure-native:allowDataLoss": ["db"]})
        assert stack.up().changes == {"db": "replace"}

    with subtests.test("once the setting is taken back, a replacement and a delete fail"):
        emulator.clear_requests()
        stack.configure({"azure-native:allowDataLoss": None})
        declare(stack, db=resource(ACCOUNT, account(**MOVED), delete_before_replace=True)).up()
        refusal(stack.up("--replace", stack.resources()["db"]["urn"], check=False))
        refusal(declare(stack).up(check=False))
        assert deleted(emulator) == []

    with subtests.test("destroy fails, and succeeds with the command that the error gives"):
        run = stack.destroy(check=False)
        refusal(run)
        assert deleted(emulator) == []
        stack.shell(run.way_on)
        assert ACCOUNT_ID not in emulator.resources()


def test_dropping_a_resource_goes_ahead_in_the_run_that_first_allows_it(stack, emulator):
    stack.configure({"azure-native:allowDataLoss": ["db"]})
    run = declare(stack, net=resource(NETWORK, network())).up()
    assert run.changes == {"db": "delete", "net": "create"}
    assert deleted(emulator) == [ACCOUNT_ID]
