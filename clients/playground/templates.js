// The texts that the page starts a scene or a shader from.
import { inline } from "./json-text.js";

/**
 * @param {Record<string, unknown>} scene
 * @returns {string} with a line for each section, and for each entry of a list or of the materials
 */
function layOut(scene) {
  /** @type {(key: string, value: any) => string} */
  const section = (key, value) => {
    if (Array.isArray(value) && value.length > 1) return `[\n    ${value.map(inline).join(",\n    ")}\n  ]`;
    return key === "materials" ? `{\n    ${inline(value).slice(1, -1)}\n  }` : inline(value);
  };
  return `{\n${Object.entries(scene).map(([key, value]) => `  "${key}": ${section(key, value)}`).join(",\n")}\n}\n`;
}

/**
 * @param {string} name
 * @returns {string}
 */
export function sceneForModel(name) {
  return layOut({
    comment: `${name}, framed and lit.`,
    output: { width: 800, height: 600, background: "transparent", tonemap: "neutral" },
    objects: [{ model: name }],
  });
}

/**
 * @param {string} name
 * @returns {string} with a floor to take its shadow and to show through it
 */
export function sceneForShader(name) {
  const squares = { _MainTex: { checker: { colors: ["#9096a2", "#747a86"], cells: 2 } }, _MainTex_ST: [40, 40, 0, 0] };
  const floor = { shader: "Lambert", properties: squares };
  return layOut({
    comment: `${name} on a ball.`,
    output: { width: 800, height: 600, background: "#20242c" },
    settings: { ambient: "#30343c", environment: { source: "studio", intensity: 0.4 } },
    camera: { position: [0, 1.5, 2.9], look_at: [0, 0.45, 0], fov: 30 },
    lights: [
      { name: "sun", type: "directional", direction: [1, -1.6, -1], shadows: "soft", shadow_resolution: 1024 },
      { name: "lamp", type: "point", position: [1.6, 1, 0.6], color: "#ffb080", range: 5 },
    ],
    materials: { ball: { shader: name } },
    objects: [
      { name: "ball", mesh: "sphere", position: [0, 0.5, 0], material: "ball" },
      { name: "floor", mesh: "plane", scale: 4, cast_shadows: false, material: floor },
    ],
  });
}

/**
 * @param {string} name
 * @returns {string}
 */
export function newShader(name) {
  return `Shader "Custom/${name.replace(/\.shader$|["\\]/gi, "")}" {
  Properties {
    _Color ("Colour", Color) = (1, 0.45, 0.2, 1)
    _MainTex ("Texture", 2D) = "white" {}
    _Stripes ("Stripes", Range(0, 40)) = 12
    [Toggle(RIM)] _Rim ("Rim light", Float) = 1
  }
  SubShader {
    Tags { "RenderType" = "Opaque" }
    CGPROGRAM
    #pragma surface surf Lambert
    #pragma shader_feature RIM

    sampler2D _MainTex;
    fixed4 _Color;
    float _Stripes;

    struct Input {
      float2 uv_MainTex;
      float3 viewDir;
    };

    void surf(Input IN, inout SurfaceOutput o) {
      float2 uv = IN.uv_MainTex;
      float wave = sin((uv.y * _Stripes + _Time.y) * UNITY_TWO_PI);
      o.Albedo = tex2D(_MainTex, uv).rgb * _Color.rgb;
      o.Albedo *= 0.75 + 0.25 * wave;
    #ifdef RIM
      float facing = saturate(dot(normalize(IN.viewDir), o.Normal));
      o.Emission = pow(1 - facing, 4);
    #endif
    }
    ENDCG
  }
  Fallback "Diffuse"
}
`;
}
