// What everything that draws needs: a sharp canvas, the style's colours, and times in words.

/** A cleared context that counts in CSS pixels, with the canvas's size in them. */
export function freshContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const density = window.devicePixelRatio;
  const [across, down] = [Math.round(width * density), Math.round(height * density)];
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const context = canvas.getContext("2d");
  context.setTransform(density, 0, 0, density, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = "11px system-ui, sans-serif";
  return { context, width, height };
}

const knownColours = new Map();

/** One of the variables in parts.css, such as "proposal". */
export function colour(name) {
  if (!knownColours.get(name)) {
    knownColours.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
  }
  return knownColours.get(name);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Milliseconds as 1:02.500, or 1:01:02.500 from an hour on. */
export function clock(time, decimals = 3) {
  const whole = Math.max(0, Math.round(time));
  const [hours, minutes] = [Math.floor(whole / 3_600_000), Math.floor(whole / 60_000) % 60];
  const padded = (number, digits) => String(number).padStart(digits, "0");
  const fraction = decimals ? `.${padded(whole % 1000, 3).slice(0, decimals)}` : "";
  return `${hours ? `${hours}:${padded(minutes, 2)}` : minutes}:${padded(Math.floor(whole / 1000) % 60, 2)}${fraction}`;
}

const TICK_STEPS = [100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5, 36e5, 144e5];
const TICK_ROOM = 90;

/** Round times for an axis of this many pixels, each with its text. */
export function ticks({ start, end }, width) {
  const step = TICK_STEPS.find((each) => (each / (end - start)) * width >= TICK_ROOM) ?? TICK_STEPS.at(-1);
  const found = [];
  for (let time = Math.ceil(start / step) * step; time <= end; time += step) {
    found.push({ time, text: clock(time, step < 1000 ? 1 : 0) });
  }
  return found;
}
