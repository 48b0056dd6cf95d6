// Sorts and filters the rows that the page already has. It never makes markup from text.
const table = document.getElementById("defects");
const [search, state, grouped] = ["search", "state", "grouped"].map((id) => document.getElementById(id));
const headers = [...table.tHead.rows[0].cells];
const headings = new Map([...table.querySelectorAll("tbody.component")].map((it) => [it.dataset.component, it]));
const defects = [...table.querySelectorAll("tbody.defect")].map((body) => {
  const cells = [...body.rows[0].cells];
  return {
    body,
    keys: cells.map((cell) => cell.dataset.key),
    text: [...cells.map((cell) => cell.querySelector("svg") ? "" : cell.textContent), body.dataset.search].join(" ").toLowerCase(),
  };
});
const collator = new Intl.Collator("en", { numeric: true });
let column = null; // the page's own order, until a header is clicked
let direction = 1;

function show() {
  const words = search.value.toLowerCase().split(/\s+/);
  const shown = defects
    .filter(({ body, text }) => ["", body.dataset.state].includes(state.value) && words.every((word) => text.includes(word)))
    .sort((a, b) => column === null ? 0 : !a.keys[column] - !b.keys[column] || direction * collator.compare(a.keys[column], b.keys[column]));
  // A component stands where its first defect would.
  const groups = Map.groupBy(shown.map(({ body }) => body), (body) => body.dataset.component);
  for (const [component, bodies] of groups) headings.get(component).querySelector(".count").textContent = bodies.length;
  const bodies = grouped.checked
    ? [...groups].flatMap(([component, members]) => [headings.get(component), ...members])
    : shown.map(({ body }) => body);
  for (const body of [...table.tBodies]) body.remove();
  table.append(...bodies);
  document.getElementById("shown").textContent = `${shown.length} of ${defects.length} shown`;
}

headers.forEach((header, position) => {
  header.addEventListener("click", () => {
    direction = position === column ? -direction : Number(header.dataset.first ?? 1);
    for (const each of headers) each.ariaSort = null;
    header.ariaSort = direction > 0 ? "ascending" : "descending";
    column = position;
    show();
  });
});
for (const control of [search, state, grouped]) control.addEventListener("input", show);
for (const { body } of defects) {
  const button = body.querySelector("button");
  button?.addEventListener("click", () => {
    body.rows[1].hidden = !body.rows[1].hidden;
    button.ariaExpanded = String(!body.rows[1].hidden);
  });
}
show();
