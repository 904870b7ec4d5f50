// The page as a whole: it follows the review's state, shows one card at a time, and sends the decisions.
import { askToFinish, listenToDialogs } from "./dialogs.js";
import { Draft } from "./draft.js";
import { Editor } from "./editing.js";
import { byId, counted, notify, setPressed } from "./elements.js";
import { listenForKeys } from "./keys.js";
import { Overview } from "./overview.js";
import { clock } from "./page_parts/canvases.js";
import { frameAt } from "./page_parts/clip_player.js";
import { cardAt, cardNear, Route } from "./route.js";
import { ask, download, Refusal } from "./server.js";
import { askForSetup } from "./setup.js";
import { Viewer } from "./viewer.js";

const CARDS_AHEAD = 3;
const SHORTEST_REST_MS = 1000;

const viewer = new Viewer();
const editor = new Editor(viewer);
const overview = new Overview();
const told = new Set();
/** The review as the server last gave it. The card on screen keeps the state that it was opened in. */
let state = null;
let route = null;
let busy = false;

function showMessage(phase, heading, text, share) {
  const message = byId("message");
  document.body.dataset.phase = phase;
  message.querySelector("h2").textContent = heading;
  message.querySelector("p").textContent = text;
  Object.assign(message.querySelector("progress"), { hidden: share === undefined, value: share ?? 0 });
  byId("finish-now").hidden = phase !== "done";
  byId("play-rest").hidden = phase !== "done" || state.unplayed < SHORTEST_REST_MS;
  editor.draft = null;
  viewer.close();
}

function showWithoutCard() {
  const waiting = state.tiers.find((tier) => tier.open && tier.left && tier.id !== state.tier);
  if (state.tracked < 1 || !state.settled) {
    showMessage("waiting", "Looking for more", "The next clip will appear by itself.", state.tracked);
  } else if (waiting) {
    notify(`Now the tier ${waiting.name}.`);
    return openTier(waiting.id);
  } else {
    const strokes = counted(state.entries.filter((entry) => entry.stroke).length, "stroke");
    const rest = ` Only the time in which the hands rest was skipped, ${clock(state.unplayed, 0)} in all.`;
    showMessage("done", "Everything is reviewed", `The tier has ${strokes}.${state.unplayed < SHORTEST_REST_MS ? "" : rest}`);
  }
}

async function show(card) {
  if (!card) return showWithoutCard();
  const draft = new Draft(card, state);
  editor.draft = null;
  document.body.dataset.phase = "card";
  if (!(await viewer.open(draft))) return;
  editor.draft = draft;
  await editor.show();
}

/** `from` is where the user is, and is passed over. */
function showNext(from) {
  const [card] = route.ahead(state, from, 1);
  if (card) route.visit(card);
  return show(card ?? (from && state.cards[0]));
}

function take(latest) {
  if (state && latest.tier === state.tier && latest.version < state.version) return;
  if (latest.tier !== state?.tier) route = Object.assign(new Route(latest.decided), { byDoubt: route?.byDoubt ?? false });
  state = latest;
  const news = state.notices.filter((notice) => !told.has(notice));
  for (const notice of news) told.add(notice);
  if (news.length) notify(news.join(" "));
}

function refresh() {
  const { draft } = editor;
  byId("undo").disabled = !draft?.changed && !state.decided.length;
  byId("redo").disabled = !draft?.canRedo && (!state.canRedo || Boolean(draft?.changed));
  byId("back").disabled = !route.canGoBack(Boolean(draft));
  document.body.toggleAttribute("data-learning", !state.settled);
  byId("skip").disabled = !draft;
  byId("open-setup").disabled = !viewer.scene;
  overview.show(state, draft?.card ?? null);
  viewer.prepare(route.ahead(state, draft?.card, CARDS_AHEAD), state);
}

/** One thing at a time: a key that comes before the next clip is there would decide on something unseen. */
async function alone(work) {
  if (busy) return;
  busy = true;
  document.body.setAttribute("aria-busy", true);
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notify(error.message);
  } finally {
    busy = false;
    if (state) refresh();
    document.body.removeAttribute("aria-busy");
  }
}

/** For what leaves the card, which must not drop the user's changes unnoticed. */
const leaving = (work) => () =>
  alone(() => (editor.draft?.changed ? notify("Press Enter to keep your changes here, or Z to undo them.") : work()));

async function decide(parts, span = editor.draft.card) {
  const { draft } = editor;
  const { card, replaces } = draft;
  const offered = card.parts.filter((part) => part.made === "proposal");
  const decision = { start: span.start, end: span.end, parts, replaces, offered };
  notify("");
  try {
    take(await ask("decide", { tier: state.tier, revision: draft.state.revision, decision }));
  } catch (error) {
    if (!error.stale) throw error;
    take(await ask(`state?tier=${state.tier}`));
    draft.meet(state);
    await editor.show();
    throw error;
  }
  // What is left open of this card, as when a long proposal was cut short, comes first.
  await showNext({ start: card.start, end: card.start });
}

async function step(action) {
  const { draft } = editor;
  notify("");
  if (action === "undo" ? draft?.changed : draft?.canRedo) {
    draft[action]();
    return editor.show();
  }
  const answer = await ask(action, { tier: state.tier, revision: state.revision });
  take(answer);
  const card = cardAt(state, answer.touched);
  route.visit(card);
  return show(card);
}

async function openTier(tier) {
  take(await ask("open", { tier }));
  return showNext();
}

async function setUp(choices) {
  const card = editor.draft?.card;
  const answer = await ask("setup", { tier: state.tier, ...choices });
  const same = answer.tier === state.tier;
  take(answer);
  await alone(() => (same && card ? show(state.cards.find((open) => open.end > card.start)) : showNext()));
}

function end(heading, text) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  notify("");
  if (document.body.dataset.phase !== "ended") showMessage("ended", heading, text);
}

async function finish(choices) {
  await ask("finish", choices);
  end("Finished", state.destination.afterwards);
}

async function save(id, suffix) {
  byId(id).disabled = true;
  notify(`Making the ${id}…`);
  const failure = await download(`${id}?tier=${state.tier}`, state.video.stem + suffix).catch((error) => error);
  notify(failure?.message ?? `The ${id} is among your browser's downloads.`);
  byId(id).disabled = false;
}

/** The server answers when it has news. They change the counts and what is to come, never the card on screen. */
async function follow() {
  for (let version = -1; ; ) {
    const tier = state?.tier;
    const latest = await ask(`state?after=${version}${state ? `&tier=${tier}` : ""}`);
    ({ version } = latest);
    if (latest.ended) return end(...latest.ended);
    if (!latest.cards) {
      if (!state) showMessage("starting", latest.step, "The first clip will appear by itself.", latest.share);
    } else if (tier === state?.tier) {
      take(latest);
      if (!busy) await (editor.draft ? refresh() : alone(showNext));
    }
  }
}

const actions = {
  accept: () => alone(() => editor.draft && decide(editor.draft.parts)),
  reject: () => alone(() => editor.draft && (editor.draft.parts.length > 1 ? editor.edit((draft) => draft.remove()) : decide([]))),
  "reject-all": () => alone(() => editor.draft && decide([])),
  "reject-whole": () => alone(() => editor.draft && decide([], editor.draft.card.whole)),
  undo: () => alone(() => step("undo")),
  redo: () => alone(() => step("redo")),
  back: leaving(() => show(route.back(state, Boolean(editor.draft)))),
  skip: leaving(() => {
    const card = route.forward(state);
    route.putOff(editor.draft.card);
    return card ? show(card) : showNext(editor.draft.card);
  }),
  order: leaving(() => {
    setPressed("order", (route.byDoubt = !route.byDoubt));
    return showNext();
  }),
  "open-setup": leaving(() => {
    const frames = viewer.scene.clip.frames.filter((frame) => frame.image);
    if (frames.length) askForSetup(state, frameAt(frames, viewer.player.time), viewer.loop, setUp);
  }),
  "open-finish": leaving(() => askToFinish(state, finish)),
  "finish-now": () => askToFinish(state, finish),
  "play-rest": () =>
    alone(async () => {
      take(await ask("rest", { tier: state.tier }));
      await showNext({ start: 0, end: 0 });
    }),
  table: () => save("table", "-strokes.csv"),
  report: () => save("report", "-report.html"),
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
byId("notice").querySelector("button").onclick = () => notify("");
byId("tier").onchange = async ({ target }) => {
  target.blur();
  await leaving(() => openTier(Number(target.value)))();
  target.value = state.tier;
};
overview.onpick = (time, reach) =>
  leaving(() => {
    const card = cardNear(state, time, reach);
    route.visit(card);
    return show(card);
  })();
editor.onchange = () => busy || refresh();
addEventListener("beforeunload", (event) => editor.draft?.changed && event.preventDefault());
listenForKeys();
listenToDialogs();
follow().catch((error) => end("The review has stopped", error instanceof Refusal ? "Your decisions are saved. Start it again to go on." : `${error}`));
