// The address holds all that the reader has chosen, so every view has a link, and Back restores it.
const VIEWS = { features: showFeatures, solution: showSolution, network: () => {} };
const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (changes) => `#${new URLSearchParams(Object.entries({ ...here(), ...changes }).filter(([, value]) => value))}`;
let shownPlace = {};

function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address(changes));
  show();
}

function show() {
  const [before, place] = [shownPlace, here()];
  place.view = Object.hasOwn(VIEWS, place.view ?? "") ? place.view : "features";
  shownPlace = place;
  for (const view of Object.keys(VIEWS)) {
    byId(view).hidden = view !== place.view;
    byId(`to-${view}`).href = address({ view, feature: null });
    byId(`to-${view}`).setAttribute("aria-current", view === place.view ? "page" : "false");
  }
  VIEWS[place.view](place, before);
}

document.title = byId("title").textContent = `What ${data.about.model} has learned`;
setUpFeatures();
setUpSolution();
setUpNetwork();
addEventListener("hashchange", show);
show();
