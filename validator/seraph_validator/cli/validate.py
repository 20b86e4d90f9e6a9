"""Check that packages will install and work. Exit status: 0 no error, 1 errors or no package, 2 wrong usage."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from seraph_validator import reporters, settings
from seraph_validator.cli.common import (
    add_paths,
    add_validation_options,
    one_path,
    settings_file,
    show,
    validation_flags,
    wants_colour,
)
from seraph_validator.cli.parallel_map import ParallelMap
from seraph_validator.core.files.paths import repository_root
from seraph_validator.core.wording import counted, printable
from seraph_validator.options import Options, UsageError
from seraph_validator.pipeline import validate_targets
from seraph_validator.results import Report


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_paths(parser, "a manifest, package folder, tree, ZIP or wheel (default: .)")
    add_validation_options(parser)
    add("--format", choices=reporters.formats(), default="text", help="the form of the output (default: text)")
    add("--statistics", action="store_true", help="count the findings by rule, in place of showing them")
    add("--baseline", type=one_path, metavar="FILE", help="hide the findings that this file lists")
    add("--no-baseline", dest="baseline", action="store_const", const="", help="use no baseline")
    add("--write-baseline", metavar="FILE", help="list today's findings in this file, so that only new ones fail")
    add("--no-ignore-comments", action="store_true", help="show what `# seraph-kit: ignore[RULE]` comments hide")
    add("--fix", action="store_true", help="apply the safe fixes in place, then report what is left")
    add("--diff", action="store_true", help="show what --fix would change, and write nothing")
    add("--tracked-only", action="store_true", help="treat files that git does not track as absent")
    add("--jobs", type=int, metavar="N", help="processes to use (default: every core, for a large tree)")


def execute(arguments: Namespace) -> int:
    if arguments.jobs is not None and arguments.jobs < 1:
        raise UsageError("--jobs must be 1 or more")
    if arguments.write_baseline is not None and (arguments.baseline or arguments.fix or arguments.diff):
        raise UsageError("--write-baseline cannot be combined with --baseline, --fix or --diff")
    if arguments.write_baseline == "":
        raise UsageError("--write-baseline needs the name of a file")
    if arguments.statistics and arguments.format not in ("text", "concise"):
        raise UsageError(f"--statistics is for people, and cannot be combined with --format {arguments.format}")
    targets, options = _resolve(arguments)
    parallel_map = ParallelMap(arguments.jobs)
    if arguments.fix or arguments.diff:
        from seraph_validator.cli.fix import fix_targets

        report = fix_targets(targets, options, parallel_map, arguments)
    elif arguments.write_baseline:
        report = _write_baseline(arguments.write_baseline, targets, options, parallel_map)
    else:
        report = validate_targets(targets, options, parallel_map)
    if not arguments.diff:
        output_format = "statistics" if arguments.statistics else arguments.format
        print(_render(report, output_format, after_fix=arguments.fix), end="")
    return 0 if report.ok else 1


def _resolve(arguments: Namespace) -> tuple[list[str], Options]:
    return settings.resolve(
        arguments.paths,
        settings_file(arguments),
        baseline="" if arguments.write_baseline else arguments.baseline,
        ignore_comments=not arguments.no_ignore_comments,
        is_tracked=_next_commit() if arguments.tracked_only else None,
        **validation_flags(arguments),
    )


def _next_commit() -> Callable[[str], bool]:
    from seraph_validator.core.files.git import Commit, Git

    root = repository_root(os.getcwd())
    if root is None or (index := Git().index_at(root)) is None:
        raise UsageError("--tracked-only needs a git repository, and `git ls-files` does not work in this folder")
    return Commit(root, index)


def _write_baseline(file: str, targets: list[str], options: Options, parallel_map: ParallelMap) -> Report:
    """The report on what the new baseline does not hide."""
    from seraph_validator.settings.baseline import baseline_to_replace, load_baseline, write_baseline

    old = baseline_to_replace(file)
    report = validate_targets(targets, options, parallel_map)
    if not any(package.dialect for package in report.packages):
        return report
    entries = write_baseline(old, report, options)
    show(f"Wrote {counted(entries, 'finding')} to {printable(file)}.\n", sys.stderr)
    return validate_targets(targets, options._replace(baseline=load_baseline(file)), parallel_map)


def _render(report: Report, output_format: str, *, after_fix: bool) -> str:
    if output_format == "text":
        from seraph_validator.reporters import text

        return text.render(report, colour=wants_colour(), fold=True, offer_fix=not after_fix)
    return reporters.render(report, output_format)
