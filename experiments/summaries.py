"""Run a folder of benchmark configs, and keep their summaries in one small file, without the rows."""

import argparse
from pathlib import Path

from equisolve.benchmark import run_config
from equisolve.storage.files import header, read_json, write_json

ROOT = Path(__file__).parents[1]
FORMAT = ("summaries", 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="a folder in configs/benchmark, such as cover or shares")
    parser.add_argument("--only", default="*", help="a pattern for the configs' names")
    parser.add_argument("--data", type=Path, help="the folder with the public sets")
    parser.add_argument("--limit", type=int, help="the most cases of each set")
    parser.add_argument("--out", type=Path, help="default: experiments/results/FOLDER.json")
    options = parser.parse_args()
    out = options.out or ROOT / f"experiments/results/{options.folder}.json"
    sets = read_json(out, *FORMAT)["sets"] if out.exists() else {}
    for config in sorted((ROOT / "configs/benchmark" / options.folder).glob(f"{options.only}.yaml")):
        results = run_config(config, data=options.data, limit=options.limit)
        kept = {key: getattr(results, key) for key in ("config", "hardware", "solvers")}
        sets[config.stem] = kept | {"summary": results.summary()}
        write_json(out, header(*FORMAT) | {"sets": sets})
        print(results.table())


if __name__ == "__main__":
    main()
