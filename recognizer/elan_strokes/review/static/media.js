// Frames and sound, fetched in blocks of time and ahead of need.
import { unpackClip } from "./page_parts/clip_player.js";
import { ask } from "./server.js";

const BLOCK_MS = 1000;
const KEPT_BLOCKS = 45;

function blocksOf({ start, end }) {
  const first = Math.floor(start / BLOCK_MS);
  return Array.from({ length: Math.floor(end / BLOCK_MS) - first + 1 }, (_, index) => first + index);
}

export class Media {
  #blocks = new Map();
  #wanted = [];
  #fetching = false;

  /** All that lies in the span, as one clip for the player. */
  async clip(span) {
    const blocks = await Promise.all(blocksOf(span).map((index) => this.#block(index)));
    const frames = blocks.flatMap((block) => block.frames);
    return {
      frames: frames.filter((frame, index) => !index || frame.time > frames[index - 1].time),
      sounds: blocks.flatMap((block) => block.sounds),
    };
  }

  /** Replaces the list of what to fetch ahead. One block is asked for at a time, so that a jump waits little. */
  async prepare(spans) {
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
      block = ask(`clip?start=${index * BLOCK_MS}&end=${(index + 1) * BLOCK_MS}`).then(unpackClip);
      block.catch(() => this.#blocks.delete(index));
    }
    this.#blocks.delete(index);
    this.#blocks.set(index, block);
    if (this.#blocks.size > KEPT_BLOCKS) this.#blocks.delete(this.#blocks.keys().next().value);
    return block;
  }
}
