import pytest

from seraph_conformance.validator import vector_files
from seraph_conformance.validator.checks.common import controls
from tests.conformance.faults import instead


@pytest.fixture(scope="module", autouse=True)
def few_vectors():
    """One vector of each kind from each file, to keep these runs short. tests/test_vectors.py takes them all."""
    samples = {}
    for dialect in vector_files.DIALECTS:
        kinds = {
            (vector.subject, vector.valid, vector.crash, bool(vector.codes), vector.seraph_releases): vector
            for vector in reversed(vector_files.load_vectors(dialect))
            if vector not in controls(dialect) and not vector.comment.startswith("ambiguous:")
        }
        samples[dialect] = (*controls(dialect), *kinds.values())
    with instead(vector_files, "load_vectors", samples.get).applied():
        yield samples
