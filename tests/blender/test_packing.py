from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from motion_graphs.core.base.errors import LibraryError
from motion_graphs.core.base.packing import pack, unpack


@dataclass(frozen=True)
class Leaf:
    name: str
    place: complex | None = None


@dataclass(frozen=True)
class Tree:
    values: np.ndarray
    leaves: tuple[Leaf, ...] = ()
    pair: tuple[float, Leaf] | None = None


@dataclass(frozen=True)
class LaterLeaf:
    name: str
    tags: tuple[str, ...] = ("new",)


@given(
    arrays(st.sampled_from(["f4", "c16", "i8", "?"]), array_shapes(min_side=0, max_side=10)),
    st.text(),
)
def test_a_value_reads_back_the_same(values, name):
    tree = Tree(values, (Leaf(name), Leaf("b", 1 - 2j)), (float("inf"), Leaf(name)))
    back = unpack(Tree, pack(tree))
    np.testing.assert_array_equal(back.values, values, strict=True)
    assert (back.leaves, back.pair) == (tree.leaves, tree.pair)


def test_fields_added_later_take_their_defaults():
    assert unpack(LaterLeaf, pack(Leaf("a", 1j))) == LaterLeaf("a", ("new",))


def test_constant_offsets_cost_no_space():
    offsets = np.ones((1000, 30, 3), np.float32)
    offsets[:, 0] = np.arange(1000)[:, None]
    assert len(pack(Tree(offsets))) < 1.1 * offsets[:, 0].nbytes


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:20],
        lambda data: data[:-1],
        lambda data: data.replace(b"<f8", b"|O8"),
    ],
)
def test_damage_is_a_clear_error(damage):
    with pytest.raises(LibraryError, match="damaged"):
        unpack(Tree, damage(pack(Tree(np.zeros(3)))))
