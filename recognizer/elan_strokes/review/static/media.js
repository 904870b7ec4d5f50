// Frames, sound and the hands' motion, fetched ahead of need.
import { unpackClip } from "./page_parts/clip_player.js";
import { ask, request } from "./server.js";
import { widened } from "./spans.js";

const BLOCK_MS = 1000;
const KEPT_BLOCKS = 45;
const KEPT_MOTIONS = 8;
// A card can still grow by this much between being foreseen and being shown.
const SLACK_MS = 800;

function blocksOf({ start, end }) {
  const first = Math.floor(start / BLOCK_MS);
  return Array.from({ length: Math.floor(end / BLOCK_MS) - first + 1 }, (_, index) => first + index);
}

/** As footage.py packs it. Each frame keeps its file as `blob`, which can be decoded off the main thread. */
async function fetchBlock(index) {
  const packed = await (await request(`clip?start=${index * BLOCK_MS}&end=${(index + 1) * BLOCK_MS}`)).arrayBuffer();
  let place = 4 + new DataView(packed).getUint32(0);
  const header = JSON.parse(new TextDecoder().decode(packed.slice(4, place)));
  const whole = new Blob([packed]);
  const blobs = header.frames.map(({ size }) => size && whole.slice(place, (place += size), "image/jpeg"));
  const frames = header.frames.map(({ time }, at) => ({ time, picture: blobs[at] && URL.createObjectURL(blobs[at]) }));
  const block = await unpackClip({ ...header, frames });
  for (const { picture } of frames) URL.revokeObjectURL(picture);
  block.frames.forEach((frame, at) => (frame.blob = blobs[at]));
  return block;
}

export class Media {
  #blocks = new Map();
  #wanted = [];
  #fetching = false;
  #motions = [];

  /** All that lies in the span, as one clip for the player. */
  async clip(span) {
    const blocks = await Promise.all(blocksOf(span).map((index) => this.#block(index)));
    const frames = blocks.flatMap((block) => block.frames);
    return {
      frames: frames.filter((frame, index) => !index || frame.time > frames[index - 1].time),
      sounds: blocks.flatMap((block) => block.sounds),
    };
  }

  /** Of the person whom this state follows, for the span and a little more. */
  motion(span, { tier, subject, settings, tracked }) {
    const of = JSON.stringify([tier, subject, settings, tracked]);
    const known = this.#motions.find((each) => each.of === of && each.start <= span.start && each.end >= span.end);
    if (known) return known.answer;
    const { start, end } = widened(span, SLACK_MS);
    const answer = ask(`motion?tier=${tier}&start=${start}&end=${end}`);
    answer.catch(() => (this.#motions = []));
    this.#motions = [{ of, start, end, answer }, ...this.#motions.slice(0, KEPT_MOTIONS)];
    return answer;
  }

  /** Replaces the list of what to fetch ahead. One block is asked for at a time, so that a jump waits little. */
  async prepare(spans, state) {
    for (const span of spans) this.motion(span, state);
    this.#wanted = spans.flatMap(blocksOf).slice(0, KEPT_BLOCKS / 2);
    if (this.#fetching) return;
    this.#fetching = true;
    // A failure is told when the block is needed.
    while (this.#wanted.length) await this.#block(this.#wanted.shift()).catch(() => {});
    this.#fetching = false;
  }

  #block(index) {
    let block = this.#blocks.get(index);
    if (!block) {
      block = fetchBlock(index);
      block.catch(() => this.#blocks.delete(index));
    }
    this.#blocks.delete(index);
    this.#blocks.set(index, block);
    if (this.#blocks.size > KEPT_BLOCKS) this.#blocks.delete(this.#blocks.keys().next().value);
    return block;
  }
}
