"""ShaderLab to GLSL, by way of glslang and SPIRV-Cross. It reads only what the timed shaders use."""
import json
import re
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

PRELUDE = """
#define fixed4 float4
float4x4 unity_ObjectToWorld, unity_WorldToObject, UNITY_MATRIX_VP;
float4 _Time, _ScreenParams, _WorldSpaceLightPos0, UNITY_LIGHTMODEL_AMBIENT;
float3 _WorldSpaceCameraPos;
float4 UnityObjectToClipPos(float4 p) { return mul(UNITY_MATRIX_VP, mul(unity_ObjectToWorld, float4(p.xyz, 1))); }
"""
STAGES = "vert", "frag"  # glslang's names, and those of the entry points. The index is the uniform block's binding.

Pass = namedtuple("Pass", "additive state source")
Stage = namedtuple("Stage", "text block_bytes offsets textures locations")


def read_passes(path):
    text = path.read_text()
    shared = "".join(re.findall(r"CGINCLUDE(.*?)ENDCG", text, re.S))
    return [Pass('"ForwardAdd"' in head, dict(re.findall(r"(Blend|Cull|ZWrite) (.+)", head)),
                 re.sub(r"#pragma.*", "", shared + program))
            for head, program in re.findall(r"\bPass \{(.*?)CGPROGRAM(.*?)ENDCG", text, re.S)]


def run(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed\n{done.stdout}")
    return done.stdout


def input_locations(listing):
    """The location of each input semantic, which only the disassembly tells."""
    locations = dict(re.findall(r"OpDecorate (%\w+) Location (\d+)", listing))
    inputs = set(re.findall(r"(%\w+) = OpVariable \S+ Input", listing)) & set(locations)
    return {semantic: int(locations[name]) for name, semantic in re.findall(r'(%\w+) UserSemantic "(\w+)"', listing)
            if name in inputs}


def translate(source, stage, keyword):
    with tempfile.TemporaryDirectory() as scratch:
        hlsl, spirv = Path(scratch, "stage.hlsl"), Path(scratch, "stage.spv")
        hlsl.write_text(PRELUDE + source)
        run("glslangValidator", "-D", "-V", "--hlsl-dx9-compatible", "-fhlsl_functionality1", "--auto-map-bindings",
            "--auto-map-locations", "-S", stage, "-e", stage, f"-D{keyword}=1", hlsl, "-o", spirv)
        text = run("spirv-cross", spirv, "--version", "450", "--no-es", "--glsl-force-flattened-io-blocks")
        reflection = json.loads(run("spirv-cross", spirv, "--reflect"))
        locations = input_locations(run("spirv-dis", spirv))
    # The two stages share one program, so each block needs a name and a binding of its own.
    text = re.sub(r"layout\(binding = \d+\) ", "", text).replace("_Global", f"Global_{stage}")
    text = re.sub(r"binding = \d+, std140", f"binding = {STAGES.index(stage)}, std140", text)
    blocks = reflection.get("ubos", [])
    offsets = {member["name"]: member["offset"]
               for block in blocks for member in reflection["types"][block["type"]]["members"]}
    if "_Time" not in source:
        offsets.pop("_Time", None)  # so that the peer does not update it for nothing
    return Stage(text, sum(block["block_size"] for block in blocks), offsets,
                 [texture["name"] for texture in reflection.get("textures", [])], locations)
