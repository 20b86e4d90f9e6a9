"""Whether the relative links of a `SKILL.md` lead to files that are installed."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import quote as percent_encoded
from urllib.parse import unquote

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.files import kind
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.spelling import did_you_mean, proposing
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.paths import not_installed
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.rules.manifests import DEAD_LINK

_MOST_LINKS = 500
# Fenced code, comments and inline code.
_NOT_PROSE = re.compile(
    r"^[ \t>]{0,40}(?:[-*+] |[0-9]{1,9}\. )?(`{3,20}(?=[^`\n]*$)|~{3,20}).*?(?:^[ \t>]{0,40}\1[`~]*[ \t]*$|\Z)"
    r"|<!--.*?(?:-->|\Z)"
    r"|(`{1,3})[^\n]{1,500}?\2",
    re.MULTILINE | re.DOTALL,
)
_TARGET = r"(?:<([^<>\n]{1,300})>|((?:[^\s()<>]|\([^\s()]{0,50}\)){1,300}))(?: +[\"'][^\n]{0,200}?[\"'])? *"
_INLINE = r"(?<!\\)\[[^\[\]]{0,300}\]\( *"
_AROUND_IMAGE = r"(?<=\))\]\( *"
_HTML = r"""<(?:a|img) (?:[^<>]{0,200} )?(?:href|src)=["']([^"'<>\n]{1,300})["']"""
_DEFINITION = r"^ {0,3}\[[^\]^\n]{1,100}\]: *"
# Markdown makes no link of a file name with spaces, but an agent reads the raw text and follows it.
_SPACED = (
    r"(?<![\w\]\\])\[[^\[\]]{0,300}\]\( *([\w./-]{1,200}(?: [\w./-]{1,100}){1,8}\.[A-Za-z]\w{0,4})(?:#[\w-]*)? *\)"
)
_LINK = re.compile(rf"(?:{_INLINE}|{_AROUND_IMAGE}){_TARGET}\)|{_DEFINITION}{_TARGET}$|{_HTML}|{_SPACED}", re.MULTILINE)
_IN_A_HOME_FOLDER = r"(?:file:/*)?(?:[A-Za-z]:)?[/\\](?:Users|home)[/\\][\w. -]+[/\\][^{}$*<>]+$"
# An address, an absolute path, or a pattern for the agent to fill in.
_NOT_A_FILE = r"^(?:[A-Za-z][\w+.-]*:|[/~]|www\.|path/to/)|[{}$*\[\]@]|\.\.\.|\u2026"


def check_links(manifest: Manifest, folder: str, text: Text, body: int) -> Iterator[Diagnostic]:
    """`folder` is the skill's installed name, and `body` the offset at which its Markdown begins."""
    prose = "".join(_without_indented_code(_NOT_PROSE.sub(lambda match: _blotted(match[0]), text.content[body:])))
    site, seen = manifest.installed, set()
    for link in islice(_LINK.finditer(prose), _MOST_LINKS):
        group = link.lastindex or 0
        written = re.split("[#?]|:[0-9]+$", link[group])[0]
        path = unquote(re.sub(r"\\(?=[_*() ])", "", written))
        is_personal = re.match(_IN_A_HOME_FOLDER, path)
        # A bare word, as in `[title](url)`, stands for an address.
        is_relative = not re.search(_NOT_A_FILE, path) and re.search(r"/|\.[A-Za-z]\w*$", path)
        if path in seen or not (is_relative or is_personal):
            continue
        seen.add(path)
        name = posixpath.normpath(f"{folder}/{path}")
        place = text.at(body + link.start(group), body + link.end(group))
        if is_personal or name.split("/")[0] == ".." or not f"{name}/".startswith(f"{site.directory}/".lstrip("/")):
            message = f"the link {quote(path)} leads out of the package"
            yield Diagnostic(DEAD_LINK, place, message, "copy the file into the skill's folder")
        elif name != "." and not kind(site, name):
            hint = "add the file to the skill's folder, or remove the link"
            if near := site.suggestions.nearest(name) or site.suggestions.respelt(site.path(path)):
                meant = posixpath.relpath(f"/{near}", f"/{folder}")
                # In a link, these characters would end the path.
                escaped = re.sub(r"[\s()<>#?%]", lambda match: percent_encoded(match[0]), meant)
                hint = proposing(written, escaped, did_you_mean(path, meant))
            message = f"the link {quote(path)} leads to no file"
            yield from not_installed(manifest, Diagnostic(DEAD_LINK, place, message, hint), name)


def _blotted(code: str) -> str:
    """With its length and indentation, and nothing that reads as a link."""
    return re.sub(r"\S", "$", code)


def _without_indented_code(markdown: str) -> Iterator[str]:
    """Code is indented by four columns more than the text of the list item that it is in."""
    margin, may_be_code = 0, False
    for line in markdown.splitlines(keepends=True):
        spaced = line.expandtabs(4)
        indent = len(spaced) - len(spaced.lstrip())
        if not line.strip():
            may_be_code = True
        elif item := re.match(r" *(?:[-*+]|[0-9]{1,9}[.)]) ", spaced):
            margin, may_be_code = item.end(), False
        elif may_be_code and indent >= margin + 4:
            line = _blotted(line)
        elif may_be_code:
            margin, may_be_code = min(margin, indent), False
        yield line
