"use strict";
const $ = (id) => document.getElementById(id);
const STEPS = { ArrowLeft: [0, 8], ArrowRight: [0, 1], ArrowUp: [8, 0], ArrowDown: [1, 0] };
const SLOW_MS = 200, PATIENCE_MS = 5000, MAX_COUNTED = 1000, MAX_UNDO = 500, FEWEST_POSSIBLE = 17;
const AIMS = {
  unique: "That leaves one solution.",
  fewer: "That leaves fewer solutions; no single clue is enough.",
  target: "That is a step towards the target puzzle.",
};

// `restore` lists what a game holds. A move never waits for the server, whose check of it comes afterwards.
let game = null;
let latestAction = 0, latestStart = 0;
let trouble = ""; // why the latest action is not done

const cells = Array.from({ length: 81 }, (_, cell) => {
  const button = $("board").appendChild(document.createElement("button"));
  button.tabIndex = cell ? -1 : 0;
  button.onclick = () => play((played) => choose(played, cell));
  button.onfocus = () => cells.forEach((other) => (other.tabIndex = other === button ? 0 : -1));
  button.classList.toggle("right", cell % 3 === 2 && cell % 9 < 8);
  button.classList.toggle("bottom", cell % 27 >= 18 && cell < 72);
  return button;
});

async function act(action) {
  const turn = ++latestAction;
  const report = (words) => {
    if (turn === latestAction) trouble = words;
    draw();
  };
  trouble = "";
  const slow = setTimeout(report, SLOW_MS, "Waiting for the game's server…");
  const outcome = await action().then(() => "", (error) => error.message);
  clearTimeout(slow);
  report(outcome);
}

// An action keeps to the game that it began in, even if another is open when the server answers.
function play(action) {
  const played = game;
  if (!played) return;
  act(async () => {
    await action(played);
    await check(played, position(played));
  });
}

async function ask(route, parameters) {
  try {
    const response = await fetch(`${route}?${new URLSearchParams(parameters)}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const answer = await response.json();
    if (response.ok) return answer;
    throw new RangeError(`The server refused that: ${answer.error}.`);
  } catch (error) {
    if (error instanceof RangeError) throw error;
    const cause = error.name === "TimeoutError" ? "took too long to answer" : "does not answer";
    throw new Error(`The game's server ${cause}. Check that it is running, and reload. Your moves are kept.`);
  }
}

function position({ grid, moves }) {
  const clues = [...grid];
  for (const cell of moves) clues[cell] = clues[cell] === "." ? grid[cell] : ".";
  return clues.join("");
}

const countClues = (puzzle) => puzzle.replaceAll(".", "").length;
const place = (cell) => `row ${Math.floor(cell / 9) + 1}, column ${(cell % 9) + 1}`;

async function check(played, puzzle) {
  played.checks[puzzle] ??= await ask("check", { seed: played.seed, puzzle });
  if (played.checks[puzzle].unique) played.fewest = Math.min(played.fewest, countClues(puzzle));
  return played.checks[puzzle];
}

function restore(seed, { grid, target }, saved) {
  const count = (name, most) => Math.min(most, Math.max(0, parseInt(saved.get(name)) || 0));
  const cellList = (name) => (saved.get(name) || "").split("-").filter((cell) => /^\d+$/.test(cell) && cell < 81).map(Number);
  return {
    seed, grid, target,
    moves: cellList("moves"), // the cells chosen so far
    tried: new Set(cellList("tried")), // the clues that were once found to be needed
    fewest: 81 - count("score", 81 - FEWEST_POSSIBLE), // the address counts the clues removed
    hints: count("hints", 1e6),
    hinted: saved.get("hinted"), // the position of the last hint, which is counted only once
    revealed: saved.has("revealed"),
    finished: saved.has("finished"),
    checks: {}, // the server's answer for each position
    hint: null, // the hint on show
    best: null, // the target puzzle, while it is on show
  };
}

function address({ seed, grid, moves, tried, fewest, hints, hinted, revealed, finished }) {
  const old = position({ grid, moves: moves.slice(0, -MAX_UNDO) }); // earlier moves are kept only as their result
  const kept = [...[...old].flatMap((clue, cell) => (clue === "." ? [cell] : [])), ...moves.slice(-MAX_UNDO)];
  const progress = new URLSearchParams({ moves: kept.join("-"), score: 81 - fewest, hints });
  for (const [name, value] of Object.entries({ tried: [...tried].join("-"), hinted, revealed, finished })) {
    if (value) progress.set(name, value);
  }
  return `?${new URLSearchParams({ seed })}#${progress}`;
}

// A game that is not `saved` in the address gets its own entry in the history, so that Back returns to the last one.
async function start(seed, saved) {
  const turn = ++latestStart;
  const dealt = restore(seed, await ask("grid", { seed }), saved ?? new URLSearchParams());
  await check(dealt, position(dealt));
  if (dealt.hinted === position(dealt) && !dealt.finished) await hint(dealt);
  if (turn !== latestStart) return;
  if (game) save();
  if (!saved) history.pushState(null, "", address(dealt));
  game = dealt;
  $("seed").value = seed;
  cells[0].focus({ preventScroll: true });
}

function openAddress() {
  game = null; // or the game that was open would save itself over this address
  act(() => start(new URLSearchParams(location.search).get("seed") || freshSeed(), new URLSearchParams(location.hash.slice(1))));
}

function deal(seed) {
  const begun = game && (game.moves.length || game.fewest < 81 || game.hints || game.revealed);
  const ended = game && (game.finished || game.fewest <= game.target);
  if (!begun || ended || confirm("Leave this game, and start another?")) act(() => start(seed));
}

function moveTo(played, moves) {
  Object.assign(played, { moves, hint: null, finished: false });
}

async function choose(played, cell) {
  if (played.best) return;
  const from = position(played);
  moveTo(played, [...played.moves, cell]);
  const [before, after] = await Promise.all([check(played, from), check(played, position(played))]);
  if (before.unique !== after.unique) played.tried.add(cell);
}

async function remove(played, cell) {
  if (position(played)[cell] !== ".") await choose(played, cell);
}

function undo(played) {
  if (!played.best && played.moves.length) moveTo(played, played.moves.slice(0, -1));
}

function finish(played) {
  Object.assign(played, { finished: true, hint: null, best: null });
}

// Asks about the board, and gives null if the player has moved or finished by the time of the answer.
async function askIfCurrent(played, route, parameters) {
  const { moves, finished } = played;
  const answer = await ask(route, { seed: played.seed, ...parameters });
  return moves === played.moves && finished === played.finished ? answer : null;
}

async function hint(played) {
  if (played.best || played.hint) return;
  const puzzle = position(played);
  const answer = await askIfCurrent(played, "hint", { puzzle });
  if (!answer?.action) return;
  if (played.hinted !== puzzle) played.hints += 1;
  Object.assign(played, { hint: answer, hinted: puzzle, finished: false });
}

async function reveal(played) {
  played.best = played.best ? null : await askIfCurrent(played, "reveal");
  if (played.best) played.revealed = true;
}

// A clue is marked as needed once the player has tried to remove it, or when no clue can go.
function needed(puzzle, checked, cell) {
  if (puzzle[cell] === "." || !checked?.unique || checked.spare.includes(cell)) return false;
  return !checked.spare.length || game.tried.has(cell);
}

function verdict() {
  const { target, fewest, hints, revealed } = game;
  const aids = [];
  if (hints) aids.push(hints === 1 ? "1 hint" : `${hints} hints`);
  if (revealed) aids.push("Reveal");
  const help = aids.length ? ` with ${aids.join(" and ")}` : "";
  return `The target is ${target} clues, and you reached ${fewest}${help}.`;
}

function message(puzzle, checked) {
  const { best, hint, finished, target } = game;
  if (finished && !best) return [`Finished. ${verdict()} ${trouble}`.trim(), "ended"];
  if (trouble) return [trouble, "trouble"];
  if (best) return [`The target puzzle has ${best.clues} clues: ${best.claim}. Press Reveal again to go back.`];
  if (hint) return [`Hint: ${hint.action === "remove" ? "remove" : "put back"} the clue in ${place(hint.cell)}. ${AIMS[hint.aim]}`];
  if (!checked) return ["Checking…"];
  if (!checked.unique) {
    const count = checked.solutions < MAX_COUNTED ? checked.solutions : "1,000 or more";
    return [`There are ${count} solutions, and the marked cells show two of them. Undo, or put a clue back.`];
  }
  const clues = countClues(puzzle);
  if (clues <= target) return [`You ${clues < target ? "have beaten the record" : "win"}! ${verdict()}`, "ended"];
  if (!checked.spare.length) return [`No clue can go until you put one back. ${verdict()}`, "ended"];
  return ["The solution is unique."];
}

function say(words, kind = "") {
  $("status").textContent = words;
  $("status").className = kind;
}

function save() {
  const current = address(game);
  if (current !== location.search + location.hash) history.replaceState(null, "", current);
}

function draw() {
  $("board").classList.toggle("closed", !game);
  if (!game) return say(trouble, "trouble");
  const { grid, moves, best, hint } = game;
  const puzzle = position(game);
  const checked = game.checks[puzzle];
  cells.forEach((button, cell) => {
    const differs = !best && Boolean(checked?.cells.includes(cell));
    const isNeeded = !best && needed(puzzle, checked, cell);
    const text = differs ? `${grid[cell]}/${checked.other[cell]}` : (best?.puzzle ?? puzzle)[cell].replace(".", "");
    button.textContent = text;
    button.classList.toggle("differs", differs);
    button.classList.toggle("needed", isNeeded);
    button.classList.toggle("hinted", !best && hint?.cell === cell);
    button.ariaLabel = `${place(cell)}: ${text.replace("/", " or ") || "blank"}${isNeeded ? ", needed" : ""}`;
    button.ariaDisabled = String(Boolean(best));
  });
  $("clues").textContent = countClues(puzzle);
  $("fewest").textContent = game.fewest;
  $("target").textContent = game.target;
  $("board").classList.toggle("revealed", Boolean(best));
  $("undo").ariaDisabled = String(!moves.length || Boolean(best));
  $("hint").ariaDisabled = String(Boolean(best));
  $("reveal").ariaPressed = String(Boolean(best));
  say(...message(puzzle, checked));
  save();
}

function freshSeed() {
  const seed = String(Math.floor(Math.random() * 1e6));
  return seed === game?.seed ? freshSeed() : seed;
}

$("start").onsubmit = (event) => {
  event.preventDefault();
  deal($("seed").value);
};
$("random").onclick = () => deal(freshSeed());
$("undo").onclick = () => play(undo);
$("hint").onclick = () => play(hint);
$("finish").onclick = () => play(finish);
$("reveal").onclick = () => play(reveal);
document.onkeydown = (event) => {
  if (event.target === $("seed") || event.ctrlKey || event.metaKey || event.altKey) return;
  const cell = cells.indexOf(event.target);
  const step = STEPS[event.key];
  const command = { u: undo, h: hint, r: reveal }[event.key.toLowerCase()];
  if (cell >= 0 && step) cells[((Math.floor(cell / 9) + step[0]) % 9) * 9 + ((cell + step[1]) % 9)].focus();
  else if (cell >= 0 && ["Delete", "Backspace"].includes(event.key)) play((played) => remove(played, cell));
  else if (command) play(command);
  else return;
  event.preventDefault();
};
window.onpopstate = openAddress; // Back, Forward, or an address that differs only after its #
openAddress();
