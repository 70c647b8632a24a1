"""The cube's entry in the library's registry: its commands, shipped models, puzzles and chains."""

from equisolve.kinds import Kind, ShippedModel, stage_models

MAX_SIZE = 7  # the largest in competitions
_LAYERS = "layer quarter turns"
_INNER = "2U2 2R2 2F2 2D2 2L2 2B2"
_REDUCTION = [f"U R F D L B {_INNER}", f"U R F2 D L B2 {_INNER}", "U R F2 D L B2"]


KIND = Kind(
    commands="equisolve.cube.commands:add_commands",
    models=[
        ShippedModel(name="cube-48-v2", puzzle="cube-qtm", metric="qtm", minutes=90, default=True),
        ShippedModel(name="cube-48-htm-v2", puzzle="cube-htm", metric="htm", minutes=105, default=True),
        ShippedModel(name="cube-48", puzzle="cube-qtm", metric="qtm", minutes=40),
        ShippedModel(name="cube-48-htm", puzzle="cube-htm", metric="htm", minutes=55),
        ShippedModel(name="cube-24", puzzle="cube-qtm", metric="qtm", minutes=45),
        ShippedModel(name="cube2", puzzle="cube2", metric=_LAYERS, minutes=5, default=True),
        ShippedModel(
            name="cube4-48",
            puzzle="cube4",
            metric=_LAYERS,
            minutes=20,
            default=True,
            chain="direct",
            quick_chain="reduction",
        ),
        ShippedModel(
            name="cube5-48",
            puzzle="cube5",
            metric=_LAYERS,
            minutes=8,
            default=True,
            chain="merged5",
            quick_chain="reduction5",
        ),
        ShippedModel(name="merged5-3", puzzle="merged5-3", metric="layer turns", minutes=32, default=True),
        *stage_models("two-phase", "htm", minutes=[4, 6]),
        *stage_models("direct", _LAYERS, minutes=[29.5]),
        *stage_models("reduction", "layer turns", minutes=[4, 2, 10]),
        *stage_models("reduction5", "layer turns", minutes=[9.7, 2.1, 2.5, 14.4]),
    ],
    puzzles={
        **{f"cube{size}": "equisolve.cube.ncube:named_size" for size in range(2, MAX_SIZE + 1)},
        **dict.fromkeys(["cube-qtm", "cube-htm"], "equisolve.cube.puzzle:named_metric"),
    },
    chains={
        "two-phase": {"puzzle": "cube-htm", "subgroups": ["U U2 D D2 R2 L2 F2 B2"]},
        "centres-first": {"puzzle": "cube3", "subgroups": ["U R F D L B"], "finish": "cube-qtm"},
        "direct": {"puzzle": "cube4", "subgroups": ["U R F D L B"], "finish": "cube-qtm"},
        "reduction": {"puzzle": "cube4", "subgroups": _REDUCTION, "finish": "cube-qtm"},
        "merged5": {"puzzle": "cube5", "subgroups": _REDUCTION, "finish": "cube-qtm"},
        "reduction5": {
            "puzzle": "cube5",
            "subgroups": [
                f"U R F D L B {_INNER}",
                f"U R F2 D L B2 {_INNER}",
                f"U R2 F2 D L2 B2 {_INNER}",
                "U R2 F2 D L2 B2",
            ],
            "finish": "cube-qtm",
        },
    },
    milestones=dict.fromkeys(["cube-qtm", "cube-htm"], "equisolve.cube.probing:stages"),
    trainable=["equisolve.cube.puzzle", "equisolve.cube.ncube"],
)
