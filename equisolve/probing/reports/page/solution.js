// One solution, move by move.
function driverParts(step) {
  const among = data.about.drivers_among ?? features.length;
  const scope = among < featureCount ? `Only the ${among} described features of ${featureCount} were tried. ` : "Every feature was tried. ";
  if (!step.drivers.length) return [note(scope, "Removing any one leaves this move as likely as it was.")];
  return [
    make("ul", { id: "drivers" }, ...step.drivers.map(([point, channel, drop]) => {
      const feature = features.find(({ key }) => key === featureKey(point, channel));
      if (!feature) return make("li", {}, `${featureName({ point, channel })} (${percent(drop)}): `, make("span", { class: "none" }, UNDESCRIBED));
      const link = make("a", { href: address({ view: "features", q: null, point: null, feature: feature.key }) }, featureName(feature));
      return make("li", {}, link, ` (${percent(drop)}): `, make("span", { class: feature.statement?.quality }, shortStatement(feature)));
    })),
    note(scope, "Each figure is the probability that the move loses when the feature is replaced by its mean.",
      data.about.group > 1 ? " A statement describes one of the feature's units, so here it may apply to a turned or mirrored puzzle." : ""),
  ];
}

function reasonParts({ move, reason: { sequence, preferred, kept, parted, joins } }, played) {
  const named = (pairs) => pairs.map(([a, b]) => `${a} with ${b}`).join(", ");
  const item = (kind, ...words) => make("li", {}, make("span", { class: `key ${kind}` }), ...words);
  const differs = sequence.findIndex((one, i) => one !== played[i]);
  const later = sequence.flatMap((_, i) => {
    const pairs = joins.filter(([, , after]) => after === i + 1);
    return pairs.length ? [item("joins", make("b", {}, `${i + 1}: `), `${sequence.slice(0, i + 1).join(" ")} would join ${named(pairs)}.`)] : [];
  });
  return [
    make("ul", { id: "reason" },
      item("kept", kept.length ? `${move} keeps ${counted(kept.length, "pair")}${kept.length > 6 ? "" : `: ${named(kept)}`}.` : `${move} keeps no joined pair.`),
      parted.length ? item("parted", `It parts ${named(parted)}.`) : "",
      ...later),
    note(`The program's best sequence from this move begins ${sequence.join(" ")}${joins.length ? "" : ", and that joins no new pair"}. `,
      differs < 0 ? "The solution plays the same. " : `The solution shares ${counted(differs, "move")} with it. `,
      preferred === move ? "The program would play this move too." : `The program would rather play ${preferred}, so it explains this move less well.`),
  ];
}

function drawStep({ state, move, reason }) {
  const links = !reason ? [] : [
    ...["kept", "parted"].flatMap((kind) => reason[kind].map((slots) => ({ slots, kind }))),
    ...reason.joins.map(([a, b, number]) => ({ slots: [a, b], kind: "joins", number })).reverse(),
  ];
  const bright = links.length ? links.flatMap(({ slots }) => slots) : null;
  const caption = move ? `The state before the move.${links.length ? " A pair is named by the slots that hold it here." : ""}` : "The last state.";
  return make("figure", {}, drawState(data.layouts.whole ?? data.layouts.own, state, { bright, links }), drawLegend(), make("figcaption", {}, caption));
}

const indexIn = (list, text) => (/^\d+$/.test(text ?? "") && Number(text) < list.length ? Number(text) : null);

// The bar of moves stays on the screen, and scrolls sideways to the current one.
function showMoves(steps, at) {
  const [list, last] = [byId("moves"), steps.length - 1];
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...steps.map(({ move, stage }, i) => make("li", {},
    data.about.stage_count > 1 && stage !== steps[i - 1]?.stage ? make("b", {}, `Stage ${stage} `) : "",
    make("a", { href: address({ step: String(i) }), class: "button", ...(i === at && { "aria-current": "step" }) }, move ?? "end"))));
  const current = list.querySelector("[aria-current]");
  list.scrollLeft = current.offsetLeft - (list.clientWidth - current.offsetWidth) / 2;
  if (hadFocus) current.focus({ preventScroll: true });
  byId("previous").href = address({ step: String(Math.max(0, at - 1)) });
  byId("next").href = address({ step: String(Math.min(last, at + 1)) });
}

function showSolution(place, before) {
  byId("walk").hidden = !data.followed.length;
  if (!data.followed.length) return byId("outcome").replaceChildren("This report follows no solution. Run equisolve probe again to get one.");
  const number = indexIn(data.followed, place.scramble) ?? 0;
  const { scramble, steps, failure } = data.followed[number];
  const at = indexIn(steps, place.step) ?? Math.max(0, steps.findIndex(({ stage }) => stage === data.about.stage));
  const [step, last, staged] = [steps[at], steps.length - 1, data.about.stage_count > 1];
  byId("scramble").value = number;
  byId("given").textContent = scramble || "the goal";
  byId("outcome").className = failure ? "statement partial" : "";
  byId("outcome").textContent = failure ? `Not solved: ${failure}.` : `Solved in ${counted(last, "step")} by beam search, and checked by replaying. A beam does not always play the likeliest move.`;
  showMoves(steps, at);
  const [rated, studied] = [Object.hasOwn(step.policy, step.move), step.stage === data.about.stage];
  const facts = [
    staged ? `This is stage ${step.stage} of ${data.about.stage_count}. ` : "",
    `So far, ${counted(step.solved, "piece is", "pieces are")} solved, and ${counted(step.joined, "pair of neighbours is", "pairs of neighbours are")} joined. `,
    step.value === null ? "" : `The value, which is the network's estimate of the moves left${staged ? " in this stage" : ""}, is ${fixed(step.value, 1)}. `,
    rated ? `The policy gives ${step.move} a probability of ${percent(step.policy[step.move])}. ` : "",
    studied || !step.move ? "" : `This report is on stage ${data.about.stage}, so it does not explain this move.`,
  ];
  const values = steps.map(({ value }) => value);
  // A shorter step must not pull the page up from under the reader.
  byId("step").style.minHeight = before.view === place.view ? `${Math.max(0, innerHeight - byId("step").getBoundingClientRect().top)}px` : 0;
  byId("step").replaceChildren(
    make("h2", {}, step.move ? `Step ${at + 1} of ${last}: ${step.move}` : failure ? "Stopped" : "Solved"),
    make("div", { class: "beside" },
      drawStep(step),
      make("div", {},
        ...(step.reason ? reasonParts(step, steps.slice(at).map(({ move }) => move)) : []),
        make("p", {}, ...facts),
        ...(step.move && studied ? [make("h3", {}, "The features that drove this move"), ...driverParts(step)] : []))),
    make("div", { class: "charts" },
      rated ? drawMoves(step.policy, "The policy's probability (orange: played)", step.move) : "",
      values.some((value) => value !== null) ? drawLines({ value: values }, steps.map((_, i) => i + 1), "step", "value (orange: this step)", at) : ""),
  );
}

function setUpSolution() {
  byId("choosing").hidden = data.followed.length < 2;
  byId("scramble").append(...data.followed.map(({ scramble }, i) => make("option", { value: i }, `${i + 1}. ${scramble.slice(0, 24)}`)));
  byId("scramble").addEventListener("change", ({ target }) => go({ scramble: target.value, step: null }));
  // A browser that follows such a link itself may scroll.
  const follow = (event, link, replace) => {
    event.preventDefault();
    go(placeOf(link.hash), { replace });
  };
  byId("stepper").addEventListener("click", (event) => {
    if (event.target.matches("a") && !(event.ctrlKey || event.metaKey || event.shiftKey)) follow(event, event.target, false);
  });
  addEventListener("keydown", (event) => {
    const link = byId({ ArrowLeft: "previous", ArrowRight: "next" }[event.key]);
    if (link?.offsetParent && !event.altKey && !event.metaKey && event.target.tagName !== "SELECT") follow(event, link, true);
  });
}
