"""What a validator of Seraph packages is to do."""

from seraph_conformance.core import Group
from seraph_conformance.validator.checks.common import Checks, parametrize_by_vector

verdicts = Group("verdicts")
codes = Group("codes")
optional = Group("optional")

pytest_generate_tests = parametrize_by_vector
checks = Checks("seraph", "SVEC-01", "Recorded from Seraph's validate_pack.py")

test_control = checks.control(verdicts)
test_manifest = checks.verdicts(verdicts, "SVEC-02", "manifest", "the manifest")
test_discovery = checks.verdicts(verdicts, "SVEC-03", "discovery", "finding a package")
test_paths = checks.verdicts(verdicts, "SVEC-04", "paths", "paths and links")
test_permissions = checks.verdicts(verdicts, "SVEC-05", "permissions", "permissions")
test_skills = checks.verdicts(verdicts, "SVEC-06", "skills", "skills")
test_workflows = checks.verdicts(verdicts, "SVEC-07", "workflows", "workflows")
test_mcp_servers = checks.verdicts(verdicts, "SVEC-08", "mcp-servers", "MCP servers")
test_managed_connectors = checks.verdicts(verdicts, "SVEC-09", "managed-connectors", "managed connectors")
test_connectors = checks.verdicts(verdicts, "SVEC-10", "connectors", "the other connectors")
test_presets = checks.verdicts(verdicts, "SVEC-11", "presets", "presets")
test_other_contributions = checks.verdicts(verdicts, "SVEC-12", "other-contributions", "the other contributions")
test_content_scan = checks.verdicts(verdicts, "SVEC-13", "content-scan", "suspicious text")
test_several_files = checks.verdicts(verdicts, "SVEC-14", "several-files", "several files together")
test_format_2 = checks.verdicts(verdicts, "SVEC-15", "format-2", "packages of format 2")
test_adapters = checks.verdicts(verdicts, "SVEC-16", "adapters", "adapter packages of format 2")

test_codes = checks.codes(codes, "SVEC-30", "the JSON report of Seraph's validator")

test_clean_refusal = checks.clean_refusals(optional, "SVEC-40")
test_missed_fault = checks.missed_faults(optional, "SVEC-41")
