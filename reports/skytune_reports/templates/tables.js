"use strict";

// A cell sorts by its data-value, or else by its text.
function sortKey(cell) {
  const text = cell.dataset.value ?? cell.textContent.trim();
  return text !== "" && !Number.isNaN(Number(text)) ? Number(text) : text;
}

function compareKeys(a, b) {
  if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
  return typeof a === "number" ? a - b : a.localeCompare(b, undefined, { numeric: true });
}

// A spreadsheet would run a cell that starts like a formula.
function csvCell(value) {
  if (typeof value === "number") return String(value);
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

for (const box of document.querySelectorAll(".listing")) {
  const body = box.querySelector("tbody");
  const headings = [...box.querySelectorAll("th")];
  const names = headings.map((heading) => heading.textContent.trim());
  const rows = [...body.rows];

  headings.forEach((heading, column) => {
    heading.querySelector("button").onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => [sortKey(row.cells[column]), row]);
      body.append(...keyed.sort((a, b) => sign * compareKeys(a[0], b[0])).map((each) => each[1]));
    };
  });

  // Every word must be found: COLUMN=VALUE as a whole cell, and any other as part of one.
  box.querySelector("input").oninput = (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const cells = [...row.cells].map((cell) => cell.textContent.trim().toLowerCase());
      row.hidden = !words.every((word) =>
        cells.some((cell, i) => cell.includes(word) || `${names[i].toLowerCase()}=${cell}` === word),
      );
    }
    const shown = rows.filter((row) => !row.hidden).length;
    box.querySelector("output").value = `${shown} of ${rows.length} rows`;
  };

  box.querySelector("a").onclick = (event) => {
    const shown = [...body.rows].filter((row) => !row.hidden);
    // Only measurements become numbers, so that a value such as 007 keeps its spelling.
    const valueOf = (cell) => (cell.dataset.value ? sortKey(cell) : cell.textContent.trim());
    const lines = [names, ...shown.map((row) => [...row.cells].map(valueOf))];
    const text = lines.map((line) => line.map(csvCell).join(",") + "\r\n").join("");
    event.target.href = "data:text/csv;charset=utf-8," + encodeURIComponent(text);
  };
}
