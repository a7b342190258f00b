"""Algorithm 1 line by line: float64, one pixel at a time, and none of the engine's warps or shortcuts."""

import math

import numpy as np
from scipy.optimize import fsolve


def change(parameters):
    """The 3×3 matrix of a shift, a turn, a scale and a symmetric shear of determinant 1."""
    x, y, angle, log_scale, stretch, skew = [*parameters, *[0] * (6 - len(parameters))]
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    shear = math.hypot(1, stretch, skew) * np.eye(2) + [[stretch, skew], [skew, -stretch]]
    matrix = np.eye(3)
    matrix[:2, :2], matrix[:2, 2] = math.exp(log_scale) * turn @ shear, (x, y)
    return matrix


def parameters_of(matrix, size):
    return fsolve(lambda guess: (change(guess) - matrix)[:2].ravel(), np.full(6, 0.1), xtol=1e-10)[:size]


def sample(image, x, y):
    left, top = math.floor(x), math.floor(y)
    weights = np.outer([1 - (y - top), y - top], [1 - (x - left), x - left])
    return float((image[top : top + 2, left : left + 2] * weights).sum())


def linearise(image, to_image, shape, size):
    """Lines 2 and 3: the Jacobian of the normalised warp, and the normalised image."""
    height, width = shape
    radius = math.sqrt((height**2 + width**2) / 12)
    motions = [(change(1e-6 * unit) - change(-1e-6 * unit)) / 2e-6 for unit in np.eye(size)]

    def at(x, y):
        return sample(image, *(to_image @ (x, y, 1))[:2])

    values, plain = [], []
    for row in range(height):
        for column in range(width):
            x, y, pixel = (column - (width - 1) / 2) / radius, (row - (height - 1) / 2) / radius, 1 / radius
            gradient = np.array([at(x + pixel, y) - at(x - pixel, y), at(x, y + pixel) - at(x, y - pixel), 0])
            values.append(at(x, y))
            plain.append([gradient @ motion @ (x, y, 1) / (2 * pixel) for motion in motions])
    values, plain = np.array(values), np.array(plain)
    length = np.linalg.norm(values)
    return plain / length - np.outer(values, values @ plain) / length**3, values / length


def constrained_z(columns, lam):
    """Eq. 7 by one ridge regression for each image, on the others."""
    count = columns.shape[1]
    z = np.zeros((count, count))
    for i in range(count):
        others = [j for j in range(count) if j != i]
        system = np.vstack([columns[:, others], math.sqrt(lam) * np.eye(count - 1)])
        z[others, i] = np.linalg.lstsq(system, np.r_[columns[:, i], np.zeros(count - 1)])[0]
    return z


def algorithm_1(images, start, shape, size, z_of, iterations):
    """Transforms from frame pixels to image pixels."""
    height, width = shape
    radius = math.sqrt((height**2 + width**2) / 12)
    centred = np.array([[radius, 0, (width - 1) / 2], [0, radius, (height - 1) / 2], [0, 0, 1]])
    start = np.vstack([start, (0, 0, 1)]) @ centred
    changes = [np.eye(3) for _ in images]
    for _ in range(iterations):
        lines = [
            linearise(image, start @ one, shape, size) for image, one in zip(images, changes, strict=True)
        ]
        columns = np.transpose([values for _, values in lines])
        z = z_of(columns)  # Line 4.
        for i, (jacobian, values) in enumerate(lines):
            step = np.linalg.pinv(jacobian) @ (columns @ z[:, i] - values)  # Line 6.
            changes[i] = changes[i] @ change(step)  # Line 8.
        drift = change(np.mean([parameters_of(one, size) for one in changes], axis=0))  # Section 4.1.
        changes = [one @ np.linalg.inv(drift) for one in changes]
    return np.array([(start @ one @ np.linalg.inv(centred))[:2] for one in changes])
