// The strip of frames: what it shows, and what a click or a drag on it means.
import { timeOf } from "./draft.js";
import { byId, element } from "./elements.js";
import { clamp, colour, freshContext, ticks } from "./page_parts/canvases.js";
import { drawView, frameAt } from "./page_parts/clip_player.js";
import { drawCurve } from "./page_parts/timeline.js";
import { least, overlap } from "./spans.js";

const MOTION_HEIGHT = 36;
const DRAG_PIXELS = 6;
const GRIP_PIXELS = 7;
// Frames are cut to this shape at most, so that more of them fit.
const WIDEST_FRAME = 1.05;

export class Strip {
  /** Called with the time under the pointer, or null. */
  onhover = () => {};
  /** Called with a function that edits a draft, and with whether the button is up. */
  onedit = () => {};

  #strip = byId("strip");
  #scene = null;
  #drawing = 0;
  #draft = null;
  /** After a click has begun a stroke, the next click ends it. */
  #begun = false;

  constructor() {
    new ResizeObserver(() => this.#scene && this.show(this.#scene)).observe(this.#strip);
    this.#listen();
  }

  /** A scene is { shown, clip, motion, view }, where `shown` is the strip's span of time. */
  show(scene) {
    this.#scene = scene;
    const drawing = ++this.#drawing;
    const { shown, clip, motion, view } = scene;
    const { context, width, height } = freshContext(this.#strip.querySelector("canvas"));
    const xOf = (time) => this.#share(time) * width;
    const tall = height - MOTION_HEIGHT;
    const image = clip.frames.find((frame) => frame.image)?.image;
    const shape = image ? (view.width * image.width) / (view.height * image.height) : 1;
    const count = Math.ceil(width / (tall * Math.min(shape, WIDEST_FRAME)));
    const kept = (width / count - 1) / tall / shape;
    const cut = { ...view, x: view.x + (view.width * (1 - kept)) / 2, width: view.width * kept };
    for (let index = 0; index < count; index++) {
      const frame = frameAt(clip.frames, shown.start + ((index + 0.5) / count) * (shown.end - shown.start));
      const box = { x: (index * width) / count, y: 0, width: width / count, height: tall };
      if (!frame?.blob) continue;
      // Decoding them all here would hold up the loop that has just begun.
      createImageBitmap(frame.blob).then((picture) => {
        if (drawing === this.#drawing) drawView(context, picture, cut, { ...box, width: box.width - 1 });
        picture.close();
      });
    }
    context.fillStyle = colour("wash");
    context.fillRect(0, tall, width, MOTION_HEIGHT);
    for (const hand of ["left", "right"]) {
      const curve = { start: motion.start, step: motion.step, values: motion[hand], top: motion.fast, colour: hand };
      drawCurve(context, curve, xOf, { top: tall + 2, width, height: MOTION_HEIGHT - 8 });
    }
    context.fillStyle = colour("faint");
    for (const time of motion.turns) context.fillRect(xOf(time) - 1.5, height - 6, 3, 3);
    const labels = ticks(shown, width).filter(({ time }) => xOf(time) < width - 45);
    byId("strip-axis").replaceChildren(...labels.map(({ time, text }) => this.#at(element("span", {}, text), time)));
  }

  /** Draws the annotations, and pales the time that does not play. */
  showDraft(draft, loop, isTrial = false) {
    if (!isTrial && draft !== this.#draft) [this.#draft, this.#begun] = [draft, false];
    const { shown } = this.#scene;
    const box = (span, className, text) => {
      const made = this.#at(element("div", { className }), span.start);
      made.style.width = `${100 * (this.#share(span.end) - this.#share(span.start))}%`;
      if (text !== undefined) made.append(element("bdi", {}, text));
      return made;
    };
    const boxOf = (part, role) => box(part, `${role} ${part.made === "proposal" ? "proposed" : ""}`, part.label);
    const line = (part, side, className) => this.#at(element("div", { className }), timeOf(part, side));
    byId("strip-spans").replaceChildren(
      box({ start: shown.start, end: loop.start }, "unplayed"),
      box({ start: loop.end, end: shown.end }, "unplayed"),
      ...[...draft.fixed, ...draft.proposed].filter((part) => overlap(part, shown)).map((part) => boxOf(part, "neighbour")),
      ...draft.parts.map((part) => boxOf(part, part === draft.part ? "part chosen" : "part")),
      ...draft.parts.filter((part) => draft.state.apex && part.stroke).map((part) => line(part, "apex", "apex")),
      ...(draft.part ? [line(draft.part, draft.side, "grip")] : []),
    );
  }

  showTime(time) {
    if (this.#scene) this.#at(byId("playhead"), time);
  }

  #share(time) {
    const { start, end } = this.#scene.shown;
    return (time - start) / (end - start);
  }

  #at(placed, time) {
    placed.style.left = `${100 * this.#share(time)}%`;
    return placed;
  }

  /** The start of the frame nearest to the pointer, or the end of the video. */
  #timeOf(event) {
    const { left, width } = this.#strip.getBoundingClientRect();
    const { shown, clip } = this.#scene;
    const time = shown.start + clamp((event.clientX - left) / width, 0, 1) * (shown.end - shown.start);
    const { start, end } = this.#draft.state.extent;
    const times = [start, ...clip.frames.map((frame) => frame.time).filter((each) => each > start), end];
    return least(times, (each) => Math.abs(each - time));
  }

  #edgeUnder(time) {
    const edge = this.#draft.nearestEdge(time, this.#draft.state.apex);
    const pixels = edge && Math.abs(this.#share(edge.time) - this.#share(time)) * this.#strip.clientWidth;
    return pixels <= GRIP_PIXELS ? edge : undefined;
  }

  /** The boundary that a click would set. The apex takes the click only while it is chosen. */
  #target(time) {
    const { index, side, part } = this.#draft;
    if (part && this.#begun && time > part.start) return { index, side: "end" };
    if (part && side === "apex") return { index, side };
    return this.#draft.nearestEdge(time);
  }

  /** The index of the part whose label is under the pointer, or -1. */
  #labelUnder(event) {
    const onLabels = event.clientY < this.#strip.querySelector("canvas").getBoundingClientRect().top;
    const time = this.#timeOf(event);
    return this.#draft.parts.findIndex((part) => onLabels && time >= part.start && time < part.end);
  }

  #click(event, time) {
    const index = this.#labelUnder(event);
    if (index >= 0) return (draft) => draft.choose({ index, side: "start" });
    const edge = this.#target(time);
    this.#begun = !edge;
    return edge ? moving(edge, time) : (draft) => draft.add({ start: time, end: time + draft.state.typical });
  }

  #listen() {
    let press = null;
    const dragged = (time) => {
      const span = { start: Math.min(press.time, time), end: Math.max(press.time, time) };
      return press.edge ? moving(press.edge, time) : (draft) => draft.draw(span);
    };
    this.#strip.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !this.#draft) return;
      const time = this.#timeOf(event);
      press = { x: event.clientX, time, edge: this.#edgeUnder(time), moved: false };
      this.#strip.setPointerCapture(event.pointerId);
    });
    this.#strip.addEventListener("pointermove", (event) => {
      if (!this.#draft) return;
      const time = this.#timeOf(event);
      if (press) press.moved ||= Math.abs(event.clientX - press.x) > DRAG_PIXELS;
      if (press?.moved) this.onedit(dragged(time), false);
      const side = this.#target(time)?.side ?? "start";
      const pointer = this.#at(byId("pointer"), time);
      const onLabel = this.#labelUnder(event) >= 0;
      pointer.hidden = Boolean(press?.moved) || onLabel;
      pointer.firstChild.textContent = `${side[0].toUpperCase()}${side.slice(1)} here`;
      this.#strip.style.cursor = onLabel ? "pointer" : this.#edgeUnder(time) ? "ew-resize" : "";
      this.onhover(time);
    });
    this.#strip.addEventListener("pointerup", (event) => {
      if (!press) return;
      if (press.moved) this.#begun = false;
      this.onedit(press.moved ? dragged(this.#timeOf(event)) : this.#click(event, press.time), true);
    });
    this.#strip.addEventListener("lostpointercapture", () => (press = null));
    this.#strip.addEventListener("pointerleave", () => {
      byId("pointer").hidden = true;
      this.onhover(null);
    });
  }
}

const moving = (edge, time) => (draft) => {
  draft.choose(edge);
  draft.move(time);
};
