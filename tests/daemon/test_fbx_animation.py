"""FBX animations move a unit square, and the curves' formulas say where to."""
import fbx_files as f
import pytest
from fbx_files import (TICKS, Element, Thing, animation, blend_channel, blend_shape, curve, drive, fbx, geometry, model,
                       offsets, polygons, skin, square, take)
from fbx_views import RAISED, WIDENED, assert_covers, show


def play(daemon, content, time, name="move"):
    return show(daemon, content, time=time, animation=name)


def at(x):
    return x, 0, x + 1, 1


CURVES = {
    "linear": (curve({0: 0, 2: -1}), 0.5, -0.25),
    "holds its end": (curve({0: 0, 2: -1}), 9, -1),
    "held": (curve({0: 0, 2: -1}, f.HOLD), 1.99, 0),
    "held until its key": (curve({0: 0, 2: -1}, f.HOLD), 2, -1),
    "takes the next": (curve({0: 0, 2: -1}, f.HOLD | 0x100), 0.01, -1),
    "eased": (curve({0: 0, 2: -1.6}, f.CUBIC), 0.5, -0.25),
    "slopes": (curve({0: 0, 2: 0}, f.CUBIC, (-1, 1)), 1, -0.5),
    "weights": (curve({0: 0, 2: 0}, f.WEIGHTED, (-1, 1), (0.5, 0.5)), 1, -0.75),
    "automatic": (curve({0: 0, 1: -0.8, 2: -1.6}, f.AUTOMATIC), 0.5, -0.3),
    "tension": (curve({0: 0, 2: -1.6}, 0x208, (1, 0)), 0.5, -0.25),
    "repeats": (curve({0: 0, 1: -1}, after="R"), 2.25, -0.25),
    "mirrors": (curve({0: 0, 1: -1}, after="M"), 1.25, -0.75),
    "repeats onwards": (curve({0: 0, 1: -0.2}, after="A"), 2.5, -0.5),
    "keeps its slope": (curve({0: 0, 1: -0.2}, after="K"), 2.5, -0.5),
}


@pytest.mark.parametrize("order", [None, "<"])
@pytest.mark.parametrize("case", CURVES)
def test_curves(daemon, case, order):
    keys, time, x = CURVES[case]
    moved = square()
    stack = animation(drive(moved, "Lcl Translation", X=keys), LocalStop=4 * TICKS)
    assert_covers(play(daemon, fbx(moved, stack, order=order), time), at(x))


@pytest.mark.parametrize("order", [None, ">"])
@pytest.mark.parametrize("keys, x", [
    ([(0, 0, "L"), (2, -1, "L")], -0.5),
    ([(0, -0.25, "C", "s"), (2, -1, "L")], -0.25),
    ([(0, 0, "U", "s", -1, 1, "n"), (2, 0, "L")], -0.5),
    ([(0, 0, "U", "s", -1, 1, "a", 0.5, 0.5), (2, 0, "L")], -0.75),
])
def test_takes_of_version_6(daemon, keys, x, order):
    moved = Thing("Model", "Mesh", (), polygons())
    content = fbx(moved, version=6100, order=order, extra=[take(moved, (["Transform", "T", "X"], keys))])
    assert_covers(play(daemon, content, 1), at(x))


def test_animations_have_names_and_start_at_their_own_start(daemon):
    moved = square(Lcl_Translation=(0, -1, 0))
    content = fbx(moved, animation(name="empty"),
                  animation(drive(moved, "Lcl Translation", X=curve({0: 0, 4: -1})), name="walk", LocalStart=2 * TICKS,
                            LocalStop=3 * TICKS),
                  animation(drive(moved, "Lcl Translation", Y=curve({5: 0, 6: -1})), name="fall"))
    assert_covers(show(daemon, content), (0, -1, 1, 0))
    assert_covers(play(daemon, content, 0, "walk"), (-0.5, -1, 0.5, 0))
    assert_covers(play(daemon, content, 9, 0), (-0.75, -1, 0.25, 0))
    assert_covers(play(daemon, content, 0.5, "fall"), (0, -0.5, 1, 0.5))


def test_whole_turns_between_two_keys_go_round_the_pivot(daemon):
    moved = square(RotationPivot=(0.5, 0, 0))
    content = fbx(moved, animation(drive(moved, "Lcl Rotation", Z=curve({0: 0, 8: 720}))))
    assert_covers(play(daemon, content, 5), (-0.5, -0.5, 0.5, 0.5))


def test_an_animated_scale_moves_a_compensated_child_without_sizing_it(daemon):
    parent = model(square(InheritType=2, Lcl_Translation=(-0.25, 0, 0), Lcl_Rotation=(0, 0, -90)))
    content = fbx(parent, animation(drive(parent, "Lcl Scaling", X=curve({0: 1, 2: 5}))))
    assert_covers(play(daemon, content, 1), (-0.75, -1, 0.25, 0))


@pytest.mark.parametrize("values, x", [
    ({}, -1), ({"Weight": 50}, -0.6), ({"BlendMode": 1}, -0.8), ({"BlendMode": 2, "Weight": 50}, -0.5),
    ({"Mute": 1}, -0.2),
])
def test_layers(daemon, values, x):
    moved = square()
    upper = Thing("AnimationLayer", "", [drive(moved, "Lcl Translation", X=curve({0: -0.8}))], **values)
    content = fbx(moved, animation(drive(moved, "Lcl Translation", X=curve({0: -0.2})), layers=[upper]))
    assert_covers(play(daemon, content, 0), at(x))


def test_a_layer_joins_whole_rotations(daemon):
    moved = square(Lcl_Scaling=(1, 0.5, 1))
    upper = Thing("AnimationLayer", "", [drive(moved, "Lcl Rotation", Z=curve({0: 120}))], Weight=75)
    content = fbx(moved, animation(drive(moved, "Lcl Rotation", X=curve({0: 180})), layers=[upper]))
    assert_covers(play(daemon, content, 0), (-0.5, -1, 0, 0))


@pytest.mark.parametrize("skinned", [False, True])
def test_visibility_reaches_descendants(daemon, skinned):
    bone = model()
    held = geometry(sources=[skin((bone, dict.fromkeys(range(4), 1), (0, 0, 0)))] * skinned)
    group = model(model(held), Visibility=0)
    content = fbx(bone, group, square(Lcl_Translation=(-1, -1, 0)),
                  animation(drive(group, "Visibility", Visibility=curve({0: 0, 1: 1}, f.HOLD))))
    assert_covers(show(daemon, content), (-1, -1, 0, 0))
    assert_covers(play(daemon, content, 0.9), (-1, -1, 0, 0))
    assert_covers(play(daemon, content, 1), (-1, -1, 0, 0), at(0))


def test_blend_shapes_move_from_their_rest_weights_and_before_the_skin(daemon):
    bone, wide = model(), blend_channel(100, {100: WIDENED})
    deformers = [blend_shape(blend_channel(100, {100: RAISED}), wide),
                 skin((bone, dict.fromkeys(range(4), 1), (0, 0, 0)))]
    content = fbx(bone, model(geometry(sources=deformers)), animation(
        drive(wide, "DeformPercent", DeformPercent=curve({0: 0, 2: 100})),
        drive(bone, "Lcl Rotation", Z=curve({0: 0, 1: 90}))))
    assert_covers(show(daemon, content), (-1, 0, 1, 0.5))
    assert_covers(play(daemon, content, 1), (-0.5, -0.5, 0, 1))


def test_a_blend_shape_moves_in_version_6(daemon):
    moved = Thing("Model", "Mesh", (), [*polygons(), Element("Shape", "wide", children=offsets(WIDENED))], wide=0)
    content = fbx(moved, version=6100, extra=[take(moved, (["wide"], [(0, 0, "L"), (2, 100, "L")]))])
    assert_covers(play(daemon, content, 1), (-0.5, 0, 1, 1))
