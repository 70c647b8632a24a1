"use strict";
const $ = (id) => document.getElementById(id);
const STEPS = { ArrowLeft: [0, 8], ArrowRight: [0, 1], ArrowUp: [8, 0], ArrowDown: [1, 0] };
let game = null; // seed, grid, the removed cells in order, the check that ended it, and the revealed puzzle
let queue = Promise.resolve();

const cells = Array.from({ length: 81 }, (_, cell) => {
  const button = $("board").appendChild(document.createElement("button"));
  button.tabIndex = cell ? -1 : 0;
  button.onclick = () => act(() => remove(cell));
  button.onfocus = () => cells.forEach((other) => (other.tabIndex = other === button ? 0 : -1));
  button.classList.toggle("right", cell % 3 === 2 && cell % 9 < 8);
  button.classList.toggle("bottom", cell % 27 >= 18 && cell < 72);
  return button;
});

// Actions run in turn, so a quick second click is judged on the board that the first one left.
function act(action) {
  queue = queue.then(action).then(draw).catch((error) => ($("status").textContent = error.message));
}

async function ask(route, parameters) {
  const response = await fetch(`${route}?${new URLSearchParams(parameters)}`).catch(() => {
    throw new Error("The game's server does not answer. Start it again, and go on.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const without = (removed) => [...game.grid].map((digit, cell) => (removed.includes(cell) ? "." : digit)).join("");

async function start(seed) {
  game = { seed, grid: (await ask("grid", { seed })).grid, removed: [], lost: null, best: null };
  $("seed").value = seed;
  history.replaceState(null, "", `?${new URLSearchParams({ seed })}`);
  cells[0].focus();
}

async function remove(cell) {
  if (!game || game.lost || game.best || game.removed.includes(cell)) return;
  const answer = await ask("check", { seed: game.seed, puzzle: without([...game.removed, cell]) });
  game.removed.push(cell);
  game.lost = answer.unique ? null : answer;
}

function undo() {
  if (!game || game.best) return;
  game.removed.pop();
  game.lost = null;
}

async function reveal() {
  if (game) game.best = game.best ? null : await ask("reveal", { seed: game.seed });
}

function draw() {
  if (!game) return;
  const { grid, removed, lost, best } = game;
  const shown = best ? best.puzzle : without(removed);
  cells.forEach((button, cell) => {
    const differs = !best && Boolean(lost?.cells.includes(cell));
    const text = differs ? `${grid[cell]}/${lost.other[cell]}` : shown[cell].replace(".", "");
    button.textContent = text;
    button.classList.toggle("differs", differs);
    button.ariaLabel = `row ${Math.floor(cell / 9) + 1}, column ${(cell % 9) + 1}: ${text.replace("/", " or ") || "blank"}`;
    button.ariaDisabled = String(Boolean(lost || best || !text));
  });
  const score = removed.length - (lost ? 1 : 0);
  $("score").textContent = score;
  $("clues").textContent = 81 - score;
  $("board").classList.toggle("revealed", Boolean(best));
  $("undo").ariaDisabled = String(!removed.length || Boolean(best));
  $("reveal").ariaPressed = String(Boolean(best));
  $("status").textContent = best
    ? `${best.clues} clues, for a score of ${81 - best.clues}: ${best.claim}. Press Reveal again to go back.`
    : lost
      ? `Game over, with a score of ${score}. The ${lost.cells.length} marked cells can take either digit, so there are two solutions. Undo takes the move back.`
      : "The solution is unique.";
}

const randomSeed = () => String(Math.floor(Math.random() * 1e6));
$("start").onsubmit = (event) => {
  event.preventDefault();
  const seed = $("seed").value;
  act(() => start(seed));
};
$("random").onclick = () => act(() => start(randomSeed()));
$("undo").onclick = () => act(undo);
$("reveal").onclick = () => act(reveal);
document.onkeydown = (event) => {
  if (event.target === $("seed") || event.ctrlKey || event.metaKey || event.altKey) return;
  const cell = cells.indexOf(event.target);
  const step = STEPS[event.key];
  if (cell >= 0 && step) cells[((Math.floor(cell / 9) + step[0]) % 9) * 9 + ((cell + step[1]) % 9)].focus();
  else if (cell >= 0 && ["Delete", "Backspace"].includes(event.key)) act(() => remove(cell));
  else if (event.key.toLowerCase() === "u") act(undo);
  else if (event.key.toLowerCase() === "r") act(reveal);
  else return;
  event.preventDefault();
};
act(() => start(new URLSearchParams(location.search).get("seed") || randomSeed()));
