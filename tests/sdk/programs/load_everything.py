"""Builds every member of the SDK, and has Pulumi evaluate every type hint."""

import types

import pulumi
import pulumi_azure_native
from pulumi import _types


def load(module):
    count = 0
    for name in module.__all__:
        member = getattr(module, name)
        count += 1
        if isinstance(member, types.ModuleType) and name != "config":
            count += load(member)
        elif isinstance(member, type) and issubclass(member, pulumi.Resource):
            _types.resource_types(member)
        elif isinstance(member, type) and _types.is_input_type(member):
            assert len(_types.input_type_types(member)) == len(member.__fields__), name
        elif isinstance(member, type) and _types.is_output_type(member):
            assert len(_types.output_type_types(member)) == len(member.__fields__), name
    return count


assert load(pulumi_azure_native) > 50
