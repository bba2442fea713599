// An opened call, turn by turn, with each wait and moment in its place.

const SPEAKERS = { caller: "Caller", agent: "Agent" };
const WAIT_KINDS = ["turn_end", "reply"], REPLY_KINDS = ["expectation", "recovery"];
const LINE_LEAD_S = 0.15, CLIP_LEAD_S = 0.3;

function dialogueLine(className, time, play, who, ...content) {
  const parts = [el("time", "", time == null ? "" : clock(time)), el("span", "who", who), el("span", "said", ...content)];
  return Object.assign(button(`line ${className}`, play, ...parts), { tabIndex: -1 });
}

function spokenLine(line) {
  const { speaker, start, end, text, label } = line;
  const words = text ? el("span", "", text) : el("span", "quiet", `${(end - start).toFixed(1)} s of speech, words not known`);
  const play = () => player.playLine(node, start - LINE_LEAD_S);
  const node = dialogueLine(speaker, start, play, SPEAKERS[speaker], words, label ? el("small", "", label) : null);
  return Object.assign(node, { line });
}

function momentLine(moment) {
  const facts = moment.kind === "tool_call" ? Object.entries(moment.facts ?? {}) : [];
  const details = facts.map(([name, text]) => el("small", "detail", `${name}: ${text}`));
  const content = [badge(moment.outcome), el("span", "", moment.what, ...details)];
  const node = dialogueLine(`note ${moment.outcome}`, moment.span?.[0], () => player.playInCall(moment), "", ...content);
  return Object.assign(node, { moment });
}

// `moment` is the verdict on this wait, if it has one. `divided` says where the wait went.
function waitLine([start, text], moment, divided) {
  const outcome = moment?.outcome ?? "noted";
  const play = () => (moment ? player.playInCall(moment) : player.playLine(node, start - 1));
  const content = [badge(outcome), el("span", "", text, divided ? stack(divided.parts) : null)];
  const node = dialogueLine(`note wait ${outcome}`, null, play, "", ...content);
  return Object.assign(node, { moment });
}

// What the agent never said or did is known only when the call is over. It has the time of the ending.
function isOfTheWholeCall(moment) {
  const ending = ["ending", "deed", "expectation"].includes(moment.kind) && moment.call.moments.find(({ kind }) => kind === "ending");
  return Boolean(ending?.span && moment.span && isAt(moment, ending.span[0]));
}

// The number of lines that come before a moment.
function linesBefore(moment, lines) {
  if (!moment.span || isOfTheWholeCall(moment)) return lines.length;
  const [start] = moment.span;
  if (REPLY_KINDS.includes(moment.kind)) {
    const isReply = (line) => line.speaker === "agent" && line.start > start - CLIP_LEAD_S && !line.label.startsWith("holding line");
    const reply = lines.findIndex(isReply);
    // An agent that talked on through a sound has no new reply to it.
    const next = lines.findIndex((line) => line.start > start + CLIP_LEAD_S);
    if (reply >= 0 && (moment.kind === "expectation" || reply === next)) return reply + 1;
  }
  if (moment.kind === "tool_call") return lines.findLastIndex((line) => line.start < start) + 1;
  // A clip of the caller's begins a little before its speech does.
  const lead = kinds[moment.kind].followsCaller ? SAME_TIME_S : CLIP_LEAD_S;
  return lines.findLastIndex((line) => line.start <= start + (line.speaker === "caller" ? lead : SAME_TIME_S)) + 1;
}

function dialogueOf(call) {
  const lines = linesOf(call), timeOf = (moment) => (moment.kind === "ending" ? Infinity : (moment.span?.[0] ?? call.duration));
  const isVerdictOn = (wait) => (moment) => WAIT_KINDS.includes(moment.kind) && moment.outcome !== "dropped" && isAt(moment, wait[0]);
  const notes = new Set(call.moments.toSorted((a, b) => timeOf(a) - timeOf(b)));
  const waits = lines.map(({ wait, start }) => {
    if (!wait) return [];
    const verdict = [...notes].find(isVerdictOn(wait));
    notes.delete(verdict);
    const divided = call.dividedWaits.find(({ span }) => Math.abs(span[1] - start) < SAME_TIME_S);
    return [waitLine(wait, verdict, divided)];
  });
  const before = [...lines, null].map(() => []);
  for (const moment of notes) before[linesBefore(moment, lines)].push(momentLine(moment));
  const nodes = [...lines.flatMap((line, i) => [...before[i], ...waits[i], spokenLine(line)]), ...before.at(-1)];
  if (nodes.length) nodes[0].tabIndex = 0; // the arrow keys reach the others
  return nodes;
}
