"""Seeded runs of edits, drift, faults, refreshes, ignoreChanges and imports under a real engine.

After each `up`, Azure holds what `model.py` says, and no other resource was written or deleted.
MODEL_SEEDS=4,5 picks the seeds. A failure prints the moves that led to it.
"""

import os
import random
from collections import Counter
from copy import deepcopy

import pytest

from tests.failures.scene import AT_ONCE, fault
from tests.plans import model
from tests.plans.declared import PROGRAM, declare, deleted
from tests.plans.model import APART, at, copy, put_at

IS_THOROUGH = "AZNATIVE_TEST_ALL" in os.environ
SEEDS = os.environ.get("MODEL_SEEDS", "1,2,3,4" if IS_THOROUGH else "1").split(",")
ROUNDS = 30 if IS_THOROUGH else 10
MOVES_IN_A_ROUND = 7
MOVES = {"edit": 8, "drift": 6, "ignore": 3, "add": 2, "remove": 1, "adopt": 1, "vanish": 1}
PASSING_FAULTS = ("throttle", "server-error", "disconnect-after", "gateway-timeout", "transient")
LASTING = {"headers": AT_ONCE, "body": fault("Injected"), "times": 1000}
FAILURES = {
    "refused": {**LASTING, "status": 400},
    "outage": {**LASTING, "status": 503},
    "answer lost": {**LASTING, "status": 504, "land": True},
    "failed operation": {"fault": "failed-operation", "body": fault("Injected"), "times": 1000},
}


class Walk:
    def __init__(self, stack, emulator, engine, seed):
        self.stack, self.emulator, self.random = stack, emulator, random.Random(seed)
        self.engine = engine
        self.seen = Counter()
        self.must_refresh = False
        kinds = (model.network, model.security_group, model.account)
        self.parents = [kind(f"own{number}") for number, kind in enumerate(kinds)]
        self.importable = [kind(f"found{number}") for number, kind in enumerate(kinds)]
        families = zip(self.parents, (model.subnet, model.rule, model.container), strict=True)
        children = [child(parent, name) for parent, child in families for name in APART]
        self.leaves = [*children, model.address("egress")]
        self.resources = self.parents + self.leaves + self.importable
        for resource in self.parents + self.leaves[::2]:
            resource.declared = self.some_values(resource)

    def note(self, event, resource=None, *details):
        self.seen[event] += 1
        print(event, resource.name if resource else "", *details)

    def pick(self, items):
        items = list(items)
        return self.random.choice(items) if items else None

    def deal(self, cards):
        """An endless shuffled deck, so that even a short run meets every card."""
        while True:
            yield from self.random.sample(cards, len(cards))

    def some_values(self, resource):
        return {
            setting: {key: self.pick(setting.choices) for key in setting.keys[:2]}
            for setting in resource.settings
        }

    def changed(self, setting, value, keys):
        """`value` with one of `keys` added, changed or removed, and in a new order."""
        key = self.pick(keys)
        options = [*setting.choices, *[None] * setting.is_collection]
        result = {**value, key: self.pick(c for c in options if c != value.get(key))}
        order = self.random.sample(sorted(result), len(result))
        return {key: result[key] for key in order if result[key] is not None}

    def deployed(self, among=None):
        return [r for r in among or self.resources if r.declared and r.stored and r.live]

    def absent(self, among):
        return [r for r in among if not (r.declared or r.stored or r.live)]

    def pick_setting(self, wanted=lambda resource, setting: True):
        pairs = [(r, s) for r in self.deployed() for s in r.settings if wanted(r, s)]
        # The rules after an import are the hardest, and hold only briefly.
        return self.pick(pairs + [(r, s) for r, s in pairs if r.is_only_imported] * 4)

    # The moves.

    def edit(self):
        resource, setting = self.pick_setting()
        resource.declared[setting] = self.changed(setting, resource.declared[setting], setting.keys)
        self.note("edit", resource, setting.input, resource.declared[setting])

    def drift(self):
        resource, setting = self.pick_setting(lambda _, setting: not setting.is_immutable)
        before = resource.live[setting]
        after = self.changed(setting, before, sorted({*before, *setting.foreign_keys}))
        if setting.has_children:
            body = self.emulator.get(resource.id, resource.version)
            apart = [child for child in at(body, setting.wire) or [] if child["name"] in APART]
            put_at(body, setting.wire, setting.to_wire(after) + apart)
            self.emulator.put(resource.id, resource.version, body)
        else:
            # A merge patch would keep the keys that a map has lost.
            for value in (None, setting.to_wire(after)):
                put_at(patch := {}, setting.wire, value)
                self.emulator.drift(resource.id, patch)
        resource.live[setting] = after
        self.note("drift", resource, setting.input, after)

    def ignore(self):
        # Engines differ in what a replacement takes for an ignored value.
        def is_modelled(resource, _):
            return not any(setting.is_immutable for setting in resource.settings)

        ignored = self.pick_setting(lambda resource, setting: setting in resource.ignored)
        lifts = ignored and self.random.random() < 0.4
        resource, setting = ignored if lifts else self.pick_setting(is_modelled)
        resource.ignored ^= {setting}
        self.note("ignore" if setting in resource.ignored else "heed", resource, setting.input)

    def add(self):
        if resource := self.pick(self.absent(self.leaves)):
            resource.declared, resource.ignored = self.some_values(resource), set()
            self.note("add", resource)

    def remove(self):
        if resource := self.pick(self.deployed(self.leaves + self.importable)):
            resource.declared = None
            self.note("remove", resource)

    def adopt(self):
        if resource := self.pick(self.absent(self.importable)):
            resource.declared, resource.ignored = self.some_values(resource), set()
            resource.live, resource.is_importing = copy(resource.declared), True
            body = deepcopy(resource.body)
            put_at(body, *resource.undeclared)
            for setting, value in resource.live.items():
                if setting.has_children:
                    value[setting.foreign_keys[0]] = setting.choices[0]
                put_at(body, setting.wire, setting.to_wire(value))
            self.emulator.put(resource.id, resource.version, body)
            self.note("adopt", resource)

    def vanish(self):
        if resource := self.pick(self.deployed(self.leaves)):
            self.emulator.remove(resource.id)
            resource.live, self.must_refresh = None, True
            self.note("vanish", resource)

    # The runs.

    def run(self, flags, check=True):
        program = {r.name: r.declaration() for r in self.resources if r.declared}
        return declare(self.stack, **program).up(*flags, check=check)

    def up(self, refreshes=False, failure=None):
        flags = ["--refresh"] if refreshes or self.must_refresh else []
        self.must_refresh = False
        if flags:
            self.note("refresh")
            for resource in self.resources:
                resource.refresh()
        for resource in self.resources:
            resource.leave_what_was_imported()
        plan = {r: r.operation() for r in self.resources if r.operation()}
        expected = {r.name: op.replace("bookkeeping", "update") for r, op in plan.items()}
        print("up", *flags, expected)
        self.emulator.clear_requests()

        victim = self.pick(r for r in plan if failure and self.can_fail(r, plan[r], failure))
        if victim:
            self.fail(victim, failure, flags)
            changes = self.run(flags).changes
            assert victim.name in changes
            assert changes.keys() <= expected.keys()
        else:
            passing = self.pick(PASSING_FAULTS)
            self.emulator.script(method="PUT", fault=passing)
            changes = self.run(flags).changes
            assert changes == expected
            self.emulator.clear_script()

        def ids(*operations):
            return {r.id.lower() for r, operation in plan.items() if operation in operations}

        assert {id.lower() for id in deleted(self.emulator)} == ids("delete", "replace")
        written = {r.path.lower() for r in self.emulator.writes() if r.method != "DELETE"}
        assert written == ids("create", "update", "replace")
        for resource, operation in plan.items():
            resource.carry_out(operation)
            # If the run that failed has imported it, the one after has stored the program's inputs.
            is_fresh = changes.get(resource.name) == "import"
            resource.holds_azures_inputs = is_fresh and self.engine == "current"
            self.seen[operation] += 1
        self.compare()

    def can_fail(self, resource, operation, failure):
        if failure != "failed operation":
            return operation in ("create", "update")
        is_put = operation == "update" and not resource.is_patch()
        return resource.is_long_running and (operation == "create" or is_put)

    def fail(self, victim, failure, flags):
        """Runs an `up` that fails at `victim`. If the write may have landed, may undo the edit."""
        self.note(failure, victim)
        for method in ("PUT", "PATCH"):
            self.emulator.script(method=method, path=victim.id, **FAILURES[failure])
        assert any("Injected" in text for text in self.run(flags, check=False).errors)
        self.emulator.clear_script()
        victim.is_unfinished = failure != "refused"
        if victim.is_unfinished and victim.stored and self.random.random() < 0.5:
            for setting in victim.edited():
                victim.declared[setting] = dict(victim.stored[setting])
            self.note("undo", victim)

    def compare(self):
        stored = self.stack.resources()
        assert stored.keys() == {r.name for r in self.resources if r.declared}
        assert not [name for name, state in stored.items() if state.get("initErrors")]
        for resource in self.resources:
            if resource.live is None:
                assert "NotFound" in self.emulator.refusal(resource.id, resource.version)["code"]
                continue
            body = self.emulator.get(resource.id, resource.version)
            assert at(body, "properties.provisioningState") in ("Succeeded", None), resource.name
            for setting, expected in resource.live.items():
                found = setting.from_wire(at(body, setting.wire))
                found = {key: value for key, value in found.items() if key not in APART}
                assert found == expected, f"{setting.input} of {resource.name}"
            if resource.was_imported:
                path, value = resource.undeclared
                assert at(body, path) == value, f"{path} of {resource.name}"

    def go(self, rounds):
        moves = self.deal(list(Counter(MOVES).elements()))
        refreshes = self.deal([True, False])
        failures = self.deal([*FAILURES, *[None] * len(FAILURES)])
        self.up()
        for _ in range(rounds):
            for _ in range(MOVES_IN_A_ROUND):
                getattr(self, next(moves))()
            self.up(next(refreshes), next(failures))

        for resource in self.resources:
            resource.ignored.clear()
        self.up(refreshes=True)
        assert self.run(["--refresh"]).changes == {}


@pytest.mark.parametrize("seed", SEEDS)
def test_azure_holds_what_the_model_says(new_stack, emulator, tmp_path, seed):
    engine = "old" if int(seed) % 2 else "current"
    stack = new_stack("python", PROGRAM, tmp_path, engine=engine)
    walk = Walk(stack, emulator, engine, int(seed))
    walk.go(ROUNDS)
    print(walk.seen)
    assert walk.seen.keys() >= {*MOVES, "refresh", "import", "update", "delete"}
    assert walk.seen.keys() & FAILURES.keys()
