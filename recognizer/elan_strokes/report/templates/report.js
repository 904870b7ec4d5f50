// The timeline. It paints one column of pixels at a time, so an hour costs little more than a minute.
const data = JSON.parse(document.getElementById("timeline-data").textContent);
const canvas = document.getElementById("timeline");
const readout = document.getElementById("readout");
const pen = canvas.getContext("2d");
const [probability, right, left] = [data.probability, data.right, data.left].map((text) =>
  Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)));

const MARGIN = 130, AXIS = 24, LANE = 30, CURVE = 72, GAP = 10, OVERVIEW = 18;
const PROBABILITY_TOP = AXIS + LANE * data.lanes.length + GAP;
const SPEED_TOP = PROBABILITY_TOP + CURVE + GAP;
const OVERVIEW_TOP = SPEED_TOP + CURVE + GAP;
const HEIGHT = OVERVIEW_TOP + OVERVIEW + 1;
const SHORTEST_MS = Math.min(1000, data.end);
const TICKS_MS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 10800].map((s) => s * 1000);

const view = { start: 0, length: data.end };
const colour = (name) => getComputedStyle(canvas).getPropertyValue(`--${name}`);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const clock = (ms) => new Date(Math.round(ms)).toISOString().slice(11, 23);
const sampleAt = (ms) => Math.round((ms - data.first) / data.step);
const xOf = (ms) => MARGIN + ((ms - view.start) / view.length) * width;
const timeAt = (x) => view.start + ((x - MARGIN) / width) * view.length;
let width = 1;

function show(start, length) {
  view.length = clamp(length, SHORTEST_MS, data.end);
  view.start = clamp(start, 0, data.end - view.length);
  document.getElementById("range").value = `${clock(view.start)} to ${clock(view.start + view.length)}`;
  paint();
}

function zoom(factor, around = view.start + view.length / 2) {
  const length = clamp(view.length * factor, SHORTEST_MS, data.end);
  show(around - ((around - view.start) * length) / view.length, length);
}

function paint() {
  canvas.style.height = `${HEIGHT}px`;
  width = Math.max(1, canvas.clientWidth - MARGIN);
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = HEIGHT * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "13px system-ui, sans-serif";
  pen.textBaseline = "middle";
  data.lanes.forEach((lane, index) => paintRow(lane.name, "", AXIS + LANE * index, LANE - 4));
  paintRow("Stroke probability", "0 to 100%", PROBABILITY_TOP, CURVE);
  paintRow("Hand speed", `0 to ${data.fastest}`, SPEED_TOP, CURVE);
  paintRow("Whole recording", "", OVERVIEW_TOP, OVERVIEW);
  clipped(MARGIN, 0, width, HEIGHT, () => {
    paintAxis();
    data.lanes.forEach((lane, index) => paintLane(lane, AXIS + LANE * index));
    paintCurve(probability, "proposal", PROBABILITY_TOP, true);
    paintCurve(left, "left", SPEED_TOP, false);
    paintCurve(right, "right", SPEED_TOP, false);
    paintOverview();
  });
}

function clipped(x, y, across, down, paintInside) {
  pen.save();
  pen.beginPath();
  pen.rect(x, y, across, down);
  pen.clip();
  paintInside();
  pen.restore();
}

function paintRow(name, scale, top, height) {
  pen.fillStyle = colour("wash");
  pen.fillRect(MARGIN, top, width, height);
  pen.fillStyle = colour("ink");
  pen.fillText(name, 0, top + height / 2 - (scale ? 8 : 0), MARGIN - 8);
  pen.fillStyle = colour("faint");
  pen.fillText(scale, 0, top + height / 2 + 10);
}

function paintAxis() {
  const step = TICKS_MS.find((ms) => (ms / view.length) * width > 90) ?? TICKS_MS.at(-1);
  for (let ms = Math.ceil(view.start / step) * step; ms < view.start + view.length; ms += step) {
    pen.fillStyle = colour("rule");
    pen.fillRect(Math.round(xOf(ms)), 4, 1, SPEED_TOP + CURVE - 4);
    pen.fillStyle = colour("faint");
    const text = clock(ms).slice(0, step < 1000 ? 10 : 8), x = xOf(ms) + 5;
    if (x + pen.measureText(text).width < MARGIN + width) pen.fillText(text, x, 11);
  }
}

function paintLane(lane, top) {
  const [fill, ink] = [colour(lane.colour), lane.colour === "ignored" ? colour("ink") : "#fff"];
  for (const [start, end, label] of lane.spans) {
    if (end < view.start || start > view.start + view.length) continue;
    const x = Math.max(xOf(start), MARGIN);
    // A hairline keeps strokes that touch apart.
    const across = Math.max(Math.min(xOf(end), MARGIN + width) - x - 1, 0.7);
    pen.fillStyle = fill;
    pen.fillRect(x, top, across, LANE - 4);
    pen.fillStyle = ink;
    if (across > 40) clipped(x, top, across - 3, LANE, () => pen.fillText(label, x + 5, top + LANE / 2 - 1));
  }
}

// The mean between two times, or between samples the value on the line that joins them. NaN in a gap.
function levelOf(values, from, to) {
  if (to - from < data.step) {
    const place = ((from + to) / 2 - data.first) / data.step, before = Math.floor(place);
    const [a, b] = [values[before], values[before + 1]];
    if (a <= data.top && b <= data.top) return a + (b - a) * (place - before);
  }
  let sum = 0, count = 0;
  for (let index = sampleAt(from), last = sampleAt(to); index <= last; index++) {
    if (values[index] <= data.top) {
      sum += values[index];
      count++;
    }
  }
  return sum / count;
}

function paintCurve(values, name, top, filled) {
  pen.fillStyle = pen.strokeStyle = colour(name);
  pen.globalAlpha = 0.25;
  pen.beginPath();
  let joined = false;
  for (let x = MARGIN; x < MARGIN + width; x++) {
    const level = levelOf(values, timeAt(x), timeAt(x + 1));
    const height = ((CURVE - 2) * level) / data.top + 1;
    if (level >= 0) {
      pen[joined ? "lineTo" : "moveTo"](x + 0.5, top + CURVE - height);
      if (filled) pen.fillRect(x, top + CURVE - height, 1, height);
    }
    joined = level >= 0;
  }
  pen.globalAlpha = 1;
  pen.lineJoin = "bevel";
  pen.stroke();
}

function paintOverview() {
  const scale = width / data.end;
  pen.globalAlpha = 0.55;
  for (const lane of data.lanes.filter((lane) => lane.colour !== "ignored")) {
    pen.fillStyle = colour(lane.colour);
    for (const [start, end] of lane.spans) {
      pen.fillRect(MARGIN + start * scale, OVERVIEW_TOP + 5, (end - start) * scale, OVERVIEW - 10);
    }
  }
  pen.globalAlpha = 1;
  pen.strokeStyle = colour("ink");
  pen.strokeRect(MARGIN + view.start * scale + 0.5, OVERVIEW_TOP + 0.5, Math.max(view.length * scale - 1, 2), OVERVIEW);
}

function describe(ms) {
  const level = probability[sampleAt(ms)];
  const parts = [clock(ms), level <= data.top ? `probability ${Math.round((100 * level) / data.top)}%` : "no picture"];
  for (const lane of data.lanes) {
    const span = lane.spans.find(([start, end]) => start <= ms && ms < end);
    if (span) parts.push(`${lane.name}: ${clock(span[0])} to ${clock(span[1])} ${span[2]}`);
  }
  return parts.join(" · ");
}

let drag = null;
canvas.addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || event.offsetX < MARGIN) return;
  drag = { time: timeAt(event.offsetX), inOverview: event.offsetY >= OVERVIEW_TOP };
  canvas.setPointerCapture(event.pointerId);
  follow(event);
});
canvas.addEventListener("pointermove", follow);
canvas.addEventListener("lostpointercapture", () => (drag = null));
canvas.addEventListener("pointerleave", () => (readout.textContent = ""));

function follow(event) {
  const share = (event.offsetX - MARGIN) / width;
  if (drag?.inOverview) show(share * data.end - view.length / 2, view.length);
  else if (drag) show(drag.time - share * view.length, view.length);
  const onPlot = share >= 0 && share <= 1 && event.offsetY < OVERVIEW_TOP;
  readout.textContent = onPlot ? describe(timeAt(event.offsetX)) : "";
}

canvas.addEventListener("dblclick", (event) => zoom(1 / 3, timeAt(Math.max(event.offsetX, MARGIN))));
canvas.addEventListener("wheel", (event) => {
  // Browsers report a pinch as the wheel with Ctrl. The plain wheel is left to scroll the page.
  if (event.ctrlKey || event.metaKey) {
    zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), timeAt(Math.max(event.offsetX, MARGIN)));
  } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    show(view.start + (event.deltaX / width) * view.length, view.length);
  } else return;
  event.preventDefault();
}, { passive: false });

const KEYS = {
  "+": () => zoom(0.5),
  "-": () => zoom(2),
  ArrowLeft: () => show(view.start - view.length / 4, view.length),
  ArrowRight: () => show(view.start + view.length / 4, view.length),
  Home: () => show(0, data.end),
};
canvas.addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
for (const [id, key] of [["zoom-in", "+"], ["zoom-out", "-"], ["zoom-all", "Home"]]) {
  document.getElementById(id).addEventListener("click", KEYS[key]);
}
addEventListener("resize", paint);
show(0, data.end);
