import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine import oracle
from tests.engine.pictures import FRAME, pattern, starts
from tisc_engine.transforms import compose, stretch_over, to_matrices, to_parameters
from tisc_engine.warping import Stack, fitting_shape


@given(st.lists(st.floats(-1.5, 1.5), min_size=6, max_size=6))
def test_parameters_and_matrices_are_inverses(parameters):
    matrices = to_matrices(np.array([parameters]))
    assert matrices[0] == pytest.approx(oracle.change(parameters)[:2])
    assert to_parameters(matrices)[0] == pytest.approx(parameters, abs=1e-9)


@pytest.mark.parametrize("size", [2, 3, 4, 6])
def test_jacobians_match_finite_differences(size):
    y, x = np.indices((200, 200)) / 20
    images = [2 + np.sin(x + phase) * np.cos(y - phase) + 0.2 * x for phase in range(3)]
    stack = Stack(images, starts(3) * (1.5, 1.5, 6), FRAME, blur=0.7)
    offsets = np.random.default_rng(0).uniform(-0.15, 0.15, (3, size))

    def nudged(step):
        return stack.warp(to_parameters(compose(to_matrices(offsets), to_matrices(step[None])))).rows

    expected = np.stack([(nudged(step) - nudged(-step)) / 0.2 for step in 0.1 * np.eye(size)], axis=1)
    errors = np.linalg.norm(stack.warp(offsets).jacobians(size) - expected, axis=2)
    # OpenCV rounds its sample points to 1/32 pixel, which bounds how small the steps can be.
    assert (errors < 0.03 * np.linalg.norm(expected, axis=2)).all()


@pytest.mark.parametrize("size", [2, 3, 4, 6])
def test_moments_give_the_normal_equations_of_the_jacobians(size):
    warped = Stack(map(pattern, range(40)), starts(40), FRAME, blur=0.5).warp(np.zeros((40, size)))
    residuals = np.random.default_rng(0).random(warped.rows.shape, np.float32)
    jacobians = warped.jacobians(size)
    curvatures, slopes = warped.normal_equations(residuals, size)
    assert curvatures == pytest.approx(jacobians @ jacobians.mT, abs=1e-4)
    assert slopes == pytest.approx((jacobians @ residuals[:, :, None])[:, :, 0], abs=1e-3)


@pytest.mark.parametrize("shape", [(56, 48), (301, 517), (1400, 1200)])
def test_an_image_of_any_size_gives_the_same_frame(shape):
    def waves(height, width):
        y, x = (np.indices((height, width)) + 0.5) / np.reshape((height, width), (2, 1, 1))
        return 2 + np.cos(3 * np.pi * x) + np.cos(2 * np.pi * y)

    stripes = np.indices(shape).sum(axis=0) % 2 - 0.5  # They would alias without the blur.
    stack = Stack([waves(*shape) + stripes], stretch_over(FRAME, shape)[None], FRAME, blur=0.5)
    expected = waves(*FRAME).ravel()
    assert np.linalg.norm(stack.warp(np.zeros((1, 0))).rows[0] - expected / np.linalg.norm(expected)) < 0.01


def test_a_small_frame_in_a_large_image_samples_the_right_pixels():
    image = np.random.default_rng(0).integers(256, size=(900, 1200), dtype=np.uint8)
    stack = Stack([image], np.array([[[1.0, 0, 700], [0, 1, 300]]]), FRAME, blur=0)
    expected = image[300:328, 700:724].ravel()
    assert stack.warp(np.zeros((1, 0))).rows[0] == pytest.approx(
        expected / np.linalg.norm(expected), abs=1e-6
    )


def test_normalising_light_removes_a_shadow():
    images = [pattern(0, 1.5), pattern(0, 1.5) * np.linspace(0.2, 1, 48)]
    plain, normalised = (
        Stack(images, starts(2), FRAME, blur=0.5, normalise_light=flag).warp(np.zeros((2, 0))).rows
        for flag in (False, True)
    )
    assert np.corrcoef(plain)[0, 1] < 0.85 < 0.95 < np.corrcoef(normalised)[0, 1]


def test_the_frame_fits_the_usual_image():
    assert fitting_shape(np.array([(28, 28), (28, 28), (900, 10)])) == (28, 28)
    assert fitting_shape(np.array([(4000, 3000)])) == (48, 36)
