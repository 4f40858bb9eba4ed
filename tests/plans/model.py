"""What a program and Azure should each hold, under the rules of who owns a value.

Every setting is a dictionary here, so one rule serves scalars, maps, keyed lists and children.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from devkit.harness import resource_id
from tests.plans import scenes
from tests.plans.declared import output, resource

IN_GROUP = {"resourceGroupName": "rg"}
INLINE = ("inline0", "inline1", "inline2")
APART = ("apart0", "apart1")
FOREIGN = ("foreign0", "foreign1")
CHILD_NAMES = INLINE + APART + FOREIGN


def at(body, path):
    for key in path.split("."):
        body = (body or {}).get(key)
    return body


def put_at(body, path, value):
    *holders, last = path.split(".")
    for key in holders:
        body = body.setdefault(key, {})
    body[last] = value


@dataclass(frozen=True, eq=False)
class Scalar:
    input: str
    wire: str
    choices: tuple
    is_immutable: bool = False
    keys = foreign_keys = ("value",)
    is_collection = has_children = False

    def to_input(self, value):
        return value["value"]

    to_wire = to_input

    def from_wire(self, found):
        return {"value": found}


@dataclass(frozen=True, eq=False)
class Map:
    input: str
    wire: str
    choices = ("red", "green", "blue")
    keys, foreign_keys = ("a", "b", "c"), ("x", "y")
    is_collection, has_children, is_immutable = True, False, False

    def to_input(self, value):
        return dict(value)

    to_wire = to_input

    def from_wire(self, found):
        return found or {}


@dataclass(frozen=True, eq=False)
class Firewall:
    input = "networkRuleSet.ipRules"
    wire = "properties.networkAcls.ipRules"
    choices = ("Allow",)
    keys, foreign_keys = ("192.0.2.1", "192.0.2.2", "192.0.2.3"), ("203.0.113.1", "203.0.113.2")
    is_collection, has_children, is_immutable = True, False, False

    def to_input(self, value):
        return [{"iPAddressOrRange": address} for address in value]

    def to_wire(self, value):
        return [{"value": address, "action": action} for address, action in value.items()]

    def from_wire(self, found):
        return {rule["value"]: rule.get("action", "Allow") for rule in found or []}


@dataclass(frozen=True, eq=False)
class Children:
    """`properties(name, choice)` are those of one child."""

    input: str
    properties: Callable
    choices = (24, 25, 26)
    keys, foreign_keys = INLINE, FOREIGN
    is_collection, has_children, is_immutable = True, True, False

    @property
    def wire(self):
        return f"properties.{self.input}"

    def to_input(self, value):
        return [{"name": name, **self.properties(name, value[name])} for name in value]

    def to_wire(self, value):
        return [{"name": name, "properties": self.properties(name, value[name])} for name in value]

    def from_wire(self, found):
        return {child["name"]: self.choice_of(child) for child in found or []}

    def choice_of(self, child):
        def fits(choice):
            return self.properties(child["name"], choice).items() <= child["properties"].items()

        return next(filter(fits, self.choices), child)


def subnet_properties(name, size):
    return {"addressPrefix": f"10.0.{CHILD_NAMES.index(name)}.0/{size}"}


def rule_properties(name, port):
    return scenes.rule(100 + CHILD_NAMES.index(name), destinationPortRange=str(port))


TAGS = Map("tags", "tags")


@dataclass(eq=False)
class Resource:
    name: str
    token: str
    id: str
    version: str
    """The API version at which the test itself reads and writes it."""
    basics: dict
    settings: tuple
    is_long_running: bool = True
    patch_replaces_tags: bool = False
    """Whether a PATCH can remove a tag too."""
    body: dict | None = None
    """What another tool would create it with, if it can be imported."""
    undeclared: tuple | None = None
    """The wire path and the value of something in `body` that the program never declares."""

    declared: dict | None = None
    """By setting. None while the program lacks the resource, as `stored` and `live` are."""
    stored: dict | None = None
    live: dict | None = None
    ignored: set = field(default_factory=set)
    is_importing: bool = False
    was_imported: bool = False
    is_only_imported: bool = False
    """No update has written it since the import."""
    ignored_imports: set = field(default_factory=set)
    """The ignored settings whose values the state knows to be the import's."""
    holds_azures_inputs: bool = False
    """Until the `up` after an import, a current engine stores Azure's values, not the program's."""
    carried_tags: set = field(default_factory=set)
    """These came with the import, so they stay in Azure and are no drift."""
    is_unfinished: bool = False

    def declaration(self):
        inputs = {key: dict(v) if isinstance(v, dict) else v for key, v in self.basics.items()}
        for setting, value in self.declared.items():
            put_at(inputs, setting.input, setting.to_input(value))
        options = {"ignore_changes": sorted(setting.input for setting in self.ignored)}
        if self.is_importing:
            options["import_"] = self.id
        return resource(self.token, inputs, **options)

    def edited(self):
        """The settings that a diff shows."""
        return [s for s in self.settings if s not in self.ignored and self.differs(s)]

    def differs(self, setting):
        return self.declared[setting] != self.stored[setting]

    def refresh(self):
        if self.stored is None or self.live is None:
            self.stored = None
            return
        for setting, live in self.live.items():
            # A child that the program never declared is not drift.
            ours = self.stored[setting] if setting.has_children else live
            self.stored[setting] = {key: live[key] for key in ours if key in live}
        self.carried_tags &= self.live[TAGS].keys() if self.carried_tags else set()
        for key in self.carried_tags:
            del self.stored[TAGS][key]

    def leave_what_was_imported(self):
        """An imported tag or child that the program does not declare is not removed."""
        imported = self.settings if self.holds_azures_inputs else self.ignored_imports
        for setting in set(imported) - self.ignored if self.declared and self.stored else ():
            left_out = self.stored[setting].keys() - self.declared[setting].keys()
            if setting is TAGS:
                self.carried_tags |= left_out
            if setting is TAGS or setting.has_children:
                for key in left_out:
                    del self.stored[setting][key]
        self.holds_azures_inputs = False

    def operation(self):
        """What an `up` has to do."""
        if self.declared is None:
            return None if self.stored is None else "delete"
        if self.stored is None:
            return "import" if self.is_importing else "create"
        if any(setting.is_immutable for setting in self.edited()):
            return "replace"
        if self.edited():
            return "update"
        return "bookkeeping" if self.imports_to_ignore() != self.ignored_imports else None

    def imports_to_ignore(self):
        """An update stores these, though it may write nothing to Azure."""
        is_as_imported = self.is_only_imported and not self.ignored_imports
        return set(self.ignored) if is_as_imported else self.ignored & self.ignored_imports

    def is_patch(self):
        """An edit of the tags alone goes as a PATCH, which leaves any other drift in place."""
        if self.is_unfinished or self.edited() != [TAGS]:
            return False
        dropped = self.stored[TAGS].keys() - self.declared[TAGS].keys()
        return self.patch_replaces_tags or dropped.isdisjoint(self.live[TAGS])

    def carry_out(self, operation):
        self.ignored_imports = self.imports_to_ignore() if self.stored else set()
        if operation == "bookkeeping":
            return
        if operation == "delete":
            self.stored, self.live, self.carried_tags = None, None, set()
        elif operation == "import":
            self.stored, self.is_importing, self.was_imported = copy(self.declared), False, True
        elif operation in ("create", "replace"):
            self.stored, self.live = copy(self.declared), copy(self.declared)
            self.was_imported = False
        elif operation == "update":
            for setting in [TAGS] if self.is_patch() else set(self.settings) - self.ignored:
                # What someone has added stays, until a refresh has shown it as drift.
                live = self.live[setting]
                others = {key: live[key] for key in live if key not in self.stored[setting]}
                self.live[setting] = others | self.declared[setting]
                self.stored[setting] = dict(self.declared[setting])
            self.carried_tags -= self.stored.get(TAGS, {}).keys()
        self.is_unfinished, self.is_only_imported = False, operation == "import"


def copy(values):
    return {setting: dict(value) for setting, value in values.items()}


def network(name):
    space = {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}}
    servers = "dhcpOptions.dnsServers"
    dns = Scalar(servers, f"properties.{servers}", (["10.0.0.4"], ["10.0.0.5", "10.0.0.4"]))
    return Resource(
        name,
        scenes.NETWORK,
        resource_id("rg", f"Microsoft.Network/virtualNetworks/{name}"),
        "2024-05-01",
        scenes.network(virtualNetworkName=name),
        (TAGS, Children("subnets", subnet_properties), dns),
        patch_replaces_tags=True,
        body={**scenes.REGION, "properties": space},
        undeclared=("properties.flowTimeoutInMinutes", 12),
    )


def security_group(name):
    return Resource(
        name,
        scenes.SECURITY_GROUP,
        resource_id("rg", f"Microsoft.Network/networkSecurityGroups/{name}"),
        "2024-05-01",
        scenes.security_group(networkSecurityGroupName=name),
        (TAGS, Children("securityRules", rule_properties)),
        patch_replaces_tags=True,
        body=scenes.REGION,
        undeclared=("properties.flushConnection", True),
    )


def account(name):
    closed = {"defaultAction": "Deny"}
    kind = {"kind": "StorageV2", "sku": {"name": "Standard_LRS"}}
    return Resource(
        name,
        scenes.ACCOUNT,
        resource_id("rg", f"Microsoft.Storage/storageAccounts/{name}"),
        "2023-05-01",
        scenes.account(accountName=name, networkRuleSet=closed),
        (TAGS, Firewall(), Scalar("accessTier", "properties.accessTier", ("Hot", "Cool"))),
        is_long_running=False,
        patch_replaces_tags=True,
        body={**scenes.REGION, **kind, "properties": {"networkAcls": closed}},
        undeclared=("properties.minimumTlsVersion", "TLS1_1"),
    )


def address(name):
    zones = Scalar("zones", "zones", (["1"], ["2"], ["3"]), is_immutable=True)
    return Resource(
        name,
        "network:PublicIPAddress",
        resource_id("rg", f"Microsoft.Network/publicIPAddresses/{name}"),
        "2024-05-01",
        {**scenes.PLACED, "publicIpAddressName": name, "sku": {"name": "Standard"}},
        (TAGS, zones),
    )


def subnet(parent, name):
    prefixes = tuple(subnet_properties(name, size)["addressPrefix"] for size in Children.choices)
    return Resource(
        f"{parent.name}-{name}",
        scenes.SUBNET,
        f"{parent.id}/subnets/{name}",
        parent.version,
        {**IN_GROUP, "virtualNetworkName": output(parent.name, "name"), "subnetName": name},
        (Scalar("addressPrefix", "properties.addressPrefix", prefixes),),
    )


def rule(parent, name):
    port = "destinationPortRange"
    names = {"networkSecurityGroupName": output(parent.name, "name"), "securityRuleName": name}
    return Resource(
        f"{parent.name}-{name}",
        "network:SecurityRule",
        f"{parent.id}/securityRules/{name}",
        parent.version,
        {**IN_GROUP, **names, **rule_properties(name, 0)},
        (Scalar(port, f"properties.{port}", ("80", "443", "8080")),),
    )


def container(parent, name):
    return Resource(
        f"{parent.name}-{name}",
        "storage:BlobContainer",
        f"{parent.id}/blobServices/default/containers/{name}",
        parent.version,
        {**IN_GROUP, "accountName": output(parent.name, "name"), "containerName": name},
        (Map("metadata", "properties.metadata"),),
        is_long_running=False,
    )
