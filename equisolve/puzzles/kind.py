"""What permutation puzzles in general add to the library."""

from equisolve.kinds import Kind, ShippedModel

KIND = Kind(
    commands="equisolve.puzzles.commands:add_commands",
    models=[
        ShippedModel(name="megaminx-60", puzzle="megaminx", metric="fifth turns", minutes=20, default=True)
    ],
    puzzles={"megaminx": "equisolve.puzzles.megaminx:named"},
    trainable=["equisolve.puzzles.chains", "equisolve.puzzles.megaminx"],
)
