"""The helpers that stand in for pathlib give its results."""

import itertools
import os
from pathlib import PurePath

from seraph_validator.core.files.paths import is_within, parents, shown_path

PARTS = ("", ".", "..", "a", "ab", "a b")
PATHS = [
    path
    for length in (1, 2, 3)
    for parts in itertools.product(PARTS, repeat=length)
    if not (path := os.sep.join(parts)).startswith(os.sep * 2)
]


def test_a_path_is_shown_as_pathlib_shows_it():
    assert [shown_path(path) for path in PATHS] == [PurePath(path).as_posix() for path in PATHS]


def test_a_path_has_the_parents_that_pathlib_gives():
    assert [list(parents(path)) for path in PATHS] == [[p.as_posix() for p in PurePath(path).parents] for path in PATHS]


def test_a_folder_holds_itself_and_not_a_neighbour_with_a_longer_name():
    for path, folder in itertools.product({os.path.abspath(path) for path in PATHS}, repeat=2):
        assert is_within(path, folder) == PurePath(path).is_relative_to(folder), (path, folder)
