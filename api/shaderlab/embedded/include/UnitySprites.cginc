// A tinted sprite with premultiplied alpha. The initializers are what a sprite renderer would set.
#ifndef UNITY_SPRITES_INCLUDED
#define UNITY_SPRITES_INCLUDED

#include "UnityCG.cginc"

sampler2D _MainTex, _AlphaTex;
float4 _Color = 1, _RendererColor = 1;
float2 _Flip = 1;
float _EnableExternalAlpha;

struct appdata_t {
    float4 vertex : POSITION;
    float4 color : COLOR;
    float2 texcoord : TEXCOORD0;
};

struct v2f {
    float4 vertex : SV_POSITION;
    float4 color : COLOR;
    float2 texcoord : TEXCOORD0;
};

float4 UnityFlipSprite(float3 position, float2 flip) { return float4(position * float3(flip, 1), 1); }

v2f SpriteVert(appdata_t corner)
{
    v2f result = { UnityObjectToClipPos(UnityFlipSprite(corner.vertex.xyz, _Flip)),
                   corner.color * _Color * _RendererColor, corner.texcoord };
#ifdef PIXELSNAP_ON
    result.vertex = UnityPixelSnap(result.vertex);
#endif
    return result;
}

float4 SampleSpriteTexture(float2 uv)
{
    float4 texel = tex2D(_MainTex, uv);
#ifdef ETC1_EXTERNAL_ALPHA
    texel.a = lerp(texel.a, tex2D(_AlphaTex, uv).r, _EnableExternalAlpha);
#endif
    return texel;
}

float4 SpriteFrag(v2f place) : SV_Target
{
    float4 color = place.color * SampleSpriteTexture(place.texcoord);
    return float4(color.rgb * color.a, color.a);
}

#endif
