// The findings, and the tables and charts that they rest on.
function describeProgram({ program, about }) {
  const weights = Object.entries(program.weights).map(([score, weight]) => `${fixed(weight, 3)} × ${score}`);
  byId("weights").textContent =
    `Here a sequence's worth is ${weights.join(" + ").replaceAll("+ −", "− ")}, and the moves ahead have the weights ${listOf(program.steps.map((step) => fixed(step, 1)))}. ` +
    (program.idle ? `A move that changes nothing gets the logit ${fixed(program.idle, 1)}. ` : "") +
    `For each first move and length, it keeps up to ${counted(program.width, "sequence")} that the pair heuristic likes best.`;
  byId("sample").textContent =
    `The weights were fitted on ${counted(program.fitted, "state")}, and all figures are of ${counted(program.held_out, "other")}. ` +
    `The share explained is ${withError(program.explained, program.error)}, and states in which the network is sure count most in it. In the median state it is ${fixed(program.median)}. ` +
    `Knowing only the move that undoes the walk explains ${fixed(program.by_walk)}. ` +
    `A program solves one of ${counted(about.ablation_scrambles, "scramble")} of 7 to 14 moves if its likeliest moves reach the goal within 16.`;
}

function setUpFindings() {
  const { about, plan } = data;
  byId("said").append(...data.tables.findings.map(({ finding }) => make("li", {}, finding)));
  byId("about").textContent =
    `The network has ${counted(about.parameters, "parameter")}, with ${about.group > 1 ? about.group + "-fold" : "no"} weight sharing. ` +
    `Its loss (the policy's cross-entropy) is ${fixed(about.loss, 3)} on ${counted(about.ablation_states, "state")} of random walks. ` +
    `Playing its likeliest move solves ${percent(about.solve_rate)} of ${counted(about.ablation_scrambles, "scramble")} of 7 to 14 moves.`;
  if (data.tables.by_ahead) describeProgram(data);
  if (data.tables.readings) {
    byId("readers").textContent = `Readers were fitted on ${counted(plan.fitted, "state")} and scored on ${counted(plan.held_out, "other")}.` +
      (plan.control ? ` The control is ${plan.control}, which may also differ in its size, inputs and training.` : plan.heads ? " Name a control with --control." : "");
  }
  for (const section of document.querySelectorAll("[data-needs]")) section.hidden = !data.tables[section.dataset.needs];
  for (const holder of document.querySelectorAll(".wide")) {
    holder.tabIndex = 0;
    holder.append(drawTable(data.tables[holder.id] ?? []));
  }
  const solvers = data.stages.filter(({ lengths }) => lengths.length);
  for (const name of Object.keys(solvers[0]?.curves ?? {})) {
    const left = [...Array(Math.max(...solvers.map(({ curves }) => curves[name].length))).keys()].reverse();
    const series = Object.fromEntries(solvers.map(({ solver, lengths, curves }) => [`${solver} (${lengths.length})`, left.map((turns) => curves[name][turns])]));
    byId("stage-charts").append(drawLines(series, left, "quarter turns left", name));
  }
}
