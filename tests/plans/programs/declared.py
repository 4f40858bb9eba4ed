"""Registers the resources in `resources.json`, which `tests/plans/declared.py` writes."""

import json
from pathlib import Path

import pulumi

resources = {}


def linked(value):
    match value:
        case {"$output": [name, output]}:
            return getattr(resources[name], output)
        case {"$secret": inner}:
            return pulumi.Output.secret(inner)
        case dict():
            return {key: linked(item) for key, item in value.items()}
        case list():
            return [linked(item) for item in value]
    return value


for name, resource in json.loads(Path("resources.json").read_text()).items():
    resources[name] = pulumi.CustomResource(
        f"azure-native:{resource['token']}",
        name,
        {"name": None, **linked(resource["inputs"])},
        pulumi.ResourceOptions(**resource["options"]),
    )
