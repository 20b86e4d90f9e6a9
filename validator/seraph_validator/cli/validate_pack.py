"""Validate Seraph extension packages, with the verdict and the JSON report of Seraph's own validator."""

import argparse
import json
from collections.abc import Sequence

from seraph_validator import reporters
from seraph_validator.cli.common import one_path
from seraph_validator.options import DEFAULT_SERAPH, Options, UsageError
from seraph_validator.pipeline import validate_targets


def main(argv: Sequence[str] | None = None) -> int:
    """Unlike `seraph-kit validate` this reads no settings, and a bad version is a report, not a usage error."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=one_path, help="a manifest, a package folder, or a folder of packages")
    parser.add_argument("--seraph-version", metavar="V", help=f"the host's version (default: {DEFAULT_SERAPH})")
    arguments = parser.parse_args(argv)
    options = Options("reference", "seraph", arguments.seraph_version or None)
    try:
        report = json.loads(reporters.render(validate_targets([arguments.path], options), "seraph"))
    except UsageError as error:
        report = {"ok": False, "error": str(error)}
    print(json.dumps(report, indent=2))
    return 0 if report["ok"] else 1
