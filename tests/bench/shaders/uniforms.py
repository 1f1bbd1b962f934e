"""A scene's values as a shader sees them: z is negated, and v runs upward."""
import numpy as np

MIRROR = np.array([1., 1, -1])
# For each semantic: its glTF attribute, and the scale and offset that convert it.
ATTRIBUTES = {"POSITION": ("POSITION", MIRROR, 0), "NORMAL": ("NORMAL", MIRROR, 0), "COLOR": ("COLOR_0", 1, 0),
              "TANGENT": ("TANGENT", (1, 1, -1, -1), 0), "TEXCOORD0": ("TEXCOORD_0", (1, -1), (0, 1))}


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def color(text):
    return np.array([*bytes.fromhex(text[1:]), 255]) / 255


def attribute(mesh, semantic):
    name, scale, offset = ATTRIBUTES[semantic]
    return (mesh.attributes[name] * scale + offset).astype("f4")


def of_time(seconds):
    return np.array([seconds / 20, seconds, 2 * seconds, 3 * seconds], "f4")


def of_scene(scene):
    camera, width, height = scene["camera"], scene["output"]["width"], scene["output"]["height"]
    eye, near, far = np.array(camera["position"], float), camera["near"], camera["far"]
    back = unit(eye - camera["look_at"])
    right = unit(np.cross((0, 1, 0), back))
    axes, view = np.array([right, np.cross(back, right), back]), np.eye(4)
    view[:3, :3], view[:3, 3] = axes * MIRROR, -axes @ eye
    focal = 1 / np.tan(np.radians(camera["fov"]) / 2)
    lens = np.array([[focal * height / width, 0, 0, 0], [0, focal, 0, 0],
                     [0, 0, (far + near) / (near - far), 2 * far * near / (near - far)], [0, 0, -1, 0]])
    return {"UNITY_MATRIX_VP": lens @ view, "_WorldSpaceCameraPos": eye * MIRROR,
            "UNITY_LIGHTMODEL_AMBIENT": color(scene["settings"]["ambient"]),
            "_ScreenParams": (width, height, 1 + 1 / width, 1 + 1 / height),
            # Every mesh is made where it stands.
            "unity_ObjectToWorld": np.eye(4), "unity_WorldToObject": np.eye(4)}


def of_light(light):
    values = {"_LightColor0": color(light["color"]) * light["intensity"]}
    if light["type"] == "directional":
        return values | {"_WorldSpaceLightPos0": (*-unit(MIRROR * light["direction"]), 0)}
    position, to_light = MIRROR * light["position"], np.diag([1 / light["range"]] * 3 + [1])
    to_light[:3, 3] = -position / light["range"]
    return values | {"_WorldSpaceLightPos0": (*position, 1), "unity_WorldToLight": to_light}


def attenuation(texels):
    """_LightTexture0: a lamp's strength by the square of the distance over its range."""
    square = (np.arange(texels) + .5) / texels
    return (np.clip((1 - square) / .36, 0, 1) / (1 + 25 * square) * (square < .999)).astype("f4")
