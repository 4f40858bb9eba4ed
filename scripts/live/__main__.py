"""Takes cheap, common types through their life cycle in one new resource group."""

import argparse
import os
import secrets
import signal
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from subprocess import TimeoutExpired

from devkit.harness import SUBSCRIPTION, Binaries, ProviderError
from devkit.harness.process import Env
from devkit.toolchains import Unavailable
from scripts.live import estate
from scripts.live.replay import Replay
from scripts.live.report import GUID, Report
from scripts.live.steps import LiveRun, say

# The harness hides these from a provider, and a login needs them.
LOGIN_PREFIXES = ("ARM_", "AZURE_", "IDENTITY_", "ACTIONS_ID_")
# These were meant for the user's own stacks, and a replay would lack them.
NOT_OF_THE_LOGIN = {
    "ARM_ALLOW_DATA_LOSS",
    "ARM_LOCATION",
    "ARM_PREFLIGHT",
    "ARM_PROTECT_DATA",
    "ARM_PURGE_ON_DELETE",
    "ARM_RECOVER_SOFT_DELETED",
    "ARM_SKIP_READ_ON_UPDATE",
}
# Ctrl-C, `kill` and a closed terminal.
INTERRUPTS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


def ignore_interrupts() -> None:
    for number in INTERRUPTS:
        signal.signal(number, signal.SIG_IGN)


def interrupt_once(*_: object) -> None:
    """A second interrupt would cut short the delete of the group."""
    ignore_interrupts()
    raise KeyboardInterrupt


def carry_out(report: Report, env: Env, begin: Callable[[str], None], file: Path | None) -> None:
    with tempfile.TemporaryDirectory(prefix="aznative-live-") as scratch:
        run = LiveRun(report, Binaries.find(), Path(scratch), env, begin)
        try:
            run.take_steps()
        finally:
            ignore_interrupts()
            try:
                if run.may_have_sent:
                    run.clean_up()
            finally:
                if file and run.may_have_sent:
                    report.write(file, env["ARM_SUBSCRIPTION_ID"], Path(scratch))
                    say(f"The report is {file}.")


def is_writable(file: Path) -> bool:
    if os.access(file, os.F_OK):
        return not file.is_dir() and os.access(file, os.W_OK)
    return os.access(file.parent, os.W_OK | os.X_OK) and file.parent.is_dir()


def live(subscription: str, location: str, file: Path) -> bool:
    if not is_writable(file):
        sys.exit(f"error: cannot write {file}: name a file in a folder that exists: REPORT=FILE")
    release = Binaries.find().aznative("--version").stdout.strip()
    report = Report(secrets.token_hex(4), location, release)
    count, group = len(estate.resources(report.run, location, "")), estate.group_name(report.run)
    print(
        f"This makes {count} resources in the new group {group}, in {location}, and deletes them."
    )
    print("They cost a few cents. To go on, type the subscription's id again: ", end="", flush=True)
    if sys.stdin.readline().strip().lower() != subscription.lower():
        sys.exit("error: that is not the subscription, so nothing was made")
    names = {name for name in os.environ if name.startswith(LOGIN_PREFIXES)} - NOT_OF_THE_LOGIN
    env = {name: os.environ[name] for name in names}
    carry_out(report, {**env, "ARM_SUBSCRIPTION_ID": subscription}, lambda _: None, file)
    return report.passed


def replay(file: Path) -> bool:
    """True if every step passes against the recorded answers."""
    try:
        recorded = Report.read(file)
    except (OSError, ValueError, TypeError, KeyError) as error:
        sys.exit(f"error: cannot replay {file}: {error}")
    report = replace(recorded, steps=[])
    with Replay(recorded) as server:
        env = {"ARM_RESOURCE_MANAGER_ENDPOINT": server.url, "ARM_SUBSCRIPTION_ID": SUBSCRIPTION}
        carry_out(report, env, server.begin, None)
        server.shutdown()
    return report.passed


def main() -> None:
    parser = argparse.ArgumentParser(prog="make live", description=__doc__)
    parser.add_argument("--subscription", default="")
    parser.add_argument("--location", default="westeurope")
    parser.add_argument("--report", type=Path, default=Path("live-report.json"))
    parser.add_argument("--replay", type=Path)
    args = parser.parse_args()
    if not args.replay and not GUID.fullmatch(args.subscription):
        sys.exit("error: name the subscription by its id: make live SUBSCRIPTION=ID")
    for number in INTERRUPTS:
        signal.signal(number, interrupt_once)
    try:
        passed = (
            replay(args.replay)
            if args.replay
            else live(args.subscription, args.location, args.report)
        )
    except (FileNotFoundError, ProviderError, TimeoutExpired, Unavailable) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("error: interrupted")
    sys.exit(0 if passed else 1)


main()
