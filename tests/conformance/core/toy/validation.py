from seraph_conformance.core import Group

validation = Group("validation")


@validation.must("VAL-01", "A clean package is ok.", basis="The manual")
def test_clean_folder_is_ok(toy):
    assert "folder" not in toy


@validation.also("VAL-01")
def test_clean_archive_is_ok(toy):
    assert "archive" not in toy
