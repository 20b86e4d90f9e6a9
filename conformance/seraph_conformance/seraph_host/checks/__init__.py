"""The requirements for a Seraph host, one module for each topic, and the documents that they rest on."""

# Seraph's public pages.
OVERVIEW = "Extension Platform Overview"
CREATE = "Create A Capability Pack"
MANIFEST_REFERENCE = "Manifest Reference"
DOCTOR = "Validation And Doctor"
TYPES = "Contribution Types"
MIGRATION = "Migration Guide"
WORKSTREAM = "Workstream 07: Ecosystem And Delegation"
OBSERVED = "Sound behaviour; no page promises it"


def pages(*titles: str) -> str:
    return "; ".join(titles)


def implied(title: str) -> str:
    return f"Implied by {title}"
