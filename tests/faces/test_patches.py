import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tisc_desktop.faces.patches import cut_patch, open_patch
from tisc_desktop.faces.picture import Picture, scaling
from tisc_desktop.geometry import GreenBox, apply


def ramps():
    """A quarter-size picture whose red and green are a quarter of the photo's x and y."""
    y, x = np.mgrid[:200, :250]
    return Picture(np.dstack([x, y, x * 0]).astype(np.uint8), scaling(4, 4))


@given(st.floats(0, 999), st.floats(0, 799), st.floats(30, 1500), st.floats(-math.pi, math.pi))
def test_a_patch_knows_where_its_pixels_lie_and_is_never_enlarged(x, y, size, angle):
    patch = open_patch(cut_patch(ramps(), GreenBox(x, y, size, angle)))
    rows, columns = patch.pixels.shape[:2]
    middle = apply(patch.to_photo, np.array([((columns - 1) / 2, (rows - 1) / 2)]))[0]
    assert patch.pixels.mean(axis=(0, 1))[:2] == pytest.approx((middle - 1.5) / 4, abs=1)
    assert patch.step >= 4 - 1e-9
    assert max(rows, columns) <= 193


def test_a_patch_is_anti_aliased():
    stripes = np.zeros((900, 900, 3), np.uint8)
    stripes[:, ::2] = 255
    patch = open_patch(cut_patch(Picture(stripes, np.eye(2, 3)), GreenBox(450, 450, 333, 0)))
    assert patch.pixels.shape == (192, 192, 3)
    assert np.abs(patch.pixels - 127.5).max() < 3


def test_a_grainy_patch_stays_within_its_bytes():
    grain = np.random.default_rng(0).normal(128, 14, (192, 192, 1)).repeat(3, 2).astype(np.uint8)
    assert len(cut_patch(Picture(grain, np.eye(2, 3)), GreenBox(95.5, 95.5, 96, 0)).jpeg) <= 9000
