"""What a run leaves for a bug report, scrubbed of what names a subscription or a person."""

import base64
import ipaddress
import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from devkit.harness import SUBSCRIPTION
from scripts.live.estate import OWNER_TAG, TAGGED, group_name

FORMAT = 1
GUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
MAIL = re.compile(r"[\w.+#-]+(?:@|%40)[\w-]+(?:\.[\w-]+)+")
TENANT = re.compile(r"[\w-]+(?=\.onmicrosoft\.)", re.IGNORECASE)
MANAGEMENT_GROUP = re.compile(r"(?<=/managementGroups/)[\w.()-]+", re.IGNORECASE)
ORGANISATION = re.compile(r"\b(login\.[\w.]+/|dev\.azure\.com/)[\w.-]*\w", re.IGNORECASE)
NAME = r"[\w.()%-]*\w"
OTHER_GROUP = re.compile(rf"/resourceGroups/(?!{group_name('')}){NAME}(?:/{NAME})*", re.IGNORECASE)
# A GUID takes 48 characters of base64. None of them is a slash, so a URL's path splits there.
BASE64 = re.compile(r"([A-Za-z0-9+_-]{48,})(?:=|%3[Dd]){0,2}")
ADDRESS = re.compile(
    r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)"
    r"|(?<![\w:])[0-9a-f]{1,4}(?::[0-9a-f]{0,4}){2,7}(?![\w:])",
    re.IGNORECASE,
)
OWN_TAGS = {OWNER_TAG, *TAGGED["tags"]}
# Azure says here who made a resource, which need not be a mail address.
PEOPLE = {"createdBy", "lastModifiedBy"}


@dataclass
class Step:
    name: str
    passed: bool
    changes: dict[str, str] = field(default_factory=dict)
    """What the engine did or planned, by logical name."""
    messages: list[str] = field(default_factory=list)
    exchanges: list[Any] = field(default_factory=list)
    """Lines of the provider's log, which has masked their secrets."""


@dataclass
class Report:
    run: str
    location: str
    release: str
    tenant: str = ""
    """The login's, which a vault needs."""
    steps: list[Step] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return bool(self.steps) and all(step.passed for step in self.steps)

    @classmethod
    def read(cls, file: Path) -> "Report":
        stored = json.loads(file.read_bytes())
        if not isinstance(stored, dict) or stored.pop("format", None) != FORMAT:
            raise ValueError(f"it is no report of `make live` in format {FORMAT}")
        return cls(**{**stored, "steps": [Step(**step) for step in stored["steps"]]})

    def write(self, file: Path, subscription: str, folder: Path) -> None:
        scrubbed = Scrubber(subscription, folder).value(asdict(self))
        file.write_text(json.dumps({"format": FORMAT, **scrubbed}, indent=1) + "\n")


class Scrubber:
    """Equal ids get equal stand-ins, so that the exchanges still fit together."""

    def __init__(self, subscription: str, folder: Path) -> None:
        self._guids = {subscription.lower(): SUBSCRIPTION}
        self._names: dict[str, str] = {}
        self._undashed = re.compile(subscription.replace("-", ""), re.IGNORECASE)
        self._folders = [str(folder), str(Path.home())]

    def value(self, value: Any) -> Any:
        match value:
            case dict():
                return {self.text(key): self._member(key, item) for key, item in value.items()}
            case list():
                return [self.value(item) for item in value]
            case str():
                return self.text(value)
        return value

    def text(self, text: str) -> str:
        for folder in self._folders:
            text = text.replace(f"{folder}/", "~/")
        text = OTHER_GROUP.sub(self._other_id, BASE64.sub(self._encoded, text))
        text = ORGANISATION.sub(r"\1organisation", text)
        text = MAIL.sub("someone@example.com", GUID.sub(self._guid, text))
        text = TENANT.sub("tenant", MANAGEMENT_GROUP.sub("group", text))
        return ADDRESS.sub(_unless_private, self._undashed.sub("0" * 32, text))

    def _member(self, key: str, value: Any) -> Any:
        if key == "tags" and isinstance(value, dict):
            # Policies add tags such as an owner's name.
            value = {name: text if name in OWN_TAGS else "hidden" for name, text in value.items()}
        return "someone" if key in PEOPLE else self.value(value)

    def _name(self, name: str) -> str:
        return self._names.setdefault(name, f"hidden{len(self._names)}")

    def _encoded(self, found: re.Match[str]) -> str:
        """Private DNS, for one, polls at a URL that has the subscription's id in base64."""
        return self._name(found[1]) if _encodes_guid(found[1]) else found[0]

    def _other_id(self, found: re.Match[str]) -> str:
        """Hides the names in an id, and keeps its namespaces and types."""
        parts = found[0].split("/")
        for at in range(2, len(parts), 2):
            if parts[at - 1].lower() != "providers":
                parts[at] = self._name(parts[at].lower())
        return "/".join(parts)

    def _guid(self, found: re.Match[str]) -> str:
        return self._guids.setdefault(
            found[0].lower(), f"{SUBSCRIPTION[:24]}{len(self._guids):012}"
        )


def _encodes_guid(run: str) -> bool:
    """Tries each alignment, since the run may begin with a prefix such as `op-`."""
    tails = (run[start:] for start in range(4))
    decoded = (base64.urlsafe_b64decode(tail + "A" * (-len(tail) % 4)) for tail in tails)
    return any(GUID.search(it.decode("latin-1")) for it in decoded)


def _unless_private(found: re.Match[str]) -> str:
    try:
        return "192.0.2.1" if ipaddress.ip_address(found[0]).is_global else found[0]
    except ValueError:
        return found[0]
