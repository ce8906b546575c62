#!/usr/bin/env python3
"""Opens a results folder's report.html in headless Chromium, and compiles its report.tex.

The page must raise no script error, ask for nothing, fit a narrow window and sort its tables.
Needs `chromium`, and `pdflatex` unless --no-latex is given.
"""

import argparse
import html
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

WATCH = """<script>
const problems = [];
addEventListener("error", (event) => problems.push(`script error: ${event.message}`), true);
addEventListener("securitypolicyviolation", (event) => problems.push(`request for ${event.blockedURI}`));
</script>"""

EXERCISE = """<script>
addEventListener("load", () => {
  if (document.documentElement.scrollWidth > innerWidth) problems.push("the page is wider than the window");
  let reordered = 0;
  for (const title of [...document.querySelectorAll("th.n")].slice(0, 200)) {
    const body = title.closest("table").tBodies[0];
    const cells = () => [...body.rows].map((row) => row.cells[title.cellIndex].textContent);
    const numbers = () => cells().map((text) => parseFloat(text.replace("\\u2212", "-"))).filter((x) => !isNaN(x));
    for (const [order, sign] of [["descending", -1], ["ascending", 1]]) {
      const before = cells();
      title.querySelector("button").click();
      const isSorted = numbers().every((x, at, all) => at === 0 || sign * (x - all[at - 1]) >= 0);
      if (!isSorted || title.ariaSort !== order) problems.push(`${title.textContent} is not ${order}`);
      if (cells().sort().join() !== [...before].sort().join()) problems.push(`${title.textContent} lost a row`);
      reordered += cells().join() !== before.join();
    }
  }
  if (reordered === 0) problems.push("no click changed an order");
  document.title = JSON.stringify(problems);
});
</script>"""


def page_problems(page: Path, scratch: Path, width: int) -> list[str]:
    copy = scratch / "page.html"
    text = page.read_text(encoding="utf-8").replace("<body>", f"<body>{WATCH}").replace("</body>", f"{EXERCISE}</body>")
    copy.write_text(text, encoding="utf-8")
    # Chromium's sandbox cannot start as root, which CI is.
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={scratch / 'profile'}"]
    command = ["chromium", *flags, f"--window-size={width},900", "--dump-dom", copy.as_uri()]
    document = subprocess.run(command, check=True, capture_output=True, encoding="utf-8", timeout=180).stdout
    verdict = re.search(r"<title>(\[.*?\])</title>", document)
    problems = json.loads(html.unescape(verdict[1])) if verdict else ["the checks did not run"]
    return [f"{page} at {width} pixels: {problem}" for problem in problems]


def latex_problems(source: Path, scratch: Path) -> list[str]:
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode", str(source.resolve())]
    done = subprocess.run(command, cwd=scratch, check=False, capture_output=True, errors="replace", timeout=600)
    return [f"{source}: {done.stdout[-800:]}"] if done.returncode else []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="RESULTS_DIR")
    parser.add_argument("--no-latex", action="store_true")
    arguments = parser.parse_args()
    problems = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for folder in arguments.folders:
            for width in (1300, 500):
                problems += page_problems(folder / "report.html", Path(scratch), width)
            if not arguments.no_latex:
                problems += latex_problems(folder / "report.tex", Path(scratch))
    print("\n".join(problems) or "The reports are sound.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
