// Rows of spans and curves over time, which the user can click, drag and zoom.
import { clamp, colour, freshContext, ticks } from "./canvases.js";

const AXIS_HEIGHT = 16;
const ROW_GAP = 4;
const NARROWEST_MS = 2000;
const DRAG_PIXELS = 4;

/**
 * A row is { height, title?, spans?, curves? }, drawn in that order, with colours named as in parts.css.
 * A span is { start, end, colour, opacity?, inset? }.
 * A curve is { start, step, values, top, colour }, in which null leaves a gap.
 */
export class Timeline {
  /** Called with the time of a click. */
  onpick = () => {};
  /** Called with the time under the pointer, or null. */
  onhover = () => {};
  /** Called when `view` has changed. */
  onview = () => {};

  #canvas;
  #extent;
  #rows = [];
  #marked = null;

  constructor(canvas, extent) {
    this.#canvas = canvas;
    this.view = this.#extent = extent;
    new ResizeObserver(() => this.#draw()).observe(canvas);
    this.#listen();
  }

  setRows(rows) {
    this.#rows = rows;
    this.#canvas.style.height = `${rows.reduce((sum, row) => sum + row.height + ROW_GAP, AXIS_HEIGHT)}px`;
    this.#draw();
  }

  /** Frames a span, or nothing, and brings it into view. */
  mark(span) {
    this.#marked = span;
    const length = this.view.end - this.view.start;
    const hidden = span && (span.start < this.view.start || span.end > this.view.end);
    this.show(hidden ? (span.start + span.end - length) / 2 : this.view.start, length);
  }

  /** Above 1 it zooms in, keeping that time in its place. */
  zoom(factor, time = (this.view.start + this.view.end) / 2) {
    const { start, end } = this.view;
    const length = Math.max(NARROWEST_MS, (end - start) / factor);
    this.show(time - ((time - start) * length) / (end - start), length);
  }

  show(from, length) {
    const { start, end } = this.#extent;
    const shown = Math.min(length, end - start);
    const first = clamp(from, start, end - shown);
    this.view = { start: first, end: first + shown };
    this.#draw();
    this.onview();
  }

  #timeOf(event) {
    const box = this.#canvas.getBoundingClientRect();
    return this.view.start + ((event.clientX - box.left) / box.width) * (this.view.end - this.view.start);
  }

  #listen() {
    const canvas = this.#canvas;
    let grip = null;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      grip = { x: event.clientX, time: this.#timeOf(event), moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (grip) grip.moved ||= Math.abs(event.clientX - grip.x) > DRAG_PIXELS;
      if (grip?.moved) this.show(this.view.start + grip.time - this.#timeOf(event), this.view.end - this.view.start);
      this.onhover(this.#timeOf(event));
    });
    canvas.addEventListener("pointerup", () => grip && !grip.moved && this.onpick(grip.time));
    canvas.addEventListener("lostpointercapture", () => (grip = null));
    canvas.addEventListener("pointerleave", () => this.onhover(null));
    // A pinch on a trackpad comes as the wheel with Ctrl. The plain wheel is left to scroll the page.
    const wheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 60), this.#timeOf(event));
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  #draw() {
    const { context, width, height } = freshContext(this.#canvas);
    const xOf = (time) => ((time - this.view.start) / (this.view.end - this.view.start)) * width;
    let top = 2;
    for (const row of this.#rows) {
      context.fillStyle = colour("wash");
      context.fillRect(0, top, width, row.height);
      for (const { start, end, inset = 0, opacity = 1, colour: name } of row.spans ?? []) {
        Object.assign(context, { fillStyle: colour(name), globalAlpha: opacity });
        context.fillRect(xOf(start), top + inset, Math.max(1, xOf(end) - xOf(start) - (inset ? 1 : 0)), row.height - 2 * inset);
      }
      context.globalAlpha = 1;
      for (const curve of row.curves ?? []) drawCurve(context, curve, xOf, { top, width, height: row.height });
      context.fillStyle = colour("faint");
      if (row.title) context.fillText(row.title, 5, top + 12);
      top += row.height + ROW_GAP;
    }
    context.fillStyle = colour("faint");
    for (const { time, text } of ticks(this.view, width)) {
      context.fillRect(xOf(time), top - ROW_GAP, 1, 5);
      if (xOf(time) + context.measureText(text).width + 3 < width) context.fillText(text, xOf(time) + 3, height - 5);
    }
    if (this.#marked) {
      const [left, right] = [xOf(this.#marked.start), xOf(this.#marked.end)];
      Object.assign(context, { strokeStyle: colour("ink"), lineWidth: 1.5 });
      context.strokeRect(left - 1, 1, right - left + 2, top - ROW_GAP);
    }
  }
}

/** Where many values share a pixel, the highest is drawn, so that no peak is lost. */
export function drawCurve(context, { start, step, values, top, colour: name }, xOf, box) {
  const stepWidth = xOf(start + step) - xOf(start);
  const stride = Math.max(1, Math.floor(1 / stepWidth));
  const first = Math.max(0, Math.floor(-xOf(start) / stepWidth) - 1);
  let joined = false;
  context.beginPath();
  for (let index = first - (first % stride); index < values.length; index += stride) {
    const known = values.slice(index, index + stride).filter((value) => value !== null);
    const x = xOf(start + index * step);
    const y = box.top + box.height - 1 - Math.min(1, Math.max(...known) / top) * (box.height - 2);
    if (known.length) context[joined ? "lineTo" : "moveTo"](x, y);
    joined = known.length > 0;
    if (x > box.width) break;
  }
  Object.assign(context, { strokeStyle: colour(name), lineWidth: 1.5, lineJoin: "round" });
  context.stroke();
}
