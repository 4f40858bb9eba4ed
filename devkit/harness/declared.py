"""A Pulumi program that registers the resources in `resources.json`.

That file maps each logical name to a `token`, `inputs`, and `options` of `pulumi.ResourceOptions`.
"""

import json
from pathlib import Path
from typing import Any

import pulumi

PROGRAM = Path(__file__)


def _linked(value: Any, made: dict[str, pulumi.CustomResource]) -> Any:
    match value:
        case {"$output": [name, output]}:
            return getattr(made[name], output)
        case {"$secret": inner}:
            return pulumi.Output.secret(inner)
        case dict():
            return {key: _linked(item, made) for key, item in value.items()}
        case list():
            return [_linked(item, made) for item in value]
    return value


def _register() -> None:
    made: dict[str, pulumi.CustomResource] = {}
    for name, resource in json.loads(Path("resources.json").read_text()).items():
        made[name] = pulumi.CustomResource(
            f"azure-native:{resource['token']}",
            name,
            # An input that is None makes an output of that name.
            {"name": None, **_linked(resource["inputs"], made)},
            pulumi.ResourceOptions(**resource["options"]),
        )


if __name__ == "__main__":
    _register()
