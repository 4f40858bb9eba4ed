"""`make live`, against the emulator."""

import base64
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from devkit.harness import SUBSCRIPTION, Run, group_id
from devkit.harness.process import environment
from devkit.toolchains import ROOT
from scripts.live import estate, steps
from scripts.live.report import Report, Scrubber
from scripts.live.stack import InterruptibleStack, stop

THEIRS = "7a3c9f1e-52b4-4d08-9e61-0c8d2b5f4a77"
STEPS = ["create", "preview", "refresh", "update", "import", "destroy", "clean up"]


@pytest.fixture
def live(binaries, emulator, toolchain, tmp_path):
    toolchain("pulumi")

    def run(*variables, answer=THEIRS, report="report.json"):
        command = ["make", "--silent", "live", f"AZNATIVE_BIN={binaries.folder}", *variables]
        command.append(f"REPORT={tmp_path / report}")
        env = environment(emulator.env)
        return subprocess.run(
            command, cwd=ROOT, env=env, input=answer, capture_output=True, text=True, check=False
        )

    return run


@pytest.fixture
def live_run(binaries, emulator, tmp_path, monkeypatch):
    """A run whose create has not ended, and its report. It makes no pauses."""
    monkeypatch.setattr(steps, "sleep", lambda _: None)
    report = Report("1234", "westeurope", "0", tenant=THEIRS)
    env = {**emulator.env, "ARM_SUBSCRIPTION_ID": SUBSCRIPTION}
    return steps.LiveRun(report, binaries, tmp_path, env, lambda _: None), report


def put_own_group(emulator):
    body = {"location": "westeurope", "tags": {estate.OWNER_TAG: "1234"}}
    emulator.put(group_id(estate.group_name("1234")), "2022-09-01", body)


def command_lines():
    return subprocess.check_output(["ps", "-A", "-ww", "-o", "args="], text=True)


def outcomes(result):
    lines = (line.rpartition(": ") for line in result.stdout.replace("again: ", "\n").splitlines())
    return {step: outcome for step, _, outcome in lines if step in STEPS}


def test_every_step_passes_and_the_report_replays(live, emulator, tmp_path):
    emulator.put_group("bystander")
    result = live(f"SUBSCRIPTION={THEIRS}")
    assert (result.returncode, outcomes(result)) == (0, dict.fromkeys(STEPS, "passed")), (
        result.stdout
    )
    assert list(emulator.resources()) == [group_id("bystander")]
    text = (tmp_path / "report.json").read_text()
    assert [word for word in (THEIRS, "emulator-token", str(Path.home())) if word in text] == []
    assert len(json.loads(text)["steps"][0]["changes"]) == 27

    emulator.clear_requests()
    replayed = live(f"REPLAY={tmp_path / 'report.json'}")
    assert (replayed.returncode, outcomes(replayed)) == (0, outcomes(result)), replayed.stdout
    assert emulator.requests() == []


def test_a_failure_is_reported_and_replayed_and_leaves_nothing(live, emulator, tmp_path):
    error = {"error": {"code": "OutOfStock", "message": "Ask ann@contoso.com."}}
    emulator.script(method="PUT", path="/storageAccounts/", fault="failed-operation", body=error)
    result = live(f"SUBSCRIPTION={THEIRS}")
    assert result.returncode != 0
    assert outcomes(result) == {"create": "FAILED", "clean up": "passed"}
    assert emulator.resources() == {}
    assert "ann@" not in (tmp_path / "report.json").read_text()
    assert "OutOfStock" in live(f"REPLAY={tmp_path / 'report.json'}").stdout


def test_a_closed_terminal_and_more_interrupts_leave_nothing(
    binaries, emulator, toolchain, tmp_path
):
    toolchain("pulumi")
    emulator.script(method="PUT", path="/storageAccounts/", delayMs=60_000)
    emulator.script(method="DELETE", path="/resourceGroups/", delayMs=500)
    report = tmp_path / "report.json"
    settings = {
        "AZNATIVE_BIN": str(binaries.folder),
        "ARM_LOCATION": "eastus",
        "TMPDIR": str(tmp_path),
    }
    with subprocess.Popen(
        [sys.executable, "-m", "scripts.live", "--subscription", THEIRS, "--report", report],
        cwd=ROOT,
        env=environment({**emulator.env, **settings}),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as run:
        run.stdin.write(THEIRS)
        run.stdin.close()
        while len(emulator.resources()) < 5 and run.poll() is None:
            time.sleep(0.05)
        assert "eastus" not in {it.get("location") for it in emulator.resources().values()}
        assert f"{tmp_path}/aznative-live-" in command_lines()
        run.stdout.close()
        run.send_signal(signal.SIGHUP)
        while run.poll() is None:
            os.killpg(run.pid, signal.SIGINT)
            time.sleep(0.1)
    assert emulator.resources() == {}
    assert f"{tmp_path}/aznative-live-" not in command_lines()
    create, clean_up = json.loads(report.read_text())["steps"]
    assert (create["passed"], bool(create["exchanges"]), clean_up["passed"]) == (False, True, True)


def test_nothing_is_sent_without_a_subscription_that_is_named_twice(live, emulator):
    assert "SUBSCRIPTION=ID" in live().stderr
    assert "nothing was made" in live(f"SUBSCRIPTION={THEIRS}", answer="yes").stderr
    assert emulator.requests() == []


@pytest.mark.parametrize("report", ["missing/report.json", "."])
def test_a_report_that_cannot_be_written_is_refused_before_the_prompt(live, report):
    result = live(f"SUBSCRIPTION={THEIRS}", report=report)
    assert (result.stdout, "REPORT=FILE" in result.stderr) == ("", True)


def test_a_run_that_cannot_start_keeps_the_last_report(live, tmp_path):
    (tmp_path / "report.json").write_text("earlier")
    result = live(f"SUBSCRIPTION={THEIRS}", "ARM_ENVIRONMENT=mars")
    assert ("mars" in result.stderr, outcomes(result)) == (True, {})
    assert (tmp_path / "report.json").read_text() == "earlier"


def test_a_create_that_only_logged_in_has_sent_nothing(live_run, toolchain, tmp_path, monkeypatch):
    def log_in(*_, check):
        (tmp_path / "exchanges.jsonl").write_text('{"kind": "login"}\n')
        return Run(False, "refused", [])

    toolchain("pulumi")
    monkeypatch.setattr(InterruptibleStack, "up", log_in)
    run, report = live_run
    run.take_steps()
    assert (run.may_have_sent, report.steps[0].exchanges) == (False, [])


def test_a_group_that_appears_after_an_interrupt_is_deleted(live_run, emulator, monkeypatch):
    run, report = live_run
    monkeypatch.setattr(steps, "sleep", lambda _: put_own_group(emulator))
    run.clean_up()
    assert (report.passed, len(emulator.requests("DELETE")), emulator.resources()) == (True, 1, {})


def test_a_group_that_may_still_appear_gets_a_command(live_run, capsys):
    run, report = live_run
    run.clean_up()
    assert (report.passed, "az group delete" in capsys.readouterr().out) == (False, True)


@pytest.mark.parametrize(
    ("status", "times", "deletes", "passed"),
    [(409, 2, 3, True), (409, 9, 5, False), (403, 1, 1, False)],
)
def test_only_a_conflict_repeats_the_delete(live_run, emulator, status, times, deletes, passed):
    run, report = live_run
    put_own_group(emulator)
    error = {"error": {"code": "ResourceGroupDeletionBlocked", "message": "Not now."}}
    emulator.script(method="DELETE", status=status, times=times, body=error)
    run.clean_up()
    assert (len(emulator.requests("DELETE")), report.passed) == (deletes, passed)


def test_a_plugin_ends_with_an_engine_that_does_not_stop_it():
    plugin = "import os, time; os.setpgid(0, 0); print(flush=True); time.sleep(20)"
    command = ["sh", "-c", '"$0" -c "$1" & wait', sys.executable, plugin]
    engine = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True)
    engine.stdout.readline()
    began = time.monotonic()
    # This returns only when the plugin has closed the pipe.
    stop(engine, patience=0)
    assert time.monotonic() - began < 10


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("prefix", ["", "op-"])
def test_the_scrubber_hides_ids_in_base64(encode, prefix):
    texts = [f"Upsert>>>;{THEIRS}", f"Delete;{THEIRS}_", "a long text that has no id in it at all"]
    first, second, plain = (f"/statuses/{prefix}{encode(it.encode()).decode()}?a=1" for it in texts)
    urls = [first, second, first.replace("=?", "%3D?"), plain]
    hidden = [f"/statuses/hidden{number}?a=1" for number in (0, 1, 0)]
    assert Scrubber(THEIRS, Path("/scratch")).value(urls) == [*hidden, plain]


def test_the_scrubber_keeps_equal_ids_equal():
    other = "0B5E1C2D-0000-4000-8000-123456789ABC"
    body = {f"/subscriptions/{THEIRS}": [other, other.lower(), "20.50.1.9", "10.0.0.4/32"]}
    assert Scrubber(THEIRS, Path("/scratch")).value({**body, "createdBy": "Ann"}) == {
        "/subscriptions/00000000-0000-0000-0000-000000000000": [
            *["00000000-0000-0000-0000-000000000001"] * 2,
            "192.0.2.1",
            "10.0.0.4/32",
        ],
        "createdBy": "someone",
    }


@pytest.mark.parametrize(
    ("value", "scrubbed"),
    [
        ("from 2a01:111:f400::25 at 10:30:59", "from 192.0.2.1 at 10:30:59"),
        (
            "ann%40contoso.com of contoso.onmicrosoft.com",
            "someone@example.com of tenant.onmicrosoft.com",
        ),
        (THEIRS.replace("-", ""), "0" * 32),
        (
            "login.microsoftonline.com/contoso.com/oauth2 or dev.azure.com/contoso/_apis",
            "login.microsoftonline.com/organisation/oauth2 or dev.azure.com/organisation/_apis",
        ),
        (
            "'/resourcegroups/hub/providers/A.B/plans/contoso', not /resourceGroups/HUB.",
            "'/resourcegroups/hidden0/providers/A.B/plans/hidden1', not /resourceGroups/hidden0.",
        ),
        ("/resourceGroups/aznative-live-1234/providers/A.B/plans/own",) * 2,
        ("/managementGroups/contoso-prod/providers", "/managementGroups/group/providers"),
        (
            {"tags": {"Owner": "Ann Lee", "step": "update"}},
            {"tags": {"Owner": "hidden", "step": "update"}},
        ),
    ],
)
def test_the_scrubber_hides_who_it_was(value, scrubbed):
    assert Scrubber(THEIRS, Path("/scratch")).value(value) == scrubbed
