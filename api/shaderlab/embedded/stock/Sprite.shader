Shader "$NAME" {
    Properties {
        _MainTex ("Sprite", 2D) = "white" {}
        _Color ("Tint", Color) = (1, 1, 1, 1)
    }
    SubShader {
        $STATE
        Pass {
            Name "Default"
            Blend One OneMinusSrcAlpha
            CGPROGRAM
            #pragma vertex SpriteVert
            #pragma fragment SpriteFrag
            #include "UnitySprites.cginc"
            ENDCG
        }
    }
}
