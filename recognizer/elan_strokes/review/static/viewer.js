// What plays: the loop around a card, enlarged on the person, and the frames under the pointer.
import { byId, setPressed, setWords } from "./elements.js";
import { Media } from "./media.js";
import { clock, colour } from "./page_parts/canvases.js";
import { ClipPlayer, drawHand, frameAt, WHOLE_PICTURE } from "./page_parts/clip_player.js";
import { hull, widened, within } from "./spans.js";
import { Strip } from "./strip.js";

const RATES = [[1, "1×"], [0.5, "½×"], [0.25, "¼×"]];
// The strip reaches this far beyond the loop, so that a boundary can be set there.
const MARGIN_MS = 500;
const LONGER_MS = 1000;
// How long a moved boundary's frame stays before the loop goes on.
const GLANCE_MS = 900;

function loopOf({ parts, card, state }, extra = 0) {
  const spans = [card, ...[...card.parts, ...parts].map((part) => widened(part, state.lead))];
  return within(widened(hull(spans), extra), state.extent);
}

const shownFor = (loop, { extent }) => within(widened(loop, MARGIN_MS), extent);

export class Viewer {
  strip = new Strip();
  player = new ClipPlayer(byId("player"));
  /** { shown, clip, motion, view }, once a card is loaded. */
  scene = null;
  loop = null;
  /** Whether the user has stopped the loop. */
  paused = false;

  #media = new Media();
  #draft = null;
  #extra = 0;
  #whole = false;
  #hovering = false;
  #glance = 0;
  #loading = 0;

  constructor() {
    this.player.onchange = () => {
      byId("now").textContent = clock(frameAt(this.scene?.clip.frames ?? [], this.player.time)?.time ?? 0);
      this.strip.showTime(this.player.time);
    };
    this.player.decorate = (context, time, place) => this.#decorate(context, time, place);
    this.strip.onhover = (time) => {
      this.#hovering = time !== null;
      if (this.#hovering) this.glanceAt(time);
      else if (!this.player.playing) this.#resume();
    };
    byId("play").onclick = () => this.#setPaused(this.player.playing);
    byId("slower").onclick = () => this.#nextRate();
    byId("sound").onclick = () => {
      this.player.muted = !this.player.muted;
      this.#soundChanged();
    };
    byId("whole").onclick = () => {
      setPressed("whole", (this.#whole = !this.#whole));
      this.#frame();
    };
    byId("wider").onclick = async () => {
      this.#extra += LONGER_MS;
      await this.update(this.#draft, true);
      this.#resume();
    };
  }

  /** The frame that the user has stopped on or points at, if any. */
  get chosenTime() {
    return this.paused || this.#hovering ? frameAt(this.scene.clip.frames, this.player.time)?.time : undefined;
  }

  /** Starts a new card's loop. It is false if yet another card was opened meanwhile. */
  async open(draft) {
    this.#extra = 0;
    this.#hovering = false;
    byId("pointer").hidden = true;
    if (!(await this.#load(draft))) return false;
    this.#setPaused(false);
    this.#frame();
    return true;
  }

  close() {
    this.#loading += 1;
    this.#draft = null;
    this.player.pause();
  }

  /** Follows an edit. The strip keeps its place unless a boundary comes near its edge. */
  async update(draft, reload = false) {
    this.loop = loopOf(draft, this.#extra);
    const { shown, clip } = this.scene;
    this.player.load(clip, within(this.loop, shown));
    this.strip.showDraft(draft, this.loop);
    const outgrown = this.loop.start < shown.start || this.loop.end > shown.end;
    if ((reload || outgrown) && (await this.#load(draft))) this.#frame();
  }

  prepare(cards, state) {
    this.#media.prepare(cards.map((card) => shownFor(loopOf({ card, state, parts: [] }), state)), state);
  }

  /** Shows one frame. The loop goes on after a moment, unless the pointer rests on the strip. */
  glanceAt(time) {
    clearTimeout(this.#glance);
    this.player.pause(time);
    if (!this.#hovering) this.#glance = setTimeout(() => this.#resume(), GLANCE_MS);
  }

  async #load(draft) {
    const turn = ++this.#loading;
    const loop = loopOf(draft, this.#extra);
    const shown = shownFor(loop, draft.state);
    document.body.dataset.loading = "";
    try {
      const [clip, motion] = await Promise.all([this.#media.clip(shown), this.#media.motion(shown, draft.state)]);
      if (turn !== this.#loading) return false;
      [this.#draft, this.loop, this.scene] = [draft, loopOf(draft, this.#extra), { shown, clip, motion }];
      this.player.view = this.scene.view = this.#whole ? WHOLE_PICTURE : motion.view;
      this.player.load(clip, this.loop);
      this.#soundChanged(false);
      return true;
    } finally {
      if (turn === this.#loading) delete document.body.dataset.loading;
    }
  }

  #frame() {
    if (!this.#draft) return;
    this.player.view = this.scene.view = this.#whole ? WHOLE_PICTURE : this.scene.motion.view;
    this.player.redraw();
    this.strip.show(this.scene);
    this.strip.showDraft(this.#draft, this.loop);
  }

  #setPaused(paused) {
    clearTimeout(this.#glance);
    const from = this.paused && !paused ? this.player.time : undefined;
    this.paused = paused;
    setWords("play", paused ? "Play" : "Pause");
    if (paused) this.player.pause();
    else this.player.play(from);
  }

  #resume() {
    if (!this.paused && this.#draft) this.player.play();
  }

  #nextRate() {
    const [rate, words] = RATES[(RATES.findIndex(([each]) => each === this.player.rate) + 1) % RATES.length];
    this.player.rate = rate;
    setWords("slower", `Speed ${words}`);
    if (this.player.playing) this.player.play(this.player.time);
  }

  #soundChanged(restart = true) {
    const silent = !this.scene.clip.sounds.length;
    byId("sound").disabled = silent;
    setWords("sound", silent ? "No sound" : this.player.muted ? "Sound off" : "Sound on");
    if (restart && this.player.playing) this.player.play(this.player.time);
  }

  /** A dot on each followed hand, and a bar under the picture while a stroke lasts. */
  #decorate(context, time, place) {
    if (!this.#draft) return;
    const { start, step, hands } = this.scene.motion;
    const { view } = this.player;
    const [[left, top], [right, bottom]] = [place(view.x, view.y), place(view.x + view.width, view.y + view.height)];
    for (const [hand, points] of Object.entries(hands)) {
      const point = points[Math.round((time - start) / step)];
      const [x, y] = point ? place(...point) : [];
      if (x >= left && x <= right && y >= top && y <= bottom) drawHand(context, hand, [x, y]);
    }
    const part = this.#draft.parts.find((each) => each.stroke && time >= each.start && time < each.end);
    if (part) {
      context.fillStyle = colour(part.made === "proposal" ? "proposal" : "example");
      context.fillRect(left, bottom - 7, right - left, 7);
    }
  }
}
