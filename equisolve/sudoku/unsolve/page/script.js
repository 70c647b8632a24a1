"use strict";
const $ = (id) => document.getElementById(id);
const STEPS = { ArrowLeft: [0, 8], ArrowRight: [0, 1], ArrowUp: [8, 0], ArrowDown: [1, 0] };
const SLOW_MS = 700, PATIENCE_MS = 5000, MAX_COUNTED = 1000, MAX_UNDO = 500;

// A game has its seed, grid and target; `moves`, the cells chosen so far; the server's `checks` of each
// position; its best `score`; and the `hints` taken. The address holds enough of it to survive a reload.
let game = null;
let queue = Promise.resolve();
let failures = 0;

const cells = Array.from({ length: 81 }, (_, cell) => {
  const button = $("board").appendChild(document.createElement("button"));
  button.tabIndex = cell ? -1 : 0;
  button.onclick = () => act(() => choose(cell));
  button.onfocus = () => cells.forEach((other) => (other.tabIndex = other === button ? 0 : -1));
  button.classList.toggle("right", cell % 3 === 2 && cell % 9 < 8);
  button.classList.toggle("bottom", cell % 27 >= 18 && cell < 72);
  return button;
});

// Actions run in turn, so a quick second click is judged on the board that the first one left.
// Those that wait behind a failure are dropped, since they assumed that it would succeed.
function act(action, needsGame = true) {
  const before = failures;
  queue = queue.then(async () => {
    if (before !== failures || (needsGame && !game)) return;
    try {
      await action();
      if (game) draw();
    } catch (error) {
      failures += 1;
      say(error.message, "trouble");
    }
  });
}

function say(message, kind = "") {
  $("status").textContent = message;
  $("status").className = kind;
}

async function ask(route, parameters) {
  const slow = setTimeout(() => say("Waiting for the game's server…"), SLOW_MS);
  try {
    const response = await fetch(`${route}?${new URLSearchParams(parameters)}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const answer = await response.json();
    if (response.ok) return answer;
    throw new RangeError(`The server refused that: ${answer.error}.`);
  } catch (error) {
    if (error instanceof RangeError) throw error;
    const cause = error.name === "TimeoutError" ? "took too long to answer" : "does not answer";
    throw new Error(`The game's server ${cause}, so nothing has changed. Check that it is running, and try again.`);
  } finally {
    clearTimeout(slow);
  }
}

function position({ grid }, moves) {
  const clues = [...grid];
  for (const cell of moves) clues[cell] = clues[cell] === "." ? grid[cell] : ".";
  return clues.join("");
}

const blanks = (puzzle) => [...puzzle].filter((clue) => clue === ".").length;
const place = (cell) => `row ${Math.floor(cell / 9) + 1}, column ${(cell % 9) + 1}`;

async function moveTo(played, moves) {
  const puzzle = position(played, moves);
  played.checks[puzzle] ??= await ask("check", { seed: played.seed, puzzle });
  Object.assign(played, { moves, hinted: null, finished: false });
  if (played.checks[puzzle].unique) played.score = Math.max(played.score, blanks(puzzle));
}

async function start(seed, saved = new URLSearchParams()) {
  const count = (name, most) => Math.min(most, Math.max(0, parseInt(saved.get(name)) || 0));
  const dealt = { seed, ...(await ask("grid", { seed })), checks: {}, score: count("score", 64), hints: count("hints", 1e6), best: null };
  await moveTo(dealt, (saved.get("moves") || "").split("-").filter((cell) => /^\d+$/.test(cell) && cell < 81).map(Number));
  game = Object.assign(dealt, { finished: saved.has("finished") });
  $("seed").value = seed;
  cells[0].focus({ preventScroll: true });
}

async function deal(seed) {
  const won = game && game.score >= 81 - game.target;
  if (!game?.moves.length || game.finished || won || confirm("Discard this game, and start another?")) await start(seed);
}

async function choose(cell) {
  if (!game.best) await moveTo(game, [...game.moves, cell]);
}

async function undo() {
  if (!game.best && game.moves.length) await moveTo(game, game.moves.slice(0, -1));
}

async function hint() {
  if (game.best || game.hinted) return;
  const answer = await ask("hint", { seed: game.seed, puzzle: position(game, game.moves) });
  if (answer.action) Object.assign(game, { hinted: answer, hints: game.hints + 1, finished: false });
}

async function reveal() {
  game.best = game.best ? null : await ask("reveal", { seed: game.seed });
}

// A clue is marked as needed once the player has tried to remove it, or when no clue can go.
function needed(puzzle, check, cell) {
  if (puzzle[cell] === "." || !check.unique || check.spare.includes(cell)) return false;
  const without = `${puzzle.slice(0, cell)}.${puzzle.slice(cell + 1)}`;
  const isWithin = (tried) => [...without].every((clue, at) => clue === "." || clue === tried[at]);
  return !check.spare.length || Object.entries(game.checks).some(([tried, { unique }]) => !unique && isWithin(tried));
}

function verdict() {
  const most = 81 - game.target;
  const hints = game.hints ? `, with ${game.hints} hint${game.hints > 1 ? "s" : ""}` : "";
  return `Your score is ${game.score}, and the best known is ${most}${hints}.`;
}

function message(puzzle, check) {
  const { best, hinted, finished, target } = game;
  if (best) return [`${best.clues} clues, for a score of ${81 - best.clues}: ${best.claim}. Press Reveal again to go back.`];
  if (hinted) return [`Hint: ${hinted.action === "remove" ? "remove" : "put back"} the clue in ${place(hinted.cell)}.`];
  if (finished) return [`Finished. ${verdict()}`, "ended"];
  if (!check.unique) {
    const count = check.solutions < MAX_COUNTED ? check.solutions : "1,000 or more";
    return [`There are ${count} solutions, and the marked cells show two of them. Undo, or put a clue back.`];
  }
  const clues = 81 - blanks(puzzle);
  if (clues <= target) return [`You ${clues < target ? "have beaten the record" : "win"}! ${verdict()}`, "ended"];
  if (!check.spare.length) return [`No clue can go. ${verdict()} To do better, put a clue back and remove others.`, "ended"];
  return ["The solution is unique."];
}

function save() {
  const { seed, moves, score, hints, finished } = game;
  const old = position(game, moves.slice(0, -MAX_UNDO)); // earlier moves are kept only as their result
  const kept = [...[...old].flatMap((clue, cell) => (clue === "." ? [cell] : [])), ...moves.slice(-MAX_UNDO)];
  const progress = new URLSearchParams({ moves: kept.join("-"), score, hints, ...(finished && { finished }) });
  history.replaceState(null, "", `?${new URLSearchParams({ seed })}#${progress}`);
}

function draw() {
  const { grid, moves, best, hinted } = game;
  const puzzle = position(game, moves);
  const check = game.checks[puzzle];
  cells.forEach((button, cell) => {
    const differs = !best && check.cells.includes(cell);
    const isNeeded = !best && needed(puzzle, check, cell);
    const text = differs ? `${grid[cell]}/${check.other[cell]}` : (best?.puzzle ?? puzzle)[cell].replace(".", "");
    button.textContent = text;
    button.classList.toggle("differs", differs);
    button.classList.toggle("needed", isNeeded);
    button.classList.toggle("hinted", !best && hinted?.cell === cell);
    button.ariaLabel = `${place(cell)}: ${text.replace("/", " or ") || "blank"}${isNeeded ? ", needed" : ""}`;
    button.ariaDisabled = String(Boolean(best));
  });
  $("score").textContent = game.score;
  $("clues").textContent = 81 - blanks(puzzle);
  $("target").textContent = game.target;
  $("board").classList.toggle("revealed", Boolean(best));
  $("undo").ariaDisabled = String(!moves.length || Boolean(best));
  $("hint").ariaDisabled = String(Boolean(best));
  $("reveal").ariaPressed = String(Boolean(best));
  say(...message(puzzle, check));
  save();
}

function freshSeed() {
  const seed = String(Math.floor(Math.random() * 1e6));
  return seed === game?.seed ? freshSeed() : seed;
}

$("start").onsubmit = (event) => {
  event.preventDefault();
  const seed = $("seed").value;
  act(() => deal(seed), false);
};
$("random").onclick = () => act(() => deal(freshSeed()), false);
$("undo").onclick = () => act(undo);
$("hint").onclick = () => act(hint);
$("finish").onclick = () => act(() => Object.assign(game, { finished: true, hinted: null, best: null }));
$("reveal").onclick = () => act(reveal);
document.onkeydown = (event) => {
  if (event.target === $("seed") || event.ctrlKey || event.metaKey || event.altKey) return;
  const cell = cells.indexOf(event.target);
  const step = STEPS[event.key];
  const command = { u: undo, h: hint, r: reveal }[event.key.toLowerCase()];
  if (cell >= 0 && step) cells[((Math.floor(cell / 9) + step[0]) % 9) * 9 + ((cell + step[1]) % 9)].focus();
  else if (cell >= 0 && ["Delete", "Backspace"].includes(event.key)) act(() => position(game, game.moves)[cell] === "." || choose(cell));
  else if (command) act(command);
  else return;
  event.preventDefault();
};
act(() => start(new URLSearchParams(location.search).get("seed") || freshSeed(), new URLSearchParams(location.hash.slice(1))), false);
