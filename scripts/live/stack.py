"""A stack whose engine leaves no process behind when the run is interrupted."""

import json
import os
import signal
import subprocess
from contextlib import suppress

from devkit.harness import Run, Stack
from devkit.harness.process import run


class InterruptibleStack(Stack):
    def _operate(self, operation: str, flags: tuple[str, ...], check: bool) -> Run:
        """Leaves a failure to the caller, whatever `check` says."""
        engine = self.start(operation, *flags)
        try:
            output, _ = engine.communicate(timeout=1800)
        except BaseException:
            stop(engine)
            raise
        events = [json.loads(line) for line in self._event_log.read_text().splitlines()]
        # Without the summary, a lost event log would read as "no changes".
        has_summary = any(event.get("summaryEvent") for event in events)
        return Run(engine.returncode == 0 and has_summary, output, events)


def stop(engine: "subprocess.Popen[str]", patience: float = 2) -> None:
    """Ends `engine`, which leads a session, and all that it started."""
    # A cancelled provider logs the requests that it was waiting for.
    engine.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        engine.communicate(timeout=patience)
    engine.kill()
    # The engine gives each plugin a process group of its own, so `killpg` would miss them.
    for pid in map(int, run("ps", "-A", "-o", "pid=").stdout.split()):
        with suppress(ProcessLookupError, PermissionError):
            if os.getsid(pid) == engine.pid:
                os.kill(pid, signal.SIGKILL)
    engine.communicate()
