"""The steps of a run, under a real engine, and the removal of its group."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import sleep
from typing import Any

from devkit.harness import Binaries, Engine, Provider, ProviderError, Run, Stack, reveal
from devkit.harness.binaries import NEWEST_EDITION
from devkit.harness.declared import PROGRAM
from devkit.harness.process import Env
from scripts.live import estate
from scripts.live.report import Report, Step
from scripts.live.stack import InterruptibleStack

CLEAN_UP = "clean up"
# Seconds between the tries of a clean-up, for writes that Azure is still carrying out.
PAUSES = (5, 10, 15, 30)


def say(text: str, end: str = "\n") -> None:
    """A closed terminal or pipe may not keep the group from being deleted."""
    with suppress(OSError):
        print(text, end=end, flush=True)


class LiveRun:
    """Adds each step to `report`. `begin` hears the name of each as it starts."""

    def __init__(
        self,
        report: Report,
        binaries: Binaries,
        folder: Path,
        env: Env,
        begin: Callable[[str], None],
    ) -> None:
        self._report, self._binaries, self._folder, self._begin = report, binaries, folder, begin
        self._log = folder / "exchanges.jsonl"
        self._env = {**env, "AZNATIVE_LOG": str(self._log)}
        group = estate.group_name(report.run)
        self.group_id = f"/subscriptions/{env['ARM_SUBSCRIPTION_ID']}/resourceGroups/{group}"
        self.may_have_sent = False
        """False as long as there can be nothing to delete or to report."""
        self._has_create_ended = False

    def take_steps(self) -> None:
        """Only a failed create ends the run, so that one run finds all that it can."""
        if not self._report.tenant:
            with self._provider() as provider:
                login = provider.invoke("authorization:getClientConfig", {})
            self._report.tenant = login["tenantId"]
        stack, every = self._stack("main"), self._resources().keys()
        self._declare(stack, is_edited=False)
        self.may_have_sent = True
        is_made = self._step(
            "create", lambda: stack.up(check=False), dict.fromkeys(every, "create")
        )
        self._has_create_ended = True
        if not is_made:
            create = self._report.steps[-1]
            self.may_have_sent = bool(create.exchanges or create.changes)
            return
        self._step("preview", lambda: stack.preview(check=False), {})
        self._step("refresh", lambda: stack.refresh("--expect-no-changes", check=False), None)
        self._declare(stack, is_edited=True)
        self._step("update", lambda: stack.up(check=False), dict.fromkeys(every, "update"))
        other, ids = (
            self._stack("other"),
            {name: it["id"] for name, it in stack.resources().items()},
        )
        self._declare(other, is_edited=True, ids=ids)
        self._step("import", lambda: other.up(check=False), dict.fromkeys(every, "import"))
        self._step("destroy", lambda: stack.destroy(check=False), dict.fromkeys(every, "delete"))

    def clean_up(self) -> None:
        """Deletes the group with all that it holds, but only if it has this run's tag."""
        say(f"Deleting {self.group_id}, if it is left. This can take minutes.")
        self._start(CLEAN_UP)
        subscription, name = self.group_id.split("/")[2::2]
        command = f"az group delete --subscription {subscription} --name {name}"
        hint = f"If the group is left, run: {command}"
        for pause in (*PAUSES, None):
            try:
                messages, is_final = self._delete_group(hint)
            except ProviderError as error:
                messages = [f"{error}\n{hint}"]
                is_final = all(it.get("status") != 409 for it in self._exchanges())
            if is_final or pause is None:
                break
            sleep(pause)
        self._finish(Step(CLEAN_UP, not messages, {}, messages))

    def _delete_group(self, hint: str) -> tuple[list[str], bool]:
        """What went wrong, and whether another try would end the same."""
        with self._provider() as provider:
            group = provider.import_("resources:ResourceGroup", self.group_id)
            if group is None and not self._has_create_ended:
                # Azure carries out a PUT whose sender has gone.
                return [f"The group was not found, but Azure may still make it.\n{hint}"], False
            if group is None:
                return [], True
            if reveal(group.outputs).get("tags", {}).get(estate.OWNER_TAG) != self._report.run:
                return [f"{self.group_id} is not this run's, and stays."], True
            provider.delete(group, timeout=3600)
            return [], True

    def _resources(self) -> dict[str, estate.Resource]:
        return estate.resources(self._report.run, self._report.location, self._report.tenant)

    @contextmanager
    def _provider(self) -> Iterator[Provider]:
        provider = Provider(self._binaries, env=self._env, log=self._folder / "provider.log")
        try:
            provider.configure(allowDataLoss=[self.group_id])
            yield provider
        finally:
            provider.kill()

    def _stack(self, name: str) -> Stack:
        stack = InterruptibleStack(
            self._folder / name,
            language="python",
            program=PROGRAM,
            sdk=self._folder,
            engine=Engine.named("old"),
            binaries=self._binaries,
            env=self._env,
        )
        settings = (
            f'version = "0"\nlanguage = "yaml"\nedition = "{NEWEST_EDITION}"\nselection = []\n'
        )
        (stack.folder / "aznative.toml").write_text(settings)
        return stack

    def _declare(self, stack: Stack, *, is_edited: bool, ids: dict[str, str] | None = None) -> None:
        declared = {
            name: {
                "token": it.token,
                "inputs": {**it.inputs, **(it.edit if is_edited else {})},
                "options": {"import_": (ids or {}).get(name)},
            }
            for name, it in self._resources().items()
        }
        (stack.folder / "resources.json").write_text(json.dumps(declared))

    def _step(
        self, name: str, operation: Callable[[], Run], expected: dict[str, str] | None
    ) -> bool:
        self._start(name)
        try:
            run = operation()
        except BaseException as error:
            # The exchanges of a step that hangs are the ones that a bug report needs most.
            self._finish(Step(name, False, {}, [f"It did not end: {type(error).__name__}"]))
            raise
        messages = [*run.errors, *run.warnings] or ([] if run.ok else [run.output])
        step = Step(name, run.ok and expected in (None, run.changes), run.changes, messages)
        self._finish(step)
        return step.passed

    def _start(self, name: str) -> None:
        say(f"{name}: ", end="")
        self._log.write_text("")
        self._begin(name)

    def _exchanges(self) -> list[Any]:
        """Those of this step. Logins are left out, since their URLs name the organisation."""
        # An interrupted provider may have written half a line.
        whole_lines = self._log.read_bytes().split(b"\n")[:-1]
        return [it for it in map(json.loads, whole_lines) if it["kind"] != "login"]

    def _finish(self, step: Step) -> None:
        step.exchanges = self._exchanges()
        self._report.steps.append(step)
        say("passed" if step.passed else "\n".join(["FAILED", *step.messages]))
