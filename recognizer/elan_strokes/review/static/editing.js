// The buttons that mend a card.
import { timeOf } from "./draft.js";
import { byId } from "./elements.js";
import { showPanel } from "./panel.js";
import { ask } from "./server.js";
import { least, middle, overlap } from "./spans.js";

// A turn this near to a boundary is the one that it already lies on.
const SAME_TURN_MS = 30;

export class Editor {
  /** The card on screen, or null while none can be edited. */
  draft = null;
  /** Called after each edit. */
  onchange = () => {};

  #viewer;

  constructor(viewer) {
    this.#viewer = viewer;
    viewer.strip.onedit = (change, done) => (done ? this.edit(change) : this.#try(change));
    const actions = {
      "edge-start": (draft) => (draft.side = "start"),
      "edge-apex": (draft) => (draft.side = "apex"),
      "edge-end": (draft) => (draft.side = "end"),
      "earlier-edge": (draft) => stepEdge(draft, -1),
      "later-edge": (draft) => stepEdge(draft, 1),
      "frame-back": (draft) => moveAlong(draft, this.#frameTimes(), -1, 0),
      "frame-on": (draft) => moveAlong(draft, this.#frameTimes(), 1, 0),
      "turn-back": (draft) => moveAlong(draft, this.#turns(), -1, SAME_TURN_MS),
      "turn-on": (draft) => moveAlong(draft, this.#turns(), 1, SAME_TURN_MS),
      add: (draft) => this.#add(draft),
      split: (draft) => this.#split(draft),
      "join-before": (draft) => draft.join(-1),
      "join-after": (draft) => draft.join(1),
    };
    for (const [id, action] of Object.entries(actions)) {
      byId(id).onclick = () => {
        this.edit(action);
        if (this.draft?.part) viewer.glanceAt(timeOf(this.draft.part, this.draft.side));
      };
    }
    byId("other-version").onclick = () => this.edit((draft) => draft.swapVersions());
    const field = byId("label");
    byId("type-label").onclick = () => {
      field.focus();
      field.select();
    };
    field.onchange = () => this.#label(field.value.trim());
    field.onkeydown = (event) => {
      if (event.key === "Escape") field.value = this.draft.part.label;
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) field.blur();
    };
  }

  edit(change) {
    if (!this.draft) return;
    const changed = this.draft.edit(() => change(this.draft));
    this.show();
    if (changed && this.draft.state.apex) this.#remeasure(this.draft).catch(() => {});
  }

  /** An apex that the user has not set follows its stroke. */
  async #remeasure(draft) {
    for (const part of draft.parts.filter((each) => each.stroke && !each.apexByHand)) {
      const { start, end } = part;
      const apex = await ask(`apex?tier=${draft.state.tier}&start=${start}&end=${end}`);
      if (part.apexByHand || part.start !== start || part.end !== end || part.apex === apex) continue;
      part.apex = apex;
      if (draft === this.draft) this.show();
    }
  }

  show() {
    const { draft } = this;
    if (draft.side === "apex" && !draft.part?.stroke) draft.side = "start";
    showPanel(draft, (label) => this.#label(label));
    this.onchange();
    return this.#viewer.update(draft);
  }

  #try(change) {
    if (!this.draft) return;
    const trial = this.draft.trial();
    change(trial);
    this.#viewer.strip.showDraft(trial, this.#viewer.loop, true);
  }

  #label(label) {
    this.edit(({ part, state }) => {
      Object.assign(part, { label, stroke: state.labels.find((known) => known.label === label)?.stroke ?? true });
    });
  }

  #frameTimes() {
    return [...this.#viewer.scene.clip.frames.map((frame) => frame.time), this.draft.state.extent.end];
  }

  #onFrame(time) {
    return least(this.#frameTimes(), (each) => Math.abs(each - time));
  }

  #turns() {
    const { motion, shown } = this.#viewer.scene;
    return motion.turns.filter((time) => time >= shown.start && time <= shown.end).map((time) => this.#onFrame(time));
  }

  /** From the chosen frame, or else around the fastest movement that is still free. */
  #add(draft) {
    const { motion } = this.#viewer.scene;
    const taken = [...draft.parts, ...draft.fixed];
    const { typical } = draft.state;
    const moments = motion.right.map((right, index) => {
      const start = motion.start + index * motion.step;
      return { start, end: start + 1, speed: Math.max(right, motion.left[index]) };
    });
    const free = moments.filter((each) => overlap(each, this.#viewer.loop) && !taken.some((part) => overlap(part, each)));
    const fastest = least(free, (each) => -each.speed);
    const from = this.#viewer.chosenTime ?? (fastest?.start ?? middle(draft.card)) - typical / 2;
    const span = { start: this.#onFrame(from), end: this.#onFrame(from + typical) };
    for (const part of draft.parts) {
      if (part.start <= span.start) span.start = Math.max(span.start, part.end);
      else span.end = Math.min(span.end, part.start);
    }
    draft.add(span);
    draft.side = "start";
  }

  /** At the chosen frame, or else at the turn nearest to the middle. */
  #split(draft) {
    const inside = (time) => time > draft.part.start && time < draft.part.end;
    const centre = middle(draft.part);
    const turn = least(this.#turns().filter(inside), (time) => Math.abs(time - centre));
    draft.split([this.#viewer.chosenTime, turn, this.#onFrame(centre)].find(inside) ?? draft.part.start);
  }
}

function stepEdge(draft, direction) {
  const edges = draft.edges(draft.state.apex);
  const now = edges.findIndex(({ index, side }) => index === draft.index && side === draft.side);
  draft.choose(edges[now + direction] ?? edges[now]);
}

function moveAlong(draft, times, direction, slack) {
  const distance = (time) => direction * (time - timeOf(draft.part, draft.side));
  const next = least(times.filter((time) => distance(time) > slack), distance);
  if (next !== undefined) draft.move(next);
}
