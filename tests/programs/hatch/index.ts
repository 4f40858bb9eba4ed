// The escape hatch, in the phases that test_escape_hatch.py steps through.
import * as azure from "@pulumi/azure-native";
import * as pulumi from "@pulumi/pulumi";

const phase = new pulumi.Config().require("phase");
const resourceGroupName = "rg";

const addTypeProperties: pulumi.ResourceTransform = ({ props, opts }) => ({
    props: {
        ...props,
        apiVersion: "2018-06-01",
        typeProperties: {
            schema: { value: "@dataset().SchemaName", type: "Expression" },
            table: { value: "@dataset().TableName", type: "Expression" },
        },
    },
    opts: pulumi.mergeOptions(opts, { ignoreChanges: ["tags"] }),
});

function environment(name: string, version: string, properties: pulumi.Inputs) {
    const transforms = [azure.withApiVersion(version, properties)];
    return [name, { resourceGroupName, environmentName: name }, { transforms }] as const;
}

function perResource(): undefined {
    new azure.datafactory.Dataset(
        "dataset",
        {
            resourceGroupName,
            factoryName: "factory",
            properties: {
                type: "AzureSqlTable",
                description: phase,
                linkedServiceName: { type: "LinkedServiceReference", referenceName: "sql" },
            },
        },
        { ignoreChanges: ["properties.description"], transforms: [addTypeProperties] },
    );
    new azure.app.v20221001.ManagedEnvironment(
        ...environment("lifted", phase === "refused" ? "1999-01-01" : "2024-03-01", {
            workloadProfiles: [{ name: "Consumption", workloadProfileType: "Consumption" }],
            peerAuthentication: { mtls: { enabled: true } },
        }),
    );
    // A real null and the marker mean the same, so going from one to the other is no change.
    const workloadProfiles = phase === "created" ? null : azure.NULL;
    new azure.app.ManagedEnvironment(...environment("nulled", "2022-11-01-preview", { workloadProfiles }));
    if (phase === "created" || phase === "updated") {
        new azure.app.ManagedEnvironment(...environment("future", "2099-01-01", { novelty: { mode: phase } }));
    }
}

function stackWide() {
    pulumi.runtime.registerResourceTransform(({ props, opts }) => ({
        props: { ...props, apiVersion: "2022-08-01" },
        opts,
    }));
    pulumi.runtime.registerInvokeTransform(azure.invokeWithApiVersion("2023-05-01"));
    const provider = new azure.Provider("explicit", { location: "northeurope" });
    const service = new azure.apimanagement.ApiManagementService(
        "gateway",
        {
            resourceGroupName,
            serviceName: "gateway",
            publisherEmail: "api@example.com",
            publisherName: "Example",
            sku: { name: "Consumption", capacity: 0 },
        },
        { provider },
    );
    new azure.apimanagement.Api("orders", { resourceGroupName, serviceName: service.name, path: "orders" }, { provider });
    return azure.app.getManagedEnvironmentOutput({ resourceGroupName, environmentName: "other" }).name;
}

export const found = phase === "stack-wide" ? stackWide() : perResource();
