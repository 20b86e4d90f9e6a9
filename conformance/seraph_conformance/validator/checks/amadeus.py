"""What a validator of Amadeus packages is to do."""

from seraph_conformance.core import Group
from seraph_conformance.validator.checks.common import Checks, parametrize_by_vector

verdicts = Group("verdicts")
codes = Group("codes")
optional = Group("optional")

pytest_generate_tests = parametrize_by_vector
checks = Checks("amadeus", "AVEC-01", "Recorded from Amadeus's validate_manifest.py")

test_control = checks.control(verdicts)
test_json = checks.verdicts(verdicts, "AVEC-02", "json", "the manifest as a JSON file")
test_top_level = checks.verdicts(verdicts, "AVEC-03", "top-level", "the manifest's top level")
test_contributions = checks.verdicts(verdicts, "AVEC-04", "contributions", "contributions")
test_permissions = checks.verdicts(verdicts, "AVEC-05", "permissions", "permissions")
test_config = checks.verdicts(verdicts, "AVEC-06", "config", "settings")
test_mcp_servers = checks.verdicts(verdicts, "AVEC-07", "mcp-servers", "MCP servers")
test_skills = checks.verdicts(verdicts, "AVEC-08", "skills", "skills")
test_themes = checks.verdicts(verdicts, "AVEC-09", "themes", "themes and images")
test_stages = checks.verdicts(verdicts, "AVEC-10", "stages", "faults at several stages")

test_codes = checks.codes(codes, "AVEC-30", "the lines of Amadeus's validator")

test_clean_refusal = checks.clean_refusals(optional, "AVEC-40")
test_missed_fault = checks.missed_faults(optional, "AVEC-41")
