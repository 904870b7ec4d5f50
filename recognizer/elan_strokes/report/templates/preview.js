// Dragging a rectangle. Each frame's SVG counts in the video's own pixels, as skin_roi does.
const field = document.getElementById("roi");
const copyButton = document.querySelector("[data-copies=roi]");
const SMALLEST_SIDE = 3;

// The start and length between two places on an axis, widened if need be, and inside the picture.
function extent(from, to, limit) {
  const [low, high] = [from, to].map((share) => Math.round(Math.min(Math.max(share, 0), 1) * limit)).sort((a, b) => a - b);
  const length = Math.max(high - low, SMALLEST_SIDE);
  return [Math.min(Math.max(Math.round((low + high - length) / 2), 0), limit - length), length];
}

for (const frame of document.querySelectorAll(".pick")) {
  const picture = frame.querySelector("svg").viewBox.baseVal;
  let anchor = null;

  const placeOf = (event) => {
    const box = frame.getBoundingClientRect();
    return { x: (event.clientX - box.left) / box.width, y: (event.clientY - box.top) / box.height };
  };

  const pick = (event) => {
    const place = placeOf(event);
    const [x, width] = extent(anchor.x, place.x, picture.width);
    const [y, height] = extent(anchor.y, place.y, picture.height);
    for (const earlier of document.querySelectorAll(".picked")) earlier.removeAttribute("width");
    for (const [name, value] of Object.entries({ x, y, width, height })) {
      frame.querySelector(".picked").setAttribute(name, value);
    }
    field.value = `${x},${y},${width},${height}@${frame.dataset.time / 1000}`;
    copyButton.disabled = false;
    copyButton.nextElementSibling.value = "";
  };

  frame.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    anchor = placeOf(event);
    frame.setPointerCapture(event.pointerId);
    pick(event);
  });
  frame.addEventListener("pointermove", (event) => anchor && pick(event));
  frame.addEventListener("lostpointercapture", () => (anchor = null));
}
