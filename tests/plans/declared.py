"""Programs as data, for tests that edit a program between runs of a real engine."""

import json

from devkit.harness import declared

PROGRAM = declared.PROGRAM


def resource(token, inputs, **options):
    """`options` are those of `pulumi.ResourceOptions`."""
    return {"token": token, "inputs": inputs, "options": options}


def output(name, key="id"):
    """An input that is the id, the name or an input of a resource declared earlier."""
    return {"$output": [name, key]}


def secret(value):
    return {"$secret": value}


def declare(stack, **resources):
    """Makes these, by logical name, the whole of a stack that runs `PROGRAM`."""
    (stack.folder / "resources.json").write_text(json.dumps(resources))
    return stack


def deleted(emulator):
    return [request.path for request in emulator.requests("DELETE")]
