"""Draws a scene of ShaderLab materials with OpenGL on llvmpipe, a pass for each light, in gamma space."""
import os
import sys
import time
from collections import namedtuple
from functools import cache
from itertools import product

import glsl
import numpy as np
import uniforms
from PIL import Image

# PyOpenGL reads its platform on import. Mesa is held to llvmpipe even where there is a GPU.
os.environ.update(PYOPENGL_PLATFORM="egl", EGL_PLATFORM="surfaceless", LIBGL_ALWAYS_SOFTWARE="true",
                  GALLIUM_DRIVER="llvmpipe", MESA_SHADER_CACHE_DISABLE="true")
from OpenGL import EGL, GL  # noqa: E402

FACTORS = {"One": GL.GL_ONE, "SrcAlpha": GL.GL_SRC_ALPHA, "OneMinusSrcAlpha": GL.GL_ONE_MINUS_SRC_ALPHA}

Draw = namedtuple("Draw", "program state scissor textures blocks vertex_array count")


def open_context():
    """Returns the driver's name."""
    display = EGL.eglGetDisplay(EGL.EGL_DEFAULT_DISPLAY)
    EGL.eglInitialize(display, None, None)
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    version = (EGL.EGLint * 5)(EGL.EGL_CONTEXT_MAJOR_VERSION, 4, EGL.EGL_CONTEXT_MINOR_VERSION, 5, EGL.EGL_NONE)
    context = EGL.eglCreateContext(display, EGL.EGLConfig(), EGL.EGL_NO_CONTEXT, version)
    EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, context)
    GL.glEnable(GL.GL_DEPTH_TEST)
    GL.glEnable(GL.GL_SCISSOR_TEST)
    GL.glDepthFunc(GL.GL_LEQUAL)
    return ", ".join(GL.glGetString(name).decode() for name in (GL.GL_RENDERER, GL.GL_VERSION))


@cache
def link(source, keyword):
    program, stages = GL.glCreateProgram(), [glsl.translate(source, stage, keyword) for stage in glsl.STAGES]
    for stage, kind in zip(stages, (GL.GL_VERTEX_SHADER, GL.GL_FRAGMENT_SHADER)):
        shader = GL.glCreateShader(kind)
        GL.glShaderSource(shader, stage.text)
        GL.glCompileShader(shader)
        if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
            sys.exit(f"peer: {GL.glGetShaderInfoLog(shader).decode()}")
        GL.glAttachShader(program, shader)
    GL.glLinkProgram(program)
    if not GL.glGetProgramiv(program, GL.GL_LINK_STATUS):
        sys.exit(f"peer: {GL.glGetProgramInfoLog(program).decode()}")
    for unit, name in enumerate(stages[1].textures):
        GL.glProgramUniform1i(program, GL.glGetUniformLocation(program, name), unit)
    return program, stages


@cache
def image_texture(path):
    image = Image.open(path).convert("RGBA")
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture := GL.glGenTextures(1))
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, *image.size, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE,
                    np.asarray(image)[::-1].copy())
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
    GL.glGenerateMipmap(GL.GL_TEXTURE_2D)
    return texture


@cache
def attenuation_texture():
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture := GL.glGenTextures(1))
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_R16, 1024, 1, 0, GL.GL_RED, GL.GL_FLOAT, uniforms.attenuation(1024))
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_WRAP_S, GL.GL_CLAMP_TO_EDGE)
    return texture


def upload(target, data):
    GL.glBindBuffer(target, buffer := int(GL.glGenBuffers(1)))
    GL.glBufferData(target, data, GL.GL_STATIC_DRAW)
    return buffer


@cache
def vertex_array(mesh, locations):
    GL.glBindVertexArray(array := GL.glGenVertexArrays(1))
    upload(GL.GL_ELEMENT_ARRAY_BUFFER, mesh.indices)
    for semantic, location in locations:
        upload(GL.GL_ARRAY_BUFFER, rows := uniforms.attribute(mesh, semantic))
        GL.glVertexAttribPointer(location, rows.shape[1], GL.GL_FLOAT, False, 0, None)
        GL.glEnableVertexAttribArray(location)
    return array


def uniform_block(stage, values):
    """A buffer of the stage's uniforms, and the offset of _Time in it, if it is there."""
    block = np.zeros(stage.block_bytes // 4 + 4, "f4")  # with room for std140's rounding up
    for name in stage.offsets.keys() & values.keys():
        flat, start = np.ravel(values[name], "F"), stage.offsets[name] // 4
        block[start:start + len(flat)] = flat
    return upload(GL.GL_UNIFORM_BUFFER, block), stage.offsets.get("_Time")


def set_state(state):
    (GL.glDisable if state.get("Cull") == "Off" else GL.glEnable)(GL.GL_CULL_FACE)
    GL.glDepthMask(state.get("ZWrite") != "Off")
    (GL.glEnable if "Blend" in state else GL.glDisable)(GL.GL_BLEND)
    if "Blend" in state:
        GL.glBlendFunc(*(FACTORS[word] for word in state["Blend"].split()))


def reaches(lamp, mesh):
    nearest = np.clip(lamp["position"], *mesh.bounds)
    return np.linalg.norm(nearest - lamp["position"]) <= lamp["range"]


class Peer:
    """Works out the draws once. The first light is the sun and the others are lamps, none with shadows.

    The target has 8 bits a channel, which is llvmpipe's fastest, or floats if it is `exact`."""

    def __init__(self, scene, meshes, folder, exact=False):
        self.size, self.exact = (scene["output"]["width"], scene["output"]["height"]), exact
        self.background, self.values = uniforms.color(scene["output"]["background"]), uniforms.of_scene(scene)
        self.pixels = np.empty((*self.size[::-1], 4), "f4" if exact else "u1")
        self.framebuffer = GL.glGenFramebuffers(1)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.framebuffer)
        for kind, attachment in ((GL.GL_RGBA32F if exact else GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0),
                                 (GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT)):
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer := GL.glGenRenderbuffers(1))
            GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, kind, *self.size)
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, buffer)
        # Nearest first, which saves shading. No scene has a second object behind a blended one.
        objects = sorted(scene["objects"], key=lambda item: np.linalg.norm(
            np.mean(meshes[item["model"]].bounds, 0) - scene["camera"]["position"]))
        self.draws = [draw for item in objects
                      for draw in self.draws_of(meshes[item["model"]], item["material"], scene["lights"], folder)]

    def draws_of(self, mesh, material, lights, folder):
        properties = material["properties"]
        textures = {name: image_texture(folder / file) for name, file in properties.items() if isinstance(file, str)}
        textures["_LightTexture0"] = attenuation_texture()
        for step in glsl.read_passes(folder / material["shader"]):
            program, stages = link(step.source, "POINT" if step.additive else "DIRECTIONAL")
            array = vertex_array(mesh, tuple(stages[0].locations.items()))
            for light in [lamp for lamp in lights[1:] if reaches(lamp, mesh)] if step.additive else lights[:1]:
                values = self.values | properties | uniforms.of_light(light)
                yield Draw(program, step.state, self.rectangle(light) if step.additive else (0, 0, *self.size),
                           [textures[name] for name in stages[1].textures],
                           [uniform_block(stage, values) for stage in stages], array, len(mesh.indices))

    def rectangle(self, lamp):
        """The pixels that a lamp can light, as x, y, width and height."""
        corners = (lamp["position"] + lamp["range"] * np.array(list(product((-1, 1), repeat=3)))) * uniforms.MIRROR
        clip = np.column_stack([corners, np.ones(8)]) @ self.values["UNITY_MATRIX_VP"].T
        if clip[:, 3].min() <= 0:
            return 0, 0, *self.size
        places = np.clip(clip[:, :2] / clip[:, 3:] * .5 + .5, 0, 1) * self.size
        low, high = np.floor(places.min(0)), np.ceil(places.max(0))
        return *map(int, low), *map(int, high - low)

    def render(self, seconds):
        """Milliseconds to draw the frame at that time and read it back."""
        clock, start = uniforms.of_time(seconds), time.perf_counter()
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.framebuffer)
        GL.glViewport(0, 0, *self.size)
        GL.glScissor(0, 0, *self.size)
        GL.glDepthMask(True)
        GL.glClearColor(*self.background)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        for draw in self.draws:
            GL.glUseProgram(draw.program)
            set_state(draw.state)
            GL.glScissor(*draw.scissor)
            for unit, texture in enumerate(draw.textures):
                GL.glBindTextureUnit(unit, texture)
            for binding, (buffer, time_offset) in enumerate(draw.blocks):
                GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, binding, buffer)
                if time_offset is not None:
                    GL.glBufferSubData(GL.GL_UNIFORM_BUFFER, time_offset, clock.nbytes, clock)
            GL.glBindVertexArray(draw.vertex_array)
            GL.glDrawElements(GL.GL_TRIANGLES, draw.count, GL.GL_UNSIGNED_INT, None)
        GL.glReadPixels(0, 0, *self.size, GL.GL_RGBA, GL.GL_FLOAT if self.exact else GL.GL_UNSIGNED_BYTE, self.pixels)
        return 1000 * (time.perf_counter() - start)

    def picture(self):
        """The last frame, as rows of 8-bit RGB from the top."""
        rgb = self.pixels[::-1, :, :3]
        return np.rint(255 * np.nan_to_num(rgb).clip(0, 1)).astype("u1") if self.exact else rgb
