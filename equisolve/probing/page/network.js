// The tables and charts about the whole network.
const WHOLE_NUMBERS = /^(channels|described|count|features|good|partial)/;

function drawTable(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (column, value) => {
    if (typeof value !== "number") return value ?? "–";
    return WHOLE_NUMBERS.test(column) ? value.toLocaleString("en") : fixed(value, { loss: 4, "solve rate": 3 }[column] ?? 2);
  };
  return make("table", {},
    make("thead", {}, make("tr", {}, ...columns.map((column) => make("th", { scope: "col" }, column === "point" ? "layer" : column)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {}, ...columns.map((column) => make("td", {}, cell(column, row[column])))))));
}

function setUpNetwork() {
  const { about } = data;
  const count = (number) => number.toLocaleString("en");
  byId("about").textContent =
    `The network has ${count(about.parameters)} parameters, with ${about.group > 1 ? about.group + "-fold" : "no"} weight sharing. ` +
    `Its loss (the policy's cross-entropy) is ${fixed(about.loss, 3)} on ${count(about.ablation_states)} states of random walks. ` +
    `Playing its likeliest move solves ${percent(about.solve_rate)} of ${about.ablation_scrambles} scrambles of 7 to 14 moves. ` +
    `Statements and the strongest states come from walks of ${about.settings.min_depth} to 26 moves, and ${count(about.settings.states)} states were searched.` +
    (about.group > 1 ? ` A feature's units agree under the symmetries to ${about.orbit_error.toExponential(0)}.` : "");
  for (const section of document.querySelectorAll("[data-needs]")) section.hidden = !data.tables[section.dataset.needs];
  for (const holder of document.querySelectorAll(".wide")) {
    holder.tabIndex = 0;
    holder.append(drawTable(data.tables[holder.id] ?? []));
  }
  const solvers = data.stages.filter(({ lengths }) => lengths.length);
  for (const name of Object.keys(solvers[0]?.curves ?? {})) {
    const left = [...Array(Math.max(...solvers.map(({ curves }) => curves[name].length))).keys()].reverse();
    const series = Object.fromEntries(solvers.map(({ solver, lengths, curves }) => [`${solver} (${lengths.length})`, left.map((turns) => curves[name][turns])]));
    byId("stage-charts").append(drawLines(series, left.map(String), "quarter turns left", name));
  }
  const points = Object.keys(about.channels);
  for (const quantity of new Set(data.probes.map((row) => row.quantity))) {
    const scores = (source) => points.map((point) => data.probes.find((row) => row.quantity === quantity && row.source === source && [point, "input"].includes(row.point)).r2);
    const series = { trained: scores("trained"), untrained: scores("untrained"), "raw input": scores("input") };
    byId("probe-charts").append(drawLines(series, points, "layer", `R² for ${quantity}`, { slanted: true }));
  }
}
