"""What every target uses: the benchmark's settings and files, and the claims that it yields."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from measure import Cost, Entrant, race

BENCH = Path(__file__).resolve().parent
SHAPING, CALLS = BENCH / "shaping", BENCH / "calls"


@dataclass(frozen=True)
class Claim:
    """A measured ratio, and the bound that it should keep to."""

    what: str
    ratio: float
    bound: float
    is_ceiling: bool = False

    @property
    def holds(self) -> bool:
        return self.ratio <= self.bound if self.is_ceiling else self.ratio >= self.bound


@dataclass(frozen=True)
class Bench:
    build: Path
    records: int
    rounds: int
    workloads: list[str]
    staal_workloads: list[str]
    adapter_workloads: list[str]
    is_smoke: bool

    def race(self, *heats: list[Entrant], repeat: int = 1) -> dict[str, Cost]:
        return race(self.build / "bench" / "stopwatch", list(heats), self.rounds * repeat)

    def program(self, name: str) -> Path:
        return self.build / "bench" / name

    def write(self, name: str, text: str) -> Path:
        path = self.build / "bench" / name
        path.write_text(text, encoding="utf-8")
        return path

    def runlet(self, name: str, program: Path, config: Path) -> Entrant:
        return Entrant(name, [self.build / "runlet", "run", program, "--config", config])

    def orders(self, records: int, *flags: str) -> Path:
        """The data, made once and kept until its generator changes."""
        generator = SHAPING / "make_data.py"
        path = self.build / "bench" / f"orders-{records}{''.join(flags)}.json"
        if not path.exists() or path.stat().st_mtime < generator.stat().st_mtime:
            partial = path.with_suffix(".partial")
            subprocess.run([sys.executable, generator, str(records), partial, *flags], check=True)
            partial.rename(path)
        return path


def show(label: str, costs: dict[str, Cost]) -> None:
    cells = (
        f"{name} {cost.seconds * 1000:7.{3 if cost.seconds < 0.01 else 1}f} ms"
        f" {cost.peak_mib:4.0f} MiB"
        for name, cost in costs.items()
    )
    print(f"  {label:16}", " | ".join(cells), flush=True)


def show_rates(things: str, count: int, costs: dict[str, Cost]) -> None:
    rates = (f"{name} {count / cost.seconds:,.0f}" for name, cost in costs.items())
    print(f"  {things + ' a second':16}", " | ".join(rates), flush=True)
