from .solver import (
    Result as Result,
    generate as generate,
    judge as judge,
    solve as solve,
    solve_file as solve_file,
)
