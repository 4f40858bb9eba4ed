"""Gets Azure's specs, and keeps the committed catalog in step with them."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PIN = ROOT / "azure-rest-specs" / "COMMIT"
CHECKOUT = ROOT / "azure-rest-specs" / "checkout"


class Refused(Exception):
    """A step cannot go on. The message tells the user what to do."""
