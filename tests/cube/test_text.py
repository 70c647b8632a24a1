import contextlib
import itertools
import json

import pytest
from hypothesis import given, strategies as st

from equisolve import InputError
from equisolve.cube import apply_moves, draw_text, parse_cube, random_states, to_facelets
from tests.helpers import SOLVED

cubes = st.integers(0, 10**6).map(lambda seed: to_facelets(random_states(1, seed=seed)[0]))
CUBE = to_facelets(random_states(1, seed=0)[0])


def read(text):
    return to_facelets(parse_cube(text))


def recolour(cube, symbols):
    return [symbols["URFDLB".index(letter)] for letter in cube]


def faces(cube):
    return [cube[i : i + 9] for i in range(0, 54, 9)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("x", "R M' L'"),
        ("y", "U E' D'"),
        ("Z", "F S B'"),
        ("x U x'", "F"),
        ("y R y'", "B"),
        ("z U z'", "L"),
        ("Rw u FW", "R M' U E' F S"),
        ("2R 3Rw 2-3r' 1U", "M' x M L U"),
        ("m e' s2", "M E' S2"),
        ("R’ U′ F´ D` Lʼ B‘ Ri", "R' U' F' D' L' B' R'"),
        ("R² U⁻¹ Ｆ", "R2 U' F"),
        ("F'2 R2' U3 D1 L4 B0 R5", "F2 R2 U' D R"),
        ("RU'F2D", "R U' F2 D"),
        ("R, U,\tF;\u00a0D", "R U F D"),
        ("(R U)2'", "U' R' U' R'"),
        ("((R)2 U)2 (F)*3 (D)×2", "R2 U R2 U F' D2"),
        ("(R U)105 F", "F"),
        ("[R, U]", "R U R' U'"),
        ("[R U: F]2", "R U F2 U' R'"),
        ("[F: [R, U]]", "F R U R' U' F'"),
        ("[F: R, U]'", "F U R U' R' F'"),
        ("R // it's (a) comment, U\nF /* D */ B # L", "R F B"),
        ("12. R U . F (3f*)", "R U F"),
        ("R U " * 27, "(R U)27"),
        ("RU" * 27, "(R U)27"),
        ("R U F D L B " * 7, "(R U F D L B)7"),
        ("R2 U2 F2 D2 L2 B2 " * 9, "(R2 U2 F2 D2 L2 B2)9"),
        ("R U R' U' F D " * 9, "(R U R' U' F D)9"),
    ],
)
def test_notation(written, meant):
    assert apply_moves(written, "") == apply_moves(SOLVED, meant) != SOLVED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("// only a comment", "empty"),
        ("R (U F", r"'\(' is never closed, at character 3"),
        ("[R, U)", "never closed"),
        ("R U)", "closes nothing"),
        ("[R,]", "both sides"),
        ("R''", "two primes"),
        ("R'2'", "two primes"),
        ("4Rw", "unknown move '4Rw'"),
        ("(R U)x3", "repeat or a rotation"),
        ("[r] U", "rotation or a wide turn"),
        ("(" * 5000 + "R" + ")" * 5000, "limit of 64"),
        ("[R," * 30 + "U" + "]" * 30, "limit of 1,000,000"),
        ("R" + "9" * 5000, "limit of 1,000,000"),
        ("R " * 60_000, "limit of 100,000"),
        (CUBE + "U", "55 stickers"),
        (CUBE + "'", "55 stickers"),
        (CUBE[:20] + "'" + CUBE[21:], "1 ' stickers"),
        (CUBE[:45], "45 stickers"),
        (" ".join(CUBE[1:]), "53 stickers"),
        (CUBE[:20] + "2" + CUBE[21:], "1 2 stickers"),
        ("".join(face * 16 for face in "URFDLB"), "96 stickers"),
        (SOLVED[:4] + "R" + SOLVED[5:9] + "U" + SOLVED[10:], "centres must differ"),
        (None, "not NoneType"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        parse_cube(text)


@given(
    cubes,
    st.sampled_from(
        [
            "WRGYOB",
            "wrgyob",
            "012345",
            "abcdef",
            "xyzMES",
            "⬜🟥🟩🟨🟧🟦",
            "白红绿黄橙蓝",
            "*@$%&!",
            "RUF123",
            "#.-+/'",
        ]
    ),
)
def test_any_six_symbols(cube, symbols):
    assert read("".join(recolour(cube, symbols))) == cube


@given(cubes, st.permutations("URFDLB"))
def test_the_face_letters_themselves_may_be_any_six_symbols(cube, symbols):
    assert read("".join(recolour(cube, symbols))) == cube


@pytest.mark.parametrize(
    "text",
    [
        *(separator.join(faces(CUBE)) for separator in (" ", "\n", "\r\n", ",", "/", " | ", "-", "_")),
        "\n".join(f"{name}: {face}" for name, face in zip("URFDLB", faces(CUBE), strict=True)),
        " ".join(CUBE),
        f'"{CUBE}"',
        f"'{CUBE}'",
        CUBE.lower(),
        CUBE[:20].lower() + CUBE[20:],
        str(list(CUBE)),
        json.dumps([recolour(face, range(6)) for face in faces(CUBE)]),
        " ".join(recolour(CUBE, ["white", "red", "green", "yellow", "orange", "blue"])),
        draw_text(CUBE),
    ],
    ids=lambda text: text[:14],
)
def test_layouts(text):
    assert read(text) == CUBE


@given(cubes, st.lists(st.sampled_from("xyz"), max_size=5))
def test_a_cube_is_read_as_it_is_held(cube, rotations):
    held = apply_moves(cube, " ".join(rotations))
    assert read(apply_moves(held, "R")) == apply_moves(read(held), "R")
    assert read(held)[4::9] == "URFDLB"


@pytest.mark.parametrize("cube", [CUBE, apply_moves(SOLVED, "R U")])
def test_faces_named_by_letters_are_read_in_any_order(cube):
    for order in itertools.permutations(faces(cube)):
        assert read("".join(order)) == cube


@pytest.mark.parametrize("order", ["URFDBL", "ULFRBD", "FBUDLR", "UDLRFB"])
def test_colours_in_another_order_blame_the_order(order):
    listed = "".join(faces(CUBE)["URFDLB".index(face)] for face in order)
    with pytest.raises(InputError, match=f"in the order {order}; list them in the order URFDLB"):
        parse_cube("".join(recolour(listed, "WRGYOB")))


def test_a_flattened_net_blames_the_order():
    with pytest.raises(InputError, match="order of an unfolded net"):
        parse_cube("".join(draw_text(CUBE).split()))


@given(cubes, st.integers(0, 53), st.integers(0, 53))
def test_swapping_two_stickers_is_never_accepted(cube, i, j):
    stickers = list(cube)
    stickers[i], stickers[j] = stickers[j], stickers[i]
    if cube[i] != cube[j]:
        with pytest.raises(InputError):
            parse_cube("".join(stickers))


@given(st.text("RUFxwM'23()[],: /\n*-", max_size=30) | st.text(max_size=60))
def test_any_text_gives_a_possible_cube_or_an_input_error(text):
    with contextlib.suppress(InputError):
        facelets = read(text)
        assert sorted(facelets) == sorted(SOLVED)
