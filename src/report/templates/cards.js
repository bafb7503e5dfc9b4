"use strict";
// Only one page of rows is ever in the document, which keeps a deck of thousands quick.
const PAGE = 100;
const data = JSON.parse(document.getElementById("card-data").textContent);
const [find, theme, policy, count, more, table] =
  ["find", "theme", "policy", "count", "more", "cards"].map((id) => document.getElementById(id));

const percent = (share) => (100 * share).toFixed(share > 0 && share < 0.001 ? 3 : 1) + "%";
const text = (title, field) => ({ title, key: (card) => card[field], show: String });
const figure = (title, place, show) => {
  const estimate = (card) => card.figures[policy.selectedIndex][place];
  return { title, show, estimate, key: (card) => estimate(card)?.[0] ?? null };
};
const weightOrder = { max: Infinity, prime: 1e8 };
const columns = [
  text("Card", "id"),
  text("Text", "text"),
  text("Theme", "theme"),
  { title: "Weight", key: (card) => weightOrder[card.weight.toLowerCase()] ?? Number(card.weight), show: (_, card) => card.weight },
  figure("Reach", 0, percent),
  figure("Yes rate", 1, percent),
  figure("Divergence", 2, (value) => Math.max(0, value).toFixed(3)),
  figure("Kills", 3, percent),
  figure("Repeats", 4, (turns) => turns.toFixed(1)),
  ...(data.has_dynasties ? [figure("Seen by reign", 5, String)] : []),
];
const collator = new Intl.Collator(undefined, { numeric: true });
let [sortBy, direction, shown] = [null, 1, PAGE];

function compare(left, right) {
  const [a, b] = [sortBy.key(left), sortBy.key(right)];
  if (a === null || b === null) return (a === null) - (b === null);
  return direction * (typeof a === "string" ? collator.compare(a, b) : (a > b) - (a < b));
}

function draw() {
  const words = find.value.toLowerCase();
  const cards = data.cards.filter((card) => card.words.includes(words) && (!theme.selectedIndex || card.theme === theme.value));
  if (sortBy) cards.sort(compare);
  const body = document.createElement("tbody");
  for (const card of cards.slice(0, shown)) {
    const row = body.insertRow();
    columns.forEach((column, index) => {
      const [cell, value, estimate] = [row.insertCell(), column.key(card), column.estimate?.(card)];
      cell.textContent = value === null ? "–" : column.show(value, card);
      if (index > 2) cell.className = "figure";
      if (estimate) cell.title = `${column.show(estimate[1])} to ${column.show(estimate[2])}`;
    });
  }
  table.tBodies[0].replaceWith(body);
  count.textContent = `${Math.min(shown, cards.length)} of ${cards.length} cards`;
  more.hidden = shown >= cards.length;
}

const header = table.tHead.insertRow();
columns.forEach((column, index) => {
  const cell = header.appendChild(document.createElement("th"));
  const button = cell.appendChild(document.createElement("button"));
  if (index > 2) cell.className = "figure";
  button.textContent = column.title;
  button.onclick = () => {
    direction = sortBy === column ? -direction : index > 2 ? -1 : 1;
    sortBy = column;
    for (const other of header.cells) other.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    draw();
  };
});
for (const card of data.cards) card.words = [card.id, card.bearer, card.text, card.theme].join("\n").toLowerCase();
for (const name of ["all", ...new Set(data.cards.map((card) => card.theme).filter(Boolean))]) theme.add(new Option(name, name));
for (const name of data.policies) policy.add(new Option(name, name));
for (const control of [find, theme, policy]) control.oninput = () => { shown = PAGE; draw(); };
more.onclick = () => { shown += 5 * PAGE; draw(); };
draw();
