"""The expected digests were computed by Seraph."""

import pytest

from seraph_validator.core.files import Folder
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.dialects.seraph.model.digests import (
    governance_digest,
    package_digest,
    permission_fingerprint,
    signature_status,
)
from seraph_validator.dialects.seraph.model.package import Signature, normalise_permissions
from tests.validator.seraph.packages import GOVERNANCE_DIGEST, SIGNED, write


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
        ({"a.txt": b"hello\n"}, "aed49f7730ca0736fe1a021375d1ca9b509a4e72910b422578df8b4b1930aeca"),
        (
            {"a-b.txt": b"2", "a/b.txt": b"1", "B.txt": b"3", ".hidden": b"4"},
            "24540a8df78aff44d50bc7c4941978229b26c1f5f39eef2192e688131367ad5d",
        ),
        ({"a": b"x", "b": b"y"}, "beac67ab85dbc14432c4eef7267829b94cd58a526024b9d32b94700004a6dac8"),
        ({"a": b"xb\0y"}, "beac67ab85dbc14432c4eef7267829b94cd58a526024b9d32b94700004a6dac8"),
    ],
)
def test_package_digest(tmp_path, files, expected):
    assert package_digest(MemoryFiles(files)) == package_digest(Folder(str(write(tmp_path, files)))) == expected


def test_the_signature_changes_the_package_digest_but_not_the_governance_digest(tmp_path):
    write(tmp_path, SIGNED)
    assert package_digest(Folder(str(tmp_path))) == "db0b88307f1579caa7b9d40d8001533d12295ea3bd461233536d63a5da6482db"
    assert governance_digest(Folder(str(tmp_path))) == GOVERNANCE_DIGEST
    write(tmp_path, {"manifest.yaml": SIGNED["manifest.yaml"].partition("  signature:")[0]})
    assert package_digest(Folder(str(tmp_path))) == "9d0a02912a7e07c986a13b737f4a710e9929872614d6ebeea46ed43b2d430300"
    assert governance_digest(Folder(str(tmp_path))) == GOVERNANCE_DIGEST


def test_a_manifest_that_is_no_mapping_counts_as_it_is(tmp_path):
    write(tmp_path, {"manifest.yaml": "[a"})
    assert governance_digest(Folder(str(tmp_path))) == package_digest(Folder(str(tmp_path)))


@pytest.mark.parametrize(
    ("permissions", "expected"),
    [
        (None, "c09cefb5959b41316541932c1039c7c3ceffcbc42347b028976a696ecbf98fed"),
        (
            {"tools": [" web_search", "read_file", "web_search"], "network": "yes"},
            "2c851fc6b46016e941bffc273edd351c24924a832b6478104cca48046a9c503a",
        ),
    ],
)
def test_permission_fingerprint(permissions, expected):
    assert permission_fingerprint(normalise_permissions(permissions)) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "valid"),
        ({"key_id": "k2"}, "invalid"),
        ({"key_id": "k2", "digest": "b"}, "digest_mismatch"),
        ({"algorithm": "ed25519", "digest": "b"}, "unsupported_algorithm"),
    ],
)
def test_signature_status(change, expected):
    signature = Signature("seraph-sha256-v1", "k1", "a", "seraph-sha256-v1:k1:a")
    assert signature_status(signature._replace(**change), "a") == expected
