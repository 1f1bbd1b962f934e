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


def busy_scene(seed, **settings):
    """Overlapping solids of every mode, under every kind of light. The camera stands among them."""
    random = np.random.default_rng(seed)

    def numbers(low, high, count=3):
        return random.uniform(low, high, count).round(3).tolist()

    def solid():
        material = paint(
            str(random.choice(["Lambert", "HalfLambert", "Phong", "BlinnPhong", "Standard", "Unlit"])),
            mode=str(random.choice(["opaque"] * 3 + ["cutout", "transparent", "additive"])),
            state={"cull": str(random.choice(["Back", "Back", "Off"]))},
            _Color=numbers(0.6, 1, 4),
            _MainTex=str(random.choice(["white", "spots"])),
        )
        return {
            "mesh": str(random.choice(["cube", "sphere", "torus", "cone", "quad"])),
            "material": material,
            "position": numbers(-2, 2),
            "rotation": numbers(0, 360),
            "scale": numbers(0.5, 1.8),
        }

    def light(kind):
        return {
            "type": kind,
            "direction": [*numbers(-0.5, 0.5, 1), -1, *numbers(-1, 0, 1)],
            "position": numbers(0, 3),
            "range": 9,
            "spot_angle": 80,
            "color": numbers(0.2, 0.8),
            "shadow_resolution": 128,
            "shadows": str(random.choice(["none", "hard", "soft"])),
        }

    spots = {"width": 8, "height": 8, "pixels": [numbers(0.2, 1, 4) for _ in range(64)]}
    return {
        "output": {
            "width": 157,
            "height": 101,
            "samples": [1, 4, 8][seed % 3],
            "background": ["#234", "transparent"][seed % 2],
        },
        "settings": {"ambient": "#333", "pixel_light_count": 9} | settings,
        "camera": {"position": [0.5, 1, 3.2], "near": 0.3},
        "textures": {"spots": spots},
        "objects": [{"mesh": "plane", "position": [0, -2, 0], "scale": 30}] + [solid() for _ in range(25)],
        "lights": [light(kind) for kind in ("directional", "directional", "point", "point", "spot", "point")],
    }
