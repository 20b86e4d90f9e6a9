"""Tokens in the shapes that services issue. They are made at run time, so that no scanner finds one in the tests."""

import base64
import json
import random
import re
import string

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "-_",
    "b": string.ascii_letters + string.digits + "+/",
    "l": string.ascii_letters,
    "h": "0123456789abcdef",
    "d": string.digits,
    "B": string.ascii_uppercase + "234567",
}


def jwt(claims):
    parts = (json.dumps(part, separators=(",", ":")).encode() for part in ({"alg": "HS256", "typ": "JWT"}, claims))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts) + ".<u43>"


# `<a36>` stands for 36 characters of the alphabet `a`.
ISSUED = {
    "GitHub": "ghp_<a36>",
    "GitHub, fine-grained": "github_pat_<a22>_<a59>",
    "GitLab": "glpat-<u20>",
    "OpenAI": "sk-<a48>",
    "OpenAI project": "sk-proj-<u156>",
    "Anthropic": "sk-ant-api03-<u93>AA",
    "OpenRouter": "sk-or-v1-<h64>",
    "DeepSeek": "sk-<h32>",
    "Stripe": "sk_live_<a24>",
    "Stripe webhook": "whsec_<a32>",
    "ElevenLabs": "sk_<h48>",
    "Slack": "xoxb-<d12>-<d13>-<a24>",
    "Slack app": "xapp-1-A<B10>-<d13>-<h64>",
    "Slack webhook": "hooks.slack.com/services/T<B10>/B<B10>/<a24>",
    "Discord webhook": "discord.com/api/webhooks/<d19>/<u68>",
    "Telegram": "<d10>:AA<u33>",
    "AWS": "AKIA<B16>",
    "Google": "AIzaSy<u33>",
    "Google OAuth": "GOCSPX-<u28>",
    "Google access": "ya29.<u160>",
    "Hugging Face": "hf_<l34>",
    "Groq": "gsk_<a52>",
    "npm": "npm_<a36>",
    "PyPI": "pypi-Ag<u150>",
    "Docker Hub": "dckr_pat_<u27>",
    "Shopify": "shpat_<h32>",
    "Notion": "ntn_<d11><a35>",
    "SendGrid": "SG.<u22>.<u43>",
    "JWT": jwt({"sub": "u_90817", "iat": 1767225600}),
    "private key": "-----BEGIN " + "PRIVATE KEY-----\n<b64>\n<b64>\n<b20>\n-----END PRIVATE KEY-----",
}
NAMED = {
    "hex key": "api_key: <h40>",
    "AWS secret": "AWS_SECRET_ACCESS_KEY=<b40>",
    "UUID": 'token = "<h8>-<h4>-4<h3>-a<h3>-<h12>"',
    "JSON": '{"client_secret": "<u32>"}',
    "subscript": 'os.environ["SERVICE_TOKEN"] = "<a32>"',
    "bearer": 'curl -H "Authorization: Bearer <a32>"',
    "option": "serve --api-key <a24>",
    "password in an address": "postgres://app:<a20>@production-database.internal/app",
    "query": "https://a.example/v1?apikey=<h32>",
}


def fill(shape, seed=0):
    chance = random.Random(f"{shape} {seed}")
    return re.sub(r"<(\w)(\d+)>", lambda slot: "".join(chance.choices(_ALPHABETS[slot[1]], k=int(slot[2]))), shape)


TOKEN = fill(ISSUED["GitHub"])
