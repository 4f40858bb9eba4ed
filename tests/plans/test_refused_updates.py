"""When Azure refuses to change a value, the error names it and the command that replaces."""

import pytest

from devkit.harness import resource_id
from tests.failures.scene import failure_of, fault
from tests.plans.declared import PROGRAM, declare, deleted, resource
from tests.plans.scenes import ACCOUNT, PLACED, REGION, account

SERVER_ID = resource_id("rg", "Microsoft.Sql/servers/sql")
DATABASE_ID = f"{SERVER_ID}/databases/orders"


def refused_edit(provider, emulator, error):
    state = provider.up(ACCOUNT, account(accessTier="Hot"))
    emulator.script(method="PUT", status=400, body=error)
    edited = account(accessTier="Cool", minimumTlsVersion="TLS1_2")
    return str(failure_of(provider.up, ACCOUNT, edited, state))


@pytest.mark.parametrize(
    ("error", "named"),
    [
        (fault("PropertyChangeNotAllowed", "Changing 'properties.accessTier'."), "`accessTier`"),
        (fault("BadRequest", "The access tier can't be updated."), "`accessTier`"),
    ],
    ids=["by-code", "by-message"],
)
def test_the_error_names_the_value(provider, emulator, error, named):
    message = refused_edit(provider, emulator, error)
    assert error["error"]["message"] in message
    assert f"Azure cannot change {named} in place" in message
    assert "lose the data" in message
    assert f"pulumi up --replace urn:pulumi:dev::test::azure-native:{ACCOUNT}::test" in message
    assert deleted(emulator) == []


@pytest.mark.parametrize(
    "why",
    [
        "No room for accessTier.",
        "It cannot be updated while it is stopped.",
        "The accessTier cannot be changed because the account is in use.",
        "Zones are immutable.",
    ],
)
def test_any_other_refusal_does_not_advise_a_replacement(provider, emulator, why):
    message = refused_edit(provider, emulator, fault("Refused", why))
    assert why in message
    assert "--replace" not in message


def test_the_advice_works(new_stack, emulator, tmp_path):
    """Only the spec says that a database's catalog collation is fixed, so the plan is an update."""

    def database(collation, **options):
        names = {**PLACED, "serverName": "sql", "databaseName": "orders"}
        return resource("sql:Database", {**names, "catalogCollation": collation}, **options)

    emulator.put(SERVER_ID, "2021-11-01", REGION)
    stack = new_stack("python", PROGRAM, tmp_path)
    declare(stack, orders=database("DATABASE_DEFAULT")).up()

    collation = "SQL_Latin1_General_CP1_CI_AS"
    run = declare(stack, orders=database(collation)).up(check=False)
    assert any("may refuse to change `catalogCollation`" in text for text in run.warnings)
    error = "\n".join(run.errors)
    assert "Azure cannot change `catalogCollation` in place" in error
    assert deleted(emulator) == []

    deletes_first = "deleteBeforeReplace" in error
    declare(stack, orders=database(collation, delete_before_replace=deletes_first))
    stack.shell(run.way_on)
    assert deleted(emulator) == [DATABASE_ID]
    assert emulator.resource(DATABASE_ID)["properties"]["catalogCollation"] == collation
