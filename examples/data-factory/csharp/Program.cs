// A Data Factory dataset with properties added by a transform.
using Pulumi;
using Pulumi.AzureNative.DataFactory;
using Pulumi.AzureNative.DataFactory.Inputs;
using AzureNative = Pulumi.AzureNative;

return await Deployment.RunAsync(() =>
{
    var group = new AzureNative.Resources.ResourceGroup("data", new() { Location = "westeurope" });
    var factory = new Factory("factory", new() { ResourceGroupName = group.Name });

    var database = new LinkedService("database", new()
    {
        ResourceGroupName = group.Name,
        FactoryName = factory.Name,
        Properties = new AzureSqlDatabaseLinkedServiceArgs
        {
            Type = "AzureSqlDatabase",
            ConnectionString = "Server=tcp:example.database.windows.net;Database=sales",
        },
    });

    // These go to Azure as written, under its own names, in `properties.typeProperties`.
    var tableFromParameters = AzureNative.Transforms.WithApiVersion("2018-06-01", new Dictionary<string, object?>
    {
        ["typeProperties"] = new Dictionary<string, object?>
        {
            ["schema"] = Expression("@dataset().SchemaName"),
            ["table"] = Expression("@dataset().TableName"),
        },
    });

    var dataset = new Dataset("table", new()
    {
        ResourceGroupName = group.Name,
        FactoryName = factory.Name,
        Properties = new AzureSqlTableDatasetArgs
        {
            Type = "AzureSqlTable",
            LinkedServiceName = new LinkedServiceReferenceArgs { Type = "LinkedServiceReference", ReferenceName = database.Name },
            Parameters =
            {
                { "SchemaName", new ParameterSpecificationArgs { Type = "String" } },
                { "TableName", new ParameterSpecificationArgs { Type = "String" } },
            },
        },
    }, new() { ResourceTransforms = { tableFromParameters } });

    return new Dictionary<string, object?> { ["datasetId"] = dataset.Id };
});

static Dictionary<string, object?> Expression(string text) => new() { ["value"] = text, ["type"] = "Expression" };
