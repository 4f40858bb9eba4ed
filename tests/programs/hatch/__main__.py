"""The escape hatch, in the phases that test_escape_hatch.py steps through."""

import pulumi
import pulumi_azure_native as azure
from pulumi_azure_native import apimanagement, app, datafactory

phase = pulumi.Config().require("phase")


def add_type_properties(args):
    added = {
        "apiVersion": "2018-06-01",
        "typeProperties": {
            "schema": {"value": "@dataset().SchemaName", "type": "Expression"},
            "table": {"value": "@dataset().TableName", "type": "Expression"},
        },
    }
    options = args.opts.merge(pulumi.ResourceOptions(ignore_changes=["tags"]))
    return pulumi.ResourceTransformResult({**args.props, **added}, options)


def environment(kind, name, version, properties):
    transform = azure.with_api_version(version, properties)
    options = pulumi.ResourceOptions(transforms=[transform])
    kind(name, resource_group_name="rg", environment_name=name, opts=options)


def per_resource():
    datafactory.Dataset(
        "dataset",
        resource_group_name="rg",
        factory_name="factory",
        properties={
            "type": "AzureSqlTable",
            "description": phase,
            "linked_service_name": {"type": "LinkedServiceReference", "reference_name": "sql"},
        },
        opts=pulumi.ResourceOptions(
            ignore_changes=["properties.description"], transforms=[add_type_properties]
        ),
    )
    environment(
        app.v20221001.ManagedEnvironment,
        "lifted",
        "1999-01-01" if phase == "refused" else "2024-03-01",
        {
            "workloadProfiles": [{"name": "Consumption", "workloadProfileType": "Consumption"}],
            "peerAuthentication": {"mtls": {"enabled": True}},
        },
    )
    environment(
        app.ManagedEnvironment, "nulled", "2022-11-01-preview", {"workloadProfiles": azure.NULL}
    )
    if phase in ("created", "updated"):
        environment(app.ManagedEnvironment, "future", "2099-01-01", {"novelty": {"mode": phase}})


def stack_wide():
    pulumi.runtime.register_resource_transform(
        lambda args: pulumi.ResourceTransformResult(
            {**args.props, "apiVersion": "2022-08-01"}, args.opts
        )
    )
    pulumi.runtime.register_invoke_transform(azure.invoke_with_api_version("2023-05-01"))
    explicit = pulumi.ResourceOptions(provider=azure.Provider("explicit", location="northeurope"))
    service = apimanagement.ApiManagementService(
        "gateway",
        resource_group_name="rg",
        service_name="gateway",
        publisher_email="api@example.com",
        publisher_name="Example",
        sku={"name": "Consumption", "capacity": 0},
        opts=explicit,
    )
    apimanagement.Api(
        "orders", resource_group_name="rg", service_name=service.name, path="orders", opts=explicit
    )
    found = app.get_managed_environment_output(resource_group_name="rg", environment_name="other")
    pulumi.export("found", found.name)


if phase == "stack-wide":
    stack_wide()
else:
    per_resource()
