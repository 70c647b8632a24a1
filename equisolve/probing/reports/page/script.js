// The address holds all that the reader has chosen, so every view has a link, and Back restores it.
const VIEWS = { findings: () => {}, solution: showSolution, features: showFeatures };
const placeOf = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const here = () => placeOf(location.hash);
const address = (changes) => `#${new URLSearchParams(Object.entries({ ...here(), ...changes }).filter(([, value]) => value))}`;
let shownPlace = {};

function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address(changes));
  show();
}

function show() {
  const [before, place] = [shownPlace, here()];
  if (!Object.hasOwn(VIEWS, place.view ?? "")) place.view = place.feature ? "features" : "findings";
  shownPlace = place;
  for (const view of Object.keys(VIEWS)) {
    byId(view).hidden = view !== place.view;
    byId(`to-${view}`).href = address({ view, feature: null });
    byId(`to-${view}`).setAttribute("aria-current", view === place.view ? "page" : "false");
  }
  VIEWS[place.view](place, before);
}

const stageName = data.about.stage_count > 1 ? `stage ${data.about.stage} of ` : "";
document.title = byId("title").textContent = `What ${data.about.model} has learned${data.about.puzzle ? ` about ${stageName}${data.about.puzzle}` : ""}`;
setUpFeatures();
setUpSolution();
setUpFindings();
addEventListener("hashchange", show);
show();
