"""Which dependency may supply an import. Only an installed one can say for certain, so this errs to silence."""

import re
from collections.abc import Collection, Iterable

# Well-known distributions, with the modules that they and their own dependencies install.
_HTTPX = "httpx httpcore anyio certifi h11 idna"
_PYDANTIC = "pydantic pydantic_core annotated_types typing_extensions"
_MCP = (
    f"mcp {_HTTPX} {_PYDANTIC} pydantic_settings starlette sse_starlette uvicorn jsonschema click dotenv jwt win32api"
)
_SUPPLIES = {
    "aiohttp": "aiohttp aiosignal attr attrs multidict yarl",
    "attrs": "attr attrs",
    "beautifulsoup4": "bs4 soupsieve",
    "fastapi": f"fastapi starlette anyio {_PYDANTIC}",
    "fastmcp": f"fastmcp rich {_MCP}",
    "grpcio": "grpc",
    "httpx": _HTTPX,
    "mcp": _MCP,
    "numpy": "numpy",
    "openai": f"openai tqdm {_HTTPX} {_PYDANTIC}",
    "opencv-python": "cv2 numpy",
    "pandas": "pandas numpy dateutil",
    "pillow": "PIL",
    "protobuf": "google",
    "pycryptodome": "Crypto",
    "pydantic": _PYDANTIC,
    "pyjwt": "jwt",
    "pymupdf": "pymupdf fitz",
    "python-dateutil": "dateutil six",
    "python-dotenv": "dotenv",
    "pywin32": "win32api win32com win32con win32gui pythoncom pywintypes",
    "pyyaml": "yaml",
    "requests": "requests certifi charset_normalizer idna urllib3",
    "scikit-learn": "sklearn joblib numpy scipy",
    "scipy": "scipy numpy",
    "setuptools": "setuptools pkg_resources distutils",
    "soundfile": "soundfile cffi numpy",
}
_WELL_KNOWN = frozenset(" ".join(_SUPPLIES.values()).split())


def supplies(distribution: str, module: str) -> bool:
    """Whether a distribution is known to install a top-level module, or is named as if it did."""
    name, letters = _normalized(distribution), module.lower().replace("_", "")
    words = set(name.split("-"))
    # A variant, such as `opencv-python-headless`, brings the same modules.
    if any(words.issuperset(known.split("-")) and module in modules.split() for known, modules in _SUPPLIES.items()):
        return True
    joined = name.replace("-", "")
    return letters in (joined, *words) or (
        min(len(letters), len(joined)) > 2 and (letters in joined or joined in letters)
    )


def may_supply(distributions: Iterable[str], module: str, imported: Collection[str]) -> bool:
    """Also true for a module that we do not know, beside a distribution whose modules we do not know."""
    for distribution in distributions:
        if supplies(distribution, module):
            return True
        is_explained = _normalized(distribution) in _SUPPLIES or any(supplies(distribution, name) for name in imported)
        if not is_explained and module not in _WELL_KNOWN:
            return True
    return False


def usual_distribution(module: str) -> str | None:
    """The well-known distribution whose main module this is."""
    return next((name for name, modules in _SUPPLIES.items() if modules.split()[0] == module != "google"), None)


def _normalized(distribution: str) -> str:
    return re.sub(r"[-_.]+", "-", distribution).lower()
