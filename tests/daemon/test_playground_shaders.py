"""The playground as a shader workbench: tabs, faults, the inspector and the clock."""
from client_samples import GREEN, RED, TETRAHEDRON_OBJ, pixels, shows_green_model, solid_png
from playground_page import shader
from scenes import flat_view, wall
from selenium.webdriver import Keys


def open_on_a_wall(page, source, **files):
    scene = flat_view([wall("m")], materials={"m": {"shader": "a.shader"}})
    page.drop({"wall.json": scene, "a.shader": source} | files)


def test_a_dropped_shader_shows_on_a_ball_or_on_the_open_model(visit):
    page = visit()
    saved = ("/* 颜色\n表 */ " + shader()).replace("\n", "\r\n")
    page.drop({"Flat.SHADER": saved.encode("gbk")})
    assert page.centre() == GREEN and pixels(page.png())[0, 0].tolist() != GREEN and page.said() == ""
    assert page.text() == saved.replace("\r", "") and page.texts("#backdrop .comment") == ["/* 颜色", "表 */"]
    assert "CGPROGRAM" in page.texts("#backdrop .directive") and "float4" in page.texts("#backdrop .type")
    page.drop({"a.obj": TETRAHEDRON_OBJ})
    page.drop({"b.shader": shader().encode("utf-8-sig")})
    assert page.name() == "a.obj" and shows_green_model(page.png())


def test_a_new_shader_works_as_it_comes(visit):
    page = visit()
    page.click("#new-file")
    page.keys("#new-name", Keys.ENTER)
    page.screenshot("shader")
    assert page.said() == "" and page.name() == "stripes.shader"
    assert page.texts(".property .label") == ["Colour", "Texture", "Stripes", "Rim light"]


def test_a_fault_is_marked_in_its_own_file(visit):
    page = visit()
    include = "float4 tint() {\n\t/* é */ return float4(0, 1, 0, 1);\n}\n"
    open_on_a_wall(page, shader("tint()", "", '#include "lib/tint.cginc"'), **{"lib/tint.cginc": include})
    page.click("#tabs [title='lib/tint.cginc']")
    page.write(include.replace("return float4", "return flaot4"))
    page.click("#tabs [title='a.shader']")
    assert page.texts("#tabs .faulty") == ["tint.cginc"] and page.texts("#backdrop mark") == []
    assert page["#picture"].is_displayed() and "Stale" in page["#badge"].text
    page.click("#problem button")
    assert page["#problem button"].text == "tint.cginc:2" and page.texts("#backdrop mark") == ["flaot4"]
    page.click("#tabs [title='']")
    page.undo()
    assert page.text() == include and page.centre() == GREEN and page.texts("#tabs .faulty") == []


def test_the_inspector_writes_into_the_scene(visit):
    def control(label):
        return f"#properties [aria-label='{label}']"

    page = visit()
    open_on_a_wall(page, shader(
        "float4(_Tint.rgb * _Gain * tex2D(_Map, 0.5).rgb + float3(RED, GREEN, BLUE) + _Shift.xyz, 1)",
        """_Tint ("<b>Tint</b>", Color) = (0, 0, 0, 1)  _Gain ("Gain", Range(0, 2)) = 1  _Map ("Map", 2D) = "white" {}
           [Toggle(ADD_RED)] _Red ("Red", Float) = 0  [KeywordEnum(None, Full)] _Green ("Green", Float) = 0
           _Shift ("Shift", Vector) = (0, 0, 0, 0)  [HideInInspector] _Secret ("Secret", Float) = 0""",
        "\n".join(["float4 _Tint, _Shift; float _Gain; sampler2D _Map;", "#pragma shader_feature ADD_RED",
                   "#pragma multi_compile _GREEN_NONE _GREEN_FULL", "#pragma multi_compile _ ADD_BLUE"] + [
            f"#ifdef {keyword}\n#define {name} 1\n#else\n#define {name} 0\n#endif"
            for name, keyword in [("RED", "ADD_RED"), ("GREEN", "_GREEN_FULL"), ("BLUE", "ADD_BLUE")]])))
    assert page.texts(".property .label") == ["<b>Tint</b>", "Gain", "Map", "Red", "Green", "Shift", "Keywords"]
    page.set(control("_Tint"), "#c8c800")
    page.set(control("_Gain slider"), "0.5")
    assert page.centre() == [100, 100, 0, 255]
    page.drop({"red.png": solid_png(RED)})
    assert page.centre() == [100, 0, 0, 255]
    page.choose(control("_Map"), "black")
    page.click(control("_Red"))
    page.choose(control("_Green"), "FULL")
    page.click(control("ADD_BLUE"))
    page.set(control("_Shift y"), "-0.8")
    assert page.centre() == [255, 51, 255, 255]
    page.click(control("Revert _Gain"))
    assert page.scene()["materials"]["m"] == {"shader": "a.shader", "keywords": ["ADD_BLUE"], "properties": {
        "_Tint": "#c8c800", "_Map": "black", "_Red": 1, "_Green": 1, "_Shift": [0, -0.8, 0, 0]}}

    page.write(page.text().replace("#c8c800", "teal"))
    assert page[control("_Tint")].get_property("value") == "#008080"
    page.choose("#shaders", "Unlit")
    page.set(control("_Color"), "#00ff00")
    assert page.centre() == GREEN


def test_time_is_scrubbed_and_played(visit):
    page = visit()
    open_on_a_wall(page, shader("float4(_Time.y / 5, 0, 0, 1)"))
    page.set("#time", "1")
    assert page.centre() == [51, 0, 0, 255] and page.scene()["settings"]["time"] == 1
    page["#play"].click()
    page.wait(lambda: float(page["#seconds"].get_property("value")) > 1.2)
    assert page.scene()["settings"]["time"] == 1
    page.click("#play")
    seconds = page.scene()["settings"]["time"]
    assert seconds > 1.2 and abs(page.centre()[0] - min(255, 51 * seconds)) <= 1
