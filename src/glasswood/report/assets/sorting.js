// A heading's button sorts the table by the numbers in its cells' data-sort.
function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];
  headings.forEach((heading, column) => {
    heading.querySelector("button").addEventListener("click", () => {
      const was = heading.getAttribute("aria-sort");
      const descending = was ? was === "ascending" : heading.classList.contains("number");
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
      const key = (row) => Number(row.cells[column].dataset.sort) * (descending ? -1 : 1);
      table.tBodies[0].append(...[...rows].sort((a, b) => key(a) - key(b)));
    });
  });
}
