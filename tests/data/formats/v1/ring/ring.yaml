version: 1
moves: {a: (0 1 2), b: (1 2 3), c: (2 3 4), d: (3 4 5), e: (4 5 0), f: (5 0 1)}
goal: red green blue red green blue
symmetries: {turn: (0 1 2 3 4 5)}
