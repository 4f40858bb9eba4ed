import pulumi
import pulumi_azure_native as azure
from pulumi_azure_native import import_, zoo
from pulumi_azure_native.zoo.outputs import KeeperResponse

shift: zoo.ShiftArgsDict = {"start_hour": 8}
pen = zoo.Pen(
    "pen",
    resource_group_name="rg",
    pen_name="pen",
    floor=zoo.Floor.SAND,
    size=zoo.PenSize.STANDARD_LRS,
    class_="a",
    i_p_address="b",
    resource_name_="c",
    gate_code="hunter2",
    keeper=zoo.KeeperArgs(full_name="Kim", values=[1], shift=shift),
    animals=[zoo.CatArgs(), {"kind": "owl `tawny`", "wing_span": 1.5}],
    rota={"on_call": [{"start_hour": 20}]},
)

zoo.Pen(
    "future",
    zoo.PenArgs(
        resource_group_name="rg",
        pen_name="future",
        floor=zoo.Floor.STRAW,
        keeper={"full_name": pen.name, "shift": {}},
    ),
    pulumi.ResourceOptions(
        transforms=[
            azure.with_api_version("2099-01-01", {"keeper": {"nickName": "K"}, "notes": azure.NULL})
        ]
    ),
)

provider = azure.Provider("explicit", use_msi=False)
options = pulumi.ResourceOptions(provider=provider)
import_.Output("crate", options, crate_name="crate", resource_group_name="rg")

if pulumi.Config().get_bool("moved"):
    zoo.v20240101.Keeper("keeper", resource_group_name="rg", keeper_name="kim")
else:
    zoo.Keeper("keeper", zoo.KeeperInitArgs(resource_group_name="rg", keeper_name="kim"))


def start_hour(keeper: KeeperResponse | None) -> float | None:
    return keeper.shift.start_hour if keeper else None


pulumi.runtime.register_invoke_transform(azure.invoke_with_api_version("2098-01-01"))
found = zoo.get_pen_output(pen_name=pen.name, resource_group_name="rg")
pulumi.export("startHour", pen.keeper.apply(start_hour))
pulumi.export("onCall", pen.rota.apply(lambda rota: rota and rota["on_call"][0].start_hour))
pulumi.export("found", found.i_p_address)
pulumi.export("plain", pen.name.apply(lambda name: zoo.get_pen(name, "rg").class_))
pulumi.export("read", zoo.Pen.get("read", pen.id).size)
pulumi.export("location", azure.config.location)
