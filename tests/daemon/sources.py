"""ShaderLab for tests, and scenes that draw it."""
from scenes import flat_view, paint, wall

LIT = """
#include "Lighting.cginc"
#include "AutoLight.cginc"
struct v2f { float4 pos : SV_POSITION; float3 place : TEXCOORD0; SHADOW_COORDS(1) };
v2f vert(appdata_base v) {
    v2f o;
    o.pos = UnityObjectToClipPos(v.vertex);
    o.place = mul(unity_ObjectToWorld, v.vertex).xyz;
    TRANSFER_SHADOW(o);
    return o;
}
"""


def cg(code, vertex="vert_img"):
    return f'\nCGPROGRAM\n#pragma vertex {vertex}\n#pragma fragment frag\n#include "UnityCG.cginc"\n{code}\nENDCG\n'


def giving(color, declarations=""):
    """A program whose fragments are this expression of `i.uv`."""
    return cg(f"{declarations}\nfloat4 frag(v2f_img i) : SV_Target {{ return {color}; }}")


def shader(*passes, name="Test", properties="", before="", after=""):
    blocks = "".join(f"Pass {{ {text} }}\n" for text in passes)
    return f'Shader "{name}" {{ Properties {{ {properties} }} SubShader {{ {before}\n{blocks} }} {after} }}'


def surface(body, model="Lambert", options=""):
    output = "SurfaceOutputStandard" if model == "Standard" else "SurfaceOutput"
    return shader(before=f"""CGPROGRAM\n#pragma surface surf {model} {options}
        struct Input {{ float3 worldPos; }};
        void surf(Input IN, inout {output} o) {{ {body} }}\nENDCG""")


def drawn_with(code, objects=(), lights=(), material=None, others=None, **sections):
    """A wall with the shader "S"."""
    shaders = {name: {"code": text} for name, text in ({"S": code} | (others or {})).items()}
    return flat_view([wall(paint("S", **(material or {}))), *objects], lights, shaders=shaders, **sections)
