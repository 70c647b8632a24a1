version: 1
puzzle: cube-htm
subgroups:
  - U D R2 L2 F2 B2
  - [U2, D2, R2, L2, F2, B2]
