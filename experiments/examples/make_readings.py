"""Writes readings.csv and readings-later.csv: invented daily readings from 30 pumps, with rare faults."""

import datetime
import random
from pathlib import Path

HEADER = "pump,day,shift,load,temperature,vibration,pressure,power,status"


def reading(pump: int, day: int, rng: random.Random) -> str:
    is_faulty = rng.random() < 0.04
    shift = rng.choice(["early", "late", "night"])
    load = rng.uniform(20, 100)
    temperature = 40 + 0.25 * load + pump % 7 + rng.gauss(0, 2) + 9 * is_faulty
    vibration = rng.lognormvariate(0.8 * is_faulty, 0.3)
    pressure = "" if rng.random() < 0.02 else f"{rng.gauss(5, 0.4):.2f}"
    power = 2 + 0.1 * load + 0.004 * max(load - 60, 0) ** 2 + (shift == "night") + rng.gauss(0, 0.5)
    date = datetime.date(2024, 1, 1) + datetime.timedelta(day)
    status = "fault" if is_faulty else "ok"
    return f"P{pump:02},{date},{shift},{load:.1f},{temperature:.1f},{vibration:.2f},{pressure},{power:.2f},{status}"


def main() -> None:
    rng = random.Random(1)
    for name, days in [("readings.csv", range(30)), ("readings-later.csv", range(30, 40))]:
        rows = [reading(pump, day, rng) for day in days for pump in range(1, 31)]
        Path(__file__).with_name(name).write_text("\n".join([HEADER, *rows, ""]))


if __name__ == "__main__":
    main()
