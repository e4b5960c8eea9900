"""A table of `paper` feature values, for libraries that know nothing of images."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..data import SEED, SIDE, Data

GRIDS = ((2, 1), (1, 2), (3, 1), (2, 2))


@dataclass(frozen=True)
class Sample:
    values: NDArray[np.float32]
    labels: NDArray[np.uint8]
    pool: int

    @property
    def scale(self) -> float:
        """Scales a time on the sample up to the whole pool."""
        return self.pool / self.values.shape[1]


def sample(data: Data, count: int) -> Sample:
    pool = [
        (columns, rows, width, height, x, y)
        for columns, rows in GRIDS
        for width in range(1, SIDE // columns + 1)
        for height in range(1, SIDE // rows + 1)
        for x in range(SIDE - columns * width + 1)
        for y in range(SIDE - rows * height + 1)
    ]
    masks = np.zeros((count, SIDE, SIDE))
    for mask, index in zip(
        masks, np.random.default_rng(SEED).choice(len(pool), count, replace=False), strict=True
    ):
        columns, rows, width, height, x, y = pool[index]
        for column, row in product(range(columns), range(rows)):
            left, top = x + column * width, y + row * height
            mask[top : top + height, left : left + width] = 1 if (column + row) % 2 else -1

    pixels = data.images.astype(np.float64)
    sums = pixels.reshape(len(data), -1) @ masks.reshape(count, -1).T
    # Variance normalisation as in OpenCV: the window without its border, and 0 where that is flat.
    norm = pixels[:, 1:-1, 1:-1].std(axis=(1, 2)) * (SIDE - 2) ** 2
    values = sums / np.where(norm > 0, norm, np.inf)[:, None]
    return Sample(values.astype(np.float32), data.labels, len(pool))
