// Charts and tables. Names stand only in rows of text, which wrap, and never along an axis.

// Axes with round ticks. Charts are narrow, so that their text stays readable on a phone.
function frame(values, xTitle, yTitle) {
  const [low, high] = [Math.min(0, ...values), Math.max(1e-3, ...values)];
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => (high - low) / size <= 4);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step - 1e-9)];
  const y = (value) => 130 - (105 * (value / step - first)) / (last - first);
  const svg = make("svg", { class: "chart", role: "img", "aria-label": `${yTitle}, by ${xTitle}`, viewBox: "0 0 340 168" },
    make("text", { x: 2, y: 12, "text-anchor": "start" }, yTitle),
    make("text", { x: 190, y: 163, "text-anchor": "middle" }, xTitle),
  );
  for (let tick = first; tick <= last; tick++) {
    const at = y(tick * step);
    svg.append(make("line", { x1: 44, x2: 336, y1: at, y2: at, stroke: tick ? "#e4e4e4" : "#777" }),
      make("text", { x: 40, y: at + 4, "text-anchor": "end" }, fixed(tick * step, Math.max(0, -Math.floor(Math.log10(step))))));
  }
  return [svg, y];
}

// Each series has a value, or null, for each of the numbers.
function drawLines(series, numbers, xTitle, yTitle, marked = null) {
  const [svg, y] = frame(Object.values(series).flat().filter((value) => value != null), xTitle, yTitle);
  const x = (i) => 44 + (292 * (i + 0.5)) / numbers.length;
  const keys = Object.entries(series).map(([name, values], k) => {
    const points = values.flatMap((value, i) => (value == null ? [] : [[x(i), y(value)]]));
    svg.append(make("polyline", { points: points.join(" "), fill: "none", stroke: COLOURS[k], "stroke-width": 2, "stroke-dasharray": k === 2 ? "4 3" : "none" }),
      ...(points.length < 10 ? points : []).map(([cx, cy]) => make("circle", { cx, cy, r: 2.5, fill: COLOURS[k] })));
    if (values[marked] != null) svg.append(make("circle", { cx: x(marked), cy: y(values[marked]), r: 5, fill: COLOURS[1] }));
    return make("span", { style: `color: ${COLOURS[k]}` }, `━ ${name} `);
  });
  numbers.forEach((number, i) => {
    if (i % Math.ceil(numbers.length / 8) === 0) svg.append(make("text", { x: x(i), y: 145, "text-anchor": "middle" }, number));
  });
  return make("figure", {}, svg, make("figcaption", {}, ...(keys.length > 1 ? keys : [])));
}

// A bar for each of the largest few moves, and for the one that is marked.
function drawMoves(values, title, marked = null) {
  const all = Object.entries(values);
  const size = ([move, value]) => (move === marked ? Infinity : Math.abs(value));
  const shown = all.sort((a, b) => size(b) - size(a)).slice(0, 6).sort((a, b) => b[1] - a[1]);
  const largest = Math.max(1e-9, ...shown.map(([, value]) => Math.abs(value)));
  return make("figure", {},
    make("figcaption", {}, title + (all.length > shown.length ? `, for ${shown.length} of the ${all.length} moves` : "")),
    make("div", { class: "bars" }, ...shown.flatMap(([move, value]) => [
      make("span", {}, move),
      make("span", { class: "bar", style: `width: ${(100 * Math.abs(value)) / largest}%; background: ${COLOURS[+(move === marked || value < 0)]}` }),
      make("span", { class: "score" }, fixed(value))])));
}

function drawTable(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (column, value) => {
    if (typeof value !== "number") return value ?? "–";
    return /^(moves ahead|states|pairs|count|features|good|partial)/.test(column) ? value.toLocaleString("en") : fixed(value);
  };
  return make("table", {},
    make("thead", {}, make("tr", {}, ...columns.map((column) => make("th", { scope: "col" }, column === "point" ? "layer" : column)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {}, ...columns.map((column) => make("td", {}, cell(column, row[column])))))));
}
