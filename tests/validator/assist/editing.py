"""An editor's side of `commands.assist`. In a file's text, `§` marks the cursor."""

from pathlib import Path

from seraph_validator import pipeline
from seraph_validator.commands.assist import Cursor, complete, definitions, explain_rule, hover
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.core.parsing.text import decode_for_display
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.options import Options
from seraph_validator.search import search

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"


def cursor_in(files, neighbours=(), **options):
    (file,) = (name for name, text in files.items() if "§" in text)
    manifest = next((name for name in files if name.endswith("amadeus-extension.json")), "manifest.yaml")
    location = PackageLocation("seraph" if manifest == "manifest.yaml" else "amadeus", "pack", manifest)
    contents = MemoryFiles({name: text.replace("§", "").encode() for name, text in files.items()}, "pack")
    offset = decode_for_display(file, files[file].encode()).content.index("§")
    return Cursor(location, contents, file, offset, Options(**options), neighbours)


def neighbours_in(folder):
    results = pipeline.check_targets([str(folder)], Options()).results
    return [(each.location, each.summary) for each in results]


def content(cursor, file=None):
    return decode_for_display("", cursor.files.read(file or cursor.file)).content


def labels(files, *neighbours, **options):
    return [each.label for each in complete(cursor_in(files, *neighbours, **options)).items]


def applied(cursor, completion):
    return content(cursor)[: completion.start] + completion.text + content(cursor)[completion.end :]


def accepted(files, label):
    cursor = cursor_in(files)
    (completion,) = (each for each in complete(cursor).items if each.label == label)
    return applied(cursor, completion)


def hovered(files, *neighbours):
    found = hover(cursor_in(files, *neighbours))
    return found and found.markdown


def followed(files):
    """The file and the text of each definition."""
    cursor, found = cursor_in(files), []
    for each in definitions(cursor):
        name = each.file.removeprefix("pack/")
        found.append((name, content(cursor, name).split("\n")[each.line - 1][each.column - 1 : each.end_column - 1]))
    return found


def examples():
    """A cursor at the start of each text file of the sound examples."""
    for folder in ("seraph", "amadeus"):
        for location in search(str(EXAMPLES / folder), Options()).packages:
            paths = sorted(path for path in Path(location.root).rglob("*") if path.is_file())
            contents = {path.relative_to(location.root).as_posix(): path.read_bytes() for path in paths}
            for name in contents:
                if name.endswith((".yaml", ".json", ".md")):
                    yield Cursor(location, MemoryFiles(contents, location.root), name, 0, Options(), ())


def with_text(cursor, text, offset):
    return cursor._replace(files=cursor.files.with_unsaved({cursor.file: text.encode()}), offset=offset)


def answers_are_well_formed(cursor):
    text = content(cursor)
    completions = complete(cursor).items
    assert len({each.label for each in completions}) == len(completions)
    for each in completions:
        assert 0 <= each.start <= cursor.offset <= each.end <= len(text)
        assert "\n" not in text[each.start : each.end] + each.text + each.detail
        assert each.kind != "rule" or each.documentation == explain_rule(each.label)
    if found := hover(cursor):
        assert found.markdown
        assert 0 <= found.start < found.end <= len(text)
    for place in definitions(cursor):
        assert (1, 1) <= (place.line, place.column) <= (place.end_line, place.end_column)
