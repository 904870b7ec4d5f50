// The header's count and the timeline of the whole video.
import { byId, counted, element } from "./elements.js";
import { clock } from "./page_parts/canvases.js";
import { Timeline } from "./page_parts/timeline.js";

const HANDS = { both: "both hands", left: "left hand", right: "right hand" };

export class Overview {
  /** Called with the time of a click, and how many milliseconds a few pixels are. */
  onpick = () => {};

  #timeline = null;
  #tiers = "";

  show(state, card) {
    const { cards, entries, subject } = state;
    document.title = `${state.video.name} · Review`;
    byId("video-name").textContent = state.video.name;
    byId("followed").textContent = `${state.people.length > 1 ? `Person ${subject.person},` : "Following"} ${HANDS[subject.hand]}`;
    const length = cards.reduce((sum, { start, end }) => sum + end - start, 0);
    byId("progress").textContent = [
      counted(entries.filter((entry) => entry.stroke).length, "stroke"),
      cards.length ? `${counted(cards.length, "clip")} left (${clock(length, 0)})` : "nothing left",
      ...(state.tracked < 1 ? [`${Math.floor(100 * state.tracked)}% of the video read`] : []),
    ].join(" · ");
    this.#showTiers(state);

    const canvas = byId("overview");
    this.#timeline ??= Object.assign(new Timeline(canvas, state.extent), {
      onpick: (time) => this.onpick(time, (6 * (this.#timeline.view.end - this.#timeline.view.start)) / canvas.clientWidth),
    });
    const painted = (spans, colour, inset) => spans.map(({ start, end }) => ({ start, end, colour, inset }));
    const spans = [
      ...painted(state.reviewed, "reviewed", 0),
      ...painted(cards.filter(({ parts }) => !parts.length), "ignored", 8),
      ...painted(cards.flatMap(({ parts }) => parts.filter((part) => part.stroke)), "proposal", 4),
      ...painted(entries.filter((entry) => entry.stroke), "example", 4),
    ];
    this.#timeline.setRows([{ height: 24, spans }]);
    if (card !== this.card) this.#timeline.mark((this.card = card));
  }

  /** The list is left alone while it stays the same, since it may be open. */
  #showTiers({ tiers, tier }) {
    const listed = JSON.stringify([tiers.map(({ id, name, open }) => [id, name, open]), tier]);
    if (listed === this.#tiers) return;
    this.#tiers = listed;
    const option = ({ id, name, open, strokes }) =>
      element("option", { value: id, selected: id === tier }, open ? name : `Earlier: ${name} (${counted(strokes, "stroke")})`);
    byId("tier").replaceChildren(...tiers.map(option));
    byId("tier").hidden = tiers.length < 2;
  }
}
