"""Textures given texel by texel, and the sampling rules to predict what they show."""
import numpy as np
from scenes import SIDE, pixel_centres, unit


def random_texels(height, width, channels=3, seed=1):
    return np.random.default_rng(seed).integers(0, 256, (height, width, channels)) / 255


def texture(texels, filter="point", **keys):
    texels = np.asarray(texels, dtype=float)
    height, width, channels = texels.shape
    return {"width": width, "height": height, "pixels": texels.reshape(-1, channels).tolist(), "filter": filter} | keys


def nearest(texels, u, v):
    """Point sampling, repeating."""
    height, width = texels.shape[:2]
    return texels[np.floor(v * height).astype(int) % height, np.floor(u * width).astype(int) % width]


def bilinear(texels, x, y):
    """Clamped at the edges. Whole coordinates are texel centres."""
    height, width = texels.shape[:2]
    x, y = np.clip(x, 0, width - 1), np.clip(y, 0, height - 1)
    left, top = x.astype(int), y.astype(int)
    right, bottom = np.minimum(left + 1, width - 1), np.minimum(top + 1, height - 1)
    across, down = (x - left)[..., None], (y - top)[..., None]
    return mix(mix(texels[top, left], texels[top, right], across),
               mix(texels[bottom, left], texels[bottom, right], across), down)


def mix(a, b, share):
    return np.asarray(a) * (1 - share) + np.asarray(b) * share


def smoothstep(low, high, x):
    share = np.clip((x - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def dot(a, b):
    return (np.asarray(a) * np.asarray(b)).sum(axis=-1, keepdims=True)


def wall_uvs():
    """u and v at each pixel of a wall."""
    points = pixel_centres()
    return (points[..., 0] + 1) / 2, (1 - points[..., 1]) / 2


def pixel_grid():
    """Each pixel's column and row."""
    return np.meshgrid(np.arange(SIDE), np.arange(SIDE))


def ball(material, **keys):
    """A sphere that fills flat_view."""
    return {"mesh": "sphere", "scale": 2, "material": material} | keys


def ball_normals():
    """The pixels well inside a ball, and their normals."""
    points = pixel_centres()
    squared = dot(points, points)[..., 0]
    points[..., 2] = np.sqrt(np.maximum(1 - squared, 0))
    return squared < 0.85, points[squared < 0.85]


def direction_cube():
    """Textures whose cube "sky" holds, along each direction d, the colour d / 2 + 0.5."""
    steps = (np.arange(32) + 0.5) / 16 - 1
    s, t = np.meshgrid(steps, steps)
    one = np.ones_like(s)
    # Right, left, up, down, front and back, as seen from inside along -Z.
    faces = [(one, -t, s), (-one, -t, -s), (s, one, -t), (s, -one, t), (s, -t, -one), (-s, -t, one)]
    textures = {f"face{i}": texture(unit(np.stack(face, axis=-1)) / 2 + 0.5) for i, face in enumerate(faces)}
    return textures | {"sky": {"faces": list(textures), "filter": "bilinear"}}
