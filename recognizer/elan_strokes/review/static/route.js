// Which card comes next, and the way back. The cards themselves are made in offers.py.
import { hull, least, middle, overlap, widened, within } from "./spans.js";

const AROUND_A_CLICK_MS = 1000;

export class Route {
  byDoubt = false;
  #trail;
  #place;
  #planned = [];
  #skipped = [];

  /** `decided` are the stretches of earlier decisions, in their order. */
  constructor(decided) {
    this.#trail = [...decided];
    this.#place = decided.length - 1;
  }

  /** The next few open cards. By doubt, those once planned stay first, since their frames are being fetched. */
  ahead({ cards }, current, count) {
    const open = cards.filter((card) => !current || 2 * overlap(card, current) <= card.end - card.start);
    const conflicts = open.filter((card) => card.kind === "conflict");
    let order;
    if (this.byDoubt) {
      const planned = this.#planned.map((span) => open.find((card) => 2 * overlap(card, span) > card.end - card.start));
      order = [...planned.filter(Boolean), ...[...open].sort((one, other) => other.doubt - one.doubt)];
    } else {
      const from = current?.start ?? this.#trail.at(-1)?.start ?? -Infinity;
      order = [...open.filter((card) => card.end > from), ...open];
    }
    const isNew = (card) => !this.#skipped.some((span) => overlap(card, span));
    const chosen = [...new Set([...conflicts.filter(isNew), ...(this.byDoubt ? order.filter(isNew) : []), ...order])].slice(0, count);
    this.#planned = this.byDoubt ? chosen : [];
    return chosen;
  }

  /** A card that was put off no longer goes before the others. */
  putOff(card) {
    this.#skipped.push(card);
  }

  /** Notes that this card is shown. */
  visit(card) {
    const last = this.#trail[this.#place];
    if (last?.start !== card.start || last.end !== card.end) this.#trail.push({ start: card.start, end: card.end });
    this.#place = this.#trail.findLastIndex(({ start, end }) => start === card.start && end === card.end);
  }

  canGoBack(hasCard) {
    return this.#place >= (hasCard ? 1 : 0);
  }

  back(state, hasCard) {
    if (hasCard) this.#place -= 1;
    return cardAt(state, this.#trail[this.#place]);
  }

  /** Retraces what `back` went through. Undefined at the trail's end. */
  forward(state) {
    return this.#place < this.#trail.length - 1 ? cardAt(state, this.#trail[++this.#place]) : undefined;
  }
}

/** The open card that lies there, or else a second look at what was decided. */
export function cardAt(state, span) {
  const open = least(state.cards, (card) => -overlap(card, span));
  if (open && 2 * overlap(open, span) > Math.min(open.end - open.start, span.end - span.start)) return open;
  const parts = state.entries.filter((entry) => middle(entry) >= span.start && middle(entry) < span.end);
  return { kind: "decided", ...within(hull([span, ...parts]), state.extent), parts };
}

/** For a click on the overview, where anything within `reach` is meant. */
export function cardNear(state, time, reach) {
  const distance = ({ start, end }) => Math.max(start - time, time - end, 0);
  const nearest = least([...state.entries, ...state.cards], distance);
  if (nearest && distance(nearest) <= reach) return cardAt(state, nearest);
  return cardAt(state, within(widened({ start: Math.round(time), end: Math.round(time) }, AROUND_A_CLICK_MS), state.extent));
}
