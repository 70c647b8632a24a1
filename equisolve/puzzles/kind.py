"""What permutation puzzles in general add to the library."""

from equisolve.kinds import Kind, ShippedModel, stage_models

KIND = Kind(
    commands="equisolve.puzzles.commands:add_commands",
    models=[
        ShippedModel(
            name="megaminx-60",
            puzzle="megaminx",
            metric="fifth turns",
            minutes=20,
            default=True,
            chain="minx",
        ),
        *stage_models("minx", "fifth turns", minutes=[1.8, 2.9, 25.4, 30.2]),
        *stage_models("kilo", "fifth turns", minutes=[0.7, 8.9]),
        ShippedModel(name="fto-48", puzzle="fto", metric="third turns", minutes=9.7, default=True),
    ],
    puzzles={
        "megaminx": "equisolve.puzzles.definitions.megaminx:named",
        "kilominx": "equisolve.puzzles.definitions.megaminx:named",
        "fto": "equisolve.puzzles.definitions.fto:named",
        "pyraminx": "equisolve.puzzles.definitions.pyraminx:named",
        "skewb": "equisolve.puzzles.definitions.skewb:named",
    },
    chains={
        "minx": {"puzzle": "megaminx", "subgroups": ["U F R BR BL L B DL", "U F R BR BL L", "U F R"]},
        "kilo": {"puzzle": "kilominx", "subgroups": ["U F R BR BL L"]},
        # Only a tip move turns a tip against its corner, so two shortest stages make a shortest solution.
        "tips-last": {"puzzle": "pyraminx", "subgroups": ["u l r b"]},
    },
    trainable=["equisolve.puzzles.stages.chains", "equisolve.puzzles.definitions.megaminx"],
)
