// Lists the moments and the calls, and plays them. Text from the data only ever becomes text nodes.
"use strict";

const { kinds, calls, moments } = JSON.parse(document.getElementById("data").textContent);
const OUTCOMES = { wrong: ["✕", "Wrong"], right: ["✓", "Right"], noted: ["•", "Noted"], dropped: ["–", "Dropped"] };
const LEAD_S = 3, TAIL_S = 2.5, CALL_VIEW_S = 20, FIRST_ROWS = 8, MORE_ROWS = 50;

for (const call of calls) call.moments = [];
for (const moment of moments) {
  moment.call = calls[moment.call];
  if (moment.kind !== "control") moment.call.moments.push(moment);
}

function el(name, className = "", ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children.filter((child) => child != null));
  return node;
}

function clock(seconds, tenths = true) {
  const t = Math.round(seconds * 10) / 10;
  const rest = tenths ? (t % 60).toFixed(1).padStart(4, "0") : String(Math.floor(t % 60)).padStart(2, "0");
  return `${Math.floor(t / 60)}:${rest}`;
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const shortName = (call) => (call.suite === "recorded" ? call.id.split(/[\\/]/).pop() : call.id);

function badge(outcome) {
  const [sign, name] = OUTCOMES[outcome];
  const node = el("span", `badge ${outcome}`, sign);
  node.role = "img";
  node.ariaLabel = name;
  return node;
}

// A view is the [start, end] of the stretch that is drawn.

function viewOf(moment) {
  const [start, end] = moment.span;
  return [Math.max(0, start - LEAD_S), Math.min(moment.call.duration, Math.max(end, moment.acted ?? 0) + TAIL_S)];
}

function place(node, [from, to], start, end) {
  const percent = (t) => clamp((100 * (t - from)) / (to - from || 1), 0, 100);
  node.style.left = `${percent(start)}%`;
  if (end != null) node.style.width = `${percent(end) - percent(start)}%`;
  return node;
}

const within = (spans, [from, to]) => spans.filter(([start, end]) => end > from && start < to);

function sketch(call, view, marked) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const length = view[1] - view[0];
  svg.setAttribute("viewBox", `${view[0]} 0 ${Math.max(length, 0.001)} 24`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.ariaHidden = "true";
  const draw = (name, spans, y, height) => {
    const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
    path.classList.add(name);
    path.setAttribute("d", spans.map(([start, end]) => `M${start} ${y}H${end}v${height}H${start}z`).join(""));
  };
  draw("marked", marked.map(({ span }) => [span[0], Math.max(span[1], span[0] + length / 150)]), 0, 24);
  draw("caller", within(call.caller, view), 4, 7);
  draw("agent", within(call.agent, view), 13, 7);
  return el("span", "sketch", svg);
}

const wrongIn = (call) => call.moments.filter((moment) => moment.outcome === "wrong");
const wholeCall = (call) => sketch(call, [0, call.duration], wrongIn(call).filter((moment) => moment.span));

// There is one player, which moves under the row that is open.
class Player {
  constructor(root) {
    this.root = root;
    this.part = (selector) => root.querySelector(selector);
    this.audio = this.part("audio");
    this.slider = this.part("input");
    this.part(".toggle").onclick = () => this.toggle();
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    this.part(".timeline").onclick = ({ clientX, currentTarget }) => {
      const box = currentTarget.getBoundingClientRect();
      this.seek(this.view[0] + ((clientX - box.left) / box.width) * (this.view[1] - this.view[0]));
    };
    this.audio.onplay = () => this.animate();
    // Frames stop in a hidden tab, but a moment must still end.
    this.audio.ontimeupdate = this.audio.onpause = () => this.follow();
    this.audio.onerror = () => {
      this.audio.pause();
      this.complain("The audio could not be loaded. Keep this page with its folder, or send one made with --format single.");
    };
  }

  open(row, call, moment) {
    this.close();
    Object.assign(this, { row, call, moment });
    row.ariaExpanded = "true";
    row.after(this.root);
    this.root.hidden = false;
    this.home = moment?.span ? viewOf(moment) : [0, Math.min(CALL_VIEW_S, call.duration)];
    this.stopAt = moment?.span ? this.home[1] : call.duration;
    this.slider.max = call.duration;
    this.part(".whole").replaceChildren(wholeCall(call));
    this.part(".toggle").disabled = !call.audio;
    this.complain(call.audio ? "" : "This page has no audio for this call.");
    const expected = moment && kinds[moment.kind].expected;
    const facts = moment ? [...(expected ? [["Expected", expected]] : []), ...Object.entries(moment.facts ?? {})] : [];
    if (moment) facts.push(["Call", call.title || call.id]);
    this.part(".facts").replaceChildren(...facts.flatMap(([name, text]) => [el("dt", "", name), el("dd", "", text)]));
    this.time = this.home[0];
    this.draw(this.home);
    this.show();
  }

  close() {
    this.audio.pause();
    if (this.row) this.row.ariaExpanded = "false";
    this.row?.classList.remove("playing");
    this.row = null;
    this.root.hidden = true;
  }

  complain(text) {
    Object.assign(this.part(".problem"), { textContent: text, hidden: !text });
  }

  toggle() {
    if (!this.audio.paused) return this.audio.pause();
    if (!this.call.audio) return;
    if (this.time >= this.stopAt - 0.05) {
      this.time = this.home[0];
      this.stopAt = this.moment?.span ? this.home[1] : this.call.duration;
      this.draw(this.home);
    }
    if (this.loaded !== this.call || this.audio.error) this.audio.src = (this.loaded = this.call).audio;
    this.audio.currentTime = this.time;
    this.audio.play().catch(() => {}); // a later click cut it short, or the error event reports it
  }

  seek(time) {
    this.time = clamp(time, 0, this.call.duration);
    if (this.time > this.stopAt || this.time < this.home[0]) this.stopAt = this.call.duration;
    if (!this.audio.paused) this.audio.currentTime = this.time;
    this.show();
  }

  animate() {
    cancelAnimationFrame(this.frame);
    this.follow();
    if (!this.audio.paused) this.frame = requestAnimationFrame(() => this.animate());
  }

  follow() {
    if (!this.row) return;
    if (!this.audio.paused) this.time = Math.min(this.audio.currentTime, this.stopAt);
    if (this.audio.ended && this.row.classList.contains("playing")) this.time = this.stopAt;
    if (this.time >= this.stopAt) this.audio.pause();
    this.show();
  }

  show() {
    const { time, call } = this, playing = !this.audio.paused;
    if (time < this.view[0] || time > this.view[1]) {
      const length = this.home[1] - this.home[0];
      const from = clamp(time - length / 10, 0, call.duration - length);
      this.draw([from, from + length]);
    }
    place(this.part(".timeline .playhead"), this.view, time);
    place(this.part(".overview .playhead"), [0, call.duration], time);
    this.slider.value = time;
    this.slider.ariaValueText = clock(time, false);
    this.part(".clock").textContent = `${clock(time)} / ${clock(call.duration, false)}`;
    this.part(".toggle").textContent = playing ? "Pause" : "Play";
    this.row.classList.toggle("playing", playing);
    const now = playing && this.phrases.findLast(({ at }) => at <= time);
    for (const phrase of this.phrases) phrase.node.classList.toggle("now", phrase === now);
  }

  draw(view) {
    const { call, moment } = this, [from, to] = (this.view = view), parts = [];
    const step = [1, 2, 5, 10, 30, 60, 300].find((s) => (to - from) / s <= 8) ?? 1800;
    for (let t = Math.ceil(from / step) * step; t <= to; t += step) parts.push(place(el("span", "tick", clock(t, false)), view, t));
    const inView = (t) => t >= from && t <= to;
    if (moment?.span && moment.span[1] >= from && moment.span[0] <= to) {
      parts.push(place(el("span", `focus ${moment.outcome}`), view, ...moment.span));
      if (inView(moment.acted)) parts.push(place(el("span", `acted ${moment.outcome}`), view, moment.acted));
    }
    for (const side of ["caller", "agent"]) {
      for (const [start, end] of within(call[side], view)) {
        const said = call.words.filter(([at, speaker]) => speaker === side && Math.abs(at - start) < 0.05);
        parts.push(place(el("span", `speech ${side}`, el("span", "", said.map((word) => word[2]).join(" "))), view, start, end));
      }
    }
    // The worst is drawn last, on top of any other at the same time.
    for (const other of moment ? [moment] : call.moments.toReversed()) {
      if (!inView(other.span?.[0])) continue;
      const flag = el("span", "flag", badge(other.outcome), moment && kinds[other.kind].name);
      flag.title = other.what;
      parts.push(place(flag, view, other.span[0]));
    }
    this.part(".drawing").replaceChildren(...parts);
    this.part(".timeline").ariaLabel = `Who speaks when, from ${clock(from)} to ${clock(to)}`;
    place(this.part(".view"), [0, call.duration], from, to);
    this.writeWords();
  }

  writeWords() {
    const { call, view: [from, to] } = this, turns = [];
    // A phrase that began before the view belongs to it if its speaker is still speaking there.
    const running = (side) => call[side]?.some(([start, end]) => start < from && end > from);
    const earlier = ["caller", "agent"].filter(running).map((side) => call.words.findLast(([at, who]) => who === side && at < from));
    const words = call.words.filter((word) => earlier.includes(word) || (word[0] >= from && word[0] < to));
    this.phrases = words.map(([at, speaker, text]) => {
      const side = speaker === "agent" ? "agent" : "caller", node = el("span", "", text);
      if (turns.at(-1)?.className !== side) turns.push(el("p", side, el("b", "", side === "agent" ? "Agent" : "Caller")));
      turns.at(-1).append(" ", node);
      return { at, node };
    });
    this.part(".words").replaceChildren(...turns);
  }
}

const player = new Player(document.getElementById("player"));

// Rows are made only as they are shown, which keeps a run of any size quick.
class List {
  constructor(root, describe) {
    Object.assign(this, { root, describe, rows: root.querySelector(".rows"), more: root.querySelector(".more") });
    this.search = root.querySelector("input[type=search]");
    this.more.onclick = () => this.extend(MORE_ROWS)?.focus();
    this.rows.onkeydown = (event) => this.press(event);
  }

  matching(items, text) {
    const terms = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    return items.filter((item) => terms.every((term) => (item.text ??= text(item).join(" ").toLowerCase()).includes(term)));
  }

  fill(items, status) {
    if (this.rows.contains(player.root)) player.close();
    this.items = items;
    this.rows.replaceChildren();
    this.root.querySelector("[role=status]").textContent = status;
    this.extend(FIRST_ROWS);
  }

  extend(count) {
    const shown = this.rows.children.length;
    const added = this.items.slice(shown, shown + count).map((item) => this.row(this.describe(item)));
    this.rows.append(...added.map((row) => el("li", "", row)));
    this.more.hidden = shown + count >= this.items.length;
    return added[0];
  }

  row({ call, moment, sign, title, detail, where, picture }) {
    const text = el("span", "text", el("span", "what", title), detail ? el("span", "detail", detail) : null);
    const row = el("button", "row", sign, text, el("span", "where", ...where.map((line) => el("span", "", line))), picture, el("span", "play"));
    row.type = "button";
    row.ariaExpanded = "false";
    row.open = () => player.open(row, call, moment);
    row.onclick = () => {
      if (player.row !== row) row.open();
      if (!moment || moment.span) player.toggle();
      row.parentNode.scrollIntoView({ block: "nearest" });
    };
    return row;
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const item = event.target.closest("li"), isOpen = item.contains(player.row);
    if (event.key === "ArrowDown") (item.nextSibling?.firstChild ?? this.extend(MORE_ROWS))?.focus();
    else if (event.key === "ArrowUp") item.previousSibling?.firstChild.focus();
    else if (event.key === "ArrowLeft" && isOpen) player.seek(player.time - 1);
    else if (event.key === "ArrowRight" && isOpen) player.seek(player.time + 1);
    else if (event.key === "Escape" && player.row) {
      item.firstChild.focus();
      player.close();
    } else return;
    event.preventDefault();
  }
}

function listMoments(root) {
  const list = new List(root, (moment) => ({
    call: moment.call,
    moment,
    sign: badge(moment.outcome),
    title: moment.what,
    detail: moment.words && `“${moment.words}”`,
    where: [shortName(moment.call), kinds[moment.kind].name + (moment.span ? ` at ${clock(moment.span[0])}` : "")],
    picture: moment.span ? sketch(moment.call, viewOf(moment), [moment]) : el("span", "sketch"),
  }));

  const choice = (label, options, valueOf) => {
    const select = el("select", "", new Option(`Any ${label}`, ""), ...options.map(([value, text]) => new Option(text, value)));
    select.ariaLabel = label[0].toUpperCase() + label.slice(1);
    select.hidden = options.length < 2;
    select.onchange = () => refresh();
    root.querySelector(".choices").append(select);
    return { select, valueOf };
  };
  const choices = [choice("kind", Object.entries(kinds).map(([key, { name }]) => [key, name]), (moment) => moment.kind)];
  for (const tag of new Set(calls.flatMap((call) => Object.keys(call.tags)))) {
    const values = [...new Set(calls.map((call) => call.tags[tag]))].filter(Boolean).sort();
    choices.push(choice(tag, values.map((value) => [value, value]), (moment) => moment.call.tags[tag]));
  }
  const kind = choices[0].select;

  let outcome = "wrong";
  const chips = [...Object.keys(OUTCOMES).filter((key) => moments.some((m) => m.outcome === key)), "all"].map((key) => {
    const chip = el("button", "", OUTCOMES[key]?.[1] ?? "All", " ", el("span"));
    Object.assign(chip, { type: "button", value: key, onclick: () => refresh(key) });
    return root.querySelector(".outcomes").appendChild(chip);
  });

  function refresh(wanted) {
    const chosen = choices.filter(({ select }) => select.value);
    // Controls are evidence for the base rate, so they are listed only when asked for.
    const filtered = moments.filter((m) => (m.kind !== "control" || kind.value) && chosen.every((c) => c.valueOf(m) === c.select.value));
    const found = list.matching(filtered, (m) => [m.what, m.words, m.call.id, m.call.title, ...Object.values(m.facts ?? {})]);
    const having = (key) => (key === "all" ? found : found.filter((m) => m.outcome === key));
    if (wanted) outcome = wanted;
    // A filter that leaves nothing of this outcome shows what it does leave.
    const shown = wanted || having(outcome).length ? outcome : "all";
    for (const chip of chips) {
      chip.ariaPressed = String(chip.value === shown);
      const count = having(chip.value).length;
      chip.lastChild.textContent = count.toLocaleString("en");
      chip.hidden = !count && !["wrong", "all", shown].includes(chip.value);
    }
    const items = having(shown);
    list.fill(items, items.length ? `${counted(items.length, "moment")}, worst first` : "No moment matches");
  }

  list.search.oninput = () => refresh();
  for (const link of document.querySelectorAll("[data-kind]")) {
    link.onclick = (event) => {
      event.preventDefault();
      for (const { select } of choices) select.value = "";
      [kind.value, list.search.value, outcome] = [link.dataset.kind, "", "wrong"];
      refresh();
      root.parentNode.scrollIntoView();
      const first = list.rows.querySelector(".row");
      first.focus({ preventScroll: true });
      if ("listen" in link.dataset) first.click();
    };
  }
  refresh();
  list.rows.querySelector(".row")?.open();
}

function listCalls(root) {
  const list = new List(root, (call) => ({
    call,
    title: call.id,
    detail: call.title,
    where: [wrongIn(call).length ? `✕ ${wrongIn(call).length} wrong` : counted(call.moments.length, "moment"), `${call.suite} · ${clock(call.duration, false)}`],
    picture: wholeCall(call),
  }));
  // Recorded calls come in their own order, worst first.
  const rank = (call) => (call.suite === "recorded" ? 0 : wrongIn(call).length);
  const ordered = calls.toSorted((a, b) => rank(b) - rank(a));
  list.search.oninput = () => {
    const found = list.matching(ordered, (call) => [call.id, call.title, call.suite, ...Object.values(call.tags)]);
    list.fill(found, found.length ? `${counted(found.length, "call")}, worst first` : "No call matches");
  };
  list.search.oninput();
}

for (const [id, start] of [["moments-list", listMoments], ["calls-list", listCalls]]) {
  const root = document.getElementById(id);
  if (root) start(root);
}
