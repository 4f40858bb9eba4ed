"""Environments with each mix of workload profiles, created and imported, and apps on them."""

import pulumi
from pulumi_azure_native import app
from pulumi_azure_native.app import v20221101preview as preview

config = pulumi.Config()
common = {
    "resource_group_name": "rg",
    "tags": {"tag": config.get("tag")} if config.get("tag") else None,
}
ENVIRONMENTS = (
    "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg"
    "/providers/Microsoft.App/managedEnvironments"
)
consumption = {"name": "Consumption", "workload_profile_type": "Consumption"}
nameless = {
    "workload_profile_type": app.WorkloadProfileType.D4,
    "minimum_count": 1,
    "maximum_count": 2,
}
d4 = {"name": "dedicated", **nameless}


def run_app(name, environment, profile):
    app.ContainerApp(
        name,
        environment_id=environment.id,
        workload_profile_name=profile,
        template={"containers": [{"name": "main", "image": "nginx:1"}]},
        **common,
    )


for mix, profiles in {
    "consumption": [consumption],
    "dedicated": [d4],
    "both": [d4, consumption],
}.items():
    for name, id in [(mix, None), (f"imported-{mix}", f"{ENVIRONMENTS}/imported-{mix}")]:
        environment = app.ManagedEnvironment(
            name,
            environment_name=name,
            workload_profiles=profiles,
            opts=pulumi.ResourceOptions(import_=id),
            **common,
        )
        if mix == "dedicated":
            run_app(f"on-{name}", environment, "Consumption")

named = preview.ManagedEnvironment(
    "named",
    environment_name="named",
    workload_profiles=[nameless if config.get_bool("nameless") else d4],
    **common,
)
run_app("on-named", named, "dedicated")
