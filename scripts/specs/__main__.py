"""The steps behind `make specs` and `make move-pin`."""

import argparse
import sys
from pathlib import Path

from scripts.specs import Refused, catalog, checkout


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m scripts.specs", description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("checkout", help=checkout.update.__doc__)
    describe = steps.add_parser("describe", help=catalog.describe.__doc__)
    move = steps.add_parser("move-pin", help=catalog.move_pin.__doc__)
    for step in (describe, move):
        step.add_argument("--aznative", type=Path, required=True)
    move.add_argument("--commit")
    move.add_argument("--move-defaults", action="store_true")
    move.add_argument("--accept-breaking", action="store_true")
    args = parser.parse_args()
    try:
        if args.step == "checkout":
            checkout.update()
        elif args.step == "describe":
            catalog.describe(args.aznative)
        else:
            catalog.move_pin(args.aznative, args.commit, args.move_defaults, args.accept_breaking)
    except Refused as error:
        sys.exit(f"error: {error}")


main()
