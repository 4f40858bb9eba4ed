"""A Data Factory dataset with properties added by a transform."""

import pulumi
import pulumi_azure_native as azure
from pulumi_azure_native import datafactory, resources

group = resources.ResourceGroup("data", location="westeurope")
factory = datafactory.Factory("factory", resource_group_name=group.name)

database = datafactory.LinkedService(
    "database",
    resource_group_name=group.name,
    factory_name=factory.name,
    properties=datafactory.AzureSqlDatabaseLinkedServiceArgs(
        type="AzureSqlDatabase",
        connection_string="Server=tcp:example.database.windows.net;Database=sales",
    ),
)

# These go to Azure as written, under its own names, in `properties.typeProperties`.
table_from_parameters = {
    "typeProperties": {
        "schema": {"value": "@dataset().SchemaName", "type": "Expression"},
        "table": {"value": "@dataset().TableName", "type": "Expression"},
    }
}

dataset = datafactory.Dataset(
    "table",
    resource_group_name=group.name,
    factory_name=factory.name,
    properties=datafactory.AzureSqlTableDatasetArgs(
        type="AzureSqlTable",
        linked_service_name=datafactory.LinkedServiceReferenceArgs(
            type="LinkedServiceReference", reference_name=database.name
        ),
        parameters={
            "SchemaName": datafactory.ParameterSpecificationArgs(type="String"),
            "TableName": datafactory.ParameterSpecificationArgs(type="String"),
        },
    ),
    opts=pulumi.ResourceOptions(
        transforms=[azure.with_api_version("2018-06-01", table_from_parameters)]
    ),
)

pulumi.export("datasetId", dataset.id)
