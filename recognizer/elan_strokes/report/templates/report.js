// Choosing a result, and going through its proposals: a list, a clip and a timeline that keep in step.
import { clock, colour } from "../../page_parts/canvases.js";
import { ClipPlayer, drawHand, unpackClip } from "../../page_parts/clip_player.js";
import { Timeline } from "../../page_parts/timeline.js";

const LANE_HEIGHT = 18;
const CURVE_HEIGHT = 40;
const CLOSE_UP_MS = 20_000;
const NEAR_PIXELS = 6;

class Explorer {
  #data;
  #part;
  #timeline;
  #player;
  #rows = new Map();
  #chosen = null;
  /** Where the pointer is, as a share of the timeline's width, so that it holds when the view changes. */
  #pointer = null;

  constructor(section) {
    this.#part = (name) => section.querySelector(`.${name}`);
    this.#data = JSON.parse(section.querySelector("script").textContent);
    this.#timeline = new Timeline(this.#part("timeline"), { start: 0, end: this.#data.end });
    const rows = rowsOf(this.#data);
    this.#timeline.setRows(rows);
    for (const { name, height } of rows) {
      const title = Object.assign(document.createElement("div"), { textContent: name });
      title.style.height = `${height}px`;
      this.#part("titles").append(title);
    }
    this.#player = this.#part("player") && new ClipPlayer(this.#part("player"));
    this.#listen(section);
    this.#list();
    const first = this.#ordered()[0];
    if (first) this.#choose(first, false);
    this.#tell();
  }

  #ordered() {
    const key = this.#part("order")?.value;
    return [...this.#data.proposals].sort((one, other) => one[key] - other[key] || one.start - other.start);
  }

  #list() {
    for (const proposal of this.#data.proposals) {
      const row = document.createElement("button");
      for (const text of [clock(proposal.start), proposal.label, `${proposal.percent}%`, proposal.clip ? "▶" : ""]) {
        row.append(Object.assign(document.createElement("span"), { textContent: text }));
      }
      row.onclick = () => this.#choose(proposal);
      this.#rows.set(proposal, row);
    }
    this.#sort();
  }

  #sort() {
    this.#part("proposals")?.replaceChildren(...this.#ordered().map((proposal) => this.#rows.get(proposal)));
  }

  #step(by) {
    const ordered = this.#ordered();
    const next = ordered[ordered.indexOf(this.#chosen) + by];
    if (next) this.#choose(next);
  }

  #choose(proposal, closeUp = true) {
    this.#rows.get(this.#chosen)?.setAttribute("aria-pressed", false);
    this.#chosen = proposal;
    const [row, list] = [this.#rows.get(proposal), this.#part("proposals")];
    row.setAttribute("aria-pressed", true);
    list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight));
    const { start, end } = this.#timeline.view;
    if (closeUp && end - start > CLOSE_UP_MS) this.#timeline.show(proposal.start - CLOSE_UP_MS / 2, CLOSE_UP_MS);
    this.#timeline.mark(proposal);
    if (this.#player) this.#show(proposal, closeUp);
  }

  async #show(proposal, playing) {
    const { clip } = proposal;
    this.#player.pause();
    this.#part("no-clip").hidden = Boolean(clip);
    this.#part("play").disabled = !clip;
    if (!clip) return;
    const unpacked = await unpackClip(clip);
    if (proposal !== this.#chosen) return;
    this.#player.decorate = (context, time, place) => {
      const index = clip.frames.findIndex((frame) => frame.time === time);
      for (const [hand, places] of Object.entries(clip.hands)) if (places[index]) drawHand(context, hand, place(...places[index]));
      const [[left], [right, bottom]] = [place(0, 0), place(1, 1)];
      context.fillStyle = colour("proposal");
      if (time >= proposal.start && time < proposal.end) context.fillRect(left, bottom - 8, right - left, 8);
    };
    this.#player.load(unpacked, clip);
    if (playing) this.#player.play();
    else this.#player.pause((proposal.start + proposal.end) / 2);
  }

  /** The one of these at a time or, since an hour's strokes are hairlines, just beside it. */
  #nearest(spans, time) {
    const { start, end } = this.#timeline.view;
    const distance = (span) => Math.max(span.start - time, time - span.end, 0);
    const near = spans.filter((span) => distance(span) <= (NEAR_PIXELS * (end - start)) / this.#part("timeline").clientWidth);
    return near.sort((one, other) => distance(one) - distance(other))[0];
  }

  #tell() {
    const { start, end } = this.#timeline.view;
    this.#part("range").value = `${clock(start)} to ${clock(end)}`;
    let words = this.#chosen ? describe("Chosen proposal", this.#chosen) : "Point at the timeline to read it.";
    if (this.#pointer !== null) {
      const time = start + this.#pointer * (end - start);
      const found = this.#data.lanes.map(({ item, spans }) => [item, this.#nearest(spans, time)]).filter(([, span]) => span);
      words = [clock(time), ...found.map(([item, span]) => describe(item, span))].join(" · ");
    }
    this.#part("readout").value = words;
  }

  #listen(section) {
    const timeline = this.#timeline;
    const length = () => timeline.view.end - timeline.view.start;
    const pointed = () => (this.#pointer === null ? undefined : timeline.view.start + this.#pointer * length());
    timeline.onview = () => this.#tell();
    timeline.onhover = (time) => {
      this.#pointer = time === null ? null : (time - timeline.view.start) / length();
      this.#tell();
    };
    timeline.onpick = (time) => {
      const proposal = this.#nearest(this.#data.proposals, time);
      if (proposal) this.#choose(proposal);
    };
    const actions = {
      ArrowUp: () => this.#step(-1),
      ArrowDown: () => this.#step(1),
      ArrowLeft: () => timeline.show(timeline.view.start - length() / 4, length()),
      ArrowRight: () => timeline.show(timeline.view.start + length() / 4, length()),
      "+": () => timeline.zoom(2, pointed()),
      "-": () => timeline.zoom(0.5, pointed()),
      Home: () => timeline.show(0, this.#data.end),
    };
    for (const button of section.querySelectorAll("[data-key]")) button.onclick = actions[button.dataset.key];
    section.addEventListener("keydown", (event) => {
      if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
      event.preventDefault();
      actions[event.key]();
    });
    this.#part("order")?.addEventListener("change", () => {
      this.#sort();
      this.#choose(this.#ordered()[0]);
    });
    if (!this.#player) return;
    const play = this.#part("play");
    play.onclick = () => (this.#player.playing ? this.#player.pause() : this.#player.play());
    this.#player.onchange = () => play.setAttribute("aria-pressed", this.#player.playing);
  }
}

function describe(item, { start, end, label, percent }) {
  const words = `${item} ${clock(start)} to ${clock(end)}${label ? ` “${label}”` : ""}`;
  return percent === undefined ? words : `${words}, confidence ${percent}%`;
}

function rowsOf(data) {
  const curve = (name, tint) => {
    const values = Array.from(atob(data[name]), (letter) => letter.charCodeAt(0)).map((level) => (level > data.top ? null : level));
    return { start: data.first, step: data.step, values, top: data.top, colour: tint };
  };
  const lanes = data.lanes.map((lane) => ({
    name: lane.name,
    height: LANE_HEIGHT,
    spans: lane.spans.map((span) => ({ ...span, colour: lane.colour, inset: 1, opacity: 0.25 + (span.percent ?? 100) / 133 })),
  }));
  return [
    ...lanes,
    { name: "Evidence for a stroke", height: CURVE_HEIGHT, curves: [curve("probability", "proposal")] },
    { name: "Hand speed", height: CURVE_HEIGHT, curves: [curve("left", "left"), curve("right", "right")] },
  ];
}

const results = [...document.querySelectorAll(".result")];
const tabs = [...document.querySelectorAll(".tabs button")];
for (const result of results) new Explorer(result.querySelector(".explorer"));

function showResult(chosen) {
  results.forEach((result, index) => result.classList.toggle("away", index !== chosen));
  tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", index === chosen));
}
tabs.forEach((tab, index) => (tab.onclick = () => showResult(index)));
showResult(0);
