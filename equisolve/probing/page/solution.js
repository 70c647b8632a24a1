// One solution, move by move.
function driverParts(step) {
  if (step.stage !== data.about.stage) return [note(`This report is on stage ${data.about.stage}, so it knows no features of stage ${step.stage}.`)];
  if (!step.drivers.length) return [note("Removing any one feature leaves this move as likely as it was.")];
  return [
    note("Each figure is the probability that the move loses when the feature is replaced by its mean.",
      data.about.group > 1 ? " A statement describes one of the feature's units, so here it may apply to a turned or mirrored puzzle." : ""),
    make("ul", { id: "drivers" }, ...step.drivers.map(([point, channel, drop]) => {
      const feature = features.find(({ key }) => key === featureKey(point, channel));
      const link = make("a", { href: address({ view: null, q: null, point: null, feature: feature.key }) }, featureName(feature));
      return make("li", {}, link, ` (${percent(drop)}): `, make("span", { class: feature.statement?.quality }, shortStatement(feature)));
    })),
  ];
}

function showSolution(place) {
  byId("walk").hidden = !data.followed.length;
  if (!data.followed.length) return byId("outcome").replaceChildren("This report follows no solution. Run equisolve probe again to get one.");
  const number = data.followed[place.scramble] ? Number(place.scramble) : 0;
  const { scramble, steps, failure } = data.followed[number];
  const at = steps[place.step] ? Number(place.step) : 0;
  const [step, last, staged] = [steps[at], steps.length - 1, data.about.stage_count > 1];
  const wasInMoves = byId("moves").contains(document.activeElement);
  byId("scramble").value = number;
  byId("given").textContent = scramble || "the goal";
  byId("outcome").className = failure ? "statement partial" : "";
  byId("outcome").textContent = failure ? `Not solved: ${failure}.` : `Solved in ${last} steps by beam search, and checked by replaying them. A beam does not always play the likeliest move.`;
  byId("moves").replaceChildren(...steps.map(({ move, stage }, i) => make("li", {},
    staged && stage !== steps[i - 1]?.stage ? make("b", {}, `Stage ${stage} `) : "",
    make("a", { href: address({ step: i }), class: "button", ...(i === at && { "aria-current": "step" }) }, move ?? "end"))));
  if (wasInMoves) byId("moves").querySelector("[aria-current]").focus();
  byId("previous").href = address({ step: Math.max(0, at - 1) });
  byId("next").href = address({ step: Math.min(last, at + 1) });
  const facts = [
    staged ? `This is stage ${step.stage} of ${data.about.stage_count}. ` : "One network solves it all, in a single stage. ",
    `So far, ${step.solved} pieces are solved, and ${step.joined} pairs of neighbours are joined. `,
    step.value === null ? "" : `The value, which is the network's estimate of the moves left${staged ? " in this stage" : ""}, is ${fixed(step.value, 1)}. `,
    step.move in step.policy ? `The policy gives ${step.move} a probability of ${percent(step.policy[step.move])}.` : "",
  ];
  const values = steps.map(({ value }) => value);
  byId("step").replaceChildren(
    make("h2", {}, step.move ? `Step ${at + 1} of ${last}: ${step.move}` : failure ? "Stopped" : "Solved"),
    make("p", {}, ...facts),
    make("div", { class: "charts" },
      make("figure", {}, drawState(data.layouts.whole ?? data.layouts.own, step.state), make("figcaption", {}, step.move ? "The state before the move." : "The last state.")),
      step.move in step.policy ? drawMoves(step.policy, "policy's probability (orange: played)", step.move) : "",
      values.some((value) => value !== null) ? drawLines({ value: values }, steps.map((_, i) => String(i + 1)), "step", "value (orange: this step)", { marked: at }) : ""),
    ...(step.move ? [make("h3", {}, "The features that drove this move"), ...driverParts(step)] : []),
  );
}

function setUpSolution() {
  byId("choosing").hidden = data.followed.length < 2;
  byId("scramble").append(...data.followed.map(({ scramble }, i) => make("option", { value: i }, `${i + 1}. ${scramble.slice(0, 24)}`)));
  byId("scramble").addEventListener("change", ({ target }) => go({ scramble: target.value, step: null }));
  addEventListener("keydown", (event) => {
    const link = byId({ ArrowLeft: "previous", ArrowRight: "next" }[event.key]);
    if (link?.offsetParent && !event.altKey && !event.metaKey && event.target.tagName !== "SELECT") location.replace(link.href);
  });
}
