"""Makes the description that PyPI shows from the README, whose relative links would lead nowhere there."""

import os
import re
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface

RELATIVE_LINK = re.compile(r"(?P<image>!?)\[(?P<text>[^\[\]]*)\]\((?!\w+:|#)(?P<path>[^)]+)\)")


def description(readme: str, repository: str, commit: str) -> str:
    """Links lead to that commit on GitHub. With no repository, only their text is left."""

    def rewrite(link: re.Match[str]) -> str:
        if not repository:
            return link["text"]
        view = "raw" if link["image"] else "blob"
        return f"{link['image']}[{link['text']}]({repository}/{view}/{commit}/{link['path']})"

    return RELATIVE_LINK.sub(rewrite, readme)


class ReadmeHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        # Not GitHub's own variables: the Action and the hook are built in other people's repositories.
        repository, commit = os.environ.get("README_REPOSITORY", ""), os.environ.get("README_COMMIT", "HEAD")
        readme = Path(self.root, "README.md").read_text(encoding="utf-8")
        metadata["readme"] = {"content-type": "text/markdown", "text": description(readme, repository, commit)}
