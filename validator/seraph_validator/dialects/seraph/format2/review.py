"""What Seraph's script accepts, and its review or a job then refuses."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.files import kind
from seraph_validator.core.spelling import Vocabulary, did_you_mean, proposing
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.seraph.format2.contents import OUTPUT_TOOLS, SOURCE_TOOLS
from seraph_validator.dialects.seraph.format2.manifest import PackSource
from seraph_validator.dialects.seraph.format2.model import PROGRAM, content_digest
from seraph_validator.dialects.seraph.model.versions import in_range, narrowed
from seraph_validator.dialects.seraph.reading.manifest import RANGE
from seraph_validator.dialects.seraph.releases import MANIFEST_NAMES
from seraph_validator.dialects.seraph.releases.history import FIRST_WITH_FORMAT_2, RELEASES
from seraph_validator.dialects.seraph.rules import format2 as rules
from seraph_validator.dialects.seraph.rules import packages as package_rules

_OWN_PACKAGES = r"seraph\.tool\.json-format|seraph\.routine\..+"
_OWN_TOOLS = (*SOURCE_TOOLS, *OUTPUT_TOOLS, "isolated_json_adapter", "json_format")
_COMMAND_TOOLS = ("execute_code", "run_command", "shell_execute")
_LONGEST_ADAPTER_PACKAGE_ID, _LARGEST_MANIFEST = 80, 65536
_SANDBOX_PYTHON = (3, 12)
# What 3.11 and 3.12 added: type parameters and aliases, freer f-strings, `except*`, and a star in an index.
_NEWER_SYNTAX = r"""\b(type|def|class)\s+\w+\s*[=\[]|\b(?i:r?f|fr)["']|except\s*\*|[\[,:]\s*\*\w"""


def check_review(package: PackSource) -> Iterator[Diagnostic]:
    if package.is_sound(*RANGE):
        yield from _check_range(package)
    yield from _check_signature(package)
    yield from _check_names(package)
    if package.pack.is_adapter:
        yield from _check_adapter_route(package)
        yield from _check_syntax(package)
    elif package.is_sound("contributes"):
        yield from _check_plain(package)


def with_digest(package: PackSource, diagnostic: Diagnostic) -> Diagnostic:
    """For a signed `digest` that is malformed or missing, say the right one: `inspect` refuses such a manifest."""
    pack, route = package.pack, diagnostic.place.route
    is_about_it = route in (("signature",), ("signature", "digest")) and diagnostic.upstream
    if not (is_about_it and pack.has_digest and package.source.reported.at("signature", "digest")):
        return diagnostic
    actual = content_digest(package.context.files, pack.manifest_path, pack.fields)
    return diagnostic._replace(hint=f"these files have the `digest` `{actual}`, by the `algorithm` `seraph-sha256-v1`")


def _check_range(package: PackSource) -> Iterator[Diagnostic]:
    written, first = package.pack.manifest["compatibility"]["seraph"], FIRST_WITH_FORMAT_2
    allowed = [(each, version) for each in RELEASES for version in each.versions if in_range(version, written)]
    named = package.context.options.seraph_version
    if named and not in_range(named, written):
        return
    if not named and not any(release.has_format_2 for release, _ in allowed):
        message = f"the range {quote(written)} allows no known release that has format 2, and review refuses that"
        hint = f'write `">={first}"`, or name the host\'s version with `--seraph-version`'
        yield Diagnostic(package_rules.INCOMPATIBLE, package.at(*RANGE), message, hint, severity="warning")
    elif older := [version for release, version in allowed if release.has_packages and not release.has_format_2]:
        message = f"the range allows Seraph {older[-1]}, which refuses format 2"
        narrow = narrowed(written, first, None)
        hint = proposing(written, narrow, f'write `"{narrow}"`')
        yield Diagnostic(package_rules.RANGE_TOO_WIDE, package.at(*RANGE), message, hint)


def _check_signature(package: PackSource) -> Iterator[Diagnostic]:
    pack = package.pack
    if pack.signed_digest and pack.has_digest and package.source.loads:
        actual = content_digest(package.context.files, pack.manifest_path, pack.fields)
        if actual != pack.signed_digest:
            message = "the signed digest does not match the package's files, so review refuses the package"
            hint = f"if the files are as you intend, write `{actual}`"
            yield Diagnostic(package_rules.BAD_SIGNATURE, package.at("signature", "digest"), message, hint)


def _check_names(package: PackSource) -> Iterator[Diagnostic]:
    """Seraph takes nearly any text for a tool or a path."""
    known = Vocabulary(dict.fromkeys((*_OWN_TOOLS, *package.source.release.tools)))
    for route, name in package.names("authority", "tools"):
        place = package.at(*route)
        if re.split("[:/]", name.lower().replace("-", "_"))[-1] in _COMMAND_TOOLS:
            message = f"{quote(name)} names a privileged tool, which Seraph's checker misses only for its prefix"
            yield Diagnostic(rules.ODD_AUTHORITY, place, message, "remove it: in format 2, only an adapter runs code")
        elif name not in known.words and not package.pack.is_adapter and (meant := known.typo_of(name)):
            message = f"Seraph has no tool named {quote(name)}, so this grants nothing"
            yield Diagnostic(package_rules.UNKNOWN_PERMISSION, place, message, did_you_mean(name, meant))
        elif _lacks_network(package, name):
            message = f"{quote(name)} reaches the network, but `authority.network` is false"
            hint = "set it to `true`, and list the hosts in `data_policy.egress`"
            yield Diagnostic(rules.ODD_AUTHORITY, place, message, hint)
    for route, name in package.names("authority", "filesystem"):
        if re.match("[A-Za-z][A-Za-z0-9+.-]*:/", name):
            message, hint = f"{quote(name)} lies outside the workspace", "write a named scope, or a relative path"
            yield Diagnostic(rules.ODD_AUTHORITY, package.at(*route), message, hint)


def _lacks_network(package: PackSource, tool: str) -> bool:
    release = package.source.release
    if package.pack.manifest["authority"]["network"] or not package.is_sound("authority", "network"):
        return False
    return any(boundary in release.network_boundaries for boundary in release.tool(tool).boundaries)


def _check_plain(package: PackSource) -> Iterator[Diagnostic]:
    manifest = package.pack.manifest
    if not re.fullmatch(_OWN_PACKAGES, manifest["id"]):
        message = "no known route of Seraph reviews or installs a format 2 package that has no adapter"
        hint = "skills, workflows and connectors reach users in format 1, which `seraph-kit new` writes"
        yield Diagnostic(rules.NO_INSTALL_ROUTE, package.at("schema_version"), message, hint)
    authority = manifest["authority"]
    if authority["approval"] != "always" and package.is_sound("authority", "approval"):
        message = f"Seraph starts no job for a package whose `approval` is {quote(authority['approval'])}"
        yield Diagnostic(
            rules.NO_JOB,
            package.at("authority", "approval"),
            message,
            proposing(authority["approval"], "always", "write `approval: always`"),
        )
    empty = [key for key in ("tools", "filesystem") if not authority[key] and package.is_sound("authority", key)]
    # With a workflow, its own check names what is missing.
    if empty and not manifest["contributes"]["workflows"]:
        message = f"Seraph starts no job for a package with nothing in {series(empty)}"
        hint = "grant at least one tool and one scope, such as `write_file` and `artifact_write`"
        yield Diagnostic(rules.NO_JOB, package.at("authority", empty[0]), message, hint)


def _check_adapter_route(package: PackSource) -> Iterator[Diagnostic]:
    name, path = package.pack.manifest["id"], package.source.path
    if package.is_sound("id") and ("_" in name or name[0].isdigit() or len(name) > _LONGEST_ADAPTER_PACKAGE_ID):
        message = "Seraph does not recognise an adapter with this package id, so no task can use it"
        hint = f"start with a letter, leave out `_`, and use at most {_LONGEST_ADAPTER_PACKAGE_ID} characters"
        yield Diagnostic(rules.UNUSABLE_ADAPTER, package.at("id"), message, hint)
    if path != MANIFEST_NAMES[0]:
        message = f"Seraph inspects and reviews an adapter only through `{MANIFEST_NAMES[0]}`"
        yield Diagnostic(rules.UNUSABLE_ADAPTER, Place(path), message, "rename the file")
    elif package.context.files.size(path) > _LARGEST_MANIFEST:
        message = f"Seraph does not review an adapter whose manifest has more than {_LARGEST_MANIFEST:,} bytes"
        yield Diagnostic(rules.UNUSABLE_ADAPTER, Place(path), message, "shorten it")


def _check_syntax(package: PackSource) -> Iterator[Diagnostic]:
    """The program is compiled, and never run."""
    text = package.context.texts.get(PROGRAM)
    if text is None or kind(package.context.files, PROGRAM) != "file":
        return
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(text.content, PROGRAM, "exec", dont_inherit=True)
            if sys.version_info[:2] > _SANDBOX_PYTHON:
                ast.parse(text.content, PROGRAM, feature_version=_SANDBOX_PYTHON)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", "it cannot be compiled")
        place = text.at(*text.line_span(line))
        if sys.version_info >= _SANDBOX_PYTHON or not re.search(_NEWER_SYNTAX, text.content[: place.end]):
            message = f"this is not valid Python ({quote(cause)}), so every task fails"
            yield Diagnostic(rules.UNUSABLE_ADAPTER, place, message, "correct it, and then `code_sha256`")
        else:
            message = f"this Python cannot compile the program ({quote(cause)}), though the sandbox's 3.12 may"
            hint = "run seraph-kit with Python 3.12 or later to be sure"
            yield Diagnostic(rules.UNUSABLE_ADAPTER, place, message, hint, severity="warning")
