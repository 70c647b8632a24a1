// The list of features, and one feature's view.
const featureKey = (point, channel) => `${point}/${channel}`;
const features = data.features.map((feature, i) => ({ ...feature, key: featureKey(feature.point, feature.channel), row: data.tables.features[i] }));
const featureName = (feature) => `${feature.point} #${feature.channel}`;
const featureCount = Object.values(data.about.channels).reduce((sum, count) => sum + count);
const UNDESCRIBED = "This report does not describe it. A larger --features would.";
const MEASURES = Object.entries({
  "R²": ["R² of the statement", 2, "Bars show one standard error of R² either way."],
  loss: ["loss without it", 4, "The loss is the rise in cross-entropy when the feature is replaced by its mean. Bars show one standard error either way; where they overlap, the order is chance."],
  "solve rate": ["solve rate without it", 3, "This is the change in the share of scrambles that greedy play solves, when the feature is replaced by its mean. Bars show one standard error either way."],
  "edit effect": ["effect of edits", 2, "This is the share of the predicted change that editing the state brings about. Only the best statements were checked. Bars show one standard error either way."],
  top: ["strongest activation", 1, "This is the highest activation among the states that were searched."],
  depth: ["depth where it fires", 1, "This is the mean length of the random walk to the states where it fires."],
  pieces: ["pieces it depends on", 1, "This is a noisy estimate from its strongest states."],
}).filter(([name]) => features.some(({ row }) => row[name] != null));

function shortStatement({ statement, row }) {
  if (row.top === null) return "It never fires in the states that were searched.";
  if (!statement) return "This report has no statements.";
  return { good: statement.text, partial: `In part: ${statement.text}`, none: `No good statement. At best: ${statement.text}` }[statement.quality];
}

// A word matches the start of one in the statement, except that a quality, a name or a number must be whole.
const QUALITIES = ["good", "partial", "none"];
const NAMES = new Set([...features.flatMap(({ moves }) => Object.keys(moves)), ...Object.keys(data.layouts.own.slots)]);
const FACES = new Set(data.layouts.own.lettered ? [] : data.layouts.own.labels.map(([, , face]) => face));

// The faces of a slot may come in any order, so UFR is URF.
function plainName(word) {
  const [, letters, number] = word.toUpperCase().replace(/[’′]/g, "'").match(/^(.*?)(\d*)$/s);
  const faces = letters.includes("-") ? letters.split("-") : [...letters];
  const isSlot = !FACES.has(letters) && faces.every((face) => FACES.has(face));
  return (isSlot ? faces.sort().join("-") : letters) + number;
}
const PLAIN_NAMES = new Set([...NAMES, ...FACES].map(plainName));

function matches(feature, word) {
  if (QUALITIES.includes(word.toLowerCase())) return feature.statement?.quality === word.toLowerCase();
  const text = feature.row.top === null ? shortStatement(feature) : feature.statement?.text ?? "";
  const own = [featureName(feature), feature.channel, text].join(" ").split(/,? /).flatMap((one) => [one, one.replace(/^\(|\)$/g, "")]);
  if (NAMES.has(word)) return own.includes(word);
  if (/\d$/.test(word) || PLAIN_NAMES.has(plainName(word))) return own.some((one) => plainName(one) === plainName(word));
  return own.some((one) => one.toLowerCase().startsWith(word.toLowerCase()));
}

// The scale covers the values, and the bars that are not wild. The others are cut off at its ends.
function scaleOf(scores) {
  const errors = scores.map(([, error]) => error).sort((a, b) => a - b);
  const widest = Math.max(5 * errors[Math.floor((errors.length - 1) / 2)], ...scores.map(([value, error]) => Math.abs(value) - 2 * error));
  const ends = scores.filter(([, error]) => error <= widest).flatMap(([value, error]) => [value - error, value + error]);
  return [Math.min(0, ...ends), Math.max(0, ...ends)];
}

function errorBar(value, error, low, high) {
  const x = (at) => 4 + 72 * Math.min(1, Math.max(0, (at - low) / (high - low || 1)));
  return make("svg", { class: "error", viewBox: "0 0 80 10", "aria-hidden": true },
    make("line", { x1: 4, x2: 76, y1: 5, y2: 5, stroke: "#ddd" }), make("line", { x1: x(0), x2: x(0), y1: 0, y2: 10, stroke: "#999" }),
    make("line", { x1: x(value - error), x2: x(value + error), y1: 5, y2: 5, stroke: COLOURS[0], "stroke-width": 4 }),
    make("circle", { cx: x(value), cy: 5, r: 2, fill: "#111" }));
}

// Returns the features that are listed, in order.
function showList(place) {
  const [measure, [, digits, meaning]] = MEASURES.find(([name]) => name === place.sort) ?? MEASURES[0];
  const words = (place.q ?? "").split(/,?\s+/).filter(Boolean);
  const [value, error] = [(feature) => feature.row[measure], (feature) => feature.row[`${measure} error`]];
  const listed = features.filter((feature) => (!place.point || feature.point === place.point) && words.every((word) => matches(feature, word)))
    .sort((a, b) => (value(a) == null) - (value(b) == null) || (place.order ? 1 : -1) * (value(a) - value(b)));
  const range = scaleOf(features.filter((feature) => value(feature) != null).map((feature) => [value(feature), error(feature) ?? 0]));
  for (const name of ["q", "point", "order"]) byId(name).value = place[name] ?? "";
  byId("sort").value = measure;
  byId("count").textContent = listed.length ? `${listed.length} of ${counted(featureCount, "feature")}.` : "No feature matches.";
  byId("sorting").textContent = meaning;
  byId("list").replaceChildren(...listed.map((feature) => make("li", {},
    make("a", { href: address({ view: "features", feature: feature.key }), "data-key": feature.key },
      make("b", {}, featureName(feature)),
      make("span", { class: "score" }, ...(value(feature) == null ? ["–"] : [errorBar(value(feature), error(feature) ?? 0, ...range), withError(value(feature), error(feature), digits)])),
      make("span", { class: `said ${feature.statement?.quality}` }, shortStatement(feature))))));
  return listed;
}

function drawExample(example) {
  const layout = data.layouts.own;
  const pieces = example.pieces.map(({ name, slot, home, joined }) =>
    name + (home ? " is solved" : name === slot ? " is twisted in its own slot" : ` is in the ${slot} slot`) + (joined ? " (joined)" : ""));
  const origin = example.depth === null ? "found by editing the others" : `${counted(example.depth, "random move")} from the goal`;
  const more = pieces.length > 4 ? `; and ${pieces.length - 4} more` : "";
  return make("figure", {},
    drawState(layout, example.facelets, { bright: example.pieces.map(({ slot }) => slot) }),
    make("figcaption", {}, make("b", {}, `Activation ${fixed(example.activation, 1)}, ${origin}. `), pieces.slice(0, 4).join("; ") + more));
}

function statementParts({ statement, check, untrained_r2, row }) {
  if (!statement) return [];
  const score = `${percent(statement.r2)} ± ${percent(statement.error)} of the variance on ${counted(statement.held_out, "held-out state")}`;
  const lead = { good: "It", partial: "No good statement was found. In part, it", none: "No good statement was found. At best, it" }[statement.quality];
  const parts = [
    make("p", { class: `statement ${statement.quality}` }, `${lead} ${statement.text}.`),
    note(`This explains ${score}. On an untrained network, the same search explains ${percent(untrained_r2)}. `,
      "A slot is named after the piece that belongs in it. Two neighbouring pieces are joined if they lie to each other as in the goal. ",
      "A move's outlook is how much the best sequences that start with it raise the pair heuristic, beside the other moves' outlooks."),
    make("h3", {}, "Is that the cause?"),
  ];
  if (!check) return [...parts, note("This was not tested. Only the best statements are, if small edits can change what they predict.")];
  return [...parts, make("ul", { id: "check" },
    make("li", {}, `Editing the state: in ${check.edits} small edits that change what the statement predicts, the feature moves by `,
      make("b", {}, `${percent(check.effect)} ± ${percent(check.effect_error)}`), " of the predicted amount. A cause would give 100%, and a mere correlation 0%.",
      check.others === null ? "" : ` Other edits move it ${percent(check.others)} as much as these do.`),
    check.move !== row.promotes ? "" : make("li", {}, `Ablating the feature: the edits that should raise it change the logit of ${check.move} by ${fixed(check.logit, 3)} in all. The part that passes through this unit is `,
      make("b", {}, withError(check.through_feature, check.through_error, 3)), ", which disappears when the unit is replaced by its mean."))];
}

function activityParts(feature) {
  if (feature.row.top === null) return [make("p", { class: "statement none" }, shortStatement(feature))];
  const examples = [...feature.examples];
  if (!examples.some(({ facelets }) => facelets === feature.maximised.facelets)) examples.push(feature.maximised);
  const key = data.about.stage_count > 1
    ? "Stickers that this stage cannot tell apart share a colour, and those that it ignores are blank. A bar marks a matching pair, and any squares below are parities."
    : data.layouts.own.lettered && "Each square shows a sticker's colour, and each slot has its name below it. Slots of one letter exchange pieces.";
  const goal = key ? [make("figure", {}, drawState(data.layouts.own, data.about.goal), make("figcaption", {}, make("b", {}, "The goal. "), key))] : [];
  return [
    ...statementParts(feature),
    make("h3", {}, "The states that excite it most"),
    note(data.about.group > 1 ? `The feature has a unit for each of ${data.about.group} symmetries. This page describes one, and turns each state to suit it. ` : "",
      "It depends most on the bright pieces. These marks are noisy estimates from random edits, so another seed would change the weaker ones."),
    drawLegend(),
    make("div", { class: "states" }, ...examples.map(drawExample), ...goal),
  ];
}

function effectParts({ row, loss, loss_error, moves, firing }) {
  const favours = row.promotes === null ? "It favours no move. " : `In its strongest states it favours ${row.promotes} most. `;
  return [
    make("h3", {}, "What it does"),
    note(favours, `Replacing it by its mean changes the loss by ${withError(loss, loss_error, 4)}. `,
      "It counts as firing when any of its units is half-way from its mean to its strongest activation."),
    make("div", { class: "charts" },
      row.promotes === null ? "" : drawMoves(moves, "The logit that it adds"),
      firing.some(Boolean) ? drawLines({ firing }, firing.map((_, i) => i + 1), "random moves from the goal", "share of states where it fires") : ""),
  ];
}

function showFeature(name, parts) {
  byId("detail").replaceChildren(make("a", { id: "all", href: address({ view: "features", feature: null }) }, "← All features"), make("h2", { tabindex: -1 }, name), ...parts);
}

function showFeatures(place, before) {
  const listed = showList(place);
  const chosen = Boolean(place.feature);
  const shown = chosen ? features.find(({ key }) => key === place.feature) : listed[0];
  const linkOf = (key) => [...byId("list").querySelectorAll("a")].find((link) => link.dataset.key === key);
  byId("features").classList.toggle("open", chosen);
  if (shown) showFeature(featureName(shown), [...activityParts(shown), ...effectParts(shown)]);
  else if (chosen) showFeature(place.feature.replace(/\/(?=\d+$)/, " #"), [make("p", { class: "statement none" }, UNDESCRIBED)]);
  else byId("detail").replaceChildren();
  linkOf(shown?.key)?.setAttribute("aria-current", "true");
  if (place.feature === before.feature && place.view === before.view) return;
  // On a narrow screen the feature takes the list's place, and the list gets it back.
  const link = linkOf(place.feature ?? before.feature);
  byId("detail").scrollTop = 0;
  if (link?.offsetParent) link.focus();
  else if (chosen) {
    byId("detail").querySelector("h2").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

function setUpFeatures() {
  const all = data.tables.statements?.at(-1);
  byId("summary").textContent =
    (features.length < featureCount ? `This report describes the ${features.length} that vary most in their layers, of ${featureCount} features. ` : "") +
    (all ? `Good statements (R² of 0.5 or more): ${all.good}. Partial ones (0.25 or more): ${all.partial}.` : "");
  byId("point").append(...Object.keys(data.about.channels).map((point) => make("option", { value: point }, point)));
  byId("sort").append(...MEASURES.map(([name, [title]]) => make("option", { value: name }, title)));
  for (const name of ["point", "sort", "order"]) byId(name).addEventListener("change", ({ target }) => go({ view: "features", [name]: target.value, feature: null }));
  byId("q").addEventListener("input", ({ target }) => go({ view: "features", q: target.value, feature: null }, { replace: true }));
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("list").addEventListener("keydown", (event) => {
    const sibling = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    const next = event.target.closest("li")?.[sibling]?.firstChild;
    if (!next) return;
    event.preventDefault();
    if (byId("detail").offsetParent) go({ feature: next.dataset.key }, { replace: true });
    else next.focus();
  });
}
