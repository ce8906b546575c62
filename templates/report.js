"use strict";

// A click on a column's title sorts by it: numbers from the highest, text from A. Cells with no number go last.
document.addEventListener("click", (event) => {
  const title = event.target.closest("th");
  if (!title) return;
  const body = title.closest("table").tBodies[0];
  const isNumeric = title.classList.contains("n");
  const isAscending = title.ariaSort ? title.ariaSort === "descending" : !isNumeric;
  const sign = isAscending ? 1 : -1;
  const text = (row) => row.cells[title.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replace("−", "-").replace("<0.001", "0"));
  const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0;
  const byText = (a, b) => sign * text(a).localeCompare(text(b), undefined, { numeric: true });
  body.append(...[...body.rows].sort(isNumeric ? byNumber : byText));
  for (const other of title.parentElement.cells) other.ariaSort = null;
  title.ariaSort = isAscending ? "ascending" : "descending";
});

window.addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
});
