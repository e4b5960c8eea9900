"""Data sets: read once and brought to 24x24, so that every program sees the same pixels."""

import gzip
import io
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import BenchError

SIDE = 24
SEED = 1
NOISE = 4


@dataclass(frozen=True)
class Data:
    """Images and 0/1 labels, also saved as NumPy files in a folder of their own."""

    images: NDArray[np.uint8]
    labels: NDArray[np.uint8]
    folder: Path

    def __post_init__(self) -> None:
        if self.labels.all() or not self.labels.any():
            raise BenchError(f"{len(self)} examples do not hold both classes; see --positive and --examples")
        self.folder.mkdir(exist_ok=True)
        np.save(self.images_file, np.ascontiguousarray(self.images))
        np.save(self.labels_file, self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def images_file(self) -> Path:
        return self.folder / "x.npy"

    @property
    def labels_file(self) -> Path:
        return self.folder / "y.npy"

    def subset(self, count: int) -> "Data":
        if count >= len(self):
            return self
        chosen = np.sort(np.random.default_rng(SEED).choice(len(self), count, replace=False))
        return Data(self.images[chosen], self.labels[chosen], self.folder / f"subset-{count}")

    def with_random_labels(self) -> "Data":
        labels = np.random.default_rng(SEED).integers(0, 2, len(self), dtype=np.uint8)
        return Data(self.images, labels, self.folder / "random")

    def enlarged(self, times: int) -> "Data":
        """Adds copies, each image shifted by up to a pixel and given noise of up to NOISE grey levels."""
        rng = np.random.default_rng(SEED)
        padded = np.pad(self.images, ((0, 0), (1, 1), (1, 1)), mode="edge")
        copies = [self.images]
        for _ in range(times - 1):
            shifts = rng.integers(0, 3, (len(self), 2))
            moved = np.stack([padded[i, y : y + SIDE, x : x + SIDE] for i, (y, x) in enumerate(shifts)])
            noisy = moved + rng.integers(-NOISE, NOISE + 1, moved.shape)
            copies.append(noisy.clip(0, 255).astype(np.uint8))
        return Data(np.concatenate(copies), np.tile(self.labels, times), self.folder / f"times-{times}")


def load(
    images_file: Path, labels_file: Path, positive: int, negative: int | None, folder: Path
) -> tuple[Data, str]:
    """Returns the two classes, and words for what was done to the pixels."""
    images, labels = _read(images_file), _read(labels_file).ravel()
    if images.ndim != 3 or images.dtype != np.uint8:
        raise BenchError(f"{images_file} must hold uint8 images, n x height x width")
    if len(images) != len(labels):
        raise BenchError(f"there are {len(images)} images but {len(labels)} labels")
    if negative is not None:
        keep = (labels == positive) | (labels == negative)
        images, labels = images[keep], labels[keep]

    _, height, width = images.shape
    treatment = f"{SIDE}x{SIDE} as given"
    if (height, width) != (SIDE, SIDE):
        images = np.rint(_area_weights(height) @ images @ _area_weights(width).T).astype(np.uint8)
        treatment = f"resized once from {width}x{height} to {SIDE}x{SIDE} by area averaging"
    return Data(images, (labels == positive).astype(np.uint8), folder), treatment


def _area_weights(size: int) -> NDArray[np.float64]:
    """How much of each of SIDE new pixels lies in each of size old ones."""
    edges = np.linspace(0, size, SIDE + 1)[:, None]
    old = np.arange(size)
    overlap = np.minimum(edges[1:], old + 1) - np.maximum(edges[:-1], old)
    return np.asarray(overlap.clip(0) * SIDE / size, dtype=np.float64)


def _read(path: Path) -> NDArray[Any]:
    try:
        raw = path.read_bytes()
        if raw.startswith(b"\x1f\x8b"):
            raw = gzip.decompress(raw)
        if raw.startswith(b"\x93NUMPY"):
            return np.asarray(np.load(io.BytesIO(raw)))
        if raw.startswith(b"\0\0\x08"):
            shape = struct.unpack_from(f">{raw[3]}I", raw, 4)
            return np.frombuffer(raw, np.uint8, offset=4 + 4 * len(shape)).reshape(shape)
    except (OSError, EOFError, ValueError, struct.error) as error:
        raise BenchError(f"cannot read {path}: {error}") from error
    raise BenchError(f"{path} is neither a NumPy file nor an IDX file of bytes")
