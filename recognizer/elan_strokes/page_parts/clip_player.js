// Plays a clip from clips.py in a loop, on a canvas. No video element is used, since none promises which
// frame it shows for a time.
import { colour, freshContext } from "./canvases.js";

export const WHOLE_PICTURE = { x: 0, y: 0, width: 1, height: 1 };

// A breath between two rounds, so that the jump back is not taken for a movement.
const LOOP_PAUSE_MS = 350;

async function loadedImage(source) {
  const image = new Image();
  await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject, src: source }));
  return image;
}

/** A clip as Python gives it, made ready to play. */
export async function unpackClip({ start, end, frames, sound, rate }) {
  const images = await Promise.all(frames.map(({ picture }) => picture && loadedImage(picture)));
  const bytes = sound && Uint8Array.from(atob(sound), (letter) => letter.charCodeAt(0));
  return {
    frames: frames.map(({ time }, index) => ({ time, image: images[index] })),
    sounds: bytes ? [{ start, end, rate, samples: new Int16Array(bytes.buffer) }] : [],
  };
}

/** The last of the frames that begins by this time. */
export const frameAt = (frames, time) => frames.findLast((frame) => frame.time <= time) ?? frames[0];

/** Draws a part of the picture as large as fits the box. Gives the way from picture fractions to the canvas. */
export function drawView(context, image, view, box) {
  const [across, down] = [view.width * image.width, view.height * image.height];
  const scale = Math.min(box.width / across, box.height / down);
  const [width, height] = [across * scale, down * scale];
  const [left, top] = [box.x + (box.width - width) / 2, box.y + (box.height - height) / 2];
  context.drawImage(image, view.x * image.width, view.y * image.height, across, down, left, top, width, height);
  return (x, y) => [left + ((x - view.x) / view.width) * width, top + ((y - view.y) / view.height) * height];
}

/** A dot on a followed hand, at a place on the canvas. */
export function drawHand(context, hand, [x, y]) {
  Object.assign(context, { fillStyle: colour(hand), strokeStyle: "#fff", lineWidth: 1 });
  context.beginPath();
  context.arc(x, y, 4, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
}

export class ClipPlayer {
  /** The part of the picture to show, in fractions. */
  view = WHOLE_PICTURE;
  rate = 1;
  muted = false;
  playing = false;
  time = 0;
  /** Called after each drawing, with the context, the frame's time and the function that drawView gives. */
  decorate = () => {};
  /** Called whenever the time or `playing` changes. */
  onchange = () => {};

  #canvas;
  #clip = { frames: [], sounds: [] };
  #span = { start: 0, end: 0 };
  #drawn = null;
  #startedAt = 0;
  #request = 0;
  #audio = null;
  #voices = [];

  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.redraw()).observe(canvas);
    // Browsers keep a page silent until its first key or click.
    for (const type of ["keydown", "pointerdown"]) {
      addEventListener(type, () => (this.#audio ??= new AudioContext()).resume(), { capture: true });
    }
    document.addEventListener("visibilitychange", () => document.hidden && this.#hush());
  }

  /** Takes an unpacked clip, and the span of it to loop. */
  load(clip, span) {
    this.#clip = clip;
    this.#span = span;
  }

  play(from = this.#span.start) {
    this.#stop();
    this.playing = true;
    const time = from >= this.#span.start && from < this.#span.end - 1 ? from : this.#span.start;
    this.#startedAt = performance.now() - (time - this.#span.start) / this.rate;
    this.#sound(time);
    this.#tick();
  }

  /** Stops on the frame at this time. */
  pause(time = this.time) {
    this.#stop();
    this.playing = false;
    this.#show(time);
  }

  redraw() {
    this.#drawn = null;
    this.#show(this.time);
  }

  #tick() {
    const { start, end } = this.#span;
    const time = start + (performance.now() - this.#startedAt) * this.rate;
    if (time >= end + LOOP_PAUSE_MS * this.rate) return this.play();
    this.#show(Math.min(time, end - 1));
    this.#request = requestAnimationFrame(() => this.#tick());
  }

  #show(time) {
    this.time = time;
    const frame = frameAt(this.#clip.frames, time);
    if (frame !== this.#drawn) {
      this.#drawn = frame;
      const { context, width, height } = freshContext(this.#canvas);
      if (frame?.image) {
        this.decorate(context, frame.time, drawView(context, frame.image, this.view, { x: 0, y: 0, width, height }));
      } else if (frame) {
        Object.assign(context, { fillStyle: colour("ignored"), textAlign: "center", font: "15px system-ui" });
        context.fillText("The video is damaged here.", width / 2, height / 2);
      }
    }
    this.onchange();
  }

  #sound(from) {
    if (this.muted || !this.#audio) return;
    const now = this.#audio.currentTime;
    for (const { start, end, rate, samples } of this.#clip.sounds) {
      const [first, last] = [Math.max(start, from), Math.min(end, this.#span.end)];
      const part = samples.subarray(((first - start) * rate) / 1000, ((last - start) * rate) / 1000);
      if (last <= first || !part.length) continue;
      const buffer = this.#audio.createBuffer(1, part.length, rate);
      buffer.getChannelData(0).set(Float32Array.from(part, (value) => value / 32768));
      const voice = new AudioBufferSourceNode(this.#audio, { buffer, playbackRate: this.rate });
      voice.connect(this.#audio.destination);
      voice.start(now + (first - from) / 1000 / this.rate);
      this.#voices.push(voice);
    }
  }

  #hush() {
    for (const voice of this.#voices.splice(0)) voice.stop();
  }

  #stop() {
    cancelAnimationFrame(this.#request);
    this.#hush();
  }
}
