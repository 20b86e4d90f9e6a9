"""The table of tools in words, for `explain`, the docs and editors."""

import json
import textwrap

from seraph_validator.core.parsing import yaml_writer
from seraph_validator.core.wording import series
from seraph_validator.dialects.running import ParameterHelp, ToolHelp
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.dialects.seraph.releases.signatures import ERROR_TEXTS, FORMS, Parameter

_OTHERWISE = {
    "raises": "Otherwise it raises.",
    "text": "Otherwise it returns an error text.",
    None: "Others match nothing.",
}


def tool_help(release: Release) -> dict[str, ToolHelp]:
    """By name, and by alias."""
    found = {name: help_for(release, name) for name in release.tools}
    return found | {alias: found[name] for alias, name in release.tool_aliases.items() if name in found}


def help_for(release: Release, name: str) -> ToolHelp:
    tool = release.tools[name]
    parameters = tool.parameters or {}
    notes = {
        f"It exists only while {tool.only_while}.": tool.only_while,
        "The server defines its parameters, so the kit does not check them.": tool.parameters is None,
        "It needs `permissions.network`.": set(tool.boundaries) & set(release.network_boundaries),
        "A chat asks for approval of each call, in every approval mode.": tool.always_asks,
        "By default a chat asks for approval of each call.": tool.risk == "high" and not tool.always_asks,
        "It ignores arguments that it does not know.": tool.ignores_unknown,
        **{f"`{alias}` is an older name for it.": each == name for alias, each in release.tool_aliases.items()},
    }
    arguments = {key: each.example for key, each in parameters.items() if each.example is not None}
    step = yaml_writer.dump(
        {"id": name.partition("_")[0], "tool": name} | ({"arguments": arguments} if arguments else {})
    )
    return ToolHelp(
        name,
        tool.purpose,
        tool.risk,
        tool.boundaries,
        tuple(
            ParameterHelp(key, each.type, _need(each), each.purpose, _accepts(each)) for key, each in parameters.items()
        ),
        tuple(note for note, applies in notes.items() if applies),
        "-" + textwrap.indent(step, "  ")[1:],
    )


def _need(parameter: Parameter) -> str:
    if parameter.required:
        return "required"
    if parameter.needed_for:
        return f"required for {series(parameter.needed_for)}"
    if parameter.default is None:
        return "optional"
    return f"default `{parameter.default if parameter.type == 'string' else json.dumps(parameter.default)}`"


def _accepts(parameter: Parameter) -> str:
    values = [value for value in parameter.values if value]
    demands = [series(values, most=len(values))] if values else []
    demands += (FORMS[form] for form in parameter.forms if form in FORMS)
    sentences = [f"It takes {', '.join(demands)}. {_OTHERWISE[parameter.refuses]}"] if demands else []
    if answered := [ERROR_TEXTS[form] for form in parameter.forms if form in ERROR_TEXTS]:
        sentences.append(f"It returns an error text for: {'; '.join(answered)}.")
    return " ".join(sentences)
