"use strict";
// Elements, states and charts. Children are appended as nodes or as text, so no data is ever read as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const DRAWN = new Set(["svg", "rect", "text", "title", "polygon", "polyline", "line", "circle"]);
const COLOURS = ["#2b6cb8", "#c9633b", "#555555"];

function make(tag, attributes = {}, ...children) {
  const node = DRAWN.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const note = (...parts) => make("p", { class: "note" }, ...parts);
const fixed = (value, digits = 2) => value.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const withError = (value, error, digits = 2) => fixed(value, digits) + (error == null ? "" : ` ± ${fixed(error, digits)}`);
const percent = (share) => `${fixed(100 * share, Math.abs(share) < 0.1 ? 1 : 0)}%`;

// With a set of positions in `lit`, the other stickers fade.
function drawState(layout, text, lit = null) {
  const colours = (text.includes(" ") ? text.split(" ") : [...text]).slice(-layout.polygons.length);
  const corners = [...layout.polygons.flat(), ...layout.ignored.flat(), ...layout.labels];
  const [left, top] = [0, 1].map((axis) => Math.min(...corners.map((point) => point[axis])));
  const [width, height] = [left, top].map((low, axis) => Math.max(...corners.map((point) => point[axis])) - low);
  const unit = layout.lettered ? 0.3 : width / 40;
  const write = (x, y, words, size) => make("text", { x, y, class: "label", "font-size": size, "stroke-width": size / 5 }, words);
  const stickers = layout.polygons.flatMap((points, at) => {
    const fill = layout.palette[colours[at]];
    const faded = lit && !lit.has(at);
    if (fill === "none") return [];
    const shape = make("polygon", { points: points.join(" "), fill, class: faded ? "dim" : "lit" });
    const name = colours[at].slice(0, 4);
    return layout.lettered ? [shape, write(points[0][0] + 0.5, points[0][1] + 0.5, name, name.length > 2 ? 0.38 : 0.55)] : [shape];
  });
  return make("svg", { class: "state", role: "img", viewBox: [left - unit, top - unit, width + 2 * unit, height + 2 * unit].join(" ") },
    make("title", {}, text),
    ...layout.ignored.map((points) => make("polygon", { points: points.join(" "), class: "ignored" })),
    ...stickers,
    ...layout.labels.map(([x, y, words]) => write(x, y, words, unit * (words.length > 1 || layout.lettered ? 1.7 : 2.3))),
  );
}

// Axes with round ticks. Charts are narrow, so that their text stays readable on a phone.
function frame(values, xTitle, yTitle, labelRoom = 0) {
  const [low, high] = [Math.min(0, ...values), Math.max(1e-3, ...values)];
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => (high - low) / size <= 4);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step - 1e-9)];
  const y = (value) => 130 - (105 * (value / step - first)) / (last - first);
  const svg = make("svg", { class: "chart", role: "img", "aria-label": `${yTitle}, by ${xTitle}`, viewBox: `0 0 340 ${168 + labelRoom}` },
    make("text", { x: 2, y: 12, "text-anchor": "start" }, yTitle),
    make("text", { x: 190, y: 163 + labelRoom, "text-anchor": "middle" }, xTitle),
  );
  for (let tick = first; tick <= last; tick++) {
    const at = y(tick * step);
    svg.append(make("line", { x1: 44, x2: 336, y1: at, y2: at, stroke: tick ? "#e4e4e4" : "#777" }),
      make("text", { x: 40, y: at + 4, "text-anchor": "end" }, fixed(tick * step, Math.max(0, -Math.floor(Math.log10(step))))));
  }
  return [svg, y];
}

const slot = (i, count) => 44 + (292 * (i + 0.5)) / count;
function labelAxis(svg, labels, every = 1, slanted = false) {
  labels.forEach((label, i) => {
    const x = slot(i, labels.length);
    const placing = slanted ? { "text-anchor": "end", transform: `rotate(-40 ${x} 142)` } : { "text-anchor": "middle" };
    if (i % every === 0) svg.append(make("text", { x, y: 145, ...placing }, label));
  });
}

function drawBars(entries, xTitle, yTitle, { every = 1, marked = null } = {}) {
  const slanted = every === 1 && entries.some(([label]) => 7 * label.length > 292 / entries.length);
  const [svg, y] = frame(entries.map(([, value]) => value), xTitle, yTitle, slanted ? 16 : 0);
  const width = (0.8 * 292) / entries.length;
  entries.forEach(([label, value], i) => svg.append(make("rect", {
    x: slot(i, entries.length) - width / 2, width, y: y(Math.max(0, value)), height: Math.abs(y(value) - y(0)),
    fill: COLOURS[marked === null ? +(value < 0) : +(label === marked)],
  }, make("title", {}, `${label}: ${value}`))));
  labelAxis(svg, entries.map(([label]) => label), every, slanted);
  return svg;
}

// Of many moves, a chart has room for the 12 largest, and for the one that is marked.
function drawMoves(values, yTitle, marked = null) {
  const size = ([move, value]) => (move === marked ? Infinity : Math.abs(value));
  const all = Object.entries(values);
  const kept = new Set([...all].sort((a, b) => size(b) - size(a)).slice(0, 12));
  return drawBars(all.filter((entry) => kept.has(entry)), all.length > 12 ? `move (the 12 largest of ${all.length})` : "move", yTitle, { marked });
}

function drawLines(series, labels, xTitle, yTitle, { slanted = false, marked = null } = {}) {
  const [svg, y] = frame(Object.values(series).flat().filter((value) => value != null), xTitle, yTitle, slanted ? 44 : 0);
  const keys = Object.entries(series).map(([name, values], k) => {
    const points = values.flatMap((value, i) => (value == null ? [] : [[slot(i, labels.length), y(value)]]));
    svg.append(make("polyline", { points: points.join(" "), fill: "none", stroke: COLOURS[k], "stroke-width": 2, "stroke-dasharray": k === 2 ? "4 3" : "none" }),
      ...(points.length < 10 ? points : []).map(([cx, cy]) => make("circle", { cx, cy, r: 2.5, fill: COLOURS[k] })));
    if (values[marked] != null) svg.append(make("circle", { cx: slot(marked, labels.length), cy: y(values[marked]), r: 5, fill: COLOURS[1] }));
    return make("span", { style: `color: ${COLOURS[k]}` }, `━ ${name} `);
  });
  labelAxis(svg, labels, slanted ? 1 : Math.ceil(labels.length / 8), slanted);
  return make("figure", {}, svg, make("figcaption", {}, ...(keys.length > 1 ? keys : [])));
}
