// The page's data, and the small pieces that draw it. Text from the data only ever becomes text nodes.
"use strict";

const { kinds, calls, moments, changes } = JSON.parse(document.getElementById("data").textContent);
const OUTCOMES = { wrong: ["✕", "Wrong"], right: ["✓", "Right"], noted: ["•", "Noted"], dropped: ["–", "Dropped"] };
const LEAD_S = 3, LONGEST_LEAD_S = 8, TAIL_S = 2.5, CALL_VIEW_S = 20;

for (const call of calls) Object.assign(call, { moments: [], dividedWaits: [] });
for (const moment of moments) {
  moment.call = calls[moment.call];
  if (!kinds[moment.kind].onRequest) moment.call.moments.push(moment);
  if (moment.parts) moment.call.dividedWaits.push(moment);
}

function el(name, className = "", ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children.filter((child) => child != null));
  return node;
}

// Times in ms, by label, as one bar with its legend.
function stack(parts) {
  const bar = el("div", "stack");
  const legend = el("ul", "legend");
  Object.entries(parts).forEach(([label, ms], number) => {
    if (!ms) return;
    bar.appendChild(el("i", `s${number}`)).style.flexGrow = ms;
    legend.append(el("li", "", el("i", `s${number}`), `${label} ${Math.round(ms)} ms`));
  });
  return el("div", "", bar, legend);
}

function clock(seconds, tenths = true) {
  const t = Math.round(seconds * 10) / 10;
  const rest = tenths ? (t % 60).toFixed(1).padStart(4, "0") : String(Math.floor(t % 60)).padStart(2, "0");
  return `${Math.floor(t / 60)}:${rest}`;
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const pluralise = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const linesOf = (call) =>
  call.lines.map(([speaker, start, end, text, label, wait]) => ({ speaker, start, end, text, label, wait }));

const SAME_TIME_S = 0.02;
const isAt = (moment, time) => Boolean(moment.span) && Math.abs(moment.span[0] - time) < SAME_TIME_S;

// When the replies to a moment's turn began. After a holding line, the answer is a second one.
const repliesTo = (moment) =>
  linesOf(moment.call).filter(({ wait }) => wait && isAt(moment, wait[0])).map(({ start }) => start);

// Search ignores case, accents, the style of quotes, and the separators in names such as "phone_number".
const searchable = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’ʼ]/g, "'").replace(/[“”"]/g, "").replace(/[_‐–]/g, "-").toLowerCase();

function button(className, onclick, ...children) {
  return Object.assign(el("button", className, ...children), { type: "button", onclick });
}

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
  // A moment that answers the caller is played from the start of what they said.
  const phrase = kinds[moment.kind].followsCaller && moment.call.caller.findLast(([from]) => from < start);
  const lead = phrase ? clamp(start - phrase[0] + 0.3, LEAD_S, LONGEST_LEAD_S) : LEAD_S;
  const last = Math.max(end, moment.acted ?? 0, ...repliesTo(moment));
  return [Math.max(0, start - lead), Math.min(moment.call.duration, last + TAIL_S)];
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
