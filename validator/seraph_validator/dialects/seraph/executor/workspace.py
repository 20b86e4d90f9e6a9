"""Which of a program's arguments Seraph takes for paths, and which paths it takes for secrets."""

from collections.abc import Iterator
from itertools import takewhile

_SECRET_WORDS = ("credential", "secret", "token")
_SECRET_ENDINGS = (".key", ".p12", ".pem", ".pfx")
_SECRET_NAMES = (".env", ".npmrc", ".pypirc", "id_dsa", "id_ecdsa", "id_ed25519", "id_rsa", "known_hosts",
                 "private_key")  # fmt: skip
SECRET_FOLDERS = (".aws", ".azure", ".docker", ".gnupg", ".ssh")
_PATH_OPTIONS = {
    "git": ("-C", "--git-dir", "--work-tree"),
    "grep": ("-f", "--file", "--exclude-from"),
    "rg": ("-f", "--file", "--ignore-file"),
    "sed": ("-f", "--file"),
}


def secret_for_file_tools(parts: list[str]) -> str | None:
    """What in a lower-case path makes the file tools refuse it."""
    folder = next((part for part in parts if part in SECRET_FOLDERS), None)
    return folder or _secret_in_name(parts[-1] if parts else "", ".env.dev", ".env.local", ".env.production")


def secret_for_programs(path: str) -> str | None:
    """The same for a program's argument, normalised. More names count, but only the folders at the workspace's top."""
    folder = next((each for each in (*SECRET_FOLDERS, ".config/gcloud") if f"{path}/".startswith(f"{each}/")), None)
    name = path.rpartition("/")[2]
    if not folder and name.startswith(".env."):
        return ".env."
    return folder or _secret_in_name(name, ".dockerconfigjson", ".envrc", ".netrc")


def _secret_in_name(name: str, *more_names: str) -> str | None:
    if name in (*_SECRET_NAMES, *more_names):
        return name
    ending = next((ending for ending in _SECRET_ENDINGS if name.endswith(ending)), None)
    return ending or next((word for word in _SECRET_WORDS if word in name), None)


def path_operands(program: str, words: list[str]) -> Iterator[str]:
    """The arguments that Seraph holds to the workspace. It knows few options, so another's value may be one.

    An option that lacks its value gives an empty text.
    """
    if program in ("python", "python3", "node"):
        yield from [word for word in takewhile(lambda word: word != "--", words) if not word.startswith("-")][:1]
    elif program == "find":
        yield from takewhile(lambda word: not word.startswith("-") and word not in ("!", "(", ")"), words)
    elif program in ("cat", "ls", "wc", "head", "tail", *_PATH_OPTIONS):
        yield from _operands_among_options(program, words)


def _operands_among_options(program: str, words: list[str]) -> Iterator[str]:
    path_options, rest = _PATH_OPTIONS.get(program, ()), iter(words)
    awaits_pattern = has_patterns = "-f" in path_options
    for word in rest:
        option, equals, value = word.partition("=")
        if word in path_options or (equals and option.startswith("--") and option in path_options):
            yield value if equals else next(rest, "")
            awaits_pattern &= option not in ("-f", "--file")
        elif has_patterns and word in ("-e", "--regexp"):
            if next(rest, None) is None:
                yield ""
            awaits_pattern = False
        elif has_patterns and word.startswith("-") and not word.startswith("--") and word.partition("f")[2]:
            yield word.partition("f")[2]
            awaits_pattern = False
        elif program in ("head", "tail") and word in ("-n", "--lines", "-c", "--bytes"):
            next(rest, None)
        elif not word.startswith("-") and program != "git":
            if not awaits_pattern:
                yield word
            awaits_pattern = False
