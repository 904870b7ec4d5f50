// Dragging a rectangle on a picture, inside an element of class "picker". All is in fractions of the picture.
import { clamp } from "./canvases.js";

export class RectanglePicker {
  /** Called while dragging and at its end, with { x, y, width, height }. A click gives no width or height. */
  onpick = () => {};

  #outline = Object.assign(document.createElement("div"), { className: "rectangle", hidden: true });

  constructor(element) {
    element.append(this.#outline);
    let anchor = null;
    const placeOf = (event) => {
      const box = element.getBoundingClientRect();
      return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map((share) => clamp(share, 0, 1));
    };
    const pick = (event, done) => {
      const [[x, y], [toX, toY]] = [anchor, placeOf(event)];
      const rectangle = { x: Math.min(x, toX), y: Math.min(y, toY), width: Math.abs(toX - x), height: Math.abs(toY - y) };
      this.show(rectangle);
      this.onpick(rectangle, done);
    };
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      anchor = placeOf(event);
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => anchor && pick(event, false));
    element.addEventListener("pointerup", (event) => anchor && pick(event, true));
    element.addEventListener("lostpointercapture", () => (anchor = null));
  }

  /** Outlines a rectangle, or nothing. */
  show(rectangle) {
    this.#outline.hidden = !rectangle;
    if (rectangle) placeOver(this.#outline, rectangle);
  }
}

export function placeOver(element, { x, y, width, height }) {
  const percent = (share) => `${100 * share}%`;
  Object.assign(element.style, { left: percent(x), top: percent(y), width: percent(width), height: percent(height) });
}

const SMALLEST_SIDE = 3;

/** As skin_roi and person_box take it: in the video's pixels, with the time in the file. */
export function rectangleText(rectangle, picture, fileTime) {
  const along = (from, share, limit) => {
    const length = clamp(Math.round(share * limit), SMALLEST_SIDE, limit);
    return [clamp(Math.round((from + share / 2) * limit - length / 2), 0, limit - length), length];
  };
  const [x, width] = along(rectangle.x, rectangle.width, picture.width);
  const [y, height] = along(rectangle.y, rectangle.height, picture.height);
  return `${x},${y},${width},${height}@${fileTime / 1000}`;
}
