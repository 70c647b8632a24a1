"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const WHOLE = new Set(["channel", "channels", "described", "count"]);
const DIGITS = { loss: 4, depth: 1, pieces: 1, top: 1, length: 1 };

// Children are appended as nodes or as text, so nothing in the data is ever read as markup.
function make(tag, attributes = {}, ...children) {
  const drawn = ["svg", "rect", "text", "title"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function format(column, value) {
  if (value === null || value === undefined) return "–";
  if (typeof value !== "number") return value;
  return WHOLE.has(column) ? value.toLocaleString("en") : value.toFixed(DIGITS[column] ?? 2);
}

// Returns the table's rows in the order of the data. Missing values sort last either way.
function fillTable(table, rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const lines = rows.map((row) => make("tr", {}, ...columns.map((c) => make("td", {}, format(c, row[c])))));
  const body = make("tbody", {}, ...lines);
  const headings = columns.map((column) => {
    const heading = make("th", { scope: "col" }, make("button", { type: "button" }, column));
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "descending" ? 1 : -1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const order = [...rows.keys()].sort((i, j) => {
        const [a, b] = [rows[i][column] ?? null, rows[j][column] ?? null];
        return (a === null) - (b === null) || sign * ((a > b) - (a < b));
      });
      body.append(...order.map((i) => lines[i]));
    });
    return heading;
  });
  table.append(make("thead", {}, make("tr", {}, ...headings)), body);
  return lines;
}

function drawCube(example) {
  const lit = new Set(example.pieces.flatMap((piece) => data.slots[piece.slot]));
  const stickers = [...example.facelets].map((face, at) => {
    const [row, column] = data.net[Math.floor(at / 9)];
    const bright = lit.has(at);
    return make("rect", {
      x: 3.1 * column + (at % 3) + 0.05, y: 3.1 * row + Math.floor((at % 9) / 3) + 0.05, width: 0.9, height: 0.9,
      class: bright ? "lit" : "dim", fill: data.colours[face], "fill-opacity": bright ? 1 : at % 9 === 4 ? 0.45 : 0.16,
      stroke: bright ? "#111" : "#ccc", "stroke-width": bright ? 0.12 : 0.04,
    });
  });
  const pieces = example.pieces.map(
    (piece) => piece.name + (piece.home ? " home" : ` at ${piece.slot}`) + (piece.joined ? " (joined)" : ""),
  );
  const origin = example.depth === null ? "by search" : `depth ${example.depth}`;
  return make("figure", {},
    make("svg", { viewBox: "-0.1 -0.1 12.5 9.4", role: "img" }, make("title", {}, example.facelets), ...stickers),
    make("figcaption", {}, make("b", {}, `${example.activation.toFixed(1)}, ${origin}. `), pieces.join(", ")),
  );
}

function drawBars(entries) {
  const values = entries.map(([, value]) => value);
  const [top, bottom] = [Math.max(1e-9, ...values), Math.min(0, ...values)];
  const [step, y] = [480 / entries.length, (value) => 14 + (60 * (top - value)) / (top - bottom)];
  const marks = entries.flatMap(([label, value], i) => [
    make("rect", {
      x: step * (i + 0.1), width: step * 0.8, y: y(Math.max(0, value)), height: Math.abs(y(value) - y(0)),
      fill: value < 0 ? "#c9633b" : "#2b6cb8",
    }, make("title", {}, `${label}: ${value}`)),
    make("text", { x: step * (i + 0.5), y: 88 }, label),
  ]);
  const highest = make("text", { x: step * (Math.max(0, values.indexOf(top)) + 0.5), y: 10 }, top.toFixed(2));
  return make("svg", { class: "chart", viewBox: "-6 0 492 92", role: "img" }, ...marks, highest);
}

function showFeature(index) {
  const feature = data.features[index];
  lines.forEach((line, i) => {
    line.setAttribute("aria-selected", i === index);
    line.tabIndex = i === index ? 0 : -1;
  });
  byId("detail").replaceChildren(
    make("h3", {}, `${feature.point}, channel ${feature.channel}`),
    make("div", { class: "cubes" }, ...[...feature.examples, feature.maximised].map(drawCube)),
    make("h4", {}, "What it adds to each move's logit"),
    drawBars(Object.entries(feature.moves)),
    make("h4", {}, "The share of states where it fires, by depth"),
    drawBars(feature.firing.map((share, i) => [String(i + 1), share])),
  );
}

const visible = () => [...byId("features").tBodies[0].rows].filter((line) => !line.hidden);
const { about } = data;
document.title = byId("title").textContent = `What ${about.model} has learned`;
byId("about").textContent =
  `${about.parameters.toLocaleString("en")} parameters, with ${about.group > 1 ? about.group + "-fold" : "no"} weight sharing. ` +
  `The strongest states are from ${about.settings.states.toLocaleString("en")} at depths ${about.settings.min_depth} to 26. ` +
  `Whole, the network has a loss of ${about.loss.toFixed(3)} on ${about.ablation_states.toLocaleString("en")} states, and greedy rollout ` +
  `solves ${Math.round(100 * about.solve_rate)}% of ${about.ablation_scrambles} scrambles of 7 to 14 moves.` +
  (about.group > 1 ? ` Units of one orbit agree to ${about.orbit_error.toExponential(0)}.` : "");

const { features, ...others } = data.tables;
const lines = fillTable(byId("features"), features);
for (const [name, rows] of Object.entries(others)) fillTable(byId(name), rows);
for (const [name, png] of Object.entries(data.images)) byId(`${name}-image`)?.setAttribute("src", `data:image/png;base64,${png}`);

lines.forEach((line, index) => {
  line.addEventListener("click", () => showFeature(index));
  line.addEventListener("keydown", (event) => {
    const shown = visible();
    const next = shown[shown.indexOf(line) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    next.click();
    next.focus();
  });
});
byId("point").append(...Object.keys(about.channels).map((point) => make("option", { value: point }, point)));
byId("point").addEventListener("change", ({ target }) => {
  lines.forEach((line, i) => { line.hidden = target.value !== "" && features[i].point !== target.value; });
  visible()[0].click();
});
[...byId("features").tHead.rows[0].cells].find((cell) => cell.textContent === "loss").click();
visible()[0].click();
