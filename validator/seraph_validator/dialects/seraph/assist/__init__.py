"""What an editor is told about the files of a Seraph package."""

from seraph_validator.dialects.assisting import Guide
from seraph_validator.dialects.base import Cursor
from seraph_validator.dialects.seraph.assist.cases import CasesGuide
from seraph_validator.dialects.seraph.assist.contributions import ContributionGuide, WorkflowGuide
from seraph_validator.dialects.seraph.assist.format2 import format_2_guide
from seraph_validator.dialects.seraph.assist.manifest import ManifestGuide
from seraph_validator.dialects.seraph.assist.package import Draft


def guide(cursor: Cursor) -> Guide | None:
    """A file's folder decides its type, so it need not be listed, and the manifest may be broken."""
    package, file = Draft(cursor), cursor.file
    if package.is_format_2:
        return format_2_guide(package, file)
    if file == cursor.location.manifest:
        return ManifestGuide(package)
    if file.rpartition("/")[0] == "tests" and file.lower().endswith((".yaml", ".yml")):
        return CasesGuide(package)
    row = next((row for row in package.release.types.values() if file.startswith(f"{row.root}/")), None)
    if row is None or row.format == "text" or not (package.is_listed(row.key, file) or row.fits(file)):
        return None
    return (WorkflowGuide if row.is_tool else ContributionGuide)(package, row)
