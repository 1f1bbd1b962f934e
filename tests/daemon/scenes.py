"""Small scenes whose pixels can be worked out by hand."""
import numpy as np

SIDE = 40


def flat_view(objects, lights=(), *, output=None, settings=None, **sections):
    """Looks down -Z at the square from -1 to 1, in gamma space, with one sample for each pixel."""
    return {
        "camera": {"position": [0, 0, 5], "ortho_size": 1, "near": 1, "far": 20},
        "output": {"width": SIDE, "height": SIDE, "samples": 1} | (output or {}),
        "settings": {"color_space": "gamma"} | (settings or {}),
        "objects": list(objects),
        "lights": list(lights),
    } | sections


def paint(shader, **keys):
    """A material. Keys with a leading underscore are its properties."""
    properties = {key: value for key, value in keys.items() if key.startswith("_")}
    return {"shader": shader, "properties": properties} | {k: v for k, v in keys.items() if k not in properties}


def wall(material, z=0, **keys):
    """A quad across the whole of flat_view."""
    return {"mesh": "quad", "scale": 2, "position": [0, 0, z], "material": material} | keys


def directional(direction=(0, 0, -1), **keys):
    return {"type": "directional", "direction": list(direction)} | keys


def pixel_centres(side=SIDE):
    """The [row, column, xyz] point on z = 0 under each pixel of flat_view."""
    steps = (np.arange(side) + 0.5) * 2 / side - 1
    x, y = np.meshgrid(steps, -steps)
    return np.stack([x, y, np.zeros_like(x)], axis=-1)


def unit(vectors):
    vectors = np.asarray(vectors, dtype=float)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def srgb_encode(linear):
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def srgb_decode(encoded):
    encoded = np.asarray(encoded, dtype=float)
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def assert_color(pixels, expected, steps=1):
    """`expected` is RGB or RGBA in 0..1, one colour or one for each pixel; `steps` is the 8-bit tolerance."""
    wanted = np.clip(expected, 0, 1) * 255
    actual = np.asarray(pixels)[..., :wanted.shape[-1]]
    wanted = np.broadcast_to(wanted, actual.shape)
    error = np.abs(actual - wanted)
    worst = np.unravel_index(error.argmax(), error.shape)[:-1]
    assert error.max() <= steps + 0.5, f"at {worst}: got {actual[worst]}, expected {wanted[worst].round(1)}"
