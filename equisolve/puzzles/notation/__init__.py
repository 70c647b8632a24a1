"""How states and solutions are written and drawn: scrambles, colourings, files and pictures."""
