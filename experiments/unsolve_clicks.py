"""Time the game's answer to each click over HTTP, in games of random clicks that go on past each loss."""

import argparse
import json
import time
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread

import numpy as np

from equisolve.runtime.machine import describe_hardware
from equisolve.storage.files import header, write_json
from equisolve.sudoku.unsolve import Game, Server


def click(server: Server, seed: int, puzzle: str) -> tuple[bool, float]:
    began, connection = time.perf_counter(), HTTPConnection("127.0.0.1", server.server_address[1])
    connection.request("GET", f"/check?seed={seed}&puzzle={puzzle}")
    unique = json.load(connection.getresponse())["unique"]
    connection.close()
    return unique, 1000 * (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "results/unsolve-clicks.json")
    options, times = parser.parse_args(), []
    with Server(Game()) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        for seed in range(options.games):
            puzzle = server.game.grid(seed)["grid"]
            for cell in np.random.default_rng(seed).permutation(81):
                unique, taken = click(server, seed, fewer := f"{puzzle[:cell]}.{puzzle[cell + 1 :]}")
                puzzle = fewer if unique else puzzle
                times.append(taken)
        server.shutdown()
    figures = {"clicks": len(times), "median_ms": float(np.median(times)), "slowest_ms": max(times)}
    write_json(options.out, header("clicks", 1) | {"hardware": describe_hardware()} | figures)
    print(figures)


if __name__ == "__main__":
    main()
