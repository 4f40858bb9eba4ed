// A Data Factory dataset with properties added by a transform.
import * as azure from "@pulumi/azure-native";

const group = new azure.resources.ResourceGroup("data", { location: "westeurope" });
const factory = new azure.datafactory.Factory("factory", { resourceGroupName: group.name });

const database = new azure.datafactory.LinkedService("database", {
    resourceGroupName: group.name,
    factoryName: factory.name,
    properties: {
        type: "AzureSqlDatabase",
        connectionString: "Server=tcp:example.database.windows.net;Database=sales",
    },
});

// These go to Azure as written, under its own names, in `properties.typeProperties`.
const tableFromParameters = {
    typeProperties: {
        schema: { value: "@dataset().SchemaName", type: "Expression" },
        table: { value: "@dataset().TableName", type: "Expression" },
    },
};

const dataset = new azure.datafactory.Dataset(
    "table",
    {
        resourceGroupName: group.name,
        factoryName: factory.name,
        properties: {
            type: "AzureSqlTable",
            linkedServiceName: { type: "LinkedServiceReference", referenceName: database.name },
            parameters: { SchemaName: { type: "String" }, TableName: { type: "String" } },
        },
    },
    { transforms: [azure.withApiVersion("2018-06-01", tableFromParameters)] },
);

export const datasetId = dataset.id;
