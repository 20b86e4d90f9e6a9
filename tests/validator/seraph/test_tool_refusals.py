"""What the tools refuse. `?` stands for a placeholder; an error is certain whatever it holds."""

import json

import pytest

from seraph_validator.dialects.seraph.executor.model import HOLE, Step, Unknown
from seraph_validator.dialects.seraph.executor.refusals import body_faults
from seraph_validator.dialects.seraph.releases.history import release_for


def verdict(name, version=None, **written):
    arguments = {
        key: Unknown("string", text, text.replace("?", HOLE)) if "?" in text else text for key, text in written.items()
    }
    faults = list(body_faults(Step(("steps", 0), "a", name, release_for(version).tool(name), {}, False), arguments))
    assert len(faults) <= 1
    assert not any(HOLE in fault.message + fault.hint for fault in faults)
    return next(("error" if fault.is_certain else "warning" for fault in faults), None)


def table(**by_verdict):
    return [(case, None if name == "fine" else name) for name, cases in by_verdict.items() for case in cases]


@pytest.mark.parametrize(
    ("cron", "expected"),
    table(
        fine=["0 9 last * *", "*/59 */23 * jan-mar sat-sun", "0 9 * * 0-6/2", "0 ? * * mon", "? * *", "0 9 ?"],
        warning=["0 9 30 2 *", "0 ? * * 7"],
        error=[
            *("0 */24 * * *", "*/60 * * * *", "55/10 * * * *", "0 9 * */12 *", "0 25 * * *", "0 9 * * 7"),
            *("0 9 * * sun-thu", "0 9 * * 1-fri", "0 9 * * monday", "0 9 L * *", "daily at ?", "0 0 ? * * * *"),
        ],
    ),
)
def test_a_jobs_schedule(cron, expected):
    assert verdict("manage_scheduled_job", action="create", target_type="message", content="a", cron=cron) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    table(
        fine=["cat a/.docker/b", "cat .ssh/../a", "grep token a", "grep -e token a", "head -n token a", "git add .env"],
        warning=["cat ?.pem", "cat /etc/hosts"],
        error=[
            *("cat .env.example", "cat .netrc", "ls .config/gcloud", "cat -e token.md", "grep -A 2 token a"),
            *("grep --file=.env a", "rg -f.env", "git --git-dir=.ssh", "git -C", "grep -e", "cat ../a", "Python -c 1"),
            "find . -exec ls",
        ],
    ),
)
def test_a_programs_arguments(line, expected):
    program, *words = line.split()
    assert verdict("run_command", command=program, args_json=json.dumps(words)) == expected


@pytest.mark.parametrize(("program", "words"), [("cat", '[".env"]'), ("find", '[".", "-exec", "ls", ";"]')])
def test_the_first_release_with_packages_lets_programs_do_more(program, words):
    assert verdict("run_command", "2026.4.10", command=program, args_json=words) is None


@pytest.mark.parametrize(
    ("case", "expected"),
    table(
        fine=[
            ("create_goal", "level", "?ly"),
            ("create_goal", "due_date", "?T09:00Z"),
            ("create_goal", "due_date", "20?-01-05"),
            ("source_capabilities", "focus", "? ALL ?"),
            ("run_command", "args_json", '["a", ?]'),
            ("apply_workspace_patch", "expected_before_sha256", "0f" * 32),
            ("apply_workspace_patch", "expected_before_sha256", ""),
        ],
        warning=[("read_file", "file_path", "é" * 128), ("run_command", "args_json", "[a, ?]")],
        error=[
            ("create_goal", "level", "level ?"),
            ("create_goal", "level", "[dw]?"),
            ("create_goal", "due_date", "by ?"),
            ("create_goal", "due_date", "? days"),
            ("create_goal", "due_date", "31.12.?"),
            ("run_command", "args_json", "['?']"),
            ("run_command", "args_json", "? -n"),
            ("read_file", "file_path", "a\0b"),
            ("read_file", "file_path", "secret://?/a"),
            ("apply_workspace_patch", "expected_before_sha256", "0F" * 32),
            ("apply_workspace_patch", "expected_before_sha256", "sha256:?"),
        ],
    ),
)
def test_one_value(case, expected):
    tool, key, text = case
    assert verdict(tool, **{key: text}) == expected
