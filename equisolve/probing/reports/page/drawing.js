"use strict";
// Elements and states. Children are appended as nodes or as text, so no data is ever read as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const DRAWN = new Set(["svg", "text", "title", "polygon", "polyline", "line", "circle", "path", "g"]);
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

const counted = (number, noun, nouns = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : nouns}`;
const listOf = (words) => new Intl.ListFormat("en-GB").format(words);

// A state's text escapes the name of a colour as a URL does.
const nameOf = (word) => new URLSearchParams(`name=${word.replace(/[+&]/g, encodeURIComponent)}`).get("name");

// A colour's tag is its name if all names fit a sticker, and otherwise its number in the legend.
function tagsOf({ palette }) {
  const words = Object.keys(palette);
  const short = words.every((word) => nameOf(word).length <= 3);
  return new Map(words.map((word, i) => [word, short ? nameOf(word) : String(i + 1)]));
}

// A puzzle without a net has a legend.
function drawLegend() {
  const layout = data.layouts.whole ?? data.layouts.own;
  if (!layout.lettered) return "";
  return make("ul", { class: "legend", "aria-label": "Colours" }, ...[...tagsOf(layout)].map(([word, tag]) =>
    make("li", {}, make("span", { class: "swatch", style: `background: ${layout.palette[word]}` }, tag), tag === nameOf(word) ? "" : nameOf(word))));
}

const middle = (points) => [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);

// A link joins the nearest stickers of two slots. Where they lie apart it bends, so that links in a row stay distinct.
function drawLink(layout, unit, { slots, kind, number }) {
  const raised = layout.lettered ? 0.6 : 0; // above the sticker's tag
  const [ones, others] = slots.map((slot) => layout.slots[slot].map((at) => middle(layout.polygons[at])).map(([x, y]) => [x, y - raised]));
  const length = ([[x, y], [u, v]]) => Math.hypot(u - x, v - y);
  const [nearest] = ones.flatMap((one) => others.map((other) => [one, other])).sort((a, b) => length(a) - length(b));
  const [[x, y], [u, v]] = nearest;
  const bend = number || layout.lettered ? 0.25 : 0;
  const d = `M${x} ${y}Q${(x + u) / 2 + bend * (v - y)} ${(y + v) / 2 - bend * Math.abs(u - x)} ${u} ${v}`;
  const ends = number ? nearest : [];
  return make("g", { class: `link ${kind}` }, make("title", {}, slots.join(" and ")), make("path", { d, class: "halo" }), make("path", { d }),
    ...ends.flatMap(([cx, cy]) => [make("circle", { cx, cy, r: 1.1 * unit }), make("text", { x: cx, y: cy, "font-size": 1.7 * unit }, number)]));
}

// With a list of slots in `bright`, the other stickers fade.
function drawState(layout, text, { bright = null, links = [] } = {}) {
  const colours = (text.includes(" ") ? text.split(" ") : [...text]).slice(-layout.polygons.length);
  const lit = bright && new Set(bright.flatMap((slot) => layout.slots[slot]));
  const corners = [...layout.polygons.flat(), ...layout.ignored.flat(), ...layout.labels];
  const [left, top] = [0, 1].map((axis) => Math.min(...corners.map((point) => point[axis])));
  const [width, height] = [left, top].map((low, axis) => Math.max(...corners.map((point) => point[axis])) - low);
  const [unit, tags] = [layout.lettered ? 0.25 : width / (layout.centres?.length ? 60 : 40), tagsOf(layout)];
  const write = (x, y, words, size) => make("text", { x, y, class: "label", "font-size": size, "stroke-width": size / 5 }, words);
  const stickers = layout.polygons.flatMap((points, at) => {
    const fill = layout.palette[colours[at]];
    if (fill === "none") return [];
    const shape = make("polygon", { points: points.join(" "), fill, class: lit && !lit.has(at) ? "dim" : "lit" });
    return layout.lettered ? [shape, write(...middle(points), tags.get(colours[at]), 0.45)] : [shape];
  });
  const room = layout.lettered && links.length ? 0.6 + width / 8 : 0;
  return make("svg", { class: "state", role: "img", viewBox: [left - unit, top - unit - room, width + 2 * unit, height + 2 * unit + room].join(" ") },
    make("title", {}, text),
    ...layout.ignored.map((points) => make("polygon", { points: points.join(" "), class: "ignored" })),
    ...(layout.centres ?? []).map(([points, fill]) => make("polygon", { points: points.join(" "), fill, class: "centre" })),
    ...stickers,
    ...layout.labels.map(([x, y, words]) => write(x, y, words, unit * (words.length > 1 || layout.lettered ? 1.8 : 2.3))),
    ...links.map((link) => drawLink(layout, unit, link)),
  );
}
