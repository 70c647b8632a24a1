from equisolve.cube.puzzle import Cube, random_states
