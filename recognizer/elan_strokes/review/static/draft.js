// The annotations on a card while the user mends them. Nothing is saved until the card is decided.
import { clamp } from "./page_parts/canvases.js";
import { hull, least, overlap } from "./spans.js";

const SHORTEST_MS = 10;
const JOIN_REACH_MS = 3000;

const same = (one, other) => one.start === other.start && one.end === other.end;

/** `was` lets the server tell an accepted proposal from an edited one. */
const asPart = (given) => ({ ...given, was: { start: given.start, end: given.end, label: given.label } });

export class Draft {
  #undone = [];
  #redone = [];

  /** `state` is the review as it was when the card was opened. */
  constructor(card, state) {
    this.card = card;
    this.state = state;
    this.parts = card.parts.map(asPart);
    /** The decided annotations that this card stands in for. */
    this.replaces = card.parts.filter((part) => part.made !== "proposal");
    this.other = card.other?.map(asPart);
    this.index = Math.max(0, this.parts.findIndex((part) => part.stroke));
    /** Of the chosen part: "start", "apex" or "end". */
    this.side = "start";
  }

  get part() {
    return this.parts[this.index];
  }

  get changed() {
    return this.#undone.length > 0;
  }

  get canRedo() {
    return this.#redone.length > 0;
  }

  /** The decided annotations around, which are not changed from here. */
  get fixed() {
    return this.state.entries.filter((entry) => !this.replaces.some((own) => same(own, entry)));
  }

  /** The open proposals of other cards. */
  get proposed() {
    const others = this.state.cards.flatMap((card) => card.parts).filter((part) => part.made === "proposal");
    return others.filter((part) => ![...this.card.parts, ...this.parts].some((own) => overlap(own, part)));
  }

  /** Runs the edit as one step for undo, and says whether it changed anything. */
  edit(change) {
    const before = this.#snapshot();
    const untouched = JSON.stringify([this.parts, this.replaces]);
    change();
    if (JSON.stringify([this.parts, this.replaces]) === untouched) return false;
    this.#undone.push(before);
    this.#redone = [];
    return true;
  }

  undo() {
    this.#redone.push(this.#snapshot());
    Object.assign(this, this.#undone.pop());
  }

  redo() {
    this.#undone.push(this.#snapshot());
    Object.assign(this, this.#redone.pop());
  }

  /** A copy to try an edit on, as while dragging. */
  trial() {
    return Object.assign(new Draft(this.card, this.state), this.#snapshot());
  }

  edges(withApex) {
    const sides = (part) => (withApex && part.stroke ? ["start", "apex", "end"] : ["start", "end"]);
    return this.parts.flatMap((part, index) => sides(part).map((side) => ({ index, side, time: timeOf(part, side) })));
  }

  /** Where two parts touch, it is the one that holds the time. */
  nearestEdge(time, withApex = false) {
    const outside = ({ index }) => time < this.parts[index].start || time > this.parts[index].end;
    return least(this.edges(withApex), (edge) => Math.abs(edge.time - time) + outside(edge) / 2);
  }

  choose({ index, side }) {
    Object.assign(this, { index, side });
  }

  /** Moves the chosen boundary. A part beside it gives way, and a touching phase comes along. */
  move(time) {
    const { part, side } = this;
    const reach = this.state.apexReach;
    if (side === "apex") return Object.assign(part, { apex: clamp(time, part.start - reach, part.end + reach), apexByHand: true });
    const room = this.#roomAround(part);
    const [facing, beside] = side === "start" ? ["end", this.parts[this.index - 1]] : ["start", this.parts[this.index + 1]];
    const tied = beside?.[facing] === part[side] && beside.label !== part.label;
    part[side] =
      side === "start"
        ? clamp(time, Math.max(room.start, (beside?.start ?? -Infinity) + SHORTEST_MS), part.end - SHORTEST_MS)
        : clamp(time, part.start + SHORTEST_MS, Math.min(room.end, (beside?.end ?? Infinity) - SHORTEST_MS));
    if (beside && (tied || overlap(beside, part))) beside[facing] = part[side];
  }

  /** Gives this time to the part that has most of it, or else to a new one. */
  draw(span) {
    const most = least(this.parts, (part) => -overlap(part, span));
    if (most && overlap(most, span)) this.#put({ ...most, ...span }, most);
    else this.add(span);
  }

  add(span) {
    this.#put({ ...span, label: this.state.label, stroke: true, made: "hand" });
  }

  remove() {
    this.parts.splice(this.index, 1);
    this.index = Math.max(0, Math.min(this.index, this.parts.length - 1));
  }

  split(time) {
    const { part } = this;
    if (time < part.start + SHORTEST_MS || time > part.end - SHORTEST_MS) return;
    this.parts.splice(this.index, 1, { ...part, end: time, apexByHand: false }, { ...part, start: time, apexByHand: false });
    this.side = "end";
  }

  /** What `join` would take in: the annotation just before (-1) or after (1), if it is near. */
  joinable(direction) {
    const { part } = this;
    if (!part) return undefined;
    const gap = (other) => (direction > 0 ? other.start - part.end : part.start - other.end);
    const near = [...this.parts, ...this.fixed, ...this.proposed].filter((other) => gap(other) >= 0);
    return least(near.filter((other) => gap(other) < JOIN_REACH_MS), gap);
  }

  join(direction) {
    const other = this.joinable(direction);
    if (this.fixed.includes(other)) this.replaces.push(other);
    this.#put({ ...this.part, ...hull([this.part, other]) }, this.part);
    this.side = direction > 0 ? "end" : "start";
  }

  /** Where two versions of the same time exist, turns to the other one. */
  swapVersions() {
    [this.parts, this.other, this.index] = [this.other, this.parts, 0];
  }

  /** Takes in what another tab has decided meanwhile, as the other version. */
  meet(state) {
    const span = hull([this.card, ...this.parts]);
    const before = this.fixed;
    this.state = state;
    this.replaces = state.entries.filter((entry) => overlap(entry, span) && !before.some((old) => same(old, entry)));
    this.other = this.replaces.map(asPart);
  }

  #put(part, replaced) {
    const free = this.#freeWithin(part);
    if (!free) return;
    Object.assign(part, free);
    const cut = (other) => {
      if (!overlap(other, part)) return [other];
      const pieces = [{ ...other, end: part.start }, { ...other, start: part.end }];
      return pieces.filter(({ start, end }) => end - start >= SHORTEST_MS);
    };
    this.parts = [...this.parts.filter((other) => other !== replaced).flatMap(cut), part];
    this.parts.sort((one, other) => one.start - other.start);
    this.index = this.parts.indexOf(part);
  }

  /** The longest piece of the span that no decided annotation holds. */
  #freeWithin(span) {
    const { extent } = this.state;
    const taken = this.fixed.filter((entry) => overlap(entry, span));
    const starts = [Math.max(span.start, extent.start), ...taken.map(({ end }) => end)];
    const ends = [...taken.map(({ start }) => start), Math.min(span.end, extent.end)];
    const longest = least(starts.map((start, index) => ({ start, end: ends[index] })), ({ start, end }) => start - end);
    return longest.end - longest.start >= SHORTEST_MS ? longest : undefined;
  }

  #roomAround(part) {
    const { fixed } = this;
    return {
      start: fixed.findLast((entry) => entry.end <= part.start)?.end ?? this.state.extent.start,
      end: fixed.find((entry) => entry.start >= part.end)?.start ?? this.state.extent.end,
    };
  }

  #snapshot() {
    const { parts, replaces, other, index, side } = this;
    return structuredClone({ parts, replaces, other, index, side });
  }
}

/** An apex that is not known is shown in the middle. */
export const timeOf = (part, side) => part[side] ?? Math.round((part.start + part.end) / 2);
