"""The shapes in which services issue their tokens, and private keys."""

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from seraph_validator.core.randomness import has_example_marker, looks_random

# A token's prefix, and the least length of what follows it. Issuers change their lengths, so these are a little low.
_SHAPES = {
    r"gh[pousr]_": 30,  # GitHub
    r"github_pat_": 50,
    r"gl(?:pat|ptt|dt|rt)-": 20,  # GitLab
    r"sk-(?:[a-z]{2,8}[0-9]{0,2}-(?:v1-|api03-|admin01-|oat01-)?)?": 20,  # OpenAI, Anthropic, OpenRouter and others
    r"[sr]k_(?:live_)?|whsec_": 24,  # Stripe, ElevenLabs
    r"x(?:ox[a-z]|app)-(?:[0-9A-Z]{1,14}-){0,3}": 20,  # Slack
    r"hooks\.slack\.com/services/\w{1,14}/\w{1,14}/": 20,
    r"discord(?:app)?\.com/api/webhooks/[0-9]{1,20}/": 50,
    r"(?:bot)?[0-9]{8,10}:(?=AA)": 30,  # Telegram
    r"A[KS]IA(?=[0-9A-Z]{16}\b)": 16,  # AWS
    r"AIza|ya29\.": 30,  # Google
    r"GOCSPX-": 24,
    r"hf_|r8_|gsk_|xai-|pplx-|nvapi-|tvly-": 30,  # Hugging Face, Replicate, Groq, xAI, Perplexity, NVIDIA, Tavily
    r"npm_|pypi-(?=Ag)": 30,
    r"dckr_pat_": 24,  # Docker Hub
    r"shp(?:at|ca|pa|ss)_|do[opr]_v1_|sbp_": 30,  # Shopify, DigitalOcean, Supabase
    r"lin_api_|ntn_|figd_|SG\.": 36,  # Linear, Notion, Figma, SendGrid
    r"eyJ(?=[\w-]{8,200}\.)": 60,  # JSON Web Tokens
}
_LEAST_LENGTHS = list(_SHAPES.values())
# The empty group marks where a prefix ends. One around it would keep `re` from ruling it out by its first letter.
_PREFIXES = "|".join(f"(?:{prefix})()" for prefix in _SHAPES)
_TOKEN = rf"(?a)(?:(?<![\w-])(?<!sha256=)|(?<=\\n|:-))(?:{_PREFIXES})[\w-]{{12,}}(?:\.[\w-]{{16,}}){{0,2}}"
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]){1,80}([A-Za-z0-9+/][A-Za-z0-9+/=\s\\]{40,})"
)
CUT_OFF = ("...", "…", "*")


class Token(NamedTuple):
    start: int
    value: str
    is_real: bool
    """False for one that only has an issuer's prefix: an example, or a name such as `hf_hub_download_v2`."""


def issued_tokens(text: str) -> Iterator[Token]:
    for match in re.finditer(_TOKEN, text):
        shape = match.lastindex or 0
        body = text[match.end(shape) : match.end()]
        is_whole = len(body) >= _LEAST_LENGTHS[shape - 1] and not text.startswith(CUT_OFF, match.end())
        is_example = has_example_marker(match[0][:40]) or (match[0].startswith("eyJ") and _is_example_jwt(match[0]))
        yield Token(match.start(), match[0], is_whole and not is_example and looks_random(body))
    if "PRIVATE KEY" in text:
        for match in re.finditer(_PRIVATE_KEY, text):
            # A key's file also holds constants and padding, so one random stretch is enough.
            lines = re.findall(r"[A-Za-z0-9+/]{32,64}", match[1][:1000])
            is_whole = text.startswith("-----END", match.end())
            yield Token(match.start(1), match[1].rstrip(), is_whole and any(map(looks_random, lines)))


def has_issuer_prefix(value: str) -> bool:
    return bool(re.match(_TOKEN, value)) or value.startswith("eyJ")


def decoded_text(value: str) -> str | None:
    """What a value says, if it is ASCII text in Base64."""
    try:
        text = binascii.a2b_base64(value.replace("-", "+").replace("_", "/") + "==").decode("ascii")
    except ValueError:
        return None
    return text if text and "".join(text.split()).isprintable() else None


def _is_example_jwt(token: str) -> bool:
    """A signature is random even in an example, so the claims decide."""
    parts = token.split(".")
    claims = decoded_text(parts[1]) or "" if len(parts) == 3 else None
    return claims is None or has_example_marker(claims) or bool(re.search(r"(?i)123456|\bj(?:ohn|ane).?doe", claims))
