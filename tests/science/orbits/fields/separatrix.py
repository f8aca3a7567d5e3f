"""The chains of NCSX and W7-X from their coils, for test_traced_fields.py. It needs simsopt 1.11.

python separatrix.py
"""

import numpy as np
from scipy.spatial import KDTree
from simsopt.configs import get_data

# The islands, the field periods between a plot's punctures, and R near an O- and an X-point.
MACHINES = {"ncsx": (7, 3, 1.704, 1.527), "w7x": (5, 1, 6.235, 5.70)}
STEPS, SEEDS, ARRIVED = 48, 8, 0.012
NUDGES = 1e-6 * np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]])


def follow(coils, periods, points, count):
    """The points and their images after each of `count` field periods, by Runge-Kutta steps."""

    def slope(phi, at):
        cosine, sine, (r, z) = np.cos(phi), np.sin(phi), at.T
        coils.set_points(np.column_stack([r * cosine, r * sine, z]))
        x, y, up = coils.B().T
        return (r / (y * cosine - x * sine) * np.array([x * cosine + y * sine, up])).T

    images, step = [points], 2 * np.pi / periods / STEPS
    for _ in range(count):
        for phi in step * np.arange(STEPS):
            a = slope(phi, points)
            b = slope(phi + step / 2, points + step / 2 * a)
            c = slope(phi + step / 2, points + step / 2 * b)
            points = points + step / 6 * (a + 2 * b + 2 * c + slope(phi + step, points + step * c))
        images.append(points)
    return np.array(images)


def periodic_orbit(coils, periods, r, islands):
    point = np.array([r, 0.0])
    for _ in range(4):
        images = follow(coils, periods, point + NUDGES, islands)
        tangent = (images[-1, 1:3] - images[-1, 3:]).T / 2e-6
        point = point + np.linalg.solve(tangent - np.eye(2), point - images[-1, 0])
    return images[:-1, 0], tangent


def measure(name):
    islands, between, near_o, near_x = MACHINES[name]
    *_, periods, coils = get_data(name)
    centres, tangent = periodic_orbit(coils, periods, near_o, islands)
    residue = (2 - np.trace(np.linalg.matrix_power(tangent, between))) / 4
    saddles, tangent = periodic_orbit(coils, periods, near_x, islands)
    values, vectors = np.linalg.eig(tangent)
    away = 1e-3 * values.max() ** (np.arange(SEEDS)[:, None] / SEEDS) * vectors[:, values.argmax()]
    count = islands * int(np.log(2e4) / np.log(values.max()) + 1)
    images = follow(coils, periods, saddles[0] + np.vstack([away, -away]), count)
    branches = {}
    for start in range(islands):
        for half in np.split(images[start::islands], 2, axis=1):
            points = half.reshape(-1, 2)
            apart = np.linalg.norm(points[:, None] - saddles, axis=2)
            apart[:, start] = np.inf
            last = (apart.min(axis=1) < max(ARRIVED, 1.001 * apart.min())).argmax()
            end = apart[last].argmin()
            branches[start, end] = np.vstack([saddles[start], points[: last + 1], saddles[end]])
    areas, widths = [], []
    for (start, end), branch in branches.items():
        sides = branch, branches[end, start]
        x, y = np.vstack(sides).T
        areas.append(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)
        fine = [np.linspace(side[:-1], side[1:], 50).reshape(-1, 2) for side in sides]
        widths.append(sum(KDTree(side).query(centres)[0] for side in fine).min())
    return {"area": sum(areas) / 2, "width": max(widths), "residue": residue, "o": centres[0]}


if __name__ == "__main__":
    for machine in MACHINES:
        print(machine, measure(machine))
